// test/fixtures/format-*.json contain the files that each format stored, one character per byte. Never edit them: a new
// format gets a new fixture, and these must keep opening.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import format1 from '../fixtures/format-1.json';
import format2 from '../fixtures/format-2.json';
import withoutUndoes from '../fixtures/format-2-undo.json';
import partialUndo from '../fixtures/format-2-partial-undo.json';
import withRenames from '../fixtures/format-2-renames.json';
import format3 from '../fixtures/format-3.json';
import format4 from '../fixtures/format-4.json';
import { buildPaddedPng } from '../support/attachments.js';
import { makeVaultDirectories, makeVault, openVault, readFiles, withoutTrash, writeFiles } from '../support/vault.js';

const DAY_MS = 86_400_000;

function toBuffers(files) {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text, 'latin1')]));
}

function openFixture({ vault, state }, elapsedDays = 1) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(format1.time) + elapsedDays * DAY_MS, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const directories = makeVaultDirectories(toBuffers(vault));
  const key = createHash('sha256').update(directories.root).digest('hex').slice(0, 16);
  writeFiles(path.join(directories.state, key), toBuffers(state));
  return openVault(directories);
}

function buildCorruptState(corruptJournal) {
  return { 'journal.swapping': corruptJournal(format1.swapping.state['journal.swapping']) };
}

test('a history of format 1 is listed, and can be undone to its start', async () => {
  const vault = openFixture(format1.history);
  const { items } = await vault.call('history');
  expect(items.map(({ tool }) => tool.replace('obsidian_', ''))).toEqual([
    'delete_note',
    'move_note',
    'update_note',
    'capture_inbox',
  ]);
  for (const { changeId } of items) await vault.call('undo', { change_id: changeId });
  expect(withoutTrash(vault.files('latin1'))).toEqual(format1.original);
});

test.each(['staging', 'swapping'])('a journal of format 1 in the phase %s is rolled back', async (phase) => {
  const vault = openFixture(format1[phase]);
  expect((await vault.call('history')).total).toBe(0);
  expect(vault.files('latin1')).toEqual(format1.original);
});

test('a journal of format 1 in the phase done is finished', async () => {
  const vault = openFixture(format1.done);
  expect((await vault.call('history')).total).toBe(1);
  expect(Object.keys(vault.files()).sort()).toEqual(['New/Ash.md', 'Old.md', 'Wood/Oak.md', 'Yew.md']);
});

test('a batch in a history of format 2 can be undone', async () => {
  const vault = openFixture(format2.history);
  const [{ changeId }] = (await vault.call('history')).items;
  await vault.call('undo', { change_id: changeId });
  expect(withoutTrash(vault.files('latin1'))).toEqual(format2.original);
});

test('a history of format 1 can be undone oldest first, keeping later edits', async () => {
  const vault = openFixture(format1.history);
  vault.write({ 'Far/Forest/Oak.md': '# Oak tree\r\nAcorns\r\n' });
  const { items } = await vault.call('history');
  for (const { changeId } of items.toReversed()) await vault.call('undo', { change_id: changeId, keep_later: true });
  expect(withoutTrash(vault.files('latin1'))).toEqual({ ...format1.original, 'Wood/Oak.md': '# Oak tree\r\n' });
});

test('a batch of format 2 can be undone, keeping later edits', async () => {
  const vault = openFixture(format2.history);
  const [{ changeId }] = (await vault.call('history')).items;
  await vault.call('undo', { change_id: changeId, keep_later: true });
  expect(withoutTrash(vault.files('latin1'))).toEqual(format2.original);
});

test('recognizes an undo that was stored without the undoes field', async () => {
  const vault = openFixture(withoutUndoes);
  const [undo, undone] = (await vault.call('history')).items;
  expect(undone.undoneBy).toBe(undo.changeId);
  expect(await vault.error('undo', { change_id: undone.changeId })).toMatch(/undone already/);
  const { changeId } = await vault.call('undo', { change_id: undo.changeId });
  expect((await vault.call('history')).items).toEqual([
    expect.objectContaining({ summary: `Undid ${undo.changeId}: ${undone.summary}` }),
    { ...undo, undoneBy: changeId },
    { ...undone, undoneBy: undefined },
  ]);
  const record = Object.entries(readFiles(vault.state)).find(([name]) => name.includes(changeId))[1];
  expect(JSON.parse(record.split('\n')[0])).toMatchObject({ version: 2, undoes: undo.changeId });
});

test('a stored partial undo is listed with its report, and can be finished', async () => {
  const vault = openFixture(partialUndo);
  const [undo, undone] = (await vault.call('history')).items;
  expect([undo.skipped, undone.partlyUndoneBy]).toEqual([['B.md'], undo.changeId]);
  vault.write({ 'A.md': 'a oven\n', 'B.md': 'a oven\n' });
  await vault.call('undo', { change_id: undone.changeId });
  expect(vault.files()).toEqual({ 'A.md': 'a oven\n', 'B.md': 'a kiln\n' });
});

test('a stored tag rename is reverted in a query that was written after it', async () => {
  const vault = openFixture(withRenames);
  vault.write({ 'Home.md': '```dataview\nLIST FROM #oven\n```\n' });
  const [{ changeId }] = (await vault.call('history')).items;
  await vault.call('undo', { change_id: changeId, keep_later: true });
  expect(vault.files()).toEqual({ 'A.md': '#kiln\n', 'Home.md': '```dataview\nLIST FROM #kiln\n```\n' });
});

test('a journal of format 2 that reuses a path is rolled back', async () => {
  const vault = openFixture(format2.swapping);
  expect((await vault.call('history')).total).toBe(0);
  expect(vault.files('latin1')).toEqual(format2.original);
});

test.each(['history', 'swapping'])(
  'format 3 reverts the creation of a large file without storing its bytes: %s',
  async (phase) => {
    const vault = openFixture({
      ...format3[phase],
      vault: { ...format3[phase].vault, 'Inbox/leaf.png': buildPaddedPng(70_000) },
    });
    for (const { changeId } of (await vault.call('history')).items) await vault.call('undo', { change_id: changeId });
    expect(withoutTrash(vault.files('latin1'))).toEqual(format3.original);
  },
);

test.each(['history', 'swapping'])('format 4 reverts the repair of a settings file: %s', async (phase) => {
  const vault = openFixture(format4[phase]);
  for (const { changeId } of (await vault.call('history')).items) await vault.call('undo', { change_id: changeId });
  expect(vault.files('latin1')).toEqual(format4.original);
});

test.each([
  ['"version":1', '"version":5', /newer Vaultwright/],
  ['Acorns', 'Acorn!', /damaged/],
])('a record with %s changed to %s is rejected', async (from, to, expectedError) => {
  const [name, record] = Object.entries(format1.history.state).find(([, text]) => text.includes('Acorns'));
  const vault = openFixture({ vault: format1.history.vault, state: { [name]: record.replace(from, to) } });
  expect(await vault.error('undo', { change_id: path.basename(name, '.change') })).toMatch(expectedError);
});

test.each([
  ['empty', () => ''],
  ['truncated', (journal) => journal.slice(0, -3)],
  ['without a path', (journal) => journal.replace('"path"', '"pith"')],
])('a journal that is %s is quarantined and reported, and writes continue', async (_description, corruptJournal) => {
  const vault = openFixture({ vault: { 'Oak.md': '' }, state: buildCorruptState(corruptJournal) });
  const { warnings } = await vault.call('update_note', { path: 'Oak', mode: 'append', content: 'x' });
  const [name] = /damaged-\w+-journal\.swapping/.exec(String(warnings));
  expect(Object.keys(readFiles(vault.state))).toContainEqual(expect.stringContaining(name));
  expect(vault.files()).toEqual({ 'Oak.md': 'x\n' });
});

test('the journal of a newer version is reported and left unchanged', async () => {
  const state = buildCorruptState((journal) => journal.replace('"version":1', '"version":99'));
  const vault = openFixture({ vault: { 'Oak.md': '' }, state });
  expect(await vault.error('delete_note', { path: 'Oak' })).toMatch(/journal\.swapping.*newer Vaultwright/);
});

test('the oldest changes are deleted when the history exceeds 256 MiB', async () => {
  const vault = openFixture(format1.history);
  const records = Object.keys(readFiles(vault.state)).sort();
  fs.truncateSync(path.join(vault.state, records[1]), 256 * 2 ** 20);
  await vault.call('update_note', { path: 'Yew', mode: 'append', content: 'x' });
  expect(records.map((name) => fs.existsSync(path.join(vault.state, name)))).toEqual([false, false, true, true]);
});

test('the state directory is accessible only to its owner', async () => {
  const vault = makeVault({ 'Oak.md': '' });
  await vault.call('update_note', { path: 'Oak', mode: 'append', content: 'x' });
  for (const name of ['', ...fs.readdirSync(vault.state, { recursive: true })])
    expect(fs.statSync(path.join(vault.state, name)).mode & 0o077).toBe(0);
});
