import type { ReadError } from '../../core/errors.ts';

const MIB = 2 ** 20;

export const MAX_DOCUMENT_BYTES = 100 * MIB;
export const MAX_SEARCHED_TEXT_FILE_BYTES = 16 * MIB;
export const MAX_INPUT_IMAGE_BYTES = 50 * MIB;
export const MAX_IMAGE_PIXEL_COUNT = 100e6;
/** Limits for returned images: Claude scales down a longer side, and Claude Desktop rejects a response over 1 MB. */
export const MAX_OUTPUT_SIDE_PIXELS = 1568;
export const MAX_OUTPUT_IMAGE_BYTES = 700_000;
/** `memoryBytes` is the maximum growth of the process's memory during one job. */
export const DECODING_LIMITS = { milliseconds: 30_000, memoryBytes: 1024 * MIB, characters: 16_000_000 };
export type DecodingLimits = typeof DECODING_LIMITS;
/** The total for all documents of a vault, whose text the search index holds in memory. */
export const MAX_INDEXED_CHARACTER_COUNT = 128_000_000;

const SPLIT_HINT = 'split it, or open it in another program';

export function createLimitProblem(name: keyof DecodingLimits, limits: DecodingLimits): ReadError {
  if (name === 'milliseconds')
    return { code: 'TIMEOUT', reason: `took over ${limits.milliseconds / 1000} s to read; ${SPLIT_HINT}` };
  if (name === 'memoryBytes') return { code: 'TOO_LARGE', reason: `needs too much memory to read; ${SPLIT_HINT}` };
  return { code: 'TOO_LARGE', reason: `has over ${limits.characters.toLocaleString('en')} characters; ${SPLIT_HINT}` };
}
