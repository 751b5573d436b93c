// Images that Obsidian cannot display are converted to JPEG when they are embedded.
import fs from 'node:fs';
import { expect } from 'vitest';
import { buildPng, convertImages, inspectImage } from '../support/images.js';
import { PROJECT, runCli } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVault, makeVaultDirectories, withoutTrash } from '../support/vault.js';

const HEIC = fs.readFileSync(`${PROJECT}test/fixtures/flag.heic`);
const OAK = { 'Oak.md': 'a\n' };
const buildInput = (path, bytes) => ({ path, base64: bytes.toString('base64'), embed_in: 'Oak' });
const inspectFile = (vault, path) => inspectImage({ data: vault.files('base64')[path] });

/** Returns the little-endian `tiff` with another value in its orientation tag. */
function withTiffOrientation(tiff, orientation) {
  const copy = Buffer.from(tiff);
  copy.writeUInt16LE(orientation, tiff.indexOf('1201030001000000', 0, 'hex') + 8);
  return copy;
}

slowTest('an embedded HEIC is saved as a JPEG under an unused name', async () => {
  const files = { ...OAK, 'Inbox/Flag.JPG': 'mine' };
  const vault = makeVault(files);
  const saved = await vault.call('save_attachment', buildInput('flag.heic', HEIC));
  expect(saved).toMatchObject({ path: 'Inbox/flag 1.jpg', convertedFrom: 'heic', embeddedIn: 'Oak.md' });
  expect(vault.read('Oak.md')).toBe('a\n\n![[flag 1.jpg]]\n');
  expect(vault.files('hex')[saved.path]).toMatch(/^ffd8ff/);
  await vault.call('undo', { change_id: saved.changeId });
  expect(withoutTrash(vault.files())).toEqual(files);
});

slowTest('a converted TIFF is upright, has its full resolution, and is white where it was transparent', async () => {
  const png = buildPng(2400, 60, (x) => (x < 1200 ? [255, 0, 0, 255] : [0, 0, 0, 0]));
  const input = buildInput('scan.tiff', withTiffOrientation(await convertImages('TIFF', png), 6));
  const vault = makeVault(OAK);
  const preview = await vault.call('save_attachment', { ...input, dry_run: true });
  expect(vault.files()).toEqual(OAK);
  expect(await vault.call('save_attachment', input)).toMatchObject({ path: preview.path, size: preview.size });
  const { width, height, colourAt } = await inspectFile(vault, 'Inbox/scan.jpg');
  expect([width, height, colourAt(0.5, 0.1), colourAt(0.5, 0.9)]).toEqual([60, 2400, 'red', 'white']);
});

slowTest('an image that cannot be converted whole is refused, and is saved unchanged without an embed', async () => {
  const vault = makeVault(OAK);
  for (const [path, bytes, cause] of [
    ['fax.tif', await convertImages('TIFF', buildPng(8, 8), buildPng(8, 8)), /has 2 pages/],
    ['truncated.heic', HEIC.subarray(0, -20), /is damaged/],
  ]) {
    const files = vault.files();
    expect(await vault.error('save_attachment', buildInput(path, bytes))).toMatch(cause);
    expect(vault.files()).toEqual(files);
    await vault.call('save_attachment', { path, base64: bytes.toString('base64') });
    expect(vault.files('hex')[`Inbox/${path}`]).toBe(bytes.toString('hex'));
  }
});

slowTest('an embedded image that Obsidian can display keeps its bytes', async () => {
  const vault = makeVault(OAK);
  for (const format of ['BMP', 'AVIF']) {
    const bytes = await convertImages(format, buildPng(16, 16));
    await vault.call('save_attachment', buildInput(`a.${format}`, bytes));
    expect(vault.files('hex')[`Inbox/a.${format}`]).toBe(bytes.toString('hex'));
  }
});

slowTest('the CLI converts a HEIC from stdin that is named as a JPEG', async () => {
  const directories = makeVaultDirectories(OAK);
  const argv = ['save-attachment', 'flag.jpeg', '--embed-in', 'Oak', '--base64', '-'];
  expect(await runCli(directories, argv, {}, HEIC)).toMatchObject({ code: 0 });
  expect(directories.files('hex')['Inbox/flag.jpeg']).toMatch(/^ffd8ff/);
  const { width, colourAt } = await inspectFile(directories, 'Inbox/flag.jpeg');
  expect([width, colourAt(0.1, 0.5)]).toEqual([128, 'red']);
});
