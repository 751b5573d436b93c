// Selects, from the index, the files whose queries may use a name.
import { compareText } from '../../core/paths.ts';
import type { DataviewMarkers } from '../../formats/plugins/queries.ts';
import { DEFAULT_DATAVIEW_MARKERS } from '../../formats/unindexed-references.ts';
import { ANY_WORD_KEY, getCodeInitialKey, getWordKeys, QUERY_NAMES } from '../../index/records/query-names.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isLinkingFile, type RecordedFile } from '../../index/vault-file.ts';

export interface NameSearch {
  /** A file matches if its queries have every word of one of these. */
  names: readonly string[];
  /** A file matches if its queries have a substring test and the start of a word of one of these. */
  partialNames?: readonly string[];
  /** The files at these paths match if they have any query. */
  paths?: readonly string[];
  markers: DataviewMarkers;
}

/** Each substring test of the query languages has one of these words. */
const SUBSTRING_TEST_WORDS =
  'contains containsany containsall icontains econtains containsword startswith include includes path';
const MAX_PREFIX_COUNT = 30;

/** Returns the files that may have a query with a marker that is not the default, whose words are not indexed. */
function findFilesWithCustomMarkers(snapshot: Snapshot, markers: DataviewMarkers): RecordedFile[] {
  return (['inline', 'inlineScript', 'scriptLanguage'] as const).flatMap((key) => {
    const marker = markers[key];
    if (marker === undefined || marker === DEFAULT_DATAVIEW_MARKERS[key]) return [];
    const [initial = ''] = marker;
    // The index has no initial for a marker that starts with a code delimiter.
    if (/[\s`~]/.test(initial)) return snapshot.files.filter(isLinkingFile);
    return snapshot.findByKeys('names', [getCodeInitialKey(initial)]);
  });
}

function findFilesWithAllWords(snapshot: Snapshot, name: string): RecordedFile[] {
  const [firstKey = ANY_WORD_KEY, ...otherKeys] = getWordKeys(name);
  let files = snapshot.findByKeys('names', [firstKey]);
  for (const key of otherKeys) {
    if (files.length === 0) break;
    const filesWithKey = new Set(snapshot.findByKeys('names', [key]));
    files = files.filter((file) => filesWithKey.has(file));
  }
  return files;
}

function findFilesWithPartialName(snapshot: Snapshot, names: readonly string[]): RecordedFile[] {
  const words = names.flatMap((name) => name.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []);
  const prefixes = words.flatMap((word) =>
    Array.from({ length: Math.min(word.length, MAX_PREFIX_COUNT) }, (_element, index) =>
      word.slice(0, word.length - index),
    ),
  );
  const files = snapshot.findByKeys('names', prefixes.flatMap(getWordKeys));
  if (files.length === 0) return [];
  const filesWithTest = new Set(snapshot.findByKeys('names', getWordKeys(SUBSTRING_TEST_WORDS)));
  return files.filter((file) => filesWithTest.has(file));
}

/** Returns the matching files in path order. */
export function findCandidateFiles(
  snapshot: Snapshot,
  { names, partialNames = [], paths = [], markers }: NameSearch,
): RecordedFile[] {
  const listedFiles = paths
    .flatMap((path) => snapshot.getFile(path) ?? [])
    .filter(isLinkingFile)
    .filter(({ record }) => record.get(QUERY_NAMES).wordKeys !== undefined);
  const files = new Set([
    ...[...new Set(names)].flatMap((name) => findFilesWithAllWords(snapshot, name)),
    ...findFilesWithPartialName(snapshot, partialNames),
    ...listedFiles,
    ...findFilesWithCustomMarkers(snapshot, markers),
  ]);
  return [...files].sort((first, second) => compareText(first.path, second.path));
}
