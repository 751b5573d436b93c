// The file operations on which a `VaultView` is built. They are implemented by the disk, and by a draft over it.
import type { VaultPath } from '../core/paths.ts';
import type { TextFile } from '../formats/text-file.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { LoadedFile, RecordedFile } from '../index/vault-file.ts';
import type { VisibilityPolicy } from '../index/visibility.ts';

/**
 * Selects the rules that `locate` applies to a path.
 * - `read` and `create` take a caller's input. A hidden path is missing for `read` and rejected for `create`.
 * - `stored` takes a path from a listing or the journal; it may be hidden or in `.trash`.
 * - `settings` takes a fixed name in the configuration directory, which vaults often share through a symlink.
 * - `step` takes a path that a commit writes: a stored path, or a settings file.
 */
export type PathPurpose = 'read' | 'create' | 'stored' | 'settings' | 'step';

/** The result of resolving a path. */
export interface PathLocation {
  /** The real path, with symlinks resolved and with the on-disk names of the segments that exist. */
  path: VaultPath;
  /** `placeholder` is a cloud file that is not downloaded; `other` is a special file such as a pipe. */
  type: 'file' | 'folder' | 'placeholder' | 'other' | 'missing';
  /** The trailing segments that do not exist yet. */
  missingSegments: string[];
  /** True if the last segment is itself a symlink. */
  isSymlink: boolean;
}

/** A file in Obsidian's configuration directory. Its text may contain secrets, and must never reach a caller. */
export interface SettingsFile {
  /** Its path is the real path, unless `unwritableReason` is set. */
  content: TextFile;
  /** Completes a sentence whose subject is the file. */
  unwritableReason?: string;
}

/**
 * An implementation checks each path by the rules of its `PathPurpose` before any access. All methods except `locate`
 * take stored paths.
 */
export interface Storage {
  locate(rawPath: string, purpose: PathPurpose): Promise<PathLocation>;
  /** Lists all entries of `directory`, including dot files. A cloud placeholder is listed under its file's name. */
  listEntries(directory: VaultPath): Promise<VaultPath[]>;
  /** Returns the entries in the directory of `path` that have its name, ignoring case and Unicode normalization. */
  findNameCollisions(path: VaultPath): Promise<VaultPath[]>;
  /** Reads the file, bypassing the cache. The result has `content` if `asText` is true and the file is readable. */
  load(path: VaultPath, asText: boolean): Promise<LoadedFile>;
  /**
   * Returns the texts of `files`, which come from a snapshot, in the same order. A text can be newer than its record.
   * With `shouldRetain`, a later read in the same call returns the same object without reading the file again.
   */
  readContents(files: readonly RecordedFile[], shouldRetain: boolean): Promise<TextFile[]>;
  readBytes(path: VaultPath, limitBytes: number): Promise<Uint8Array>;
  /** In a write, every file of the snapshot has been compared with the disk since the lock was acquired. */
  getSnapshot(): Promise<Snapshot>;
  /** Returns the last snapshot of the disk without a rescan, so it may be stale. */
  getCachedSnapshot(): Promise<Snapshot>;
  /** Returns `.obsidian`, or else the only `.obsidian*` that has an `app.json`. Undefined if the vault has neither. */
  findConfigDirectory(): Promise<VaultPath | undefined>;
  /** Returns the parsed JSON of the file `name` in the configuration directory, or undefined if it does not exist. */
  readSettings(name: string): Promise<unknown>;
  /** Reads the file `name` in the configuration directory for a repair. Returns undefined if it does not exist. */
  loadSettingsFile(name: string): Promise<SettingsFile | undefined>;
  readonly visibility: VisibilityPolicy;
  /** Compares every file with the disk, once per call, so that no visibility decision depends on a stale index. */
  rescan(): Promise<void>;
}
