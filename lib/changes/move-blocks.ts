// Inserts extracted blocks into a destination note, which may be their source, and maps source offsets to destination
// offsets.
import { quote } from '../core/errors.ts';
import { getParentPath, type VaultPath } from '../core/paths.ts';
import { getHeadingAnchor } from '../formats/markdown/anchors.ts';
import { buildBlockIdRemovalEdits, buildHeadingLevelEdits } from '../formats/markdown/block-edits.ts';
import { getSingleItem, type BlockSelection } from '../formats/markdown/block-selection.ts';
import type { ContentOrigin, ContentRule } from '../formats/markdown/content-rule.ts';
import { extractDefinitions, generateDedentedVariants, type Extraction } from '../formats/markdown/extract-blocks.ts';
import { insertText, type Insertion } from '../formats/markdown/insert-text.ts';
import {
  findBlockInsertionPoint,
  findCardInsertionPoint,
  findItemInsertionPoint,
  findSectionInsertionPoint,
  findAdjacentBlocks,
  isItem,
  moveToListEnd,
  type InsertionPoint,
  type InsertPosition,
} from '../formats/markdown/insertion-point.ts';
import type { Section } from '../formats/markdown/sections.ts';
import { getAncestors } from '../formats/markdown/tree.ts';
import type { Note } from '../formats/note.ts';
import { findAllQueries, dependsOnContainingNote } from '../formats/plugins/queries.ts';
import { findRangeAt, type Range } from '../formats/splice.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isLinkingFile } from '../index/vault-file.ts';
import { readDataviewMarkers } from '../obsidian-config/dataview.ts';
import type { Draft } from './draft/draft.ts';
import type { NotePosition } from './links/retarget-anchors.ts';

export interface Transfer {
  /** The destination after the insertion. */
  after: Note;
  /** Maps a source offset to its positions in `after`. Returns none for a character that was not transferred. */
  mapOffset: (offset: number) => NotePosition[];
  warnings: string[];
}

interface TransferOptions {
  rules: readonly ContentRule[];
  /** True if a quoted item stays quoted when it joins no list at the destination. */
  keepsQuote?: boolean;
}

/** Returns where `selection` is inserted in `section` of `destination`, or in its body if `section` is undefined. */
export function findTransferPoint(
  selection: BlockSelection & { isSection: boolean },
  destination: Note,
  section: Section | undefined,
  position: InsertPosition,
): InsertionPoint {
  const isFirst = position === 'start';
  if (selection.isSection)
    return isFirst && section === undefined
      ? findFirstSectionInsertionPoint(selection, destination)
      : findSectionInsertionPoint(destination, section, position);
  const cardPoint = findCardInsertionPoint(destination, section, isFirst);
  if (cardPoint) return cardPoint;
  if (getSingleItem(selection) === undefined) return findBlockInsertionPoint(destination, section, isFirst);
  const point = findItemInsertionPoint(destination, section, isFirst);
  return isFirst ? point : moveToListEnd(destination, point);
}

/** Returns the first insertion point in `destination` at which no existing text becomes part of the moved section. */
function findFirstSectionInsertionPoint(selection: BlockSelection, destination: Note): InsertionPoint {
  const movedLevel = selection.note.headings.find(({ start }) => start >= selection.start)?.level ?? 0;
  const end = findBlockInsertionPoint(destination, undefined, false);
  const listedHeadings = new Set(destination.headings.map(({ start }) => start));
  const { topLevel } = destination.scanTree();
  const first = topLevel.find(({ heading }) => heading && listedHeadings.has(heading.start))?.heading;
  if (first === undefined || first.start >= end.offset) return end;
  return { offset: first.start, level: first.level > movedLevel ? first.level : undefined };
}

/** Returns how many of the blockquotes around `selection` remain around it at `point`. */
function countKeptQuotes(selection: BlockSelection, note: Note, point: InsertionPoint, keepsQuote: boolean): number {
  const quotes = selection.blocks
    .slice(0, 1)
    .flatMap(getAncestors)
    .filter(({ kind }) => kind === 'quote');
  if (quotes.length === 0 || getSingleItem(selection) === undefined) return quotes.length;
  const { above, below } = findAdjacentBlocks(note, point);
  return !keepsQuote || point.lane || isItem(above[0]) || isItem(below[0]) ? 0 : quotes.length;
}

/**
 * Inserts the selection of `origin` at `point`, and the definitions that it requires at the end of `destination`.
 * Throws if the structure would change.
 */
export function transferBlocks(
  origin: ContentOrigin,
  extraction: Extraction,
  destination: Note,
  point: InsertionPoint,
  options: TransferOptions,
): Transfer {
  const { selection } = origin;
  const { note: source } = selection;
  const { ranges, relabelEdits, requiredDefinitions } = extraction;
  const { level } = point;
  source.requireValidEncoding();
  const insertions: Insertion[] = [];
  if (selection.blocks.length > 0) {
    const rules: ContentRule[] = origin.isCopy ? [buildBlockIdRemovalEdits] : [];
    if (level !== undefined) rules.push((tree) => buildHeadingLevelEdits(tree, level));
    rules.push(...options.rules);
    const quoteDepth = countKeptQuotes(selection, destination, point, options.keepsQuote ?? true);
    const variants = generateDedentedVariants(selection, ranges, { quoteDepth }, relabelEdits);
    insertions.push(insertText(destination, point, variants, { rules, origin, isSeparate: true }));
  }
  if (requiredDefinitions.length > 0) {
    const note = insertions[0]?.after ?? destination;
    const definitions = extractDefinitions(source, requiredDefinitions, relabelEdits);
    const end = findBlockInsertionPoint(note, undefined, false);
    insertions.push(insertText(note, end, [definitions], { isSeparate: true }));
  }

  const after = insertions.at(-1)?.after ?? destination;
  const offsetMappings = insertions.map((insertion) => ({
    fromSource: insertion.content.getOffsetMap(source),
    start: insertion.contentStart,
    toEnd: after.getOffsetMap(insertion.after),
  }));
  // A heading is tracked by the start of its text, since a level change may replace its marker.
  const nonEmptyHeadings = source.headings.filter(({ text }) => text !== '');
  const textStartByAnchor = new Map(
    nonEmptyHeadings.map((heading) => [getHeadingAnchor(source, heading), heading.textStart]),
  );
  function mapOffset(offset: number): NotePosition[] {
    const textStart = textStartByAnchor.get(offset);
    return offsetMappings.flatMap(({ fromSource, start, toEnd }) => {
      const excerptOffset = fromSource.mapForward(textStart ?? offset);
      const destinationOffset = excerptOffset === undefined ? undefined : toEnd.mapForward(start + excerptOffset);
      if (destinationOffset === undefined) return [];
      const heading = textStart === undefined ? undefined : findRangeAt(after.headings, destinationOffset);
      return [{ note: after, offset: heading ? getHeadingAnchor(after, heading) : destinationOffset }];
    });
  }
  return { after, mapOffset, warnings: insertions.flatMap(({ warnings }) => warnings) };
}

/**
 * True if moving `selection` to the note at `path` affects no link: it has nothing that a link can target, and its own
 * links mean the same there. The move then need not examine the other links of both notes.
 */
export function isRelocatable(
  snapshot: Snapshot,
  { note, start, end }: BlockSelection,
  { requiredDefinitions }: Extraction,
  path: VaultPath,
): boolean {
  const text = note.text.slice(start, end);
  // The leading line break prevents a parse as frontmatter, and without indentation no line is code.
  const excerpt = note.edited([{ start: 0, end: note.text.length, text: `\n${text.replace(/^[ \t>]+/gm, '')}` }]);
  if (requiredDefinitions.length > 0 || /\^|\]:|```|~~~|\$\$|%%|</.test(text) || excerpt.headings.length > 0)
    return false;
  const isSameDirectory = getParentPath(note.path) === getParentPath(path);
  return excerpt.references.every(
    (link) =>
      (isSameDirectory || (link.syntax === 'wiki' && !link.target.includes('/'))) &&
      snapshot.resolve(link, note.path) === snapshot.resolve(link, path),
  );
}

/** Returns whether a query in the selection, or a base that it embeds, refers to the note that contains it. */
export async function hasContextDependentQuery(
  draft: Draft,
  { note, tree, start, end }: BlockSelection,
): Promise<boolean> {
  const isInSelection = (range: Range): boolean => range.start >= start && range.start < end;
  const dataviewPrefixes = await readDataviewMarkers(draft);
  const snapshot = await draft.snapshot();
  const queries = findAllQueries(tree, dataviewPrefixes).filter(isInSelection);
  const baseFiles = tree.inline.links
    .filter((link) => link.embed && isInSelection(link))
    .flatMap((link) => snapshot.getFile(snapshot.resolve(link, note.path) ?? '') ?? [])
    .filter(isLinkingFile)
    .filter(({ kind }) => kind === 'base');
  const bases = (await draft.readContents(baseFiles)).map(({ text }) => ({ language: 'base' as const, source: text }));
  return [...queries, ...bases].some(dependsOnContainingNote);
}

/**
 * Returns the warning for a selection that is copied or merged into another note, if it has a context-dependent query.
 */
export async function getContextDependentQueryWarnings(draft: Draft, selection: BlockSelection): Promise<string[]> {
  if (!(await hasContextDependentQuery(draft, selection))) return [];
  return [
    `A query in that text uses "this", which was ${quote(selection.note.path)} and is now the destination note. Check its result.`,
  ];
}

/** Returns a function that maps an offset in `before` to its position in `after`, or to none if it was deleted. */
export function createPositionMapper(before: Note, after: Note): (offset: number) => NotePosition[] {
  const offsetMap = after.getOffsetMap(before);
  return (offset) => {
    const newOffset = offsetMap.mapForward(offset);
    return newOffset === undefined ? [] : [{ note: after, offset: newOffset }];
  };
}
