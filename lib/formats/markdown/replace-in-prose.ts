// Replaces prose with literal text, without changing how any line parses.
import { isDeepStrictEqual } from 'node:util';
import { appendToGroup } from '../../core/collections.ts';
import { findLineEnd, findLineStart } from '../lines.ts';
import { findTaskFields } from '../plugins/task-fields.ts';
import { findRangeAt, shiftRanges, splice, type Edit, type Range } from '../splice.ts';
import { isCalloutTitle } from './block-syntax.ts';
import type { Block, Span } from './block-types.ts';
import { splitTableRow, scanInline, type InlineElement } from './inline.ts';
import { findLinkRanges } from './prose.ts';
import { escapeLinkBars } from './table-cells.ts';
import { Tree } from './tree.ts';
import { findTagsMadeVerbatim } from './verbatim-tags.ts';

/** Replacing plain words with plain words cannot change how a line parses. */
const PLAIN_WORDS = /^[\p{L}\p{M}](?:[\p{L}\p{M}\p{N} ]*[\p{L}\p{M}\p{N}])?$/u;
/** These delimiters pair across lines, so a new one would hide all text up to the next. */
const countPairedDelimiters = (text: string): number => text.match(/%%|\$\$|<!--|<%/g)?.length ?? 0;
/** A bracket, `|` or line break would end a link label. */
export const LABEL_TERMINATOR = /[[\]|\n]/;
const CLOSED_PAIR = /(%%|\$\$).{1,2000}?\1|<!--.{0,2000}?-->|<%.{0,2000}?%>/gs;

function countClosedDelimiters(text: string): number {
  return countPairedDelimiters(text) - countPairedDelimiters(text.replace(CLOSED_PAIR, 'x'));
}

interface SyntaxSignature {
  structure: string;
  linkCount: number;
  tags: Set<string>;
}

/** Summarizes how `lines` parse, both at the start of a block and after a paragraph line. */
function computeSyntaxSignature(lines: string, isRow: boolean): SyntaxSignature {
  const tree = new Tree(`${lines.trimStart()}\n\nx\n${lines.trimStart()}`);
  const getFieldNames = ({ start, end }: Range): string[] =>
    findTaskFields(tree.text.slice(start, end)).map(({ name }) => name);
  const structure = [
    tree.blocks.flatMap(({ kind }) => (kind === 'paragraph' ? [] : kind)),
    tree.scanResult.tasks.map((task) => [task.mark, getFieldNames(task)]),
    tree.blockIds.map(({ id }) => id),
    tree.scanResult.comments.length,
    isRow && splitTableRow(lines, { start: 0, end: lines.length, tableRow: true }).length,
  ];
  return {
    structure: JSON.stringify(structure),
    linkCount: tree.inline.links.length,
    tags: new Set(tree.inline.tags.map(({ name }) => name)),
  };
}

/** True if a line break at `offset` would end a heading, table row, task, callout title or inline field. */
function requiresSingleLine({ text }: Tree, leaf: Block, offset: number): boolean {
  if (leaf.kind !== 'paragraph') return true;
  const firstLine = text.slice(leaf.start, findLineEnd(text, leaf.start));
  const isFirst = offset <= leaf.start + firstLine.length;
  const isTitle = leaf.parent?.task !== undefined || isCalloutTitle(firstLine);
  return (isFirst && isTitle) || text.slice(findLineStart(text, offset), offset).includes('::');
}

/** Returns the text of the edit, escaped and indented to replace its range. Returns undefined if that is impossible. */
function formatReplacement(
  tree: Tree,
  links: readonly Range[],
  { start, end, text: content }: Edit,
): string | undefined {
  const leaf = tree.findBlockAt(start) as Block;
  const endsLabel = LABEL_TERMINATOR.test(content) && findRangeAt(links, start) !== undefined;
  if (endsLabel || (content.includes('\n') && requiresSingleLine(tree, leaf, start))) return undefined;
  if (leaf.kind !== 'table') return content.replaceAll('\n', `\n${tree.getContinuationPrefix(leaf)}`);
  const escaped = tree.text.slice(start, end).includes('|')
    ? escapeLinkBars(content)
    : content.replace(/(?<!\\)\|/g, '\\|');
  // A trailing backslash would escape the `|` that ends the cell.
  return escaped.endsWith('\\') && tree.text[end] === '|' ? `${escaped} ` : escaped;
}

/** Returns the ranges of inline code, maths and HTML in `text`, which is the content of one span. */
function findVerbatimRanges(text: string, tableRow: boolean): Range[] {
  const elements: InlineElement[] = [];
  scanInline(text, [{ start: 0, end: text.length, tableRow }], elements);
  return elements.filter(({ kind }) => kind === 'code' || kind === 'math' || kind === 'html');
}

/** Returns whether the text of `span` outside `edits` has the same inline code, maths and HTML after them. */
function preservesVerbatimRanges(text: string, span: Span, edits: readonly Edit[]): boolean {
  const oldText = text.slice(span.start, span.end);
  const spanEdits = shiftRanges(edits, -span.start);
  const newText = splice(oldText, spanEdits);
  let lengthChange = 0;
  const insertedRanges = spanEdits.map(({ start, end, text: content }) => {
    const newStart = start + lengthChange;
    lengthChange += content.length - (end - start);
    return { start: newStart, end: newStart + content.length };
  });
  const oldElements = findVerbatimRanges(oldText, span.tableRow).map(({ start, end }) => oldText.slice(start, end));
  const newElements = findVerbatimRanges(newText, span.tableRow)
    .filter(({ start, end }) => (findRangeAt(insertedRanges, start)?.end ?? 0) < end)
    .map(({ start, end }) => newText.slice(start, end));
  return isDeepStrictEqual(oldElements, newElements);
}

/** Drops the edits of each span in which a `$`, backtick or `<` would pair differently, possibly across lines. */
function dropDelimiterChanges({ text, scanResult }: Tree, edits: readonly Edit[]): Edit[] {
  const editsBySpan = new Map<Span, Edit[]>();
  for (const edit of edits) appendToGroup(editsBySpan, findRangeAt(scanResult.spans, edit.start) as Span, edit);
  return [...editsBySpan].flatMap(([span, spanEdits]) =>
    preservesVerbatimRanges(text, span, spanEdits) ? spanEdits : [],
  );
}

/** Drops the edits in each top-level block with a tag that would become code or maths, or else all of them. */
function dropTagChanges(tree: Tree, edits: Edit[]): Edit[] {
  const blocks = new Set(findTagsMadeVerbatim(tree, edits).map(({ start }) => findRangeAt(tree.topLevel, start)));
  if (blocks.size === 0) return edits;
  const otherEdits = edits.filter(({ start }) => !blocks.has(findRangeAt(tree.topLevel, start)));
  return findTagsMadeVerbatim(tree, otherEdits).length === 0 ? otherEdits : [];
}

/** Returns one edit per match. Skips a match if replacing it would change how the surrounding Markdown parses. */
export function buildProseEdits(tree: Tree, matches: readonly Edit[]): Edit[] {
  const { text } = tree;
  if (matches.every((match) => PLAIN_WORDS.test(match.text) && PLAIN_WORDS.test(text.slice(match.start, match.end))))
    return [...matches];
  const links = matches.some((match) => LABEL_TERMINATOR.test(match.text)) ? findLinkRanges(tree) : [];
  const editsByLine = new Map<number, Edit[]>();
  let line = { start: 0, end: -1 };
  for (const match of matches) {
    if (match.start > line.end) line = { start: findLineStart(text, match.start), end: -1 };
    if (match.end > line.end) line.end = findLineEnd(text, match.end);
    const replacement = formatReplacement(tree, links, match);
    if (replacement !== undefined) appendToGroup(editsByLine, line.start, { ...match, text: replacement });
  }
  const lineSafeEdits = [...editsByLine].flatMap(([startOffset, edits]) => {
    const lines = text.slice(startOffset, findLineEnd(text, edits.at(-1)?.end ?? startOffset));
    const isRow = tree.findBlockAt(edits[0]?.start ?? startOffset)?.kind === 'table';
    const edited = splice(lines, shiftRanges(edits, -startOffset));
    const closedDelimiterCount = edits.reduce((sum, edit) => sum + countClosedDelimiters(edit.text), 0);
    const addedDelimiterCount = countPairedDelimiters(edited) - countPairedDelimiters(lines) - closedDelimiterCount;
    const [before, after] = [computeSyntaxSignature(lines, isRow), computeSyntaxSignature(edited, isRow)];
    return before.structure === after.structure &&
      after.linkCount >= before.linkCount &&
      [...before.tags].every((tag) => after.tags.has(tag)) &&
      addedDelimiterCount <= 0 &&
      addedDelimiterCount % 2 === 0
      ? edits
      : [];
  });
  return dropTagChanges(tree, dropDelimiterChanges(tree, lineSafeEdits));
}
