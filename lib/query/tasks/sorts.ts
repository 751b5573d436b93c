// Implements the `sort by` instruction.
import { PRIORITIES } from '../../formats/plugins/task-fields.ts';
import { sortByKeys, type SortDirection } from '../values/operators.ts';
import { isValidDay } from './days.ts';
import { DATE_FIELDS, PATH_COMPONENT_GETTERS, getHappensDays, computeUrgency, type PluginTask } from './plugin-task.ts';
import { isClosedStatus, STATUS_TYPES } from '../../formats/plugins/task-rules.ts';
import type { TaskScope } from './scope.ts';

export type TaskSortKey = number | string;
/** `position` is the number in `sort by tag 2`. */
type SortKeyGetter = (task: PluginTask, scope: TaskScope, position: number) => TaskSortKey | undefined;

export interface TaskSort {
  getKey: SortKeyGetter;
  direction: SortDirection;
  position: number;
}

const collator = new Intl.Collator('en', { numeric: true });

/** Compares two sort keys. A null key sorts last. */
export function compareTaskSortKeys(first: TaskSortKey | null, second: TaskSortKey | null): number {
  if (first === second) return 0;
  if (first === null) return 1;
  if (second === null) return -1;
  if (typeof first === 'number' && typeof second === 'number') return first - second;
  return collator.compare(String(first), String(second));
}

/** Returns the sort key of `day`. An invalid date sorts first. */
function getDaySortKey(day: string | undefined): number | undefined {
  if (day === undefined) return undefined;
  return isValidDay(day) ? Date.parse(day) : -Infinity;
}

export function getEarliestHappensDay(task: PluginTask): string | undefined {
  return getHappensDays(task).filter(isValidDay).sort()[0];
}

/** Removes the link or emphasis markup at the start of `description`, so that it sorts by its displayed text. */
function stripLeadingMarkup(description: string): string {
  let text = description.replace(/^\[\[?([^\]]*)\]\]?/, (_, inner: string) => inner.slice(inner.indexOf('|') + 1));
  for (const markup of [/^\*\*([^*]+)\*\*/, /^\*([^*]+)\*/, /^==([^=]+)==/, /^__([^_]+)__/, /^_([^_]+)_/])
    text = text.replace(markup, '$1');
  return text;
}

/** Computes the plugin's daily random key (TinySimpleHash), so that `limit` selects the same tasks as in Obsidian. */
function computeRandomSortKey({ fullDescription }: PluginTask, { today }: TaskScope): number {
  const codeUnits = `${today} ${fullDescription}`.split('');
  const hash = codeUnits.reduce((sum, codeUnit) => Math.imul(sum ^ codeUnit.charCodeAt(0), 9 ** 9), 9);
  return hash ^ (hash >>> 9);
}

export const SORT_KEY_GETTERS = new Map<string, SortKeyGetter>([
  ['status', ({ status }) => Number(isClosedStatus(status))],
  ['status.name', ({ status }) => status.name],
  ['status.type', ({ status }) => STATUS_TYPES.indexOf(status.type)],
  ['id', ({ fields }) => fields.id ?? ''],
  ...DATE_FIELDS.map((name): [string, SortKeyGetter] => [name, ({ fields }) => getDaySortKey(fields[name])]),
  ['happens', (task) => getDaySortKey(getEarliestHappensDay(task))],
  ['description', ({ description }) => stripLeadingMarkup(description)],
  ['priority', ({ priority }) => PRIORITIES.indexOf(priority)],
  ['urgency', (task, { today }) => -computeUrgency(task, today)],
  ['recurring', (task, scope) => Number(scope.getRecurrenceText(task) === undefined)],
  ['tag', ({ tags }, _, position) => tags[position - 1]],
  ['path', ({ path }) => path],
  ['filename', ({ path }) => PATH_COMPONENT_GETTERS.filename(path)],
  ['heading', ({ heading = '' }) => heading],
  ['random', computeRandomSortKey],
]);

/** The tie-breakers that are applied after the query's `sort by` instructions. */
const DEFAULT_SORTS = ['status.type', 'urgency', 'due', 'priority', 'path'].flatMap((name): TaskSort[] => {
  const getKey = SORT_KEY_GETTERS.get(name);
  return getKey ? [{ getKey, direction: 1, position: 1 }] : [];
});

export function sortTasks(
  tasks: readonly PluginTask[],
  querySorts: readonly TaskSort[],
  scope: TaskScope,
): PluginTask[] {
  const sorts = [...querySorts, ...DEFAULT_SORTS];
  const getSortKeys = (task: PluginTask): (TaskSortKey | null)[] =>
    sorts.map(({ getKey, position }) => getKey(task, scope, position) ?? null);
  const keyedTasks = tasks.map((item) => ({ item, keys: getSortKeys(item) }));
  return sortByKeys(keyedTasks, sorts, (first, second, direction) => compareTaskSortKeys(first, second) * direction);
}
