// Parses the fields that the Tasks and Dataview plugins store in a task's text.
import { getBlockIdSuffix, withoutBlockId } from '../markdown/block-ids.ts';
import type { Range } from '../splice.ts';

export const TASK_MARKS = { todo: ' ', doing: '/', done: 'x', cancelled: '-' } as const;
export type TaskState = keyof typeof TASK_MARKS;
export type TaskFormat = 'emoji' | 'dataview';

/** From high to low. */
export const PRIORITIES = ['highest', 'high', 'medium', 'none', 'low', 'lowest'] as const;
export type Priority = (typeof PRIORITIES)[number];

const LISTED_FIELDS = ['due', 'scheduled', 'start', 'done', 'priority', 'recurrence'] as const;
export type TaskFields = Partial<Record<(typeof LISTED_FIELDS)[number], string>>;

/** The range covers the entire field, including its emoji or brackets. */
export interface TaskField extends Range {
  name: string;
  value: string;
  valueStart: number;
  style: TaskFormat;
}

const PRIORITY_BY_EMOJI = new Map([
  ['🔺', 'highest'],
  ['⏫', 'high'],
  ['🔼', 'medium'],
  ['🔽', 'low'],
  ['⏬', 'lowest'],
]);
export const ISO_DATE_PATTERN = /\d{4}-\d\d-\d\d/;

/**
 * In the order in which the Tasks plugin writes the fields. It accepts every emoji in `signs`, and writes the first.
 */
const FIELDS = {
  id: { signs: ['🆔'], key: 'id', value: /[\w-]+/ },
  dependsOn: { signs: ['⛔'], key: 'dependsOn', value: /[\w-]+(?: *, *[\w-]+)*/ },
  priority: { signs: [...PRIORITY_BY_EMOJI.keys()], key: 'priority', value: /highest|high|medium|lowest|low/ },
  recurrence: { signs: ['🔁'], key: 'repeat', value: /[a-zA-Z0-9, !]+/ },
  onCompletion: { signs: ['🏁'], key: 'onCompletion', value: /[a-zA-Z]+/ },
  created: { signs: ['➕'], key: 'created', value: ISO_DATE_PATTERN },
  start: { signs: ['🛫'], key: 'start', value: ISO_DATE_PATTERN },
  scheduled: { signs: ['⏳', '⌛'], key: 'scheduled', value: ISO_DATE_PATTERN },
  due: { signs: ['📅', '📆', '🗓'], key: 'due', value: ISO_DATE_PATTERN },
  cancelled: { signs: ['❌'], key: 'cancelled', value: ISO_DATE_PATTERN },
  done: { signs: ['✅'], key: 'completion', value: ISO_DATE_PATTERN },
};
export type FieldName = keyof typeof FIELDS;
export const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

/** Each pattern captures the field, the prefix before its value, and the value. A priority's emoji is its value. */
type FieldPatterns = { name: FieldName; style: TaskFormat; pattern: RegExp }[];

function buildTrailingFieldPatterns(style: TaskFormat, separator: string): FieldPatterns {
  return FIELD_NAMES.map((name) => {
    const { signs, key, value } = FIELDS[name];
    const sign = `[${signs.join('')}]`;
    const emoji = name === 'priority' ? `(()(${sign})\\uFE0F?)` : `((${sign}\\uFE0F?${separator}*)(${value.source}))`;
    const dataview = `(([[(] *${key}:: *)(${value.source}) *[\\])])(?: *,)?`;
    return { name, style, pattern: new RegExp(`${style === 'emoji' ? emoji : dataview}$`, 'u') };
  });
}

/** The Tasks plugin accepts only plain spaces after an emoji, and not the no-break space of pasted text. */
const PLUGIN_PATTERNS = {
  emoji: buildTrailingFieldPatterns('emoji', ' '),
  dataview: buildTrailingFieldPatterns('dataview', ' '),
};
const LISTED_PATTERNS = buildTrailingFieldPatterns('emoji', '\\s');
const DATAVIEW_FIELD = /([[(] *(\w+):: *)([^[\]()]*|\[\[[^[\]]*\]\] *)[\])]/g;
const DATAVIEW_NAMES = new Map(FIELD_NAMES.map((name) => [FIELDS[name].key.toLowerCase(), name]));
const EMOJI_PREFILTER = /[\u231b-\uffff]/;
const TRAILING_TAG = /(?:^|\s)#[^\s#]+$/;
const LINK_OR_CODE = /\[\[[^[\]]*\]\]|\]\([^()]*\)|`[^`]*`/g;
/** The emoji dates that Dataview reads anywhere in a line. */
export const DATAVIEW_DATES = ['created', 'due', 'done', 'scheduled', 'start'] as const;
const UNANCHORED_DATE_PATTERNS = DATAVIEW_DATES.map((name) => ({
  name,
  style: 'emoji' as const,
  pattern: new RegExp(`((${buildEmojiPattern(name)}\\s*)(${ISO_DATE_PATTERN.source}))`, 'u'),
}));
/** The Tasks plugin's tag syntax, which differs slightly from Obsidian's. */
export const PLUGIN_TAG = /(?<=^|\s)#[^ !@#$%^&*(),.?":{}|<>]+/g;
const TRAILING_PLUGIN_TAG = new RegExp(`${PLUGIN_TAG.source}$`);
/** Fields are at the end of the line, so only this many characters are searched for each. */
const MAX_TAIL_LENGTH = 400;
const MAX_FIELD_COUNT = 40;

export function getDefaultTaskState(mark: string): TaskState {
  if (mark === 'x' || mark === 'X') return 'done';
  return mark === '/' ? 'doing' : mark === '-' ? 'cancelled' : 'todo';
}

export function formatTaskField(name: FieldName, value: string, format: TaskFormat): string {
  if (format === 'dataview') return `[${FIELDS[name].key}:: ${value}]`;
  if (name !== 'priority') return `${FIELDS[name].signs[0]} ${value}`;
  return FIELDS.priority.signs.find((sign) => PRIORITY_BY_EMOJI.get(sign) === value) ?? '';
}

/**
 * Returns the text before the list marker in `prefix`, a line up to its `[`. Returns undefined if Tasks would not parse
 * a task.
 */
export function parsePluginTaskIndent(prefix: string): string | undefined {
  return /^([\s>]*)(?:[-*+]|\d+[.)]) +\[$/.exec(prefix)?.[1];
}

/** Returns a regex source that matches the emoji of the fields `names`. */
export function buildEmojiPattern(...names: FieldName[]): string {
  return `(?:${names.flatMap((name) => FIELDS[name].signs).join('|')})\\uFE0F?`;
}

function parseDataviewFields(text: string): TaskField[] {
  return [...text.matchAll(DATAVIEW_FIELD)].map(
    ({ 0: fieldText, 1: prefix = '', 2: key = '', 3: value = '', index }) => ({
      name: DATAVIEW_NAMES.get(key.toLowerCase()) ?? key.toLowerCase(),
      value: value.trim(),
      start: index,
      end: index + fieldText.length,
      valueStart: index + prefix.length,
      style: 'dataview',
    }),
  );
}

/** Returns up to `MAX_TAIL_LENGTH` characters before `end`, without trailing white space, and their start offset. */
function getTailBefore(text: string, end: number): { tail: string; offset: number } {
  const offset = Math.max(end - MAX_TAIL_LENGTH, 0);
  return { tail: text.slice(offset, end).trimEnd(), offset };
}

function findFirstField(tail: string, offset: number, patterns: FieldPatterns): TaskField | undefined {
  for (const { name, style, pattern } of patterns) {
    const match = pattern.exec(tail);
    if (match === null) continue;
    const [, fieldText = '', prefix = '', rawValue = ''] = match;
    const start = offset + match.index;
    const value = PRIORITY_BY_EMOJI.get(rawValue) ?? rawValue.trim();
    return { name, value, start, end: start + fieldText.length, valueStart: start + prefix.length, style };
  }
  return undefined;
}

/**
 * Returns the fields that Tasks or Dataview parses. Dataview's fields and emoji dates match anywhere, other emoji only
 * at the end.
 */
export function findTaskFields(text: string): TaskField[] {
  const fields = text.includes('::') ? parseDataviewFields(text) : [];
  if (!EMOJI_PREFILTER.test(text)) return fields;
  let end = text.length;
  for (let iteration = 0; iteration < MAX_FIELD_COUNT; iteration++) {
    const { tail, offset } = getTailBefore(text, end);
    const emoji = findFirstField(tail, offset, LISTED_PATTERNS);
    const skippedText = TRAILING_TAG.exec(tail)?.[0] ?? getBlockIdSuffix(tail);
    const start =
      emoji?.start ??
      fields.find((field) => field.end === offset + tail.length)?.start ??
      (skippedText ? offset + tail.length - skippedText.length : undefined);
    if (start === undefined) break;
    if (emoji) fields.push(emoji);
    end = start;
  }
  const missing = UNANCHORED_DATE_PATTERNS.filter(({ name }) => !fields.some((field) => field.name === name));
  // Mask links and code, so that an update never rewrites a link target that resembles a date field.
  const prose = text.replace(LINK_OR_CODE, (match) => '_'.repeat(match.length));
  return fields.concat(missing.flatMap((date) => findFirstField(prose, 0, [date]) ?? []));
}

/** Returns the emoji dates in `line`, with Dataview's keys. */
export function findEmojiDates(line: string): { key: string; value: string }[] {
  return UNANCHORED_DATE_PATTERNS.flatMap((date) => {
    const value = findFirstField(line, 0, [date])?.value;
    return value === undefined ? [] : { key: FIELDS[date.name].key, value };
  });
}

/** Returns the ranges of the Tasks plugin's fields in `text`, in either format. */
export function findTaskFieldRanges(text: string): Range[] {
  return findTaskFields(text).filter(({ name }) => Object.hasOwn(FIELDS, name));
}

/**
 * Parses `text` as the Tasks plugin does: from the end, in one `format`. Tags between fields are added to the
 * description.
 */
export function parsePluginTask(text: string, format: TaskFormat): { description: string; fields: TaskField[] } {
  const mayHaveFields = format === 'emoji' ? EMOJI_PREFILTER.test(text) : text.includes('::');
  const fields: TaskField[] = [];
  const tags: string[] = [];
  let end = withoutBlockId(text).length;
  for (let iteration = 0; mayHaveFields && iteration < MAX_FIELD_COUNT; iteration++) {
    const { tail, offset } = getTailBefore(text, end);
    const field = findFirstField(tail, offset, PLUGIN_PATTERNS[format]);
    const tag = field ? null : TRAILING_PLUGIN_TAG.exec(tail);
    if (field) {
      fields.unshift(field);
      end = field.start;
    } else if (tag) {
      tags.unshift(tag[0]);
      end = offset + tag.index;
    } else break;
  }
  return { description: [text.slice(0, end).trim(), ...tags].join(' ').trim(), fields };
}

export function getTaskFieldValues(text: string): TaskFields {
  const allFields = findTaskFields(text);
  const fields: TaskFields = {};
  for (const name of LISTED_FIELDS) {
    const value = allFields.find((field) => field.name === name)?.value;
    if (value === undefined) continue;
    if (name === 'recurrence') fields[name] = value;
    else if (name === 'priority')
      fields[name] = [...PRIORITY_BY_EMOJI.values()].find((level) => level === value.toLowerCase());
    else fields[name] = ISO_DATE_PATTERN.exec(value)?.[0];
  }
  return fields;
}
