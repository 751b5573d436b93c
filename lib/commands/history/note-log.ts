// Follows a note through Git's commits, and decides which of them a caller may see.
import { getOrCreate } from '../../core/collections.ts';
import { quote, quoteAll, VaultError } from '../../core/errors.ts';
import { foldName, getFileTitle, withNoteExtension, type VaultPath } from '../../core/paths.ts';
import { matchesLinkName } from '../../view/lookup.ts';
import type { Commit } from '../../vault/git/commit-log.ts';
import type { GitRepository } from '../../vault/git/repository.ts';
import { CommitIndex, type Lifetime, type LogEntry } from './commit-index.ts';
import type { HistoryScope } from './history-scope.ts';
import { ReplacementDetector } from './replaced-notes.ts';
import { matchWorkTree, type WorkTree } from './work-tree.ts';

export const COMMIT_ID_PREFIX = 'git:';

/** The effect of one commit on one note. */
export interface Revision {
  commit: Commit;
  /** The index of `commit` in the log, where 0 is the newest. */
  position: number;
  path: VaultPath;
  /** Undefined if the commit deleted the note. */
  blobId: string | undefined;
  /** Undefined if the commit created the note. */
  before: { path: VaultPath; blobId: string } | undefined;
}

export interface NoteTrace {
  /** Undefined if the note is deleted. */
  diskPath: VaultPath | undefined;
  /** Its path in the newest commit that has it. */
  lastPath: VaultPath;
  /** Newest first, and never empty. */
  revisions: Revision[];
}

/** `source` is the deletion at the old path, if `entry` is the creation of a rename. */
function toRevision({ commit, position, change }: LogEntry, source?: LogEntry): Revision {
  const { path, parentBlobIds } = source?.change ?? change;
  const before = parentBlobIds[0] === undefined ? undefined : { path, blobId: parentBlobIds[0] };
  return { commit, position, path: change.path, blobId: change.blobId, before };
}

export class NoteLog {
  readonly repository: GitRepository;
  readonly index: CommitIndex;
  readonly workTree: WorkTree;
  readonly #scope: HistoryScope;
  readonly #replacementDetector: ReplacementDetector;
  readonly #traces = new Map<Lifetime, Promise<NoteTrace | undefined>>();

  private constructor(scope: HistoryScope, index: CommitIndex, workTree: WorkTree) {
    this.repository = index.repository;
    this.index = index;
    this.workTree = workTree;
    this.#scope = scope;
    this.#replacementDetector = new ReplacementDetector(scope, index.repository);
  }

  static async create(scope: HistoryScope, repository: GitRepository): Promise<NoteLog> {
    const index = new CommitIndex(repository);
    return new NoteLog(scope, index, await matchWorkTree(index, scope.vault, scope.changes.toReversed()));
  }

  get #hidesPaths(): boolean {
    return this.#scope.vault.visibility.isActive;
  }

  /** Returns the fields that every row of `commits` has. A commit's message can name hidden notes. */
  toRow(commit: Commit, path: VaultPath): object {
    const summary = this.#hidesPaths ? undefined : commit.subject;
    return { changeId: COMMIT_ID_PREFIX + commit.hash, time: new Date(commit.time).toISOString(), summary, path };
  }

  /** Returns the trace of the note at `diskPath` or, without one, of the note that once matched `requestedName`. */
  async findTrace(requestedName: string, diskPath: VaultPath | undefined): Promise<NoteTrace | undefined> {
    if (diskPath !== undefined) return this.traceDiskPath(diskPath);
    const traces = new Set<NoteTrace>();
    for (const lifetime of this.findLifetimesByName(requestedName)) {
      const trace = await this.traceLifetime(lifetime);
      if (trace?.revisions.some(({ path }) => path === lifetime.path)) traces.add(trace);
    }
    if (traces.size <= 1) return [...traces][0];
    const paths = [...traces].map((trace) => trace.diskPath ?? trace.lastPath);
    throw new VaultError(
      'AMBIGUOUS',
      `${quote(requestedName)} was the name of several notes: ${quoteAll(paths)}. Pass the full path.`,
    );
  }

  /** Returns the newest lifetime of the path `name`, or else of each path that a link to `name` could match. */
  findLifetimesByName(name: string): Lifetime[] {
    const notePath = withNoteExtension(
      name
        .replaceAll('\\', '/')
        .replace(/^(?:\.\/)+/, '')
        .normalize(),
    ) as VaultPath;
    const exactMatch = this.index.lifetimes.get(notePath);
    if (exactMatch) return [exactMatch];
    const title = foldName(getFileTitle(notePath));
    return [...this.index.lifetimes.values()].filter(
      ({ path }) => foldName(getFileTitle(path)) === title && matchesLinkName(path, name),
    );
  }

  /** With `since`, the trace may end at the first revision before that time. */
  async traceDiskPath(diskPath: VaultPath, since?: number): Promise<NoteTrace | undefined> {
    const lifetime = this.workTree.lifetimes.get(diskPath);
    if (lifetime)
      return since === undefined ? this.traceLifetime(lifetime) : this.#buildTrace(lifetime, diskPath, since);
    const deletedLifetime = await this.#ifDeleted(this.index.lifetimes.get(diskPath.normalize() as VaultPath));
    return deletedLifetime && this.#buildTrace(deletedLifetime, diskPath, since);
  }

  /** Returns the trace of the note that `lifetime` is a part of, or undefined if a caller may not see that note. */
  async traceLifetime(lifetime: Lifetime): Promise<NoteTrace | undefined> {
    const lastLifetime = await this.findLastLifetime(lifetime);
    return getOrCreate(this.#traces, lastLifetime, () =>
      this.#buildTrace(lastLifetime, this.workTree.diskPaths.get(lastLifetime)),
    );
  }

  /** Follows the note of `lifetime` through later renames and re-creations. */
  async findLastLifetime(lifetime: Lifetime): Promise<Lifetime> {
    if (lifetime.deletion === undefined || this.index.getHeadBlobId(lifetime) !== undefined) return lifetime;
    const renamedLifetime = (await this.index.findRenameCounterpart(lifetime.deletion))?.lifetime;
    if (renamedLifetime) return this.findLastLifetime(renamedLifetime);
    const { next } = lifetime;
    const isRecreated =
      next && !this.#hidesPaths && !(await this.index.findRenameCounterpart(next.entries[0] as LogEntry));
    return isRecreated ? this.findLastLifetime(next) : lifetime;
  }

  /**
   * Returns `lifetime` if a commit deleted its note without renaming it, so that a new note at its path continues it.
   * With anything hidden it never does, since the deletion may have been a move to a hidden path.
   */
  async #ifDeleted(lifetime: Lifetime | undefined): Promise<Lifetime | undefined> {
    if (this.#hidesPaths || lifetime?.deletion === undefined || this.index.getHeadBlobId(lifetime)) return undefined;
    return (await this.index.findRenameCounterpart(lifetime.deletion)) ? undefined : lifetime;
  }

  async #buildTrace(
    lifetime: Lifetime,
    diskPath: VaultPath | undefined,
    since?: number,
  ): Promise<NoteTrace | undefined> {
    const { vault } = this.#scope;
    const isVisible = diskPath !== undefined && !vault.isHidden(diskPath) && !vault.isHidden(lifetime.path);
    if (this.#hidesPaths && !isVisible) return undefined;
    const revisions = await this.#listRevisions(lifetime, since ?? -Infinity);
    if (this.#hidesPaths && diskPath !== undefined) {
      const ownCount = await this.#replacementDetector.countOwnRevisions(diskPath, revisions);
      const oldestOwnRevision = revisions[ownCount - 1];
      if (oldestOwnRevision === undefined) return undefined;
      if (revisions.splice(ownCount).length > 0) oldestOwnRevision.before = undefined;
    }
    return { diskPath, lastPath: lifetime.path, revisions };
  }

  /** A rename from a hidden path counts as the note's creation. */
  async #listRevisions(lastLifetime: Lifetime, since: number): Promise<Revision[]> {
    const revisions: Revision[] = [];
    let renameSource: LogEntry | undefined;
    for (let lifetime: Lifetime | undefined = lastLifetime; lifetime;) {
      await this.#scope.scheduler.yieldIfDue();
      const [creation, ...laterEntries] = lifetime.entries as [LogEntry, ...LogEntry[]];
      for (const entry of laterEntries) if (entry !== renameSource) revisions.push(toRevision(entry));
      const isBeforeSince: boolean = creation.commit.time < since;
      renameSource = isBeforeSince ? undefined : await this.index.findRenameCounterpart(creation);
      if (renameSource && this.#scope.vault.isHidden(renameSource.change.path)) renameSource = undefined;
      revisions.push(toRevision(creation, renameSource));
      lifetime = isBeforeSince ? undefined : (renameSource?.lifetime ?? (await this.#ifDeleted(lifetime.previous)));
    }
    return revisions.sort((first, second) => first.position - second.position);
  }
}

/** Returns the last revision before `time`: the newest that precedes, in the log, every revision since. */
export function findRevisionBefore({ revisions }: NoteTrace, time: number): Revision | undefined {
  return revisions[revisions.findLastIndex(({ commit }) => commit.time >= time) + 1];
}
