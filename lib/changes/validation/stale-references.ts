// Warns of references to an old name that link repair does not rewrite, and of files that could not be checked for
// them.
import { getOrCreate } from '../../core/collections.ts';
import { quoteAll } from '../../core/errors.ts';
import { getFileTitle, type VaultPath } from '../../core/paths.ts';
import { findUnparsedLinks, type UnindexedReference } from '../../formats/unindexed-references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { readSettingsReferences } from '../../obsidian-config/settings-references.ts';
import { describeWarnings, findUncheckedFiles } from '../../query/warnings.ts';
import type { Draft, FileChange } from '../draft/draft.ts';
import { removesAnchor } from './broken-links.ts';
import { buildRemovedNameSearch, scanNameReferences } from './name-references.ts';
import { createStaleNameMatcher, type Move, type StaleNameMatcher } from './stale-name-matcher.ts';

const MAX_LISTED_FILE_COUNT = 50;

/**
 * Returns warnings for the files that could not be scanned for links to `paths`, the moved files and those that lost an
 * anchor.
 */
function describeUncheckedFiles(
  draft: Draft,
  snapshot: Snapshot,
  matchStaleName: StaleNameMatcher,
  paths: readonly VaultPath[],
): string[] {
  const kinds = ['note', 'canvas', 'base'] as const;
  const hasStaleLink = (file: VaultFile, unparsedText: string): boolean =>
    findUnparsedLinks(file.kind, unparsedText).some(
      (name) => matchStaleName(name, draft.getCurrentPath(file.path) ?? file.path) !== undefined,
    );
  const externalSymlinks = snapshot.externalSymlinks.map(({ path }) => ({
    path,
    reason: 'is a symlink that leads out of the vault',
  }));
  const uncheckedFiles =
    paths.length > 0
      ? [...findUncheckedFiles(snapshot, paths.map(getFileTitle), kinds, hasStaleLink), ...externalSymlinks]
      : [];
  const warnings = describeWarnings(
    uncheckedFiles.map(({ path, reason }) => ({ path, reason: `was not checked for links: it ${reason}` })),
  );
  const countReadErrors = ({ unreadableFiles, directories }: Snapshot): number =>
    unreadableFiles.length + directories.filter(({ problem }) => problem).length;
  if (paths.length > 0 && countReadErrors(snapshot.withHidden) > countReadErrors(snapshot))
    warnings.push('Some hidden files could not be read, and were not checked for links.');
  return warnings;
}

/**
 * Returns warnings about stale references. Scans the records only if a file, heading, block, tag or property lost its
 * name.
 */
export async function findStaleReferences(
  draft: Draft,
  changes: readonly FileChange[],
  moves: readonly Move[],
): Promise<string[]> {
  const anchorRemovals = changes.filter(removesAnchor);
  if (moves.length + anchorRemovals.length + draft.renamed.length === 0) return [];
  const before = await draft.getBaseSnapshot();
  const after = await draft.snapshot();
  const matchStaleName = await createStaleNameMatcher(draft, before, after, { moves, anchorRemovals });
  const matchesByContainer = new Map<string, { names: Set<string>; paths: Set<string> }>();
  function collectMatches(path: string, mentions: readonly UnindexedReference[]): void {
    for (const { name, container } of mentions) {
      const staleName = matchStaleName(name, path as VaultPath);
      if (staleName === undefined) continue;
      const matches = getOrCreate(matchesByContainer, container, () => ({
        names: new Set<string>(),
        paths: new Set<string>(),
      }));
      matches.names.add(staleName);
      matches.paths.add(path);
    }
  }
  const { listQueryNames } = await import('../names/parse-names.ts');
  const settings = await readSettingsReferences(draft, listQueryNames);
  for (const { path, mentions } of settings) collectMatches(path, mentions);
  const search = buildRemovedNameSearch(draft, changes, moves, anchorRemovals);
  for await (const { path, references } of scanNameReferences(draft, after, search)) collectMatches(path, references);
  const staleWarnings = [...matchesByContainer].map(
    ([container, { names, paths }]) =>
      `${container} still has the old name ${quoteAll([...names], 3)}, and was left as it is, in ${quoteAll([...paths], MAX_LISTED_FILE_COUNT)}.`,
  );
  const readWarnings = settings.flatMap(({ error }) =>
    error === undefined ? [] : `${error} It was not checked for the old name.`,
  );
  const movedPaths = changes.flatMap(({ origin, path }) =>
    origin === undefined || origin === path ? [] : [origin, path],
  );
  const affectedPaths = [...movedPaths, ...anchorRemovals.map(({ path }) => path)];
  return [...staleWarnings, ...readWarnings, ...describeUncheckedFiles(draft, before, matchStaleName, affectedPaths)];
}
