// The recorded changes that followed the change being undone.
import { appendToGroup } from '../../core/collections.ts';
import type { CooperativeScheduler } from '../../core/cooperative-scheduler.ts';
import { isInTrash, type VaultPath } from '../../core/paths.ts';
import type { TextVersion } from '../../formats/line-identity.ts';
import { decodeTextFile } from '../replay.ts';
import type { ChangeHeader, ChangeRecord } from '../steps.ts';
import { findLastMoveTo, getPathAfter } from '../file-history.ts';

export class LaterHistory {
  /** The changes that renamed something, with only those steps. Oldest first. */
  readonly renames: readonly ChangeHeader[];
  readonly #changes: readonly ChangeHeader[];
  readonly #readChange: (id: string) => ChangeRecord;

  /** `cancelledIds` are the undone changes and their undos. */
  constructor(
    oldestFirst: readonly ChangeHeader[],
    cancelledIds: ReadonlySet<string>,
    readChange: (id: string) => ChangeRecord,
  ) {
    this.renames = oldestFirst
      .map((change) => ({ ...change, steps: change.steps.filter(({ kind }) => kind === 'rename') }))
      .filter(({ steps }) => steps.length > 0);
    // A change and its undo cancel out, so a line that was removed and restored keeps its identity.
    this.#changes = oldestFirst.filter(({ id }) => !cancelledIds.has(id));
    this.#readChange = readChange;
  }

  /** Returns, oldest first, the texts before and after each later write to the files that are now at `paths`. */
  async readVersions(
    paths: ReadonlySet<VaultPath>,
    scheduler: CooperativeScheduler,
  ): Promise<Map<VaultPath, TextVersion[]>> {
    const versions = new Map<VaultPath, TextVersion[]>();
    for (const { id, tool, steps } of paths.size > 0 ? this.#changes : []) {
      const laterRenames = this.renames.filter((change) => change.id > id);
      const renameSteps = [...steps.entries()].filter(([, { kind }]) => kind === 'rename');
      let record: ChangeRecord | undefined;
      for (const [index, header] of steps.entries()) {
        if (header.kind !== 'replace') continue;
        const remainingSteps = renameSteps.flatMap(([stepIndex, step]) => (stepIndex > index ? step : []));
        const path = getPathAfter([{ steps: remainingSteps }, ...laterRenames], header.path);
        const step = paths.has(path) ? (record ??= this.#readChange(id)).steps[index] : undefined;
        if (step?.kind !== 'replace') continue;
        appendToGroup(versions, path, { text: decodeTextFile(path, step.before)?.text ?? '' });
        appendToGroup(versions, path, {
          text: decodeTextFile(path, step.bytes)?.text ?? '',
          isLinkRepair: step.repair,
          isBatch: tool === 'obsidian_batch',
        });
        await scheduler.yieldIfDue();
      }
    }
    return versions;
  }

  /** True if the file at `path` was put in the trash by a change that wrote no text, as a merge would have. */
  isDeletedAlone(path: VaultPath): boolean {
    if (!isInTrash(path)) return false;
    const deletion = findLastMoveTo(this.#changes, path);
    return deletion?.steps.every(({ kind }) => kind !== 'create' && kind !== 'replace') ?? false;
  }
}
