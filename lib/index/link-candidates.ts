import { appendToGroup, getOrCreate } from '../core/collections.ts';
import { compareText, getParentPath, foldName, isWithin, type VaultPath } from '../core/paths.ts';

interface Candidate {
  path: VaultPath;
  /** The case-folded path with a leading `/`. */
  key: string;
}

/** Lookup maps, built only if many files share a name, as when each post has a directory with an `index.md`. */
interface CandidateIndex {
  byKey: Map<string, Candidate[]>;
  bySuffix: Map<string, Candidate[]>;
  /** Maps a suffix, then a directory, to the preferred candidate under that directory. */
  bestBySuffix: Map<string, Map<VaultPath, Candidate>>;
}

/** Up to this many candidates, a linear scan is faster than building a `CandidateIndex`. */
const MAX_LINEAR_SCAN_COUNT = 16;

function compareCandidates(first: Candidate, second: Candidate): number {
  return first.key.length - second.key.length || compareText(first.path, second.path);
}

function indexBestByDirectory(candidates: readonly Candidate[]): Map<VaultPath, Candidate> {
  const bestByDirectory = new Map<VaultPath, Candidate>();
  for (const candidate of candidates.toSorted(compareCandidates)) {
    for (
      let directory = getParentPath(candidate.path);
      !bestByDirectory.has(directory);
      directory = getParentPath(directory)
    )
      bestByDirectory.set(directory, candidate);
  }
  return bestByDirectory;
}

/** The files that share one file name. A `suffix` is the case-folded end of a path, starting at a `/`. */
export class LinkCandidates {
  readonly paths: readonly VaultPath[];
  readonly #candidates: Candidate[];
  #index: CandidateIndex | undefined;

  constructor(paths: readonly VaultPath[]) {
    this.paths = paths;
    this.#candidates = paths.map((path) => ({ path, key: `/${foldName(path)}` }));
  }

  get count(): number {
    return this.#candidates.length;
  }

  get uniquePath(): VaultPath | undefined {
    return this.#candidates.length === 1 ? this.#candidates[0]?.path : undefined;
  }

  /** Returns the candidate that equals `path` ignoring case. If several do, an exact match is preferred. */
  findByPath(path: string): VaultPath | undefined {
    const key = `/${foldName(path)}`;
    const matches =
      this.count > MAX_LINEAR_SCAN_COUNT
        ? this.#getIndex().byKey.get(key)
        : this.#candidates.filter((candidate) => candidate.key === key);
    if (matches === undefined || matches.length <= 1) return matches?.[0]?.path;
    const paths = matches.map((candidate) => candidate.path).sort(compareText);
    return paths.find((candidate) => candidate === path) ?? paths[0];
  }

  findBySuffix(suffix: string): VaultPath[] {
    return this.#filterBySuffix(suffix).map(({ path }) => path);
  }

  /** Returns the shortest path that ends with `suffix`, preferring paths under `directory`. */
  findNearest(suffix: string, directory: VaultPath): VaultPath | undefined {
    const candidates = this.#filterBySuffix(suffix);
    if (candidates.length <= MAX_LINEAR_SCAN_COUNT) {
      const localCandidates = candidates.filter(({ path }) => isWithin(path, directory));
      return (localCandidates.length > 0 ? localCandidates : candidates).toSorted(compareCandidates)[0]?.path;
    }
    const bestByDirectory = getOrCreate(this.#getIndex().bestBySuffix, suffix, () => indexBestByDirectory(candidates));
    return (bestByDirectory.get(directory) ?? bestByDirectory.get('' as VaultPath))?.path;
  }

  #filterBySuffix(suffix: string): readonly Candidate[] {
    if (this.count > MAX_LINEAR_SCAN_COUNT) return this.#getIndex().bySuffix.get(suffix) ?? [];
    return this.#candidates.filter(({ key }) => key.endsWith(suffix));
  }

  #getIndex(): CandidateIndex {
    if (this.#index) return this.#index;
    const index: CandidateIndex = { byKey: new Map(), bySuffix: new Map(), bestBySuffix: new Map() };
    for (const candidate of this.#candidates) {
      const { key } = candidate;
      appendToGroup(index.byKey, key, candidate);
      for (let offset = 0; offset >= 0; offset = key.indexOf('/', offset + 1))
        appendToGroup(index.bySuffix, key.slice(offset), candidate);
    }
    return (this.#index = index);
  }
}
