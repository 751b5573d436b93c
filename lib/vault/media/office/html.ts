// Reads the content of an HTML or XHTML document. Style sheets are not applied.
import { Parser } from 'htmlparser2';
import { createEquation, getPlainText, type Block, type Inline, type TableCell, type TextStyle } from './content.ts';
import { ImpliedCellCounter } from './implied-cells.ts';
import { formatMathMl } from './mathml.ts';
import { formatOrdinal, getFormatFromSample } from './number-format.ts';
import { appendText, checkDepth, findDescendants, getChildren, getIntegerAttribute, getText } from './xml.ts';
import type { XmlElement, XmlNode } from './xml.ts';

const SKIPPED_ELEMENTS = new Set(['head', 'title', 'script', 'style', 'template', 'rt', 'rp', 'epub:case']);
const BLOCK_ELEMENTS = new Set(
  `address article aside body caption center dd details div dl dt fieldset figcaption figure footer form header hgroup hr
   legend li main nav p section summary td text th tr`.split(/\s+/),
);
const TEXT_STYLES = new Map<string, TextStyle>([
  ['sup', 'superscript'],
  ['sub', 'subscript'],
  ['s', 'strikethrough'],
  ['strike', 'strikethrough'],
  ['del', 'strikethrough'],
]);
const MAX_COLUMN_SPAN = 1000;

/** The labels of footnotes, by the links that refer to them and by the elements that hold them. */
export interface NoteLabels {
  references: Map<XmlElement, string>;
  notes: Map<XmlElement, string>;
}

/** Returns an element that holds the top-level nodes of `source`. Names are lower case, with the file's prefixes. */
export function parseHtml(source: string): XmlElement {
  const root: XmlElement = { name: '', attributes: {}, children: [] };
  const openElements = [root];
  const getCurrent = (): XmlElement => openElements.at(-1) ?? root;
  const openElement = (name: string, attributes: Record<string, string>): void => {
    const element = { name, attributes, children: [] };
    getCurrent().children.push(element);
    checkDepth(openElements.push(element));
  };
  new Parser(
    { onopentag: openElement, onclosetag: () => openElements.pop(), ontext: (text) => appendText(getCurrent(), text) },
    { recognizeSelfClosing: true, recognizeCDATA: true },
  ).end(source.replace(/\r\n?/g, '\n'));
  return root;
}

/** True if `element` has the EPUB type `type`, or the ARIA role for it. */
export function hasSemanticType({ attributes }: XmlElement, type: string): boolean {
  const { 'epub:type': types, role } = attributes;
  return role === `doc-${type}` || (types?.split(/\s+/).includes(type) ?? false);
}

function isSkipped(element: XmlElement): boolean {
  if (SKIPPED_ELEMENTS.has(element.name) || (element.name === 'nav' && 'hidden' in element.attributes)) return true;
  if (hasSemanticType(element, 'backlink')) return true;
  // A printed page's number would interrupt the sentence around it.
  return (
    hasSemanticType(element, 'pagebreak') && /^\W*(?:\d+|[ivxlc]+)?\W*$/i.test(getText(element).trim().slice(0, 40))
  );
}

function getPreformattedText(node: XmlNode): string {
  if (typeof node === 'string') return node;
  return node.name === 'br' ? '\n' : node.children.map(getPreformattedText).join('');
}

/** Collects the blocks in one element. Inline content between block elements forms a paragraph. */
class Flow {
  readonly #blocks: Block[] = [];
  #content: Inline[] = [];

  addInline(inline: Inline): void {
    this.#content.push(inline);
  }

  addBlock(block: Block): void {
    this.endParagraph();
    this.#blocks.push(block);
  }

  endParagraph(): void {
    if (this.#content.some((inline) => typeof inline !== 'string' || inline.trim()))
      this.#blocks.push({ kind: 'paragraph', content: this.#content });
    this.#content = [];
  }

  getBlocks(): Block[] {
    this.endParagraph();
    return this.#blocks;
  }
}

type InlineWrapper = (inline: Inline) => Inline;

class HtmlReader {
  readonly #noteLabels: NoteLabels | undefined;
  readonly #impliedCells = new ImpliedCellCounter();

  constructor(noteLabels: NoteLabels | undefined) {
    this.#noteLabels = noteLabels;
  }

  readBlocks(parent: XmlElement): Block[] {
    const flow = new Flow();
    this.#readChildren(parent, flow, (inline) => inline);
    return flow.getBlocks();
  }

  /** `wrapInline` applies the links and styles of the inline ancestors. */
  #readChildren(parent: XmlElement, flow: Flow, wrapInline: InlineWrapper): void {
    for (const child of parent.children) {
      if (typeof child === 'string') flow.addInline(wrapInline(child.replace(/[ \t\n\f]+/g, ' ')));
      else if (!this.#readNote(child, flow) && !isSkipped(child)) this.#readElement(child, flow, wrapInline);
    }
  }

  /** Returns false if `element` is neither a footnote nor a reference to one. */
  #readNote(element: XmlElement, flow: Flow): boolean {
    const referenceLabel = this.#noteLabels?.references.get(element);
    const noteLabel = this.#noteLabels?.notes.get(element);
    if (referenceLabel) flow.addInline({ kind: 'footnoteReference', label: referenceLabel });
    else if (noteLabel) flow.addBlock({ kind: 'footnote', label: noteLabel, blocks: this.readBlocks(element) });
    return Boolean(referenceLabel ?? noteLabel);
  }

  #readElement(element: XmlElement, flow: Flow, wrapInline: InlineWrapper): void {
    const { name, attributes } = element;
    const textStyle = TEXT_STYLES.get(name);
    const url = name === 'a' && /^[a-z][a-z\d+.-]*:/i.test(attributes.href ?? '') ? attributes.href : undefined;
    if (textStyle) this.#readChildren(element, flow, (inline) => wrapInline({ kind: textStyle, content: [inline] }));
    else if (url) this.#readChildren(element, flow, (inline) => wrapInline({ kind: 'link', url, content: [inline] }));
    else if (name === 'br') flow.addInline('\n');
    else if (name === 'img') flow.addInline({ kind: 'image', description: attributes.alt ?? '' });
    else if (name === 'math' || name.endsWith(':math')) flow.addInline(createEquation(formatMathMl(element)));
    else if (name === 'pre') flow.addBlock({ kind: 'code', text: getPreformattedText(element) });
    else if (name === 'blockquote') flow.addBlock({ kind: 'quote', blocks: this.readBlocks(element) });
    else if (name === 'ol' || name === 'ul') this.#readList(element, flow);
    else if (name === 'table') this.#readTable(element, flow);
    else if (/^h[1-6]$/.test(name)) this.#readHeading(element, flow);
    else {
      if (BLOCK_ELEMENTS.has(name)) flow.endParagraph();
      this.#readChildren(element, flow, wrapInline);
      if (BLOCK_ELEMENTS.has(name)) flow.endParagraph();
    }
  }

  #readHeading(heading: XmlElement, flow: Flow): void {
    const blocks = this.readBlocks(heading);
    const content = blocks.flatMap((block) => (block.kind === 'paragraph' ? [...block.content, ' '] : []));
    flow.addBlock(
      getPlainText(content).trim()
        ? { kind: 'heading', level: Number(heading.name.charAt(1)), content }
        : { kind: 'paragraph', content },
    );
    for (const block of blocks) if (block.kind !== 'paragraph') flow.addBlock(block);
  }

  #readList(list: XmlElement, flow: Flow): void {
    const format = getFormatFromSample(list.attributes.type);
    const step = 'reversed' in list.attributes ? -1 : 1;
    let value = getIntegerAttribute(list, 'start') ?? (step < 0 ? getChildren(list, 'li').length : 1);
    for (const child of list.children) {
      if (typeof child === 'string' || child.name !== 'li' || this.#noteLabels?.notes.has(child)) {
        for (const block of this.readBlocks({ ...list, children: [child] }))
          flow.addBlock(block.kind === 'listItem' ? { ...block, level: block.level + 1 } : block);
      } else if (!isSkipped(child)) {
        value = getIntegerAttribute(child, 'value') ?? value;
        const marker = list.name === 'ol' ? `${formatOrdinal(value, format)}.` : undefined;
        flow.addBlock({ kind: 'listItem', level: 0, marker, blocks: this.readBlocks(child) });
        value += step;
      }
    }
  }

  #readTable(table: XmlElement, flow: Flow): void {
    const rows: TableCell[][] = [];
    /** For each column, the index of the first row that no cell from above covers. */
    const freeRowIndexes: number[] = [];
    const readRow = (row: XmlElement): void => {
      const cells: TableCell[] = [];
      for (const cell of findDescendants(row, 'td', 'th')) {
        const firstIndex = cells.length;
        while ((freeRowIndexes[cells.length] ?? 0) > rows.length) cells.push('');
        const columnSpan = Math.min(Math.max(getIntegerAttribute(cell, 'colspan') ?? 1, 1), MAX_COLUMN_SPAN);
        const rowSpan = getIntegerAttribute(cell, 'rowspan') ?? 1;
        for (let index = 0; index < columnSpan; index++) {
          freeRowIndexes[cells.length] = rows.length + (rowSpan || Infinity);
          cells.push(index === 0 ? this.readBlocks(cell) : '');
        }
        this.#impliedCells.addCells(cells.length - firstIndex - 1);
      }
      rows.push(cells);
    };
    // Anything outside the rows, such as the caption, precedes the table.
    const readGroup = (group: XmlElement): void => {
      for (const child of group.children) {
        if (typeof child === 'string') flow.addInline(child.replace(/\s+/g, ' '));
        else if (child.name === 'tr') readRow(child);
        else if (['thead', 'tbody', 'tfoot'].includes(child.name)) readGroup(child);
        else for (const block of this.readBlocks({ ...group, children: [child] })) flow.addBlock(block);
      }
      freeRowIndexes.length = 0;
    };
    readGroup(table);
    flow.addBlock({ kind: 'table', rows });
  }
}

export function readHtmlBlocks(root: XmlElement, noteLabels?: NoteLabels): Block[] {
  return new HtmlReader(noteLabels).readBlocks(root);
}
