import { expect, test } from 'vitest';
import { makeVault, openVault } from '../support/vault.js';

const buildLinks = (name, slug) =>
  `[[The oak|${name}]] [[other | ${name}#${slug}]] ![[dendron://notes/${name}]]\n\n| a |\n| - |\n| [[b\\|${name}]] |\n`;
const FILES = { 'tree.oak.md': '## Bark\n', 'other.md': '', 'index.md': buildLinks('tree.oak', 'bark') };

test("Dendron's labelled links are backlinks, and follow a renamed note and heading", async () => {
  const vault = makeVault({ 'dendron.yml': '', ...FILES });
  expect((await vault.call('get_backlinks', { path: 'tree.oak.md' })).backlinks.total).toBe(4);
  await vault.call('move_note', { path: 'other.md', destination: 'another.md' });
  await vault.call('move_note', { path: 'tree.oak.md', destination: 'tree.elm.md' });
  await vault.call('update_note', {
    path: 'tree.elm.md',
    mode: 'rename_heading',
    heading: 'Bark',
    content: 'Old Bark',
  });
  expect(vault.read('index.md')).toBe(buildLinks('tree.elm', 'old-bark'));
});

test('keep_text puts the label first in a Dendron vault', async () => {
  const vault = makeVault({ 'root.schema.yml': '', 'elm.md': '', 'index.md': '[[oak]]' });
  await vault.call('relink', { from: 'oak', to: 'elm', keep_text: true });
  expect(vault.read('index.md')).toBe('[[oak|elm]]');
});

test("Obsidian's order applies once the vault has a configuration directory, despite a stored index", async () => {
  const vault = makeVault({ 'dendron.yml': '', ...FILES });
  expect((await vault.call('get_backlinks', { path: 'other.md' })).backlinks.total).toBe(0);
  await vault.close();
  vault.write({ '.obsidian/app.json': {} });
  expect((await openVault(vault).call('get_backlinks', { path: 'other.md' })).backlinks.total).toBe(1);
});
