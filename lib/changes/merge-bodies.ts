// Merges the bodies of two notes, without duplicating text and without making the result embed itself.
import { quote } from '../core/errors.ts';
import { findLineEnd, findLineStart } from '../formats/lines.ts';
import { mapLinkRanges, type Link } from '../formats/link.ts';
import { findAnchor } from '../formats/markdown/anchors.ts';
import type { ContentRule } from '../formats/markdown/content-rule.ts';
import { planExtraction } from '../formats/markdown/extract-blocks.ts';
import { findBlockInsertionPoint } from '../formats/markdown/insertion-point.ts';
import { findFirstDifferingLine, computeSignature } from '../formats/markdown/structure-signature.ts';
import { selectBody, type BlockSelection } from '../formats/markdown/block-selection.ts';
import { getSection } from '../formats/markdown/sections.ts';
import type { Note } from '../formats/note.ts';
import { expandAdmonitions } from '../formats/plugins/admonition.ts';
import { findRangeAt, type Edit, type Range } from '../formats/splice.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { NotePosition } from './links/retarget-anchors.ts';
import { createPositionMapper, transferBlocks } from './move-blocks.ts';

export interface MergedBodies {
  /** The source after its self-embeds became links. `mapOffset` takes offsets in this version. */
  source: Note;
  merged: Note;
  mapOffset: (offset: number) => NotePosition[];
  warnings: string[];
}

/**
 * If `into` already contains `body` (the same lines, block structure and link targets), returns the copy's offset minus
 * `body.start`. Otherwise returns undefined.
 */
function findDuplicateBodyShift(snapshot: Snapshot, body: BlockSelection, into: Note): number | undefined {
  const { note } = body;
  const text = note.text.slice(body.start, body.end).trimEnd();
  const start = text === '' ? -1 : `\n${into.text.slice(into.bodyStart)}\n`.indexOf(`\n${text}`) + into.bodyStart;
  const end = start + text.length;
  if (start < into.bodyStart || into.text.slice(end, findLineEnd(into.text, end)).trim() !== '') return undefined;
  const resolveAfterMerge = (link: Link, from: Note): unknown => {
    const path = snapshot.withHidden.resolve(link, from.path);
    return path === note.path ? into.path : path;
  };
  const isSame =
    findFirstDifferingLine(computeSignature(body.tree, [body]), computeSignature(into.scanTree(), [{ start, end }])) ===
      undefined &&
    note.references.every(
      (link) => link.start < body.start || resolveAfterMerge(link, note) === resolveAfterMerge(link, into),
    );
  return isSame ? start - body.start : undefined;
}

function findEmbeds(note: Note, predicate: (link: Link) => boolean): Range[] {
  return expandAdmonitions(note.scanTree()).flatMap(({ tree, toNote }) =>
    tree.inline.elements.filter(({ link }) => link?.embed && predicate(mapLinkRanges(link, toNote))).map(toNote),
  );
}

function buildEmbedToLinkEdits(embeds: readonly Range[]): Edit[] {
  return embeds.map(({ start }) => ({ start, end: start + 1, text: '' }));
}

/**
 * True if `link`, an embed in `source` of a section of `into`, would be inside that section after insertion at
 * `offset`.
 */
function wouldEmbedOwnSection(source: Note, link: Link, into: Note, offset: number): boolean {
  const heading = findRangeAt(into.headings, findAnchor(into, link.subpath) ?? -1);
  if (heading === undefined || heading.start > offset || getSection(into, heading).end < offset) return false;
  return !source.headings.some(({ start, level }) => start < link.start && level <= heading.level);
}

export function mergeBodies(
  snapshot: Snapshot,
  original: Note,
  into: Note,
  rules: readonly ContentRule[],
): MergedBodies {
  original.requireValidEncoding();
  const shift = findDuplicateBodyShift(snapshot, selectBody(original), into);
  const tree = into.scanTree();
  const sourceEmbeds = findEmbeds(into, (link) => !link.subpath && snapshot.resolve(link, into.path) === original.path);
  // If `into` embeds the source as a block of its own, the body replaces that embed, where readers already saw it.
  const replacedEmbed = sourceEmbeds.find(({ start, end }) => {
    const block = findRangeAt(tree.topLevel, start);
    return shift === undefined && block?.start === start && into.text.slice(end, block.end).trim() === '';
  });
  const otherEmbeds = sourceEmbeds.filter((embed) => embed !== replacedEmbed);
  const base = into.edited([
    ...buildEmbedToLinkEdits(otherEmbeds),
    ...(replacedEmbed ? [{ ...tree.expandToLines(replacedEmbed), text: '' }] : []),
  ]);
  const replacedEmbedOffset =
    replacedEmbed &&
    findLineStart(into.text, replacedEmbed.start) -
      otherEmbeds.filter(({ start }) => start < replacedEmbed.start).length;
  const insertionPoint =
    replacedEmbedOffset === undefined
      ? findBlockInsertionPoint(base, undefined, false)
      : { offset: replacedEmbedOffset };
  const destinationEmbeds = findEmbeds(original, (link) => {
    if (snapshot.resolve(link, original.path) !== into.path) return false;
    return !link.subpath || wouldEmbedOwnSection(original, link, base, insertionPoint.offset);
  });
  const hasConvertedEmbeds = otherEmbeds.length + destinationEmbeds.length > 0;
  const warnings = hasConvertedEmbeds
    ? [`An embed would have shown ${quote(into.path)} within itself, so it was converted to a link.`]
    : [];
  if (shift !== undefined) {
    const mapToBase = createPositionMapper(into, base);
    // The duplicate's links are repaired as links of `into`, so the source's links map to no position.
    const linkOffsets = new Set(original.references.map(({ start }) => start - 1));
    const mapOffset = (offset: number): NotePosition[] => (linkOffsets.has(offset) ? [] : mapToBase(offset + shift));
    return { source: original, merged: base, mapOffset, warnings };
  }
  const source = original.edited(buildEmbedToLinkEdits(destinationEmbeds));
  const body = selectBody(source);
  const origin = { selection: body, isCopy: false };
  const transfer = transferBlocks(origin, planExtraction(body, base), base, insertionPoint, { rules });
  return {
    source,
    merged: transfer.after,
    mapOffset: transfer.mapOffset,
    warnings: [...warnings, ...transfer.warnings],
  };
}
