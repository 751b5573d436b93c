// Reverts as much of one change as possible while preserving all later edits (`keep_later`).
import { appendToGroup, subtractItems } from '../../core/collections.ts';
import { VaultError } from '../../core/errors.ts';
import {
  getFileName,
  getParentPath,
  isInTrash,
  isWithin,
  joinPath,
  getFileKind,
  withoutExtension,
  type VaultPath,
} from '../../core/paths.ts';
import { splitLines } from '../../formats/line-identity.ts';
import { getSidecarPath, parseSidecar } from '../../formats/sidecar.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { getLinkKey } from '../../index/records/references.ts';
import { describeWarnings } from '../../query/warnings.ts';
import type { Draft } from '../draft/draft.ts';
import { matchesFingerprint, replayStep, decodeTextFile } from '../replay.ts';
import { getWrittenRevision } from '../steps.ts';
import type { CreateStep, ChangeRecord, RenameStep, ReplaceStep, Step, UndoPart } from '../steps.ts';
import { getPathAfter, listSourcePaths } from '../file-history.ts';
import type { LaterHistory } from './later-history.ts';
import { repairRevertedLinks } from './repair-reverted-links.ts';
import { MovedText, type TextChange } from './moved-text.ts';
import { OVERLAP_REASON, revertText } from './revert-text.ts';

/** A file that the change wrote. `before` is undefined for a new file; either text is undefined for binary content. */
interface WrittenFile {
  step: CreateStep | ReplaceStep;
  index: number;
  before: TextFile | undefined;
  after: TextFile | undefined;
  isEdited: boolean;
  rewrite?: { current: TextFile; merged: TextFile };
}

export interface RevertResult {
  skipped: VaultPath[];
  warnings: string[];
  /** Undefined if this one undo reverts the entire change. */
  undoPart: UndoPart | undefined;
}

const NEXT_STEP = 'Read a note with before_change to see its earlier text, and edit it.';
const MISSING_REASON = 'has been deleted since, or moved by another program';

/** Merges one value three ways, with `after` as the base. Returns undefined if `before` and `current` conflict. */
function mergeValue<Value>(before: Value, after: Value, current: Value): Value | undefined {
  if (current === after || current === before) return before;
  return before === after ? current : undefined;
}

function isFileStep({ kind }: Step): boolean {
  return kind !== 'makeFolder' && kind !== 'removeFolder';
}

/** Reverts one change into a draft. Files are identified by their disk paths. */
export class ChangeReverter {
  readonly #draft: Draft;
  readonly #change: ChangeRecord;
  readonly #laterHistory: LaterHistory;
  /** The indexes of the steps that earlier partial undos have reverted. */
  readonly #revertedSteps: ReadonlySet<number>;
  /** The indexes of the steps that this undo leaves for a later one. */
  readonly #skippedSteps = new Set<number>();
  readonly #moves: (RenameStep & { index: number })[];
  readonly #writtenFiles = new Map<VaultPath, WrittenFile>();
  /** The files that are not reverted, each with the reason and its last path outside the trash. */
  readonly #skippedFiles = new Map<VaultPath, { reason: string; knownPath: VaultPath }>();
  /** The files that are skipped only because the change moved text between them and another skipped file. */
  readonly #connectedPaths = new Set<VaultPath>();
  /** The files that `#skipConnectedFiles` has already processed. */
  readonly #visitedPaths = new Set<VaultPath>();

  constructor(draft: Draft, change: ChangeRecord, laterHistory: LaterHistory, revertedSteps: ReadonlySet<number>) {
    this.#revertedSteps = revertedSteps;
    this.#draft = draft;
    this.#change = change;
    this.#laterHistory = laterHistory;
    this.#moves = change.steps.flatMap((step, index) => (step.kind === 'rename' ? [{ ...step, index }] : []));
  }

  async run(): Promise<RevertResult> {
    const [draft, { steps, madeFolders: createdDirectories = [], time }] = [this.#draft, this.#change];
    const snapshot = (await draft.snapshot()).withHidden;
    const pendingSteps = [...steps.entries()].filter(([index]) => !this.#revertedSteps.has(index));
    for (const [index, step] of pendingSteps)
      if (step.kind === 'replace' || (step.kind === 'create' && !isInTrash(step.path)))
        await this.#readWrittenFile(step, index);
    await this.#mergeTexts();
    const textChanges = await this.#collectTextChanges();
    const movedText = await MovedText.analyze(textChanges, draft.scheduler);
    this.#checkMovedLines(movedText);
    await this.#skipConnectedFiles(
      movedText,
      [...textChanges.keys()].filter((origin) => this.#skippedFiles.has(origin)),
    );
    for (const [index, step] of pendingSteps.toReversed()) {
      const path = this.getCurrentPath(step.path, index);
      if (step.kind === 'rename') await this.#revertMove(step, index);
      else if (step.kind === 'makeFolder') await draft.removeEmptyDirectory(path);
      else if (step.kind === 'removeFolder') await replayStep(draft, { kind: 'makeFolder', path: step.path });
      else if (step.kind === 'create' && !isInTrash(path)) {
        if (this.#skippedFiles.has(this.#getDiskPath(step.path, index)) || this.#isSidecarOfSkippedNote(step, index))
          this.#skippedSteps.add(index);
        else await draft.trash(path);
      }
      await draft.scheduler.yieldIfDue();
    }
    // Only now is it known which files could not be moved into or out of the trash.
    const unrevertedPaths = [...textChanges.keys()].filter((origin) => {
      const isTrashed = isInTrash(draft.getCurrentPath(origin) ?? origin);
      return isInTrash(origin) ? isTrashed : this.#skippedFiles.has(origin) && !this.#writtenFiles.has(origin);
    });
    await this.#skipConnectedFiles(movedText, unrevertedPaths);
    for (const directory of createdDirectories.toReversed())
      await draft.removeEmptyDirectory(this.getCurrentPath(directory));
    const repairedPaths = new Set<VaultPath>();
    for (const [origin, { step, index, rewrite }] of this.#writtenFiles) {
      const path = draft.getCurrentPath(origin) ?? origin;
      if (step.kind !== 'replace') continue;
      if (rewrite === undefined || isInTrash(path)) {
        if (this.#skippedFiles.has(origin)) this.#skippedSteps.add(index);
        continue;
      }
      draft.write(rewrite.current.withPath(path), rewrite.merged.withPath(path), step);
      if (step.repair) repairedPaths.add(origin);
    }
    const isEdited = (origin: VaultPath): boolean =>
      this.#writtenFiles.get(origin)?.isEdited ?? (snapshot.getFile(origin)?.modified ?? 0) > Date.parse(time);
    const linkWarnings = await repairRevertedLinks(draft, {
      snapshot,
      pathsByFormerKey: this.#groupByFormerKey(),
      repairedPaths,
      isEdited,
    });
    return this.#buildResult(describeWarnings(linkWarnings));
  }

  /** After `run`, returns a file that was skipped, or edited since the change, if there is one. */
  findConflictingPath(): VaultPath | undefined {
    const [skippedPath] = this.#skippedFiles.keys();
    const origin = skippedPath ?? [...this.#writtenFiles].find(([, { isEdited }]) => isEdited)?.[0];
    return origin && this.#getKnownPath(origin);
  }

  /** Returns true if `step` created a capture's sidecar whose note is skipped, so that the sidecar stays too. */
  #isSidecarOfSkippedNote({ path, bytes }: CreateStep, index: number): boolean {
    const notePath = `${withoutExtension(path)}.md` as VaultPath;
    const isNoteSkipped =
      path === getSidecarPath(notePath) && this.#skippedFiles.has(this.#getDiskPath(notePath, index));
    // A record omits the bytes of a large attachment.
    return isNoteSkipped && (bytes.length === 0 || parseSidecar(bytes.toString()) !== undefined);
  }

  /**
   * Returns the draft's path for the file that was at `path` after step `index` of the change, or by default before all
   * steps.
   */
  getCurrentPath(path: VaultPath, index: number = -1): VaultPath {
    const origin = this.#getDiskPath(path, index);
    return this.#draft.getCurrentPath(origin) ?? origin;
  }

  #getDiskPath(path: VaultPath, index: number): VaultPath {
    return getPathAfter(
      [{ steps: this.#moves.filter((move) => move.index > index) }, ...this.#laterHistory.renames],
      path,
    );
  }

  #buildUndoPart(): UndoPart | undefined {
    if (this.#skippedSteps.size + this.#revertedSteps.size === 0) return undefined;
    const indexes = this.#change.steps.flatMap((step, index) => (isFileStep(step) ? index : []));
    return {
      steps: indexes.filter((index) => !this.#skippedSteps.has(index) && !this.#revertedSteps.has(index)),
      stepCount: indexes.length,
      partial: this.#skippedSteps.size > 0,
    };
  }

  #buildResult(extraWarnings: string[]): RevertResult {
    const draft = this.#draft;
    const skippedFiles = [...this.#skippedFiles].map(([origin, { reason, knownPath }]) => {
      const path = isInTrash(origin) ? knownPath : (draft.getCurrentPath(origin) ?? origin);
      return {
        path,
        reason,
        isConnected: this.#connectedPaths.has(origin),
        isHidden: draft.isHidden(path) || draft.isHidden(knownPath),
      };
    });
    const visibleFiles = skippedFiles.filter(({ isHidden }) => !isHidden);
    // Warnings about moved text come first and are listed separately, so that truncation does not drop them.
    const warnings = [true, false].flatMap((isConnected) =>
      describeWarnings(visibleFiles.filter((file) => file.isConnected === isConnected)),
    );
    if (visibleFiles.length < skippedFiles.length)
      warnings.push('A hidden file has changed since, and was left as it is.');
    // If files were skipped, removing a directory alone does not count as a revert.
    if (draft.getSteps().some(({ kind }) => skippedFiles.length === 0 || kind === 'replace' || kind === 'rename'))
      return {
        skipped: [...new Set(visibleFiles.map(({ path }) => path))],
        warnings: [...warnings, ...extraWarnings],
        undoPart: this.#buildUndoPart(),
      };
    const reasons =
      warnings.length > 0 ? warnings : ['Its edits are already reverted, or are headings that later text is under.'];
    throw new VaultError(
      'CONFLICT',
      `No part of that change can be reverted. ${reasons.join(' ')} ${NEXT_STEP}`,
    ).withReasons(reasons);
  }

  async #readWrittenFile(step: CreateStep | ReplaceStep, index: number): Promise<void> {
    const draft = this.#draft;
    const origin = this.#getDiskPath(step.path, index);
    const before = step.kind === 'replace' ? decodeTextFile(origin, step.before) : undefined;
    const after = decodeTextFile(origin, step.bytes);
    const isEdited = !(await matchesFingerprint(draft, { path: origin, fingerprint: getWrittenRevision(step) }));
    const writtenFile: WrittenFile = { step, index, before, after, isEdited };
    this.#writtenFiles.set(origin, writtenFile);
    const skipFile = (reason: string): void => {
      this.#skippedFiles.set(origin, { reason, knownPath: step.path });
    };
    const isDeleted = isInTrash(origin) && !isInTrash(getPathAfter([{ steps: this.#moves }], step.path));
    if (isDeleted && step.kind === 'create') return;
    if (isDeleted || (await draft.getPathType(origin)) !== 'file') return skipFile(MISSING_REASON);
    if (step.kind === 'create' && isEdited) skipFile('has been edited since that change created it');
  }

  async #mergeTexts(): Promise<void> {
    const { scheduler } = this.#draft;
    const pendingFiles = [...this.#writtenFiles].filter(([origin]) => !this.#skippedFiles.has(origin));
    const editedPaths = pendingFiles.flatMap(([origin, { isEdited }]) => (isEdited ? origin : []));
    const versionsByPath = await this.#laterHistory.readVersions(new Set(editedPaths), scheduler);
    for (const [origin, writtenFile] of pendingFiles) {
      const { step, before, after } = writtenFile;
      if (step.kind === 'create') continue;
      const current = (await this.#draft.load(origin, true)).content;
      const context = {
        isLinkRepair: step.repair === true,
        versions: versionsByPath.get(origin) ?? [],
        scheduler,
      };
      const merged = before && after && current ? await revertText(before, after, current, context) : 'cannot be read';
      if (typeof merged === 'string') this.#skippedFiles.set(origin, { reason: merged, knownPath: step.path });
      else if (current) writtenFile.rewrite = { current, merged };
      await scheduler.yieldIfDue();
    }
  }

  /** Returns the text that the change gave to or took from each file. Moving a note into or out of the trash counts. */
  async #collectTextChanges(): Promise<Map<VaultPath, TextChange>> {
    const draft = this.#draft;
    const changes = new Map<VaultPath, TextChange>();
    for (const [origin, { step, before, after }] of this.#writtenFiles)
      if (step.kind === 'create' || !step.repair)
        changes.set(origin, { before: before?.text ?? '', after: after?.text ?? '' });
    if (changes.size === 0) return changes;
    for (const { path, to, folder, holds, index } of this.#moves) {
      if (this.#revertedSteps.has(index)) continue;
      if (folder || getFileKind(path) !== 'note' || isInTrash(path) === isInTrash(to)) continue;
      const origin = this.#getDiskPath(to, index);
      const isIntact = await matchesFingerprint(draft, { path: origin, fingerprint: holds[0]?.fingerprint ?? '' });
      const isReadable = isInTrash(to) ? isIntact : (await draft.getPathType(origin)) === 'file';
      const text = isReadable ? (await draft.load(origin)).content?.text : undefined;
      const before = this.#writtenFiles.get(origin)?.before?.text ?? text;
      changes.set(origin, isInTrash(to) ? { before, after: '' } : { before: '', after: text ?? '' });
      await draft.scheduler.yieldIfDue();
    }
    return changes;
  }

  /** Skips each file that would not get back, verbatim, every line that the change moved out of it. */
  #checkMovedLines(movedText: MovedText): void {
    for (const [origin, writtenFile] of this.#writtenFiles) {
      const { step, before, after, rewrite } = writtenFile;
      if (!before || !after || !rewrite) continue;
      const movedLines = movedText.findMovedLines(origin, before.text, after.text);
      if (movedLines.length === 0) continue;
      const restoredLines = subtractItems(splitLines(rewrite.merged.text), splitLines(rewrite.current.text));
      if (subtractItems(movedLines, restoredLines).length === 0) continue;
      this.#skippedFiles.set(origin, { reason: OVERLAP_REASON, knownPath: step.path });
      writtenFile.rewrite = undefined;
    }
  }

  /**
   * A move of text is reverted at both ends or at neither, or the text would be lost or duplicated. Skips every file
   * that moved text connects to one of `blockedPaths`, whose texts cannot be reverted.
   */
  async #skipConnectedFiles(movedText: MovedText, blockedPaths: readonly VaultPath[]): Promise<void> {
    const draft = this.#draft;
    const queue = new Set(blockedPaths);
    for (const blockedPath of queue) {
      if (this.#visitedPaths.has(blockedPath)) continue;
      this.#visitedPaths.add(blockedPath);
      const name = draft.describePath(this.#getKnownPath(blockedPath));
      const verbPhrase = movedText.isTextUnknown(blockedPath) ? 'may have moved' : 'moved';
      const skipConnectedFile = (origin: VaultPath, reason: string): void => {
        if (queue.has(origin) || this.#visitedPaths.has(origin)) return;
        if (isInTrash(draft.getCurrentPath(origin) ?? origin) !== isInTrash(origin)) {
          const cause = `That change ${verbPhrase} text between ${draft.describePath(this.#getKnownPath(origin))} and ${name}, which ${this.#skippedFiles.get(blockedPath)?.reason ?? MISSING_REASON}.`;
          throw new VaultError('CONFLICT', `${cause} Nothing was undone. ${NEXT_STEP}`).withReasons([cause]);
        }
        queue.add(origin);
        this.#connectedPaths.add(origin);
        this.#skippedFiles.set(origin, { reason, knownPath: this.#getKnownPath(origin) });
        const writtenFile = this.#writtenFiles.get(origin);
        if (writtenFile) writtenFile.rewrite = undefined;
      };
      for (const destination of movedText.findDestinations(blockedPath))
        skipConnectedFile(destination, `keeps text that the change ${verbPhrase} out of ${name}`);
      // Text that was deleted with its file is in no other note, so restoring it to its source duplicates nothing.
      const isDiscarded =
        this.#writtenFiles.get(blockedPath)?.isEdited === false && this.#laterHistory.isDeletedAlone(blockedPath);
      for (const source of isDiscarded ? [] : movedText.findSources(blockedPath))
        skipConnectedFile(source, `does not get back text that the change moved to ${name}, which would duplicate it`);
      await draft.scheduler.yieldIfDue();
    }
  }

  /** Returns the path by which the caller knows the file at `origin`: for a file in the trash, its path in the change. */
  #getKnownPath(origin: VaultPath): VaultPath {
    if (!isInTrash(origin)) return origin;
    const deletion = this.#moves.find(({ to, index }) => this.#getDiskPath(to, index) === origin);
    return (
      this.#skippedFiles.get(origin)?.knownPath ?? this.#writtenFiles.get(origin)?.step.path ?? deletion?.path ?? origin
    );
  }

  /**
   * Reverts a rename. The file name and the directory are merged separately, so that a later change to either is
   * preserved.
   */
  async #revertMove({ path, to, folder, holds }: RenameStep, index: number): Promise<void> {
    const draft = this.#draft;
    const origin = this.#getDiskPath(to, index);
    if (this.#connectedPaths.has(origin) && isInTrash(path) !== isInTrash(to)) {
      this.#skippedSteps.add(index);
      return;
    }
    const from = this.getCurrentPath(to, index);
    const [sourceDirectory, destinationDirectory] = [path, to].map((endpoint) =>
      this.getCurrentPath(getParentPath(endpoint), index),
    );
    const name = mergeValue(getFileName(path), getFileName(to), getFileName(from));
    const parent = mergeValue(sourceDirectory, destinationDirectory, getParentPath(from));
    const revertedPath = name === undefined || parent === undefined ? undefined : joinPath(parent, name);
    const isPresent = (await draft.getPathType(from)) === (folder ? 'folder' : 'file');
    if (isPresent && (revertedPath === from || (isInTrash(path) && isInTrash(from)))) return;
    const isUnmodified = async (): Promise<boolean> =>
      matchesFingerprint(draft, { path: from, fingerprint: holds[0]?.fingerprint ?? '' });
    const isMissing = !isPresent || (isInTrash(from) && !(isInTrash(to) && (await isUnmodified())));
    let reason: string;
    if (isMissing) reason = isInTrash(to) && !isPresent ? 'has been deleted from the trash' : MISSING_REASON;
    else if (isInTrash(path) && !(await isUnmodified())) reason = 'has been edited since that change restored it';
    else if (isInTrash(path)) {
      await draft.trash(from);
      return;
    } else if (revertedPath === undefined || isWithin(revertedPath, from)) reason = 'has been moved again since';
    else if ((await draft.findNameCollision(revertedPath, from)) === undefined && !draft.isHidden(revertedPath))
      return draft.move(from, revertedPath);
    else reason = 'cannot be moved back, since its old name is taken';
    this.#skippedSteps.add(index);
    this.#skippedFiles.set(origin, { reason, knownPath: isInTrash(to) ? path : to });
  }

  #groupByFormerKey(): Map<string, VaultPath[]> {
    const originsByKey = new Map<string, VaultPath[]>();
    const addName = (path: VaultPath, origin: VaultPath): void => {
      if (!originsByKey.get(getLinkKey(path))?.includes(origin)) appendToGroup(originsByKey, getLinkKey(path), origin);
    };
    for (const [origin, { step }] of this.#writtenFiles) addName(step.path, origin);
    for (const { holds, index } of this.#moves)
      for (const { path } of holds) addName(path, this.#getDiskPath(path, index - 1));
    for (const [index, change] of this.#laterHistory.renames.entries())
      for (const path of listSourcePaths(change))
        addName(path, getPathAfter(this.#laterHistory.renames.slice(index), path));
    return originsByKey;
  }
}
