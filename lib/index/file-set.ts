// The files of a snapshot, hidden ones included: as the index has them, or as a draft has changed them.
import type { VaultPath } from '../core/paths.ts';
import type { LinkCandidates } from './link-candidates.ts';
import type { KeyField } from './records/record-keys.ts';
import type { VaultFile } from './vault-file.ts';

/** Undefined stands for a file that was removed. */
export type FileUpdates<File = VaultFile> = ReadonlyMap<VaultPath, File | undefined>;

/** An immutable set of files. */
export interface FileSet {
  /** In path order. */
  readonly all: readonly VaultFile[];
  get(path: VaultPath): VaultFile | undefined;
  /** Returns the files whose case-folded file name is `foldedName`, or undefined if there is none. */
  getLinkCandidates(foldedName: string): LinkCandidates | undefined;
  /** Returns the files whose record has `key` in `field`, in no particular order. */
  findByKey(field: KeyField, key: string): VaultFile[];
  /** Calls `visit` for each key of `field` and each file that has it, with the key's count in that file. */
  forEachKey(field: KeyField, visit: (key: string, file: VaultFile, count: number) => void): void;
}
