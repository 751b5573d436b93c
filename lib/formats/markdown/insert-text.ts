// Inserts text into a note. Every tool that adds, moves or merges text calls `insertText`.
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import type { Note } from '../note.ts';
import { splice, type Edit } from '../splice.ts';
import { findFrontmatter, parseFrontmatter } from '../yaml/frontmatter.ts';
import { getSingleItem } from './block-selection.ts';
import type { ContentOrigin, ContentRule, ContentRuleContext } from './content-rule.ts';
import { findAdjacentBlocks, type InsertionPoint } from './insertion-point.ts';
import { findSeparateSpacing, getMinimalSpacing } from './insertion-spacing.ts';
import { joinList } from './join-list.ts';
import { Tree } from './tree.ts';

export interface InsertOptions {
  /** Applied in order, before the text is adapted to the list that it joins. */
  rules?: readonly ContentRule[];
  origin?: ContentOrigin;
  /** True if the text must keep its block structure. Otherwise it may continue the paragraph or item above. */
  isSeparate?: boolean;
}

export interface Insertion {
  after: Note;
  /** The text as it was inserted. It derives from one of the variants, so offsets can be mapped to it. */
  content: Note;
  /** The offset of `content` in `after`. */
  contentStart: number;
  warnings: string[];
}

/** True if `edit` makes a `---` on the first line open frontmatter. Content that is itself frontmatter is intended. */
function createsUnintendedFrontmatter(note: Note, edit: Edit): boolean {
  if (note.frontmatterBlock || note.text === '' || (edit.start > 0 && !note.text.startsWith('---'))) return false;
  const text = splice(note.text, [edit]);
  const block = findFrontmatter(text);
  if (block === undefined) return false;
  const isWithinContent = edit.start === 0 && block.bodyStart <= edit.text.length;
  return !isWithinContent || parseFrontmatter(text, block).parseError?.kind === 'no-mapping';
}

/** True if bullets and numbers may replace each other: for one moved item, or new text that no blank line sets apart. */
function convertsListType(note: Note, { offset }: InsertionPoint, content: Note, { origin }: InsertOptions): boolean {
  if (origin) return getSingleItem(origin.selection) !== undefined;
  const isAfterBlankLine = offset === note.text.length && note.text.endsWith('\n\n');
  return !isAfterBlankLine && !/^[ \t]*\n/.test(content.text) && !content.text.endsWith('\n\n');
}

/**
 * Inserts the first of `variants` that fits at `point`, as complete lines. The variants are versions of one text, in
 * order of preference. Throws if none can be inserted without changing how the note parses.
 */
export function insertText(
  note: Note,
  point: InsertionPoint,
  variants: Iterable<Note>,
  options: InsertOptions = {},
): Insertion {
  const { rules = [], origin, isSeparate = false } = options;
  const { offset: start, end = start, lane } = point;
  const adjacentBlocks = findAdjacentBlocks(note, point);
  for (const variant of variants) {
    const context: ContentRuleContext = { note, lane, origin, warnings: [] };
    const { warnings } = context;
    const adapted = rules.reduce((text, rule) => text.edited(rule(new Tree(text.text), context)), variant);
    if (adapted.text === '')
      return { after: note.edited([{ start, end, text: '' }]), content: adapted, contentStart: start, warnings };
    const content = joinList(note, point, adjacentBlocks, adapted, convertsListType(note, point, adapted, options));
    if (content === undefined) continue;
    const lines = content.text.endsWith('\n') ? content.text : `${content.text}\n`;
    const input = { note, point, adjacentBlocks, contentTree: new Tree(adapted.text), lines };
    const spacing = isSeparate ? findSeparateSpacing(input) : getMinimalSpacing(input);
    if (spacing === undefined) continue;
    const edit = { start, end, text: spacing.before + lines + spacing.after };
    const prefix = createsUnintendedFrontmatter(note, edit) ? '\n' : '';
    const after = note.edited(prefix === '' ? [edit] : [{ start: 0, end: 0, text: prefix }, edit]);
    return { after, content, contentStart: prefix.length + start + spacing.before.length, warnings };
  }
  throw createInvalidArgumentError(
    `At that position in ${quote(note.path)}, the text or its surroundings would parse differently. Close any code fence or comment that is open there or in the text, make the indentation consistent, or choose another position.`,
  );
}
