// The files on disk, each with the record that a segment stores for it.
import { getOrCreate } from '../core/collections.ts';
import { compareText, type VaultPath } from '../core/paths.ts';
import type { FileSet, FileUpdates } from './file-set.ts';
import type { LinkCandidates } from './link-candidates.ts';
import { PathIndex } from './path-index.ts';
import { StoredRecord } from './records/file-record.ts';
import type { KeyField } from './records/record-keys.ts';
import type { Segment } from './segment/segment.ts';
import type { VaultFile } from './vault-file.ts';

export interface IndexedFile extends VaultFile {
  readonly record: StoredRecord | undefined;
}

export interface SegmentFiles<File = IndexedFile> {
  segment: Segment;
  /** By ordinal. Undefined for a document whose file has changed or was removed since the segment was built. */
  files: (File | undefined)[];
}

export class IndexedFiles<File extends IndexedFile = IndexedFile> implements FileSet {
  readonly all: readonly File[];
  readonly paths: PathIndex;
  #segments: SegmentFiles<File>[] | undefined;

  /** `files` must be in path order. */
  constructor(files: readonly File[], paths: PathIndex = new PathIndex(files)) {
    this.all = files;
    this.paths = paths;
  }

  /** The segments that store the record of at least one file. */
  get segments(): readonly SegmentFiles<File>[] {
    return (this.#segments ??= groupBySegment(this.all));
  }

  get(path: VaultPath): File | undefined {
    const index = this.paths.getIndex(path);
    return index === undefined ? undefined : this.all[index];
  }

  getLinkCandidates(foldedName: string): LinkCandidates | undefined {
    return this.paths.getLinkCandidates(foldedName);
  }

  findByKey(field: KeyField, key: string): File[] {
    const matches: File[] = [];
    for (const { segment, files } of this.segments) {
      segment.getField(field).forEachPosting(key, key, (ordinal) => {
        const file = files[ordinal];
        if (file) matches.push(file);
      });
    }
    return matches;
  }

  forEachKey(field: KeyField, visit: (key: string, file: File, count: number) => void): void {
    for (const { segment, files } of this.segments) {
      segment.getField(field).forEachKey((key) => (ordinal, count) => {
        const file = files[ordinal];
        if (file) visit(key, file, count);
      });
    }
  }

  with(updates: FileUpdates<File>): IndexedFiles<File> {
    const files: (File | undefined)[] = [...this.all];
    let hasSamePaths = true;
    updates.forEach((file, path) => {
      const index = this.paths.getIndex(path);
      if (index !== undefined) files[index] = file;
      else if (file) files.push(file);
      hasSamePaths &&= (index === undefined) === (file === undefined);
    });
    const remaining = files.filter((file) => file !== undefined);
    if (hasSamePaths) return new IndexedFiles(remaining, this.paths);
    return new IndexedFiles(remaining.sort((first, second) => compareText(first.path, second.path)));
  }
}

/** Leaves out the files without a stored record. */
export function groupBySegment<File extends VaultFile>(allFiles: readonly File[]): SegmentFiles<File>[] {
  const groups = new Map<Segment, SegmentFiles<File>>();
  for (const file of allFiles) {
    if (!(file.record instanceof StoredRecord)) continue;
    const { segment, ordinal } = file.record;
    const { files } = getOrCreate(groups, segment, () => ({ segment, files: segment.paths.map(() => undefined) }));
    files[ordinal] = file;
  }
  return [...groups.values()];
}
