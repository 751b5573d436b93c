// A three-way merge. Words are compared only between a line and its counterpart; other lines are replaced entirely.
import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import { LIMITS } from '../core/limits.ts';
import { HEADING_LINE, splitLines, type LineMap, type LineMaps } from './line-identity.ts';
import { hasWord, SPACED_TOKEN, TOKEN } from './merge-tokens.ts';
import { splice, type Edit, type Range } from './splice.ts';

/** A text that was edited from the base text, with the mapping from the base text's lines to its own. */
export interface MergeSide {
  text: string;
  lineMaps: LineMaps;
}

/** All offsets are in `theirs`. */
export interface MergeResult {
  edits: Edit[];
  /** The text that `theirs` added to the base text. */
  theirRanges: Range[];
}

/** A line with more differing tokens than this is replaced by one edit. */
const MAX_TOKEN_EDIT_DISTANCE = 500;

/** Appends a missing final line break, so that the last line compares like any other. */
function withFinalNewline(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

/** Splits `edit` of `base` into smaller edits, comparing the matches of `unit`. */
function refineEdit(base: string, edit: Edit, unit: RegExp): Edit[] {
  const oldText = base.slice(edit.start, edit.end);
  if (oldText === edit.text) return [];
  if (!oldText || !edit.text || oldText.length + edit.text.length > LIMITS.mergedCharacters) return [edit];
  const options = { maxEditLength: MAX_TOKEN_EDIT_DISTANCE };
  const parts = diffArrays(oldText.match(unit) ?? [], edit.text.match(unit) ?? [], options);
  if (parts === undefined) return [edit];
  const edits: Edit[] = [];
  let offset = edit.start;
  for (const { added, removed, value } of parts) {
    const [start, text] = [offset, value.join('')];
    if (!added) offset += text.length;
    if (!added && !removed) continue;
    const last = edits.at(-1);
    const separator = base.slice(last?.end ?? start, start);
    // A space that is common to both phrases does not split the edit.
    if (last && /^ *$/.test(separator))
      Object.assign(last, { end: offset, text: last.text + separator + (added ? text : '') });
    else edits.push({ start, end: offset, text: added ? text : '' });
  }
  return edits;
}

/** Returns the edit that replaces the `removed` lines at `offset`, less the wordless lines common to both ends. */
function replaceLines(offset: number, removed: string[], added: string[]): Edit[] {
  const isCommon = (line?: string, other?: string): boolean => line !== undefined && line === other && !hasWord(line);
  let prefixCount = 0;
  while (isCommon(removed[prefixCount], added[prefixCount])) prefixCount++;
  const [oldLines, newLines] = [removed.slice(prefixCount), added.slice(prefixCount)];
  while (isCommon(oldLines.at(-1), newLines.at(-1))) {
    oldLines.pop();
    newLines.pop();
  }
  if (oldLines.length + newLines.length === 0) return [];
  const start = offset + removed.slice(0, prefixCount).join('').length;
  return [{ start, end: start + oldLines.join('').length, text: newLines.join('') }];
}

/** Returns the edits that turn `from` into `to`, both with a final line break. */
export function computeEdits(from: string, to: string, lineMap: LineMap): Edit[] {
  const [base, fromLines, toLines] = [withFinalNewline(from), splitLines(from), splitLines(to)];
  const edits: Edit[][] = [];
  let [offset, fromIndex, toIndex] = [0, 0, 0];
  for (const [index, match] of lineMap.entries()) {
    if (match < 0) continue;
    const removed = fromLines.slice(fromIndex, index);
    edits.push(replaceLines(offset, removed, toLines.slice(toIndex, match)));
    const start = offset + removed.join('').length;
    offset = start + (fromLines[index] as string).length;
    const lineEdit = { start, end: offset - 1, text: (toLines[match] as string).slice(0, -1) };
    edits.push(refineEdit(base, lineEdit, SPACED_TOKEN).flatMap((edit) => refineEdit(base, edit, TOKEN)));
    [fromIndex, toIndex] = [index + 1, match + 1];
  }
  edits.push(replaceLines(offset, fromLines.slice(fromIndex), toLines.slice(toIndex)));
  return edits.flat();
}

function includesLineEnd(base: string, { start, end, text }: Edit): boolean {
  return text.endsWith('\n') || (end > start && base[end - 1] === '\n');
}

/** True if `first` can be applied before `second` without overlapping, or joining lines or words. */
function canPrecede(base: string, first: Edit, second: Edit): boolean {
  if (first.end !== second.start) return first.end < second.start;
  // Two insertions of entire lines at one offset are compatible, unless one contains the other.
  if (first.start === second.end)
    return includesLineEnd(base, first) && !second.text.includes(first.text) && !first.text.includes(second.text);
  if (includesLineEnd(base, first)) return true;
  if (includesLineEnd(base, second)) return false;
  return !(hasWord(first.text.slice(-1)) && hasWord(second.text.charAt(0)));
}

/** True if `ours` inserts a heading directly above lines that `theirs` added, which would change their section. */
function changesSectionOfLines(base: string, ours: Edit, theirs: Edit): boolean {
  const isSameOffset = ours.start === theirs.end && theirs.start === ours.end;
  return (
    isSameOffset && includesLineEnd(base, theirs) && HEADING_LINE.test(ours.text) && !startsWithHeading(theirs.text)
  );
}

function startsWithHeading(text: string): boolean {
  return text.trimStart().search(HEADING_LINE) === 0;
}

/** True if `ours` inserts lines directly after their heading or parent item, which `theirs` removed. */
function hasRemovedParent(base: string, ours: Edit, theirs: Edit): boolean {
  if (theirs.end !== ours.start || !includesLineEnd(base, theirs) || !includesLineEnd(base, ours)) return false;
  if (!hasWord(ours.text) || startsWithHeading(ours.text)) return false;
  const removed = base.slice(theirs.start, theirs.end);
  const indentation = ours.text.search(/[^ \t]/);
  const isParent = (line: string): boolean => hasWord(line) && line.search(/[^ \t]/) < indentation;
  return HEADING_LINE.test(removed) || splitLines(removed).some(isParent);
}

/** Shifts `ourEdits` of `base` to apply after `theirEdits`. Returns undefined if they conflict. */
function rebaseEdits(base: string, ourEdits: readonly Edit[], theirEdits: readonly Edit[]): Edit[] | undefined {
  const rebased: Edit[] = [];
  let theirIndex = 0;
  let lengthChange = 0;
  for (const edit of ourEdits) {
    let isApplied = false;
    for (let other = theirEdits[theirIndex]; other && !isApplied; other = theirEdits[++theirIndex]) {
      if (canPrecede(base, edit, other) && !changesSectionOfLines(base, edit, other)) break;
      // Equal edits of entire lines may be unrelated: a removed line may have moved, and an added one may be a
      // duplicate.
      isApplied = isDeepStrictEqual(edit, other) && !includesLineEnd(base, edit);
      if (!isApplied && (!canPrecede(base, other, edit) || hasRemovedParent(base, edit, other))) return undefined;
      lengthChange += other.text.length - (other.end - other.start);
    }
    if (!isApplied) rebased.push({ start: edit.start + lengthChange, end: edit.end + lengthChange, text: edit.text });
  }
  return rebased;
}

/** Returns the ranges that the texts of `edits` occupy once they are applied. */
function getInsertedRanges(edits: readonly Edit[]): Range[] {
  let lengthChange = 0;
  return edits.map(({ start, end, text }) => {
    const range = { start: start + lengthChange, end: start + lengthChange + text.length };
    lengthChange += text.length - (end - start);
    return range;
  });
}

/** Returns one list of edits for each distinct alignment of `side`. */
function computeAlternatives(base: string, { text, lineMaps }: MergeSide): Edit[][] {
  const distinctMaps = isDeepStrictEqual(...lineMaps) ? [lineMaps[0]] : lineMaps;
  return distinctMaps.map((lineMap) => computeEdits(base, text, lineMap));
}

/**
 * Returns the edits that apply to `theirs` the changes from `base` to `ours`. Returns undefined if the changes overlap,
 * or if the result depends on how duplicate lines are aligned.
 */
export function mergeWords(base: string, ours: MergeSide, theirs: MergeSide): MergeResult | undefined {
  const terminatedText = withFinalNewline(base);
  const theirAlternatives = computeAlternatives(base, theirs);
  const mergedTexts = new Set<string>();
  let result: MergeResult | undefined;
  for (const ourEdits of computeAlternatives(base, ours)) {
    for (const theirEdits of theirAlternatives) {
      const edits = rebaseEdits(terminatedText, ourEdits, theirEdits);
      if (edits === undefined) return undefined;
      mergedTexts.add(splice(withFinalNewline(theirs.text), edits).replace(/^\n+/gm, ''));
      // `ours` determines the final line break, unless `theirs` changed the end of the text.
      const isEndTheirs =
        theirEdits.at(-1)?.end === terminatedText.length || base.endsWith('\n') !== theirs.text.endsWith('\n');
      result ??= {
        edits: adjustFinalNewline(theirs.text, edits, (isEndTheirs ? theirs : ours).text.endsWith('\n')),
        theirRanges: getInsertedRanges(theirEdits),
      };
    }
  }
  return mergedTexts.size === 1 ? result : undefined;
}

/**
 * Converts `edits` of `withFinalNewline(text)` to edits of `text`. The result ends in a line break if
 * `hasFinalNewline`.
 */
function adjustFinalNewline(text: string, edits: Edit[], hasFinalNewline: boolean): Edit[] {
  const terminatedText = withFinalNewline(text);
  const last = edits.at(-1)?.end === terminatedText.length ? edits.pop() : undefined;
  const { start: from = terminatedText.length, text: added = '' } = last ?? {};
  const start = Math.max(from - 1, edits.at(-1)?.end ?? 0);
  const tail = terminatedText.slice(start, from) + added;
  return [...edits, { start, end: text.length, text: hasFinalNewline ? tail : tail.replace(/\n$/, '') }];
}
