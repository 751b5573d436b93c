import { expect, test } from 'vitest';
import { formatLocalDate } from '../../lib/core/dates.ts';
import { buildBoard, enablePlugins } from '../support/boards.js';
import { limitCases } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const TASKS_PLUGIN = enablePlugins({ 'obsidian-tasks-plugin': { globalFilter: '#t' } });
const RECURRING = '#t mow 🔁 every week 📅 2031-03-02';
const NEXT = '#t mow 🔁 every week 📅 2031-03-09';

/** The first card of `todo` is on line 7. */
const buildLanes = (todo, done, marker = '**Complete**') =>
  buildBoard(`## To do\n\n${todo}\n## Done\n\n${marker}\n${done}`);
const readWithoutToday = (vault, path) => vault.read(path).replaceAll(`✅ ${formatLocalDate(new Date())}`, '✅ TODAY');

test.each(
  limitCases(
    [
      [
        'completes a recurring card, and leaves its next occurrence',
        buildLanes(`- [ ] ${RECURRING} ^id\n\tnotes\n- [ ] b\n`, ''),
        { section: RECURRING, to_heading: 'Done' },
        buildLanes(`- [ ] ${NEXT}\n- [ ] b\n`, `- [x] ${RECURRING} ✅ TODAY ^id\n\tnotes\n`),
      ],
      [
        'completes a copy without a next occurrence',
        buildLanes(`- [ ] ${RECURRING}\n`, ''),
        { section: RECURRING, to_heading: 'Done', leave: 'copy' },
        buildLanes(`- [ ] ${RECURRING}\n`, `- [x] ${RECURRING} ✅ TODAY\n`),
      ],
      [
        'keeps the date of a card that is already done',
        buildLanes(`- [x] ${RECURRING} ✅ 2020-01-01\n`, ''),
        { section: `${RECURRING} ✅ 2020-01-01`, to_heading: 'Done' },
        buildLanes('', `- [x] ${RECURRING} ✅ 2020-01-01\n`),
      ],
      [
        'reopens a card that leaves a complete lane',
        buildLanes('- [ ] b\n', '- [x] #t a ✅ 2020-01-01\n'),
        { section: '#t a ✅ 2020-01-01', to_heading: 'To do' },
        buildLanes('- [ ] b\n- [ ] #t a\n', ''),
      ],
      [
        'keeps the status of a cancelled card that leaves a complete lane',
        buildLanes('- [ ] b\n', '- [-] #t a\n'),
        { section: '#t a', to_heading: 'To do' },
        buildLanes('- [ ] b\n- [-] #t a\n', ''),
      ],
      ...['**Fertiggestellt**', '**Concluído**'.normalize('NFD')].map((marker) => [
        `recognizes the marker ${marker}`,
        buildLanes('- [ ] a\n', '', marker),
        { section: 'a', to_heading: 'Done' },
        buildLanes('', '- [x] a\n', marker),
      ]),
    ],
    2,
  ),
)('a move %s', async (_, text, input, expected) => {
  const vault = makeVault({ ...TASKS_PLUGIN, 'B.md': text });
  await vault.call('move_section', { path: 'B', destination: 'B', line: 7, ...input });
  expect(readWithoutToday(vault, 'B.md')).toBe(expected);
});

test('the next occurrence of a task from another note stays in that note', async () => {
  const vault = makeVault({ ...TASKS_PLUGIN, 'A.md': `- Garden\n\t- [ ] ${RECURRING}\n`, 'B.md': buildLanes('', '') });
  await vault.call('move_section', { path: 'A', section: RECURRING, line: 2, destination: 'B', to_heading: 'Done' });
  expect([vault.read('A.md'), readWithoutToday(vault, 'B.md')]).toEqual([
    `- Garden\n\t- [ ] ${NEXT}\n`,
    buildLanes('', `- [x] ${RECURRING} ✅ TODAY\n`),
  ]);
});

test.each(
  limitCases(
    [
      [
        { heading: 'To do', content: '\nCall Ann\nat noon\n\nBuy twine\n* c\nlazy' },
        '- [ ] a\n- [ ] Call Ann\n\tat noon\n- [ ] Buy twine\n- [ ] c\n\tlazy\n',
        '',
      ],
      [{ mode: 'prepend', content: 'b 📅 2031-03-02' }, '- [ ] #t b 📅 2031-03-02\n- [ ] a\n', ''],
      [{ mode: 'append', content: 'b ⏫' }, '- [ ] a\n', '- [x] #t b ⏫ ✅ TODAY\n'],
    ],
    2,
  ),
)('text added with %j becomes cards', async (input, todo, done) => {
  const vault = makeVault({ ...TASKS_PLUGIN, 'B.md': buildLanes('- [ ] a\n', '') });
  await vault.call('update_note', { path: 'B', mode: 'insert_under_heading', ...input });
  expect(readWithoutToday(vault, 'B.md')).toBe(buildLanes(todo, done));
});

test('a paragraph that is moved to a board becomes a card', async () => {
  const vault = makeVault({ 'A.md': 'Call Ann ^call\n', 'B.md': buildLanes('- [ ] a\n', '') });
  await vault.call('move_section', { path: 'A', section: '^call', destination: 'B', to_heading: 'To do' });
  expect(vault.read('B.md')).toBe(buildLanes('- [ ] a\n- [ ] Call Ann ^call\n', ''));
});

test.each(
  limitCases(
    [
      ['update_note', { path: 'B', mode: 'append', content: '```\ncode\n```' }, /would drop "```"/],
      [
        'update_note',
        { path: 'B', mode: 'insert_under_heading', heading: 'Archive', content: '> q' },
        /would drop "> q"/,
      ],
      ['update_note', { path: 'B', mode: 'replace_text', old_text: '- [ ] a', content: 'a' }, /would drop "a"/],
      ['create_inbox_note', { path: 'C', content: buildBoard('## Lane\nprose\n') }, /would drop "prose"/],
      ['update_note', { path: 'B', mode: 'append', content: `- [ ] ${RECURRING}` }, /needs another lane/],
    ],
    2,
  ),
)('%s rejects %j', async (tool, input, message) => {
  const vault = makeVault({ ...TASKS_PLUGIN, 'B.md': buildLanes('- [ ] a\n', '\n***\n\n## Archive\n\n- [x] b\n') });
  expect(await vault.error(tool, input)).toMatch(message);
});

test('text that is already outside the cards does not block an edit', async () => {
  const vault = makeVault({ 'B.md': buildLanes('See [[Oak]]\n', ''), 'Oak.md': '' });
  await vault.call('move_note', { path: 'Oak', destination: 'Elm' });
  expect(vault.read('B.md')).toBe(buildLanes('See [[Elm]]\n', ''));
});
