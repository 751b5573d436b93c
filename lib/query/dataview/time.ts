// Parses and formats Dataview's dates and durations, which are Luxon objects.
import type { DurationUnit } from 'luxon';
import { DATE_SYNTAX, DURATION_PART_SYNTAX, DURATION_SYNTAX } from '../../formats/plugins/field-values.ts';
import { ExpressionError } from '../values/limits.ts';
import { DateTime, Duration } from './values.ts';

const DATE_PATTERN = new RegExp(`^${DATE_SYNTAX}$`);
const DATE_PARTS_PATTERN = /^(\d+)-(\d+)-?(\d*)T?(\d*):?(\d*):?(\d*)\.?(\d*)(?:(Z)|([+-].+)|\[(.+)\])?$/;
const DURATION_PATTERN = new RegExp(`^${DURATION_SYNTAX}$`);
const DURATION_PART_PATTERN = new RegExp(DURATION_PART_SYNTAX, 'g');
/** Maps the prefix that all forms of a unit share to the unit. `mo` must precede `m`. */
const UNITS_BY_PREFIX = {
  y: 'years',
  mo: 'months',
  w: 'weeks',
  d: 'days',
  h: 'hours',
  m: 'minutes',
  s: 'seconds',
} as const;

type NamedDate = [name: string, resolve: (now: DateTime) => DateTime];

export const NAMED_DATES = new Map<string, NamedDate[1]>([
  ['now', (now) => now],
  ['today', (now) => now.startOf('day')],
  ['yesterday', (now) => now.startOf('day').minus({ days: 1 })],
  ['tomorrow', (now) => now.startOf('day').plus({ days: 1 })],
  ...(['week', 'month', 'year'] as const).flatMap((unit): NamedDate[] => [
    [`so${unit.charAt(0)}`, (now) => now.startOf(unit)],
    [`start-of-${unit}`, (now) => now.startOf(unit)],
    [`eo${unit.charAt(0)}`, (now) => now.endOf(unit)],
    [`end-of-${unit}`, (now) => now.endOf(unit)],
  ]),
]);

/** Returns null if `text` is not in the date syntax, or is not a valid date. */
export function parseDataviewDate(text: string): DateTime | null {
  const parts = DATE_PATTERN.test(text) ? DATE_PARTS_PATTERN.exec(text) : null;
  if (parts === null) return null;
  const [year, month, day, hour, minute, second, millisecond] = parts
    .slice(1, 8)
    .map((digits) => (digits === '' ? undefined : Number(digits)));
  const [utc, offset, zoneName] = parts.slice(8);
  const zone = (utc ?? offset) ? `UTC${offset ?? ''}` : zoneName;
  const date = DateTime.fromObject({ year, month, day, hour, minute, second, millisecond }, { zone });
  return date.isValid ? date : null;
}

/** Returns the date in a `name` such as `2031-03-02 Walk` or `20310302`, or null. */
export function findDayInName(name: string): DateTime | null {
  const parts = /(\d{4})-(\d\d)-(\d\d)/.exec(name) ?? /(\d{4})(\d\d)(\d\d)/.exec(name);
  return parts && parseDataviewDate(parts.slice(1).join('-'));
}

export function parseDataviewDuration(text: string): Duration | null {
  if (!DURATION_PATTERN.test(text)) return null;
  const amounts: Partial<Record<DurationUnit, number>> = {};
  for (const [, amount, unitText = ''] of text.matchAll(DURATION_PART_PATTERN)) {
    const unit = Object.entries(UNITS_BY_PREFIX).find(([prefix]) => unitText.startsWith(prefix))?.[1] ?? 'seconds';
    if (Math.abs(Number(amount)) > Number.MAX_SAFE_INTEGER) return null;
    amounts[unit] = (amounts[unit] ?? 0) + Number(amount);
  }
  return Duration.fromObject(amounts);
}

/** Converts `duration` to the largest possible units: 90 minutes becomes 1 hour, 30 minutes. */
export function normalizeDuration(duration: Duration): Duration {
  return duration.shiftToAll().normalize();
}

export function requireValidDate(date: DateTime): DateTime {
  if (date.isValid && Number.isFinite(date.toMillis())) return date;
  throw new ExpressionError('the resulting date is out of range');
}

export function hasTime({ hour, minute, second }: DateTime): boolean {
  return hour !== 0 || minute !== 0 || second !== 0;
}

/** Formats `duration` in words. A zero duration is the empty string, as in Dataview. */
export function formatDataviewDuration(duration: Duration, locale: string): string {
  const amounts = Object.entries(normalizeDuration(duration).toObject()).filter(([, amount]) => amount !== 0);
  return Duration.fromObject(Object.fromEntries(amounts), { locale }).toHuman();
}
