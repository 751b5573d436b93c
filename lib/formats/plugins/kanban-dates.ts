// Reads and edits the date and time of a Kanban card: `@{2031-03-02}`, `@[[2031-03-02]]` and `@@{14:30}` by default.
import { isMapping } from '../../core/json.ts';
import { loadMoment } from '../../core/lazy-imports.ts';
import { escapeRegExp } from '../../core/regexp.ts';
import { findLineStart } from '../lines.ts';
import { withoutBlockId } from '../markdown/block-ids.ts';
import { splice, type Edit, type Range } from '../splice.ts';
import { detectDateLocales, mayBeForeignDate, parseDateByLocale } from './kanban-locales.ts';
import { parsePluginTask } from './task-fields.ts';

export interface CardDateSettings {
  dateTrigger: string;
  dateFormat: string;
  timeTrigger: string;
  timeFormat: string;
  linksDates: boolean;
  /** The locale of a written date. Default: English. */
  locale?: string;
}

/** The range covers the trigger and the brackets. */
interface CardToken extends Range {
  kind: 'date' | 'time';
  /** The text of the date or time. In a link, it is the note's name or the label. */
  value: string;
  isLink: boolean;
}

export const DEFAULT_CARD_DATE_SETTINGS: CardDateSettings = {
  dateTrigger: '@',
  dateFormat: 'YYYY-MM-DD',
  timeTrigger: '@@',
  timeFormat: 'HH:mm',
  linksDates: false,
};

const TEXT_SETTING_KEYS = {
  dateTrigger: 'date-trigger',
  dateFormat: 'date-format',
  timeTrigger: 'time-trigger',
  timeFormat: 'time-format',
};
const BRACED_VALUE = String.raw`\{([^{}\n]+)\}`;
const LINKED_VALUE = String.raw`\[\[([^[\]\n]+)\]\]|\[([^[\]\n]+)\]\([^()\n]+\)`;

/** Returns the date settings that `rawSettings`, the JSON of the plugin or of one board, defines. */
export function parseCardDateSettings(rawSettings: unknown): Partial<CardDateSettings> {
  if (!isMapping(rawSettings)) return {};
  const textEntries = Object.entries(TEXT_SETTING_KEYS).flatMap(([name, key]): [string, string][] => {
    const value = rawSettings[key];
    return typeof value === 'string' && value !== '' ? [[name, value]] : [];
  });
  const linksDates = rawSettings['link-date-to-daily-note'];
  return { ...Object.fromEntries(textEntries), ...(typeof linksDates === 'boolean' && { linksDates }) };
}

/** Returns `value` as `YYYY-MM-DD`, or undefined if it lacks a part of `format`. Like the plugin, it is lenient. */
function parseDate(value: string, format: string): string | undefined {
  const foreignDays = new Set(mayBeForeignDate(value, format) ? parseDateByLocale(value, format).values() : []);
  // One word can be different months in two languages.
  if (foreignDays.size > 0) return foreignDays.size === 1 ? [...foreignDays][0] : undefined;
  const date = loadMoment()(value, format);
  const isComplete = date.isValid() && !date.parsingFlags().unusedTokens.some((token) => /^[YMD]/.test(token));
  return isComplete ? date.format('YYYY-MM-DD') : undefined;
}

/** Returns the part of the wikilink text `linkText` that `dateFormat` describes, without directories and label. */
function getLinkedDateText(linkText: string, dateFormat: string): string {
  const segments = linkText.replace(/[|#].*/, '').split('/');
  return segments.slice(-dateFormat.split('/').length).join('/');
}

function findTokens(text: string, { dateTrigger, dateFormat, timeTrigger }: CardDateSettings): CardToken[] {
  if (!text.includes(dateTrigger) && !text.includes(timeTrigger)) return [];
  const timePattern = escapeRegExp(timeTrigger) + BRACED_VALUE;
  const datePattern = `${escapeRegExp(dateTrigger)}(?:${BRACED_VALUE}|${LINKED_VALUE})`;
  // The first alternative skips code spans.
  const matches = text.matchAll(new RegExp(`\`[^\`]*\`|${timePattern}|${datePattern}`, 'g'));
  return [...matches].flatMap(({ 0: source, 1: time, 2: date, 3: linkText, 4: label, index }): CardToken | [] => {
    const range = { start: index, end: index + source.length };
    if (time !== undefined) return { ...range, kind: 'time', value: time, isLink: false };
    if (date !== undefined) return { ...range, kind: 'date', value: date, isLink: false };
    const value = linkText === undefined ? label : getLinkedDateText(linkText, dateFormat);
    // A link that names no date is a mention, such as `@[[Ann]]`.
    return value && parseDate(value, dateFormat) ? { ...range, kind: 'date', value, isLink: true } : [];
  });
}

function findDateTokens(text: string, settings: CardDateSettings): CardToken[] {
  return findTokens(text, settings).filter(({ kind }) => kind === 'date');
}

export function hasCardDate(text: string, settings: CardDateSettings): boolean {
  return findDateTokens(text, settings).length > 0;
}

/** Returns the date of the card `text` as `YYYY-MM-DD`, and its time as `HH:mm`. The last of each applies. */
export function parseCardDate(text: string, settings: CardDateSettings): { due?: string; time?: string } {
  const tokens = findTokens(text, settings);
  const dateToken = tokens.findLast(({ kind }) => kind === 'date');
  const timeToken = tokens.findLast(({ kind }) => kind === 'time');
  const due = dateToken && parseDate(dateToken.value, settings.dateFormat);
  if (due === undefined) return {};
  const time = timeToken && loadMoment()(timeToken.value, settings.timeFormat);
  return time?.isValid() ? { due, time: time.format('HH:mm') } : { due };
}

function formatDate(day: string, { dateFormat, locale = 'en' }: CardDateSettings): string {
  return loadMoment()(day, 'YYYY-MM-DD').locale(locale).format(dateFormat);
}

/** Returns the locale in which to write `day` on a board with `cardTexts`, or undefined if they leave that ambiguous. */
export function findBoardLocale(
  cardTexts: readonly string[],
  day: string,
  settings: CardDateSettings,
): string | undefined {
  const values = cardTexts.flatMap((text) => findDateTokens(text, settings)).map(({ value }) => value);
  const locales = detectDateLocales(values, settings.dateFormat);
  const spellings = new Set(locales.map((locale) => formatDate(day, { ...settings, locale })));
  return spellings.size === 1 ? locales[0] : undefined;
}

/** Removes each run of adjacent `tokens` with the space before it, or with the one after it if it starts a line. */
function buildRemovalEdits(text: string, tokens: readonly Range[]): Edit[] {
  const runs: Range[] = [];
  for (const { start, end } of tokens) {
    const lastRun = runs.at(-1);
    if (lastRun && /^ *$/.test(text.slice(lastRun.end, start))) lastRun.end = end;
    else runs.push({ start, end });
  }
  return runs.map(({ start, end }) => {
    const startsLine = text.slice(findLineStart(text, start), start).trim() === '';
    if (startsLine) return { start, end: text[end] === ' ' ? end + 1 : end, text: '' };
    return { start: text[start - 1] === ' ' && !/\w/.test(text.charAt(end)) ? start - 1 : start, end, text: '' };
  });
}

/**
 * Returns the edits that set the existing date of the card `text` to `day`. If `day` is null, they remove its dates
 * and times.
 */
export function buildCardDateEdits(text: string, day: string | null, settings: CardDateSettings): Edit[] {
  if (day === null) return buildRemovalEdits(text, findTokens(text, settings));
  const token = findDateTokens(text, settings).at(-1);
  if (token === undefined) return [];
  const { start, end, value, isLink } = token;
  const dateText = formatDate(day, settings);
  if (!isLink) return [{ start, end, text: `${settings.dateTrigger}{${dateText}}` }];
  const link = text
    .slice(start, end)
    .replaceAll(value, () => dateText)
    .replace(/\]\(.*/, (destination) =>
      destination.replace(encodeURIComponent(value), () => encodeURIComponent(dateText)),
    );
  return [{ start, end, text: link }];
}

/** Adds the date `day` to `line`, the first line of a card, before the fields and block id that must end it. */
export function addCardDate(line: string, day: string, settings: CardDateSettings): string {
  const dateText = formatDate(day, settings);
  const token = settings.dateTrigger + (settings.linksDates ? `[[${dateText}]]` : `{${dateText}}`);
  const fieldStarts = (['emoji', 'dataview'] as const).flatMap((format) =>
    parsePluginTask(line, format).fields.map(({ start }) => start),
  );
  const end = line.slice(0, Math.min(withoutBlockId(line).length, ...fieldStarts)).trimEnd().length;
  return end === 0 ? `${token} ${line}`.trimEnd() : splice(line, [{ start: end, end, text: ` ${token}` }]);
}
