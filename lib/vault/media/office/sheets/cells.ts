// Reads the cells of a sheet, one row at a time.
import { createDamagedError } from '../file-errors.ts';
import { decodeEscapes, isTrue } from '../ooxml-values.ts';
import { findChild, getChildren, getIntegerAttribute, getText, type XmlElement } from '../xml.ts';
import { formatReference, parseReference, shiftFormula, type CellPosition } from './references.ts';
import { readString, type Workbook } from './workbook.ts';

export interface SheetCell extends CellPosition {
  content: string;
}

/** The prefixes with which a file stores the names of newer functions and of their parameters. */
const STORED_NAME_PREFIX = /\b_xl(?:fn|ws|pm)\./g;
const MIDNIGHT_SUFFIX = /T00:00:00(?:\.0+)?Z?$/;

export class CellReader {
  /** The cells that have content, in stored order. */
  readonly cells: SheetCell[] = [];
  readonly #workbook: Workbook;
  readonly #sharedFormulas = new Map<string, { formula: string; position: CellPosition }>();
  #rowIndex = -1;

  constructor(workbook: Workbook) {
    this.#workbook = workbook;
  }

  /** A row or cell without a reference follows the previous one. */
  addRow(row: XmlElement): void {
    this.#rowIndex = (getIntegerAttribute(row, 'r') ?? this.#rowIndex + 2) - 1;
    let columnIndex = -1;
    for (const cell of getChildren(row, 'x:c')) {
      const position = parseReference(cell.attributes.r) ?? { rowIndex: this.#rowIndex, columnIndex: columnIndex + 1 };
      ({ rowIndex: this.#rowIndex, columnIndex } = position);
      const formula = findChild(cell, 'x:f');
      const { si: sharedIndex } = formula?.attributes ?? {};
      if (sharedIndex !== undefined && getText(formula) !== '')
        this.#sharedFormulas.set(sharedIndex, { formula: getText(formula), position });
      const content = this.#readValue(cell, position) ?? this.#formatFormula(formula, position);
      if (content.trim() !== '') this.cells.push({ rowIndex: position.rowIndex, columnIndex, content });
    }
  }

  /** Returns undefined if `cell` has no stored value. The empty result of a formula is a value. */
  #readValue(cell: XmlElement, position: CellPosition): string | undefined {
    const { t: type } = cell.attributes;
    const inlineString = findChild(cell, 'x:is');
    if (inlineString) return readString(inlineString);
    const valueElement = findChild(cell, 'x:v');
    const rawValue = getText(valueElement);
    if (valueElement && (type === 'str' || type === 'inlineStr')) return decodeEscapes(rawValue);
    if (rawValue.trim() === '') return undefined;
    if (type === 'b') return isTrue(rawValue.trim()) ? 'TRUE' : 'FALSE';
    if (type === 'd') return rawValue.replace(MIDNIGHT_SUFFIX, '');
    if (type !== 's') return this.#workbook.getFormatter(getIntegerAttribute(cell, 's') ?? 0)(rawValue);
    const text = this.#workbook.sharedStrings[Number(rawValue)];
    if (text === undefined) throw createDamagedError(`the text of its cell ${formatReference(position)} is missing`);
    return text;
  }

  #formatFormula(element: XmlElement | undefined, position: CellPosition): string {
    if (!element) return '';
    const shared = this.#sharedFormulas.get(element.attributes.si ?? '');
    const formula = shared ? shiftFormula(shared.formula, shared.position, position) : getText(element);
    return formula && `=${formula.replace(/^=/, '').replace(STORED_NAME_PREFIX, '')}`;
  }
}
