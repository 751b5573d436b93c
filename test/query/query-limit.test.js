import { expect, test } from 'vitest';
import { computeQueryLimitMs, runWithTimeout } from '../../lib/core/timeout.ts';

test('extends the query time limit by one second for each 10,000 files', () => {
  expect([0, 9999, 10_000, 65_000].map(computeQueryLimitMs)).toEqual([2000, 2000, 3000, 8000]);
});

test('names the limit that applied in the timeout error', () => {
  const backtrack = () => /^(?:a+)+$/.test(`${'a'.repeat(100)}b`);
  expect(() => runWithTimeout('Simplify it.', backtrack, 20)).toThrow('stopped after 0.02 s. Simplify it.');
});
