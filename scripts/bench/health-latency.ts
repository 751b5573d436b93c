import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

/**
 * Returns the maximum latency of /health in milliseconds, from when `action` calls `startPolling` until it ends. The
 * polling thread is ready beforehand, so `action` can start the server.
 */
export async function measureMaxHealthLatency(
  action: (startPolling: (serverUrl: URL) => void) => Promise<unknown>,
): Promise<number> {
  const poller = new Worker(new URL('health-poller.js', import.meta.url));
  const startPolling = (serverUrl: URL): void => poller.postMessage(new URL('/health', serverUrl).href, []);
  try {
    await once(poller, 'message');
    const [[maxLatencyMs]] = await Promise.all([
      once(poller, 'message') as Promise<[number]>,
      action(startPolling).then(() => poller.postMessage('stop', [])),
    ]);
    return maxLatencyMs;
  } finally {
    await poller.terminate();
  }
}
