// One inverted field of a segment. Its sorted keys are resident, and their postings are read on demand.
import { KEY_SEPARATOR, POSTING_BYTES } from './postings-builder.ts';
import type { SectionReader } from './sections.ts';

export type PostingVisitor = (ordinal: number, count: number) => void;

/** Returns the first index below `length` for which `isBefore` is false, or `length`. */
function findLowerBound(length: number, isBefore: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function visitPostings(postings: Uint16Array, visit: PostingVisitor): void {
  for (let index = 0; index < postings.length; index += 2)
    visit(postings[index] as number, postings[index + 1] as number);
}

export class FieldReader {
  readonly #sections: SectionReader;
  readonly #prefix: string;
  /** The keys in UTF-8, each between two `KEY_SEPARATOR`s. */
  readonly #keys: Buffer;
  /** By key index, the offset in `#keys` of the separator before the key. */
  readonly #keyOffsets: Uint32Array;
  readonly #keyCount: number;

  constructor(sections: SectionReader, prefix: string) {
    this.#sections = sections;
    this.#prefix = prefix;
    this.#keys = sections.readBytes(`${prefix}.keys`);
    this.#keyOffsets = new Uint32Array(sections.readAligned(`${prefix}.keyOffsets`));
    this.#keyCount = Math.max(this.#keyOffsets.length - 1, 0);
  }

  /** Visits the postings of the keys from `firstKey` to `lastKey` inclusive, key by key. */
  forEachPosting(firstKey: string, lastKey: string, visit: PostingVisitor): void {
    const [first, last] = [firstKey.toWellFormed(), lastKey.toWellFormed()];
    const startIndex = findLowerBound(this.#keyCount, (index) => this.#getKey(index) < first);
    let endIndex = startIndex;
    while (endIndex < this.#keyCount && this.#getKey(endIndex) <= last) endIndex++;
    if (endIndex > startIndex) visitPostings(this.#readPostings(startIndex, endIndex).postings, visit);
  }

  /** Returns the keys that contain `text`. A `KEY_SEPARATOR` at its start or end anchors it to that end of a key. */
  findKeysContaining(text: string): string[] {
    const needle = Buffer.from(text);
    const keys: string[] = [];
    for (let offset = this.#keys.indexOf(needle); offset >= 0;) {
      const keyIndex = findLowerBound(this.#keyCount + 1, (index) => (this.#keyOffsets[index] as number) <= offset) - 1;
      if (keyIndex === this.#keyCount) break;
      keys.push(this.#getKey(keyIndex));
      offset = this.#keys.indexOf(needle, this.#keyOffsets[keyIndex + 1]);
    }
    return keys;
  }

  /** Visits every posting. `createVisitor` is called once per key, in key order. */
  forEachKey(createVisitor: (key: string) => PostingVisitor): void {
    const { postingIndexes, postings } = this.#readPostings(0, this.#keyCount);
    for (let keyIndex = 0; keyIndex < this.#keyCount; keyIndex++) {
      const [start, end] = [postingIndexes[keyIndex] as number, postingIndexes[keyIndex + 1] as number];
      visitPostings(postings.subarray(start * 2, end * 2), createVisitor(this.#getKey(keyIndex)));
    }
  }

  #getKey(keyIndex: number): string {
    const start = (this.#keyOffsets[keyIndex] as number) + KEY_SEPARATOR.length;
    return this.#keys.toString('utf8', start, this.#keyOffsets[keyIndex + 1]);
  }

  /** Reads the postings of the keys from `startIndex` up to `endIndex`, and the index of each key's first posting. */
  #readPostings(startIndex: number, endIndex: number): { postingIndexes: Uint32Array; postings: Uint16Array } {
    const indexBytes = Uint32Array.BYTES_PER_ELEMENT;
    const postingIndexes = new Uint32Array(
      this.#sections.readAligned(
        `${this.#prefix}.postingIndexes`,
        startIndex * indexBytes,
        (endIndex + 1) * indexBytes,
      ),
    );
    const [start, end] = [postingIndexes[0] ?? 0, postingIndexes.at(-1) ?? 0];
    const bytes = this.#sections.readAligned(`${this.#prefix}.postings`, start * POSTING_BYTES, end * POSTING_BYTES);
    return { postingIndexes, postings: new Uint16Array(bytes) };
  }
}
