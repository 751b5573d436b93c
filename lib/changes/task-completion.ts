// Reproduces the edits that the Tasks plugin makes when a task's status changes.
import { createInvalidArgumentError, quote } from '../core/errors.ts';
import { withoutBlockId } from '../formats/markdown/block-ids.ts';
import { setPluginTaskField } from '../formats/plugins/edit-task-fields.ts';
import {
  parsePluginTask,
  buildEmojiPattern,
  getTaskFieldValues,
  TASK_MARKS,
  type TaskState,
} from '../formats/plugins/task-fields.ts';
import { addDays, countDaysBetween, isValidDay } from '../query/tasks/days.ts';
import { toFieldValues, type FieldValues } from '../query/tasks/plugin-task.ts';
import { findNextOccurrence, parseRecurrence } from '../query/tasks/recurrence.ts';
import {
  getCheckboxStatus,
  getPluginStatus,
  STATUS_TYPE_BY_STATE,
  type Status,
  type TaskRules,
} from '../formats/plugins/task-rules.ts';
import { runWithTimeout } from '../core/timeout.ts';
import type { Task } from '../formats/markdown/block-types.ts';
import type { Edit } from '../formats/splice.ts';
import { measureCommonEnds } from './word-diff.ts';

export interface Checkbox {
  mark: string;
  text: string;
}

export interface StatusChange extends Checkbox {
  next?: Checkbox;
  /** True if the task's `onCompletion` field is `delete`. */
  deletes?: boolean;
  warnings: string[];
}

export interface TaskContext {
  /** The Tasks plugin's settings, or undefined if it is not enabled. */
  rules: TaskRules | undefined;
  today: string;
}

/** A null day removes that date. */
type NextDates = [name: 'due' | 'scheduled' | 'start', day: string | null][];

const RECURRENCE_FIELD = new RegExp(`${buildEmojiPattern('recurrence')}|[[(] *repeat::`);

/**
 * Returns the status for `state`: the one that follows `current` if its type matches, else the status with the default
 * symbol, else the vault's first status of that type.
 */
function findStatusForState(state: TaskState, current: Status, rules: TaskRules): Status {
  const { statuses } = rules;
  const nextStatus = state === 'todo' ? undefined : statuses.get(current.nextMark);
  const match = [nextStatus, statuses.get(TASK_MARKS[state]), ...statuses.values()].find(
    (status) => status?.type === STATUS_TYPE_BY_STATE[state],
  );
  if (match) return match;
  throw createInvalidArgumentError(
    `This vault has no status of the type ${STATUS_TYPE_BY_STATE[state]}. Add one in the settings of the Tasks plugin, or choose another state.`,
  );
}

/** Returns the symbol of the first TODO status in the cycle after `done`, or else of the first IN_PROGRESS status. */
function getNextOccurrenceSymbol(done: Status, rules: TaskRules): string {
  const visitedStatuses = new Map<string, Status>();
  for (let mark = done.nextMark; !visitedStatuses.has(mark); mark = getPluginStatus(mark, rules).nextMark)
    visitedStatuses.set(mark, getPluginStatus(mark, rules));
  const findByType = (type: string): Status | undefined =>
    [...visitedStatuses.values()].find((status) => status.type === type);
  return (findByType('TODO') ?? findByType('IN_PROGRESS'))?.mark ?? TASK_MARKS.todo;
}

/** Returns the dates of the next occurrence, or the reason that there is none. */
function computeNextDates(rule: string, fields: FieldValues, rules: TaskRules, today: string): NextDates | string {
  const recurrence = parseRecurrence(rule);
  if (recurrence === undefined) return `its rule ${quote(rule)} cannot be read`;
  const dropsScheduled = rules.removeScheduledDateOnRecurrence && (fields.due ?? fields.start) !== undefined;
  const days = (['due', 'scheduled', 'start'] as const).flatMap((name) => {
    const day = fields[name];
    return day === undefined || (name === 'scheduled' && dropsScheduled) ? [] : [{ name, day }];
  });
  const invalid = days.find(({ day }) => !isValidDay(day));
  if (invalid) return `its ${invalid.name} date ${invalid.day} does not exist`;
  const reference = days[0]?.day;
  if (reference === undefined) return [];
  let next: string | undefined;
  try {
    next = runWithTimeout('', () => findNextOccurrence(recurrence, recurrence.whenDone ? today : reference));
  } catch {
    // The library throws for some rules and never terminates for others. Neither kind has a next date.
  }
  if (!isValidDay(next)) return `its rule ${quote(rule)} gives no later day`;
  const dayOffset = countDaysBetween(reference, next);
  const dates = days.map(({ name, day }): [typeof name, string] => [name, addDays(day, dayOffset)]);
  return dropsScheduled ? [...dates, ['scheduled', null]] : dates;
}

function buildNextOccurrenceText(text: string, dates: NextDates, rules: TaskRules, today: string): string {
  let next = withoutBlockId(text).trimEnd();
  for (const [name, day] of dates) next = setPluginTaskField(next, name, day, rules.format);
  for (const name of ['id', 'dependsOn', 'done', 'cancelled'] as const)
    next = setPluginTaskField(next, name, null, rules.format);
  return setPluginTaskField(next, 'created', rules.setCreatedDate ? today : null, rules.format);
}

/** Applies `status` to the task `text`. The type of `status` must differ from the task's current type. */
function applyStatusChange(text: string, status: Status, rules: TaskRules, today: string): StatusChange {
  const { format } = rules;
  const isDone = status.type === 'DONE';
  const isCancelled = status.type === 'CANCELLED';
  let newText = setPluginTaskField(text, 'done', isDone && rules.setDoneDate ? today : null, format);
  newText = setPluginTaskField(newText, 'cancelled', isCancelled && rules.setCancelledDate ? today : null, format);
  const change: StatusChange = { mark: status.mark, text: newText, warnings: [] };
  if (!isDone) return change;

  const fields = toFieldValues(parsePluginTask(text, format).fields);
  const deletes = fields.onCompletion?.toLowerCase() === 'delete';
  if (fields.recurrence === undefined) {
    if (!RECURRENCE_FIELD.test(text)) return { ...change, deletes };
    const warning = `No next occurrence was created: the Tasks plugin reads a rule only among the ${format} fields that end the line. Add one if it should repeat.`;
    return { ...change, warnings: [warning] };
  }
  const dates = computeNextDates(fields.recurrence, fields, rules, today);
  // The task is not deleted either, since its line contains the only copy of the rule.
  if (typeof dates === 'string')
    return { ...change, warnings: [`No next occurrence was created: ${dates}. Add one if it should repeat.`] };
  return {
    ...change,
    deletes,
    next: { mark: getNextOccurrenceSymbol(status, rules), text: buildNextOccurrenceText(text, dates, rules, today) },
  };
}

/** Sets `checkbox` to `state`. The Tasks plugin's rules apply if `isPluginSyntax` and it has the global filter. */
export function changeTaskState(
  { mark, text }: Checkbox,
  state: TaskState,
  { rules, today }: TaskContext,
  isPluginSyntax: boolean = true,
): StatusChange {
  const warnings: string[] = [];
  const current = getCheckboxStatus(mark, text, rules);
  if (current.type === STATUS_TYPE_BY_STATE[state]) return { mark, text, warnings };
  if (rules && isPluginSyntax && text.includes(rules.globalFilter))
    return applyStatusChange(text, findStatusForState(state, current, rules), rules, today);
  if (state === 'done' && getTaskFieldValues(text).recurrence !== undefined)
    warnings.push('This task is recurring, and no next occurrence was created. Add one if it should repeat.');
  // The vault's settings may assign the default symbol to another status type.
  const newMark = rules?.statuses.has(TASK_MARKS[state])
    ? findStatusForState(state, current, rules).mark
    : TASK_MARKS[state];
  return { mark: newMark, text, warnings };
}

/** Replaces only the range of `task` in `source` that differs, so that links outside it count as unedited. */
export function buildCheckboxEdits(source: string, task: Task, { mark, text }: Checkbox): Edit[] {
  const { prefixLength, suffixLength } = measureCommonEnds(source.slice(task.start, task.end), text);
  return [
    { start: task.markOffset, end: task.markOffset + task.mark.length, text: mark },
    {
      start: task.start + prefixLength,
      end: task.end - suffixLength,
      text: text.slice(prefixLength, text.length - suffixLength),
    },
  ];
}
