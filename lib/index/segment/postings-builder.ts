// Collects the postings of one field of a segment, and encodes them for `FieldReader`.
import { compareText } from '../../core/paths.ts';

/** A posting is two 16-bit numbers: the ordinal of a document, and the count of the key in it. */
export const POSTING_BYTES = 4;
export const KEY_SEPARATOR = '\n';

const MAX_COUNT = 0xffff;

/** Returns `array`, or a larger copy if it has no element at `index`. */
function ensureCapacity(array: Uint32Array, index: number): Uint32Array {
  if (index < array.length) return array;
  const larger = new Uint32Array(index * 2);
  larger.set(array);
  return larger;
}

export class PostingsBuilder {
  readonly #keyIds = new Map<string, number>();
  /** Three numbers per posting, in insertion order: key id, document ordinal, count. Index 0 is unused. */
  #entries: Uint32Array = new Uint32Array(1024);
  #entriesEnd = 3;
  /** By key id, the index in `#entries` of the key's latest posting, or 0. */
  #latestEntries: Uint32Array = new Uint32Array(256);

  /** Returns the id by which `add` takes `key`. */
  getKeyId(key: string): number {
    // UTF-8 cannot store a lone surrogate.
    const storedKey = key.toWellFormed();
    let keyId = this.#keyIds.get(storedKey);
    if (keyId === undefined) {
      keyId = this.#keyIds.size;
      this.#keyIds.set(storedKey, keyId);
      this.#latestEntries = ensureCapacity(this.#latestEntries, keyId);
    }
    return keyId;
  }

  /** Adds `count` occurrences of a key to a document. For each key, `ordinal` must not decrease between calls. */
  add(keyId: number, ordinal: number, count: number): void {
    const latest = this.#latestEntries[keyId] as number;
    if (latest !== 0 && this.#entries[latest + 1] === ordinal) {
      (this.#entries[latest + 2] as number) += count;
      return;
    }
    const index = this.#entriesEnd;
    const entries = (this.#entries = ensureCapacity(this.#entries, index + 2));
    entries[index] = keyId;
    entries[index + 1] = ordinal;
    entries[index + 2] = count;
    this.#latestEntries[keyId] = index;
    this.#entriesEnd += 3;
  }

  /** Returns the sections of the field, each with its name after `prefix`. Keys without a posting are left out. */
  encode(prefix: string): [name: string, bytes: ArrayBufferView][] {
    const entries = this.#entries;
    const postingCounts = new Uint32Array(this.#keyIds.size);
    for (let index = 3; index < this.#entriesEnd; index += 3) (postingCounts[entries[index] as number] as number)++;
    const getKeyId = (key: string): number => this.#keyIds.get(key) as number;
    const keys = [...this.#keyIds.keys()].filter((key) => postingCounts[getKeyId(key)] !== 0).sort(compareText);

    const keyOffsets = new Uint32Array(keys.length + 1);
    const postingIndexes = new Uint32Array(keys.length + 1);
    const nextPostingIndexes = new Uint32Array(this.#keyIds.size);
    keys.forEach((key, keyIndex) => {
      const keyId = getKeyId(key);
      const firstPosting = postingIndexes[keyIndex] as number;
      nextPostingIndexes[keyId] = firstPosting;
      postingIndexes[keyIndex + 1] = firstPosting + (postingCounts[keyId] as number);
      keyOffsets[keyIndex + 1] = (keyOffsets[keyIndex] as number) + KEY_SEPARATOR.length + Buffer.byteLength(key);
    });

    const postings = new Uint16Array((postingIndexes[keys.length] as number) * 2);
    for (let index = 3; index < this.#entriesEnd; index += 3) {
      const postingIndex = (nextPostingIndexes[entries[index] as number] as number)++;
      postings[postingIndex * 2] = entries[index + 1] as number;
      postings[postingIndex * 2 + 1] = Math.min(entries[index + 2] as number, MAX_COUNT);
    }
    return [
      [`${prefix}.keys`, Buffer.from(['', ...keys, ''].join(KEY_SEPARATOR))],
      [`${prefix}.keyOffsets`, keyOffsets],
      [`${prefix}.postingIndexes`, postingIndexes],
      [`${prefix}.postings`, postings],
    ];
  }
}
