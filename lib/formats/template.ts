import type { Moment, unitOfTime } from 'moment';
import { createMoment, WEEKDAYS } from '../core/dates.ts';
import type { VaultPath } from '../core/paths.ts';
import { findLineEnd, findLineStart } from './lines.ts';
import { findTemplaterRanges } from './plugins/templater.ts';
import { findRangeAt, type Range } from './splice.ts';
import { TextFile } from './text-file.ts';
import { interpolateYaml, type Substitution } from './yaml/interpolate.ts';
import { findFrontmatter } from './yaml/frontmatter.ts';

export interface TemplateValues {
  title: string;
  /** The note's date, with the current time of day. */
  date: Moment;
  dateFormat: string;
  timeFormat: string;
  /** The format of `{{yesterday}}` and `{{tomorrow}}`. It is the daily note name format, so that they work as links. */
  dayFormat: string;
  /** The formats of `{{month}}`, `{{quarter}}` and `{{year}}`, which only Periodic Notes substitutes. */
  periodFormats?: Record<(typeof LONG_PERIODS)[number], string>;
  /** Evaluates the text between the braces of a plugin's own variable. Returns undefined for any other text. */
  evaluatePluginVariable?: (expression: string) => string | undefined;
}

const LONG_PERIODS = ['month', 'quarter', 'year'] as const;
const VARIABLE_NAMES = ['title', 'date', 'time', 'yesterday', 'tomorrow', ...WEEKDAYS, ...LONG_PERIODS].join('|');
const STANDARD_EXPRESSION = new RegExp(`^ *(${VARIABLE_NAMES}) *(?:([+-]\\d+)([yqmwdhs]))? *(?::(.+))?$`, 'i');
const VARIABLE = /\{\{([^{}\n]+)\}\}/g;
/** The variables of Journals and Notebook Navigator that take a format. */
const PLUGIN_VARIABLE_NAMES = 'start_date|end_date|current_date|current_time|today|now';

const SAMPLE_DATE = new Date(2001, 1, 3);
const MAX_SAMPLE_PASS_COUNT = 4;
/** The first pattern substitutes nested variables from the inside, and the second from the left. */
const SAMPLE_VARIABLES = [String.raw`[^{}\n]+`, String.raw`.{1,500}?`].map(
  (format) =>
    new RegExp(
      String.raw`\{\{\s*(?:${VARIABLE_NAMES}|${PLUGIN_VARIABLE_NAMES})\s*(?:(?:[+-]\d+[a-z]|<\w+=\w+>)\s*)*(?::(${format}))?\}\}`,
      'gi',
    ),
);

function evaluateVariable(expression: string, values: TemplateValues): string | undefined {
  const [, name, amount, unit = 'd', format] = STANDARD_EXPRESSION.exec(expression) ?? [];
  if (name === undefined) return undefined;
  const variable = name.toLowerCase();
  if (variable === 'title') return values.title;
  const date = values.date.clone();
  const period = LONG_PERIODS.find((candidate) => candidate === variable);
  if (period)
    date.startOf(period).set({ hour: values.date.hour(), minute: values.date.minute(), second: values.date.second() });
  if (amount !== undefined) date.add(Number(amount), (unit === 'q' ? 'Q' : unit) as unitOfTime.DurationConstructor);
  if (period) return values.periodFormats && date.format(format?.trim() ?? values.periodFormats[period]);
  if (variable === 'date' || variable === 'time') return date.format(format?.trim() ?? values[`${variable}Format`]);
  const weekday = WEEKDAYS.indexOf(variable);
  if (weekday >= 0) date.weekday((weekday - date.localeData().firstDayOfWeek() + 7) % 7);
  else date.add(variable === 'tomorrow' ? 1 : -1, 'day');
  return date.format(format?.trim() ?? values.dayFormat);
}

function findTemplaterLines(text: string): Range[] {
  const lines: Range[] = [];
  for (const { start, end } of findTemplaterRanges(text)) {
    const last = lines.at(-1);
    if (last === undefined || last.end < start)
      lines.push({ start: findLineStart(text, start), end: findLineEnd(text, end) });
    else if (last.end < end) last.end = findLineEnd(text, end);
  }
  return lines;
}

/**
 * Returns the texts that `template` becomes in each pass of variable substitution, on a fixed date. Obsidian and its
 * plugins substitute in several passes and accept braces in a format, so this accepts more than `renderTemplate`.
 */
export function renderSamples(template: string): string[] {
  const samples: string[] = [];
  for (const pattern of SAMPLE_VARIABLES) {
    let text = template;
    for (let pass = 0; pass < MAX_SAMPLE_PASS_COUNT; pass++) {
      const rendered = text.replace(pattern, (_variable, format?: string) =>
        createMoment(SAMPLE_DATE, 'en').format(format?.trim() ?? 'YYYY'),
      );
      if (rendered === text) break;
      text = rendered;
      if (!samples.includes(text)) samples.push(text);
    }
  }
  return samples;
}

/** Substitutes Obsidian's `{{…}}` variables in `template`. All other text, including Templater code, is unchanged. */
export function renderTemplate(template: string, values: TemplateValues): string {
  const file = new TextFile('' as VaultPath, { source: template, encoding: 'utf-8' });
  const substitutions = [...file.text.matchAll(VARIABLE)].flatMap((match): Substitution[] => {
    const [, expression = ''] = match;
    const text = values.evaluatePluginVariable?.(expression) ?? evaluateVariable(expression, values);
    const mayBeNumber = !/^ *(?:title|note_name|journal_name|folder)/i.test(expression);
    return text === undefined ? [] : [{ start: match.index, end: match.index + match[0].length, text, mayBeNumber }];
  });
  const { start = 0, end = 0 } = findFrontmatter(file.text) ?? {};
  // Quoting a value that contains a Templater tag would change its code.
  const codeLines = findTemplaterLines(file.text.slice(0, end));
  const isInYamlValue = (substitution: Substitution): boolean =>
    substitution.start < end && !findRangeAt(codeLines, substitution.start);
  const literalSubstitutions = substitutions.filter((substitution) => !isInYamlValue(substitution));
  return file.edited([
    ...interpolateYaml(file.text, start, end, substitutions.filter(isInYamlValue)),
    ...literalSubstitutions,
  ]).source;
}
