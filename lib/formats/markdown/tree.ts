// The block tree of a text, for edits and rendering. It is built on demand and not cached; indexing uses the flat scan.
import { findLineEnd, findLineStart, findNextLineStart } from '../lines.ts';
import { sortRanges, findRangeAt, type Range } from '../splice.ts';
import { findBlockIds, type BlockId } from './block-ids.ts';
import type { Block, Blocks } from './block-types.ts';
import { scanBlocks } from './blocks.ts';
import { splitTableRow, scanInline, type Inline, type InlineElement } from './inline.ts';
import { LineCursor } from './line-cursor.ts';
import { TreeBuilder } from './tree-builder.ts';

/** A line of a code block. The range excludes container prefixes and the block's indent. */
export interface CodeLine extends Range {
  /** The remaining columns of a tab that the indent partly consumes. */
  pad: number;
}

/** Returns the containers of `block`, outermost first. */
export function getAncestors(block: Block): Block[] {
  const ancestors: Block[] = [];
  for (let ancestor = block.parent; ancestor; ancestor = ancestor.parent) ancestors.push(ancestor);
  return ancestors.reverse();
}

export class Tree {
  readonly text: string;
  /** The offset from which `text` was scanned. */
  readonly start: number;
  readonly topLevel: readonly Block[];
  /** All blocks in pre-order. */
  readonly blocks: readonly Block[];
  readonly scanResult: Blocks;
  #inline: Required<Inline> | undefined;
  #comments: Range[] | undefined;
  #cells: Range[] | undefined;

  constructor(text: string, bodyStart: number = 0, firstLine: number = 1) {
    const builder = new TreeBuilder();
    this.text = text;
    this.start = bodyStart;
    this.scanResult = scanBlocks(text, bodyStart, firstLine, builder);
    this.topLevel = builder.topLevel;
    this.blocks = builder.blocks;
  }

  /** The inline scan, with `elements` sorted by start offset. An element may be nested in another's label. */
  get inline(): Required<Inline> {
    if (this.#inline) return this.#inline;
    const elements: InlineElement[] = [];
    const inline = scanInline(this.text, this.scanResult.spans, elements);
    return (this.#inline = { ...inline, elements: sortRanges(elements) });
  }

  get blockIds(): BlockId[] {
    return findBlockIds(this.text, this.scanResult.spans);
  }

  /** The cells of all tables. */
  get cells(): Range[] {
    return (this.#cells ??= this.scanResult.spans.flatMap((span) =>
      span.tableRow ? splitTableRow(this.text.slice(span.start, span.end), span) : [],
    ));
  }

  /** The ranges of all `%%` comments, with delimiters. An unclosed comment that starts a line ends at Infinity. */
  get comments(): Range[] {
    return (this.#comments ??= this.text.includes('%%') ? this.#findComments() : []);
  }

  /** Returns the innermost block that contains `offset`. */
  findBlockAt(offset: number): Block | undefined {
    let innermost: Block | undefined;
    for (let block = findRangeAt(this.topLevel, offset); block; block = findRangeAt(block.children, offset))
      innermost = block;
    return innermost;
  }

  getSiblings(block: Block): readonly Block[] {
    return block.parent?.children ?? this.topLevel;
  }

  /** Expands a range to entire lines, including the final line break if there is one. */
  expandToLines({ start, end }: Range): Range {
    return { start: findLineStart(this.text, start), end: findNextLineStart(this.text, end) };
  }

  /** Returns the lines between the fences of `block`, or for indented code, the lines after the first. */
  getCodeLines(block: Block): CodeLine[] {
    const { text } = this;
    const containers = getAncestors(block);
    const cursor = new LineCursor(text);
    const lines: CodeLine[] = [];
    for (let start = findLineEnd(text, block.start) + 1; start < block.end; start = cursor.end + 1) {
      cursor.startLine(start, findLineEnd(text, start));
      if (containers.every(({ width }) => cursor.enter(width))) cursor.consumeIndent(block.fence ? block.indent : 4);
      const { offset, pad } = cursor.margin;
      lines.push({ start: offset, end: cursor.end, pad });
    }
    return block.fence?.isClosed ? lines.slice(0, -1) : lines;
  }

  getCode(block: Block): string {
    return this.getCodeLines(block)
      .map(({ start, end, pad }) => `${' '.repeat(pad)}${this.text.slice(start, end)}\n`)
      .join('');
  }

  /** Returns the prefix that a new line needs to stay inside the containers of `block`. */
  getContinuationPrefix(block: Block): string {
    return getAncestors(block)
      .map(({ kind, width }) => (kind === 'quote' ? '> ' : ' '.repeat(width)))
      .join('');
  }

  /** Returns the block scanner's comments, and those that open and close within one span. */
  #findComments(): Range[] {
    const { spans, comments: blockComments } = this.scanResult;
    const codeSpans = this.inline.elements.filter(({ kind }) => kind === 'code');
    const inlineComments = spans.flatMap(({ start, end }) => {
      const delimiterOffsets = [...this.text.slice(start, end).matchAll(/%%/g)]
        .map(({ index }) => start + index)
        .filter((offset) => !findRangeAt(codeSpans, offset) && !findRangeAt(blockComments, offset));
      return delimiterOffsets.flatMap((closer, index) =>
        index % 2 === 1 ? { start: delimiterOffsets[index - 1] as number, end: closer + 2 } : [],
      );
    });
    // Drop an inline comment that lies inside a block comment, since the block scanner's pairing takes precedence.
    return sortRanges([...blockComments, ...inlineComments]).filter(
      (comment, index, comments) => comment.end > (comments[index - 1]?.end ?? 0),
    );
  }
}
