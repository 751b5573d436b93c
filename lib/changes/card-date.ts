// Sets the due date of a Kanban card in the board's own syntax.
import { createInvalidArgumentError, quote } from '../core/errors.ts';
import { isLocalizedFormat } from '../formats/date-names.ts';
import { getCardSummary } from '../formats/plugins/kanban-settings.ts';
import {
  addCardDate,
  buildCardDateEdits,
  findBoardLocale,
  hasCardDate,
  type CardDateSettings,
} from '../formats/plugins/kanban-dates.ts';
import { hasTaskField } from '../formats/plugins/global-filter.ts';
import { getTaskFieldValues } from '../formats/plugins/task-fields.ts';
import { shiftRanges, splice, type Edit } from '../formats/splice.ts';
import { getTaskText, type TaskMatch, type TaskSettings } from '../query/tasks.ts';

export interface CardDateChange {
  /** The new text of the card's first line. */
  text: string;
  /** The edits to the card's later lines, with offsets in the note. */
  continuationEdits: Edit[];
  /** True if the card also has a due field of Tasks or Dataview, which needs the same change. */
  hasDueField: boolean;
}

function getCardText(match: TaskMatch): string {
  return getTaskText(match) + (getCardSummary(match.note, match.task)?.continuation ?? '');
}

function listCardTexts({ note }: TaskMatch): string[] {
  return note.tasks.map((task) => getCardText({ note, task }));
}

/** Returns `settings` with the locale of the board's dates. Throws if several locales fit, and spell `due` differently. */
function withBoardLocale(match: TaskMatch, due: string | null, settings: CardDateSettings): CardDateSettings {
  if (due === null || !isLocalizedFormat(settings.dateFormat)) return settings;
  const locale = findBoardLocale(listCardTexts(match), due, settings);
  if (locale !== undefined) return { ...settings, locale };
  throw createInvalidArgumentError(
    `The dates of ${quote(match.note.path)} fit several languages, which spell due differently. Write it in the format ${quote(settings.dateFormat)}, with obsidian_update_note and mode replace_text.`,
  );
}

/** True if a card without a due date gets one in Kanban's syntax. The card decides, then the board, then the vault. */
function prefersCardDate(match: TaskMatch, settings: CardDateSettings, hasTasksPlugin: boolean): boolean {
  if (hasTaskField(getTaskText(match))) return false;
  const cardTexts = listCardTexts(match);
  return cardTexts.some((text) => hasCardDate(text, settings)) || !(hasTasksPlugin || cardTexts.some(hasTaskField));
}

/** Returns undefined if `match` is not on a board, or if `due` belongs only in a field of Tasks or Dataview. */
export function planCardDate(
  match: TaskMatch,
  due: string | null,
  { rules, cardDateDefaults }: TaskSettings,
): CardDateChange | undefined {
  const card = getCardSummary(match.note, match.task);
  if (card === undefined || cardDateDefaults === undefined) return undefined;
  const settings = { ...cardDateDefaults, ...card.settings };
  const line = getTaskText(match);
  const cardText = getCardText(match);
  if (!hasCardDate(cardText, settings)) {
    if (due === null || !prefersCardDate(match, settings, rules !== undefined)) return undefined;
    return {
      text: addCardDate(line, due, withBoardLocale(match, due, settings)),
      continuationEdits: [],
      hasDueField: false,
    };
  }
  const edits = buildCardDateEdits(cardText, due, withBoardLocale(match, due, settings));
  const lineEdits = edits.filter(({ start }) => start < line.length);
  return {
    text: splice(line, lineEdits),
    continuationEdits: shiftRanges(edits.slice(lineEdits.length), match.task.start),
    hasDueField: getTaskFieldValues(line).due !== undefined,
  };
}
