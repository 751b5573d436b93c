// Runs a job in the commit thread, under a watchdog.
import { once } from 'node:events';
import { VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { unwrapResponse, type SerializedError } from '../disk/messages.ts';
import { COMMIT_STAGE } from '../disk/worker-heartbeat.ts';
import { hungWorkers, requireThreadCapacity, startWatchedWorker, type WatchedWorker } from '../disk/threads.ts';
import { createDiskTimeoutError } from '../io-errors.ts';
import type { CommitResult, CommitJob } from './commit-jobs.ts';

/** Longer than the read timeout, since fsync can be slow on a busy filesystem. */
const WRITE_TIMEOUT_MS = 15_000;

/**
 * An idle thread collects no garbage, so it is terminated after a job with more steps than this, to free the memory.
 */
const MAX_REUSE_STEP_COUNT = 1000;

/** One thread is reused between jobs. Concurrent jobs for other vaults start additional threads. */
let idleThread: WatchedWorker | undefined;

function startThread(): WatchedWorker {
  requireThreadCapacity();
  const thread = startWatchedWorker('#commit-worker');
  thread.worker.on('error', () => {
    if (idleThread === thread) idleThread = undefined;
  });
  thread.worker.unref();
  return thread;
}

/** Starts the thread early, so that its startup overlaps with planning the write. */
export function prepareCommitThread(): void {
  idleThread ??= startThread();
}

/**
 * Runs `job`, and aborts it if it stalls. A job that stalls while writing resumes when the filesystem responds, so
 * `onStuck` receives a promise of its completion, and the caller must hold the lock until then.
 */
export function runCommitJob(
  job: CommitJob,
  onStuck: (completion: Promise<CommitResult>) => void,
): Promise<CommitResult> {
  const thread = idleThread ?? startThread();
  const { worker, progress } = thread;
  idleThread = undefined;
  progress.compareAndSetState(
    progress.state,
    job.name === 'check' || job.name === 'commit' ? COMMIT_STAGE.checking : COMMIT_STAGE.writing,
  );
  worker.postMessage(job);
  const steps = job.name === 'check' ? job.steps : job.name === 'commit' ? job.change.steps : [];
  const isLarge = steps.length > MAX_REUSE_STEP_COUNT;
  const response = once(worker, 'message').then(([result]) => {
    if (idleThread || isLarge) void worker.terminate();
    else idleThread = thread;
    worker.unref();
    return result as CommitResult | SerializedError;
  });

  return new Promise((resolve, reject) => {
    const watchdog = progress.watch((stalledMs) => {
      const stage = progress.state;
      if (stalledMs < (stage === COMMIT_STAGE.checking ? LIMITS.readMilliseconds : WRITE_TIMEOUT_MS)) return;
      if (!progress.compareAndSetState(stage, COMMIT_STAGE.aborted)) return;
      clearInterval(watchdog);
      hungWorkers.add(worker);
      worker.unref();
      if (stage === COMMIT_STAGE.checking) return reject(createDiskTimeoutError('A file of this change'));
      onStuck(completion);
      if (stage === COMMIT_STAGE.committed) return resolve({ needsCleanup: true });
      reject(
        new VaultError(
          'TIMEOUT',
          'The drive stopped responding during a change. The change is rolled back when it responds, or at the next start. Reconnect the drive.',
        ),
      );
    });
    const completion = response
      .finally(() => {
        clearInterval(watchdog);
        hungWorkers.delete(worker);
      })
      .then(unwrapResponse);
    completion.then(resolve, reject);
  });
}
