// Detects the language of a series from the names of its notes, since Obsidian stores its own outside the vault.
import { listLocales } from '../../core/dates.ts';
import { getDateNameMatcher, isLocalizedFormat } from '../../formats/date-names.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { getIdentifyingFormat, listNamedNotes, parseName } from './names.ts';
import type { Series } from './series.ts';

export interface Languages {
  /** The locales that fit the latest notes equally well. The first names a new note. */
  current: string[];
  /** The locales in which an existing note may be named. */
  all: string[];
}

interface NameSample {
  time: number;
  /** The locales that produce the name. */
  locales: string[];
}

/** So many of the latest notes decide the language, so that one stray name does not. */
const RECENT_NOTE_COUNT = 7;

/** Returns the locales among `candidates` that the most of `samples` have. */
function selectCommonestLocales(candidates: readonly string[], samples: readonly NameSample[]): string[] {
  const counts = candidates.map((locale) => samples.filter(({ locales }) => locales.includes(locale)).length);
  const maxCount = Math.max(...counts);
  return candidates.filter((_, index) => counts[index] === maxCount);
}

/** Narrows `locales` to `defaultLocale` if they include it, and otherwise drops the regional variants of a language. */
function narrowLocales(locales: string[], defaultLocale: string): string[] {
  if (locales.includes(defaultLocale)) return [defaultLocale];
  const getLanguage = (locale: string): string => locale.replace(/-.*/, '');
  return locales.filter((locale) => locale === locales.find((other) => getLanguage(other) === getLanguage(locale)));
}

function sampleNames(series: Series, names: readonly string[]): NameSample[] {
  const format = getIdentifyingFormat(series);
  const matchers = listLocales()
    .sort()
    .map((locale) => ({ locale, matcher: getDateNameMatcher(format, locale) }));
  // Names that differ only in a day or month number show the same language.
  const distinctNames = new Map(names.map((name) => [name.replace(/(?<!\p{Nd})\p{Nd}{1,2}(?!\p{Nd})/gu, ''), name]));
  return [...distinctNames.values()].flatMap((name) => {
    const matches = matchers
      .filter(({ matcher }) => matcher.matches(name))
      .flatMap(({ locale }) => {
        const date = parseName(series, name, locale, 2001);
        return date ? { locale, time: date.valueOf() } : [];
      });
    return matches[0] ? { time: matches[0].time, locales: matches.map(({ locale }) => locale) } : [];
  });
}

/** Loads Moment's other locales only if a name in the series does not fit `defaultLocale`. */
export function detectLanguages(snapshot: Snapshot, series: Series, defaultLocale: string): Languages {
  const format = getIdentifyingFormat(series);
  const names = listNamedNotes(snapshot, series).map(({ name }) => name);
  const matcher = getDateNameMatcher(format, defaultLocale);
  const isLocalized = isLocalizedFormat(format);
  // The matcher accepts any ordinal and any script's digits.
  const needsParsing = (name: string): boolean => /o/.test(format) || /[^\P{Nd}0-9]/u.test(name);
  const isForeign = (name: string): boolean =>
    needsParsing(name)
      ? parseName(series, name, defaultLocale, 2001) === undefined
      : isLocalized && !matcher.matches(name);
  const samples = names.some(isForeign) ? sampleNames(series, names) : [];
  if (samples.length === 0) return { current: [defaultLocale], all: [defaultLocale] };

  const locales = [...new Set(samples.flatMap((sample) => sample.locales))].sort();
  const recentSamples = samples.sort((first, second) => second.time - first.time).slice(0, RECENT_NOTE_COUNT);
  const current = narrowLocales(
    selectCommonestLocales(selectCommonestLocales(locales, recentSamples), samples),
    defaultLocale,
  );
  // Only the locales that are needed count, since one word can be different months in two languages.
  const all = [...current];
  for (;;) {
    const uncovered = samples.filter((sample) => !sample.locales.some((locale) => all.includes(locale)));
    if (uncovered.length === 0) return { current, all: [...new Set([...all, defaultLocale])] };
    all.push(...narrowLocales(selectCommonestLocales(locales, uncovered), defaultLocale));
  }
}
