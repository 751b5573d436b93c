// Repairs links after a revert that preserves later edits, so that they resolve in the vault's current state.
import { getOrCreate } from '../../core/collections.ts';
import { quoteAll } from '../../core/errors.ts';
import { isInTrash, type VaultPath } from '../../core/paths.ts';
import type { OffsetMap } from '../../formats/offset-map.ts';
import { formatTargetWithSubpath, type Link } from '../../formats/link.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import { findAnchorOrSlug, buildSubpath, hasSubpath } from '../../formats/markdown/anchors.ts';
import { Note } from '../../formats/note.ts';
import { getLinkKey } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isLinkingFile, isNoteFile } from '../../index/vault-file.ts';
import type { FileWarning } from '../../query/warnings.ts';
import { pairLinks } from '../validation/link-pairs.ts';
import type { Draft } from '../draft/draft.ts';
import { LinkRepairer } from '../links/repair.ts';
import type { LinkDestination, LinkUpdate, FileLinkUpdates } from '../links/format-link.ts';

/** All paths are disk paths. */
export interface RevertLinkContext {
  /** The vault before the revert, including hidden files. */
  snapshot: Snapshot;
  /** By link key, the files that had that name at the time of the change or at any time since. */
  pathsByFormerKey: ReadonlyMap<string, VaultPath[]>;
  /** The files in which the change only repaired links. */
  repairedPaths: ReadonlySet<VaultPath>;
  isEdited: (path: VaultPath) => boolean;
}

/** A link after the revert. `oldLink` is the same link before it, if it existed. */
interface LinkChoice {
  link: Link;
  oldLink: Link | undefined;
  /** Its possible destinations, most likely first. */
  candidates: LinkDestination[];
  /** Where a link without `oldLink` resolves now. */
  restoredTarget: LinkDestination | undefined;
}

/** Returns a test for whether one of `destinations` exists. It reads texts, since a hidden record has no anchors. */
async function createExistenceTest(
  draft: Draft,
  snapshot: Snapshot,
  destinations: readonly LinkDestination[],
): Promise<(destination: LinkDestination) => boolean> {
  const anchorPaths = new Set(destinations.filter(({ subpath }) => subpath).map(({ path }) => path));
  const notes = await draft.readContents([...anchorPaths].map((path) => snapshot.getFile(path)).filter(isNoteFile));
  const notesByPath = new Map(notes.map((note) => [note.path, note]));
  return ({ path, subpath }) => {
    const note = notesByPath.get(path);
    return note && subpath ? hasSubpath(note, subpath, findAnchorOrSlug) : snapshot.getFile(path) !== undefined;
  };
}

/**
 * Retargets the links that the revert affects. A link that has no target is returned as a warning, or is found
 * later by `findBrokenLinks`.
 */
export async function repairRevertedLinks(
  draft: Draft,
  { snapshot, pathsByFormerKey, repairedPaths, isEdited }: RevertLinkContext,
): Promise<FileWarning[]> {
  const currentSnapshot = (await draft.snapshot()).withHidden;
  const getCurrentPath = (origin: VaultPath): VaultPath => draft.getCurrentPath(origin) ?? origin;
  const getCandidatePaths = ({ target }: Link): VaultPath[] =>
    (pathsByFormerKey.get(getLinkKey(target)) ?? []).map(getCurrentPath);
  const offsetMaps = new Map<VaultPath, OffsetMap>();
  const changedOrigins = draft.getChanges().flatMap(({ origin }) => origin ?? []);
  const referringPaths = snapshot
    .findReferencingFiles([...changedOrigins, ...changedOrigins.map(getCurrentPath)])
    .map(({ path }) => path);
  const origins = [...new Set([...changedOrigins, ...referringPaths])];
  const files = origins.flatMap((origin) => currentSnapshot.getFile(getCurrentPath(origin)) ?? []);
  const contents = await draft.readContents(files.filter(isLinkingFile));
  const contentsByPath = new Map(contents.map((content) => [content.path, content]));

  /** Returns the current location of the file, heading or block that `origin` and `subpath` named before the revert. */
  function mapTarget(origin: VaultPath, subpath: string | undefined): LinkDestination {
    const path = getCurrentPath(origin);
    const [note, revertedNote] = [draft.getInitialText(path), contentsByPath.get(path)];
    if (!subpath || !(note instanceof Note && revertedNote instanceof Note)) return { path, subpath };
    const offsetMap = getOrCreate(offsetMaps, path, () => revertedNote.getOffsetMap(note));
    const offset = offsetMap.mapForward(findAnchorOrSlug(note, subpath) ?? -1);
    return {
      path,
      subpath: (offset !== undefined && buildSubpath(revertedNote, offset, { note, subpath })) || subpath,
    };
  }

  /**
   * Returns the possible targets of `link`, most likely first. `oldLink` is the same link before the revert, if it
   * existed.
   */
  function listCandidateTargets(link: Link, oldLink: Link | undefined, origin: VaultPath): LinkDestination[] {
    const toTarget = (path: VaultPath): LinkDestination => ({ path, subpath: link.subpath });
    const newTarget = currentSnapshot.resolve(link, getCurrentPath(origin));
    const oldTarget = oldLink && snapshot.resolve(oldLink, origin);
    const candidatePaths = getCandidatePaths(link);
    const isUnchanged = oldLink !== undefined && formatTargetWithSubpath(oldLink) === formatTargetWithSubpath(link);
    if (isUnchanged) return oldTarget && isEdited(origin) ? [mapTarget(oldTarget, link.subpath)] : [];
    if (!oldTarget || !repairedPaths.has(origin))
      return !newTarget && candidatePaths.length === 1 ? candidatePaths.map(toTarget) : [];
    const movedTarget = getCurrentPath(oldTarget);
    const likelyPaths = [newTarget, movedTarget].filter(
      (path) => path !== undefined && candidatePaths.includes(path),
    ) as VaultPath[];
    const paths =
      newTarget === movedTarget
        ? [movedTarget]
        : [...likelyPaths, ...(getLinkKey(movedTarget) === getLinkKey(link.target) ? [movedTarget] : candidatePaths)];
    return [...paths.map(toTarget), mapTarget(oldTarget, oldLink.subpath)];
  }

  const fileChoices: { origin: VaultPath; content: LinkedFile; choices: LinkChoice[] }[] = [];
  for (const origin of origins) {
    const path = getCurrentPath(origin);
    const [content, initialText] = [contentsByPath.get(path), draft.getInitialText(path)];
    if (!(content instanceof LinkedFile)) continue;
    const pairs = initialText instanceof LinkedFile ? pairLinks(initialText, content) : undefined;
    const oldLinks = pairs && new Map(pairs.map(({ before, after }) => [after, before]));
    const choices = content.references.map((link): LinkChoice => {
      const oldLink = oldLinks ? oldLinks.get(link) : isInTrash(origin) ? undefined : link;
      const restoredPath = oldLink ? undefined : currentSnapshot.resolve(link, path);
      const restoredTarget = restoredPath && { path: restoredPath, subpath: link.subpath };
      return { link, oldLink, candidates: listCandidateTargets(link, oldLink, origin), restoredTarget };
    });
    fileChoices.push({ origin, content, choices });
    await draft.scheduler.yieldIfDue();
  }
  const destinations = fileChoices
    .flatMap(({ choices }) => choices)
    .flatMap(({ candidates, restoredTarget }) => (restoredTarget ? [...candidates, restoredTarget] : candidates));
  const isExistingTarget = await createExistenceTest(draft, currentSnapshot, destinations);

  const fileUpdates: FileLinkUpdates[] = [];
  const warnings: FileWarning[] = [];
  for (const { origin, content, choices } of fileChoices) {
    const { path } = content;
    const updates: LinkUpdate[] = [];
    const danglingTargets: string[] = [];
    for (const { link, oldLink, candidates, restoredTarget } of choices) {
      const destination = candidates.find(isExistingTarget);
      if (destination)
        updates.push({
          link,
          destination,
          previous: { source: origin, target: oldLink && snapshot.resolve(oldLink, origin) },
        });
      else if (!oldLink && !(restoredTarget && isExistingTarget(restoredTarget)))
        danglingTargets.push(formatTargetWithSubpath(link));
    }
    fileUpdates.push({ content, updates });
    if (danglingTargets.length > 0 && !draft.isHidden(path))
      warnings.push({ path, reason: `has restored links that do not resolve: ${quoteAll(danglingTargets)}` });
    await draft.scheduler.yieldIfDue();
  }
  // Heading links are retargeted above. Discard the edits, or `updateLinks` would retarget the reverted links again.
  draft.takeEdits();
  await new LinkRepairer().repair(draft, fileUpdates);
  return warnings;
}
