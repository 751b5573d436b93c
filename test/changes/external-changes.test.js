// `replace` and `replace_section` do not overwrite what another program saved after a read.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ReturnedRevisions } from '../../lib/vault/returned-revisions.ts';
import { makeVault } from '../support/vault.js';

const FILES = { 'Work/Plan.md': '# Plan\nsow [[Oak]]\n', 'Oak.md': 'acorn\n' };
const buildReplace = (path = 'Work/Plan.md') => ({ path, mode: 'replace', content: '# Plan\nnew\n' });
const appendExternally = (vault, path = 'Work/Plan.md') => fs.appendFileSync(vault.path(path), 'call the vet\n');

test.each([
  ['read_note', { path: 'Plan', limit: 1 }],
  ['read_note', { path: 'Plan#Plan', rendered: true }],
  ['read_notes', { paths: ['Work/'] }],
])('after %s %j and an external change, a replacement needs another read', async (tool, input) => {
  const vault = makeVault(FILES);
  await vault.call(tool, input);
  appendExternally(vault);
  const replaceSection = { path: 'Plan', mode: 'replace_section', heading: 'Plan', content: 'new', dry_run: true };
  for (const edit of [buildReplace(), replaceSection])
    expect(await vault.error('update_note', edit)).toMatch(/CONFLICT/);
  await vault.call(tool, input);
  await vault.call('update_note', buildReplace());
});

const SERVER_WRITES = [
  ['update_note', { path: 'Plan', mode: 'append', content: 'x' }, 'Work/Plan.md'],
  ['move_note', { path: 'Oak', destination: 'Elm' }, 'Work/Plan.md'],
  ['move_note', { path: 'Plan', destination: 'Aim' }, 'Aim.md'],
  ['move_note', { path: 'Work', destination: 'Play' }, 'Play/Plan.md'],
];

test.each(SERVER_WRITES)(
  '%s %j is not an external change, and later ones are still detected',
  async (tool, input, path) => {
    const vault = makeVault(FILES);
    await vault.call('read_note', { path: 'Plan' });
    await vault.call(tool, input);
    await vault.call('update_note', buildReplace(path));
    appendExternally(vault, path);
    expect(await vault.error('update_note', buildReplace(path))).toMatch(/CONFLICT/);
  },
);

test.each(SERVER_WRITES)(
  '%s %j does not conceal an external change, in a batch or alone',
  async (tool, input, path) => {
    const vault = makeVault(FILES);
    await vault.call('read_note', { path: 'Plan' });
    appendExternally(vault);
    const steps = [
      { tool, arguments: input },
      { tool: 'update_note', arguments: buildReplace(path) },
    ];
    expect(await vault.error('batch', { steps })).toMatch(/CONFLICT\]: Step 2/);
    await vault.call(tool, input);
    expect(await vault.error('update_note', buildReplace(path))).toMatch(/CONFLICT/);
  },
);

test('a historical read, a failed read and a note deferred to the next page do not record a revision', async () => {
  const vault = makeVault({ ...FILES, 'Work/Long.md': 'word word word\n'.repeat(20_000) });
  const { changeId } = await vault.call('update_note', { path: 'Plan', mode: 'append', content: 'x' });
  await vault.call('read_note', { path: 'Plan' });
  fs.appendFileSync(vault.path('Work/Plan.md'), 'call the vet\n'.repeat(100));
  await vault.call('read_note', { path: 'Plan', before_change: changeId });
  await vault.call('read_notes', { paths: ['Plan#Absent'] });
  expect(await vault.paths('read_notes', { paths: ['Work/'] })).toEqual(['Work/Long.md']);
  expect(await vault.error('update_note', buildReplace())).toMatch(/CONFLICT/);
});

test('a current if_revision overrides the check', async () => {
  const vault = makeVault(FILES);
  await vault.call('read_note', { path: 'Plan' });
  appendExternally(vault);
  const { revision } = await vault.call('update_note', { path: 'Plan', mode: 'append', content: 'x' });
  await vault.call('update_note', { ...buildReplace(), if_revision: revision });
  expect(vault.read('Work/Plan.md')).toBe('# Plan\nnew\n');
});

test('a base that was read as an attachment is checked too', async () => {
  const vault = makeVault({ 'All.base': 'views: []\n' });
  await vault.call('read_attachment', { path: 'All.base' });
  vault.write({ 'All.base': 'views: []\nformulas: {}\n' });
  expect(await vault.error('update_note', { path: 'All.base', mode: 'replace', content: 'views: []\n' })).toMatch(
    /CONFLICT/,
  );
});

test('the least recently read path is evicted at the limit', () => {
  const revisions = new ReturnedRevisions(2);
  for (const path of ['a', 'b', 'a', 'c']) revisions.recordRead({ path, revision: 'old' });
  expect(['a', 'b', 'c'].map((path) => revisions.isChangedExternally(path, 'new'))).toEqual([true, false, true]);
});
