// Calls are rejected while an entry of VAULT_HIDE or of `hide` matches nothing.
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { defineCommand } from '../../lib/commands/command.ts';
import { runCommand } from '../../lib/commands/runner.ts';
import { parseSettings } from '../../lib/config.ts';
import { VaultSet } from '../../lib/vault/vault-set.ts';
import { captureLog } from '../support/log.js';
import { runCli } from '../support/processes.js';
import { limitCases } from '../support/size.js';
import { makeVaultDirectories, makeVault, writeFiles } from '../support/vault.js';

const NOTES = { 'Private/Diary.md': 'quince', 'Home.md': 'quince' };
const EXPECTED_ERROR = /^error\[NOT_ALLOWED\](?!.*Priva).*matches nothing/;
const CALL_CONTEXT = { caller: { via: 'shell' }, signal: new AbortController().signal };

function createRuntime(directories, variables) {
  const settings = parseSettings(directories, [variables]);
  const vaults = new VaultSet(settings, 'shell');
  onTestFinished(() => vaults.close());
  return { settings, vaults };
}

test.each([
  ['VAULT_HIDE', {}, { VAULT_HIDE: 'private' }],
  ['.vaultwright.json', { '.vaultwright.json': { hide: ['Private'] } }, {}],
])(
  'renaming a directory that %s hides rejects all calls until the name is restored',
  async (source, policyFiles, settings) => {
    const getLog = captureLog();
    const vault = makeVault({ ...NOTES, ...policyFiles }, settings);
    expect(await vault.paths('search', { query: 'quince' })).toEqual(['Home.md']);
    fs.renameSync(vault.path('Private'), vault.path('Secret'));
    expect(await vault.error('read_note', { path: 'Secret/Diary' })).toMatch(EXPECTED_ERROR);
    expect(await vault.error('create_inbox_note', { path: 'New', content: 'x' })).toMatch(EXPECTED_ERROR);
    expect(await vault.error('list_vaults')).toMatch(EXPECTED_ERROR);
    expect(getLog()).toEqual([expect.stringMatching(new RegExp(`${source} names "private"`, 'i'))]);
    fs.renameSync(vault.path('Secret'), vault.path('PRIVATE'));
    expect(await vault.paths('search', { query: 'quince' })).toEqual(['Home.md']);
  },
);

test('a rename during a read rejects its result, and leaves nothing in the index', async () => {
  captureLog();
  const directories = makeVaultDirectories(NOTES, { VAULT_HIDE: 'Private' });
  const runtime = createRuntime([], directories.env);
  const listPaths = (beforeRead) => {
    async function run(_input, { vault }) {
      beforeRead?.();
      return (await vault.snapshot()).files.map(({ path }) => path);
    }
    return runCommand(defineCommand({ name: 'list', input: {}, run }), {}, runtime, CALL_CONTEXT);
  };
  const renameDirectory = () => fs.renameSync(directories.path('Private'), directories.path('Secret'));
  await expect(listPaths(renameDirectory)).rejects.toThrow(/matches nothing/);
  fs.renameSync(directories.path('Secret'), directories.path('Private'));
  expect(await listPaths()).toEqual(['Home.md']);
});

test('an entry matches a note without its extension, a cloud placeholder and a symlink', async () => {
  const files = { ...NOTES, 'Pay.md': 'quince', '.Health.md.icloud': 'x', 'Old/Day.md': 'quince' };
  const vault = makeVault(files, { VAULT_HIDE: 'pay, Health, Journal, Old' });
  fs.symlinkSync('Old', vault.path('Journal'));
  expect((await vault.paths('search', { query: 'quince' })).sort()).toEqual(['Home.md', 'Private/Diary.md']);
  fs.rmSync(vault.path('Journal'));
  fs.symlinkSync('Private', vault.path('Journal'));
  expect(await vault.paths('search', { query: 'quince' })).toEqual(['Home.md']);
});

test("an entry of VAULT_HIDE may match in any served vault, and a policy file's only in its own", async () => {
  captureLog();
  const directories = makeVaultDirectories(NOTES, { VAULT_HIDE: 'Private' });
  const otherDirectory = `${directories.scratch}/Other`;
  writeFiles(otherDirectory, { 'Elm.md': 'x' });
  const { vaults } = createRuntime([otherDirectory, directories.root], directories.env);
  await vaults.enforcePolicies();
  directories.write({ '.vaultwright.json': '{' });
  await vaults.enforcePolicies();
  writeFiles(otherDirectory, { '.vaultwright.json': { hide: ['Private'] } });
  await expect(vaults.enforcePolicies()).rejects.toThrow(/matches nothing/);
});

test.each(limitCases([['serve'], ['mcp'], ['read', 'Home']], 1))('%s exits and logs the entry', async (...args) => {
  expect(await runCli(makeVaultDirectories(NOTES), args, { MCP_PORT: '0', VAULT_HIDE: 'Private/*.md' })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('VAULT_HIDE names "Private/*.md"'),
  });
});
