// Adds a caller's text to a note: resolves the heading and position to an insertion point for that kind of text.
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { foldName } from '../../core/paths.ts';
import { findEndOfNonBlankLines, findLineEnd, findNextLineStart, normalizeLineEndings } from '../lines.ts';
import { Note } from '../note.ts';
import { findLaneAt, isCompleteMarker, isKanbanBoard, parseLanes } from '../plugins/kanban.ts';
import { findPluginDataOffsets } from '../plugins/plugin-data.ts';
import { EMPTY_TEXT } from '../text-file.ts';
import type { Heading } from './block-types.ts';
import { scanBlocks } from './blocks.ts';
import type { ContentRule } from './content-rule.ts';
import { insertText, type Insertion, type InsertOptions } from './insert-text.ts';
import {
  findBlockInsertionPoint,
  findBodyStart,
  findCardInsertionPoint,
  findItemInsertionPoint,
  findRowInsertionPoint,
  findSectionInsertionPoint,
  isItem,
  rejectDrawingData,
  type InsertionPoint,
} from './insertion-point.ts';
import { formatHeadingLine, getSection, MAX_HEADING_LEVEL, type HeadingTarget, type Section } from './sections.ts';
import { countCells, escapeTableLinks } from './table-cells.ts';
import { Tree } from './tree.ts';

/** The start or end of a section's own text, or of the body if `section` is undefined. */
export interface Placement {
  section?: Section;
  position?: 'start' | 'end';
}

export type AddedText = Pick<Insertion, 'after' | 'warnings'>;

/** Inserts `text`, and escapes the bars of its links wherever it turns out to be part of a table. */
function insertNewText(note: Note, point: InsertionPoint, text: string, options: InsertOptions): AddedText {
  const variant = new Note(note.path, { ...EMPTY_TEXT, source: text });
  const { after, content, contentStart, warnings } = insertText(note, point, [variant], options);
  const range = { start: contentStart, end: contentStart + content.text.length };
  return { after: escapeTableLinks(after, [range]), warnings };
}

/** True if every line of `tree` is a table row, and they have no header of their own. */
function isTableRows({ text, topLevel }: Tree): boolean {
  const lines = text.trim().split('\n');
  return topLevel[0]?.kind === 'paragraph' && lines.every((line) => line.trimStart().startsWith('|'));
}

/** Adds `content` at `placement`. Rows go into the nearest table, and text for a board into a lane's list. */
export function addText(
  note: Note,
  content: string,
  { section, position }: Placement = {},
  rules: readonly ContentRule[] = [],
): AddedText {
  const text = normalizeLineEndings(content);
  const isFirst = position === 'start';
  const tree = new Tree(text.trim());
  const [firstBlock] = tree.topLevel;
  const cardPoint = firstBlock?.heading ? undefined : findCardInsertionPoint(note, section, isFirst);
  if (cardPoint) return insertNewText(note, cardPoint, text, { rules });
  const rowPoint =
    isTableRows(tree) &&
    findRowInsertionPoint(note, section, isFirst, countCells(tree.text.slice(0, findLineEnd(tree.text, 0))));
  if (rowPoint) return insertNewText(note, rowPoint, tree.text, { rules });
  if (isFirst && section === undefined) return insertNewText(note, { offset: findBodyStart(note) }, text, { rules });
  const findPoint = isItem(firstBlock) ? findItemInsertionPoint : findBlockInsertionPoint;
  return insertNewText(note, findPoint(note, section, isFirst), text, { rules });
}

/**
 * Adds the headings that `target` lacks, each at the end of its parent's section, and returns the section of the last.
 * If `isSeparate` is true, a blank line precedes each.
 */
export function addMissingHeadings(
  original: Note,
  target: HeadingTarget,
  isSeparate: boolean,
): { note: Note; section: Section | undefined } {
  let note = original;
  let section = target.heading && getSection(note, target.heading);
  for (const name of target.missingNames) {
    const point = findSectionInsertionPoint(note, section, 'end');
    const { level } = point;
    if (level !== undefined && level > MAX_HEADING_LEVEL)
      throw createInvalidArgumentError(
        `The heading ${quote(name)} would be deeper than level ${MAX_HEADING_LEVEL}. Pass a parent of a higher level.`,
      );
    const source = formatHeadingLine(level === undefined ? name : `${'#'.repeat(level)} ${name}`);
    const { after } = insertText(note, point, [new Note(note.path, { ...EMPTY_TEXT, source })], {
      isSeparate: isSeparate || isKanbanBoard(note),
    });
    note = after;
    section = getSection(note, note.headings.find(({ start }) => start >= point.offset) as Heading);
  }
  return { note, section };
}

/**
 * Removes `heading` from the start of `content`. A read returns a section with its heading, so callers often pass it
 * back. A deeper heading with the same text is a subsection, and stays.
 */
function withoutHeading(content: string, heading: Heading): string {
  const [first] = scanBlocks(content).headings;
  if (first === undefined || content.slice(0, first.start).trim() !== '') return content;
  const isSameHeading = first.level <= heading.level && foldName(first.text) === foldName(heading.text);
  return isSameHeading ? content.slice(findNextLineStart(content, first.end)) : content;
}

/** Replaces everything below the heading of `section` with `content`. */
export function replaceSection(
  note: Note,
  section: Section,
  content: string,
  rules: readonly ContentRule[] = [],
): AddedText {
  const { heading } = section;
  // Excalidraw reads the drawing's text back from this section, so it may be edited.
  if (heading.text !== 'Text Elements') rejectDrawingData(note, section);
  const body = withoutHeading(normalizeLineEndings(content), heading);
  const lane = findLaneAt(parseLanes(note), heading.end);
  // The marker is a setting of the lane, not one of its cards, so it stays unless `content` has its own.
  const keptMarker = isCompleteMarker(body.trimStart().split('\n', 1).join('')) ? undefined : lane?.completeMarker;
  const bodyStart = keptMarker ? findNextLineStart(note.text, keptMarker.end) : section.bodyStart;
  // The blank lines above a plugin's data are preserved, unless `content` ends with its own.
  const keepsBlankLine = findPluginDataOffsets(note).includes(section.end) && !/(?:^|\n)\n$/.test(body.slice(-2));
  const end = keepsBlankLine ? findEndOfNonBlankLines(note.text, bodyStart, section.end) : section.end;
  return insertNewText(note, { offset: bodyStart, end, section, lane }, body, { rules });
}
