import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const BESIDE = { storageLocation: 'parentFolder' };
const EXCLUDED = { excludeFolders: [{ type: 'pattern', string: '{regex}^Po', disableSync: true }] };
const WHITELISTED = { ...EXCLUDED, whitelistFolders: [{ type: 'folder', path: 'Pond', enableSync: true }] };

function makePluginVault(id, settings, notePath, files = {}) {
  return makeVault({
    '.obsidian/community-plugins.json': [id],
    [`.obsidian/plugins/${id}/data.json`]: settings,
    'Pond/Fish.md': '',
    [notePath]: '',
    ...files,
  });
}

const listPaths = (vault) =>
  Object.keys(vault.files())
    .filter((path) => !path.startsWith('.'))
    .sort();

test.each([
  [{}, 'Pond/Pond.md', 'Pond/', 'Water/Lake', ['Water/Lake/Fish.md', 'Water/Lake/Lake.md']],
  [{}, 'Pond/Pond.canvas', 'Pond/Pond.canvas', 'Pond/Lake', ['Lake/Fish.md', 'Lake/Lake.canvas']],
  [{}, 'Pond/Pond.md', 'Pond/Pond.md', 'Lake', ['Lake.md', 'Pond/Fish.md']],
  [
    { folderNoteName: '_{{folder_name}} index' },
    'Pond/_Pond index.md',
    'Pond/_Pond index.md',
    'Pond/_Lake index',
    ['Lake/Fish.md', 'Lake/_Lake index.md'],
  ],
  [{ folderNoteName: 'index' }, 'Pond/index.md', 'Pond/', 'Lake', ['Lake/Fish.md', 'Lake/index.md']],
  [BESIDE, 'Pond.md', 'Pond/', 'Water/Lake', ['Water/Lake.md', 'Water/Lake/Fish.md']],
  [BESIDE, 'Pond.md', 'Pond.md', 'Lake', ['Lake.md', 'Lake/Fish.md']],
  [{ ...BESIDE, syncMove: false }, 'Pond.md', 'Pond/', 'Water/', ['Pond.md', 'Water/Pond/Fish.md']],
  [{ syncFolderName: false }, 'Pond/Pond.md', 'Pond/', 'Lake', ['Lake/Fish.md', 'Lake/Pond.md']],
  [EXCLUDED, 'Pond/Pond.md', 'Pond/', 'Lake', ['Lake/Fish.md', 'Lake/Pond.md']],
  [WHITELISTED, 'Pond/Pond.md', 'Pond/', 'Lake', ['Lake/Fish.md', 'Lake/Lake.md']],
])('Folder notes with %j and %s: %s moves to %s', async (settings, notePath, path, destination, expected) => {
  const vault = makePluginVault('folder-notes', settings, notePath);
  await vault.call('move_note', { path, destination });
  expect(listPaths(vault)).toEqual(expected);
});

test.each([
  ['Pond/', 'Lake', ['Lake/Fish.md', 'Lake/Lake.md']],
  ['Pond/Pond.md', 'Pond/Lake', ['Pond/Fish.md', 'Pond/Lake.md']],
])('Notebook Navigator renames only the note with its directory: %s', async (path, destination, expected) => {
  const vault = makePluginVault('notebook-navigator', { enableFolderNotes: true }, 'Pond/Pond.md');
  await vault.call('move_note', { path, destination });
  expect(listPaths(vault)).toEqual(expected);
});

test('links follow both the folder note and its directory, and an undo restores both', async () => {
  const vault = makePluginVault('folder-notes', {}, 'Pond/Pond.md', { 'L.md': '[[Pond]] [f](./Pond/Fish.md)' });
  const initialFiles = vault.files();
  const result = await vault.call('move_note', { path: 'Pond/Pond.md', destination: 'Pond/Lake' });
  expect([result.path, result.folder, vault.read('L.md')]).toEqual([
    'Lake/Lake.md',
    'Lake',
    '[[Lake]] [f](./Lake/Fish.md)',
  ]);
  await vault.call('undo', { change_id: result.changeId });
  expect(vault.files()).toEqual(initialFiles);
});

test("a rename is refused if the folder note's new name is taken", async () => {
  const vault = makePluginVault('folder-notes', {}, 'Pond/Pond.md');
  const error = await vault.error('move_note', { path: 'Pond/', destination: 'Fish' });
  expect(error).toMatch(/ALREADY_EXISTS.*folder note.*"Pond\/Fish.md" already exists/);
});
