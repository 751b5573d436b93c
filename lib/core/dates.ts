// Dates are local: the process runs in the vault's time zone.
import type { Moment } from 'moment';
import { createInvalidArgumentError, quote } from './errors.ts';
import { loadMoment, loadMomentLocales } from './lazy-imports.ts';

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;
const RELATIVE_DAYS = new Map([
  ['yesterday', -1],
  ['today', 0],
  ['tomorrow', 1],
]);

/** Parses an ISO 8601 date with an optional time. Returns undefined for other text and for nonexistent dates. */
export function parseIsoDate(text: string): { date: Date; hasTime: boolean } | undefined {
  const [, year, month, day, hour] = ISO_DATE.exec(text) ?? [];
  if (year === undefined) return undefined;
  const noon = new Date(`${year}-${month}-${day}T12:00:00Z`);
  const date = new Date(hour === undefined ? `${text}T00:00:00` : text.replace(' ', 'T'));
  return noon.getUTCDate() === Number(day) && !Number.isNaN(date.getTime())
    ? { date, hasTime: hour !== undefined }
    : undefined;
}

function parseRelativeDay(input: string, now: Date): Date | undefined {
  const dayOffset = RELATIVE_DAYS.get(input.trim().toLowerCase());
  return dayOffset === undefined ? undefined : new Date(now.getFullYear(), now.getMonth(), now.getDate() + dayOffset);
}

/** Returns the start of the day that `input` names: `YYYY-MM-DD`, `today`, `yesterday` or `tomorrow`. */
export function parseDay(argumentName: string, input: string, now: Date): Date {
  const parsed = parseIsoDate(input.trim());
  const day = parsed && !parsed.hasTime ? parsed.date : parseRelativeDay(input, now);
  if (day) return day;
  throw createInvalidArgumentError(
    `${argumentName} ${quote(input)} is not a valid date. Use YYYY-MM-DD, today, yesterday or tomorrow.`,
  );
}

/** Parses `input`, a relative day or an ISO 8601 date or time, to milliseconds since the epoch. */
export function parseTime(argumentName: string, input: string, now: Date): number {
  const time = parseIsoDate(input.trim())?.date ?? parseRelativeDay(input, now);
  if (time) return time.getTime();
  throw createInvalidArgumentError(
    `${argumentName} ${quote(input)} is not a valid time. Use ISO 8601, such as 2031-03-02 or 2031-03-02T09:30:00Z.`,
  );
}

/** Formats `date` as `YYYY-MM-DDTHH:mm:ss` in the local time zone, with ASCII digits in every locale. */
export function formatLocalDateTime(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().replace(/\.\d+Z$/, '');
}

export function formatLocalDate(date: Date): string {
  return formatLocalDateTime(date).replace(/T.*/, '');
}

/** True if Moment has data for `locale` or for its language. */
export function isKnownLocale(locale: string): boolean {
  return /^en(?:[-_]|$)/i.test(locale) || createMoment(new Date(0), locale).locale() !== 'en';
}

export function createMoment(date: Date | number, locale: string): Moment {
  return loadMoment()(date).locale(locale);
}

/** Indexed by Moment's weekday number. */
export const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

/** Loads every locale of Moment, and returns their names. */
export function listLocales(): string[] {
  const moment = loadMoment();
  // Moment warns about each locale that was loaded before.
  moment.suppressDeprecationWarnings = true;
  loadMomentLocales();
  return moment.locales().filter((locale) => !locale.includes('-x-week'));
}

/** Moment's week numbering: the first weekday, and the value that selects the first week of a year. */
export interface WeekRules {
  dow: number;
  doy: number;
}

export function getWeekRules(locale: string): WeekRules {
  const localeData = createMoment(0, locale).localeData();
  return { dow: localeData.firstDayOfWeek(), doy: localeData.firstDayOfYear() };
}

/** Defines a Moment locale with the month and day names of `locale` and the numbering `week`, and returns its name. */
export function defineWeekLocale(locale: string, week: WeekRules): string {
  const moment = loadMoment();
  const parentLocale = createMoment(0, locale).locale();
  const name = `${parentLocale}-x-week${week.dow}-${week.doy}`;
  if (moment.locales().includes(name)) return name;
  // Defining a locale also makes it the default.
  const defaultLocale = moment.locale();
  moment.defineLocale(name, { parentLocale, week });
  moment.locale(defaultLocale);
  return name;
}
