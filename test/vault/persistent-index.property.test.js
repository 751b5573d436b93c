// Whatever happens to the vault, its processes and its index files, results equal those of an instance without an index.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import {
  buildBulkNotes,
  INDEX_DAMAGES,
  listIndexFiles,
  readIndexText,
  waitForClockTick,
} from '../support/index-files.js';
import { runCli, withFaults } from '../support/processes.js';
import { buildTextArbitrary, seeded } from '../support/property.js';
import { selectBySize } from '../support/size.js';
import { makeVaultDirectories, openVault, withoutTrash } from '../support/vault.js';

const FIXED_MTIME_SECONDS = 1e9;
/** Longer than the index trusts a scan. */
const SCAN_EXPIRY_MS = 3000;
/** Longer than the index waits before it publishes. */
const IDLE_MS = 2300;
/** Each saved text has a word of its own, which shows whether the index still has that text. */
const MARKER_PATTERN = /zq\d{4}/g;
const QUERIES = [
  ['search', { query: 'plum pear oak' }],
  ['search', { query: 'plumm tag:fruit' }],
  ['search', { query: 'zq', mode: 'text' }],
  ['list_tags'],
  ['list_tasks'],
  ['query_notes', { frontmatter: { kind: 'tree' } }],
  ['get_backlinks', { path: 'Oak.md' }],
  ['graph', { report: 'unresolved' }],
  ['move_note', { path: 'Oak.md', destination: 'Ash.md', dry_run: true }],
];

const pathArbitrary = fc.constantFrom('Oak.md', 'Elm.md', 'a/Oak.md', 'Private/Diary.md', 'Bulk/7.md');
const textArbitrary = fc
  .tuple(
    fc.constantFrom('', '---\nkind: tree\n---\n'),
    buildTextArbitrary(['plum', 'pear', '#fruit', '[[Oak]]', '[[Elm]]', '\n- [ ] dig', '\n# plum\n'], 5, ' '),
  )
  .map((parts) => parts.join(''));
const instanceArbitrary = fc.nat(1);

function buildAction(weight, name, ...parameterArbitraries) {
  return { weight, arbitrary: fc.tuple(fc.constant(name), ...parameterArbitraries) };
}

const actionArbitrary = fc.oneof(
  buildAction(6, 'saveNote', pathArbitrary, textArbitrary),
  buildAction(4, 'editKeepingSizeAndMtime', pathArbitrary),
  buildAction(3, 'deleteNote', pathArbitrary),
  buildAction(3, 'appendByTool', instanceArbitrary, pathArbitrary, textArbitrary),
  buildAction(3, 'moveByTool', instanceArbitrary, pathArbitrary, pathArbitrary),
  buildAction(2, 'deleteByTool', instanceArbitrary, pathArbitrary),
  buildAction(8, 'restartInstance', instanceArbitrary),
  buildAction(3, 'setHideList', fc.constantFrom([], ['Private'])),
  buildAction(6, 'damageIndex', fc.constantFrom(...Object.keys(INDEX_DAMAGES)), fc.nat(9), fc.nat(99)),
  buildAction(selectBySize(1, 3), 'killDuringPublication', fc.nat(3)),
  buildAction(selectBySize(0, 1), 'waitUntilPublished'),
);

/** A vault with two instances that share its state directory. */
class Scenario {
  #markerCount = 1000;
  #referenceCount = 0;

  constructor(bulkNoteCount) {
    this.directories = makeVaultDirectories({ 'Private/Keep.md': 'plum [[Oak]]', ...buildBulkNotes(bulkNoteCount) });
    for (const name of ['Oak.md', 'Elm.md', 'Private/Diary.md']) this.saveNote(name, 'plum #fruit [[Oak]]');
    this.instances = [openVault(this.directories), openVault(this.directories)];
    this.hideList = [];
  }

  saveNote(name, text) {
    this.#writeNote(name, `${text}\n\n${this.#createMarker()}\n`);
  }

  editKeepingSizeAndMtime(name) {
    if (!fs.existsSync(this.directories.path(name))) return;
    const text = this.directories.read(name).replace(MARKER_PATTERN, () => this.#createMarker());
    this.#writeNote(name, text.replaceAll('plum', 'pear').replaceAll('[[Oak]]', '[[Elm]]'));
  }

  deleteNote(name) {
    fs.rmSync(this.directories.path(name), { force: true });
  }

  appendByTool(index, name, text) {
    return this.#callWrite(index, 'update_note', {
      path: name,
      mode: 'append',
      content: `${this.#createMarker()} ${text}`,
    });
  }

  moveByTool(index, name, destination) {
    return this.#callWrite(index, 'move_note', { path: name, destination });
  }

  deleteByTool(index, name) {
    return this.#callWrite(index, 'delete_note', { path: name });
  }

  async restartInstance(index) {
    await this.instances[index].close();
    this.instances[index] = openVault(this.directories);
  }

  setHideList(hideList) {
    this.hideList = hideList;
    this.directories.write({ '.vaultwright.json': { hide: hideList } });
  }

  damageIndex(damage, fileIndex, percentage) {
    const files = listIndexFiles(this.directories);
    if (files.length > 0) INDEX_DAMAGES[damage](files[fileIndex % files.length], percentage / 100);
  }

  async killDuringPublication(killAtIndexStep) {
    this.saveNote('Elm.md', 'pear');
    await runCli(this.directories, ['list-tags'], withFaults({ killAtIndexStep }));
  }

  waitUntilPublished() {
    return sleep(IDLE_MS);
  }

  async expectReferenceResults() {
    const stateDirectory = path.join(this.directories.scratch, `reference-${this.#referenceCount++}`);
    const reference = openVault(this.directories, { VAULT_STATE_DIR: stateDirectory });
    const runQueries = (vault) => Promise.all(QUERIES.map(([tool, input]) => vault.error(tool, input)));
    const expected = await runQueries(reference);
    await reference.close();
    expect(expected.join()).not.toMatch(/error\[(?!FILE_NOT_FOUND)/);
    for (const instance of this.instances) expect(await runQueries(instance)).toEqual(expected);
  }

  async expectOnlyVisibleWordsPublished() {
    for (const instance of this.instances) await instance.close();
    const vault = openVault(this.directories);
    await vault.call('list_tags');
    await vault.close();
    const visibleTexts = Object.entries(withoutTrash(this.directories.files()))
      .filter(([name]) => !this.hideList.some((entry) => name.startsWith(entry)))
      .map(([, text]) => text);
    const visibleMarkers = visibleTexts.join().match(MARKER_PATTERN) ?? [];
    const indexedMarkers = readIndexText(this.directories).match(/\nzq\d{4}(?=\n)/g) ?? [];
    // A publication that finds a damaged file deletes the index, so a visible marker may be missing.
    expect(indexedMarkers.filter((marker) => !visibleMarkers.includes(marker.trim()))).toEqual([]);
    return indexedMarkers.length;
  }

  #createMarker() {
    return `zq${this.#markerCount++}`;
  }

  #writeNote(name, text) {
    this.directories.write({ [name]: text });
    fs.utimesSync(this.directories.path(name), FIXED_MTIME_SECONDS, FIXED_MTIME_SECONDS);
  }

  /** A write may be refused for its arguments, but not for the state of the index. */
  async #callWrite(index, tool, input) {
    expect(await this.instances[index].error(tool, input)).not.toMatch(/^error\[(?:IO|CONFLICT)\]/);
  }
}

test('results and published words do not depend on the history of the index', async () => {
  const getRealTime = performance.now.bind(performance);
  let clockOffsetMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => getRealTime() + clockOffsetMs);
  const roundArbitrary = fc.array(actionArbitrary, { minLength: 1, maxLength: 3 });
  const roundsArbitrary = fc.array(roundArbitrary, { minLength: 3, maxLength: selectBySize(4, 8) });
  let indexedMarkerCount = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...selectBySize([0], [0, 0, 150])),
      roundsArbitrary,
      async (bulkNoteCount, rounds) => {
        const scenario = new Scenario(bulkNoteCount);
        for (const actions of [[], [['restartInstance', 0]], ...rounds]) {
          for (const [name, ...parameters] of actions) await scenario[name](...parameters);
          await waitForClockTick();
          clockOffsetMs += SCAN_EXPIRY_MS;
          await scenario.expectReferenceResults();
        }
        indexedMarkerCount += await scenario.expectOnlyVisibleWordsPublished();
      },
    ),
    { ...seeded(20), endOnFailure: true },
  );
  expect(indexedMarkerCount).toBeGreaterThan(0);
});
