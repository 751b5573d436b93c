// Line identity, headings and moved text in an undo with keep_later.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { slowTest } from '../support/size.js';
import { makeVault, withoutTrash } from '../support/vault.js';

const buildTaskCompletion = (line, text) => ['update_task', { path: 'A', line, text, state: 'done' }];
const buildTaskMove = (line, section, destination = 'B') => ['move_section', { path: 'A', line, section, destination }];
const buildAppend = (path, content, heading) => [
  'update_note',
  { path, mode: heading ? 'insert_under_heading' : 'append', content, heading },
];
const buildTextEdit = (path, old_text, content) => ['update_note', { path, mode: 'replace_text', old_text, content }];
const buildBatch = (...calls) => ['batch', { steps: calls.map(([tool, input]) => ({ tool, arguments: input })) }];
const MOVE_SECTION = ['move_section', { path: 'A', section: 'Pond', destination: 'B', leave: 'nothing' }];

/** Runs `change` and then `laterEdits`, which are tool calls or external writes, and tries to undo `change`. */
async function undoAfterEdits(files, change, laterEdits) {
  const vault = makeVault({ 'B.md': 'Other\n', ...files });
  const { changeId } = await vault.call(...change);
  for (const edit of laterEdits) {
    if (Array.isArray(edit)) await vault.call(...edit);
    else vault.write(edit);
  }
  return { vault, message: await vault.error('undo', { change_id: changeId, keep_later: true }) };
}

test.each([
  [
    'moved, and another was completed',
    '- [ ] pay rent\n- [ ] call mum\n',
    [buildTaskMove(1, 'pay rent'), buildTaskCompletion(1, 'call mum')],
  ],
  [
    'moved, and an identical one was completed',
    '- [ ] pay rent\n- [ ] pay rent\n',
    [buildTaskMove(1, 'pay rent'), buildTaskCompletion(1, 'pay rent')],
  ],
  [
    'moved, and an identical one was added',
    '- [ ] pay rent\n',
    [buildTaskMove(1, 'pay rent'), buildAppend('A', '- [x] pay rent\n- [ ] dig')],
  ],
  [
    'exchanged for a similar one in a batch',
    '- [ ] pay rent\n',
    [buildBatch(buildTaskMove(1, 'pay rent'), buildAppend('A', '- [x] pay rent for June'))],
  ],
  ['replaced externally', '- [ ] pay rent\n', [{ 'A.md': '- [x] pay tax\n' }]],
  [
    'one of two identical tasks, of which one was removed externally',
    '- [ ] pay rent\n- [ ] pay rent\n',
    [{ 'A.md': '- [x] pay rent\n' }],
  ],
])('a task completion is not reverted if the task was %s', async (_name, text, laterEdits) => {
  const { message } = await undoAfterEdits({ 'A.md': text }, buildTaskCompletion(1, 'pay rent'), laterEdits);
  expect(message).toMatch(/CONFLICT.*"A.md" has later edits/);
});

test.each([
  [
    'a completion beside a later edit of its line',
    '- [ ] pay rent\n',
    buildTaskCompletion(1, 'pay rent'),
    [{ 'A.md': '- [ ] dig\n- [x] pay rent today\n' }],
    '- [ ] dig\n- [ ] pay rent today\n',
  ],
  [
    'an edit of a task that was completed since',
    '- [ ] buy milk\n',
    buildTextEdit('A', 'milk', 'bread'),
    [buildTaskCompletion(1, 'buy bread')],
    '- [x] buy milk\n',
  ],
  [
    'one of two identical entries',
    'Log\n',
    buildAppend('A', '- tea'),
    [buildAppend('A', '- cake'), buildAppend('A', '- tea')],
    'Log\n- cake\n- tea\n',
  ],
  [
    'an entry whose heading a later entry is under',
    '## Out\n- bus\n',
    buildAppend('A', '## In\n- refund'),
    [buildAppend('A', '- salary', 'In')],
    '## Out\n- bus\n## In\n- salary\n',
  ],
  [
    'a section move, below later text of the previous section',
    '## Beds\npeas\n## Pond\nfrogs\n',
    MOVE_SECTION,
    [{ 'A.md': '## Beds\npeas\nbeans\n' }],
    '## Beds\npeas\nbeans\n## Pond\nfrogs\n',
  ],
])('keep_later undoes %s', async (_name, text, change, laterEdits, expected) => {
  const { vault, message } = await undoAfterEdits({ 'A.md': text }, change, laterEdits);
  expect(message).toMatch(/^no error(?!.*(skipped|warnings))/);
  expect(vault.read('A.md').replaceAll('\n\n', '\n')).toBe(expected);
});

slowTest('a line keeps its identity through a later change that was undone', async () => {
  const vault = makeVault({ 'A.md': '- [ ] pay rent\n', 'B.md': 'Other\n' });
  const completion = await vault.call(...buildTaskCompletion(1, 'pay rent'));
  await vault.call('undo', { change_id: (await vault.call(...buildTaskMove(1, 'pay rent'))).changeId });
  await vault.call(...buildAppend('A', '- [ ] dig'));
  await vault.call('undo', { change_id: completion.changeId, keep_later: true });
  expect(vault.read('A.md')).toBe('- [ ] pay rent\n- [ ] dig\n');
});

test.each([
  ['an identical line was added to its source', buildTaskMove(1, 'run'), [{ 'A.md': '- [ ] run\n- [ ] dig\n' }]],
  ['its new note was edited', buildTaskMove(1, 'run', 'New'), [buildAppend('New', 'more')]],
  [
    'its new note was merged into another',
    buildTaskMove(1, 'run', 'New'),
    [['merge_notes', { path: 'Inbox/New.md', into: 'B' }]],
  ],
  ['merged text was edited', ['merge_notes', { path: 'A.md', into: 'B' }], [buildTextEdit('B', 'dig', 'sow')]],
  [
    'the name of its deleted source is taken',
    buildBatch(buildTaskMove(1, 'run', 'New'), ['delete_note', { path: 'A.md' }]),
    [{ 'A.md': 'another\n' }],
  ],
])('a text move is not reverted if %s', async (_name, change, laterEdits) => {
  const { message } = await undoAfterEdits({ 'A.md': '- [ ] run\n- [ ] dig\n' }, change, laterEdits);
  expect(message).toMatch(/^error\[CONFLICT\].*moved/);
});

test('moved text is restored to its source if its destination was only deleted', async () => {
  const laterEdits = [['delete_note', { path: 'B.md' }]];
  const { vault } = await undoAfterEdits({ 'A.md': '- [ ] run\n- [ ] dig\n' }, buildTaskMove(1, 'run'), laterEdits);
  expect(withoutTrash(vault.files())).toEqual({ 'A.md': '- [ ] run\n- [ ] dig\n' });
});

test('a moved heading is retained if its source, which linked to it, is deleted', async () => {
  const vault = makeVault({ 'A.md': '## Pond\n## Beds\npeas\n', 'B.md': 'Other\n' });
  const { changeId } = await vault.call('move_section', { path: 'A', section: 'Pond', destination: 'B' });
  fs.rmSync(vault.path('A.md'));
  expect(await vault.error('undo', { change_id: changeId, keep_later: true })).toMatch(/"B.md" keeps text/);
});

test('a line is not restored under another heading if its original heading was removed', async () => {
  const files = { 'A.md': '## Mon\n- [ ] dig\n## Tue\n- [ ] run\n' };
  const { message } = await undoAfterEdits(files, buildTaskMove(4, 'run'), [{ 'A.md': '## Mon\n- [ ] dig\n' }]);
  expect(message).toMatch(/CONFLICT.*"A.md" has later edits/);
});

test('a duplicate task is restored from a new section, and a later task there is retained', async () => {
  const files = { 'A.md': '## Tue\n- [ ] run\n- [ ] run\n- [ ] dig\n' };
  const change = ['move_section', { path: 'A', line: 2, section: 'run', destination: 'A', to_heading: 'Later' }];
  const { vault } = await undoAfterEdits(files, change, [buildAppend('A', '- [ ] sow')]);
  expect(vault.read('A.md')).toBe(`${files['A.md']}\n## Later\n- [ ] sow\n`);
});

test.each([
  [
    'a repeated line was ambiguous in two later edits',
    'Log\n',
    buildAppend('A', '- dig'),
    [buildAppend('A', '- dig'), buildTextEdit('A', '- dig\n- dig', '- dig today\n- dig')],
  ],
  [
    'the change reordered two equal tasks',
    '- [ ] run\n- [x] run\n',
    buildTextEdit('A', '- [ ] run\n- [x] run', '- [x] run\n- [ ] run'),
    [{ 'A.md': '- [x] run\n- [ ] run today\n' }],
  ],
])('a file is skipped if %s', async (_name, text, change, laterEdits) => {
  const { message } = await undoAfterEdits({ 'A.md': text }, change, laterEdits);
  expect(message).toMatch(/CONFLICT.*"A.md" has later edits/);
});
