import { getLineExcerpt, findLineEnd, findLineStart } from '../../formats/lines.ts';
import type { Range } from '../../formats/splice.ts';

/** A period after a single letter is more often an initial or "e.g." than the end of a sentence. */
const SENTENCE_END_PATTERN = /(?<!(?:^|[\s.])\p{L})[.!?…؟।]["'”’»)\]*_]{0,3}\s+(?!\p{Ll})|[。！？][”」』）]?/gu;
/** A sentence up to this length may exceed `width`, by a factor of at most three, instead of being truncated. */
const MAX_UNCUT_SENTENCE_LENGTH = 300;

/** Returns the sentence boundaries in `line` that are within `maxDistance` of `offset`. */
function findSentenceBoundaries(text: string, line: Range, offset: number, maxDistance: number): number[] {
  const from = Math.max(line.start, offset - maxDistance);
  const to = Math.min(line.end, offset + maxDistance);
  const ends = [...text.slice(from, to).matchAll(SENTENCE_END_PATTERN)].map(
    (match) => from + match.index + match[0].length,
  );
  return [...(from === line.start ? [from] : []), ...ends.filter((end) => end < to), ...(to === line.end ? [to] : [])];
}

/**
 * Returns the line at `offset`, or as many of its complete sentences as fit in `width`: the one at `offset`, then
 * whichever neighbour `scoreRange` rates higher. An ellipsis marks each truncation.
 */
export function extractSentences(
  text: string,
  offset: number,
  width: number,
  scoreRange: (getRange: Range) => number,
): string {
  const line = { start: findLineStart(text, offset), end: findLineEnd(text, offset) };
  if (line.end - line.start <= width) return text.slice(line.start, line.end).toWellFormed();
  const maxSentenceLength = Math.max(width, Math.min(width * 3, MAX_UNCUT_SENTENCE_LENGTH));
  const boundaries = findSentenceBoundaries(text, line, offset, maxSentenceLength);
  let first = boundaries.findLastIndex((boundary) => boundary <= offset);
  let last = first + 1;
  const getRange = (from: number, to: number): Range => ({
    start: boundaries[from] ?? -Infinity,
    end: boundaries[to] ?? Infinity,
  });
  const isWithinLength = ({ start, end }: Range, maxLength: number): boolean => end - start <= maxLength;
  if (!isWithinLength(getRange(first, last), maxSentenceLength)) return getLineExcerpt(text, offset, width);
  for (;;) {
    const canExtendBackward = isWithinLength(getRange(first - 1, last), width);
    const canExtendForward = isWithinLength(getRange(first, last + 1), width);
    if (!canExtendBackward && !canExtendForward) break;
    if (
      !canExtendForward ||
      (canExtendBackward && scoreRange(getRange(first - 1, first)) > scoreRange(getRange(last, last + 1)))
    )
      first--;
    else last++;
  }
  const { start, end } = getRange(first, last);
  return `${start > line.start ? '…' : ''}${text.slice(start, end).trimEnd()}${end < line.end ? ' …' : ''}`.toWellFormed();
}
