// Builds the block tree of a part of a note, so that the cost of an edit does not depend on the note's length.
import type { Note } from '../note.ts';
import type { Range } from '../splice.ts';
import {
  buildRegionTree,
  countValuesBelow,
  findRegion,
  isLocalChange,
  isSelfContained,
  type Region,
} from './block-index.ts';
import type { Tree } from './tree.ts';

export function findNoteRegion(note: Note, range: Range): Region {
  return findRegion(note.blockIndex, note.text.length, range);
}

/** Returns a tree with at least the top-level blocks in `range`, and two more on each side. */
export function scanRegion(note: Note, range: Range): Tree {
  const region = findNoteRegion(note, range);
  return isSelfContained(note.text, region) ? buildRegionTree(note.text, region) : note.scanTree();
}

/** Like `scanRegion`, for the 1-based `line`. */
export function scanRegionAtLine(note: Note, line: number): Tree {
  const { offsets, lines } = note.blockIndex;
  const start = offsets[countValuesBelow(lines, line + 1) - 1] ?? note.bodyStart;
  return scanRegion(note, { start, end: start });
}

/** Returns trees of the same part of `before` and `after`. `range` is in `before`, and contains all their differences. */
export function scanEditedRegion(before: Note, after: Note, range: Range): [before: Tree, after: Tree] {
  const oldRegion = findNoteRegion(before, range);
  const newRegion = { ...oldRegion, end: oldRegion.end + after.text.length - before.text.length };
  const isLocal = before.bodyStart === after.bodyStart && isLocalChange(before.text, oldRegion, after.text, newRegion);
  return isLocal
    ? [buildRegionTree(before.text, oldRegion), buildRegionTree(after.text, newRegion)]
    : [before.scanTree(), after.scanTree()];
}
