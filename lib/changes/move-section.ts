// Moves or copies a section, block or list item to another note, or within its own note.
import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { getFileTitle } from '../core/paths.ts';
import { createLineCounter } from '../formats/lines.ts';
import { addMissingHeadings } from '../formats/markdown/add-text.ts';
import { getHeadingAnchor, buildSubpath } from '../formats/markdown/anchors.ts';
import type { Heading } from '../formats/markdown/block-types.ts';
import type { ContentRule } from '../formats/markdown/content-rule.ts';
import {
  planExtraction,
  planExtractionWithinNote,
  removeSelection,
  type Extraction,
} from '../formats/markdown/extract-blocks.ts';
import type { InsertPosition } from '../formats/markdown/insertion-point.ts';
import {
  parseBlockReference,
  selectBlockById,
  selectSection,
  type BlockSelection,
} from '../formats/markdown/block-selection.ts';
import { findHeadingTarget, requireSection } from '../formats/markdown/sections.ts';
import { findSplitPair } from '../formats/markdown/tag-pairs.ts';
import { Note } from '../formats/note.ts';
import { DendronNote } from '../formats/plugins/dendron.ts';
import { isDrawing } from '../formats/plugins/excalidraw.ts';
import { findPluginDataStart } from '../formats/plugins/plugin-data.ts';
import { findRangeAt } from '../formats/splice.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import type { Draft } from './draft/draft.ts';
import { findItem } from './find-line.ts';
import { listAnchorRenames, retargetRelocatedLinks, type Relocation } from './links/retarget-anchors.ts';
import { formatNewLink } from './links/new-link.ts';
import { buildWriteOutcome, type Outcome, type WriteAction } from './outcome.ts';
import {
  findTransferPoint,
  isRelocatable,
  hasContextDependentQuery,
  getContextDependentQueryWarnings,
  createPositionMapper,
  transferBlocks,
  type Transfer,
} from './move-blocks.ts';
import { loadContentRules } from './task-insertion.ts';

export interface SectionMove {
  section: string;
  occurrence?: number;
  line?: number;
  to_heading?: string;
  position?: InsertPosition;
  leave?: 'link' | 'embed' | 'nothing' | 'copy';
  now: Date;
}

interface MovableSelection extends BlockSelection {
  isSection: boolean;
  /** The offset of the heading or block id that a link to the selection targets. */
  anchor: number | undefined;
}

interface MovePlan {
  /** The source without the selection. For a move within one note, this is the state before reinsertion. */
  remainder: Note;
  transfer: Transfer;
  /** The destination before the insertion, and the heading that `to_heading` resolved to in it. */
  target: { note: Note; heading: Heading | undefined };
  /** The texts of the items that a content rule leaves in the source, such as a card's next occurrence. */
  keptItems: string[];
}

/**
 * Returns the blocks that `options` selects, or undefined for an item that an earlier batch step moved with its parent.
 */
function selectBlocksToMove(
  draft: Draft,
  source: Note,
  destination: Note,
  options: SectionMove,
): MovableSelection | undefined {
  const { section, line } = options;
  if (line !== undefined) {
    const originalNote = draft.getInitialText(source.path);
    const selection = findItem(
      source,
      originalNote instanceof Note ? originalNote : source,
      destination,
      line,
      section,
    );
    const firstChild = selection?.blocks[0]?.children[0];
    const id = selection?.tree.blockIds.find(
      ({ start }) => firstChild && firstChild.kind !== 'item' && findRangeAt([firstChild], start),
    );
    return selection && { ...selection, isSection: false, anchor: id?.start };
  }
  const name = parseBlockReference(section);
  if (name === undefined) {
    const matchedSection = requireSection(source, section, options.occurrence);
    return {
      ...selectSection(source, matchedSection),
      isSection: true,
      anchor: getHeadingAnchor(source, matchedSection.heading),
    };
  }
  const selection = selectBlockById(source, name);
  const heading = source.headings.find(({ start }) => start === selection.start);
  if (heading === undefined || selection.blocks[0]?.kind === 'item')
    return { ...selection, isSection: false, anchor: selection.id.start };
  throw createInvalidArgumentError(
    `Block id ${quote(name)} is on a heading, so the section's text would not move with it. Pass ${quote(heading.text)} as section.`,
  );
}

function checkMove(
  selection: MovableSelection,
  extraction: Extraction,
  { section, to_heading, position }: SectionMove,
): void {
  if (isDrawing(selection.note) && selection.start >= findPluginDataStart(selection.note))
    throw createInvalidArgumentError(
      "section is part of the drawing's data, which cannot be moved. Pass another section.",
    );
  if (!findRangeAt(extraction.ranges, selection.start))
    throw createInvalidArgumentError(
      `section ${quote(section)} is in a footnote that the note still uses. Move the text that references it; the footnote moves with it.`,
    );
  const splitPair = findSplitPair(selection.note, selection);
  if (splitPair) {
    const getLine = createLineCounter(selection.note.text);
    throw createInvalidArgumentError(
      `section ${quote(section)} contains only one end of the ${splitPair.description} on lines ${getLine(splitPair.start)} to ${getLine(splitPair.end)} of ${quote(selection.note.path)}. Use obsidian_update_note to put both ends inside or outside the section, then retry.`,
    );
  }
  if ((position === 'before' || position === 'after') && (!selection.isSection || to_heading === undefined))
    throw createInvalidArgumentError(
      `position ${position} applies only to a section, and requires to_heading. Otherwise use start or end.`,
    );
}

/** Computes both notes after the move, with `replacementLines` replacing `selection` in the source. Writes nothing. */
function buildMovePlan(
  selection: MovableSelection,
  extraction: Extraction,
  destination: Note,
  options: SectionMove & { rules: readonly ContentRule[] },
  replacementLines: readonly string[],
): MovePlan {
  const { note: source } = selection;
  const { to_heading: headingName, position = 'end', line, rules } = options;
  const isCopy = options.leave === 'copy';
  const isSameNote = destination === source;
  const ambiguityHint = 'Pass to_heading as Parent#Child, or with its # prefix.';
  const target = headingName === undefined ? undefined : findHeadingTarget(destination, headingName, { ambiguityHint });
  let heading = target?.heading;
  if (isSameNote && heading && findRangeAt([selection], heading.start))
    throw createInvalidArgumentError(
      `to_heading ${quote(heading.text)} is inside the section being moved, which cannot go into itself. Pass a heading outside it.`,
    );
  const trimsEnd = isSameNote || line !== undefined;
  const remainder = isCopy ? source : removeSelection(selection, extraction, replacementLines, trimsEnd);
  const base = isSameNote ? remainder : destination;
  if (heading) heading = findRangeAt(base.headings, base.getOffsetMap(destination).mapForward(heading.end - 1) ?? -1);
  const { note, section } = addMissingHeadings(base, { heading, missingNames: target?.missingNames ?? [] }, true);
  const keptItems = new Set<string>();
  const origin = { selection, isCopy, keepInSource: (itemText: string): void => void keptItems.add(itemText) };
  const point = findTransferPoint(selection, note, section, position);
  const keepsQuote = line === undefined && headingName === undefined;
  const transfer = transferBlocks(origin, extraction, note, point, { rules, keepsQuote });
  return { remainder, transfer, target: { note, heading: section?.heading }, keptItems: [...keptItems] };
}

/** Builds the link or embed that replaces `selection` in the source note. */
async function buildReplacementLink(
  draft: Draft,
  selection: MovableSelection,
  { transfer, target }: MovePlan,
  options: SectionMove,
): Promise<string> {
  const { after } = transfer;
  const isEmbed = options.leave === 'embed';
  if (isEmbed && selection.anchor === undefined)
    throw createInvalidArgumentError(
      'The item has no block id, so it cannot be embedded. Pass leave "link", or add a ^block-id first.',
    );
  // An item without a block id cannot be a link target, so the link targets the heading above it.
  const [position] =
    selection.anchor === undefined && target.heading
      ? createPositionMapper(target.note, after)(getHeadingAnchor(target.note, target.heading))
      : transfer.mapOffset(selection.anchor ?? -1);
  const subpath = position && buildSubpath(after, position.offset);
  if (subpath === undefined && isEmbed)
    throw new VaultError(
      'AMBIGUOUS',
      `${quote(after.path)} already has a heading or block with that name, so an embed would show the wrong one. Rename one of them first.`,
    );
  // If the new note contains only this section and is named after it, the link needs no subpath.
  const isEntireNote = subpath === getFileTitle(after.path) && target.note.text === '';
  const linkTarget = { path: after.path, subpath: isEntireNote ? undefined : subpath };
  return formatNewLink(draft, selection.note.path, linkTarget, { isEmbed, targetNote: after });
}

/**
 * Plans the move of a selection from `source` to `existing`, or to `newNote`, which is created, if `existing` is
 * undefined.
 */
export async function planSectionMove(
  draft: Draft,
  source: Note,
  { existing, blank: newNote }: { existing: Note | undefined; blank: Note },
  options: SectionMove,
): Promise<Outcome> {
  const isSameNote = existing?.path === source.path;
  // The moved links keep their syntax, so a new note must parse them as the source does.
  const blankNote = source instanceof DendronNote ? new DendronNote(newNote.path, newNote) : newNote;
  const destination = isSameNote ? source : (existing ?? blankNote);
  const leave = options.leave ?? (isSameNote || options.line !== undefined ? 'nothing' : 'link');
  const precondition = { path: source.path, revision: source.revision };
  const objectText = options.line === undefined ? 'a section' : 'an item';
  const action: WriteAction = {
    verb: leave === 'copy' ? 'copy' : 'move',
    objectPrefix: `${objectText} ${isSameNote ? 'within' : `of ${source.path} to`}`,
  };
  const selection = selectBlocksToMove(draft, source, destination, options);
  if (selection === undefined) {
    const warnings = [`${quote(options.section)} was already moved with its parent item.`];
    return { ...buildWriteOutcome(action, destination, destination, { warnings }), revisionTarget: precondition };
  }
  const extraction = isSameNote
    ? planExtractionWithinNote(selection, leave === 'copy')
    : planExtraction(selection, destination);
  checkMove(selection, extraction, options);
  const snapshotBefore = await draft.snapshot();
  // The link's subpath is known only after the insertion, so the first pass uses a placeholder link.
  const leavesLink = leave === 'link' || leave === 'embed';
  const planOptions = { ...options, rules: await loadContentRules(draft, options.now) };
  let plan = buildMovePlan(selection, extraction, destination, planOptions, leavesLink ? ['[[x]]'] : []);
  if (!isSameNote && leave !== 'copy' && (await hasContextDependentQuery(draft, selection)))
    throw createInvalidArgumentError(
      `section ${quote(options.section)} has a query that refers to its own note, as with "this", so moving it would change its result. Name ${quote(source.path)} in the query first. If the query should refer to the destination, pass leave "copy" and then remove the original.`,
    );
  const warnings = [
    ...plan.transfer.warnings,
    ...(!isSameNote && leave === 'copy' ? await getContextDependentQueryWarnings(draft, selection) : []),
  ];
  if (!existing) await draft.create(plan.transfer.after);
  const links = leavesLink ? [await buildReplacementLink(draft, selection, plan, options)] : [];
  const replacementLines = [...plan.keptItems, ...links];
  if (replacementLines.length > 0) {
    if (isSameNote) plan = buildMovePlan(selection, extraction, destination, planOptions, replacementLines);
    else plan.remainder = removeSelection(selection, extraction, replacementLines, false);
  }
  const { remainder, transfer } = plan;
  if (existing) draft.write(destination, transfer.after);
  if (!isSameNote && leave !== 'copy') {
    draft.write(source, remainder);
    draft.recordTextMove(source.path, destination.path);
  }

  const mapSourceOffset = createPositionMapper(source, isSameNote ? transfer.after : remainder);
  const mapDestinationOffset = createPositionMapper(destination, transfer.after);
  const relocation: Relocation = {
    notes: existing && !isSameNote ? [source, existing] : [source],
    mapPosition: (note, offset) =>
      note === source ? [...mapSourceOffset(offset), ...transfer.mapOffset(offset)] : mapDestinationOffset(offset),
    createdPaths: existing ? [] : [newNote.path],
  };
  const keepsAnchors = existing !== undefined && plan.target.note.headings.length === destination.headings.length;
  const keepsLinks = keepsAnchors && isRelocatable(snapshotBefore.withHidden, selection, extraction, destination.path);
  const linkUpdates = keepsLinks ? [] : await retargetRelocatedLinks(draft, snapshotBefore, relocation);
  const outcome = buildWriteOutcome(action, existing, transfer.after, { warnings: omitIfEmpty(warnings) });
  const subjects = [...new Set([source.path, destination.path])];
  const renamed = keepsLinks
    ? undefined
    : { renames: listAnchorRenames(draft, relocation, destination.path), before: snapshotBefore };
  return { ...outcome, subjects, revisionTarget: precondition, linkUpdates, renamed };
}
