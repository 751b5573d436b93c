import { expect, test } from 'vitest';
import { enablePlugins } from '../support/boards.js';
import { limitCases } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const makeFilteredVault = (files = {}) =>
  makeVault({ ...enablePlugins({ 'obsidian-tasks-plugin': { globalFilter: '#task' } }), 'A.md': '# H\n', ...files });

const CONTENT = '- [ ] a 📅 2031-03-02\n  - [ ] b ⏫\n- [ ] c\n- [ ] d #task 🔁 every day\n\n```\n- [ ] e ⏫\n```\n';
const EXPECTED = CONTENT.replace('] a', '] #task a').replace('] b', '] #task b');

test.each(
  limitCases(
    [
      ['update_note', { path: 'A', mode: 'append' }],
      ['update_note', { path: 'A', mode: 'replace' }],
      ['update_note', { path: 'A', mode: 'replace_text', old_text: '# H' }],
      ['update_note', { path: 'A', mode: 'replace_section', heading: 'H' }],
      ['append_daily_note', {}],
      ['append_inbox_note', { path: 'New' }],
      ['create_inbox_note', { path: 'New' }],
      ['capture_inbox', { title: 'New' }],
    ],
    2,
  ),
)('%s %j gives the global filter to new tasks with a field', async (tool, input) => {
  const vault = makeFilteredVault();
  const { path } = await vault.call(tool, { ...input, content: CONTENT });
  expect(vault.read(path)).toContain(EXPECTED);
});

test.each([
  ['- [ ] a 📅 2031-03-02', '- [x] a 📅 2031-04-05'],
  ['- [ ] typo 📅 2031-03-02', '- [ ] fixed 📅 2031-03-02'],
  ['- [ ] #task a ⏫', '- [ ] a ⏫'],
])('a rewrite of %j as %j is not a new task', async (old_text, content) => {
  const vault = makeFilteredVault({ 'A.md': `${old_text}\n- [ ] other ⏬\n` });
  await vault.call('update_note', { path: 'A', mode: 'replace_text', old_text, content });
  expect(vault.read('A.md')).toBe(`${content}\n- [ ] other ⏬\n`);
});

test("a template's checkboxes do not get the global filter", async () => {
  const vault = makeFilteredVault({ '.obsidian/templates.json': { folder: 'T' }, 'T/Day.md': '- [ ] a ⏫\n' });
  const { path } = await vault.call('create_inbox_note', { path: 'New', template: 'Day', content: '- [ ] b ⏫' });
  expect(vault.read(path)).toBe('- [ ] a ⏫\n- [ ] #task b ⏫\n');
});

test.each([
  ['a', { due: '2031-04-05' }, '#task a 📅 2031-04-05'],
  ['a', { priority: 'high' }, '#task a ⏫'],
  ['a', { state: 'done', due: 'none' }, 'a'],
  ['a 📅 2031-03-02', { due: '2031-04-05' }, 'a 📅 2031-04-05'],
])('updating the checkbox %j with %j gives %j', async (text, update, expected) => {
  const vault = makeFilteredVault({ 'A.md': `- [ ] ${text}\n` });
  expect((await vault.call('update_task', { path: 'A', line: 1, text, ...update })).task.text).toBe(expected);
});

test('the overview has the global filter', async () => {
  expect((await makeFilteredVault().call('overview')).globalFilter).toBe('#task');
});
