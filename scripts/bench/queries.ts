// Measures a warm Dataview table. Its result is checked against the files and against obsidian_query_notes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { call } from '../launch.ts';
import { measureRipgrepBaseline } from './baselines.ts';
import { computeMedian, printRow, createRange, measureDuration, waitUntilIdle } from './measure.ts';
import { launchServer, type Bench } from './servers.ts';
import type { Page } from './workload.ts';

interface Table {
  total: number;
  items: [link: string, size: number, aliases: unknown][];
}

const TOP_TAG_COUNT = 5;

function queryTable(client: Client, tag: string, minSize: number): Promise<Table> {
  const query = `TABLE file.size, aliases FROM #${tag} WHERE !archived AND file.size > ${minSize} SORT file.size DESC`;
  return call<Table>(client, 'obsidian_run_query', { language: 'dataview', query });
}

async function checkTable(client: Client, vault: string, tag: string, minSize: number, table: Table): Promise<void> {
  const where = `!archived && file.size > ${minSize}`;
  const { total } = await call<Page>(client, 'obsidian_query_notes', { tags: [tag], where, limit: 1 });
  // Dataview also reads tags from `tag:` and from comma-separated strings, unlike Obsidian, so it may return more rows.
  assert.ok(table.total >= total, `The table of #${tag} has ${table.total} rows, but ${total} notes match`);
  for (const [link, size] of table.items) {
    const bytes = fs.readFileSync(path.join(vault, link.slice(2, -2)));
    assert.ok(size === bytes.length && size > minSize, `${link} does not have ${size} bytes`);
    assert.ok(bytes.toString().toLowerCase().includes(tag.toLowerCase()), `${link} does not have #${tag}`);
  }
}

export async function measureQueries(bench: Bench): Promise<void> {
  const { vault } = bench;
  const { client, pid, stop } = await launchServer(bench, 'stdio');
  try {
    const { items } = await call<{ items: { tag: string }[] }>(client, 'obsidian_list_tags', { limit: TOP_TAG_COUNT });
    if (items.length === 0) return;
    for (const { tag } of items) await queryTable(client, tag, 0);
    await waitUntilIdle(pid);
    const ripgrep = await measureRipgrepBaseline(bench);
    const durations: number[] = [];
    const results: [tag: string, minSize: number, table: Table][] = [];
    for (const round of createRange(6)) {
      // A different size in each round keeps queries from repeating.
      const minSize = 100 * (round + 1);
      for (const { tag } of items)
        durations.push(
          await measureDuration(async () => results.push([tag, minSize, await queryTable(client, tag, minSize)])),
        );
    }
    for (const result of results) await checkTable(client, vault, ...result);
    const topTagDurations = durations.filter((_duration, index) => index % items.length === 0);
    printRow('Warm Dataview table, five most used tags', computeMedian(durations), 'ms', ripgrep);
    printRow('Warm Dataview table, the most used tag', computeMedian(topTagDurations), 'ms', ripgrep);
  } finally {
    await stop();
  }
}
