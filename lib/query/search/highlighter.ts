// Finds the terms of a query in a text, and selects the lines to display.
import { appendToGroup, getOrCreate } from '../../core/collections.ts';
import { findLineEnd, findLineStart } from '../../formats/lines.ts';
import type { Note } from '../../formats/note.ts';
import { getNoteSearchText } from '../../formats/plugins/excalidraw.ts';
import type { Range } from '../../formats/splice.ts';
import { Lexicon } from '../../index/full-text/tokenizer.ts';
import type { TextBudget, MatchingLines } from './hits.ts';
import { extractSentences } from './sentences.ts';

/** One item of a query: any of `terms` is worth `value`, once in a range of text. */
export interface HighlightTerm {
  terms: readonly string[];
  value: number;
}

interface Occurrence {
  offset: number;
  item: HighlightTerm;
}

interface ScoredLine extends Range {
  occurrences: Occurrence[];
  value: number;
}

/** The range of a text that has the most of the query. */
interface BestWindow {
  value: number;
  /** The offsets of its first query word, and of the one that is worth most. */
  start: number;
  peak: number;
}

const QUESTION_MARK_PATTERN = /\?(?!\w)|[？؟]/;
/** About 25 words. */
const WINDOW_LENGTH = 160;
/** A line of prose ranks above a property with the same words. */
const PROPERTY_WEIGHT = 0.7;
const MIN_LINE_WIDTH = 60;
const MAX_CACHED_SPELLING_COUNT = 20_000;

let cachedLexicon = new Lexicon();

/** Searches share a lexicon, since stemming a word costs more than the rest of scanning it. */
function getSharedLexicon(): Lexicon {
  if (cachedLexicon.terms.length > MAX_CACHED_SPELLING_COUNT) cachedLexicon = new Lexicon();
  return cachedLexicon;
}

/** Adds up the values of the distinct query items among `occurrences`. */
function sumValues(occurrences: readonly Occurrence[]): number {
  return [...new Set(occurrences.map(({ item }) => item))].reduce((sum, { value }) => sum + value, 0);
}

function findBestWindow(occurrences: readonly Occurrence[], width: number): BestWindow {
  const counts = new Map<HighlightTerm, number>();
  let best = { value: 0, first: 0, last: 0 };
  let value = 0;
  let first = 0;
  for (const [last, { offset, item }] of occurrences.entries()) {
    const count = counts.get(item) ?? 0;
    counts.set(item, count + 1);
    if (count === 0) value += item.value;
    for (; offset - (occurrences[first] as Occurrence).offset > width; first++) {
      const leavingItem = (occurrences[first] as Occurrence).item;
      const remainingCount = (counts.get(leavingItem) as number) - 1;
      counts.set(leavingItem, remainingCount);
      if (remainingCount === 0) value -= leavingItem.value;
    }
    // The margin keeps rounding errors from choosing among equal windows.
    if (value > best.value * 1.000_001) best = { value, first, last };
  }
  const window = occurrences.slice(best.first, best.last + 1);
  const [peak] = window.toSorted((left, right) => right.item.value - left.item.value);
  return { value: sumValues(window), start: window[0]?.offset ?? 0, peak: peak?.offset ?? 0 };
}

function isQuestionBefore(text: string, previousLine: Range, line: Range): boolean {
  const isQuestion = QUESTION_MARK_PATTERN.test(text.slice(previousLine.start, previousLine.end));
  return isQuestion && !/\S/.test(text.slice(previousLine.end, line.start));
}

/** Returns the lines with an occurrence, best first. The line after a question is also credited with its words. */
function rankLines({ text, bodyStart }: Note, occurrences: readonly Occurrence[]): ScoredLine[] {
  const lines: ScoredLine[] = [];
  for (const occurrence of occurrences) {
    const { offset } = occurrence;
    const line = lines.at(-1);
    if (line !== undefined && offset <= line.end) line.occurrences.push(occurrence);
    else
      lines.push({
        start: findLineStart(text, offset),
        end: findLineEnd(text, offset),
        occurrences: [occurrence],
        value: 0,
      });
  }
  const hasSeveralItems = occurrences.some(({ item }) => item !== occurrences[0]?.item);
  let previousLine: ScoredLine | undefined;
  for (const line of lines) {
    line.value = sumValues(line.occurrences);
    if (previousLine && hasSeveralItems && isQuestionBefore(text, previousLine, line))
      line.value = sumValues(previousLine.occurrences.concat(line.occurrences));
    if (line.start < bodyStart) line.value *= PROPERTY_WEIGHT;
    previousLine = line;
  }
  return lines.sort((first, second) => second.value - first.value);
}

export class Highlighter {
  readonly #itemsByTerm = new Map<string, HighlightTerm[]>();
  readonly #occurrencesByText = new Map<string, Occurrence[]>();

  constructor(items: readonly HighlightTerm[]) {
    for (const item of items) for (const term of item.terms) appendToGroup(this.#itemsByTerm, term, item);
  }

  findBestWindow(text: string, width: number = WINDOW_LENGTH): BestWindow {
    return findBestWindow(this.#findOccurrences(text), width);
  }

  /** Returns the best line first. With a budget of `characters`, lines with little but function words are left out. */
  selectBestLines(note: Note, { maxLineCount, width, characters }: TextBudget): MatchingLines {
    const lines = rankLines(note, this.#findOccurrences(getNoteSearchText(note)));
    const shown: MatchingLines['excerpts'] = [];
    let remainingLength = characters ?? Infinity;
    for (const { occurrences, value } of lines.slice(0, maxLineCount)) {
      const isRelevant = characters === undefined || value * 10 >= (lines[0]?.value ?? 0);
      if (!isRelevant || (shown.length > 0 && remainingLength < MIN_LINE_WIDTH)) break;
      const offset = findBestWindow(occurrences, WINDOW_LENGTH).peak;
      const scoreRange = ({ start, end }: Range): number =>
        sumValues(occurrences.filter((occurrence) => occurrence.offset >= start && occurrence.offset < end));
      const text = extractSentences(note.text, offset, characters === undefined ? width : remainingLength, scoreRange);
      shown.push({ offset, text });
      remainingLength -= text.length;
    }
    return { count: lines.length, excerpts: shown };
  }

  #findOccurrences(text: string): Occurrence[] {
    return getOrCreate(this.#occurrencesByText, text, () => {
      const occurrences: Occurrence[] = [];
      const lexicon = getSharedLexicon();
      lexicon.scan(text, (id, offset) => {
        const items = this.#itemsByTerm.get(lexicon.terms[id] as string);
        if (items) for (const item of items) occurrences.push({ offset, item });
      });
      return occurrences;
    });
  }
}
