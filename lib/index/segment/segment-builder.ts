// Builds the bytes of one segment, from new documents and from those of other segments.
import { getOrCreate } from '../../core/collections.ts';
import type { VaultPath } from '../../core/paths.ts';
import { encodeColumn } from './column.ts';
import { PostingsBuilder } from './postings-builder.ts';
import { encodeSections } from './sections.ts';
import {
  DOCUMENT_ATTRIBUTES,
  type DocumentAttribute,
  type DocumentAttributes,
  type Segment,
  type SegmentHeader,
} from './segment.ts';

/** A posting stores an ordinal in 16 bits. */
const MAX_DOCUMENT_COUNT = 0x10000;

export class SegmentBuilder {
  readonly #paths: VaultPath[] = [];
  readonly #attributes: number[] = [];
  readonly #columns = new Map<string, string[]>();
  readonly #fields = new Map<string, PostingsBuilder>();

  /** Returns the ordinal of the new document. Add its postings before those of the next document. */
  addDocument(path: VaultPath, attributes: Partial<DocumentAttributes> = {}): number {
    if (this.#paths.length === MAX_DOCUMENT_COUNT) throw new RangeError('The segment is full.');
    this.#attributes.push(...DOCUMENT_ATTRIBUTES.map((attribute) => attributes[attribute] ?? NaN));
    return this.#paths.push(path) - 1;
  }

  setAttribute(ordinal: number, attribute: DocumentAttribute, value: number): void {
    this.#attributes[ordinal * DOCUMENT_ATTRIBUTES.length + DOCUMENT_ATTRIBUTES.indexOf(attribute)] = value;
  }

  setRow(columnName: string, ordinal: number, row: string): void {
    getOrCreate(this.#columns, columnName, () => [])[ordinal] = row;
  }

  getField(fieldName: string): PostingsBuilder {
    return getOrCreate(this.#fields, fieldName, () => new PostingsBuilder());
  }

  /** Copies the documents of `segment` with these `ordinals`, which must ascend. Nothing of the others is copied. */
  copyDocuments(segment: Segment, ordinals: readonly number[]): void {
    const newOrdinals = new Int32Array(segment.paths.length).fill(-1);
    for (const ordinal of ordinals) {
      const newOrdinal = this.addDocument(segment.paths[ordinal] as VaultPath);
      for (const name of DOCUMENT_ATTRIBUTES) this.setAttribute(newOrdinal, name, segment.getAttribute(ordinal, name));
      newOrdinals[ordinal] = newOrdinal;
      for (const name of segment.columnNames) this.setRow(name, newOrdinal, segment.readRow(name, ordinal));
    }
    for (const name of segment.fieldNames) {
      const field = this.getField(name);
      segment.getField(name).forEachKey((key) => {
        const keyId = field.getKeyId(key);
        return (ordinal, count) => {
          const newOrdinal = newOrdinals[ordinal] as number;
          if (newOrdinal >= 0) field.add(keyId, newOrdinal, count);
        };
      });
    }
  }

  encode(): Uint8Array {
    const paths = this.#paths;
    const header: SegmentHeader = {
      paths,
      columnNames: [...this.#columns.keys()],
      fieldNames: [...this.#fields.keys()],
    };
    const columnSections = [...this.#columns].flatMap(([name, sparseRows]) => {
      const rows = paths.map((_path, ordinal) => sparseRows[ordinal] ?? '');
      return encodeColumn(`column.${name}`, rows);
    });
    return encodeSections(
      new Map([
        ['header', Buffer.from(JSON.stringify(header))],
        ['attributes', Float64Array.from(this.#attributes)],
        ...columnSections,
        ...[...this.#fields].flatMap(([name, field]) => field.encode(`field.${name}`)),
      ]),
    );
  }
}
