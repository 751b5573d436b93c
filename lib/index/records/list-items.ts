// The record section for the list items of a note, in Dataview's model.
import { findLineStart } from '../../formats/lines.ts';
import { getListItems, getListItemText } from '../../formats/markdown/list-items.ts';
import { Note } from '../../formats/note.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { FileRecord } from './file-record.ts';
import { OUTLINE } from './outline.ts';
import type { RecordSection } from './record-section.ts';
import { createHeadingIndexCursor, TASKS, type TaskSummary } from './tasks.ts';

/** `line` is one-based. `column` and `offset` are zero-based. */
export type TextPosition = readonly [line: number, column: number, offset: number];

/** A tuple, since property names would take more space than the text of a typical item. */
type ListItemRow = readonly [
  marker: string,
  /** For a task, only the text after its first line, which `TASKS` stores. */
  text: string,
  hasTask: boolean,
  start: TextPosition,
  end: TextPosition,
  listLine: number,
  headingIndex: number | null,
  parentLine: number | null,
  /** Null also if the parent is in a comment, and thus has no row. */
  parentIndex: number | null,
];

export interface ListItemSummary {
  readonly marker: string;
  /** The text without the marker, checkbox and indentation. */
  readonly text: string;
  /** Set if the item has a checkbox. */
  readonly task: TaskSummary | undefined;
  /** The position of the marker. */
  readonly start: TextPosition;
  /** The end of `text`, which excludes the children. */
  readonly end: TextPosition;
  readonly line: number;
  readonly lastLine: number;
  /** The first line of the outermost list that contains the item. */
  readonly listLine: number;
  /** The text of the preceding heading. */
  readonly heading: string | undefined;
  /** Unlike `parent`, it is also set if the parent is in a comment. */
  readonly parentLine: number | undefined;
  readonly parent: ListItemSummary | undefined;
  readonly children: ListItemSummary[];
}

/** Matches every text that contains a list marker. */
const LIST_MARKER_PREFILTER = /(?:[-*+]|\d[.)])(?!\S)/;

function extractListItemRows(note: TextFile): ListItemRow[] {
  if (!(note instanceof Note) || !LIST_MARKER_PREFILTER.test(note.text.slice(note.bodyStart))) return [];
  const { text } = note;
  const items = getListItems(note);
  const indexByItem = new Map(items.map((item, index) => [item, index]));
  const getPosition = (line: number, offset: number): TextPosition => [
    line,
    offset - findLineStart(text, offset),
    offset,
  ];
  const getHeadingIndex = createHeadingIndexCursor(note);
  let listLine = 0;
  return items.map((item, index) => {
    const { marker, parent, task } = item;
    const previousItem = items[index - 1];
    const continuesList =
      previousItem && (parent || text.slice(previousItem.end, findLineStart(text, item.start)).trim() === '');
    if (!continuesList) listLine = item.line;
    const taskTextLength = task ? text.slice(task.start, task.end).trim().length : 0;
    return [
      marker,
      getListItemText(note, item).slice(taskTextLength),
      task !== undefined,
      getPosition(item.line, text.lastIndexOf(marker, item.start - 1)),
      getPosition(item.lastLine, item.end),
      listLine,
      getHeadingIndex(item.line) ?? null,
      parent?.line ?? null,
      (parent && indexByItem.get(parent)) ?? null,
    ];
  });
}

/** Read it with `readListItems`. */
export const LIST_ITEMS: RecordSection<readonly ListItemRow[]> = {
  name: 'listItems',
  empty: [],
  extract: extractListItemRows,
};

/** Returns the list items of a note in text order, except those in comments. Each call creates new objects. */
export function readListItems(record: FileRecord): ListItemSummary[] {
  const rows = record.get(LIST_ITEMS);
  if (rows.length === 0) return [];
  const { headings } = record.get(OUTLINE);
  const tasksByLine = new Map(record.get(TASKS).map((task) => [task.line, task]));
  const items: ListItemSummary[] = [];
  for (const [marker, text, hasTask, start, end, listLine, headingIndex, parentLine, parentIndex] of rows) {
    const [line] = start;
    const [lastLine] = end;
    const task = hasTask ? tasksByLine.get(line) : undefined;
    const parent = parentIndex === null ? undefined : items[parentIndex];
    const item: ListItemSummary = {
      marker,
      text: task ? task.text.trim() + text : text,
      task,
      start,
      end,
      line,
      lastLine,
      listLine,
      heading: headingIndex === null ? undefined : headings[headingIndex]?.[1],
      parentLine: parentLine ?? undefined,
      parent,
      children: [],
    };
    parent?.children.push(item);
    items.push(item);
  }
  return items;
}
