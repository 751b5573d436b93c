import { expect, onTestFinished, test, vi } from 'vitest';
import { makeVault } from '../support/vault.js';

function mockSystemDate() {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2031, 2, 2, 9, 30), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

test.each([
  ['Idea', 'Inbox/Idea.md'],
  ['Inbox/Idea.md', 'Inbox/Idea.md'],
  ['Work\\Idea', 'Inbox/Work/Idea.md'],
])('%j is created as %j, and only once', async (path, expectedPath) => {
  const vault = makeVault({});
  await vault.call('create_inbox_note', { path, content: 'Text', frontmatter: { title: 'a: b\n---', zip: '01234' } });
  expect(await vault.error('create_inbox_note', { path, content: 'Again' })).toMatch(/ALREADY_EXISTS/);
  expect(vault.files()).toEqual({ [expectedPath]: '---\ntitle: "a: b\\n---"\nzip: "01234"\n---\nText' });
});

test('append_inbox_note creates the note and ignores a note of the same name outside the Inbox', async () => {
  const vault = makeVault({ 'Idea.md': 'mine' });
  for (const content of ['one', 'two']) await vault.call('append_inbox_note', { path: 'Idea', content });
  expect(vault.files()).toEqual({ 'Idea.md': 'mine', 'Inbox/Idea.md': 'one\ntwo\n' });
});

test('template variables are expanded, and Templater code is not run', async () => {
  mockSystemDate();
  const vault = makeVault({
    '.obsidian/templates.json': { folder: 'Forms' },
    'Forms/Book.md': '---\ncreated: {{date}}\ntitle: {{title}}\n---\n<% tp.file.title %> {{time}}\n',
  });
  await vault.call('create_inbox_note', { path: '1984', template: 'book', content: 'Good.' });
  expect(vault.read('Inbox/1984.md')).toBe(
    '---\ncreated: 2031-03-02\ntitle: "1984"\n---\n<% tp.file.title %> 09:30\nGood.\n',
  );
  expect(await vault.error('create_inbox_note', { path: 'X', template: 'Film' })).toMatch(/FILE_NOT_FOUND.*"Book"/);
});

test("a template's empty lists are populated in Obsidian's style", async () => {
  const vault = makeVault({
    '.obsidian/templates.json': { folder: 'Forms' },
    'Forms/Book.md': '---\nauthor: [] # who\ngenre: []\ntags: [a]\n---\n',
  });
  const frontmatter = { author: ['[[Austen]]'], genre: [], tags: ['a', 'b'] };
  await vault.call('create_inbox_note', { path: 'Emma', template: 'Book', frontmatter });
  expect(vault.read('Inbox/Emma.md')).toBe('---\nauthor: # who\n  - "[[Austen]]"\ngenre: []\ntags: [a, b]\n---\n');
});

test("a daily note uses the vault's directory, format and template", async () => {
  mockSystemDate();
  const vault = makeVault(
    {
      '.obsidian/daily-notes.json': { folder: '/Log/', format: 'YYYY/MMMM/Do', template: 'Day' },
      'Day.md': '# {{date:dddd}}\n## Done\n\n## Later\n',
    },
    { VAULT_LOCALE: 'de' },
  );
  expect(await vault.error('read_daily_note', { date: 'tomorrow' })).toMatch(/FILE_NOT_FOUND.*Log\/2031\/März\/3..md/);
  await vault.call('append_daily_note', { date: 'tomorrow', heading: 'Done', content: '- dug' });
  await vault.call('append_daily_note', { date: '2031-03-03', heading: 'Weather', content: 'Rain' });
  expect(vault.read('Log/2031/März/3..md')).toBe('# Montag\n## Done\n- dug\n\n## Later\n## Weather\nRain\n');
});

test.each([
  ['gggg-[W]ww', 'Weeks/2027-W01.md'],
  ['GGGG-[W]WW', 'Weeks/2026-W52.md'],
])('the weekly format %s produces the path %s', async (format, path) => {
  const vault = makeVault({
    '.obsidian/community-plugins.json': ['periodic-notes'],
    '.obsidian/plugins/periodic-notes/data.json': { weekly: { enabled: true, folder: 'Weeks', format } },
  });
  expect(await vault.call('append_daily_note', { date: '2026-12-27', period: 'weekly', content: 'x' })).toMatchObject({
    path,
  });
  expect(await vault.error('append_daily_note', { period: 'yearly', content: 'x' })).toMatch(/no yearly notes/);
});

test.each([
  ['{"folder": ', {}, /IO.*daily-notes.json/],
  ['{"folder": "../out"}', {}, /PATH_OUTSIDE_VAULT/],
  ['{"folder": ".git/hooks"}', {}, /NOT_ALLOWED/],
  ['{"template": "Gone"}', {}, /FILE_NOT_FOUND/],
  ['{}', { date: '2031-02-30' }, /INVALID_ARGUMENT/],
])('rejects a daily note with the settings %s and the input %j', async (settings, input, error) => {
  const files = { '.obsidian/daily-notes.json': settings };
  const vault = makeVault(files);
  expect(await vault.error('append_daily_note', { content: 'x', ...input })).toMatch(error);
  expect(vault.files()).toEqual(files);
});

test('a capture has a portable name, properties, and a sidecar of format 1', async () => {
  mockSystemDate();
  const vault = makeVault({});
  const capture = { title: 'Why: a/b?', content: '---\nText', type: 'idea', tags: ['jam'], data: { jars: 3 } };
  const { path, sidecar } = await vault.call('capture_inbox', capture);
  expect([path, sidecar]).toEqual(['Inbox/2031-03-02 Why a b.md', 'Inbox/2031-03-02 Why a b.json']);
  expect(vault.read(path)).toMatch(
    /^---\ntitle: "Why: a\/b\?"\ntype: idea\ncreated: 2031-03-02T09:30:\d\d\ntags:\n {2}- jam\n---\n---\nText\n$/,
  );
  expect(JSON.parse(vault.read(sidecar))).toEqual({ version: 1, created: expect.any(String), ...capture });
});

test('a code fence in the content does not close the embedded JSON block', async () => {
  const vault = makeVault({}, { CAPTURE_EMBED_RAW_JSON: 'true', CAPTURE_WRITE_JSON_SIDECAR: 'false' });
  const { path, sidecar } = await vault.call('capture_inbox', { title: 'Code', content: '```\nopen' });
  expect(sidecar).toBeUndefined();
  expect(JSON.parse(/open\n```\n\n````json\n([^]*)````\n$/.exec(vault.read(path))[1]).content).toBe('```\nopen');
});

test.each([
  ['suffix', ['Inbox/@ 2.json', 'Inbox/@ 2.md', 'Inbox/@.json', 'Inbox/@.md']],
  ['overwrite', ['.trash/@.json', '.trash/@.md', 'Inbox/@.json', 'Inbox/@.md']],
  ['error', ['Inbox/@.json', 'Inbox/@.md']],
])('a name collision with CAPTURE_COLLISION_BEHAVIOR=%s preserves the first capture', async (behaviour, names) => {
  mockSystemDate();
  const vault = makeVault({}, { CAPTURE_COLLISION_BEHAVIOR: behaviour });
  await vault.call('capture_inbox', { title: 'Jam', content: 'first' });
  const secondResponse = await vault.error('capture_inbox', { title: 'Jam', content: 'second' });
  expect(secondResponse).toMatch(behaviour === 'error' ? /ALREADY_EXISTS/ : /^no error/);
  expect(Object.keys(vault.files()).sort()).toEqual(names.map((name) => name.replace('@', '2031-03-02 Jam')));
  expect(Object.values(vault.files()).join()).toContain('\nfirst\n');
});

test('a base or canvas can be created and edited, unless the result does not parse', async () => {
  const vault = makeVault({});
  await vault.call('create_inbox_note', { path: 'Map.canvas', content: '{"nodes":[]}' });
  const edit = { path: 'Map.canvas', mode: 'replace_text', old_text: '[]' };
  expect(await vault.error('update_note', { ...edit, content: '[' })).toMatch(/INVALID_ARGUMENT.*JSON/);
  expect(await vault.error('update_note', { path: 'Map.canvas', mode: 'append', content: 'x' })).toMatch(/NOT_A_NOTE/);
  expect(await vault.error('create_inbox_note', { path: 'A.base', content: 'a: [' })).toMatch(/INVALID_ARGUMENT.*YAML/);
  await vault.call('update_note', { ...edit, content: '[{"type":"text","text":"x"}]' });
  expect(vault.files()).toEqual({ 'Inbox/Map.canvas': '{"nodes":[{"type":"text","text":"x"}]}' });
});

test.each([
  ['People/Ann', /"Inbox\/People\/Ann.md" is in the Inbox, not in the directory "People".*obsidian_move_note/],
  ['people\\Old\\Ann', /not in the directory "People"/],
  ['books.csv', /"Inbox\/books.csv.md" is a Markdown note.*obsidian_save_attachment/],
  ...['Inbox/People/Ann', 'Places/Rome', 'Private/Ann', 'People', 'Node.js'].map((path) => [path, /^undefined$/]),
])('the new note %j gets the warning %s', async (path, warning) => {
  const vault = makeVault({ 'People/Bo.md': 'b', 'Private/Cy.md': 'c', 'Inbox/': '' }, { VAULT_HIDE: 'Private' });
  for (const tool of ['create_inbox_note', 'append_inbox_note'])
    expect(String((await vault.call(tool, { path, content: 'x', dry_run: true })).warnings)).toMatch(warning);
});
