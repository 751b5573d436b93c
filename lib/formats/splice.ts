export interface Range {
  start: number;
  end: number;
}

/** Replaces a range with `text`. An empty range is an insertion. */
export interface Edit extends Range {
  text: string;
}

export function sortRanges<Item extends Range>(ranges: readonly Item[]): Item[] {
  return ranges.toSorted((first, second) => first.start - second.start || first.end - second.end);
}

export function shiftRanges<Item extends Range>(ranges: readonly Item[], delta: number): Item[] {
  return ranges.map((range) => ({ ...range, start: range.start + delta, end: range.end + delta }));
}

/** Applies non-overlapping `edits` to `text`. Replacement text is literal. */
export function splice(text: string, edits: readonly Edit[]): string {
  const parts: string[] = [];
  let copiedEnd = 0;
  for (const edit of sortRanges(edits)) {
    if (edit.start < copiedEnd) throw new Error('Edits overlap');
    parts.push(text.slice(copiedEnd, edit.start), edit.text);
    copiedEnd = edit.end;
  }
  return parts.join('') + text.slice(copiedEnd);
}

/** Returns `edits` in text order, each with the range that its text has after all of them. */
export function locateEdits(edits: readonly Edit[]): (Edit & { newRange: Range })[] {
  let lengthChange = 0;
  return sortRanges(edits).map((edit) => {
    const start = edit.start + lengthChange;
    lengthChange += edit.text.length - (edit.end - edit.start);
    return { ...edit, newRange: { start, end: start + edit.text.length } };
  });
}

/** Returns an edit that puts `content` on its own lines, adding line breaks as needed but no blank line. */
export function buildSeparateLinesEdit(text: string, start: number, content: string, end: number = start): Edit {
  if (content === '') return { start, end, text: '' };
  const prefix = start > 0 && text[start - 1] !== '\n' ? '\n' : '';
  return { start, end, text: prefix + content + (/[\r\n]$/.test(content) ? '' : '\n') };
}

export function createInsertion(offset: number, text: string): Edit {
  return { start: offset, end: offset, text };
}

/** Returns the edits that put `prefix` and `suffix` around `range`. */
export function buildWrappingEdits({ start, end }: Range, prefix: string, suffix: string): Edit[] {
  return [createInsertion(start, prefix), createInsertion(end, suffix)];
}

/** Returns the text of `range` in `source`, with `edit` applied. */
export function copyWithEdit(source: string, range: Range, edit: Edit): string {
  return source.slice(range.start, edit.start) + edit.text + source.slice(edit.end, range.end);
}

/** Returns the range that contains `offset`, by binary search. `ranges` must be sorted and non-overlapping. */
export function findRangeAt<Item extends Range>(ranges: readonly Item[], offset: number): Item | undefined {
  let low = 0;
  let high = ranges.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ranges[middle] as Item).end <= offset) low = middle + 1;
    else high = middle;
  }
  const candidate = ranges[low];
  return candidate && candidate.start <= offset ? candidate : undefined;
}

/** Returns the parts of `range` outside `excludedRanges`, which must be sorted and inside it. */
export function subtractRanges(range: Range, excludedRanges: readonly Range[]): Range[] {
  return [...excludedRanges, { start: range.end }].map(({ start }, index) => ({
    start: excludedRanges[index - 1]?.end ?? range.start,
    end: start,
  }));
}
