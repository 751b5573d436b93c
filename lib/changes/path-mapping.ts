// Maps between disk paths and draft paths after files and directories are moved, created or removed.
import { getFileName, getParentPath, foldName, isWithin, rebasePath, type VaultPath } from '../core/paths.ts';

/** A created or moved file or directory. The contents of a moved directory have no entries of their own. */
export interface DraftEntry {
  path: VaultPath;
  /** The path on disk. Undefined if the entry is new. */
  readonly origin: VaultPath | undefined;
  readonly isDirectory: boolean;
}

/** Returns the value for `path`, or for its nearest ancestor that has one. */
function findNearestValue<Value>(values: ReadonlyMap<VaultPath, Value>, path: VaultPath): Value | undefined {
  for (let ancestor = path; ancestor !== '' && values.size > 0; ancestor = getParentPath(ancestor)) {
    const value = values.get(ancestor);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** Never accesses the disk, so a mapped path need not exist. */
export class PathMapping {
  readonly #byPath = new Map<VaultPath, DraftEntry>();
  /** Retains removed directories, which `#byPath` does not. */
  readonly #byOrigin = new Map<VaultPath, DraftEntry>();
  /** Keyed by parent directory, then by case-folded name. */
  readonly #byDirectory = new Map<VaultPath, Map<string, DraftEntry[]>>();

  get isUnchanged(): boolean {
    return this.#byPath.size + this.#byOrigin.size === 0;
  }

  getEntry(path: VaultPath): DraftEntry | undefined {
    return this.#byPath.get(path);
  }

  /** Returns the entries that are direct children of `directory`. */
  listEntries(directory: VaultPath): DraftEntry[] {
    return [...(this.#byDirectory.get(directory)?.values() ?? [])].flat();
  }

  /**
   * Returns the entries in the directory of `path` whose name equals its name, ignoring case and Unicode normalization.
   */
  findCaseVariants(path: VaultPath): DraftEntry[] {
    return this.#byDirectory.get(getParentPath(path))?.get(foldName(getFileName(path))) ?? [];
  }

  /** True if `origin` itself was moved or removed. Moving an ancestor does not count. */
  isMovedOrRemoved(origin: VaultPath): boolean {
    return this.#byOrigin.has(origin);
  }

  /** Returns the disk path for the draft path `path`. Undefined if `path` is new, or its file was moved away. */
  getOrigin(path: VaultPath): VaultPath | undefined {
    const entry = findNearestValue(this.#byPath, path);
    if (entry && entry.origin === undefined) return undefined;
    const origin = entry?.origin === undefined ? path : rebasePath(path, entry.path, entry.origin);
    return findNearestValue(this.#byOrigin, origin) === entry ? origin : undefined;
  }

  /** Returns the draft path for the disk path `origin`. Undefined if it was removed. */
  getCurrentPath(origin: VaultPath): VaultPath | undefined {
    const entry = findNearestValue(this.#byOrigin, origin);
    if (entry?.origin === undefined) return origin;
    return this.#byPath.get(entry.path) === entry ? rebasePath(origin, entry.origin, entry.path) : undefined;
  }

  create(path: VaultPath, isDirectory: boolean): DraftEntry {
    const entry = { path, origin: undefined, isDirectory };
    this.#addEntry(entry);
    return entry;
  }

  move(from: VaultPath, to: VaultPath, isDirectory: boolean): void {
    const descendants = isDirectory ? [...this.#byPath.values()].filter(({ path }) => isWithin(path, from)) : [];
    const movedEntries = new Set([this.#getOrCreateEntry(from, isDirectory), ...descendants]);
    for (const entry of movedEntries) this.#removeEntry(entry);
    for (const entry of movedEntries) {
      entry.path = rebasePath(entry.path, from, to);
      this.#addEntry(entry);
    }
  }

  /** The directory must be empty. */
  removeDirectory(path: VaultPath): void {
    this.#removeEntry(this.#getOrCreateEntry(path, true));
  }

  #getOrCreateEntry(path: VaultPath, isDirectory: boolean): DraftEntry {
    const entry = this.#byPath.get(path) ?? { path, origin: this.getOrigin(path), isDirectory };
    if (entry.origin !== undefined) this.#byOrigin.set(entry.origin, entry);
    return entry;
  }

  #addEntry(entry: DraftEntry): void {
    this.#byPath.set(entry.path, entry);
    this.#setCaseVariants(entry.path, [...this.findCaseVariants(entry.path), entry]);
  }

  #removeEntry(entry: DraftEntry): void {
    this.#byPath.delete(entry.path);
    const otherVariants = this.findCaseVariants(entry.path).filter((variant) => variant !== entry);
    this.#setCaseVariants(entry.path, otherVariants);
  }

  #setCaseVariants(path: VaultPath, variants: DraftEntry[]): void {
    const entriesByName = this.#byDirectory.get(getParentPath(path)) ?? new Map<string, DraftEntry[]>();
    this.#byDirectory.set(getParentPath(path), entriesByName.set(foldName(getFileName(path)), variants));
  }
}
