// The files as a draft has changed them: a delta over the indexed files. All snapshots of one draft share the delta,
// and each sees it up to its own version, so that a step costs only as much as it changes.
import { appendToGroup, getOrCreate } from '../core/collections.ts';
import { compareText, type VaultPath } from '../core/paths.ts';
import type { FileSet, FileUpdates } from './file-set.ts';
import { LinkCandidates } from './link-candidates.ts';
import { getFoldedFileName } from './path-index.ts';
import { KEY_EXTRACTORS, type KeyField } from './records/record-keys.ts';
import type { VaultFile } from './vault-file.ts';

type KeyCounts = Map<string, Map<VaultFile, number>>;

/** Everything that a draft has ever set. It only grows. */
export class FileDelta {
  readonly base: FileSet;
  /** By path, each file that was set there, oldest first. */
  readonly revisions = new Map<VaultPath, { version: number; file: VaultFile | undefined }[]>();
  /** By case-folded file name, the paths in `revisions`. */
  readonly pathsByName = new Map<string, VaultPath[]>();
  readonly #keyCounts = new Map<KeyField, KeyCounts>();
  readonly #addedFiles: VaultFile[] = [];
  /** By field, how many of `#addedFiles` are in `#keyCounts`. Extracting keys parses a file, so it waits for a lookup. */
  readonly #indexedCounts = new Map<KeyField, number>();
  #version = 0;

  constructor(base: FileSet) {
    this.base = base;
  }

  /** Applies `updates` to the latest version, and returns the files of the new one. */
  apply(updates: FileUpdates): FileSet {
    const version = ++this.#version;
    updates.forEach((file, path) => {
      if (!this.revisions.has(path)) appendToGroup(this.pathsByName, getFoldedFileName(path), path);
      appendToGroup(this.revisions, path, { version, file });
      if (file) this.#addedFiles.push(file);
    });
    return new DraftFiles(this, version);
  }

  /** Returns the keys of every file in `revisions`, whether or not a later version has replaced it. */
  getKeyCounts(field: KeyField): KeyCounts {
    const keyCounts = getOrCreate(this.#keyCounts, field, (): KeyCounts => new Map());
    for (const file of this.#addedFiles.slice(this.#indexedCounts.get(field) ?? 0)) {
      for (const key of file.record ? KEY_EXTRACTORS[field](file.record) : []) {
        const counts = getOrCreate(keyCounts, key, () => new Map<VaultFile, number>());
        counts.set(file, (counts.get(file) ?? 0) + 1);
      }
    }
    this.#indexedCounts.set(field, this.#addedFiles.length);
    return keyCounts;
  }
}

class DraftFiles implements FileSet {
  readonly #delta: FileDelta;
  readonly #version: number;
  readonly #candidates = new Map<string, LinkCandidates | undefined>();
  #all: VaultFile[] | undefined;

  constructor(delta: FileDelta, version: number) {
    this.#delta = delta;
    this.#version = version;
  }

  get all(): readonly VaultFile[] {
    if (this.#all) return this.#all;
    const { base, revisions } = this.#delta;
    const newPaths = [...revisions.keys()].filter((path) => base.get(path) === undefined);
    const files = [...base.all.map(({ path }) => path), ...newPaths].map((path) => this.get(path));
    this.#all = files.filter((file) => file !== undefined);
    return this.#all.sort((first, second) => compareText(first.path, second.path));
  }

  get(path: VaultPath): VaultFile | undefined {
    const revision = this.#delta.revisions.get(path)?.findLast(({ version }) => version <= this.#version);
    return revision ? revision.file : this.#delta.base.get(path);
  }

  getLinkCandidates(foldedName: string): LinkCandidates | undefined {
    const { base, pathsByName } = this.#delta;
    const changedPaths = pathsByName.get(foldedName);
    if (changedPaths === undefined) return base.getLinkCandidates(foldedName);
    return getOrCreate(this.#candidates, foldedName, () => {
      const allPaths = new Set([...(base.getLinkCandidates(foldedName)?.paths ?? []), ...changedPaths]);
      const paths = [...allPaths].filter((path) => this.get(path) !== undefined);
      return paths.length === 0 ? undefined : new LinkCandidates(paths);
    });
  }

  findByKey(field: KeyField, key: string): VaultFile[] {
    const changedFiles = this.#delta.getKeyCounts(field).get(key)?.keys() ?? [];
    return [...this.#delta.base.findByKey(field, key), ...changedFiles].filter((file) => this.#contains(file));
  }

  forEachKey(field: KeyField, visit: (key: string, file: VaultFile, count: number) => void): void {
    const visitIfCurrent = (key: string, file: VaultFile, count: number): void => {
      if (this.#contains(file)) visit(key, file, count);
    };
    this.#delta.base.forEachKey(field, visitIfCurrent);
    for (const [key, counts] of this.#delta.getKeyCounts(field))
      for (const [file, count] of counts) visitIfCurrent(key, file, count);
  }

  #contains(file: VaultFile): boolean {
    return this.get(file.path) === file;
  }
}
