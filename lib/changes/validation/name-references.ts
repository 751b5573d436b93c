// Finds the names that files use outside their links. It reads only the files whose record shows that they may use a
// removed name.
import { getFileName, getFileTitle, isInTrash, type VaultPath } from '../../core/paths.ts';
import { Base } from '../../formats/base.ts';
import { isAttachmentPath } from '../../formats/embedded-references.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';
import { findLocatedQueries } from '../../formats/located-queries.ts';
import { Note } from '../../formats/note.ts';
import { getInlineFields, toCanonicalKey } from '../../formats/plugins/inline-fields.ts';
import type { DataviewMarkers } from '../../formats/plugins/queries.ts';
import { toReferencedNames } from '../../formats/plugins/query-names.ts';
import { toUnindexedReferences, type UnindexedReference } from '../../formats/unindexed-references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { readDataviewMarkers } from '../../obsidian-config/dataview.ts';
import type { Draft, FileChange } from '../draft/draft.ts';
import { findCandidateFiles, type NameSearch } from '../names/candidate-files.ts';
import { getListItemHeadings, type Move } from './stale-name-matcher.ts';

type RemovedNameSearch = Omit<NameSearch, 'markers'>;

/** Returns the search for the names that a draft may have made stale. */
export function buildRemovedNameSearch(
  draft: Draft,
  changes: readonly FileChange[],
  moves: readonly Move[],
  anchorRemovals: readonly FileChange[],
): RemovedNameSearch {
  const trashedPaths = changes.flatMap(({ origin, path }) => (origin !== undefined && isInTrash(path) ? origin : []));
  const removedHeadings = anchorRemovals.flatMap(({ before, after }) => {
    const remainingHeadings = getListItemHeadings(after as Note);
    return [...getListItemHeadings(before as Note)].filter((heading) => !remainingHeadings.has(heading));
  });
  return {
    names: [
      ...moves.flatMap(({ from, to, isDirectory }) => (isDirectory ? getFileName(from) : [from, to].map(getFileTitle))),
      ...[...trashedPaths, ...anchorRemovals.map(({ origin, path }) => origin ?? path)].map(getFileTitle),
      // A query can match a heading by any of its words.
      ...removedHeadings.flatMap((heading) => heading.match(/[\p{L}\p{M}\p{N}]+/gu) ?? heading),
      ...draft.renamed.flatMap(({ name }) => [name, toCanonicalKey(name) || name]),
    ],
    paths: anchorRemovals.map(({ path }) => path),
  };
}

async function findReferences(file: LinkedFile, markers: DataviewMarkers): Promise<UnindexedReference[]> {
  // Loaded on first use, since it needs the query parsers.
  const { listQueryNames } = await import('../names/parse-names.ts');
  const isNote = file instanceof Note;
  const attachmentNames = (isNote ? getInlineFields(file) : []).flatMap(({ value, inCode }) =>
    !inCode && isAttachmentPath(value) ? toReferencedNames('link', value) : [],
  );
  const queryReferences = findLocatedQueries(file, markers).flatMap((query) => {
    const container = file instanceof Base ? 'A base' : query.language === 'plugin' ? "A plugin's block" : 'A query';
    return toUnindexedReferences(container, listQueryNames(query, isNote ? file.properties : undefined));
  });
  return [...toUnindexedReferences('An inline field', attachmentNames), ...queryReferences];
}

/** Yields the references of each file in `snapshot` that `search` selects, in path order. */
export async function* scanNameReferences(
  draft: Draft,
  snapshot: Snapshot,
  search: RemovedNameSearch,
): AsyncGenerator<{ path: VaultPath; references: UnindexedReference[] }> {
  const markers = await readDataviewMarkers(draft);
  for await (const contents of draft.scanContents(findCandidateFiles(snapshot, { ...search, markers }))) {
    for (const content of contents as LinkedFile[]) {
      yield { path: content.path, references: await findReferences(content, markers) };
      await draft.scheduler.yieldIfDue();
    }
  }
}
