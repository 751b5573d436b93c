// Polls /health from a worker thread, so that a busy client thread does not add to the measured latency.
// Receives the URL and then a stop message, and responds with the maximum latency in milliseconds.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { measureDuration } from './measure.ts';

const POLL_INTERVAL_MS = 10;
const parent = parentPort as MessagePort;

/** Uses `node:http`, because the first `fetch` loads its client, which would count as latency. */
async function requestHealth(url: string): Promise<void> {
  const [response] = (await once(http.get(url), 'response')) as [http.IncomingMessage];
  const body = await text(response);
  if (body !== '{"ok":true}') throw new Error(`/health returned ${body}`);
}

parent.postMessage('ready');
const [healthUrl] = (await once(parent, 'message')) as [string];
let maxLatencyMs = 0;
do {
  maxLatencyMs = Math.max(maxLatencyMs, await measureDuration(() => requestHealth(healthUrl)));
  await sleep(POLL_INTERVAL_MS);
} while (receiveMessageOnPort(parent) === undefined);
parent.postMessage(maxLatencyMs);
