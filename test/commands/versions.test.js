import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import stored from '../fixtures/trash-1.json';
import { makeVaultDirectories, makeVault, openVault, writeFiles } from '../support/vault.js';

const getStateDirectory = ({ state, root }) =>
  path.join(state, createHash('sha256').update(root).digest('hex').slice(0, 16));
const buildStep = (tool, input) => ({ tool, arguments: input });

test('every version is readable after a name swap, a directory move, a deletion and a restart', async () => {
  const vault = makeVault({ 'a/Oak.md': 'oak 1\n', 'a/Elm.md': 'elm 1\n' });
  const applyChange = async (tool, input) => (await vault.call(tool, input)).changeId;
  const buildMove = (from, to) => buildStep('move_note', { path: `a/${from}`, destination: `a/${to}` });
  const edited = await applyChange('update_note', { path: 'Oak', mode: 'replace_text', old_text: '1', content: '2' });
  const swapped = await applyChange('batch', {
    steps: [buildMove('Oak', 'T'), buildMove('Elm', 'Oak'), buildMove('T', 'Elm')],
  });
  const moved = await applyChange('move_note', { path: 'a', destination: 'b' });
  const restarted = openVault(vault);
  const readVersion = async (name, id) =>
    (await restarted.call('read_note', { path: name, before_change: id })).content;
  expect([
    await readVersion('Elm', edited),
    await readVersion('Elm', swapped),
    await readVersion('Oak', swapped),
  ]).toEqual(['oak 1\n', 'oak 2\n', 'elm 1\n']);

  const deleted = await applyChange('delete_note', { path: 'b/Elm.md' });
  const { items } = await restarted.call('history', { path: 'Elm' });
  expect(items.map(({ changeId }) => changeId)).toEqual([deleted, moved, swapped, edited]);
  expect(await readVersion('Elm', deleted)).toBe('oak 2\n');
  await restarted.call('restore', { path: 'b/Elm.md', before_change: deleted });
  await restarted.call('restore', { path: 'Elm', before_change: edited });
  expect(vault.files()).toMatchObject({ 'b/Elm.md': 'oak 1\n', 'b/Oak.md': 'elm 1\n' });
});

test("an earlier version of a deleted note is found by the note's last name", async () => {
  const vault = makeVault({ 'Oak.md': 'one\n' });
  const { changeId } = await vault.call('update_note', { path: 'Oak', mode: 'replace', content: 'two\n' });
  await vault.call('move_note', { path: 'Oak', destination: 'a/Elm' });
  await vault.call('delete_note', { path: 'a/Elm.md' });
  fs.rmSync(vault.path('.trash'), { recursive: true });
  await vault.call('restore', { path: 'Elm', before_change: changeId });
  expect(vault.read('Inbox/Oak.md')).toBe('one\n');
});

test('reading a version that was never stored, or is hidden, fails with NO_MATCH', async () => {
  const vault = makeVault({ 'Oak.md': 'one', 'Other.md': 'x', 'Diary.md': '[[Oak]] secret' }, { VAULT_HIDE: 'Diary' });
  const { changeId } = await vault.call('move_note', { path: 'Oak', destination: 'Elm' });
  vault.write({ 'Elm.md': 'two' });
  const getReadError = (name) => vault.error('read_note', { path: name, before_change: changeId });
  expect(await getReadError('Elm')).toMatch(/NO_MATCH.*is not stored/);
  for (const name of ['Other', 'Diary', 'Missing']) expect(await getReadError(name)).toMatch(/NO_MATCH.*did not touch/);
});

test('a trash origin persists without the history, and does not apply to another file of that name', async () => {
  const vault = makeVault({ 'a/Oak.md': 'oak', 'a/Elm.md': 'elm', '.trash/Old/Ash.md': 'ash' });
  for (const name of ['a/Oak.md', 'a/Elm.md']) await vault.call('delete_note', { path: name });
  fs.rmSync(path.join(getStateDirectory(vault), 'history'), { recursive: true });
  vault.write({ '.trash/Elm.md': 'trashed by the app', 'a/Oak.md': 'new' });
  const { items } = await openVault(vault).call('list_trash');
  expect(Object.fromEntries(items.map((item) => [item.path, item.origin]))).toEqual({
    '.trash/Oak.md': 'a/Oak.md',
    '.trash/Elm.md': null,
    '.trash/Old/Ash.md': null,
  });
  expect(await openVault(vault, { VAULT_HIDE: 'a/Oak' }).paths('list_trash')).toEqual([]);
  expect(await vault.call('restore', { path: '.trash/Oak.md' })).toMatchObject({
    path: 'Inbox/Oak.md',
    warnings: [expect.stringContaining('is taken')],
  });
  for (const name of ['a/Oak.md', '.trash/../a/Oak.md', '.trash'])
    expect(await vault.error('restore', { path: name })).toMatch(/FILE_NOT_FOUND/);
  expect(await vault.error('restore', { path: '.obsidian/app.json' })).toMatch(/NOT_ALLOWED/);
});

test.each([
  [stored, 'Wood/Oak.md', undefined],
  [{ ...stored, version: 2 }, null, [expect.stringContaining('trash.json')]],
])('list_trash reads the origins stored as %j', async (content, origin, warnings) => {
  const directories = makeVaultDirectories({ '.trash/Oak.md': 'oak' });
  writeFiles(getStateDirectory(directories), { 'trash.json': content });
  const result = await openVault(directories).call('list_trash');
  expect([result.items, result.warnings]).toEqual([[{ path: '.trash/Oak.md', origin }], warnings]);
});

test('with VAULT_HIDE, an externally moved note has no versions, even after another note reuses its name', async () => {
  const vault = makeVault({ 'Diary.md': 'fern\n', 'Oak.md': 'oak\n', 'Private/': '' }, { VAULT_HIDE: 'Private' });
  const buildAppend = (name) => buildStep('update_note', { path: name, mode: 'append', content: 'x' });
  const { changeId } = await vault.call('batch', { steps: [buildAppend('Diary'), buildAppend('Oak')] });
  const version = { path: 'Diary', before_change: changeId };
  fs.renameSync(vault.path('Diary.md'), vault.path('Private/Diary.md'));
  for (const tool of ['read_note', 'restore']) expect(await vault.error(tool, version)).toMatch(/NO_MATCH/);
  await vault.call('move_note', { path: 'Oak', destination: 'Diary' });
  await vault.call('delete_note', { path: 'Diary.md' });
  expect(await vault.error('read_note', version)).not.toContain('fern');
  expect((await vault.call('read_note', { ...version, path: 'Oak' })).content).toBe('oak\n');
});

test.each([
  ['cannot encode', Buffer.from('caf\xe9 [[Oak]]\n', 'latin1'), 'Elm →', 'UNSUPPORTED_ENCODING'],
  ['has a clash of headings', '## Gift [[Oak]]\n## Gift Elm\n[[#Gift Elm]]\n', 'Elm', 'AMBIGUOUS'],
])(
  'the error for a link repair in a hidden note that %s discloses neither its path nor its text',
  async (_name, text, destination, code) => {
    const vault = makeVault({ 'Oak.md': 'o', 'Private/Surprise.md': text }, { VAULT_HIDE: 'Private' });
    const errorMessage = await vault.error('move_note', { path: 'Oak', destination });
    expect(errorMessage).toContain(`${code}]: A hidden file`);
    expect(errorMessage).not.toMatch(/Surprise|Private|Gift/);
  },
);

test('a link update does not disclose the headings of a hidden note', async () => {
  const hidden = '# One\n## Gift [[Oak]]\n# Secret\n## Gift Elm\n';
  const files = { 'Oak.md': 'o', 'Home.md': '[[Surprise#Gift Elm]]', 'Private/Surprise.md': hidden };
  const vault = makeVault(files, { VAULT_HIDE: 'Private' });
  expect(await vault.error('move_note', { path: 'Oak', destination: 'Elm' })).not.toContain('Secret');
  expect(vault.read('Home.md')).not.toContain('Secret');
});

test.each(['from the trash', 'from the history'])(
  'a note restored %s to the Inbox retains its link targets',
  async (source) => {
    const plan = '![](../img/map.png) [[Soil]] [[Gone]]\n';
    const vault = makeVault({
      'a/b/Plan.md': plan,
      'a/img/map.png': 'x',
      'a/b/Soil.md': 'clay',
      'Inbox/Soil.md': 'peat',
    });
    const { changeId } = await vault.call('update_note', { path: 'Plan', mode: 'append', content: 'x' });
    const { trashPath } = await vault.call('delete_note', { path: 'a/b/Plan.md' });
    if (source === 'from the trash') vault.write({ 'a/b/Plan.md': 'another' });
    else fs.rmSync(vault.path(trashPath));
    const before = vault.files();
    const input = source === 'from the trash' ? { path: trashPath } : { path: 'Plan', before_change: changeId };
    const restored = await vault.call('restore', input);
    expect(restored.warnings).toContainEqual(expect.stringContaining('links to "Gone"'));
    expect(vault.read('Inbox/Plan.md')).toContain('![](../a/img/map.png) [[a/b/Soil]] [[Gone]]\n');
    expect(restored.revision).toBe((await vault.call('read_note', { path: 'Inbox/Plan.md' })).revision);
    await vault.call('undo', { change_id: restored.changeId });
    if (source === 'from the trash') expect(vault.files()).toEqual(before);
  },
);

test('with VAULT_HIDE, an externally moved note has no history', async () => {
  const vault = makeVault({ 'Diary.md': 'fern', 'Oak.md': 'fern', 'Private/': '' }, { VAULT_HIDE: 'Private' });
  await vault.call('replace_text', { old_text: 'fern', content: 'moss' });
  await vault.call('update_note', { path: 'Diary', mode: 'append', content: 'x' });
  await vault.call('delete_note', { path: 'Oak.md' });
  fs.renameSync(vault.path('Diary.md'), vault.path('Private/Diary.md'));
  expect((await vault.call('history', { path: 'Diary' })).total).toBe(0);
  expect((await vault.call('history', { path: 'Oak' })).total).toBe(2);
  expect(JSON.stringify(await vault.call('history'))).not.toContain('Diary');
});

test('rejects a restore if the path now belongs to another note, also in a batch', async () => {
  const vault = makeVault({ 'Plan.md': 'peas\n' });
  const { changeId } = await vault.call('update_note', { path: 'Plan', mode: 'append', content: 'beans' });
  const buildRestore = (name) => buildStep('restore', { path: name, before_change: changeId });
  const getError = (...steps) => vault.error('batch', { steps, dry_run: true });
  await vault.call('move_note', { path: 'Plan', destination: 'Old' });
  const reuseNameSteps = [
    buildStep('create_inbox_note', { path: 'Draft', content: 'roses' }),
    buildStep('move_note', { path: 'Draft', destination: 'Plan' }),
  ];
  expect(await getError(...reuseNameSteps, buildRestore('Plan'))).toMatch(/CONFLICT.*another note.*"Old.md"/);
  await vault.call('batch', { steps: reuseNameSteps });
  expect(await getError(buildRestore('Plan'))).toMatch(/CONFLICT.*another note.*"Old.md"/);
  expect(await getError(buildRestore('Old'))).toMatch(/^no error/);
});

test.each([
  ['is empty', 'Private/D.md', ''],
  ['has the same template', 'Private/Other.md', '## Log\n'],
])('a hidden note has no versions after a new note that %s reuses its path', async (_name, hiddenPath, newContent) => {
  let vault = makeVault({ 'C.md': '## Log\nfern secret\nmoss secret\n', 'Private/': '' }, { VAULT_HIDE: 'Private' });
  const edit = { mode: 'replace_text', old_text: 'moss secret\n', content: '' };
  const changes = [await vault.call('update_note', { path: 'C', ...edit })];
  changes.push(await vault.call('move_note', { path: 'C', destination: 'D' }));
  fs.renameSync(vault.path('D.md'), vault.path(hiddenPath));
  vault.write({ 'D.md': newContent });
  vault = openVault(vault);
  async function expectHistory(expected) {
    for (const { changeId } of changes)
      for (const tool of ['read_note', 'restore'])
        expect(await vault.error(tool, { path: 'D', before_change: changeId })).toMatch(/NO_MATCH/);
    expect(await vault.error('undo', { change_id: changes[0].changeId, keep_later: true })).toMatch(/CONFLICT/);
    expect((await vault.call('history', { path: 'D' })).items.map(({ changeId }) => changeId)).toEqual(expected);
  }
  await expectHistory([]);
  const { changeId } = await vault.call('update_note', { path: 'D', mode: 'append', content: 'new' });
  await expectHistory([changeId]);
  expect((await vault.call('read_note', { path: 'D', before_change: changeId })).content).toBe(newContent);
});

test('versions persist through external edits, and do not disclose whether a hidden note contains a text', async () => {
  const vault = makeVault({ 'D.md': 'fern\n', 'Private/P.md': 'pin 1234\n## Log\n' }, { VAULT_HIDE: 'Private' });
  const replaceContent = (content) => vault.call('update_note', { path: 'D', mode: 'replace', content });
  const { changeId } = await replaceContent('pin 1234\n');
  await replaceContent('## Log\nrain all day\n');
  for (const text of ['## Log\nrain all night\n', 'all new\n', '']) {
    vault.write({ 'D.md': text });
    expect((await openVault(vault).call('read_note', { path: 'D', before_change: changeId })).content).toBe('fern\n');
  }
});

test.each([
  ['was renamed', {}, '[[Ash#Bark]] [[Plan]]\n'],
  ['was renamed, and another note took its name', { 'Oak.md': 'another\n' }, '[[Ash#Bark]] [[Plan]]\n'],
])('a restored link follows a target that %s', async (_name, newFiles, expected) => {
  const vault = makeVault({ 'Plan.md': '[[Oak#Bark]] [[Plan]]\n', 'Oak.md': '## Bark\n' });
  const { changeId } = await vault.call('update_note', { path: 'Plan', mode: 'replace', content: 'no links\n' });
  await vault.call('move_note', { path: 'Oak', destination: 'Ash' });
  vault.write(newFiles);
  const result = await vault.call('restore', { path: 'Plan', before_change: changeId });
  expect([vault.read('Plan.md'), result.warnings]).toEqual([expected, undefined]);
  expect(result.revision).toBe((await vault.call('read_note', { path: 'Plan' })).revision);
});
