// Resolves the `from` argument of `obsidian_relink`, which may be any target that a link report lists.
import type { Draft } from '../../changes/draft/draft.ts';
import { hasUnresolvedTarget, type OldLinkTarget } from '../../changes/relink.ts';
import type { VaultPath } from '../../core/paths.ts';
import { resolveLinkSubject } from '../shared-queries.ts';

const RELATIVE_TARGET_PATTERN = /^\.{0,2}\//;

export async function resolveRelinkSource(vault: Draft, from: string): Promise<OldLinkTarget> {
  const { target = from, subpath } = vault.parseLinkArgument(from) ?? {};
  // A target such as `../Oak` is no vault path. It is only compared with the text of links, and never opened.
  const snapshots = RELATIVE_TARGET_PATTERN.test(target) ? [await vault.getBaseSnapshot(), await vault.snapshot()] : [];
  if (snapshots.some((snapshot) => hasUnresolvedTarget(snapshot, target)))
    return { path: target as VaultPath, subpath, exists: false, isTextOnly: true };
  const match = await vault.tryFind(from);
  const { path, exists } = await resolveLinkSubject(vault, match?.isDirectory ? `${from}.md` : from);
  return { path, subpath: match ? match.subpath : subpath, target, exists };
}
