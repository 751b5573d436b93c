// Computes the lines that one text adds to another, and those that it removes.
import { diffArrays } from 'diff';
import { subtractItems } from '../../core/collections.ts';
import { measureJsonBytes, truncateToBytes } from '../../core/result-size.ts';

export interface LineChanges {
  added?: string;
  removed?: string;
  /** True if a text was truncated. */
  clipped?: true;
}

/** Beyond this many changed lines a minimal diff is too slow, and lines are compared regardless of their order. */
const MAX_EDIT_LENGTH = 400;

function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

function diffLines(before: string[], after: string[]): [added: string[], removed: string[]] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDIT_LENGTH });
  if (parts === undefined) return [subtractItems(after, before), subtractItems(before, after)];
  return [
    parts.flatMap((part) => (part.added ? part.value : [])),
    parts.flatMap((part) => (part.removed ? part.value : [])),
  ];
}

/** The two texts of the result together take at most `byteBudget` bytes, and have no blank first or last line. */
export function computeLineChanges(before: string, after: string, byteBudget: number): LineChanges {
  const [added = '', removed = ''] = diffLines(splitLines(before), splitLines(after)).map((lines) =>
    lines.slice(lines.findIndex(Boolean), lines.findLastIndex(Boolean) + 1).join('\n'),
  );
  const truncate = (text: string, otherText: string): string =>
    truncateToBytes(text, Math.max(byteBudget - measureJsonBytes(otherText), Math.floor(byteBudget / 2)));
  const [addedPart, removedPart] = [truncate(added, removed), truncate(removed, added)];
  const isClipped = addedPart !== added || removedPart !== removed;
  return { added: addedPart || undefined, removed: removedPart || undefined, clipped: isClipped || undefined };
}
