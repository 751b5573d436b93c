// Reads a board's own date settings, and attaches them to its cards.
import { parseJson } from '../../core/json.ts';
import type { Task } from '../markdown/block-types.ts';
import { getListItems } from '../markdown/list-items.ts';
import type { Note } from '../note.ts';
import { parseCardDateSettings, type CardDateSettings } from './kanban-dates.ts';
import { findSettingsStart, isKanbanBoard } from './kanban.ts';

/** What the date of a task on a board depends on, besides the task's first line and the vault's settings. */
export interface CardSummary {
  /** The source from the end of the first line to the first child item. The plugin puts a new date at its end. */
  readonly continuation: string;
  readonly settings: Partial<CardDateSettings>;
}

const SETTINGS_JSON = /^```.*\n([^]*?)\n```/m;

/** A setting in the frontmatter overrides the one in the settings block. */
function parseBoardSettings(note: Note): Partial<CardDateSettings> {
  const settingsBlock = note.text.slice(findSettingsStart(note) ?? note.text.length);
  const json = parseJson(SETTINGS_JSON.exec(settingsBlock)?.[1] ?? '');
  return { ...parseCardDateSettings(json), ...parseCardDateSettings(note.properties) };
}

function summarizeCardsByLine(note: Note): Map<number, CardSummary> {
  const settings = parseBoardSettings(note);
  const entries = getListItems(note).flatMap(({ task, end }): [number, CardSummary][] =>
    task ? [[task.line, { continuation: note.text.slice(task.end, end), settings }]] : [],
  );
  return new Map(entries);
}

/** Returns undefined if `note` is not a board. */
export function getCardSummary(note: Note, task: Task): CardSummary | undefined {
  return isKanbanBoard(note) ? note.derive(summarizeCardsByLine).get(task.line) : undefined;
}
