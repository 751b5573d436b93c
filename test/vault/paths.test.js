import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeVault, openVault, readFiles, writeFiles } from '../support/vault.js';

function createVaultWithSymlinks(settings) {
  const vault = makeVault({ 'Oak.md': 'oak', 'Inbox/': '', 'Work/Plan.md': '', '.obsidian/app.json': {} }, settings);
  writeFiles(vault.scratch, { 'outside/Secret.md': 'secret' });
  const links = {
    Out: '../outside',
    'Leak.md': '../outside/Secret.md',
    Settings: '.obsidian',
    'Inbox/Out': '../../outside',
    'Inbox/Dangling.md': '../../outside/New.md',
    'Inbox/Work': '../Work',
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, vault.path(name));
  return vault;
}

test.each([
  ['../outside/Secret', 'PATH_OUTSIDE_VAULT'],
  ['Work/../Oak', 'PATH_OUTSIDE_VAULT'],
  ['..\\outside\\Secret', 'PATH_OUTSIDE_VAULT'],
  ['/Oak.md', 'PATH_OUTSIDE_VAULT'],
  ['C:\\Oak.md', 'PATH_OUTSIDE_VAULT'],
  ['Out/Secret', 'PATH_OUTSIDE_VAULT'],
  ['Leak', 'PATH_OUTSIDE_VAULT'],
  ['.obsidian/app.json', 'NOT_ALLOWED'],
  ['Settings/app.json', 'NOT_ALLOWED'],
  ['a/Node_Modules/x', 'NOT_ALLOWED'],
  ['Oak\0', 'INVALID_ARGUMENT'],
  ['Work', 'NOT_A_NOTE'],
])('reading %j fails with %s', async (path, code) => {
  const vault = createVaultWithSymlinks();
  const error = await vault.error('read_note', { path });
  expect(error).toContain(`error[${code}]`);
  expect(error).not.toContain(vault.scratch);
});

test.each([
  ['../Idea', 'PATH_OUTSIDE_VAULT'],
  ['Out/Idea', 'PATH_OUTSIDE_VAULT'],
  ['Dangling', 'PATH_OUTSIDE_VAULT'],
  ['Work/Idea', 'NOT_ALLOWED'],
  ['.hidden', 'NOT_ALLOWED'],
])('creating %j fails with %s', async (path, code) => {
  const vault = createVaultWithSymlinks();
  const initialFiles = vault.files();
  expect(await vault.error('append_inbox_note', { path, content: 'x' })).toContain(`error[${code}]`);
  expect([vault.files(), readFiles(`${vault.scratch}/outside`)]).toEqual([initialFiles, { 'Secret.md': 'secret' }]);
});

test('a recursive listing follows no symlink and omits dot directories', async () => {
  expect(await createVaultWithSymlinks().paths('list_notes', { recursive: true })).toEqual([
    'Inbox',
    'Oak.md',
    'Work',
    'Work/Plan.md',
  ]);
});

test('a note name resolves like a link, and an ambiguous name is an error', async () => {
  const vault = makeVault({ 'a/Oak.md': '---\naliases: [Quercus]\n---\n', 'a/Elm.md': '', 'b/Elm.md': '' });
  for (const path of ['oak', '[[Oak|it]]', 'a\\Oak.md'])
    expect((await vault.call('read_note', { path })).path).toBe('a/Oak.md');
  expect(await vault.error('read_note', { path: 'Elm' })).toMatch(/AMBIGUOUS.*a\/Elm.md.*b\/Elm.md/);
  expect(await vault.error('read_note', { path: 'Quercus' })).toMatch(/FILE_NOT_FOUND.*alias of "a\/Oak.md"/);
});

test('no response names or quotes a hidden note, and a move still repairs its links', async () => {
  const unrestrictedVault = makeVault({
    'Oak.md': 'oak',
    'Home/Private/Diary.md': 'confession [[Oak]] #shame\n- [ ] atone\n',
  });
  await unrestrictedVault.call('update_note', { path: 'Diary', mode: 'append', content: 'more' });
  const vault = openVault(unrestrictedVault, { VAULT_HIDE: 'home/private' });
  const responses = [
    await vault.call('search', { query: 'confession oak' }),
    await vault.call('list_notes', { recursive: true }),
    await vault.call('get_backlinks', { path: 'Oak' }),
    ...(await Promise.all(
      ['list_tags', 'list_tasks', 'vault_tree', 'recent_notes', 'query_notes'].map((tool) => vault.call(tool)),
    )),
    await vault.error('read_note', { path: 'Diar' }),
    await vault.call('move_note', { path: 'Oak', destination: 'Elm', dry_run: true }),
    await vault.call('move_note', { path: 'Oak', destination: 'Elm' }),
    await vault.call('history'),
  ];
  expect(JSON.stringify(responses)).not.toMatch(/private|diary|confession|shame|atone/i);
  expect(vault.read('Home/Private/Diary.md')).toContain('[[Elm]]');
  expect(await vault.error('read_note', { path: 'Home/PRIVATE/Diary' })).toMatch(/FILE_NOT_FOUND/);
  expect(await vault.error('move_note', { path: 'Elm', destination: 'Home/Private/' })).toMatch(/NOT_ALLOWED/);
  expect(await vault.error('move_note', { path: 'Home', destination: 'House' })).toMatch(/NOT_ALLOWED/);
});

test('a read-only vault rejects writes, and a state directory inside a vault fails at startup', async () => {
  const vault = makeVault({ 'Oak.md': 'oak' }, { VAULT_READ_ONLY: 'true' });
  expect(await vault.error('delete_note', { path: 'Oak' })).toMatch(/NOT_ALLOWED.*VAULT_READ_ONLY/);
  expect(() => openVault(vault, { VAULT_READ_ONLY: 'false', VAULT_STATE_DIR: vault.path('state') })).toThrow(
    /VAULT_STATE_DIR/,
  );
});

test("Obsidian's excluded files are omitted from reports, but can be read and repaired", async () => {
  const vault = makeVault({
    '.obsidian/app.json': { userIgnoreFilters: ['archive/', '/draft\\d/'] },
    'Archive/Old.md': 'plum #old [[Oak]]',
    'Draft1.md': 'plum',
    'Oak.md': 'plum',
  });
  expect(await vault.paths('search', { query: 'plum' })).toEqual(['Oak.md']);
  expect((await vault.call('list_tags')).total).toBe(0);
  await vault.call('move_note', { path: 'Oak', destination: 'Elm' });
  expect((await vault.call('read_note', { path: 'Old' })).content).toBe('plum #old [[Elm]]');
});

test('a vault root that is a symlink is resolved again after it is retargeted or removed', async () => {
  const firstVault = makeVault({ 'Oak.md': 'first\n' });
  const symlinkPath = `${firstVault.scratch}/Current`;
  writeFiles(firstVault.scratch, { 'Second/Oak.md': 'second\n' });
  fs.symlinkSync('Notes', symlinkPath);
  const vault = openVault(firstVault, { VAULT_ROOT: symlinkPath });
  expect(await vault.paths('search', { query: 'first' })).toEqual(['Oak.md']);
  fs.unlinkSync(symlinkPath);
  expect(await vault.error('read_note', { path: 'Oak' })).toMatch(/VAULT_NOT_FOUND/);
  fs.symlinkSync('Second', symlinkPath);
  await vault.call('update_note', { path: 'Oak', mode: 'append', content: 'x' });
  expect(await vault.paths('search', { query: 'first' })).toEqual([]);
  expect([firstVault.files(), readFiles(symlinkPath)]).toEqual([{ 'Oak.md': 'first\n' }, { 'Oak.md': 'second\nx\n' }]);
});
