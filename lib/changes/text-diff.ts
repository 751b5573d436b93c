// Computes the diff of one file within a byte budget. Every truncation is marked by a notice line.
import { computeFittingLength, measureJsonBytes } from '../core/result-size.ts';
import { decodeText } from '../formats/encoding.ts';
import { createGraphemeAligner } from '../formats/graphemes.ts';
import { countLines, findLineStart, findNextLineStart, normalizeLineEndings } from '../formats/lines.ts';
import {
  diffWords,
  measureCommonEnds,
  splitHighlightsByLine,
  abbreviateLine,
  type HighlightedText,
} from './word-diff.ts';
import type { CreateStep, ReplaceStep } from './steps.ts';

type DiffLibrary = typeof import('diff');

/** The offsets in `marks` exclude the sign. */
interface DiffLine extends HighlightedText {
  sign: string;
}

export interface TextDiff {
  lines: DiffLine[];
  /** Line counts, including truncated lines. */
  added: number;
  removed: number;
  isTruncated: boolean;
}

type Patch = Pick<TextDiff, 'added' | 'removed'> & { patch: string[] };

export interface DiffLayout {
  hasContextLines: boolean;
  /** A longer line is abbreviated around its changes. */
  maxLineLength: number;
}

/** Formats one file's diff. It can be called again with another budget or layout. */
export type DiffFormatter = (byteBudget: number, layout?: DiffLayout) => TextDiff;

export const FULL_LAYOUT: DiffLayout = { hasContextLines: true, maxLineLength: 400 };
const CONTEXT_LINE_COUNT = 2;
/** More changed lines than fit in any budget. */
const MAX_CHANGED_LINE_COUNT = 40_000;
/** A line is omitted, not truncated, if fewer bytes than this remain. */
const MIN_PARTIAL_LINE_BYTES = 200;
const MIN_DIFF_TIMEOUT_MS = 50;

function decodeForDiff(bytes: Buffer): string {
  const decoded = decodeText(bytes);
  return 'source' in decoded ? normalizeLineEndings(decoded.source) : '';
}

/**
 * Removes the common leading and trailing lines, except context. The diff library is slow on a long note, however small
 * the edit.
 */
function trimCommonLines(before: string, after: string): { before: string; after: string; skippedLineCount: number } {
  const { prefixLength, suffixLength } = measureCommonEnds(before, after);
  let start = findLineStart(before, prefixLength);
  let end = before.length - suffixLength;
  for (let line = 0; line < CONTEXT_LINE_COUNT; line++) start = findLineStart(before, Math.max(start - 1, 0));
  for (let line = 0; line <= CONTEXT_LINE_COUNT; line++) end = findNextLineStart(before, end);
  return {
    before: before.slice(start, end),
    after: after.slice(start, end + after.length - before.length),
    skippedLineCount: countLines(before.slice(0, start)),
  };
}

/**
 * Returns the patch lines for `step`. If the minimal diff is too large or times out, all lines between the common ends
 * are replaced.
 */
function computePatch(step: CreateStep | ReplaceStep, { structuredPatch }: DiffLibrary, deadline: number): Patch {
  const oldText = step.kind === 'create' ? '' : decodeForDiff(step.before);
  const { before, after, skippedLineCount } = trimCommonLines(oldText, decodeForDiff(step.bytes));
  const formatRange = (start: number, lineCount: number): string =>
    `${skippedLineCount + start - (lineCount === 0 ? 1 : 0)},${lineCount}`;
  const [removed, added] = [countLines(before), countLines(after)];
  const timeout = Math.max(deadline - Date.now(), MIN_DIFF_TIMEOUT_MS);
  const options = { context: CONTEXT_LINE_COUNT, maxEditLength: MAX_CHANGED_LINE_COUNT, timeout };
  const minimalPatch =
    Math.abs(added - removed) > MAX_CHANGED_LINE_COUNT
      ? undefined
      : structuredPatch('', '', before, after, '', '', options);
  if (minimalPatch === undefined) {
    const formatSide = (sign: string, text: string, count: number): string[] =>
      text.split('\n', Math.min(count, MAX_CHANGED_LINE_COUNT)).map((line) => sign + line);
    const header = `@@ -${formatRange(1, removed)} +${formatRange(1, added)} @@`;
    return { patch: [header, ...formatSide('-', before, removed), ...formatSide('+', after, added)], added, removed };
  }
  const patch = minimalPatch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${formatRange(oldStart, oldLines)} +${formatRange(newStart, newLines)} @@`,
    ...lines,
  ]);
  const countSign = (sign: string): number => patch.filter((line) => line.startsWith(sign)).length;
  return { patch, added: countSign('+'), removed: countSign('-') };
}

/** Returns `patch` without its unchanged lines. Each run of changed lines gets a header with its line numbers. */
function removeContextLines(patch: readonly string[]): string[] {
  const lines: string[] = [];
  let [oldLine, newLine, isInRun] = [0, 0, false];
  for (const line of patch) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const sign = line.charAt(0);
    if (header) [oldLine, newLine] = [Number(header[1]), Number(header[2])];
    if (sign === '\\') continue;
    const isChanged = sign === '+' || sign === '-';
    if (isChanged && !isInRun) lines.push(`@@ -${oldLine} +${newLine} @@`);
    if (isChanged) lines.push(line);
    if (sign === '-' || sign === ' ') oldLine++;
    if (sign === '+' || sign === ' ') newLine++;
    isInRun = isChanged;
  }
  return lines;
}

/**
 * Highlights the changed words in removed and added lines: line by line if their counts are equal, otherwise as two
 * blocks.
 */
function highlightChanges(
  [oldLines = [], newLines = []]: string[][],
  { diffArrays }: DiffLibrary,
  deadline: number,
): HighlightedText[][] {
  if (oldLines.length === 0 || newLines.length === 0)
    return [oldLines, newLines].map((side) => splitHighlightsByLine(side, [[0, Number.POSITIVE_INFINITY]]));
  const pairs =
    oldLines.length === newLines.length
      ? oldLines.map((line, index) => [[line], newLines.slice(index, index + 1)])
      : [[oldLines, newLines]];
  const highlighted = pairs.map(([before = [], after = []]) => {
    const [removedRanges = [], addedRanges = []] = diffWords(before.join('\n'), after.join('\n'), diffArrays, deadline);
    return { before: splitHighlightsByLine(before, removedRanges), after: splitHighlightsByLine(after, addedRanges) };
  });
  return [highlighted.flatMap(({ before }) => before), highlighted.flatMap(({ after }) => after)];
}

/** Yields each run of changed lines as `[removed, added]`, and each other line as `[[], [line]]`. */
function* iterateBlocks(
  patch: readonly string[],
  maxLineLength: number,
  library: DiffLibrary,
  deadline: number,
): Generator<DiffLine[][]> {
  const toContextLine = (line: string): DiffLine => ({
    sign: line.charAt(0),
    ...abbreviateLine({ text: line.slice(1), marks: [] }, maxLineLength),
  });
  for (let index = 0; index < patch.length;) {
    const runs = ['-', '+'].map((sign) => {
      const start = index;
      while (patch[index]?.startsWith(sign)) index++;
      const lines = patch.slice(start, index).map((line) => line.slice(1));
      return { sign, lines, annotations: patch[index]?.startsWith('\\') ? patch.slice(index, ++index) : [] };
    });
    const sides = runs.map(({ lines }) => lines);
    const highlighted = highlightChanges(sides, library, deadline);
    yield runs.map(({ sign, annotations }, sideIndex) => [
      ...(highlighted[sideIndex] ?? []).map((line) => ({ sign, ...abbreviateLine(line, maxLineLength) })),
      ...annotations.map(toContextLine),
    ]);
    yield [[], patch.slice(index, ++index).map(toContextLine)];
  }
}

/** Returns the size in bytes of `lines` when serialized as JSON, as they are in a response. */
function measureLineBytes(lines: readonly DiffLine[]): number {
  return lines.reduce((sum, { text }) => sum + measureJsonBytes(text) + 1, 0);
}

/**
 * Returns the leading lines that fit in `byteBudget`, the last possibly truncated, and the count of complete ones.
 */
function truncateToBudget(
  lines: readonly DiffLine[],
  byteBudget: number,
): { retainedLines: DiffLine[]; completeCount: number } {
  for (const [completeCount, line] of lines.entries()) {
    const size = measureLineBytes([line]);
    if (size > byteBudget) {
      const end = createGraphemeAligner(line.text)(computeFittingLength(line.text, byteBudget), -1);
      const partialLine = {
        ...line,
        text: `${line.text.slice(0, end)}…`,
        marks: line.marks.filter(([, to]) => to <= end),
      };
      return {
        retainedLines: [
          ...lines.slice(0, completeCount),
          ...(byteBudget < MIN_PARTIAL_LINE_BYTES ? [] : [partialLine]),
        ],
        completeCount,
      };
    }
    byteBudget -= size;
  }
  return { retainedLines: [...lines], completeCount: lines.length };
}

function createTruncationNotice(added: number, removed: number): DiffLine {
  const counts = Object.entries({ added, removed }).filter(([, count]) => count > 0);
  const descriptions = counts.map(([kind, count]) => `${count} ${kind} ${count === 1 ? 'line' : 'lines'}`);
  return { sign: '…', text: ` ${descriptions.join(' and ')} not shown in full`, marks: [] };
}

function formatBlocks(blocks: Iterable<DiffLine[][]>, counts: Omit<Patch, 'patch'>, byteBudget: number): TextDiff {
  const diff: TextDiff = { lines: [], ...counts, isTruncated: false };
  const omittedCounts: Record<string, number> = { '+': diff.added, '-': diff.removed };
  const appendLines = (lines: DiffLine[], maxBytes: number): boolean => {
    const { retainedLines, completeCount } = truncateToBudget(lines, maxBytes);
    for (const line of retainedLines) diff.lines.push(line);
    for (const { sign } of retainedLines.slice(0, completeCount)) omittedCounts[sign] = (omittedCounts[sign] ?? 0) - 1;
    byteBudget -= measureLineBytes(retainedLines);
    return completeCount === lines.length;
  };
  // Removed lines leave up to half of the budget for the lines that replace them.
  for (const [oldLines = [], newLines = []] of byteBudget > 0 ? blocks : []) {
    const isOldComplete = appendLines(oldLines, byteBudget - Math.min(measureLineBytes(newLines), byteBudget / 2));
    if (!isOldComplete) diff.lines.push({ sign: '…', text: ' more removed text', marks: [] });
    if (!appendLines(newLines, byteBudget) || !isOldComplete) break;
  }
  const { '+': added = 0, '-': removed = 0 } = omittedCounts;
  diff.isTruncated = added + removed > 0;
  if (diff.isTruncated) diff.lines.push(createTruncationNotice(added, removed));
  return diff;
}

/** Computes the diff of `step`. After `deadline`, it stops searching for a minimal diff. */
export async function diffText(step: CreateStep | ReplaceStep, deadline: number): Promise<DiffFormatter> {
  const library = await import('diff');
  const { patch, ...counts } = computePatch(step, library, deadline);
  return (byteBudget, { hasContextLines, maxLineLength } = FULL_LAYOUT) => {
    const blocks = iterateBlocks(hasContextLines ? patch : removeContextLines(patch), maxLineLength, library, deadline);
    return formatBlocks(blocks, counts, byteBudget);
  };
}
