// Parses the date or date range of a filter, from numeric or natural-language text.
import type * as Chrono from 'chrono-node';
import type { Moment, unitOfTime } from 'moment';
import { formatLocalDate } from '../../core/dates.ts';
import { loadMoment, createLazyLoader } from '../../core/lazy-imports.ts';
import { ISO_DATE_PATTERN } from '../../formats/plugins/task-fields.ts';
import { addDays, isValidDay } from './days.ts';

const loadChrono = createLazyLoader<typeof Chrono>('chrono-node/en');

/** An inclusive range of days. */
export interface DayRange {
  first: string;
  last: string;
  /** The text around the dates, which does not affect the range. */
  ignoredText?: string;
}

const PERIOD_OFFSETS: Record<string, number> = { last: -1, this: 0, next: 1 };
const RELATIVE_DAYS = ['yesterday', 'today', 'tomorrow'];
const NUMBERED_PERIODS: { pattern: RegExp; format: string; unit: unitOfTime.StartOf }[] = [
  { pattern: /^\d{4}$/, format: 'YYYY', unit: 'year' },
  { pattern: /^\d{4}-Q\d$/i, format: 'YYYY-[Q]Q', unit: 'quarter' },
  { pattern: /^\d{4}-\d\d$/, format: 'YYYY-MM', unit: 'month' },
  { pattern: /^\d{4}-W\d\d$/i, format: 'GGGG-[W]WW', unit: 'isoWeek' },
];

function getEnclosingPeriod(date: Moment, unit: unitOfTime.StartOf): DayRange | undefined {
  if (!date.isValid()) return undefined;
  return {
    first: formatLocalDate(date.clone().startOf(unit).toDate()),
    last: formatLocalDate(date.clone().endOf(unit).toDate()),
  };
}

function parseNaturalLanguageRange(text: string, now: Date): DayRange | undefined {
  const matches = loadChrono().parse(text, now).slice(0, 2);
  const days = matches.map(({ start }) => formatLocalDate(start.date()));
  const [first, last = first] = days.filter(isValidDay).sort();
  if (first === undefined || last === undefined) return undefined;
  // Chrono parses `monday to friday` as one result with an end, and the plugin uses only its start.
  const ignoredText = matches
    .reduce(
      (rest, { text: matchedText, end }) => rest.replace(matchedText, end ? `to ${formatLocalDate(end.date())}` : ''),
      text,
    )
    .trim();
  return { first, last, ignoredText };
}

/** Parses `text` relative to `now`. As in the plugin, weeks start on Monday regardless of the vault's locale. */
export function parseDayRange(text: string, now: Date): DayRange | undefined {
  const lowerCase = text.toLowerCase();
  const [phrase, offsetKeyword = '', unit] = /(last|this|next) (week|month|quarter|year)/.exec(lowerCase) ?? [];
  if (phrase !== undefined) {
    const period = unit as 'week' | 'month' | 'quarter' | 'year';
    const range = getEnclosingPeriod(
      loadMoment()(now).add(PERIOD_OFFSETS[offsetKeyword], period),
      period === 'week' ? 'isoWeek' : period,
    );
    return range && { ...range, ignoredText: lowerCase.replace(phrase, '').trim() };
  }
  const numberedPeriod = NUMBERED_PERIODS.find(({ pattern }) => pattern.test(text));
  if (numberedPeriod)
    return getEnclosingPeriod(loadMoment()(text.toUpperCase(), numberedPeriod.format, true), numberedPeriod.unit);
  // Handle the most common dates without loading Chrono.
  const relativeDayIndex = RELATIVE_DAYS.indexOf(lowerCase);
  const day = relativeDayIndex < 0 ? text : addDays(formatLocalDate(now), relativeDayIndex - 1);
  if (ISO_DATE_PATTERN.exec(day)?.[0] !== day) return parseNaturalLanguageRange(text, now);
  return isValidDay(day) ? { first: day, last: day } : undefined;
}
