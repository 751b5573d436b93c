// A file's size and times, and the packing of stats and texts for transfer between threads.
import type { Stats } from 'node:fs';
import type { ReadError } from '../../core/errors.ts';
import type { DecodedText, Encoding } from '../../formats/encoding.ts';

export interface FileStat {
  readonly size: number;
  readonly modified: number;
  /** The ctime, which renames and permission changes also update. */
  readonly changed: number;
  readonly created: number;
}

export const EMPTY_FILE_STAT: FileStat = { size: 0, modified: 0, changed: 0, created: 0 };

export function toFileStat({ size, mtimeMs, ctimeMs, birthtimeMs }: Stats): FileStat {
  return { size, modified: mtimeMs, changed: ctimeMs, created: birthtimeMs || mtimeMs };
}

/** Appends a stat to a flat array, which is much faster to copy between threads than objects. */
export function appendFileStat(numbers: unknown[], { size, modified, changed, created }: FileStat): void {
  numbers.push(size, modified, changed, created);
}

/** Returns the stat at `index` of an array built by `appendFileStat`. */
export function getFileStatAt(numbers: ArrayLike<unknown>, index: number): FileStat {
  const start = index * 4;
  return {
    size: numbers[start] as number,
    modified: numbers[start + 1] as number,
    changed: numbers[start + 2] as number,
    created: numbers[start + 3] as number,
  };
}

/** Null if the path is not a regular file. */
export type FileRead = { fileStat: FileStat; result: DecodedText | Uint8Array | ReadError } | null;

/** A `FileRead` in transit between threads. A valid text is one flat array: its stat, source and encoding. */
export type PackedRead = FileRead | unknown[];

export function packRead(read: FileRead): PackedRead {
  if (read === null || !('source' in read.result) || read.result.originalBytes) return read;
  const packed: unknown[] = [];
  appendFileStat(packed, read.fileStat);
  packed.push(read.result.source, read.result.encoding);
  return packed;
}

export function unpackRead(packed: PackedRead): FileRead {
  if (!Array.isArray(packed)) return packed;
  return {
    fileStat: getFileStatAt(packed, 0),
    result: { source: packed[4] as string, encoding: packed[5] as Encoding },
  };
}
