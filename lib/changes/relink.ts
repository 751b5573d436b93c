import { quote, VaultError } from '../core/errors.ts';
import { foldName, getFileTitle, type VaultPath } from '../core/paths.ts';
import { formatDefaultLabel, type Link } from '../formats/link.ts';
import type { LinkedFile } from '../formats/linked-file.ts';
import { findAnchor, findAnchorOrSlug, getHeadingKey } from '../formats/markdown/anchors.ts';
import { Note } from '../formats/note.ts';
import { findRangeAt, type Range } from '../formats/splice.ts';
import { getPropertyAliases } from '../formats/yaml/frontmatter.ts';
import { PROPERTIES } from '../index/records/metadata.ts';
import type { LinkSummary } from '../index/records/references.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isNoteFile } from '../index/vault-file.ts';
import { getTargetKey } from '../query/link-reports.ts';
import { hasAnchor, buildFutureLinkTest } from '../query/links.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { describeWarnings, findUncheckedFiles, type FileWarning } from '../query/warnings.ts';
import type { Draft } from './draft/draft.ts';
import { RULES_NOTE_SKIPPED } from './draft/rules-note.ts';
import { findReferringFiles, getRecordedReferences, readFilesWithReference } from './links/referring-files.ts';
import type { LinkDestination, LinkUpdate, FileLinkUpdates } from './links/format-link.ts';
import type { Outcome } from './outcome.ts';

export interface OldLinkTarget extends LinkDestination {
  exists: boolean;
  /** The target as the caller wrote it, by default `path`. Unresolved links with this text match. */
  target?: string;
  /** True if `path` is no vault path, and matches only by its text. */
  isTextOnly?: boolean;
}

function formatLinkTarget({ path, subpath }: LinkDestination): string {
  return subpath === undefined ? path : `${path}#${subpath}`;
}

/**
 * Returns a predicate for links to `subpath`. If `subpath` resolves, every link to the same anchor matches; otherwise
 * links match by normalized text.
 */
async function createSubpathMatcher(
  draft: Draft,
  { path, subpath }: LinkDestination,
): Promise<(link: LinkSummary) => boolean> {
  // A link with an empty target refers to a position in its own note, not to the note, and does not match.
  if (subpath === undefined) return (link) => link.target !== '';
  const file = (await draft.snapshot()).getFile(path);
  const [note] = isNoteFile(file) ? await draft.readContents([file]) : [];
  const anchor = note && findAnchor(note, subpath);
  if (note && anchor !== undefined) return (link) => findAnchorOrSlug(note, link.subpath) === anchor;
  const getSubpathKey = (rawSubpath: string): string =>
    (rawSubpath.startsWith('^') ? '^' : '') + getHeadingKey(rawSubpath);
  return (link) => link.subpath !== undefined && getSubpathKey(link.subpath) === getSubpathKey(subpath);
}

type LinkPredicate = (link: LinkSummary, source: VaultPath) => boolean;

function createFileMatcher(snapshot: Snapshot, from: OldLinkTarget): LinkPredicate {
  const matchesMissingFile = buildFutureLinkTest(from.path);
  const targetKey = getTargetKey(from.target ?? from.path);
  return (link, source) => {
    const path = snapshot.resolve(link, source);
    if (path !== undefined) return from.exists && path === from.path;
    // A bare property value or an HTML path that resolves to no file may be plain text.
    const hasSameText = getTargetKey(link.target) === targetKey && link.syntax !== 'bare' && link.syntax !== 'html';
    return hasSameText || (!from.exists && !from.isTextOnly && matchesMissingFile(link, source));
  };
}

function hasMatchingLink(snapshot: Snapshot, path: VaultPath, isMatch: LinkPredicate): boolean {
  return [...findReferringFiles(snapshot, [path])].some((file) =>
    getRecordedReferences(file).some((link) => isMatch(link, file.path)),
  );
}

/** True if an unresolved link in a visible file has the text `target`. */
export function hasUnresolvedTarget(snapshot: Snapshot, target: string): boolean {
  const path = target as VaultPath;
  return hasMatchingLink(
    snapshot,
    path,
    createFileMatcher(snapshot, { path, subpath: undefined, exists: false, isTextOnly: true }),
  );
}

function getFoldedAliases(snapshot: Snapshot, path: VaultPath): Set<string> {
  return new Set(getPropertyAliases(snapshot.getFile(path)?.record?.get(PROPERTIES) ?? {}).map(foldName));
}

function getTableCells(file: LinkedFile): Range[] {
  return file instanceof Note && file.text.includes('|') ? file.scanTree().cells : [];
}

/** Returns the `|label` that preserves the displayed text of an unlabeled wikilink, or undefined for any other link. */
function buildPreservingLabel(file: LinkedFile, link: Link): string | undefined {
  const { syntax, label, embed, linkTargetEnd } = link;
  // A link in a base may have no brackets, and then cannot have a label.
  const hasBrackets = syntax === 'wiki' && /^\s*\]\]/.test(file.text.slice(linkTargetEnd, linkTargetEnd + 20));
  if (!hasBrackets || label !== undefined || embed) return undefined;
  const separator = findRangeAt(file.derive(getTableCells), linkTargetEnd) ? '\\|' : '|';
  return separator + formatDefaultLabel(link);
}

export async function planRelink(
  draft: Draft,
  from: OldLinkTarget,
  to: LinkDestination,
  keepsText: boolean,
): Promise<Outcome> {
  const snapshot = await draft.snapshot();
  if (!hasAnchor(snapshot, to.path, to.subpath))
    throw new VaultError(
      'NO_MATCH',
      `${quote(to.path)} has no heading or block ${quote(to.subpath ?? '')}. Read its metadata for their names.`,
    );
  const matchesSubpath = await createSubpathMatcher(draft, from);
  const createMatcher = (state: Snapshot): LinkPredicate => {
    const matchesFile = createFileMatcher(state, from);
    return (link, source) => matchesFile(link, source) && matchesSubpath(link);
  };
  const isMatch = createMatcher(snapshot);
  const aliases = getFoldedAliases(snapshot, to.path);
  const files: FileLinkUpdates[] = [];
  const skipped: FileWarning[] = [];
  for (const content of await readFilesWithReference(draft, findReferringFiles(snapshot, [from.path]), isMatch)) {
    const source = content.path;
    const linkUpdates = content.references.flatMap((link): LinkUpdate[] => {
      if (!isMatch(link, source)) return [];
      const target = snapshot.resolve(link, source);
      const subpath = to.subpath ?? (from.subpath === undefined ? link.subpath : undefined);
      const isAlias = target === undefined && aliases.has(foldName(link.target));
      const label = keepsText || isAlias ? buildPreservingLabel(content, link) : undefined;
      return [
        {
          link,
          label,
          keepsPrefix: target === undefined,
          destination: { path: to.path, subpath },
          previous: { source, target },
        },
      ];
    });
    if (linkUpdates.length > 0 && draft.isProtectedRulesNote(source))
      skipped.push({ path: source, reason: RULES_NOTE_SKIPPED });
    else if (linkUpdates.length > 0) files.push({ content, updates: linkUpdates });
    await draft.scheduler.yieldIfDue();
  }
  // `Oak` and `Trees/Oak` are two rows of a report, and an earlier step of a batch may have repaired both.
  const base = await draft.getBaseSnapshot();
  const wasRepaired = (): boolean => !from.exists && hasMatchingLink(base, from.path, createMatcher(base));
  if (files.length === 0 && skipped.length === 0 && !wasRepaired())
    throw new VaultError(
      'NO_MATCH',
      `No link resolves to ${quote(formatLinkTarget(from))}. obsidian_graph lists the unresolved and broken ones.`,
    );
  const uncheckedFiles = findUncheckedFiles(snapshot, [getFileTitle(from.path)], ['note', 'canvas', 'base']);
  return {
    summary: {
      kind: 'action',
      verb: 'point',
      object: `the links to ${formatLinkTarget(from)} at ${formatLinkTarget(to)}`,
    },
    subjects: [to.path],
    result: { warnings: omitIfEmpty(describeWarnings([...skipped, ...uncheckedFiles])) },
    linkUpdates: files,
    isRelink: true,
  };
}
