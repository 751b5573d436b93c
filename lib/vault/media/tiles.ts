// Splits a long image into overlapping tiles, if scaling it to one output image would make it illegible.
import { MAX_OUTPUT_SIDE_PIXELS } from './limits.ts';

export type Size = { width: number; height: number };
export type Region = Size & { x: number; y: number };
/** `scaledSize` is the size to which the whole image is scaled. Tiles are regions of the scaled image. */
export type TileLayout = { scaledSize: Size; tileCount: number };

/** Photos and phone screens are within this ratio, and are never split. */
const MAX_UNTILED_ASPECT_RATIO = 2.25;
/** An image is not split if one output image retains this fraction of the resolution that tiles would have. */
const MIN_UNTILED_RESOLUTION = 2 / 3;
/** A line of text that one tile cuts is whole in the next. */
const MIN_OVERLAP_PIXELS = 64;

export function scaleSize({ width, height }: Size, scale: number): Size {
  return { width: Math.max(Math.round(width * scale), 1), height: Math.max(Math.round(height * scale), 1) };
}

/** Never scales `size` up. */
export function computeTileLayout(size: Size): TileLayout {
  const longSide = Math.max(size.width, size.height);
  const shortSide = Math.min(size.width, size.height);
  const untiledScale = Math.min(MAX_OUTPUT_SIDE_PIXELS / longSide, 1);
  const tiledScale = Math.min(MAX_OUTPUT_SIDE_PIXELS / shortSide, 1);
  if (longSide <= MAX_UNTILED_ASPECT_RATIO * shortSide || untiledScale >= MIN_UNTILED_RESOLUTION * tiledScale)
    return { scaledSize: scaleSize(size, untiledScale), tileCount: 1 };
  const maxStride = MAX_OUTPUT_SIDE_PIXELS - MIN_OVERLAP_PIXELS;
  const tileCount = Math.ceil((Math.round(longSide * tiledScale) - MIN_OVERLAP_PIXELS) / maxStride);
  return { scaledSize: scaleSize(size, tiledScale), tileCount };
}

/** Tiles are evenly spaced, from top to bottom or from left to right. */
export function getTileRegion({ scaledSize, tileCount }: TileLayout, tileIndex: number): Region {
  const width = Math.min(scaledSize.width, MAX_OUTPUT_SIDE_PIXELS);
  const height = Math.min(scaledSize.height, MAX_OUTPUT_SIDE_PIXELS);
  const fraction = tileIndex / Math.max(tileCount - 1, 1);
  const x = Math.round((scaledSize.width - width) * fraction);
  const y = Math.round((scaledSize.height - height) * fraction);
  return { x, y, width, height };
}
