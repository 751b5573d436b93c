// Finds a literal term in a text, in any Unicode normalization form.
import { escapeRegExp } from '../core/regexp.ts';
import type { Range } from './splice.ts';

const WORD_CHARACTER = /^[\p{L}\p{N}\p{M}]$/u;
/** Scripts without spaces between words. Korean is excluded, although the search index treats it like these. */
const UNSPACED =
  /[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
const SCRIPTS = ['Latin', 'Cyrillic', 'Greek', 'Arabic', 'Hebrew', 'Hangul', 'Devanagari'].map(
  (name) => new RegExp(`\\p{sc=${name}}`, 'u'),
);

/**
 * True if `edge`, the first or last character of a match, and `neighbour` are in one word. Digits and accents join any
 * script.
 */
function isSameWord(edge: string, neighbour: string): boolean {
  if (!WORD_CHARACTER.test(neighbour) || UNSPACED.test(edge) || UNSPACED.test(neighbour)) return false;
  const getScriptIndex = (letter: string): number => SCRIPTS.findIndex((script) => script.test(letter));
  return !/^\p{L}{2}$/u.test(edge + neighbour) || getScriptIndex(edge) === getScriptIndex(neighbour);
}

export function isWholeWord(text: string, { start, end }: Range): boolean {
  const characters = Array.from(text.slice(start, end));
  // An underscore between two words joins them, but next to a single word it is an emphasis delimiter.
  const before = /([^_])_{0,3}$/u.exec(text.slice(Math.max(start - 5, 0), start))?.[1] ?? '';
  const after = /^_{0,3}([^_])/u.exec(text.slice(end, end + 5))?.[1] ?? '';
  return !isSameWord(characters[0] ?? '', before) && !isSameWord(characters.at(-1) ?? '', after);
}

type TermFinder = (text: string) => Range[];

export function createTermFinder(term: string, isCaseSensitive: boolean, wholeWords: boolean): TermFinder {
  // The text may use another normalization form than `term`. A match must not end before a combining accent.
  const alternatives = [...new Set([term, term.normalize('NFC'), term.normalize('NFD')])].map(escapeRegExp).join('|');
  const pattern = new RegExp(`(?:${alternatives})(?![\\u0300-\\u036f])`, isCaseSensitive ? 'gu' : 'giu');
  return (text) => {
    const ranges: Range[] = [];
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const range = { start: match.index, end: pattern.lastIndex };
      if (!wholeWords || isWholeWord(text, range)) ranges.push(range);
      else pattern.lastIndex = match.index + ((text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1);
    }
    return ranges;
  };
}
