import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { setPluginTaskField } from '../../lib/formats/plugins/edit-task-fields.ts';
import { parsePluginTask } from '../../lib/formats/plugins/task-fields.ts';
import { toFieldValues } from '../../lib/query/tasks/plugin-task.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { createCustomStatusSettings, createTasksPluginFiles } from '../support/tasks-plugin.js';
import { makeVault } from '../support/vault.js';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: new Date(2031, 2, 5, 12), shouldAdvanceTime: true }));
afterEach(() => void vi.useRealTimers());

const DONE = { state: 'done' };
const DATAVIEW = { taskFormat: 'dataview' };

async function updateFirstTask(before, change, files) {
  const vault = makeVault({ ...files, 'T.md': before });
  const [{ line, text }] = (await vault.call('list_tasks', { status: 'all' })).items;
  const result = await vault.call('update_task', { path: 'T', line, text, ...change });
  return { ...result, after: vault.read('T.md'), vault };
}

test.each([
  ['- [ ] Dig ^a', DONE, '- [x] Dig ✅ 2031-03-05 ^a'],
  [
    '- [ ] See [[📅 2031-01-01]] `📅 2031-01-02`',
    { due: 'today' },
    '- [ ] See [[📅 2031-01-01]] `📅 2031-01-02` 📅 2031-03-05',
  ],
  ['- [ ] Dig', DONE, '- [x] Dig', { setDoneDate: false }],
  ['- [ ] Dig', DONE, '- [x] Dig', { globalFilter: '#task' }],
  ['- [ ] Dig 🔁 every day', { state: 'cancelled' }, '- [-] Dig 🔁 every day ❌ 2031-03-05'],
  ['- [-] Dig ❌ 2031-01-01 #a', DONE, '- [x] Dig #a ✅ 2031-03-05'],
  ['- [x] Dig ✅ 2031-01-01 ^a', { state: 'todo' }, '- [ ] Dig ^a'],
  ['- [x] Dig 🔁 every day ✅ 2031-01-01', DONE, '- [x] Dig 🔁 every day ✅ 2031-01-01'],
  [
    '- [x] Dig [due:: 2031-01-01], [completion:: 2031-01-02]',
    { state: 'todo' },
    '- [ ] Dig [due:: 2031-01-01]',
    DATAVIEW,
  ],
  ['- [ ] Dig [start:: 2031-01-01], [due:: 2031-01-02]', { start: 'none' }, '- [ ] Dig [due:: 2031-01-02]', DATAVIEW],
  ['- [ ] Dig', { priority: 'low', due: 'today' }, '- [ ] Dig  [priority:: low]  [due:: 2031-03-05]', DATAVIEW],
  ['- [ ] Dig 📅 2031-04-01', { priority: 'high', start: 'tomorrow' }, '- [ ] Dig ⏫ 🛫 2031-03-06 📅 2031-04-01'],
  ['- [ ] Dig ⏬️ ⌛ 2031-04-01', { priority: 'highest', scheduled: 'today' }, '- [ ] Dig 🔺 ⌛ 2031-03-05'],
  ['- [ ] Dig 🔼📅 2031-04-01', { priority: 'none' }, '- [ ] Dig 📅 2031-04-01'],
  [
    '> [!todo]\r\n> 1. [/] Dig 🆔 a ⛔ b,c 📆 2031-03-01 🔁 every week ➕ 2031-01-01 #x ^id\r\n>    - deep\r\n',
    DONE,
    '> [!todo]\r\n> 1. [ ] Dig 📆 2031-03-08 🔁 every week #x\r\n> 1. [x] Dig 🆔 a ⛔ b,c 📆 2031-03-01 🔁 every week ➕ 2031-01-01 #x ✅ 2031-03-05 ^id\r\n>    - deep\r\n',
  ],
  [
    '- [ ] Dig 🔁 every day ⏳ 2031-03-01 📅 2031-03-02',
    DONE,
    '- [x] Dig 🔁 every day ⏳ 2031-03-01 📅 2031-03-02 ✅ 2031-03-05\n- [ ] Dig 🔁 every day ➕ 2031-03-05 📅 2031-03-03',
    { recurrenceOnNextLine: true, setCreatedDate: true, removeScheduledDateOnRecurrence: true },
  ],
  ['- a\n- [ ] Dig 🏁 delete\n- b\n', DONE, '- a\n- b\n'],
  ['- [ ] Dig 🏁 delete', { state: 'cancelled' }, '- [-] Dig 🏁 delete ❌ 2031-03-05'],
  [
    '- [ ] Dig 🔁 every day 🏁 delete 📅 2031-03-01\n\t- deep',
    DONE,
    '- [ ] Dig 🔁 every day 🏁 delete 📅 2031-03-02\n\t- deep',
  ],
  [
    '- [!] Dig 🔁 every day',
    DONE,
    '- [!] Dig 🔁 every day\n- [v] Dig 🔁 every day ✅ 2031-03-05',
    createCustomStatusSettings(['!', 'TODO', 'v'], ['v', 'DONE', 'c'], ['c', 'CANCELLED', '!']),
  ],
  ['- [ ] Dig', { state: 'doing' }, '- [d] Dig', createCustomStatusSettings(['/', 'NON_TASK'], ['d', 'IN_PROGRESS'])],
])('updates the task %j with %j', async (before, change, expected, settings = {}) => {
  const { after, warnings } = await updateFirstTask(before, change, createTasksPluginFiles(settings));
  expect(after).toBe(expected);
  expect(warnings).toBeUndefined();
});

test.each([
  ['every month 📅 2031-01-31', { due: '2031-02-28' }],
  ['every month on the 31st 📅 2031-01-31', { due: '2031-03-31' }],
  ['every year 📅 2032-02-29', { due: '2033-02-28' }],
  ['every weekday 📅 2031-03-07', { due: '2031-03-10' }],
  ['every 2 weeks when done 🛫 2030-12-30 ⏳ 2031-01-01', { start: '2031-03-17', scheduled: '2031-03-19' }],
])('the next occurrence of %j', async (fields, dates) => {
  const { task, next } = await updateFirstTask(`- [ ] Dig 🔁 ${fields}`, DONE, createTasksPluginFiles());
  expect(next).toMatchObject({ line: 1, state: 'todo', ...dates });
  expect(task).toMatchObject({ line: 2, state: 'done', done: '2031-03-05' });
});

test.each([
  ['🔁 every fortnight 🏁 delete 📅 2031-03-01', '', /cannot be read/],
  ['🔁 every day 📅 2031-02-30', '', /2031-02-30 does not exist/],
  ['🔁 every February on the 30th 📅 2031-03-01', '', /no later day/],
  ['🔁 every day 📅 2031-03-01 or so.', '', /end the line/],
  ['🏁 delete', '\n\n\t- deep', /was kept/],
  ['🏁 delete', '\nand more', /was kept/],
])('%j is completed and retained, with a warning', async (fields, followingText, warning) => {
  const { after, warnings } = await updateFirstTask(
    `- [ ] Dig ${fields}${followingText}`,
    DONE,
    createTasksPluginFiles(),
  );
  expect(after).toBe(`- [x] Dig ${fields} ✅ 2031-03-05${followingText}`);
  expect(warnings).toEqual([expect.stringMatching(warning)]);
});

test.each([
  ['Dig [due:: 2031-01-01]', { due: 'today' }, 'Dig 📅 2031-03-05'],
  ['Dig 📅 2031-01-01 by the shed ^a', { due: 'today' }, 'Dig by the shed 📅 2031-03-05 ^a'],
  ['Dig [priority:: low]', { priority: 'high' }, 'Dig [priority:: high] ⏫'],
])(
  'a field of %j that the plugin does not parse is rewritten in a form that it parses',
  async (text, update, expected) => {
    const { after, warnings } = await updateFirstTask(`- [ ] ${text}`, update, createTasksPluginFiles());
    expect([after, warnings]).toEqual([`- [ ] ${expected}`, undefined]);
  },
);

test('the settings of a disabled plugin are ignored', async () => {
  const files = { ...createTasksPluginFiles(DATAVIEW), '.obsidian/community-plugins.json': [] };
  const { after } = await updateFirstTask('- [ ] Dig 🏁 delete', { ...DONE, scheduled: 'today' }, files);
  expect(after).toBe('- [x] Dig 🏁 delete ⏳ 2031-03-05');
});

test('a batch tracks lines shifted by a new occurrence, and is undone as one change', async () => {
  const before = '- [ ] Dig 🔁 every day\n- [ ] Sow 🏁 delete\n- [ ] Reap\n';
  const vault = makeVault({ ...createTasksPluginFiles(), 'T.md': before });
  const { items } = await vault.call('list_tasks');
  const steps = items.map(({ path, line, text }) => ({
    tool: 'update_task',
    arguments: { path, line, text, ...DONE },
  }));
  const { changeId } = await vault.call('batch', { steps });
  expect(vault.read('T.md')).toBe(
    '- [ ] Dig 🔁 every day\n- [x] Dig 🔁 every day ✅ 2031-03-05\n- [x] Reap ✅ 2031-03-05\n',
  );
  await vault.call('undo', { change_id: changeId });
  expect(vault.read('T.md')).toBe(before);
});

test("list_tasks uses the vault's custom statuses, and update_task rejects a state without one", async () => {
  const vault = makeVault({
    ...createTasksPluginFiles(createCustomStatusSettings(['p', 'NON_TASK'], ['>', 'DONE'], ['h', 'ON_HOLD'])),
    'T.md': '- [p] cheap\n- [>] passed on\n- [h] held\n- [x] dug\n',
  });
  const { items } = await vault.call('list_tasks', { status: 'all' });
  expect(items.map(({ state, status }) => [state, status])).toEqual([
    ['done', 'Own >'],
    ['todo', 'Own h'],
    ['done', undefined],
  ]);
  expect(await vault.error('update_task', { path: 'T', line: 3, text: 'held', state: 'cancelled' })).toMatch(
    /INVALID_ARGUMENT.*CANCELLED/,
  );
});

test('invalid settings are an error in update_task and a warning in list_tasks', async () => {
  const vault = makeVault({ ...createTasksPluginFiles({ globalFilter: 1 }), 'T.md': '- [ ] Dig' });
  expect(await vault.call('list_tasks')).toMatchObject({ total: 1, warnings: [expect.stringMatching(/globalFilter/)] });
  expect(await vault.error('update_task', { path: 'T', line: 1, text: 'Dig', ...DONE })).toMatch(/IO.*globalFilter/);
});

test('setting or removing one field leaves the description and the other fields unchanged', () => {
  const tokensByFormat = {
    emoji: ['dig.', '#a', '⏫', '📅 2031-01-01', '🛫2031-01-02', '🔁 every day', '🆔 a', '✅ 2031-01-03'],
    dataview: ['dig.', '#a', '[priority:: low],', '[due:: 2031-01-01]', '(start::2031-01-02),', '[id:: a]'],
  };
  for (const [format, tokens] of Object.entries(tokensByFormat)) {
    const name = fc.constantFrom('due', 'start', 'done', 'created');
    const checkFieldUpdate = (fields, id, field, value) => {
      const text = `Dig ${fields}`.trim() + id;
      const before = parsePluginTask(text, format);
      const changed = setPluginTaskField(text, field, value, format);
      const after = parsePluginTask(changed, format);
      expect(after.description).toBe(before.description);
      expect(toFieldValues(after.fields)).toEqual({ ...toFieldValues(before.fields), [field]: value ?? undefined });
      expect(changed.endsWith(id)).toBe(true);
    };
    fc.assert(
      fc.property(
        buildTextArbitrary(tokens, 6, ' '),
        fc.constantFrom('', ' ^b'),
        name,
        fc.constantFrom('2032-02-02', null),
        checkFieldUpdate,
      ),
      seeded(500),
    );
  }
});
