// Repairs the settings that select files by a path prefix or pattern. They must select the same files after a rename.
import { foldName, getParentPath } from '../../core/paths.ts';
import { escapeRegExp } from '../../core/regexp.ts';
import {
  buildCopyEdit,
  buildStringEdit,
  getNodeString,
  getParentObject,
  type JsonNode,
} from '../../formats/json-tree.ts';
import type { PathRename } from '../../formats/renames.ts';
import type { Edit } from '../../formats/splice.ts';
import { findExcludedPaths, parseIgnoreFilter } from '../../obsidian-config/exclusions.ts';
import { getMovedPath, renamePathSetting, splitPathSetting, type RepairContext } from './repair-context.ts';

/** In a regular expression, one path segment of literal text, and a slash that is not optional. */
const LITERAL_SEGMENT = /^((?:[^\\^$.*+?()[\]{}|/]|\\[^A-Za-z\d/])+)\\?\/(?![*?{])/;

/** True if `prefix` matches a file or directory other than `path` and its contents. */
function matchesOtherPath({ snapshot }: RepairContext, prefix: string, path: string): boolean {
  const [foldedPrefix, foldedDirectory] = [foldName(prefix), foldName(`${path}/`)];
  return [...snapshot.files, ...snapshot.directories]
    .map((entry) => foldName(`${entry.path}/`))
    .some((foldedPath) => foldedPath.startsWith(foldedPrefix) && !foldedPath.startsWith(foldedDirectory));
}

/** Returns the edit that replaces the string `node`, or with `keepsOldValue` adds a copy of `item`, which contains it. */
function buildFilterEdit(
  { content }: RepairContext,
  { item, node, keepsOldValue }: { item: JsonNode; node: JsonNode; keepsOldValue: boolean },
  newValue: string,
): Edit {
  const edit = buildStringEdit(node, newValue);
  return keepsOldValue ? buildCopyEdit(content.text, item, [edit]) : edit;
}

/** The prefix `Mail` also covers `Mailbox`, so it stays in its list if such a path is left. */
export function repairPathPrefix(node: JsonNode, context: RepairContext): Edit[] {
  const value = getNodeString(node) ?? '';
  const newValue = renamePathSetting(value, (path) => getMovedPath(context, path));
  if (newValue === undefined) return [];
  const keepsOldValue = matchesOtherPath(context, splitPathSetting(value).path, splitPathSetting(newValue).path);
  return [buildFilterEdit(context, { item: getParentObject(node) ?? node, node, keepsOldValue }, newValue)];
}

/** Returns the new value of the excluded-files entry `filter`, if it is a moved path. */
function getMovedFilter(context: RepairContext, filter: string): string | undefined {
  if (typeof parseIgnoreFilter(filter) !== 'string' || filter.startsWith('/')) return undefined;
  const newFilter = renamePathSetting(filter, (path) => getMovedPath(context, path));
  if (newFilter === undefined || newFilter.endsWith('/')) return newFilter;
  const isDirectory = context.snapshot.directories.some(({ path }) => path === newFilter);
  return isDirectory && matchesOtherPath(context, newFilter, newFilter) ? `${newFilter}/` : newFilter;
}

/** True if `filters` exclude the moved directory itself. One that leaves an excluded parent is no longer excluded. */
function isExcludedByName(filters: readonly string[], { from, isDirectory }: PathRename): boolean {
  if (!isDirectory) return false;
  const [directory, parent] = [`${from}/`, `${getParentPath(from)}/`];
  const excludedPaths = findExcludedPaths(filters, [directory, parent]);
  return excludedPaths.has(directory) && (parent === '/' || !excludedPaths.has(parent));
}

export function repairExclusions(list: JsonNode, context: RepairContext): Edit[] {
  const nodes = (list.type === 'array' ? (list.children ?? []) : []).filter((node) => getNodeString(node)?.trim());
  const filters = nodes.map((node) => (getNodeString(node) ?? '').trim());
  const newFilters = [...filters];
  const edits: Edit[] = [];
  for (const [index, node] of nodes.entries()) {
    const filter = filters[index] as string;
    const newFilter = getMovedFilter(context, filter);
    if (newFilter === undefined) continue;
    const keepsOldValue = !filter.endsWith('/') && matchesOtherPath(context, filter, splitPathSetting(newFilter).path);
    edits.push(buildFilterEdit(context, { item: node, node, keepsOldValue }, newFilter));
    newFilters.splice(keepsOldValue ? newFilters.length : index, 1, newFilter);
  }
  // A regular expression or a partial name cannot be rewritten, so the directory gets an entry of its own.
  const [node] = nodes;
  for (const move of context.moves) {
    const newFilter = `${move.to}/`;
    if (node && isExcludedByName(filters, move) && findExcludedPaths(newFilters, [newFilter]).size === 0)
      edits.push(buildFilterEdit(context, { item: node, node, keepsOldValue: true }, newFilter));
  }
  return edits;
}

/** Splits the regular expression `pattern` after each directory of its literal start. */
function* iterateLiteralDirectories(pattern: string): Generator<{ directory: string; remainder: string }> {
  const segments: string[] = [];
  let remainder = pattern.replace(/^\^/, '');
  for (let match = LITERAL_SEGMENT.exec(remainder); match; match = LITERAL_SEGMENT.exec(remainder)) {
    segments.push((match[1] ?? '').replace(/\\(.)/g, '$1'));
    yield { directory: segments.join('/'), remainder: remainder.slice(match[1]?.length) };
    remainder = remainder.slice(match[0].length);
  }
}

/** Repairs a regular expression that starts with a moved directory. The result is anchored, to match no new path. */
export function repairPathPattern(node: JsonNode, { moves, snapshot }: RepairContext): Edit[] {
  const pattern = getNodeString(node) ?? '';
  for (const { directory, remainder } of [...iterateLiteralDirectories(pattern)].reverse()) {
    const move = moves.find(({ from, isDirectory }) => isDirectory && from.normalize() === directory.normalize());
    if (move === undefined) continue;
    const newPattern = `^${escapeRegExp(move.to)}${remainder}`;
    const matchesElsewhere =
      !pattern.startsWith('^') && snapshot.directories.some(({ path }) => path.endsWith(directory) && path !== move.to);
    return [buildStringEdit(node, matchesElsewhere ? `${newPattern}|${pattern}` : newPattern)];
  }
  return [];
}
