// Reads a link target as a browser or a static site generator does: as a URL path relative to the linking file.
import { posix } from 'node:path';
import { getFileTitle, getParentPath, withoutExtension } from '../core/paths.ts';

/** The escapes that `decodeURI`, and so Obsidian, leaves as they are, except that of `/`. */
const RESERVED_ESCAPE = /%(?:2[346bc]|3[abdf]|40)/gi;
/** Requires an extension and a key, since a file name may contain a question mark. */
const QUERY = /(?<=\.\w{1,10})\?\w+=[^/]*$/;

export function decodeReservedEscapes(target: string): string {
  return target.replace(RESERVED_ESCAPE, decodeURIComponent);
}

/** Returns the query of `target` with its `?`, as in `a.png?raw=true`, or an empty string. */
export function getQuery(target: string): string {
  return target.includes('?') ? (QUERY.exec(target)?.[0] ?? '') : '';
}

/** Returns the file path in the parsed `target` of a Markdown link: without a query, and fully decoded. */
export function toFilePath(target: string): string {
  if (!target.includes('%') && !target.includes('?')) return target;
  return decodeReservedEscapes(target.slice(0, target.length - getQuery(target).length));
}

/** Returns `relativePath` as a path from the vault root. It starts with `..` if it leads out of the vault. */
export function joinRelativePath(directory: string, relativePath: string): string {
  return posix.join(directory || '.', relativePath).replace(/^\.(?:\/|$)|\/$/, '');
}

export function isOutsideVault(path: string): boolean {
  return path === '..' || path.startsWith('../');
}

/** The inverse of `joinRelativePath`. Returns an empty string if `path` is `directory`. */
export function getRelativePath(directory: string, path: string): string {
  const from = directory.split('/').filter(Boolean);
  const to = path.split('/').filter(Boolean);
  let commonCount = 0;
  while (commonCount < from.length && from[commonCount] === to[commonCount]) commonCount++;
  return [...from.slice(commonCount).map(() => '..'), ...to.slice(commonCount)].join('/');
}

/** Returns the directory of the URL at which MkDocs or Hugo serves the note `source`. Raw HTML is relative to that. */
export function getPageDirectory(source: string): string {
  return /^(?:_?index|readme)$/i.test(getFileTitle(source)) ? getParentPath(source) : withoutExtension(source);
}
