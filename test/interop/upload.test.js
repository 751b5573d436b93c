// The upload pages in a phone's browser: the official client and Chromium, through examples/Caddyfile.
// Set SCREENSHOTS to a directory to save screenshots of the pages.
import fs from 'node:fs';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { JPEG, MIB, PNG, buildPaddedPng } from '../support/attachments.js';
import { buildPng, convertImages } from '../support/images.js';
import { findFreePort, PROJECT, serveHttp } from '../support/processes.js';
import { makeVaultDirectories } from '../support/vault.js';
import { launchChromium } from './browser.js';
import { startCaddy } from './connector.js';

const TOKEN = 'right-token-0123456789';
const OAK = { 'Oak.md': 'acorn\n' };
const PHONE_OPTIONS = {
  viewport: { width: 360, height: 700 },
  deviceScaleFactor: 2,
  isMobile: true,
  javaScriptEnabled: false,
};

let browser;
beforeAll(async () => {
  browser = await launchChromium();
}, 60_000);
afterAll(() => browser.close());

async function startServer(files = OAK, settings = {}) {
  const directories = makeVaultDirectories(files);
  const origin = `http://127.0.0.1:${await findFreePort()}`;
  const server = await serveHttp(directories, { MCP_PUBLIC_URL: origin, MCP_TOKEN: TOKEN, ...settings });
  await startCaddy(directories, origin, new URL(server.url).port);
  const client = new Client({ name: 'interop', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', origin), { requestInit }));
  onTestFinished(() => client.close());
  const callTool = async (name, input) =>
    JSON.parse((await client.callTool({ name: `obsidian_${name}`, arguments: input })).content[0].text);
  const getUploadUrl = async (path, embed_in = 'Oak') =>
    (await callTool('save_attachment', { path, embed_in })).uploadUrl;
  return { ...directories, origin, directUrl: server.url, callTool, getUploadUrl };
}

async function openTab({ scratch }, url) {
  const page = await browser.newPage(PHONE_OPTIONS);
  onTestFinished(() => page.close());
  await page.goto(url);
  async function expectPage(name, expectedText) {
    await expect.poll(() => page.locator('main').innerText(), { timeout: 20_000 }).toMatch(expectedText);
    const { x, width } = await page.locator('main').boundingBox();
    expect(x + width).toBeLessThanOrEqual(360);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/upload-${name}.png` });
  }
  async function uploadFile(name, buffer) {
    fs.writeFileSync(`${scratch}/${name}`, buffer);
    await page.getByLabel('Your file').setInputFiles(`${scratch}/${name}`);
    await page.getByRole('button', { name: 'Save' }).click();
  }
  return { page, expectPage, uploadFile };
}

test('uploads a photo into a new daily note after rejecting two invalid files', async () => {
  const vault = await startServer({ '.obsidian/daily-notes.json': { folder: 'Journal' } });
  const uploadUrl = await vault.getUploadUrl('Quince in flower.png', 'today');
  const { page, expectPage, uploadFile } = await openTab(vault, uploadUrl);
  await expectPage('form', /Inbox\/Quince in flower.png[^]*Journal\/[\d-]+\.md[^]*Notes/);
  const photo = await page.screenshot({ type: 'jpeg' });
  await uploadFile('film.png', buildPaddedPng(80 * MIB));
  await expectPage('large', /Not saved. The file is larger/);
  await page.emulateMedia({ colorScheme: 'dark' });
  await uploadFile('run.sh', 'ls');
  await expectPage('wrong', /Not saved.*unsupported type/);
  await page.emulateMedia({ colorScheme: 'light' });
  await uploadFile('Été 1.JPG', photo);
  await expectPage('saved', /Your file was saved[^]*Inbox\/Quince in flower.jpg/);
  expect(fs.readFileSync(vault.path('Inbox/Quince in flower.jpg')).equals(photo)).toBe(true);
  expect((await vault.callTool('read_daily_note', {})).content).toBe('![[Quince in flower.jpg]]\n');

  await page.reload();
  await expectPage('again', /has saved its file/);
  await page.goto(`${uploadUrl}0`);
  await expectPage('ended', /has expired/);
  expect((await page.goto(`${vault.origin}/elsewhere`)).status()).toBe(404);
  await expectPage('elsewhere', /\w/);
});

test('in a second tab, a different file is not saved, and the same file is reported as saved', async () => {
  const vault = await startServer();
  const url = await vault.getUploadUrl('leaf.png');
  const [first, second, third] = [await openTab(vault, url), await openTab(vault, url), await openTab(vault, url)];
  await first.uploadFile('a.png', PNG);
  await first.expectPage('first-tab', /Your file was saved/);
  await second.uploadFile('a.png', buildPng(2, 2));
  await second.expectPage('second-tab', /^Not saved[^]*Ask your assistant for a new link/);
  expect(await second.page.locator('.sign.done').count()).toBe(0);
  await third.uploadFile('b.png', PNG);
  await third.expectPage('third-tab', /has saved its file/);
  expect(vault.files('latin1')).toEqual({
    'Inbox/leaf.png': PNG.toString('latin1'),
    'Oak.md': 'acorn\n\n![[leaf.png]]\n',
  });
});

test('a form that Back restores does not report a second file as saved', async () => {
  const vault = await startServer();
  const url = await vault.getUploadUrl('leaf.png');
  const { page, expectPage, uploadFile } = await openTab(vault, url);
  const formHtml = await (await fetch(url)).text();
  await uploadFile('a.png', PNG);
  await expectPage('before-back', /Your file was saved/);
  // Chromium requests a `no-store` page again. This imitates a browser that restores it from memory.
  await page.route(url, (route) => route.fulfill({ contentType: 'text/html', body: formHtml }), { times: 1 });
  await page.goBack();
  await uploadFile('b.jpg', JPEG);
  await expectPage('after-back', /^Not saved/);
  await page.goBack();
  await expectPage('back-reloaded', /has saved its file/);
  expect(Object.keys(vault.files())).toEqual(['Inbox/leaf.png', 'Oak.md']);
});

test('a HEIC is embedded as a JPEG, after an image that cannot be converted is rejected', async () => {
  const vault = await startServer();
  const { page, expectPage, uploadFile } = await openTab(vault, await vault.getUploadUrl('flag.heic'));
  await uploadFile('fax.tiff', await convertImages('TIFF', buildPng(8, 8), buildPng(8, 8)));
  await expectPage('not-converted', /Not saved.*has 2 pages/);
  expect(vault.files()).toEqual(OAK);
  await uploadFile('IMG_1.HEIC', fs.readFileSync(`${PROJECT}test/fixtures/flag.heic`));
  await expectPage('converted', /was saved[^]*Inbox\/flag.jpg[^]*Converted from .heic[^]*Shown in/);
  expect(vault.read('Oak.md')).toBe('acorn\n\n![[flag.jpg]]\n');
  expect(vault.files('hex')['Inbox/flag.jpg']).toMatch(/^ffd8ff/);
  await page.reload();
  await expectPage('converted-again', /has saved its file/);
});

test('a file whose own extension makes its name collide gets an unused name', async () => {
  const vault = await startServer({ ...OAK, 'Inbox/photo.png': 'mine' });
  const { expectPage, uploadFile } = await openTab(vault, await vault.getUploadUrl('photo.jpg'));
  await uploadFile('a.png', PNG);
  await expectPage('unused-name', /was saved[^]*Inbox\/photo 1.png/);
  expect([vault.read('Inbox/photo.png'), vault.read('Oak.md')]).toEqual(['mine', 'acorn\n\n![[photo 1.png]]\n']);
});

test('a reopened link reports the current state of the file and its embed', async () => {
  const vault = await startServer();
  const url = await vault.getUploadUrl('leaf.png');
  const { page, expectPage, uploadFile } = await openTab(vault, url);
  async function expectReopenedPage(name, expectedText) {
    await page.goto(url);
    await expectPage(name, expectedText);
  }
  await uploadFile('a.png', PNG);
  await expectPage('before-undo', /Your file was saved/);
  const [{ changeId }] = (await vault.callTool('history', {})).items;
  const undo = await vault.callTool('undo', { change_id: changeId });
  await expectReopenedPage('undone', /^This upload was undone(?![^]*(?:Saved as|Shown in))/);
  await vault.callTool('undo', { change_id: undo.changeId });
  await expectReopenedPage('redone', /Saved as\s+Inbox\/leaf.png\s+Shown in\s+Oak.md/);
  await vault.callTool('move_note', { path: 'Inbox/leaf.png', destination: 'Art/oak leaf.png' });
  await vault.callTool('move_note', { path: 'Oak.md', destination: 'Trees/Quercus.md' });
  await expectReopenedPage('moved', /Moved to\s+Art\/oak leaf.png\s+Shown in\s+Trees\/Quercus.md/);
  vault.write({ 'Trees/Quercus.md': 'acorn\n' });
  await expectReopenedPage('embed-removed', /^Saved, but not shown[^]*Not shown in\s+Trees\/Quercus.md/);
  await vault.callTool('delete_note', { path: 'Art/oak leaf.png' });
  await expectReopenedPage('trashed', /^The file is in the trash/);
  fs.rmSync(vault.path('.trash'), { recursive: true });
  await expectReopenedPage('missing', /^The file is no longer there/);
});

test('nothing is saved behind an unclosed fence or comment, and the link works once it is closed', async () => {
  const vault = await startServer();
  const { expectPage, uploadFile } = await openTab(vault, await vault.getUploadUrl('leaf.png'));
  for (const text of ['```\nopen\n', '%%\nopen\n', '<!--\nopen\n']) {
    vault.write({ 'Oak.md': text });
    await uploadFile('a.png', PNG);
    await expectPage('unclosed', /Not saved.*is not closed/);
    expect(vault.files()).toEqual({ 'Oak.md': text });
  }
  vault.write(OAK);
  await uploadFile('a.png', PNG);
  await expectPage('closed', /Your file was saved/);
});

test.each(['through Caddy', 'directly'])('an upload that times out %s gets the form again', async (route) => {
  const vault = await startServer(OAK, { NODE_OPTIONS: `--require "${PROJECT}test/interop/fast-timeouts.cjs"` });
  const { pathname } = new URL(await vault.getUploadUrl('leaf.png'));
  const url = new URL(pathname, route === 'directly' ? vault.directUrl : vault.origin).href;
  const { page, expectPage, uploadFile } = await openTab(vault, url);
  const devTools = await page.context().newCDPSession(page);
  const networkConditions = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 70_000 };
  await devTools.send('Network.enable');
  await devTools.send('Network.emulateNetworkConditions', networkConditions);
  await uploadFile('a.png', buildPaddedPng(20 * MIB));
  await expectPage('timeout', /Not saved. The upload took longer than 5 minutes/);
  expect(vault.files()).toEqual(OAK);
  await uploadFile('a.png', PNG);
  await expectPage('after-timeout', /Your file was saved/);
});
