// Measures the duration of writes and the latency that they add to other requests. Each write is verified on disk.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { parseDocument } from 'yaml';
import { call, type Session } from '../launch.ts';
import { measureRewriteBaseline } from './baselines.ts';
import { measureMaxHealthLatency } from './health-latency.ts';
import {
  computeMedian,
  getResidentMegabytes,
  printRow,
  createRange,
  measureDuration,
  waitUntilIdle,
} from './measure.ts';
import { createTarget, launchServer, type Bench, type Target } from './servers.ts';
import type { Page, Workload } from './workload.ts';

const BATCH_NOTE_COUNT = 500;
const SELECTED_NOTE_COUNT = 5000;
const APPENDED_NOTE = 'Benchmark log.md';
/** Longer than the server caches its last scan of the disk. */
const PAUSE_MS = 3200;

interface VaultSession {
  vault: string;
  session: Session;
}

/** Returns the maximum latency of the /health endpoint of `session` during `action`, in milliseconds. */
function pollHealthDuring({ url }: Session, action: () => Promise<unknown>): Promise<number> {
  return measureMaxHealthLatency((startPolling) => {
    startPolling(url as URL);
    return action();
  });
}

function printHealthLatency(maxLatencyMs: number): void {
  printRow('  Maximum latency of /health', maxLatencyMs, 'ms');
}

async function findLinkingNotes(client: Client, note: string): Promise<string[]> {
  const paths = new Set<string>();
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const { backlinks }: { backlinks: Page } = await call(client, 'obsidian_get_backlinks', {
      path: note,
      limit: 1000,
      offset,
    });
    for (const item of backlinks.items) paths.add(item.path);
    offset = backlinks.nextOffset;
  }
  return [...paths];
}

/** Times three rounds of `write`, each with its own baseline of rewriting `files`. */
async function compareWithRewriteBaseline(
  label: string,
  { vault, session }: VaultSession,
  files: readonly string[],
  { write, check }: { write: (round: number) => Promise<unknown>; check: (round: number) => unknown },
): Promise<void> {
  const baselines: number[] = [];
  const durations: number[] = [];
  const latencies: number[] = [];
  for (const round of createRange(3)) {
    baselines.push(await measureRewriteBaseline(files.map((file) => path.join(vault, file))));
    // Lets the server reindex the baseline's rewrites, which must not count toward the write.
    await sleep(500);
    await call(session.client, 'obsidian_list_tags');
    latencies.push(
      await pollHealthDuring(session, async () => durations.push(await measureDuration(() => write(round)))),
    );
    await check(round);
  }
  printRow(label, computeMedian(durations), 'ms', [
    `the rewrite baseline of ${computeMedian(baselines).toFixed(0)} ms`,
    computeMedian(baselines),
  ]);
  printHealthLatency(Math.max(...latencies));
}

/**
 * Returns the note with the most backlinks among the first 30 `candidates`. Queries the server, because the workload
 * also counts links in comments and code.
 */
export async function findMostLinkedNote(client: Client, candidates: readonly string[]): Promise<string | undefined> {
  const totals: number[] = [];
  for (const note of candidates.slice(0, 30)) {
    const { backlinks } = await call<{ backlinks: Page }>(client, 'obsidian_get_backlinks', { path: note, limit: 1 });
    totals.push(backlinks.total);
  }
  return candidates[totals.indexOf(Math.max(...totals))];
}

/**
 * Resolves `name` to the first note with that name (a vault of copies has several). Defaults to the most linked note.
 */
async function findNoteToRename(
  client: Client,
  { notes, linked }: Workload,
  name: string | undefined,
): Promise<string | undefined> {
  if (name === undefined) return findMostLinkedNote(client, linked);
  const suffix = `/${name.replace(/\.md$/, '')}.md`;
  return notes.find((note) => `/${note}`.endsWith(suffix)) ?? name;
}

async function measureRename(
  { vault, session }: VaultSession,
  workload: Workload,
  name: string | undefined,
): Promise<void> {
  const { client } = session;
  const notePath = await findNoteToRename(client, workload, name);
  if (notePath === undefined) return;
  const originalPath = (await call<{ path: string }>(client, 'obsidian_read_note', { path: notePath, limit: 1 })).path;
  const names = [
    originalPath,
    ...createRange(2).map((round) => originalPath.replace(/\.md$/, ` renamed ${round}.md`)),
    originalPath,
  ];
  const linkingNotes = await findLinkingNotes(client, originalPath);
  const otherLinkingNotes = linkingNotes.filter((note) => note !== originalPath);
  await compareWithRewriteBaseline(
    `Rename, with ${otherLinkingNotes.length} linking notes`,
    { vault, session },
    otherLinkingNotes,
    {
      write: (round) => call(client, 'obsidian_move_note', { path: names[round], destination: names[round + 1] }),
      async check(round) {
        assert.ok(!fs.existsSync(path.join(vault, names[round] ?? '')), 'The rename left the old name');
        const backlinks = await findLinkingNotes(client, names[round + 1] ?? '');
        assert.equal(backlinks.length, linkingNotes.length, 'The rename lost backlinks');
      },
    },
  );
}

/** Returns the frontmatter of `note`, or undefined if it is missing or not plain YAML, as in templates. */
function readProperties(vault: string, note: string): Record<string, unknown> | undefined {
  const source = /^---\r?\n(\w.*?\n)---\r?$/ms.exec(fs.readFileSync(path.join(vault, note), 'utf8'));
  if (source?.index !== 0 || source[0].includes('{{')) return undefined;
  const document = parseDocument(source[1] ?? '');
  const properties: unknown = document.errors.length === 0 ? document.toJS() : undefined;
  return properties instanceof Object ? (properties as Record<string, unknown>) : undefined;
}

async function measureBatch(vaultSession: VaultSession, notes: readonly string[]): Promise<void> {
  const { vault, session } = vaultSession;
  const stride = Math.max(1, Math.floor(notes.length / BATCH_NOTE_COUNT / 1.5));
  const paths = notes
    .filter((note, index) => index % stride === 0 && readProperties(vault, note))
    .slice(0, BATCH_NOTE_COUNT);
  if (paths.length === 0) return console.log('  No note has properties to edit in a batch');
  await compareWithRewriteBaseline(`A batch of ${paths.length} property edits`, vaultSession, paths, {
    async write(round) {
      const steps = [{ tool: 'update_properties', arguments: { set: { benchmark: round } }, paths }];
      const { filesChanged } = await call<{ filesChanged: number }>(session.client, 'obsidian_batch', { steps });
      assert.equal(filesChanged, paths.length);
    },
    check(round) {
      for (const note of paths) assert.equal(readProperties(vault, note)?.benchmark, round, `The batch missed ${note}`);
    },
  });
}

/** Runs on generated notes, so that their number does not depend on the measured vault. */
async function measureSelect(directory: string): Promise<void> {
  const target = createTarget(directory);
  const { vault } = target;
  const notes = createRange(SELECTED_NOTE_COUNT).map((index) => `Book ${index}.md`);
  for (const note of notes) fs.writeFileSync(path.join(vault, note), `---\nrating: 1\n---\n# ${note}\n`);
  await withServer(target, (vaultSession) =>
    compareWithRewriteBaseline(`A select of ${notes.length} notes`, vaultSession, notes, {
      write: (round) =>
        call(vaultSession.session.client, 'obsidian_batch', {
          steps: [
            { tool: 'update_properties', arguments: { set: { benchmark: round } }, select: { where: 'rating > 0' } },
          ],
        }),
      check(round) {
        for (const note of notes) assert.equal(readProperties(vault, note)?.benchmark, round, `select missed ${note}`);
      },
    }),
  );
}

async function timeAppend({ vault, session }: VaultSession): Promise<number> {
  const file = path.join(vault, APPENDED_NOTE);
  const previousContent = fs.readFileSync(file, 'utf8');
  const content = `A line at ${previousContent.length}`;
  const elapsedMs = await measureDuration(() =>
    call(session.client, 'obsidian_update_note', { path: APPENDED_NOTE, mode: 'append', content }),
  );
  assert.equal(fs.readFileSync(file, 'utf8'), `${previousContent}${content}\n`);
  return elapsedMs;
}

/** Appends to both vaults in alternating order, so that drift in machine speed affects both equally. */
async function compareAppends(
  label: string,
  full: VaultSession,
  empty: VaultSession,
  roundCount: number,
  pauseMs: number,
): Promise<void> {
  const fullVaultDurations: number[] = [];
  const emptyVaultDurations: number[] = [];
  async function appendAlternately(): Promise<void> {
    for (const round of createRange(roundCount)) {
      await sleep(pauseMs);
      if (round % 2 === 0) emptyVaultDurations.push(await timeAppend(empty));
      fullVaultDurations.push(await timeAppend(full));
      if (round % 2 === 1) emptyVaultDurations.push(await timeAppend(empty));
    }
  }
  // Both servers are polled, so that both have the same polling overhead.
  const maxLatencyMs = await pollHealthDuring(full.session, () => pollHealthDuring(empty.session, appendAlternately));
  printRow(label, computeMedian(fullVaultDurations), 'ms', [
    `the ${computeMedian(emptyVaultDurations).toFixed(1)} ms in an empty vault`,
    computeMedian(emptyVaultDurations),
  ]);
  printHealthLatency(maxLatencyMs);
}

async function withServer(target: Target, action: (vaultSession: VaultSession) => Promise<void>): Promise<void> {
  const { vault } = target;
  fs.writeFileSync(path.join(vault, APPENDED_NOTE), '# Log\n', { flag: 'wx' });
  const session = await launchServer(target, 'http');
  try {
    // Warm-up: opens the index and loads the write modules before timing starts.
    await call(session.client, 'obsidian_search', { query: 'warm up' });
    await call(session.client, 'obsidian_get_backlinks', { path: APPENDED_NOTE });
    await call(session.client, 'obsidian_list_tags');
    await timeAppend({ vault, session });
    await action({ vault, session });
  } finally {
    await session.stop();
    fs.rmSync(path.join(vault, APPENDED_NOTE));
  }
}

export async function measureWrites(bench: Bench, noteToRename: string | undefined): Promise<void> {
  const { workload } = bench;
  await withServer(bench, async (full) => {
    await withServer(createTarget(path.join(bench.directory, 'empty')), async (empty) => {
      await waitUntilIdle(full.session.pid);
      await compareAppends('An append', full, empty, 40, 0);
      await compareAppends('An append after a pause', full, empty, 6, PAUSE_MS);
    });
    await measureRename(full, workload, noteToRename);
    await measureBatch(full, workload.notes);
    printRow('Resident memory after the writes', getResidentMegabytes(full.session.pid), 'MB');
  });
  await measureSelect(path.join(bench.directory, 'select'));
}
