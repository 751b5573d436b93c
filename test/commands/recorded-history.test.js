// The history tools in a vault without Git, the open notes, and `obsidian://` URLs.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { computeLineChanges } from '../../lib/commands/history/line-changes.ts';
import { createTextCounter } from '../../lib/commands/history/text-counter.ts';
import { resolveObsidianUrls } from '../../lib/commands/obsidian-urls.ts';
import { getRecentChanges, readBefore } from '../support/git.js';
import { makeVault } from '../support/vault.js';

test('answers containing, a date, diff and a restore by path from the change records', async () => {
  const files = { 'Oak.md': 'bark\nmoss\n', 'Trees/Elm.md': 'Moss\n', 'Ash.md': 'keys\n' };
  const vault = makeVault(files);
  for (const name of Object.keys(files)) fs.utimesSync(vault.path(name), 1, 1);
  await vault.call('batch', {
    steps: [
      { tool: 'update_note', arguments: { path: 'Oak', mode: 'replace_text', old_text: 'moss', content: 'ivy' } },
      { tool: 'move_note', arguments: { path: 'obsidian://open?file=Oak', destination: 'Quercus.md' } },
    ],
  });
  await vault.call('delete_note', { path: 'Trees/Elm.md' });
  vault.write({ 'Fir.md': 'cones\n' });
  expect((await vault.call('history', { containing: 'MOSS' })).items).toMatchObject([
    { path: 'Trees/Elm.md', change: 'removed' },
    { change: 'removed', tool: 'obsidian_batch' },
  ]);
  expect(await getRecentChanges(vault, 'yesterday')).toEqual({
    'Quercus.md': { added: 'ivy', removed: 'moss' },
    'Trees/Elm.md': { deleted: true },
    'Fir.md': {},
  });
  const texts = await Promise.all(['Quercus', 'Elm', 'Ash'].map((name) => readBefore(vault, name, 'yesterday')));
  expect(texts).toEqual(Object.values(files));
  expect(await vault.error('read_note', { path: 'Fir', before_change: 'yesterday' })).toContain('NO_MATCH');
  expect(await vault.error('recent_notes', { diff: true })).toContain('diff needs since');
  await vault.call('restore', { path: 'Trees/Elm' });
  expect(vault.read('Trees/Elm.md')).toBe('Moss\n');
});

test('counts a text in any letter case, normalization, line ending and encoding', () => {
  const countMatches = createTextCounter('É.\nΣ');
  const files = [Buffer.from('e\u0301.\r\nς é.\nσ'), Buffer.from('\uFEFFé.\nσ', 'utf16le'), Buffer.from('éx\nσ')];
  expect(files.map(countMatches)).toEqual([2, 1, 0]);
});

test('gives changed lines within a budget, also past the limit of a minimal diff', () => {
  const lines = Array.from({ length: 500 }, (_, index) => `line ${index}`).join('\n');
  expect(computeLineChanges('a\nb', 'a\nb\n\nc\n\nd\n', 100)).toEqual({ added: 'c\n\nd' });
  expect(computeLineChanges('a\nb\n', `a\n${lines}`, 17)).toEqual({
    added: 'line 0\nlin…',
    removed: 'b',
    clipped: true,
  });
});

test('lists the open notes that are visible, the active one first', async () => {
  const toLeaf = (file, type = 'markdown') => ({ id: file, type: 'leaf', state: { type, state: { file } } });
  const workspace = {
    main: { children: ['Oak.md', 'Private/Gift.md', 'Gone.md', 'Oak.md'].map((file) => toLeaf(file)) },
    right: { children: [toLeaf('Ash.md', 'backlink')] },
    floating: { children: [{ children: [toLeaf('Elm.md')] }] },
    active: 'Elm.md',
  };
  const notes = { 'Oak.md': 'a', 'Elm.md': 'b', 'Ash.md': 'c', 'Private/Gift.md': 'd' };
  const vault = makeVault({ ...notes, '.obsidian/workspace.json': workspace }, { VAULT_HIDE: 'Private' });
  expect((await vault.call('overview')).openNotes).toEqual(['Elm.md', 'Oak.md']);
});

test('takes the path and the vault from an obsidian:// URL, and leaves other arguments as they are', () => {
  const served = ['Home', 'Work'].map((name) => ({ name, directory: `/vaults/${name}` }));
  const vaults = { list: () => served, pick: (name) => ({ root: { folder: `/vaults/${name}` } }) };
  const resolveUrls = (input) => resolveObsidianUrls(input, vaults);
  const url = 'obsidian://open?vault=work&file=C++%20notes%23Tips';
  expect(resolveUrls({ paths: [url], content: url })).toEqual({
    paths: ['C++ notes#Tips'],
    content: url,
    vault: '/vaults/Work',
  });
  expect(resolveUrls({ path: 'obsidian://open?path=%2Fvaults%2FHome%2FA.md' })).toEqual({
    path: 'A.md',
    vault: '/vaults/Home',
  });
  expect(() => resolveUrls({ path: url, vault: 'Home' })).toThrow('another vault');
  expect(() => resolveUrls({ path: 'obsidian://open?vault=Other&file=A' })).toThrow('Pass vault');
  expect(() => resolveUrls({ path: 'obsidian://open?path=%2Felsewhere%2FA.md' })).toThrow('no served vault');
});
