import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

function buildPluginFiles(settings) {
  return {
    '.obsidian/community-plugins.json': Object.keys(settings),
    ...Object.fromEntries(Object.entries(settings).map(([id, data]) => [`.obsidian/plugins/${id}/data.json`, data])),
  };
}

const buildWeeklySettings = (format) => ({ 'periodic-notes': { weekly: { enabled: true, format } } });
const MONDAY_SETTINGS = { calendar: { weekStart: 'monday' } };
const SUNDAY_ENTRY = { period: 'weekly', date: '2031-03-09', content: 'x' };

test.each([
  ['2031-W10.md', buildPluginFiles({ ...buildWeeklySettings(''), ...MONDAY_SETTINGS })],
  ['2031-W11.md', buildPluginFiles({ ...buildWeeklySettings(''), calendar: { weekStart: 'locale' } })],
  ['2031-W11.md', { ...buildPluginFiles(MONDAY_SETTINGS), ...buildPluginFiles(buildWeeklySettings('')) }],
  [
    '2031-W10.md',
    buildPluginFiles({ ...buildWeeklySettings(''), calendar: { weekStart: 'locale', localeOverride: 'en-gb' } }),
  ],
  ['2031-03-03.md', buildPluginFiles({ ...buildWeeklySettings('YYYY-MM-DD'), ...MONDAY_SETTINGS })],
  [
    '2031-03-08.md',
    { ...buildPluginFiles(buildWeeklySettings('YYYY-MM-DD')), '.obsidian/app.json': { weekStart: 'saturday' } },
  ],
  ['2031-W10.md', buildPluginFiles({ ...buildWeeklySettings('GGGG-[W]WW'), calendar: { weekStart: 'sunday' } })],
  ['2031-W11.md', buildPluginFiles({ calendar: { showWeeklyNote: true } })],
  [
    '2031-03-09.md',
    buildPluginFiles({ ...buildWeeklySettings('YYYY-MM-DD'), calendar: { weeklyNoteFolder: 'Weeks' } }),
  ],
])("a Sunday's entry goes to %s (%#)", async (path, files) => {
  expect(await makeVault(files).call('append_daily_note', SUNDAY_ENTRY)).toMatchObject({ path });
});

test('the week start setting preserves locale names, applies to daily notes, and does not leak to other vaults', async () => {
  const dailyNoteFiles = { '.obsidian/daily-notes.json': { format: 'ww/dddd' } };
  const entry = { date: '2031-03-09', content: 'x' };
  const germanVault = makeVault(
    { ...dailyNoteFiles, ...buildPluginFiles({ calendar: { weekStart: 'sunday' } }) },
    { VAULT_LOCALE: 'de' },
  );
  expect((await germanVault.call('append_daily_note', entry)).path).toBe('11/Sonntag.md');
  expect((await makeVault(dailyNoteFiles, { VAULT_LOCALE: 'de' }).call('append_daily_note', entry)).path).toBe(
    '10/Sonntag.md',
  );
});

test('the Calendar plugin alone configures weekly notes, and follows a move of their template', async () => {
  const calendar = {
    weekStart: 'monday',
    weeklyNoteFolder: 'Weeks/',
    weeklyNoteFormat: 'gggg [week] w',
    weeklyNoteTemplate: 'Week',
  };
  const vault = makeVault({ ...buildPluginFiles({ calendar }), 'Week.md': '{{monday:MM-DD}} to {{sunday:MM-DD}}\n' });
  await vault.call('append_daily_note', SUNDAY_ENTRY);
  expect(vault.read('Weeks/2031 week 10.md')).toMatch(/^03-03 to 03-09\n/);
  await vault.call('move_note', { path: 'Week', destination: 'Old week' });
  expect(JSON.parse(vault.read('.obsidian/plugins/calendar/data.json'))).toEqual({
    ...calendar,
    weeklyNoteTemplate: 'Old week',
  });
  expect(await makeVault(buildPluginFiles(MONDAY_SETTINGS)).error('append_daily_note', SUNDAY_ENTRY)).toMatch(
    /no weekly notes/,
  );
});

test('Periodic Notes expands month, quarter and year variables, and the core plugin does not', async () => {
  const template = '{{month}} {{month-1M:MMM}} {{quarter:MM-DD}} {{quarter+1q}} {{year:YYYY-MM}}\n';
  const vault = makeVault({
    ...buildPluginFiles({ 'periodic-notes': { monthly: { enabled: true, format: 'MMMM', template: 'Start' } } }),
    '.obsidian/daily-notes.json': { template: 'Start' },
    'Start.md': template,
  });
  await vault.call('append_daily_note', { period: 'monthly', date: '2031-05-31', content: 'x' });
  expect(vault.read('May.md')).toMatch(/^May Apr 04-01 2031-Q3 2031-01\n/);
  await vault.call('append_daily_note', { date: '2031-05-31', content: 'x' });
  expect(vault.read('2031-05-31.md')).toContain(template);
});
