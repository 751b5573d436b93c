import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { VaultError } from '../../core/errors.ts';
import { WorkerHeartbeat } from './worker-heartbeat.ts';

export interface WatchedWorker {
  worker: Worker;
  progress: WorkerHeartbeat;
}

/** The workers that are stuck in a system call, which nothing can interrupt. */
export const hungWorkers = new Set<Worker>();

/** Bounds the memory of hung workers. Reads that are slow but within the timeout can occupy twenty at once. */
const MAX_HUNG_THREAD_COUNT = 48;

export function requireThreadCapacity(): void {
  if (hungWorkers.size < MAX_HUNG_THREAD_COUNT) return;
  throw new VaultError(
    'TIMEOUT',
    "The vault's drive is not responding: many reads hang. Download the vault to this computer, or reconnect the drive.",
  );
}

/** Starts the package's built worker `entry`, with a small young generation to save memory. */
export function startWorker(entry: string, workerData: unknown): Worker {
  const file = createRequire(import.meta.url).resolve(entry);
  return new Worker(file, { workerData, resourceLimits: { maxYoungGenerationSizeMb: 6 } });
}

export function startWatchedWorker(entry: string): WatchedWorker {
  const progress = new WorkerHeartbeat();
  return { worker: startWorker(entry, progress.memory), progress };
}
