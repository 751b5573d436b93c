import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { selectBySize } from '../support/size.js';
import { makeVault, writeFiles } from '../support/vault.js';

const BOOKMARKS = '.obsidian/bookmarks.json';
const DAILY = '.obsidian/daily-notes.json';
const TYPES = '.obsidian/types.json';
const TEMPLATER = 'plugins/templater-obsidian/data.json';
const TASKS = 'plugins/obsidian-tasks-plugin/data.json';
const NOTES = { 'Days/2031-03-04.md': 'Rain\n', 'Days/Forms/Day.md': '## Log\n' };

/** Returns the files that give the settings file `name` the content `settings`, with its plugin enabled. */
function configure(name, settings) {
  return { [`.obsidian/${name}`]: settings, '.obsidian/community-plugins.json': name.split('/').slice(1, 2) };
}

function buildBookmarks(...paths) {
  return { items: paths.map((filePath) => ({ type: 'file', path: filePath })) };
}

function readJson(vault, name) {
  return JSON.parse(vault.read(name));
}

function movePath(vault, source, destination, extraInput = {}) {
  return vault.call('move_note', { path: source, destination, ...extraInput });
}

describe('a directory rename', () => {
  const buildPeriod = (templateKey) => (name) => ({ enabled: true, folder: name, [templateKey]: `${name}/Forms/Day` });
  const cases = [
    ['daily-notes.json', (name) => ({ folder: `/${name}/`, template: `${name}/Forms/Day`, other: 'Days' })],
    ['zk-prefixer.json', (name) => ({ folder: '', format: name === 'Days' ? '[Days]/YYYY/MM' : `[${name}]/YYYY/MM` })],
    ['templates.json', (name) => ({ folder: `${name}/Forms` })],
    ['note-composer.json', (name) => ({ template: `${name}/Forms/Day.md` })],
    [
      'app.json',
      (name) => ({
        newFileFolderPath: name,
        attachmentFolderPath: './Days',
        userIgnoreFilters: [`${name}/`, 'Days2/'],
      }),
    ],
    [
      'bookmarks.json',
      (name) => ({ items: [{ type: 'group', title: 'Days', items: [{ type: 'folder', path: name }] }] }),
    ],
    ['bookmarks.json', (name) => ({ items: [{ type: 'search', query: `path:${name}/ Days` }] })],
    ['plugins/periodic-notes/data.json', (name) => ({ weekly: buildPeriod('template')(name) })],
    [
      'plugins/periodic-notes/data.json',
      (name) => ({ calendarSets: [{ id: 'Days', day: buildPeriod('templatePath')(name) }] }),
    ],
    ['plugins/calendar/data.json', (name) => ({ weeklyNoteFolder: name, weeklyNoteTemplate: `${name}/Forms/Day` })],
    [
      'plugins/notebook-navigator/data.json',
      (name) => ({
        vaultProfiles: [{ periodicNotesFolder: name }],
        calendarCustomFileTemplate: `${name}/Forms/Day.md`,
        calendarCustomWeekTemplate: null,
      }),
    ],
    [
      'plugins/journals/data.json',
      (name) => ({ journals: { Days: { folder: `${name}/{{date:YYYY}}`, templates: [`${name}/Forms/Day.md`] } } }),
    ],
    ['plugins/journals/data.json', (name) => ({ journals: { Days: { rootFolder: name, day: { folder: 'Days' } } } })],
    ['plugins/folder-notes/data.json', (name) => ({ excludeFolders: [{ path: name }] })],
    [
      TASKS,
      (name) => ({ globalQuery: `folder does not include ${name}/`, presets: { recent: `path includes ${name}/` } }),
    ],
    [
      TEMPLATER,
      (name) => ({
        templates_folder: `${name}/Forms`,
        user_scripts_folder: `${name}/Scripts`,
        folder_templates: [
          { folder: '/', template: `${name}/Forms/Day.md` },
          { folder: name, template: '' },
        ],
        file_templates: [{ regex: `^${name}/\\d+`, template: `${name}/Forms/Day.md` }],
        ignore_folders_on_creation: [{ folder: name }],
        enabled_templates_hotkeys: [`${name}/Forms/Day.md`, { template: `${name}/Forms/Day.md` }],
      }),
    ],
  ];

  test.each(selectBySize([cases[0], cases.at(-1)], cases))(
    'repairs %s, and its undo restores it',
    async (name, buildSettings) => {
      const vault = makeVault({ ...NOTES, ...configure(name, buildSettings('Days')) });
      const originalFiles = vault.files();
      const { changeId, warnings, settingsUpdated } = await movePath(vault, 'Days', 'Journal');
      expect(readJson(vault, `.obsidian/${name}`)).toEqual(buildSettings('Journal'));
      expect([warnings ?? [], settingsUpdated]).toEqual([[], [`.obsidian/${name}`]]);
      await vault.call('undo', { change_id: changeId });
      expect(vault.files()).toEqual(originalFiles);
    },
  );

  test('changes no other byte, in a renamed configuration directory too', async () => {
    const buildText = (name) => `\uFEFF{\r\n\t"n": 1.0,\n\t"folder" :  "${name}", "s": "\\u0041"\r\n}`;
    const name = '.obsidian-pc/daily-notes.json';
    const vault = makeVault({ ...NOTES, '.obsidian-pc/app.json': {}, [name]: buildText('d\\u0061ys') });
    const { changeId } = await movePath(vault, 'Days', 'Journal');
    expect(vault.read(name)).toBe(buildText('Journal'));
    await vault.call('undo', { change_id: changeId });
    expect(vault.read(name)).toBe(buildText('d\\u0061ys'));
  });

  test('is seen by a later step of its batch', async () => {
    const vault = makeVault({ ...NOTES, [DAILY]: { folder: 'Days' } });
    const steps = [
      { tool: 'move_note', arguments: { path: 'Days', destination: 'Journal' } },
      { tool: 'append_daily_note', arguments: { date: '2031-03-04', content: 'Wind' } },
    ];
    await vault.call('batch', { steps });
    expect(vault.read('Journal/2031-03-04.md')).toMatch(/Rain\s+Wind/);
    expect(fs.existsSync(vault.path('Days'))).toBe(false);
  });

  test.each([
    [['Mail'], ['Mail', 'Post/']],
    [['/^mail\\//'], ['/^mail\\//', 'Post/']],
    [['/^mail|^post/'], ['/^mail|^post/']],
  ])('keeps the same files excluded by %j', async (filters, expectedFilters) => {
    const files = { 'Mail/A.md': 'oak', 'Mailbox/B.md': 'oak', 'Poster.md': 'oak' };
    const vault = makeVault({ ...files, '.obsidian/app.json': { userIgnoreFilters: filters } });
    const pathsBefore = await vault.paths('search', { query: 'oak' });
    await movePath(vault, 'Mail', 'Post');
    expect(readJson(vault, '.obsidian/app.json').userIgnoreFilters).toEqual(expectedFilters);
    expect(await vault.paths('search', { query: 'oak' })).toEqual(pathsBefore);
  });

  test("keeps Templater's ignored prefix for the other directories that it covers", async () => {
    const settings = { ignore_folders_on_creation: [{ folder: 'Mail' }] };
    const vault = makeVault({ 'Mail/A.md': 'a', 'Mailbox/B.md': 'b', ...configure(TEMPLATER, settings) });
    await movePath(vault, 'Mail', 'Post');
    expect(readJson(vault, `.obsidian/${TEMPLATER}`).ignore_folders_on_creation).toEqual([
      { folder: 'Mail' },
      { folder: 'Post' },
    ]);
  });
});

test('a template that a setting names without its directory follows a rename', async () => {
  const vault = makeVault({ ...NOTES, [DAILY]: { template: 'Day' } });
  await movePath(vault, 'Days/Forms/Day.md', 'Days/Forms/Morning.md');
  expect(readJson(vault, DAILY)).toEqual({ template: 'Days/Forms/Morning' });
});

test("a note that only has the name of Templater's missing startup template does not become it", async () => {
  const vault = makeVault({ 'Inbox/Start.md': 'a', ...configure(TEMPLATER, { startup_templates: ['Start.md'] }) });
  expect((await movePath(vault, 'Inbox/Start.md', 'Inbox/Run.md')).settingsUpdated).toBeUndefined();
});

test('a merge moves a bookmark, but does not make its destination a template', async () => {
  const settingsFiles = { [DAILY]: { template: 'Form' }, [BOOKMARKS]: buildBookmarks('Form.md') };
  const vault = makeVault({ 'Form.md': 'a\n', 'Oak.md': 'b\n', ...settingsFiles });
  const { warnings } = await vault.call('merge_notes', { path: 'Form', into: 'Oak' });
  expect([readJson(vault, DAILY), readJson(vault, BOOKMARKS)]).toEqual([
    { template: 'Form' },
    buildBookmarks('Oak.md'),
  ]);
  expect(warnings.join()).toMatch(/"Form.md" was deleted/);
});

test('a bookmark follows its renamed heading', async () => {
  const buildItems = (heading) => ({ items: [{ type: 'file', path: 'Oak.md', subpath: `#${heading}` }] });
  const vault = makeVault({ 'Oak.md': '# Bark\n\nRough\n', [BOOKMARKS]: buildItems('Bark') });
  await vault.call('update_note', { path: 'Oak', mode: 'replace_text', old_text: 'Bark', content: 'Bark: outer' });
  expect(readJson(vault, BOOKMARKS)).toEqual(buildItems('Bark outer'));
});

test("a tag rename repairs Tasks' global filter", async () => {
  const vault = makeVault({ 'Jobs.md': '- [ ] #task dig\n', ...configure(TASKS, { globalFilter: '#task' }) });
  await vault.call('rename_tag', { tag: 'task', new_tag: 'todo' });
  expect((await vault.call('run_query', { language: 'tasks', query: 'not done' })).total).toBe(1);
});

test.each([
  [{}, { due: 'date' }, { by: 'date' }],
  [{ folder: 'A' }, { due: 'date' }, { due: 'date', by: 'date' }],
  [{}, { due: 'date', By: 'text' }, { due: 'date', By: 'text' }],
])('a property rename with %j turns the types %j into %j', async (input, types, expectedTypes) => {
  const note = '---\ndue: 2031-03-04\n---\n';
  const vault = makeVault({ 'A/Oak.md': note, 'Elm.md': note, [TYPES]: { types } });
  const { changeId } = await vault.call('rename_property', { property: 'due', new_name: 'by', ...input });
  expect(readJson(vault, TYPES).types).toEqual(expectedTypes);
  vault.write({ [TYPES]: JSON.stringify({ types: { ...expectedTypes, age: 'number' } }, null, 2) });
  const undo = await vault.call('undo', { change_id: changeId });
  expect(vault.read(TYPES)).toBe(JSON.stringify({ types: { ...types, age: 'number' } }, null, 2));
  vault.write({ [TYPES]: { types: { size: 'number', ...types, age: 'number' } } });
  await vault.call('undo', { change_id: undo.changeId });
  expect(readJson(vault, TYPES).types).toEqual({ ...expectedTypes, size: 'number', age: 'number' });
});

describe('an undo after Obsidian has rewritten the file', () => {
  const files = { 'Oak.md': 'a', 'Elm.md': 'b', [BOOKMARKS]: buildBookmarks('Oak.md') };

  test.each([false, true])('reverts only the repaired value, with keep_later %s', async (keepsLater) => {
    const vault = makeVault(files);
    const { changeId } = await movePath(vault, 'Oak.md', 'Ash.md');
    const buildItems = (name) => ({
      items: [...buildBookmarks('Elm.md').items, { type: 'group', ...buildBookmarks(name) }],
    });
    vault.write({ [BOOKMARKS]: buildItems('Ash.md') });
    await vault.call('undo', { change_id: changeId, keep_later: keepsLater });
    expect(readJson(vault, BOOKMARKS)).toEqual(buildItems('Oak.md'));
  });

  test('keeps the bookmark of a file that cannot move back', async () => {
    const vault = makeVault({ ...files, [BOOKMARKS]: buildBookmarks('Oak.md', 'Elm.md') });
    const steps = [
      ['Oak.md', 'Ash.md'],
      ['Elm.md', 'Yew.md'],
    ].map(([source, destination]) => ({ tool: 'move_note', arguments: { path: source, destination } }));
    const { changeId } = await vault.call('batch', { steps });
    vault.write({ 'Oak.md': 'another' });
    await vault.call('undo', { change_id: changeId, keep_later: true });
    expect(readJson(vault, BOOKMARKS)).toEqual(buildBookmarks('Ash.md', 'Elm.md'));
  });
});

describe('a setting that cannot be repaired', () => {
  test('refuses the rename if it is in a symlinked directory, unless it is a bookmark', async () => {
    const vault = makeVault({ ...NOTES, 'Oak.md': 'a' });
    const sharedDirectory = path.join(vault.scratch, 'shared');
    writeFiles(sharedDirectory, { 'daily-notes.json': { folder: 'Days' }, 'bookmarks.json': buildBookmarks('Oak.md') });
    fs.symlinkSync(sharedDirectory, vault.path('.obsidian'));
    expect(await vault.error('move_note', { path: 'Days', destination: 'Journal' })).toMatch(
      /NOT_ALLOWED.*daily-notes.json.*symlink/,
    );
    expect((await movePath(vault, 'Oak.md', 'Ash.md')).warnings.join()).toMatch(/bookmarks.json.*symlink/);
    expect(readJson(vault, BOOKMARKS)).toEqual(buildBookmarks('Oak.md'));
  });

  test.each([
    ['DAILY_NOTE_FOLDER', {}, { DAILY_NOTE_FOLDER: 'Days' }],
    ['INBOX_FOLDER', {}, { INBOX_FOLDER: 'Days/Forms' }],
  ])('refuses the rename if it is %s', async (name, files, settings) => {
    const vault = makeVault({ ...NOTES, ...files }, settings);
    expect(await vault.error('move_note', { path: 'Days', destination: 'Journal' })).toMatch(
      new RegExp(`NOT_ALLOWED.*${name}`),
    );
  });

  test("refuses to move the directory of today's note, but not that of an earlier year", async () => {
    const year = new Date().getFullYear();
    const files = { [`Days/${year}/A.md`]: 'a', 'Days/2001/B.md': 'b' };
    const vault = makeVault({ ...files, [DAILY]: { folder: 'Days', format: 'YYYY/YYYY-MM-DD' } });
    expect(await vault.error('move_note', { path: `Days/${year}`, destination: 'Now' })).toMatch(
      /NOT_ALLOWED.*date format/,
    );
    expect((await movePath(vault, 'Days/2001', 'Old')).path).toBe('Old');
  });

  test('is left as it is, with a warning, if its file is not valid JSON', async () => {
    const vault = makeVault({ ...NOTES, [DAILY]: '{"folder":"Days",' });
    expect((await movePath(vault, 'Days', 'Journal')).warnings.join()).toMatch(/daily-notes.json" is not valid JSON/);
    expect(vault.read(DAILY)).toBe('{"folder":"Days",');
  });
});

test('no preview, read or restore discloses a settings file', async () => {
  const vault = makeVault({ ...NOTES, [DAILY]: { folder: 'Days', key: 'SECRET' } });
  const { diff } = await movePath(vault, 'Days', 'Journal', { dry_run: true });
  expect(diff).toContain(DAILY);
  expect(diff).not.toContain('SECRET');
  const { changeId } = await movePath(vault, 'Days', 'Journal');
  for (const name of [DAILY, 'daily-notes.json', 'daily-notes']) {
    for (const tool of ['read_note', 'restore'])
      expect(await vault.error(tool, { path: name, before_change: changeId })).toMatch(/^error\[(?!.*SECRET)/);
  }
  expect((await vault.call('history', { path: 'daily-notes.json' })).total).toBe(0);
  expect((await vault.call('undo', { change_id: changeId, dry_run: true })).diff).not.toContain('SECRET');
});

test('a note with code cannot enter the template directory under its new name', async () => {
  const files = { 'Forms/Day.md': '<% tp.date.now() %>', 'Clip.md': '<%* run() %>' };
  const vault = makeVault({ ...files, ...configure(TEMPLATER, { templates_folder: 'Forms' }) });
  const steps = [
    ['Forms', 'Templates'],
    ['Clip.md', 'Templates/'],
  ].map(([source, destination]) => ({ tool: 'move_note', arguments: { path: source, destination } }));
  expect(await vault.error('batch', { steps })).toMatch(/NOT_ALLOWED.*Clip/);
  const { changeId } = await movePath(vault, 'Forms', 'Templates');
  expect((await vault.call('undo', { change_id: changeId })).path).toBe('Forms');
});
