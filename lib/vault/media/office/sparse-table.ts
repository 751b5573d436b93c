import type { TableCell } from './content.ts';

export interface PositionedCell {
  rowIndex: number;
  columnIndex: number;
  content: TableCell;
}

/** A grid may have this many positions for each cell with content, and `MIN_POSITION_LIMIT` in any case. */
const MAX_POSITIONS_PER_CELL = 20;
const MIN_POSITION_LIMIT = 10_000;

/** Maps each distinct one of `indexes` to its rank. */
function rankIndexes(indexes: readonly number[]): Map<number, number> {
  return new Map([...new Set(indexes)].sort((first, second) => first - second).map((index, rank) => [index, rank]));
}

/**
 * Returns the grid of `cells`, without its empty rows and columns. A grid of scattered cells would grow quadratically,
 * so they get one row each instead, named by `formatPosition`.
 */
export function buildTableRows(
  cells: readonly PositionedCell[],
  formatPosition: (cell: PositionedCell) => string,
): TableCell[][] {
  const rowRanks = rankIndexes(cells.map(({ rowIndex }) => rowIndex));
  const columnRanks = rankIndexes(cells.map(({ columnIndex }) => columnIndex));
  if (rowRanks.size * columnRanks.size > Math.max(cells.length * MAX_POSITIONS_PER_CELL, MIN_POSITION_LIMIT))
    return [['Cell', 'Value'], ...cells.map((cell) => [formatPosition(cell), cell.content])];
  const rows = Array.from(rowRanks, () => Array.from<TableCell>({ length: columnRanks.size }).fill(''));
  for (const { rowIndex, columnIndex, content } of cells) {
    const row = rows[rowRanks.get(rowIndex) ?? 0] ?? [];
    row[columnRanks.get(columnIndex) ?? 0] = content;
  }
  return rows;
}
