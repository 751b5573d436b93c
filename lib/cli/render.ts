// Formats a tool's result for a terminal. The format depends only on the result's shape, so a new tool needs no code
// here.
import { isMapping } from '../core/json.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { escapeControlCharacters } from '../core/log.ts';

export interface RenderedResult {
  output: string;
  /** Warnings and pagination hints. They go to stderr, so that a pipe receives only the data. */
  stderrMessages: string[];
}

const MAX_COLUMN_WIDTH = 70;

export function alignColumns(rows: readonly string[][]): string {
  const getColumnWidth = (column: number): number =>
    rows.reduce((maxLength, row) => Math.max(maxLength, row[column]?.length ?? 0), 0);
  const widths = (rows[0] ?? []).map((_cell, column) => Math.min(getColumnWidth(column), MAX_COLUMN_WIDTH));
  const paddedRows = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return paddedRows.map((row) => row.join('  ').trimEnd()).join('\n');
}

function formatCell(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (Array.isArray(value)) return value.map(formatCell).join(', ');
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return escapeControlCharacters(text).replaceAll('\n', '\\n').replaceAll('\t', ' ');
}

function formatTable(items: readonly Properties[]): string {
  // Flattens a base's `values` and a query's `fields` into columns.
  const rows = items.map(({ values, fields, ...row }) => ({
    ...row,
    ...(isMapping(values) && values),
    ...(isMapping(fields) && fields),
    ...row,
  }));
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const cells = rows.map((row) => columns.map((column) => formatCell(row[column])));
  return alignColumns(
    columns.length > 1 ? [columns.map((column) => formatCell(column).toUpperCase()), ...cells] : cells,
  );
}

const isRowArray = (value: unknown): value is Properties[] =>
  Array.isArray(value) && value.length > 0 && value.every(isMapping);

function formatSearchHit({ path, matches }: Properties): string {
  const formatContext = (contextLines: unknown): string[] =>
    Array.isArray(contextLines) ? contextLines.map((contextLine) => `       ${formatCell(contextLine)}`) : [];
  const lines = (matches as Properties[]).flatMap(({ line, text, heading, before, after }) => [
    ...formatContext(before),
    `${formatCell(line).padStart(5)}: ${formatCell(text)}${heading === undefined ? '' : `  [${formatCell(heading)}]`}`,
    ...formatContext(after),
  ]);
  return [formatCell(path), ...lines].join('\n');
}

function formatItems(items: readonly Properties[], stderrMessages: string[]): string {
  const formatFile = ({ truncated, ...item }: Properties): string => {
    // This command's `--offset` counts notes, so it cannot continue within a note.
    if (truncated) stderrMessages.push(`${formatCell(item.path)} is truncated; read-note returns all of it.`);
    return `==> ${formatCell(item.path)} <==\n${formatBody(isMapping(item.error) ? item.error : item, stderrMessages)}`;
  };
  if (items.some((item) => 'content' in item || 'error' in item)) return items.map(formatFile).join('\n');
  return items.some((item) => Array.isArray(item.matches))
    ? items.map(formatSearchHit).join('\n\n')
    : formatTable(items);
}

function formatBody(result: Properties, stderrMessages: string[]): string {
  const { warnings, truncated, nextOffset, nextColumn, total, items = result.results, ...fields } = result;
  if (Array.isArray(warnings)) stderrMessages.push(...warnings.map((warning) => `warning: ${formatCell(warning)}`));
  if (truncated && nextOffset !== undefined) {
    const totalText = total === undefined ? '' : ` (${formatCell(total)} in all)`;
    const column = nextColumn === undefined ? '' : ` --column ${formatCell(nextColumn)}`;
    stderrMessages.push(`There is more${totalText}: add --offset ${formatCell(nextOffset)}${column}`);
  }
  if (Array.isArray(items)) {
    for (const [word, correction] of Object.entries(isMapping(fields.corrected) ? fields.corrected : {}))
      stderrMessages.push(`No note contains "${formatCell(word)}", so it was corrected to: ${formatCell(correction)}`);
    // The search results that are not notes.
    const files = Array.isArray(fields.files) ? `Other files:\n${formatTable(fields.files.filter(isMapping))}` : '';
    if (items.length === 0 && files === '') stderrMessages.push('Nothing found.');
    if (Array.isArray(fields.views)) stderrMessages.push(`Views: ${formatCell(fields.views)}`);
    if (Array.isArray(fields.headers))
      return alignColumns([fields.headers, ...(items as unknown[])].map((row) => (row as unknown[]).map(formatCell)));
    return [formatItems(items.filter(isMapping), stderrMessages), files].filter((part) => part !== '').join('\n\n');
  }
  const text = fields.diff ?? fields.content ?? fields.text;
  if (typeof text === 'string') {
    if (fields.dryRun) stderrMessages.push('Dry run: nothing was changed.');
    const { metadata, annotations } = fields;
    const metadataText =
      isMapping(metadata) && 'headings' in metadata ? `${formatBody(metadata, stderrMessages)}\n\n` : '';
    return (
      metadataText +
      escapeControlCharacters(text) +
      (isRowArray(annotations) ? `\n\nAnnotations:\n${formatTable(annotations)}` : '')
    );
  }
  if (typeof fields.data === 'string') fields.data = 'use --json for the image, in base64';
  const isPage = (value: unknown): value is Properties => isMapping(value) && Array.isArray(value.items);
  const entries = Object.entries(fields);
  const pages = entries.flatMap(([name, value]) => {
    if (isRowArray(value)) return [`\n${name}:\n${formatTable(value)}`];
    return isPage(value)
      ? [`\n${name}: ${formatCell(value.total)}\n${value.total === 0 ? '' : formatBody(value, stderrMessages)}`]
      : [];
  });
  const scalarEntries = entries.filter(([, value]) => !isPage(value) && !isRowArray(value));
  return [
    alignColumns(scalarEntries.map(([name, value]) => [`${formatCell(name)}:`, formatCell(value)])),
    ...pages,
  ].join('\n');
}

export function renderResult(result: object): RenderedResult {
  const stderrMessages: string[] = [];
  // A JSON round trip, so that the output has exactly the fields that a client receives.
  const output = formatBody(JSON.parse(JSON.stringify(result)) as Properties, stderrMessages);
  return { output: output === '' || output.endsWith('\n') ? output : `${output}\n`, stderrMessages };
}
