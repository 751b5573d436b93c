import { isMapping } from '../../core/json.ts';

/** Formats `cell`, a JSON value from a query result, as display text. Null and undefined become `-`. */
export function formatCell(cell: unknown): string {
  if (cell === null || cell === undefined) return '-';
  if (Array.isArray(cell)) return cell.map(formatCell).join(', ');
  if (!isMapping(cell)) return typeof cell === 'string' ? cell : JSON.stringify(cell);
  const entries = Object.entries(cell).map(([name, item]) => `${name}: ${formatCell(item)}`);
  return `{${entries.join(', ')}}`;
}

/** Truncates `text` to `maxLength` UTF-16 code units, and appends `…` if anything was removed. */
export function truncateWithEllipsis(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text;
}
