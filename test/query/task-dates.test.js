import { expect, test } from 'vitest';
import { buildBoard, enablePlugins } from '../support/boards.js';
import { limitCases } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const buildCardBoard = (card, settings) => buildBoard(`## To do\n\n- [ ] ${card}\n`, settings);
const enableTasks = (settings) => enablePlugins({ 'obsidian-tasks-plugin': settings });

test('checkboxes without a description are not listed', async () => {
  const text = '- [ ] a\n- [ ] \n- [ ]  \t\n- [ ] #task \n- [ ] ^id\n- [ ] 📅 2031-03-02\n';
  const { items } = await makeVault({ ...enableTasks({ globalFilter: '#task' }), 'A.md': text }).call('list_tasks');
  expect(items.map(({ line }) => line)).toEqual([1, 6]);
});

test('a task without dates is scheduled by its file name, in the configured directories and format', async () => {
  const vault = makeVault({
    ...enableTasks({
      globalFilter: '#t',
      useFilenameAsScheduledDate: true,
      filenameAsDateFolders: ['Days'],
      filenameAsScheduledDateFormat: 'DD.MM.YYYY',
    }),
    '2031-03-01.md': '- [ ] #t a\n',
    'Days/05.03.2031.md': '- [ ] #t a\n- [ ] b\n- [ ] #t c 🛫 2031-04-01\n- [ ] #t d ⏳ 2031-04-02\n',
    'Days/Call 20310306.md': '- [ ] #t a\n',
  });
  const { items } = await vault.call('list_tasks');
  const expected = [undefined, '2031-03-05', undefined, undefined, '2031-04-02', '2031-03-06'];
  expect(items.map(({ scheduled }) => scheduled)).toEqual(expected);
});

test.each(
  limitCases(
    [
      ['a @{2031-03-02} @@{14:30}', {}, { due: '2031-03-02', time: '14:30' }],
      ['a @[[2031-03-02]] @[[Ann 2]] `@{2031-01-01}`', {}, { due: '2031-03-02' }],
      ['a @[[Days/2031-03-02|Sunday]]', {}, { due: '2031-03-02' }],
      ['a\n\tmore @{2031-3-2}', {}, { due: '2031-03-02' }],
      ['a @{2031-01-01} 📅 2031-03-02', {}, { due: '2031-03-02' }],
      ['a @@{2031-03-02} @{soon}', {}, {}],
      [
        'a @{2031-01-01} *{02.03.31} !{2:30 pm}',
        { 'date-trigger': '*', 'date-format': 'DD.MM.YY', 'time-trigger': '!', 'time-format': 'h:mm a' },
        { due: '2031-03-02', time: '14:30' },
      ],
    ],
    2,
  ),
)('reads the date of the card %j', async (card, settings, expected) => {
  const [{ due, time }] = (await makeVault({ 'B.md': buildCardBoard(card, settings) }).call('list_tasks')).items;
  expect({ due, time }).toEqual(expected);
});

test("a board's date settings override the plugin's, whose format defaults to that of daily notes", async () => {
  const vault = makeVault({
    ...enablePlugins({ 'obsidian-kanban': { 'date-trigger': '!' } }),
    '.obsidian/daily-notes.json': { format: 'DD-MM-YYYY' },
    'A.md': buildCardBoard('a !{02-03-2031}'),
    'B.md': buildCardBoard('a !{03/02/2031}', { 'date-format': 'YY' }).replace('\n', '\ndate-format: MM/DD/YYYY\n'),
    'Note.md': '- [ ] a !{02-03-2031}\n',
  });
  expect(await vault.paths('list_tasks', { due_from: '2031-03-02', due_to: '2031-03-02' })).toEqual(['A.md', 'B.md']);
});

test.each(
  limitCases(
    [
      ['a @{2031-03-02} @@{14:30} ^id', '2031-04-05', 'a @{2031-04-05} @@{14:30} ^id'],
      ['a @{2031-03-02} @@{14:30} b', 'none', 'a b'],
      ['@{2031-03-02} @@{14:30} a', 'none', 'a'],
      ['a @[[Ann]] @[[2031-03-02]]', '2031-04-05', 'a @[[Ann]] @[[2031-04-05]]'],
      ['a @[2031-03-02](Days/2031-03-02.md)', '2031-04-05', 'a @[2031-04-05](Days/2031-04-05.md)'],
      ['a\n\tmore @{2031-03-02}', '2031-04-05', 'a\n\tmore @{2031-04-05}'],
      ['a @{2031-03-02} 📅 2031-03-02', '2031-04-05', 'a @{2031-04-05} 📅 2031-04-05'],
      ['a ⏫', '2031-04-05', 'a ⏫ 📅 2031-04-05'],
      ['a ^id', '2031-04-05', 'a @{2031-04-05} ^id'],
      [
        'a',
        '2031-04-05',
        'a ![[5 Apr 2031]]',
        { 'date-trigger': '!', 'date-format': 'D MMM YYYY', 'link-date-to-daily-note': true },
      ],
    ],
    2,
  ),
)('sets the date of the card %j to %s', async (card, due, expected, settings = {}) => {
  const vault = makeVault({ 'B.md': buildCardBoard(card, settings) });
  const { task } = await vault.call('update_task', { path: 'B', line: 7, text: card.split('\n')[0], due });
  expect([vault.read('B.md'), task.due ?? 'none']).toEqual([buildCardBoard(expected, settings), due]);
});

test.each([
  ['b @{2031-03-02}', 'a @{2031-04-05}'],
  ['b', 'a 📅 2031-04-05'],
])("with the Tasks plugin, a card's first date follows the board's card %j", async (otherCard, expected) => {
  const vault = makeVault({ ...enableTasks({}), 'B.md': buildCardBoard(`a\n- [ ] ${otherCard}`) });
  expect((await vault.call('update_task', { path: 'B', line: 7, text: 'a', due: '2031-04-05' })).task.text).toBe(
    expected,
  );
});

test.each([
  ['D. MMMM YYYY', '3. März 2031', '1. Dezember 2031'],
  ['D MMMM YYYY', '3 марта 2031', '1 декабря 2031'],
  ['D MMMM YYYY', '3 March 2031', '1 December 2031'],
])('a card date in the format %s is read and written in the language of %s', async (format, date, expected) => {
  const settings = { 'date-format': format };
  const vault = makeVault({ 'B.md': buildCardBoard(`a @{${date}}`, settings) });
  const [{ due, line, text }] = (await vault.call('list_tasks')).items;
  await vault.call('update_task', { path: 'B', line, text, due: '2031-12-01' });
  expect([due, vault.read('B.md')]).toEqual(['2031-03-03', buildCardBoard(`a @{${expected}}`, settings)]);
});

test('a card date is not written if the board fits languages that spell it differently', async () => {
  const text = 'a @{3 mars 2031}';
  const vault = makeVault({ 'B.md': buildCardBoard(text, { 'date-format': 'D MMMM YYYY' }) });
  const update = vault.call('update_task', { path: 'B', line: 7, text, due: '2031-12-01' });
  await expect(update).rejects.toThrow('fit several languages');
});
