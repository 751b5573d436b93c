// Finds links that resolve to a different heading of the same name after a draft, because a duplicate was inserted
// above the original or the original was removed.
import { quote, VaultError } from '../../core/errors.ts';
import { isInTrash, type VaultPath } from '../../core/paths.ts';
import { formatTargetWithSubpath } from '../../formats/link.ts';
import { buildShadowedSubpathTest, findAnchor } from '../../formats/markdown/anchors.ts';
import { Note } from '../../formats/note.ts';
import { getLinkKey, type LinkSummary } from '../../index/records/references.ts';
import type { FileWarning } from '../../query/warnings.ts';
import type { Draft, FileChange } from '../draft/draft.ts';
import { getRecordedReferences } from '../links/referring-files.ts';
import { getContentReferences } from './broken-links.ts';

/** True if the heading that `subpath` resolved to before the change still exists after it. */
function preservesHeading({ before, after }: FileChange, subpath: string | undefined): boolean {
  if (!(before instanceof Note && after instanceof Note)) return false;
  return after.getOffsetMap(before).mapForward(findAnchor(before, subpath) ?? -1) !== undefined;
}

function createShadowedHeadingError(source: VaultPath, link: LinkSummary): VaultError {
  return new VaultError(
    'AMBIGUOUS',
    `${quote(source)} links to ${quote(formatTargetWithSubpath(link))}, which would resolve to an earlier heading of the same name, and no link can distinguish the two. Rename one of them.`,
  );
}

/**
 * Returns one warning per file with a link whose heading was removed. Throws if the heading still exists, since that
 * means `updateLinks` could not retarget the link; an undo only warns.
 */
export async function findShadowedHeadingLinks(
  draft: Draft,
  changes: readonly FileChange[],
  isUndo: boolean,
): Promise<FileWarning[]> {
  const predicatesByOrigin = new Map<VaultPath, (subpath: string | undefined) => boolean>();
  for (const { origin, before, after } of changes) {
    const isDiverted =
      before instanceof Note && after instanceof Note ? buildShadowedSubpathTest(before, after) : undefined;
    if (origin !== undefined && isDiverted) predicatesByOrigin.set(origin, isDiverted);
    await draft.scheduler.yieldIfDue();
  }
  if (predicatesByOrigin.size === 0) return [];
  const snapshot = await draft.getBaseSnapshot();
  const changesByOrigin = new Map(changes.map((change) => [change.origin, change]));
  const referringPaths = snapshot
    .findReferencingFiles(new Set([...predicatesByOrigin.keys()].map(getLinkKey)))
    .map(({ path }) => path);
  const warnings: FileWarning[] = [];
  for (const origin of new Set([...predicatesByOrigin.keys(), ...referringPaths])) {
    const path = draft.getCurrentPath(origin) ?? origin;
    if (isInTrash(path)) continue;
    const references = getRecordedReferences(snapshot.getFile(origin));
    const textAfter = changesByOrigin.get(origin)?.after;
    // A link that the change rewrote or removed needs no warning.
    const remainingTargets = new Set(
      (textAfter ? getContentReferences(textAfter) : references).map(formatTargetWithSubpath),
    );
    const divertedLink = references.find((link) => {
      const targetPath =
        link.subpath && remainingTargets.has(formatTargetWithSubpath(link))
          ? snapshot.resolve(link, origin)
          : undefined;
      return targetPath !== undefined && predicatesByOrigin.get(targetPath)?.(link.subpath);
    });
    const targetChange = divertedLink && changesByOrigin.get(snapshot.resolve(divertedLink, origin));
    if (targetChange && !isUndo && preservesHeading(targetChange, divertedLink.subpath))
      throw createShadowedHeadingError(path, divertedLink);
    const reason =
      divertedLink &&
      `links to ${quote(formatTargetWithSubpath(divertedLink))}, which is now another heading of that name`;
    if (reason) warnings.push({ path, reason });
    await draft.scheduler.yieldIfDue();
  }
  return warnings;
}
