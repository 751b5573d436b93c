// The tests behind the conditions of a search, shared by notes and other files. None of them applies `negated`.
import { getFileName } from '../../core/paths.ts';
import { escapeRegExp } from '../../core/regexp.ts';
import type { InvertedIndex } from '../../index/full-text/inverted-index.ts';
import { decodeEntities, foldText, tokenizeTerms } from '../../index/full-text/tokenizer.ts';
import { isSearchableNote, type VaultFile } from '../../index/vault-file.ts';
import { getPropertyOrField } from '../properties.ts';
import { hasTag } from '../tags.ts';
import { ORDER_OPERATORS } from '../values/operators.ts';
import type { Condition } from './tokens.ts';

export interface WordsMatcher {
  /** Whether a document has every term of the condition. */
  hasTerms: (documentId: number) => boolean;
  /** Whether a text has the words in sequence. Undefined for a single term, where `hasTerms` decides. */
  hasPhrase: ((text: string) => boolean) | undefined;
}

/** Matches a text that case folding or entity decoding may change. */
const FOLDABLE_PATTERN = /[\u00a8-\u1fff\u2011-\u2012\u2024-\u2026\u2033-\ud835\uf900-\uffff]|&#?\w+;/;

/** `separator` is a pattern for what may follow any character of `phrase`. */
function createPhraseTest(phrase: string, separator: string): (text: string) => boolean {
  const folded = foldText(phrase.replaceAll('’', "'"));
  const characters = Array.from(folded.replace(/\s+/g, ' '), (character) => {
    if (character === ' ') return '\\s+';
    if (character === "'") return "['’]";
    return character === '"' ? '["“”]' : escapeRegExp(character) + separator;
  });
  const pattern = new RegExp(`${/^[a-z0-9]/.test(folded) ? '(?<![a-z0-9])' : ''}${characters.join('')}`, 'i');
  // Folding a long note is slow, and most phrases are found without it.
  return (text) => pattern.test(text) || (FOLDABLE_PATTERN.test(text) && pattern.test(foldText(decodeEntities(text))));
}

/** For a phrase or a word. A word of several terms is a phrase too, in which `separator` may follow any character. */
export function createWordsMatcher(
  index: InvertedIndex,
  { kind, value = '', isCaseSensitive }: Condition,
  separator: string = '',
): WordsMatcher {
  const terms = tokenizeTerms(value);
  const idSets = [...new Set(terms)].map((term) => index.findDocuments(term));
  const hasTerms = (documentId: number): boolean => idSets.every((documentIds) => documentIds.has(documentId));
  if (isCaseSensitive) return { hasTerms, hasPhrase: (text) => text.includes(value) };
  return {
    hasTerms,
    hasPhrase: kind === 'word' && terms.length === 1 ? undefined : createPhraseTest(value, separator),
  };
}

/** Text matches by whole words, so that `[status:done]` does not find "abandoned". */
function createValueTest(expected: string): (value: unknown) => boolean {
  const folded = foldText(expected);
  const wordsPattern = new RegExp(`(?<![a-z0-9])${escapeRegExp(folded)}(?![a-z0-9])`);
  const [, operator, bound] = /^([<>]=?)\s*(-?\d+(?:\.\d+)?)$/.exec(expected) ?? [];
  const matchesValue = (value: unknown): boolean => {
    if (Array.isArray(value)) return value.some(matchesValue);
    if (typeof value === 'string') return wordsPattern.test(foldText(value));
    if (typeof value !== 'number' || operator === undefined) return JSON.stringify(value) === folded;
    return ORDER_OPERATORS.get(operator)?.(value - Number(bound)) ?? false;
  };
  return matchesValue;
}

/** Returns the test of a condition on a file's path, tags or properties, or undefined for a condition on its words. */
export function createMetadataTest(condition: Condition): ((file: VaultFile) => boolean) | undefined {
  if (condition.kind === 'property') {
    const matchesValue = condition.value === undefined ? () => true : createValueTest(condition.value);
    return (file) => {
      const value = isSearchableNote(file) ? getPropertyOrField(file.record, condition.name) : undefined;
      return value !== undefined && matchesValue(value);
    };
  }
  const { kind, value } = condition;
  if (kind === 'tag') return (file) => isSearchableNote(file) && hasTag(file, value);
  if (kind !== 'path' && kind !== 'file') return undefined;
  const folded = foldText(value);
  return ({ path }) => foldText(kind === 'file' ? getFileName(path) : path).includes(folded);
}
