// Computes the changed words in a diff's lines, and abbreviates long lines around them.
import type { diffArrays } from 'diff';
import { createGraphemeAligner, type GraphemeAligner } from '../formats/graphemes.ts';
import { alignToCodePoint } from '../formats/lines.ts';

/** Start and end offsets. The range is empty where only the other side of the diff has words. */
export type HighlightRange = [number, number];

export interface HighlightedText {
  text: string;
  marks: HighlightRange[];
}

const CONTEXT_LENGTH = 40;
const MAX_COMPARED_LENGTH = 1_000_000;
/** In scripts without spaces, each character is a word. */
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]){1,40}|[^]/gu;

/** Returns the lengths of the common prefix and of the non-overlapping common suffix of two texts. */
export function measureCommonEnds(before: string, after: string): { prefixLength: number; suffixLength: number } {
  const minLength = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < minLength && before[head] === after[head]) head++;
  while (head + tail < minLength && before[before.length - tail - 1] === after[after.length - tail - 1]) tail++;
  return { prefixLength: head, suffixLength: tail };
}

/**
 * Returns the changed ranges of `before` and of `after`. If the diff exceeds `deadline` or a size limit, everything
 * between the common prefix and suffix is one range.
 */
export function diffWords(
  before: string,
  after: string,
  diff: typeof diffArrays,
  deadline: number,
): HighlightRange[][] {
  const { prefixLength, suffixLength } = measureCommonEnds(before, after);
  const start = alignToCodePoint(before, Math.max(prefixLength - CONTEXT_LENGTH, 0));
  const tokenize = (text: string): string[] =>
    text.slice(start, text.length - suffixLength + CONTEXT_LENGTH).match(WORD) ?? [];
  const timeout = deadline - Date.now();
  const isWithinLimits =
    timeout > 0 && Math.max(before.length, after.length) - prefixLength - suffixLength < MAX_COMPARED_LENGTH;
  const changes = isWithinLimits
    ? diff(tokenize(before), tokenize(after), { timeout, maxEditLength: 4000 })
    : undefined;
  if (changes === undefined)
    return [before, after].map((text) => [
      [alignToCodePoint(text, prefixLength), alignToCodePoint(text, text.length - suffixLength)],
    ]);
  return (['added', 'removed'] as const).map((otherSide) => {
    const marks: HighlightRange[] = [];
    let position = start;
    let openRange: HighlightRange | undefined;
    for (const change of changes) {
      const text = change[otherSide] ? '' : change.value.join('');
      if (change.added || change.removed) {
        if (openRange === undefined) marks.push((openRange = [position, position]));
        openRange[1] = position + text.length;
      } else if (text !== ' ') openRange = undefined;
      position += text.length;
    }
    return marks;
  });
}

/** Distributes `marks`, whose offsets refer to `lines` joined by newlines, over the individual lines. Each is widened to whole graphemes. */
export function splitHighlightsByLine(lines: readonly string[], marks: readonly HighlightRange[]): HighlightedText[] {
  let start = 0;
  let rangeIndex = 0;
  return lines.map((text) => {
    const lineRanges: HighlightRange[] = [];
    const alignToGrapheme = createGraphemeAligner(text);
    for (let range = marks[rangeIndex]; range && range[0] <= start + text.length; range = marks[++rangeIndex]) {
      const from = alignToGrapheme(Math.max(range[0] - start, 0), -1);
      const to = alignToGrapheme(Math.min(range[1] - start, text.length), 1);
      const previousRange = lineRanges.at(-1);
      if (previousRange && from < previousRange[1]) previousRange[1] = to;
      else lineRanges.push([from, to]);
      if (range[1] > start + text.length) break;
    }
    start += text.length + 1;
    return { text, marks: lineRanges };
  });
}

/** Returns the offset of a nearby space in `direction`, or else the grapheme boundary at `offset`. */
function findWordBoundary(text: string, offset: number, direction: 1 | -1, alignToGrapheme: GraphemeAligner): number {
  for (let position = offset; Math.abs(position - offset) < CONTEXT_LENGTH / 4; position += direction)
    if (text[position] === ' ') return position;
  return alignToGrapheme(offset, -1);
}

/** Replaces unchanged text with ellipses if `line` is longer than `maxLength`. A line without changes keeps its start and end. */
export function abbreviateLine(line: HighlightedText, maxLength: number): HighlightedText {
  if (line.text.length <= maxLength) return line;
  const alignToGrapheme = createGraphemeAligner(line.text);
  const abbreviateUnchanged = (from: number, to: number, keepsStart: boolean, keepsEnd: boolean): string => {
    const cutFrom = keepsStart ? findWordBoundary(line.text, from + CONTEXT_LENGTH, 1, alignToGrapheme) : from;
    const cutTo = keepsEnd ? findWordBoundary(line.text, to - CONTEXT_LENGTH, -1, alignToGrapheme) : to;
    if (cutTo - cutFrom < CONTEXT_LENGTH / 2) return line.text.slice(from, to);
    return `${line.text.slice(from, cutFrom)}…${line.text.slice(cutTo, to)}`;
  };
  let text = '';
  let position = 0;
  const marks = line.marks.map(([from, to], index): HighlightRange => {
    text += abbreviateUnchanged(position, from, index > 0, true) + line.text.slice(from, to);
    position = to;
    return [text.length - (to - from), text.length];
  });
  return { text: text + abbreviateUnchanged(position, line.text.length, true, marks.length === 0), marks };
}
