// Recognizes a daily or periodic note in a path argument.
import { parseDay, parseIsoDate } from '../../core/dates.ts';
import { foldName, getFileName, getParentPath, withNoteExtension, withoutExtension } from '../../core/paths.ts';
import { getDateNameMatcher } from '../../formats/date-names.ts';
import { getIdentifyingFormat, getIdentifyingName, hasYearInFileName } from '../../obsidian-config/periodic/names.ts';
import { readSeries } from '../../obsidian-config/periodic/providers.ts';
import { PERIODS, type Period } from '../../obsidian-config/periodic/series.ts';
import {
  indexSeries,
  resolveAmongSeries,
  resolvePeriodicNote,
  type PeriodicNote,
  type ResolverContext,
} from './resolver.ts';
import { selectActiveSeries } from './select-series.ts';

/** `target` is a path without its extension, or a file name that has the year. */
async function resolveSeriesTarget(
  context: ResolverContext,
  period: Period,
  target: string,
): Promise<PeriodicNote | undefined> {
  const { vault, settings, now } = context;
  const isoDay = period === 'daily' ? parseIsoDate(getFileName(target))?.date : undefined;
  const seriesList = await readSeries(vault, settings, period);
  const mayMatch = seriesList.some((series) =>
    getDateNameMatcher(getIdentifyingFormat(series)).matches(getIdentifyingName(series, target)),
  );
  if (!mayMatch && !isoDay) return undefined;
  const indexes = await indexSeries(context, seriesList);
  const directory = foldName(getParentPath(target));
  for (const index of indexes) {
    const { series, languages } = index;
    const day = index.parseName(getIdentifyingName(series, target), now.getFullYear()) ?? isoDay;
    if (day === undefined) continue;
    if (directory === '' && (isoDay || hasYearInFileName(series))) return resolveAmongSeries(context, indexes, day);
    const parents = languages.all.map((locale) => getParentPath(index.getDefaultPath(day, locale) ?? ''));
    const realParent = await vault.checkPath(parents[0] || '.');
    if (![series.directory, realParent, ...parents].map(foldName).includes(directory)) continue;
    // The path chooses among several series in use, each of which has its own note of the day.
    const activeIndexes = selectActiveSeries(indexes, day, settings.daily.folder);
    const excludedIndexes = activeIndexes.includes(index) ? activeIndexes.filter((other) => other !== index) : [];
    return resolveAmongSeries(
      context,
      indexes.filter((other) => !excludedIndexes.includes(other)),
      day,
      [index],
    );
  }
  return undefined;
}

/**
 * Returns the daily or periodic note that `rawPath` names: by its path, its file name, an ISO date, or `today`,
 * `yesterday` or `tomorrow`. Returns undefined for any other note.
 */
export async function resolvePeriodicTarget(
  context: ResolverContext,
  rawPath: string,
): Promise<PeriodicNote | undefined> {
  const { vault, now } = context;
  if (/^(?:today|yesterday|tomorrow)$/i.test(rawPath) && !(await vault.tryFind(rawPath)))
    return resolvePeriodicNote(context, 'daily', parseDay('path', rawPath, now));
  const link = vault.parseLinkArgument(rawPath);
  if (link?.subpath !== undefined || !/\p{Nd}/u.test(rawPath)) return undefined;
  const path = (link?.target ?? rawPath).replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
  for (const period of PERIODS) {
    const note = await resolveSeriesTarget(context, period, withoutExtension(withNoteExtension(path)));
    if (note) return note;
  }
  return undefined;
}
