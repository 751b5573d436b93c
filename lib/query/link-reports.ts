// Vault-wide link reports: the link graph, and links to missing files, headings and blocks.
import { appendToGroup, getOrCreate } from '../core/collections.ts';
import { compareText, foldName, isWithin, type VaultPath } from '../core/paths.ts';
import { formatTargetWithSubpath, isTemplateLink } from '../formats/link.ts';
import { REFERENCES } from '../index/records/references.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isLinkingFile, type RecordedFile } from '../index/vault-file.ts';
import { Graph } from './graph.ts';
import { hasAnchor } from './links.ts';
import { listNotes } from '../view/listing.ts';

export interface UnresolvedTarget {
  target: string;
  count: number;
  /** The first `MAX_SOURCE_COUNT` files that contain such a link. */
  sources: VaultPath[];
}

interface AnchorLink {
  targetPath: VaultPath;
  subpath: string;
  row: { path: VaultPath; line: number; target: string };
}

const MAX_SOURCE_COUNT = 20;

function listReportedFiles(snapshot: Snapshot, directory: VaultPath): RecordedFile[] {
  return snapshot.files.filter(isLinkingFile).filter(({ path, excluded }) => !excluded && isWithin(path, directory));
}

/** Builds the graph of the notes under `directory` and the links among them. An unreadable note is still a node. */
export function buildNoteGraph(snapshot: Snapshot, directory: VaultPath): Graph<VaultPath> {
  const paths = listNotes(snapshot, directory)
    .filter((file) => !file.excluded)
    .map((file) => file.path);
  return new Graph(paths, (path) => {
    const links = snapshot.getFile(path)?.record?.get(REFERENCES).links ?? [];
    return links.map((link) => snapshot.resolve(link, path));
  });
}

/** Returns the key under which the spellings of one link target share a row. */
export function getTargetKey(target: string): string {
  return foldName(target).replace(/\.md$/, '');
}

/** Returns the link targets that resolve to no file, most frequent first. */
export function findUnresolvedTargets(snapshot: Snapshot, directory: VaultPath): UnresolvedTarget[] {
  const targets = new Map<string, UnresolvedTarget>();
  for (const { path, record } of listReportedFiles(snapshot, directory)) {
    for (const link of record.get(REFERENCES).links) {
      if (snapshot.resolve(link, path) !== undefined || isTemplateLink(link)) continue;
      const key = getTargetKey(link.target);
      const entry = getOrCreate(targets, key, (): UnresolvedTarget => ({ target: link.target, count: 0, sources: [] }));
      entry.count++;
      if (entry.sources.length < MAX_SOURCE_COUNT && entry.sources.at(-1) !== path) entry.sources.push(path);
    }
  }
  return [...targets.values()].sort(
    (first, second) => second.count - first.count || compareText(first.target, second.target),
  );
}

/** Returns the links whose file exists but lacks the heading, block or footnote, in path and text order. */
export function findBrokenAnchors(snapshot: Snapshot, directory: VaultPath): AnchorLink[] {
  const brokenLinks = new Set<AnchorLink>();
  const linksByTarget = new Map<VaultPath, AnchorLink[]>();
  for (const { path, record } of listReportedFiles(snapshot, directory)) {
    for (const link of record.get(REFERENCES).links) {
      const { subpath, line } = link;
      const targetPath = subpath && snapshot.resolve(link, path);
      if (!targetPath || isTemplateLink(link)) continue;
      const anchorLink = { targetPath, subpath, row: { path, line, target: formatTargetWithSubpath(link) } };
      brokenLinks.add(anchorLink);
      appendToGroup(linksByTarget, targetPath, anchorLink);
    }
  }
  // Checking the links to one note consecutively decodes its outline once.
  for (const [targetPath, links] of linksByTarget)
    for (const link of links) if (hasAnchor(snapshot, targetPath, link.subpath)) brokenLinks.delete(link);
  return [...brokenLinks];
}
