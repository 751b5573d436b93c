// Resolves the links of an earlier text as they resolved at its time, and follows their targets through later renames.
import { isInTrash, type VaultPath } from '../core/paths.ts';
import type { Link } from '../formats/link.ts';
import { PathIndex } from '../index/path-index.ts';
import { LinkResolver } from '../index/resolver.ts';
import type { Draft } from './draft/draft.ts';
import { mapToFormerPaths } from './file-history.ts';
import { followMerges, type ChangeRenames } from './merge-history.ts';

export interface HistoricalTarget {
  pathThen: VaultPath;
  /** Its path in the draft, which may be in the trash. */
  pathNow: VaultPath;
}

export type ResolveHistoricalLink = (link: Link, sourceThen: VaultPath) => HistoricalTarget | undefined;

/** Returns a resolver for the visible files as they were named before the changes in `oldestFirst`. */
export async function createHistoricalResolver(
  draft: Draft,
  oldestFirst: readonly ChangeRenames[],
): Promise<ResolveHistoricalLink> {
  const formerPaths = mapToFormerPaths(oldestFirst);
  const {
    files,
    resolver: { prefersRelativeUrls },
  } = await draft.getBaseSnapshot();
  const diskPaths = new Map<VaultPath, VaultPath>();
  for (const diskPath of [...[...formerPaths.keys()].filter(isInTrash), ...files.map(({ path }) => path)]) {
    const pathThen = formerPaths.has(diskPath) ? formerPaths.get(diskPath) : diskPath;
    if (!pathThen || isInTrash(pathThen) || draft.isHidden(pathThen)) continue;
    // Another program may have created a file at a former path. The renamed file was there first.
    if (diskPaths.has(pathThen) && pathThen === diskPath) continue;
    diskPaths.set(pathThen, followMerges(oldestFirst, diskPath));
    await draft.scheduler.yieldIfDue();
  }
  const resolver = new LinkResolver(new PathIndex(Array.from(diskPaths.keys(), (path) => ({ path }))), {
    prefersRelativeUrls,
  });
  return (link, sourceThen) => {
    const pathThen = resolver.resolveLink(link, sourceThen);
    const diskPath = pathThen && diskPaths.get(pathThen);
    return pathThen && diskPath ? { pathThen, pathNow: draft.getCurrentPath(diskPath) ?? diskPath } : undefined;
  };
}
