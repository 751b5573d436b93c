// One column of a segment: a text for each document, addressed by the document's ordinal.
import type { SectionReader } from './sections.ts';

/** Rows are read this many bytes at a time, since most queries go through them in order. */
const READ_AHEAD_BYTES = 16_384;

/** Returns the sections of a column with these `rows`, each with its name after `prefix`. */
export function encodeColumn(prefix: string, rows: readonly string[]): [name: string, bytes: ArrayBufferView][] {
  const offsets = new Uint32Array(rows.length + 1);
  rows.forEach((row, ordinal) => (offsets[ordinal + 1] = (offsets[ordinal] as number) + Buffer.byteLength(row)));
  return [
    [`${prefix}.offsets`, offsets],
    [`${prefix}.rows`, Buffer.from(rows.join(''))],
  ];
}

export class ColumnReader {
  readonly #sections: SectionReader;
  readonly #rowsSection: string;
  readonly #offsets: Uint32Array;
  #window: { start: number; bytes: Buffer } = { start: 0, bytes: Buffer.alloc(0) };

  constructor(sections: SectionReader, prefix: string) {
    this.#sections = sections;
    this.#rowsSection = `${prefix}.rows`;
    this.#offsets = new Uint32Array(sections.readAligned(`${prefix}.offsets`));
  }

  readRow(ordinal: number): string {
    const [start, end] = [this.#offsets[ordinal] ?? 0, this.#offsets[ordinal + 1] ?? 0];
    if (start === end) return '';
    if (end - start > READ_AHEAD_BYTES) return this.#sections.readBytes(this.#rowsSection, start, end).toString();
    if (start < this.#window.start || end > this.#window.start + this.#window.bytes.length)
      this.#window = { start, bytes: this.#sections.readBytes(this.#rowsSection, start, start + READ_AHEAD_BYTES) };
    return this.#window.bytes.toString('utf8', start - this.#window.start, end - this.#window.start);
  }
}
