// Looks files up by path and by name. Snapshots share it for as long as no file is added or removed.
import { appendToGroup, getOrCreate } from '../core/collections.ts';
import { foldName, getFileName, type VaultPath } from '../core/paths.ts';
import { LinkCandidates } from './link-candidates.ts';

export function getFoldedFileName(path: string): string {
  return foldName(getFileName(path));
}

export class PathIndex {
  readonly #indexes = new Map<VaultPath, number>();
  #pathsByName: Map<string, VaultPath[]> | undefined;
  readonly #candidates = new Map<string, LinkCandidates>();

  constructor(files: readonly { path: VaultPath }[]) {
    files.forEach(({ path }, index) => this.#indexes.set(path, index));
  }

  /** Returns the index of `path` in the `files` of the constructor. */
  getIndex(path: VaultPath): number | undefined {
    return this.#indexes.get(path);
  }

  #getPathsNamed(foldedName: string): readonly VaultPath[] {
    if (this.#pathsByName === undefined) {
      const pathsByName = new Map<string, VaultPath[]>();
      for (const path of this.#indexes.keys()) appendToGroup(pathsByName, getFoldedFileName(path), path);
      this.#pathsByName = pathsByName;
    }
    return this.#pathsByName.get(foldedName) ?? [];
  }

  getLinkCandidates(foldedName: string): LinkCandidates | undefined {
    const paths = this.#getPathsNamed(foldedName);
    return paths.length === 0 ? undefined : getOrCreate(this.#candidates, foldedName, () => new LinkCandidates(paths));
  }
}
