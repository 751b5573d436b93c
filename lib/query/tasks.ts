import type { VaultPath } from '../core/paths.ts';
import { truncateToLength } from '../formats/lines.ts';
import { withoutBlockId } from '../formats/markdown/block-ids.ts';
import type { Task } from '../formats/markdown/block-types.ts';
import { scanInline } from '../formats/markdown/inline.ts';
import type { Note } from '../formats/note.ts';
import { parseCardDate, type CardDateSettings } from '../formats/plugins/kanban-dates.ts';
import {
  TASK_MARKS,
  getTaskFieldValues,
  parsePluginTask,
  type TaskFields,
  type TaskState,
} from '../formats/plugins/task-fields.ts';
import { matchesTag } from '../formats/tags.ts';
import { getCheckboxStatus, toTaskState, type TaskRules } from '../formats/plugins/task-rules.ts';
import { summarizeTask, TASKS, type TaskSummary } from '../index/records/tasks.ts';
import type { RecordedFile } from '../index/vault-file.ts';
import { findDayInFileName } from './file-name-date.ts';

export const TASK_STATUSES = ['open', 'done', 'cancelled', 'all'] as const;

export interface TaskFilter {
  status: (typeof TASK_STATUSES)[number];
  tag?: string;
  /** Inclusive, as `YYYY-MM-DD`. */
  dueFrom?: string;
  dueTo?: string;
}

export interface TaskSettings {
  /** The Tasks plugin's settings, or undefined if it is not enabled. */
  rules?: TaskRules;
  /** Without these, Kanban's dates are not read. */
  cardDateDefaults?: CardDateSettings;
}

/** A task in a loaded note, with the offsets that an edit needs. */
export interface TaskMatch {
  note: Note;
  task: Task;
}

/** A task in a note's record. */
export interface RecordedTask {
  path: VaultPath;
  task: TaskSummary;
}

export interface TaskRow extends TaskFields {
  path: VaultPath;
  line: number;
  state: TaskState;
  /** The name of a custom status, if `state` does not identify the task's marker. */
  status?: string;
  text: string;
  /** The time of a Kanban card's date, as `HH:mm`. */
  time?: string;
}

const MAX_LISTED_TEXT_LENGTH = 2000;
const SCHEDULING_FIELDS = ['due', 'scheduled', 'start'];

export function getTaskText({ note, task }: TaskMatch): string {
  return note.text.slice(task.start, task.end);
}

/** Returns the text under which a task is listed, and by which an update finds it again. */
export function truncateTaskText(text: string): string {
  return truncateToLength(text, MAX_LISTED_TEXT_LENGTH);
}

export function getListedTaskText(match: TaskMatch): string {
  return truncateTaskText(getTaskText(match));
}

function hasTaskTag(text: string, expectedTag: string): boolean {
  const span = { start: 0, end: text.length, tableRow: false };
  return scanInline(text, [span]).tags.some(({ name }) => matchesTag(name, expectedTag));
}

/** Returns the fields of `task`. A Kanban date is its due date, unless it has a due field. */
function getDatedFields(
  { text, card }: TaskSummary,
  { cardDateDefaults }: TaskSettings,
): TaskFields & { time?: string } {
  const fields = getTaskFieldValues(text);
  if (card === undefined || cardDateDefaults === undefined || fields.due !== undefined) return fields;
  return { ...parseCardDate(text + card.continuation, { ...cardDateDefaults, ...card.settings }), ...fields };
}

/** Returns the scheduled date that the Tasks plugin infers from the file name for a task without dates. */
function getInferredSchedule({ path, task: { text, indent } }: RecordedTask, rules?: TaskRules): TaskFields {
  if (!rules?.fileNameDates || indent === undefined || !text.includes(rules.globalFilter)) return {};
  const hasDate = parsePluginTask(text, rules.format).fields.some(({ name }) => SCHEDULING_FIELDS.includes(name));
  const scheduled = hasDate ? undefined : findDayInFileName(path, rules);
  return scheduled === undefined ? {} : { scheduled };
}

/** False for a placeholder, as templates leave them: a checkbox with at most the global filter and a block id. */
function hasDescription(text: string, rules?: TaskRules): boolean {
  const description = withoutBlockId(text.trim()).trim();
  return description !== '' && description !== rules?.globalFilter.trim();
}

function matchesTaskFilter(
  task: TaskSummary,
  { status, tag, dueFrom, dueTo }: TaskFilter,
  settings: TaskSettings,
): boolean {
  const { mark, text } = task;
  const taskStatus = getCheckboxStatus(mark, text, settings.rules);
  if (taskStatus.type === 'NON_TASK') return false;
  const state = toTaskState(taskStatus);
  if (status !== 'all' && status !== (state === 'todo' || state === 'doing' ? 'open' : state)) return false;
  if (!hasDescription(text, settings.rules) || (tag !== undefined && !hasTaskTag(text, tag))) return false;
  if (dueFrom === undefined && dueTo === undefined) return true;
  const { due } = getDatedFields(task, settings);
  return due !== undefined && due >= (dueFrom ?? due) && due <= (dueTo ?? due);
}

export function hasCards({ record }: Pick<RecordedFile, 'record'>): boolean {
  return record.get(TASKS).some(({ card }) => card !== undefined);
}

export function findTasks(
  { path, record }: Pick<RecordedFile, 'path' | 'record'>,
  filter: TaskFilter,
  settings: TaskSettings,
): RecordedTask[] {
  const matchingTasks = record.get(TASKS).filter((task) => matchesTaskFilter(task, filter, settings));
  return matchingTasks.map((task) => ({ path, task }));
}

export function buildTaskRow(recordedTask: RecordedTask, settings: TaskSettings = {}): TaskRow {
  const { path, task } = recordedTask;
  const { line, mark, text } = task;
  const { rules } = settings;
  const status = getCheckboxStatus(mark, text, rules);
  const state = toTaskState(status);
  const isCustomStatus = rules?.statuses.has(mark) && mark !== TASK_MARKS[state];
  return {
    path,
    line,
    state,
    ...(isCustomStatus && { status: status.name }),
    text: truncateTaskText(text),
    ...getInferredSchedule(recordedTask, rules),
    ...getDatedFields(task, settings),
  };
}

export function toTaskRow({ note, task }: TaskMatch, settings: TaskSettings): TaskRow {
  return buildTaskRow({ path: note.path, task: summarizeTask(note, task) }, settings);
}
