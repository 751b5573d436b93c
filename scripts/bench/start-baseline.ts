// The start baseline: the time from start to first search on a one-note vault, over stdio.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { call, launchOverStdio, SERVER, type Session } from '../launch.ts';
import type { Check } from './checked-queries.ts';
import { computeMedian, createRange, printRow } from './measure.ts';
import { createTarget, type Bench, type Target } from './servers.ts';
import type { Page } from './workload.ts';

const WORD = 'calendar';
const MIN_BASELINE_SAMPLE_COUNT = 3;
const BUILD_COMPARISON_ROUND_COUNT = 11;

export interface StartTiming {
  medianMs: number;
  baselineMs: number;
}

export function createOneNoteTarget(directory: string): Target {
  const target = createTarget(directory);
  fs.writeFileSync(path.join(target.vault, 'Note.md'), `${WORD}\n`);
  return target;
}

/** Returns the milliseconds from calling `launch` to the result of `runQuery`. The check and the exit are untimed. */
export async function timeFromStart(
  launch: () => Promise<Session>,
  runQuery: (session: Session) => Promise<Check>,
): Promise<number> {
  const startTime = performance.now();
  const session = await launch();
  try {
    const check = await runQuery(session);
    const elapsedMs = performance.now() - startTime;
    check();
    return elapsedMs;
  } finally {
    await session.stop();
  }
}

function timeOneNoteStart({ env }: Target, serverPath: string): Promise<number> {
  return timeFromStart(
    () => launchOverStdio(process.execPath, [serverPath, 'mcp'], env),
    async ({ client }) => {
      const { total } = await call<Page>(client, 'obsidian_search', { query: WORD });
      return () => assert.equal(total, 1, `The search of the one-note vault returned ${total} notes`);
    },
  );
}

/** Alternates the baseline with `timeSample`, because machine speed drifts. Returns the median of each. */
export async function measureWithStartBaseline(
  { oneNoteTarget }: Bench,
  roundCount: number,
  timeSample: (round: number) => Promise<number>,
): Promise<StartTiming> {
  const baselines: number[] = [];
  const durations: number[] = [];
  for (const round of createRange(roundCount)) {
    for (const _sample of createRange(Math.ceil(MIN_BASELINE_SAMPLE_COUNT / roundCount)))
      baselines.push(await timeOneNoteStart(oneNoteTarget, SERVER));
    durations.push(await timeSample(round));
  }
  return { medianMs: computeMedian(durations), baselineMs: computeMedian(baselines) };
}

export function printStartRow(label: string, { medianMs, baselineMs }: StartTiming): void {
  printRow(label, medianMs, 'ms', [`the start baseline of ${baselineMs.toFixed(0)} ms`, baselineMs]);
}

/** Compares the baseline with that of another build of Vaultwright, whose `server.cjs` is `previousServerPath`. */
export async function compareStartBaselines(bench: Bench, previousServerPath: string): Promise<void> {
  const previousTarget = createOneNoteTarget(path.join(bench.directory, 'previous-build'));
  const { medianMs, baselineMs } = await measureWithStartBaseline(bench, BUILD_COMPARISON_ROUND_COUNT, () =>
    timeOneNoteStart(previousTarget, previousServerPath),
  );
  printRow('Start to first search, one note', baselineMs, 'ms', [
    `the previous build's ${medianMs.toFixed(0)} ms`,
    medianMs,
  ]);
}
