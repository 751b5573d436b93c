import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DamagedSegmentError } from '../../lib/index/segment/checksummed-bytes.ts';
import { VaultIndex } from '../../lib/vault/cache/vault-index.ts';
import { SegmentDirectory } from '../../lib/vault/index-store/segment-directory.ts';
import { SegmentStore } from '../../lib/vault/index-store/segment-store.ts';
import {
  buildBulkNotes,
  INDEX_DAMAGES,
  listIndexFiles,
  readIndexText,
  waitForClockTick,
} from '../support/index-files.js';
import { runCli, withFaults } from '../support/processes.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVaultDirectories, openVault } from '../support/vault.js';

const FILES = {
  'Oak.md': '---\nheight: 3\n---\nbark #tree\n',
  'Home.md': '[[Oak]]\n- [ ] dig\n',
  'Other.md': 'unrelated\n',
  'Private/Diary.md': '---\nmood: xylograph\n---\n# xylograph\n- [ ] xylograph #xylograph [[Oak|xylograph]]\n',
};

async function publishIndex(directories) {
  await waitForClockTick();
  const vault = openVault(directories);
  await vault.call('list_tags');
  await vault.close();
}

async function makeIndexedVault(files = FILES) {
  const directories = makeVaultDirectories(files);
  await publishIndex(directories);
  return directories;
}

/** Runs a shell command, and returns the notes that it opened. */
async function listOpenedNotes(directories, argv) {
  const openLog = path.join(directories.scratch, 'opened.log');
  fs.writeFileSync(openLog, '');
  expect(await runCli(directories, argv, withFaults({ openLog }))).toMatchObject({ code: 0 });
  const files = fs.readFileSync(openLog, 'utf8').split('\n').filter(Boolean);
  return [...new Set(files.map((file) => path.relative(directories.root, file)))].sort();
}

test('only the owner can read the index', async () => {
  const [file] = listIndexFiles(await makeIndexedVault());
  expect([file, path.dirname(file)].map((entry) => fs.statSync(entry).mode & 0o777)).toEqual([0o600, 0o700]);
});

test.each([
  ['deleted', (vault) => fs.rmSync(vault.path('Private/Diary.md'))],
  ['edited', (vault) => vault.write({ 'Private/Diary.md': 'blank' })],
  ['hidden', (vault) => vault.write({ '.vaultwright.json': { hide: ['Private'] } })],
])('the next publication drops the words of a note that was %s', async (_change, changeNote) => {
  for (const bulkNoteCount of limitCases([0, 150])) {
    const directories = await makeIndexedVault({ ...FILES, ...buildBulkNotes(bulkNoteCount) });
    expect(readIndexText(directories)).toContain('xylograph');
    changeNote(directories);
    await publishIndex(directories);
    expect(readIndexText(directories)).not.toContain('xylograph');
    expect(readIndexText(directories)).toContain('bark');
  }
});

slowTest('a note that is deleted during a publication does not stay published', async () => {
  const vault = openVault(makeVaultDirectories(FILES));
  await waitForClockTick();
  // A preview rescans, so the second one queues an update behind a step of the publication.
  const previewMove = () => vault.call('move_note', { path: 'Oak', destination: 'Elm', dry_run: true });
  await previewMove();
  const rescanSpy = vi.spyOn(VaultIndex.prototype, 'getRescannedSnapshot');
  const pendingCalls = [];
  vi.spyOn(SegmentStore.prototype, 'mergeNext').mockImplementationOnce(async function (files) {
    fs.rmSync(vault.path('Private/Diary.md'));
    pendingCalls.push(previewMove());
    await vi.waitUntil(() => rescanSpy.mock.calls.length > 0, 10_000);
    return this.mergeNext(files);
  });
  await vi.waitUntil(() => pendingCalls.length > 0, 10_000);
  await Promise.all(pendingCalls);
  await vault.close();
  expect(readIndexText(vault)).toContain('bark');
  expect(readIndexText(vault)).not.toContain('xylograph');
});

slowTest('a build that began before a note was hidden does not publish its words', async () => {
  const vault = openVault(makeVaultDirectories({ ...FILES, ...buildBulkNotes(150) }));
  vi.spyOn(SegmentStore.prototype, 'addDocuments').mockImplementationOnce(async function (...parameters) {
    vault.write({ '.vaultwright.json': { hide: ['Private'] } });
    await vault.call('list_tags');
    return this.addDocuments(...parameters);
  });
  await vault.call('list_notes', { recursive: true });
  expect(readIndexText(vault)).toContain('bark');
  expect(readIndexText(vault)).not.toContain('xylograph');
});

test('after damage, a snapshot that needs no scan is rebuilt too', async () => {
  const { root, state } = makeVaultDirectories(FILES);
  const options = { directory: new SegmentDirectory(path.join(state, 'index'), 'test'), shouldWatch: false };
  const createIndex = () => new VaultIndex({ folder: root, device: fs.statSync(root).dev, hide: [] }, options);
  const [firstIndex, index] = [createIndex(), createIndex()];
  onTestFinished(() => index.close());
  await waitForClockTick();
  await firstIndex.getSnapshot();
  await firstIndex.close();
  const { source } = (await index.getSnapshot()).getFile('Oak.md').record.segment;
  await index.recoverFromDamage(new DamagedSegmentError(source));
  expect((await index.getCachedSnapshot()).findByKeys('tags', ['tree'])).toMatchObject([{ path: 'Oak.md' }]);
});

test('the files of another version and abandoned temporary files are removed, and never used', async () => {
  const directories = await makeIndexedVault();
  const [file] = listIndexFiles(directories);
  fs.renameSync(file, path.join(path.dirname(file), 'other-1.segment'));
  fs.writeFileSync(file.replace('.segment', '.tmp'), 'incomplete');
  const addSpy = vi.spyOn(SegmentStore.prototype, 'addDocuments');
  await publishIndex(directories);
  expect(addSpy.mock.calls.flatMap(([documents]) => documents)).toHaveLength(Object.keys(FILES).length);
  expect(listIndexFiles(directories)).toEqual([expect.stringMatching(/\/(?!other)[^/]+\.segment$/)]);
});

test('an index directory that cannot be created leaves the index in memory', async () => {
  const directories = await makeIndexedVault();
  const indexDirectory = path.dirname(listIndexFiles(directories)[0]);
  fs.rmSync(indexDirectory, { recursive: true });
  // File modes do not stop root, but a file in its place does.
  fs.writeFileSync(indexDirectory, '');
  const saveSpy = vi.spyOn(SegmentDirectory.prototype, 'save');
  const vault = openVault(directories);
  // Enough changes for a merge, which tries to save its segment.
  for (let count = 0; count < 20; count++) {
    vault.write({ 'Other.md': `acorn ${count}` });
    await vault.call('read_note', { path: 'Other.md' });
    expect(await vault.paths('search', { query: 'acorn' })).toEqual(['Other.md']);
  }
  expect(saveSpy).toHaveResolvedWith(undefined);
  expect(await vault.paths('search', { query: 'bark' })).toEqual(['Oak.md']);
});

test.each(Object.keys(INDEX_DAMAGES))('the %s of an open segment changes no result', async (damage) => {
  const directories = await makeIndexedVault();
  const vault = openVault(directories);
  await vault.call('list_notes');
  INDEX_DAMAGES[damage](listIndexFiles(directories)[0], 0.5);
  expect(await vault.paths('search', { query: 'bark' })).toEqual(['Oak.md']);
  await vault.call('move_note', { path: 'Oak', destination: 'Elm' });
  expect(vault.read('Home.md')).toContain('[[Elm]]');
  await vault.close();
  expect(readIndexText(directories)).toContain('bark');
});

test.runIf(process.platform === 'linux')('closing a vault closes every segment file', async () => {
  const directories = await makeIndexedVault();
  const countOpenSegments = () =>
    fs
      .readdirSync('/proc/self/fd')
      .filter((name) => fs.existsSync(`/proc/self/fd/${name}`))
      .filter((name) => fs.readlinkSync(`/proc/self/fd/${name}`).startsWith(directories.state)).length;
  const vault = openVault(directories);
  await vault.call('list_tags');
  expect(countOpenSegments()).toBe(1);
  vault.write({ '.vaultwright.json': { hide: ['Private'] } });
  await vault.call('list_tags');
  await vault.close();
  await expect.poll(countOpenSegments).toBe(0);
});

slowTest('a shell command publishes the index, and the next one opens only the notes that it needs', async () => {
  const directories = makeVaultDirectories(FILES);
  await waitForClockTick();
  expect(await listOpenedNotes(directories, ['list-tags'])).toEqual(Object.keys(FILES).sort());
  expect(await listOpenedNotes(directories, ['find', 'bark'])).toEqual(['Oak.md']);
});

slowTest.each([
  [['list-tags'], []],
  [['overview'], []],
  [
    ['get-backlinks', 'Oak'],
    ['Home.md', 'Oak.md', 'Private/Diary.md'],
  ],
  [['list-tasks'], ['Home.md', 'Private/Diary.md']],
  [
    ['move-note', 'Oak', 'Elm'],
    ['Elm.md', 'Home.md', 'Oak.md', 'Private/Diary.md'],
  ],
])('with an index, %j opens no note but %j', async (argv, allowedNotes) => {
  const openedNotes = await listOpenedNotes(await makeIndexedVault(), argv);
  expect(openedNotes.filter((note) => !allowedNotes.includes(note))).toEqual([]);
});

slowTest('a kill at any step of a publication follows the result, and the next command completes it', async () => {
  let killCount = 0;
  for (let isKilled = true; isKilled; killCount += Number(isKilled)) {
    const directories = await makeIndexedVault({ ...FILES, ...buildBulkNotes(150) });
    directories.write({ 'Private/Diary.md': 'acorn' });
    const { signal, stdout } = await runCli(directories, ['find', 'acorn'], withFaults({ killAtIndexStep: killCount }));
    isKilled = signal === 'SIGKILL';
    expect(stdout).toContain('Private/Diary.md');
    const vault = openVault(directories);
    expect(await vault.paths('search', { query: 'acorn xylograph' })).toEqual(['Private/Diary.md']);
    await vault.close();
    expect(readIndexText(directories)).not.toContain('xylograph');
    expect(listIndexFiles(directories).filter((file) => !file.endsWith('.segment'))).toEqual([]);
  }
  expect(killCount).toBeGreaterThanOrEqual(3);
});
