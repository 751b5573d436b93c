/**
 * A `/`-separated path relative to the vault root, with the case and Unicode form that it has on disk. The root is
 * `''`.
 */
export type VaultPath = string & { readonly brand: 'VaultPath' };

export type FileKind = 'note' | 'canvas' | 'base' | 'org' | 'attachment';

/** In the order in which they are tried for a name that has none. */
export const NOTE_EXTENSIONS: readonly string[] = ['.md', '.markdown', '.mdx'];

const KIND_BY_EXTENSION = new Map<string, FileKind>([
  ...NOTE_EXTENSIONS.map((extension) => [extension, 'note'] as const),
  ['.canvas', 'canvas'],
  ['.base', 'base'],
]);
const MD_FILE_PATH = /[^/]\.md$/;
const NON_ASCII = /[\u0080-\uffff]/;

/** Returns the key by which Obsidian compares names: case-folded and normalized. For lookups only, never for I/O. */
export function foldName(name: string): string {
  return (NON_ASCII.test(name) ? name.normalize('NFC').replace(/[\u00a0\u202f]/g, ' ') : name).toLowerCase();
}

export function getFileName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function getParentPath(path: string): VaultPath {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0)) as VaultPath;
}

/** Returns the extension of `path` with its dot and in its original case, or an empty string. */
export function getExtension(path: string): string {
  const dotIndex = path.lastIndexOf('.');
  return dotIndex > path.lastIndexOf('/') + 1 ? path.slice(dotIndex) : '';
}

export function withoutExtension(path: string): string {
  return path.slice(0, path.length - getExtension(path).length);
}

/** Returns the file name of `path` without its extension. */
export function getFileTitle(path: string): string {
  return withoutExtension(getFileName(path));
}

export function getFileKind(path: string): FileKind {
  // Fast path: this runs several times for every file at startup.
  if (MD_FILE_PATH.test(path)) return 'note';
  const extension = getExtension(path);
  // Org-roam skips `.ORG`.
  return extension === '.org' ? 'org' : (KIND_BY_EXTENSION.get(extension.toLowerCase()) ?? 'attachment');
}

export function withNoteExtension(path: string): string {
  return getFileKind(path) === 'note' ? path : `${path}.md`;
}

export function joinPath(directory: string, name: string): VaultPath {
  return (directory === '' ? name : `${directory}/${name}`) as VaultPath;
}

/** True if `path` is `directory` or a descendant of it. */
export function isWithin(path: string, directory: string): boolean {
  return (
    directory === '' ||
    (path.startsWith(directory) && (path.length === directory.length || path[directory.length] === '/'))
  );
}

/** True for a dotfile or `node_modules`, which belong to programs and are not vault content. */
export function isReservedName(name: string): boolean {
  return name.startsWith('.') || (name.length === 12 && name.toLowerCase() === 'node_modules');
}

/** Compares by UTF-16 code unit, so that the order does not depend on the locale. */
export function compareText(first: string, second: string): number {
  return first < second ? -1 : first > second ? 1 : 0;
}

/** Returns the new value of `path` after `from`, which is `path` or an ancestor of it, moves to `to`. */
export function rebasePath(path: VaultPath, from: VaultPath, to: VaultPath): VaultPath {
  return (to + path.slice(from.length)) as VaultPath;
}

export const TRASH_DIRECTORY = '.trash' as VaultPath;

export function isInTrash(path: string): boolean {
  return isWithin(path, TRASH_DIRECTORY);
}

/**
 * True if `entries`, the case-folded directories and files of a setting, cover `path`. A note's entry may omit its
 * extension.
 */
export function isPathListed(entries: readonly string[], path: string): boolean {
  if (entries.length === 0) return false;
  const foldedPath = foldName(path);
  return entries.some(
    (entry) =>
      isWithin(foldedPath, entry) || (getFileKind(foldedPath) === 'note' && withoutExtension(foldedPath) === entry),
  );
}
