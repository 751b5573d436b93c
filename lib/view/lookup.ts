// Finds a file by name, as a link would, and builds the errors for failed lookups.
import { quote, quoteAll, VaultError } from '../core/errors.ts';
import { formatSuggestion, findSimilar } from '../core/suggestions.ts';
import { getPropertyAliases } from '../formats/yaml/frontmatter.ts';
import { compareText, getFileName, foldName, getFileTitle, type VaultPath } from '../core/paths.ts';
import { LinkCandidates } from '../index/link-candidates.ts';
import { PROPERTIES } from '../index/records/metadata.ts';
import { getLinkKey } from '../index/records/references.ts';
import { LinkResolver } from '../index/resolver.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { RecordedFile } from '../index/vault-file.ts';
import { isLogseqBackup } from '../index/logseq-paths.ts';

export function findByName(snapshot: Snapshot, name: string): VaultPath | undefined {
  const matches = snapshot.findFilesByName(name).filter((path) => !isLogseqBackup(snapshot.getFile(path)));
  if (matches.length <= 1) return matches[0];
  throw new VaultError(
    'AMBIGUOUS',
    `${quote(name)} matches several files: ${quoteAll(matches, 20)}. Pass the full path.`,
  );
}

function findNotesByAlias(snapshot: Snapshot, name: string): VaultPath[] {
  const candidates = new Set<RecordedFile>();
  snapshot.forEachKey('properties', (key, file) => {
    if (/alias/i.test(key)) candidates.add(file);
  });
  const foldedName = foldName(name);
  return [...candidates]
    .filter(({ record }) => getPropertyAliases(record.get(PROPERTIES)).some((alias) => foldName(alias) === foldedName))
    .map(({ path }) => path)
    .sort(compareText);
}

function buildNotFoundHint(snapshot: Snapshot, name: string): string {
  const sameNamePaths = snapshot.findFilesByName(name);
  if (sameNamePaths.length > 0) return `This call needs an exact path, such as ${quoteAll(sameNamePaths)}.`;
  const aliasedPaths = findNotesByAlias(snapshot, name);
  if (aliasedPaths.length > 0) return `It is an alias of ${quoteAll(aliasedPaths)}; use that path.`;
  const similar = findSimilar(getLinkKey(name), snapshot.files, ({ path, kind }) =>
    kind === 'note' ? getFileTitle(path) : getFileName(path),
  );
  const paths = similar.map(({ path }) => path);
  return formatSuggestion(paths, 'Search or list the vault to find its path.');
}

export function createFileNotFoundError(snapshot: Snapshot, name: string): VaultError {
  return new VaultError('FILE_NOT_FOUND', `There is no file ${quote(name)}. ${buildNotFoundHint(snapshot, name)}`);
}

export function createDirectoryNotFoundError(snapshot: Snapshot, name: string): VaultError {
  const similar = findSimilar(getFileName(name), snapshot.directories, ({ path }) => getFileName(path)).map(
    ({ path }) => path,
  );
  const hint = formatSuggestion(similar, 'List the vault to see its directories.');
  return new VaultError('FILE_NOT_FOUND', `There is no directory ${quote(name)}. ${hint}`);
}

/** Returns a resolver for a vault whose only file is at `path`. */
export function createSingleFileResolver(path: VaultPath): LinkResolver {
  const foldedName = foldName(getFileName(path));
  const candidates = new LinkCandidates([path]);
  return new LinkResolver({ getLinkCandidates: (name) => (name === foldedName ? candidates : undefined) });
}

/** True if a link to `name` could resolve to `path`, whether or not a file exists there. */
export function matchesLinkName(path: VaultPath, name: string): boolean {
  return createSingleFileResolver(path).findMatches(name.replaceAll('\\', '/')).length > 0;
}
