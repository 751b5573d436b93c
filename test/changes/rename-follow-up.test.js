// Checks the queries, bookmarks and restored links that follow section moves, merges and undos.
import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const BOOKMARKS = '.obsidian/bookmarks.json';
const buildBlock = (language, source) => `\`\`\`${language}\n${source}\n\`\`\`\n`;
const readBookmarks = (vault) => JSON.parse(vault.read(BOOKMARKS)).items;

test.each([
  'author == link("Herbert")',
  'link("Herbert") != author',
  'list(author).contains(link("Herbert"))',
  'list(author).containsAny(link("Herbert"), "Austen")',
])('the base filter %s keeps the notes that name the moved note in plain text', async (filter) => {
  const source = `filters: '${filter}'`;
  const vault = makeVault({
    'Dune.md': '---\nauthor: "[[Herbert]]"\n---\n',
    'Pie.md': '---\nauthor: Herbert\n---\n',
    'Emma.md': '---\nauthor: Austen\n---\n',
    'Herbert.md': '',
    'All.base': source,
    'Home.md': buildBlock('base', source),
  });
  const listRows = async () => [
    (await vault.call('query_base', { path: 'All.base' })).items.map(({ path }) => path).join(),
    (await vault.call('read_note', { path: 'Home', rendered: true })).content,
  ];
  const listBooks = async () => (await listRows()).map((text) => text.match(/Dune|Emma|Pie/g).toSorted());
  const expected = await listBooks();
  const { brokenLinks, warnings } = await vault.call('move_note', { path: 'Herbert', destination: 'Frank' });
  expect([await listBooks(), brokenLinks, warnings]).toEqual([expected, undefined, []]);
});

test('a base filter is not widened if no note has the old name as plain text', async () => {
  const vault = makeVault({ 'A.md': '---\nby: "[[B]]"\n---\n', 'B.md': '', 'x.base': 'filters: by == link("B")' });
  await vault.call('move_note', { path: 'B', destination: 'C' });
  expect(vault.read('x.base')).toBe('filters: by == link("C")');
});

test('a section move repairs the links in queries and the bookmarks to its headings and blocks', async () => {
  const buildHome = (title) =>
    buildBlock('dataview', `TASK WHERE section = [[${title}#Sow]] OR section = [[Jobs#Dig]]`);
  const buildItems = (path) => [
    { type: 'file', path, subpath: '#Sow' },
    { type: 'file', path, subpath: '#^peas' },
    { type: 'file', path: 'Jobs.md', subpath: '#Dig' },
    { type: 'file', path: 'Jobs.md' },
  ];
  const vault = makeVault({
    'Jobs.md': '## Sow\n- [ ] Peas ^peas\n## Dig\n',
    'Plan.md': '',
    'Home.md': buildHome('Jobs'),
    [BOOKMARKS]: { items: buildItems('Jobs.md') },
  });
  const { warnings } = await vault.call('move_section', { path: 'Jobs', section: 'Sow', destination: 'Plan' });
  expect([vault.read('Home.md'), readBookmarks(vault), warnings]).toEqual([
    buildHome('Plan'),
    buildItems('Plan.md'),
    undefined,
  ]);
});

test.each([
  ['rename_tag', { tag: 'old', new_tag: 'new' }, 'LIST FROM #new', 'LIST FROM #old'],
  ['rename_property', { property: 'rating', new_name: 'score' }, 'LIST WHERE score', 'LIST WHERE rating'],
])('keep_later of %s repairs a later query', async (tool, input, query, expected) => {
  const vault = makeVault({ 'A.md': '---\nrating: 1\n---\n#old\n', 'Home.md': '' });
  const { changeId } = await vault.call(tool, input);
  await vault.call('update_note', { path: 'Home', mode: 'append', content: buildBlock('dataview', query) });
  await vault.call('undo', { change_id: changeId, keep_later: true });
  expect(vault.read('Home.md')).toBe(buildBlock('dataview', expected));
});

test('keep_later of a merge of two tags leaves the queries for the remaining tag', async () => {
  const home = buildBlock('dataview', 'LIST FROM #new');
  const vault = makeVault({ 'A.md': '#old', 'B.md': '#new', 'Home.md': home });
  const { changeId } = await vault.call('rename_tag', { tag: 'old', new_tag: 'new' });
  await vault.call('undo', { change_id: changeId, keep_later: true });
  expect([vault.read('A.md'), vault.read('Home.md')]).toEqual(['#old', home]);
});

test('a restored link follows merges and the renames after them', async () => {
  const vault = makeVault({ 'Route.md': '[[Ford#Depth]]', 'Ford.md': '## Depth\n', 'Weir.md': 'a', 'River.md': 'b' });
  await vault.call('delete_note', { path: 'Route.md' });
  await vault.call('merge_notes', { path: 'Ford.md', into: 'Weir' });
  await vault.call('merge_notes', { path: 'Weir.md', into: 'River' });
  await vault.call('move_note', { path: 'River', destination: 'Thames' });
  await vault.call('restore', { path: '.trash/Route.md' });
  expect(vault.read('Route.md')).toBe('[[Thames#Depth]]');
});

test('a restore is refused if a link cannot follow its target', async () => {
  const vault = makeVault({ 'Route.md': '---\ncover: a.png\n---\n', 'a.png': '' });
  await vault.call('delete_note', { path: 'Route.md' });
  await vault.call('move_note', { path: 'a.png', destination: '@a.png' });
  await expect(vault.call('restore', { path: '.trash/Route.md' })).rejects.toThrow(/Give its target a name/);
});

const FILTERED_FILES = {
  'Plans/A.md': '- [ ] a #job\n',
  'Archive/B.md': '- [ ] b #work\n',
  'Home.md': buildBlock('tasks', 'path does not include Archive\ntags include #work'),
};

test.each([
  ['move_note', { path: 'Plans', destination: 'Old archive' }],
  ['rename_tag', { tag: 'job', new_tag: 'workshop' }],
])('%s is refused if an unrelated filter would match a part of the new name', async (tool, input) => {
  await expect(makeVault(FILTERED_FILES).call(tool, input)).rejects.toThrow(
    /"Home.md" has a query .* would also match/,
  );
});

test.each([
  ['move_note', { path: 'Plans', destination: 'Archive/Plans' }],
  ['move_note', { path: 'Plans/A', destination: 'Plans/Archive ideas' }],
  ['rename_tag', { tag: 'job', new_tag: 'work/job' }],
])('%s with %j may bring notes into a filter', async (tool, input) => {
  const vault = makeVault(FILTERED_FILES);
  await vault.call(tool, input);
  expect(vault.read('Home.md')).toBe(FILTERED_FILES['Home.md']);
});

test('a bookmarked search follows a directory, a tag and a property', async () => {
  const vault = makeVault({
    'Books/A.md': '---\nrating: 1\n---\n#read\n',
    [BOOKMARKS]: { items: [{ type: 'group', items: [{ type: 'search', query: 'path:Books tag:#read [rating]' }] }] },
  });
  await vault.call('move_note', { path: 'Books', destination: 'My shelf' });
  await vault.call('rename_tag', { tag: 'read', new_tag: 'done' });
  await vault.call('rename_property', { property: 'rating', new_name: 'my score' });
  expect(readBookmarks(vault)[0].items[0].query).toBe('path:"My shelf" tag:#done ["my score"]');
});
