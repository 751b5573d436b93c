// Finds what `obsidian_restore` is to bring back, in the trash, the change records or Git, and plans it.
import { getResultWarnings, type Outcome } from '../../changes/outcome.ts';
import { findUnusedInboxPath, planRevert, planUntrash } from '../../changes/restore.ts';
import { sliceFromDeletion, type Deletion } from '../../changes/restored-links.ts';
import { findJsonTrashedInDraft } from '../../changes/sidecar.ts';
import type { ChangeHeader } from '../../changes/steps.ts';
import { quote, quoteAll, VaultError } from '../../core/errors.ts';
import { foldName, getFileName, isInTrash, withNoteExtension, type VaultPath } from '../../core/paths.ts';
import { resolveInboxDirectory } from '../../obsidian-config/inbox.ts';
import type { TrashedFile } from '../../vault/trash.ts';
import { matchesLinkName } from '../../view/lookup.ts';
import { omitIfEmpty } from '../../view/pagination.ts';
import type { EditContext } from '../command.ts';
import type { NoteVersion } from '../versions.ts';
import { loadLastCommittedVersion } from './committed-version.ts';
import { withHistory } from './history-source.ts';
import { loadVersion } from './load-version.ts';
import { computeRetainedShare } from './similarity.ts';

/** Returns, oldest first, the changes since the file at `trashPath` on disk was deleted. */
async function listChangesSinceDeletion(
  { trash, visibleHistory, now }: EditContext,
  { path: trashPath, origin }: TrashedFile,
): Promise<ChangeHeader[]> {
  const changes = visibleHistory.listChanges(now).changes.toReversed();
  // With a known origin and no record, the deletion has expired from the history, so every change is later.
  if (origin !== null) return sliceFromDeletion(changes, trashPath) ?? changes;
  const deletedAt = await trash.getChangeTime(trashPath);
  return changes.filter(({ time }) => Date.parse(time) >= deletedAt);
}

function createNotDeletedError(rawPath: string, cause: string = ''): VaultError {
  return new VaultError(
    'FILE_NOT_FOUND',
    `The trash has no ${quote(rawPath)}. Pass a path that obsidian_list_trash returned, or before_change for an earlier version. ${cause}`.trim(),
  );
}

/** `assumedOrigin` is where the file goes if the trash has no record of its origin. */
async function restoreFromTrash(context: EditContext, path: VaultPath, assumedOrigin?: VaultPath): Promise<Outcome> {
  const { vault, trash, settings, visibleHistory, now } = context;
  const diskPath = vault.getOrigin(path);
  // An earlier step of the same batch may have moved the file to the trash.
  const origin = vault.getPathBeforeTrash(path);
  const trashEntry = diskPath && origin === undefined ? (await trash.list(vault, now, diskPath)).files[0] : undefined;
  const file = origin === undefined ? trashEntry : { path, origin };
  if (!file) throw createNotDeletedError(path);
  const jsonPath = origin ? findJsonTrashedInDraft(vault, origin) : await trash.findTrashedJson(vault, file.path, now);
  const deletion: Deletion = {
    origin: file.origin ?? assumedOrigin ?? null,
    changesSince: trashEntry ? await listChangesSinceDeletion(context, file) : [],
    readChange: (id) => visibleHistory.getChange(id, now),
  };
  return planUntrash(vault, file.path, deletion, await resolveInboxDirectory(vault, settings.inbox), jsonPath);
}

/** `currentPath` is the file that the caller's path resolves to, if any. */
async function writeVersion(context: EditContext, version: NoteVersion, currentPath?: VaultPath): Promise<Outcome> {
  const { vault, settings } = context;
  const { note, lastPath, seenAt, changesSince, isDeleted, warnings = [] } = version;
  let path = currentPath ?? vault.getCurrentPath(lastPath) ?? lastPath;
  const exists = (await vault.getPathType(path)) !== 'missing';
  if (!exists && isDeleted) path = await vault.newPath(path, { isRestoredName: true });
  else if (!exists)
    path = await findUnusedInboxPath(vault, await resolveInboxDirectory(vault, settings.inbox), note.path);
  const trashOutcome = exists && isInTrash(path) ? await restoreFromTrash(context, path) : undefined;
  path = trashOutcome?.subjects[0] ?? path;
  const current = exists ? await vault.loadNote(path) : undefined;
  const outcome = await planRevert(vault, current, { note, lastKnownPath: seenAt, changesSince }, path);
  const result = { ...outcome.result, warnings: omitIfEmpty([...warnings, ...getResultWarnings(outcome.result)]) };
  return { ...outcome, result: trashOutcome ? { ...result, unchanged: undefined } : result };
}

export async function restoreVersion(context: EditContext, rawPath: string, reference: string): Promise<Outcome> {
  const { vault } = context;
  const match = await vault.tryFind(rawPath);
  const currentPath = match && !match.isDirectory ? vault.requireEntireFile(match).path : undefined;
  const name = vault.parseLinkArgument(rawPath)?.target ?? rawPath;
  const version = await loadVersion(context, reference, name, currentPath && vault.getOrigin(currentPath));
  return writeVersion(context, version, currentPath);
}

/** Lists the trash as the draft leaves it, newest first. */
async function listTrashedFiles({ vault, trash, now }: EditContext): Promise<TrashedFile[]> {
  const filesTrashedInDraft = vault.getChanges().flatMap(({ path }) => {
    const origin = vault.getPathBeforeTrash(path);
    return origin === undefined ? [] : { path, origin };
  });
  const { files } = await trash.list(vault.base, now);
  return [...filesTrashedInDraft, ...files.filter(({ path }) => vault.getCurrentPath(path) === path)];
}

/** Returns the newest of `files` that was deleted from `path`, or else from a path that a link to `name` matches. */
function findByOrigin(files: readonly TrashedFile[], path: VaultPath, name: string): TrashedFile | undefined {
  const foldedPaths = [path, withNoteExtension(path)].map(foldName);
  const exactMatch = files.find(({ origin }) => origin !== null && foldedPaths.includes(foldName(origin)));
  if (exactMatch) return exactMatch;
  const matches = files.filter(({ origin }) => origin !== null && matchesLinkName(origin, name));
  const origins = [...new Set(matches.map(({ origin }) => origin as VaultPath))];
  if (origins.length <= 1) return matches[0];
  throw new VaultError(
    'AMBIGUOUS',
    `${quote(name)} matches several deleted files: ${quoteAll(origins)}. Pass the full path.`,
  );
}

/**
 * Returns the file of unknown origin, as Obsidian leaves one, that is the note at `path`. It has that file name, or
 * that name and a counter, and most of the `committedText` if there is one.
 */
async function findByFileName(
  { vault }: EditContext,
  files: readonly TrashedFile[],
  path: VaultPath,
  committedText: string | undefined,
): Promise<TrashedFile | undefined> {
  const fileName = foldName(getFileName(path));
  const matches = files.filter((file) => {
    const trashName = foldName(getFileName(file.path));
    return file.origin === null && [trashName, trashName.replace(/ \d+(?=\.\w+$)/, '')].includes(fileName);
  });
  if (committedText === undefined) {
    if (matches.length > 1)
      throw new VaultError(
        'AMBIGUOUS',
        `The trash has several files of that name: ${quoteAll(matches.map((file) => file.path))}. Pass one of them.`,
      );
    return matches.find((file) => foldName(getFileName(file.path)) === fileName);
  }
  for (const file of matches) {
    const text = (await vault.load(file.path)).content?.text;
    if (text !== undefined && computeRetainedShare(committedText, text) >= 0.5) return file;
  }
  return undefined;
}

/** Returns the last committed version of the deleted note `name`, or the reason that Git gives none. */
function findDeletedVersion(context: EditContext, name: string): Promise<NoteVersion | string> {
  return withHistory(context, async (source) => {
    const { log, gitError } = source;
    const trace = await log?.findTrace(name, undefined);
    if (log === undefined || trace === undefined) return gitError?.message ?? '';
    if (trace.diskPath !== undefined) return `That note was not deleted: it is ${quote(trace.diskPath)}.`;
    return loadLastCommittedVersion(source, log, trace);
  });
}

/** Restores the file at `rawPath` in the trash, or the file that was deleted from `rawPath`. */
export async function restoreDeletedFile(context: EditContext, rawPath: string): Promise<Outcome> {
  const { vault } = context;
  if (isInTrash(rawPath)) return restoreFromTrash(context, rawPath as VaultPath);
  const name = vault.parseLinkArgument(rawPath)?.target ?? rawPath;
  const path = await vault.checkPath(name);
  const existingFile = await vault.tryFind(name, { exact: true });
  if (existingFile && !existingFile.isDirectory) throw createNotDeletedError(rawPath, 'A file exists at that path.');
  const files = await listTrashedFiles(context);
  const recordedFile = findByOrigin(files, path, name);
  if (recordedFile) return restoreFromTrash(context, recordedFile.path);
  const version = await findDeletedVersion(context, name);
  const isCommitted = typeof version !== 'string';
  const origin = isCommitted ? version.lastPath : (withNoteExtension(path) as VaultPath);
  const unrecordedFile = await findByFileName(context, files, origin, isCommitted ? version.note.text : undefined);
  if (unrecordedFile) return restoreFromTrash(context, unrecordedFile.path, origin);
  if (isCommitted) return writeVersion(context, version);
  throw createNotDeletedError(rawPath, version);
}
