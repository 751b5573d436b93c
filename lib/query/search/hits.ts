import type { VaultPath } from '../../core/paths.ts';
import { getLineExcerpt, createLineCounter, findLineEnd, findLineStart } from '../../formats/lines.ts';
import type { Note } from '../../formats/note.ts';

/** The number of matching lines in a note, and the excerpts to return, each with an offset in its line. */
export interface MatchingLines {
  count: number;
  excerpts: { offset: number; text: string }[];
}

/** The limits on the excerpts of one note. */
export interface TextBudget {
  maxLineCount: number;
  /** The maximum length of one line. */
  width: number;
  /** The maximum total length of ranked lines. If set, it replaces `width`. */
  characters?: number;
}

export interface LineMatch {
  line: number;
  text: string;
  heading?: string;
  before?: string[];
  after?: string[];
}

export interface Hit {
  path: VaultPath;
  matchCount: number;
  matches: LineMatch[];
}

export function getContextLines(text: string, offset: number, count: number): Pick<LineMatch, 'before' | 'after'> {
  const before: string[] = [];
  const after: string[] = [];
  for (let start = findLineStart(text, offset); start > 0 && before.length < count;) {
    start = findLineStart(text, start - 1);
    before.unshift(getLineExcerpt(text, start));
  }
  for (
    let end = findLineEnd(text, offset);
    end + 1 < text.length && after.length < count;
    end = findLineEnd(text, end + 1)
  )
    after.push(getLineExcerpt(text, end + 1));
  return { before, after };
}

export function selectFirstLines(
  text: string,
  offsets: readonly number[],
  { maxLineCount, width }: TextBudget,
): MatchingLines {
  const excerpts = offsets
    .slice(0, maxLineCount)
    .map((offset) => ({ offset, text: getLineExcerpt(text, offset, width) }));
  return { count: offsets.length, excerpts };
}

export function buildHit(note: Note, { count, excerpts }: MatchingLines, contextLines: number): Hit {
  const getLineNumber = createLineCounter(note.text);
  const { headings } = note;
  const matches = excerpts.map(({ offset, text }): LineMatch => {
    const heading = headings.findLast(({ start }) => start <= offset)?.text;
    const match = { line: getLineNumber(offset), text, heading: heading && getLineExcerpt(heading, 0) };
    return contextLines > 0 ? { ...match, ...getContextLines(note.text, offset, contextLines) } : match;
  });
  return { path: note.path, matchCount: count, matches };
}
