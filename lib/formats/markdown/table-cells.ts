// Keeps text that is written to a table within its cells.
import type { Note } from '../note.ts';
import { findRangeAt, splice, type Edit, type Range } from '../splice.ts';
import { splitTableRow } from './inline.ts';
import { scanRegion } from './scan-region.ts';

/** A code span, which contains no links, or in group 1 a wikilink or a Markdown link. */
const CODE_OR_LINK = /`[^`\n]*`|(\[\[(?:(?!\[\[|\]\]).){1,2000}\]\]|\[[^[\]\n]{0,2000}\]\([^()\s]{0,2000}\))/g;

export function countCells(row: string): number {
  const cells = row.trim().replace(/^\||(?<!\\)\|$/g, '');
  return splitTableRow(cells, { start: 0, end: cells.length, tableRow: true }).length;
}

/** Returns the edits that escape each `|` in the links of `row` for which `includesLink` is true. */
function buildRowEscapeEdits(text: string, row: Range, includesLink: (link: Range) => boolean): Edit[] {
  return [...text.slice(row.start, row.end).matchAll(CODE_OR_LINK)].flatMap(({ 1: link, index }) => {
    const start = row.start + index;
    if (link === undefined || !includesLink({ start, end: start + link.length })) return [];
    return [...link.matchAll(/(?<!\\)\|/g)].map((bar) => ({
      start: start + bar.index,
      end: start + bar.index,
      text: '\\',
    }));
  });
}

/** Escapes each `|` in the links of `text`, which is part of a table row. */
export function escapeLinkBars(text: string): string {
  return splice(
    text,
    buildRowEscapeEdits(text, { start: 0, end: text.length }, () => true),
  );
}

/** Returns `note` with the bars escaped in the links of its tables that overlap the sorted `writtenRanges`. */
export function escapeTableLinks(note: Note, writtenRanges: readonly Range[]): Note {
  const [first, last] = [writtenRanges[0], writtenRanges.at(-1)];
  if (first === undefined || last === undefined || !note.text.includes('|')) return note;
  function isWritten({ start, end }: Range): boolean {
    for (let offset = start; offset < end; offset++) if (findRangeAt(writtenRanges, offset)) return true;
    return false;
  }
  const { spans } = scanRegion(note, { start: first.start, end: last.end }).scanResult;
  const edits = spans.flatMap((span) => (span.tableRow ? buildRowEscapeEdits(note.text, span, isWritten) : []));
  return edits.length > 0 ? note.edited(edits) : note;
}
