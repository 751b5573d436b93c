// The record section for the checkbox tasks of a note.
import { findLineStart } from '../../formats/lines.ts';
import type { Task } from '../../formats/markdown/block-types.ts';
import { Note } from '../../formats/note.ts';
import { getCardSummary, type CardSummary } from '../../formats/plugins/kanban-settings.ts';
import { parsePluginTaskIndent } from '../../formats/plugins/task-fields.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { RecordSection } from './record-section.ts';

/** A `Task` with its text instead of the offsets that only an edit needs. */
export interface TaskSummary {
  readonly line: number;
  readonly mark: string;
  /** The rest of the line after the checkbox. */
  readonly text: string;
  /** The text before the list marker. Undefined if the Tasks plugin does not parse the line as a task. */
  readonly indent?: string;
  /** The index in `OUTLINE` of the preceding heading. */
  readonly headingIndex?: number;
  /** Set on a Kanban board. */
  readonly card?: CardSummary;
}

/**
 * Returns a function that gives the index in `OUTLINE` of the last heading at or before `line`, or undefined if there
 * is none. Pass it ascending lines.
 */
export function createHeadingIndexCursor({ headings }: Note): (line: number) => number | undefined {
  let headingCount = 0;
  return (line) => {
    while ((headings[headingCount]?.line ?? Infinity) <= line) headingCount++;
    return headingCount === 0 ? undefined : headingCount - 1;
  };
}

/** The result has no `headingIndex`. */
export function summarizeTask(note: Note, task: Task): TaskSummary {
  const { text } = note;
  const { line, mark, start, end, markOffset } = task;
  const indent = parsePluginTaskIndent(text.slice(findLineStart(text, markOffset), markOffset));
  return { line, mark, text: text.slice(start, end), indent, card: getCardSummary(note, task) };
}

function extractTasks(note: TextFile): TaskSummary[] {
  if (!(note instanceof Note) || note.tasks.length === 0) return [];
  const getHeadingIndex = createHeadingIndexCursor(note);
  return note.tasks.map((task) => ({ ...summarizeTask(note, task), headingIndex: getHeadingIndex(task.line) }));
}

/** In text order. A line has at most one task. */
export const TASKS: RecordSection<readonly TaskSummary[]> = { name: 'tasks', empty: [], extract: extractTasks };
