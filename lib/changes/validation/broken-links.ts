// Finds the links that resolve to a file, heading or block before a draft, and no longer do after it.
import { appendToGroup, getOrCreate } from '../../core/collections.ts';
import { compareText, getFileName, isInTrash, type VaultPath } from '../../core/paths.ts';
import { formatTargetWithSubpath, type Link } from '../../formats/link.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import { findAnchorOrSlug } from '../../formats/markdown/anchors.ts';
import type { Heading } from '../../formats/markdown/block-types.ts';
import { findFootnotes } from '../../formats/markdown/definitions.ts';
import { Note } from '../../formats/note.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { LinkAddress } from '../../index/records/query-names.ts';
import { getLinkKey } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { hasAnchor } from '../../query/links.ts';
import type { Draft, FileChange } from '../draft/draft.ts';
import { getRecordedReferences } from '../links/referring-files.ts';
import { pairLinks, type LinkPair } from './link-pairs.ts';

export interface BrokenLink {
  path: VaultPath;
  line: number;
  target: string;
}

/** A link pair whose file is at `origin` on disk and at `path` in the draft. */
type LocatedLinkPair = { pair: LinkPair<LinkAddress>; origin: VaultPath; path: VaultPath };

/**
 * Returns every anchor that a subpath can name in `note`: block ids, footnote labels, and headings with their
 * ancestors.
 */
function listAnchors(note: Note): string[] {
  const anchors = [
    ...note.blockIds.map(({ id }) => `^${id}`),
    ...findFootnotes(note).definitions.map(({ label }) => `[^${label}]`),
  ];
  const parents: Heading[] = [];
  for (const heading of note.headings) {
    while ((parents.at(-1)?.level ?? 0) >= heading.level) parents.pop();
    parents.push(heading);
    anchors.push(parents.map(({ text }) => `#${text}`).join('\n'));
  }
  return anchors;
}

/** True if the change removes or renames a heading, block id or footnote. */
export function removesAnchor({ before, after }: FileChange): boolean {
  if (!(before instanceof Note && after instanceof Note) || after.hasSameBody(before)) return false;
  const remainingAnchors = new Set(listAnchors(after));
  return listAnchors(before).some((anchor) => !remainingAnchors.has(anchor));
}

/**
 * True if the change cannot affect a link: the body is unchanged and the frontmatter had no links. Avoids scanning the
 * body.
 */
function isLinkNeutral({ before, after }: FileChange): boolean {
  if (!(before instanceof Note && after instanceof Note)) return false;
  return after.hasSameBody(before) && before.propertyReferences.length === 0;
}

function isTargetChanged({ before, after }: LinkPair<LinkAddress>): boolean {
  return after === undefined || formatTargetWithSubpath(after) !== formatTargetWithSubpath(before);
}

export function getContentReferences(content: TextFile | undefined): readonly Link[] {
  return content instanceof LinkedFile ? content.references : [];
}

/**
 * Returns a predicate that is true for a link which resolved in `snapshotBefore` and has lost its target in
 * `snapshotAfter`.
 */
export function createBrokenLinkPredicate(
  draft: Draft,
  snapshotBefore: Snapshot,
  snapshotAfter: Snapshot,
): (link: LocatedLinkPair) => boolean {
  const targetsBySource = new Map<VaultPath, Set<string>>();
  function hasLinkTo(source: VaultPath, target: VaultPath, subpath: string | undefined): boolean {
    const collectTargets = (): Set<string> =>
      new Set(
        getRecordedReferences(snapshotAfter.getFile(source)).map(
          (link) => `${snapshotAfter.resolve(link, source)}#${link.subpath}`,
        ),
      );
    return getOrCreate(targetsBySource, source, collectTargets).has(`${target}#${subpath}`);
  }
  return ({ pair, origin, path }) => {
    const { before, after } = pair;
    const oldTarget = snapshotBefore.resolve(before, origin);
    if (oldTarget === undefined) return false;
    const newTarget = after && snapshotAfter.resolve(after, path);
    if (after === undefined || newTarget === undefined) return true;
    const successors = draft.getSuccessors(oldTarget);
    // A file that replaces a deleted file at the same path inherits its links.
    const isSameFile = successors.includes(newTarget) || (successors.some(isInTrash) && newTarget === oldTarget);
    // If two file names are swapped, their links are swapped too, and pairing by target text mismatches them.
    if (!isSameFile && pair.isRetyped)
      return !successors.some((successor) => hasLinkTo(path, successor, before.subpath));
    if (!isSameFile && !isTargetChanged(pair)) return true;
    const hadAnchor = hasAnchor(snapshotBefore, oldTarget, before.subpath, findAnchorOrSlug);
    return hadAnchor && !hasAnchor(snapshotAfter, newTarget, after.subpath, findAnchorOrSlug);
  };
}

/** Returns the link keys of the files whose incoming links may resolve differently after `changes`. */
async function findAffectedLinkKeys(draft: Draft, changes: readonly FileChange[]): Promise<Set<string>> {
  const paths: VaultPath[] = [];
  const createdPaths: VaultPath[] = [];
  for (const change of changes) {
    const { origin, path } = change;
    if (origin === undefined) createdPaths.push(path);
    else if (origin !== path || removesAnchor(change)) paths.push(origin, path);
    await draft.scheduler.yieldIfDue();
  }
  if (createdPaths.length > 0) {
    // A new file can capture links only from an existing file with the same name.
    const cachedSnapshot = await draft.getCachedBaseSnapshot();
    paths.push(...createdPaths.filter((path) => cachedSnapshot.findFilesByName(getFileName(path)).length > 0));
  }
  return new Set(paths.map(getLinkKey));
}

/** Pairs each link that moved with its text into another note with a link there that has the same target. */
function pairMovedLinks(
  draft: Draft,
  before: Snapshot,
  changes: readonly FileChange[],
  pairsByOrigin: ReadonlyMap<VaultPath, LinkPair[]>,
): LocatedLinkPair[] {
  const changesByPath = new Map(changes.map((change) => [change.path, change]));
  const addedLinksByPath = new Map<VaultPath, Map<string, Link[]>>();
  function groupAddedLinks(path: VaultPath): Map<string, Link[]> {
    const { origin, after } = changesByPath.get(path) ?? {};
    const existingLinks = new Set((origin && pairsByOrigin.get(origin))?.map((pair) => pair.after));
    const linksByTarget = new Map<string, Link[]>();
    for (const link of getContentReferences(after).toReversed())
      if (!existingLinks.has(link)) appendToGroup(linksByTarget, formatTargetWithSubpath(link), link);
    return linksByTarget;
  }
  return changes.flatMap(({ origin, path: currentPath, before: textBefore }) => {
    const file = origin && before.getFile(origin);
    if (origin === undefined || file === undefined) return [];
    const mergeTargets = draft.getSuccessors(origin).filter((path) => path !== currentPath && !isInTrash(path));
    if (mergeTargets.length === 0) return [];
    // The offsets in `pairsByOrigin` are those of `textBefore`, which can be newer than the record.
    const references = textBefore ? getContentReferences(textBefore) : getRecordedReferences(file);
    const remainingOffsets = new Set(
      isInTrash(currentPath) ? [] : pairsByOrigin.get(origin)?.map((pair) => pair.before.start),
    );
    return mergeTargets.flatMap((path) =>
      references.flatMap((link) => {
        if (remainingOffsets.has(link.start)) return [];
        const linksByTarget = getOrCreate(addedLinksByPath, path, () => groupAddedLinks(path));
        const after = linksByTarget.get(formatTargetWithSubpath(link))?.pop();
        return after ? { pair: { before: link, after, line: after.line }, origin, path } : [];
      }),
    );
  });
}

/**
 * Returns the links that `changes` break, sorted by path and line. Checks unchanged files only if a link was partly
 * edited, or a file, heading or block was removed or shadowed.
 */
export async function findBrokenLinks(draft: Draft, changes: readonly FileChange[]): Promise<BrokenLink[]> {
  const keys = await findAffectedLinkKeys(draft, changes);
  const pairsByOrigin = new Map<VaultPath, LinkPair[]>();
  async function pairChangedLinks(selectedChanges: readonly FileChange[]): Promise<void> {
    for (const { origin, before, after } of selectedChanges) {
      if (origin !== undefined && before instanceof LinkedFile && after instanceof LinkedFile)
        pairsByOrigin.set(origin, pairLinks(before, after));
      await draft.scheduler.yieldIfDue();
    }
  }
  await pairChangedLinks(changes.filter((change) => !isLinkNeutral(change)));
  if (keys.size === 0 && ![...pairsByOrigin.values()].some((pairs) => pairs.some(isTargetChanged))) return [];
  await pairChangedLinks(changes.filter(isLinkNeutral));
  const before = await draft.getBaseSnapshot();
  const isBroken = createBrokenLinkPredicate(draft, before, await draft.snapshot());
  const referringPaths = keys.size > 0 ? before.findReferencingFiles(keys).map(({ path }) => path) : [];
  const brokenLinks: BrokenLink[] = [];
  for (const origin of new Set([...changes.flatMap((change) => change.origin ?? []), ...referringPaths])) {
    const file = before.getFile(origin);
    const path = draft.getCurrentPath(origin) ?? origin;
    if (file?.record === undefined || isInTrash(path)) continue;
    const pairs =
      pairsByOrigin.get(origin) ??
      getRecordedReferences(file).map((link) => ({ before: link, after: link, line: link.line }));
    for (const pair of pairs) {
      const { target } = pair.before;
      const isAffected = path !== origin || target === '' || isTargetChanged(pair) || keys.has(getLinkKey(target));
      if (isAffected && isBroken({ pair, origin, path }))
        brokenLinks.push({ path, line: pair.line, target: formatTargetWithSubpath(pair.after ?? pair.before) });
    }
    await draft.scheduler.yieldIfDue();
  }
  for (const { pair, origin, path } of pairMovedLinks(draft, before, changes, pairsByOrigin))
    if (isBroken({ pair, origin, path }))
      brokenLinks.push({ path, line: pair.line, target: formatTargetWithSubpath(pair.before) });
  return brokenLinks.sort((first, second) => compareText(first.path, second.path) || first.line - second.line);
}
