// The last check of a result's size. Reads and pages fit by their own budgets; this bounds writes and extensions.
import { getResultWarnings } from '../changes/outcome.ts';
import { MAX_RESULT_BYTES, measureJsonBytes } from '../core/result-size.ts';
import { MAX_WARNINGS_BYTES, truncateToBudget, truncateWarnings } from '../view/pagination.ts';
import { ImageResult } from './command.ts';

/** Returns the size of the text that is sent for `result`. An image's data is sent separately. */
function measureResultBytes(result: object): number {
  if (!(result instanceof ImageResult)) return measureJsonBytes(result);
  const { data: _data, ...metadata } = result;
  return measureJsonBytes(metadata);
}

/**
 * Returns `result` within `MAX_RESULT_BYTES`, with the pending notices among its warnings. `takeNotices` is not called
 * for a nearly full page, so the notices go with a later result and displace no content.
 */
export function limitResult(result: object, takeNotices: () => string[]): object {
  const byteCount = measureResultBytes(result);
  if (byteCount <= MAX_RESULT_BYTES - MAX_WARNINGS_BYTES) {
    const notices = truncateWarnings(takeNotices());
    return notices.length === 0
      ? result
      : Object.assign(result, { warnings: [...getResultWarnings(result), ...notices] });
  }
  if (byteCount <= MAX_RESULT_BYTES) return result;
  const warnings = getResultWarnings(result);
  const shortenedResult = warnings.length === 0 ? result : { ...result, warnings: truncateWarnings(warnings) };
  const clippedResult = truncateToBudget(shortenedResult, MAX_RESULT_BYTES);
  // The change card's data is under a symbol, which clipping does not copy.
  for (const key of Object.getOwnPropertySymbols(result)) Reflect.set(clippedResult, key, Reflect.get(result, key));
  return clippedResult;
}
