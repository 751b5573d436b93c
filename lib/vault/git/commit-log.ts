// Lists the commits of a branch with the notes that each changed. Commits are immutable, so their changes are cached.
import { VaultError } from '../../core/errors.ts';
import { getFileKind, isReservedName, type VaultPath } from '../../core/paths.ts';
import type { GitRunner } from './git-process.ts';

/** The effect of one commit on one path. A rename is a deletion and a creation. */
export interface PathChange {
  path: VaultPath;
  /** The blob in each parent that has the path. Empty for a creation. */
  parentBlobIds: string[];
  /** Undefined for a deletion. */
  blobId: string | undefined;
}

export interface Commit {
  hash: string;
  /** Empty for the first commit, and at the boundary of a shallow clone. */
  parents: string[];
  /** The author date, which a rebase preserves, in milliseconds. */
  time: number;
  subject: string;
  /** For a merge, only the notes that differ from every parent. */
  changes: readonly PathChange[];
}

export interface Tree {
  /** By path in NFC. */
  blobIds: Map<VaultPath, string>;
  submodules: VaultPath[];
}

const COMMITS_PER_PROCESS = 1000;
const MAX_CHANGE_COUNT = 500_000;
const CACHE_LIFETIME_MS = 300_000;
const SUBMODULE_MODE = '160000';
const DIFF_OPTIONS = ['-r', '-c', '--raw', '-z', '--root', '--no-abbrev', '--no-renames', '--no-ext-diff'];

/** By vault directory, then by `getCacheKey`. */
const changeCaches = new Map<string, Map<string, readonly PathChange[]>>();

/** Includes the parents, since deepening a shallow clone gives its boundary commits other changes. */
function getCacheKey({ hash, parents }: Commit): string {
  return `${hash}${parents.length}`;
}

function getChangeCache(directory: string): Map<string, readonly PathChange[]> {
  const existingCache = changeCaches.get(directory);
  if (existingCache) return existingCache;
  const cache = new Map<string, readonly PathChange[]>();
  changeCaches.set(directory, cache);
  setTimeout(() => changeCaches.delete(directory), CACHE_LIFETIME_MS).unref();
  return cache;
}

/** False for a symlink, a submodule and an absent file. */
function isRegularFileMode(mode: string | undefined): boolean {
  return mode?.startsWith('100') ?? false;
}

/** Returns `path` in NFC, as Git on macOS stores it, or undefined unless it is a note outside dot directories. */
function toNotePath(path: string): VaultPath | undefined {
  return getFileKind(path) !== 'note' || path.split('/').some(isReservedName)
    ? undefined
    : (path.normalize() as VaultPath);
}

/** Parses `:MODE... ID... STATUS`, which has one colon for each parent, and the result's mode and id last. */
function parseRawEntry(entry: string, path: VaultPath): PathChange | undefined {
  const parentCount = entry.lastIndexOf(':') + 1;
  const fields = entry.slice(parentCount).split(' ');
  const blobIds = fields
    .slice(parentCount + 1, -1)
    .map((blobId, index) => (isRegularFileMode(fields[index]) ? blobId : undefined));
  const blobId = blobIds.pop();
  const parentBlobIds = blobIds.filter((parentBlobId) => parentBlobId !== undefined);
  const isUnchanged = blobId === undefined ? parentBlobIds.length === 0 : parentBlobIds.includes(blobId);
  return isUnchanged ? undefined : { path, parentBlobIds, blobId };
}

/** Returns the changes by commit hash. `depth` is the number of directories from the repository's root to the vault. */
async function readChanges(
  runner: GitRunner,
  commits: readonly Commit[],
  depth: number,
): Promise<Map<string, PathChange[]>> {
  const input = commits.map(({ hash }) => `${hash}\n`).join('');
  const fields = (await runner.run(['diff-tree', '--stdin', ...DIFF_OPTIONS, '--', '.'], input)).split('\0');
  const changesByHash = new Map<string, PathChange[]>();
  let changes: PathChange[] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] as string;
    if (!field.startsWith(':')) {
      changesByHash.set(field, (changes = []));
      continue;
    }
    const repositoryPath = fields[++index] as string;
    const path = toNotePath(depth === 0 ? repositoryPath : repositoryPath.split('/').slice(depth).join('/'));
    const change = path && parseRawEntry(field, path);
    if (change) changes.push(change);
  }
  return changesByHash;
}

async function listCommits(runner: GitRunner, head: string): Promise<Commit[]> {
  const format = '--format=%x00%H%x00%P%x00%at%x00%<(200,trunc)%s';
  const output = await runner.run(['rev-list', '--date-order', '--encoding=UTF-8', format, head, '--']);
  return [...output.matchAll(/\0(\w+)\0([\w ]*)\0(\d*)\0(.*)/g)].map(([, hash = '', parents, seconds, subject]) => ({
    hash,
    parents: parents ? parents.split(' ') : [],
    time: Number(seconds) * 1000,
    subject: subject?.trimEnd() ?? '',
    changes: [],
  }));
}

/** Returns the commits that `head` contains, newest first, and each before its parents. */
export async function readCommitLog(
  runner: GitRunner,
  head: string,
  directory: string,
  depth: number,
): Promise<Commit[]> {
  const commits = await listCommits(runner, head);
  const cache = getChangeCache(directory);
  let changeCount = 0;
  // Each chunk is cached when it arrives, so a call after a timeout continues from there.
  for (let start = 0; start < commits.length; start += COMMITS_PER_PROCESS) {
    const chunk = commits.slice(start, start + COMMITS_PER_PROCESS);
    const uncachedCommits = chunk.filter((commit) => !cache.has(getCacheKey(commit)));
    const changesByHash = uncachedCommits.length > 0 ? await readChanges(runner, uncachedCommits, depth) : undefined;
    for (const commit of uncachedCommits) cache.set(getCacheKey(commit), changesByHash?.get(commit.hash) ?? []);
    for (const commit of chunk) {
      commit.changes = cache.get(getCacheKey(commit)) ?? [];
      changeCount += commit.changes.length;
    }
    if (changeCount > MAX_CHANGE_COUNT)
      throw new VaultError('TOO_LARGE', `The Git log has over ${MAX_CHANGE_COUNT} note versions. Read it with git.`);
  }
  return commits;
}

/** Returns the vault's notes and submodules in the commit `hash`. */
export async function readTree(runner: GitRunner, hash: string): Promise<Tree> {
  const tree: Tree = { blobIds: new Map(), submodules: [] };
  const output = await runner.run(['ls-tree', '-r', '-z', hash]);
  for (const [, mode, objectId = '', path = ''] of output.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)) {
    const notePath = isRegularFileMode(mode) ? toNotePath(path) : undefined;
    if (notePath) tree.blobIds.set(notePath, objectId);
    if (mode === SUBMODULE_MODE) tree.submodules.push(path as VaultPath);
  }
  return tree;
}
