// Scores the notes for a query and its variants (`also`), with typos corrected and the forms of words matched.
import { appendToGroup } from '../../core/collections.ts';
import type { Note } from '../../formats/note.ts';
import type { Scores, WeightedTerm } from '../../index/full-text/bm25.ts';
import { STOP_WORDS, isInOtherLanguage } from '../../index/full-text/english.ts';
import type { InvertedIndex } from '../../index/full-text/inverted-index.ts';
import type { NoteIndex } from '../../index/full-text/note-index.ts';
import {
  correctWord,
  findTermsWithNGram,
  getNGrams,
  MIN_CORRECTED_LENGTH,
  type Typo,
} from '../../index/full-text/spelling-correction.ts';
import { isAlphabeticTerm, tokenizeWords, type Word } from '../../index/full-text/tokenizer.ts';
import type { HighlightTerm } from './highlighter.ts';
import { addScores, selectBest } from './scores.ts';

export interface VariantScores extends Scores {
  highlightTerms: HighlightTerm[];
  typos: Typo[];
}

export interface VariantOptions {
  /** These add to the scores, but not to `matchedIds`, and are not corrected. */
  alternativeWords: string;
  /** Whether `word`, which no note has, may stand for other words. */
  mayCorrect: (word: Word) => boolean;
  readNotes: (documentIds: readonly number[]) => Promise<Note[]>;
}

interface QueryWord extends Word, WeightedTerm {}

const FUNCTION_WORD_WEIGHT = 0.02;
const MAX_REPEAT_COUNT = 3;
const N_GRAM_WEIGHT = 0.8;
/** A term that shares less of a word's n-grams is another word. */
const MIN_SHARED_N_GRAM_RATIO = 0.3;
const MAX_CORRECTED_WORD_COUNT = 12;
const MAX_SPELLING_COUNT = 3;
/** The number of best notes from which the language of a variant is detected. */
const LANGUAGE_SAMPLE_COUNT = 3;

export function parseQueryWords(index: InvertedIndex, text: string): QueryWord[] {
  const wordsByTerm = new Map<string, QueryWord>();
  for (const word of tokenizeWords(text)) {
    const existing = wordsByTerm.get(word.term);
    const isFunctionWord = STOP_WORDS.has(word.term);
    if (existing === undefined) {
      const terms = index.hasTerm(word.term) ? [word.term] : [];
      wordsByTerm.set(word.term, { ...word, terms, weight: isFunctionWord ? FUNCTION_WORD_WEIGHT : 1 });
    } else if (!isFunctionWord) existing.weight = Math.min(existing.weight + 1, MAX_REPEAT_COUNT);
  }
  return [...wordsByTerm.values()];
}

function isPossibleTypo({ term, text, terms }: QueryWord): boolean {
  return terms.length === 0 && text.length >= MIN_CORRECTED_LENGTH && isAlphabeticTerm(term) && !STOP_WORDS.has(term);
}

/** True if `words` are not English. A few words do not show their language, but their best notes do. */
async function needsNGrams(words: readonly QueryWord[], readBestNotes: () => Promise<Note[]>): Promise<boolean> {
  const spelledWords = words.filter(({ term }) => getNGrams(term).length > 0);
  if (spelledWords.length === 0) return false;
  if (spelledWords.some(({ term }) => /[^a-z]/.test(term))) return true;
  const notes = await readBestNotes();
  return notes.filter(isInOtherLanguage).length * 2 > notes.length;
}

/** Returns one query item for each n-gram of each word. It stands for the terms that have it and enough of the others. */
function buildNGramQuery(index: InvertedIndex, words: readonly QueryWord[]): WeightedTerm[] {
  return words.flatMap(({ term, weight }) => {
    const termLists = getNGrams(term).map((nGram) => findTermsWithNGram(index, nGram));
    const sharedCounts = new Map<string, number>();
    for (const other of termLists.flat()) sharedCounts.set(other, (sharedCounts.get(other) ?? 0) + 1);
    const minCount = termLists.length * MIN_SHARED_N_GRAM_RATIO;
    return termLists.map((terms) => ({
      terms: terms.filter((other) => (sharedCounts.get(other) ?? 0) >= minCount),
      weight,
    }));
  });
}

/** `variants` are the words of the query, and then those of each entry of `also`. */
export async function scoreVariants(
  index: NoteIndex,
  variants: readonly string[],
  { alternativeWords, mayCorrect, readNotes }: VariantOptions,
): Promise<VariantScores> {
  const result: VariantScores = { ...index.createScores(), highlightTerms: [], typos: [] };
  const addQuery = (query: readonly WeightedTerm[], weight: number): Scores => {
    const scores = index.score(query);
    const factor = addScores(result, scores, weight);
    for (const { terms, value } of scores.scoredTerms) result.highlightTerms.push({ terms, value: value * factor });
    return scores;
  };
  for (const variant of variants) {
    const words = parseQueryWords(index, variant);
    const typos = words.filter((word) => isPossibleTypo(word) && mayCorrect(word)).slice(0, MAX_CORRECTED_WORD_COUNT);
    for (const word of typos) {
      const typo = correctWord(index, word, MAX_SPELLING_COUNT);
      word.terms = typo.terms;
      result.typos.push(typo);
    }
    // A variant of corrected words counts less than one whose words are in the notes.
    const weight = 1 - typos.length / Math.max(words.length, 1) / 2;
    const scores = addQuery(words, weight);
    if (await needsNGrams(words, () => readNotes(selectBest(index, scores, LANGUAGE_SAMPLE_COUNT))))
      addQuery(buildNGramQuery(index, words), weight * N_GRAM_WEIGHT);
  }
  if (alternativeWords === '') return result;
  const matchedIds = [...result.matchedIds];
  addQuery(parseQueryWords(index, alternativeWords), 1);
  return { ...result, matchedIds };
}

/** Builds the result field `corrected`: for each word as it was typed, the words that stood in for it. */
export function describeTypos(typos: readonly Typo[]): Record<string, string> | undefined {
  const spellingsByText = new Map<string, string[]>();
  for (const { text, spellings } of typos)
    for (const spelling of spellings) appendToGroup(spellingsByText, text, spelling);
  if (spellingsByText.size === 0) return undefined;
  return Object.fromEntries(
    Array.from(spellingsByText, ([text, spellings]) => [text, [...new Set(spellings)].join(', ')]),
  );
}
