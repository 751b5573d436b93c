// `.vaultwright.json`: its format, how it combines with the settings, and edits while a server runs.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { isExplicitlyWritable } from '../../lib/changes/draft/write-policy.ts';
import { captureLog } from '../support/log.js';
import { buildPdf } from '../support/pdf.js';
import { PROJECT, serveHttp, runCli } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, makeVault, openVault, writeFiles } from '../support/vault.js';

const POLICY_FILE = '.vaultwright.json';
const NOTES = {
  'Private/Diary.md': 'quince',
  'Work/Salary.md': 'quince',
  'Work/Plan.md': 'quince',
  'Home.md': 'quince',
};
const searchNotes = async (vault) => (await vault.paths('search', { query: 'quince' })).sort();
const buildAppend = (path) => ({ path, mode: 'append', content: 'x' });

test('a version 1 file hides paths and confines writes', async () => {
  const policyText = fs.readFileSync(`${PROJECT}test/fixtures/policy-1.json`);
  const vault = makeVault({ ...NOTES, 'Inbox/': '', [POLICY_FILE]: policyText });
  expect(await searchNotes(vault)).toEqual(['Home.md', 'Work/Plan.md']);
  expect(await vault.error('update_note', buildAppend('Home'))).toMatch(/NOT_ALLOWED.*\.vaultwright\.json.*"Inbox"/);
  await vault.call('update_note', buildAppend('Work/Plan'));
});

test.each([
  ['a byte order mark and CRLF', '\uFEFF{\r\n"hide": ["Private/", "Work\\\\Salary"]\r\n}\r\n'],
  ['UTF-16', Buffer.from('\uFEFF{"hide": ["./private/**", "work/salary.md"]}', 'utf16le')],
])('a file with %s is accepted', async (_description, policyText) => {
  expect(await searchNotes(makeVault({ ...NOTES, [POLICY_FILE]: policyText }))).toEqual(['Home.md', 'Work/Plan.md']);
});

test.each([
  [{ [POLICY_FILE]: '' }, /not a valid JSON object/],
  [{ [POLICY_FILE]: '{"hide": ["Private"' }, /not a valid JSON object/],
  [{ [POLICY_FILE]: ['Private'] }, /not a valid JSON object/],
  [{ [POLICY_FILE]: { Private: 'hide' } }, /unknown key "Private"/],
  [{ [POLICY_FILE]: '{"hide": ["Private"], "hide": ["Work"]}' }, /"hide" twice/],
  [{ [POLICY_FILE]: { version: 2, hide: [] } }, /version 2/],
  [{ [POLICY_FILE]: { hide: 'Private' } }, /not an array/],
  [{ [POLICY_FILE]: { writable: null } }, /not an array/],
  [{ [POLICY_FILE]: { writable: [''] } }, /not a path/],
  [{ [POLICY_FILE]: { hide: ['/Private'] } }, /relative to the vault/],
  [{ [POLICY_FILE]: { hide: ['*'] } }, /whole vault/],
  [{ [POLICY_FILE]: '{"writable": ["Private\\notes"]}' }, /use \/ between/],
  [{ [POLICY_FILE]: { readOnly: 'true' } }, /not a boolean/],
  [{ [POLICY_FILE]: Buffer.from('{"hide": ["Priv\xe9"]}', 'latin1') }, /not valid UTF-8/],
  [{ [`${POLICY_FILE}/`]: '' }, /not a regular file/],
  [{ [`.${POLICY_FILE}.icloud`]: 'x' }, /cloud placeholder/],
])('an invalid file rejects calls, and only the log gives the cause (%#)', async (policyFiles, expectedCause) => {
  const getLog = captureLog();
  const vault = makeVault({ ...NOTES, ...policyFiles });
  expect(await vault.error('read_note', { path: 'Home' })).toMatch(/NOT_ALLOWED(?!.*Private).*\.vaultwright\.json/);
  expect(await vault.error('update_note', buildAppend('Home'))).toMatch(/NOT_ALLOWED.*not served/);
  expect(getLog()).toEqual([expect.stringMatching(expectedCause)]);
});

test('settings only restrict further', async () => {
  const policy = { hide: ['Private'], writable: ['Work'] };
  const settings = { VAULT_HIDE: 'Work/Salary', VAULT_WRITABLE: 'Home,Work/Plan' };
  const vault = makeVault({ ...NOTES, 'Work/Other.md': 'x', [POLICY_FILE]: policy }, settings);
  expect(await searchNotes(vault)).toEqual(['Home.md', 'Work/Plan.md']);
  expect(await vault.error('update_note', buildAppend('Home'))).toMatch(/NOT_ALLOWED.*\.vaultwright\.json/);
  expect(await vault.error('update_note', buildAppend('Work/Other'))).toMatch(/NOT_ALLOWED.*VAULT_WRITABLE/);
  await vault.call('update_note', buildAppend('Work/Plan'));
});

test.each([{ readOnly: true }, { writable: [] }])(
  '%j rejects every write, regardless of the settings',
  async (policy) => {
    const vault = makeVault({ ...NOTES, [POLICY_FILE]: policy }, { VAULT_READ_ONLY: 'false', VAULT_WRITABLE: '.' });
    expect(await vault.error('update_note', buildAppend('Home'))).toMatch(/NOT_ALLOWED.*\.vaultwright\.json/);
    vault.write({ [POLICY_FILE]: {} });
    await vault.call('update_note', buildAppend('Home'));
  },
);

test('a path is explicitly writable only if every list names it', () => {
  const isNamed = (...lists) => isExplicitlyWritable({ writable: lists.map((paths) => ({ paths })) }, 'AGENTS.md');
  expect([isNamed(['', 'agents.md']), isNamed(['agents'], ['agents.md'])]).toEqual([true, true]);
  expect([isNamed(), isNamed(['']), isNamed([''], ['agents.md'])]).toEqual([false, false, false]);
});

slowTest('an edit of the file applies to the next call, in the index, the history and PDF text', async () => {
  const vault = openVault(makeVaultDirectories({ ...NOTES, 'Private/Scan.pdf': buildPdf(['medlar']) }), {}, 'stdio');
  const { changeId } = await vault.call('update_note', buildAppend('Private/Diary'));
  const getState = async () => [
    (await searchNotes(vault)).includes('Private/Diary.md'),
    JSON.stringify(await vault.call('history')).includes(changeId),
    JSON.stringify(await vault.call('search', { query: 'medlar' })).includes('Scan.pdf'),
  ];
  await vault.call('read_attachment', { path: 'Private/Scan.pdf' });
  await expect.poll(getState, { timeout: 20_000 }).toEqual([true, true, true]);
  vault.write({ [POLICY_FILE]: { hide: ['Private'] } });
  expect(await getState()).toEqual([false, false, false]);
  fs.rmSync(vault.path(POLICY_FILE));
  expect(await searchNotes(vault)).toContain('Private/Diary.md');
});

test('the history omits a note that another program moved into a directory hidden by the file', async () => {
  const vault = makeVault({ ...NOTES, [POLICY_FILE]: { hide: ['Private'] } });
  await vault.call('update_note', buildAppend('Home'));
  fs.renameSync(vault.path('Home.md'), vault.path('Private/Home.md'));
  expect((await vault.call('history')).items).toEqual([]);
});

test('a save that removes and recreates the file exposes nothing', async () => {
  const policyFiles = { [POLICY_FILE]: { hide: ['Private'] } };
  const vault = makeVault({ ...NOTES, ...policyFiles });
  await searchNotes(vault);
  fs.rmSync(vault.path(POLICY_FILE));
  setTimeout(() => vault.write(policyFiles), 20);
  expect(await vault.error('read_note', { path: 'Private/Diary' })).toMatch(/FILE_NOT_FOUND/);
});

test('no tool reaches the file, or the file that it is a symlink to', async () => {
  captureLog();
  const vault = makeVault({ ...NOTES, 'policy.json': { hide: ['Private'] } });
  fs.symlinkSync('policy.json', vault.path(POLICY_FILE));
  for (const path of [POLICY_FILE, 'policy.json']) {
    expect(await vault.error('read_attachment', { path })).toMatch(/NOT_ALLOWED|FILE_NOT_FOUND/);
    expect(await vault.error('delete_note', { path })).toMatch(/NOT_ALLOWED|FILE_NOT_FOUND/);
  }
  fs.rmSync(vault.path('policy.json'));
  expect(await vault.error('read_note', { path: 'Home' })).toMatch(/NOT_ALLOWED.*not served/);
});

slowTest('each vault has its own file, and an invalid one leaves the others served', async () => {
  const directories = makeVaultDirectories(
    { ...NOTES, [POLICY_FILE]: { hide: ['Private', 'Work'] } },
    { MCP_TOOLS: 'chatgpt' },
  );
  writeFiles(directories.scratch, {
    'Open/Private/Elm.md': 'quince',
    'Bad/Ash.md': 'quince',
    [`Bad/${POLICY_FILE}`]: '{',
  });
  const server = await serveHttp(directories, {}, ['--vault', './Bad', '--vault', './Notes', '--vault', './Open']);
  const { results, warnings } = JSON.parse(await server.call('search', { query: 'quince' }));
  expect(results.map(({ id }) => id)).toEqual(['Notes/Home.md', 'Open/Private/Elm.md']);
  expect(warnings).toEqual([expect.stringMatching(/"Bad" was not searched/)]);
  expect(await server.call('fetch', { id: 'Bad/Ash.md' })).toMatch(/NOT_ALLOWED/);
});

slowTest('doctor reports the policy, a misnamed policy file and files with invalid bytes', async () => {
  const files = { ...NOTES, 'Private/Old.md': Buffer.from('caf\xe9', 'latin1'), 'vaultwright.json': {} };
  const directories = makeVaultDirectories({ ...files, [POLICY_FILE]: { hide: ['Private'], readOnly: true } });
  expect(await runCli(directories, ['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /hides "Private"[^]*read-only[^]*FAIL.*"vaultwright\.json"[^]*"Private\/Old\.md".*UTF-8/,
    ),
  });
  directories.write({ '.obsidian/daily-notes.json': { folder: 'Private' }, [POLICY_FILE]: { hide: ['Private'] } });
  fs.rmSync(directories.path('vaultwright.json'));
  expect(await runCli(directories, ['doctor'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/note is hidden/),
  });
  directories.write({ [POLICY_FILE]: { hidden: [] } });
  expect((await runCli(directories, ['doctor'])).stdout).toMatch(/FAIL.*unknown key "hidden"/);
});
