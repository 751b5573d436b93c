import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { findLineEnd, findLineStart, findNextLineStart } from '../formats/lines.ts';
import type { Task } from '../formats/markdown/block-types.ts';
import { scanRegionAtLine } from '../formats/markdown/scan-region.ts';
import type { Note } from '../formats/note.ts';
import { setTaskField, setPluginTaskField, type FieldStyle } from '../formats/plugins/edit-task-fields.ts';
import { getGlobalFilterPrefix, hasTaskField } from '../formats/plugins/global-filter.ts';
import { isKanbanBoard } from '../formats/plugins/kanban.ts';
import { findTaskFields, parsePluginTask, type TaskFormat, type TaskState } from '../formats/plugins/task-fields.ts';
import type { Edit } from '../formats/splice.ts';
import { summarizeTask } from '../index/records/tasks.ts';
import { readCardDateDefaults } from '../obsidian-config/kanban.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { getListedTaskText, toTaskRow, getTaskText, type TaskMatch } from '../query/tasks.ts';
import { toFieldValues } from '../query/tasks/plugin-task.ts';
import { planCardDate } from './card-date.ts';
import type { Draft } from './draft/draft.ts';
import { isSameText, pickByLine } from './find-line.ts';
import { saveOne, type Outcome } from './outcome.ts';
import {
  buildCheckboxEdits,
  changeTaskState,
  type Checkbox,
  type StatusChange,
  type TaskContext,
} from './task-completion.ts';

const SETTABLE_FIELDS = ['priority', 'start', 'scheduled', 'due'] as const;

/** Dates are `YYYY-MM-DD`. Null removes a field. */
export interface TaskUpdate extends Partial<Record<(typeof SETTABLE_FIELDS)[number], string | null>> {
  line: number;
  text: string;
  state?: TaskState;
}

/** Scans only the blocks near `line`, so that a batch of updates to one note takes linear time. */
function findTaskAtLine(note: Note, line: number): Task | undefined {
  return scanRegionAtLine(note, line).scanResult.tasks.find((task) => task.line === line);
}

function findTask(note: Note, { line, text }: TaskUpdate): Task {
  const hasText = (task: Task): boolean => isSameText(getListedTaskText({ note, task }), text);
  const taskAtLine = findTaskAtLine(note, line);
  const task = taskAtLine && hasText(taskAtLine) ? taskAtLine : pickByLine(note.tasks.filter(hasText), line, 'Tasks');
  if (task) return task;
  throw new VaultError(
    'NO_MATCH',
    `${quote(note.path)} has no task with that text. List its tasks again, and pass text exactly as listed.`,
  );
}

/** Returns the field format of `task`, or if it has no fields, of the first task in `note` that has some. */
function detectTaskFormat({ note, task }: TaskMatch): TaskFormat | undefined {
  const getFormat = (candidate: Task): TaskFormat | undefined => {
    const fields = findTaskFields(getTaskText({ note, task: candidate }));
    if (fields.length === 0) return undefined;
    return fields.every((field) => field.style === 'dataview') ? 'dataview' : 'emoji';
  };
  return getFormat(task) ?? getFormat(note.tasks.find(getFormat) ?? task);
}

function withFieldsSet(text: string, update: TaskUpdate, style: FieldStyle): string {
  const names = SETTABLE_FIELDS.filter((name) => update[name] !== undefined);
  const findUnreadFields = (taskText: string): typeof names => {
    const values = toFieldValues(parsePluginTask(taskText, style.format).fields);
    return names.filter((name) => style.asPlugin && update[name] !== (values[name] ?? null));
  };
  let newText = names.reduce((result, name) => setTaskField(result, name, update[name] ?? null, style), text);
  // The plugin reads only fields of its own format at the end of the line, so any other field is rewritten there.
  for (const name of findUnreadFields(newText)) {
    // Dataview reads emoji dates but no emoji priority, so its own priority field stays.
    if (name !== 'priority') newText = setTaskField(newText, name, null, style);
    newText = setPluginTaskField(newText, name, update[name] ?? null, style.format);
  }
  const unreadNames = findUnreadFields(newText);
  if (unreadNames.length === 0) return newText;
  throw createInvalidArgumentError(
    `The Tasks plugin would not read ${unreadNames.join(' or ')} in this task: it reads only the ${style.format} fields that end the line. Edit the line with obsidian_update_note.`,
  );
}

/** `initialText` is the task's text after any change to its Kanban date. */
function computeTaskChange(
  noteTask: TaskMatch,
  initialText: string,
  update: TaskUpdate,
  context: TaskContext,
): StatusChange {
  const { rules } = context;
  const { mark } = noteTask.task;
  const isPluginSyntax = summarizeTask(noteTask.note, noteTask.task).indent !== undefined;
  // A checkbox that already has fields but no global filter is one that its owner keeps out of the plugin's queries.
  const becomesTask = isPluginSyntax && SETTABLE_FIELDS.some((name) => update[name]) && !hasTaskField(initialText);
  const filteredText = (becomesTask ? getGlobalFilterPrefix(mark, initialText, rules) : '') + initialText;
  const asPlugin = rules !== undefined && isPluginSyntax && filteredText.includes(rules.globalFilter);
  const format = asPlugin ? rules.format : (detectTaskFormat(noteTask) ?? rules?.format ?? 'emoji');
  const text = withFieldsSet(filteredText, update, { format, asPlugin });
  if (update.state === undefined) return { mark, text, warnings: [] };
  return changeTaskState({ mark, text }, update.state, context, isPluginSyntax);
}

/** Returns the edit that inserts `sibling` on a new line with the task's indentation, quote markers and list marker. */
function buildSiblingEdit({ note: { text }, task }: TaskMatch, sibling: Checkbox, isBelow: boolean): Edit {
  const start = findLineStart(text, task.markOffset);
  const end = findLineEnd(text, task.end);
  const separator = text.slice(task.markOffset + task.mark.length, task.start);
  const line = text.slice(start, task.markOffset) + sibling.mark + separator + sibling.text + text.slice(task.end, end);
  return isBelow ? { start: end, end, text: `\n${line}` } : { start, end: start, text: `${line}\n` };
}

/** True if the task has child items or continuation lines, which deleting its line would attach to another item. */
function hasContinuationLines({ note, task }: TaskMatch): boolean {
  return scanRegionAtLine(note, task.line).blocks.some(
    (block) => block.task?.line === task.line && block.lastLine > task.line,
  );
}

export async function planTaskUpdate(
  draft: Draft,
  note: Note,
  update: TaskUpdate,
  context: TaskContext,
): Promise<Outcome> {
  if (update.state === undefined && SETTABLE_FIELDS.every((name) => update[name] === undefined))
    throw createInvalidArgumentError('There is nothing to change. Pass state, due, scheduled, start or priority.');
  const { rules } = context;
  const task = findTask(note, update);
  const noteTask = { note, task };
  const settings = { rules, cardDateDefaults: isKanbanBoard(note) ? await readCardDateDefaults(draft) : undefined };
  const cardDate = update.due === undefined ? undefined : planCardDate(noteTask, update.due, settings);
  const fieldUpdate = cardDate && !cardDate.hasDueField ? { ...update, due: undefined } : update;
  const initialText = cardDate?.text ?? getTaskText(noteTask);
  const { next, deletes, warnings, ...newCheckbox } = computeTaskChange(noteTask, initialText, fieldUpdate, context);

  /** `lines` contains the line numbers of the task and its next occurrence after `edits`. */
  function saveEdits(edits: Edit[], lines: { task?: number; next?: number }): Promise<Outcome> {
    const after = note.edited([...edits, ...(cardDate?.continuationEdits ?? [])]);
    const getTaskRow = (line: number | undefined): object | undefined => {
      const updated = line === undefined ? undefined : findTaskAtLine(after, line);
      return updated && { ...toTaskRow({ note: after, task: updated }, settings), path: undefined };
    };
    return saveOne(draft, { verb: 'update', objectPrefix: 'a task in' }, note, after, {
      task: getTaskRow(lines.task),
      deleted: lines.task === undefined || undefined,
      next: getTaskRow(lines.next),
      warnings: omitIfEmpty(warnings),
    });
  }

  const { line } = task;
  if (next && deletes) return saveEdits(buildCheckboxEdits(note.text, task, next), { next: line });
  if (next) {
    const isBelow = rules?.recurrenceOnNextLine === true;
    const edits = [...buildCheckboxEdits(note.text, task, newCheckbox), buildSiblingEdit(noteTask, next, isBelow)];
    return saveEdits(edits, isBelow ? { task: line, next: line + 1 } : { task: line + 1, next: line });
  }
  if (deletes && !hasContinuationLines(noteTask))
    return saveEdits(
      [{ start: findLineStart(note.text, task.start), end: findNextLineStart(note.text, task.end), text: '' }],
      {},
    );
  if (deletes)
    warnings.push(
      'The task is set to be deleted on completion, but was kept, since the lines below belong to it. Remove them together if needed.',
    );
  return saveEdits(buildCheckboxEdits(note.text, task, newCheckbox), { task: line });
}
