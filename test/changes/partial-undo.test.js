import { expect, test } from 'vitest';
import { makeVault, openVault, withoutTrash } from '../support/vault.js';

const undo = (vault, { changeId }, options) => vault.call('undo', { change_id: changeId, ...options });
const undoKeepingLater = (vault, change) => undo(vault, change, { keep_later: true });
const getRow = async (vault, { changeId }) =>
  (await vault.call('history')).items.find((row) => row.changeId === changeId);

/** Replaces a word in A.md and Far/B.md, edits that word in B, and undoes the replacement in A. */
async function undoPartly() {
  const vault = makeVault({ 'A.md': 'a kiln\n', 'Far/B.md': 'a kiln\n' });
  const change = await vault.call('replace_text', { old_text: 'kiln', content: 'oven' });
  vault.write({ 'Far/B.md': 'a stove\n' });
  return { vault, change, partialUndo: await undoKeepingLater(vault, change) };
}

test('a partial undo is listed as partial, with its skipped files and warnings', async () => {
  const { vault, change, partialUndo } = await undoPartly();
  const report = { partial: true, skipped: ['Far/B.md'] };
  expect(partialUndo).toMatchObject(report);
  expect(await getRow(vault, partialUndo)).toMatchObject({
    ...report,
    warnings: [expect.stringMatching(/B.md.*overlap/)],
  });
  expect(await getRow(vault, change)).toMatchObject({ partlyUndoneBy: partialUndo.changeId });
  expect(await getRow(vault, change)).not.toHaveProperty('undoneBy');
  expect(await vault.error('undo', { change_id: change.changeId })).toMatch(/No part.*B.md/);
});

test.each([true, false])('a repeat with keep_later %s reverts only the rest', async (keep_later) => {
  const { vault, change } = await undoPartly();
  vault.write({ 'A.md': 'a oven\n', 'Far/B.md': 'a oven\n' });
  const finalUndo = await undo(vault, change, { keep_later });
  expect(vault.files()).toEqual({ 'A.md': 'a oven\n', 'Far/B.md': 'a kiln\n' });
  expect(await getRow(vault, finalUndo)).not.toHaveProperty('partial');
  expect(await getRow(vault, change)).toMatchObject({ undoneBy: finalUndo.changeId });
  expect(await vault.error('undo', { change_id: change.changeId, keep_later: true })).toMatch(/undone already/);
});

test('a repeat without keep_later is refused if a remaining file has later edits', async () => {
  const { vault, change } = await undoPartly();
  vault.write({ 'Far/B.md': 'a oven\n\nand a rack\n' });
  expect(await vault.error('undo', { change_id: change.changeId })).toMatch(/"Far\/B.md".*keep_later/);
});

test('after the partial undo is undone, a repeat reverts its files again', async () => {
  const { vault, change, partialUndo } = await undoPartly();
  await undo(vault, partialUndo);
  expect(await getRow(vault, change)).not.toHaveProperty('partlyUndoneBy');
  vault.write({ 'Far/B.md': 'a oven\n' });
  await undoKeepingLater(vault, change);
  expect(vault.files()).toEqual({ 'A.md': 'a kiln\n', 'Far/B.md': 'a kiln\n' });
});

test('after the first of two partial undos is undone, a repeat reverts only its files', async () => {
  const { vault, change, partialUndo } = await undoPartly();
  vault.write({ 'Far/B.md': 'a oven\n' });
  await undoKeepingLater(vault, change);
  await undo(vault, partialUndo);
  vault.write({ 'Far/B.md': 'a oven\n' });
  await undoKeepingLater(vault, change);
  expect(vault.files()).toEqual({ 'A.md': 'a kiln\n', 'Far/B.md': 'a oven\n' });
});

test('a change whose undo was partly undone is refused with the change to undo', async () => {
  const vault = makeVault({ 'A.md': 'a kiln\n', 'B.md': 'a kiln\n' });
  const change = await vault.call('replace_text', { old_text: 'kiln', content: 'oven' });
  const fullUndo = await undo(vault, change);
  vault.write({ 'B.md': 'a stove\n' });
  const redo = await undoKeepingLater(vault, fullUndo);
  expect(await vault.error('undo', { change_id: change.changeId, keep_later: true })).toContain(
    `${redo.changeId} has partly redone`,
  );
  await undo(vault, redo);
  expect(await getRow(vault, change)).toMatchObject({ undoneBy: fullUndo.changeId });
});

test.each([true, false])(
  'a repeat with keep_later %s reverts a skipped move, its links and settings, and a new note',
  async (keep_later) => {
    const bookmarks = '{"items":[{"type":"file","path":"Oak.md"}]}';
    const files = {
      'Oak.md': 'bark\n',
      'Home.md': '[[Oak]]\n',
      'Log.md': 'one\n',
      '.obsidian/bookmarks.json': bookmarks,
    };
    const vault = makeVault(files);
    const steps = [
      { tool: 'move_note', arguments: { path: 'Oak', destination: 'Ash' } },
      { tool: 'update_note', arguments: { path: 'Log', mode: 'append', content: 'two' } },
      { tool: 'create_inbox_note', arguments: { path: 'New', content: 'seed\n' } },
    ];
    const change = await vault.call('batch', { steps });
    const newText = vault.read('Inbox/New.md');
    vault.write({ 'Oak.md': 'other\n', 'Inbox/New.md': 'sapling\n' });
    expect((await undoKeepingLater(vault, change)).skipped.sort()).toEqual(['Ash.md', 'Inbox/New.md']);
    await vault.call('delete_note', { path: 'Oak.md' });
    vault.write({ 'Inbox/New.md': newText });
    await undo(vault, change, { keep_later });
    expect(withoutTrash(vault.files())).toEqual(files);
  },
);

test('the history withholds the report of a partial undo once it names a hidden file', async () => {
  const vault = makeVault({ 'Oak.md': '', 'Log.md': 'one\n', 'Far/B.md': '' });
  const steps = [
    { tool: 'update_note', arguments: { path: 'Log', mode: 'append', content: 'two' } },
    { tool: 'move_note', arguments: { path: 'Oak', destination: 'Ash' } },
  ];
  const change = await vault.call('batch', { steps });
  vault.write({ 'Log.md': 'one\nthree\n', 'Far/B.md': '```dataviewjs\ndv.page("Ash")\n```\n' });
  const reportingUndo = await undoKeepingLater(vault, change);
  expect(JSON.stringify(await getRow(vault, reportingUndo))).toContain('B.md');
  const row = await getRow(openVault(vault, { VAULT_HIDE: 'Far' }), reportingUndo);
  expect([row.partial, JSON.stringify(row)]).toEqual([true, expect.not.stringContaining('B.md')]);
});

const move = (path, destination) => ({ tool: 'move_note', arguments: { path, destination } });
const setAge = (age) => ({ tool: 'update_properties', arguments: { path: 'Oak', set: { age } } });

test.each([
  ['an edit', 'update_properties', setAge(40).arguments],
  ['a batch that edits a note and reverts the edit', 'batch', { steps: [setAge(41), setAge(40)] }],
  ['a batch that moves a note away and back', 'batch', { steps: [move('Oak', 'Far/Ash'), move('Far/Ash', 'Oak.md')] }],
])('%s that changes nothing is not recorded', async (_name, tool, input) => {
  const files = { 'Oak.md': '---\nage: 40\n---\n', 'Home.md': '[[Oak]]\n' };
  const vault = makeVault(files);
  const { unchanged, changeId } = await vault.call(tool, input);
  expect([unchanged, changeId, (await vault.call('history')).total, vault.files()]).toEqual([
    true,
    undefined,
    0,
    files,
  ]);
});
