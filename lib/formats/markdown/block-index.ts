// Indexes the lines at which the block scanner can restart, so that an edit rescans only the blocks around it.
import { findLineStart } from '../lines.ts';
import { findRangeAt, type Range } from '../splice.ts';
import type { Block, Heading } from './block-types.ts';
import { Tree } from './tree.ts';

/** A checkpoint is the start of the body, or of a line that opens a top-level block. */
export interface BlockIndex {
  /** The offset of each checkpoint, in ascending order. */
  offsets: Int32Array;
  /** The line number of each checkpoint. */
  lines: Int32Array;
  headings: Heading[];
}

/** The text from one checkpoint to a later one, or to the end. `line` is the line number of `start`. */
export interface Region extends Range {
  line: number;
}

/** An earlier version of a text, and how many characters at each end no edit has changed since. */
export interface IndexedVersion {
  text: string;
  index: BlockIndex;
  prefixLength: number;
  suffixLength: number;
}

/** A code fence without indentation or a prefix, which therefore opens no block inside a container. */
const OUTERMOST_FENCE_LINE = /^(?:```|~~~).*/gm;
/** The scanner pairs these delimiters by looking ahead, so their effect is not limited to a region. */
const NON_LOCAL_DELIMITER = /```|~~~|\$\$|%%/;

/** Returns how many of the ascending `values` are less than `limit`. */
export function countValuesBelow(values: Int32Array, limit: number): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((values[middle] as number) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** True if the blocks on both sides of the start of `block` parse independently of each other. */
function isCheckpoint({ text, scanResult }: Tree, { kind, start }: Block): boolean {
  // Only these lines end the search for the closing line of under-indented code.
  const endsCode = kind === 'item' || text[start] === '#' || text[findLineStart(text, start) - 2] === '\n';
  return endsCode && !findRangeAt(scanResult.comments, start);
}

/** Indexes `tree`, which was scanned from `start` on `line`. */
export function buildBlockIndex(tree: Tree, start: number, line: number): BlockIndex {
  const blocks = tree.topLevel.filter((block) => block.line > line && isCheckpoint(tree, block));
  return {
    offsets: Int32Array.from([start, ...blocks.map((block) => findLineStart(tree.text, block.start))]),
    lines: Int32Array.from([line, ...blocks.map((block) => block.line)]),
    headings: tree.scanResult.headings,
  };
}

/** Returns the region that contains `range` and, where the text has them, two more checkpoints on each side. */
export function findRegion({ offsets, lines }: BlockIndex, textLength: number, { start, end }: Range): Region {
  const firstIndex = Math.max(countValuesBelow(offsets, start) - 2, 0);
  return {
    start: offsets[firstIndex] as number,
    end: offsets[countValuesBelow(offsets, end + 1) + 2] ?? textLength,
    line: lines[firstIndex] as number,
  };
}

/** True if scanning only the range gives the same blocks there as scanning all of `text`. */
export function isSelfContained(text: string, { start, end }: Range): boolean {
  if (!NON_LOCAL_DELIMITER.test(text.slice(start, end).replace(/^(?:`{3,}|~{3,})/gm, ''))) return true;
  // The delimiters of a trailer, such as a board's settings, have nothing outside the range to pair with.
  return end === text.length && !NON_LOCAL_DELIMITER.test(text.slice(0, start));
}

/** True if replacing `oldRegion` of `oldText` with `newRegion` of `newText` affects no delimiter outside them. */
export function isLocalChange(oldText: string, oldRegion: Range, newText: string, newRegion: Range): boolean {
  const listFenceLines = (text: string, { start, end }: Range): string | undefined =>
    text.slice(start, end).match(OUTERMOST_FENCE_LINE)?.join('\n');
  return (
    isSelfContained(oldText, oldRegion) &&
    isSelfContained(newText, newRegion) &&
    listFenceLines(oldText, oldRegion) === listFenceLines(newText, newRegion)
  );
}

/** Returns the tree of the blocks in `region`, with the offsets and line numbers that they have in `text`. */
export function buildRegionTree(text: string, { start, end, line }: Region): Tree {
  return new Tree(text.slice(0, end), start, line);
}

/** Replaces `values` from index `start` to `end` with `inserted`, and adds `shift` to the later ones. */
function spliceValues(values: Int32Array, { start, end }: Range, inserted: Int32Array, shift: number): Int32Array {
  const result = new Int32Array(values.length - (end - start) + inserted.length);
  result.set(values.subarray(0, start));
  result.set(inserted, start);
  for (let index = end; index < values.length; index++)
    result[index + result.length - values.length] = (values[index] as number) + shift;
  return result;
}

function shiftHeading(heading: Heading, offsetShift: number, lineShift: number): Heading {
  return {
    ...heading,
    start: heading.start + offsetShift,
    end: heading.end + offsetShift,
    textStart: heading.textStart + offsetShift,
    textEnd: heading.textEnd + offsetShift,
    line: heading.line + lineShift,
  };
}

/**
 * Returns the index of `text` by rescanning only the region that differs from `previous`. Returns undefined if the
 * edits may affect blocks outside that region.
 */
export function updateBlockIndex(previous: IndexedVersion, text: string, bodyStart: number): BlockIndex | undefined {
  const { index, prefixLength, suffixLength } = previous;
  if (text === previous.text) return index;
  if (index.offsets[0] !== bodyStart || prefixLength < bodyStart) return undefined;
  const offsetShift = text.length - previous.text.length;
  const editedRange = { start: prefixLength, end: previous.text.length - suffixLength };
  const oldRegion = findRegion(index, previous.text.length, editedRange);
  const newRegion = { ...oldRegion, end: oldRegion.end + offsetShift };
  if (!isLocalChange(previous.text, oldRegion, text, newRegion)) return undefined;
  const rescanned = buildBlockIndex(buildRegionTree(text, newRegion), newRegion.start, newRegion.line);
  const reachesEnd = newRegion.end === text.length;
  const replaced = {
    start: countValuesBelow(index.offsets, oldRegion.start),
    end: reachesEnd ? index.offsets.length : countValuesBelow(index.offsets, oldRegion.end),
  };
  // The later blocks are unchanged only if the region's last checkpoint still is one.
  const lastOffset = (index.offsets[replaced.end - 1] as number) + offsetShift;
  if (!reachesEnd && rescanned.offsets.at(-1) !== lastOffset) return undefined;
  const lineShift = (rescanned.lines.at(-1) as number) - (index.lines[replaced.end - 1] as number);
  return {
    offsets: spliceValues(index.offsets, replaced, rescanned.offsets, offsetShift),
    lines: spliceValues(index.lines, replaced, rescanned.lines, lineShift),
    headings: [
      ...index.headings.filter(({ start }) => start < oldRegion.start),
      ...rescanned.headings,
      ...index.headings
        .filter(({ start }) => start >= oldRegion.end)
        .map((heading) => shiftHeading(heading, offsetShift, lineShift)),
    ],
  };
}
