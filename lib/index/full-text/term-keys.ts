// The dictionary keys of the full-text fields. A key has a term and the spelling that it was stemmed from, so that
// spelling correction offers only words of documents that still exist. The keys of one term are adjacent in key order.
import { KEY_SEPARATOR } from '../segment/postings-builder.ts';

const SPELLING_SEPARATOR = '\t';

/** The fields of a segment that hold terms. */
export type TermField = 'text' | 'name' | 'extension';

export interface TermKey {
  term: string;
  /** The case-folded word with its ending. Empty for a term that is no word, such as a pair of Han characters. */
  spelling: string;
}

export function formatTermKey(term: string, spelling: string): string {
  return spelling === term ? term : term + SPELLING_SEPARATOR + spelling;
}

export function parseTermKey(key: string): TermKey {
  const [term = '', spelling = term] = key.split(SPELLING_SEPARATOR);
  return { term, spelling };
}

/** Returns a key that sorts after every key of `term`, and before those of any later term. */
export function getLastKey(term: string): string {
  return `${term}${SPELLING_SEPARATOR}\uffff`;
}

/** Returns texts for `findKeysContaining`, one of which is in every key whose spelling starts with `prefix`. */
export function getSpellingPrefixPatterns(prefix: string): string[] {
  return [KEY_SEPARATOR + prefix, SPELLING_SEPARATOR + prefix];
}
