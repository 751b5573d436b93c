// The entry point of the commit thread. It receives one job at a time.
import { parentPort, workerData } from 'node:worker_threads';
import { WorkerHeartbeat } from '../disk/worker-heartbeat.ts';
import { performJob, type CommitJob } from './commit-jobs.ts';

const progress = new WorkerHeartbeat(workerData as SharedArrayBuffer);

parentPort?.on('message', (job: CommitJob) => {
  void performJob(job, progress).then((result) => parentPort?.postMessage(result));
});
