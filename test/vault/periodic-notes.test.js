import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { limitCases, slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const configureCore = (settings) => ({ '.obsidian/daily-notes.json': settings });
const enablePlugins = (settings) => ({
  '.obsidian/community-plugins.json': Object.keys(settings),
  ...Object.fromEntries(Object.entries(settings).map(([id, data]) => [`.obsidian/plugins/${id}/data.json`, data])),
});
const buildNotes = (...names) => Object.fromEntries(names.map((name) => [`${name}.md`, 'old\n']));
const buildDays = (directory, ...days) => buildNotes(...days.map((day) => `${directory}/2031-03-0${day}`));
const buildJournal = (name, settings) => ({ [name]: { name, write: { type: 'day' }, folder: name, ...settings } });
const enableJournals = (journals, settings) => enablePlugins({ journals: { journals, ...settings } });

const ENTRY = { date: '2031-03-05', content: 'new' };
const appendEntry = async (vault, input) => (await vault.call('append_daily_note', { ...ENTRY, ...input })).path;

async function expectDailyNote(files, path) {
  const vault = makeVault({ ...files, [path]: files[path] ?? 'old\n' });
  expect((await vault.call('read_daily_note', { date: ENTRY.date })).path).toBe(path);
  expect(await vault.paths('read_notes', { paths: ['2031-03-05..2031-03-05'] })).toEqual([path]);
  expect(await appendEntry(vault)).toBe(path);
}

describe('languages', () => {
  test.each(
    limitCases(
      [
        ['YYYY-MM-DD dddd', '2031-03-05 Mittwoch', '2031-04-03 Donnerstag'],
        ['YYYY/MMMM/Do', '2031/Ma\u0308rz/5.', '2031/April/3.'],
        ['D MMMM YYYY, dddd', '5 марта 2031, среда', '3 апреля 2031, четверг'],
        ['YYYY年M月D日dddd', '2031年3月5日水曜日', '2031年4月3日木曜日'],
      ],
      1,
    ),
  )('with the format %s, %s is found, and a new day is %s', async (format, name, newName) => {
    const files = { ...configureCore({ folder: 'Days', format }), ...buildNotes(`Days/${name}`) };
    await expectDailyNote(files, `Days/${name}.md`);
    expect(await appendEntry(makeVault(files), { date: '2031-04-03' })).toBe(`Days/${newName}.md`);
  });

  slowTest("the latest notes' language applies to templates and weeks, and an older one is still found", async () => {
    const vault = makeVault({
      ...enablePlugins({ calendar: { showWeeklyNote: true } }),
      ...configureCore({ format: 'YYYY-MM-DD dddd', template: 'Day' }),
      ...buildNotes('2031-03-02 Sunday', '2031-03-03 Montag', '2031-03-04 Dienstag', '2031-03-05 Minutes'),
      'Day.md': '{{date:MMMM}}\n',
    });
    expect(vault.read(await appendEntry(vault))).toBe('März\nnew\n');
    expect(await appendEntry(vault, { date: '2031-03-02' })).toBe('2031-03-02 Sunday.md');
    expect(await appendEntry(vault, { date: '2031-03-09', period: 'weekly' })).toBe('2031-W10.md');
  });

  slowTest('a new name is refused while the names fit several languages, unless VAULT_LOCALE is set', async () => {
    const files = { ...configureCore({ format: 'D MMMM YYYY' }), ...buildNotes('5 mars 2031') };
    const input = { ...ENTRY, date: '2031-04-03' };
    expect(await makeVault(files).error('append_daily_note', input)).toMatch(/AMBIGUOUS.*avril.*april.*VAULT_LOCALE/);
    expect(await appendEntry(makeVault(files, { VAULT_LOCALE: 'fr' }), input)).toBe('3 avril 2031.md');
  });
});

describe('plugins', () => {
  const NAVIGATOR = {
    vaultProfile: 'home',
    vaultProfiles: [{ id: 'default' }, { id: 'home', periodicNotesFolder: 'Log' }],
  };
  const JOURNALS_V1 = { a: { type: 'calendar', name: 'A', rootFolder: 'Log', day: { enabled: true, folder: 'Days' } } };

  test.each(
    limitCases(
      [
        ['Log/2031/20310305.md', enablePlugins({ 'notebook-navigator': NAVIGATOR })],
        [
          '2031-03-05.md',
          enablePlugins({ 'notebook-navigator': { ...NAVIGATOR, calendarIntegrationMode: 'daily-notes' } }),
        ],
        [
          'Days/2031-03-05.md',
          { ...enablePlugins({ 'notebook-navigator': {} }), ...configureCore({ folder: 'Days' }) },
        ],
        ['Days/2031-03-05.md', { ...enablePlugins({ 'notebook-navigator': {} }), ...buildDays('Days', 1, 2, 3) }],
        [
          '2031/20310305.md',
          {
            ...enablePlugins({ 'notebook-navigator': {} }),
            ...configureCore({ folder: 'Days' }),
            ...buildNotes('Days/2029-01-01', '2031/20310301'),
          },
        ],
        ['Log/Days/2031-03-05.md', enableJournals(JOURNALS_V1)],
        [
          'B/2031-03-05.md',
          enableJournals({ ...buildJournal('A', { timeline: { start: '2032-01-01' } }), ...buildJournal('B') }),
        ],
        [
          '2031_March_5.md',
          { 'logseq/config.edn': '{:journals-directory "." :journal/file-name-format "yyyy_MMMM_d"}' },
        ],
      ],
      3,
    ),
  )('a new day is %s (%#)', async (path, files) => {
    expect(await appendEntry(makeVault(files))).toBe(path);
  });

  test('Journals fills its own variables and properties in a weekly note', async () => {
    const journal = buildJournal('Weeks', {
      write: { type: 'week' },
      folder: 'Weeks/{{date:YYYY}}',
      nameTemplate: '{{journal_name}} {{date:w}}',
      templates: ['Missing', 'Week.md'],
    });
    const vault = makeVault({
      ...enableJournals(journal, { calendar: { mode: 'custom', dow: 1, doy: 4 } }),
      'Week.md': '{{note_name}}: {{start_date:MM-DD}} {{end_date:MM-DD}} {{date+1m<endOf=month>:MM-DD}}\n',
    });
    await appendEntry(vault, { date: '2030-12-31', period: 'weekly' });
    expect(vault.read('Weeks/2031/Weeks 1.md')).toMatch(
      /^---\njournal: Weeks\njournal-date: 2030-12-30\n---\nWeeks 1: 12-30 01-05 02-28\n/,
    );
  });

  slowTest(
    'a note that Journals identifies by its properties is found, and a counter in a new name is refused',
    async () => {
      const properties = 'journal: Diary\njournal-date: 2031-03-05\n';
      const files = {
        ...enableJournals(buildJournal('Diary', { nameTemplate: 'Day {{index}}' })),
        'Trips/Coast.md': `---\n${properties}---\n`,
        'Trips/Lunch.md': `---\n${properties}journal-notelet: Meal\n---\n`,
      };
      await expectDailyNote(files, 'Trips/Coast.md');
      expect(await makeVault(files).error('append_daily_note', { ...ENTRY, date: '2031-03-06' })).toMatch(/counter/);
    },
  );

  test('two journals in use are refused, unless DAILY_NOTE_FOLDER chooses one', async () => {
    const files = enableJournals({ ...buildJournal('Home'), ...buildJournal('Work') });
    expect(await makeVault(files).error('append_daily_note', ENTRY)).toMatch(/AMBIGUOUS.*Home\/2031.*Work\/2031/);
    expect(await appendEntry(makeVault(files, { DAILY_NOTE_FOLDER: 'Work' }))).toBe('Work/2031-03-05.md');
  });
});

describe('directories', () => {
  const ROOT_SETTINGS = configureCore({ format: 'YYYY-MM-DD' });

  test.each(
    limitCases(
      [
        ['2031-03-05.md', buildDays('Clients/Acme', 4, 5)],
        ['Diary/2031-03-05.md', { ...buildDays('Diary', 1, 2, 3, 4), ...buildDays('Clients/Acme', 3, 4, 5) }],
        [
          'Diary/2031/03/2031-03-05.md',
          buildNotes('Diary/2030/12/2030-12-01', 'Diary/2031/01/2031-01-09', 'Diary/2031/02/2031-02-03'),
        ],
        ['2031-03-05.md', { ...ROOT_SETTINGS, ...buildNotes('2031-03-01'), ...buildDays('Clients/Acme', 5) }],
        ['Old/2031-03-05.md', { ...ROOT_SETTINGS, ...buildNotes('2031-04-01'), ...buildDays('Old', 3, 4, 5) }],
      ],
      2,
    ),
  )('where no setting names one, the day is %s (%#)', async (path, files) => {
    expect(await appendEntry(makeVault(files))).toBe(path);
  });

  test('a dated note that may be a filed day is refused with its path', async () => {
    const vault = makeVault({ ...ROOT_SETTINGS, ...buildDays('Other', 5) });
    expect(await vault.error('append_daily_note', ENTRY)).toMatch(/AMBIGUOUS.*Other\/2031-03-05/);
  });

  test('a tie is refused, and hidden daily notes do not redirect an entry', async () => {
    const files = { ...buildDays('Diary', 1, 2, 3), ...buildDays('Minutes', 1, 2, 3) };
    expect(await makeVault(files).error('append_daily_note', ENTRY)).toMatch(/AMBIGUOUS.*Diary.*Minutes/);
    const vault = makeVault({ ...files, ...buildDays('Diary', 4) }, { VAULT_HIDE: 'Diary' });
    expect(await vault.error('append_daily_note', ENTRY)).toMatch(/^(?!.*Diary).*NOT_ALLOWED/);
  });

  test('a range reads through a symlinked directory', async () => {
    const vault = makeVault({
      ...configureCore({ folder: 'Days' }),
      ...buildNotes('Old/2031-03-01', 'Old/a/2031-03-02'),
    });
    fs.symlinkSync('Old', vault.path('Days'));
    expect((await vault.call('read_notes', { paths: ['2031-03-01..2031-03-03'] })).total).toBe(2);
  });
});

describe('a template that moves its note', () => {
  const buildFiles = (code) => ({
    ...enablePlugins({ 'templater-obsidian': {} }),
    ...configureCore({ folder: 'Days', template: 'Day' }),
    'Day.md': `<%* const day = moment(tp.file.title); ${code} %>`,
    'Clients/2031-03-05.md': 'minutes\n',
  });

  test.each(
    limitCases(
      [
        ['02 Log/2031/5.3.31 Wed.md', 'await tp.file.move("02 Log/" + day.format("YYYY/D.M.YY ddd"))'],
        ['Days/2031-03-05 Frost.md', 'await tp.file.rename(tp.file.title + " " + (await tp.system.prompt("Title")))'],
      ],
      1,
    ),
  )('leads to %s', (path, code) => expectDailyNote(buildFiles(code), path));

  slowTest('is refused with the candidates if it cannot be run', async () => {
    const vault = makeVault({ ...buildFiles('await tp.file.move(app.x + tp.file.title)'), ...buildDays('Log', 5) });
    expect(await vault.error('append_daily_note', ENTRY)).toMatch(/AMBIGUOUS.*Clients\/2031.*Log\/2031/);
  });
});

describe('a day as a destination', () => {
  const FILES = {
    ...configureCore({ folder: 'Tage', format: 'YYYY-MM-DD dddd', template: 'Day' }),
    ...buildNotes('Tage/2031-03-04 Dienstag', 'Clients/2031-03-05'),
    'Day.md': '## Tasks\n\n## Weather\n',
    'Jobs.md': '- [ ] Sow\n',
  };

  test.each(
    limitCases(['2031-03-05', 'Tage/2031-03-05 Mittwoch.md', 'Tage/2031-03-05 Wednesday', '[[2031-03-05 Mittwoch]]']),
  )('embed_in %s creates the note from its template', async (destination) => {
    const vault = makeVault(FILES);
    await vault.call('save_attachment', { path: 'a.csv', content: 'a', embed_in: destination });
    expect(vault.read('Tage/2031-03-05 Mittwoch.md')).toMatch(/^## Tasks\s+## Weather\s+!\[\[a\.csv\]\]\n$/);
  });

  slowTest('a path chooses one of two journals, although the other has that day', async () => {
    const vault = makeVault({
      ...enableJournals({ ...buildJournal('Home'), ...buildJournal('Work') }),
      ...buildDays('Home', 5),
    });
    const input = { path: 'a.csv', content: 'a', embed_in: 'Work/2031-03-05' };
    expect((await vault.call('save_attachment', input)).embeddedIn).toBe('Work/2031-03-05.md');
  });

  slowTest('a template that asks is refused with the tool that takes answers', async () => {
    const vault = makeVault({
      ...FILES,
      ...enablePlugins({ 'templater-obsidian': {} }),
      'Day.md': '<% tp.system.prompt("Mood") %>',
    });
    const input = { path: 'a.csv', content: 'a', embed_in: 'tomorrow' };
    expect(await vault.error('save_attachment', input)).toMatch(/INVALID_ARGUMENT.*obsidian_append_daily_note/);
  });

  test('a move creates the note, and a dated name in another directory is no day', async () => {
    const vault = makeVault(FILES);
    const input = { path: 'Jobs', section: 'Sow', line: 1, to_heading: 'Tasks', leave: 'copy' };
    await vault.call('move_section', { ...input, destination: 'Tage/2031-03-06 Donnerstag' });
    expect(vault.read('Tage/2031-03-06 Donnerstag.md')).toMatch(/^## Tasks\s+- \[ \] Sow\s+## Weather\n$/);
    expect((await vault.call('move_section', { ...input, destination: 'Inbox/2031-03-06' })).path).toBe(
      'Inbox/2031-03-06.md',
    );
  });
});
