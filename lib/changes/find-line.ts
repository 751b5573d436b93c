// Finds the task or list item that a caller identifies by line number and text. The text locates it if lines have
// shifted.
import { quote, VaultError } from '../core/errors.ts';
import { findLineEnd } from '../formats/lines.ts';
import { withoutBlockId } from '../formats/markdown/block-ids.ts';
import type { Block } from '../formats/markdown/block-types.ts';
import { findLineOwner, createSelection, type BlockSelection } from '../formats/markdown/block-selection.ts';
import { scanRegion, scanRegionAtLine } from '../formats/markdown/scan-region.ts';
import { formatLineNumbers } from '../formats/markdown/sections.ts';
import type { Tree } from '../formats/markdown/tree.ts';
import type { Note } from '../formats/note.ts';
import { getListedTaskText } from '../query/tasks.ts';

export function isSameText(sourceText: string, inputText: string): boolean {
  return sourceText.trim().normalize() === inputText.trim().normalize();
}

/**
 * Returns the only element of `matches`, or the one on `line`, or undefined if `matches` is empty. Throws AMBIGUOUS if
 * there are several and none is on `line`.
 */
export function pickByLine<Candidate extends { line: number }>(
  matches: readonly Candidate[],
  line: number,
  pluralNoun: string,
): Candidate | undefined {
  const match = matches.length === 1 ? matches[0] : matches.find((candidate) => candidate.line === line);
  if (match || matches.length === 0) return match;
  throw new VaultError(
    'AMBIGUOUS',
    `${pluralNoun} with that text are on lines ${formatLineNumbers(matches)}, and none is on line ${line}. Pass one of those lines.`,
  );
}

/**
 * Returns the list items whose text equals `inputText`: as a task listing shows it, or as it follows the bullet, on the
 * first line or in the entire first paragraph.
 */
function findItemsByText(note: Note, blocks: readonly Block[], inputText: string): Block[] {
  const { text } = note;
  const stripIndentation = (sourceText: string): string => sourceText.replace(/\n[ \t>]*/g, '\n');
  return blocks.filter(({ kind, textStart = 0, task, children: [first] }) => {
    if (kind !== 'item') return false;
    const ends = [findLineEnd(text, textStart), ...(first?.kind === 'paragraph' ? [first.end] : [])];
    const texts = ends.flatMap((end) => [textStart, task?.start ?? textStart].map((start) => text.slice(start, end)));
    if (task) texts.push(getListedTaskText({ note, task }));
    texts.push(...texts.map((sourceText) => withoutBlockId(sourceText.trimEnd())));
    return texts.some((sourceText) => isSameText(stripIndentation(sourceText), stripIndentation(inputText)));
  });
}

/** True if `note` has a nested list item with `text`. */
function hasNestedItem(note: Note, text: string): boolean {
  const isInTree = ({ blocks }: Tree): boolean => findItemsByText(note, blocks, text).some(({ parent }) => parent);
  // The item is usually at the last occurrence of its text, which avoids a scan of the entire note.
  const start = note.text.lastIndexOf(text);
  return (start >= 0 && isInTree(scanRegion(note, { start, end: start }))) || isInTree(note.scanTree());
}

/**
 * Selects the list item of `note` with `text`. `originalNote` is the version before the earlier steps of a batch, which
 * `line` refers to. Returns undefined if one of those steps moved the item to `destination` with its parent.
 */
export function findItem(
  note: Note,
  originalNote: Note,
  destination: Note,
  line: number,
  text: string,
): BlockSelection | undefined {
  const blocksOnLine = scanRegionAtLine(originalNote, line).blocks.filter((block) => block.line === line);
  const [originalItem] = findItemsByText(originalNote, blocksOnLine, text);
  const offset = originalItem && note.traceOffset(originalNote, originalItem.start);
  if (offset !== undefined) {
    const region = scanRegion(note, { start: offset, end: offset });
    const blocksAtOffset = region.blocks.filter(({ start }) => start === offset);
    const [trackedItem] = findItemsByText(note, blocksAtOffset, text);
    if (trackedItem) return createSelection(note, region, [findLineOwner(trackedItem)]);
  }
  const wasRemoved = originalItem?.parent && offset === undefined && destination.path !== note.path;
  if (wasRemoved && hasNestedItem(destination, text)) return undefined;
  const tree = note.scanTree();
  const item = pickByLine(findItemsByText(note, tree.blocks, text), line, 'Items');
  if (item) return createSelection(note, tree, [findLineOwner(item)]);
  throw new VaultError(
    'NO_MATCH',
    `${quote(note.path)} has no list item with that text. Line ${line} is ${quote(note.text.split('\n')[line - 1] ?? '')}. With line, section is the item's text as it follows the bullet; omit line to move a heading or ^block-id.`,
  );
}
