import fs from 'node:fs';
import { expect, test } from 'vitest';
import { formatLocalDate } from '../../lib/core/dates.ts';
import { makeVault } from '../support/vault.js';

const buildFiles = (count, buildEntry) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => buildEntry(index)));

test('the overview reports vault conventions and omits hidden files', async () => {
  const today = formatLocalDate(new Date());
  const bookmarks = ['Books/Emma.md', 'Private/Plan.md', 'Gone.md'].map((path) => ({ type: 'file', path }));
  const vault = makeVault(
    {
      'Books/Emma.md': '---\nrating: 5\n---\n#read',
      'Books/Old/Ulysses.md': '---\nrating: 3\n---\n',
      'Private/Plan.md': '---\nsurprise: 1\n---\n#surprise',
      'Forms/Book.md': '',
      [`Days/filed/${today}.md`]: 'rain',
      'inbox/': '',
      '.obsidian/templates.json': { folder: 'Forms' },
      '.obsidian/daily-notes.json': { folder: 'Days' },
      '.obsidian/community-plugins.json': ['dataview', 'paste-url'],
      '.obsidian/bookmarks.json': { items: [{ type: 'group', items: bookmarks }] },
    },
    { VAULT_HIDE: 'Private' },
  );
  fs.utimesSync(vault.path('Books/Emma.md'), 1, 1);
  const overview = await vault.call('overview');
  expect(overview).toMatchObject({
    notes: 4,
    today,
    inbox: 'inbox',
    daily: { path: `Days/filed/${today}.md`, exists: true },
    plugins: ['dataview'],
    bookmarks: ['Books/Emma.md'],
    templates: ['Book'],
    tags: [{ tag: 'read', count: 1, notes: 1 }],
    properties: [{ property: 'rating', type: 'number', notes: 2 }],
  });
  expect(overview.folders[0]).toEqual({ path: 'Books', notes: 2 });
  expect(JSON.stringify(overview)).not.toMatch(/Private|surprise/);
  expect(await vault.call('overview', { folder: 'Books' })).toMatchObject({
    notes: 2,
    folders: [{ path: 'Books/Old', notes: 1 }],
    examples: ['Books/Old/Ulysses.md', 'Books/Emma.md'],
  });
});

test('the overview truncates long lists and rules, and reports the omitted counts', async () => {
  const longName = 'x'.repeat(150);
  const { rules, ...rest } = await makeVault({
    ...buildFiles(60, (index) => [
      `Forms/${index}${longName}/N.md`,
      `---\np${index}${longName}: 1\n---\n#t${index}${longName}`,
    ]),
    '.obsidian/templates.json': { folder: 'Forms' },
    'AGENTS.md': 'Be brief. '.repeat(1000),
  }).call('overview');
  expect(JSON.stringify(rest).length).toBeLessThanOrEqual(6000);
  for (const list of ['tags', 'properties', 'templates']) {
    expect(rest[list].length).toBeGreaterThan(3);
    expect(rest[list].length + rest.omitted[list]).toBe(60);
  }
  expect([rules.content.length, rules.truncated]).toEqual([8000, true]);
});

test('a corrupt settings file removes only its own section of the overview', async () => {
  const overview = await makeVault({ 'A.md': '#oak', '.obsidian/daily-notes.json': '{' }).call('overview');
  expect(overview).toMatchObject({ notes: 1, warnings: [expect.stringContaining('daily-notes.json')] });
  expect(overview.daily).toBeUndefined();
});

const RULES = { 'AGENTS.md': 'a', 'CLAUDE.md': 'c', 'Meta/House.md': 'h', 'Oak.md': 'o' };

test.each([
  [{}, 'AGENTS.md', undefined],
  [{ VAULT_HIDE: 'AGENTS.md' }, 'CLAUDE.md', undefined],
  [{ VAULT_RULES: 'Meta/House' }, 'Meta/House.md', undefined],
  [{ VAULT_RULES: 'Meta/House', VAULT_HIDE: 'Meta' }, 'AGENTS.md', [expect.stringContaining('VAULT_RULES')]],
])('with %j the rules are %s', async (settings, path, warnings) => {
  const overview = await makeVault(RULES, settings).call('overview');
  expect([overview.rules, overview.warnings]).toEqual([{ path, content: RULES[path] }, warnings]);
});

test.each([
  ['update_note', { path: 'AGENTS', mode: 'append', content: 'x' }, {}, true],
  ['delete_note', { path: 'AGENTS.md' }, {}, true],
  ['move_note', { path: 'AGENTS.md', destination: 'Old.md' }, {}, true],
  ['move_note', { path: 'Oak.md', destination: 'New.md' }, { VAULT_RULES: 'New.md' }, true],
  ['move_note', { path: 'Meta', destination: 'Other' }, { VAULT_RULES: 'Meta/House.md' }, true],
  ['update_note', { path: 'CLAUDE', mode: 'append', content: 'x' }, {}, false],
  ['delete_note', { path: 'CLAUDE.md' }, {}, false],
])('%s of %j, with %j, warns of changed rules: %s', async (tool, input, settings, expectsWarning) => {
  const { warnings = [] } = await makeVault(RULES, { ...settings, VAULT_WRITABLE: '.,AGENTS,New,Meta/House' }).call(
    tool,
    input,
  );
  expect(warnings.some((warning) => warning.includes("owner's rules"))).toBe(expectsWarning);
});

test('reads rules through a symlink and warns about a write to its target', async () => {
  const vault = makeVault({ 'Meta/House.md': 'h' }, { VAULT_WRITABLE: 'Meta/House' });
  fs.symlinkSync('Meta/House.md', vault.path('CLAUDE.md'));
  expect((await vault.call('overview')).rules).toEqual({ path: 'Meta/House.md', content: 'h' });
  const { warnings } = await vault.call('update_note', { path: 'House', mode: 'append', content: 'x' });
  expect(warnings).toEqual([expect.stringContaining('Meta/House.md'), expect.stringContaining("owner's rules")]);
});

const LOGSEQ = {
  'logseq/config.edn': '{;; :journals-directory "example"\n}',
  'logseq/bak/pages/Oak/old.md': '---\nkind: tree\n---\n- kiln #clay [[Oak]]\n',
  'pages/Oak.md': '---\nkind: tree\n---\n- kiln #clay\n',
};

test('search, rename and replace skip Logseq backups', async () => {
  const vault = makeVault(LOGSEQ);
  const backup = 'logseq/bak/pages/Oak/old.md';
  expect(await vault.paths('search', { query: 'kiln' })).toEqual(['pages/Oak.md']);
  const explicitPathResult = await vault.call('replace_text', {
    old_text: 'kiln',
    content: 'x kiln',
    paths: [backup, 'Oak'],
  });
  expect(explicitPathResult.warnings).toEqual([expect.stringContaining('Logseq')]);
  await vault.call('replace_text', { old_text: 'kiln', content: 'oven' });
  await vault.call('rename_tag', { tag: 'clay', new_tag: 'loam' });
  await vault.call('rename_property', { property: 'kind', new_name: 'sort' });
  await vault.call('move_note', { path: 'pages/Oak.md', destination: 'pages/Elm.md' });
  expect(vault.read('pages/Elm.md')).toBe('---\nsort: tree\n---\n- x oven #loam\n');
  expect((await vault.call('read_note', { path: backup })).content).toBe(LOGSEQ[backup]);
  fs.rmSync(vault.path('logseq/config.edn'));
  await expect.poll(() => vault.paths('search', { query: 'kiln' }), { timeout: 5000 }).toEqual([backup]);
});

test('name resolution and note counts skip Logseq backups', async () => {
  const vault = makeVault({ ...LOGSEQ, 'logseq/version-files/pages/Oak.md': 'old' });
  expect((await vault.call('read_note', { path: 'Oak' })).path).toBe('pages/Oak.md');
  expect(await vault.error('update_note', { path: 'old', mode: 'append', content: 'x' })).toMatch(/FILE_NOT_FOUND/);
  expect([await vault.paths('recent_notes'), (await vault.call('overview')).notes]).toEqual([['pages/Oak.md'], 1]);
  expect(await vault.paths('read_notes', { paths: ['logseq/bak/'] })).toEqual(['logseq/bak/pages/Oak/old.md']);
});

test('a template placeholder does not determine a property type', async () => {
  const vault = makeVault({
    'Templates/T.md': '---\ncreated: {{date}}\n---\n',
    'Z.md': '---\ncreated: 2031-03-01\n---\n',
  });
  expect((await vault.call('overview')).properties).toEqual([{ property: 'created', type: 'date', notes: 2 }]);
});

test.each([
  [{}, 'journals/2031_03_01.md'],
  [
    { 'logseq/config.edn': '{:journals-directory "log"\n :journal/file-name-format "yyyy-MM-dd"}' },
    'log/2031-03-01.md',
  ],
  [{ '.obsidian/daily-notes.json': { folder: 'Days' } }, 'Days/2031-03-01.md'],
])('in a Logseq directory with %j, the daily note is %s', async (settings, path) => {
  const vault = makeVault({ ...LOGSEQ, ...settings });
  expect((await vault.call('append_daily_note', { date: '2031-03-01', content: '- rain' })).path).toBe(path);
});

test('the overview warns about unsupported syntax in a Logseq directory', async () => {
  const { warnings } = await makeVault({ 'logseq/config.edn': '{}' }).call('overview');
  expect(warnings).toEqual([expect.stringMatching(/Logseq.*TODO/)]);
});

test('warns about invalid frontmatter only if the result depends on it, and never in a template', async () => {
  const invalidFrontmatter = '---\nk: a: b\n---\n';
  const vault = makeVault({
    'Bad.md': invalidFrontmatter,
    'Forms/T.md': '---\nk: a: [[Oak]]\n---\n',
    'My templates/T.md': invalidFrontmatter,
    'Oak.md': 'oak',
    '.obsidian/templates.json': { folder: 'Forms' },
  });
  for (const [tool, input] of [['list_properties'], ['list_tags'], ['query_notes', { frontmatter: { k: 1 } }]])
    expect((await vault.call(tool, input)).warnings).toEqual([expect.stringMatching(/^"Bad.md".*invalid_frontmatter/)]);
  for (const [tool, input] of [
    ['query_notes', { tags: [] }],
    ['graph', { report: 'orphans' }],
    ['related_notes', { path: 'Oak' }],
    ['get_backlinks', { path: 'Oak' }],
  ])
    expect((await vault.call(tool, input)).warnings).toBeUndefined();
});
