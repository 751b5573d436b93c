// Retains the headings, including Kanban lanes, whose sections contain text added by later edits.
import { HEADING_LINE, splitLines } from '../../formats/line-identity.ts';
import type { Heading } from '../../formats/markdown/block-types.ts';
import type { Note } from '../../formats/note.ts';
import { findRangeAt, type Edit, type Range } from '../../formats/splice.ts';

/** Returns, in document order, the headings of `note` whose section contains a whole line within `ranges`. */
export function findParentHeadings(note: Note, ranges: readonly Range[]): Heading[] {
  const parents = new Set<Heading>();
  let ancestors: Heading[] = [];
  let headingIndex = 0;
  let offset = 0;
  for (const line of splitLines(note.text)) {
    const end = offset + line.length;
    const nextHeading = note.headings[headingIndex];
    const heading = nextHeading && nextHeading.start < end ? nextHeading : undefined;
    if (heading) ancestors = ancestors.filter(({ level }) => level < heading.level);
    const isInRange = (findRangeAt(ranges, offset)?.end ?? 0) >= end;
    if (isInRange && line.trim() !== '') for (const ancestor of ancestors) parents.add(ancestor);
    if (heading) {
      ancestors.push(heading);
      headingIndex++;
    }
    offset = end;
  }
  return note.headings.filter((heading) => parents.has(heading));
}

/** Splits `edits` of `text` so that they remove none of `headings`, nor the blank lines around one. */
export function retainHeadings(text: string, edits: readonly Edit[], headings: readonly Heading[]): Edit[] {
  const result: Edit[] = [];
  let headingIndex = 0;
  for (const edit of edits) {
    let remainder = edit;
    for (let heading = headings[headingIndex]; heading && heading.end < edit.end; heading = headings[++headingIndex]) {
      // If the edit writes a replacement heading, it is ambiguous which heading the later text belongs to.
      if (heading.start < edit.start || HEADING_LINE.test(edit.text)) continue;
      let { start, end } = heading;
      while (start > remainder.start && text[start - 1] === '\n' && text[start - 2] === '\n') start--;
      while (end < edit.end && text[end] === '\n') end++;
      result.push({ ...remainder, end: start });
      remainder = { start: end, end: edit.end, text: '' };
    }
    result.push(remainder);
  }
  return result;
}

/** True if the line of each of `headings` in `current` is still a heading in `merged`, which was edited from it. */
export function hasHeadings(merged: Note, current: Note, headings: readonly Heading[]): boolean {
  const offsetMap = merged.getOffsetMap(current);
  const lineEnds = new Set(merged.headings.map(({ start }) => merged.text.indexOf('\n', start)));
  return headings.every(({ start }) => lineEnds.has(offsetMap.mapForward(current.text.indexOf('\n', start)) ?? NaN));
}
