import fs from 'node:fs';
import os from 'node:os';
import { defineConfig } from 'vitest/config';

const testFiles = fs
  .readdirSync(new URL('test', import.meta.url), { recursive: true })
  .map((name) => `test/${name.replaceAll('\\', '/')}`)
  .filter((file) => file.endsWith('.test.js') && !file.startsWith('test/interop/'));

/** True if `file` has tests that scale with TEST_SIZE: see test/support/size.js. */
function hasFullSizeTests(file) {
  return /\bseeded\(|support\/size\.js/.test(fs.readFileSync(new URL(file, import.meta.url), 'utf8'));
}

const sharedOptions = {
  // One more than the core count, since tests often wait for the disk or a timer.
  maxWorkers: os.availableParallelism() + 1,
  // Reloading lib/ for each file would take longer than the tests.
  isolate: false,
  setupFiles: ['test/support/setup.js'],
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...sharedOptions,
          name: 'unit',
          include: ['test/**/*.test.js'],
          exclude: ['test/interop/**'],
          testTimeout: 120_000,
        },
      },
      {
        test: {
          ...sharedOptions,
          name: 'slow',
          include: testFiles.filter(hasFullSizeTests),
          env: { TEST_SIZE: 'full' },
          testTimeout: 300_000,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'interop',
          include: ['test/interop/*.test.js'],
          env: { TEST_SIZE: 'full' },
          testTimeout: 300_000,
          hookTimeout: 300_000,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
