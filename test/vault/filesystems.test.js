// Filesystems with nonstandard name handling, simulated in a child process.
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { listFiles } from '../../lib/vault/disk/listing.ts';
import { resolveInVault } from '../../lib/vault/safe-path.ts';
import { interceptCalls } from '../support/faults.cjs';
import { serveHttp, runCli, withFaults } from '../support/processes.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVaultDirectories, writeFiles } from '../support/vault.js';

const FILES = { 'Garden/Pear.md': 'pear\n', 'Home.md': '[[Pear]]\n' };

async function serveWithFaults(faults, files = FILES) {
  const directories = makeVaultDirectories(files);
  const server = await serveHttp(directories, withFaults(faults));
  async function call(tool, input) {
    const text = await server.call(`obsidian_${tool}`, input);
    expect(text).not.toMatch(/^error/);
    return JSON.parse(text);
  }
  return { ...directories, server, call };
}

function buildVaultRoot({ root }) {
  return { folder: root, device: fs.statSync(root).dev, hide: [] };
}

slowTest('on a case-insensitive filesystem, results use the on-disk name of a note', async () => {
  const vault = await serveWithFaults({ drive: 'ignoresCase' });
  const edit = await vault.call('update_note', { path: 'GARDEN/PEAR.md', mode: 'append', content: 'x' });
  expect(edit.path).toBe('Garden/Pear.md');
  expect(vault.files()).toEqual({ ...FILES, 'Garden/Pear.md': 'pear\nx\n' });
  expect((await vault.call('get_backlinks', { path: 'garden/pear.md' })).backlinks.total).toBe(1);
});

test.each(
  limitCases([
    ['Garden/Pear.md', 'Garden/PEAR.md', ['Garden/PEAR.md', 'Home.md']],
    ['Garden', 'GARDEN', ['GARDEN/Pear.md', 'Home.md']],
  ]),
)('on a case-insensitive filesystem, a rename of %s to %s can be undone', async (path, destination, expectedPaths) => {
  const vault = await serveWithFaults({ drive: 'ignoresCase' });
  const searchPaths = async () => (await vault.call('search', { query: 'pear' })).items.map((item) => item.path).sort();
  await searchPaths();
  const { changeId } = await vault.call('move_note', { path, destination });
  expect([Object.keys(vault.files()), await searchPaths()]).toEqual([expectedPaths, expectedPaths]);
  await vault.call('undo', { change_id: changeId });
  expect(vault.files()).toEqual(FILES);
});

slowTest('a case-only rename that is killed at any step loses no note', async () => {
  for (let killAtStep = 0; ; killAtStep++) {
    const directories = makeVaultDirectories({ 'Pear.md': 'pear' });
    const drive = 'ignoresCase';
    const { signal } = await runCli(
      directories,
      ['move-note', 'Pear.md', 'PEAR.md'],
      withFaults({ drive, killAtStep }),
    );
    if (signal === null) return expect(directories.files()).toEqual({ 'PEAR.md': 'pear' });
    await runCli(directories, ['files'], withFaults({ drive }));
    expect([{ 'Pear.md': 'pear' }, { 'PEAR.md': 'pear' }]).toContainEqual(directories.files());
  }
});

test.each(
  limitCases([
    ['Garden', 'Gärten'],
    ['Garden/Pear.md', 'Gärten/Süße.md'],
  ]),
)('on a filesystem that normalizes names to NFD, a move of %s to %s can be undone', async (path, destination) => {
  const vault = await serveWithFaults({ drive: 'decomposes' });
  const { changeId } = await vault.call('move_note', { path, destination });
  expect(fs.existsSync(vault.path(destination.normalize('NFD')))).toBe(true);
  await vault.call('undo', { change_id: changeId });
  expect(vault.files()).toEqual(FILES);
});

test('on an ordinary filesystem, resolving a path lists no directory', () => {
  const root = buildVaultRoot(makeVaultDirectories({ 'Gärten/Pear.md': '' }));
  const listedDirectories = [];
  onTestFinished(interceptCalls(['readdirSync'], (_name, directory) => listedDirectories.push(directory)));
  expect(resolveInVault(root, 'Gärten/Pear.md', 'read').stats.isFile()).toBe(true);
  expect(listedDirectories).toEqual([]);
});

slowTest('files and directories that are reparse points belong to the vault', async () => {
  const vault = await serveWithFaults({ reparsePoints: ['Home.md', 'Garden'] });
  await vault.call('move_note', { path: 'Pear', destination: 'Garden/Nashi' });
  expect(vault.files()).toEqual({ 'Garden/Nashi.md': 'pear\n', 'Home.md': '[[Nashi]]\n' });
});

slowTest('without native realpath, serves the vault and rejects symlinks that point outside it', async () => {
  const vault = await serveWithFaults({ noNativeRealpath: true });
  writeFiles(vault.scratch, { 'outside/Secret.md': '' });
  fs.symlinkSync('../outside', vault.path('Out'));
  fs.symlinkSync('Garden', vault.path('In'));
  expect((await vault.call('read_note', { path: 'In/Pear.md' })).path).toBe('Garden/Pear.md');
  expect(await vault.server.call('obsidian_read_note', { path: 'Out/Secret.md' })).toMatch(/PATH_OUTSIDE_VAULT/);
});

test('a listing reports the symlinks to directories and notes outside the vault', async () => {
  const directories = makeVaultDirectories(FILES);
  writeFiles(directories.scratch, { 'outside/Far.md': '', 'outside/far.png': '' });
  const links = {
    Shared: '../outside',
    'Garden/Far.md': '../../outside/Far.md',
    'far.png': '../outside/far.png',
    'Dangling.md': '../outside/None.md',
    Inner: 'Garden',
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, directories.path(name));
  expect((await listFiles(buildVaultRoot(directories), () => undefined)).links).toEqual([
    { path: 'Garden/Far.md', isDirectory: false },
    { path: 'Shared', isDirectory: true },
  ]);
});
