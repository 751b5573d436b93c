// What the history tools report of a vault's commits.
import fs from 'node:fs';
import { expect } from 'vitest';
import { commitFiles, getDateVariables, getRecentChanges, listCommits, readBefore, runGit } from '../support/git.js';
import { slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const CARE = 'Water twice a week.\nMulch in autumn.\nPrune in summer.\n';

function makeGardenVault(settings) {
  const vault = makeVault({}, settings);
  const ids = [
    commitFiles(vault.root, 1, { 'Plum.md': CARE, 'Pond.md': 'newts by [[Plum]]\n', 'Shed.md': 'spade\n' }),
    commitFiles(vault.root, 5, { 'Plum.md': `${CARE}Ÿellow λόγος leaf\n` }, 'Note the leaf'),
    commitFiles(vault.root, 7, { 'Pond.md': null }),
    commitFiles(vault.root, 9, { 'Plum.md': null, 'Bäume/Damson.md': `${CARE}Ÿellow λόγος leaf\n` }),
    commitFiles(vault.root, 12, { 'Bäume/Damson.md': `${CARE}first blossom\n` }),
  ];
  return { vault, ids };
}

slowTest('lists the commits of a note by its current or former name, and of a directory', async () => {
  const { vault, ids } = makeGardenVault();
  const expected = ['12 Bäume/Damson.md', '9 Bäume/Damson.md', '5 Plum.md', '1 Plum.md'];
  for (const path of ['Damson', 'Plum', '[[plum]]']) expect(await listCommits(vault, { path })).toEqual(expected);
  expect(await listCommits(vault, { path: 'Pond' })).toEqual(['7 Pond.md', '1 Pond.md']);
  expect(await listCommits(vault, { path: 'Bäume' })).toEqual(expected.slice(0, 2));
  expect((await vault.call('history', { path: 'Damson', offset: 2, limit: 1 })).commits).toMatchObject({
    items: [{ changeId: ids[1], summary: 'Note the leaf' }],
    total: 4,
    nextOffset: 3,
  });
});

slowTest('does not give a copy, or a new note at a vacated path, the history of another note', async () => {
  const { vault } = makeGardenVault();
  commitFiles(vault.root, 14, { 'Plum.md': 'jam\n', 'Copy.md': 'spade\n', 'Pond.md': 'frogs\n' });
  expect(await listCommits(vault, { path: 'Plum.md' })).toEqual(['14 Plum.md']);
  expect(await listCommits(vault, { path: 'Copy' })).toEqual(['14 Copy.md']);
  expect(await listCommits(vault, { path: 'Pond' })).toEqual(['14 Pond.md', '7 Pond.md', '1 Pond.md']);
});

slowTest('finds a text in any letter case, and does not count a rename', async () => {
  const { vault } = makeGardenVault();
  const expected = ['12 Bäume/Damson.md removed', '5 Plum.md added'];
  for (const path of [undefined, 'Damson'])
    expect(await listCommits(vault, { containing: 'ÿELLOW ΛΌΓΟΣ', path })).toEqual(expected);
  expect(await listCommits(vault, { containing: 'ÿellow', path: 'Bäume' })).toEqual(expected.slice(0, 1));
  commitFiles(vault.root, 14, { 'Bäume/Damson.md': null, 'Gage.md': CARE });
  expect(await listCommits(vault, { containing: 'blossom' })).toEqual([
    '14 Gage.md removed',
    '12 Bäume/Damson.md added',
  ]);
  expect(await listCommits(vault, { containing: 'mulch' })).toEqual(['1 Plum.md added']);
});

slowTest('reads the text before a commit, and at the start of a day', async () => {
  const { vault, ids } = makeGardenVault();
  expect(await readBefore(vault, 'Damson', ids[1].slice(0, 12))).toBe(CARE);
  expect(await readBefore(vault, 'Damson', ids[2])).toContain('leaf');
  expect(await readBefore(vault, 'Damson', '2021-03-05')).toBe(CARE);
  expect(await readBefore(vault, 'Damson', '2021-03-06')).toContain('leaf');
  expect(await readBefore(vault, 'Pond', '2021-03-07')).toContain('newts');
  const getError = (path, before_change) => vault.error('read_note', { path, before_change });
  expect(await getError('Pond', '2021-03-08')).toMatch(/NO_MATCH.*did not exist/);
  expect(await getError('Damson', ids[0])).toMatch(/NO_MATCH.*no version/);
  expect(await getError('Damson', 'git:--all')).toMatch(/INVALID_ARGUMENT/);
  expect(await getError('Damson', '2021-02-30')).toMatch(/INVALID_ARGUMENT/);
});

slowTest('restores a deleted note with its links retargeted, and an earlier version', async () => {
  const { vault, ids } = makeGardenVault();
  const { changeId } = await vault.call('restore', { path: 'Pond' });
  expect(vault.read('Pond.md')).toBe('newts by [[Damson]]\n');
  await vault.call('undo', { change_id: changeId });
  expect(await vault.error('restore', { path: 'Plum.md' })).toContain('it is "Bäume/Damson.md"');
  await vault.call('batch', { steps: [{ tool: 'restore', arguments: { path: 'Plum', before_change: ids[1] } }] });
  expect(vault.read('Bäume/Damson.md')).toBe(CARE);
  commitFiles(vault.root, 14, { 'Plum.md': 'jam\n' });
  expect(await vault.error('restore', { path: 'Plum.md', before_change: ids[1] })).toMatch(/CONFLICT.*Damson/);
});

slowTest("prefers the copy that Obsidian trashed to the last commit, unless it is another note's", async () => {
  const { vault } = makeGardenVault();
  vault.write({ '.trash/Damson.md': `${CARE}first blossom\nuncommitted\n`, '.trash/Pond.md': 'another pond\n' });
  fs.rmSync(vault.path('Bäume/Damson.md'));
  await vault.call('restore', { path: 'Bäume/Damson.md' });
  await vault.call('restore', { path: 'Pond.md' });
  expect([vault.read('Bäume/Damson.md'), vault.read('Pond.md')]).toEqual([
    expect.stringContaining('uncommitted'),
    expect.stringContaining('newts'),
  ]);
});

slowTest('follows renames and edits that are not committed', async () => {
  const { vault } = makeGardenVault();
  fs.renameSync(vault.path('Bäume/Damson.md'), vault.path('Gage.md'));
  await vault.call('move_note', { path: 'Shed', destination: 'Barn.md' });
  await vault.call('update_note', { path: 'Barn', mode: 'replace_text', old_text: 'spade', content: 'rake' });
  expect(await listCommits(vault, { path: 'Gage' })).toHaveLength(4);
  expect(await listCommits(vault, { path: 'Barn' })).toEqual(['1 Shed.md']);
  expect((await vault.call('history', { containing: 'rake' })).items).toMatchObject([
    { path: 'Barn.md', change: 'added' },
  ]);
  expect(await getRecentChanges(vault, '2021-03-06')).toEqual({
    'Barn.md': { added: 'rake', removed: 'spade' },
    'Gage.md': { added: 'first blossom', removed: 'Ÿellow λόγος leaf' },
    'Pond.md': { deleted: true },
  });
});

slowTest('does not report an ignored note as entirely new', async () => {
  const { vault } = makeGardenVault();
  vault.write({ '.gitignore': ':Diary.md\n', ':Diary.md': 'years of text\n', 'Seeds.md': 'leeks\n' });
  expect(await getRecentChanges(vault, '2021-03-20')).toEqual({ ':Diary.md': {}, 'Seeds.md': { added: 'leeks' } });
});

slowTest('follows a note through a merge of a rename and an edit, and finds text that a merge added', async () => {
  const vault = makeVault({});
  commitFiles(vault.root, 1, { 'Plum.md': CARE });
  runGit(vault.root, ['branch', 'phone']);
  commitFiles(vault.root, 2, { 'Plum.md': null, 'Gage.md': CARE });
  runGit(vault.root, ['checkout', '-q', 'phone']);
  commitFiles(vault.root, 3, { 'Plum.md': `${CARE}wasps\n` });
  runGit(vault.root, ['checkout', '-q', 'main']);
  runGit(vault.root, ['merge', '-q', '--no-commit', 'phone'], getDateVariables(4));
  commitFiles(vault.root, 4, { 'Gage.md': `${CARE}wasps\nnets\n` });
  expect(await listCommits(vault, { path: 'Gage' })).toEqual(['4 Gage.md', '3 Plum.md', '2 Gage.md', '1 Plum.md']);
  expect(await listCommits(vault, { containing: 'wasps' })).toEqual(['3 Plum.md added']);
  expect(await listCommits(vault, { containing: 'nets' })).toEqual(['4 Gage.md added']);
  expect(await getRecentChanges(vault, '2021-03-02')).toEqual({ 'Gage.md': { added: 'wasps\nnets' } });
});

slowTest('with a hidden path, lists only the visible commits of existing notes, without summaries', async () => {
  const vault = makeVault({}, { VAULT_HIDE: 'Private' });
  const files = {
    'Gift.md': 'quince tree\n',
    'Plan.md': 'quince jelly\n',
    'Gone.md': 'quince\n',
    'Private/Out.md': `${CARE}quince\n`,
  };
  commitFiles(vault.root, 1, { ...files, 'Late.md': 'quince paste\n', '.hidden/Dot.md': 'quince\n' });
  const id = commitFiles(
    vault.root,
    5,
    {
      'Gift.md': null,
      'Private/Gift.md': 'quince tree\n',
      'Plan.md': 'another plan\n',
      'Private/Plan.md': 'quince jelly\n',
      'Gone.md': null,
      'Private/Out.md': null,
      'Out.md': CARE,
    },
    'Private',
  );
  fs.renameSync(vault.path('Late.md'), vault.path('Private/Late.md'));
  vault.write({ 'Gift.md': 'socks\n', 'Late.md': 'new\n' });
  expect(await listCommits(vault, { path: 'Out' })).toEqual(['5 Out.md']);
  expect(await listCommits(vault, { path: 'Plan' })).toEqual(['5 Plan.md']);
  expect(await listCommits(vault, { containing: 'quince' })).toEqual([]);
  const results = [
    await vault.error('recent_notes', { since: '2021-03-02', diff: true }),
    await vault.error('history', { path: '.' }),
  ];
  for (const path of ['Gift', 'Plan', 'Gone', 'Out', 'Late']) {
    results.push(await vault.error('history', { path }), await vault.error('restore', { path, dry_run: true }));
    for (const before_change of [id, '2021-03-02'])
      results.push(await vault.error('read_note', { path, before_change }));
  }
  expect(results.filter((result) => /quince|Private|summary|"deleted"/.test(result))).toEqual([]);
});
