// Images and rendered PDF pages, as returned to a client.
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildRgbProfile } from '../../lib/vault/media/color-profile.ts';
import { MediaDecoder } from '../../lib/vault/media/decoder.ts';
import { DECODING_LIMITS } from '../../lib/vault/media/limits.ts';
import { computeTileLayout, getTileRegion } from '../../lib/vault/media/tiles.ts';
import { PAGES, buildPdf } from '../support/pdf.js';
import {
  buildAnimation,
  editImage,
  convertImages,
  inspectImage,
  buildPng,
  withOrientation,
} from '../support/images.js';
import { PROJECT } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, makeVault, openVault } from '../support/vault.js';

const [RED, BLUE, TRANSPARENT] = [
  [255, 0, 0, 255],
  [0, 0, 255, 255],
  [0, 0, 0, 0],
];
/** Builds a PNG whose left half is red and whose right half is `rightColour`. */
const buildTwoColourPng = (width, height, rightColour = BLUE) =>
  buildPng(width, height, (x) => (x < width / 2 ? RED : rightColour));

function buildNoisePng(sideLength) {
  let seed = 1;
  const getRandomByte = () => (seed = (seed * 48_271) % 2_147_483_647) & 255;
  return buildPng(sideLength, sideLength, () => [getRandomByte(), getRandomByte(), getRandomByte(), 255]);
}

function openImageVault(files) {
  const vault = openVault(makeVaultDirectories(files), {}, 'stdio');
  return { ...vault, read: (path, input) => vault.call('read_attachment', { path, ...input }) };
}

test('an image within the limits is returned unchanged, with the MIME type detected from its bytes', async () => {
  const small = buildTwoColourPng(40, 20);
  const bytesByFormat = { png: small };
  for (const kind of ['jpeg', 'gif', 'webp']) bytesByFormat[kind] = await convertImages(kind.toUpperCase(), small);
  const { read } = openImageVault(
    Object.fromEntries(Object.entries(bytesByFormat).map(([kind, bytes]) => [`${kind}.jpg`, bytes])),
  );
  for (const [kind, bytes] of Object.entries(bytesByFormat))
    expect(await read(`${kind}.jpg`)).toEqual({
      path: `${kind}.jpg`,
      mimeType: `image/${kind}`,
      data: bytes.toString('base64'),
    });
});

slowTest('applies the EXIF orientation to large and small photos', async () => {
  const { read } = openImageVault({
    'Large.jpg': withOrientation(await convertImages('JPEG', buildTwoColourPng(2000, 1000)), 6),
    'Small.jpg': withOrientation(await convertImages('JPEG', buildTwoColourPng(40, 20)), 8),
  });
  const [large, small] = await Promise.all(['Large.jpg', 'Small.jpg'].map((path) => read(path).then(inspectImage)));
  expect([large.width, large.height, large.colourAt(0.5, 0.1)]).toEqual([784, 1568, 'red']);
  expect([small.width, small.height, small.colourAt(0.5, 0.1)]).toEqual([20, 40, 'blue']);
});

slowTest('compresses a noisy image to the size limit, and flattens a large transparent one', async () => {
  const { read } = openImageVault({
    'Noise.png': buildNoisePng(1200),
    'Logo.png': buildTwoColourPng(2000, 100, TRANSPARENT),
  });
  const { width, bytes } = await inspectImage(await read('Noise.png'));
  expect([width, bytes <= 700_000]).toEqual([1200, true]);
  const logo = await inspectImage(await read('Logo.png'));
  expect([logo.width, logo.colourAt(0.1, 0.5), logo.colourAt(0.9, 0.5)]).toEqual([1568, 'red', 'white']);
});

slowTest('the shell returns an image of up to 5 MiB unchanged', async () => {
  const vault = makeVault({ 'Wide.png': buildTwoColourPng(2000, 100), 'Heavy.png': buildNoisePng(1300) });
  expect((await vault.call('read_attachment', { path: 'Wide.png' })).data).toBe(
    buildTwoColourPng(2000, 100).toString('base64'),
  );
  expect((await vault.call('read_attachment', { path: 'Heavy.png' })).mimeType).toBe('image/jpeg');
});

slowTest('converts BMP, TIFF, AVIF and HEIC to JPEG', async () => {
  const files = { 'a.HEIC': fs.readFileSync(`${PROJECT}test/fixtures/flag.heic`) };
  for (const format of ['BMP', 'TIFF', 'AVIF'])
    files[`a.${format}`] = await convertImages(format, buildTwoColourPng(128, 64));
  const { read } = openImageVault(files);
  for (const path of Object.keys(files)) {
    const result = await read(path);
    const { width, colourAt } = await inspectImage(result);
    expect([path, result.mimeType, width, colourAt(0.1, 0.5)]).toEqual([path, 'image/jpeg', 128, 'red']);
  }
});

test('reports the page count of a TIFF, and returns each page', async () => {
  const vault = openImageVault({
    'Fax.tif': await convertImages('TIFF', buildTwoColourPng(8, 8), buildTwoColourPng(16, 8)),
  });
  expect(await vault.read('Fax.tif')).toMatchObject({ pages: 2, page: 1 });
  expect((await inspectImage(await vault.read('Fax.tif', { page: 2 }))).width).toBe(16);
  await expect(vault.read('Fax.tif', { page: 3 })).rejects.toThrow('has no page 3; its last is 2');
});

slowTest('rejects a corrupt, mislabelled or oversized image without affecting the next', async () => {
  const cases = {
    'Empty.png': ['', /INVALID_ARGUMENT.*"Empty.png" is damaged, or is not an image/],
    'Cut.png': [buildNoisePng(64).subarray(0, 5000), /is damaged/],
    'Cut.jpg': [(await convertImages('JPEG', buildNoisePng(64))).subarray(0, 2000), /is damaged/],
    // ImageMagick would read these, if their coders were allowed.
    'Portable.png': [await convertImages('PPM', buildTwoColourPng(8, 8)), /is not an image/],
    'Layers.png': [await convertImages('PSD', buildTwoColourPng(8, 8)), /is not an image/],
    'Claim.png': [buildPng(8, 8, undefined, [10_001, 10_000]), /TOO_LARGE.*100 million pixels/],
    'Screen.gif': [
      (await convertImages('GIF', buildTwoColourPng(8, 8))).fill(255, 6, 10),
      /TOO_LARGE.*100 million pixels/,
    ],
    'Heavy.png': [Buffer.alloc(50 * 2 ** 20 + 1), /TOO_LARGE.*50 MiB/],
  };
  const files = Object.fromEntries(Object.entries(cases).map(([path, [bytes]]) => [path, bytes]));
  const vault = openImageVault({ ...files, 'Good.png': buildTwoColourPng(8, 8) });
  for (const [path, [, message]] of Object.entries(cases))
    expect.soft(await vault.error('read_attachment', { path })).toMatch(message);
  expect((await vault.read('Good.png')).mimeType).toBe('image/png');
});

slowTest('aborts decoding an image at the timeout', async () => {
  const decoder = new MediaDecoder({ ...DECODING_LIMITS, milliseconds: 1 });
  onTestFinished(() => decoder.stop());
  expect(await decoder.render({ kind: 'fitted', bytes: new Uint8Array(buildNoisePng(1200)), page: 1 })).toMatchObject({
    code: 'TIMEOUT',
  });
});

slowTest('a later worker thread reuses the WebAssembly module compiled for the first', async () => {
  const decoder = new MediaDecoder();
  const compileSpy = vi.spyOn(WebAssembly, 'compile');
  onTestFinished(() => compileSpy.mockRestore());
  for (const width of [2000, 2200]) {
    const { mimeType } = await decoder.render({
      kind: 'fitted',
      bytes: new Uint8Array(buildTwoColourPng(width, 8)),
      page: 1,
    });
    decoder.stop();
    expect(mimeType).toBe('image/jpeg');
  }
  expect(compileSpy).toHaveBeenCalledOnce();
});

slowTest('renders a PDF page on request, with its colours and rotation', async () => {
  const lowerHalf = { stream: '1 0 0 rg 0 0 612 396 re f' };
  const vault = openImageVault({
    'A.pdf': buildPdf(['Cover', lowerHalf, { ...lowerHalf, entries: '/Rotate 90' }]),
    'Torn.pdf': 'x',
  });
  const { data: _, ...firstPage } = await vault.read('A.pdf', { image: true });
  expect(firstPage).toEqual({ path: 'A.pdf', mimeType: 'image/jpeg', pages: 3, page: 1 });
  const upright = await inspectImage(await vault.read('A.pdf', { image: true, page: 2 }));
  expect([upright.height, upright.colourAt(0.5, 0.1), upright.colourAt(0.5, 0.9)]).toEqual([1568, 'white', 'red']);
  const rotated = await inspectImage(await vault.read('A.pdf', { image: true, page: 3 }));
  expect([rotated.width, rotated.colourAt(0.1, 0.5), rotated.colourAt(0.9, 0.5)]).toEqual([1568, 'red', 'white']);
  await expect(vault.read('A.pdf', { image: true, page: 4 })).rejects.toThrow('has no page 4');
  await expect(vault.read('Torn.pdf', { image: true })).rejects.toThrow('is damaged');
});

slowTest('reading only scanned pages returns the first as an image', async () => {
  const { read } = openImageVault({ 'Scan.pdf': buildPdf(['', PAGES.scan, PAGES.scan]) });
  const result = await read('Scan.pdf');
  expect(result).toMatchObject({ pages: 3, page: 2, warnings: [expect.stringContaining('page 2, which is a scan')] });
  expect((await inspectImage(result)).colourAt(0.5, 0.5)).toBe('black');
  expect(await read('Scan.pdf', { page: 3 })).toMatchObject({ page: 3, mimeType: 'image/jpeg' });
});

test.each([
  ['a 48-megapixel photo', 8000, 6000, 1],
  ['a phone screenshot', 1440, 3200, 1],
  ['a banner', 2000, 100, 1],
  ['a scrolling screenshot', 1200, 12_000, 8],
  ['a panorama', 16_000, 4000, 5],
])('the tiles of %s overlap and cover it', (_name, width, height, tileCount) => {
  const layout = computeTileLayout({ width, height });
  expect(layout.tileCount).toBe(tileCount);
  const [axis, side] = width > height ? ['x', 'width'] : ['y', 'height'];
  const tiles = Array.from({ length: tileCount }, (_, index) => getTileRegion(layout, index));
  expect([tiles[0][axis], tiles.at(-1)[axis] + tiles.at(-1)[side]]).toEqual([0, layout.scaledSize[side]]);
  for (const [index, tile] of tiles.slice(1).entries())
    expect(tiles[index][axis] + tiles[index][side] - tile[axis]).toBeGreaterThanOrEqual(64);
});

test('returns a long image in tiles, in its upright direction', async () => {
  const wide = buildTwoColourPng(4000, 60);
  const { read } = openImageVault({
    'Wide.png': wide,
    'Tall.jpg': withOrientation(await convertImages('JPEG', wide), 8),
  });
  expect(await read('Wide.png')).toMatchObject({ pages: 3, page: 1, warnings: [expect.stringMatching(/3 .*tiles/)] });
  const middle = await inspectImage(await read('Wide.png', { page: 2 }));
  expect([middle.width, middle.height, middle.colourAt(0.49, 0), middle.colourAt(0.51, 0)]).toEqual([
    1568,
    60,
    'red',
    'blue',
  ]);
  const last = await inspectImage(await read('Tall.jpg', { page: 3 }));
  expect([last.width, last.height, last.colourAt(0.5, 0.5)]).toEqual([60, 1568, 'red']);
  await expect(read('Wide.png', { page: 4 })).rejects.toThrow('has no page 4; its last is 3');
});

slowTest('returns a long PDF page in tiles, by offset', async () => {
  const { read } = openImageVault({ 'Web.pdf': buildPdf([{ stream: '1 0 0 rg 0 0 300 100 re f', size: '300 2000' }]) });
  expect(await read('Web.pdf', { image: true })).toMatchObject({ tiles: 3, nextOffset: 1 });
  const last = await inspectImage(await read('Web.pdf', { image: true, offset: 2 }));
  expect([last.width, last.colourAt(0.5, 0.8), last.colourAt(0.5, 0.95)]).toEqual([600, 'white', 'red']);
  await expect(read('Web.pdf', { image: true, offset: 3 })).rejects.toThrow('has no tile at offset 3');
});

test('converts Display P3 and CMYK to sRGB, and ignores an invalid profile', async () => {
  const png = buildPng(8, 8, () => [200, 100, 60, 255]);
  const displayP3 = buildRgbProfile([
    [0.51512, 0.2412, -0.00105],
    [0.29198, 0.69225, 0.04189],
    [0.1571, 0.06657, 0.78407],
  ]);
  const p3Jpeg = await editImage('JPEG', png, (image) => image.setProfile('icc', displayP3));
  const { read } = openImageVault({
    'P3.jpg': p3Jpeg,
    'Invalid.jpg': Buffer.from(p3Jpeg.toString('latin1').replace('acsp', 'none'), 'latin1'),
    'Print.jpg': await editImage('JPEG', png, (image, { ColorSpace }) => (image.colorSpace = ColorSpace.CMYK)),
  });
  const expectedPixels = { 'P3.jpg': [215, 93, 47], 'Invalid.jpg': [200, 100, 60], 'Print.jpg': [200, 100, 60] };
  for (const [path, expected] of Object.entries(expectedPixels)) {
    const { pixelAt } = await inspectImage(await read(path));
    expect(pixelAt(0.5, 0.5), path).toEqual([...expected.map((value) => expect.closeTo(value, -0.8)), 255]);
  }
});

test('replaces transparency with a background that contrasts with the content', async () => {
  const buildStripes = (levels) =>
    buildPng(8, 8, (x) => (x % 4 === 1 ? [...Array(3).fill(levels[x >> 2]), 255] : TRANSPARENT));
  const { read } = openImageVault({
    'Dark.png': buildStripes([0, 60]),
    'Light.png': buildStripes([255, 220]),
    'Both.png': buildStripes([0, 255]),
  });
  for (const [path, level] of Object.entries({ 'Dark.png': 255, 'Light.png': 0, 'Both.png': 128 }))
    expect((await inspectImage(await read(path))).pixelAt(0, 0), path).toEqual([level, level, level, 255]);
});

test('page selects a frame of a GIF, composed as its disposal methods require', async () => {
  const patch = buildPng(10, 10, () => BLUE);
  const { read } = openImageVault({
    'Demo.gif': await buildAnimation([
      { png: buildPng(40, 10, () => RED) },
      { png: patch, x: 0 },
      { png: patch, x: 10, disposal: 'Previous' },
      { png: patch, x: 20, disposal: 'Background' },
      { png: patch, x: 30 },
    ]),
  });
  const readColours = async (page) => {
    const { colourAt } = await inspectImage(await read('Demo.gif', { page }));
    return [0.1, 0.4, 0.6, 0.9].map((x) => colourAt(x, 0.5));
  };
  expect(await read('Demo.gif')).toMatchObject({ pages: 5, page: 1, mimeType: 'image/png' });
  expect(await readColours(3)).toEqual(['blue', 'blue', 'red', 'red']);
  expect(await readColours(5)).toEqual(['blue', 'red', 'white', 'blue']);
});
