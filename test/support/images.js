// Builds, converts and inspects images for tests.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { crc32, deflateSync } from 'node:zlib';

function buildPngChunk(kind, data) {
  const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(kind), data, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
  return framed;
}

/** Builds a PNG. `getPixel(x, y)` returns RGBA values. `claimedWidth` and `claimedHeight` go in the header. */
export function buildPng(
  width,
  height,
  getPixel = () => [0, 0, 255, 255],
  [claimedWidth, claimedHeight] = [width, height],
) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 6, 0, 0, 0]);
  header.writeUInt32BE(claimedWidth);
  header.writeUInt32BE(claimedHeight, 4);
  const rows = Buffer.alloc((4 * width + 1) * height);
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) rows.set(getPixel(x, y), y * (4 * width + 1) + 1 + 4 * x);
  const chunks = [
    buildPngChunk('IHDR', header),
    buildPngChunk('IDAT', deflateSync(rows, { level: 1 })),
    buildPngChunk('IEND', Buffer.alloc(0)),
  ];
  return Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), ...chunks]);
}

/** Returns `jpeg` with an EXIF `orientation` tag, as a camera writes it. */
export function withOrientation(jpeg, orientation) {
  const exif = `ffe10022457869660000 4d4d002a00000008 0001 011200030000000100${orientation.toString(16).padStart(2, '0')}0000 00000000`;
  return Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif.replaceAll(' ', ''), 'hex'), jpeg.subarray(2)]);
}

let magickPromise;
function loadMagick() {
  return (magickPromise ??= import('@imagemagick/magick-wasm').then(async (magick) => {
    const wasm = createRequire(import.meta.url).resolve('@imagemagick/magick-wasm/magick.wasm');
    await magick.initializeImageMagick(fs.readFileSync(wasm));
    return magick;
  }));
}

/** Converts `images` to `format`. Several images become the pages of one file. */
export async function convertImages(format, ...images) {
  const { MagickImage, MagickImageCollection } = await loadMagick();
  const pages = MagickImageCollection.create();
  pages.push(...images.map((bytes) => MagickImage.create(bytes)));
  return pages.write(format, (data) => Buffer.from(data));
}

/** Re-encodes `bytes` as `format`, after calling `edit` with the image and the library. */
export async function editImage(format, bytes, edit) {
  const magick = await loadMagick();
  return magick.ImageMagick.read(bytes, (image) => {
    edit(image, magick);
    return image.write(format, (data) => Buffer.from(data));
  });
}

/** Builds a GIF from frames of the form `{ png, x, disposal }`. The first frame sets the size of the canvas. */
export async function buildAnimation(frames) {
  const { GifDisposeMethod, MagickGeometry, MagickImage, MagickImageCollection } = await loadMagick();
  const images = MagickImageCollection.create();
  for (const { png, x = 0, disposal = 'None' } of frames) {
    const image = MagickImage.create(png);
    images.push(image);
    image.page = new MagickGeometry(x, 0, images[0].width, images[0].height);
    image.gifDisposeMethod = GifDisposeMethod[disposal];
  }
  return images.write('GIF', (data) => Buffer.from(data));
}

/**
 * Decodes the image of a tool result. Returns its size, `pixelAt(x, y)`, and `colourAt(x, y)`, which names the
 * nearest pure colour; `x` and `y` are fractions of the width and height.
 */
export async function inspectImage({ data }) {
  const { MagickImage } = await loadMagick();
  const bytes = Buffer.from(data, 'base64');
  const image = MagickImage.create(bytes);
  const { width, height } = image;
  const rgba = image.getPixels((pixels) => pixels.toByteArray(0, 0, width, height, 'RGBA').slice());
  image.dispose();
  const getPixelAt = (x, y) => {
    const offset = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
    return [...rgba.subarray(offset, offset + 4)];
  };
  const getColourAt = (x, y) => {
    const [red, green, blue, alpha] = getPixelAt(x, y).map((value) => value >> 7);
    return alpha
      ? ['black', 'blue', 'green', 'cyan', 'red', 'magenta', 'yellow', 'white'][4 * red + 2 * green + blue]
      : 'clear';
  };
  return { width, height, bytes: bytes.length, pixelAt: getPixelAt, colourAt: getColourAt };
}
