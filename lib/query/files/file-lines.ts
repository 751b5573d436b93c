// The search modes `text` and `regex`, for the files that are no notes.
import { compareText, isWithin } from '../../core/paths.ts';
import type { FileIndex } from '../../index/full-text/file-index.ts';
import { createLineSearch, type LineRequest } from '../search/line-search.ts';
import { buildFileHit, type FileHits } from './file-hits.ts';

/** Returns the matching files in path order, each with its first matching text, or else with its name alone. */
export function searchFileLines(index: FileIndex, request: LineRequest & { folder: string; count: number }): FileHits {
  const documents = [...index.documentIds]
    .filter(([{ file }]) => isWithin(file.path, request.folder))
    .flatMap(([, { nameId, textIds }]) => [...textIds, nameId].map((documentId) => index.getDocument(documentId)));
  const matches = createLineSearch(request)(documents).filter(
    ({ source }, position, all) => source.entry !== all[position - 1]?.source.entry,
  );
  const hits = matches
    .sort((first, second) => compareText(first.source.path, second.source.path))
    .slice(0, request.count)
    .map(({ source, offsets }) =>
      source.nameTermCount === undefined ? buildFileHit(source, offsets()[0] ?? 0) : { path: source.path },
    );
  return { hits, total: matches.length };
}
