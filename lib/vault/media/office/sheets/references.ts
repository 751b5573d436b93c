// Cell references in A1 notation. Indexes count from 0.

export interface CellPosition {
  rowIndex: number;
  columnIndex: number;
}

const LETTER_COUNT = 26;
const FIRST_LETTER_CODE = 'A'.charCodeAt(0);
const MAX_COLUMN_COUNT = 16_384;
const MAX_ROW_COUNT = 1_048_576;
/** Excel's limit. */
const MAX_FORMULA_LENGTH = 8192;
const CELL_PATTERN = /^\$?([A-Z]{1,3})\$?(\d{1,7})$/i;
/** Matches a string, a quoted sheet name or a table's column, or else captures a cell or a range of rows or columns. */
const FORMULA_TOKEN_PATTERN =
  /"[^"]*"|'[^']*'|\[[^[\]]*\]|(?<![\p{L}\p{N}_.$])(\$?[A-Z]{1,3}\$?\d{1,7}|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d{1,7}:\$?\d{1,7})(?![\p{L}\p{N}_.(![])/gu;

function parseColumnName(name: string): number {
  let columnNumber = 0;
  for (const letter of name.toUpperCase())
    columnNumber = columnNumber * LETTER_COUNT + letter.charCodeAt(0) - FIRST_LETTER_CODE + 1;
  return columnNumber - 1;
}

function formatColumnName(columnIndex: number): string {
  const prefix = columnIndex < LETTER_COUNT ? '' : formatColumnName(Math.floor(columnIndex / LETTER_COUNT) - 1);
  return prefix + String.fromCharCode(FIRST_LETTER_CODE + (columnIndex % LETTER_COUNT));
}

/** Returns undefined unless `reference` names one cell. */
export function parseReference(reference: string | undefined): CellPosition | undefined {
  const [, columnName, rowNumber] = CELL_PATTERN.exec(reference ?? '') ?? [];
  return columnName ? { rowIndex: Number(rowNumber) - 1, columnIndex: parseColumnName(columnName) } : undefined;
}

export function formatReference({ rowIndex, columnIndex }: CellPosition): string {
  return `${formatColumnName(columnIndex)}${rowIndex + 1}`;
}

/** Returns `formula` as it reads when it is copied from `source` to `target`. As in Excel, indexes wrap around. */
export function shiftFormula(formula: string, source: CellPosition, target: CellPosition): string {
  const wrapIndex = (index: number, count: number): number => ((index % count) + count) % count;
  const shiftCoordinate = (coordinate: string): string => {
    if (coordinate.startsWith('$')) return coordinate;
    if (/\d/.test(coordinate))
      return String(wrapIndex(Number(coordinate) - 1 + target.rowIndex - source.rowIndex, MAX_ROW_COUNT) + 1);
    const columnIndex = parseColumnName(coordinate) + target.columnIndex - source.columnIndex;
    return formatColumnName(wrapIndex(columnIndex, MAX_COLUMN_COUNT));
  };
  return formula
    .slice(0, MAX_FORMULA_LENGTH)
    .replace(
      FORMULA_TOKEN_PATTERN,
      (token, reference: string | undefined) => reference?.replace(/\$?(?:[A-Z]+|\d+)/g, shiftCoordinate) ?? token,
    );
}
