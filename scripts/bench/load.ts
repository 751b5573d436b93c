// Measures throughput and memory under concurrent clients, and CPU time when idle afterwards.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { call, connectClient } from '../launch.ts';
import { createRange, getCpuTimeMs, getResidentMegabytes, measureDuration, printRow } from './measure.ts';
import { launchServer, type Bench } from './servers.ts';
import { getWord, type Page } from './workload.ts';

/** Sends 10,000 searches from 50 clients and checks every result. */
export async function measureLoad(bench: Bench): Promise<void> {
  const { workload } = bench;
  const { client, url, pid, stop } = await launchServer(bench, 'http');
  try {
    await call(client, 'obsidian_list_tags');
    const clients = await Promise.all(createRange(50).map(() => connectClient(url as URL)));
    const memorySamples: number[] = [];
    const elapsedMs = await measureDuration(async () => {
      for (const _batch of createRange(5)) {
        await Promise.all(
          clients.map(async (loadClient, index) => {
            for (const round of createRange(40)) {
              const { word, noteCount } = getWord(workload, index + round);
              const { total } = await call<Page>(loadClient, 'obsidian_search', { query: word });
              assert.ok(
                total >= noteCount,
                `The search for ${word} returned ${total} notes, expected at least ${noteCount}`,
              );
            }
          }),
        );
        memorySamples.push(getResidentMegabytes(pid));
      }
    });
    await Promise.all(clients.map((loadClient) => loadClient.close()));
    printRow('10,000 searches by 50 clients', elapsedMs, 'ms');
    console.log(`  Resident memory after each 2,000: ${memorySamples.map((size) => size.toFixed(0)).join(', ')} MB`);
    // V8 runs one garbage collection about eight seconds after the last call.
    await sleep(12_000);
    const startCpuMs = getCpuTimeMs(pid);
    await sleep(5000);
    printRow('CPU time in 5 idle seconds', getCpuTimeMs(pid) - startCpuMs, 'ms');
  } finally {
    await stop();
  }
}
