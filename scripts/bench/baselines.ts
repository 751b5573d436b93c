// Baselines: the duration of equivalent work without a server, in milliseconds.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { measureMedian, measureDuration, type Baseline } from './measure.ts';
import type { Bench } from './servers.ts';

const RIPGREP_WORD_COUNT = 6;

/** Returns the duration of a ripgrep search for `pattern`, or NaN if ripgrep is not installed. */
export function timeRipgrep(vault: string, pattern: string): number {
  const startTime = performance.now();
  const { error } = spawnSync('rg', ['-ic', pattern, vault], { maxBuffer: 1 << 28 });
  return error ? NaN : performance.now() - startTime;
}

/** Each section measures this baseline again, because machine speed drifts. */
export async function measureRipgrepBaseline({ vault, workload }: Bench): Promise<Baseline> {
  const medianMs = await measureMedian(workload.words.slice(0, RIPGREP_WORD_COUNT), async ({ word }) =>
    timeRipgrep(vault, word),
  );
  return [`the ripgrep baseline of ${medianMs.toFixed(0)} ms`, medianMs];
}

export function measureRewriteBaseline(files: readonly string[]): Promise<number> {
  return measureDuration(() => {
    for (const file of files) {
      const descriptor = fs.openSync(`${file}.tmp`, 'w');
      fs.writeFileSync(descriptor, fs.readFileSync(file));
      fs.fsyncSync(descriptor);
      fs.closeSync(descriptor);
      fs.renameSync(`${file}.tmp`, file);
    }
  });
}
