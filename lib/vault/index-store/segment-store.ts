// The segments that one process uses for a vault, and their publication in the index directory.
// Processes need no lock: a segment is immutable, and each of its documents is checked against the vault before use.
import type { VaultPath } from '../../core/paths.ts';
import { groupBySegment, type IndexedFile, type SegmentFiles } from '../../index/indexed-files.ts';
import { StoredRecord } from '../../index/records/file-record.ts';
import type { SourceDocument } from '../../index/segment-jobs.ts';
import { createMemorySource, DamagedSegmentError, type ByteSource } from '../../index/segment/checksummed-bytes.ts';
import { Segment } from '../../index/segment/segment.ts';
import { SegmentFile, type SegmentDirectory } from './segment-directory.ts';
import { SegmentJobRunner } from './segment-job-runner.ts';

/** Removing one document rewrites its segment, so these limits bound the cost of publishing an edit. */
export const MAX_SEGMENT_DOCUMENTS = 2048;
export const MAX_SEGMENT_TEXT_BYTES = 6_000_000;

/** Segments below this size are merged with each other, and stay in memory until they are published. */
const SMALL_SEGMENT_BYTES = 500_000;
/** A directory that returns damaged files this often is no longer used. */
const MAX_DISCARD_COUNT = 2;

function isSmall({ source }: Segment): boolean {
  return source.byteLength < SMALL_SEGMENT_BYTES;
}

function getFileName({ source }: Segment): string | undefined {
  return source instanceof SegmentFile ? source.name : undefined;
}

function hasOutdatedDocument({ files }: SegmentFiles): boolean {
  return files.includes(undefined);
}

/** Returns as many small segments as one merge should take, or none if merging them would change nothing. */
function selectSmallSegments(groups: readonly SegmentFiles[]): SegmentFiles[] {
  const smallGroups: SegmentFiles[] = [];
  let totalBytes = 0;
  for (const group of groups) {
    if (!isSmall(group.segment) || totalBytes >= 2 * SMALL_SEGMENT_BYTES) continue;
    smallGroups.push(group);
    totalBytes += group.segment.source.byteLength;
  }
  return smallGroups.length > 1 ? smallGroups : smallGroups.filter(hasOutdatedDocument);
}

/** Calls of `addDocuments` may overlap each other. No other two asynchronous calls may. */
export class SegmentStore {
  #directory: SegmentDirectory | undefined;
  readonly #runner = new SegmentJobRunner();
  readonly #segments = new Set<Segment>();
  #discardCount = 0;

  /** Without `directory`, segments are only held in memory. */
  constructor(directory: SegmentDirectory | undefined) {
    this.#directory = directory;
  }

  get smallSegmentCount(): number {
    return [...this.#segments].filter(isSmall).length;
  }

  /** True if a segment that is in use reads from `source`. */
  usesSource(source: ByteSource): boolean {
    return [...this.#segments].some((segment) => segment.source === source);
  }

  /** Opens the published segments that are not open yet, and calls `visit` for each of their documents. */
  openPublished(visit: (path: VaultPath, segment: Segment, ordinal: number) => void): void {
    const openNames = new Set([...this.#segments].map(getFileName));
    for (const name of this.#directory?.listNames() ?? []) {
      const file = openNames.has(name) ? undefined : this.#directory?.open(name);
      const segment = file && this.#openSegmentFile(file);
      segment?.paths.forEach((path, ordinal) => visit(path, segment, ordinal));
    }
  }

  /** Builds a segment of `documents`, and returns their records in the same order. */
  async addDocuments(documents: SourceDocument[], signal: AbortSignal): Promise<StoredRecord[]> {
    if (documents.length === 0) return [];
    const inputBytes = documents.reduce((sum, { attributes }) => sum + attributes.size, 0);
    const bytes = await this.#runner.run({ kind: 'index', documents }, inputBytes, signal);
    const segment = await this.#addSegment(bytes, bytes.length >= SMALL_SEGMENT_BYTES);
    return documents.map((_document, ordinal) => new StoredRecord(segment, ordinal));
  }

  /**
   * Rewrites one group of segments without the documents that `files` no longer use, and moves their records to the
   * new segment. Returns false if no segment needs that.
   */
  async mergeNext(files: readonly IndexedFile[]): Promise<boolean> {
    const groups = groupBySegment(files);
    const largeGroup = groups.find((group) => !isSmall(group.segment) && hasOutdatedDocument(group));
    return this.#merge(largeGroup ? [largeGroup] : selectSmallSegments(groups));
  }

  /** Like `mergeNext`, for the small segments only. It also drops the segments that `files` do not use. */
  async mergeSmall(files: readonly IndexedFile[]): Promise<void> {
    const groups = groupBySegment(files);
    this.#removeUnused(groups);
    await this.#merge(selectSmallSegments(groups));
  }

  /** Makes the directory contain exactly the segments that `files` use. */
  async syncDirectory(files: readonly IndexedFile[]): Promise<void> {
    const groups = groupBySegment(files);
    this.#removeUnused(groups);
    const unusedNames = new Set(this.#directory?.listNames());
    for (const group of groups) {
      const isPublished = unusedNames.delete(getFileName(group.segment) ?? '');
      const file = isPublished ? undefined : await this.#directory?.save(group.segment.readVerifiedBytes());
      const saved = file && this.#openSegmentFile(file);
      if (saved === undefined) continue;
      group.files.forEach((indexedFile, ordinal) => indexedFile?.record?.moveTo(saved, ordinal));
      this.#removeSegment(group.segment);
    }
    for (const name of unusedNames) this.#directory?.remove(name);
  }

  /** Releases the memory of the workers that large jobs run in. */
  stopWorkers(): void {
    this.#runner.stopWorkers();
  }

  /** Closes every segment after damage was found, and deletes their files. */
  discardAll(): void {
    this.#removeUnused([]);
    for (const name of this.#directory?.listNames() ?? []) this.#directory?.remove(name);
    if (++this.#discardCount === MAX_DISCARD_COUNT) this.detachDirectory();
  }

  /** From now on no file is opened, saved or deleted. */
  detachDirectory(): void {
    this.#directory = undefined;
  }

  close(): void {
    for (const { source } of this.#segments) if (source instanceof SegmentFile) source.close();
    this.#segments.clear();
  }

  async #merge(groups: readonly SegmentFiles[]): Promise<boolean> {
    if (groups.length === 0) return false;
    const recordLists = groups.map((group) => group.files.flatMap((file) => file?.record ?? []));
    const segments = groups.map(({ segment }, index) => ({
      bytes: segment.readVerifiedBytes(),
      ordinals: (recordLists[index] ?? []).map(({ ordinal }) => ordinal),
    }));
    const inputBytes = segments.reduce((sum, { bytes }) => sum + bytes.length, 0);
    const merged = await this.#addSegment(await this.#runner.run({ kind: 'merge', segments }, inputBytes), true);
    recordLists.flat().forEach((record, ordinal) => record.moveTo(merged, ordinal));
    for (const { segment } of groups) this.#removeSegment(segment);
    return true;
  }

  #removeUnused(groups: readonly SegmentFiles[]): void {
    const usedSegments = new Set(groups.map(({ segment }) => segment));
    for (const segment of this.#segments) if (!usedSegments.has(segment)) this.#removeSegment(segment);
  }

  async #addSegment(bytes: Uint8Array, shouldSave: boolean): Promise<Segment> {
    const file = shouldSave ? await this.#directory?.save(bytes) : undefined;
    const segment = (file && this.#openSegmentFile(file)) ?? new Segment(createMemorySource(bytes));
    this.#segments.add(segment);
    return segment;
  }

  /** Returns undefined, having deleted `file`, if its header is damaged. */
  #openSegmentFile(file: SegmentFile): Segment | undefined {
    try {
      const segment = new Segment(file);
      this.#segments.add(segment);
      return segment;
    } catch (error) {
      if (!(error instanceof DamagedSegmentError)) throw error;
      this.#removeFile(file);
      return undefined;
    }
  }

  #removeSegment(segment: Segment): void {
    this.#segments.delete(segment);
    if (segment.source instanceof SegmentFile) this.#removeFile(segment.source);
  }

  #removeFile(file: SegmentFile): void {
    file.close();
    this.#directory?.remove(file.name);
  }
}
