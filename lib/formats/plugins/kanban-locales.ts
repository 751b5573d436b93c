// Detects the language of a board's dates. Kanban writes them in Obsidian's language, which no vault file states.
import QuickLRU from 'quick-lru';
import { getOrCreate } from '../../core/collections.ts';
import { listLocales } from '../../core/dates.ts';
import { loadMoment } from '../../core/lazy-imports.ts';
import { isLocalizedFormat } from '../date-names.ts';

const cachedDays = new QuickLRU<string, Map<string, string>>({ maxSize: 5000 });

/** Returns `value` as `YYYY-MM-DD` if `locale` writes that day exactly so. */
function parseExactDate(value: string, format: string, locale: string): string | undefined {
  const date = loadMoment()(value, format, locale);
  return date.isValid() && date.format(format) === value ? date.locale('en').format('YYYY-MM-DD') : undefined;
}

/** True if `value` may be a date with the names of another language. Otherwise no other locale needs loading. */
export function mayBeForeignDate(value: string, format: string): boolean {
  return isLocalizedFormat(format) && /\p{Nd}/u.test(value) && parseExactDate(value, format, 'en') === undefined;
}

/** Maps each locale that writes some day as `value` to that day. */
export function parseDateByLocale(value: string, format: string): ReadonlyMap<string, string> {
  return getOrCreate(cachedDays, `${format}\n${value}`, () => {
    const entries = listLocales().flatMap((locale): [string, string][] => {
      const day = parseExactDate(value.normalize(), format, locale);
      return day === undefined ? [] : [[locale, day]];
    });
    return new Map(entries);
  });
}

/** Returns one locale for each language that writes the most of `values`. English wins a tie. */
export function detectDateLocales(values: readonly string[], format: string): string[] {
  if (!values.some((value) => mayBeForeignDate(value, format))) return ['en'];
  const locales = listLocales().sort();
  const counts = locales.map((locale) => values.filter((value) => parseDateByLocale(value, format).has(locale)).length);
  const maxCount = Math.max(...counts);
  const bestLocales = locales.filter((_locale, index) => counts[index] === maxCount);
  if (bestLocales.includes('en')) return ['en'];
  return bestLocales.filter((locale) => !bestLocales.some((other) => locale.startsWith(`${other}-`)));
}
