// Random sequences of tool calls and external edits on task lists and a board, and then an undo with keep_later.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../support/property.js';
import { makeVault, withoutTrash } from '../support/vault.js';

const FILES = {
  'Week.md':
    '## Mon\n- [ ] run\n- [ ] call mum\n- [x] water the roses\n\n## Tue\n- [ ] run\n- [ ] run\n- [ ] call dad\n',
  'Jobs.md': '- [ ] pay rent\n- [ ] water the beans\n- [x] run\n',
  'Board.md':
    '---\nkanban-plugin: board\n---\n\n## Todo\n\n- [ ] paint the shed\n- [ ] paint the gate\n- [ ] run\n\n## Done\n\n- [x] buy paint\n',
};
const TASK = /^- \[(.)\] (.*?)( \(soon\))?$/;

/** Returns every task in `files`. Its label identifies it, except among repeated lines. */
function parseTasks(files) {
  return Object.entries(withoutTrash(files)).flatMap(([path, text]) => {
    let heading = '';
    return text.split('\n').flatMap((line, index) => {
      if (line.startsWith('## ')) heading = line.slice(3);
      const [, state, label, suffix = ''] = TASK.exec(line) ?? [];
      return label ? { path, heading, line, index, state, label, text: label + suffix } : [];
    });
  });
}

const pathArbitrary = fc.constantFrom(...Object.keys(FILES));
function buildOperations(...kinds) {
  return fc.record({
    kind: fc.constantFrom(...kinds),
    taskIndex: fc.nat(50),
    path: pathArbitrary,
    heading: fc.constantFrom(undefined, 'Mon', 'Done', 'Later'),
    label: fc.constantFrom('run', 'run', 'call gran', 'water the peas', 'paint the door'),
  });
}
const toolOperation = buildOperations('toggle', 'toggle', 'move', 'move', 'append', 'edit', 'delete');
const externalOperation = buildOperations('toggle', 'insert', 'edit', 'delete');
// One operation is a tool call, and two are a batch.
const toolCall = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(toolOperation) },
  { weight: 1, arbitrary: fc.tuple(toolOperation, toolOperation) },
);

function selectTask(files, { taskIndex }) {
  const tasks = parseTasks(files);
  return tasks[taskIndex % tasks.length];
}

/** Returns the text of the task's file after `operation`. */
function editLines(files, task, { kind, taskIndex }) {
  const replacements = {
    toggle: [`- [${task.state === 'x' ? ' ' : 'x'}] ${task.text}`],
    insert: [`- [ ] ${taskIndex % 2 ? 'run' : 'sweep'}`, task.line],
    edit: [`- [${task.state}] ${task.label} (soon)`],
    delete: [],
  };
  return files[task.path]
    .split('\n')
    .toSpliced(task.index, 1, ...replacements[kind])
    .join('\n');
}

function buildStep(files, operation) {
  const { kind, path: destination, heading, label } = operation;
  const task = selectTask(files, operation);
  const [path, line] = [task.path, task.index + 1];
  if (kind === 'toggle')
    return {
      tool: 'update_task',
      arguments: { path, line, text: task.text, state: task.state === 'x' ? 'todo' : 'done' },
    };
  if (kind === 'move')
    return { tool: 'move_section', arguments: { path, line, section: task.text, destination, to_heading: heading } };
  if (kind === 'append')
    return {
      tool: 'update_note',
      arguments: {
        path: destination,
        mode: 'append',
        content: `${heading === 'Later' ? '## Later\n' : ''}- [ ] ${label}`,
      },
    };
  const edit = { path, mode: 'replace_text', old_text: files[path], content: editLines(files, task, operation) };
  return { tool: 'update_note', arguments: edit };
}

/** Returns the change ID, or undefined if the call is rejected, such as a move to the task's current position. */
async function callTools(vault, operations) {
  const steps = operations.map((operation) => buildStep(vault.files(), operation));
  const call = steps.length > 1 ? vault.call('batch', { steps }) : vault.call(steps[0].tool, steps[0].arguments);
  const result = await call.catch((error) => error);
  expect(result.code).not.toBe('IO');
  return result.changeId;
}

function editExternally(vault, operation) {
  const files = vault.files();
  const task = selectTask(files, operation);
  vault.write({ [task.path]: editLines(files, task, operation) });
}

/** Returns the tasks of `tasks` that `others` lacks in the same file and section, counted with multiplicity. */
function subtractTasks(tasks, others) {
  const getKey = ({ path, heading, line }) => [path, heading, line].join('|');
  const remaining = others.map(getKey);
  return tasks.filter((task) => {
    const index = remaining.indexOf(getKey(task));
    if (index >= 0) remaining.splice(index, 1);
    return index < 0;
  });
}

function expectSafeUndo({ before, after, current, undone }, isComplete) {
  const [added, removed] = [subtractTasks(after, before), subtractTasks(before, after)];
  const isSameTask = (task, other) => task.path === other.path && task.label === other.label;
  const countLabel = (tasks, label) => tasks.filter((task) => task.label === label).length;
  // The undo removes or edits only lines that the change wrote. Repeated lines are told apart by their section.
  for (const task of subtractTasks(current, undone)) {
    const isUnique = ['label', 'text'].some((field) =>
      [after, current].every(
        (tasks) => tasks.filter((other) => other.path === task.path && other[field] === task[field]).length === 1,
      ),
    );
    const isWritten = added.some((other) => isSameTask(task, other) && (isUnique || task.heading === other.heading));
    const isReordered = added.length + removed.length === 0;
    expect(isWritten || isReordered, `changed ${JSON.stringify(task)}`).toBe(true);
  }
  // Each label's count changes by the inverse of the change, or by part of it if files were skipped.
  for (const label of new Set([...before, ...after, ...current, ...undone].map((task) => task.label))) {
    const expected = countLabel(before, label) - countLabel(after, label);
    const actual = countLabel(undone, label) - countLabel(current, label);
    expect(isComplete ? [expected] : [expected, Math.trunc(expected / 2), 0], `count of ${label}`).toContain(actual);
  }
}

test('an undo changes only the lines of its change, and loses or duplicates none', async () => {
  const laterEdits = fc.array(fc.oneof(toolCall, toolCall, externalOperation), { minLength: 1, maxLength: 4 });
  let [attemptCount, successCount] = [0, 0];
  await fc.assert(
    fc.asyncProperty(toolCall, laterEdits, async (operations, edits) => {
      const vault = makeVault(FILES);
      const changeId = await callTools(vault, operations);
      if (changeId === undefined) return;
      const states = [FILES, vault.files()];
      for (const edit of edits) {
        if (Array.isArray(edit)) await callTools(vault, edit);
        else editExternally(vault, edit);
      }
      states.push(vault.files());
      attemptCount++;
      const result = await vault.call('undo', { change_id: changeId, keep_later: true }).catch((error) => error);
      states.push(vault.files());
      if (result instanceof Error) {
        expect([result.code, states[3]]).toEqual(['CONFLICT', states[2]]);
        return;
      }
      const [before, after, current, undone] = states.map(parseTasks);
      if (result.skipped === undefined) successCount++;
      expectSafeUndo({ before, after, current, undone }, result.skipped === undefined);
    }),
    seeded(150),
  );
  expect(successCount / attemptCount).toBeGreaterThan(0.6);
}, 120_000);
