// Moves a file or directory. Invariant: every link that resolved before a move resolves to the same file after it.
import { quote } from '../core/errors.ts';
import {
  getExtension,
  getFileName,
  isInTrash,
  isWithin,
  getFileKind,
  rebasePath,
  type VaultPath,
} from '../core/paths.ts';
import type { PathRename } from '../formats/renames.ts';
import { getLinkKey, type LinkSummary } from '../index/records/references.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isLinkingFile } from '../index/vault-file.ts';
import { getFingerprint, type Draft } from './draft/draft.ts';
import { findFolderNoteMove, type PathMove } from './folder-notes.ts';
import { isTargetValid, type FileLinkUpdates } from './links/format-link.ts';
import { collectLinkUpdates, readFilesWithReference } from './links/referring-files.ts';
import { findLinkOrigin } from './links/relative-urls.ts';
import type { Outcome } from './outcome.ts';
import { findSidecar, getSidecarDestination } from './sidecar.ts';

/**
 * Expands `destination` to a full path. Appends the extension of `source` if the file's kind would otherwise change.
 */
export function resolveDestinationPath(source: VaultPath, isDirectory: boolean, destination: string): string {
  if (destination === '/' || destination === '.') return getFileName(source);
  if (/[/\\]$/.test(destination)) return `${destination}/${getFileName(source)}`;
  const extension = isDirectory ? '' : getExtension(source);
  const keepsKind =
    getFileKind(source) === 'note'
      ? getFileKind(destination) === 'note'
      : getExtension(destination).toLowerCase() === extension.toLowerCase();
  return isDirectory || keepsKind ? destination : destination + extension;
}

/**
 * Warns if `destination` became a file name although a directory has that name: `People` is a note, `People/` a
 * directory.
 */
export async function getSameNameDirectoryWarnings(
  draft: Draft,
  destination: string,
  resolvedPath: string,
): Promise<string[]> {
  if (!resolvedPath.startsWith(`${destination}.`) || (await draft.findExistingDirectory(destination)) === undefined)
    return [];
  draft.hints.add(`To move into the directory of that name, pass ${quote(`${destination}/`)}.`);
  return [`${quote(destination)} resolved to the file ${quote(resolvedPath)}, not to the directory of that name.`];
}

/** Returns the path that `path` has after `moves`, which are made in order. */
function applyMoves(moves: readonly PathMove[], path: VaultPath): VaultPath {
  return moves.reduce(
    (current, { from, to }) => (isWithin(current, from) ? rebasePath(current, from, to) : current),
    path,
  );
}

/**
 * Returns the links whose target `moves` might have changed, including those in hidden files: the links in the moved
 * files, and the links to an old or new name. `snapshot` is the draft's state from just before the moves.
 */
async function findAffectedLinks(
  draft: Draft,
  { withHidden: snapshot }: Snapshot,
  moves: readonly PathMove[],
): Promise<FileLinkUpdates[]> {
  const snapshotAfter = (await draft.snapshot()).withHidden;
  const getNewPath = (path: VaultPath): VaultPath => applyMoves(moves, path);
  const isMoved = (path: VaultPath): boolean => getNewPath(path) !== path;
  const contents = moves.some(({ isDirectory }) => isDirectory) ? [...snapshot.files, ...snapshot.directories] : [];
  const movedPaths = [...moves.map(({ from }) => from), ...contents.map(({ path }) => path).filter(isMoved)];
  const keys = new Set([...movedPaths, ...movedPaths.map(getNewPath)].map(getLinkKey));
  const findAffectedOrigin = (link: LinkSummary, source: VaultPath): ReturnType<typeof findLinkOrigin> =>
    isMoved(source) || keys.has(getLinkKey(link.target)) ? findLinkOrigin(snapshot, link, source) : undefined;
  function needsRepair(link: LinkSummary, source: VaultPath): boolean {
    const previous = findAffectedOrigin(link, source);
    if (previous === undefined) return false;
    return !isTargetValid(snapshotAfter, { link, previous }, getNewPath(source), getNewPath(previous.target));
  }
  const movedFiles = movedPaths.flatMap((path) => snapshot.getFile(path) ?? []).filter(isLinkingFile);
  const candidates = new Set([
    ...snapshot.findReferencingFiles(movedPaths.flatMap((path) => [path, getNewPath(path)])),
    ...movedFiles,
  ]);
  const linkingFiles = await readFilesWithReference(draft, candidates, needsRepair);
  const fileUpdates = await collectLinkUpdates(draft, linkingFiles, (link, source) => {
    const previous = findAffectedOrigin(link, source);
    return previous && { link, destination: { path: getNewPath(previous.target), subpath: link.subpath }, previous };
  });
  return fileUpdates.map(({ content, updates }) => ({ content: content.withPath(getNewPath(content.path)), updates }));
}

/** Returns the move of the sidecar of the file that `move` moves, if it has one. Its two paths can be equal. */
async function findSidecarMove(
  draft: Draft,
  move: PathMove,
  trashedJsonPath?: VaultPath,
): Promise<PathMove | undefined> {
  const from = move.isDirectory ? undefined : await findSidecar(draft, move.from, trashedJsonPath);
  return from && { from, to: await getSidecarDestination(draft, from, move.to), isDirectory: false };
}

/** For a note in the trash, `trashedJsonPath` is the JSON file that was deleted with it: see `findSidecar`. */
export async function planMove(
  draft: Draft,
  from: VaultPath,
  to: VaultPath,
  warnings: string[],
  trashedJsonPath?: VaultPath,
): Promise<Outcome> {
  const before = await draft.snapshot();
  const file = isInTrash(from) ? await draft.load(from) : before.getFile(from);
  const filesMoved = file ? undefined : (await draft.listFilesUnder(from)).length;
  const requestedMove = { from, to, isDirectory: file === undefined };
  const companionMove = isInTrash(from) ? undefined : await findFolderNoteMove(draft, requestedMove);
  const [fileMove, directoryMove] = file ? [requestedMove, companionMove] : [companionMove, requestedMove];
  const sidecarMove = fileMove && (await findSidecarMove(draft, fileMove, trashedJsonPath));
  const moves = [fileMove, sidecarMove, directoryMove]
    .filter((move) => move !== undefined)
    .filter((move) => move.from !== move.to);
  for (const move of moves) await draft.move(move.from, move.to);
  const getFinalPath = (move: PathMove | undefined): VaultPath | undefined => move && applyMoves(moves, move.from);
  const path = applyMoves(moves, from);
  const renames = moves.map((move): PathRename => ({ kind: 'path', ...move, to: applyMoves(moves, move.from) }));
  return {
    summary: { kind: 'action', verb: 'move', object: `${from} to ${path}` },
    subjects: [from, path],
    result: {
      path,
      revision: file?.record && (await draft.load(path)).content?.revision,
      sidecar: getFinalPath(sidecarMove),
      [file ? 'folder' : 'folderNote']: getFinalPath(companionMove),
      filesMoved,
      warnings,
    },
    linkUpdates: await findAffectedLinks(draft, before, moves),
    renamed: isInTrash(from) ? undefined : { renames, before },
    revisionTarget: file && { path, revision: getFingerprint(file) },
  };
}
