// A comparable description of a text's block structure. An edit of complete lines is safe if the blocks that it does
// not target have the same signature afterwards.
import type { Note } from '../note.ts';
import { findRangeAt, type Range } from '../splice.ts';
import type { Block } from './block-types.ts';
import { getAncestors, type Tree } from './tree.ts';

export type StructureSignature = { line: number; descriptor: string }[];

/** Returns the signature of the blocks that start in `ranges`, ignoring their outermost `depth` containers. */
export function computeSignature(tree: Tree, ranges: readonly Range[], depth: number = 0): StructureSignature {
  const signature: StructureSignature = [];
  let previous: Block[] = [];
  for (const block of tree.blocks) {
    const { kind, start, line, lastLine } = block;
    // A blockquote is represented only by its children, since an edit may remove its first line.
    if (kind === 'quote' || !findRangeAt(ranges, start)) continue;
    const path = [...getAncestors(block).slice(depth), block];
    const sharedDepth = path.findIndex((candidate, index) => candidate !== previous[index]);
    const isCommented = (findRangeAt(tree.comments, start)?.start ?? start) < start;
    const lineSpan = kind === 'item' || kind === 'footnote' ? 0 : lastLine - line;
    const code = kind === 'fence' || kind === 'indented' ? tree.getCode(block).replace(/^[ \t]+$/gm, '') : '';
    signature.push({
      line,
      descriptor: [...path.map((candidate) => candidate.kind), sharedDepth, isCommented, lineSpan, code].join(),
    });
    previous = path;
  }
  return signature;
}

export function computeFullSignature(tree: Tree, depth: number = 0): StructureSignature {
  return computeSignature(tree, [{ start: 0, end: tree.text.length }], depth);
}

/** True if each block and table row that starts in `ranges` has the same parent item and column count in `after`. */
export function preservesNesting(before: Note, after: Note, ranges: readonly Range[]): boolean {
  const [oldTree, newTree, offsetMap] = [before.scanTree(), after.scanTree(), after.getOffsetMap(before)];
  const countColumns = ({ text }: Tree, block?: Block): number | false =>
    block?.kind === 'table' && text.slice(block.start, text.indexOf('\n', block.start)).split(/(?<!\\)\|/).length;
  const starts = [...oldTree.blocks, ...oldTree.scanResult.spans].flatMap(({ start }) =>
    findRangeAt(ranges, start) ? start : [],
  );
  return starts.every((start) => {
    const [oldBlock, newBlock] = [oldTree.findBlockAt(start), newTree.findBlockAt(offsetMap.mapForward(start) ?? -1)];
    const [oldParent, newParent] = [oldBlock, newBlock].map(
      (candidate) => candidate && getAncestors(candidate).findLast(({ kind }) => kind === 'item'),
    );
    return (
      (oldParent && (offsetMap.mapForward(oldParent.start) ?? -1)) === newParent?.start &&
      countColumns(oldTree, oldBlock) === countColumns(newTree, newBlock)
    );
  });
}

/** Returns the line in `before` at which the two signatures first differ, or undefined if they are equal. */
export function findFirstDifferingLine(before: StructureSignature, after: StructureSignature): number | undefined {
  const differingEntry = before.find(({ descriptor }, index) => descriptor !== after[index]?.descriptor);
  return differingEntry?.line ?? (after.length > before.length ? (before.at(-1)?.line ?? 1) : undefined);
}
