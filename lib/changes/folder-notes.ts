// Keeps a directory and its folder note under one name, where a plugin does so in Obsidian.
import { quote, VaultError } from '../core/errors.ts';
import { getExtension, getFileName, getFileTitle, getParentPath, joinPath, type VaultPath } from '../core/paths.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { readFolderNoteRules, type FolderNoteRules } from '../obsidian-config/folder-notes.ts';
import type { Draft } from './draft/draft.ts';

export interface PathMove {
  from: VaultPath;
  to: VaultPath;
  isDirectory: boolean;
}

function formatTitle(rules: FolderNoteRules, directory: VaultPath): string {
  return rules.titleParts.join(getFileName(directory));
}

/** The inverse of `formatTitle`. Returns undefined if the template cannot produce `title`. */
function parseDirectoryName({ titleParts: [prefix = '', suffix] }: FolderNoteRules, title: string): string | undefined {
  if (suffix === undefined || !title.startsWith(prefix) || !title.endsWith(suffix)) return undefined;
  return title.slice(prefix.length, title.length - suffix.length) || undefined;
}

function findFolderNote(
  snapshot: Snapshot,
  rules: FolderNoteRules,
  directory: VaultPath,
): { path: VaultPath; extension: string } | undefined {
  const parent = rules.isBesideDirectory ? getParentPath(directory) : directory;
  for (const extension of rules.extensions) {
    const name = formatTitle(rules, directory) + extension;
    // A directory and its note can differ in Unicode normalization.
    const path = [name, name.normalize('NFC'), name.normalize('NFD')]
      .map((form) => joinPath(parent, form))
      .find((candidate) => snapshot.getFile(candidate));
    if (path !== undefined) return { path, extension };
  }
  return undefined;
}

/** Returns the move of the folder note that precedes the move of its directory. */
function findNoteMove(snapshot: Snapshot, rules: FolderNoteRules, { from, to }: PathMove): PathMove | undefined {
  const note = findFolderNote(snapshot, rules, from);
  if (note === undefined) return undefined;
  const changesParent = rules.isBesideDirectory && getParentPath(from) !== getParentPath(to);
  if (changesParent && !rules.followsMove) return undefined;
  const isRenamed = formatTitle(rules, from) !== formatTitle(rules, to) && rules.isNameSynced(from);
  const name = isRenamed ? formatTitle(rules, to) + note.extension : getFileName(note.path);
  const notePath = joinPath(getParentPath(changesParent ? to : note.path), name);
  return notePath === note.path ? undefined : { from: note.path, to: notePath, isDirectory: false };
}

/** Returns the rename of the directory that follows the rename of its folder note. */
function findDirectoryMove(snapshot: Snapshot, rules: FolderNoteRules, { from, to }: PathMove): PathMove | undefined {
  const parent = getParentPath(from);
  if (!rules.renamesDirectory || parent !== getParentPath(to) || !rules.extensions.includes(getExtension(to)))
    return undefined;
  const [oldName, newName] = [from, to].map((path) => parseDirectoryName(rules, getFileTitle(path)));
  if (oldName === undefined || newName === undefined || oldName === newName) return undefined;
  const findDirectory = (path: string): VaultPath | undefined =>
    snapshot.directories.find((directory) => directory.path.normalize() === path.normalize())?.path;
  const directory = findDirectory(rules.isBesideDirectory ? joinPath(parent, oldName) : parent);
  if (!directory || findFolderNote(snapshot, rules, directory)?.path !== from || !rules.isNameSynced(directory))
    return undefined;
  const newDirectory = joinPath(getParentPath(directory), newName);
  // With that name, the note becomes the folder note of the other directory.
  if (rules.isBesideDirectory && findDirectory(newDirectory)) return undefined;
  return { from: directory, to: newDirectory, isDirectory: true };
}

/**
 * Returns the move that must accompany `move`: that of a directory's note, or of a note's directory. The note is to be
 * moved first. Throws ALREADY_EXISTS if the new path is taken.
 */
export async function findFolderNoteMove(draft: Draft, move: PathMove): Promise<PathMove | undefined> {
  const snapshot = await draft.snapshot();
  const findMove = move.isDirectory ? findNoteMove : findDirectoryMove;
  const [companion] = (await readFolderNoteRules(draft)).flatMap((rules) => findMove(snapshot, rules, move) ?? []);
  if (companion === undefined) return undefined;
  try {
    return { ...companion, to: await draft.newPath(companion.to, { sourcePath: companion.from }) };
  } catch (error) {
    if (!(error instanceof VaultError)) throw error;
    const cause = `${quote(companion.from)} must be renamed too, since a directory and its folder note keep one name.`;
    throw new VaultError(error.code, `${cause} ${error.message}`);
  }
}
