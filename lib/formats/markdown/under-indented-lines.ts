// Code or math that is pasted into a list or blockquote often has lines with too little indentation or no `>`.
// CommonMark ends the block there and parses its closing delimiter as an opening one, whose block then contains the
// rest of the note. This module finds the intended closing line.
import { appendToGroup } from '../../core/collections.ts';
import { findLineEnd } from '../lines.ts';
import { isClosingFence, findMatchEnd, matchListMarker, matchOpeningFence } from './block-syntax.ts';

export const MATH_DELIMITER = '$$';

/** A line that may open or close a block. */
interface DelimiterLine {
  start: number;
  canClose: boolean;
  /** True if the later delimiter lines pair up without this one, so it opens no block. */
  isUnpaired: boolean;
}

const LINE_PREFIX = /(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t]){0,200}/y;
const QUOTE_PREFIX = /[ \t>]*/y;

/**
 * Returns the delimiter with which the line `content` opens or closes a block. `$$` may also close at the end of a
 * line.
 */
function parseDelimiter(content: string): string | undefined {
  const fence = matchOpeningFence(content);
  if (fence !== undefined) return fence;
  const mathIndex = content.indexOf(MATH_DELIMITER);
  if (mathIndex < 0 || content.includes(MATH_DELIMITER, mathIndex + 2)) return undefined;
  return mathIndex === 0 || content.trimEnd().endsWith(MATH_DELIMITER) ? MATH_DELIMITER : undefined;
}

/** Groups the delimiter lines of `text` by delimiter, each group in reverse document order. */
function indexDelimiterLines(text: string): Map<string, DelimiterLine[]> {
  const linesByDelimiter = new Map<string, DelimiterLine[]>();
  for (let start = 0; start < text.length; start = findLineEnd(text, start) + 1) {
    const contentStart = findMatchEnd(LINE_PREFIX, text, start);
    const content = text.slice(contentStart, findLineEnd(text, start));
    const delimiter = parseDelimiter(content);
    if (delimiter === undefined) continue;
    const startsItem = contentStart > findMatchEnd(QUOTE_PREFIX, text, start);
    const canClose =
      delimiter === MATH_DELIMITER
        ? !startsItem || !content.startsWith(delimiter)
        : !startsItem && isClosingFence(content, delimiter);
    appendToGroup(linesByDelimiter, delimiter, { start, canClose, isUnpaired: false });
  }
  for (const lines of linesByDelimiter.values()) {
    let isNextUnpaired = false;
    for (const line of lines.reverse()) {
      line.isUnpaired = line.canClose && !isNextUnpaired;
      isNextUnpaired = line.isUnpaired;
    }
  }
  return linesByDelimiter;
}

/** True if there is no blank line, heading or new list item from the line before `from` up to `to`. */
function isContiguous(text: string, from: number, to: number): boolean {
  if (text[from - 2] === '\n') return false;
  for (let start = from; start < to; start = findLineEnd(text, start) + 1) {
    const contentStart = findMatchEnd(QUOTE_PREFIX, text, start);
    if (text[contentStart] === '\n' || text[contentStart] === '#' || matchListMarker(text, contentStart) !== undefined)
      return false;
  }
  return true;
}

/**
 * Returns a function that finds the start of the line closing a block opened with `delimiter`, or -1 if it is unclosed.
 * `lineOffset` is the start of the block's under-indented line, and must not decrease between calls.
 */
export function createClosingLineFinder(text: string): (delimiter: string, lineOffset: number) => number {
  const linesByDelimiter = indexDelimiterLines(text);
  return (delimiter, lineOffset) => {
    const lines = linesByDelimiter.get(delimiter) ?? [];
    while ((lines.at(-1)?.start ?? Infinity) < lineOffset) lines.pop();
    const next = lines.at(-1);
    return next?.canClose && (next.isUnpaired || isContiguous(text, lineOffset, next.start)) ? next.start : -1;
  };
}
