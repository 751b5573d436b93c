// Line-by-line search for a literal string or a regular expression.
import { compilePattern, escapeRegExp } from '../../core/regexp.ts';
import { createInvalidArgumentError } from '../../core/errors.ts';
import { findLineEnd } from '../../formats/lines.ts';
import { createTimeBudget } from '../../core/timeout.ts';

export interface LineRequest {
  query: string;
  regex: boolean;
  caseSensitive: boolean;
}

export interface LineMatches<Source> {
  source: Source;
  /** Returns the offset of the first match in each matching line. */
  offsets: () => number[];
}

const MAX_QUERY_LENGTH = 5000;

export function checkQuery(query: string): void {
  if (query === '') throw createInvalidArgumentError('query is empty. Pass the text to search for.');
  if (query.length > MAX_QUERY_LENGTH)
    throw createInvalidArgumentError(`query is longer than ${MAX_QUERY_LENGTH} characters. Search for a part of it.`);
}

/** Builds a pattern that matches `query` literally, in its NFC and NFD forms. */
export function buildLiteralPattern(query: string, caseSensitive: boolean): RegExp {
  if (/[\r\n]/.test(query))
    throw createInvalidArgumentError(
      'Text is searched line by line, and query contains a line break. Search for one of its lines.',
    );
  const normalizedForms = new Set([query, query.normalize('NFC'), query.normalize('NFD')]);
  // Unicode-aware case folding is slower, and ASCII does not need it.
  const ignoreCaseFlags = /^[ -~]*$/.test(query) ? 'gi' : 'giu';
  return new RegExp([...normalizedForms].map(escapeRegExp).join('|'), caseSensitive ? 'g' : ignoreCaseFlags);
}

export function findLiteralOffsets(text: string, pattern: RegExp): number[] {
  const offsets: number[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    offsets.push(match.index);
    pattern.lastIndex = findLineEnd(text, match.index) + 1;
  }
  return offsets;
}

function findPatternOffsets(text: string, pattern: RegExp): number[] {
  const offsets: number[] = [];
  for (let start = 0; start < text.length;) {
    const end = findLineEnd(text, start);
    const index = text.slice(start, end).search(pattern);
    if (index >= 0) offsets.push(start + index);
    start = end + 1;
  }
  return offsets;
}

export type LineSearch = <Source extends { readonly text: string }>(
  sources: readonly Source[],
) => LineMatches<Source>[];

/** Returns a function that keeps the sources with a matching line, in order. All its calls share one timeout. */
export function createLineSearch({ query, regex, caseSensitive }: LineRequest): LineSearch {
  if (!regex) {
    const pattern = buildLiteralPattern(query, caseSensitive);
    return (sources) =>
      sources
        .filter(({ text }) => text.search(pattern) >= 0)
        .map((source) => ({ source, offsets: () => findLiteralOffsets(source.text, pattern) }));
  }
  const pattern = compilePattern(query, caseSensitive ? '' : 'i');
  const runWithinBudget = createTimeBudget('Simplify the pattern, or pass folder.');
  return (sources) =>
    runWithinBudget(() =>
      sources.flatMap((source) => {
        const offsets = findPatternOffsets(source.text, pattern);
        return offsets.length > 0 ? [{ source, offsets: () => offsets }] : [];
      }),
    );
}
