// Dataview's literal syntax, shared by inline fields and queries. The `_SYNTAX` constants are regex sources.
import { getBlockIdSuffix } from '../markdown/block-ids.ts';
import { TAG_CHARACTERS } from '../tags.ts';

export const DATE_SYNTAX = String.raw`\d{4}-\d\d(?:-\d\d(?:T\d\d(?::\d\d(?::\d\d(?:\.\d{3})?)?)?(?:Z|[+-]\d\d?(?::\d\d)?|\[[\w+/-]+\])?)?)?`;
export const NUMBER_SYNTAX = String.raw`-?\d+(?:\.\d+)?`;
const UNIT = String.raw`(?:year|yr|month|week|wk|day|hour|hr|minute|min|second|sec)s?|mo|[wdhms]`;
/** Captures the amount and the unit. */
export const DURATION_PART_SYNTAX = String.raw`(${NUMBER_SYNTAX})\s*(${UNIT})`;
export const DURATION_SYNTAX = String.raw`${DURATION_PART_SYNTAX}(?:\s*(?:,\s*)?${DURATION_PART_SYNTAX}){0,20}`;
export const STRING_SYNTAX = String.raw`"(?:[^"\\]|\\[^])*"`;
export const LINK_SYNTAX = String.raw`!?\[\[[^[\]]*\]\]`;
export const TAG_SYNTAX = `#${TAG_CHARACTERS}`;

const KEYWORD_VALUES = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['null', null],
]);
const LITERAL_SYNTAXES = [
  DATE_SYNTAX,
  DURATION_SYNTAX,
  STRING_SYNTAX,
  TAG_SYNTAX,
  LINK_SYNTAX,
  NUMBER_SYNTAX,
  ...KEYWORD_VALUES.keys(),
];
const LIST_ENTRY = new RegExp(String.raw`(?<entry>${LITERAL_SYNTAXES.join('|')})(?:\s*,\s*(?!$)|$)`, 'gy');
const NUMBER = new RegExp(`^${NUMBER_SYNTAX}$`);
/** Longer text is not parsed as a list, which bounds the regex engine's stack. */
const MAX_LIST_LENGTH = 100_000;

/** Only `\"` and `\\` are escapes, so that a regular expression needs no doubled backslashes. */
export function unquoteString(literal: string): string {
  return literal.slice(1, -1).replace(/\\(["\\])/g, '$1');
}

/** Returns undefined unless `word` is `true`, `false` or `null`. */
export function getKeywordValue(word: string): boolean | null | undefined {
  return KEYWORD_VALUES.get(word);
}

/** Returns the source text of each comma-separated literal in `rawValue`, or undefined if it has any other text. */
export function splitFieldList(rawValue: string): string[] | undefined {
  const matches = rawValue.length > MAX_LIST_LENGTH ? [] : [...rawValue.matchAll(LIST_ENTRY)];
  if (matches.reduce((length, [match]) => length + match.length, 0) < rawValue.length) return undefined;
  return matches.map(({ groups }) => groups?.entry ?? '');
}

/**
 * Parses the value of an inline field. Commas separate list items only if every item is a literal. `parseLiteral`
 * receives the source text of each date, duration, link and tag.
 */
export function parseFieldValue<Literal>(
  rawValue: string,
  parseLiteral: (text: string) => Literal,
): null | boolean | number | string | Literal | (null | boolean | number | string | Literal)[] {
  if (rawValue === '') return null;
  const entries = splitFieldList(rawValue);
  if (entries === undefined) return rawValue;
  const values = entries.map((entry) => {
    if (KEYWORD_VALUES.has(entry)) return getKeywordValue(entry) ?? null;
    if (NUMBER.test(entry)) return Number(entry);
    return entry.startsWith('"') ? unquoteString(entry) : parseLiteral(entry);
  });
  return values.length === 1 ? (values[0] ?? null) : values;
}

function formatLiteral(value: unknown): string | undefined {
  if (typeof value === 'number') return NUMBER.test(String(value)) ? String(value) : undefined;
  if (typeof value === 'boolean' || value === null) return String(value);
  if (typeof value !== 'string') return undefined;
  const isLiteral = splitFieldList(value)?.length === 1 && parseFieldValue(value, (literal) => literal) === value;
  return isLiteral ? value : `"${value.replace(/["\\]/g, '\\$&')}"`;
}

/** Returns the source text that `parseFieldValue` reads as `value`, or undefined if there is none. */
export function formatFieldValue(value: unknown): string | undefined {
  if (value === null || value === '') return '';
  if (Array.isArray(value)) {
    const literals = value.map(formatLiteral);
    return literals.includes(undefined) ? undefined : literals.join(', ');
  }
  const needsNoQuotes =
    typeof value === 'string' && value === value.trim() && !getBlockIdSuffix(value) && !splitFieldList(value);
  return needsNoQuotes ? value : formatLiteral(value);
}
