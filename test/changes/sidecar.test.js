import { expect, test } from 'vitest';
import { makeVault, withoutTrash } from '../support/vault.js';

async function createCapture(files = {}) {
  const vault = makeVault({ 'Inbox/': '', ...files });
  const { path, sidecar, changeId } = await vault.call('capture_inbox', { title: 'Bank', content: 'PIN 4711' });
  return { vault, path, sidecar, changeId };
}

function listJsonFiles(vault) {
  return Object.keys(withoutTrash(vault.files())).filter((path) => path.endsWith('.json'));
}

test('a sidecar moves with its note, links to it are repaired, and an undo moves it back', async () => {
  const { vault, path, sidecar } = await createCapture();
  vault.write({ 'Index.md': `[[${sidecar}]]` });
  const originalFiles = vault.files();
  const { changeId } = await vault.call('move_note', { path, destination: 'Money/Bank' });
  expect(listJsonFiles(vault)).toEqual(['Money/Bank.json']);
  expect(vault.read('Index.md')).toMatch(/^\[\[(Money\/)?Bank\.json\]\]$/);
  await vault.call('undo', { change_id: changeId });
  expect(vault.files()).toEqual(originalFiles);
});

test("rejects a move if the sidecar's destination exists", async () => {
  const { vault, path } = await createCapture({ 'Bank.json': '{}' });
  expect(await vault.error('move_note', { path, destination: 'Bank' })).toMatch(/ALREADY_EXISTS.*Bank\.json/);
});

test('a sidecar is trashed and restored with its note, whatever their names in the trash', async () => {
  const { vault, path, sidecar } = await createCapture();
  const json = vault.read(sidecar);
  vault.write({ [sidecar.replace('Inbox', '.trash')]: 'older' });
  const { trashPath } = await vault.call('delete_note', { path });
  expect(listJsonFiles(vault)).toEqual([]);
  vault.write({ [path]: 'another note' });
  const restored = await vault.call('restore', { path: trashPath });
  expect(vault.read(restored.path.replace(/md$/, 'json'))).toBe(json);
});

test('a merge trashes the sidecar of its source', async () => {
  const { vault, path } = await createCapture({ 'Money.md': 'money\n' });
  await vault.call('merge_notes', { path, into: 'Money' });
  expect(listJsonFiles(vault)).toEqual([]);
});

test('a sidecar follows its note through the steps of a batch', async () => {
  const { vault, path } = await createCapture();
  const steps = [
    { tool: 'move_note', arguments: { path, destination: 'Bank' } },
    { tool: 'delete_note', arguments: { path: 'Bank.md' } },
    { tool: 'restore', arguments: { path: '.trash/Bank.md' } },
  ];
  await vault.call('batch', { steps });
  expect(listJsonFiles(vault)).toEqual(['Bank.json']);
});

test('keep_later leaves the sidecar of a capture that was edited since', async () => {
  const { vault, path, sidecar, changeId } = await createCapture();
  await vault.call('update_note', { path, mode: 'append', content: 'later' });
  expect(await vault.error('undo', { change_id: changeId, keep_later: true })).toMatch(/CONFLICT/);
  expect(listJsonFiles(vault)).toEqual([sidecar]);
});

test.each(['{"version":1,"title":"Plan"}', 'not JSON'])('a JSON file with %s is not a sidecar', async (json) => {
  const vault = makeVault({ 'Plan.md': 'plan', 'Plan.json': json, 'Map.md': 'map', 'Map.json': json });
  await vault.call('move_note', { path: 'Plan.md', destination: 'Other' });
  await vault.call('delete_note', { path: 'Map.md' });
  expect(listJsonFiles(vault)).toEqual(['Map.json', 'Plan.json']);
});
