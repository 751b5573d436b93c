// Tokenizes the texts and names of documents into the full-text fields of a segment.
import { getOrCreate } from '../../core/collections.ts';
import type { SegmentBuilder } from '../segment/segment-builder.ts';
import { formatTermKey, type TermField } from './term-keys.ts';
import { Lexicon } from './tokenizer.ts';

/** The count that a term has in the field `name` if it is a whole name. */
export const WHOLE_NAME_COUNT = 60;

export class TermIndexer {
  readonly #builder: SegmentBuilder;
  readonly #lexicon = new Lexicon();
  /** By field, the builder's key id for each id of the lexicon. */
  readonly #keyIds = new Map<TermField, number[]>();

  constructor(builder: SegmentBuilder) {
    this.#builder = builder;
  }

  /** Sets the length by which BM25 normalizes a document. All documents of one index must use the same unit. */
  setLength(ordinal: number, length: number): void {
    this.#builder.setAttribute(ordinal, 'textLength', length);
  }

  /** Adds each term of `text`, with the count that `getCount` gives for its offset. Returns the number of terms. */
  addText(field: TermField, ordinal: number, text: string, getCount: (offset: number) => number = () => 1): number {
    const addPosting = this.#createPostingAdder(field, ordinal);
    let termCount = 0;
    this.#lexicon.scan(text, (id, offset) => {
      addPosting(id, getCount(offset));
      termCount++;
    });
    return termCount;
  }

  /** Stores, for each term, the largest share that it has of any one of `names`. Returns the terms. */
  addNames(ordinal: number, names: readonly string[]): string[] {
    const shares = new Map<string, { share: number; ids: Set<number> }>();
    const addShare = (id: number, wordCount: number): void => {
      const entry = getOrCreate(shares, this.#lexicon.terms[id] as string, () => ({
        share: 0,
        ids: new Set<number>(),
      }));
      entry.share = Math.max(entry.share, Math.ceil(WHOLE_NAME_COUNT / wordCount));
      entry.ids.add(id);
    };
    for (const name of names) {
      const wordIds: number[] = [];
      const innerWordIds: number[] = [];
      this.#lexicon.scan(name, (id, _offset, isInner) => (isInner ? innerWordIds : wordIds).push(id));
      // "QuickAdd" is all of that name, and "quick" at most a half.
      for (const id of wordIds) addShare(id, wordIds.length);
      for (const id of innerWordIds) addShare(id, wordIds.length * 2);
    }
    const addPosting = this.#createPostingAdder('name', ordinal);
    // A search adds up the spellings of a term, so only the first one carries the share.
    for (const { share, ids } of shares.values())
      [...ids].forEach((id, index) => addPosting(id, index === 0 ? share : 0));
    return [...shares.keys()];
  }

  #createPostingAdder(field: TermField, ordinal: number): (id: number, count: number) => void {
    const postings = this.#builder.getField(field);
    const keyIds = getOrCreate(this.#keyIds, field, (): number[] => []);
    const { terms, spellings } = this.#lexicon;
    return (id, count) => {
      while (keyIds.length <= id) keyIds.push(-1);
      if (keyIds[id] === -1)
        keyIds[id] = postings.getKeyId(formatTermKey(terms[id] as string, spellings[id] as string));
      postings.add(keyIds[id] as number, ordinal, count);
    };
  }
}
