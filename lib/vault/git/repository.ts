// The Git repository that contains a vault, opened for one call.
import fs from 'node:fs/promises';
import nodePath from 'node:path';
import { VaultError, type ReadError } from '../../core/errors.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';
import { isWithin, type VaultPath } from '../../core/paths.ts';
import { BlobReader } from './blob-reader.ts';
import { readCommitLog, readTree, type Commit, type Tree } from './commit-log.ts';
import { findGitExecutable, GitRunner, type GitEnvironment } from './git-process.ts';

/** The content that a filter stores in place of a note, by its first bytes. Decoding it would run that filter. */
const FILTERED_CONTENTS = [
  { prefix: 'version https://git-lfs.github.com/spec/', reason: 'is stored in Git LFS' },
  { prefix: '\0GITCRYPT\0', reason: 'is encrypted by git-crypt' },
];
const MAX_PREFIX_LENGTH = 64;
/** Where POSIX systems look for a program if PATH is unset. */
const DEFAULT_SEARCH_PATH = '/usr/bin:/bin';

/** True if `directory` or an ancestor has a `.git`. Check it first: on macOS, starting `git` can open a dialog. */
export async function hasGitEntry(directory: string): Promise<boolean> {
  const parent = nodePath.dirname(directory);
  const stats = await fs.lstat(nodePath.join(directory, '.git')).catch(() => undefined);
  return stats !== undefined || (parent !== directory && hasGitEntry(parent));
}

export class GitRepository {
  /** Newest first. */
  readonly commits: readonly Commit[];
  readonly headTree: Tree;
  readonly isShallow: boolean;
  readonly #runner: GitRunner;
  #blobReader: BlobReader | undefined;

  private constructor(runner: GitRunner, commits: readonly Commit[], headTree: Tree, isShallow: boolean) {
    this.#runner = runner;
    this.commits = commits;
    this.headTree = headTree;
    this.isShallow = isShallow;
  }

  /**
   * Returns undefined if the vault at `directory` is in no work tree. Throws if it is, and Git has no history of it or
   * cannot be read. Abort `signal` to end the repository's processes.
   */
  static async open(
    directory: string,
    environment: GitEnvironment,
    signal: AbortSignal,
  ): Promise<GitRepository | undefined> {
    const executable = await findGitExecutable(environment.PATH ?? DEFAULT_SEARCH_PATH, directory);
    if (executable === undefined)
      throw new VaultError('IO', "The vault is in a Git repository, but git is not on the server's PATH. Install it.");
    const runner = new GitRunner(executable, directory, environment, signal);
    const [location, headLine] = await Promise.all([
      runner.run(['rev-parse', '--is-inside-work-tree', '--is-shallow-repository', '--show-cdup']),
      runner.run(['rev-parse', '--quiet', '--verify', 'HEAD']),
    ]);
    const [isInsideWorkTree, isShallow, pathToRoot = ''] = location.split('\n');
    if (isInsideWorkTree !== 'true') return undefined;
    const head = headLine.trim();
    if (head === '') throw new VaultError('NO_MATCH', 'The Git repository has no commits yet. Commit the vault.');
    const [commits, headTree] = await Promise.all([
      readCommitLog(runner, head, directory, pathToRoot.split('/').length - 1),
      readTree(runner, head),
    ]);
    if (commits.some(({ changes }) => changes.length > 0))
      return new GitRepository(runner, commits, headTree, isShallow === 'true');
    throw new VaultError('NO_MATCH', 'No Git commit has a note of this vault. Check .gitignore, and commit the vault.');
  }

  /** Returns the content of `blobId`, or the reason that it is not the text of a note. */
  async readBlob(blobId: string): Promise<Buffer | ReadError> {
    const bytes = await (this.#blobReader ??= new BlobReader(this.#runner)).read(blobId);
    if (bytes === undefined) return { code: 'TOO_LARGE', reason: `exceeds ${formatByteLimit(LIMITS.noteBytes)}` };
    const start = bytes.toString('latin1', 0, MAX_PREFIX_LENGTH);
    const filtered = FILTERED_CONTENTS.find(({ prefix }) => start.startsWith(prefix));
    return filtered ? { code: 'UNSUPPORTED_ENCODING', reason: filtered.reason } : bytes;
  }

  /** Returns those of the untracked `paths` that a commit would not include: ignored, or in a submodule. */
  async filterExcludedPaths(paths: readonly VaultPath[]): Promise<Set<VaultPath>> {
    if (paths.length === 0) return new Set();
    // The prefix keeps a leading colon from being read as pathspec magic.
    const input = paths.map((path) => `./${path}\0`).join('');
    const output = await this.#runner.run(['check-ignore', '--no-index', '--stdin', '-z'], input);
    const ignoredPaths = new Set(output.split('\0'));
    const isInSubmodule = (path: VaultPath): boolean =>
      this.headTree.submodules.some((submodule) => isWithin(path, submodule));
    return new Set(paths.filter((path) => ignoredPaths.has(`./${path}`) || isInSubmodule(path)));
  }

  /** True if the work tree omits some committed files on purpose. */
  isSparse(): Promise<boolean> {
    return this.#isSettingTrue('core.sparseCheckout');
  }

  /** True if a checkout would give `path` CRLF line endings. */
  async checksOutCrlf(path: VaultPath): Promise<boolean> {
    const output = await this.#runner.run(['check-attr', '--stdin', '-z', 'text', 'eol'], `./${path}\0`);
    const [, , text, , , lineEnding] = output.split('\0');
    if (text === 'unset' || lineEnding === 'lf') return false;
    return lineEnding === 'crlf' || this.#isSettingTrue('core.autocrlf');
  }

  async #isSettingTrue(key: string): Promise<boolean> {
    const value = await this.#runner.run(['config', '--get', key]);
    return /^(?:true|yes|on|1)$/i.test(value.trim());
  }
}
