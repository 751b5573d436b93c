// Implements the `group by` instruction.
import { getOrCreate } from '../../core/collections.ts';
import { VaultError } from '../../core/errors.ts';
import { getFileTitle, withoutExtension } from '../../core/paths.ts';
import { PRIORITIES } from '../../formats/plugins/task-fields.ts';
import { isValidDay } from './days.ts';
import { DATE_FIELDS, PATH_COMPONENT_GETTERS, computeUrgency, type PluginTask } from './plugin-task.ts';
import { isClosedStatus, STATUS_TYPES } from '../../formats/plugins/task-rules.ts';
import type { TaskScope } from './scope.ts';
import { compareTaskSortKeys, getEarliestHappensDay, type TaskSortKey } from './sorts.ts';

/** A group heading. A plain string is its own sort key. */
type Heading = string | { name: string; key: TaskSortKey };
/** Returns the headings of `task`, which is listed once under each. */
type HeadingsGetter = (task: PluginTask, scope: TaskScope) => Heading[];

export interface Grouping {
  getHeadings: HeadingsGetter;
  reverse: boolean;
}

export interface TaskGroup {
  /** The group's headings, outermost first. */
  names: string[];
  tasks: PluginTask[];
}

/** A task is repeated for each of its tags, so repeated `group by tags` lines multiply the row count. */
const MAX_REPEATED_ROW_COUNT = 100_000;

function buildDayHeading(field: string, day: string | undefined, scope: TaskScope): Heading {
  if (day === undefined) return { name: `No ${field} date`, key: Infinity };
  if (!isValidDay(day)) return { name: `Invalid ${field} date`, key: -Infinity };
  return { name: `${day} ${scope.getWeekdayName(day)}`, key: Date.parse(day) };
}

function buildPriorityHeading({ priority }: PluginTask): Heading {
  const level = priority === 'none' ? 'normal' : priority;
  return { name: `${level.charAt(0).toUpperCase()}${level.slice(1)} priority`, key: PRIORITIES.indexOf(priority) };
}

function buildUrgencyHeading(task: PluginTask, { today }: TaskScope): Heading {
  const name = computeUrgency(task, today).toFixed(2);
  return { name, key: -Number(name) };
}

function buildBacklinkHeading({ path, heading }: PluginTask): Heading {
  const title = getFileTitle(path);
  if (!heading) return { name: title, key: `[[${title}]]` };
  return { name: `${title} > ${heading}`, key: `[[${title}#${heading}|` };
}

export const HEADINGS_GETTERS = new Map<string, HeadingsGetter>([
  ['status', ({ status }) => [isClosedStatus(status) ? 'Done' : 'Todo']],
  ['status.name', ({ status }) => [status.name]],
  ['status.type', ({ status }) => [{ name: status.type, key: STATUS_TYPES.indexOf(status.type) }]],
  ['id', ({ fields }) => [fields.id ?? '']],
  ...DATE_FIELDS.map((name): [string, HeadingsGetter] => [
    name,
    ({ fields }, scope) => [buildDayHeading(name, fields[name], scope)],
  ]),
  ['happens', (task, scope) => [buildDayHeading('happens', getEarliestHappensDay(task), scope)]],
  ['priority', (task) => [buildPriorityHeading(task)]],
  ['urgency', (task, scope) => [buildUrgencyHeading(task, scope)]],
  ['recurring', (task, scope) => [scope.getRecurrenceText(task) === undefined ? 'Not Recurring' : 'Recurring']],
  ['recurrence', (task, scope) => [scope.getRecurrenceText(task) ?? 'None']],
  ['tags', ({ tags }) => (tags.length > 0 ? [...new Set(tags)] : ['(No tags)'])],
  ['path', ({ path }) => [withoutExtension(path)]],
  ['root', ({ path }) => [PATH_COMPONENT_GETTERS.root(path)]],
  ['folder', ({ path }) => [PATH_COMPONENT_GETTERS.folder(path)]],
  ['filename', ({ path }) => [`[[${getFileTitle(path)}]]`]],
  ['backlink', (task) => [buildBacklinkHeading(task)]],
  ['heading', ({ heading }) => [heading || '(No heading)']],
]);

function splitGroup({ names, tasks }: TaskGroup, { getHeadings, reverse }: Grouping, scope: TaskScope): TaskGroup[] {
  const subgroups = new Map<string, TaskGroup & { key: TaskSortKey }>();
  for (const task of tasks)
    for (const heading of getHeadings(task, scope)) {
      const { name, key } = typeof heading === 'string' ? { name: heading, key: heading } : heading;
      getOrCreate(subgroups, name, () => ({ names: [...names, name], key, tasks: [] })).tasks.push(task);
    }
  const sortedGroups = [...subgroups.values()].sort((first, second) => compareTaskSortKeys(first.key, second.key));
  return reverse ? sortedGroups.reverse() : sortedGroups;
}

/** Applies `groupings` and returns the innermost groups, sorted. Tasks keep their input order within a group. */
export function groupTasks(tasks: PluginTask[], groupings: readonly Grouping[], scope: TaskScope): TaskGroup[] {
  let groups: TaskGroup[] = [{ names: [], tasks }];
  for (const grouping of groupings) {
    let repeatedRowCount = -tasks.length;
    groups = groups.flatMap((group) => {
      const subgroups = splitGroup(group, grouping, scope);
      for (const subgroup of subgroups) repeatedRowCount += subgroup.tasks.length;
      if (repeatedRowCount <= MAX_REPEATED_ROW_COUNT) return subgroups;
      throw new VaultError(
        'TOO_LARGE',
        `Grouping by tags would repeat tasks in more than ${MAX_REPEATED_ROW_COUNT} rows. Add a filter or a limit.`,
      );
    });
  }
  return groups;
}
