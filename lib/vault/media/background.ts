// Selects the background for a transparent image. Clients would use white or black, whatever the image shows.
import type { Size } from './tiles.ts';

/** Grey levels, in order of preference. */
const BACKGROUND_LEVELS = [255, 0, 128, 192, 64];
/** The difference in luma from which a pixel is clearly visible. */
const SUFFICIENT_CONTRAST = 96;

/** Returns a histogram, by luma, of the pixels that border on more transparent ones, weighted by the step in alpha. */
function buildEdgeHistogram(rgba: Uint8Array, { width, height }: Size): Float64Array {
  const histogram = new Float64Array(256);
  const getByte = (offset: number): number => rgba[offset] ?? 255;
  for (let offset = 0; offset < 4 * width * height; offset += 4) {
    const alpha = getByte(offset + 3);
    if (alpha === 0) continue;
    const neighborAlpha = Math.min(
      getByte(offset - 1),
      getByte(offset + 7),
      getByte(offset + 3 - 4 * width),
      getByte(offset + 3 + 4 * width),
    );
    if (neighborAlpha >= alpha) continue;
    const luma = Math.round(0.299 * getByte(offset) + 0.587 * getByte(offset + 1) + 0.114 * getByte(offset + 2));
    histogram[luma] = (histogram[luma] ?? 0) + alpha - neighborAlpha;
  }
  return histogram;
}

/** Returns the grey level against which the fewest outlines in `rgba` lack contrast. */
export function selectBackgroundLevel(rgba: Uint8Array, size: Size): number {
  const histogram = buildEdgeHistogram(rgba, size);
  const costs = BACKGROUND_LEVELS.map((level) =>
    histogram.reduce(
      (cost, weight, luma) => cost + weight * Math.max(SUFFICIENT_CONTRAST - Math.abs(luma - level), 0) ** 3,
      0,
    ),
  );
  return BACKGROUND_LEVELS[costs.indexOf(Math.min(...costs))] as number;
}
