// Finds the links that a draft adds and that do not resolve at its end.
import { getOrCreate } from '../../core/collections.ts';
import { foldName, isInTrash, type VaultPath } from '../../core/paths.ts';
import { formatTargetWithSubpath, isTemplateLink, type Link } from '../../formats/link.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import { findAnchorOrSlug } from '../../formats/markdown/anchors.ts';
import { Note } from '../../formats/note.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { REFERENCES, type LinkSummary } from '../../index/records/references.ts';
import { hasAnchor } from '../../query/links.ts';
import type { Draft } from '../draft/draft.ts';

interface AddedLink {
  link: Link;
  source: VaultPath;
}

export interface UnresolvedLink {
  /** Includes the subpath only if the file exists. */
  target: string;
  sources: VaultPath[];
  /** Set if the file exists, but lacks the heading or block. */
  anchor?: { path: VaultPath; subpath: string };
}

/** The net change in the number of links, by target and subpath. */
class LinkCounter {
  readonly #counts = new Map<string, number>();

  add(links: readonly LinkSummary[], increment: number): void {
    for (const link of links) this.#counts.set(formatTargetWithSubpath(link), this.#getCount(link) + increment);
  }

  hasIncreased(link: LinkSummary): boolean {
    return this.#getCount(link) > 0;
  }

  #getCount(link: LinkSummary): number {
    return this.#counts.get(formatTargetWithSubpath(link)) ?? 0;
  }
}

/** Returns the links of `before` and of `after`. A body that both share is not scanned. */
function listComparedLinks(before: TextFile | undefined, after: TextFile): [readonly Link[], readonly Link[]] {
  if (before instanceof Note && after instanceof Note && after.hasSameBody(before))
    return [before.propertyLinks, after.propertyLinks];
  return [before instanceof LinkedFile ? before.links : [], after instanceof LinkedFile ? after.links : []];
}

/** A link that only moved between visible files, or that a repair rewrote, is not added. */
async function findAddedLinks(draft: Draft): Promise<AddedLink[]> {
  const vaultCounter = new LinkCounter();
  const candidates: AddedLink[] = [];
  const trashedOrigins: VaultPath[] = [];
  for (const { origin, path, before, after } of draft.getChanges()) {
    if (draft.isHidden(origin ?? path) || draft.isHidden(path)) continue;
    if (isInTrash(path) && origin !== undefined) trashedOrigins.push(origin);
    if (isInTrash(path) || after === undefined) continue;
    const [oldLinks, newLinks] = listComparedLinks(before, after);
    const fileCounter = new LinkCounter();
    for (const counter of [fileCounter, vaultCounter]) {
      counter.add(oldLinks, -1);
      counter.add(newLinks, 1);
    }
    for (const link of newLinks)
      if (fileCounter.hasIncreased(link) && !isTemplateLink(link)) candidates.push({ link, source: path });
    await draft.scheduler.yieldIfDue();
  }
  if (candidates.length === 0) return [];
  for (const { before, after } of draft.repairs) {
    if (draft.isHidden(after.path)) continue;
    const [oldLinks, newLinks] = listComparedLinks(before, after);
    vaultCounter.add(oldLinks, 1);
    vaultCounter.add(newLinks, -1);
    await draft.scheduler.yieldIfDue();
  }
  for (const origin of trashedOrigins)
    vaultCounter.add((await draft.getBaseSnapshot()).getFile(origin)?.record?.get(REFERENCES).links ?? [], -1);
  return candidates.filter(({ link }) => vaultCounter.hasIncreased(link));
}

/** True if the cached snapshot shows that every one of `addedLinks` resolves, which avoids a rescan. */
async function resolvesInCache(draft: Draft, addedLinks: readonly AddedLink[]): Promise<boolean> {
  if (draft.moved.length > 0 || addedLinks.some(({ link }) => link.subpath)) return false;
  const snapshot = await draft.getCachedBaseSnapshot();
  return addedLinks.every(({ link, source }) => snapshot.resolve(link, source) !== undefined);
}

/**
 * Returns each distinct target once, in text order. A link to a hidden file is unresolved, like one to a missing file.
 * A draft that adds no link takes no snapshot.
 */
export async function findUnresolvedAddedLinks(draft: Draft): Promise<UnresolvedLink[]> {
  const addedLinks = await findAddedLinks(draft);
  if (addedLinks.length === 0 || (await resolvesInCache(draft, addedLinks))) return [];
  const snapshot = await draft.snapshot();
  const unresolvedLinks = new Map<string, UnresolvedLink>();
  for (const { link, source } of addedLinks) {
    const { subpath = '' } = link;
    const path = snapshot.resolve(link, source);
    if (path !== undefined && hasAnchor(snapshot, path, subpath, findAnchorOrSlug)) continue;
    const target = path === undefined ? link.target : formatTargetWithSubpath(link);
    const anchor = path === undefined ? undefined : { path, subpath };
    const key = foldName(`${path ?? ''}|${target}`);
    getOrCreate(unresolvedLinks, key, (): UnresolvedLink => ({ target, sources: [], anchor })).sources.push(source);
  }
  return [...unresolvedLinks.values()];
}
