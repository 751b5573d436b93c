// `npm test` tries a few cases of each large test, and `npm run test:slow` runs the same code at full size.
import { test, vi } from 'vitest';
import { LIMITS } from '../../lib/core/limits.ts';

const IS_FULL_SIZE = process.env.TEST_SIZE === 'full';

export function selectBySize(quickValue, fullValue) {
  return IS_FULL_SIZE ? fullValue : quickValue;
}

/** Returns the first `count` of `cases` in the quick run, and all of them in the slow run. */
export function limitCases(cases, count = 1) {
  return selectBySize(cases.slice(0, count), cases);
}

/** Declares a test that runs only in the slow run. */
export const slowTest = test.runIf(IS_FULL_SIZE);

/** Sets the in-process query timeout to 100 ms in the quick run. Returns a function that restores it. */
export function shortenQueryTimeout() {
  const milliseconds = selectBySize(100, LIMITS.queryMilliseconds);
  const spy = vi.spyOn(LIMITS, 'queryMilliseconds', 'get').mockReturnValue(milliseconds);
  return () => spy.mockRestore();
}
