// The two ways to make a segment: from the texts of files, and from other segments. Both are pure functions.
import type { VaultPath } from '../core/paths.ts';
import type { DecodedText } from '../formats/encoding.ts';
import { Note } from '../formats/note.ts';
import type { TextFile } from '../formats/text-file.ts';
import { indexNoteTerms } from './full-text/note-index.ts';
import { TermIndexer } from './full-text/term-indexer.ts';
import { ParsedRecord, type FileRecord } from './records/file-record.ts';
import { KEY_EXTRACTORS } from './records/record-keys.ts';
import { STORED_SECTIONS } from './records/stored-sections.ts';
import { createMemorySource } from './segment/checksummed-bytes.ts';
import { encodeRow } from './segment/row-codec.ts';
import { SegmentBuilder } from './segment/segment-builder.ts';
import { Segment, type DocumentAttributes } from './segment/segment.ts';
import { createFileContent } from './vault-file.ts';

export interface SourceDocument {
  path: VaultPath;
  text: DecodedText;
  attributes: Omit<DocumentAttributes, 'textLength'>;
}

export interface SourceSegment {
  bytes: Uint8Array;
  /** The documents to copy, in ascending order. */
  ordinals: number[];
}

/** The documents of the new segment are in the order of the job's input. */
export type SegmentJob = { kind: 'index'; documents: SourceDocument[] } | { kind: 'merge'; segments: SourceSegment[] };

const EMPTY_ROWS = STORED_SECTIONS.map(({ empty }) => encodeRow(empty));

/** Returns the record of a hidden file as the index may store it. */
function createHiddenRecord(content: TextFile): FileRecord {
  return { get: (section) => section.extractFromHidden?.(content) ?? section.empty };
}

function addRecord(builder: SegmentBuilder, ordinal: number, record: FileRecord): void {
  STORED_SECTIONS.forEach((section, index) => {
    const data = record.get(section);
    const row = data === section.empty ? undefined : encodeRow(data);
    if (row !== undefined && row !== EMPTY_ROWS[index]) builder.setRow(section.name, ordinal, row);
  });
  for (const [fieldName, extractKeys] of Object.entries(KEY_EXTRACTORS)) {
    const field = builder.getField(fieldName);
    for (const key of extractKeys(record)) field.add(field.getKeyId(key), ordinal, 1);
  }
}

function indexDocuments(builder: SegmentBuilder, documents: readonly SourceDocument[]): void {
  const termIndexer = new TermIndexer(builder);
  for (const { path, text, attributes } of documents) {
    const content = createFileContent(path, text, attributes.isDendron === 1);
    const ordinal = builder.addDocument(path, attributes);
    addRecord(builder, ordinal, attributes.isHidden ? createHiddenRecord(content) : new ParsedRecord(content));
    if (!attributes.isHidden && content instanceof Note) indexNoteTerms(termIndexer, ordinal, content);
  }
}

export function runSegmentJob(job: SegmentJob): Uint8Array {
  const builder = new SegmentBuilder();
  if (job.kind === 'index') indexDocuments(builder, job.documents);
  else
    for (const { bytes, ordinals } of job.segments)
      builder.copyDocuments(new Segment(createMemorySource(bytes)), ordinals);
  return builder.encode();
}
