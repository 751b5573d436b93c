// Finds the links between files, from the index alone.
import { appendToGroup, getOrCreate } from '../core/collections.ts';
import type { VaultPath } from '../core/paths.ts';
import { hasSubpath, type findAnchor } from '../formats/markdown/anchors.ts';
import { OUTLINE } from '../index/records/outline.ts';
import { getLinkKey, REFERENCES, type LinkSummary } from '../index/records/references.ts';
import type { LinkTarget } from '../index/resolver.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isLinkingFile, isNoteFile, type RecordedFile } from '../index/vault-file.ts';
import { createSingleFileResolver } from '../view/lookup.ts';

export interface Backlink {
  source: RecordedFile;
  link: LinkSummary;
}

export interface IncomingReferences {
  links: Backlink[];
  mentions: Backlink[];
}

export interface OutgoingRow {
  line: number;
  target: string;
  path: VaultPath | null;
  subpath?: string;
  embed: boolean;
}

type LinkTest = (link: LinkTarget, source: VaultPath) => boolean;
type SourcesByTarget = Map<VaultPath, VaultPath[]>;

/** Builds a test for whether a link would resolve to a note created at `path`. A bare name matches in any directory. */
export function buildFutureLinkTest(path: VaultPath): LinkTest {
  const resolver = createSingleFileResolver(path);
  return (link, source) =>
    path.includes('/') ? resolver.resolveLink(link, source) === path : getLinkKey(link.target) === getLinkKey(path);
}

function buildIncomingLinkTest(snapshot: Snapshot, path: VaultPath): LinkTest {
  if (snapshot.getFile(path)) return (link, source) => snapshot.resolve(link, source) === path;
  const wouldResolve = buildFutureLinkTest(path);
  return (link, source) => wouldResolve(link, source) && !snapshot.resolve(link, source);
}

/**
 * Returns the references in other files that resolve to `path`, in path order. If no file has that path, it returns the
 * unresolved references that would resolve to one.
 */
export function findIncomingReferences(snapshot: Snapshot, path: VaultPath): IncomingReferences {
  const key = getLinkKey(path);
  const isIncoming = buildIncomingLinkTest(snapshot, path);
  const incoming: IncomingReferences = { links: [], mentions: [] };
  for (const source of snapshot.findReferencingFiles([path])) {
    if (source.path === path) continue;
    const references = source.record.get(REFERENCES);
    for (const kind of ['links', 'mentions'] as const)
      for (const link of references[kind])
        if (getLinkKey(link.target) === key && isIncoming(link, source.path)) incoming[kind].push({ source, link });
  }
  return incoming;
}

/**
 * Returns a memoized lookup of the files that link to a path, in path order, for queries over many files. It uses the
 * postings of each name until they have cost a fraction of a full pass, and then resolves every link of the vault once.
 */
export function createBacklinkLookup(snapshot: Snapshot): (path: VaultPath) => VaultPath[] {
  const sourcesByKey = new Map<string, SourcesByTarget>();
  let allSources: SourcesByTarget | undefined;
  let visitedLinkCount = 0;

  const groupSourcesByTarget = (files: readonly RecordedFile[], key?: string): SourcesByTarget => {
    const sources: SourcesByTarget = new Map();
    for (const { path, record } of files) {
      for (const link of record.get(REFERENCES).links) {
        visitedLinkCount++;
        if (key !== undefined && getLinkKey(link.target) !== key) continue;
        const target = snapshot.resolve(link, path);
        if (target !== undefined && target !== path && sources.get(target)?.at(-1) !== path)
          appendToGroup(sources, target, path);
      }
    }
    return sources;
  };

  return (path) => {
    const key = getLinkKey(path);
    if (visitedLinkCount > snapshot.files.length && !sourcesByKey.has(key))
      allSources ??= groupSourcesByTarget(snapshot.files.filter(isLinkingFile));
    const sources =
      allSources ??
      getOrCreate(sourcesByKey, key, () => groupSourcesByTarget(snapshot.findReferencingFiles([path]), key));
    return sources.get(path) ?? [];
  };
}

export function toOutgoingRow(snapshot: Snapshot, source: VaultPath, link: LinkSummary): OutgoingRow {
  const path = snapshot.resolve(link, source) ?? null;
  return { line: link.line, target: link.target, path, subpath: link.subpath, embed: link.embed };
}

/**
 * True if the file at `path` contains `subpath`. The page of a PDF or the view of a base is not checked. The index has
 * no outline of a hidden note: use `hasSubpath` on its text.
 */
export function hasAnchor(
  snapshot: Snapshot,
  path: VaultPath,
  subpath: string | undefined,
  find?: typeof findAnchor,
): boolean {
  const file = snapshot.getFile(path);
  return !subpath || !isNoteFile(file) || hasSubpath(file.record.get(OUTLINE), subpath, find);
}
