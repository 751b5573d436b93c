// Converts an image, with ImageMagick, to a format and size that every client accepts.
import { workerData } from 'node:worker_threads';
import * as magick from '@imagemagick/magick-wasm';
import type { ReadError } from '../../core/errors.ts';
import { readAnimationFrame } from './animation.ts';
import { selectBackgroundLevel } from './background.ts';
import { buildRgbProfile } from './color-profile.ts';
import { DECODING_LIMITS, MAX_IMAGE_PIXEL_COUNT, createLimitProblem, MAX_OUTPUT_IMAGE_BYTES } from './limits.ts';
import type { MediaJob, EncodedImage } from './messages.ts';
import { computeTileLayout, getTileRegion, scaleSize, type Size, type TileLayout } from './tiles.ts';

/** One page of a file: a tile of one of its frames. `size` is the frame's. */
type ImagePage = { frameIndex: number; tileIndex: number; size: Size; layout: TileLayout };

const CORRUPT_IMAGE_PROBLEM: ReadError = {
  code: 'INVALID_ARGUMENT',
  reason: 'is damaged, or is not an image; get another copy',
};
const TOO_MANY_PIXELS_PROBLEM: ReadError = {
  code: 'TOO_LARGE',
  reason: `has over ${MAX_IMAGE_PIXEL_COUNT / 1e6} million pixels; scale it down`,
};
const CLIENT_FORMATS = ['PNG', 'JPEG', 'GIF', 'WEBP'];
const ANIMATION_FORMATS = ['GIF', 'WEBP'];
const LOSSLESS_FORMATS = ['PNG', 'GIF'];
const SRGB_PROFILE = new magick.ColorProfile(buildRgbProfile());
const SAVED_JPEG_QUALITY = 92;

// ImageMagick selects a coder from a file's content, and some of its coders are interpreters.
magick.ConfigurationFiles.default.policy.data = `<policymap><policy domain="coder" rights="none" pattern="*"/>
<policy domain="coder" rights="read|write" pattern="{${CLIENT_FORMATS.join()},BMP*,TIFF*,AVIF,HEIC,HEIF,RGBA}"/></policymap>`;
await magick.initializeImageMagick(workerData as object);
magick.ResourceLimits.memory = BigInt(DECODING_LIMITS.memoryBytes);
magick.ResourceLimits.disk = 0n;

function isSrgb(image: magick.IMagickImage): boolean {
  const profile = image.getColorProfile();
  return image.colorSpace !== magick.ColorSpace.CMYK && (!profile || (profile.description ?? '').startsWith('sRGB'));
}

function convertToSrgb(image: magick.IMagickImage): void {
  try {
    if (!isSrgb(image)) image.transformColorSpace(SRGB_PROFILE);
  } catch (error) {
    // An invalid profile is ignored, as in a browser.
    if (!(error instanceof magick.MagickError) || !/profile/i.test(error.message)) throw error;
  }
  // The transform does nothing without an embedded profile.
  image.colorSpace = magick.ColorSpace.sRGB;
}

/** Replaces transparency with a background that contrasts with the content. */
function flattenImage(image: magick.IMagickImage): void {
  if (!image.isOpaque) {
    const { width, height } = image;
    const level = image.getPixels((pixels) =>
      selectBackgroundLevel(pixels.toByteArray(0, 0, width, height, 'RGBA') as Uint8Array, { width, height }),
    );
    image.backgroundColor = new magick.MagickColor(level, level, level);
    image.alpha(magick.AlphaAction.Remove);
  }
  image.hasAlpha = false;
}

/** Encodes `image` as PNG if `prefersPng` and that fits the size limit, and otherwise as the best JPEG that fits. */
function encodeImage(image: magick.IMagickImage, prefersPng = false): EncodedImage {
  convertToSrgb(image);
  flattenImage(image);
  image.strip();
  const png = prefersPng && image.write('PNG', (data) => data.slice());
  if (png && png.length <= MAX_OUTPUT_IMAGE_BYTES) return { mimeType: 'image/png', bytes: png };
  for (image.quality = 88; ; image.quality = Math.ceil(image.quality * 0.7)) {
    const bytes = image.write('JPEG', (data) => data.slice());
    if (bytes.length <= MAX_OUTPUT_IMAGE_BYTES) return { mimeType: 'image/jpeg', bytes };
  }
}

/** Encodes `image` upright and at full resolution. It keeps its colour profile and EXIF data. */
function encodeFullJpeg(image: magick.IMagickImage): EncodedImage {
  image.autoOrient();
  if (image.colorSpace === magick.ColorSpace.CMYK) {
    convertToSrgb(image);
    image.removeProfile('icc');
  }
  if (image.colorSpace !== magick.ColorSpace.Gray) image.colorSpace = magick.ColorSpace.sRGB;
  flattenImage(image);
  image.quality = SAVED_JPEG_QUALITY;
  return { mimeType: 'image/jpeg', bytes: image.write('JPEG', (data) => data.slice()) };
}

export function encodePixels(rgba: Uint8Array, size: Size): EncodedImage {
  return magick.ImageMagick.read(
    rgba,
    new magick.MagickReadSettings({ format: 'RGBA', depth: 8, ...size }),
    encodeImage,
  );
}

function isThumbnail(frame: magick.IMagickImage): boolean {
  return frame.getAttribute('tiff:subfiletype') === 'REDUCEDIMAGE';
}

function hasTooManyPixels({ width, height, page }: magick.IMagickImage): boolean {
  return Math.max(width * height, page.width * page.height) > MAX_IMAGE_PIXEL_COUNT;
}

/** Lists the tiles of each frame. The frames of an animation all have the size of its canvas. */
function listPages(frames: readonly magick.IMagickImage[], isAnimation: boolean): ImagePage[] {
  return Array.from(frames).flatMap((frame, frameIndex) => {
    const { width, height } = isAnimation ? frame.page : frame;
    const size = { width, height };
    const layout = computeTileLayout(size);
    return Array.from({ length: layout.tileCount }, (_, tileIndex) => ({ frameIndex, tileIndex, size, layout }));
  });
}

/**
 * Returns the size at which to decode a JPEG that will be scaled to `scaledSize`. The decoder scales in eighths, and
 * rounds any other size to the nearest, which may be too small.
 */
function computeDecodingSize(size: Size, scaledSize: Size): Size {
  const scale = Math.max(scaledSize.width, scaledSize.height) / Math.max(size.width, size.height);
  return scaleSize(size, Math.ceil(8 * scale) / 8);
}

/** Reads a frame of a still image. `decodingSize` affects only a JPEG. */
function readFrame(image: magick.IMagickImage, bytes: Uint8Array, frameIndex: number, decodingSize?: Size): void {
  const settings = new magick.MagickReadSettings({ frameIndex, frameCount: 1 });
  if (decodingSize) settings.setDefine('jpeg:size', `${decodingSize.width}x${decodingSize.height}`);
  image.read(bytes, settings);
}

/** Scales `image` down to fit in `size`. The Catmull-Rom filter is faster than the default, Lanczos. */
function resizeImage(image: magick.IMagickImage, { width, height }: Size): void {
  if (image.width > width || image.height > height) image.resize(width, height, magick.FilterType.Catrom);
}

/** Reduces `image` to one upright tile within the output size. */
function fitImage(image: magick.IMagickImage, { layout, tileIndex }: ImagePage): void {
  const { width, height } = layout.scaledSize;
  const longSide = Math.max(width, height);
  if (layout.tileCount === 1) {
    resizeImage(image, { width: longSide, height: longSide });
    image.autoOrient();
    return;
  }
  // The tile is cropped first, since resizing costs the most.
  image.autoOrient();
  const isTransposed = image.width > image.height !== width > height;
  const scaledSize = isTransposed ? { width: height, height: width } : { width, height };
  const tile = getTileRegion({ ...layout, scaledSize }, tileIndex);
  const toSourcePixels = (length: number): number =>
    Math.round((length * Math.max(image.width, image.height)) / longSide);
  image.resetPage();
  image.crop(
    new magick.MagickGeometry(
      toSourcePixels(tile.x),
      toSourcePixels(tile.y),
      toSourcePixels(tile.width),
      toSourcePixels(tile.height),
    ),
  );
  image.resetPage();
  resizeImage(image, tile);
}

export function convertImage({ kind, bytes, page: pageNumber }: MediaJob): EncodedImage | ReadError {
  const frames = magick.MagickImageCollection.create();
  const image = magick.MagickImage.create();
  try {
    frames.ping(bytes);
    const format = frames[0]?.format;
    if (!format) return CORRUPT_IMAGE_PROBLEM;
    if (kind === 'jpeg' && frames.some((other, index) => index > 0 && !isThumbnail(other)))
      return { code: 'INVALID_ARGUMENT', reason: `has ${frames.length} pages, and a JPEG holds only one` };
    const original = CLIENT_FORMATS.includes(format) && { mimeType: `image/${format.toLowerCase()}`, bytes };
    if (original && kind === 'original' && pageNumber === 1) return original;
    if (frames.some(hasTooManyPixels)) return TOO_MANY_PIXELS_PROBLEM;
    const isAnimation = ANIMATION_FORMATS.includes(format) && frames.length > 1;
    const pages = listPages(frames, isAnimation);
    const page = pages[pageNumber - 1];
    if (!page) return { code: 'INVALID_ARGUMENT', reason: `has no page ${pageNumber}; its last is ${pages.length}` };
    const { frameIndex, size, layout } = page;
    const warnings: Error[] = [];
    image.onWarning = ({ error }): number => warnings.push(error, ...error.relatedErrors);
    if (isAnimation) readAnimationFrame(image, bytes, frameIndex);
    else
      readFrame(image, bytes, frameIndex, kind === 'jpeg' ? undefined : computeDecodingSize(size, layout.scaledSize));
    // ImageMagick would fill the rest of a truncated JPEG with grey. Its errors have no codes, so their text is
    // matched.
    if (warnings.some(({ message }) => /premature end of data/i.test(message))) return CORRUPT_IMAGE_PROBLEM;
    if (kind === 'jpeg') return encodeFullJpeg(image);
    const isFullSize = size.width === layout.scaledSize.width && size.height === layout.scaledSize.height;
    const fitsLimits = isFullSize && pages.length === 1 && bytes.length <= MAX_OUTPUT_IMAGE_BYTES;
    const isUpright = image.orientation <= magick.Orientation.TopLeft;
    if (original && fitsLimits && isUpright && isSrgb(image) && image.isOpaque) return original;
    fitImage(image, page);
    return {
      ...encodeImage(image, isFullSize && LOSSLESS_FORMATS.includes(format)),
      pageCount: pages.length > 1 ? pages.length : undefined,
      tileCount: layout.tileCount > 1 ? layout.tileCount : undefined,
    };
  } catch (error) {
    if (!(error instanceof magick.MagickError)) throw error;
    if (/exceeds? .*limit|Maximum supported/i.test(error.message)) return TOO_MANY_PIXELS_PROBLEM;
    return /exhausted|memory/i.test(error.message)
      ? createLimitProblem('memoryBytes', DECODING_LIMITS)
      : CORRUPT_IMAGE_PROBLEM;
  } finally {
    frames.dispose();
    image.dispose();
  }
}
