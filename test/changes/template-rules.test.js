import { expect, test } from 'vitest';
import { shortenQueryTimeout, slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

function createVault(settings, files) {
  return makeVault({
    '.obsidian/community-plugins.json': ['templater-obsidian'],
    '.obsidian/plugins/templater-obsidian/data.json': { templates_folder: 'Forms', ...settings },
    'Forms/Plant.md': '---\ntags: [plant]\n---\n# <% tp.file.title %>\n',
    'Forms/Table.base': 'views:\n  - type: table\n    name: <% tp.file.title %>\n',
    ...files,
  });
}

const buildRegexSettings = (...patterns) => ({
  trigger_on_file_creation_mode: 'regex',
  file_templates: patterns.flatMap((regex) =>
    ['Forms/Table.base', 'Forms/Plant.md'].map((template) => ({ regex, template })),
  ),
});
const SETTINGS = { ...buildRegexSettings('^Other', '^Inbox/'), ignore_folders_on_creation: [{ folder: 'Inbox/Raw' }] };

test.each([
  [{ path: 'Sage', frontmatter: { tags: ['herb'] } }, '---\ntags: [plant, herb]\n---\n# Sage\n'],
  [{ path: 'Sage.base', content: '' }, 'views:\n  - type: table\n    name: Sage\n'],
  [{ path: 'Sage', content: 'text\n' }, 'text\n'],
  [{ path: 'Raw/Sage', content: '' }, ''],
])("under Templater's regex rules, %j gives %j", async (input, text) => {
  const vault = createVault(SETTINGS);
  expect(vault.read((await vault.call('create_inbox_note', input)).path)).toBe(text);
});

test('an invalid regex gives a warning', async () => {
  const result = await createVault(buildRegexSettings('(')).call('create_inbox_note', { path: 'Sage', content: '' });
  expect(result.warnings).toEqual([expect.stringMatching(/regex "\(" is invalid/)]);
});

slowTest('a regex that backtracks is stopped at the query timeout', async ({ onTestFinished }) => {
  onTestFinished(shortenQueryTimeout());
  const vault = createVault(buildRegexSettings('(a+)+$'));
  expect(await vault.error('create_inbox_note', { path: 'a'.repeat(60), content: '' })).toMatch(/TIMEOUT.*File regex/);
});

test('a template has URL, URLSearchParams, structuredClone and normalizePath', async () => {
  const code = `
    const url = new URL("../b?q=a b#top", "https://Example.com/x/y/z");
    url.searchParams.append("n", "ü&"); url.hash = "";
    const source = { day: new Date(5), items: new Map([["a", [1]]]) }; source.self = source;
    const copy = structuredClone(source); source.items.get("a").push(2);
    tR += JSON.stringify([url, url.hostname, url.searchParams.get("q"), url.searchParams.get("z"), URL.canParse("x"),
      [...new URLSearchParams({ a: 1 })], copy.self === copy, copy.day.getTime(), copy.items.get("a"),
      tp.obsidian.normalizePath("/a//b\\\\c/"), tp.obsidian.normalizePath("")]);`;
  const vault = createVault({}, { 'Forms/Api.md': `<%* ${code} %>` });
  expect((await vault.call('create_inbox_note', { path: 'N', template: 'Api' })).warnings).toBeUndefined();
  expect(JSON.parse(vault.read('Inbox/N.md'))).toEqual([
    'https://example.com/x/b?q=a+b&n=%C3%BC%26',
    'example.com',
    'a b',
    null,
    false,
    [['a', '1']],
    true,
    5,
    [1],
    'a/b/c',
    '/',
  ]);
});
