// Checks writes and moves against the visibility policy and the writable lists. Link repairs are exempt.
import { quote, quoteAll, VaultError } from '../../core/errors.ts';
import {
  foldName,
  isInTrash,
  isPathListed,
  isWithin,
  rebasePath,
  withoutExtension,
  type VaultPath,
} from '../../core/paths.ts';
import type { VisibilityPolicy } from '../../index/visibility.ts';

/** The paths that one source allows to be written. */
export interface WritableList {
  /** The setting or file that defines the list, for error messages. */
  source: string;
  /** The entries as configured. */
  entries: readonly string[];
  /** The case-folded entries, and the targets of those that are symlinks. */
  paths: readonly string[];
}

export interface WritePolicy {
  readonly visibility: VisibilityPolicy;
  /** A path is writable only if every list allows it. Empty if writes are unrestricted. */
  writable: readonly WritableList[];
}

/**
 * Returns true if there is a writable list, and every such list names the note `path` itself, with or without its
 * extension. An entry for an ancestor directory, such as `.`, does not count.
 */
export function isExplicitlyWritable({ writable }: WritePolicy, path: string): boolean {
  const foldedPath = foldName(path);
  const matchesPath = (entry: string): boolean => entry === foldedPath || entry === withoutExtension(foldedPath);
  return writable.length > 0 && writable.every(({ paths }) => paths.some(matchesPath));
}

/** Creates the error for a write that involves a hidden path. The message names no path, so that it discloses none. */
export function createHiddenPathError(): VaultError {
  return new VaultError(
    'NOT_ALLOWED',
    "The server's settings do not allow writing to or moving a path that this call affects. Choose another path.",
  );
}

/** Throws NOT_ALLOWED if `path` is hidden or not writable. The trash is always writable. */
export function checkWrite({ visibility, writable }: WritePolicy, path: VaultPath): void {
  if (visibility.isHidden(path)) throw createHiddenPathError();
  const denyingList = isInTrash(path) ? undefined : writable.find(({ paths }) => !isPathListed(paths, path));
  if (denyingList === undefined) return;
  const visibleEntries = denyingList.entries.filter((entry) => !visibility.isHidden(entry));
  const allowed = visibleEntries.length > 0 ? `only ${quoteAll(visibleEntries)}` : 'no visible path';
  throw new VaultError(
    'NOT_ALLOWED',
    `${quote(path)} is not writable: ${denyingList.source} allows ${allowed}. Write to an allowed path, or ask the owner.`,
  );
}

/** Throws NOT_ALLOWED unless `from` may be moved to `to`. `filePaths` lists the file itself, or the directory's files. */
export function checkMove(policy: WritePolicy, from: VaultPath, to: VaultPath, filePaths: readonly VaultPath[]): void {
  const { visibility } = policy;
  const containsHideEntry = visibility.entries.some((entry) => isWithin(entry, foldName(from)));
  if (containsHideEntry || filePaths.some((path) => visibility.isHidden(path))) throw createHiddenPathError();
  for (const path of [from, to, ...filePaths.map((filePath) => rebasePath(filePath, from, to))])
    checkWrite(policy, path);
}
