import type { Block } from './block-types.ts';
import type { LineCursor } from './line-cursor.ts';

/** Collects the scanner's blocks into a tree. Indexing scans without a builder. */
export class TreeBuilder {
  readonly topLevel: Block[] = [];
  /** All blocks in pre-order. */
  readonly blocks: Block[] = [];
  /** The last block, preceded by its ancestors. */
  readonly #openBlocks: Block[] = [];

  /** Starts a block at the cursor, nested in `depth` containers. */
  add(kind: Block['kind'], depth: number, { offset: start, end, indent }: LineCursor, line: number): void {
    const parent = this.#openBlocks[depth - 1];
    const block: Block = { kind, start, end, line, lastLine: line, parent, children: [], indent, width: 0 };
    (parent?.children ?? this.topLevel).push(block);
    this.blocks.push(block);
    this.#openBlocks.splice(depth, Infinity, block);
    this.extend(depth, end, line);
  }

  updateLastBlock(fields: Partial<Block>): void {
    Object.assign(this.#openBlocks.at(-1) ?? {}, fields);
  }

  /** Extends the outermost `depth` open blocks to `end`, which is on `line`. */
  extend(depth: number, end: number, line: number): void {
    for (const block of this.#openBlocks.slice(0, depth)) {
      block.end = end;
      block.lastLine = line;
    }
  }
}
