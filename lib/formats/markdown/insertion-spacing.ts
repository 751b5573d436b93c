// Decides which blank lines surround inserted text, and rejects text that would change how the note parses.
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { createLineCounter, findLineEnd, findLineStart } from '../lines.ts';
import type { Note } from '../note.ts';
import { isDrawing } from '../plugins/excalidraw.ts';
import { findPluginDataStart } from '../plugins/plugin-data.ts';
import { subtractRanges } from '../splice.ts';
import { needsBlankLine } from './block-separation.ts';
import type { Block } from './block-types.ts';
import { isItem, type InsertionPoint, type AdjacentBlocks } from './insertion-point.ts';
import { findNoteRegion, scanEditedRegion } from './scan-region.ts';
import { computeFullSignature, computeSignature, findFirstDifferingLine } from './structure-signature.ts';
import { getAncestors, type Tree } from './tree.ts';
import { findUnclosedBlock, type UnclosedBlock } from './unclosed-block.ts';

/** The line breaks to write before and after the inserted lines. */
export interface Spacing {
  before: string;
  after: string;
}

export interface SpacingInput {
  note: Note;
  point: InsertionPoint;
  adjacentBlocks: AdjacentBlocks;
  /** The blocks of the inserted text, before it was indented. */
  contentTree: Tree;
  /** The inserted text, which ends with a line break. */
  lines: string;
}

/** Returns the line break that ends the last line of `note`, if it has none and `offset` is there. */
function getMissingLineBreak({ text }: Note, offset: number): string {
  return offset > 0 && text[offset - 1] !== '\n' ? '\n' : '';
}

function isBlankLineAt(text: string, start: number): boolean {
  return text.slice(start, findLineEnd(text, start)).trim() === '';
}

function hasBlankLineAbove(text: string, offset: number): boolean {
  return offset > 0 && isBlankLineAt(text, findLineStart(text, offset - 1));
}

/** Returns whether `lines` close the block that `above` leaves open, rather than open and close a block of their own. */
function closesOpenBlock(above: string, lines: string, { start, closingDelimiter }: UnclosedBlock): boolean {
  // A comment around the block may stay open, so that each can be closed in turn.
  if ((findUnclosedBlock(above + lines)?.start ?? -1) >= start) return false;
  const isFence = /^[`~]/.test(closingDelimiter);
  const firstLine = lines.trimStart().slice(0, findLineEnd(lines.trimStart(), 0));
  return !isFence || firstLine.trim() === closingDelimiter || findUnclosedBlock(lines) !== undefined;
}

/** Throws if an unclosed block would turn `lines`, or the text after `point`, into code or a comment. */
function checkUnclosedBlocks(note: Note, { offset, end = offset }: InsertionPoint, lines: string): void {
  // A drawing's data is inside a comment, which the plugin still reads.
  if (isDrawing(note) && offset > findPluginDataStart(note)) return;
  const { start } = findNoteRegion(note, { start: offset, end });
  const above = note.text.slice(start, offset) + getMissingLineBreak(note, offset);
  const existingBlock = findUnclosedBlock(above);
  if (existingBlock) {
    if (closesOpenBlock(above, lines, existingBlock)) return;
    const line = createLineCounter(note.text)(start + existingBlock.start);
    throw createInvalidArgumentError(
      `${quote(note.path)} has an unclosed code block or comment from line ${line} on, which would contain the added text. Close it first by adding the line ${quote(existingBlock.closingDelimiter)}. To add text inside it, use obsidian_update_note with mode replace_text.`,
    );
  }
  const addedBlock = note.text.slice(end).trim() === '' ? undefined : findUnclosedBlock(above + lines);
  if (addedBlock)
    throw createInvalidArgumentError(
      `content opens a code block or comment that would contain the rest of ${quote(note.path)}. Close it in content with the line ${quote(addedBlock.closingDelimiter)}.`,
    );
}

/** True if the text goes between a heading's blank line and the first block, and does not join that block's list. */
function repeatsBlankLine({ note, point, adjacentBlocks, contentTree, lines }: SpacingInput): boolean {
  const { offset, section, lane } = point;
  const [[previous], [next]] = [adjacentBlocks.above, adjacentBlocks.below];
  const isFirstInSection = section !== undefined && previous?.heading?.start === section.start;
  if (!isFirstInSection || lane || !hasBlankLineAbove(note.text, offset) || lines.endsWith('\n\n')) return false;
  return contentTree.topLevel.length > 0 && !(isItem(contentTree.topLevel.at(-1)) && isItem(next));
}

/** Returns the spacing of text that may continue a block. Only a side whose structure would change gets a blank line. */
export function getMinimalSpacing(input: SpacingInput): Spacing {
  const { note, point, lines } = input;
  const { offset, end = offset } = point;
  const lineBreak = getMissingLineBreak(note, offset);
  if (point.joinsTable) return { before: lineBreak, after: '' };
  const region = findNoteRegion(note, { start: offset, end });
  const above = note.text.slice(region.start, offset) + lineBreak;
  const before = needsBlankLine(above, lines, 'lower') ? '\n' : '';
  const isSeparated =
    repeatsBlankLine(input) || needsBlankLine(above + before + lines, note.text.slice(end, region.end), 'upper');
  checkUnclosedBlocks(note, point, before + lines);
  return { before: lineBreak + before, after: isSeparated ? '\n' : '' };
}

/** True if `first` is a list item, and no blank line separates it from `second` in the same list. */
function isTightList([first, second]: readonly Block[]): boolean {
  if (!isItem(first)) return false;
  return !isItem(second) || Math.max(first.line - second.lastLine, second.line - first.lastLine) === 1;
}

/** Returns, for each side of a list, whether it directly follows or precedes the text there. */
function findTightSides({ point, adjacentBlocks, contentTree }: SpacingInput): { above: boolean; below: boolean } {
  const { container, above, below } = adjacentBlocks;
  const { topLevel } = contentTree;
  // In a lane, only the heading and the completion marker precede the first card.
  const opensList = Boolean(point.lane ?? container ?? (point.section && above[0]?.heading));
  return {
    above: isItem(topLevel[0]) && (isItem(above[0]) ? isTightList(above) : opensList),
    below:
      topLevel.every(isItem) &&
      (below[0] ? below[0].kind === 'heading' || isTightList(below) : container !== undefined),
  };
}

/** True if neither the inserted text nor the note's own text parses differently with `spacing`. */
function preservesStructure(
  { note, point, adjacentBlocks, contentTree, lines }: SpacingInput,
  spacing: Spacing,
): boolean {
  const { container } = adjacentBlocks;
  const range = { start: point.offset, end: point.offset };
  const text = spacing.before + lines + spacing.after;
  const [oldTree, newTree] = scanEditedRegion(note, note.edited([{ ...range, text }]), range);
  const insertedRange = { start: range.start, end: range.start + text.length };
  const otherRanges = subtractRanges({ start: 0, end: newTree.text.length }, [insertedRange]);
  const depth = container ? getAncestors(container).length + 1 : 0;
  const differingLine =
    findFirstDifferingLine(computeFullSignature(oldTree), computeSignature(newTree, otherRanges)) ??
    findFirstDifferingLine(computeFullSignature(contentTree), computeSignature(newTree, [insertedRange], depth));
  return differingLine === undefined;
}

/**
 * Returns the spacing of text whose blocks stay separate: a blank line on each side, except within a tight list. Returns
 * undefined if the text or its surroundings would parse differently.
 */
export function findSeparateSpacing(input: SpacingInput): Spacing | undefined {
  const { note, point } = input;
  const { text } = note;
  const lineBreak = getMissingLineBreak(note, point.offset);
  const separated = {
    before: lineBreak + (hasBlankLineAbove(text, point.offset) ? '' : '\n'),
    after: isBlankLineAt(text, point.offset) ? '' : '\n',
  };
  const isTight = findTightSides(input);
  const isAtTop = text.slice(note.bodyStart, point.offset).trim() === '';
  const preferred = {
    before: isTight.above || isAtTop ? lineBreak : separated.before,
    after: isTight.below ? '' : separated.after,
  };
  return [preferred, separated].find((spacing) => preservesStructure(input, spacing));
}
