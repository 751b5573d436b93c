import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { defineCommand } from '../../lib/commands/command.ts';
import { prepareTasksQuery } from '../../lib/commands/obsidian/query-engines.ts';
import { runCommand } from '../../lib/commands/runner.ts';
import { parseSettings } from '../../lib/config.ts';
import { VaultError } from '../../lib/core/errors.ts';
import { buildTaskRow } from '../../lib/query/tasks.ts';
import { VaultSet } from '../../lib/vault/vault-set.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { shortenQueryTimeout, slowTest } from '../support/size.js';
import { createCustomStatusSettings, createTasksPluginFiles } from '../support/tasks-plugin.js';
import { makeVaultDirectories } from '../support/vault.js';

/** A Wednesday. */
const NOW = new Date(2031, 2, 5, 12);
const GARDEN = {
  'Garden/Beds.md': [
    '---\nCrop: sow\nlines: "not done\\nhas id"\n---',
    '- [ ] dig ⏫ 🆔 d1 📅 2031-03-04 #soil',
    '\t- [/] sow ⛔ d1 🛫 2031-03-20 #seed #soil/top',
    '# Later',
    '- [ ] mow 🔁 every sunday ⏳ 2031-03-09',
  ].join('\n'),
  'Home.md': '- [x] pay ➕ 2031-01-01 ✅ 2031-02-28\n> - [-] **bake** 🔽 📅 2031-02-30\n- [ ] call 📅 2031-03-05 Ann\n',
};

/** Returns a function that runs a query and returns its rows. Its `getWarnings` property returns the warnings. */
async function createQueryRunner(files, environment) {
  const settings = parseSettings([], [makeVaultDirectories(files, environment).env]);
  const vaults = new VaultSet(settings, 'shell');
  // Records are decoded on demand, so the index must stay open while the test runs queries.
  onTestFinished(() => vaults.close());
  const command = defineCommand({
    name: 'prepare',
    input: {},
    async run(_, context) {
      const runQuery = await prepareTasksQuery({ ...context, now: NOW });
      const snapshot = await context.vault.snapshot();
      const queryRows = (query, path = 'Garden/Beds.md') =>
        runQuery(query, snapshot.getFile(path)).tasks.map((foundTask) => ({
          ...buildTaskRow(foundTask),
          group: foundTask.group,
        }));
      return { queryRows: Object.assign(queryRows, { getWarnings: (query) => runQuery(query).warnings }) };
    },
  });
  const call = { caller: { via: 'shell' }, signal: new AbortController().signal };
  const { queryRows } = await runCommand(command, {}, { settings, vaults }, call);
  return queryRows;
}

const getFirstWord = ({ text }) => /\w+/.exec(text)[0];
const joinFirstWords = (rows) => rows.map(getFirstWord).join(' ');

test.each([
  ['', 'sow dig mow call pay bake'],
  ['# open\nNot Done\nhide backlinks\nshort mode\nlimit to 2 tasks {{! for now }}', 'sow dig'],
  ['status.type is not todo\nstatus.name does not include progress', 'pay bake'],
  ['due before today', 'dig'],
  ['due on or before in two weeks', 'dig'],
  ['due 4 March', 'dig'],
  ['scheduled in 4 days', 'mow'],
  ['happens this week', 'dig mow'],
  ['happens after 2031-W10', 'sow'],
  ['happens 2031-03-20 2031-03-09', 'sow mow'],
  ['done last month', 'pay'],
  ['created in or after 2031-Q1', 'pay'],
  ['starts before tomorrow', 'dig mow call pay bake'],
  ['has due date', 'dig bake'],
  ['due date is invalid', 'bake'],
  ['priority is above none', 'dig'],
  ['priority below none', 'bake'],
  ['tags include soil', 'sow dig'],
  ['tag regex matches /#soil$/', 'dig'],
  ['description regex matches /^DIG #soil$/gi', 'dig'],
  ['recurrence includes week on Sunday', 'mow'],
  ['heading includes later', 'mow'],
  ['is blocked', 'sow'],
  ['is blocking', 'dig'],
  ['exclude sub-items', 'dig mow call pay bake'],
  ['root regex matches /^\\/$/', 'call pay bake'],
  ['(done) OR \\\n  (has tags) AND NOT (has id)', 'sow pay bake'],
  ['NOT ( (done) OR (has tags) )', 'mow call'],
  ['"has id" XOR "has tags" AND "not done"', 'sow'],
  ['[description includes (x)] OR [is recurring]', 'mow'],
  ['preset this_folder', 'sow dig mow'],
  ['NOT ({{preset.this_file}})', 'call pay bake'],
  ['description includes {{query.file.property("crop")}}', 'sow'],
  ["{{query.file.property('lines')}}", 'dig'],
  ['sort by description', 'bake call dig mow pay sow'],
  ['sort by due\nlimit 3', 'bake dig sow'],
  ['sort by status reverse\nsort by priority reverse\nlimit 2', 'bake pay'],
  ['sort by tag 2\nlimit 2', 'sow dig'],
])('returns the expected tasks for %j', async (query, expected) => {
  expect(joinFirstWords((await createQueryRunner(GARDEN))(query))).toBe(expected);
});

test.each([
  ['has tags\ngroup by tags', '#seed: sow, #soil: dig, #soil/top: sow'],
  ['group by due\nlimit groups 1', 'Invalid due date: bake, 2031-03-04 Tuesday: dig, No due date: sow'],
  ['group by priority reverse\nlimit groups 1', 'Low priority: bake, Normal priority: sow, High priority: dig'],
  ['limit 3\ngroup by urgency', '15.26: dig, 1.95: mow, -1.05: sow'],
  ['group by status\nview columns by folder\nlimit groups 1', '/ > Done: pay, / > Todo: call, Garden/ > Todo: sow'],
])('returns the expected groups for %j', async (query, expected) => {
  const rows = (await createQueryRunner(GARDEN))(query);
  expect(rows.map((row) => `${row.group}: ${getFirstWord(row)}`).join(', ')).toBe(expected);
});

test.each([
  ['filter by function task.isDone', /"filter by function" is JavaScript/],
  ['(done) OR (filter by function true)', /"filter by function" is JavaScript/],
  ['group by function task.due', /"group by function" is JavaScript/],
  ['path includes {{query.file.path.toUpperCase()}}', /toUpperCase.*not supported/],
  ['path includes {{query.file.constructor}}', /not supported/],
  ['path includes {{query.file.property("__proto__")}}', /missing or is not text/],
  ['preset constructor', /unknown preset/],
  ['sort by colour', /colour.*status\.type/],
  ['due whenever', /no valid date/],
  ['due 2031-02-30', /no valid date/],
  ['due <% tp.date.now() %>', /Templater/],
  ['(done) OR [has id]', /Boolean/],
  ['(done) or (has id)', /not recognized/],
  ['(done))', /Boolean/],
  ['path regex matches /(/', /invalid regular expression/],
  [`${'('.repeat(300)}done${')'.repeat(300)}`, /nested/],
])('rejects %j with INVALID_ARGUMENT', async (query, expectedMessage) => {
  const queryRows = await createQueryRunner(GARDEN);
  expect(() => queryRows(query)).toThrow(
    expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringMatching(expectedMessage) }),
  );
});

test("applies the plugin's settings and the note's TQ_extra_instructions to every query", async () => {
  const queryRows = await createQueryRunner({
    ...createTasksPluginFiles({
      ...createCustomStatusSettings(['p', 'NON_TASK']),
      taskFormat: 'dataview',
      globalFilter: '#task',
      globalQuery: 'path does not include Old',
      useFilenameAsScheduledDate: true,
      presets: { open: 'not done', loop: 'preset loop' },
    }),
    'Day 20310305.md': '- [X] dig #task\n- [ ] sow #task [due:: 2031-03-06]\n- [p] cheap #task\n- [ ] plain',
    'Old.md': '---\nTQ_extra_instructions: ignore global query\n---\n- [ ] mow #task 📅 2031-03-06',
  });
  expect(joinFirstWords(queryRows('preset open'))).toBe('sow dig');
  expect(joinFirstWords(queryRows('scheduled today\nno tags'))).toBe('dig cheap');
  expect(joinFirstWords(queryRows('no happens date', 'Old.md'))).toBe('mow');
  expect(() => queryRows('preset loop')).toThrow(/references itself/);
  expect(() => queryRows('path includes {{query.file.path}}')).toThrow(/this_note/);
});

test('warns about text that the plugin ignores', async () => {
  const { getWarnings } = await createQueryRunner(GARDEN);
  expect(getWarnings('due by tomorrow')).toEqual([expect.stringMatching(/"by".*2031-03-06/)]);
  expect(getWarnings('due until next week')).toEqual([expect.stringMatching(/"until".*2031-03-10 to 2031-03-16/)]);
  expect(getWarnings('due 2031-01-01 to 2031-02-01')).toEqual([
    expect.stringMatching(/"to 2031-02-01".*as 2031-01-01\./),
  ]);
  expect(getWarnings('sort by due desc')).toEqual([expect.stringMatching(/"desc"/)]);
  expect(
    getWarnings('due in two weeks\ndue before next monday\ndue 2031-01-01 2031-02-01\nsort by due reverse'),
  ).toEqual([]);
});

test("excludes a hidden note's tasks from the rows and from dependencies", async () => {
  const queryRows = await createQueryRunner(
    { 'Secret/A.md': '- [ ] hide 🆔 a', 'B.md': '- [ ] show ⛔ a' },
    { VAULT_HIDE: 'Secret' },
  );
  expect(joinFirstWords(queryRows('is not blocked'))).toBe('show');
});

slowTest('enforces the timeout and the size limits', async () => {
  const queryRows = await createQueryRunner({
    ...createTasksPluginFiles({ presets: { a: 'preset b\n'.repeat(200), b: 'done\n'.repeat(200) } }),
    'A.md': `- [ ] ${'a'.repeat(60)}! #a #b #c #d #e #f #g #h`,
  });
  const matchErrorCode = (code) => expect.objectContaining({ code });
  const restoreLimit = shortenQueryTimeout();
  expect(() => queryRows('description regex matches /^(a+)+$/')).toThrow(matchErrorCode('TIMEOUT'));
  restoreLimit();
  expect(() => queryRows('preset a')).toThrow(matchErrorCode('TOO_LARGE'));
  expect(() => queryRows('group by tags\n'.repeat(9))).toThrow(
    expect.objectContaining({ code: expect.stringMatching(/TOO_LARGE|TIMEOUT/) }),
  );
});

test('returns rows or INVALID_ARGUMENT for arbitrary text, without timing out', async () => {
  const queryRows = await createQueryRunner(GARDEN);
  const prefixes = [
    '',
    '(',
    'NOT (',
    'due ',
    'happens in or after ',
    'sort by ',
    'group by ',
    'tags include ',
    'path regex matches /',
    'limit ',
    'preset ',
    'priority is ',
  ];
  const tokens = [
    ...'()[]{}"/\\*# \n\ud83d'.split(''),
    '{{',
    '}}',
    ') OR (',
    ' AND ',
    'NOT ',
    'done',
    'tag',
    ' reverse',
    'high',
    'query.file.path',
    'preset.this_file',
    '__proto__',
    '2031',
    '-02',
    '-30',
    '-W60',
    '-Q9',
    '99999999999',
    ' years ago',
    'in ',
    'next ',
    'week',
    'monday',
  ];
  const resultKinds = new Set();
  fc.assert(
    fc.property(fc.constantFrom(...prefixes), buildTextArbitrary(tokens, 6), (prefix, suffix) => {
      try {
        queryRows(prefix + suffix);
        resultKinds.add('rows');
      } catch (error) {
        if (!(error instanceof VaultError)) throw error;
        resultKinds.add(error.code);
      }
    }),
    seeded(1500),
  );
  expect([...resultKinds].sort()).toEqual(['INVALID_ARGUMENT', 'rows']);
});
