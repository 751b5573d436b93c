import { createContext, Script, type Context } from 'node:vm';
import { getSystemErrorCode, VaultError } from './errors.ts';
import { LIMITS } from './limits.ts';

let runner: { script: Script; context: Context } | undefined;

/** A query over the vault gets one more second for each multiple of this many files, to decode their records. */
const FILES_PER_EXTRA_SECOND = 10_000;

/**
 * Runs `work` synchronously, and throws TIMEOUT with `hint` after `timeoutMs`, even inside a native regular expression.
 * The message names `limitMs`. The VM script is a fixed call: no user input is evaluated as code.
 */
export function runWithTimeout<Result>(
  hint: string,
  work: () => Result,
  limitMs: number = LIMITS.queryMilliseconds,
  timeoutMs: number = limitMs,
): Result {
  const { script, context } = (runner ??= { script: new Script('work()'), context: createContext({}) });
  context.work = work;
  try {
    return script.runInContext(context, { timeout: timeoutMs }) as Result;
  } catch (error) {
    if (getSystemErrorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new VaultError('TIMEOUT', `The query was stopped after ${limitMs / 1000} s. ${hint}`);
  } finally {
    context.work = undefined;
  }
}

/** Returns the time limit of a query that can decode the records of `fileCount` files. */
export function computeQueryLimitMs(fileCount: number): number {
  return LIMITS.queryMilliseconds + Math.floor(fileCount / FILES_PER_EXTRA_SECOND) * 1000;
}

/** Like `runWithTimeout`, for work in several parts: the calls of the returned function share one limit. */
export function createTimeBudget(hint: string): <Result>(work: () => Result) => Result {
  let elapsedMs = 0;
  return (work) => {
    const limitMs = LIMITS.queryMilliseconds;
    // Only `work` counts, since starting the timer takes longer than a short part does.
    const runMeasured = (): ReturnType<typeof work> => {
      const startedAt = performance.now();
      const result = work();
      elapsedMs += performance.now() - startedAt;
      return result;
    };
    return runWithTimeout(hint, runMeasured, limitMs, Math.max(Math.ceil(limitMs - elapsedMs), 1));
  };
}
