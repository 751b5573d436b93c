// Decides when the cache is fresh enough for a call, and when its segments are published.
import type { VaultPath } from '../../core/paths.ts';
import { DamagedSegmentError } from '../../index/segment/checksummed-bytes.ts';
import { Snapshot, type SnapshotData } from '../../index/snapshot.ts';
import { OutdatedSnapshotError } from '../../index/outdated-snapshot-error.ts';
import type { SegmentDirectory } from '../index-store/segment-directory.ts';
import { SegmentStore } from '../index-store/segment-store.ts';
import type { VaultRoot } from '../safe-path.ts';
import { SerialQueue } from '../serial-queue.ts';
import { COARSE_CLOCK_TICK_MS } from './cached-file.ts';
import { FileCache } from './file-cache.ts';
import { FileIndexer, type IndexProgress } from './file-indexer.ts';
import { VaultWatcher } from './vault-watcher.ts';

export interface IndexOptions {
  /** Undefined if the index is held in memory only. */
  directory: SegmentDirectory | undefined;
  shouldWatch: boolean;
}

// How old the last full scan may be. Watchers drop events without notice, so they get a limit too.
const MAX_SCAN_AGE_MS = 2800;
const MAX_UNWATCHED_SCAN_AGE_MS = 450;
/** Starting the watcher's thread would compete with the first call. */
const WATCHER_DELAY_MS = 300;
/** By then no file of the last write is too fresh for its record to be trusted. */
const PUBLISH_DELAY_MS = COARSE_CLOCK_TICK_MS + 100;
/** Each changed file adds a small segment. If calls never pause, they are merged at this count. */
const MAX_SMALL_SEGMENT_COUNT = 16;

export class VaultIndex {
  readonly cache: FileCache;
  readonly #root: VaultRoot;
  readonly #shouldWatch: boolean;
  readonly #store: SegmentStore;
  readonly #indexer: FileIndexer;
  /** Serializes all scans and publications. */
  readonly #queue = new SerialQueue();
  #watcher: VaultWatcher | undefined;
  #watcherTimer: NodeJS.Timeout | undefined;
  #publishTimer: NodeJS.Timeout | undefined;
  #current: { parts: SnapshotData; snapshot: Snapshot } | undefined;
  #publishedParts: SnapshotData | undefined;
  /** The latest publication that the timer has started. */
  #publication: Promise<void> | undefined;
  #stalePaths = new Set<VaultPath>();
  #pendingUpdateCount = 0;
  /** When the last successful full scan began. */
  #scannedAt = -Infinity;
  #isScanningAhead = false;
  #isClosed = false;

  constructor(root: VaultRoot, { directory, shouldWatch }: IndexOptions) {
    this.#root = root;
    this.#shouldWatch = shouldWatch;
    this.#store = new SegmentStore(directory);
    this.#indexer = new FileIndexer(root, this.#store);
    this.cache = new FileCache(root, this.#indexer);
  }

  /** Set while files are being read and parsed. */
  get progress(): IndexProgress | undefined {
    return this.#indexer.progress;
  }

  /** Returns a snapshot that is fresh enough for a read. */
  async getSnapshot(): Promise<Snapshot> {
    const now = performance.now();
    const oldestScan = this.#getOldestTrustedScan(now);
    if (this.#scannedAt < oldestScan || this.#hasPendingChanges) await this.#update(oldestScan);
    else if (this.#scannedAt < this.#getOldestTrustedScan(now + MAX_SCAN_AGE_MS / 2)) this.#scanAhead();
    return this.#getCurrentSnapshot();
  }

  /** Returns a snapshot for which every file has just been compared with the disk. A write plans on this. */
  async getRescannedSnapshot(): Promise<Snapshot> {
    await this.#update(performance.now());
    return this.#getCurrentSnapshot();
  }

  /** Returns a snapshot with the changes that have been noticed. It scans only if there is no valid scan. */
  async getCachedSnapshot(): Promise<Snapshot> {
    if (this.#scannedAt === -Infinity || this.#hasPendingChanges) await this.#update(-Infinity);
    return this.#getCurrentSnapshot();
  }

  /** Brings `cache.visibility` up to date, which a call needs before it starts. Does nothing if nothing is hidden. */
  async refreshVisibility(): Promise<void> {
    if (this.cache.visibility.isActive) await this.getSnapshot();
  }

  /** Makes the next snapshot check `paths` against the disk. */
  markStale(paths: readonly VaultPath[]): void {
    for (const path of paths) this.#stalePaths.add(path);
    this.#schedulePublication();
  }

  /** Makes the next snapshot read `paths` again, even if their stats are unchanged. */
  async invalidate(paths: readonly VaultPath[]): Promise<void> {
    const invalidPaths = new Set(paths);
    await this.#queue.run(async () => this.cache.expireFiles(({ path }) => invalidPaths.has(path)));
    this.markStale(paths);
  }

  /** Prepares for repeating a call that failed with `error`. */
  async recoverFromDamage(error: DamagedSegmentError): Promise<void> {
    // Each step of a publication closes segments, and so could make one more attempt fail.
    await this.#publication;
    await this.#discardDamaged(error);
  }

  /** From now on, every build but a small one rejects with `reason`. */
  abortBuilds(reason: Error): void {
    this.#indexer.abortController.abort(reason);
  }

  /** Publishes what has not been published yet, if a call has used the index, and releases its files and threads. */
  async close(): Promise<void> {
    if (this.cache.parts !== undefined) await this.#publish();
    this.dispose();
  }

  /** Like `close`, without publishing or waiting. */
  dispose(): void {
    this.#isClosed = true;
    clearTimeout(this.#watcherTimer);
    clearTimeout(this.#publishTimer);
    this.#watcher?.close();
    // A call that is still running must not save what a new policy hides.
    this.#store.detachDirectory();
    this.abortBuilds(new OutdatedSnapshotError());
    void this.#queue.run(async () => this.#store.close());
  }

  get #hasPendingChanges(): boolean {
    return this.#stalePaths.size > 0 || this.#pendingUpdateCount > 0;
  }

  get #isPublished(): boolean {
    return this.cache.parts === this.#publishedParts && this.#stalePaths.size === 0;
  }

  /** Discards all segments, unless the one that `error` is about was already replaced. The next snapshot rebuilds them. */
  #discardDamaged(error: DamagedSegmentError): Promise<void> {
    return this.#queue.run(async () => {
      if (!this.#store.usesSource(error.source)) return;
      this.#store.discardAll();
      this.cache.expireFiles(({ record }) => record !== undefined);
      this.#scannedAt = -Infinity;
    });
  }

  #getOldestTrustedScan(now: number): number {
    const oldestWatched = now - MAX_SCAN_AGE_MS;
    if (!this.#shouldWatch || this.#watcher?.hasFailed) return oldestWatched;
    const oldestUnwatched = now - MAX_UNWATCHED_SCAN_AGE_MS;
    const readyAt = this.#watcher?.readyAt ?? Infinity;
    // A scan from before the watcher was ready may have missed an edit, so it counts only while it is very recent.
    return readyAt > oldestUnwatched ? oldestUnwatched : Math.max(readyAt, oldestWatched);
  }

  #getCurrentSnapshot(): Snapshot {
    const parts = this.cache.parts as SnapshotData;
    if (this.#current?.parts !== parts) {
      this.#current = { parts, snapshot: new Snapshot(parts) };
      this.#watcher?.setDirectories(parts);
    }
    if (this.#shouldWatch && !this.#isClosed) this.#watcherTimer ??= this.#scheduleWatcher();
    this.#schedulePublication();
    return this.#current.snapshot;
  }

  #scheduleWatcher(): NodeJS.Timeout {
    const startWatcher = (): void => {
      this.#watcher = new VaultWatcher(this.#root.folder, (path) => this.#stalePaths.add(path));
      this.#watcher.setDirectories(this.cache.parts);
    };
    return setTimeout(startWatcher, WATCHER_DELAY_MS).unref();
  }

  async #rescan(): Promise<void> {
    const startedAt = performance.now();
    await this.cache.rescan();
    this.#scannedAt = startedAt;
  }

  /** While calls keep coming, the next scan runs in the background, so that none has to wait for it. */
  #scanAhead(): void {
    if (this.#isScanningAhead) return;
    this.#isScanningAhead = true;
    // The next call repeats a failed scan, and reports the error.
    void this.#queue
      .run(() => this.#rescan())
      .catch(() => (this.#scannedAt = -Infinity))
      .finally(() => (this.#isScanningAhead = false));
  }

  /** Checks the stale paths, or every file if the last full scan began before `oldestScan`. */
  async #update(oldestScan: number): Promise<void> {
    this.#pendingUpdateCount++;
    try {
      await this.#queue.run(async () => {
        const stalePaths = [...this.#stalePaths];
        this.#stalePaths = new Set();
        const needsRescan = this.#scannedAt === -Infinity || this.#scannedAt < oldestScan;
        if (needsRescan || (stalePaths.length > 0 && !(await this.cache.refresh(stalePaths)))) await this.#rescan();
        if (this.#store.smallSegmentCount > MAX_SMALL_SEGMENT_COUNT) await this.#mergeSmallSegments();
      });
    } catch (error) {
      this.#scannedAt = -Infinity;
      throw error;
    } finally {
      this.#pendingUpdateCount--;
    }
  }

  async #mergeSmallSegments(): Promise<void> {
    await this.#store.mergeSmall(this.cache.files.all).finally(() => this.#store.stopWorkers());
    this.cache.renewParts();
  }

  #schedulePublication(): void {
    if (this.#isClosed || this.cache.parts === undefined || this.#isPublished) return;
    this.#publishTimer ??= setTimeout(() => (this.#publication = this.#publish()), PUBLISH_DELAY_MS).unref();
    this.#publishTimer.refresh();
  }

  /**
   * Returns true after a merge, and false after syncing the directory. Both are one job, since a file that was deleted
   * between the last merge and the sync would stay in a published segment.
   */
  async #mergeOrSync(): Promise<boolean> {
    if (await this.#store.mergeNext(this.cache.files.all)) return true;
    await this.#store.syncDirectory(this.cache.files.all);
    return false;
  }

  /** Never rejects, since the index is a cache. Each step is a job of its own, so that a call waits for one at most. */
  async #publish(): Promise<void> {
    const { cache } = this;
    const runStep = <Result>(step: () => Promise<Result>): Promise<Result | undefined> =>
      this.#queue.run(async () => (this.#isClosed ? undefined : step().finally(() => cache.renewParts())));
    try {
      for (const { path, record, expiresAt } of cache.files.all)
        if (record && expiresAt === 0) this.#stalePaths.add(path);
      if (this.#isClosed || this.#isPublished) return;
      if (this.#stalePaths.size > 0) await this.#update(-Infinity);
      if (cache.parts === this.#publishedParts) return;
      await runStep(async () => this.#indexer.openPublished(cache.files));
      while (await runStep(() => this.#mergeOrSync()));
      this.#publishedParts = cache.parts;
    } catch (error) {
      if (error instanceof DamagedSegmentError) await this.#discardDamaged(error);
    } finally {
      await this.#queue.run(async () => this.#store.stopWorkers());
    }
  }
}
