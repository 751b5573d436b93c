// Converts text that is added to a Kanban board into cards, since the plugin drops any other text when it saves.
import { findLineStart, findNextLineStart } from '../lines.ts';
import type { Block } from '../markdown/block-types.ts';
import type { Tree } from '../markdown/tree.ts';
import type { Edit } from '../splice.ts';
import { isCompleteMarker } from './kanban.ts';

const OPEN_CHECKBOX = '[ ] ';

function canBeCard({ text }: Tree, block: Block | undefined): block is Block {
  if (block?.kind !== 'paragraph') return block?.kind === 'item';
  const source = text.slice(block.start, block.end);
  // Without emphasis, the word of a complete marker is more likely the text of a card.
  return !(/^[*_]/.test(source) && isCompleteMarker(source)) && !source.startsWith('%%');
}

/** Returns the edits that indent the later lines of a paragraph, or the lazy continuation lines of a list item. */
function buildContinuationEdits({ text }: Tree, { kind, start, end }: Block): Edit[] {
  const edits: Edit[] = [];
  for (let offset = findNextLineStart(text, start); offset < end; offset = findNextLineStart(text, offset))
    if (kind === 'paragraph' || /\S/.test(text.charAt(offset))) edits.push({ start: offset, end: offset, text: '\t' });
  return edits;
}

/** Returns the edit that adds `checkbox`, such as `[x] `, to a list item that starts with prose and has none. */
export function buildCheckboxInsertionEdits({ task, textStart = 0, children }: Block, checkbox: string): Edit[] {
  const startsWithProse = children[0]?.kind === 'paragraph' && children[0].start === textStart;
  return task === undefined && startsWithProse ? [{ start: textStart, end: textStart, text: checkbox }] : [];
}

/**
 * Returns the edits that make a card of each paragraph in `content`, and join the cards into one list. With
 * `addsCheckboxes`, a list item without a checkbox gets one. Other blocks are unchanged.
 */
export function buildCardEdits(content: Tree, addsCheckboxes: boolean): Edit[] {
  const { text, topLevel } = content;
  let listMarker = '-';
  return topLevel.flatMap((block, index) => {
    if (!canBeCard(content, block)) return [];
    const { start, marker } = block;
    const previous = topLevel[index - 1];
    const continuesList = canBeCard(content, previous);
    if (!continuesList) listMarker = marker ?? '-';
    const edits = buildContinuationEdits(content, block);
    const lineStart = findLineStart(text, start);
    const gapStart = continuesList ? findNextLineStart(text, previous.end) : previous ? lineStart : 0;
    if (gapStart < lineStart) edits.push({ start: gapStart, end: lineStart, text: '' });
    if (marker === undefined)
      return [...edits, { start: lineStart, end: start, text: `${listMarker} ${OPEN_CHECKBOX}` }];
    // Another bullet or delimiter would start a second list, and a lane has only one.
    if (marker.at(-1) !== listMarker.at(-1)) edits.push({ start, end: start + marker.length, text: listMarker });
    return addsCheckboxes ? [...edits, ...buildCheckboxInsertionEdits(block, OPEN_CHECKBOX)] : edits;
  });
}
