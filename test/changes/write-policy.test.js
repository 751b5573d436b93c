// Tests how VAULT_WRITABLE and VAULT_HIDE restrict writes.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeVaultDirectories, makeVault, openVault } from '../support/vault.js';

const FILES = { 'Work/Plan.md': '#todo\n', 'Home.md': '[[Plan]] #todo\n', 'Log.md': 'a\n' };

test.each([
  ['update_properties', { path: 'Home', set: { a: 1 } }],
  ['create_inbox_note', { path: 'Idea', content: 'x' }],
  ['move_note', { path: 'Home', destination: 'Work/' }],
  ['move_note', { path: 'Work', destination: 'Play' }],
  ['delete_note', { path: 'Home.md' }],
  ['rename_tag', { tag: 'todo', new_tag: 'next' }],
  ['batch', { steps: [{ tool: 'move_note', arguments: { path: 'Plan', destination: 'Plan' } }] }],
])('rejects %s %j outside the writable paths', async (tool, input) => {
  const vault = makeVault(FILES, { VAULT_WRITABLE: 'work/*, Log' });
  expect(await vault.error(tool, input)).toMatch(/NOT_ALLOWED.*VAULT_WRITABLE.*"work", "Log"/);
  expect(vault.files()).toEqual(FILES);
});

test('writes within the writable paths may repair links elsewhere and use the trash, and can be undone', async () => {
  const vault = makeVault(FILES, { VAULT_WRITABLE: 'Work, Log' });
  const moved = await vault.call('move_note', { path: 'Plan', destination: 'Work/Aim' });
  const deleted = await vault.call('delete_note', { path: 'Log.md' });
  expect(vault.read('Home.md')).toBe('[[Aim]] #todo\n');
  for (const { changeId } of [deleted, moved]) await vault.call('undo', { change_id: changeId });
  expect(vault.files()).toEqual(FILES);
});

test('a VAULT_HIDE entry that is a symlink hides its target', async () => {
  const directories = makeVaultDirectories({ 'Real/Day.md': 'zebra', 'Pay.md': 'zebra', 'Open.md': 'zebra' });
  fs.symlinkSync('Real', directories.path('Diary'));
  fs.symlinkSync('Pay.md', directories.path('Salary.md'));
  const vault = openVault(directories, { VAULT_HIDE: 'diary, Salary' });
  expect(await vault.paths('search', { query: 'zebra' })).toEqual(['Open.md']);
});

test('a move may rewrite a link to a hidden note, but not disclose more of its path', async () => {
  const files = { 'Private/Pay.md': 'x', 'a/Near.md': '[x](../Private/Pay.md)', 'Bare.md': '[[Pay]]', 'Other.md': 'x' };
  const vault = makeVault(files, { VAULT_HIDE: 'Private' });
  expect(await vault.error('move_note', { path: 'Other', destination: 'Pay' })).toMatch(
    /^error\[NOT_ALLOWED\](?!.*Private)/,
  );
  await vault.call('move_note', { path: 'Near', destination: 'a/b/' });
  expect(vault.read('a/b/Near.md')).toBe('[x](../../Private/Pay.md)');
});
