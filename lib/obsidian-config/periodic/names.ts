// Converts between dates and the names of a series. A name is a path below its directory, without the extension.
import type { Moment, unitOfTime } from 'moment';
import { createMoment } from '../../core/dates.ts';
import { foldName, getFileName, isWithin, withoutExtension } from '../../core/paths.ts';
import { getDateNameMatcher, stripFormatLiterals } from '../../formats/date-names.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { PERIOD_DEFAULTS, type Series } from './series.ts';

export function getPeriodStart({ period, format }: Series, day: Date, locale: string): Moment {
  // With ISO week tokens, weeks start on Monday.
  const isIsoWeek = period === 'weekly' && /[GW]/.test(stripFormatLiterals(format));
  const unit: unitOfTime.StartOf = isIsoWeek ? 'isoWeek' : PERIOD_DEFAULTS[period].unit;
  return createMoment(day, locale).startOf(unit);
}

export function formatName(series: Series, date: Moment): string | undefined {
  return series.formatName ? series.formatName(date) : date.format(series.format);
}

/** True if the file name identifies the period. With `YYYY/MM/DD`, it would match a day of every month. */
export function hasYearInFileName({ format }: Series): boolean {
  return /[YGgLl]/.test(getFileName(stripFormatLiterals(format)));
}

/** Returns the end of `name` that identifies its period, wherever the note is below the series' directory. */
export function getIdentifyingName(series: Series, name: string): string {
  const segmentCount = hasYearInFileName(series) ? 1 : series.format.split('/').length;
  return name.split('/').slice(-segmentCount).join('/');
}

/** Returns the format of `getIdentifyingName`. */
export function getIdentifyingFormat(series: Series): string {
  if (!hasYearInFileName(series)) return series.format;
  // A literal may contain the separator.
  return getFileName(series.format.replace(/\[[^[]*\]/g, (literal) => literal.replaceAll('/', ']/[')));
}

/** Returns the start of the period whose identifying name in `locale` is `name`. `defaultYear` completes a name. */
export function parseName(series: Series, name: string, locale: string, defaultYear: number): Moment | undefined {
  const fields = getDateNameMatcher(getIdentifyingFormat(series), locale).parseFields(name);
  if (fields === undefined) return undefined;
  const { year = defaultYear, month, day } = fields;
  const hasName = (date: Moment): boolean =>
    foldName(getIdentifyingName(series, formatName(series, date) ?? '')) === foldName(name);
  const statedDate = getPeriodStart(series, new Date(year, month ?? 0, day ?? 1), locale);
  if (!statedDate.isValid()) return undefined;
  if (hasName(statedDate)) return statedDate;
  if (series.period === 'daily' && month !== undefined && day !== undefined) return undefined;
  // The name counts weeks, quarters or the days of a year.
  const { unit } = PERIOD_DEFAULTS[series.period];
  for (const date = getPeriodStart(series, new Date(year, 0, 1), locale); date.year() <= year; date.add(1, unit))
    if (hasName(date)) return date;
  return undefined;
}

/** Returns the notes in the directory of `series` whose names have the structure of its format, in any language. */
export function listNamedNotes(snapshot: Snapshot, series: Series): { path: string; name: string }[] {
  const matcher = getDateNameMatcher(getIdentifyingFormat(series));
  const directory = foldName(series.directory);
  const segmentCount = getIdentifyingFormat(series).split('/').length;
  return snapshot.files
    .filter(({ path, kind }) => kind === 'note' && isWithin(foldName(path), directory))
    .map(({ path }) => ({ path, name: withoutExtension(path).split('/').slice(-segmentCount).join('/') }))
    .filter(({ name }) => matcher.matches(name));
}
