// Sets and removes Dataview's inline fields, preserving the text around them.
import { createInvalidArgumentError, quote, type VaultError } from '../../core/errors.ts';
import { createLineCounter, findLineEnd, findLineStart, findNextLineStart } from '../lines.ts';
import { getBlockIdSuffix } from '../markdown/block-ids.ts';
import type { Tree } from '../markdown/tree.ts';
import type { Note } from '../note.ts';
import { findRangeAt, sortRanges, type Edit, type Range } from '../splice.ts';
import { findLocatedFields, toCanonicalKey, type LocatedField } from './inline-fields.ts';

/** The text of a line before a field that is alone on it: quote markers, a list marker, and emphasis of the key. */
const LINE_PREFIX = /^([ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)[*_~]*$/;

const getTree = (note: Note): Tree => note.scanTree();

/** Returns the fields of `note` itself, in text order: not those of its tasks, nor text in code or maths. */
function findNoteFields(note: Note): LocatedField[] {
  const fields = findLocatedFields(note).filter(({ location, inCode }) => location !== 'task' && !inCode);
  if (fields.length === 0) return [];
  const tree = note.derive(getTree);
  const literalSpans = tree.inline.elements.filter(({ kind }) => kind === 'code' || kind === 'math');
  const isLiteral = (offset: number): boolean =>
    ['fence', 'indented', 'math'].includes(tree.findBlockAt(offset)?.kind ?? '') ||
    findRangeAt(literalSpans, offset) !== undefined;
  // The block id that ends a line is not part of the value, and must stay.
  const withoutId = (field: LocatedField): LocatedField => {
    const idLength = field.isBracketed ? 0 : getBlockIdSuffix(field.value).length;
    return { ...field, end: field.end - idLength, value: field.value.slice(0, field.value.length - idLength).trim() };
  };
  return sortRanges(fields.filter(({ valueStart }) => !isLiteral(valueStart - 1)).map(withoutId));
}

/** Returns the fields of `note` that Dataview knows as `name`. */
export function findFieldsNamed(note: Note, name: string): LocatedField[] {
  const canonicalKey = toCanonicalKey(name);
  return note
    .derive(findNoteFields)
    .filter((field) => (canonicalKey === '' ? field.key === name : field.canonicalKey === canonicalKey));
}

export function createFieldError(note: Note, field: LocatedField, cause: string): VaultError {
  const line = createLineCounter(note.text)(field.start);
  return createInvalidArgumentError(
    `${quote(field.key)} is an inline field on line ${line} of ${quote(note.path)}, and ${cause}. Edit the text with obsidian_update_note.`,
  );
}

function isInTable(note: Note, { start }: LocatedField): boolean {
  return note.derive(getTree).findBlockAt(start)?.kind === 'table';
}

/** Throws if the value of a field without brackets, which extends to the end of its line, includes other markup. */
function checkValueBoundary(note: Note, field: LocatedField): void {
  if (field.isBracketed) return;
  const before = note.text.slice(findLineStart(note.text, field.start), field.start);
  const emphasis = /[*_~=]+$/.exec(before)?.[0];
  const closesEmphasis = emphasis && !note.text.slice(field.start, field.valueStart).includes(emphasis);
  if (closesEmphasis || /%%|-->/.test(field.value) || isInTable(note, field))
    throw createFieldError(note, field, 'its value includes the end of a comment, a table row or emphasis');
}

function buildValueEdit(note: Note, field: LocatedField, value: string): Edit {
  const end = field.isBracketed ? field.end - 1 : field.end;
  const padding = /^[ \t]*/.exec(note.text.slice(field.valueStart, end))?.[0] ?? '';
  const separator = field.value === '' ? padding || ' ' : padding;
  return { start: field.valueStart, end, text: value === '' && !field.isBracketed ? '' : separator + value };
}

/** Returns the range of the line of `field`, and its container markers, if the line has nothing else. */
function findOwnLine(note: Note, field: LocatedField): (Range & { prefix: string }) | undefined {
  const { text } = note;
  const start = findLineStart(text, field.start);
  const prefix = LINE_PREFIX.exec(text.slice(start, field.start))?.[1];
  if (prefix === undefined || text.slice(field.end, findLineEnd(text, field.end)).trim() !== '') return undefined;
  const end = findNextLineStart(text, field.end);
  // Without its first line, the rest of a list item would join another one.
  const item = /[^ \t>]/.test(prefix) ? note.derive(getTree).findBlockAt(field.start)?.parent : undefined;
  return item && item.end > end ? undefined : { start, end, prefix };
}

function buildRemovalEdit(note: Note, field: LocatedField): Edit {
  const ownLine = findOwnLine(note, field);
  if (ownLine) return { start: ownLine.start, end: ownLine.end, text: '' };
  if (!field.isBracketed) throw createFieldError(note, field, 'its line has a block id, a heading or nested text');
  const { text } = note;
  const { start, end } = field;
  const before = text.slice(findLineStart(text, start), start);
  // A comma between two fields is removed with one of them.
  const nextSeparator = /^, *(?=[[(][^[\]()]*::)/.exec(text.slice(end, findLineEnd(text, end)))?.[0];
  if (nextSeparator) return { start, end: end + nextSeparator.length, text: '' };
  if (/[\])], $/.test(before)) return { start: start - ', '.length, end, text: '' };
  if (LINE_PREFIX.test(before)) return { start, end: text[end] === ' ' ? end + 1 : end, text: '' };
  return { start: text[start - 1] === ' ' ? start - 1 : start, end, text: '' };
}

function describeFields(fields: readonly Pick<LocatedField, 'key' | 'value'>[]): string {
  return JSON.stringify(fields.map(({ key, value }) => [key, value]));
}

/** Applies `edits`, and throws unless the fields of the result are exactly `expected`. */
function applyVerified(note: Note, field: LocatedField, edits: Edit[], expected: readonly LocatedField[]): Note {
  // Two adjacent removals may both include the space between them.
  const disjointEdits = sortRanges(edits).map((edit, index, sorted) => ({
    ...edit,
    start: Math.max(edit.start, sorted[index - 1]?.end ?? 0),
  }));
  const after = note.edited(disjointEdits);
  if (describeFields(after.derive(findNoteFields)) === describeFields(expected)) return after;
  throw createFieldError(
    note,
    field,
    'Dataview would misread the result, as with an unpaired bracket or "::" in a value',
  );
}

/** Returns the source text `value` as the position of `field` requires it. Throws if it cannot be written there. */
function escapeValue(note: Note, field: LocatedField, value: string): string {
  if (/[\r\n]|%%|<!--|-->/.test(value))
    throw createFieldError(note, field, 'its value cannot contain a line break or a comment delimiter');
  if (!isInTable(note, field)) return value;
  const escapedValue = value.replace(/\[\[[^[\]]*\]\]/g, (link) => link.replace(/(?<!\\)\|/g, '\\|'));
  if (/(?<!\\)\|/.test(escapedValue))
    throw createFieldError(note, field, 'a "|" in its value would end the table cell');
  return escapedValue;
}

/** Gives each field in `changes` the source text that it maps to, or removes the field if that is undefined. */
export function editFields(note: Note, changes: ReadonlyMap<LocatedField, string | undefined>): Note {
  const edits: Edit[] = [];
  const expected = note.derive(findNoteFields).flatMap((field) => {
    const source = changes.get(field);
    if (!changes.has(field) || source === field.value) return field;
    checkValueBoundary(note, field);
    const value = source === undefined ? undefined : escapeValue(note, field, source);
    edits.push(value === undefined ? buildRemovalEdit(note, field) : buildValueEdit(note, field, value));
    return value === undefined ? [] : { ...field, value };
  });
  const [firstField] = changes.keys();
  return firstField && edits.length > 0 ? applyVerified(note, firstField, edits, expected) : note;
}

/** Adds a line like that of `field` below it for each source text in `sources`. */
export function addFieldLines(note: Note, field: LocatedField, sources: readonly string[]): Note {
  const ownLine = findOwnLine(note, field);
  if (ownLine === undefined)
    throw createFieldError(note, field, 'it is one of several with that name, within other text');
  checkValueBoundary(note, field);
  const values = sources.map((source) => escapeValue(note, field, source));
  const opening = note.text.slice(ownLine.start, field.valueStart);
  const closing = field.isBracketed ? note.text.charAt(field.end - 1) : '';
  const end = findLineEnd(note.text, field.end);
  const text = values.map((value) => `\n${opening} ${value}${closing}`).join('');
  const expected = note
    .derive(findNoteFields)
    .flatMap((other) => (other === field ? [field, ...values.map((value) => ({ ...field, value }))] : other));
  return applyVerified(note, field, [{ start: end, end, text }], expected);
}
