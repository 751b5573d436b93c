import { expect, test, vi } from 'vitest';
import { Overlay } from '../../lib/changes/draft/overlay.ts';
import { makeVault } from '../support/vault.js';

const FILES = { 'Cold frames.md': '## Spring sowing\n', 'Log.md': '## Old\n[[Missing]]\n## New\n' };
const buildAppend = (content) => ({ path: 'Log.md', mode: 'append', content });

test('a write and its preview list each added link that does not resolve, suggestions first', async () => {
  const vault = makeVault(FILES);
  const input = buildAppend(
    '[[Zebra]] [[zebra]] [[Cold farmes]] [[Cold frames#Spring sowin]] [[Log]] `[[Code]]` [[{{date}}]]',
  );
  const expected = [
    { target: 'Cold farmes', suggestion: 'Cold frames.md' },
    { target: 'Cold frames#Spring sowin', suggestion: 'Cold frames.md#Spring sowing' },
    { target: 'Zebra' },
  ];
  expect((await vault.call('update_note', { ...input, dry_run: true })).unresolvedLinks).toEqual(expected);
  expect((await vault.call('update_note', input)).unresolvedLinks).toEqual(expected);
  const result = await vault.call('update_properties', { path: 'Log.md', set: { up: '[[Home]]' } });
  expect(result.unresolvedLinks).toEqual([{ target: 'Home' }]);
});

test('a batch is judged at its end, and the list is bounded', async () => {
  const links = Array.from({ length: 30 }, (_, index) => `[[Day ${index}]]`);
  const steps = [
    { tool: 'update_note', arguments: buildAppend(`[[Later]] ${links.join(' ')}`) },
    { tool: 'create_inbox_note', arguments: { path: 'Later', content: 'text' } },
  ];
  const { unresolvedLinks, unresolvedLinksOmitted } = await makeVault(FILES).call('batch', { steps });
  expect([unresolvedLinks[0], unresolvedLinks.length, unresolvedLinksOmitted]).toEqual([{ target: 'Day 0' }, 20, 10]);
});

test('a link that a merge moves or an undo restores is not added', async () => {
  const vault = makeVault(FILES);
  const merge = await vault.call('merge_notes', { path: 'Log.md', into: 'Cold frames.md' });
  const undo = await vault.call('undo', { change_id: merge.changeId });
  expect([merge.unresolvedLinks, undo.unresolvedLinks]).toEqual([undefined, undefined]);
});

test('the list is the same whether a target is hidden or missing', async () => {
  const input = buildAppend('[[Salaries]] [[Salarie]] [[Salaries#Nothing]]');
  for (const hiddenPath of ['Private/Other.md', 'Private/Salaries.md']) {
    const files = { ...FILES, [hiddenPath]: '' };
    const { unresolvedLinks } = await makeVault(files, { VAULT_HIDE: 'Private' }).call('update_note', input);
    expect(unresolvedLinks).toEqual([{ target: 'Salaries' }, { target: 'Salarie' }]);
  }
});

test('a write that adds no link takes no snapshot', async () => {
  const vault = makeVault(FILES);
  const spies = ['getBaseSnapshot', 'getCachedSnapshot'].map((method) => vi.spyOn(Overlay.prototype, method));
  await vault.call('update_note', buildAppend('text'));
  expect(spies.map(({ mock }) => mock.calls.length)).toEqual([0, 0]);
  await vault.call('update_note', buildAppend('[[Cold frames]]'));
  expect(spies.map(({ mock }) => mock.calls.length)).toEqual([0, 1]);
  vi.restoreAllMocks();
});
