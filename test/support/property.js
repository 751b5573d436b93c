import fc from 'fast-check';
import { selectBySize } from './size.js';

/**
 * Returns fast-check parameters with a fixed seed and `fullRunCount` runs, or a tenth of them in the quick run.
 * PROPERTY_SEED overrides the seed, and PROPERTY_SCALE multiplies the run count.
 */
export function seeded(fullRunCount) {
  const runCount = selectBySize(Math.ceil(fullRunCount / 10), fullRunCount);
  return {
    seed: Number(process.env.PROPERTY_SEED ?? 2031),
    numRuns: runCount * Number(process.env.PROPERTY_SCALE ?? 1),
  };
}

/**
 * Scales `count`, the minimum number of generated cases of some kind, to the run size. Small samples vary more, so the
 * quick run requires a twentieth, not a tenth.
 */
export function scaleMinimum(count) {
  return selectBySize(Math.floor(count / 20), count);
}

/** Generates text from up to `maxTokenCount` of `tokens`, which random characters would rarely form. */
export function buildTextArbitrary(tokens, maxTokenCount, separator = '') {
  return fc
    .array(fc.constantFrom(...tokens), { maxLength: maxTokenCount, size: 'max' })
    .map((parts) => parts.join(separator));
}
