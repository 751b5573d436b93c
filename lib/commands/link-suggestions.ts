// Creates the suggester of a call, with the former names that the visible change records contain.
import { findFilesMovedFrom } from '../changes/file-history.ts';
import { followMerges, type ChangeRenames } from '../changes/merge-history.ts';
import { appendToGroup } from '../core/collections.ts';
import { isInTrash, type VaultPath } from '../core/paths.ts';
import { getLinkKey } from '../index/records/references.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { LinkSuggester, type FormerNameLookup } from '../query/suggestions/link-suggester.ts';
import { matchesLinkName } from '../view/lookup.ts';
import type { VaultView } from '../view/vault-view.ts';
import type { Context } from './command.ts';

function createFormerNameLookup(vault: VaultView, oldestFirst: readonly ChangeRenames[]): FormerNameLookup {
  const formerPathsByKey = new Map<string, VaultPath[]>();
  for (const step of oldestFirst.flatMap(({ steps }) => steps))
    for (const { path } of step.kind === 'rename' ? step.holds : [])
      if (!isInTrash(path) && !vault.visibility.isFormerPathHidden(path))
        appendToGroup(formerPathsByKey, getLinkKey(path), path);
  return (target) => {
    const name = target.replace(/^(?:\.{0,2}\/)+/, '');
    const formerPaths = new Set(formerPathsByKey.get(getLinkKey(name))?.filter((path) => matchesLinkName(path, name)));
    if (formerPaths.size === 0) return [];
    return findFilesMovedFrom(oldestFirst, (path) => formerPaths.has(path)).map((path) =>
      followMerges(oldestFirst, path),
    );
  };
}

/** `pendingChanges` are those of a draft, and `baseSnapshot` is then the vault without them. */
export async function createLinkSuggester(
  { vault, visibleHistory, now }: Context,
  pendingChanges: readonly ChangeRenames[] = [],
  baseSnapshot?: Snapshot,
): Promise<LinkSuggester> {
  const oldestFirst = [...visibleHistory.listChanges(now).changes.toReversed(), ...pendingChanges];
  const findByFormerName = createFormerNameLookup(vault, oldestFirst);
  return new LinkSuggester(await vault.snapshot(), findByFormerName, baseSnapshot);
}
