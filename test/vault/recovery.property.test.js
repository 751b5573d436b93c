// After a crash or an I/O error and an external edit, no line is lost. Identical lines count separately.
import fs from 'node:fs';
import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { callWithFaults, silenceLog } from '../support/commit-faults.js';
import { commitInThisThread } from '../support/in-process-commit.js';
import { createSystemError } from '../support/faults.cjs';
import { scaleMinimum, seeded } from '../support/property.js';
import { makeVault, openVault } from '../support/vault.js';

beforeEach(() => {
  commitInThisThread();
  silenceLog();
});

const TASKS = ['- [ ] run', '- [ ] swim', '- [x] pay rent'];
const BOARD_FRONTMATTER = '---\nkanban-plugin: board\n---\n\n';

const taskList = fc.array(fc.constantFrom(...TASKS), { minLength: 1, maxLength: 3 });
const noteText = fc.tuple(fc.boolean(), taskList, taskList);

function formatNote(name, [isBoard, firstTasks, secondTasks]) {
  const lines = [`## ${name} todo`, '', ...firstTasks, '', `## ${name} later`, '', ...secondTasks, ''];
  return (isBoard ? BOARD_FRONTMATTER : '') + lines.join('\n');
}

function buildTaskMove(files, destination) {
  const lines = files['Source.md'].split('\n');
  const index = lines.findIndex((line) => TASKS.includes(line));
  return ['move_section', { path: 'Source', line: index + 1, section: lines[index].slice(6), destination }];
}

function buildBatch(...changes) {
  return ['batch', { steps: changes.map(([tool, input]) => ({ tool, arguments: input })) }];
}

const MERGE = ['merge_notes', { path: 'Source.md', into: 'Target' }];
const CHANGE_BUILDERS = {
  moveTask: (files) => buildTaskMove(files, 'Target'),
  moveSection: () => ['move_section', { path: 'Source', section: 'Source later', destination: 'Target' }],
  merge: () => MERGE,
  moveTaskToNewNote: (files) =>
    buildBatch(['create_inbox_note', { path: 'New', content: 'new' }], buildTaskMove(files, 'New')),
  moveTaskThenRename: (files) =>
    buildBatch(buildTaskMove(files, 'Target'), ['move_note', { path: 'Source', destination: 'Done/Source' }]),
  editThenMerge: () => buildBatch(['update_note', { path: 'Source', mode: 'append', content: 'note' }], MERGE),
};

/** Each maps a file's text to its new text, or to undefined to delete the file. */
const EXTERNAL_EDITS = {
  appendTask: (text, task) => `${text}${task}\n`,
  appendText: (text) => `${text}typed\n`,
  deleteTask: (text, task) => text.replace(`${task}\n`, ''),
  overwrite: () => 'typed\n',
  deleteFile: () => undefined,
};

function countLine(files, expectedLine) {
  return Object.entries(files)
    .filter(([name]) => !name.includes('.vaultwright-'))
    .flatMap(([, text]) => text.split('\n'))
    .filter((line) => line === expectedLine).length;
}

const scenario = fc.record({
  source: noteText,
  target: noteText,
  changeName: fc.constantFrom(...Object.keys(CHANGE_BUILDERS)),
  /** The failure comes at the first file operation after this many notes were replaced, created or moved. */
  swapCount: fc.integer({ min: 1, max: 3 }),
  isCrash: fc.boolean(),
  edits: fc.array(
    fc.record({
      editName: fc.constantFrom(...Object.keys(EXTERNAL_EDITS)),
      fileIndex: fc.nat(5),
      task: fc.constantFrom(...TASKS),
    }),
    { minLength: 1, maxLength: 2 },
  ),
});

function applyExternalEdits(vault, edits) {
  for (const { editName, fileIndex, task } of edits) {
    const names = Object.keys(vault.files()).filter((name) => name.endsWith('.md'));
    const name = names[fileIndex % names.length];
    const newText = EXTERNAL_EDITS[editName](vault.read(name), task);
    if (newText === undefined) fs.unlinkSync(vault.path(name));
    else fs.writeFileSync(vault.path(name), newText);
  }
}

/**
 * The lower bound for the count of `line` after the rollback. The owner's additions count in full. A deletion by the
 * owner counts only where it takes the vault that the owner saw below the count before the change.
 */
function getMinimumCount(line, { initialFiles, filesBeforeEdit, filesAfterEdit }) {
  const countAfterEdit = countLine(filesAfterEdit, line);
  const addedCount = Math.max(0, countAfterEdit - countLine(filesBeforeEdit, line));
  const deletedCount = Math.max(0, countLine(filesBeforeEdit, line) - countAfterEdit);
  const initialCount = countLine(initialFiles, line);
  return Math.max(Math.min(initialCount, countAfterEdit), initialCount + addedCount - deletedCount);
}

test('a rollback loses no line, counted with multiplicity', async () => {
  let rollbackCount = 0;
  await fc.assert(
    fc.asyncProperty(scenario, async ({ source, target, changeName, swapCount, isCrash, edits }) => {
      const initialFiles = { 'Source.md': formatNote('Source', source), 'Target.md': formatNote('Target', target) };
      const vault = makeVault(initialFiles);
      let completedSwapCount = 0;
      let states;
      const { response, isSuccess } = await callWithFaults(
        vault,
        CHANGE_BUILDERS[changeName](initialFiles),
        (_index, name, _source, destination) => {
          if (states && isCrash) throw createSystemError('EIO');
          // A failed link falls back to a rename, and a moved file has two names until its unlink.
          const isDue = completedSwapCount >= swapCount || String(destination).endsWith('journal.done');
          if (!states && isDue && name !== 'linkSync' && name !== 'unlinkSync') {
            const filesBeforeEdit = vault.files();
            applyExternalEdits(vault, edits);
            states = { initialFiles, filesBeforeEdit, filesAfterEdit: vault.files() };
            throw createSystemError('EIO');
          }
          if (/^(?:rename|link)Sync$/.test(name) && destination.endsWith('.md')) completedSwapCount++;
        },
      );
      // The planner rejects some changes to boards.
      if (!states) return;
      expect(isSuccess).toBe(false);
      rollbackCount++;
      const { warnings } = await openVault(vault).call('history');
      const files = vault.files();
      const message = `${response} ${String(warnings)} ${JSON.stringify({ ...states, files }, undefined, 1)}`;
      for (const line of [...TASKS, 'typed'])
        expect(countLine(files, line), `${line}: ${message}`).toBeGreaterThanOrEqual(getMinimumCount(line, states));
      for (const name of Object.keys(files)) {
        expect(name).not.toContain('.vaultwright-');
        if (name.includes('(recovered')) expect(`${response} ${String(warnings)}`).toContain(name);
      }
    }),
    seeded(200),
  );
  expect(rollbackCount).toBeGreaterThan(scaleMinimum(100));
});
