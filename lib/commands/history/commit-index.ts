// Indexes a repository's commits by path, and detects renames on demand. It knows nothing of the disk or hidden paths.
import { groupBy } from '../../core/collections.ts';
import { getFileName, type VaultPath } from '../../core/paths.ts';
import type { Commit, PathChange } from '../../vault/git/commit-log.ts';
import type { GitRepository } from '../../vault/git/repository.ts';
import { scanBlobTexts } from './blobs.ts';
import { pairSimilarFiles } from './similarity.ts';

export interface LogEntry {
  change: PathChange;
  commit: Commit;
  /** The index of `commit` in the log, where 0 is the newest. */
  position: number;
  lifetime: Lifetime;
}

/** The entries of one path from a creation to the next creation that follows a deletion. */
export interface Lifetime {
  path: VaultPath;
  /** Oldest first. An edit on another branch can follow the deletion. */
  entries: LogEntry[];
  deletion: LogEntry | undefined;
  previous: Lifetime | undefined;
  next: Lifetime | undefined;
}

/** Maps the creation of each rename to its deletion, and the deletion to the creation. */
type Renames = ReadonlyMap<PathChange, PathChange>;

/** Keyed by a commit's `changes`, so that an entry lives as long as the cached log. */
const renameCache = new WeakMap<readonly PathChange[], Renames>();

export function isCreation({ parentBlobIds }: PathChange): boolean {
  return parentBlobIds.length === 0;
}

function getOldBlobId({ parentBlobIds }: PathChange): string {
  return parentBlobIds[0] as string;
}

/** Pairs the creations and deletions that have the same blob, first those with the same file name. */
function pairIdenticalFiles(
  deletions: readonly PathChange[],
  creations: readonly PathChange[],
): Map<PathChange, PathChange> {
  const renames = new Map<PathChange, PathChange>();
  for (const getName of [({ path }: PathChange) => getFileName(path), () => '']) {
    const unpairedDeletions = deletions.filter((deletion) => !renames.has(deletion));
    const deletionsByKey = groupBy(unpairedDeletions, (deletion) => getOldBlobId(deletion) + getName(deletion));
    for (const creation of creations.filter((change) => !renames.has(change))) {
      const deletion = deletionsByKey.get(`${creation.blobId}${getName(creation)}`)?.pop();
      if (deletion) renames.set(creation, deletion).set(deletion, creation);
    }
  }
  return renames;
}

async function detectRenames(repository: GitRepository, changes: readonly PathChange[]): Promise<Renames> {
  const [deletions, creations] = [changes.filter(({ blobId }) => blobId === undefined), changes.filter(isCreation)];
  const renames = pairIdenticalFiles(deletions, creations);
  const isUnpaired = (change: PathChange): boolean => !renames.has(change);
  if (deletions.some(isUnpaired) && creations.some(isUnpaired)) {
    const pairs = await pairSimilarFiles(
      scanBlobTexts(repository, deletions.filter(isUnpaired), getOldBlobId),
      scanBlobTexts(repository, creations.filter(isUnpaired), ({ blobId }) => blobId as string),
    );
    for (const [creation, deletion] of pairs) renames.set(creation, deletion).set(deletion, creation);
  }
  renameCache.set(changes, renames);
  return renames;
}

export class CommitIndex {
  readonly repository: GitRepository;
  /** The newest lifetime of each path. */
  readonly lifetimes = new Map<VaultPath, Lifetime>();
  readonly #entries = new Map<PathChange, LogEntry>();

  constructor(repository: GitRepository) {
    this.repository = repository;
    for (const [position, commit] of [...repository.commits.entries()].reverse()) {
      for (const change of commit.changes) {
        const { path } = change;
        const previous = this.lifetimes.get(path);
        const isNew = previous === undefined || (previous.deletion !== undefined && isCreation(change));
        const lifetime: Lifetime = isNew
          ? { path, entries: [], deletion: undefined, previous, next: undefined }
          : previous;
        if (isNew && previous) previous.next = lifetime;
        const entry: LogEntry = { change, commit, position, lifetime };
        lifetime.entries.push(entry);
        if (change.blobId === undefined) lifetime.deletion = entry;
        this.lifetimes.set(path, lifetime);
        this.#entries.set(change, entry);
      }
    }
  }

  /** Returns every entry, newest first. */
  listEntries(): LogEntry[] {
    return this.repository.commits.flatMap((commit) => this.listCommitEntries(commit));
  }

  listCommitEntries({ changes }: Commit): LogEntry[] {
    return changes.map((change) => this.#getEntry(change));
  }

  /** Returns the blob that the file of `lifetime` has in HEAD, or undefined if HEAD lacks that file. */
  getHeadBlobId(lifetime: Lifetime): string | undefined {
    return lifetime.next ? undefined : this.repository.headTree.blobIds.get(lifetime.path);
  }

  /** If `entry` is the creation or the deletion of a rename, returns the other of the two. */
  async findRenameCounterpart({ change, commit: { changes } }: LogEntry): Promise<LogEntry | undefined> {
    if (change.blobId !== undefined && !isCreation(change)) return undefined;
    const renames = renameCache.get(changes) ?? (await detectRenames(this.repository, changes));
    const counterpart = renames.get(change);
    return counterpart && this.#getEntry(counterpart);
  }

  /** Returns the hashes of the commits that are reachable from `hashes`, including those. */
  findAncestors(hashes: readonly string[]): Set<string> {
    const ancestors = new Set(hashes);
    for (const { hash, parents } of this.repository.commits)
      if (ancestors.has(hash)) for (const parent of parents) ancestors.add(parent);
    return ancestors;
  }

  #getEntry(change: PathChange): LogEntry {
    return this.#entries.get(change) as LogEntry;
  }
}
