import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

test('a rename writes the bare name where it is unique, and keeps a relative path relative', async () => {
  const vault = makeVault({ 'Trees/Oak.md': '', 'Log/Walk.md': '[[Trees/Oak#Bark|it]] [x](../Trees/Oak.md)\r\n' });
  const result = await vault.call('move_note', { path: 'Oak', destination: 'Old trees/Big oak' });
  expect(result).toMatchObject({ path: 'Old trees/Big oak.md', linksUpdated: 2, notesUpdated: 1, warnings: [] });
  expect(vault.read('Log/Walk.md')).toBe('[[Big oak#Bark|it]] [x](../Old%20trees/Big%20oak.md)\r\n');
});

test("a link that the new name would shadow is rewritten to its target's full path", async () => {
  const vault = makeVault({ 'Draft.md': '', 'Trees/Oak.md': '', 'Walk.md': '[[Oak]] [[Draft]]' });
  await vault.call('move_note', { path: 'Draft', destination: 'Oak' });
  expect(vault.read('Walk.md')).toBe('[[Trees/Oak]] [[Oak]]');
});

test('a new name is escaped for the YAML string that contains the link', async () => {
  const vault = makeVault({ 'Oak.md': '', 'Walk.md': "---\nsaw: '[[Oak]]'\n---\n" });
  await vault.call('move_note', { path: 'Oak', destination: "Fox's $& oak" });
  expect(vault.read('Walk.md')).toBe("---\nsaw: '[[Fox''s $& oak]]'\n---\n");
});

test('rejects a name that would form a code span with the text beside a link', async () => {
  const files = { 'Oak.md': '', 'Walk.md': 'A stray ` before [[Oak]].\n' };
  const vault = makeVault(files);
  expect(await vault.error('move_note', { path: 'Oak', destination: 'Fox`s oak' })).toMatch(
    /^error\[INVALID_ARGUMENT\]: "Walk.md".*parse differently/,
  );
  expect(vault.files()).toEqual(files);
});

test('a move preserves the file extension, and may change only the letter case', async () => {
  const vault = makeVault({ 'leaf.png': 'x', 'oak.md': '![[leaf.png]]' });
  await vault.call('move_note', { path: 'leaf.png', destination: 'bud.md' });
  await vault.call('move_note', { path: 'oak', destination: 'Oak' });
  expect(vault.files()).toEqual({ 'bud.md.png': 'x', 'Oak.md': '![[bud.md.png]]' });
});

test('a move reports the files that it could not check or repair', async () => {
  const vault = makeVault({
    'Trees/Oak.md': '',
    '.Away.md.icloud': '',
    'Broken.md': '---\nup: "[[Trees/Oak]]\n---\n',
    'Script.md': '```dataviewjs\ndv.pages(\'"Trees"\')\n```\n',
  });
  const { warnings } = await vault.call('move_note', { path: 'Trees', destination: 'Wood' });
  for (const name of ['Away.md', 'Broken.md', 'Script.md']) expect(warnings.join()).toContain(name);
});

test.each([
  ['Elm', 'ALREADY_EXISTS'],
  ['ELM', 'ALREADY_EXISTS'],
  ['What?', 'INVALID_ARGUMENT'],
  ['con', 'INVALID_ARGUMENT'],
  ['../Oak', 'PATH_OUTSIDE_VAULT'],
  ['.obsidian/Oak', 'NOT_ALLOWED'],
  ['Elm.md/Oak', 'ALREADY_EXISTS'],
])('rejects a move to %j with %s, and changes nothing', async (destination, code) => {
  const files = { 'Oak.md': 'oak', 'Elm.md': '[[Oak]]' };
  const vault = makeVault(files);
  expect(await vault.error('move_note', { path: 'Oak', destination })).toContain(`error[${code}]`);
  expect(vault.files()).toEqual(files);
});

test('a read-only note with a backlink aborts the entire move', async () => {
  const files = { 'Oak.md': '', 'Elm.md': '[[Oak]]', 'Yew.md': '[[Oak]]' };
  const vault = makeVault(files);
  fs.chmodSync(vault.path('Yew.md'), 0o444);
  expect(await vault.error('move_note', { path: 'Oak', destination: 'Ash' })).toMatch(/NOT_ALLOWED.*Yew.md/);
  expect(vault.files()).toEqual(files);
});

test('a deletion moves the file to a unique trash path, and lists the dangling links', async () => {
  const vault = makeVault({ 'Trees/Oak.md': 'new', '.trash/Oak.md': 'old', 'Walk.md': 'See [[Oak]]' });
  expect(await vault.error('delete_note', { path: 'Oak' })).toMatch(/FILE_NOT_FOUND.*exact path.*Trees\/Oak.md/);
  expect(await vault.call('delete_note', { path: 'Trees/Oak' })).toMatchObject({
    trashPath: '.trash/Oak 1.md',
    backlinks: { items: [{ path: 'Walk.md', line: 1, context: 'See [[Oak]]' }] },
  });
  expect(vault.files()).toMatchObject({ '.trash/Oak.md': 'old', '.trash/Oak 1.md': 'new' });
});
