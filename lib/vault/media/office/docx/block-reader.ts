// Reads the paragraphs and tables of a Word document, with tracked changes accepted.
import { createEquation, createParagraph, getPlainText, type Block, type Inline, type TableCell } from '../content.ts';
import { formatEquation } from '../omml.ts';
import { appendParagraph } from '../paragraph-role.ts';
import { findChild, findDescendants, type XmlElement } from '../xml.ts';
import { InlineReader, type InlineContext } from './inline-reader.ts';
import type { ListPosition, Numbering } from './numbering.ts';
import { getIntegerValue } from './styles.ts';

/** Word's own limit. */
const MAX_COLUMN_COUNT = 63;
/** The usual indent of one list level, in twentieths of a point, is 360 or 720. */
const INDENT_STEP = 360;

export interface BlockContext extends Omit<InlineContext, 'addAnchoredObject'> {
  numbering: Numbering;
  /** Returns the content of the part that `reference` names: a chart, a diagram or an imported file. */
  readEmbeddedPart: (reference: XmlElement) => Block[];
}

function isDeleted(properties: XmlElement | undefined): boolean {
  return (findChild(properties, 'w:del') ?? findChild(properties, 'w:moveFrom')) !== undefined;
}

function createEmptyCells(cellCount: number): TableCell[] {
  return Array.from({ length: Math.min(cellCount, MAX_COLUMN_COUNT) }, () => '');
}

/** Styles such as List Bullet 2 nest by their indent alone, each as the first level of its own list. */
function getNestingLevel({ level, indent }: ListPosition): number {
  return indent === undefined ? level : Math.round(indent / INDENT_STEP) + level;
}

/** Reads one flow of text: the body, a note, a header, a cell or a text box. */
class BlockReader {
  readonly #context: BlockContext;
  readonly #inlineReader: InlineReader;
  readonly #blocks: Block[] = [];
  /** The content since the last paragraph mark that is not deleted. */
  #pendingContent: Inline[][] = [];
  #pendingObjects: XmlElement[] = [];

  constructor(context: BlockContext) {
    this.#context = context;
    this.#inlineReader = new InlineReader({
      ...context,
      addAnchoredObject: (element) => this.#pendingObjects.push(element),
    });
  }

  readFlow(parent: XmlElement | undefined): Block[] {
    for (const element of findDescendants(parent, 'w:p', 'w:tbl', 'w:altChunk', 'm:oMathPara', 'm:oMath')) {
      if (element.name === 'w:p') {
        this.#readParagraph(element);
        continue;
      }
      this.#endUnmarkedParagraph();
      if (element.name === 'w:tbl') this.#blocks.push(this.#readTable(element));
      else if (element.name === 'w:altChunk') this.#appendObject(element);
      else this.#blocks.push(createParagraph(createEquation(formatEquation(element))));
    }
    this.#endUnmarkedParagraph();
    return this.#blocks;
  }

  #readParagraph(paragraph: XmlElement): void {
    const properties = findChild(paragraph, 'w:pPr');
    this.#pendingContent.push(this.#inlineReader.readChildren(paragraph));
    // A drop cap is stored as a paragraph of its own.
    const isDropCap = (findChild(properties, 'w:framePr')?.attributes['w:dropCap'] ?? 'none') !== 'none';
    if (!isDropCap && !isDeleted(findChild(properties, 'w:rPr'))) this.#endParagraph(properties);
  }

  #endUnmarkedParagraph(): void {
    if (this.#pendingContent.length > 0) this.#endParagraph(undefined);
  }

  #endParagraph(properties: XmlElement | undefined): void {
    const content = this.#pendingContent.flat();
    const role = this.#context.styles.getParagraphRole(properties);
    const position = this.#context.numbering.countParagraph(properties);
    if (position && position.marker !== '' && !role.headingLevel) {
      const blocks: Block[] = [{ kind: 'paragraph', content }];
      this.#blocks.push({ kind: 'listItem', level: getNestingLevel(position), marker: position.marker, blocks });
    } else {
      if (position?.marker && getPlainText(content).trim()) content.unshift(`${position.marker} `);
      appendParagraph(this.#blocks, content, role);
    }
    for (const object of this.#pendingObjects) this.#appendObject(object);
    this.#pendingContent = [];
    this.#pendingObjects = [];
  }

  #appendObject(object: XmlElement): void {
    const isTextBox = object.name === 'w:txbxContent';
    for (const block of isTextBox ? readBlocks(object, this.#context) : this.#context.readEmbeddedPart(object))
      this.#blocks.push(block);
  }

  #readTable(table: XmlElement): Block {
    const rows = findDescendants(table, 'w:tr').filter((row) => !isDeleted(findChild(row, 'w:trPr')));
    return {
      kind: 'table',
      rows: rows.map((row) => [
        ...createEmptyCells(getIntegerValue(row, 'w:trPr', 'w:gridBefore') ?? 0),
        ...findDescendants(row, 'w:tc').flatMap((cell) => this.#readCell(cell)),
      ]),
    };
  }

  #readCell(cell: XmlElement): TableCell[] {
    const properties = findChild(cell, 'w:tcPr');
    if (findChild(properties, 'w:cellDel')) return [];
    return [readBlocks(cell, this.#context), ...createEmptyCells((getIntegerValue(properties, 'w:gridSpan') ?? 1) - 1)];
  }
}

/** Returns the blocks in `parent`. A text box follows the paragraph in which it is anchored. */
export function readBlocks(parent: XmlElement | undefined, context: BlockContext): Block[] {
  return new BlockReader(context).readFlow(parent);
}
