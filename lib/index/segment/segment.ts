// A segment is an immutable index of some files: a table of documents, columns of records, and inverted fields.
import { getOrCreate } from '../../core/collections.ts';
import type { VaultPath } from '../../core/paths.ts';
import { readVerifiedBytes, type ByteSource } from './checksummed-bytes.ts';
import { ColumnReader } from './column.ts';
import { FieldReader } from './field-reader.ts';
import { SectionReader } from './sections.ts';

/**
 * The numbers that a segment keeps resident for each document, in stored order. The first five tell whether the
 * document still matches its file. `textLength` is its length for ranking. One that was not set is NaN.
 */
export const DOCUMENT_ATTRIBUTES = ['size', 'modified', 'changed', 'isHidden', 'isDendron', 'textLength'] as const;

export type DocumentAttribute = (typeof DOCUMENT_ATTRIBUTES)[number];
export type DocumentAttributes = Record<DocumentAttribute, number>;

/** Each method throws `DamagedSegmentError` if the bytes that it needs are damaged. */
export class Segment {
  readonly source: ByteSource;
  /** The path of each document. Its index here is the document's ordinal. */
  readonly paths: readonly VaultPath[];
  readonly columnNames: readonly string[];
  readonly fieldNames: readonly string[];
  readonly #attributes: Float64Array;
  readonly #sections: SectionReader;
  readonly #columns = new Map<string, ColumnReader>();
  readonly #fields = new Map<string, FieldReader>();

  constructor(source: ByteSource) {
    this.source = source;
    this.#sections = new SectionReader(source);
    const header = JSON.parse(this.#sections.readBytes('header').toString()) as SegmentHeader;
    this.paths = header.paths;
    this.columnNames = header.columnNames;
    this.fieldNames = header.fieldNames;
    this.#attributes = new Float64Array(this.#sections.readAligned('attributes'));
  }

  getAttribute(ordinal: number, attribute: DocumentAttribute): number {
    return this.#attributes[ordinal * DOCUMENT_ATTRIBUTES.length + DOCUMENT_ATTRIBUTES.indexOf(attribute)] as number;
  }

  /** Returns all bytes of the segment, for a copy or a merge. */
  readVerifiedBytes(): Uint8Array {
    return readVerifiedBytes(this.source);
  }

  /** Returns the empty string if the document has no row in that column. */
  readRow(columnName: string, ordinal: number): string {
    const createReader = (): ColumnReader => new ColumnReader(this.#sections, `column.${columnName}`);
    return getOrCreate(this.#columns, columnName, createReader).readRow(ordinal);
  }

  getField(fieldName: string): FieldReader {
    return getOrCreate(this.#fields, fieldName, () => new FieldReader(this.#sections, `field.${fieldName}`));
  }
}

export type SegmentHeader = Pick<Segment, 'paths' | 'columnNames' | 'fieldNames'>;
