import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { JPEG, MIB, LEGACY_OFFICE_HEADER, PNG, buildPaddedPng } from '../support/attachments.js';
import { buildRpcMessage, sendRequest, serveHttp } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, readFiles, writeFiles } from '../support/vault.js';
import { OAuthClient, startWithPassword } from './oauth/support.js';

const OAK = { 'Oak.md': 'acorn\n' };

async function startServer(files = OAK, settings, getArgs = () => []) {
  const directories = makeVaultDirectories(files, settings);
  const server = await serveHttp(directories, {}, getArgs(directories));
  const requestUpload = async (input) => JSON.parse(await server.call('obsidian_save_attachment', input));
  return {
    ...directories,
    server,
    requestUpload,
    getUploadUrl: async (path, extraInput) => (await requestUpload({ path, ...extraInput })).uploadUrl,
  };
}

async function sendUploadRequest(url, options) {
  const response = await fetch(url, options);
  return [response.status, await response.text()];
}

const putFile = (url, body) => sendUploadRequest(url, { method: 'PUT', body });

/** Posts `files` as a multipart form, as a browser does. */
function postFiles(url, files) {
  const body = new FormData();
  for (const [name, bytes] of Object.entries(files)) body.append('file', new Blob([bytes]), name);
  return sendUploadRequest(url, { method: 'POST', body, headers: { accept: 'text/html' } });
}

/** Sends `firstChunk` of a request body, and leaves the request open. */
async function startUpload(url, firstChunk, { method = 'PUT', headers } = {}) {
  const uploadRequest = http.request(url, { method, headers: { expect: '100-continue', ...headers }, agent: false });
  onTestFinished(() => void uploadRequest.destroy());
  const status = new Promise((resolve) =>
    uploadRequest.on('response', ({ statusCode }) => resolve(statusCode)).on('error', resolve),
  );
  await once(uploadRequest, 'continue');
  await new Promise((resolve) => uploadRequest.write(firstChunk, resolve));
  return { uploadRequest, status };
}

test('an upload URL writes nothing until it receives a file, is single-use, and is never logged', async () => {
  const vault = await startServer({ 'A <b>.md': 'acorn\n' });
  const { uploadUrl, expires } = await vault.requestUpload({
    path: 'leaf.png',
    content: '',
    base64: '',
    embed_in: 'A <b>',
  });
  expect(Math.round((Date.parse(expires) - Date.now()) / 60_000)).toBe(15);
  expect(await sendUploadRequest(uploadUrl)).toEqual([
    200,
    expect.stringMatching(/Inbox\/leaf.png[^]*A &#60;b&#62;.md[^]*Notes/),
  ]);
  expect([vault.files(), await vault.server.call('obsidian_history')]).toEqual([
    { 'A <b>.md': 'acorn\n' },
    expect.stringContaining('"total":0'),
  ]);
  expect((await putFile(`${uploadUrl}0`, PNG))[0]).toBe(404);

  expect(await postFiles(uploadUrl, { 'IMG_1.JPG': JPEG })).toEqual([
    201,
    expect.stringMatching(/was saved[^]*Inbox\/leaf.jpg/),
  ]);
  expect(await postFiles(uploadUrl, { 'a.png': PNG })).toEqual([410, expect.stringContaining('Not saved')]);
  expect(await putFile(uploadUrl, PNG)).toEqual([410, expect.stringContaining('Not saved')]);
  expect(await putFile(uploadUrl, JPEG)).toEqual([410, expect.stringMatching(/file is saved.*Inbox\/leaf.jpg/)]);
  expect(vault.files('latin1')).toEqual({
    'A <b>.md': 'acorn\n\n![[leaf.jpg]]\n',
    'Inbox/leaf.jpg': JPEG.toString('latin1'),
  });
  await vault.server.printed('stderr', /with 410/);
  expect(vault.server.output.stderr + JSON.stringify(readFiles(vault.state))).not.toContain(uploadUrl.slice(-20));
});

slowTest('an invalid, oversized or truncated upload leaves no file, and can be retried', async () => {
  const vault = await startServer();
  const url = await vault.getUploadUrl('leaf.png');
  const form = { method: 'POST', headers: { 'content-type': 'multipart/form-data; boundary=b' } };
  const partHeader = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.png"\r\n\r\n';
  const truncatedForm = Buffer.concat([Buffer.from(partHeader), PNG]);
  expect(await putFile(url, 'not an image')).toEqual([400, expect.stringMatching(/unsupported type.*PDF.*CSV/)]);
  expect(await putFile(url, PNG.subarray(0, 60))).toEqual([400, expect.stringContaining('truncated')]);
  expect(await putFile(url, '')).toEqual([400, expect.stringContaining('empty')]);
  expect(await postFiles(url, { 'run.sh': 'ls' })).toEqual([400, expect.stringMatching(/type="file"[^]*Not saved/)]);
  expect(await postFiles(url, { 'a.png': PNG, 'b.png': PNG })).toEqual([400, expect.stringContaining('only one')]);
  expect(await postFiles(url, { 'a.png': buildPaddedPng(25 * MIB + 1) })).toEqual([
    413,
    expect.stringContaining('25 MiB.'),
  ]);
  expect(await sendUploadRequest(url, { ...form, body: truncatedForm })).toEqual([
    400,
    expect.stringContaining('is incomplete'),
  ]);
  expect(
    (
      await sendUploadRequest(url, { ...form, headers: { 'content-type': 'multipart/form-data' }, body: truncatedForm })
    )[0],
  ).toBe(400);
  expect(await sendUploadRequest(url, { method: 'POST', body: PNG })).toEqual([400, expect.stringContaining('by PUT')]);
  expect(await (await startUpload(url, PNG, { headers: { 'content-length': 2 ** 40 } })).status).toBe(413);
  const unterminatedUpload = await startUpload(url, buildPaddedPng(25 * MIB + 1));
  expect(await unterminatedUpload.status).toBe(413);
  (await startUpload(url, PNG)).uploadRequest.destroy();
  (await startUpload(url, truncatedForm, form)).uploadRequest.destroy();
  await vault.server.printed('stderr', /(?:is incomplete[^]*){4}/);
  expect([vault.files(), fs.readdirSync(vault.state).filter((name) => name.startsWith('upload'))]).toEqual([OAK, []]);

  expect((await putFile(url, buildPaddedPng(25 * MIB)))[0]).toBe(201);
  expect(fs.readFileSync(vault.path('Inbox/leaf.png')).equals(buildPaddedPng(25 * MIB))).toBe(true);
});

slowTest('an upload keeps its bytes, and its file name decides the extension if the content is ambiguous', async () => {
  const vault = await startServer({});
  const table = Buffer.from('\uFEFFa\tb\r\n', 'utf16le');
  await postFiles(await vault.getUploadUrl('beds.csv'), { 'Export.TSV': table });
  await putFile(await vault.getUploadUrl('rows.csv'), Buffer.from('caf\xe9', 'latin1'));
  await postFiles(await vault.getUploadUrl('photo.jpg'), { 'image.jpeg': JPEG });
  await postFiles(await vault.getUploadUrl('sums.doc'), { 'Sums.xls': Buffer.from(LEGACY_OFFICE_HEADER, 'latin1') });
  await putFile(await vault.getUploadUrl('plan.png'), '<svg/>');
  expect((await postFiles(await vault.getUploadUrl('more.csv'), { 'run.sh': 'ls' }))[0]).toBe(400);
  expect(vault.files('latin1')).toEqual({
    'Inbox/beds.tsv': table.toString('latin1'),
    'Inbox/rows.csv': 'caf\xe9',
    'Inbox/photo.jpg': JPEG.toString('latin1'),
    'Inbox/sums.xls': LEGACY_OFFICE_HEADER,
    'Inbox/plan.svg': '<svg/>',
  });
});

slowTest('saves the first complete upload to a URL, and limits concurrent uploads to 50', async () => {
  const vault = await startServer({});
  const url = await vault.getUploadUrl('leaf.png');
  const stalled = [];
  while (stalled.length < 50) stalled.push(await startUpload(url, JPEG));
  expect(await putFile(url, PNG)).toEqual([503, expect.stringContaining('busy')]);
  stalled.pop().uploadRequest.destroy();
  await expect.poll(async () => (await putFile(url, PNG))[0], { timeout: 10_000 }).toBe(201);
  for (const { uploadRequest } of stalled) uploadRequest.end();
  expect(new Set(await Promise.all(stalled.map(({ status }) => status)))).toEqual(new Set([410]));
  expect(Object.keys(vault.files())).toEqual(['Inbox/leaf.png']);
});

slowTest('issues no upload URL for an unsavable path, in a dry run or in a batch', async () => {
  const { server } = await startServer({ ...OAK, 'Inbox/old.png': PNG }, { VAULT_WRITABLE: 'Inbox' });
  const requestUpload = (input) => server.call('obsidian_save_attachment', input);
  expect(await requestUpload({ path: 'old.png' })).toMatch(/ALREADY_EXISTS/);
  expect(await requestUpload({ path: 'a.exe' })).toMatch(/INVALID_ARGUMENT/);
  expect(await requestUpload({ path: 'a.png', embed_in: 'Oak' })).toMatch(/NOT_ALLOWED/);
  expect(await requestUpload({ path: 'a.png', dry_run: true })).toMatch(/^(?!.*uploadUrl).*yet to be uploaded/);
  const steps = [{ tool: 'save_attachment', arguments: { path: 'a.png' } }];
  expect(await server.call('obsidian_batch', { steps })).toMatch(/A batch cannot wait/);
});

slowTest(
  'an upload neither overwrites a file created since, nor embeds in another note with the same name',
  async () => {
    const vault = await startServer();
    const url = await vault.getUploadUrl('leaf.png', { embed_in: 'Oak' });
    vault.write({ 'Inbox/leaf.jpg': 'mine', 'Wood/Oak.md': 'another' });
    fs.rmSync(vault.path('Oak.md'));
    expect(await putFile(url, JPEG)).toEqual([409, expect.not.stringContaining('Wood')]);
    vault.write(OAK);
    expect(await putFile(url, JPEG)).toEqual([201, expect.stringContaining('Inbox/leaf 1.jpg')]);
    expect(vault.files('latin1')).toEqual({
      'Inbox/leaf.jpg': 'mine',
      'Inbox/leaf 1.jpg': JPEG.toString('latin1'),
      'Oak.md': 'acorn\n\n![[leaf 1.jpg]]\n',
      'Wood/Oak.md': 'another',
    });
  },
);

slowTest('an upload creates the missing daily note that it is embedded in', async () => {
  const vault = await startServer({
    '.obsidian/daily-notes.json': { folder: 'Journal', format: 'YYYY/MMM D', template: 'Day' },
    'Day.md': '# Log\n',
  });
  const { uploadUrl, embeddedIn } = await vault.requestUpload({ path: 'leaf.png', embed_in: 'today' });
  expect(fs.existsSync(vault.path('Journal'))).toBe(false);
  expect((await putFile(uploadUrl, PNG))[0]).toBe(201);
  expect([embeddedIn, vault.read(embeddedIn)]).toEqual([expect.stringMatching(/^Journal/), '# Log\n\n![[leaf.png]]\n']);
});

slowTest('a used upload URL reports external changes, and names no hidden path', async () => {
  const vault = await startServer({ ...OAK, 'Private/': '', 'Art/': '' }, { VAULT_HIDE: 'Private' });
  const url = await vault.getUploadUrl('leaf.png', { embed_in: 'Oak' });
  await putFile(url, PNG);
  const readPage = async () =>
    (await sendUploadRequest(url, { headers: { accept: 'text/html' } }))[1].split('<main>')[1];
  const moveFile = (from, to) => fs.renameSync(vault.path(from), vault.path(to));
  for (const text of ['[[leaf.png]]', '```\n![[leaf.png]]', '%%\n\n![[leaf.png]]', '<!--\n\n![[leaf.png]]']) {
    vault.write({ 'Oak.md': text });
    expect(await readPage(), text).toContain('Not shown in');
  }
  vault.write(OAK);
  moveFile('Oak.md', 'Private/Oak.md');
  expect(await readPage()).toMatch(/^(?![^]*Private)[^]*That note has been moved or deleted/);
  moveFile('Inbox/leaf.png', 'Art/oak.png');
  expect(await readPage()).toMatch(/Moved to.*Art\/oak.png/);
  moveFile('Art/oak.png', 'Private/oak.png');
  expect(await readPage()).toMatch(/^(?![^]*Private)[^]*no longer there/);
  vault.write({ 'Inbox/leaf.png': Buffer.from(PNG).fill(0, 50) });
  expect(await readPage()).toContain('has been changed');
});

slowTest('an upload URL is bound to one vault, and follows a symlinked Inbox', async () => {
  const vault = await startServer(OAK, {}, ({ root, scratch }) => {
    writeFiles(scratch, { 'Work/Desk/': '' });
    fs.symlinkSync('Desk', `${scratch}/Work/Inbox`);
    return ['--vault', root, '--vault', `job=${scratch}/Work`];
  });
  await putFile(await vault.getUploadUrl('leaf.png', { vault: 'job' }), PNG);
  expect([vault.files(), Object.keys(readFiles(`${vault.scratch}/Work`))]).toEqual([OAK, ['Desk/leaf.png']]);
});

slowTest("behind a proxy, the upload URL has the host of the client's request", async () => {
  const { server } = await startServer(OAK, { MCP_ALLOWED_HOSTS: 'notes.example', MCP_AUTH: 'proxy' });
  const body = buildRpcMessage('tools/call', { name: 'obsidian_save_attachment', arguments: { path: 'a.png' } });
  const { text } = await sendRequest(server.url, { headers: { host: 'notes.example' }, body });
  expect(text).toMatch(/https:\/\/notes\.example\/upload\/[\da-f]{48}/);
});

slowTest('an upload URL survives a token refresh, and expires after 15 minutes or with its connection', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  const tokens = await oauthClient.signIn();
  const requestUpload = (path, requestTokens = tokens) =>
    oauthServer.sendRpc(requestTokens, 'tools/call', { name: 'obsidian_save_attachment', arguments: { path } });
  const getUploadUrl = async (path) =>
    new URL(
      /https:\/\/notes\.example(\/upload\/\w+)/.exec((await requestUpload(path)).text)[1],
      oauthServer.server.url,
    );
  const [early, late] = [await getUploadUrl('early.png'), await getUploadUrl('late.png')];
  await oauthClient.refresh(tokens);
  oauthServer.advanceClock(14 * 60);
  expect((await putFile(early, PNG))[0]).toBe(201);
  expect((await oauthServer.runCommand('history')).items).toMatchObject([
    { client: 'Pruner', tool: 'obsidian_save_attachment' },
  ]);
  const orphan = await getUploadUrl('orphan.png');
  oauthServer.advanceClock(60);
  expect(await sendUploadRequest(late)).toEqual([404, expect.stringContaining('has expired')]);

  const pendingUpload = await startUpload(orphan, PNG);
  await oauthServer.runCommand('disconnect', oauthServer.readStore().connections[0].id);
  pendingUpload.uploadRequest.end();
  expect([await pendingUpload.status, (await sendUploadRequest(orphan))[0]]).toEqual([404, 404]);
  expect((await requestUpload('a.png', await new OAuthClient(oauthServer).signIn('read'))).text).toContain(
    'There is no tool',
  );
  expect(Object.keys(oauthServer.directories.files())).toEqual(['Inbox/early.png', 'Oak.md']);
});

slowTest('an upload preserves the target of a link that its actual extension would capture', async () => {
  const vault = await startServer({ 'Far/Art/leaf.jpg': JPEG, 'Inbox/Elm.md': '![[leaf.jpg]]' });
  const [, page] = await postFiles(await vault.getUploadUrl('leaf.png'), { 'a.jpg': JPEG });
  expect(page).toContain('Your file was saved');
  expect(vault.read('Inbox/Elm.md')).toBe('![[Far/Art/leaf.jpg]]');
});
