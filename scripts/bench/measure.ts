import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export type Baseline = [name: string, milliseconds: number];

export function computeMedian(values: readonly number[]): number {
  const sorted = values.toSorted((first, second) => first - second);
  return ((sorted[Math.floor(sorted.length / 2)] ?? NaN) + (sorted[Math.ceil(sorted.length / 2) - 1] ?? NaN)) / 2;
}

/** Returns the duration of `action` in milliseconds. */
export async function measureDuration(action: () => unknown): Promise<number> {
  const startTime = performance.now();
  await action();
  return performance.now() - startTime;
}

/** Calls `measure` for each item sequentially and returns the median. */
export async function measureMedian<Item>(
  items: readonly Item[],
  measure: (item: Item) => Promise<number>,
): Promise<number> {
  const results: number[] = [];
  for (const item of items) results.push(await measure(item));
  return computeMedian(results);
}

export function createRange(count: number): number[] {
  return [...Array.from({ length: count }).keys()];
}

export function getResidentMegabytes(pid: number): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024;
}

/** Returns the maximum resident set size of process `pid` so far, or NaN outside Linux. */
export function getPeakResidentMegabytes(pid: number): number {
  if (process.platform !== 'linux') return NaN;
  return Number(/^VmHWM:\s*(\d+) kB$/m.exec(fs.readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]) / 1024;
}

/** Returns the cumulative CPU time of process `pid`, or NaN outside Linux. */
export function getCpuTimeMs(pid: number): number {
  if (process.platform !== 'linux') return NaN;
  const fields = fs
    .readFileSync(`/proc/${pid}/stat`, 'latin1')
    .replace(/^.*\) /s, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** Waits until process `pid` uses at most 50 ms of CPU time in one second. Outside Linux, waits one second. */
export async function waitUntilIdle(pid: number): Promise<void> {
  let startCpuMs: number;
  do {
    startCpuMs = getCpuTimeMs(pid);
    await sleep(1000);
  } while (getCpuTimeMs(pid) - startCpuMs > 50);
}

export function printRow(label: string, value: number, unit: string, baseline?: Baseline): void {
  const ratio = baseline && !Number.isNaN(baseline[1]) ? `${(value / baseline[1]).toFixed(2)} x ${baseline[0]}` : '';
  console.log(
    `  ${label.padEnd(46)}${value.toFixed(value < 100 ? 1 : 0).padStart(8)} ${unit.padEnd(4)}${ratio}`.trimEnd(),
  );
}
