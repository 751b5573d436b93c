// Renames that never overwrite, on filesystems with and without hard links.
import fs from 'node:fs';
import nodePath from 'node:path';
import { getSystemErrorCode } from '../../core/errors.ts';
import { foldName, type VaultPath } from '../../core/paths.ts';
import { listEntryNames, tryLstat, trySystemCall } from '../host-paths.ts';
import type { VaultRoot } from '../safe-path.ts';
import { createConflictError, getInodeKey, resolveStepPath } from './checks.ts';
import { renameWithRetries, withRetries } from './durable-fs.ts';

/** libuv's flag for opening a file on Windows with no sharing. Node passes it through, but does not export it. */
const UV_FS_O_EXLOCK = 0x1000_0000;

/**
 * Creates the hard link `name`. Returns false on any system error, since the codes for unsupported links vary. Always
 * returns false on Windows, where neither name of a file that another program has open could be removed.
 */
export function tryLink(existing: string, name: string): boolean {
  return process.platform !== 'win32' && trySystemCall(() => fs.linkSync(existing, name));
}

/**
 * Links `file` to the hidden name `backup` before it is replaced. Returns false if the filesystem has no hard links.
 * Throws if it is full, since the file would otherwise lose its identity. On Windows it throws EBUSY while another
 * program has `file` open, because `backup` could then not be deleted.
 */
export function tryLinkBackup(file: string, backup: string): boolean {
  if (process.platform === 'win32') fs.closeSync(fs.openSync(file, fs.constants.O_RDONLY | UV_FS_O_EXLOCK));
  try {
    fs.linkSync(file, backup);
    return true;
  } catch (error) {
    const code = getSystemErrorCode(error);
    if (code === undefined || code === 'ENOSPC' || code === 'EDQUOT') throw error;
    return false;
  }
}

export function isSameFile(first: string, second: string): boolean {
  const inodeKey = getInodeKey(first);
  return inodeKey !== undefined && inodeKey === getInodeKey(second);
}

/** True if `absolutePath` exists, and is not merely a case or Unicode variant of an entry at `otherPath`. */
export function existsAsSpelled(absolutePath: string, otherPath: string): boolean {
  if (foldName(absolutePath) !== foldName(otherPath)) return tryLstat(absolutePath) !== undefined;
  const names = listEntryNames(nodePath.dirname(absolutePath));
  const name = nodePath.basename(absolutePath);
  if (absolutePath.normalize() === otherPath.normalize()) return names.includes(name);
  // Some filesystems store every name in NFD.
  return names.some((entryName) => entryName.normalize() === name.normalize());
}

/**
 * Renames `from` to `path`, and throws if `path` exists. It uses a hard link where possible, since a plain rename
 * overwrites.
 */
export async function renameNoReplace(
  root: VaultRoot,
  from: string,
  path: VaultPath,
  isDirectory: boolean = false,
): Promise<void> {
  const to = resolveStepPath(root, path).absolute;
  const isLinked = !isDirectory && tryLink(from, to);
  await withRetries(() => {
    // A program that saves by renaming may have put a new file at `from` since the link was made.
    const isSafe = isLinked ? tryLstat(from)?.mtimeMs === tryLstat(to)?.mtimeMs : tryLstat(to) === undefined;
    if (!isSafe) throw createConflictError(root, path);
    if (isLinked) fs.unlinkSync(from);
    else fs.renameSync(from, to);
  });
}

/** Moves the file or directory `from` to `path`. A case-only rename may go through `temporaryPath`. */
export async function moveEntry(
  root: VaultRoot,
  from: string,
  path: VaultPath,
  isDirectory: boolean,
  temporaryPath: string,
): Promise<void> {
  const to = resolveStepPath(root, path).absolute;
  // On a case-insensitive filesystem, the destination appears to exist because it resolves to the source.
  const isSameEntry = foldName(from) === foldName(to) && tryLstat(to) !== undefined && !existsAsSpelled(to, from);
  if (!isSameEntry) return renameNoReplace(root, from, path, isDirectory);
  await renameWithRetries(from, to);
  if (existsAsSpelled(to, from)) return;
  // Some filesystems report success for a case-only rename without performing it.
  await renameWithRetries(from, temporaryPath);
  await renameNoReplace(root, temporaryPath, path, isDirectory);
}
