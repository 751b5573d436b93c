import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { getWrittenRevision, type ChangeRecord } from '../../changes/steps.ts';
import { getOrCreate } from '../../core/collections.ts';
import { getSystemErrorCode, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { listEntryNames, tryLstat } from '../host-paths.ts';
import { forEachBounded, removeFile, renameWithRetries } from './durable-fs.ts';
import { CHANGE_ID_PATTERN, decodeHeader, decodeChangeRecord, type RecordHeader } from './record-format.ts';

const RETENTION_MS = LIMITS.historyDays * 86_400_000;
/** This many of the newest changes never expire, whatever their age. */
export const MIN_RETAINED_COUNT = 20;
/** Leaves enough of the nine-digit range for later ids. */
const MAX_FIRST_ID = 36 ** 9 / 2;
const SUFFIX = '.change';

/** The record list as of this process's last change, so that the next change need not list the directory again. */
interface HistoryCache {
  /** Oldest first. */
  ids: string[];
  sizes: Map<string, number>;
  totalSize: number;
  /** The directory's inode, mtime and size. It changes when another process adds a record. */
  directoryVersion: string;
}

function isExpired({ time }: { time: string }, now: number): boolean {
  return now - Date.parse(time) > RETENTION_MS;
}

function readFirstLine(file: string): string {
  const descriptor = fs.openSync(file, 'r');
  try {
    for (let size = 2048; ; size *= 8) {
      const buffer = Buffer.alloc(size);
      const length = fs.readSync(descriptor, buffer, 0, size, 0);
      const end = buffer.indexOf('\n');
      if (end >= 0 || length < size) return buffer.toString('utf8', 0, end < 0 ? length : end);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Returns the result of `read`, or undefined if it throws a `VaultError` or a system error. */
export function tryRead<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof VaultError) && getSystemErrorCode(error) === undefined) throw error;
    return undefined;
  }
}

/** Moves the journal of a committed change into the history. */
export async function moveJournalToHistory(stateDirectory: string, journalFile: string, id: string): Promise<void> {
  const directory = path.join(stateDirectory, 'history');
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  await renameWithRetries(journalFile, path.join(directory, id + SUFFIX));
}

/**
 * The changes that can be undone, as one immutable file each. Ids determine only the order. A record's age comes from
 * its own `time`, so a wrong clock does not affect later changes.
 */
export class History {
  readonly #directory: string;
  #cache: HistoryCache = { ids: [], sizes: new Map(), totalSize: 0, directoryVersion: '' };
  /** The headers of the most recently listed records. Records are immutable, so they never go stale. */
  #headers = new Map<string, RecordHeader | undefined>();
  readonly #revisions = new WeakMap<RecordHeader, Map<string | undefined, string>>();

  constructor(stateDirectory: string) {
    this.#directory = path.join(stateDirectory, 'history');
  }

  /** Returns an id greater than every stored one. It follows `now`, but limits forward jumps. Requires the lock. */
  async allocateId(now: Date): Promise<string> {
    if (this.#cache.directoryVersion !== this.#readDirectoryVersion()) await this.#reloadCache();
    const newestId = this.#cache.ids.at(-1);
    const lastSequence = newestId === undefined ? 0 : Number.parseInt(newestId, 36);
    const maxSequence = newestId === undefined ? MAX_FIRST_ID : lastSequence + RETENTION_MS;
    const sequence = Math.max(lastSequence + 1, Math.min(now.getTime(), maxSequence));
    return `${sequence.toString(36).padStart(9, '0')}-${randomBytes(2).toString('hex')}`;
  }

  /** Returns the unexpired headers, newest first, and the number of unreadable records. */
  list(now: Date): { headers: RecordHeader[]; unreadable: number } {
    const headers: RecordHeader[] = [];
    let unreadable = 0;
    const ids = this.#listIds().reverse();
    this.#headers = new Map(ids.map((id) => [id, this.#headers.get(id) ?? this.#readHeader(id)]));
    for (const [index, id] of ids.entries()) {
      const header = this.#headers.get(id);
      if (header === undefined) unreadable += tryLstat(this.#getRecordPath(id)) ? 1 : 0;
      else if (index < MIN_RETAINED_COUNT || !isExpired(header, now.getTime())) headers.push(header);
    }
    return { headers, unreadable };
  }

  find(id: string, now: Date): ChangeRecord | undefined {
    if (!CHANGE_ID_PATTERN.test(id) || !tryLstat(this.#getRecordPath(id))) return undefined;
    const change = decodeChangeRecord(fs.readFileSync(this.#getRecordPath(id)));
    return !isExpired(change, now.getTime()) || this.#listIds().slice(-MIN_RETAINED_COUNT).includes(id)
      ? change
      : undefined;
  }

  /** Maps each path that the change wrote to its new revision. The map is empty if the record is unreadable. */
  getWrittenRevisions(header: RecordHeader, now: Date): Map<string | undefined, string> {
    return getOrCreate(this.#revisions, header, () => {
      const steps = tryRead(() => this.find(header.id, now))?.steps ?? [];
      return new Map(steps.flatMap((step) => ('bytes' in step ? [[step.path, getWrittenRevision(step)]] : [])));
    });
  }

  /**
   * Registers the record `id` from `allocateId`, and deletes the oldest records that exceed the limits. The newest is
   * always retained.
   */
  async add(id: string, now: Date): Promise<void> {
    const cache = this.#cache;
    const { size } = fs.statSync(this.#getRecordPath(id));
    cache.ids.push(id);
    cache.sizes.set(id, size);
    cache.totalSize += size;
    for (const expiredId of this.#listExpiredIds(now)) await this.#drop(expiredId);
    while (cache.totalSize > LIMITS.historyBytes && cache.ids.length > 1) await this.#drop(cache.ids[0] as string);
    cache.directoryVersion = this.#readDirectoryVersion();
  }

  /**
   * Measures age against the earlier of `now` and the oldest always-retained record, in case the clock has jumped
   * forward.
   */
  #listExpiredIds(now: Date): string[] {
    const { ids } = this.#cache;
    const candidateCount = ids.length - MIN_RETAINED_COUNT;
    const oldestRetainedHeader = candidateCount > 0 ? this.#readHeader(ids[candidateCount] as string) : undefined;
    if (oldestRetainedHeader === undefined) return [];
    const referenceTime = Math.min(now.getTime(), Date.parse(oldestRetainedHeader.time));
    const expiredIds: string[] = [];
    for (const id of ids.slice(0, candidateCount)) {
      const header = this.#readHeader(id) ?? { time: new Date(Number.parseInt(id, 36)).toISOString() };
      if (isExpired(header, referenceTime)) expiredIds.push(id);
      // A record dated in the future does not imply that later records are unexpired.
      else if (Date.parse(header.time) <= now.getTime()) break;
    }
    return expiredIds;
  }

  async #drop(id: string): Promise<void> {
    const cache = this.#cache;
    await removeFile(this.#getRecordPath(id));
    cache.ids.splice(cache.ids.indexOf(id), 1);
    cache.totalSize -= cache.sizes.get(id) ?? 0;
    cache.sizes.delete(id);
  }

  async #reloadCache(): Promise<void> {
    const cache: HistoryCache = {
      directoryVersion: this.#readDirectoryVersion(),
      ids: this.#listIds(),
      sizes: new Map(),
      totalSize: 0,
    };
    await forEachBounded(cache.ids, async (id) => {
      const size = this.#cache.sizes.get(id) ?? (await fs.promises.stat(this.#getRecordPath(id))).size;
      cache.sizes.set(id, size);
      cache.totalSize += size;
    });
    this.#cache = cache;
  }

  #readDirectoryVersion(): string {
    const stats = tryLstat(this.#directory);
    return `${stats?.ino} ${stats?.mtimeMs} ${stats?.size}`;
  }

  /** Returns undefined if the record is unreadable. */
  #readHeader(id: string): RecordHeader | undefined {
    return tryRead(() => decodeHeader(readFirstLine(this.#getRecordPath(id))));
  }

  /** Returns the stored ids, oldest first. */
  #listIds(): string[] {
    const names = listEntryNames(this.#directory).filter((name) => name.endsWith(SUFFIX));
    const ids = names.map((name) => name.slice(0, -SUFFIX.length));
    return ids.filter((id) => CHANGE_ID_PATTERN.test(id)).sort();
  }

  #getRecordPath(id: string): string {
    return path.join(this.#directory, id + SUFFIX);
  }
}
