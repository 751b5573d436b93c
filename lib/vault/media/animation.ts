// Composes a frame of a GIF or WebP animation, in which each frame stores only a changed region.
import * as magick from '@imagemagick/magick-wasm';
import type { Size } from './tiles.ts';

const { CompositeOperator, GifDisposeMethod, MagickImage, MagickReadSettings, Point } = magick;

function readTransparentPixels(image: magick.IMagickImage, { width, height }: Size): void {
  image.read(new Uint8Array(4 * width * height), new MagickReadSettings({ format: 'RGBA', depth: 8, width, height }));
}

function drawFrame(canvas: magick.IMagickImage, frame: magick.IMagickImage): void {
  // Despite its name, ImageMagick sets this value for a WebP frame that is not blended.
  const replacesPixels = frame.getAttribute('webp:mux-blend') === 'AtopPreviousAlphaBlend';
  const operator = replacesPixels ? CompositeOperator.Copy : CompositeOperator.Over;
  canvas.composite(frame, operator, new Point(frame.page.x, frame.page.y));
}

function clearFrameRegion(canvas: magick.IMagickImage, frame: magick.IMagickImage): void {
  const region = MagickImage.create();
  readTransparentPixels(region, frame);
  canvas.composite(region, CompositeOperator.Copy, new Point(frame.page.x, frame.page.y));
  region.dispose();
}

/**
 * Reads the frame at `frameIndex` into `canvas`, as a player shows it. ImageMagick's `coalesce` would allocate a canvas
 * for every frame, which exceeds the memory limit for a screen recording.
 */
export function readAnimationFrame(canvas: magick.IMagickImage, bytes: Uint8Array, frameIndex: number): void {
  magick.ImageMagick.readCollection(
    bytes,
    new MagickReadSettings({ frameIndex: 0, frameCount: frameIndex + 1 }),
    (frames) => {
      const frame = frames[frameIndex] as magick.IMagickImage;
      readTransparentPixels(canvas, frame.page);
      for (const earlierFrame of Array.from(frames).slice(0, frameIndex)) {
        if (earlierFrame.gifDisposeMethod === GifDisposeMethod.Background) clearFrameRegion(canvas, earlierFrame);
        else if (earlierFrame.gifDisposeMethod !== GifDisposeMethod.Previous) drawFrame(canvas, earlierFrame);
      }
      drawFrame(canvas, frame);
      const profile = frame.getColorProfile();
      if (profile) canvas.setProfile(profile);
    },
  );
}
