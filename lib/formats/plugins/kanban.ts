// Parses the Kanban plugin's boards. A lane is a heading and its first list; the plugin drops other text when it saves.
import { findNextLineStart } from '../lines.ts';
import { isThematicBreak } from '../markdown/block-syntax.ts';
import type { Block, Heading } from '../markdown/block-types.ts';
import type { Note } from '../note.ts';
import { findPreviousNonBlankLine, hasFormat, type PluginFormat } from './plugin-format.ts';

export interface Lane {
  heading: Heading;
  /** The `**Complete**` line, which makes the plugin check each card that is moved to this lane. */
  completeMarker: Block | undefined;
  cards: Block[];
  isArchive: boolean;
}

const SETTINGS = /^%% kanban:settings/gm;
/** The plugin writes this marker in bold, in Obsidian's interface language, and reads it with any emphasis. */
const COMPLETE_MARKER = /^([*_]{0,3})(?:Complete|Completato|Concluído|Fertiggestellt|Выполнено|完了|完成|완료됨)\1$/;

export const KANBAN_FORMAT: PluginFormat = {
  property: 'kanban-plugin',
  findDataOffsets: (note) => [findArchiveSeparator(note), findSettingsStart(note)],
};

export function isKanbanBoard(note: Note): boolean {
  return hasFormat(note, KANBAN_FORMAT);
}

export function findSettingsStart(note: Note): number | undefined {
  return [...note.text.matchAll(SETTINGS)].at(-1)?.index;
}

export function isCompleteMarker(paragraph: string): boolean {
  return COMPLETE_MARKER.test(paragraph.trim().normalize());
}

function findArchiveSeparator(note: Note): number | undefined {
  const heading = note.headings.at(-1);
  if (heading === undefined) return undefined;
  const previousLine = findPreviousNonBlankLine(note, heading.start);
  // The plugin writes `***`, and a heading in Obsidian's interface language.
  const isArchive =
    previousLine.text === '***' ||
    (heading.text === 'Archive' && /^[-*_]/.test(previousLine.text) && isThematicBreak(previousLine.text));
  return isArchive ? previousLine.start : undefined;
}

/** Compares two list markers. A different bullet or delimiter starts a new list. */
function isSameList(first: string | undefined, second: string | undefined): boolean {
  return first?.at(-1) === second?.at(-1);
}

/** Returns an empty list if `note` is not a board. */
export function parseLanes(note: Note): Lane[] {
  if (!isKanbanBoard(note)) return [];
  const { topLevel } = note.scanTree();
  const archiveStart = findArchiveSeparator(note) ?? Infinity;
  const lanes: Lane[] = [];
  for (const [index, block] of topLevel.entries()) {
    const { kind, heading, start, end } = block;
    const lane = lanes.at(-1);
    const lastCard = lane?.cards.at(-1);
    if (heading) lanes.push({ heading, completeMarker: undefined, cards: [], isArchive: start > archiveStart });
    else if (kind === 'item') {
      if (!lastCard || (lastCard === topLevel[index - 1] && isSameList(lastCard.marker, block.marker)))
        lane?.cards.push(block);
    } else if (lane && !lastCard && isCompleteMarker(note.text.slice(start, end))) lane.completeMarker = block;
  }
  return lanes;
}

export function findLaneAt(lanes: readonly Lane[], offset: number): Lane | undefined {
  return lanes.findLast(({ heading }) => heading.start < offset);
}

/** Returns the offset at which to insert the lane's first card if `isFirst`, and otherwise its last card. */
export function findCardInsertionOffset(
  text: string,
  { heading, completeMarker, cards }: Lane,
  isFirst: boolean,
): number {
  const lastCard = cards.at(-1);
  if (lastCard) return isFirst ? text.lastIndexOf('\n', cards[0]?.start) + 1 : findNextLineStart(text, lastCard.end);
  const offset = findNextLineStart(text, (completeMarker ?? heading).end);
  // The plugin leaves a blank line under a heading.
  return !completeMarker && text.startsWith('\n\n', offset) ? offset + 1 : offset;
}

/**
 * Returns the start offsets of the non-blank lines above the settings that belong to no lane, including lazy
 * continuation lines of a card.
 */
export function findLinesOutsideLanes(note: Note): number[] {
  const { text } = note;
  const end = findSettingsStart(note) ?? text.length;
  const archiveSeparator = findArchiveSeparator(note);
  const laneBlocks = parseLanes(note).flatMap(({ heading, completeMarker, cards }) =>
    [heading, completeMarker ?? [], cards].flat(),
  );
  const lineOffsets: number[] = [];
  let blockIndex = 0;
  for (let start = note.bodyStart; start < end; start = findNextLineStart(text, start)) {
    const line = text.slice(start, findNextLineStart(text, start));
    while ((laneBlocks[blockIndex]?.end ?? Infinity) < start) blockIndex++;
    const block = laneBlocks[blockIndex];
    const isInLane =
      block && block.start < start + line.length && (block.start >= start || /^[ \t]|^[-=]+$/m.test(line));
    if (!isInLane && start !== archiveSeparator && line.trim() !== '') lineOffsets.push(start);
  }
  return lineOffsets;
}
