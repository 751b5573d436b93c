// Measures the tools that scan the entire vault. Each baseline rewrites only the files that the tool changes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { call } from '../launch.ts';
import { measureRewriteBaseline } from './baselines.ts';
import { computeMedian, printRow, createRange, measureDuration } from './measure.ts';
import type { Workload } from './workload.ts';
import { findMostLinkedNote } from './writes.ts';

type Scenario = [label: string, tool: string, input: Record<string, unknown>];

const FIXED_OVERHEAD_MS = 300;

async function buildScenarios(client: Client, { words, linked, notes }: Workload): Promise<Scenario[]> {
  const { items } = await call<{ items: { property: string }[] }>(client, 'obsidian_list_properties');
  const hubNote = (await findMostLinkedNote(client, linked)) ?? '';
  const otherNote = linked.find((note) => note !== hubNote);
  const { metadata } = await call<{ metadata: { headings: { text: string }[] } }>(client, 'obsidian_read_note', {
    path: hubNote,
    include_metadata: true,
  });
  const heading = metadata.headings[0]?.text;
  const commonWord = words.findLast(({ noteCount }) => noteCount > notes.length / 20) ?? words[0];
  return [
    [
      'Replace a common word',
      'replace_text',
      { old_text: commonWord?.word, content: 'zyzzyva', case_sensitive: false },
    ],
    ['Rename the commonest property', 'rename_property', { property: items[0]?.property, new_name: 'zyzzyva' }],
    ['Relink the most linked note', 'relink', { from: hubNote, to: otherNote }],
    ['Merge it into another', 'merge_notes', { path: hubNote, into: otherNote }],
    [
      'Rename its heading',
      'update_note',
      { path: hubNote, mode: 'rename_heading', heading, occurrence: 1, content: 'Zyzzyva' },
    ],
    ['Move that section', 'move_section', { path: hubNote, section: heading, occurrence: 1, destination: otherNote }],
  ];
}

export async function measureReorganising(vault: string, workload: Workload, client: Client): Promise<void> {
  const files = workload.notes.map((note) => path.join(vault, note));
  const readIfExists = (file: string): string | undefined =>
    fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
  const originalContents = files.map(readIfExists);
  const findChangedFiles = (): string[] =>
    files.filter((file, index) => readIfExists(file) !== originalContents[index]);
  for (const [label, tool, input] of await buildScenarios(client, workload)) {
    const baselines: number[] = [];
    const durations: number[] = [];
    let changedFiles: string[] = [];
    for (const _round of createRange(3)) {
      // Lets the server reindex the previous rewrites, which must not count toward this write.
      await sleep(500);
      await call(client, 'obsidian_list_tags');
      let result: { changeId?: string; brokenLinks?: unknown } = {};
      durations.push(await measureDuration(async () => (result = await call(client, `obsidian_${tool}`, input))));
      changedFiles = findChangedFiles();
      assert.ok(
        changedFiles.length > 0 && (tool === 'relink' || result.brokenLinks === undefined),
        `${tool} changed no file or broke links`,
      );
      await call(client, 'obsidian_undo', { change_id: result.changeId });
      assert.deepEqual(findChangedFiles(), [], `${tool} was not undone`);
      baselines.push(await measureRewriteBaseline(changedFiles));
    }
    const baselineRatio = Math.max(computeMedian(durations) - FIXED_OVERHEAD_MS, 0) / computeMedian(baselines);
    printRow(`${label}, ${changedFiles.length} notes`, computeMedian(durations), 'ms');
    console.log(
      `    0.3 s and ${baselineRatio.toFixed(2)} x the rewrite baseline of ${computeMedian(baselines).toFixed(0)} ms`,
    );
  }
}
