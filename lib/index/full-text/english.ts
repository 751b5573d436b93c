// English stop words and language detection. English is matched by stems; other languages also by n-grams, which would
// lower the ranking quality for English.
import type { Note } from '../../formats/note.ts';
import { tokenizeTerms } from './tokenizer.ts';

/** The stemmed stop words. They need a list because in a small vault they are rare enough to get a high IDF. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  tokenizeTerms(`a about an and any are as at be been but by can could did do does for from had has have how i if in into is it its me my of on or
  our s should so some than that the their them then there these they this those to was we were what when where which who whom why will with would you your`),
);

/** Words that are common only in English. "in", "is", "was" and "to" are also Dutch, German or Polish. */
const ENGLISH_MARKER_PATTERN = /\b(?:the|and|with|that|this|you|your|from|are|for|it|of|my|not|which|what|how)\b/gi;
const LOWERCASE_WORD_PATTERN = /^[a-z\u00df-\u1fff]{2,}[.,:;!?]?$/;
const SAMPLE_LENGTH = 1500;
const MIN_ENGLISH_MARKER_RATIO = 0.04;
/** An unaccented sample with fewer words may be an English list, which has no marker words. */
const MIN_SAMPLE_WORD_COUNT = 15;

/** True if the start of the note's body appears not to be English. */
export function isInOtherLanguage({ text, bodyStart }: Note): boolean {
  // Links and capitalised words are mostly names, which do not indicate the language.
  const sample = text.slice(bodyStart, bodyStart + SAMPLE_LENGTH).replace(/\[[^[\]\n]*\]/g, '');
  const words = sample.split(/\s+/).filter((word) => LOWERCASE_WORD_PATTERN.test(word));
  if ((sample.match(ENGLISH_MARKER_PATTERN)?.length ?? 0) > words.length * MIN_ENGLISH_MARKER_RATIO) return false;
  return words.length >= MIN_SAMPLE_WORD_COUNT || words.some((word) => /[\u00c0-\u1fff]/.test(word));
}
