// Obsidian's excluded files: the `userIgnoreFilters` of app.json.
import { foldName } from '../core/paths.ts';
import { runWithTimeout } from '../core/timeout.ts';

const TIMEOUT_HINT =
  'A regular expression in Obsidian\'s "Excluded files" setting (userIgnoreFilters in app.json) takes too long on a path in this vault. Ask the owner to simplify or remove it.';

/** Returns a regular expression or a case-folded path prefix, or undefined if `filter` is an invalid expression. */
export function parseIgnoreFilter(filter: string): RegExp | string | undefined {
  if (!/^\/.+\/$/s.test(filter)) return foldName(filter);
  try {
    return new RegExp(filter.slice(1, -1), 'i');
  } catch {
    return undefined;
  }
}

/** Returns those of `paths` that one of `filters` excludes. Throws TIMEOUT if the expressions take too long. */
export function findExcludedPaths(filters: readonly string[], paths: readonly string[]): Set<string> {
  if (filters.length === 0 || paths.length === 0) return new Set();
  const patterns = filters.map(parseIgnoreFilter);
  const prefixes = patterns.filter((pattern) => typeof pattern === 'string');
  const expressions = patterns.filter((pattern) => pattern instanceof RegExp);
  const isExcluded = (path: string): boolean =>
    prefixes.some((prefix) => foldName(path).startsWith(prefix)) ||
    expressions.some((expression) => expression.test(path));
  const matchPaths = (): Set<string> => new Set(paths.filter(isExcluded));
  return expressions.length === 0 ? matchPaths() : runWithTimeout(TIMEOUT_HINT, matchPaths);
}
