// Selects blocks of a note that can be read, embedded or moved as a unit: a section, a list item or a block with an id.
import { quote, quoteAll, VaultError } from '../../core/errors.ts';
import type { Note } from '../note.ts';
import type { Range } from '../splice.ts';
import type { BlockId } from './block-ids.ts';
import type { Block } from './block-types.ts';
import type { Section } from './sections.ts';
import { getAncestors, type Tree } from './tree.ts';

/** The range covers the complete lines of `blocks`, without the surrounding blank lines. */
export interface BlockSelection extends Range {
  note: Note;
  /** The tree of `note`, or of a region of it that contains `blocks`. */
  tree: Tree;
  /** Consecutive siblings in one container. */
  blocks: readonly Block[];
}

export function createSelection(note: Note, tree: Tree, blocks: readonly Block[]): BlockSelection {
  const [first, last] = [blocks[0], blocks.at(-1)];
  const lines = first && last ? tree.expandToLines({ start: first.start, end: last.end }) : { start: 0, end: 0 };
  return { ...lines, note, tree, blocks };
}

/**
 * Returns the outermost item or footnote that starts on the line of `block`, or `block`. A selection never splits a
 * line.
 */
export function findLineOwner(block: Block): Block {
  return getAncestors(block).find(({ kind, line }) => kind !== 'quote' && line === block.line) ?? block;
}

/** Returns the selection's only block if that is a list item. */
export function getSingleItem({ blocks: [first, second] }: BlockSelection): Block | undefined {
  return first?.kind === 'item' && second === undefined ? first : undefined;
}

export function selectBody(note: Note): BlockSelection {
  const tree = note.scanTree();
  return createSelection(note, tree, tree.topLevel);
}

export function selectSection(note: Note, { heading, end }: Section): BlockSelection {
  const tree = note.scanTree();
  const first = findLineOwner(tree.findBlockAt(heading.end - 1) as Block);
  const blocks = tree.getSiblings(first).filter(({ start }) => start >= first.start && start < end);
  return createSelection(note, tree, blocks);
}

/** Returns the top-level block at `index`, preceded by the earlier items of its list if it is a list item. */
function includePrecedingItems({ topLevel }: Tree, index: number): Block[] {
  let firstIndex = index;
  while (topLevel[firstIndex]?.kind === 'item' && topLevel[firstIndex - 1]?.kind === 'item') firstIndex--;
  return topLevel.slice(Math.max(firstIndex, 0), index + 1);
}

function findBlocksWithId(tree: Tree, id: BlockId): Block[] {
  const leaf = tree.findBlockAt(id.start) as Block;
  const [outermost = leaf] = getAncestors(leaf);
  const index = tree.topLevel.indexOf(outermost);
  // An id on a line of its own identifies the entire list, blockquote or table above it.
  if (id.start === outermost.start) return [...includePrecedingItems(tree, index - 1), leaf];
  if (tree.text[id.start - 1] === '\n') return includePrecedingItems(tree, index);
  return [findLineOwner(id.start === leaf.start ? (leaf.parent ?? leaf) : leaf)];
}

/** Selects the block with the id `name` (`^id`), including a list item's children. Throws NO_MATCH if there is none. */
export function selectBlockById(note: Note, name: string): BlockSelection & { id: BlockId } {
  const tree = note.scanTree();
  const { blockIds } = tree;
  const id = blockIds.find((blockId) => `^${blockId.id}`.toLowerCase() === name.toLowerCase());
  if (id) return { ...createSelection(note, tree, findBlocksWithId(tree, id)), id };
  const names = blockIds.map((blockId) => `^${blockId.id}`);
  const hint = names.length === 0 ? 'It has no block ids.' : `Use one of: ${quoteAll(names)}.`;
  throw new VaultError('NO_MATCH', `${quote(note.path)} has no block ${quote(name)}. ${hint}`);
}

/** Returns the `^id` in the argument `section` (`^id` or `#^id`), or undefined if `section` is a heading. */
export function parseBlockReference(section: string): string | undefined {
  return /^#?\^/.test(section) ? section.replace(/^#/, '') : undefined;
}
