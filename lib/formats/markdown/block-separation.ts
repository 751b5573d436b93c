// Decides whether two texts need a blank line between them. They are parsed with and without one, so the result follows
// from the block scanner's own rules.
import { findLineEnd, findLineStart, findNextLineStart } from '../lines.ts';
import { findRangeAt } from '../splice.ts';
import { findBlockId } from './block-ids.ts';
import { isTableDelimiter } from './block-syntax.ts';
import type { Block } from './block-types.ts';
import { getAncestors, Tree } from './tree.ts';

/** Which of the two texts is being inserted. */
export type AddedSide = 'upper' | 'lower';

const MAX_BLOCK_LENGTH = 65_536;
const CALLOUT_LINE = /^[ \t>]*>[ \t]*\[![^\]]*\]/;

/** The block structure at the last line of a text. */
interface LineStructure {
  leaf: Block['kind'] | undefined;
  /** True if the line continues the block of the previous line. */
  continuesBlock: boolean;
  /** The number of enclosing blockquotes, and of enclosing list items or footnotes. */
  quoteDepth: number;
  itemDepth: number;
}

function parseLastLine(text: string): LineStructure {
  const last = new Tree(text).blocks.at(-1);
  const path = (last ? [...getAncestors(last), last] : []).filter(({ end }) => end === text.length);
  const countKinds = (...kinds: string[]): number => path.filter(({ kind }) => kinds.includes(kind)).length;
  const { kind, line = 0, lastLine = 0 } = path.at(-1) ?? {};
  return {
    leaf: kind,
    continuesBlock: line < lastLine,
    quoteDepth: countKinds('quote'),
    itemDepth: countKinds('item', 'footnote'),
  };
}

/** Returns a key for each element of `upper + separator + lower`: its kind and its offset without `separator`. */
function collectElementKeys(upper: string, separator: string, lower: string, addedSide: AddedSide): Set<string> {
  const text = upper + separator + lower;
  const { blocks, scanResult, inline } = new Tree(text);
  const { tasks, spans, definitions, fences, footnotes } = scanResult;
  const { links, tags } = inline;
  const headings = blocks.flatMap(({ heading }) => heading ?? []);
  const normalizeOffset = (offset: number): number => (offset > upper.length ? offset - separator.length : offset);
  const keys = new Set<string>();
  for (const [kind, ranges] of Object.entries({ headings, tasks, definitions, fences, links, tags }))
    for (const { start } of ranges) keys.add(`${kind} ${normalizeOffset(start)}`);
  for (const { end } of footnotes) keys.add(`footnotes ${normalizeOffset(end)}`);
  for (const span of spans) {
    const id = findBlockId(text, span);
    // Inserted text must not extend a block that has an id, since embeds show it. It may add an id to the block above.
    if (id) keys.add(`ids ${normalizeOffset(id.start)} ${addedSide === 'upper' ? normalizeOffset(span.start) : ''}`);
  }
  return keys;
}

function changesElements(upper: string, lower: string, addedSide: AddedSide): boolean {
  const joined = collectElementKeys(upper, '', lower, addedSide);
  const separated = collectElementKeys(upper, '\n', lower, addedSide);
  const gainsHeading = [...joined].some((key) => key.startsWith('headings') && !separated.has(key));
  return gainsHeading || [...separated].some((key) => !joined.has(key));
}

function stripQuoteMarkers(line: string): string {
  return line.replace(/^[ \t>]+/, '');
}

function startsTable(text: string): boolean {
  const secondLineStart = findNextLineStart(text, 0);
  const secondLine = text.slice(secondLineStart, findLineEnd(text, secondLineStart));
  return text.slice(0, secondLineStart).includes('|') && isTableDelimiter(stripQuoteMarkers(secondLine));
}

/** True if `line` has the same pipe style as the last row of the table that ends `upper`. */
function isNextRow(upper: string, line: string): boolean {
  const lastRow = stripQuoteMarkers(upper.slice(upper.lastIndexOf('\n', upper.length - 2) + 1));
  return lastRow.startsWith('|') ? stripQuoteMarkers(line).startsWith('|') : line.includes('|');
}

/** True if the first line of `lower` would unintentionally continue the last block of `upper`. */
function continuesUpperBlock(upper: string, lower: string, addedSide: AddedSide): boolean {
  const line = lower.slice(0, findLineEnd(lower, 0));
  const joined = parseLastLine(upper + line);
  if (!joined.continuesBlock) return false;
  const separated = parseLastLine(`${upper}\n${line}`);
  // Obsidian does not recognize a table directly below a paragraph line.
  if (startsTable(lower) && separated.leaf === 'paragraph') return !line.trimStart().startsWith('>');
  if (joined.leaf === 'html') return separated.leaf !== 'html';
  if (joined.leaf === 'table') return !isNextRow(upper, line);
  if (joined.leaf !== 'paragraph') return false;
  if (joined.quoteDepth > separated.quoteDepth || joined.itemDepth !== separated.itemDepth) return true;
  // Inserted text may continue a paragraph, but existing text must keep its block type.
  return addedSide === 'upper' && separated.leaf !== 'paragraph';
}

/** True if `lower` starts with prose outside the list or blockquote that ends `upper`. */
function leavesContainer(upper: string, lower: string): boolean {
  const last = parseLastLine(upper.slice(0, -1));
  const line = lower.slice(0, findLineEnd(lower, 0));
  const first = parseLastLine(`${upper}\n${line}`);
  const isOutside = first.itemDepth < last.itemDepth || (first.quoteDepth === 0 && last.quoteDepth > 0);
  return isOutside && new Tree(line.trimStart()).topLevel[0]?.kind === 'paragraph';
}

/**
 * True if `lower` starts a callout that would join a blockquote in `upper`. A title counts only on a quote's first
 * line.
 */
function wouldMergeCallout(upper: string, lower: string): boolean {
  const title = CALLOUT_LINE.exec(lower)?.[0];
  return title !== undefined && parseLastLine(upper.slice(0, -1)).quoteDepth >= title.split('>').length - 1;
}

/** Returns `text` from the start of its last top-level block that contains prose. */
function sliceLastBlock(text: string): string {
  const { topLevel, scanResult } = new Tree(text);
  const block = findRangeAt(topLevel, scanResult.spans.at(-1)?.start ?? -1);
  return text.slice(findLineStart(text, block?.start ?? 0));
}

/** Returns `text` up to its first empty line, limited to about `MAX_BLOCK_LENGTH` characters. */
function sliceFirstBlock(text: string): string {
  const head = text.slice(0, findNextLineStart(text, MAX_BLOCK_LENGTH));
  const end = head.indexOf('\n\n');
  return end < 0 ? head : head.slice(0, end + 1);
}

/**
 * True if `before` and `after` need a blank line between them to keep their structure. `before` must start at a block
 * boundary and end with a line break.
 */
export function needsBlankLine(before: string, after: string, addedSide: AddedSide): boolean {
  const lastLine = before.slice(findLineStart(before, Math.max(before.length - 1, 0)));
  if (lastLine.trim() === '' || after.slice(0, findLineEnd(after, 0)).trim() === '') return false;
  // Only the two adjacent blocks are reparsed, so a long note costs little more than one scan.
  const upper = sliceLastBlock(before);
  const lower = sliceFirstBlock(after);
  return (
    wouldMergeCallout(upper, lower) ||
    continuesUpperBlock(upper, lower, addedSide) ||
    leavesContainer(upper, lower) ||
    changesElements(upper, lower, addedSide)
  );
}
