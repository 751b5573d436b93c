// The cache's entry for one file, and the rules for when it is still valid.
import type { ReadError } from '../../core/errors.ts';
import type { IndexedFile } from '../../index/indexed-files.ts';
import type { FileStat } from '../disk/file-stat.ts';

export interface CachedFile extends IndexedFile, FileStat {
  /** From this time on the file must be read again, even if its stat is unchanged. Undefined for never. */
  readonly expiresAt: number | undefined;
}

/** A read that hung is not repeated at every scan, since each attempt delays that scan. */
export const HUNG_READ_RETRY_MS = 300_000;
/** The resolution of timestamps on FAT and some network filesystems. */
export const COARSE_CLOCK_TICK_MS = 2000;
const FINE_CLOCK_TICK_MS = 20;

/** True if a second write could follow within the same tick of the filesystem's clock, and so leave `stat` unchanged. */
export function isTooFresh({ modified, changed }: FileStat, readAt: number): boolean {
  const tick = modified % 1000 === 0 && changed % 1000 === 0 ? COARSE_CLOCK_TICK_MS : FINE_CLOCK_TICK_MS;
  return Math.abs(readAt - changed) < tick;
}

/** Returns the `expiresAt` of a file that was read at `readAt`. */
export function computeExpiry(stat: FileStat, problem: ReadError | undefined, readAt: number): number | undefined {
  if (problem?.code === 'TIMEOUT') return readAt + HUNG_READ_RETRY_MS;
  return problem?.code === 'IO' || isTooFresh(stat, readAt) ? 0 : undefined;
}

export function hasSameStat(first: Omit<FileStat, 'created'>, second: Omit<FileStat, 'created'>): boolean {
  return first.size === second.size && first.modified === second.modified && first.changed === second.changed;
}

export function isCurrent(file: CachedFile | undefined, stat: FileStat, now: number): boolean {
  return file !== undefined && hasSameStat(file, stat) && now < (file.expiresAt ?? Infinity);
}
