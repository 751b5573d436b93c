// Finds the name that a mistyped name means. A wrong match redirects links, so an uncertain case has no result.
import { appendToGroup, getOrCreate } from '../../core/collections.ts';
import { foldName } from '../../core/paths.ts';
import { isOneEditApart } from '../../core/suggestions.ts';

export interface ParsedName {
  text: string;
  /** Case-folded, without accents, punctuation and emoji. */
  words: string[];
  /** The concatenated `words`. */
  key: string;
  /** The numbers and symbols that distinguish `Chapter 2` from `Chapter 3`, and `C` from `C++`. They must be equal. */
  signature: string;
  emoji: string;
}

export interface NamedValue<Value> {
  name: ParsedName;
  value: Value;
}

/** Returns the number of notes that use `word` outside links. It may stop counting at `COMMON_WORD_NOTE_COUNT`. */
export type WordCounter = (word: string) => number;

export const COMMON_WORD_NOTE_COUNT = 5;

const WORD_PATTERN = /[\p{L}\p{M}\p{N}]+/gu;
const CAMEL_CASE_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})/gu;
const SIGNATURE_PATTERN = /\p{N}+|(?<=\p{L})[+#]+(?!\p{L})/gu;
/** In other scripts, such as Han, one character is a word or a syllable. */
const ALPHABETIC_PATTERN = /^[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\d]+$/u;
const ROMAN_NUMERAL_PATTERN = /^[ivxl]+$/;
/** From this length of a name, its other words are evidence for a typo in a short word. */
const MIN_CONTEXT_LENGTH = 10;
const MIN_PHRASE_WORD_COUNT = 3;
/** For each kind of edit, the length that the longer word needs: in a short name, and in a name with context. */
const MIN_WORD_LENGTHS = {
  substitution: [6, 6],
  insertion: [6, 5],
  repetition: [5, 4],
  plural: [4, 4],
  transposition: [5, 3],
} as const;

export function parseName(text: string): ParsedName {
  const foldedText = foldName(text.replace(CAMEL_CASE_BOUNDARY, ' '));
  const plainText = foldedText.normalize('NFD').replace(/[\u0300-\u036f]|\p{Variation_Selector}/gu, '');
  const words = plainText.match(WORD_PATTERN) ?? [];
  return {
    text,
    words,
    key: words.join(''),
    signature: plainText.match(SIGNATURE_PATTERN)?.join(' ') ?? '',
    emoji: foldedText.match(/\p{Extended_Pictographic}|\p{Regional_Indicator}/gu)?.join('') ?? '',
  };
}

/** `longerWord` and `shorterWord` are one edit apart, and may have the same length. */
function classifyEdit(longerWord: string, shorterWord: string): keyof typeof MIN_WORD_LENGTHS {
  let index = 0;
  while (index < shorterWord.length && longerWord[index] === shorterWord[index]) index++;
  if (longerWord.length === shorterWord.length)
    return longerWord[index + 1] === shorterWord[index + 1] ? 'substitution' : 'transposition';
  if (longerWord === `${shorterWord}s`) return 'plural';
  return longerWord[index] === longerWord[index - 1] ? 'repetition' : 'insertion';
}

/** Returns the words of each name without the leading and trailing words that both have. */
function getDifferingWords(first: readonly string[], second: readonly string[]): [string[], string[]] {
  const sharedLength = Math.min(first.length, second.length);
  let leadingCount = 0;
  while (leadingCount < sharedLength && first[leadingCount] === second[leadingCount]) leadingCount++;
  let trailingCount = 0;
  while (leadingCount + trailingCount < sharedLength && first.at(-1 - trailingCount) === second.at(-1 - trailingCount))
    trailingCount++;
  return [
    first.slice(leadingCount, first.length - trailingCount),
    second.slice(leadingCount, second.length - trailingCount),
  ];
}

/** The keys of `typed` and `candidate` are one edit apart. */
function isTypo(typed: ParsedName, candidate: ParsedName, countNotes: WordCounter): boolean {
  const [typedWords, candidateWords] = getDifferingWords(typed.words, candidate.words);
  const typedWord = typedWords.join('');
  const [candidateWord = '', nextWord] = candidateWords;
  const hasContext = candidate.key.length >= MIN_CONTEXT_LENGTH;
  if (nextWord !== undefined) {
    const isLetterForSpace = typedWord.length === candidateWord.length + 1 + nextWord.length && typedWords.length === 1;
    return hasContext && isLetterForSpace && typedWord.startsWith(candidateWord) && typedWord.endsWith(nextWord);
  }
  const [shorterWord, longerWord] =
    typedWord.length < candidateWord.length ? [typedWord, candidateWord] : [candidateWord, typedWord];
  if (shorterWord === '' || !ALPHABETIC_PATTERN.test(shorterWord + longerWord)) return false;
  // `Appendix A` is not `Appendix`.
  if (typedWords.length > 1 && typedWords.includes(candidateWord)) return false;
  // An identifier such as `20310301a` has too few letters to be a misspelled word.
  if (/\d/.test(longerWord) && longerWord.replace(/\d/g, '').length < MIN_WORD_LENGTHS.substitution[0]) return false;
  if (ROMAN_NUMERAL_PATTERN.test(shorterWord) && ROMAN_NUMERAL_PATTERN.test(longerWord)) return false;
  const editKind = classifyEdit(longerWord, shorterWord);
  const [minLength, minLengthInContext] = MIN_WORD_LENGTHS[editKind];
  const isLongEnough = longerWord.length >= (hasContext ? minLengthInContext : minLength);
  if (isLongEnough) return editKind === 'plural' || countNotes(typedWord) === 0;
  // In a phrase, an unknown short word is a typo of a common one, unless it is capitalised like a person's name.
  const isInPhrase = hasContext && candidate.words.length >= MIN_PHRASE_WORD_COUNT && shorterWord.length > 1;
  return (
    isInPhrase &&
    typed.text.includes(typedWord) &&
    countNotes(typedWord) === 0 &&
    countNotes(candidateWord) >= COMMON_WORD_NOTE_COUNT
  );
}

/** One edit changes at most two adjacent characters, so a key of `length` keeps one of these two parts. */
function getBucketKeys({ key, signature }: ParsedName, length: number): string[] {
  const partLength = Math.max((length - 1) >> 1, 0);
  return [`${signature}<${key.slice(0, partLength)}`, `${signature}>${key.slice(key.length - partLength)}`];
}

export class NameMatcher<Value> {
  readonly #entriesByLength = new Map<number, NamedValue<Value>[]>();
  /** Built on first use, since a write looks up only a few lengths. */
  readonly #bucketsByLength = new Map<number, Map<string, NamedValue<Value>[]>>();

  constructor(entries: Iterable<NamedValue<Value>>) {
    for (const entry of entries) appendToGroup(this.#entriesByLength, entry.name.key.length, entry);
  }

  /** Returns the values whose name differs from `name` at most in case, accents, spacing and punctuation. */
  findEquivalents(name: ParsedName): Value[] {
    if (name.key === '') return [];
    const matches = this.#listCandidates(name, [name.key.length]).filter((entry) => entry.name.key === name.key);
    return matches.map(({ value }) => value);
  }

  /**
   * Returns the values whose name is one edit from `name`, provided that `name` is a plausible typo of at least one.
   * More than one value means that `name` is ambiguous.
   */
  findCorrections(name: ParsedName, countNotes: WordCounter): Value[] {
    const { length } = name.key;
    const matches = this.#listCandidates(name, [length - 1, length, length + 1]).filter(
      (entry) => entry.name.key !== name.key && isOneEditApart(entry.name.key, name.key),
    );
    return matches.some((entry) => isTypo(name, entry.name, countNotes)) ? matches.map(({ value }) => value) : [];
  }

  #buildBuckets(length: number): Map<string, NamedValue<Value>[]> {
    const buckets = new Map<string, NamedValue<Value>[]>();
    for (const entry of this.#entriesByLength.get(length) ?? [])
      for (const bucketKey of getBucketKeys(entry.name, length)) appendToGroup(buckets, bucketKey, entry);
    return buckets;
  }

  #listCandidates(name: ParsedName, lengths: readonly number[]): NamedValue<Value>[] {
    const entries = new Set<NamedValue<Value>>();
    for (const length of lengths) {
      const buckets = getOrCreate(this.#bucketsByLength, length, () => this.#buildBuckets(length));
      for (const bucketKey of getBucketKeys(name, length))
        for (const entry of buckets.get(bucketKey) ?? []) entries.add(entry);
    }
    return [...entries].filter(({ name: { emoji } }) => emoji === '' || name.emoji === '' || emoji === name.emoji);
  }
}
