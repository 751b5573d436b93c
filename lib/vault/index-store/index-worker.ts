// The entry point of the thread that builds large segments.
import { parentPort, type MessagePort } from 'node:worker_threads';
import { runSegmentJob, type SegmentJob } from '../../index/segment-jobs.ts';

const port = parentPort as MessagePort;

port.on('message', (job: SegmentJob) => {
  const bytes = runSegmentJob(job);
  port.postMessage(bytes, [bytes.buffer as ArrayBuffer]);
});
