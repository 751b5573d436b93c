import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FileCache } from '../../lib/vault/cache/file-cache.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { makeVaultDirectories, openVault } from '../support/vault.js';
import { slowTest } from '../support/size.js';

const pathArbitrary = fc.constantFrom('Oak.md', 'Elm.md', 'a/Oak.md', 'a/b/Elm.md', 'c/Oak.md', 'a/leaf.png');
const textArbitrary = buildTextArbitrary(
  ['plum', 'pear', '#fruit', '#Fruit/old', '[[Oak]]', '[[b/Elm]]', '![[leaf.png]]', '\n- [ ] dig', '\n# plum'],
  5,
  ' ',
);
const editArbitrary = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(fc.constant('save'), pathArbitrary, textArbitrary) },
  fc.tuple(fc.constant('remove'), fc.oneof(pathArbitrary, fc.constant('a'))),
  fc.tuple(fc.constant('rename'), fc.constantFrom(['Oak.md', 'Elm.md'], ['a', 'c'], ['c', 'a'])),
  fc.tuple(fc.constant('save'), fc.constant('.obsidian/app.json'), fc.constantFrom({}, { userIgnoreFilters: ['a/'] })),
);

function applyEdit(vault, [kind, name, content]) {
  if (kind === 'save') return vault.write({ [name]: content });
  if (kind === 'remove') return fs.rmSync(vault.path(name), { recursive: true, force: true });
  const [from, to] = name.map(vault.path);
  if (!fs.existsSync(from)) return;
  fs.rmSync(to, { recursive: true, force: true });
  fs.renameSync(from, to);
}

function queryIndex(vault) {
  return Promise.all([
    vault.call('list_notes', { recursive: true }),
    vault.call('search', { query: 'plum pear oak' }),
    vault.call('list_tags'),
    vault.call('list_tasks'),
    vault.call('graph', { report: 'hubs' }),
    vault.call('graph', { report: 'unresolved' }),
    vault.error('get_backlinks', { path: 'a/Oak.md' }),
  ]);
}

/** Freezes the index's clock so that no rescan is due, and only the watcher can report an edit. */
async function openWatchedVault(directories) {
  const vault = openVault(directories, {}, 'stdio');
  await vault.call('list_notes');
  const clockSpy = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  onTestFinished(() => clockSpy.mockRestore());
  const rescanSpy = vi.spyOn(FileCache.prototype, 'rescan');
  onTestFinished(() => rescanSpy.mockRestore());
  let probeCount = 0;
  async function detectsEditWithoutRescan() {
    rescanSpy.mockClear();
    directories.write({ 'Oak.md': `probe${++probeCount}` });
    await sleep(100);
    const { total } = await vault.call('search', { query: `probe${probeCount}`, mode: 'text' });
    return total === 1 && rescanSpy.mock.calls.length === 0;
  }
  await expect.poll(detectsEditWithoutRescan, { timeout: 20_000 }).toBe(true);
  return vault;
}

slowTest('after random external edits, the live index equals a newly built one', async () => {
  const directories = makeVaultDirectories({ 'Oak.md': 'plum' });
  const liveVault = await openWatchedVault(directories);
  await fc.assert(
    fc.asyncProperty(fc.array(editArbitrary, { minLength: 1, maxLength: 5 }), async (edits) => {
      for (const edit of edits) applyEdit(directories, edit);
      const expectedResults = await queryIndex(openVault(directories));
      await expect.poll(() => queryIndex(liveVault), { timeout: 10_000, interval: 20 }).toEqual(expectedResults);
    }),
    { ...seeded(40), endOnFailure: true },
  );
});

slowTest('without a watcher, a rescan detects an edit that preserves size and modification time', async () => {
  const vault = openVault(makeVaultDirectories({ 'Oak.md': 'plum' }), { VAULT_WATCH: 'false' }, 'stdio');
  fs.utimesSync(vault.path('Oak.md'), 1000, 1000);
  expect(await vault.paths('search', { query: 'plum' })).toEqual(['Oak.md']);
  vault.write({ 'Oak.md': 'pear' });
  fs.utimesSync(vault.path('Oak.md'), 1000, 1000);
  await expect.poll(() => vault.paths('search', { query: 'pear' }), { timeout: 10_000 }).toEqual(['Oak.md']);
});

test('a read by path and a write never use a stale cache', async () => {
  const vault = openVault(makeVaultDirectories({ 'Oak.md': 'old' }));
  await vault.call('list_tags');
  vault.write({ 'Oak.md': 'new', 'Late.md': '[[Oak]]' });
  expect((await vault.call('read_note', { path: 'Oak' })).content).toBe('new');
  await vault.call('move_note', { path: 'Oak', destination: 'Elm' });
  expect(vault.read('Late.md')).toBe('[[Elm]]');
  expect(await vault.paths('search', { query: 'new' })).toEqual(['Elm.md']);
});

test('a write by exact path that removes no heading or block id does not rescan the vault', async () => {
  const vault = openVault(makeVaultDirectories({ 'Oak.md': '# Bark\n[[Elm]] rough ^id\n' }));
  await vault.call('list_tags');
  const rescanSpy = vi.spyOn(FileCache.prototype, 'rescan');
  onTestFinished(() => rescanSpy.mockRestore());
  const replaceText = (old_text) =>
    vault.call('update_note', { path: 'Oak', mode: 'replace_text', old_text, content: 'x' });
  await vault.call('update_note', { path: 'Oak', mode: 'append', content: '## Leaf' });
  await vault.call('update_properties', { path: 'Oak.md', set: { a: 1 } });
  await replaceText('rough');
  expect(rescanSpy).not.toHaveBeenCalled();
  await replaceText('Bark');
  expect(rescanSpy).toHaveBeenCalledOnce();
});

test.each([
  ['update_note', { path: 'Home', mode: 'append', content: 'x' }, '[[Oak]] saved\nx\n'],
  ['move_note', { path: 'Oak', destination: 'Elm' }, '[[Elm]] saved\n'],
])('%s waits for a program that has truncated a note while saving it', async (tool, input, expected) => {
  const vault = openVault(makeVaultDirectories({ 'Home.md': '[[Oak]]\n', 'Oak.md': 'x' }));
  await vault.call('list_tags');
  const descriptor = fs.openSync(vault.path('Home.md'), 'w');
  setTimeout(() => {
    fs.writeSync(descriptor, '[[Oak]] saved\n');
    fs.closeSync(descriptor);
  }, 400);
  await vault.call(tool, input);
  expect(vault.read('Home.md')).toBe(expected);
});
