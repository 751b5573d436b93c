// The first of the scanner's two passes: CommonMark block structure, with Obsidian's extensions. It is the only place
// that decides what is a code block. Each line is read once.
import { findLineEnd } from '../lines.ts';
import { parseDestination } from '../link.ts';
import {
  BLANK_LINE,
  isClosingFence,
  matchFootnoteLabel,
  getHtmlBlockCloser,
  isCalloutTitle,
  isDefinitionTitle,
  isTableDelimiter,
  isThematicBreak,
  hasUnclosedComment,
  matchListMarker,
  matchOpeningFence,
  parseAtxHeading,
  parseDefinition,
} from './block-syntax.ts';
import type { Blocks, ContainerKind, Fence, LeafKind, Span } from './block-types.ts';
import { LineCursor, QUOTE } from './line-cursor.ts';
import { createClosingLineFinder, MATH_DELIMITER } from './under-indented-lines.ts';
import type { TreeBuilder } from './tree-builder.ts';

/** A container is encoded as a number: `QUOTE`, `FOOTNOTE`, or the positive content indent of a list item. */
const FOOTNOTE = -1;
const FOOTNOTE_INDENT = 4;
/** Every line is matched against every open container, so a cap keeps the pass linear. */
const MAX_NESTING_DEPTH = 64;
const CHECKBOX = /\[([^\n])\][ \t]+/uy;

/** A single dash and a space is an empty list item. */
const SETEXT_UNDERLINE = /^(?:-|(?:=+|--+)[ \t]*)$/;

function isItem(container: number | undefined): boolean {
  return container !== undefined && container > 0;
}

class BlockScanner {
  readonly result: Blocks = {
    headings: [],
    tasks: [],
    spans: [],
    definitions: [],
    fences: [],
    footnotes: [],
    comments: [],
  };
  readonly #tree: TreeBuilder | undefined;
  readonly #text: string;
  readonly #cursor: LineCursor;
  readonly #containers: number[] = [];
  #matchedCount = 0;
  /** The open leaf block, which the next line may continue. */
  #leaf: LeafKind | 'none' = 'none';
  /** The opening delimiter of the current code or math block. */
  #fence = '';
  #findClosingLine: ReturnType<typeof createClosingLineFinder> | undefined;
  /** The start of the line that closes a block with under-indented lines. */
  #underIndentedCloser = -1;
  #htmlCloser = BLANK_LINE;
  #line = 0;
  #lineStart = 0;
  #paragraphLine = 0;
  #paragraphLineStart = 0;
  #emptyItemLine = -1;
  /** A `%%` comment is open before this offset. Its links and tags are indexed, but its tasks and headings are not. */
  #commentEnd = 0;

  constructor(text: string, tree?: TreeBuilder) {
    this.#tree = tree;
    this.#text = text;
    this.#cursor = new LineCursor(text);
  }

  scanLine(start: number, end: number, line: number): void {
    this.#line = line;
    this.#lineStart = start;
    this.#cursor.startLine(start, end);
    const isBlank = this.#cursor.blank;
    this.#scanContent();
    const footnote = this.result.footnotes.at(-1);
    if (footnote && !isBlank && this.#containers.includes(FOOTNOTE)) footnote.end = end;
    if (isBlank) return;
    // A line with only `>` markers extends its quotes, but not the blocks open inside them.
    this.#tree?.extend(this.#cursor.blank ? this.#quotedDepth : Infinity, end, line);
  }

  /** The number of matched containers up to and including the innermost quote. */
  get #quotedDepth(): number {
    return this.#containers.slice(0, this.#matchedCount).lastIndexOf(QUOTE) + 1;
  }

  #scanContent(): void {
    this.#matchContainers();
    if (this.#matchedCount === this.#containers.length ? this.#continueVerbatim() : this.#continueUnderIndented())
      return;
    const openedItem = this.#openContainers();
    if (this.#cursor.blank) this.#closeUnmatched();
    else if (this.#leaf === 'definition' && isDefinitionTitle(this.#cursor.rest)) this.#leaf = 'none';
    else if (this.#cursor.indent < 4) this.#scanLeaf(openedItem);
    else if (this.#leaf === 'paragraph') this.#addProse();
    else if (this.#leaf !== 'indented' || this.#matchedCount < this.#containers.length) this.#beginLeaf('indented');
  }

  get openFence(): string | undefined {
    return this.#leaf === 'fence' && this.#containers.length === 0 ? this.#fence : undefined;
  }

  #matchContainers(): void {
    const cursor = this.#cursor;
    for (this.#matchedCount = 0; this.#matchedCount < this.#containers.length; this.#matchedCount++) {
      const container = this.#containers[this.#matchedCount] ?? QUOTE;
      const isInnermost = this.#matchedCount === this.#containers.length - 1;
      if (cursor.blank && isInnermost && this.#emptyItemLine === this.#line - 1) return;
      if (!cursor.enter(container === FOOTNOTE ? FOOTNOTE_INDENT : container)) return;
    }
  }

  /** Consumes the line and returns true if it continues an open code, math or HTML block. */
  #continueVerbatim(): boolean {
    const cursor = this.#cursor;
    if (this.#leaf === 'fence') {
      const isClosing = cursor.indent < 4 && isClosingFence(cursor.rest, this.#fence);
      const fence = this.result.fences.at(-1) as Fence;
      fence.isClosed = isClosing || this.#lineStart === this.#underIndentedCloser;
      if (!cursor.blank) fence.end = cursor.end;
      if (fence.isClosed) this.#leaf = 'none';
      return true;
    }
    if (this.#leaf === 'math') {
      if (cursor.rest.includes(MATH_DELIMITER)) this.#leaf = 'none';
      return true;
    }
    if (this.#leaf === 'html') {
      if (this.#htmlCloser.test(cursor.rest)) this.#leaf = 'none';
      return true;
    }
    return this.#leaf === 'indented' && (cursor.blank || cursor.indent >= 4);
  }

  /**
   * Like `#continueVerbatim`, for a line that lacks the prefix of the list or quote around an open code or math block.
   */
  #continueUnderIndented(): boolean {
    if (this.#leaf !== 'fence' && this.#leaf !== 'math') return false;
    if (this.#underIndentedCloser < this.#lineStart) {
      this.#findClosingLine ??= createClosingLineFinder(this.#text);
      this.#underIndentedCloser = this.#findClosingLine(this.#fence, this.#lineStart);
    }
    return this.#underIndentedCloser >= 0 && this.#continueVerbatim();
  }

  /** Opens the containers that start on this line. Returns true if the last one is a list item. */
  #openContainers(): boolean {
    const cursor = this.#cursor;
    let openedItem = false;
    while (!cursor.blank && this.#matchedCount < MAX_NESTING_DEPTH) {
      if (cursor.character === '>' && cursor.indent < 4) {
        this.#beginBlock('quote');
        cursor.enter(QUOTE);
        this.#pushContainer(QUOTE);
        openedItem = false;
      } else if (this.#openItem(openedItem)) openedItem = true;
      else if (this.#openFootnote()) openedItem = false;
      else break;
    }
    return openedItem;
  }

  #openFootnote(): boolean {
    const cursor = this.#cursor;
    const label = cursor.indent < 4 ? matchFootnoteLabel(this.#text, cursor.offset) : undefined;
    if (label === undefined || !cursor.rest.startsWith(`[^${label}]:`)) return false;
    if (this.#containers.slice(0, this.#matchedCount).includes(FOOTNOTE)) return false;
    this.result.footnotes.push({ start: cursor.offset, end: cursor.end, label });
    this.#beginBlock('footnote');
    this.#tree?.updateLastBlock({ marker: label, width: FOOTNOTE_INDENT });
    cursor.consumeMarker(`[^${label}]:`.length);
    cursor.consumeIndent(cursor.indent);
    this.#pushContainer(FOOTNOTE);
    return true;
  }

  #openItem(afterMarker: boolean): boolean {
    const cursor = this.#cursor;
    const marker = matchListMarker(this.#text, cursor.offset);
    if (marker === undefined) return false;
    const inItem = this.#matchedCount > 0 && isItem(this.#containers[this.#matchedCount - 1]);
    // Obsidian nests an item at any indent, where CommonMark would parse indented code.
    if (cursor.indent >= 4 && (!inItem || afterMarker)) return false;
    if ((marker === '-' || marker === '*') && isThematicBreak(cursor.rest)) return false;
    if (this.#isInOpenParagraph()) {
      const isEmpty = cursor.rest.slice(marker.length).trim() === '';
      if (isEmpty || (!inItem && marker.length > 1 && Number.parseInt(marker, 10) !== 1)) return false;
    }
    const indent = cursor.indent;
    this.#beginBlock('item');
    cursor.consumeMarker(marker.length);
    const padding = cursor.blank || cursor.indent > 4 ? 1 : cursor.indent;
    cursor.consumeIndent(padding);
    if (cursor.blank) this.#emptyItemLine = this.#line;
    const width = indent + marker.length + padding;
    this.#pushContainer(width);
    this.#tree?.updateLastBlock({ marker, width, textStart: cursor.offset });
    return true;
  }

  #isInOpenParagraph(): boolean {
    return this.#leaf === 'paragraph' && this.#matchedCount === this.#containers.length;
  }

  #pushContainer(container: number): void {
    this.#matchedCount = this.#containers.push(container);
  }

  #closeUnmatched(): void {
    while (this.#matchedCount < this.#containers.length) this.#containers.pop();
    this.#leaf = 'none';
  }

  /** Starts a container, or a leaf block that later lines cannot continue. */
  #beginBlock(kind: ContainerKind | LeafKind): void {
    this.#closeUnmatched();
    this.#tree?.add(kind, this.#matchedCount, this.#cursor, this.#line);
  }

  #beginLeaf(leaf: LeafKind): void {
    this.#beginBlock(leaf);
    this.#leaf = leaf;
  }

  #scanLeaf(openedItem: boolean): void {
    if (this.#scanMarkedLeaf(this.#cursor.character)) return;
    if (openedItem && this.#cursor.character === '[') this.#scanTask();
    this.#addProse();
  }

  /** Scans a block that `firstCharacter` identifies. Returns true if it consumed the line. */
  #scanMarkedLeaf(firstCharacter: string): boolean {
    switch (firstCharacter) {
      case '#':
        return this.#scanAtxHeading();
      case '`':
      case '~':
        return this.#scanFence();
      case '<':
        return this.#scanHtml();
      case '$':
        return this.#scanMath();
      case '%':
        if (this.#cursor.offset >= this.#commentEnd) this.#scanComment();
        return false;
      case '[':
        return this.#leaf !== 'paragraph' && this.#scanDefinition('');
      case '-':
      case '=':
      case '*':
      case '_':
      case '|':
      case ':':
        return this.#scanRule(this.#cursor.rest);
      default:
        return false;
    }
  }

  /** True if the line starts with `delimiter` and does not contain it again. */
  #startsMultilineBlock(delimiter: string): boolean {
    const { rest } = this.#cursor;
    return rest.startsWith(delimiter) && !rest.includes(delimiter, 2);
  }

  #scanComment(): void {
    if (!this.#startsMultilineBlock('%%')) return;
    const { offset: start, end } = this.#cursor;
    const paragraphStart = this.#leaf === 'paragraph' ? (this.result.spans.at(-1) as Span).start : start;
    const precedingText = this.#text.slice(Math.max(paragraphStart, this.#commentEnd), start);
    this.#commentEnd = start + 2;
    if (hasUnclosedComment(precedingText)) return;
    const closer = this.#text.indexOf('%%', end);
    this.result.comments.push({ start, end: closer < 0 ? Infinity : closer + 2 });
    if (closer >= 0) this.#commentEnd = closer + 2;
  }

  #scanFence(): boolean {
    const { rest } = this.#cursor;
    const delimiter = matchOpeningFence(rest);
    if (delimiter === undefined) return false;
    this.#fence = delimiter;
    this.#beginLeaf('fence');
    const language = /\S+/.exec(rest.slice(delimiter.length))?.[0] ?? '';
    const fence = { start: this.#cursor.offset, end: this.#cursor.end, language, isClosed: false };
    this.result.fences.push(fence);
    this.#tree?.updateLastBlock({ fence });
    return true;
  }

  #scanMath(): boolean {
    if (!this.#startsMultilineBlock(MATH_DELIMITER) || !this.#text.includes(MATH_DELIMITER, this.#cursor.end))
      return false;
    this.#fence = MATH_DELIMITER;
    this.#beginLeaf('math');
    return true;
  }

  #scanHtml(): boolean {
    const { rest } = this.#cursor;
    const closer = getHtmlBlockCloser(rest, this.#leaf === 'paragraph');
    if (closer === undefined) return false;
    this.#htmlCloser = closer;
    if (closer.test(rest)) this.#beginBlock('html');
    else this.#beginLeaf('html');
    return true;
  }

  #scanAtxHeading(): boolean {
    const heading = parseAtxHeading(this.#cursor.rest);
    if (heading === undefined) return false;
    this.#beginBlock('heading');
    this.#addHeading(heading.level, heading.text, this.#cursor.offset + heading.offset, this.#line, this.#lineStart);
    this.#addSpan(false);
    return true;
  }

  /** Scans a setext heading underline, a table delimiter row or a thematic break. */
  #scanRule(line: string): boolean {
    const paragraph = this.#isInOpenParagraph() ? this.result.spans.at(-1) : undefined;
    if (paragraph && SETEXT_UNDERLINE.test(line) && this.#canBeUnderlined(paragraph)) {
      const text = this.#text.slice(paragraph.start, paragraph.end).trimEnd();
      this.#addHeading(line[0] === '=' ? 1 : 2, text, paragraph.start, this.#paragraphLine, this.#paragraphLineStart);
      this.#leaf = 'none';
    } else if (paragraph && isTableDelimiter(line)) {
      paragraph.tableRow = true;
      this.#leaf = 'table';
      this.#tree?.updateLastBlock({ kind: 'table' });
    } else if ('-*_'.includes(line.charAt(0)) && isThematicBreak(line)) this.#beginBlock('rule');
    else return false;
    return true;
  }

  /** Unlike CommonMark, Obsidian accepts only single-line setext headings. */
  #canBeUnderlined({ start, end }: Span): boolean {
    if (this.#paragraphLine !== this.#line - 1) return false;
    return this.#containers.at(-1) !== QUOTE || !isCalloutTitle(this.#text.slice(start, end));
  }

  /** `labelLine` is the previous line if the definition starts there, and otherwise empty. */
  #scanDefinition(labelLine: string): boolean {
    const definition = parseDefinition(labelLine + this.#cursor.rest);
    if (definition === undefined) return false;
    const { label, destination, offset, angled, hasTitle } = definition;
    if (labelLine === '') this.#beginBlock('definition');
    else this.result.spans.pop();
    this.#leaf = hasTitle ? 'none' : 'definition';
    this.#tree?.updateLastBlock({ kind: 'definition', marker: label });
    const link = parseDestination(destination, this.#cursor.offset + offset - labelLine.length, angled);
    if (link) this.result.definitions.push({ ...link, line: this.#line });
    return true;
  }

  #scanTask(): void {
    const { offset, end } = this.#cursor;
    CHECKBOX.lastIndex = offset;
    const mark = CHECKBOX.exec(this.#text)?.[1];
    if (mark === undefined || offset < this.#commentEnd) return;
    const start = CHECKBOX.lastIndex;
    const length = this.#text.slice(start, end).trimEnd().length;
    const task = { start, end: start + length, mark, markOffset: offset + 1, line: this.#line };
    this.result.tasks.push(task);
    this.#tree?.updateLastBlock({ task });
  }

  #addHeading(level: number, text: string, textStart: number, line: number, start: number): void {
    const heading = { start, end: this.#cursor.end, level, text, textStart, textEnd: textStart + text.length, line };
    this.#tree?.updateLastBlock({ kind: 'heading', heading });
    if (start >= this.#commentEnd && !this.#containers.includes(QUOTE)) this.result.headings.push(heading);
  }

  /** Scans a two-line definition: the paragraph is `[label]:`, and this line is its destination. True on success. */
  #endsDefinition({ start, end }: Span): boolean {
    if (this.#text[start] !== '[' || this.#paragraphLine !== this.#line - 1) return false;
    const labelLine = this.#text.slice(start, end).trimEnd();
    return labelLine.endsWith(']:') && this.#scanDefinition(labelLine);
  }

  #addProse(): void {
    const paragraph = this.#leaf === 'paragraph' ? this.result.spans.at(-1) : undefined;
    if (paragraph && this.#endsDefinition(paragraph)) return;
    if (paragraph) paragraph.end = this.#cursor.end;
    else if (this.#leaf === 'table' && this.#matchedCount === this.#containers.length) this.#addSpan(true);
    else {
      this.#beginLeaf('paragraph');
      this.#paragraphLine = this.#line;
      this.#paragraphLineStart = this.#lineStart;
      this.#addSpan(false);
    }
  }

  #addSpan(tableRow: boolean): void {
    const { offset: start, end } = this.#cursor;
    this.result.spans.push({ start, end, tableRow });
  }
}

/** Scans `text` from `bodyStart`, which is on line `firstLine`. If `tree` is set, it also receives the blocks. */
export function scanBlocks(text: string, bodyStart: number = 0, firstLine: number = 1, tree?: TreeBuilder): Blocks {
  const scanner = new BlockScanner(text, tree);
  for (let start = bodyStart, line = firstLine; start < text.length; line++) {
    const end = findLineEnd(text, start);
    scanner.scanLine(start, end, line);
    start = end + 1;
  }
  scanner.result.openFence = scanner.openFence;
  return scanner.result;
}
