// Matches file names against a Moment format. Moment's own parser rejects many formats that mix weeks and months.
import type { Moment } from 'moment';
import QuickLRU from 'quick-lru';
import { getOrCreate } from '../core/collections.ts';
import { createMoment } from '../core/dates.ts';
import { foldName } from '../core/paths.ts';
import { escapeRegExp } from '../core/regexp.ts';

/** The calendar fields that a name states. `month` is zero-based. */
export interface DateFields {
  year?: number;
  month?: number;
  day?: number;
}

const TOKEN =
  /\[[^[]*\]|\\.|LTS?|L{1,4}|l{1,4}|Y{4}|YY?|g{4}|gg|G{4}|GG|DDD[Do]?|[MDQwWd]o|M{1,4}|DD?|d{1,4}|ww?|WW?|./gsu;
const LONG_DATE_TOKEN = /^(?:LTS?|L+|l+)$/;
const NAME_TOKEN = /^(?:M{3,4}|d{2,4})$/;
const ORDINAL_TOKEN = /^\w+o$/;
const FIELD_TOKENS = { year: /^(?:Y+|g{2,4}|G{2,4})$/, month: /^M+$/, day: /^D[Do]?$/ };
const NUMBER_TOKEN = /^(?:Y+|g{2,4}|G{2,4}|[MDwW]+|[dQeEHhkms])$/;
const DIGIT = String.raw`\p{Nd}`;

const nameLists = new Map<string, string[]>();
const matchers = new QuickLRU<string, DateNameMatcher>({ maxSize: 1000 });

function splitFormat(format: string): string[] {
  return format.match(TOKEN) ?? [];
}

export function stripFormatLiterals(format: string): string {
  return format.replace(/\[[^[]*\]|\\./g, '');
}

/** Returns a format that yields `text` for every date. */
export function escapeFormat(text: string): string {
  return text.replace(/[^[\]/]+|[[\]]/g, (part) => (/^[[\]]$/.test(part) ? `\\${part}` : `[${part}]`));
}

/** True if `format` has a month name, a weekday name or an ordinal. */
export function isLocalizedFormat(format: string): boolean {
  return splitFormat(format).some((token) =>
    [LONG_DATE_TOKEN, NAME_TOKEN, ORDINAL_TOKEN].some((kind) => kind.test(token)),
  );
}

/** Returns the case-folded texts of a name token. For months, the index modulo 12 is the month. */
function listNames(token: string, locale: string): string[] {
  return getOrCreate(nameLists, `${locale} ${token}`, () => formatNames(token, locale));
}

function formatNames(token: string, locale: string): string[] {
  const dates = Array.from({ length: 12 }, (_, month) => createMoment(new Date(2001, month, 1), locale));
  if (token.startsWith('d')) return dates.map((date) => foldName(date.format(token)));
  // Some languages inflect a month's name after a day number.
  return [token, `D ${token}`].flatMap((format) =>
    dates.map((date) => foldName(date.format(format).replace(format === token ? '' : /^\S+ /, ''))),
  );
}

function buildTokenPattern(token: string, locale: string | undefined): string {
  if (NAME_TOKEN.test(token) && locale !== undefined) return listNames(token, locale).map(escapeRegExp).join('|');
  if (NAME_TOKEN.test(token) || /^[aA]$/.test(token)) return '[^/]{1,30}';
  if (LONG_DATE_TOKEN.test(token)) return '.{1,60}';
  if (ORDINAL_TOKEN.test(token)) return `[^/${DIGIT}]{0,4}${DIGIT}{1,3}[^/${DIGIT}]{0,6}`;
  if (!NUMBER_TOKEN.test(token)) return escapeRegExp(foldName(token.replace(/^\[(.*)\]$|^\\(.)$/su, '$1$2')));
  return `${DIGIT}{${token.length === 1 || token === 'DDD' ? '1,4' : token === 'DDDD' ? 3 : token.length}}`;
}

class DateNameMatcher {
  readonly #tokens: string[];
  readonly #pattern: RegExp;
  readonly #locale: string | undefined;

  constructor(format: string, locale: string | undefined) {
    const expandToken = (token: string): string[] =>
      locale !== undefined && LONG_DATE_TOKEN.test(token)
        ? splitFormat(
            createMoment(0, locale)
              .localeData()
              .longDateFormat(token as 'L'),
          )
        : [token];
    this.#tokens = splitFormat(format).flatMap(expandToken);
    this.#pattern = new RegExp(
      `^${this.#tokens.map((token) => `(${buildTokenPattern(token, locale)})`).join('')}$`,
      'u',
    );
    this.#locale = locale;
  }

  /** True if `name` has the structure of the format. It may still name no date. */
  matches(name: string): boolean {
    return this.#pattern.test(foldName(name));
  }

  /** Returns the fields that `name` states, or undefined if it does not match. */
  parseFields(name: string): DateFields | undefined {
    const groups = this.#pattern.exec(foldName(name))?.slice(1);
    if (groups === undefined) return undefined;
    const locale = this.#locale ?? 'en';
    const localeData = createMoment(0, locale).localeData();
    const parseField = (field: keyof DateFields): number | undefined => {
      const index = this.#tokens.findLastIndex((token) => FIELD_TOKENS[field].test(token));
      const [token, text = ''] = [this.#tokens[index], groups[index]];
      if (token === undefined) return undefined;
      if (NAME_TOKEN.test(token)) return listNames(token, locale).indexOf(text) % 12;
      const value = Number(/\d+/.exec(localeData.preparse(text))?.[0]);
      if (field === 'year' && token.length === 2) return value + (value > 68 ? 1900 : 2000);
      return field === 'month' ? value - 1 : value;
    };
    return { year: parseField('year'), month: parseField('month'), day: parseField('day') };
  }
}

/** Returns the matcher of `format`. Without `locale`, it accepts any text as the name of a month or weekday. */
export function getDateNameMatcher(format: string, locale?: string): DateNameMatcher {
  return getOrCreate(matchers, `${locale}\n${format}`, () => new DateNameMatcher(format, locale));
}

/** Longer texts come first, so that a year is not taken for two numbers. */
const INFERRED_TOKENS = [
  'YYYY',
  'MMMM',
  'dddd',
  'MMM',
  'ddd',
  'DDDD',
  'Do',
  'YY',
  'MM',
  'DD',
  'ww',
  'WW',
  'dd',
  'M',
  'D',
  'w',
  'W',
  'Q',
];

/** Returns a format that turns the date of both samples into its text, or undefined if there is none. */
export function inferDateFormat(first: [Moment, string], second: [Moment, string]): string | undefined {
  const tokenTexts = INFERRED_TOKENS.map((token) => [token, first[0].format(token), second[0].format(token)] as const);
  let [firstText, secondText] = [first[1], second[1]];
  let format = '';
  let literal = '';
  while (firstText !== '' || secondText !== '') {
    const match = tokenTexts.find(
      ([, firstPart, secondPart]) =>
        firstPart !== secondPart && firstText.startsWith(firstPart) && secondText.startsWith(secondPart),
    );
    if (match === undefined && firstText[0] !== secondText[0]) return undefined;
    if (match) [format, literal] = [format + escapeFormat(literal) + match[0], ''];
    else literal += firstText.charAt(0);
    [firstText, secondText] = [firstText.slice(match?.[1].length ?? 1), secondText.slice(match?.[2].length ?? 1)];
  }
  return format + escapeFormat(literal);
}
