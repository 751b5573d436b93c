// How the text of PDFs is extracted and stored.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MediaDecoder } from '../../lib/vault/media/decoder.ts';
import { DECODING_LIMITS } from '../../lib/vault/media/limits.ts';
import { PAGES, buildPdf } from '../support/pdf.js';
import { PROJECT, serveHttp, runCli } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, makeVault, openVault, writeFiles } from '../support/vault.js';

const readFixture = (version) => fs.readFileSync(`${PROJECT}test/fixtures/pdf-text-${version}.json`, 'utf8');
const SAMPLE = readFixture(3);
const POLL_OPTIONS = { timeout: 20_000 };
const computeHash = (text, digitCount) => createHash('sha256').update(text).digest('hex').slice(0, digitCount);
const getCacheDirectory = ({ state, root }) => path.join(state, computeHash(root, 16), 'pdf-text');
const getRecordName = (name) => `${computeHash(name, 32)}.json`;
const listRecords = (directories) =>
  fs.existsSync(getCacheDirectory(directories)) ? fs.readdirSync(getCacheDirectory(directories)) : [];
const searchFiles = (vault, query) => vault.call('search', { query, scope: 'files' });

/** Creates a vault whose only PDF is invalid, so that any extracted text must come from `record`. */
function createVaultWithRecord(record) {
  const directories = makeVaultDirectories({ 'Lease.pdf': 'no PDF' });
  fs.utimesSync(directories.path('Lease.pdf'), 1_930_000_000, 1_930_000_000);
  writeFiles(getCacheDirectory(directories), { [getRecordName('Lease.pdf')]: record });
  return directories;
}

function createExtractor(limits) {
  const decoder = new MediaDecoder({ ...DECODING_LIMITS, ...limits });
  onTestFinished(() => decoder.stop());
  return (pages) => decoder.extract('pdf', new Uint8Array(buildPdf(pages)));
}

test('uses a format 3 record, and retries a page that it lacks', async () => {
  const vault = openVault(createVaultWithRecord(SAMPLE));
  expect((await searchFiles(vault, 'deposit')).items).toMatchObject([{ path: 'Lease.pdf', page: 1 }]);
  const { content, annotations, warnings } = await vault.call('read_attachment', { path: 'Lease.pdf' });
  expect(content).toContain('[Page 1: iv]\nThe deposit\nis');
  expect(annotations).toEqual([{ page: 1, text: '900 euros', comment: 'Too much?' }]);
  expect(warnings).toEqual([
    expect.stringContaining('was read only to page 2 of 3: it took over 30 s'),
    expect.stringContaining('on page 2 is a scan'),
  ]);
  expect(await vault.error('read_attachment', { path: 'Lease.pdf', page: 3 })).toMatch(/is not a PDF/);
});

test.each([
  ['of version 1', { ...JSON.parse(readFixture(1)), annotations: undefined }],
  ['of version 2, which lacks form values and labels', { ...JSON.parse(readFixture(2)), labels: undefined }],
  ['of a later version', { version: 4 }],
  ['of another size', { size: 7 }],
  ['of another time', { modified: 1 }],
  ['with wrong fields', { pages: [1] }],
  ['truncated', undefined],
])('a record that is %s is rebuilt', async (_name, fields) => {
  const directories = createVaultWithRecord(fields ? { ...JSON.parse(SAMPLE), ...fields } : SAMPLE.slice(0, 50));
  expect(await openVault(directories).error('read_attachment', { path: 'Lease.pdf' })).toMatch(/is not a PDF/);
  const record = JSON.parse(
    fs.readFileSync(path.join(getCacheDirectory(directories), getRecordName('Lease.pdf')), 'utf8'),
  );
  expect(record).toMatchObject({ version: 3, size: 6, pageCount: 0 });
});

test('records are accessible only to their owner, and are deleted with their files', async () => {
  const directories = makeVaultDirectories({
    'A.pdf': buildPdf(['oak']),
    'Gone.pdf': buildPdf(['oak']),
    'Private/C.pdf': buildPdf(['oak']),
  });
  expect((await searchFiles(openVault(directories), 'oak')).total).toBe(3);
  expect(listRecords(directories)).toHaveLength(3);
  if (process.platform !== 'win32') {
    for (const entryPath of [
      directories.state,
      getCacheDirectory(directories),
      path.join(getCacheDirectory(directories), getRecordName('A.pdf')),
    ])
      expect(fs.statSync(entryPath).mode & 0o077).toBe(0);
  }
  fs.rmSync(directories.path('Gone.pdf'));
  openVault(directories, { VAULT_HIDE: 'Private' }, 'stdio').call('list_tags');
  await expect.poll(() => listRecords(directories), POLL_OPTIONS).toEqual([getRecordName('A.pdf')]);
});

slowTest(
  'stores nothing for a vault without PDFs, in read-only mode, or if the state directory is a file',
  async () => {
    const vaultWithoutPdfs = makeVault({ 'oak.png': 'x' });
    const readOnlyVault = makeVault({ 'A.pdf': buildPdf(['oak']) }, { VAULT_READ_ONLY: 'true' });
    const blockedVault = makeVault({ 'A.pdf': buildPdf(['oak']) });
    fs.writeFileSync(blockedVault.state, 'in the way');
    for (const vault of [vaultWithoutPdfs, readOnlyVault, blockedVault])
      expect((await searchFiles(vault, 'oak')).total).toBe(1);
    expect([vaultWithoutPdfs, readOnlyVault].map(({ state }) => fs.existsSync(state))).toEqual([false, false]);
  },
);

test('a search does not wait for extraction, reports pending PDFs, and finds their text later', async () => {
  const vault = openVault(
    makeVaultDirectories({ 'A.pdf': buildPdf(['oak']), 'B/B.pdf': buildPdf(['elm']) }),
    {},
    'stdio',
  );
  const firstResult = await vault.call('search', { query: 'oak' });
  expect(firstResult.warnings).toEqual([expect.stringContaining('2 files is pending')]);
  await expect.poll(async () => (await vault.call('search', { query: 'oak' })).warnings, POLL_OPTIONS).toBeUndefined();
  expect((await vault.call('search', { query: 'oak' })).files).toEqual([{ path: 'A.pdf', page: 1, text: 'oak' }]);
});

test('a waiting search can be cancelled', async () => {
  const vault = makeVault({ 'A.pdf': buildPdf(['oak']) });
  await vault.call('list_tags');
  const controller = new AbortController();
  const pendingSearch = vault.call('search', { query: 'oak', scope: 'files' }, controller.signal);
  setImmediate(() => controller.abort());
  await expect(pendingSearch).rejects.toThrow('cancelled');
  expect((await searchFiles(vault, 'oak')).total).toBe(1);
});

test('placeholders and oversized files are not opened, and a download is detected', async ({ skip }) => {
  const vault = makeVault({ '.Stub.pdf.icloud': 'x', 'Dataless.pdf': '', 'Huge.pdf': '' });
  fs.truncateSync(vault.path('Dataless.pdf'), 50_000);
  if (fs.statSync(vault.path('Dataless.pdf')).blocks > 0) skip('This filesystem has no sparse files');
  fs.truncateSync(vault.path('Huge.pdf'), 101 * 2 ** 20);
  expect((await searchFiles(vault, 'oak')).warnings.sort()).toEqual([
    expect.stringMatching(/"Dataless.pdf" is a cloud placeholder/),
    expect.stringMatching(/"Huge.pdf" is larger than 100 MiB/),
    expect.stringMatching(/"Stub.pdf" is a cloud placeholder/),
  ]);
  for (const name of ['Dataless.pdf', 'Stub.pdf'])
    expect(await vault.error('read_attachment', { path: name })).toMatch(/is a cloud placeholder/);
  expect(listRecords(vault)).toEqual([]);
  vault.write({ 'Dataless.pdf': buildPdf(['oak']) });
  expect((await searchFiles(vault, 'oak')).items).toMatchObject([{ path: 'Dataless.pdf' }]);
});

slowTest('a limit aborts one file, retains its first pages, and does not affect the next file', async () => {
  const extractPages = createExtractor({ characters: 8 });
  expect(await extractPages(['oak', 'elm', 'ash'])).toMatchObject({
    pageCount: 3,
    pages: ['oak', 'elm'],
    problem: { code: 'TOO_LARGE' },
  });
  expect(await extractPages(['yew'])).toEqual({ pageCount: 1, pages: ['yew'], labels: [], gaps: [], annotations: [] });
  const expandingPages = Array(50).fill(PAGES.swelling(64));
  expect((await createExtractor({ milliseconds: 50 })(expandingPages)).problem.code).toBe('TIMEOUT');
  expect((await createExtractor({ memoryBytes: 2 ** 25 })(expandingPages)).problem.reason).toMatch(/too much memory/);
});

slowTest('extraction keeps neither a shell command nor a stopping server alive', async () => {
  const directories = makeVaultDirectories({
    'A.pdf': buildPdf(['oak']),
    'Slow.pdf': buildPdf(Array(50).fill(PAGES.swelling(64))),
  });
  expect(await runCli(directories, ['find', 'oak'])).toMatchObject({ signal: null });
  expect(listRecords(directories)).toEqual([]);
  const server = await serveHttp(directories);
  await expect.poll(() => listRecords(directories), POLL_OPTIONS).toEqual([getRecordName('A.pdf')]);
  server.child.kill('SIGTERM');
  await server.ended;
  expect(listRecords(directories)).toEqual([getRecordName('A.pdf')]);
});
