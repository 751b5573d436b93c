import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const FILES = { 'Trees/Old/Oak.md': '# Bark\n', 'Home.md': '[[Oak#Bark|bark]] [[Old/Oak]] [[Elm]]\n' };

test.each(['create_inbox_note', 'append_inbox_note'])(
  '%s preserves links to an existing note of the same name',
  async (tool) => {
    const vault = makeVault(FILES);
    const result = await vault.call(tool, { path: 'Oak', content: 'new' });
    expect(vault.read('Home.md')).toBe('[[Trees/Old/Oak#Bark|bark]] [[Old/Oak]] [[Elm]]\n');
    expect([result.linksUpdated, result.brokenLinks, result.warnings]).toEqual([1, undefined, undefined]);
    await vault.call('undo', { change_id: result.changeId });
    expect(vault.files()).toMatchObject(FILES);
  },
);

test('a hidden note of the same name is not disclosed', async () => {
  const vault = makeVault(FILES, { VAULT_HIDE: 'Trees' });
  const result = await vault.call('create_inbox_note', { path: 'Oak', content: 'new' });
  expect([vault.read('Home.md'), result.linksUpdated]).toEqual([FILES['Home.md'], undefined]);
});

test('a link to a footnote resolves, and follows the footnote to another note', async () => {
  const vault = makeVault({ 'A.md': '# S\na[^1]\n\n[^1]: b\n', 'B.md': '', 'Home.md': '[[A#[^1]]] [[A#[^1]|c]]\n' });
  expect(await vault.paths('graph', { report: 'broken_anchors' })).toEqual([]);
  await vault.call('move_section', { path: 'A', section: 'S', destination: 'B' });
  expect(vault.read('Home.md')).toBe('[[B#[^1]]] [[B#[^1]|c]]\n');
});

test('a capture preserves links to an earlier capture of the same name', async () => {
  const vault = makeVault({ 'Home.md': '' });
  const { path } = await vault.call('capture_inbox', { title: 'Oak', content: 'first' });
  const name = path.slice('Inbox/'.length, -'.md'.length);
  await vault.call('move_note', { path, destination: 'Trees/Old/' });
  await vault.call('update_note', { path: 'Home', mode: 'append', content: `[[${name}]]` });
  await vault.call('capture_inbox', { title: 'Oak', content: 'second' });
  expect(vault.read('Home.md')).toBe(`[[Trees/Old/${name}]]\n`);
});
