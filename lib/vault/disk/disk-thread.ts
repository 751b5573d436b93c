// One worker does all reads, under a watchdog. A hung system call cannot be interrupted, so its thread is retired, and
// all other work moves to a new one.
import { LIMITS } from '../../core/limits.ts';
import type { JobResult, JobName } from './jobs.ts';
import { BATCH_SIZE, RETIRED, type Batch, type BatchResponse, type SerializedError, type DiskJob } from './messages.ts';
import { hungWorkers, requireThreadCapacity, startWatchedWorker, type WatchedWorker } from './threads.ts';

/** The response for a subject whose system call exceeded the read timeout. */
export const JOB_TIMED_OUT = Symbol('timed out');
export type JobResponse<Name extends JobName> = JobResult<Name> | SerializedError | typeof JOB_TIMED_OUT;
type ResponseHandler<Name extends JobName> = (
  subjects: readonly string[],
  responses: JobResponse<Name>[],
) => Promise<void> | void;

interface PendingBatch extends Batch {
  /** Called without `responses` if the thread was retired first. */
  resolve: (responses?: unknown[]) => void;
  reject: (error: unknown) => void;
}

/** Keeps a batch's id within the 32 bits of a thread's state. */
const MAX_BATCH_ID = BATCH_SIZE * 2 ** 22;

/**
 * The jobs that retired threads are blocked on. They are not resubmitted, since each retry would cost another thread.
 */
const hungJobs = new Set<{ jobKey: string; subject: string; response: Promise<unknown> }>();
let currentThread: DiskThread | undefined;

/** Ignores `purpose` for reads, so that a direct read and a bulk load of one file have the same key. */
function getJobKey({ name, options }: DiskJob): string {
  return JSON.stringify([name, name === 'read' ? { ...options, purpose: undefined } : options]);
}

class DiskThread {
  readonly #thread: WatchedWorker;
  readonly #pending = new Map<number, PendingBatch>();
  #lastId = 0;
  #watchdog: NodeJS.Timeout | undefined;

  constructor(thread: WatchedWorker) {
    this.#thread = thread;
    thread.worker.on('message', ({ id, responses }: BatchResponse) => {
      this.#pending.get(id)?.resolve(responses);
      this.#pending.delete(id);
      if (this.#pending.size === 0) this.#stopWatching();
    });
    thread.worker.on('error', (error) => {
      if (currentThread === this) currentThread = undefined;
      this.#stopWatching();
      for (const { reject } of this.#pending.values()) reject(error);
    });
    thread.worker.unref();
  }

  run(job: DiskJob, subjects: readonly string[]): Promise<unknown[] | undefined> {
    this.#lastId = (this.#lastId % MAX_BATCH_ID) + BATCH_SIZE;
    const batch: Batch = { id: this.#lastId, job, subjects };
    this.#thread.worker.postMessage(batch);
    this.#watchdog ??= this.#thread.progress.watch(() => this.#retire());
    return new Promise((resolve, reject) => this.#pending.set(batch.id, { ...batch, resolve, reject }));
  }

  #stopWatching(): void {
    clearInterval(this.#watchdog);
    this.#watchdog = undefined;
  }

  #retire(): void {
    const { worker, progress } = this.#thread;
    const { state } = progress;
    const index = state % BATCH_SIZE;
    const stuckBatch = this.#pending.get(state - index);
    if (stuckBatch === undefined || !progress.compareAndSetState(state, RETIRED)) return;
    currentThread = undefined;
    this.#stopWatching();
    const interruptedBatches = [...this.#pending.values()];
    this.#pending.clear();

    const response = new Promise((resolve) => {
      const resolveHungJob = (lateResponse: unknown): void => {
        hungJobs.delete(hungJob);
        hungWorkers.delete(worker);
        resolve(lateResponse);
      };
      this.#pending.set(stuckBatch.id, {
        ...stuckBatch,
        resolve: (lateResponse) => resolveHungJob(lateResponse?.[0]),
        reject: () => resolveHungJob(JOB_TIMED_OUT),
      });
      this.#watchdog = progress.watch((stalledMs) => {
        // Detecting the hang has used part of the timeout.
        if (stalledMs < LIMITS.readMilliseconds - 500) return;
        this.#stopWatching();
        resolve(JOB_TIMED_OUT);
      });
    });
    const hungJob = {
      jobKey: getJobKey(stuckBatch.job),
      subject: stuckBatch.subjects[index] as string,
      response,
    };
    hungJobs.add(hungJob);
    hungWorkers.add(worker);
    for (const { resolve } of interruptedBatches) resolve();
  }
}

/** Adopts a worker that was started early. */
export function useDiskWorker(thread: WatchedWorker): void {
  currentThread = new DiskThread(thread);
}

function getDiskThread(): DiskThread {
  if (currentThread === undefined) requireThreadCapacity();
  return (currentThread ??= new DiskThread(startWatchedWorker('#disk-worker')));
}

async function runBatch<Name extends JobName>(
  job: DiskJob<Name>,
  subjects: readonly string[],
  onResponses: ResponseHandler<Name>,
): Promise<void> {
  if (subjects.length === 0) return;
  const hungJob = [...hungJobs].find(({ jobKey, subject }) => subjects.includes(subject) && jobKey === getJobKey(job));
  if (hungJob) {
    const otherSubjects = subjects.toSpliced(subjects.indexOf(hungJob.subject), 1);
    const lateResponse = hungJob.response.then((response) =>
      onResponses([hungJob.subject], [response as JobResponse<Name>]),
    );
    await Promise.all([lateResponse, runBatch(job, otherSubjects, onResponses)]);
    return;
  }
  const responses = await getDiskThread().run(job, subjects);
  await (responses ? onResponses(subjects, responses as JobResponse<Name>[]) : runBatch(job, subjects, onResponses));
}

/** Runs `job` for each of `subjects`, and calls `onResponses` with each batch of responses as it arrives. */
export async function runDiskJobs<Name extends JobName>(
  job: DiskJob<Name>,
  subjects: readonly string[],
  onResponses: ResponseHandler<Name>,
): Promise<void> {
  const batches: Promise<void>[] = [];
  for (let start = 0; start < subjects.length; start += BATCH_SIZE)
    batches.push(runBatch(job, subjects.slice(start, start + BATCH_SIZE), onResponses));
  await Promise.all(batches);
}

export function runDiskJob<Name extends JobName>(job: DiskJob<Name>, subject: string): Promise<JobResponse<Name>> {
  return new Promise((resolve, reject) => {
    runBatch(job, [subject], (_subjects, [response]) => resolve(response as JobResponse<Name>)).catch(reject);
  });
}
