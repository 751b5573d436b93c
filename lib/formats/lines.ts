// Helpers for text whose lines end in `\n`.

export function findLineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Returns the offset of the `\n` that ends the line at `offset`, or the length of `text`. */
export function findLineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

export function findNextLineStart(text: string, offset: number): number {
  return Math.min(findLineEnd(text, offset) + 1, text.length);
}

export function countLines(text: string): number {
  let count = 0;
  for (let start = 0; start < text.length; start = findNextLineStart(text, start)) count++;
  return count;
}

/** Returns a function from an offset to its 1-based line number. With ascending offsets, it scans `text` only once. */
export function createLineCounter(text: string): (offset: number) => number {
  let line = 1;
  let start = 0;
  let end = findLineEnd(text, 0);
  return (offset) => {
    if (offset < start) {
      line = 1;
      start = 0;
      end = findLineEnd(text, 0);
    }
    while (offset > end && end < text.length) {
      start = end + 1;
      end = findLineEnd(text, start);
      line++;
    }
    return line;
  };
}

/** Returns the start of the line after the last non-blank line in the range, or `start` if there is none. */
export function findEndOfNonBlankLines(text: string, start: number, end: number): number {
  const trimmedLength = text.slice(start, end).trimEnd().length;
  return trimmedLength === 0 ? start : findNextLineStart(text, start + trimmedLength);
}

/** Returns the start of the first non-blank line in the range, or `start` if there is none. */
export function findFirstNonBlankLine(text: string, start: number, end: number): number {
  const nonBlankIndex = text.slice(start, end).search(/\S/);
  return nonBlankIndex < 0 ? start : Math.max(findLineStart(text, start + nonBlankIndex), start);
}

export function normalizeLineEndings(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** Moves `offset` back by one if it splits a surrogate pair. */
export function alignToCodePoint(text: string, offset: number): number {
  return offset > 0 && (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

/** Truncates `text` to `maxLength` and appends an ellipsis, if it is longer. */
export function truncateToLength(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, alignToCodePoint(text, maxLength))}…` : text;
}

/** Returns the line at `offset`, truncated to `width` characters around it, with an ellipsis at each truncated end. */
export function getLineExcerpt(text: string, offset: number, width: number = 300): string {
  // Reading only `width` characters on each side keeps many excerpts of one very long line cheap.
  const contextStart = Math.max(offset - width - 1, 0);
  const context = text.slice(contextStart, offset + width + 1);
  const start = findLineStart(context, offset - contextStart);
  const end = findLineEnd(context, offset - contextStart);
  if (end - start <= width) return context.slice(start, end).toWellFormed();
  const characterBudget = width - 3;
  const excerptStart = alignToCodePoint(
    context,
    Math.max(start, Math.min(offset - contextStart - Math.floor(characterBudget / 3), end - characterBudget)),
  );
  const excerptEnd =
    excerptStart + characterBudget + 1 >= end ? end : alignToCodePoint(context, excerptStart + characterBudget);
  return `${excerptStart > start ? '…' : ''}${context.slice(excerptStart, excerptEnd)}${excerptEnd < end ? '…' : ''}`.toWellFormed();
}
