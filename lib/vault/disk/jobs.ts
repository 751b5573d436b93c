// The jobs that the disk thread runs. Each handles one subject, such as a path, with synchronous calls, which are
// several times faster than Node's asynchronous ones.
import fs from 'node:fs';
import nodePath from 'node:path';
import { DEFAULT_CONFIG_DIRECTORY, isConfigPath } from '../../core/config-paths.ts';
import { getSystemErrorCode, type ReadError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { isReservedName, joinPath, type VaultPath } from '../../core/paths.ts';
import { decodeText } from '../../formats/encoding.ts';
import type { PathLocation, PathPurpose } from '../../view/storage.ts';
import {
  containsHostPath,
  ignoreSystemError,
  parsePlaceholderName,
  listEntryNames,
  toPlaceholderName,
  resolveRealDirectory,
  resolveRealLocation,
  tryLstat,
} from '../host-paths.ts';
import { PLACEHOLDER_PROBLEM, createTooLargeProblem, createReadProblem } from '../io-errors.ts';
import { requireRoot, resolveInVault, type ResolvedPath, type VaultRoot } from '../safe-path.ts';
import {
  appendFileStat,
  EMPTY_FILE_STAT,
  packRead,
  toFileStat,
  type FileRead,
  type PackedRead,
  type FileStat,
} from './file-stat.ts';

export interface LocatedEntry extends PathLocation {
  /** Undefined unless the entry is a file. */
  fileStat: FileStat | undefined;
}

export interface DirectoryEntries {
  files: VaultPath[];
  /** Four numbers for each file. */
  fileStats: Float64Array;
  directories: VaultPath[];
  symlinks: VaultPath[];
  problems: [VaultPath, ReadError][];
}

type RootOptions = { root: VaultRoot };

interface ReadOptions extends RootOptions {
  /** Undefined for a path that comes from a directory walk, and so needs no check. */
  purpose?: PathPurpose;
  /** If set, the result is bytes instead of text. */
  limitBytes?: number;
}

// A file that was replaced by a symlink or a FIFO must not be followed or block the thread.
const OPEN_FLAGS = fs.constants.O_RDONLY | (fs.constants.O_NOFOLLOW ?? 0) | (fs.constants.O_NONBLOCK ?? 0);
/** Reused for successive reads. */
const scratchBuffer = Buffer.allocUnsafeSlow(1 << 18);

function getEntryType({ absolute, stats }: ResolvedPath): PathLocation['type'] {
  if (stats) return stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other';
  const stub = nodePath.join(nodePath.dirname(absolute), toPlaceholderName(nodePath.basename(absolute)));
  return absolute !== '' && tryLstat(stub) ? 'placeholder' : 'missing';
}

function locatePath(rawPath: string, { root, purpose }: RootOptions & { purpose: PathPurpose }): LocatedEntry {
  const resolved = resolveInVault(root, rawPath, purpose);
  const { path, missingSegments, isSymlink, stats } = resolved;
  return {
    path,
    missingSegments,
    isSymlink,
    type: getEntryType(resolved),
    fileStat: stats?.isFile() ? toFileStat(stats) : undefined,
  };
}

function listNames(directory: string, { root }: RootOptions): string[] {
  return listEntryNames(resolveInVault(root, directory, 'stored').absolute).map(
    (name) => parsePlaceholderName(name) ?? name,
  );
}

/** Skips dot files and `node_modules`. Calls `tick` between system calls that could hang. */
function listDirectory(
  directory: string,
  { root, includesFiles }: RootOptions & { includesFiles: boolean },
  tick: () => void,
): DirectoryEntries {
  const entries: Omit<DirectoryEntries, 'fileStats'> = { files: [], directories: [], symlinks: [], problems: [] };
  const fileStats: number[] = [];

  function addFile(path: VaultPath, fileStat: FileStat, problem?: ReadError): void {
    entries.files.push(path);
    appendFileStat(fileStats, fileStat);
    if (problem) entries.problems.push([path, problem]);
  }

  function addByStat(path: VaultPath): void {
    tick();
    try {
      const stats = fs.lstatSync(`${root.folder}/${path}`);
      if (stats.isFile()) addFile(path, toFileStat(stats));
      else if (stats.isDirectory()) entries.directories.push(path);
      else if (stats.isSymbolicLink()) entries.symlinks.push(path);
    } catch (error) {
      // A name that is not UTF-8 is listed, with U+FFFD, but cannot be opened.
      if (getSystemErrorCode(error) !== 'ENOENT' || path.includes('\uFFFD'))
        addFile(path, EMPTY_FILE_STAT, createReadProblem(error));
    }
  }

  for (const entry of fs.readdirSync(`${root.folder}/${directory}`, { withFileTypes: true })) {
    if (!includesFiles && !entry.isDirectory()) continue;
    const path = joinPath(directory, entry.name);
    if (isReservedName(entry.name)) {
      const name = parsePlaceholderName(entry.name);
      if (includesFiles && name !== undefined && !fs.existsSync(`${root.folder}/${joinPath(directory, name)}`))
        addFile(joinPath(directory, name), EMPTY_FILE_STAT, PLACEHOLDER_PROBLEM);
    } else if (entry.isDirectory()) entries.directories.push(path);
    // Windows lists every reparse point as a symlink, including the files and directories of a cloud drive.
    else addByStat(path);
  }
  return { ...entries, fileStats: Float64Array.from(fileStats) };
}

/** Returns the type of the target of `symlink`, or undefined if it is not a file or directory outside the vault. */
function getExternalTargetType(symlink: string, { root }: RootOptions): 'directory' | 'file' | undefined {
  const target = resolveRealLocation(`${root.folder}/${symlink}`);
  const stats = containsHostPath(root.folder, target) ? undefined : tryLstat(target);
  if (stats?.isDirectory()) return 'directory';
  return stats?.isFile() ? 'file' : undefined;
}

function readInto(buffer: Buffer, descriptor: number): Buffer {
  for (let length = 0; length < buffer.length;) {
    const readByteCount = fs.readSync(descriptor, buffer, length, buffer.length - length, length);
    // A cloud file that reports a size but returns no bytes must not be read as an empty note.
    if (readByteCount === 0) throw Object.assign(new Error('Short read'), { code: 'EIO' });
    length += readByteCount;
  }
  return buffer;
}

function readFile(file: string, limitBytes: number | undefined): FileRead {
  const limit = limitBytes ?? LIMITS.noteBytes;
  let descriptor: number | undefined;
  let fileStat = EMPTY_FILE_STAT;
  try {
    descriptor = fs.openSync(file, OPEN_FLAGS);
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) return null;
    fileStat = toFileStat(stats);
    if (stats.size > limit) return { fileStat, result: createTooLargeProblem(limit) };
    if (limitBytes !== undefined) return { fileStat, result: readInto(Buffer.allocUnsafeSlow(stats.size), descriptor) };
    const buffer =
      stats.size <= scratchBuffer.length ? scratchBuffer.subarray(0, stats.size) : Buffer.allocUnsafeSlow(stats.size);
    return { fileStat, result: decodeText(readInto(buffer, descriptor)) };
  } catch (error) {
    const isGone = ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(getSystemErrorCode(error) ?? '') && !file.includes('\uFFFD');
    return isGone ? null : { fileStat, result: createReadProblem(error) };
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function readPath(path: string, { root, purpose, limitBytes }: ReadOptions): PackedRead {
  if (purpose === undefined) return packRead(readFile(`${root.folder}/${path}`, limitBytes));
  const { absolute, stats } = resolveInVault(root, path, purpose);
  return stats?.isFile() ? packRead(readFile(absolute, limitBytes)) : null;
}

/** Returns `.obsidian`, or else the only `.obsidian*` directory that has an `app.json`. Follows symlinks. */
function findConfigDirectory(_subject: string, { root }: RootOptions): VaultPath | undefined {
  const tryStat = (path: string): fs.Stats | undefined =>
    ignoreSystemError(() => fs.statSync(`${root.folder}/${path}`, { throwIfNoEntry: false }));
  if (tryStat(DEFAULT_CONFIG_DIRECTORY)?.isDirectory()) return DEFAULT_CONFIG_DIRECTORY;
  const names = ignoreSystemError(() => listEntryNames(root.folder)) ?? [];
  const candidates = names.filter((name) => isConfigPath(name) && tryStat(`${name}/app.json`)?.isFile());
  return candidates.length === 1 ? (candidates[0] as VaultPath) : undefined;
}

export const JOBS = {
  findConfigDirectory,
  locate: locatePath,
  listNames,
  listDirectory,
  getExternalTargetType,
  read: readPath,
  checkRoot: (_subject: string, { root }: RootOptions): void => requireRoot(root),
  resolveRealDirectory: (directory: string, _options: object): string | undefined => resolveRealDirectory(directory),
};

export type JobName = keyof typeof JOBS;
export type JobOptions<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1];
export type JobResult<Name extends JobName> = ReturnType<(typeof JOBS)[Name]>;
