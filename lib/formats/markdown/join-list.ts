// Gives inserted text the list marker, number and indentation of the place where it goes.
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { findLineStart } from '../lines.ts';
import type { Note } from '../note.ts';
import type { Edit, Range } from '../splice.ts';
import { createSelection } from './block-selection.ts';
import type { Block } from './block-types.ts';
import { buildDedentEdits } from './extract-blocks.ts';
import { isItem, type InsertionPoint, type AdjacentBlocks } from './insertion-point.ts';
import { getNextTabStop } from './line-cursor.ts';
import { computeFullSignature, findFirstDifferingLine } from './structure-signature.ts';
import { Tree } from './tree.ts';

/** How the top-level `items` of the inserted text are rewritten. */
interface ListFormat {
  items: readonly Block[];
  /** The white space before each marker. */
  indent: string;
  /** Returns the marker for the item at `index`. If this is undefined, the items keep their markers. */
  getMarker?: (index: number) => string;
}

const LEADING_WHITESPACE = /^(?:[ \t]*\n)*([ \t]*)/;
const INDENTED_ITEM = /^[ \t\n]*[ \t](?:[-*+]|\d{1,9}[.)])[ \t]/;
const MAX_ITEM_NUMBER = 999_999_999;

function countColumns(prefix: string): number {
  return prefix.split('').reduce((column, character) => (character === '\t' ? getNextTabStop(column) : column + 1), 0);
}

/** Returns white space as wide as the text before `offset` on its line, with the same tabs. */
function getIndentAt(text: string, offset: number): string {
  return text.slice(findLineStart(text, offset), offset).replace(/[^\t]/g, ' ');
}

/** Returns the indentation of the lines that continue the list item `item`. */
function getContentIndent(text: string, item: Block): string {
  return getIndentAt(text, item.start) + ' '.repeat(item.width - item.indent);
}

function isOrdered({ marker = '' }: Block): boolean {
  return marker.length > 1;
}

/** Returns the items at the start of `blocks` that form one list. */
function takeList(blocks: readonly Block[]): Block[] {
  const delimiter = blocks[0]?.marker?.at(-1);
  const end = blocks.findIndex((block) => !isItem(block) || block.marker?.at(-1) !== delimiter);
  return blocks.slice(0, end < 0 ? undefined : end);
}

/** Returns `marker` with `increment` added to its number, if it has one. */
function incrementMarker(marker: string, increment: number): string {
  return marker.replace(/^\d+/, (digits) =>
    String(Math.min(Number(digits) + increment, MAX_ITEM_NUMBER)).padStart(digits.length, '0'),
  );
}

function buildIndentEdits(text: string, { start, end }: Range, indent: string): Edit[] {
  return [...text.slice(start, end).matchAll(/(?<![^\n])(?=[^\n])/g)].map(({ index }) => ({
    start: start + index,
    end: start + index,
    text: indent,
  }));
}

/** Removes the indentation of the first non-blank line from each line of `content` that starts with it. */
function removeFirstIndent(content: Note, indent: string): Note {
  if (indent === '') return content;
  const lineStarts = [...content.text.matchAll(new RegExp(`(?<![^\\n])${indent}`, 'g'))];
  return content.edited(lineStarts.map(({ index }) => ({ start: index, end: index + indent.length, text: '' })));
}

/** Rewrites `items` of `content`, keeping their tabs if possible. Returns undefined if their nesting would change. */
function applyListFormat(content: Note, tree: Tree, { items, indent, getMarker }: ListFormat): Note | undefined {
  const expectedSignature = computeFullSignature(tree);
  const { start, end } = createSelection(content, tree, items);
  // A number other than 1 cannot start a list directly below a paragraph.
  const isBelowParagraph = tree.topLevel.some((block) => block.kind === 'paragraph' && block.end === start - 1);
  const needsBlankLine = isBelowParagraph && /^(?!1\D)\d/.test(getMarker?.(0) ?? '');
  for (const keepsTabs of [true, false]) {
    const marked = content.edited([
      ...(needsBlankLine ? [{ start, end: start, text: '\n' }] : []),
      ...items.flatMap((item, index) =>
        buildDedentEdits(createSelection(content, tree, [item]), { marker: getMarker?.(index) }, keepsTabs),
      ),
    ]);
    const range = { start, end: end + marked.text.length - content.text.length };
    // Entire tab stops do not affect the nesting, and would make the text parse as code outside its container.
    const probe = marked.edited(buildIndentEdits(marked.text, range, ' '.repeat(countColumns(indent) % 4)));
    if (findFirstDifferingLine(expectedSignature, computeFullSignature(new Tree(probe.text))) === undefined)
      return marked.edited(buildIndentEdits(marked.text, range, indent));
  }
  return undefined;
}

/**
 * Returns the items that precede an item indented by `columns` in its list, nearest first. `above` has those of the
 * outermost list. Returns none if the item starts a nested list.
 */
function findPrecedingItems(text: string, above: readonly Block[], columns: number): Block[] {
  let items = takeList(above);
  while (items[0] && columns >= countColumns(getContentIndent(text, items[0])))
    items = takeList(items[0].children.toReversed());
  return items;
}

/** Returns the format of items that follow `previous`. A list whose items all have one number repeats it. */
function getFormatAfter(text: string, previous: Block, beforePrevious: Block | undefined): Omit<ListFormat, 'items'> {
  const { marker = '-', start } = previous;
  const step = beforePrevious?.marker === marker ? 0 : 1;
  return { indent: getIndentAt(text, start), getMarker: (index) => incrementMarker(marker, step * (index + 1)) };
}

/** Returns the format that makes `items` siblings of the block `next`, or undefined if they need none. */
function getFormatBefore(note: Note, items: readonly Block[], next: Block): ListFormat | undefined {
  const last = items.at(-1);
  if (last === undefined || (!isItem(next) && next.indent < last.width)) return undefined;
  if (next.kind === 'indented')
    throw createInvalidArgumentError(
      `The indented code on line ${next.line} of ${quote(note.path)} would become part of the last list item in content. Add content at the end instead.`,
    );
  const { marker = '-' } = next;
  // Numbers that already lead up to that of `next` stay.
  const keepsMarkers = !isItem(next) || (isOrdered(last) && incrementMarker(last.marker ?? '', 1) === marker);
  const getMarker = keepsMarkers ? undefined : (index: number): string => incrementMarker(marker, index);
  return { items, indent: getIndentAt(note.text, next.start), getMarker };
}

/** Returns the indentation of a first nested item of `container`: a tab more, if `text` indents its lists with tabs. */
function getNestedItemIndent(text: string, container: Block): string {
  const tabIndent = `${getIndentAt(text, container.start)}\t`;
  const contentIndent = getContentIndent(text, container);
  const usesTabs = /^\t+[-*+] /m.test(text) && countColumns(tabIndent) >= countColumns(contentIndent);
  return usesTabs ? tabIndent : contentIndent;
}

/** True if every line of `content` is already indented enough to be inside `container`, a list item of `text`. */
function isIndentedInto(text: string, container: Block, content: Note): boolean {
  const minColumns = countColumns(getContentIndent(text, container));
  return [...content.text.matchAll(/^[ \t]*(?=\S)/gm)].every(([indent]) => countColumns(indent) >= minColumns);
}

/**
 * Returns `content` as it is written at `point`. Its first list continues the list above, or else its last list starts
 * the one below. Bullets and numbers replace each other only if `convertsListType` is true, or in a lane. Returns
 * undefined if the blocks of `content` would be nested differently.
 */
export function joinList(
  note: Note,
  { lane }: InsertionPoint,
  { container, above, below: [next] }: AdjacentBlocks,
  content: Note,
  convertsListType: boolean,
): Note | undefined {
  const { text } = note;
  const firstIndent = LEADING_WHITESPACE.exec(content.text)?.[1] ?? '';
  const [previous, beforePrevious] = findPrecedingItems(text, above, countColumns(firstIndent));
  const isIndentedItem = firstIndent !== '' && INDENTED_ITEM.test(content.text);
  // Text that is indented below the last item is its child or continuation.
  if (isItem(above[0]) && firstIndent !== '' && (previous === undefined || !(isIndentedItem || container)))
    return content;
  if (container && !previous && !isItem(next) && isIndentedInto(text, container, content)) return content;
  const dedented = container || (isIndentedItem && previous) ? removeFirstIndent(content, firstIndent) : content;
  const tree = new Tree(dedented.text);
  const { topLevel } = tree;
  const firstHeadingStart = tree.scanResult.headings[0]?.start ?? Infinity;
  // A lane is one list, so all its cards need the same marker.
  const cards = lane ? topLevel.filter((block) => isItem(block) && block.start <= firstHeadingStart) : [];
  const firstList = cards.length > 0 ? cards : takeList(topLevel);
  const lastList = cards.length === topLevel.length ? cards : takeList(topLevel.toReversed()).reverse();

  let format: ListFormat | undefined;
  if (previous && firstList.length > 0)
    format = { items: firstList, ...getFormatAfter(text, previous, beforePrevious) };
  else if (next) format = getFormatBefore(note, lastList, next);
  const neighbor = previous && firstList.length > 0 ? previous : next;
  const changesListType = format?.items[0] && neighbor && isOrdered(format.items[0]) !== isOrdered(neighbor);
  if (format && changesListType && !convertsListType && !lane) format.getMarker = undefined;
  if (cards.length > 0 && format?.getMarker === undefined)
    format = {
      items: cards,
      indent: format?.indent ?? '',
      getMarker: (index) => incrementMarker(lane?.cards[0]?.marker ?? '-', index),
    };

  if (container === undefined) return format ? applyListFormat(dedented, tree, format) : content;
  if (firstList.length === topLevel.length && firstList.length > 0)
    return applyListFormat(
      dedented,
      tree,
      format ?? { items: firstList, indent: getNestedItemIndent(text, container) },
    );
  // Text with other blocks is indented as a whole, and far enough not to become the parent of the block below.
  const indent = format?.indent ?? getContentIndent(text, container);
  return applyListFormat(dedented, tree, { items: topLevel, indent });
}
