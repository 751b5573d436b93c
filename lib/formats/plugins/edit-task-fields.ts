// Sets and removes the fields of a task, preserving the rest of its text.
import { withoutBlockId } from '../markdown/block-ids.ts';
import { splice } from '../splice.ts';
import {
  ISO_DATE_PATTERN,
  FIELD_NAMES,
  findTaskFields,
  parsePluginTask,
  formatTaskField,
  type FieldName,
  type TaskField,
  type TaskFormat,
} from './task-fields.ts';

export interface FieldStyle {
  /** The format of a newly added field. */
  format: TaskFormat;
  /** True to insert a new field in the Tasks plugin's order, and false to append it. */
  asPlugin: boolean;
}

function removeField(text: string, field: TaskField): string {
  let before = text.slice(0, field.start).trimEnd();
  let after = text.slice(field.end);
  if (field.style === 'dataview') {
    // Remove a comma that separates two fields, but not one that is part of a sentence.
    const comma = /^ *,(?= *(?:[[(] *\w+::|[#^]|$))/.exec(after)?.[0];
    if (comma !== undefined) after = after.slice(comma.length);
    else if (withoutBlockId(after) === '' && /[\])],$/.test(before)) before = before.slice(0, -1);
  }
  if (before === '') return after.trimStart();
  // Fields may be adjacent, but the preceding word must stay separated from the following text.
  const needsSpace = /^[^\s.,;:!?)]/.test(after) && /\s/.test(text.charAt(field.start - 1));
  return before + (needsSpace ? ' ' : '') + after;
}

function replaceFieldValue(text: string, field: TaskField, name: FieldName, value: string): string {
  if (name === 'priority' && field.style === 'emoji')
    return field.value === value ? text : splice(text, [{ ...field, text: formatTaskField(name, value, 'emoji') }]);
  // A Dataview date may be a link or include a time, so only its date part is replaced.
  const day = ISO_DATE_PATTERN.exec(field.value);
  const start = field.valueStart + (day?.index ?? 0);
  return splice(text, [{ start, end: start + (day?.[0] ?? field.value).length, text: value }]);
}

function addField(text: string, name: FieldName, value: string, { format, asPlugin }: FieldStyle): string {
  const fieldText = formatTaskField(name, value, format);
  // With a single space between them, Live Preview would parse two Dataview fields as a reference link.
  const separator = asPlugin && format === 'dataview' ? '  ' : ' ';
  const laterNames: string[] = FIELD_NAMES.slice(FIELD_NAMES.indexOf(name) + 1);
  const fields = asPlugin ? parsePluginTask(text, format).fields : [];
  const lastEarlier = fields.findLastIndex((field) => !laterNames.includes(field.name));
  const following = fields[lastEarlier + 1];
  if (following) return splice(text, [{ start: following.start, end: following.start, text: fieldText + separator }]);
  // A block id must stay last.
  const end = withoutBlockId(text).length;
  if (end === 0) return `${fieldText} ${text}`.trimEnd();
  return splice(text, [{ start: end, end, text: separator + fieldText }]);
}

function editField(
  text: string,
  fields: TaskField[],
  name: FieldName,
  value: string | null,
  style: FieldStyle,
): string {
  const matchingFields = fields
    .filter((field) => field.name === name)
    .sort((first, second) => second.start - first.start);
  if (value === null) return matchingFields.reduce(removeField, text);
  if (matchingFields.length === 0) return addField(text, name, value, style);
  return matchingFields.reduce((editedText, field) => replaceFieldValue(editedText, field, name, value), text);
}

/**
 * Sets the field `name` wherever Tasks or Dataview reads it, keeping its existing format. A null `value` removes it.
 */
export function setTaskField(text: string, name: FieldName, value: string | null, style: FieldStyle): string {
  return editField(text, findTaskFields(text), name, value, style);
}

/** Like `setTaskField`, but changes only fields that the Tasks plugin parses. It treats the rest as the description. */
export function setPluginTaskField(text: string, name: FieldName, value: string | null, format: TaskFormat): string {
  return editField(text, parsePluginTask(text, format).fields, name, value, { format, asPlugin: true });
}
