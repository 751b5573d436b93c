// The values of the Bases language. Objects are Maps, so no expression can access a prototype.
import type { Duration } from 'moment';
import { formatLocalDateTime, formatLocalDate, parseIsoDate } from '../../core/dates.ts';
import { loadMoment } from '../../core/lazy-imports.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { joinWithSizeLimit, checkValueSize, ExpressionError } from '../values/limits.ts';

export type DateValue = { type: 'date'; date: Date; hasTime: boolean };
export type DurationValue = { type: 'duration'; duration: Duration };
/** `text` is the link target with its subpath. `path` is the resolved file, or undefined if unresolved. */
export type LinkValue = { type: 'link'; text: string; display: string | undefined; path: VaultPath | undefined };
/** `isThis` is true for `this`, whose fields are the note's properties instead of the file fields. */
export type FileValue = { type: 'file'; file: VaultFile; isThis?: boolean };
type ObjectValue = { type: 'object'; entries: Map<string, Value> };
type PatternValue = { type: 'regexp'; pattern: RegExp };
type RenderedValue = { type: 'image' | 'icon' | 'html'; text: string };
/** If `isTagList` is true, `contains` also matches nested tags: a list with `a/b` contains `a`. */
export type ListValue = { type: 'list'; items: Value[]; isTagList?: boolean };

type TaggedValue =
  DateValue | DurationValue | LinkValue | FileValue | ObjectValue | PatternValue | RenderedValue | ListValue;
export type Value = null | boolean | number | string | TaggedValue;

export type ValueOfType = { [Kind in TaggedValue as Kind['type']]: Kind } & {
  string: string;
  number: number;
  boolean: boolean;
  null: null;
};
export type TypeName = keyof ValueOfType;

const DURATION_PART_PATTERN =
  /\s*([-+]?\d+(?:\.\d+)?)\s*(ms|[yMwdhms]|years?|months?|weeks?|days?|hours?|minutes?|seconds?|milliseconds?)(?![a-z])/gy;

export function getTypeName(value: Value): TypeName {
  return value === null ? 'null' : typeof value === 'object' ? value.type : (typeof value as TypeName);
}

export function isType<Type extends TypeName>(value: Value | undefined, type: Type): value is ValueOfType[Type] {
  return value !== undefined && getTypeName(value) === type;
}

export function createList(items: Value[]): ListValue {
  checkValueSize(items.length);
  return { type: 'list', items };
}

export function createDate(epochMs: number, hasTime: boolean): DateValue {
  const date = new Date(epochMs);
  if (!(Math.abs(date.getFullYear()) < 100_000)) throw new ExpressionError('the resulting date is out of range');
  return { type: 'date', date, hasTime };
}

export function coerceToDate(value: Value): DateValue | undefined {
  if (isType(value, 'date')) return value;
  const parsed = isType(value, 'string') ? parseIsoDate(value.trim()) : undefined;
  return parsed && { type: 'date', ...parsed };
}

export function coerceToDuration(value: Value): DurationValue | undefined {
  if (isType(value, 'duration')) return value;
  if (!isType(value, 'string')) return undefined;
  const moment = loadMoment();
  if (/^-?P(?=T?\d)[\dYMWDTHS.]+$/.test(value)) return { type: 'duration', duration: moment.duration(value) };
  const parts = [...value.matchAll(DURATION_PART_PATTERN)];
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== value.trimEnd()) return undefined;
  const duration = moment.duration(0);
  for (const [, amount, unit] of parts) duration.add(Number(amount), unit as 'days');
  return { type: 'duration', duration };
}

/** Formats `value` as the language's `toString()` does. */
export function formatBasesValue(value: Value): string {
  if (value === null || typeof value !== 'object') return String(value);
  switch (value.type) {
    case 'date':
      return value.hasTime ? formatLocalDateTime(value.date) : formatLocalDate(value.date);
    case 'duration':
      return value.duration.clone().locale('en').humanize();
    case 'link':
      if (/^[a-z][a-z0-9+.-]*:\/\//i.test(value.text))
        return value.display === undefined ? value.text : `[${value.display}](${value.text})`;
      return `[[${value.text}${value.display === undefined ? '' : `|${value.display}`}]]`;
    case 'file':
      return value.file.path;
    case 'list':
      return joinWithSizeLimit(value.items, ', ', formatBasesValue);
    case 'object':
      return JSON.stringify(toJson(value));
    case 'regexp':
      return String(value.pattern);
    default:
      return value.text;
  }
}

/** Converts `value` for use as a string argument. A link becomes its target, without brackets. */
export function coerceToString(value: Value): string {
  return isType(value, 'link') ? value.text : formatBasesValue(value);
}

/**
 * Converts `value` to JSON data. Lists can share items, so the output can be far larger than the value in memory;
 * `sizeCounter` enforces the size limit.
 */
export function toJson(value: Value, sizeCounter: { size: number } = { size: 0 }): unknown {
  checkValueSize((sizeCounter.size += isType(value, 'string') ? value.length + 1 : 1));
  if (isType(value, 'list')) return value.items.map((item) => toJson(item, sizeCounter));
  if (isType(value, 'object'))
    return Object.fromEntries([...value.entries].map(([key, item]) => [key, toJson(item, sizeCounter)]));
  return typeof value === 'object' && value !== null ? formatBasesValue(value) : value;
}

export function isEmpty(value: Value): boolean {
  if (isType(value, 'list')) return value.items.length === 0;
  if (isType(value, 'object')) return value.entries.size === 0;
  return value === null || value === '';
}

export function isTruthy(value: Value): boolean {
  return isType(value, 'duration') ? value.duration.asMilliseconds() !== 0 : Boolean(value) && !isEmpty(value);
}
