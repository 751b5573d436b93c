// Finds where in a note text is inserted: in which section, lane, list item or table, and between which blocks.
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import {
  findEndOfNonBlankLines,
  findFirstNonBlankLine,
  findLineEnd,
  findLineStart,
  findNextLineStart,
} from '../lines.ts';
import type { Note } from '../note.ts';
import { isDrawing } from '../plugins/excalidraw.ts';
import { findCardInsertionOffset, findLaneAt, parseLanes, type Lane } from '../plugins/kanban.ts';
import { findPluginDataStart } from '../plugins/plugin-data.ts';
import { findTomlFrontmatterEnd } from '../yaml/toml-frontmatter.ts';
import type { Block, Span } from './block-types.ts';
import { scanRegion } from './scan-region.ts';
import { findHeadingContainer, type Section } from './sections.ts';
import { countCells } from './table-cells.ts';

export type InsertPosition = 'end' | 'start' | 'before' | 'after';

export interface InsertionPoint {
  /** The start of a line, or the end of the text. */
  offset: number;
  /** The end of the text that is replaced, if there is any. */
  end?: number;
  /** The section that receives the text. Undefined for the body as a whole, and for text beside a section. */
  section?: Section;
  lane?: Lane;
  /** True if the text is rows of the table above `offset`. */
  joinsTable?: boolean;
  /** For a section: the new level of its heading. */
  level?: number;
}

/** The blocks around an insertion point, at the depth of the inserted text. */
export interface AdjacentBlocks {
  /** The list item that receives the text, if it contains the section's heading. */
  container: Block | undefined;
  /** The preceding and the following blocks, each nearest first. */
  above: readonly Block[];
  below: readonly Block[];
}

export function isItem(block: Block | undefined): block is Block & { kind: 'item' } {
  return block?.kind === 'item';
}

/** Throws if `section` is in the data of an Excalidraw drawing. */
export function rejectDrawingData(note: Note, section: Section): void {
  if (!isDrawing(note) || section.start < findPluginDataStart(note)) return;
  throw createInvalidArgumentError(
    `That heading is part of the drawing's data in ${quote(note.path)}, where Excalidraw would drop or misread the text. Append it to the note instead, or edit the drawing's text with replace_text.`,
  );
}

/** Returns the offset at which prepended text is inserted: after the YAML or TOML frontmatter. */
export function findBodyStart(note: Note): number {
  return findTomlFrontmatterEnd(note.text) ?? note.bodyStart;
}

/** Returns the offset at which appended text is inserted: the end of `note`, or above a plugin's trailing data. */
export function findBodyEnd(note: Note): number {
  const end = findPluginDataStart(note);
  return end < note.text.length ? findEndOfNonBlankLines(note.text, note.bodyStart, end) : end;
}

export function findAdjacentBlocks(note: Note, { offset, end = offset, section }: InsertionPoint): AdjacentBlocks {
  const container = section && findHeadingContainer(note, section.heading);
  const siblings = container?.children ?? scanRegion(note, { start: offset, end }).topLevel;
  return {
    container,
    above: siblings.filter(({ start }) => start < offset).reverse(),
    below: siblings.filter(({ start }) => start >= end),
  };
}

/** Returns the offset after the section's last non-blank line before `end`, but above a trailing horizontal rule. */
function findSectionTextEnd(note: Note, section: Section, end: number): number {
  const { text } = note;
  const offset = findEndOfNonBlankLines(text, section.bodyStart, end);
  const [last] = findAdjacentBlocks(note, { offset, section }).above;
  if (last?.kind === 'rule') return findEndOfNonBlankLines(text, section.bodyStart, findLineStart(text, last.start));
  // A subheading inside a list item ends the section's own text, but not that item.
  return isItem(last) ? Math.max(findNextLineStart(text, last.end), offset) : offset;
}

/** Returns the start or end of the text of `section` before its subsections, or of the body if it is undefined. */
export function findBlockInsertionPoint(note: Note, section: Section | undefined, isFirst: boolean): InsertionPoint {
  if (section) rejectDrawingData(note, section);
  const end = section?.directContentEnd ?? findPluginDataStart(note);
  let offset: number;
  if (isFirst) offset = findFirstNonBlankLine(note.text, section?.bodyStart ?? findBodyStart(note), end);
  else offset = section ? findSectionTextEnd(note, section, end) : findBodyEnd(note);
  return { offset, section, lane: findLaneAt(parseLanes(note), offset) };
}

/** Returns the position of the first or last card in the lane `section`, or on the board. Undefined off a board. */
export function findCardInsertionPoint(
  note: Note,
  section: Section | undefined,
  isFirst: boolean,
): InsertionPoint | undefined {
  const lanes = parseLanes(note);
  const activeLanes = lanes.filter(({ isArchive }) => !isArchive);
  const lane = section ? findLaneAt(lanes, section.heading.end) : activeLanes.at(isFirst ? 0 : -1);
  return lane && { offset: findCardInsertionOffset(note.text, lane, isFirst), section, lane };
}

/** Like `findBlockInsertionPoint`, but an item goes below the text of a list item that contains the heading. */
export function findItemInsertionPoint(note: Note, section: Section | undefined, isFirst: boolean): InsertionPoint {
  const point = findBlockInsertionPoint(note, section, isFirst);
  const container = isFirst && section ? findHeadingContainer(note, section.heading) : undefined;
  if (container === undefined) return point;
  // Logseq reads a block's properties only from the lines directly below its first line.
  const firstItem = container.children.find((block) => isItem(block) && block.start >= point.offset);
  return firstItem
    ? { ...point, offset: findLineStart(note.text, firstItem.start) }
    : findBlockInsertionPoint(note, section, false);
}

/** Moves `point` up to the end of the last list, if only blank lines and definitions lie between the two. */
export function moveToListEnd(note: Note, point: InsertionPoint): InsertionPoint {
  for (let offset = point.offset; ;) {
    const [last] = findAdjacentBlocks(note, { ...point, offset }).above;
    if (isItem(last)) return { ...point, offset: findNextLineStart(note.text, last.end) };
    if (last?.kind !== 'footnote' && last?.kind !== 'definition') return point;
    offset = findLineStart(note.text, last.start);
  }
}

/**
 * Returns the position of the first row of the first table in `section` or the body, or of the last row of the last
 * one. A table counts if it is next to the start or end, or has `columnCount` columns.
 */
export function findRowInsertionPoint(
  note: Note,
  section: Section | undefined,
  isFirst: boolean,
  columnCount: number,
): InsertionPoint | undefined {
  const { text } = note;
  const start = findBlockInsertionPoint(note, section, true).offset;
  const end = findBlockInsertionPoint(note, section, false).offset;
  const container = section && findHeadingContainer(note, section.heading);
  const tree = scanRegion(note, { start, end: Math.max(start, end) });
  const blocks = (container?.children ?? tree.topLevel).filter((block) => block.start >= start && block.start < end);
  const table = (isFirst ? blocks : blocks.reverse()).find(
    (block, index) =>
      block.kind === 'table' &&
      (index === 0 || countCells(text.slice(block.start, findLineEnd(text, block.start))) === columnCount),
  );
  if (table === undefined) return undefined;
  const header = tree.scanResult.spans.find((span) => span.start === table.start) as Span;
  const previousLineOffset = isFirst ? header.end + 1 : table.end;
  return { offset: findNextLineStart(text, previousLineOffset), section, joinsTable: true };
}

/** Returns the position and level of a section that goes inside or beside `section`, or at an end of the body. */
export function findSectionInsertionPoint(
  note: Note,
  section: Section | undefined,
  position: InsertPosition,
): InsertionPoint {
  if (section === undefined) return findBlockInsertionPoint(note, section, position === 'start');
  rejectDrawingData(note, section);
  const { heading, start, bodyStart, directContentEnd, end } = section;
  const { level } = heading;
  if (position === 'before') return { offset: start, level };
  if (position === 'after') return { offset: findEndOfNonBlankLines(note.text, bodyStart, end), level };
  const firstSubheading =
    position === 'start' && directContentEnd < end
      ? note.headings.find((candidate) => candidate.start === directContentEnd)
      : undefined;
  // At the start, the section takes the first subsection's level; a lower number would make it that subsection's
  // parent.
  return firstSubheading
    ? { offset: directContentEnd, section, level: firstSubheading.level }
    : { offset: findSectionTextEnd(note, section, end), section, level: level + 1 };
}
