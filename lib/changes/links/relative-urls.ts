// Keeps a link working as a relative URL. Obsidian also finds a file by its name alone, but a browser, GitHub or a
// static site generator does not.
import {
  foldName,
  getFileKind,
  getParentPath,
  isReservedName,
  withoutExtension,
  type VaultPath,
} from '../../core/paths.ts';
import { getPageDirectory, joinRelativePath, toFilePath } from '../../formats/url-path.ts';
import type { LinkTarget } from '../../index/resolver.ts';
import type { Snapshot } from '../../index/snapshot.ts';

/** The paths of a link's file and of its target before a change. */
export interface LinkOrigin {
  source: VaultPath;
  target: VaultPath | undefined;
  /** True if only a URL reaches `target`, which may be a directory, a dot file or a path outside the vault. */
  isUrlOnly?: boolean;
}

/** How a link reached its target as a URL, and so how it must reach it after a change. */
export interface UrlRule {
  /** Returns the directory to which the link is relative, in the file at `source`. */
  getBaseDirectory: (source: VaultPath) => string;
  /** True if the link had the letter case of its target, which a web server requires. */
  isCaseSensitive: boolean;
}

const getRootDirectory = (): string => '';
const HTML_BASES = [getParentPath, getPageDirectory, getRootDirectory];

function requiresRelativeUrl(snapshot: Snapshot, { syntax }: LinkTarget): boolean {
  if (syntax === 'wiki' || syntax === 'path' || syntax === 'bare') return false;
  return syntax === 'module' || snapshot.resolver.prefersRelativeUrls || snapshot.linkFormat === 'relative';
}

/** True if the URL `target`, in the file at `source`, names `path`. It may omit a note's extension. */
function matchesUrl(rule: UrlRule, target: string, source: VaultPath, path: VaultPath): boolean {
  if (target === '') return source === path;
  if (target.startsWith('/')) return false;
  const getKey = (text: string): string => (rule.isCaseSensitive ? text.normalize() : foldName(text));
  const pathKeys = [path, getFileKind(path) === 'note' ? withoutExtension(path) : path].map(getKey);
  const directory = rule.getBaseDirectory(source);
  return [target, toFilePath(target)].some((url) => pathKeys.includes(getKey(joinRelativePath(directory, url))));
}

/** Returns undefined if `link` did not work as a URL, or need not go on doing so. */
export function findUrlRule(snapshot: Snapshot, link: LinkTarget, { source, target }: LinkOrigin): UrlRule | undefined {
  const isHtml = link.syntax === 'html';
  if (target === undefined || !(isHtml || requiresRelativeUrl(snapshot, link))) return undefined;
  return (isHtml ? HTML_BASES : [getParentPath])
    .flatMap((getBaseDirectory) => [true, false].map((isCaseSensitive) => ({ getBaseDirectory, isCaseSensitive })))
    .find((rule) => matchesUrl(rule, link.target, source, target));
}

/** True if `link`, in the file at `source`, reaches `path` by `rule`. */
export function satisfiesUrlRule(
  snapshot: Snapshot,
  rule: UrlRule,
  link: LinkTarget,
  source: VaultPath,
  path: VaultPath,
): boolean {
  if (matchesUrl(rule, link.target, source, path)) return true;
  // In a note at the root, a path from the root looks relative. Obsidian still finds it after that note has moved.
  const rootRule = { ...rule, getBaseDirectory: getRootDirectory };
  return !requiresRelativeUrl(snapshot, link) && matchesUrl(rootRule, link.target, source, path);
}

function collectDirectoryPaths({ directories }: Snapshot): Set<string> {
  return new Set(['', ...directories.map(({ path }) => path)]);
}

/** Returns what `link` reaches from `source`, as a link or else as a URL. Returns undefined if it reaches nothing. */
export function findLinkOrigin(
  snapshot: Snapshot,
  link: LinkTarget,
  source: VaultPath,
): (LinkOrigin & { target: VaultPath }) | undefined {
  const target = snapshot.resolve(link, source);
  if (target !== undefined) return { source, target };
  if (!requiresRelativeUrl(snapshot, link) || link.target.startsWith('/')) return undefined;
  const path = joinRelativePath(getParentPath(source), toFilePath(link.target)) as VaultPath;
  // The index has no dot files, nothing above the root, and no module by its name without an extension.
  const isUnverifiable = link.syntax === 'module' || path.split('/').some(isReservedName);
  const exists = snapshot.getFile(path) !== undefined || snapshot.derive(collectDirectoryPaths).has(path);
  return isUnverifiable || exists ? { source, target: path, isUrlOnly: true } : undefined;
}
