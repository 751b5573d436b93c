// Says which note is that of a day, week, month, quarter or year, for every tool.
import type { Moment } from 'moment';
import { createMoment } from '../../core/dates.ts';
import { createInvalidArgumentError, onVaultError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { compareText, joinPath, withNoteExtension, type VaultPath } from '../../core/paths.ts';
import { isLocalizedFormat } from '../../formats/date-names.ts';
import { readWeekLocale } from '../../obsidian-config/periodic/calendar.ts';
import { inferDailySeries } from '../../obsidian-config/periodic/dated-directories.ts';
import { formatName, getPeriodStart } from '../../obsidian-config/periodic/names.ts';
import { readSeries } from '../../obsidian-config/periodic/providers.ts';
import type { Period, Series } from '../../obsidian-config/periodic/series.ts';
import type { Context } from '../command.ts';
import { selectActiveSeries } from './select-series.ts';
import { readSeriesLocale, SeriesIndex, type Matches } from './series-index.ts';

export type ResolverContext = Pick<Context, 'vault' | 'settings' | 'now'>;

export interface PeriodicNote {
  /** The path of the existing note, or else of a new one. It may be hidden. */
  path: string;
  exists: boolean;
  series: Series;
  /** The requested day. */
  day: Date;
  /** The start of its period, in the locale of the series. */
  date: Moment;
  /** Set if nothing may be written to the note or created at `path`. */
  writeError?: VaultError;
}

const DEFAULT_LOCALE = 'en';
const MAX_RANGE_YEARS = 50;

/** Returns `VAULT_LOCALE` if it is set, else the language that the names of the daily notes show. */
async function detectVaultLocale({ vault, settings }: ResolverContext): Promise<string> {
  if (settings.locale !== DEFAULT_LOCALE) return settings.locale;
  const seriesList = await readSeries(vault, settings, 'daily').catch(onVaultError(() => []));
  const series = seriesList.find(({ format, locale }) => locale === undefined && isLocalizedFormat(format));
  if (series === undefined) return DEFAULT_LOCALE;
  const [locale, ...otherLocales] = (await SeriesIndex.create(vault, series, DEFAULT_LOCALE, false)).languages.current;
  return locale === undefined || otherLocales.length > 0 ? DEFAULT_LOCALE : locale.replace(/-x-week.*/, '');
}

/** Returns the locale in which a template formats dates. */
export async function readVaultLocale(context: ResolverContext): Promise<string> {
  return readWeekLocale(context.vault, await detectVaultLocale(context));
}

function readBaseLocale(context: ResolverContext, period: Period): Promise<string> {
  return period === 'daily' ? Promise.resolve(context.settings.locale) : detectVaultLocale(context);
}

/** Indexes `seriesList`, all of one period. A series without settings is inferred from the notes, as a last resort. */
export async function indexSeries(context: ResolverContext, seriesList: readonly Series[]): Promise<SeriesIndex[]> {
  const { vault, settings } = context;
  const isConfigured = seriesList.some(({ origin }) => origin === 'plugin' || origin === 'core');
  const indexes: SeriesIndex[] = [];
  for (const series of seriesList.filter(({ origin }) => origin !== 'unset' || !isConfigured)) {
    const inferredSeries = series.origin === 'unset' ? inferDailySeries(await vault.snapshot(), series) : [];
    const locale = await readBaseLocale(context, series.period);
    for (const candidate of inferredSeries.length > 0 ? inferredSeries : [series])
      indexes.push(await SeriesIndex.create(vault, candidate, locale, settings.locale !== DEFAULT_LOCALE));
  }
  return indexes;
}

function createAmbiguityError(message: string): VaultError {
  return new VaultError('AMBIGUOUS', message);
}

/** Returns the reason that no note can be created for `day` in `index`, if there is one. */
function findCreationError(index: SeriesIndex, day: Date): VaultError | undefined {
  const { period, source, coversDate } = index.series;
  const paths = [...new Set(index.languages.current.map((locale) => index.getDefaultPath(day, locale)))];
  if (coversDate?.(index.getStart(day)) === false)
    return createInvalidArgumentError(`That date is outside the dates of ${source}. Pass another date.`);
  if (paths.includes(undefined))
    return createInvalidArgumentError(
      `The path of a new ${period} note depends on a counter or an answer of ${source}. Ask the owner to create it in Obsidian.`,
    );
  if (paths.length === 1) return undefined;
  return createAmbiguityError(
    `The names of the ${period} notes fit several languages, so a new one could be ${quoteAll(paths as string[])}. Ask the owner to set VAULT_LOCALE.`,
  );
}

/** Returns the existing notes of `day` in the first of `indexGroups` that has any. */
async function findNotes(
  indexGroups: (readonly SeriesIndex[])[],
  day: Date,
): Promise<Matches & { index?: SeriesIndex }> {
  const results: (Matches & { index: SeriesIndex })[] = [];
  for (const indexes of indexGroups) {
    for (const index of indexes) results.push({ ...(await index.findNotes(day)), index });
    if (results.some(({ paths, isDoubtful }) => paths.length > 0 && !isDoubtful)) break;
  }
  const nonEmptyResults = results.filter(({ paths }) => paths.length > 0);
  const isDoubtful = nonEmptyResults.every((result) => result.isDoubtful);
  const bestResults = nonEmptyResults.filter((result) => isDoubtful || !result.isDoubtful);
  const paths = [...new Set(bestResults.flatMap((result) => result.paths))].sort(compareText);
  return { paths, isDoubtful: isDoubtful && paths.length > 0, index: bestResults[0]?.index };
}

/**
 * Returns the note of `day` among `indexes`. A new note belongs to one of `activeIndexes`. Throws AMBIGUOUS if it is in
 * doubt which existing note that is.
 */
export async function resolveAmongSeries(
  { vault, settings }: ResolverContext,
  indexes: readonly SeriesIndex[],
  day: Date,
  activeIndexes: readonly SeriesIndex[] = selectActiveSeries(indexes, day, settings.daily.folder),
): Promise<PeriodicNote> {
  const otherIndexes = indexes.filter((index) => !activeIndexes.includes(index));
  const {
    paths,
    isDoubtful,
    index = activeIndexes[0] as SeriesIndex,
  } = await findNotes([activeIndexes, otherIndexes], day);
  const { series } = index;
  const { period } = series;
  const [existingPath, ...otherPaths] = paths;
  const defaultPath = index.getDefaultPath(day) ?? series.directory;
  if (otherPaths.length > 0)
    throw createAmbiguityError(
      `Several notes may be the ${period} note of that date: ${quoteAll(paths)}. Pass the path of one to obsidian_read_note or obsidian_update_note.`,
    );
  if (isDoubtful && vault.isHidden(defaultPath))
    return { path: defaultPath, exists: false, series, day, date: index.getStart(day) };
  if (isDoubtful)
    throw createAmbiguityError(
      `${quoteAll(paths)} has that date, but may not be its ${period} note. If it is, pass its path to obsidian_read_note or obsidian_update_note. Otherwise create a note in the Inbox, and move it to ${quote(defaultPath)}.`,
    );
  const note = {
    path: existingPath ?? defaultPath,
    exists: existingPath !== undefined,
    series,
    day,
    date: index.getStart(day),
  };
  if (activeIndexes.length === 1)
    return { ...note, writeError: note.exists ? undefined : findCreationError(index, day) };
  const candidates = activeIndexes.map((candidate) => candidate.getDefaultPath(day) ?? candidate.series.directory);
  const setting = period === 'daily' ? ', or ask the owner to choose a directory with DAILY_NOTE_FOLDER' : '';
  const message = `This vault keeps ${period} notes in several directories, so that date's could be ${quoteAll(candidates.filter((path) => !vault.isHidden(path)))}. Pass the path of one to obsidian_update_note or as the destination of obsidian_move_section${setting}.`;
  return { ...note, writeError: createAmbiguityError(message) };
}

/** Returns the note of `day` without a scan of the vault, if the settings allow only one path and it exists. */
async function findAtDefaultPath(
  context: ResolverContext,
  [series, ...otherSeries]: readonly Series[],
  day: Date,
): Promise<PeriodicNote | undefined> {
  const { vault } = context;
  if (!series || otherSeries.length > 0 || series.origin === 'unset' || isLocalizedFormat(series.format))
    return undefined;
  const locale = series.locale ?? (await readBaseLocale(context, series.period));
  const date = getPeriodStart(series, day, await readSeriesLocale(vault, series, locale));
  const name = formatName(series, date);
  if (name === undefined) return undefined;
  const path = withNoteExtension(joinPath(series.directory, name));
  if (vault.isHidden(path)) return { path, exists: false, series, day, date };
  return (await vault.findFileAtPath(path)) && { path, exists: true, series, day, date };
}

/** Returns the note of the `period` that includes `day`. Throws AMBIGUOUS if it is in doubt which one that is. */
export async function resolvePeriodicNote(context: ResolverContext, period: Period, day: Date): Promise<PeriodicNote> {
  const seriesList = await readSeries(context.vault, context.settings, period);
  if (seriesList.length === 0)
    throw createInvalidArgumentError(
      `This vault has no ${period} notes. Enable them in the Periodic Notes plugin, or use the daily note.`,
    );
  return (
    (await findAtDefaultPath(context, seriesList, day)) ??
    resolveAmongSeries(context, await indexSeries(context, seriesList), day)
  );
}

/** Returns the existing daily notes from `firstDay` to `lastDay`, inclusive. A day in doubt gets a warning. */
export async function listDailyNotes(
  context: ResolverContext,
  firstDay: Date,
  lastDay: Date,
): Promise<{ paths: VaultPath[]; warnings: string[] }> {
  if (firstDay > lastDay || lastDay.getFullYear() - firstDay.getFullYear() > MAX_RANGE_YEARS)
    throw createInvalidArgumentError(
      `A date range must start with the earlier day and span at most ${MAX_RANGE_YEARS} years.`,
    );
  const indexes = await indexSeries(context, await readSeries(context.vault, context.settings, 'daily'));
  const paths = new Set<VaultPath>();
  const warnings: string[] = [];
  const addWarning = onVaultError(({ message }) => void warnings.push(message));
  // Iterates at noon, since a daylight saving transition can skip midnight.
  for (const day = createMoment(firstDay, 'en').hour(12); !day.isAfter(lastDay, 'day'); day.add(1, 'day')) {
    const note = await resolveAmongSeries(context, indexes, day.toDate()).catch(addWarning);
    if (note?.exists) paths.add(note.path as VaultPath);
  }
  return { paths: [...paths], warnings };
}
