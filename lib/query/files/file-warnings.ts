// The warnings about files whose text a search did not cover.
import { quoteAll } from '../../core/errors.ts';
import { compareText, getExtension, isWithin, type VaultPath } from '../../core/paths.ts';
import { isUnsupportedDocument } from '../../formats/document-types.ts';
import type { FileCollection, FileEntry } from '../../index/full-text/file-index.ts';
import { describeWarnings } from '../warnings.ts';

const MAX_NAMED_TYPE_COUNT = 8;
const MAX_NAMED_SCAN_COUNT = 3;

function listPaths(entries: Iterable<FileEntry>, directory: string): VaultPath[] {
  return Array.from(entries, ({ file }) => file.path).filter((path) => isWithin(path, directory));
}

function formatFileCount(count: number): string {
  return count === 1 ? '1 file' : `${count} files`;
}

/** Counts `paths` by extension. Documents come first, since they are the likeliest to hold what was sought. */
function getUnsearchedTypeWarnings(paths: readonly VaultPath[]): string[] {
  if (paths.length === 0) return [];
  const counts = new Map<string, number>();
  for (const extension of paths.map((path) => getExtension(path).toLowerCase()))
    counts.set(extension, (counts.get(extension) ?? 0) + 1);
  const getPriority = (extension: string): number => Number(isUnsupportedDocument(`file${extension}`));
  const types = [...counts]
    .sort(
      ([first, firstCount], [second, secondCount]) =>
        getPriority(second) - getPriority(first) || secondCount - firstCount || compareText(first, second),
    )
    .map(([extension, count]) => `${count} ${extension || 'without an extension'}`);
  const suffix = types.length > MAX_NAMED_TYPE_COUNT ? ', and others' : '';
  return [`Searched by name only: ${types.slice(0, MAX_NAMED_TYPE_COUNT).join(', ')}${suffix}.`];
}

function getPendingWarnings(collection: FileCollection, directory: string, hint: string): string[] {
  const pendingCount = listPaths(collection.pendingEntries, directory).length;
  if (pendingCount === 0) return [];
  return [`The text of ${formatFileCount(pendingCount)} is pending, and was not searched. ${hint}`];
}

/** Returns the warnings for a search of notes, which names no file and no type of media. */
export function getBriefFileWarnings(collection: FileCollection, directory: string, pendingHint: string): string[] {
  return [
    ...getPendingWarnings(collection, directory, pendingHint),
    ...getUnsearchedTypeWarnings(listPaths(collection.unsupportedDocuments, directory)),
  ];
}

/** Returns the warnings for a search of files. The scans that are not among `hitPaths` share one. */
export function getFileWarnings(collection: FileCollection, directory: string, hitPaths: readonly string[]): string[] {
  const warnings = Array.from(collection.extractionWarnings, ([{ file }, warning]) => ({ path: file.path, ...warning }))
    .filter(({ path }) => isWithin(path, directory))
    .sort((first, second) => compareText(first.path, second.path));
  const isOtherScan = ({ path, isScan }: (typeof warnings)[number]): boolean => isScan && !hitPaths.includes(path);
  const scanPaths = warnings.filter(isOtherScan).map(({ path }) => path);
  const scanList = quoteAll(scanPaths, MAX_NAMED_SCAN_COUNT);
  return [
    ...getPendingWarnings(collection, directory, 'Search again in a while.'),
    ...describeWarnings(warnings.filter((warning) => !isOtherScan(warning))),
    ...(scanPaths.length > 0 ? [`Scanned pages have no text, and were not searched in ${scanList}.`] : []),
    ...getUnsearchedTypeWarnings(listPaths(collection.nameOnlyEntries, directory)),
  ];
}
