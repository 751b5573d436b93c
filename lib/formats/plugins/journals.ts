// The `{{…}}` variables of the Journals plugin, in paths and in templates.
import type { Moment, unitOfTime } from 'moment';
import { escapeFormat } from '../date-names.ts';

export interface JournalValues {
  journalName: string;
  dateFormat: string;
  unit: 'day' | 'week' | 'month' | 'quarter' | 'year';
  /** The start of the note's period. */
  start: Moment;
  now: Moment;
  noteName?: string;
}

const VARIABLE = /\{\{([^{}]*)\}\}/g;
const EXPRESSION = /^\s*(\w+)\s*((?:(?:[+-]\d+[yqmwdh]?|<\w+=\w+>)\s*)*)(?::(.*?))?\s*$/;
const UNITS = { y: 'year', q: 'quarter', m: 'month', w: 'week', d: 'day', h: 'hour' } as const;

/** For a week, `{{date}}` is the day whose calendar year is always the week's year. */
function getRepresentativeDate({ unit, start }: JournalValues): Moment {
  const localeData = start.localeData();
  return start.clone().add(unit === 'week' ? localeData.firstDayOfYear() - localeData.firstDayOfWeek() : 0, 'day');
}

function getDateVariable(name: string, values: JournalValues): [date: Moment, defaultFormat: string] | undefined {
  const { start, unit, dateFormat, now } = values;
  if (name === 'date') return [getRepresentativeDate(values), dateFormat];
  if (name === 'start_date') return [start.clone(), dateFormat];
  if (name === 'end_date') return [start.clone().endOf(unit), dateFormat];
  if (name === 'current_date') return [now.clone().startOf('day'), 'YYYY-MM-DD'];
  return name === 'time' || name === 'current_time' ? [now.clone(), 'HH:mm'] : undefined;
}

/** Returns the value of the variable with the text `expression`, or undefined if it is not supported. */
export function evaluateJournalVariable(expression: string, values: JournalValues): string | undefined {
  const [, name = '', modifiers = '', format] = EXPRESSION.exec(expression) ?? [];
  if (name === 'journal_name') return values.journalName;
  if (name === 'note_name' || name === 'title') return values.noteName;
  const isWeekOfMonth = name === 'week_of_month';
  const [date, defaultFormat] = getDateVariable(isWeekOfMonth ? 'date' : name, values) ?? [];
  if (date === undefined) return undefined;
  // The plugin applies every offset before any boundary.
  for (const [, amount, unit] of modifiers.matchAll(/([+-]\d+)([yqmwdh])/g))
    date.add(Number(amount), UNITS[unit as keyof typeof UNITS]);
  for (const [, boundary, unit] of modifiers.matchAll(/<(startOf|endOf)=(\w+)>/g)) {
    const isDecade = unit === 'decade';
    if (isDecade) date.year(Math.floor(date.year() / 10) * 10 + (boundary === 'endOf' ? 9 : 0));
    date[boundary as 'startOf' | 'endOf'](isDecade ? 'year' : (unit as unitOfTime.StartOf));
  }
  if (!isWeekOfMonth) return date.format(format ?? defaultFormat);
  // An offset without a unit applies to the number.
  const offset = Number(/[+-]\d+(?!\w)/.exec(modifiers)?.[0] ?? 0);
  const week = date.diff(date.clone().startOf('month').startOf('week'), 'week') + 1 + offset;
  return format === 'o' ? date.localeData().ordinal(week) : String(week);
}

/** The variables that depend on other notes. */
const CROSS_NOTE_VARIABLES = ['journal_link', 'line_of_year', 'random_line'];

/** Returns the first variable of `text` that depends on other notes, or is one of a journal's own `variableNames`. */
export function findUnsupportedJournalVariable(text: string, variableNames: readonly string[]): string | undefined {
  return [...text.matchAll(VARIABLE)].find(([, expression = '']) => {
    const [name = ''] = expression.trim().split(/[\s(:<+-]/, 1);
    return CROSS_NOTE_VARIABLES.includes(name) || variableNames.includes(name);
  })?.[0];
}

/** Substitutes the variables of the path `template`. Returns undefined if one of them is not supported. */
export function renderJournalPath(template: string, values: JournalValues): string | undefined {
  const parts = template
    .split(VARIABLE)
    .map((part, index) => (index % 2 === 0 ? part : evaluateJournalVariable(part, values)));
  return parts.includes(undefined) ? undefined : parts.join('');
}

/** Returns a Moment format with the structure of the path `template`. It ignores offsets and boundaries. */
export function convertJournalPathToFormat(template: string, journalName: string, dateFormat: string): string {
  const convertVariable = (expression: string): string => {
    const [, name = '', , format] = EXPRESSION.exec(expression) ?? [];
    if (name === 'journal_name') return escapeFormat(journalName);
    // `Q` stands for any number.
    return /^(?:start_|end_)?date$/.test(name) ? (format ?? dateFormat) : 'Q';
  };
  return template
    .split(VARIABLE)
    .map((part, index) => (index % 2 === 0 ? escapeFormat(part) : convertVariable(part)))
    .join('');
}
