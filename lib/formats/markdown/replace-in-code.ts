// Replaces text in code blocks and code spans, without changing where any block or inline element starts or ends.
import { isDeepStrictEqual } from 'node:util';
import { appendToGroup } from '../../core/collections.ts';
import { isAdmonition } from '../plugins/admonition.ts';
import { findRangeAt, locateEdits, shiftRanges, sortRanges, splice, type Edit, type Range } from '../splice.ts';
import type { Block } from './block-types.ts';
import { Tree } from './tree.ts';

/** Returns the lines of code in `block`. Consecutive lines without a prefix between them form one range. */
function findBlockRanges(tree: Tree, block: Block): Range[] {
  const firstLine = { start: block.start, end: tree.text.slice(block.start, block.end).search(/\n|$/) + block.start };
  const ranges: Range[] = block.fence ? [] : [firstLine];
  for (const { start, end } of tree.getCodeLines(block)) {
    const previous = ranges.at(-1);
    if (previous?.end === start - 1) previous.end = end;
    else ranges.push({ start, end });
  }
  return ranges;
}

/** Returns the sorted ranges of the code in fenced blocks, indented blocks and code spans, without their delimiters. */
export function findCodeRanges(tree: Tree): Range[] {
  const blocks = tree.blocks.filter((block) => block.kind === 'indented' || (block.fence && !isAdmonition(block)));
  const spans = tree.inline.elements.flatMap(({ kind, label }) => (kind === 'code' && label ? label : []));
  return sortRanges([...blocks.flatMap((block) => findBlockRanges(tree, block)), ...spans]);
}

/** Returns `edit` with its text indented or escaped for its position, or undefined if it cannot be inserted there. */
function formatEdit(tree: Tree, edit: Edit): Edit | undefined {
  const leaf = tree.findBlockAt(edit.start) as Block;
  if (edit.text.includes('%%') && findRangeAt(tree.comments, edit.start)) return undefined;
  if (leaf.kind === 'fence' || leaf.kind === 'indented') {
    const prefix = tree.getContinuationPrefix(leaf) + ' '.repeat(leaf.fence ? leaf.indent : 4);
    return { ...edit, text: edit.text.replaceAll('\n', `\n${prefix}`) };
  }
  if (edit.text.includes('\n')) return undefined;
  return leaf.kind === 'table' ? { ...edit, text: edit.text.replace(/(?<!\\)\|/g, '\\|') } : edit;
}

/** Lists the blocks, inline elements and table cells of `text`, with their offsets converted by `mapOffset`. */
function describeStructure(text: string, mapOffset: (offset: number) => number): unknown[] {
  const { blocks, inline, cells } = new Tree(text);
  return [blocks, inline.elements, cells].map((ranges) =>
    ranges.map((range) => ['kind' in range && range.kind, mapOffset(range.start), mapOffset(range.end)]),
  );
}

function preservesStructure(text: string, edits: readonly Edit[]): boolean {
  const shifts = locateEdits(edits).map(({ end, newRange }, index, sortedEdits) => ({
    start: end,
    end: sortedEdits[index + 1]?.end ?? Infinity,
    delta: newRange.end - end,
  }));
  return isDeepStrictEqual(
    describeStructure(text, (offset) => offset + (findRangeAt(shifts, offset)?.delta ?? 0)),
    describeStructure(splice(text, edits), (offset) => offset),
  );
}

/** Returns the edits for `matches` in code. Skips those of a top-level block that would then parse differently. */
export function buildCodeEdits(tree: Tree, matches: readonly Edit[]): Edit[] {
  const editsByBlock = new Map<Block, Edit[]>();
  for (const edit of matches.flatMap((match) => formatEdit(tree, match) ?? []))
    appendToGroup(editsByBlock, findRangeAt(tree.topLevel, edit.start) as Block, edit);
  return [...editsByBlock].flatMap(([block, edits]) => {
    const { start, end } = tree.expandToLines(block);
    return preservesStructure(tree.text.slice(start, end), shiftRanges(edits, -start)) ? edits : [];
  });
}
