// The history as callers see it, without the changes that involve hidden paths, and without settings files.
import { isSettingsStep, type ChangeHeader, type ChangeRecord, type ReplaceStep } from '../changes/steps.ts';
import {
  findFilesMovedFrom,
  findHistoryEntry,
  getLastPathOutsideTrash,
  listAffectedPaths,
} from '../changes/file-history.ts';
import { quote, VaultError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { getFileName, foldName, isInTrash, isWithin, type VaultPath } from '../core/paths.ts';
import { REVISION } from '../index/records/metadata.ts';
import type { VaultFile } from '../index/vault-file.ts';
import type { VisibilityPolicy } from '../index/visibility.ts';
import { MIN_RETAINED_COUNT, tryRead, type History } from './commit/history.ts';

function withoutSettingsSteps<Change extends ChangeHeader>(change: Change): Change {
  if (!change.steps.some(isSettingsStep)) return change;
  return { ...change, steps: change.steps.filter((step) => !isSettingsStep(step)) };
}

export class VisibleHistory {
  readonly #getVisibility: () => VisibilityPolicy;
  readonly #history: History;

  constructor(history: History, getVisibility: () => VisibilityPolicy) {
    this.#getVisibility = getVisibility;
    this.#history = history;
  }

  /** Returns the visible changes, newest first. If `paths` is passed, returns only those that affected one of them. */
  listChanges(now: Date, paths?: readonly VaultPath[]): { changes: ChangeHeader[]; unreadable: number } {
    const { headers, unreadable } = this.#history.list(now);
    const requestedPaths = paths?.filter((path) => !this.#isHidden(path)).map(foldName);
    const matchesPaths = (header: ChangeHeader): boolean =>
      requestedPaths === undefined ||
      listAffectedPaths(header).some(
        (path) =>
          !this.#isHidden(path) && requestedPaths.some((requestedPath) => isWithin(foldName(path), requestedPath)),
      );
    const changes = headers
      .map(withoutSettingsSteps)
      .filter((header) => this.#isVisible(header) && matchesPaths(header));
    return { changes, unreadable };
  }

  getChange(id: string, now: Date): ChangeRecord {
    const change = this.#history.find(id, now);
    if (change && this.#isVisible(change)) {
      const settingsSteps = change.steps.filter((step) => step.kind === 'replace').filter(isSettingsStep);
      return { ...withoutSettingsSteps(change), settingsSteps };
    }
    throw new VaultError(
      'NO_MATCH',
      `There is no change ${quote(id)} in this vault's history, which keeps the last ${MIN_RETAINED_COUNT} changes and ${LIMITS.historyDays} days. List the history to find its changeId.`,
    );
  }

  /** Maps each of `files` whose content is still what a recorded change left to the id of that change. */
  findLastChangeIds(files: readonly VaultFile[], now: Date): Map<VaultFile, string> {
    const pendingFiles = new Map<string, VaultFile>(files.map((file) => [file.path, file]));
    const changeIds = new Map<VaultFile, string>();
    for (const header of this.#history.list(now).headers) {
      for (const path of pendingFiles.size > 0 ? listAffectedPaths(header) : []) {
        const file = pendingFiles.get(path);
        const entry = file && findHistoryEntry(header, file.path);
        if (!entry) continue;
        pendingFiles.delete(path);
        const writtenPath =
          entry.replaceStepIndex === undefined ? file.path : header.steps[entry.replaceStepIndex]?.path;
        const isOnlyMoved = entry.replaceStepIndex === undefined && entry.pathBefore !== undefined;
        const revision = isOnlyMoved
          ? entry.fingerprint
          : this.#history.getWrittenRevisions(header, now).get(writtenPath);
        if (revision && revision === file.record?.get(REVISION) && this.#isVisible(header))
          changeIds.set(file, header.id);
      }
    }
    return changeIds;
  }

  /** True if the file at `path` before change `id` has since moved to a hidden path, or from one to the trash. */
  isMovedToHiddenPath(id: string, path: VaultPath, now: Date): boolean {
    const changesSince = this.#history.list(now).headers.filter((header) => header.id >= id);
    return this.#isHidden(getLastPathOutsideTrash(changesSince.toReversed(), path));
  }

  /** Returns true if a recorded change moved a file with the case-folded `name`, other than the one now at `path`. */
  hasMovedSameNameFile(name: string, path: VaultPath, now: Date): boolean {
    const oldestFirst = this.#history.list(now).headers.toReversed();
    const finalPaths = findFilesMovedFrom(oldestFirst, (formerPath) => foldName(getFileName(formerPath)) === name);
    return finalPaths.some((finalPath) => finalPath !== path);
  }

  /** Yields the recorded steps that replaced the text of a visible file outside the trash. */
  *readVisibleReplacements(now: Date): Generator<ReplaceStep> {
    for (const { id } of this.#history.list(now).headers) {
      const steps = tryRead(() => this.#history.find(id, now))?.steps ?? [];
      for (const step of steps)
        if (step.kind === 'replace' && !isSettingsStep(step) && !isInTrash(step.path) && !this.#isHidden(step.path))
          yield step;
    }
  }

  #isHidden(path: string): boolean {
    return this.#getVisibility().isFormerPathHidden(path);
  }

  #isVisible({ subjects, steps }: ChangeHeader): boolean {
    const stepPaths = steps.filter((step) => !(step.kind === 'replace' && step.repair)).map(({ path }) => path);
    return ![...subjects, ...stepPaths].some((path) => this.#isHidden(path));
  }
}
