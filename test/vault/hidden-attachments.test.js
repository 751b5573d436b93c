import fs from 'node:fs';
import { expect, test } from 'vitest';
import { buildPdf } from '../support/pdf.js';
import { makeVault, openVault } from '../support/vault.js';

const HIDE_SETTINGS = { VAULT_HIDE: 'Private' };
const FILES = {
  'Private/Health.md': '![[results.csv]] ![[shared.csv]]\n',
  'Files/results.csv': 'quince\n',
  'Files/shared.csv': 'medlar\n',
  'Open.md': 'see ![[shared.csv]]\n',
};

async function expectHidden(vault, path = 'Files/results.csv') {
  expect(await vault.error('read_attachment', { path })).toMatch(/FILE_NOT_FOUND/);
}

test('an attachment that only hidden notes refer to is in no result', async () => {
  const vault = makeVault(
    { ...FILES, 'Private/Lab.md': '[scan](../results.pdf)\n', 'results.pdf': buildPdf(['quince']) },
    HIDE_SETTINGS,
  );
  await expectHidden(vault);
  await expectHidden(vault, 'results.pdf');
  const responses = [
    await vault.call('list_notes', { recursive: true }),
    await vault.call('search', { query: 'results quince', scope: 'files' }),
    await vault.call('graph', { report: 'unused_attachments' }),
    await vault.call('run_query', { language: 'base', query: 'views: [{type: table, name: All}]' }),
    await vault.error('read_attachment', { path: 'result.csv' }),
  ];
  expect(JSON.stringify(responses)).not.toMatch(/results\./);
  expect((await vault.call('read_attachment', { path: 'shared.csv' })).content).toBe('medlar\n');
});

test.each([
  ['a property', 'Private/A.md', '---\nscan: data.csv\n---\n'],
  ['invalid frontmatter', 'Private/A.md', '---\na: b: c\nscan: data.csv\n---\n'],
  ['an inline field', 'Private/A.md', 'scan:: data.csv\n'],
  ['a query', 'Private/A.md', '```dataview\nTABLE a FROM csv("data.csv")\n```\n'],
  ['a canvas', 'Private/A.canvas', { nodes: [{ id: '1', type: 'file', file: 'data.csv' }] }],
  ['an Org link', 'Private/a.org', '[[file:../data.csv][data]]\n'],
])('a reference in %s hides an attachment', async (_kind, path, content) => {
  await expectHidden(makeVault({ [path]: content, 'data.csv': 'quince\n' }, HIDE_SETTINGS), 'data.csv');
});

test('an external edit hides an attachment immediately', async () => {
  const vault = makeVault(FILES, HIDE_SETTINGS);
  await vault.call('read_attachment', { path: 'shared.csv' });
  vault.write({ 'Open.md': 'no embed\n' });
  await expectHidden(vault, 'Files/shared.csv');
});

test.each([
  ['update_note', { path: 'Open', mode: 'append', content: '![[results.csv]]' }, 'NOT_ALLOWED'],
  ['update_properties', { path: 'Open', set: { cover: 'results.csv' } }, 'NOT_ALLOWED'],
  ['move_note', { path: 'Files', destination: 'Other' }, 'NOT_ALLOWED'],
  ['move_note', { path: 'Files/results.csv', destination: 'a.csv' }, 'FILE_NOT_FOUND'],
  ['move_note', { path: 'Files/shared.csv', destination: 'Files/RESULTS.csv' }, 'NOT_ALLOWED'],
  ['delete_note', { path: 'Files/results.csv' }, 'FILE_NOT_FOUND'],
  ['relink', { from: 'shared.csv', to: 'results.csv' }, 'FILE_NOT_FOUND'],
])('%s with %j cannot expose a hidden attachment', async (tool, input, code) => {
  const vault = makeVault(FILES, HIDE_SETTINGS);
  expect(await vault.error(tool, input)).toContain(code);
  expect(vault.files()).toEqual(FILES);
});

test('a link cannot enter the trash in a batch, to be restored later', async () => {
  const vault = makeVault(FILES, HIDE_SETTINGS);
  const steps = [
    { tool: 'update_note', arguments: { path: 'Open', mode: 'append', content: '![[results.csv]]' } },
    { tool: 'delete_note', arguments: { path: 'Open.md' } },
  ];
  expect(await vault.error('batch', { steps })).toMatch(/NOT_ALLOWED.*expose/);
});

test('removing a file of the same name does not redirect a visible link to a hidden attachment', async () => {
  const vault = makeVault(
    { 'Private/A.md': '![[a/data.csv]]', 'a/data.csv': 'quince', 'b/data.csv': 'x', 'b/Open.md': '![[data.csv]]' },
    HIDE_SETTINGS,
  );
  expect(await vault.error('delete_note', { path: 'b/data.csv' })).toMatch(/NOT_ALLOWED/);
  const { trashPath } = await vault.call('delete_note', { path: 'b/Open.md' });
  await vault.call('delete_note', { path: 'b/data.csv' });
  expect(await vault.error('restore', { path: trashPath })).toMatch(/NOT_ALLOWED/);
  await expectHidden(vault, 'a/data.csv');
});

test.each([
  ['delete_note', { path: 'Open.md' }],
  ['update_note', { path: 'Open', mode: 'replace', content: 'no embed\n' }],
])('%s that removes the last visible reference can be undone, also after a restart', async (tool, input) => {
  const vault = makeVault(FILES, HIDE_SETTINGS);
  const { changeId } = await vault.call(tool, input);
  await expectHidden(vault, 'Files/shared.csv');
  const restartedVault = openVault(vault);
  await restartedVault.call('undo', { change_id: changeId });
  expect((await restartedVault.call('read_attachment', { path: 'shared.csv' })).content).toBe('medlar\n');
});

test('restoring an earlier version cannot reintroduce a reference that the owner removed', async () => {
  const vault = makeVault(FILES, HIDE_SETTINGS);
  const { changeId } = await vault.call('update_note', { path: 'Open', mode: 'append', content: 'more' });
  vault.write({ 'Open.md': 'see\nmore\n' });
  expect(await vault.error('restore', { path: 'Open', before_change: changeId })).toMatch(/NOT_ALLOWED/);
});

test('the history and the trash omit an attachment that was hidden later', async () => {
  const unrestrictedVault = makeVault({ ...FILES, 'Private/Old.md': '![[old.csv]]', 'old.csv': 'quince' });
  await unrestrictedVault.call('move_note', { path: 'results.csv', destination: 'results.csv' });
  const { trashPath } = await unrestrictedVault.call('delete_note', { path: 'old.csv' });
  const vault = openVault(unrestrictedVault, HIDE_SETTINGS);
  expect((await vault.call('history')).items).toEqual([]);
  expect((await vault.call('list_trash')).items).toEqual([]);
  expect(await vault.error('restore', { path: trashPath })).toMatch(/FILE_NOT_FOUND/);
  expect(await vault.error('update_note', { path: 'Open', mode: 'append', content: '![[old.csv]]' })).toMatch(
    /NOT_ALLOWED/,
  );
});

test('a sidecar is hidden with its note, also after another program moved the note', async () => {
  const unrestrictedVault = makeVault({ 'Private/': '', 'Plan.md': 'plan', 'Plan.json': '{"version":1}' });
  const listedCapture = await unrestrictedVault.call('capture_inbox', { title: 'Bank', content: 'PIN' });
  const movedCapture = await unrestrictedVault.call('capture_inbox', { title: 'Safe', content: 'PIN' });
  const visibleCapture = await unrestrictedVault.call('capture_inbox', { title: 'Open', content: 'text' });
  fs.renameSync(unrestrictedVault.path(movedCapture.path), unrestrictedVault.path('Private/Renamed.md'));
  const vault = openVault(unrestrictedVault, { VAULT_HIDE: `Private,Plan.md,${listedCapture.path}` });
  await expectHidden(vault, listedCapture.sidecar);
  await expectHidden(vault, movedCapture.sidecar);
  await vault.call('read_attachment', { path: visibleCapture.sidecar });
  await vault.call('read_attachment', { path: 'Plan.json' });
});
