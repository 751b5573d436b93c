// Rejects an edit that leaves text outside the cards of a Kanban board, since the plugin drops it when it next saves.
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { findLineEnd } from '../../formats/lines.ts';
import { Note } from '../../formats/note.ts';
import { findLinesOutsideLanes, isKanbanBoard } from '../../formats/plugins/kanban.ts';
import type { FileChange } from '../draft/draft.ts';

/** Returns the lines of `note` that are not part of a lane. If `note` is not a board, these are all of its lines. */
function getLinesOutsideLanes(note: Note): string[] {
  const offsets = findLinesOutsideLanes(note);
  return offsets.map((start) => note.text.slice(start, findLineEnd(note.text, start)));
}

/** Throws if `after` is a board with a line outside its cards that `before` lacks. */
export function checkBoardText({ path, before, after }: FileChange): void {
  if (!(after instanceof Note) || !isKanbanBoard(after)) return;
  const lines = getLinesOutsideLanes(after);
  if (lines.length === 0) return;
  const earlierLines = before instanceof Note ? getLinesOutsideLanes(before) : [];
  // Lines are counted, so that a link repair or a replacement may edit such a line of a board.
  const isLonger = lines.length > earlierLines.length;
  if (!isLonger && before instanceof Note && isKanbanBoard(before)) return;
  const earlierLineSet = new Set(earlierLines);
  const line = lines.find((candidate) => !earlierLineSet.has(candidate)) ?? (isLonger ? lines.at(-1) : undefined);
  if (line === undefined) return;
  throw createInvalidArgumentError(
    `${quote(path)} is a Kanban board, and the plugin would drop ${quote(line)}, which is not in a card. Write each card as "- [ ] text" in the one list under a lane's heading, and indent its other lines.`,
  );
}
