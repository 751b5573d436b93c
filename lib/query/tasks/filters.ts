// The Tasks plugin's filters. Each is one line, or one operand of a Boolean combination.
import { foldName } from '../../core/paths.ts';
import { PRIORITIES } from '../../formats/plugins/task-fields.ts';
import { parseDayRange, type DayRange } from './date-ranges.ts';
import { isValidDay } from './days.ts';
import { DATE_FIELDS, PATH_COMPONENT_GETTERS, getHappensDays, type PluginTask } from './plugin-task.ts';
import { isClosedStatus, STATUS_TYPES } from '../../formats/plugins/task-rules.ts';
import type { TaskScope } from './scope.ts';
import { createInstructionError, warnAboutIgnoredText, type ParseContext } from './source.ts';

export type TaskFilter = (task: PluginTask, scope: TaskScope) => boolean;

/** A filter such as `path includes Books`. `field` is in lower case, and `searchText` ends the filter. */
export interface TextFilter {
  field: string;
  searchText: string;
  isRegex: boolean;
  isNegated: boolean;
}

type DaysGetter = (task: PluginTask) => (string | undefined)[];

export function negateFilter(filter: TaskFilter): TaskFilter {
  return (task, scope) => !filter(task, scope);
}

/** Returns table entries that map `phrase` to `filter`, and `negatedPhrase` to its negation. */
function defineOppositeFilters(phrase: string, negatedPhrase: string, filter: TaskFilter): [string, TaskFilter][] {
  return [
    [phrase, filter],
    [negatedPhrase, negateFilter(filter)],
  ];
}

const DAYS_GETTERS = new Map<string, DaysGetter>([
  ...DATE_FIELDS.map((name): [string, DaysGetter] => [name, ({ fields }) => [fields[name]]]),
  ['happens', getHappensDays],
]);

const FILTERS_BY_PHRASE = new Map<string, TaskFilter>([
  ...defineOppositeFilters('done', 'not done', ({ status }) => isClosedStatus(status)),
  ...defineOppositeFilters(
    'is recurring',
    'is not recurring',
    (task, scope) => scope.getRecurrenceText(task) !== undefined,
  ),
  ...defineOppositeFilters('is blocked', 'is not blocked', (task, scope) => scope.isBlocked(task)),
  ...defineOppositeFilters('is blocking', 'is not blocking', (task, scope) => scope.isBlocking(task)),
  ...defineOppositeFilters('has id', 'no id', ({ fields }) => fields.id !== undefined),
  ...defineOppositeFilters('has depends on', 'no depends on', ({ dependsOn }) => dependsOn.length > 0),
  ...defineOppositeFilters('has tags', 'no tags', ({ tags }) => tags.length > 0),
  ...defineOppositeFilters('has tag', 'no tag', ({ tags }) => tags.length > 0),
  ...[...DAYS_GETTERS].flatMap(([name, getDays]) =>
    defineOppositeFilters(`has ${name} date`, `no ${name} date`, (task) =>
      getDays(task).some((day) => day !== undefined),
    ),
  ),
  ...DATE_FIELDS.map((name): [string, TaskFilter] => [
    `${name} date is invalid`,
    ({ fields }) => fields[name] !== undefined && !isValidDay(fields[name]),
  ]),
  ['exclude sub-items', ({ isSubItem }) => !isSubItem],
]);

/** Returns the strings that each text filter searches. The filter passes if any of them matches. */
const TEXT_GETTERS: Record<string, (task: PluginTask, scope: TaskScope) => string[]> = {
  description: ({ description }) => [description],
  heading: ({ heading = '' }) => [heading],
  'status.name': ({ status }) => [status.name],
  id: ({ fields }) => [fields.id ?? ''],
  recurrence: (task, scope) => [scope.getRecurrenceText(task) ?? ''],
  tag: ({ tags }) => tags,
  tags: ({ tags }) => tags,
  path: ({ path }) => [path],
  root: ({ path }) => [PATH_COMPONENT_GETTERS.root(path)],
  folder: ({ path }) => [PATH_COMPONENT_GETTERS.folder(path)],
  filename: ({ path }) => [PATH_COMPONENT_GETTERS.filename(path)],
};

const DAY_PREDICATES: Record<string, (day: string, range: DayRange) => boolean> = {
  'or before': (day, { last }) => day <= last,
  'or after': (day, { first }) => day >= first,
  before: (day, { first }) => day < first,
  after: (day, { last }) => day > last,
  within: (day, { first, last }) => day >= first && day <= last,
};

/** `rankDifference` is the number of levels by which the task's priority is below the filter's. */
const PRIORITY_PREDICATES: Record<string, (rankDifference: number) => boolean> = {
  above: (rankDifference) => rankDifference < 0,
  below: (rankDifference) => rankDifference > 0,
  not: (rankDifference) => rankDifference !== 0,
  is: (rankDifference) => rankDifference === 0,
};

function parseRegexLiteral(line: string, literal: string): RegExp {
  const [, source, flags] = /^\/(.+)\/([^/]*)$/.exec(literal) ?? [];
  if (source === undefined)
    throw createInstructionError(line, 'requires a regular expression between slashes, such as /^call/i.');
  try {
    return new RegExp(source, flags);
  } catch {
    throw createInstructionError(line, 'has an invalid regular expression. Check its brackets and flags.');
  }
}

function buildTextFilter(line: string, { field, searchText, isRegex, isNegated }: TextFilter): TaskFilter | undefined {
  const getTexts = TEXT_GETTERS[field];
  if (getTexts === undefined) return undefined;
  const pattern = isRegex ? parseRegexLiteral(line, searchText) : undefined;
  const foldedSearchText = foldName(searchText);
  const matchesText = (text: string): boolean =>
    pattern ? text.search(pattern) >= 0 : foldName(text).includes(foldedSearchText);
  const filter: TaskFilter = (task, scope) => getTexts(task, scope).some(matchesText);
  return isNegated ? negateFilter(filter) : filter;
}

function buildDateFilter(match: string[], context: ParseContext): TaskFilter | undefined {
  const [line = '', rawName = '', keyword = '', date = ''] = match;
  const name = rawName.toLowerCase().replace('starts', 'start');
  const getDays = DAYS_GETTERS.get(name);
  const predicate = DAY_PREDICATES[/(?:or )?(?:before|after)/.exec(keyword.toLowerCase())?.[0] ?? 'within'];
  if (getDays === undefined || predicate === undefined) return undefined;
  if (/<%.*%>/.test(date))
    throw createInstructionError(line, 'contains Templater code, which is never executed. Use a literal date.');
  // In `due in two weeks`, the keyword `in` is part of the date.
  const range = parseDayRange(date.trim(), context.now) ?? parseDayRange(keyword + date, context.now);
  if (range === undefined)
    throw createInstructionError(
      line,
      'has no valid date. Use one such as 2031-03-02, today, next monday, this week or 2031-W10.',
    );
  const { first, last, ignoredText = '' } = range;
  warnAboutIgnoredText(
    context,
    line,
    ignoredText,
    `The date was parsed as ${first === last ? first : `${first} to ${last}`}.`,
  );
  // As in the plugin, a task without a start date matches every `starts` filter.
  return (task) =>
    getDays(task).some((day) => (day === undefined ? name === 'start' : isValidDay(day) && predicate(day, range)));
}

function buildPriorityFilter([line = '', relation = 'is', level = '']: string[]): TaskFilter | undefined {
  const rank = PRIORITIES.findIndex((priority) => priority === level.toLowerCase());
  if (rank < 0) throw createInstructionError(line, `has an unknown priority. Use one of ${PRIORITIES.join(', ')}.`);
  const predicate = PRIORITY_PREDICATES[relation.toLowerCase()];
  return predicate && (({ priority }) => predicate(PRIORITIES.indexOf(priority) - rank));
}

function buildStatusTypeFilter([line = '', negation, rawType = '']: string[]): TaskFilter {
  const type = STATUS_TYPES.find((candidate) => candidate === rawType.toUpperCase());
  if (type === undefined)
    throw createInstructionError(line, `has an unknown status type. Use one of ${STATUS_TYPES.join(', ')}.`);
  const filter: TaskFilter = ({ status }) => status.type === type;
  return negation === undefined ? filter : negateFilter(filter);
}

const TEXT_OPERATORS = 'includes?|do(?:es)? not include|regex matches|regex does not match';
const TEXT_FILTER_PATTERN = new RegExp(`^(${Object.keys(TEXT_GETTERS).join('|')}) (${TEXT_OPERATORS}) (.*)$`, 'i');
const DATE_FILTER_PATTERN =
  /^(due|scheduled|starts|created|done|cancelled|happens) ((?:(?:on|in) or )?(?:before|after) |on |in )?(.*)$/i;
const FILTER_SYNTAXES: {
  pattern: RegExp;
  build: (match: string[], context: ParseContext) => TaskFilter | undefined;
}[] = [
  { pattern: DATE_FILTER_PATTERN, build: buildDateFilter },
  { pattern: /^priority(?:\s+is)?(?:\s+(above|below|not))?\s+(\S+)$/i, build: buildPriorityFilter },
  { pattern: /^status\.type is (not )?(\S+)$/i, build: buildStatusTypeFilter },
];

export function rejectFunctionInstruction(line: string): void {
  const [instruction] = /^(?:filter|sort|group|view columns) by function\b/i.exec(line) ?? [];
  if (instruction !== undefined)
    throw createInstructionError(
      line,
      `is not supported: "${instruction}" is JavaScript, which is never executed. Use the built-in instructions.`,
    );
}

export function parseTextFilter(line: string): TextFilter | undefined {
  const [, field, operator = '', searchText = ''] = TEXT_FILTER_PATTERN.exec(line) ?? [];
  if (field === undefined) return undefined;
  return {
    field: field.toLowerCase(),
    searchText,
    isRegex: /^regex/i.test(operator),
    isNegated: / not /i.test(operator),
  };
}

export function parseTaskFilter(line: string, context: ParseContext): TaskFilter {
  rejectFunctionInstruction(line);
  const textFilter = parseTextFilter(line);
  const simpleFilter = textFilter ? buildTextFilter(line, textFilter) : FILTERS_BY_PHRASE.get(line.toLowerCase());
  if (simpleFilter) return simpleFilter;
  for (const { pattern, build } of FILTER_SYNTAXES) {
    const match = pattern.exec(line);
    const filter = match && build(match, context);
    if (filter) return filter;
  }
  throw createInstructionError(
    line,
    'is not recognized. Write one instruction per line, such as "not done", "due before tomorrow", "tags include #home", "(…) OR (…)", "sort by due" or "limit 10".',
  );
}
