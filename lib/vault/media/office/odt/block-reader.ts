// Reads the paragraphs, lists and tables of an OpenDocument text.
import type { Archive } from '../archive.ts';
import { getPlainText, type Block, type TableCell } from '../content.ts';
import { ImpliedCellCounter } from '../implied-cells.ts';
import type { NoteList } from '../notes.ts';
import { appendParagraph } from '../paragraph-role.ts';
import { findDescendants, getChildren, getIntegerAttribute, getText, type XmlElement } from '../xml.ts';
import { readInline } from './inline-reader.ts';
import { ListCounter, ListRegistry } from './numbering.ts';
import type { Styles } from './styles.ts';

/** The list that an element is nested in. */
interface ListScope {
  counter: ListCounter;
  styleName: string | undefined;
  level: number;
}

export class BlockReader {
  readonly #archive: Archive;
  readonly #styles: Styles;
  readonly #notes: NoteList;
  readonly #lists = new ListRegistry();
  readonly #headingCounter = new ListCounter();
  readonly #impliedCells = new ImpliedCellCounter();

  constructor(archive: Archive, styles: Styles, notes: NoteList) {
    this.#archive = archive;
    this.#styles = styles;
    this.#notes = notes;
  }

  /** Returns the blocks in `parent`. A text box follows the paragraph in which it is anchored. */
  readBlocks(parent: XmlElement | undefined): Block[] {
    const blocks: Block[] = [];
    for (const child of getChildren(parent)) this.#readElement(child, blocks);
    return blocks;
  }

  #readElement(element: XmlElement, blocks: Block[]): void {
    const { name, attributes } = element;
    if (name === 'text:tracked-changes' || attributes['text:display'] === 'none') return;
    if (name === 'text:h') this.#readParagraph(element, blocks, this.#countHeading(element));
    else if (name === 'text:p' || name === 'draw:frame') this.#readParagraph(element, blocks, undefined);
    else if (name === 'text:list') this.#readList(element, blocks, undefined);
    else if (name === 'table:table') blocks.push(this.#readTable(element));
    else for (const child of getChildren(element)) this.#readElement(child, blocks);
  }

  #countHeading(heading: XmlElement): string | undefined {
    const { attributes } = heading;
    if (attributes['text:is-list-header'] === 'true' || this.#styles.getListStyleName(heading) === '') return undefined;
    const level = Math.max(getIntegerAttribute(heading, 'text:outline-level') ?? 1, 1) - 1;
    if (attributes['text:restart-numbering'] === 'true') this.#headingCounter.restartLevel(level);
    const startValue = getIntegerAttribute(heading, 'text:start-value');
    return this.#headingCounter.countItem(this.#styles.outlineStyle, level, startValue);
  }

  #readParagraph(paragraph: XmlElement, blocks: Block[], marker: string | undefined): void {
    const anchoredBlocks: Block[] = [];
    const content = readInline(paragraph, {
      archive: this.#archive,
      styles: this.#styles,
      notes: this.#notes,
      readBlocks: (parent) => this.readBlocks(parent),
      anchoredBlocks,
    });
    if (marker && getPlainText(content).trim()) content.unshift(`${marker} `);
    appendParagraph(blocks, content, this.#styles.getParagraphRole(paragraph));
    for (const block of anchoredBlocks) blocks.push(block);
  }

  #readList(list: XmlElement, blocks: Block[], parent: ListScope | undefined): void {
    const scope: ListScope = {
      counter: parent?.counter ?? this.#lists.getCounter(list),
      styleName: list.attributes['text:style-name'] ?? parent?.styleName,
      level: parent ? parent.level + 1 : 0,
    };
    for (const item of getChildren(list)) this.#readListItem(item, blocks, scope);
  }

  /** Nested lists are flattened, since an item that only holds a list is neither displayed nor counted. */
  #readListItem(item: XmlElement, blocks: Block[], scope: ListScope): void {
    const first = getChildren(item).find(({ name }) => name !== 'text:number' && name !== 'text:soft-page-break');
    let marker: string | undefined = '';
    if (item.name === 'text:list-item' && first?.name !== 'text:list') {
      const styleName =
        item.attributes['text:style-override'] ?? scope.styleName ?? this.#styles.getListStyleName(first);
      const startValue = getIntegerAttribute(item, 'text:start-value');
      marker = scope.counter.countItem(this.#styles.findListStyle(styleName), scope.level, startValue);
    }
    let target = blocks;
    if (marker !== '' && first?.name !== 'text:h') {
      target = [];
      blocks.push({ kind: 'listItem', level: scope.level, marker, blocks: target });
    }
    for (const child of getChildren(item)) {
      if (child.name === 'text:list') {
        this.#readList(child, blocks, scope);
        target = blocks;
      } else if (child === first && child.name === 'text:h') this.#readParagraph(child, target, marker);
      else this.#readElement(child, target);
    }
  }

  #readTable(table: XmlElement): Block {
    const rows = findDescendants(table, 'table:table-row').flatMap((row) => {
      const cells = getChildren(row).flatMap((cell) => {
        const isCovered = cell.name === 'table:covered-table-cell';
        const content: TableCell = isCovered ? '' : this.readBlocks(cell);
        return this.#repeatItem(content, cell, 'table:number-columns-repeated', 1);
      });
      // An empty row is omitted anyway, and a spreadsheet repeats one up to its last row.
      if (!getText(row).trim()) return [cells];
      return this.#repeatItem(cells, row, 'table:number-rows-repeated', cells.length);
    });
    return { kind: 'table', rows };
  }

  /** Returns `item` as many times as `element` has in `attributeName`. */
  #repeatItem<Item>(item: Item, element: XmlElement, attributeName: string, cellCount: number): Item[] {
    const repeatCount = Math.max(getIntegerAttribute(element, attributeName) ?? 1, 1);
    if (repeatCount === 1) return [item];
    this.#impliedCells.addCells((repeatCount - 1) * Math.max(cellCount, getText(element).length));
    return Array.from({ length: repeatCount }, () => item);
  }
}
