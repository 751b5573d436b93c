// Extracts a block selection from a note: collects the footnotes and link definitions that it needs, dedents it to
// the top level, and removes it from the source without changing how the remaining text parses.
import { createInvalidArgumentError, quote, VaultError } from '../../core/errors.ts';
import { getParentPath } from '../../core/paths.ts';
import { findEndOfNonBlankLines, findFirstNonBlankLine, findLineEnd, findLineStart } from '../lines.ts';
import type { Note } from '../note.ts';
import { isKanbanBoard } from '../plugins/kanban.ts';
import { sortRanges, findRangeAt, subtractRanges, type Edit, type Range } from '../splice.ts';
import type { Block } from './block-types.ts';
import { Definitions, isFootnoteKey, type Definition } from './definitions.ts';
import { LineCursor } from './line-cursor.ts';
import { scanEditedRegion } from './scan-region.ts';
import { findFirstDifferingLine, computeSignature, computeFullSignature } from './structure-signature.ts';
import { getSingleItem, type BlockSelection } from './block-selection.ts';
import { getAncestors, Tree } from './tree.ts';

/** The plan for extracting a selection together with its footnote and link definitions. */
export interface Extraction {
  /** The ranges of the selection that are transferred. */
  ranges: Range[];
  /** The definitions outside the selection that it references, which are transferred too. */
  requiredDefinitions: Definition[];
  /** Renames the footnote labels that the destination already uses, in `ranges` and `requiredDefinitions`. */
  relabelEdits: Edit[];
  /** The definitions inside the selection that the rest of the note still references. */
  retainedDefinitions: Range[];
  /** The definitions outside the selection that only the selection references. */
  unusedDefinitions: Range[];
}

const CHECKBOX_OR_WIKILINK = /^[ \t>]*(?:[-*+]|\d+[.)]) \[.\] |\[\[[^[\]\n]+\]\]/gm;

function containsOffset({ start, end }: Range, offset: number): boolean {
  return start <= offset && offset < end;
}

/** Returns `note` reduced to `ranges`, with those `edits` applied that start inside `ranges`. */
export function extractRanges(note: Note, ranges: readonly Range[], edits: readonly Edit[] = []): Note {
  const deletions = subtractRanges({ start: 0, end: note.text.length }, ranges).map((gap) => ({ ...gap, text: '' }));
  const isInRanges = ({ start, end }: Edit): boolean =>
    findRangeAt(ranges, start) !== undefined ||
    (start === end && start === note.text.length && ranges.at(-1)?.end === end);
  return note.edited([...deletions, ...edits.filter(isInRanges)]);
}

/**
 * Returns `note` reduced to `definitions`. Inserts a blank line between a footnote and a following link definition,
 * which would otherwise continue the footnote.
 */
export function extractDefinitions(note: Note, definitions: readonly Definition[], edits: readonly Edit[]): Note {
  const afterFootnotes = definitions.filter(
    ({ key }, index) => !isFootnoteKey(key) && isFootnoteKey(definitions[index - 1]?.key ?? ''),
  );
  return extractRanges(note, definitions, [
    ...edits,
    ...afterFootnotes.map(({ start }) => ({ start, end: start, text: '\n' })),
  ]);
}

/**
 * Returns the link labels in `movedDefinitions` that `destination` defines identically, so they need no copy. Throws
 * AMBIGUOUS if it defines one differently, since a label has one definition per note.
 */
function findIdenticalDefinitionKeys(
  note: Note,
  movedDefinitions: readonly Definition[],
  destination: Note,
  destinationDefinitions: Definitions,
): Set<string> {
  const destinationByKey = new Map(destinationDefinitions.all.map((definition) => [definition.key, definition]));
  const normalizeDefinition = (owner: Note, { start, end }: Range): string => {
    const rest = owner.text.slice(owner.text.indexOf(']:', start) + 2, end);
    const normalized = rest.trim().replace(/\s+/g, ' ');
    // The same relative URL has a different target in another directory.
    return /^<?\.\.?\//.test(normalized) ? `${getParentPath(owner.path)}/${normalized}` : normalized;
  };
  const identicalKeys = new Set<string>();
  for (const definition of movedDefinitions) {
    const other = isFootnoteKey(definition.key) ? undefined : destinationByKey.get(definition.key);
    if (other === undefined) continue;
    if (normalizeDefinition(destination, other) !== normalizeDefinition(note, definition))
      throw new VaultError(
        'AMBIGUOUS',
        `${quote(note.path)} and ${quote(destination.path)} define the link label ${quote(definition.key)} differently. Rename it in one of them first.`,
      );
    identicalKeys.add(definition.key);
  }
  return identicalKeys;
}

/**
 * Plans a move or copy within one note, which transfers no outside definition. A copy omits the definitions inside
 * `selection`, so that none is duplicated.
 */
export function planExtractionWithinNote(selection: BlockSelection, isCopy: boolean): Extraction {
  const omittedDefinitions = isCopy
    ? new Definitions(selection.tree).all.filter(
        (definition) => !definition.isNested && containsOffset(selection, definition.start),
      )
    : [];
  return {
    ranges: subtractRanges(selection, omittedDefinitions),
    requiredDefinitions: [],
    relabelEdits: [],
    retainedDefinitions: [],
    unusedDefinitions: [],
  };
}

/** True if `selection` may contain or use a footnote or link definition. */
function mayInvolveDefinitions({ note, start, end }: BlockSelection): boolean {
  const text = note.text.slice(start, end);
  const hasLabel = text.replace(CHECKBOX_OR_WIKILINK, '').includes('[');
  return text.includes('[^') || (hasLabel && note.text.includes(']:'));
}

/** Plans the extraction of `selection` into another note, `destination`. */
export function planExtraction(selection: BlockSelection, destination: Note): Extraction {
  if (!mayInvolveDefinitions(selection)) return planExtractionWithinNote(selection, false);
  const definitions = new Definitions(selection.note.scanTree());
  const destinationDefinitions = new Definitions(destination.scanTree());
  const usedInside = definitions.findUsedKeys((offset) => containsOffset(selection, offset));
  const usedOutside = definitions.findUsedKeys((offset) => !containsOffset(selection, offset));
  const inside = definitions.all.filter(({ start, end }) => start >= selection.start && end <= selection.end);
  const requiredDefinitions = definitions.all.filter(
    ({ key, start, end }) => usedInside.has(key) && (end <= selection.start || start >= selection.end),
  );
  const retainedDefinitions = inside.filter(({ key }) => usedOutside.has(key));
  const movedDefinitions = [...inside.filter(({ key }) => usedInside.has(key)), ...requiredDefinitions];
  const identicalKeys = findIdenticalDefinitionKeys(
    selection.note,
    movedDefinitions,
    destination,
    destinationDefinitions,
  );
  const omittedDefinitions = retainedDefinitions.filter(({ key }) => !usedInside.has(key));
  return {
    ranges: subtractRanges(selection, omittedDefinitions),
    requiredDefinitions: requiredDefinitions.filter(({ key }) => !identicalKeys.has(key)),
    relabelEdits: definitions.buildRelabelEdits(new Set(destinationDefinitions.keys.filter(isFootnoteKey))),
    retainedDefinitions,
    unusedDefinitions: requiredDefinitions.filter(({ key, isNested }) => !isNested && !usedOutside.has(key)),
  };
}

/** The prefix for the lines of a dedented selection. */
export interface LinePrefix {
  /** The number of enclosing blockquotes to keep. */
  quoteDepth?: number;
  /** The new bullet or number of a list item. */
  marker?: string;
}

const TAB_STOP = /(?: {0,3}\t| {4})/y;

/** Returns the whitespace before `offset` on its line, excluding the one space that belongs to a `>`. */
function getWhitespaceBefore(text: string, offset: number): string {
  const textBefore = text.slice(findLineStart(text, offset), offset);
  const quoteIndex = textBefore.lastIndexOf('>');
  return quoteIndex < 0 ? textBefore : textBefore.slice(quoteIndex + 1).replace(/^ /, '');
}

/** Removes from `whitespace` as many tab stops as `removedIndent` contains. */
function removeTabStops(whitespace: string, removedIndent: string): string {
  const stopCount = [...removedIndent.matchAll(new RegExp(TAB_STOP, 'gy'))].length;
  return whitespace.replace(new RegExp(`^${TAB_STOP.source}{0,${stopCount}}`), '');
}

/**
 * Returns how many more columns of the line at `offset` are structural indentation within `block`. In a code block,
 * further columns belong to the code; elsewhere there is no limit.
 */
function getStructuralIndent(tree: Tree, block: Block, offset: number): number {
  const leaf = tree.findBlockAt(offset);
  if (leaf?.kind !== 'fence' && leaf?.kind !== 'indented') return Infinity;
  if (leaf === block) return 0;
  const between = getAncestors(leaf).slice(getAncestors(block).length + 1);
  return between.reduce((sum, { width }) => sum + width, leaf.fence ? leaf.indent : 4);
}

/**
 * Returns the new indentation (`text`) of a line of `block`, and the offset (`end`) at which the unchanged rest of the
 * line starts. `cursor` must be past the prefixes of the outer containers.
 */
function computeLineIndent(
  tree: Tree,
  block: Block,
  cursor: LineCursor,
  linePrefix: LinePrefix,
  keepsTabs: boolean,
): Omit<Edit, 'start'> {
  const { text } = tree;
  const { offset, indent } = cursor;
  const { kind, marker = '' } = block;
  const isInItem = kind === 'item' && offset > block.start;
  if (isInItem && keepsTabs && getWhitespaceBefore(text, offset).includes('\t'))
    return {
      end: offset,
      text: removeTabStops(getWhitespaceBefore(text, offset), getWhitespaceBefore(text, block.start)),
    };
  let columns = 0;
  if (isInItem && indent >= block.width) {
    cursor.consumeIndent(block.width);
    columns = block.width - block.indent + (linePrefix.marker ?? marker).length - marker.length;
  } else if (offset === block.start ? kind !== 'indented' : !['item', 'footnote', 'indented'].includes(kind))
    cursor.consumeIndent(block.indent);
  const expandedColumns = keepsTabs ? 0 : Math.min(getStructuralIndent(tree, block, offset), cursor.indent);
  cursor.consumeIndent(expandedColumns);
  const { offset: end, pad } = cursor.margin;
  return { end, text: ' '.repeat(columns + expandedColumns + pad) };
}

/** Returns the edits that move the lines of `selection` to the top level, and give them `linePrefix`. */
export function buildDedentEdits(selection: BlockSelection, linePrefix: LinePrefix, keepsTabs: boolean): Edit[] {
  const { tree, blocks } = selection;
  const { text } = tree;
  const containers = blocks[0] ? getAncestors(blocks[0]) : [];
  const prefix = '> '.repeat(linePrefix.quoteDepth ?? 0);
  const cursor = new LineCursor(text);
  const edits: Edit[] = [];
  let blockIndex = 0;
  for (let start = selection.start; start < selection.end; start = cursor.end + 1) {
    cursor.startLine(start, findLineEnd(text, start));
    const isInside = containers.every(({ width }) => cursor.enter(width));
    while ((blocks[blockIndex]?.end ?? Infinity) < start) blockIndex++;
    const block = blocks[blockIndex] as Block;
    const { offset: end, pad } = cursor.margin;
    if (cursor.blank) edits.push({ start, end, text: prefix.trimEnd() });
    // A lazy continuation line or an under-indented code line keeps its indentation.
    else if (!isInside) edits.push({ start, end, text: prefix + ' '.repeat(pad) });
    else {
      const indent = computeLineIndent(tree, block, cursor, linePrefix, keepsTabs);
      edits.push({ start, end: indent.end, text: prefix + indent.text });
    }
    if (linePrefix.marker !== undefined && cursor.offset === block.start)
      edits.push({ start: block.start, end: block.start + (block.marker ?? '').length, text: linePrefix.marker });
  }
  return edits.filter(({ start, end, text: newText }) => text.slice(start, end) !== newText);
}

/**
 * Yields versions of `ranges` of `selection` that have the same block structure as standalone text, with `edits`
 * applied. The least invasive comes first: unchanged, then dedented, then dedented with tabs expanded to spaces.
 */
export function* generateDedentedVariants(
  selection: BlockSelection,
  ranges: readonly Range[],
  linePrefix: LinePrefix = {},
  edits: readonly Edit[] = [],
): Generator<Note> {
  const depth = selection.blocks[0] ? getAncestors(selection.blocks[0]).length : 0;
  const expectedSignature = computeSignature(selection.tree, ranges, depth);
  const canStayUnchanged = depth === 0 && getSingleItem(selection) === undefined;
  for (const keepsTabs of canStayUnchanged ? [undefined, true, false] : [true, false]) {
    const dedentEdits = keepsTabs === undefined ? [] : buildDedentEdits(selection, linePrefix, keepsTabs);
    const { text } = extractRanges(selection.note, ranges, dedentEdits);
    if (
      findFirstDifferingLine(expectedSignature, computeFullSignature(new Tree(text), linePrefix.quoteDepth)) ===
      undefined
    )
      yield extractRanges(selection.note, ranges, [...dedentEdits, ...edits]);
  }
}

/** Returns the prefix that keeps a line replacing `selection` inside the same list or blockquote. */
function getReplacementPrefix(selection: BlockSelection): string {
  const [first] = selection.blocks;
  const end = getSingleItem(selection)?.textStart ?? (first?.parent ? first.start : selection.start);
  return selection.tree.text.slice(selection.start, end);
}

/** Extends the range of `selection` over the blank lines that its removal would make redundant. */
function includeAdjacentBlankLines(selection: BlockSelection, trimsEnd: boolean): Range {
  const { note, start, end, blocks } = selection;
  const { text, bodyStart } = note;
  // The Kanban plugin keeps the blank lines of an empty lane.
  if (blocks[0]?.kind === 'item' && isKanbanBoard(note)) return selection;
  const previousContentEnd = findEndOfNonBlankLines(text, bodyStart, start);
  const nextContentStart = text.slice(end).trim() === '' ? text.length : findFirstNonBlankLine(text, end, text.length);
  if (nextContentStart === text.length && trimsEnd) return { start: previousContentEnd, end: nextContentStart };
  const isFirst = start === bodyStart;
  return isFirst || previousContentEnd < start || blocks[0]?.heading ? { start, end: nextContentStart } : selection;
}

/**
 * Returns the source note without `selection`, which `replacementLines` replace. If `trimsEnd` is true, no blank
 * line remains at the end of the note. Throws if the remaining text would parse differently.
 */
export function removeSelection(
  selection: BlockSelection,
  { retainedDefinitions, unusedDefinitions }: Extraction,
  replacementLines: readonly string[],
  trimsEnd: boolean,
): Note {
  const { note, tree, blocks } = selection;
  const replacement = replacementLines.map((line) => `${getReplacementPrefix(selection)}${line}\n`).join('');
  const [first, ...others] = subtractRanges(
    replacement !== '' || retainedDefinitions.length > 0 ? selection : includeAdjacentBlankLines(selection, trimsEnd),
    retainedDefinitions,
  );
  const { start, end } = first as Range;
  const removals = [...others, ...unusedDefinitions].map((range) => ({ ...range, text: '' }));
  const removedRanges = sortRanges([{ start, end }, ...removals]);
  const editedRange = { start: (removedRanges[0] as Range).start, end: (removedRanges.at(-1) as Range).end };
  const keptRanges = subtractRanges({ start: 0, end: note.text.length }, removedRanges);
  const blankLine = `${tree.getContinuationPrefix(blocks[0] as Block).trimEnd()}\n`;
  const variants =
    replacement === ''
      ? ['', blankLine]
      : [replacement, blankLine + replacement, replacement + blankLine, blankLine + replacement + blankLine];
  // The replacement's offset after the definitions above it are removed.
  const replacementStart = removals.reduce(
    (offset, removal) => offset - (removal.end <= start ? removal.end - removal.start : 0),
    start,
  );
  let line: number | undefined;
  for (const text of variants) {
    const remainder = note.edited([{ start, end, text }, ...removals]);
    const rest = subtractRanges({ start: 0, end: remainder.text.length }, [
      { start: replacementStart, end: replacementStart + text.length },
    ]);
    const [oldTree, newTree] = scanEditedRegion(note, remainder, editedRange);
    line = findFirstDifferingLine(computeSignature(oldTree, keptRanges), computeSignature(newTree, rest));
    if (line === undefined) return remainder;
  }
  throw createInvalidArgumentError(
    `Without that text, ${quote(note.path)} would parse differently from line ${line} on. Make the indentation there consistent, or close any code fence or comment that is open.`,
  );
}
