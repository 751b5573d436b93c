// One comparison of files on disk with their cached entries. It collects the entries that differ.
import { isDeepStrictEqual } from 'node:util';
import type { ReadError } from '../../core/errors.ts';
import { getFileKind, type VaultPath } from '../../core/paths.ts';
import type { IndexedFiles } from '../../index/indexed-files.ts';
import type { VisibilityPolicy } from '../../index/visibility.ts';
import type { FileStat } from '../disk/file-stat.ts';
import { computeExpiry, isCurrent, type CachedFile } from './cached-file.ts';
import type { FileIndexer, IndexResult, RecordFinder } from './file-indexer.ts';

/** Undefined stands for a file that was removed. */
export type CachedFileUpdates = Map<VaultPath, CachedFile | undefined>;

export class FileScan {
  readonly #cachedFiles: IndexedFiles<CachedFile>;
  readonly #indexer: FileIndexer;
  readonly #visibility: VisibilityPolicy;
  readonly #startedAt = Date.now();
  readonly #updates: CachedFileUpdates = new Map();
  /** The files that must be read and parsed. */
  readonly #unindexedFiles = new Map<VaultPath, FileStat>();
  /** By index in `#cachedFiles`, 1 for each file that was checked. */
  readonly #isChecked: Uint8Array;
  #findPublishedRecord: RecordFinder | undefined;

  constructor(cachedFiles: IndexedFiles<CachedFile>, indexer: FileIndexer, visibility: VisibilityPolicy) {
    this.#cachedFiles = cachedFiles;
    this.#indexer = indexer;
    this.#visibility = visibility;
    this.#isChecked = new Uint8Array(cachedFiles.all.length);
  }

  /** Reports a file that exists. Without `isIndexable`, it gets no record whatever its kind. */
  checkFile(path: VaultPath, stat: FileStat, problem: ReadError | undefined, isIndexable: boolean = true): void {
    const index = this.#cachedFiles.paths.getIndex(path);
    const cachedFile = index === undefined ? undefined : this.#cachedFiles.all[index];
    if (index !== undefined) this.#isChecked[index] = 1;
    const needsRecord = isIndexable && problem === undefined && getFileKind(path) !== 'attachment';
    const isRecordAsNeeded = cachedFile?.problem !== undefined || needsRecord === (cachedFile?.record !== undefined);
    if (isRecordAsNeeded && isCurrent(cachedFile, stat, this.#startedAt)) return;
    if (!needsRecord) {
      this.#setFile(path, stat, { problem, expiresAt: problem && computeExpiry(stat, problem, this.#startedAt) });
      return;
    }
    const record = (this.#findPublishedRecord ??= this.#indexer.openPublished(this.#cachedFiles))(path, stat);
    // The entry shares the segment's copy of the path, to save memory.
    if (record) this.#setFile(record.path, stat, { record });
    else this.#unindexedFiles.set(path, stat);
  }

  removeFile(path: VaultPath): void {
    if (this.#cachedFiles.get(path)) this.#updates.set(path, undefined);
  }

  /** Ends a scan of the entire vault: a cached file that was not checked no longer exists. */
  removeUncheckedFiles(): void {
    this.#cachedFiles.all.forEach(({ path }, index) => {
      if (this.#isChecked[index] === 0) this.#updates.set(path, undefined);
    });
  }

  /** Reads and parses the files that have no record yet, and returns the entries that differ from the cached ones. */
  async finish(): Promise<CachedFileUpdates> {
    await this.#indexer.indexFiles(this.#unindexedFiles, (path, stat, result) => {
      if (stat) this.#setFile(path, stat, result);
      else this.removeFile(path);
    });
    return this.#updates;
  }

  #setFile(path: VaultPath, stat: FileStat, { record, problem, expiresAt }: IndexResult = {}): void {
    const oldFile = this.#cachedFiles.get(path);
    const { size, modified, changed, created } = stat;
    const hidden = this.#visibility.isHidden(path);
    // The cache evaluates the exclusion filters for new paths afterwards, under one timeout for all of them.
    const excluded = oldFile?.excluded ?? false;
    const kind = getFileKind(path);
    const file = { path, kind, size, modified, created, changed, hidden, excluded, record, problem, expiresAt };
    // A file that stays unreadable is tried at every scan, which must not make a new snapshot each time.
    if (!oldFile || record || !isDeepStrictEqual(file, oldFile)) this.#updates.set(path, file);
  }
}
