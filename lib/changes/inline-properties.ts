// Applies a property update to the names that a note has only as Dataview's inline fields.
import { quote, VaultError } from '../core/errors.ts';
import { createLineCounter } from '../formats/lines.ts';
import { formatLineNumbers } from '../formats/markdown/sections.ts';
import type { Note } from '../formats/note.ts';
import { addFieldLines, createFieldError, editFields, findFieldsNamed } from '../formats/plugins/edit-inline-fields.ts';
import { formatFieldValue, parseFieldValue, splitFieldList } from '../formats/plugins/field-values.ts';
import type { LocatedField } from '../formats/plugins/inline-fields.ts';
import { getValueKey, isListProperty, unionValues } from './property-values.ts';

/** An item of a field's list. Its `source` is written back unchanged. */
interface ListEntry {
  value: unknown;
  source: string;
}

/** True if `note` has `name` as an inline field, and not in its frontmatter. */
export function isInlineProperty(note: Note, name: string): boolean {
  // Obsidian reads its own list properties only in the frontmatter.
  if (isListProperty(name) || findFieldsNamed(note, name).length === 0) return false;
  return !Object.keys(note.properties).some((key) => key.toLowerCase() === name.toLowerCase());
}

function requireSource(note: Note, field: LocatedField, value: unknown): string {
  const source = formatFieldValue(value);
  if (source !== undefined) return source;
  throw createFieldError(note, field, 'its syntax has no objects, nested lists or numbers with an exponent');
}

export function setInlineProperty(note: Note, name: string, value: unknown): Note {
  const fields = findFieldsNamed(note, name);
  // Dataview reads several fields of one name as a list with one item for each.
  const values: unknown = fields.length === 1 ? [value] : value;
  if (Array.isArray(values) && values.length === fields.length)
    return editFields(note, new Map(fields.map((field, index) => [field, requireSource(note, field, values[index])])));
  const getLine = createLineCounter(note.text);
  const lines = formatLineNumbers(fields.map(({ start }) => ({ line: getLine(start) })));
  throw new VaultError(
    'AMBIGUOUS',
    `${quote(note.path)} has ${fields.length} inline fields ${quote(name)}, on lines ${lines}. Set a list with one value for each, pass add_values or remove_values, or edit one with obsidian_update_note.`,
  );
}

export function removeInlineProperty(note: Note, name: string): Note {
  return editFields(note, new Map(findFieldsNamed(note, name).map((field) => [field, undefined])));
}

function parseEntries({ value: source }: LocatedField): ListEntry[] {
  if (source === '') return [];
  const sources = splitFieldList(source);
  // Within a list, text needs quotes.
  if (sources === undefined) return [{ value: source, source: formatFieldValue([source]) ?? source }];
  return sources.map((entry) => ({ value: parseFieldValue(entry, (literal) => literal), source: entry }));
}

function joinEntries(entries: readonly Pick<ListEntry, 'source'>[]): string {
  return entries.map(({ source }) => source).join(', ');
}

/** Throws if `field` looks like a list, such as `a, b`, that Dataview reads as one text. */
function checkIsList(note: Note, field: LocatedField): void {
  if (field.value.includes(',') && splitFieldList(field.value) === undefined)
    throw createFieldError(note, field, 'Dataview reads its unquoted words and commas as one text, not as a list');
}

export function removeInlineValues(note: Note, name: string, values: readonly unknown[]): Note {
  const removedKeys = new Set(values.map((value) => getValueKey(name, value)));
  const fields = findFieldsNamed(note, name);
  const changes = new Map<LocatedField, string | undefined>();
  for (const field of fields) {
    const entries = parseEntries(field);
    const retained = entries.filter(({ value }) => !removedKeys.has(getValueKey(name, value)));
    if (retained.length < entries.length) changes.set(field, joinEntries(retained) || undefined);
    else if (values.length > 0) checkIsList(note, field);
  }
  // Like a property, the field stays when its last value is removed.
  const [firstField] = fields;
  if (firstField && fields.every((field) => changes.has(field) && changes.get(field) === undefined))
    changes.set(firstField, '');
  return editFields(note, changes);
}

export function addInlineValues(note: Note, name: string, values: readonly unknown[]): Note {
  const fields = findFieldsNamed(note, name);
  const existingValues = fields.flatMap(parseEntries).map(({ value }) => value);
  const newValues = unionValues(name, existingValues, values).slice(existingValues.length);
  const field = fields.at(-1);
  if (field === undefined || newValues.length === 0) return note;
  if (fields.length > 1)
    return addFieldLines(
      note,
      field,
      newValues.map((value) => requireSource(note, field, value)),
    );
  checkIsList(note, field);
  const entries = [...parseEntries(field), { source: requireSource(note, field, newValues) }];
  return editFields(note, new Map([[field, joinEntries(entries)]]));
}
