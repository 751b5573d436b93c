// Divides the byte budget of a search result among the matching notes.
import { MAX_RESULT_BYTES, measureJsonBytes } from '../../core/result-size.ts';
import type { Note } from '../../formats/note.ts';
import { pageOf, type Page, type PageOptions, type PageRequest } from '../../view/pagination.ts';
import { buildHit, type TextBudget, type Hit, type MatchingLines } from './hits.ts';

export interface MatchedNote {
  note: Note;
  lines: (textBudget: TextBudget) => MatchingLines;
}

export interface HitRequest extends PageRequest {
  contextLines: number;
  maxMatchCount: number;
}

interface HitOptions extends Omit<PageOptions, 'budget'> {
  /** The other fields of the result, which count against its budget. */
  otherFields: object;
}

export const DEFAULT_HIT_LIMIT = 10;
export const DEFAULT_MATCH_COUNT = 3;
const DEFAULT_PAGE_BYTES = 8000;
const LINE_WIDTH = 300;
/** The excerpt budgets of the best notes, in characters. Lower ranks get `MIN_EXCERPT_LENGTH`. */
const EXCERPT_LENGTH_BY_RANK = [1000, 700, 500, 400, 300];
const MIN_EXCERPT_LENGTH = 120;
/** A page with default arguments scales its excerpts by these factors before it drops a note. */
const FALLBACK_SCALES = [0.6, 0.3];

function getTextBudget(rank: number, { maxMatchCount, contextLines }: HitRequest, scale: number): TextBudget {
  const width = Math.round(LINE_WIDTH * scale);
  if (maxMatchCount > DEFAULT_MATCH_COUNT || contextLines > 0) return { maxLineCount: maxMatchCount, width };
  const characters = Math.round((EXCERPT_LENGTH_BY_RANK[rank] ?? MIN_EXCERPT_LENGTH) * scale);
  return { maxLineCount: maxMatchCount, width, characters };
}

/** `matchedNotes` starts at `request.offset`. */
export function buildHitPage(
  matchedNotes: readonly MatchedNote[],
  request: HitRequest,
  options: HitOptions,
): Page<Hit> {
  const { limit, contextLines, maxMatchCount } = request;
  const isDefaultPage = limit <= DEFAULT_HIT_LIMIT && contextLines === 0 && maxMatchCount <= DEFAULT_MATCH_COUNT;
  const budget = (isDefaultPage ? DEFAULT_PAGE_BYTES : MAX_RESULT_BYTES) - measureJsonBytes(options.otherFields);
  const ranks = Array.from({ length: request.offset + matchedNotes.length }, (_, rank) => rank);
  const buildPage = (scale: number): Page<Hit> => {
    const buildRankedHit = (rank: number): Hit => {
      const { note, lines: getLines } = matchedNotes[rank - request.offset] as MatchedNote;
      return buildHit(note, getLines(getTextBudget(rank, request, scale)), contextLines);
    };
    return pageOf(ranks, request, buildRankedHit, { ...options, budget });
  };
  let page = buildPage(1);
  for (const scale of isDefaultPage ? FALLBACK_SCALES : []) {
    if (page.truncated && page.items.length < limit) page = buildPage(scale);
  }
  return page;
}
