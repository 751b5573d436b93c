// Gets the records of new and changed files: from a published segment if one matches, else by reading the file.
import { availableParallelism } from 'node:os';
import { appendToGroup, splitIntoChunks } from '../../core/collections.ts';
import type { ReadError } from '../../core/errors.ts';
import { compareText, isPathListed, type VaultPath } from '../../core/paths.ts';
import type { IndexedFiles } from '../../index/indexed-files.ts';
import { StoredRecord } from '../../index/records/file-record.ts';
import type { SourceDocument } from '../../index/segment-jobs.ts';
import type { Segment } from '../../index/segment/segment.ts';
import { readTexts } from '../disk/disk.ts';
import type { FileStat } from '../disk/file-stat.ts';
import { MAX_SEGMENT_DOCUMENTS, MAX_SEGMENT_TEXT_BYTES, type SegmentStore } from '../index-store/segment-store.ts';
import type { VaultRoot } from '../safe-path.ts';
import { computeExpiry, hasSameStat, type CachedFile } from './cached-file.ts';

export interface IndexProgress {
  indexedCount: number;
  totalCount: number;
}

export type IndexResult = Partial<Pick<CachedFile, 'record' | 'problem' | 'expiresAt'>>;

/** Receives the result for one file. `stat` is undefined if the file has disappeared. */
export type ResultHandler = (path: VaultPath, stat: FileStat | undefined, result?: IndexResult) => void;

/** Returns a published record that is valid for a file with `stat`. */
export type RecordFinder = (path: VaultPath, stat: FileStat) => StoredRecord | undefined;

interface ReadDocument {
  document: SourceDocument;
  stat: FileStat;
  expiresAt: number | undefined;
}

/** Each chunk is parsed in a worker of its own, which takes about 80 MB. */
const MAX_CONCURRENT_CHUNKS = 2;

export class FileIndexer {
  /** Set while files are being read and parsed. */
  progress: IndexProgress | undefined;
  /** Once it is aborted, `indexFiles` rejects with its reason, unless the files fit in one small segment. */
  readonly abortController = new AbortController();
  readonly #root: VaultRoot;
  readonly #store: SegmentStore;

  constructor(root: VaultRoot, store: SegmentStore) {
    this.#root = root;
    this.#store = store;
  }

  /** Reads and parses `pendingFiles`, and calls `handleResult` for each. */
  async indexFiles(pendingFiles: ReadonlyMap<VaultPath, FileStat>, handleResult: ResultHandler): Promise<void> {
    if (pendingFiles.size === 0) return;
    const files = Array.from(pendingFiles, ([path, stat]) => ({ path, size: stat.size }));
    files.sort((first, second) => compareText(first.path, second.path));
    const chunks = splitIntoChunks(files, MAX_SEGMENT_DOCUMENTS, MAX_SEGMENT_TEXT_BYTES);
    const progress = (this.progress = { indexedCount: 0, totalCount: files.length });
    const indexChunks = async (): Promise<void> => {
      for (let chunk = chunks.shift(); chunk; chunk = chunks.shift()) {
        if (progress.indexedCount > 0) this.abortController.signal.throwIfAborted();
        await this.#parseDocuments(await this.#readDocuments(chunk, pendingFiles, handleResult), handleResult);
        progress.indexedCount += chunk.length;
      }
    };
    const loops = Array.from({ length: Math.min(MAX_CONCURRENT_CHUNKS, availableParallelism()) }, indexChunks);
    try {
      await Promise.all(loops);
    } finally {
      // After a failure, the other loops must end before the store is used again.
      chunks.length = 0;
      await Promise.allSettled(loops);
      this.progress = undefined;
      this.#store.stopWorkers();
    }
  }

  /**
   * Opens the segments that other processes have published. A document that matches one of `cachedFiles` takes over its
   * record, so that all processes share segments. The returned function finds a record among the other documents.
   */
  openPublished(cachedFiles: IndexedFiles<CachedFile>): RecordFinder {
    const recordsByPath = new Map<VaultPath, StoredRecord[]>();
    this.#store.openPublished((path, segment, ordinal) => {
      const file = cachedFiles.get(path);
      if (file?.record && file.expiresAt === undefined && this.#matchesDocument(path, file, segment, ordinal))
        file.record.moveTo(segment, ordinal);
      else appendToGroup(recordsByPath, path, new StoredRecord(segment, ordinal));
    });
    return (path, stat) =>
      recordsByPath.get(path)?.find(({ segment, ordinal }) => this.#matchesDocument(path, stat, segment, ordinal));
  }

  #matchesDocument(path: VaultPath, stat: FileStat, segment: Segment, ordinal: number): boolean {
    const storedStat = {
      size: segment.getAttribute(ordinal, 'size'),
      modified: segment.getAttribute(ordinal, 'modified'),
      changed: segment.getAttribute(ordinal, 'changed'),
    };
    const { isHidden, isDendron } = this.#getFlags(path);
    return (
      hasSameStat(stat, storedStat) &&
      segment.getAttribute(ordinal, 'isHidden') === isHidden &&
      segment.getAttribute(ordinal, 'isDendron') === isDendron
    );
  }

  /** Returns what the record of `path` depends on, besides its text. */
  #getFlags(path: VaultPath): { isHidden: number; isDendron: number } {
    return { isHidden: Number(isPathListed(this.#root.hide, path)), isDendron: Number(this.#root.isDendron === true) };
  }

  /** Returns the readable ones of `files`, and reports the others to `handleResult`. */
  async #readDocuments(
    files: readonly { path: VaultPath }[],
    listedStats: ReadonlyMap<VaultPath, FileStat>,
    handleResult: ResultHandler,
  ): Promise<ReadDocument[]> {
    const readAt = Date.now();
    const documents: ReadDocument[] = [];
    const reportProblem = (path: VaultPath, stat: FileStat, problem: ReadError): void =>
      handleResult(path, stat, { problem, expiresAt: computeExpiry(stat, problem, readAt) });
    await readTexts(
      this.#root,
      files.map(({ path }) => path),
      (read, path) => {
        if (read === null || read.result instanceof Uint8Array) return handleResult(path, undefined);
        if ('reason' in read.result) return reportProblem(path, listedStats.get(path) ?? read.fileStat, read.result);
        const { fileStat: stat, result: text } = read;
        const expiresAt = computeExpiry(stat, undefined, readAt);
        // NaN equals no ctime, so no process trusts the stored record of a file that was too fresh.
        const changed = expiresAt === undefined ? stat.changed : NaN;
        const attributes = { size: stat.size, modified: stat.modified, changed, ...this.#getFlags(path) };
        documents.push({ document: { path, text, attributes }, stat, expiresAt });
      },
    );
    return documents;
  }

  async #parseDocuments(documents: readonly ReadDocument[], handleResult: ResultHandler): Promise<void> {
    const records = await this.#store.addDocuments(
      documents.map(({ document }) => document),
      this.abortController.signal,
    );
    for (const [index, { document, stat, expiresAt }] of documents.entries())
      handleResult(document.path, stat, { record: records[index], expiresAt });
  }
}
