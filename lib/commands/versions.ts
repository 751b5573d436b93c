// Reconstructs the text that a note had before a recorded change.
import { getStepContents, type ChangeHeader } from '../changes/steps.ts';
import {
  findHistoryEntry,
  getPathAfter,
  listSourcePaths,
  getFileHistory,
  type ChangeSteps,
  type HistoryEntry,
} from '../changes/file-history.ts';
import { quote, quoteAll, VaultError } from '../core/errors.ts';
import { isInTrash, getFileKind, type VaultPath } from '../core/paths.ts';
import { decodeText } from '../formats/encoding.ts';
import { Note } from '../formats/note.ts';
import { computeRevision } from '../formats/text-file.ts';
import { matchesLinkName } from '../view/lookup.ts';
import type { Context } from './command.ts';
import { isPossiblyHidden, traceVisibleFiles, type NewestFirst } from './history-visibility.ts';

export interface NoteVersion {
  /** The note, with the path that it had before the change. */
  note: Note;
  /** The note's last recorded path, which may be in the trash. */
  lastPath: VaultPath;
  /** Like `lastPath`, but null if another file has taken that path since. */
  seenAt: VaultPath | null;
  /** The change that replaced this text and all later changes, oldest first. */
  changesSince: readonly ChangeSteps[];
  /** True if Git has the note and the vault does not, so that a restore creates it at `lastPath`. */
  isDeleted?: boolean;
  warnings?: string[];
}

/** Returns the current paths of the files that matched `requestedName` when one of `changes` moved or replaced them. */
export function findFilesFormerlyNamed({ vault }: Context, changes: NewestFirst, requestedName: string): VaultPath[] {
  const oldestFirst = changes.toReversed();
  const lastChangeIndexes = new Map<VaultPath, number>();
  for (const [index, change] of oldestFirst.entries()) {
    for (const path of listSourcePaths(change))
      if (matchesLinkName(path, requestedName) && !vault.isHidden(path) && !isInTrash(path))
        lastChangeIndexes.set(path, index);
  }
  return [...lastChangeIndexes].map(([path, index]) => getPathAfter(oldestFirst.slice(index), path));
}

function createUnaffectedFileError(requestedName: string): VaultError {
  return new VaultError(
    'NO_MATCH',
    `That change did not touch ${quote(requestedName)}. List its changes with obsidian_history, and pass one of those.`,
  );
}

/**
 * Returns the entry of the oldest of `changesSince` for the requested file. The file is matched by its current path, or
 * else by its name at the time.
 */
function selectHistoryEntry(
  context: Context,
  changesSince: NewestFirst,
  requestedName: string,
  diskPath: VaultPath | undefined,
): HistoryEntry {
  const change = changesSince.at(-1) as ChangeHeader;
  const currentPaths =
    diskPath === undefined ? findFilesFormerlyNamed(context, changesSince, requestedName) : [diskPath];
  const entries = currentPaths
    .flatMap((path) => getFileHistory(changesSince, path))
    .filter((entry) => entry.change === change);
  if (entries[0] && new Set(entries.map(({ pathBefore }) => pathBefore)).size === 1) return entries[0];
  const visiblePaths = [...new Set(listSourcePaths(change))].filter(
    (path) => !context.vault.isHidden(path) && !isInTrash(path),
  );
  const matchingPaths = visiblePaths.filter((path) =>
    diskPath === undefined ? matchesLinkName(path, requestedName) : path === diskPath,
  );
  if (matchingPaths.length > 1)
    throw new VaultError(
      'AMBIGUOUS',
      `${quote(requestedName)} matches several files: ${quoteAll(matchingPaths)}. Pass the full path.`,
    );
  const entry = matchingPaths[0] && findHistoryEntry(change, getPathAfter([change], matchingPaths[0]));
  if (entry) return entry;
  throw createUnaffectedFileError(requestedName);
}

/**
 * Searches the disk and the records of `fileHistory` for the bytes with `revision`, since a change that only moved a
 * note stored no text.
 */
async function findRevisionBytes(
  context: Context,
  fileHistory: readonly HistoryEntry[],
  revision: string,
  lastPath: VaultPath,
): Promise<Uint8Array | undefined> {
  const { vault, visibleHistory, now } = context;
  const isOnDisk = !vault.isHidden(lastPath) && (await vault.getPathType(lastPath)) === 'file';
  const current = isOnDisk ? (await vault.load(lastPath)).content : undefined;
  if (current?.revision === revision) return current.encode();
  for (const { change, replaceStepIndex, pathBefore } of fileHistory) {
    if (replaceStepIndex === undefined && pathBefore !== undefined) continue;
    for (const step of visibleHistory.getChange(change.id, now).steps) {
      const matchingBytes = getStepContents(step).find((bytes) => computeRevision(bytes) === revision);
      if (matchingBytes) return matchingBytes;
    }
  }
  return undefined;
}

/**
 * Returns the note as it was before `changeId`. `diskPath` is the file that `requestedName` now resolves to, if any.
 */
export async function loadVersionBefore(
  context: Context,
  changeId: string,
  requestedName: string,
  diskPath: VaultPath | undefined,
): Promise<NoteVersion> {
  const { vault, visibleHistory, now } = context;
  const record = visibleHistory.getChange(changeId, now);
  const { changes } = visibleHistory.listChanges(now);
  const changesSince = changes.filter(({ id }) => id >= changeId);
  const {
    pathBefore: path,
    replaceStepIndex,
    fingerprint = '',
  } = selectHistoryEntry(context, changesSince, requestedName, diskPath);
  if (path === undefined)
    throw new VaultError(
      'NO_MATCH',
      `That change created ${quote(requestedName)}, so there is no version before it. Pass a later one.`,
    );
  const traces = (await traceVisibleFiles(context, changes))[changesSince.length - 1];
  const seenAt = traces?.find((trace) => trace.path === path)?.lastKnownPath ?? null;
  if (
    vault.isHidden(path) ||
    visibleHistory.isMovedToHiddenPath(changeId, path, now) ||
    (await isPossiblyHidden(context, seenAt))
  )
    throw createUnaffectedFileError(requestedName);
  if (getFileKind(path) !== 'note')
    throw new VaultError('NOT_A_NOTE', `${quote(path)} is not a Markdown note. To get it back, undo the change.`);
  const lastPath = getPathAfter(changesSince.toReversed(), path);
  const step = replaceStepIndex === undefined ? undefined : record.steps[replaceStepIndex];
  const bytes =
    step?.kind === 'replace'
      ? step.before
      : await findRevisionBytes(context, getFileHistory(changes, lastPath), fingerprint, lastPath);
  const decoded = bytes && decodeText(Buffer.from(bytes));
  if (decoded && 'source' in decoded)
    return { note: new Note(path, decoded), lastPath, seenAt, changesSince: changesSince.toReversed() };
  throw new VaultError(
    'NO_MATCH',
    `That change only moved ${quote(path)}, and another program has since changed or removed it, so that text is not stored. Pass a change that edited it.`,
  );
}
