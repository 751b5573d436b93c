// Dataview's inline fields, which are parsed on first use.
import { findLineEnd, findLineStart } from '../lines.ts';
import { getListItemText, getListItems } from '../markdown/list-items.ts';
import type { Note } from '../note.ts';
import { findRangeAt, type Range } from '../splice.ts';
import { DATAVIEW_DATES, findEmojiDates, buildEmojiPattern } from './task-fields.ts';

export interface InlineField {
  key: string;
  /** The lowercase, hyphenated form of `key`, which Dataview accepts as an alias. */
  canonicalKey: string;
  /** The unparsed source text. */
  value: string;
  /** True inside a code block, where Dataview also parses text such as `std::vector` as a field. */
  inCode: boolean;
}

/** The range covers the field with its brackets or, if it has none, from its key to the end of its value. */
interface PositionedField extends InlineField, Range {
  keyStart: number;
  /** The offset after the `::`. */
  valueStart: number;
  isBracketed: boolean;
}

/** A field with offsets in its note. `item` is a list item that is not a task. */
export interface LocatedField extends PositionedField {
  location: 'line' | 'item' | 'task';
}

const MAX_LINE_LENGTH = 32_768;
const EMOJI = String.raw`\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u200d\ufe0f`;
/** The contents of a regex character class that matches the characters of an identifier. */
export const NAME_CHARACTERS = String.raw`\p{L}0-9_\-${EMOJI}`;
const NOT_IN_NAME = new RegExp(`[^${NAME_CHARACTERS}]`, 'gu');
const LINE_KEY = new RegExp(String.raw`^([\s/${NAME_CHARACTERS}]+)[*~\x60]*$`, 'u');
const BRACKETED_KEY = /[[(]([^[\]()]*?)::/g;
const FIELD_PREFILTER = new RegExp(`::|${buildEmojiPattern(...DATAVIEW_DATES)}`);
const NO_FIELDS: readonly InlineField[] = [];

export function toCanonicalKey(key: string): string {
  return key.replace(/\s+/g, '-').replace(NOT_IN_NAME, '').toLowerCase();
}

function createField(key: string, value: string): InlineField {
  return { key: key.trim(), canonicalKey: toCanonicalKey(key.trim()), value: value.trim(), inCode: false };
}

function withoutPosition({ key, canonicalKey, value, inCode }: PositionedField): InlineField {
  return { key, canonicalKey, value, inCode };
}

/** Maps the offset of each opening bracket to that of its closing bracket. `[]` and `()` nest independently. */
function matchBrackets(line: string): Map<number, number> {
  const closers = new Map<number, number>();
  const openSquareBrackets: number[] = [];
  const openParentheses: number[] = [];
  for (const { 0: token, index } of line.matchAll(/\\.|[[\]()]/g)) {
    if (token.length > 1) continue;
    const stack = '[]'.includes(token) ? openSquareBrackets : openParentheses;
    if ('[('.includes(token)) stack.push(index);
    else closers.set(stack.pop() ?? -1, index);
  }
  return closers;
}

/** Parses `[key:: value]` and `(key:: value)` in `line`, which starts at `offset`. */
function parseBracketedFields(line: string, offset: number = 0): PositionedField[] {
  if (!line.includes('::')) return [];
  const closers = matchBrackets(line);
  const fields: PositionedField[] = [];
  let end = 0;
  for (const { 0: opening, 1: key = '', index } of line.matchAll(BRACKETED_KEY)) {
    const closer = closers.get(index);
    if (closer === undefined || index < end) continue;
    const start = offset + index;
    fields.push({
      ...createField(key, line.slice(index + opening.length, closer)),
      start,
      end: offset + closer + 1,
      keyStart: start + 1 + key.length - key.trimStart().length,
      valueStart: start + opening.length,
      isBracketed: true,
    });
    end = closer;
  }
  return fields;
}

/** Parses a `key:: value` line. Markup around the key, such as `> ` or `**`, is ignored. */
function parseLineField(line: string, offset: number = 0): PositionedField[] {
  const separator = line.indexOf('::');
  const start = line.search(/[\p{L}\w]/u);
  const key = start < 0 || start > separator ? undefined : LINE_KEY.exec(line.slice(start, separator).trim())?.[1];
  if (key === undefined) return [];
  const range = { start: offset + start, end: offset + line.trimEnd().length };
  const position = { ...range, keyStart: range.start, valueStart: offset + separator + 2, isBracketed: false };
  return [{ ...createField(key, line.slice(separator + 2)), ...position }];
}

/** `itemText` is the result of `getListItemText`. */
export function parseListItemFields(itemText: string, isTask: boolean): InlineField[] {
  const text = itemText.replaceAll('\n', ' ');
  if (!FIELD_PREFILTER.test(text)) return [];
  const fields = [
    ...parseBracketedFields(text).map(withoutPosition),
    ...findEmojiDates(text).map(({ key, value }) => createField(key, value)),
  ];
  return fields.length > 0 || isTask ? fields : parseLineField(text).map(withoutPosition);
}

function parseFieldsOutsideLists(note: Note): PositionedField[] {
  const { text } = note;
  const items = getListItems(note);
  const { fences } = note.scanBlocks();
  const lines: PositionedField[][] = [];
  for (
    let offset = text.indexOf('::', note.bodyStart);
    offset >= 0;
    offset = text.indexOf('::', findLineEnd(text, offset))
  ) {
    const lineStart = findLineStart(text, offset);
    const line = text.slice(lineStart, findLineEnd(text, offset));
    if (line.length > MAX_LINE_LENGTH || findRangeAt(items, offset)) continue;
    const bracketed = parseBracketedFields(line, lineStart);
    const inCode = findRangeAt(fences, offset) !== undefined;
    const fields = bracketed.length > 0 ? bracketed : parseLineField(line, lineStart);
    lines.push(fields.map((field) => ({ ...field, inCode })));
  }
  return lines.flat();
}

function parseInlineFields(note: Note): readonly InlineField[] {
  if (!FIELD_PREFILTER.test(note.text)) return NO_FIELDS;
  const listFields = getListItems(note).flatMap((item) =>
    item.task ? [] : parseListItemFields(getListItemText(note, item), false),
  );
  return listFields.concat(note.derive(parseFieldsOutsideLists).map(withoutPosition));
}

/** Returns the note-level fields in Dataview's order, with those of list items first. Fields of tasks are excluded. */
export function getInlineFields(note: Note): readonly InlineField[] {
  return note.derive(parseInlineFields);
}

/** Returns all `key:: value` fields in `note`, including those of tasks and those in code. Emoji dates are excluded. */
export function findLocatedFields(note: Note): LocatedField[] {
  if (!note.text.includes('::')) return [];
  const itemFields = getListItems(note).flatMap(({ task, start, end }) => {
    const textStart = task?.start ?? start;
    const text = note.text.slice(textStart, end).replaceAll('\n', ' ');
    if (!text.includes('::')) return [];
    const bracketed = parseBracketedFields(text, textStart);
    const allowsLineField = bracketed.length === 0 && !task && findEmojiDates(text).length === 0;
    const fields = allowsLineField ? parseLineField(text, textStart) : bracketed;
    return fields.map((field): LocatedField => ({ ...field, location: task ? 'task' : 'item' }));
  });
  const lineFields = note
    .derive(parseFieldsOutsideLists)
    .map((field): LocatedField => ({ ...field, location: 'line' }));
  return [...itemFields, ...lineFields];
}
