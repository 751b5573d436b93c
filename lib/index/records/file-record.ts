// A file's record is everything that queries need from its text, in sections that are decoded or parsed on first use.
import QuickLru from 'quick-lru';
import { getOrCreate } from '../../core/collections.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { decodeRow } from '../segment/row-codec.ts';
import type { Segment } from '../segment/segment.ts';
import type { RecordSection } from './record-section.ts';

export interface FileRecord {
  /** Two calls can return different objects with equal data. Treat the result as immutable. */
  get<Data>(section: RecordSection<Data>): Data;
}

/** The record of a text that is in memory: one that a call has read, or that a draft has written. */
export class ParsedRecord implements FileRecord {
  readonly content: TextFile;

  constructor(content: TextFile) {
    this.content = content;
  }

  get<Data>(section: RecordSection<Data>): Data {
    return this.content.derive(section.extract);
  }
}

/** Enough for the files that one query returns to repeatedly. A scan of all files leaves little behind. */
const MAX_CACHED_ROW_COUNT = 100;
const decodedRows = new Map<string, QuickLru<StoredRecord, unknown>>();

/** The record of a document in a segment. */
export class StoredRecord implements FileRecord {
  segment: Segment;
  ordinal: number;

  constructor(segment: Segment, ordinal: number) {
    this.segment = segment;
    this.ordinal = ordinal;
  }

  /** The path of its file on disk, also after a draft has moved the file. */
  get path(): VaultPath {
    return this.segment.paths[this.ordinal] as VaultPath;
  }

  /** Points the record at an equal document in another segment. */
  moveTo(segment: Segment, ordinal: number): void {
    this.segment = segment;
    this.ordinal = ordinal;
  }

  get<Data>(section: RecordSection<Data>): Data {
    const cache = getOrCreate(decodedRows, section.name, () => new QuickLru({ maxSize: MAX_CACHED_ROW_COUNT }));
    const cached = cache.get(this);
    if (cached !== undefined) return cached as Data;
    const row = this.segment.readRow(section.name, this.ordinal);
    if (row === '') return section.empty;
    const data = decodeRow(row);
    cache.set(this, data);
    return data as Data;
  }
}
