// The container format of a segment: named byte ranges, preceded by a table of their positions.
import { ChecksummedReader, concatWithChecksums, type ByteSource } from './checksummed-bytes.ts';

type SectionTable = Record<string, [offset: number, byteLength: number]>;

const TABLE_LENGTH_BYTES = 4;

export function encodeSections(sections: ReadonlyMap<string, ArrayBufferView>): Uint8Array {
  const table: SectionTable = {};
  const chunks: Uint8Array[] = [];
  let offset = 0;
  for (const [name, { buffer, byteOffset, byteLength }] of sections) {
    table[name] = [offset, byteLength];
    chunks.push(new Uint8Array(buffer, byteOffset, byteLength));
    offset += byteLength;
  }
  const tableBytes = Buffer.from(JSON.stringify(table));
  const tableLength = Buffer.alloc(TABLE_LENGTH_BYTES);
  tableLength.writeUInt32LE(tableBytes.length);
  return concatWithChecksums([tableLength, tableBytes, ...chunks]);
}

export class SectionReader {
  readonly #reader: ChecksummedReader;
  readonly #table: SectionTable;
  readonly #dataStart: number;

  constructor(source: ByteSource) {
    this.#reader = new ChecksummedReader(source);
    this.#dataStart = TABLE_LENGTH_BYTES + this.#reader.read(0, TABLE_LENGTH_BYTES).readUInt32LE();
    this.#table = JSON.parse(this.#reader.read(TABLE_LENGTH_BYTES, this.#dataStart).toString()) as SectionTable;
  }

  /** Returns the bytes of section `name` from `start` to `end`, clamped to its length. A missing section is empty. */
  readBytes(name: string, start: number = 0, end: number = Infinity): Buffer {
    const [offset, byteLength] = this.#table[name] ?? [0, 0];
    const sectionStart = this.#dataStart + offset;
    return this.#reader.read(sectionStart + start, sectionStart + Math.min(end, byteLength));
  }

  /** Like `readBytes`, but returns a copy, which has the alignment that a typed array needs. */
  readAligned(name: string, start?: number, end?: number): ArrayBuffer {
    return new Uint8Array(this.readBytes(name, start, end)).buffer;
  }
}
