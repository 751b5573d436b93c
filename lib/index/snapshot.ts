import { compareText, isWithin, type VaultPath } from '../core/paths.ts';
import { FileDelta } from './draft-files.ts';
import type { FileSet, FileUpdates } from './file-set.ts';
import type { KeyField } from './records/record-keys.ts';
import { getLinkKey } from './records/references.ts';
import { LinkResolver, type LinkTarget } from './resolver.ts';
import {
  isSearchableNote,
  type NoteFile,
  type RecordedFile,
  type VaultFile,
  type VaultDirectory,
} from './vault-file.ts';
import type { VisibilityPolicy } from './visibility.ts';

export type LinkFormat = 'shortest' | 'relative' | 'absolute';

/** The fields of a `VaultFile` that the settings determine from its path. */
export type VisibilityFlags = Pick<VaultFile, 'hidden' | 'excluded'>;

export interface AppSettings {
  /** Undefined if the vault has no configuration directory. */
  configDirectory: VaultPath | undefined;
  linkFormat: LinkFormat;
  /** The entries of Obsidian's excluded-files setting. */
  ignoreFilters: string[];
  templateDirectories: string[];
  /** One message for each setting that is invalid. */
  warnings: string[];
}

export interface SnapshotData {
  files: FileSet;
  directories: readonly VaultDirectory[];
  /** Symlinks to directories and notes outside the vault, which are never followed. */
  externalSymlinks: readonly VaultDirectory[];
  settings: AppSettings;
  visibility: VisibilityPolicy;
  /** Returns those of `paths` that Obsidian's excluded-files setting matches. */
  findExcludedPaths: (paths: readonly string[]) => ReadonlySet<string>;
}

/** Every file of a vault at one moment, with its record but without its text. No method returns a hidden file. */
export class Snapshot {
  readonly linkFormat: LinkFormat;
  readonly templateDirectories: readonly string[];
  readonly settingsWarnings: readonly string[];
  /** Unlike `resolve`, it also finds hidden files. */
  readonly resolver: LinkResolver;
  readonly #parts: SnapshotData;
  readonly #showsHidden: boolean;
  readonly #derived = new Map<unknown, unknown>();
  #files: readonly VaultFile[] | undefined;
  /** The last result of `including`, which later pages and searches of that directory reuse. */
  #lastIncluded: { directory: string; snapshot: Snapshot } | undefined;

  constructor(parts: SnapshotData, showsHidden: boolean = false) {
    this.linkFormat = parts.settings.linkFormat;
    this.templateDirectories = parts.settings.templateDirectories;
    this.settingsWarnings = parts.settings.warnings;
    this.resolver = new LinkResolver(parts.files, {
      prefersRelativeUrls: parts.settings.configDirectory === undefined,
    });
    this.#parts = parts;
    this.#showsHidden = showsHidden;
  }

  /** This snapshot with its hidden files, for moves and link repairs, which must not skip any. */
  get withHidden(): Snapshot {
    return this.#showsHidden || !this.visibility.isActive ? this : new Snapshot(this.#parts, true);
  }

  get visibility(): VisibilityPolicy {
    return this.#parts.visibility;
  }

  /** In path order. */
  get files(): readonly VaultFile[] {
    return (this.#files ??= this.#filterVisible(this.#parts.files.all));
  }

  get directories(): VaultDirectory[] {
    return this.#filterVisible(this.#parts.directories);
  }

  get externalSymlinks(): VaultDirectory[] {
    return this.#filterVisible(this.#parts.externalSymlinks);
  }

  get unreadableFiles(): readonly VaultFile[] {
    return this.derive(findUnreadableFiles);
  }

  /** The files with a part that does not parse, in path order. */
  get filesWithParseErrors(): RecordedFile[] {
    return this.findByKeys('diagnostics', ['parseError']);
  }

  getFile(path: string): VaultFile | undefined {
    const file = this.#parts.files.get(path as VaultPath);
    return file && this.#isVisible(file) ? file : undefined;
  }

  /** Returns the readable notes under `directory` that searches and reports cover, in path order. */
  notes(directory: string = ''): readonly NoteFile[] {
    const notes = this.derive(findSearchableNotes);
    return directory === '' ? notes : notes.filter((file) => isWithin(file.path, directory));
  }

  /** Returns the file that `link` reaches from `source`. A link to a hidden file looks unresolved. */
  resolve(link: LinkTarget, source: VaultPath): VaultPath | undefined {
    const path = this.resolver.resolveLink(link, source);
    return path === undefined ? undefined : this.getFile(path)?.path;
  }

  /** Returns every file that a link to `name` could reach from somewhere in the vault. */
  findFilesByName(name: string): VaultPath[] {
    return this.resolver.findMatches(name).filter((path) => this.getFile(path));
  }

  /** Returns the files with a link or mention that might reach one of `paths`, in path order. */
  findReferencingFiles(paths: Iterable<string>): RecordedFile[] {
    return this.findByKeys('references', Array.from(paths, getLinkKey));
  }

  /** Returns the files whose record has one of `keys` in `field`, in path order. */
  findByKeys(field: KeyField, keys: readonly string[]): RecordedFile[] {
    const files = new Set([...new Set(keys)].flatMap((key) => this.#parts.files.findByKey(field, key)));
    const visibleFiles = this.#filterVisible([...files] as RecordedFile[]);
    return visibleFiles.sort((first, second) => compareText(first.path, second.path));
  }

  /** Calls `visit` for each key of `field` and each file that has it, in an order that depends on the index's state. */
  forEachKey(field: KeyField, visit: (key: string, file: RecordedFile, count: number) => void): void {
    this.#parts.files.forEachKey(field, (key, file, count) => {
      if (this.#isVisible(file)) visit(key, file as RecordedFile, count);
    });
  }

  /** Memoizes `compute` for this snapshot. The function is the key, so it must be the same object each time. */
  derive<Value>(compute: (snapshot: Snapshot) => Value): Value {
    if (!this.#derived.has(compute)) this.#derived.set(compute, compute(this));
    return this.#derived.get(compute) as Value;
  }

  /**
   * Returns the snapshot for a call whose `folder` argument is `directory`. If Obsidian excludes that directory, no
   * file in it is excluded in the result. Otherwise the result is this snapshot.
   */
  includeDirectory(directory: string): Snapshot {
    if (this.#lastIncluded?.directory === directory) return this.#lastIncluded.snapshot;
    const { files, findExcludedPaths } = this.#parts;
    if (directory === '' || findExcludedPaths([`${directory}/`]).size === 0) return this;
    const excludedFiles = this.files.filter(({ path, excluded }) => excluded && isWithin(path, directory));
    const updates = new Map(excludedFiles.map((file) => [file.path, { ...file, excluded: false }]));
    const snapshot = new Snapshot({ ...this.#parts, files: new FileDelta(files).apply(updates) });
    this.#lastIncluded = { directory, snapshot };
    return snapshot;
  }

  /**
   * Returns a function that applies a draft's changes, each call on top of the last, and returns the resulting
   * snapshot. The settings decide anew which of the changed files are hidden or excluded.
   */
  fork(): (
    updates: FileUpdates<Omit<VaultFile, keyof VisibilityFlags>>,
    folders?: readonly VaultDirectory[],
  ) => Snapshot {
    let parts = this.#parts;
    const delta = new FileDelta(parts.files);
    return (updates, folders = parts.directories) => {
      const excludedPaths = parts.findExcludedPaths([...updates.keys()]);
      const getMarks = (path: VaultPath): VisibilityFlags => ({
        hidden: parts.visibility.isHidden(path),
        excluded: excludedPaths.has(path),
      });
      const files = delta.apply(
        new Map([...updates].map(([path, file]) => [path, file && { ...file, ...getMarks(path) }])),
      );
      parts = { ...parts, files, directories: folders };
      return new Snapshot(parts);
    };
  }

  #isVisible({ hidden }: { hidden: boolean }): boolean {
    return this.#showsHidden || !hidden;
  }

  #filterVisible<Entry extends { hidden: boolean }>(entries: readonly Entry[]): Entry[] {
    return entries.filter((entry) => this.#isVisible(entry));
  }
}

function findSearchableNotes(snapshot: Snapshot): NoteFile[] {
  return snapshot.files.filter(isSearchableNote);
}

function findUnreadableFiles(snapshot: Snapshot): VaultFile[] {
  return snapshot.files.filter(({ problem }) => problem !== undefined);
}
