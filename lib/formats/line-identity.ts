// Maps each line of one text to the same line in another version. A line without a certain counterpart is unmapped.
import { diffArrays } from 'diff';
import { groupBy } from '../core/collections.ts';
import type { CooperativeScheduler } from '../core/cooperative-scheduler.ts';
import { hasWord, splitWords } from './merge-tokens.ts';

/** For each line index of one text, the index of the same line in another text, or -1. Mapped indexes ascend. */
export type LineMap = Int32Array;

/** Repeated lines can align in several ways. These are the two extremes: earliest matches, and latest matches. */
export type LineMaps = [earliest: LineMap, latest: LineMap];

export interface TextVersion {
  text: string;
  /** True if only link targets differ from the previous version, so every line keeps its index. */
  isLinkRepair?: boolean;
  /** True if several operations made it, which may have removed one line and added a similar one. */
  isBatch?: boolean;
}

interface Line {
  text: string;
  /** The text without its checkbox state, so that ticking a task cannot make it match another task. */
  key: string;
  /** `key`, prefixed with the heading line that it is under. */
  sectionKey: string;
  index: number;
}

type Bias = 'earliest' | 'latest';

/** Returns the pairs of corresponding lines among two runs of unmatched lines, in ascending order. */
type PairLines = (from: Line[], to: Line[]) => [Line, Line][];

export const HEADING_LINE = /^ {0,3}#{1,6}[ \t]/m;
const CHECKBOX = /^([\s>]*(?:[-*+]|\d+[.)])[ \t]+)\[.\]/u;
/** The diff takes time quadratic in the edit distance. Beyond this distance, it matches no line. */
const MAX_EDIT_DISTANCE = 2000;
/** Keeps the total length of all section keys linear. */
const MAX_HEADING_PREFIX_LENGTH = 200;
/** Bounds the comparison of every line of one run with every line of the other. */
const MAX_COMPARISON_COUNT = 40_000;

/** Returns the lines of `text`, each with a line break, which is added to the last line if it has none. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines.map((line) => `${line}\n`);
}

/** Omits lines without words, such as blank lines and code fences: they repeat too often to have an identity. */
function parseLines(lines: readonly string[]): Line[] {
  const parsed: Line[] = [];
  let headingPrefix = '';
  for (const [index, text] of lines.entries()) {
    const key = text.replace(CHECKBOX, '$1');
    if (HEADING_LINE.test(text)) headingPrefix = text.slice(0, MAX_HEADING_PREFIX_LENGTH);
    if (hasWord(key)) parsed.push({ text, key, sectionKey: headingPrefix + key, index });
  }
  return parsed;
}

/** Returns a longest common subsequence by `field`. Among equal lines it prefers the earliest or the latest. */
function findCommonSubsequence(from: Line[], to: Line[], field: 'key' | 'sectionKey', bias: Bias): [Line, Line][] {
  // Omitting the lines that only one text has keeps the edit distance small.
  function selectShared(lines: Line[], others: Line[]): Line[] {
    const keys = new Set(others.map((line) => line[field]));
    const shared = lines.filter((line) => keys.has(line[field]));
    return bias === 'latest' ? shared.toReversed() : shared;
  }
  const [fromShared, toShared] = [selectShared(from, to), selectShared(to, from)];
  const [fromKeys, toKeys] = [fromShared.map((line) => line[field]), toShared.map((line) => line[field])];
  const parts = diffArrays(fromKeys, toKeys, { maxEditLength: MAX_EDIT_DISTANCE }) ?? [];
  const pairs: [Line, Line][] = [];
  let [fromIndex, toIndex] = [0, 0];
  for (const { added, removed, count } of parts) {
    for (let offset = 0; offset < count && !added && !removed; offset++)
      pairs.push([fromShared[fromIndex + offset] as Line, toShared[toIndex + offset] as Line]);
    if (!added) fromIndex += count;
    if (!removed) toIndex += count;
  }
  return bias === 'latest' ? pairs.toReversed() : pairs;
}

/** Returns the index of the greatest score, or -1 if it is zero or tied. */
function findUniqueMaximum(scores: readonly number[]): number {
  const maximum = scores.reduce((greatest, score) => Math.max(greatest, score), 0);
  const index = scores.indexOf(maximum);
  return maximum > 0 && index === scores.lastIndexOf(maximum) ? index : -1;
}

/** Pairs lines that are each other's only best match, and share more than `minShare` of the words of the `from` line. */
function pairSimilarLines(from: Line[], to: Line[], minShare: number): [Line, Line][] {
  if (from.length * to.length > MAX_COMPARISON_COUNT) return [];
  const toWords = to.map(({ key }) => new Set(splitWords(key)));
  const scores = from.map(({ key }) => {
    const words = new Set(splitWords(key));
    return toWords.map((otherWords) => {
      const [smaller, larger] = words.size < otherWords.size ? [words, otherWords] : [otherWords, words];
      let sharedCount = 0;
      for (const word of smaller) if (larger.has(word)) sharedCount++;
      return sharedCount > words.size * minShare ? sharedCount / (words.size + otherWords.size) : 0;
    });
  });
  const bestRows = to.map((_line, column) => findUniqueMaximum(scores.map((row) => row[column] as number)));
  const pairs: [Line, Line][] = [];
  for (const [row, line] of from.entries()) {
    const column = findUniqueMaximum(scores[row] as number[]);
    const match = to[column];
    if (match && bestRows[column] === row && match.index > (pairs.at(-1)?.[1].index ?? -1)) pairs.push([line, match]);
  }
  return pairs;
}

/** For edits of unknown origin: a line is the same line only if most of its words remain. */
const pairStrictly: PairLines = (from, to) => pairSimilarLines(from, to, 0.5);

/** For the edits of one change. Tasks need a common word, or a later tick would transfer to an unrelated task. */
const pairLoosely: PairLines = (from, to) => {
  const pairs = pairSimilarLines(from, to, 0);
  const isInPlace =
    from.length === to.length &&
    pairs.every(([line, match]) => from.indexOf(line) === to.indexOf(match)) &&
    ![...from, ...to].some(({ text }) => CHECKBOX.test(text));
  return isInPlace ? from.map((line, position) => [line, to[position] as Line]) : pairs;
};

/** Returns the `lines` that lie before each of `anchors`, and then those after the last anchor. */
function splitAtAnchors(lines: readonly Line[], anchors: readonly Line[]): Line[][] {
  const runs = Array.from({ length: anchors.length + 1 }, (): Line[] => []);
  let runIndex = 0;
  for (const line of lines) {
    while ((anchors[runIndex]?.index ?? Infinity) < line.index) runIndex++;
    runs[runIndex]?.push(line);
  }
  return runs;
}

function getUnmatchedLines(from: Line[], to: Line[], anchors: readonly [Line, Line][]): [Line[], Line[]] {
  const matched = new Set(anchors.flat());
  return [from.filter((line) => !matched.has(line)), to.filter((line) => !matched.has(line))];
}

/** Adds to `anchors` the pairs that `pairLines` finds among the unmatched lines between each two of them. */
function extendAnchors(anchors: [Line, Line][], removed: Line[], added: Line[], pairLines: PairLines): [Line, Line][] {
  const [fromAnchors, toAnchors] = [anchors.map(([line]) => line), anchors.map(([, match]) => match)];
  const toRuns = splitAtAnchors(added, toAnchors);
  const pairs = splitAtAnchors(removed, fromAnchors).flatMap((run, index) =>
    run.length > 0 ? pairLines(run, toRuns[index] as Line[]) : [],
  );
  return [...anchors, ...pairs].sort(([line], [other]) => line.index - other.index);
}

function excludeKeys(lines: readonly Line[], excluded: readonly Line[]): Line[] {
  const excludedKeys = new Set(excluded.map(({ key }) => key));
  return lines.filter(({ key }) => !excludedKeys.has(key));
}

/** Where several equal tasks of one section change their state, they may have been reordered instead. */
function excludeReorderedTasks(pairs: [Line, Line][]): [Line, Line][] {
  const changedPairs = pairs.filter(([line, match]) => line.text !== match.text);
  const groups = [...groupBy(changedPairs, ([line]) => line.sectionKey).values()];
  const excluded = new Set(groups.filter((group) => group.length > 1).flat());
  return pairs.filter((pair) => !excluded.has(pair));
}

/** Applies `step` after `maps`. A line that is ambiguous in both has more than two candidates, and is unmapped. */
function composeMaps([earliest, latest]: LineMaps, step: LineMaps): LineMaps {
  const composed: LineMaps = [
    earliest.map((index) => step[0][index] ?? -1),
    latest.map((index) => step[1][index] ?? -1),
  ];
  const isAmbiguous = (index: number): boolean => step[0][index] !== step[1][index];
  for (const [index, first] of earliest.entries()) {
    const last = latest[index] as number;
    if (first !== last && (isAmbiguous(first) || isAmbiguous(last))) for (const map of composed) map[index] = -1;
  }
  return composed;
}

function alignVersions(fromText: string, toVersion: TextVersion, pairLines: PairLines): LineMaps {
  const [fromLines, toLines] = [splitLines(fromText), splitLines(toVersion.text)];
  const [from, to] = [parseLines(fromLines), parseLines(toLines)];
  function buildMap(pairs: readonly [Line, Line][]): LineMap {
    const map = new Int32Array(fromLines.length).fill(-1);
    for (const [line, match] of pairs) map[line.index] = match.index;
    return map;
  }
  if (toVersion.isLinkRepair && fromLines.length === toLines.length) {
    const identity = buildMap(from.map((line) => [line, line]));
    return [identity, identity];
  }
  // Three passes: equal lines under equal headings, then other equal lines, then edited lines.
  function align(bias: Bias): LineMap {
    const sectionPairs = findCommonSubsequence(from, to, 'sectionKey', bias);
    const equalPairs = extendAnchors(sectionPairs, ...getUnmatchedLines(from, to, sectionPairs), (fromRun, toRun) =>
      findCommonSubsequence(fromRun, toRun, 'key', bias),
    );
    const anchors = excludeReorderedTasks(equalPairs);
    const [removed, added] = getUnmatchedLines(from, to, anchors);
    // A line that is both removed and added was moved, so it is no edit of another line.
    return buildMap(extendAnchors(anchors, excludeKeys(removed, added), excludeKeys(added, removed), pairLines));
  }
  return [align('earliest'), align('latest')];
}

/** Aligns the texts on the two sides of a single change. */
export function alignLines(from: string, to: TextVersion): LineMaps {
  return alignVersions(from, to, pairLoosely);
}

/** Follows the lines of `base` through each of `versions`, oldest first. A line that is absent from one stays unmapped. */
export async function traceLines(
  base: string,
  versions: readonly TextVersion[],
  scheduler: CooperativeScheduler,
): Promise<LineMaps> {
  let maps = alignVersions(base, { text: base, isLinkRepair: true }, pairStrictly);
  let previous = base;
  for (const version of versions) {
    if (version.text === previous) continue;
    maps = composeMaps(maps, alignVersions(previous, version, version.isBatch ? () => [] : pairStrictly));
    previous = version.text;
    await scheduler.yieldIfDue();
  }
  return maps;
}
