// Builds the edits that adapt moved, copied or embedded blocks to their new position.
import { createInvalidArgumentError } from '../../core/errors.ts';
import { findEndOfNonBlankLines, findLineEnd, findLineStart, findNextLineStart } from '../lines.ts';
import type { Edit } from '../splice.ts';
import { MAX_HEADING_LEVEL } from './sections.ts';
import type { Tree } from './tree.ts';

/** Returns the edits that set the first heading to `firstLevel`, and shift all other headings by the same amount. */
export function buildHeadingLevelEdits({ text, scanResult: { headings } }: Tree, firstLevel: number): Edit[] {
  const shift = firstLevel - (headings[0]?.level ?? firstLevel);
  if (shift === 0) return [];
  return headings.flatMap(({ start, end, level, textStart, textEnd }): Edit[] => {
    if (level + shift > MAX_HEADING_LEVEL)
      throw createInvalidArgumentError(
        `A heading of the section would be at level ${level + shift}, but the maximum is ${MAX_HEADING_LEVEL}. Use position before or after, or a higher-level to_heading.`,
      );
    const marker = '#'.repeat(Math.max(level + shift, 1));
    const hashIndex = text.slice(start, textStart).indexOf('#');
    if (hashIndex >= 0)
      return [{ start: start + hashIndex + 1, end: start + hashIndex + level, text: marker.slice(1) }];
    // A setext underline expresses only two levels, so the heading is converted to `#` syntax.
    return [
      { start: textStart, end: textStart, text: `${marker} ` },
      { start: textEnd, end, text: '' },
    ];
  });
}

/** Returns the edits that remove every block id, since links to the original must not resolve to a copy. */
export function buildBlockIdRemovalEdits({ text, blockIds }: Tree): Edit[] {
  return blockIds.map(({ start, end }) => {
    const line = findLineStart(text, start);
    const before = text.slice(line, start);
    if (/[^\s>]/.test(before)) return { start: line + before.trimEnd().length, end: findLineEnd(text, end), text: '' };
    return { start: findEndOfNonBlankLines(text, 0, line), end: findNextLineStart(text, end), text: '' };
  });
}
