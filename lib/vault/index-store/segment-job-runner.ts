// Runs segment jobs: a small one on the main thread, and a large one in a worker, so that the server stays responsive.
import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { runSegmentJob, type SegmentJob } from '../../index/segment-jobs.ts';
import { startWorker } from '../disk/threads.ts';

/** A job with this much input takes about as long as starting a worker. */
const MAX_MAIN_THREAD_INPUT_BYTES = 200_000;

export class SegmentJobRunner {
  readonly #idleWorkers: Worker[] = [];

  /** Returns the bytes of the new segment. If `signal` aborts, a large job rejects at once with its reason. */
  async run(job: SegmentJob, inputBytes: number, signal?: AbortSignal): Promise<Uint8Array> {
    if (inputBytes <= MAX_MAIN_THREAD_INPUT_BYTES) return runSegmentJob(job);
    signal?.throwIfAborted();
    const worker = this.#idleWorkers.pop() ?? startWorker('#index-worker', undefined);
    worker.postMessage(job);
    try {
      const [bytes] = (await once(worker, 'message', { signal })) as [Uint8Array];
      this.#idleWorkers.push(worker);
      return bytes;
    } catch (error) {
      void worker.terminate();
      signal?.throwIfAborted();
      throw error;
    }
  }

  /** Releases the memory of the workers. Call it when no job is running. */
  stopWorkers(): void {
    for (const worker of this.#idleWorkers.splice(0)) void worker.terminate();
  }
}
