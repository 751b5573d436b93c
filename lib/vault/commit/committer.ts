// The only entry point for changing a vault. The file operations run in the commit thread.
import { createHash } from 'node:crypto';
import nodePath from 'node:path';
import type { NewChange, ChangeRecord, Step } from '../../changes/steps.ts';
import { createCancelledError, throwIfAborted, VaultError } from '../../core/errors.ts';
import { checkRoot } from '../disk/disk.ts';
import { unwrapResponse } from '../disk/messages.ts';
import { log } from '../../core/log.ts';
import { toIoError } from '../io-errors.ts';
import type { VaultRoot } from '../safe-path.ts';
import { SerialQueue } from '../serial-queue.ts';
import type { CommitResult, CommitJob } from './commit-jobs.ts';
import { prepareCommitThread, runCommitJob } from './commit-thread.ts';
import { History } from './history.ts';
import { Journal } from './journal.ts';
import { acquireLock, type Lock } from './lock.ts';

/** Returns the notices of a job that ended after its call timed out, for the next response. */
async function getLateNotices(job: Promise<CommitResult>): Promise<string[]> {
  try {
    const { notices = [], rollback } = await job;
    return rollback && !rollback.isVaultUnchanged ? [rollback.error.failure.message] : notices;
  } catch (error) {
    return error instanceof VaultError ? [error.message] : [];
  }
}

export class Committer {
  /** This vault's subdirectory of the state directory. */
  readonly directory: string;
  readonly history: History;
  /** Recovery messages that await the next response. */
  readonly notices: string[] = [];
  readonly #vault: { root: VaultRoot; stateDirectory: string };
  readonly #journal: Journal;
  readonly #writeQueue = new SerialQueue();
  /** Serializes previews and commits on one thread. */
  readonly #jobQueue = new SerialQueue();
  #lock: Lock | undefined;
  /** Set while an aborted job is still blocked in a write. */
  #stuckJob: Promise<unknown> | undefined;

  constructor(root: VaultRoot, stateDirectory: string) {
    const directory = nodePath.join(
      stateDirectory,
      createHash('sha256').update(root.folder).digest('hex').slice(0, 16),
    );
    this.#vault = { root, stateDirectory: directory };
    this.#journal = new Journal(directory);
    this.directory = directory;
    this.history = new History(directory);
  }

  get hasUnfinishedChange(): boolean {
    return this.#journal.phase !== undefined;
  }

  /** Runs `task` under the cross-process lock, after recovering any interrupted change. */
  runExclusively<Result>(task: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      const rejectAsCancelled = (): void => reject(createCancelledError());
      throwIfAborted(signal);
      signal?.addEventListener('abort', rejectAsCancelled);
      this.#writeQueue
        .run(() => {
          signal?.removeEventListener('abort', rejectAsCancelled);
          return this.#runUnderLock(task, signal);
        })
        .then(resolve, reject);
    });
  }

  /** Throws if `steps` fail the checks that precede a commit. Writes nothing. */
  async check(steps: readonly Step[]): Promise<void> {
    await this.#run({ ...this.#vault, name: 'check', steps });
  }

  /** Commits `newChange` atomically, and returns its id. Must be called within `runExclusively`. */
  async commit(newChange: NewChange): Promise<string> {
    const now = new Date();
    const change: ChangeRecord = { id: await this.history.allocateId(now), time: now.toISOString(), ...newChange };
    const lockFile = (this.#lock as Lock).file;
    const job = this.#run({ ...this.#vault, name: 'commit', change, lockFile });
    const { rollback, lostLockAt, needsCleanup, notices } = await job.catch(async (error: unknown) => {
      // A thread that crashed, for example out of memory, has not rolled back.
      if (!(error instanceof VaultError) && this.#journal.hasFiles) await this.#recover();
      throw error;
    });
    if (rollback) unwrapResponse(rollback.error);
    if (lostLockAt !== undefined) throw await this.#rollBackAfterLockLoss(change, lostLockAt);
    this.notify(notices);
    const logCleanupFailure = (): void =>
      log('A change was saved, but its cleanup failed. The next write tries again.');
    if (needsCleanup) logCleanupFailure();
    else await this.history.add(change.id, now).catch(logCleanupFailure);
    return change.id;
  }

  /** Resolves when all queued changes have finished. */
  drain(): Promise<void> {
    return this.#writeQueue.run(() => Promise.resolve());
  }

  /** Logs `notices`, and queues them for the next response. */
  notify(notices: readonly string[] = []): void {
    for (const notice of notices) log(notice);
    this.notices.push(...notices);
  }

  async #runUnderLock<Result>(task: () => Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
    try {
      throwIfAborted(signal);
      this.#requireNotStuck();
      prepareCommitThread();
      await checkRoot(this.#vault.root);
      this.#lock = await this.#acquireLock(signal);
      if (this.#journal.hasFiles) await this.#recover();
      throwIfAborted(signal);
      return await task();
    } catch (error) {
      throw toIoError(error, 'The vault or the state directory (VAULT_STATE_DIR) cannot be used');
    } finally {
      const lock = this.#lock;
      this.#lock = undefined;
      if (this.#stuckJob) void this.#stuckJob.then(() => lock?.release());
      else lock?.release();
    }
  }

  #acquireLock(signal?: AbortSignal): Promise<Lock> {
    return acquireLock(nodePath.join(this.#vault.stateDirectory, 'lock'), signal);
  }

  async #recover(): Promise<void> {
    const { notices } = await this.#run({ ...this.#vault, name: 'recover' });
    this.notify(notices);
  }

  /**
   * Rolls back `change` after the state directory was removed, or another process judged this one dead. It proceeds
   * even if the lock cannot be reacquired, since a partial change must not remain.
   */
  async #rollBackAfterLockLoss(change: ChangeRecord, attemptedCount: number): Promise<VaultError> {
    this.#lock?.release();
    this.#lock = await this.#acquireLock().catch(() => undefined);
    const { notices = [] } = await this.#run({ ...this.#vault, name: 'rollBack', change, attemptedCount });
    const cause =
      'The change lost its lock: the state directory (VAULT_STATE_DIR) was removed, or this process was paused for too long. Try again.';
    return new VaultError('IO', [cause, ...notices].join(' '));
  }

  #run(job: CommitJob): Promise<CommitResult> {
    return this.#jobQueue.run(() => {
      this.#requireNotStuck();
      return runCommitJob(job, (completion) => {
        this.#stuckJob = getLateNotices(completion).then((notices) => {
          this.notify(notices);
          this.#stuckJob = undefined;
        });
      });
    });
  }

  #requireNotStuck(): void {
    if (this.#stuckJob === undefined) return;
    throw new VaultError(
      'TIMEOUT',
      "An earlier change is still waiting for the vault's drive, so this one was not started. Reconnect the drive, or restart the server.",
    );
  }
}
