// Formats query results as Markdown.
import { isDeepStrictEqual } from 'node:util';
import { isMapping } from '../../core/json.ts';
import type { Base } from '../../formats/base.ts';
import { getOwnProperty } from '../../formats/yaml/document.ts';
import type { ListItemSummary } from '../../index/records/list-items.ts';
import type { BasePage } from '../bases/query.ts';
import type { DataviewResult, MatchedTask } from '../dataview/query.ts';
import type { Page } from '../../view/pagination.ts';
import { truncateTaskText, type RecordedTask } from '../tasks.ts';
import { formatCell, truncateWithEllipsis } from '../values/cells.ts';

export const MAX_RENDERED_ROW_COUNT = 100;
/** The maximum length of a task, including its nested items. */
const MAX_TASK_LENGTH = 4000;

/** Escapes the pipes and line breaks of `text`, so that it stays in one table cell. */
export function escapeTableCell(text: string): string {
  return text.trim().replace(/\\?\|/g, '\\|').replaceAll('\n', '<br>');
}

function formatTableLines(headers: readonly string[], rows: readonly unknown[][]): string[] {
  const formatRow = (cells: readonly unknown[]): string =>
    `| ${cells.map((cell) => escapeTableCell(formatCell(cell))).join(' | ')} |`;
  return [headers, headers.map(() => '---'), ...rows].map(formatRow);
}

function formatBullet(text: string, indent: string = ''): string {
  return `${indent}- ${text.trimEnd().replaceAll('\n', `\n${indent}  `)}`;
}

function formatListLines([first, ...rest]: readonly unknown[]): string[] {
  const [value] = rest;
  if (!Array.isArray(value)) return [formatBullet([first, ...rest].map(formatCell).join(': '))];
  return [formatBullet(`${formatCell(first)}:`), ...value.map((item) => formatBullet(formatCell(item), '  '))];
}

function joinResultLines(lines: readonly string[], displayedCount: number, total: number): string {
  if (total === 0) return '_No results._';
  const text = lines.join('\n');
  return displayedCount < total
    ? `${text}\n\n_Cut: ${displayedCount} of ${total} rows are shown. Run the query for the rest._`
    : text;
}

function formatPage(lines: readonly string[], { items, total }: Page<object>, isClipped: boolean): string {
  const text = joinResultLines(lines, items.length, total);
  return isClipped ? `${text}\n\n_Cut: long values are shortened._` : text;
}

function insertGroupHeadings(entries: readonly { group: string | undefined; text: string }[]): string[] {
  return entries.flatMap(({ group, text }, index) => {
    if (group === undefined || group === entries[index - 1]?.group) return text;
    return [...(index > 0 ? [''] : []), `**${group}**`, text];
  });
}

/** Formats `item` and its descendants, truncated at about `maxLength` characters. */
function formatItemTree(item: ListItemSummary, indent: string, maxLength: number, sourceSuffix: string = ''): string {
  const firstLine = truncateWithEllipsis(item.text, maxLength);
  let text = formatBullet(`${item.task ? `[${item.task.mark}] ` : ''}${firstLine}${sourceSuffix}`, indent);
  for (const child of item.children) {
    if (text.length >= maxLength) return `${text}\n${indent}  - _Cut._`;
    text += `\n${formatItemTree(child, `${indent}  `, maxLength - text.length)}`;
  }
  return text;
}

/** Dataview displays a task with its nested items, so a matching nested task is not listed again. */
function formatDataviewTasks(tasks: readonly MatchedTask[]): string {
  const itemsByGroup = new Map<string | undefined, Set<ListItemSummary>>();
  for (const { group, item } of tasks)
    itemsByGroup.set(group, (itemsByGroup.get(group) ?? new Set<ListItemSummary>()).add(item));
  const outermost = tasks.filter(({ group, item }) => {
    for (let ancestor = item.parent; ancestor; ancestor = ancestor.parent)
      if (itemsByGroup.get(group)?.has(ancestor)) return false;
    return true;
  });
  const entries = outermost.slice(0, MAX_RENDERED_ROW_COUNT).map(({ path, item, group }) => {
    const link = `[[${path}]]`;
    return { group, text: formatItemTree(item, '', MAX_TASK_LENGTH, group?.includes(link) ? '' : ` (${link})`) };
  });
  return joinResultLines(insertGroupHeadings(entries), entries.length, outermost.length);
}

export function formatDataviewResult(result: DataviewResult): string {
  if (result.kind === 'task') return formatDataviewTasks(result.tasks);
  const { kind, headers, page } = result;
  const lines = kind === 'list' ? page.items.flatMap(formatListLines) : formatTableLines(headers, page.items);
  return formatPage(lines, page, page.clipped === true);
}

export function formatTasksResult(tasks: readonly (RecordedTask & { group?: string })[]): string {
  const entries = tasks.slice(0, MAX_RENDERED_ROW_COUNT).map(({ path, task, group }) => ({
    group,
    text: formatBullet(`[${task.mark}] ${truncateTaskText(task.text)} ([[${path}]])`),
  }));
  return joinResultLines(insertGroupHeadings(entries), entries.length, tasks.length);
}

export function formatSearchResult({ best, total }: { best: readonly { path: string }[]; total: number }): string {
  const lines = best.map(({ path }) => formatBullet(`[[${path}]]`));
  return joinResultLines(lines, lines.length, total);
}

function getDisplayName({ definition: { properties } }: Base, id: string): string {
  const settings = isMapping(properties)
    ? (getOwnProperty(properties, id) ?? getOwnProperty(properties, `note.${id}`))
    : undefined;
  const name = isMapping(settings) ? settings.displayName : undefined;
  return typeof name === 'string' ? name : id.replace(/^(?:note|formula)\./, '');
}

/** Formats `page` as one table per group. As in Obsidian, `file.name` becomes a link to the file. */
export function formatBaseResult(base: Base, page: BasePage): string {
  const ids = Object.keys(page.items[0]?.values ?? {});
  const headers = ids.map((id) => getDisplayName(base, id));
  const groups: { group: unknown; rows: unknown[][] }[] = [];
  for (const { path, values, group } of page.items) {
    if (groups.length === 0 || !isDeepStrictEqual(groups.at(-1)?.group, group)) groups.push({ group, rows: [] });
    groups.at(-1)?.rows.push(ids.map((id) => (id === 'file.name' ? `[[${path}]]` : values[id])));
  }
  const lines = groups.flatMap(({ group, rows }, index) => {
    const title =
      group === undefined ? [] : [`**${escapeTableCell(group === null ? '' : formatCell(group)) || 'None'}**`, ''];
    return [...(index > 0 ? [''] : []), ...title, ...formatTableLines(headers, rows)];
  });
  const isClipped = page.items.some((row) => 'clipped' in row);
  return formatPage(lines, page, isClipped);
}
