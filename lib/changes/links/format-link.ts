// Formats link text that resolves to a given file, heading or block.
import {
  getFileName,
  getParentPath,
  foldName,
  getFileKind,
  isWithin,
  withoutExtension,
  type VaultPath,
} from '../../core/paths.ts';
import { encodeLinkTarget, type Link } from '../../formats/link.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';
import { DendronNote } from '../../formats/plugins/dendron.ts';
import { escapeForQuoting } from '../../formats/quoted-string.ts';
import type { Edit } from '../../formats/splice.ts';
import { getQuery, getRelativePath } from '../../formats/url-path.ts';
import { resolveRelativePath, type LinkTarget } from '../../index/resolver.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { findUrlRule, satisfiesUrlRule, type LinkOrigin, type UrlRule } from './relative-urls.ts';

export interface LinkDestination {
  path: VaultPath;
  subpath: string | undefined;
}

/** A link and the destination that it must resolve to. */
export interface LinkUpdate {
  link: Link;
  destination: LinkDestination;
  /** A label to insert after a wikilink's target, including the leading `|`. */
  label?: string;
  /** True if the link's directory prefix stays where it leads to the destination, as when a typo is corrected. */
  keepsPrefix?: boolean;
  /** Used to detect whether the link was relative. */
  previous: LinkOrigin;
}

/** A file's current content in the draft, and the updates for its links that may need repair. */
export interface FileLinkUpdates {
  content: LinkedFile;
  updates: LinkUpdate[];
}

function wasRelative({ link, previous: { source, target } }: LinkUpdate): boolean {
  if (link.syntax === 'wiki' || link.target.startsWith('/') || target === undefined) return false;
  // A path in a property is relative to the vault root unless it starts with a dot.
  if (link.syntax === 'bare' && !link.target.startsWith('.')) return false;
  const joinedPath = foldName(resolveRelativePath(getParentPath(source), link.target));
  return link.target === '' || [target, withoutExtension(target)].some((path) => foldName(path) === joinedPath);
}

function shouldOmitExtension({ link, destination: { path } }: LinkUpdate): boolean {
  if (getFileKind(path) !== 'note') return false;
  if (link.syntax === 'wiki') return getFileKind(link.target) !== 'note' || /\.md$/i.test(path);
  return link.target !== '' && getFileKind(link.target) !== 'note';
}

function listRelativeForms({ target }: Link, directory: string, path: VaultPath): string[] {
  const relativePath = getRelativePath(directory, path);
  const dotRelativePath = /^\.\.(?:\/|$)/.test(relativePath) ? relativePath : `./${relativePath}`;
  return target.startsWith('./') || relativePath === '' ? [dotRelativePath] : [relativePath, dotRelativePath];
}

/** Returns the target texts that satisfy `rule`. They keep the link's query or trailing slash. */
function listUrlForms(rule: UrlRule, { link, destination: { path } }: LinkUpdate, source: VaultPath): string[] {
  const query = link.syntax === 'html' ? '' : getQuery(link.target);
  const oldPath = link.target.slice(0, link.target.length - query.length);
  const omitsExtension = getFileKind(path) === 'note' && oldPath !== '' && getFileKind(oldPath) !== 'note';
  const paths = omitsExtension ? [withoutExtension(path) as VaultPath, path] : [path];
  return paths
    .flatMap((formPath) => listRelativeForms(link, rule.getBaseDirectory(source), formPath))
    .filter((form) => link.syntax !== 'module' || /^\.\.?\//.test(form))
    .map((form) => (oldPath.endsWith('/') && !form.endsWith('/') ? `${form}/` : form) + query);
}

/** Returns the HTML path with only its named segments replaced, if they still start in the same directory. */
function listSameBaseForms({ link, destination: { path }, previous }: LinkUpdate): string[] {
  if (link.syntax !== 'html' || previous.target === undefined || !link.target.includes('/')) return [];
  const prefix = /^(?:\.{0,2}\/)*/.exec(link.target)?.[0] ?? '';
  const segmentCount = link.target.slice(prefix.length).split('/').length;
  const base = previous.target.split('/').slice(0, -segmentCount).join('/');
  return isWithin(path, base) ? [prefix + getRelativePath(base, path)] : [];
}

/** Returns the link's directory prefix with the destination's file name, if it has a prefix to keep. */
function listSamePrefixForms({ link, destination: { path }, keepsPrefix }: LinkUpdate): string[] {
  const prefix = link.target.slice(0, link.target.lastIndexOf('/') + 1);
  return keepsPrefix && prefix !== '' ? [prefix + getFileName(path)] : [];
}

/** Returns the candidate target texts for `update`: the preferred format first, then fallbacks. */
function listTargetForms(snapshot: Snapshot, update: LinkUpdate, source: VaultPath): string[] {
  const { link, destination } = update;
  const { path } = destination;
  if (link.syntax === 'path') return [path];
  const rule = findUrlRule(snapshot, link, update.previous);
  if (rule) return listUrlForms(rule, update, source);
  const relativeForms = listRelativeForms(link, getParentPath(source), path);
  const isNewUrl =
    snapshot.resolver.prefersRelativeUrls &&
    link.syntax !== 'wiki' &&
    link.syntax !== 'bare' &&
    update.previous.target === undefined &&
    !link.target.startsWith('/');
  let preferred: string[];
  // Obsidian's link format setting applies only to the syntaxes that Obsidian itself writes.
  const isPlainPath = link.syntax === 'html' || link.syntax === 'bare';
  const format = isPlainPath ? 'shortest' : snapshot.linkFormat;
  if (format === 'absolute') preferred = [path];
  else if (format === 'relative' || isNewUrl || wasRelative(update)) preferred = relativeForms;
  else if (link.syntax !== 'wiki' && link.target.startsWith('/')) preferred = [`/${path}`];
  else if (isPlainPath && link.target.includes('/')) preferred = [path];
  else preferred = snapshot.resolver.isUnique(getFileName(path)) ? [getFileName(path)] : [];
  const suffixes = [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1));
  const forms = [
    ...listSamePrefixForms(update),
    ...listSameBaseForms(update),
    ...preferred,
    path,
    ...relativeForms.slice(-1),
    ...suffixes,
  ];
  return shouldOmitExtension(update) ? forms.flatMap((form) => [withoutExtension(form), form]) : forms;
}

/**
 * True if `target`, written in place of the target of `link` in the file at `source`, reaches `path` in each way that
 * `link` reached its previous target.
 */
function reachesPath(
  snapshot: Snapshot,
  { link, previous }: { link: LinkTarget; previous: LinkOrigin },
  source: VaultPath,
  path: VaultPath,
  target: string = link.target,
): boolean {
  const newLink = { syntax: link.syntax, target };
  const rule = findUrlRule(snapshot, link, previous);
  if (rule && !satisfiesUrlRule(snapshot, rule, newLink, source, path)) return false;
  return (rule !== undefined && previous.isUrlOnly === true) || snapshot.resolve(newLink, source) === path;
}

/**
 * True if the link needs no new target to reach `path` from `source`. Obsidian looks up a canvas card by exact,
 * case-sensitive path.
 */
export function isTargetValid(
  snapshot: Snapshot,
  update: { link: LinkTarget; previous: LinkOrigin },
  source: VaultPath,
  path: VaultPath,
): boolean {
  return update.link.syntax === 'path' ? path === update.previous.target : reachesPath(snapshot, update, source, path);
}

/**
 * Yields, best first, the target texts that the link's syntax can express and that resolve to the destination from
 * `source`.
 */
export function* findValidTargets(
  snapshot: Snapshot,
  update: LinkUpdate,
  source: VaultPath,
  sourceText: string,
): Generator<string> {
  const { link, destination } = update;
  // A new URL must not be another file's name to Obsidian, which may open a directory that has no settings yet.
  const isAmbiguous = (target: string): boolean =>
    (link.syntax === 'markdown' || link.syntax === 'angle') &&
    !update.previous.isUrlOnly &&
    (snapshot.resolver.resolve(target, source) ?? destination.path) !== destination.path;
  for (const target of listTargetForms(snapshot, update, source)) {
    const isRepresentable = encodeLinkTarget(link, sourceText, target) !== undefined;
    if (isRepresentable && !isAmbiguous(target) && reachesPath(snapshot, update, source, destination.path, target))
      yield target;
  }
}

export function buildTargetEdit(text: string, link: Link, target: string): Edit {
  const formattedTarget = encodeLinkTarget(link, text.slice(link.start, link.end), target) ?? '';
  return { start: link.start, end: link.end, text: escapeForQuoting(link.quoting, formattedTarget) };
}

/** Returns the edit that sets the subpath of `link`, or undefined if its syntax cannot express `subpath`. */
export function buildSubpathEdit(text: string, link: Link, subpath: string | undefined): Edit | undefined {
  const subpathRange = link.subpathRange;
  const isCard = link.syntax === 'path';
  if (subpath === undefined)
    return subpathRange && { start: isCard ? subpathRange.start - 1 : link.end, end: subpathRange.end, text: '' };
  if (isCard && subpathRange === undefined) return undefined;
  const oldSubpath = subpathRange ? text.slice(subpathRange.start, subpathRange.end) : '';
  // Each segment is formatted like a target. The temporary `/` prefix keeps a colon from being read as a URL scheme.
  const segments = subpath
    .split('#')
    .map((segment) => encodeLinkTarget(link, oldSubpath, `/${segment}`)?.slice(1).replace(/^%5E/, '^'));
  if (segments.includes(undefined)) return undefined;
  const formattedSubpath = escapeForQuoting(link.quoting, segments.join('#'));
  return subpathRange
    ? { ...subpathRange, text: formattedSubpath }
    : { start: link.end, end: link.end, text: `#${formattedSubpath}` };
}

/** `label` starts with its separator. Dendron's label goes before the target. */
export function buildLabelEdit(file: LinkedFile, { start, linkTargetEnd, quoting }: Link, label: string): Edit {
  if (file instanceof DendronNote && start >= file.bodyStart) {
    const offset = file.text.lastIndexOf('[[', start) + 2;
    return { start: offset, end: offset, text: label.replace(/^(\\?\|)(.*)/s, '$2$1') };
  }
  return { start: linkTargetEnd, end: linkTargetEnd, text: escapeForQuoting(quoting, label) };
}
