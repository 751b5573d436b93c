// Finds the words of an index that are similar to a query word: by edit distance, and by shared n-grams.
import { isOneEditApart } from '../../core/suggestions.ts';
import { compareText } from '../../core/paths.ts';
import { KEY_SEPARATOR } from '../segment/postings-builder.ts';
import type { Bm25Index } from './bm25.ts';
import type { InvertedIndex } from './inverted-index.ts';
import { getSpellingPrefixPatterns, parseTermKey } from './term-keys.ts';
import { foldText, isAlphabeticTerm, type Word } from './tokenizer.ts';

/** A query word that no document has. */
export interface Typo extends Word {
  /** The words that stand in for it, and their terms. There may be none. */
  spellings: string[];
  terms: string[];
}

/** Nearly every shorter word is one edit from several others. */
export const MIN_CORRECTED_LENGTH = 4;
const MAX_ENDING_LENGTH = 3;
const N_GRAM_LENGTH = 4;

/** True if `word` is an unfinished `spelling`, or is `spelling` with a short ending. */
function isPrefixApart(word: string, spelling: string): boolean {
  if (spelling.length >= word.length) return spelling.startsWith(word);
  return (
    spelling.length >= Math.max(MIN_CORRECTED_LENGTH, word.length - MAX_ENDING_LENGTH) && word.startsWith(spelling)
  );
}

/** A slice can split a surrogate pair, which UTF-8 cannot express. Without it, the pattern only matches more keys. */
function dropLoneSurrogates(pattern: string): string {
  return pattern.replace(/\p{Surrogate}/gu, '');
}

/** Returns the up to `maxCount` words that `typedWord` most likely means: those one edit away first, then the commonest. */
export function correctWord(index: Bm25Index, typedWord: Word, maxCount: number): Typo {
  const word = foldText(typedWord.text);
  // One edit leaves either the letters before the middle or those after it unchanged.
  const middle = word.length >> 1;
  const patterns = [...getSpellingPrefixPatterns(word.slice(0, middle)), word.slice(middle + 1) + KEY_SEPARATOR];
  const candidates = [...index.findKeysContaining(patterns.map(dropLoneSurrogates))].flatMap((key) => {
    const { term, spelling } = parseTermKey(key);
    const isOneEdit = isOneEditApart(word, spelling);
    if (spelling === '' || !(isOneEdit || isPrefixApart(word, spelling)) || !index.hasKey(key)) return [];
    return { term, spelling, editCount: isOneEdit ? 1 : 2, frequency: index.getDocumentFrequency(term) };
  });
  candidates.sort(
    (first, second) =>
      first.editCount - second.editCount ||
      second.frequency - first.frequency ||
      compareText(first.spelling, second.spelling),
  );
  const typo: Typo = { term: typedWord.term, text: typedWord.text, spellings: [], terms: [] };
  for (const { term, spelling } of candidates) {
    if (typo.terms.length === maxCount || typo.terms.includes(term)) continue;
    typo.terms.push(term);
    typo.spellings.push(spelling);
  }
  return typo;
}

/** Returns the runs of four letters in `term`, where a space stands for its start. The forms of a word share most of them. */
export function getNGrams(term: string): string[] {
  if (!isAlphabeticTerm(term)) return [];
  const padded = ` ${term}`;
  const nGrams = new Set<string>();
  for (let end = N_GRAM_LENGTH; end <= padded.length; end++) nGrams.add(padded.slice(end - N_GRAM_LENGTH, end));
  return [...nGrams];
}

export function findTermsWithNGram(index: InvertedIndex, nGram: string): string[] {
  const keys = index.findKeysContaining([dropLoneSurrogates(nGram.replace(' ', KEY_SEPARATOR))]);
  const terms = new Set(Array.from(keys, (key) => parseTermKey(key).term));
  return [...terms].filter((term) => ` ${term}`.includes(nGram) && isAlphabeticTerm(term));
}
