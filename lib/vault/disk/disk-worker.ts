// The entry point of the disk thread.
import { parentPort, receiveMessageOnPort, workerData, type MessagePort } from 'node:worker_threads';
import { JOBS } from './jobs.ts';
import { SerializedError, IDLE, RETIRED, type Batch, type BatchResponse } from './messages.ts';
import { WorkerHeartbeat } from './worker-heartbeat.ts';

type AnyJob = (subject: string, options: object, tick: () => void) => unknown;

const port = parentPort as MessagePort;
const progress = new WorkerHeartbeat(workerData as SharedArrayBuffer);
const bulkBatches: Batch[] = [];

function runJob({ job }: Batch, subject: string): unknown {
  try {
    return (JOBS[job.name] as AnyJob)(subject, job.options, receiveMessages);
  } catch (error) {
    return new SerializedError(error);
  }
}

function runBatch(batch: Batch): void {
  const { id, job, subjects } = batch;
  const previousState = progress.state;
  const responses: unknown[] = [];
  for (let index = 0; index < subjects.length; index++) {
    if (job.isBulk) receiveMessages();
    progress.tick();
    if (previousState === RETIRED || !progress.compareAndSetState(previousState, id + index)) return;
    responses.push(runJob(batch, subjects[index] as string));
    progress.tick();
    if (!progress.compareAndSetState(id + index, previousState)) {
      port.postMessage({ id, responses: responses.slice(-1) } satisfies BatchResponse);
      // In a worker, this ends only the thread.
      process.exit();
    }
  }
  // File bytes are transferred, since a copy would linger in this thread, which seldom collects garbage.
  const { result } = (responses[0] ?? {}) as { result?: unknown };
  const transferList = result instanceof Uint8Array ? [result.buffer as ArrayBuffer] : [];
  port.postMessage({ id, responses } satisfies BatchResponse, transferList);
}

function acceptBatch(batch: Batch): void {
  if (batch.job.isBulk) bulkBatches.push(batch);
  else runBatch(batch);
}

/** Called throughout bulk work, so that a single-file job never waits behind thousands of others. */
function receiveMessages(): void {
  progress.tick();
  for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port))
    acceptBatch(next.message as Batch);
}

port.on('message', (batch: Batch) => {
  acceptBatch(batch);
  while (bulkBatches.length > 0 && progress.state === IDLE) runBatch(bulkBatches.shift() as Batch);
});
