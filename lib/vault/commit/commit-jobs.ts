// The jobs that the commit thread runs.
import fs from 'node:fs';
import type { ChangeRecord, Step } from '../../changes/steps.ts';
import { VaultError } from '../../core/errors.ts';
import { SerializedError } from '../disk/messages.ts';
import { COMMIT_STAGE, type WorkerHeartbeat } from '../disk/worker-heartbeat.ts';
import { toIoError } from '../io-errors.ts';
import { formatPathForMessage, type VaultRoot } from '../safe-path.ts';
import { checkSteps } from './checks.ts';
import { renameWithRetries } from './durable-fs.ts';
import { Journal } from './journal.ts';
import { Recovery } from './recovery.ts';
import { TransactionContext } from './transaction-context.ts';
import { Transaction } from './transaction.ts';

export type CommitJob = { root: VaultRoot; stateDirectory: string } & (
  | { name: 'check'; steps: readonly Step[] }
  | { name: 'recover' }
  | { name: 'commit'; change: ChangeRecord; lockFile: string }
  | { name: 'rollBack'; change: ChangeRecord; attemptedCount: number }
);

export interface CommitResult {
  /** Messages for the user: what recovery skipped, or the state of the vault after a rollback. */
  notices?: string[];
  /** The number of steps attempted before the lock was lost, if it was. They have not been rolled back. */
  lostLockAt?: number;
  /** Set if the change failed and was rolled back. `error` describes both. */
  rollback?: { error: SerializedError; isVaultUnchanged: boolean };
  /** True if the change is committed, but its temporary files or journal remain. */
  needsCleanup?: boolean;
}

/** Rewraps the contents of `steps`, since a `Buffer` arrives from another thread as a `Uint8Array`. */
function restoreBuffers(steps: readonly Step[]): Step[] {
  const toBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return steps.map((step) => {
    if (step.kind === 'replace') return { ...step, before: toBuffer(step.before), bytes: toBuffer(step.bytes) };
    return step.kind === 'create' ? { ...step, bytes: toBuffer(step.bytes) } : step;
  });
}

/** Tries to move a `done` journal back to `swapping`. Returns true if the journal remains `done`. */
async function isIrreversiblyCommitted(journal: Journal): Promise<boolean> {
  if (!fs.existsSync(journal.getPath('done'))) return false;
  try {
    await renameWithRetries(journal.getPath('done'), journal.getPath('swapping'));
    return false;
  } catch {
    return true;
  }
}

async function commitChange(
  context: TransactionContext,
  stateDirectory: string,
  lockFile: string,
  progress: WorkerHeartbeat,
): Promise<CommitResult> {
  const { root, change, tick } = context;
  const journal = new Journal(stateDirectory);
  const recovery = new Recovery(root, stateDirectory, tick);
  const transaction = new Transaction(context);
  const createAbortError = (): VaultError => new VaultError('TIMEOUT', 'The change was aborted.');
  function throwIfAborted(): void {
    if (progress.state === COMMIT_STAGE.aborted || !fs.existsSync(lockFile)) throw createAbortError();
  }

  const originals = checkSteps(root, change.steps, tick);
  if (!progress.compareAndSetState(COMMIT_STAGE.checking, COMMIT_STAGE.writing)) throw createAbortError();
  try {
    throwIfAborted();
    await journal.write('staging', change);
    await transaction.stage(originals);
    throwIfAborted();
    await journal.advance('staging', 'swapping');
    await transaction.swap(throwIfAborted);
    throwIfAborted();
    await journal.advance('swapping', 'done');
    if (!progress.compareAndSetState(COMMIT_STAGE.writing, COMMIT_STAGE.committed)) throw createAbortError();
  } catch (error) {
    // Without the lock, the journal files may belong to another process.
    if (!fs.existsSync(lockFile)) return { lostLockAt: transaction.attemptedCount };
    if (!(await isIrreversiblyCommitted(journal))) {
      const { message, isVaultUnchanged } = await recovery.rollBackFailedChange(change, transaction.attemptedCount);
      const location =
        transaction.currentPath === undefined ? '' : `, at ${formatPathForMessage(root, transaction.currentPath)}`;
      const cause = toIoError(error, `The change could not be saved${location}`);
      // Only a conflict is attributed to a step; an I/O error is not.
      const stepPath = error instanceof VaultError ? transaction.currentPath : undefined;
      if (!(cause instanceof VaultError)) throw cause;
      const failure = new SerializedError(new VaultError(cause.code, `${cause.message} ${message}`, stepPath));
      return { rollback: { error: failure, isVaultUnchanged } };
    }
  }
  const notices: string[] = [];
  try {
    await recovery.finish(context, notices, transaction.markers);
    return { notices };
  } catch {
    return { notices, needsCleanup: true };
  }
}

async function dispatchJob(job: CommitJob, progress: WorkerHeartbeat): Promise<CommitResult> {
  const { root, stateDirectory } = job;
  const tick = (): void => progress.tick();
  if (job.name === 'check') {
    checkSteps(root, restoreBuffers(job.steps), tick);
    return {};
  }
  const recovery = new Recovery(root, stateDirectory, tick);
  if (job.name === 'recover') return { notices: await recovery.recover() };
  const change = { ...job.change, steps: restoreBuffers(job.change.steps) };
  if (job.name === 'rollBack')
    return { notices: [(await recovery.rollBackFailedChange(change, job.attemptedCount)).message] };
  return commitChange(new TransactionContext(root, change, tick), stateDirectory, job.lockFile, progress);
}

export function performJob(job: CommitJob, progress: WorkerHeartbeat): Promise<CommitResult | SerializedError> {
  progress.tick();
  return dispatchJob(job, progress).catch((error: unknown) => new SerializedError(error));
}
