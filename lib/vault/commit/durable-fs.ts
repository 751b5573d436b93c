// Durable file operations, with retries for the transient errors of Windows.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getSystemErrorCode } from '../../core/errors.ts';
import { trySystemCall } from '../host-paths.ts';

/** The codes that Windows returns while a virus scanner, sync client or editor has the file open. */
const TRANSIENT_ERROR_CODES = new Set(['EPERM', 'EACCES', 'EBUSY']);
const RETRY_DELAYS_MS = [10, 20, 50, 100, 200, 400];
/** Some systems cannot fsync a directory, and a deleted directory needs no fsync. */
const IGNORED_FSYNC_ERROR_CODES = new Set(
  'EPERM EACCES EINVAL EISDIR ENOTSUP ENOSYS EBADF UNKNOWN ENOENT ENOTDIR'.split(' '),
);
const MAX_CONCURRENT_CALL_COUNT = 16;
export const MAX_OPEN_FILE_COUNT = 32;
/** Reused by every `readDescriptor` call, which then needs no fstat to size a buffer. */
const readBuffer = Buffer.allocUnsafeSlow(64 * 1024);

/** The metadata to give a new file. */
export interface FileAttributes {
  mode: number;
  uid?: number;
  gid?: number;
  /** The creation time of the file that the new one replaces. */
  birthtimeMs?: number;
}

export interface NewFile {
  file: string;
  bytes: Buffer;
  access?: FileAttributes;
}

export function isTransientError(error: unknown): boolean {
  return TRANSIENT_ERROR_CODES.has(getSystemErrorCode(error) ?? '');
}

export async function withRetries<Result>(operation: () => Result): Promise<Result> {
  for (let retryCount = 0; ; retryCount++) {
    try {
      return operation();
    } catch (error) {
      const delayMs = RETRY_DELAYS_MS[retryCount];
      if (delayMs === undefined || !isTransientError(error)) throw error;
      await sleep(delayMs);
    }
  }
}

export function renameWithRetries(from: string, to: string): Promise<void> {
  return withRetries(() => fs.renameSync(from, to));
}

export function removeFile(file: string): Promise<void> {
  return withRetries(() => {
    try {
      fs.unlinkSync(file);
    } catch (error) {
      if (getSystemErrorCode(error) !== 'ENOENT') throw error;
    }
  });
}

/** Unlinks `file` in Node's thread pool. Freeing blocks can wait for the disk, so concurrent calls finish sooner. */
export function removeFileInThreadPool(file: string): Promise<void> {
  return new Promise((resolve) => fs.unlink(file, (error) => resolve(error ? removeFile(file) : undefined)));
}

/** Runs fsync in Node's thread pool, so that the filesystem can serve several calls with one flush. */
export function fsyncDescriptor(descriptor: number): Promise<void> {
  return new Promise((resolve, reject) => fs.fsync(descriptor, (error) => (error ? reject(error) : resolve())));
}

/**
 * Ignores all system errors, since many filesystems lack modes or owners and their error codes differ. The file was
 * created no more permissive than `mode`.
 */
function applyOwnerAndMode(descriptor: number, { mode, uid, gid }: FileAttributes): void {
  const stats = fs.fstatSync(descriptor);
  if (uid !== undefined && gid !== undefined && (stats.uid !== uid || stats.gid !== gid))
    trySystemCall(() => fs.fchownSync(descriptor, uid, gid));
  if ((stats.mode & 0o7777) !== (mode & 0o7777)) trySystemCall(() => fs.fchmodSync(descriptor, mode & 0o7777));
}

/** macOS lowers a file's creation time to any earlier modification time that is set. This needs no hard links. */
function setEarlierBirthTime(descriptor: number, birthtimeMs: number): void {
  const { atime, mtime } = fs.fstatSync(descriptor);
  if (trySystemCall(() => fs.futimesSync(descriptor, atime, birthtimeMs / 1000)))
    fs.futimesSync(descriptor, atime, mtime);
}

/** Reads the entire file without moving the offset of `descriptor`. */
export function readDescriptor(descriptor: number): Buffer {
  const chunks: Buffer[] = [];
  for (let offset = 0; ;) {
    const length = fs.readSync(descriptor, readBuffer, 0, readBuffer.length, offset);
    if (length === 0) return Buffer.concat(chunks);
    chunks.push(Buffer.from(readBuffer.subarray(0, length)));
    offset += length;
  }
}

export function writeDescriptor(descriptor: number, bytes: Buffer): void {
  for (let length = 0; length < bytes.length;) {
    const writtenByteCount = fs.writeSync(descriptor, bytes, length);
    if (writtenByteCount === 0) throw Object.assign(new Error('Short write'), { code: 'ENOSPC' });
    length += writtenByteCount;
  }
}

/**
 * Creates, writes and fsyncs `files`. Each batch is written before any of it is fsynced, since creating a file can
 * block on every pending fsync in its directory.
 */
export async function writeNewFiles(files: readonly NewFile[], tick?: () => void): Promise<void> {
  for (let start = 0; start < files.length; start += MAX_OPEN_FILE_COUNT) {
    const descriptors: number[] = [];
    try {
      for (const { file, bytes, access } of files.slice(start, start + MAX_OPEN_FILE_COUNT)) {
        tick?.();
        const descriptor = await withRetries(() => fs.openSync(file, 'wx', (access?.mode ?? 0o666) & 0o777));
        descriptors.push(descriptor);
        writeDescriptor(descriptor, bytes);
        if (access) applyOwnerAndMode(descriptor, access);
        if (access?.birthtimeMs && process.platform === 'darwin') setEarlierBirthTime(descriptor, access.birthtimeMs);
      }
      await forEachBounded(descriptors, (descriptor) => fsyncDescriptor(descriptor).then(tick));
    } finally {
      for (const descriptor of descriptors) fs.closeSync(descriptor);
    }
  }
}

export function writeNewFile(file: string, bytes: Buffer, access?: FileAttributes): Promise<void> {
  return writeNewFiles([{ file, bytes, access }]);
}

export async function fsyncDirectory(directory: string): Promise<void> {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(directory, 'r');
    await fsyncDescriptor(descriptor);
  } catch (error) {
    if (!IGNORED_FSYNC_ERROR_CODES.has(getSystemErrorCode(error) ?? '')) throw error;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/**
 * Runs `processItem` on `items` with bounded concurrency. After a failure it starts no more, awaits the running calls,
 * and throws.
 */
export async function forEachBounded<Item>(
  items: Iterable<Item>,
  processItem: (item: Item) => Promise<void>,
): Promise<void> {
  const pendingItems = [...items].reverse();
  const failures: unknown[] = [];
  async function drainQueue(): Promise<void> {
    while (pendingItems.length > 0 && failures.length === 0)
      await processItem(pendingItems.pop() as Item).catch((error: unknown) => failures.push(error));
  }
  await Promise.all(Array.from({ length: Math.min(MAX_CONCURRENT_CALL_COUNT, pendingItems.length) }, drainQueue));
  if (failures.length > 0) throw failures[0];
}

/** Replaces `file` atomically and durably. Not safe for concurrent calls on the same `file`. */
export async function replaceFile(file: string, bytes: Buffer, access: FileAttributes): Promise<void> {
  const staged = `${file}.vaultwright-new`;
  await removeFile(staged);
  try {
    await writeNewFile(staged, bytes, access);
    await renameWithRetries(staged, file);
  } catch (error) {
    await removeFile(staged);
    throw error;
  }
  await fsyncDirectory(path.dirname(file));
}
