import fs from 'node:fs';
import { expect, test } from 'vitest';
import { buildPng } from '../support/images.js';
import { makeVault } from '../support/vault.js';

const TRIP =
  '---\ntags: [trip]\n---\n# Trip\n## Pack\nTent ^kit\n### Food\nRice #Trip\n# Home\n## Pack\n- a\n- b\n\n^list\n';

test.each([
  [{ section: 'Trip#Pack' }, '## Pack\nTent ^kit\n### Food\nRice #Trip\n'],
  [{ path: '[[Trip#food]]' }, '### Food\nRice #Trip\n'],
  [{ section: '## Pack', occurrence: 2 }, '## Pack\n- a\n- b\n\n^list\n'],
  [{ section: '^kit' }, 'Tent ^kit\n'],
  [{ section: '^list' }, '- a\n- b\n\n^list\n'],
  [{ offset: '3', limit: 2, section: '' }, '# Trip\n## Pack\n'],
])('%j selects the expected range', async (input, content) => {
  expect(await makeVault({ 'Trip.md': TRIP }).call('read_note', { path: 'Trip', ...input })).toMatchObject({ content });
});

test('a repeated heading is ambiguous, and metadata describes the entire note', async () => {
  const vault = makeVault({ 'Trip.md': TRIP });
  expect(await vault.error('read_note', { path: 'Trip', section: 'Pack' })).toMatch(/AMBIGUOUS.*5, 10/);
  const { metadata } = await vault.call('read_note', { path: 'Trip', include_metadata: true, limit: 1 });
  expect(metadata).toMatchObject({ frontmatter: { tags: ['trip'] }, tags: ['trip'] });
  expect(metadata.headings[2]).toEqual({ level: 3, text: 'Food', line: 7 });
});

test('the pages of a note concatenate to its full text at any line length', async () => {
  const text = `short\n${'😀"'.repeat(40_000)}\n${'line\n'.repeat(20_000)}`;
  const vault = makeVault({ 'Long.md': text });
  let [joined, page] = ['', { truncated: true }];
  while (page.truncated) {
    page = await vault.call('read_note', { path: 'Long', offset: page.nextOffset, column: page.nextColumn });
    expect(JSON.stringify(page).length).toBeLessThanOrEqual(40_000);
    joined += page.content;
  }
  expect(joined).toBe(text);
});

test('read_notes shares the response limit among notes and reports an error per path', async () => {
  const vault = makeVault({ 'Long.md': 'line\n'.repeat(20_000), 'Short.md': 'all' });
  const result = await vault.call('read_notes', { paths: '["Long", "Gone", "Short"]' });
  expect(result.items).toMatchObject([{ truncated: true }, { error: { code: 'FILE_NOT_FOUND' } }, { content: 'all' }]);
  expect(JSON.stringify(result).length).toBeLessThanOrEqual(40_000);
});

test('lists directories, the tree, recent notes, tags and properties', async () => {
  const vault = makeVault({
    'a/b/Elm.md': '---\nkind: [tree, old]\n---\n#Tree/elm #wood #Wood',
    'a/Oak.md': '---\nkind: tree\n---\n#wood',
    'a/leaf.png': '',
    'Broken.md': '---\n[\n---\n',
  });
  fs.utimesSync(vault.path('a/Oak.md'), 1000, 1000);
  expect(await vault.call('list_notes', { path: 'a', limit: 2, offset: 1 })).toEqual({
    items: [
      { path: 'a/b', type: 'folder' },
      { path: 'a/leaf.png', type: 'file' },
    ],
    total: 3,
    truncated: false,
  });
  expect((await vault.call('vault_tree', { depth: 1 })).items).toEqual([{ path: 'a', notes: 2 }]);
  expect(await vault.paths('recent_notes', { folder: 'a' })).toEqual(['a/b/Elm.md', 'a/Oak.md']);
  expect(await vault.call('list_tags')).toMatchObject({
    items: [
      { tag: 'wood', count: 3, notes: 2 },
      { tag: 'Tree/elm', count: 1, notes: 1 },
    ],
    warnings: [expect.stringContaining('Broken.md')],
  });
  expect(await vault.paths('query_notes', { frontmatter: { kind: 'tree' }, tags: ['#tree'] })).toEqual(['a/b/Elm.md']);
  expect(await vault.paths('query_notes', { modified_before: '2000-01-01' })).toEqual(['a/Oak.md']);
  expect(await vault.error('list_tags', { folder: 'b' })).toMatch(/FILE_NOT_FOUND.*a\/b/);
});

test('tasks are filtered by state, tag and inclusive dates', async () => {
  const vault = makeVault({
    'Jobs.md': '- [ ] a 📅 2031-03-01\n- [/] b #work/x [due:: 2031-03-02]\n- [x] c 📅 2031-03-02\n- [-] d\n- [?] e\n',
  });
  const getTaskLines = async (input) => (await vault.call('list_tasks', input)).items.map(({ line }) => line);
  expect(await getTaskLines({})).toEqual([1, 2, 5]);
  expect(await getTaskLines({ status: 'cancelled' })).toEqual([4]);
  expect(await getTaskLines({ tag: 'work' })).toEqual([2]);
  expect(await getTaskLines({ status: 'all', due_from: '2031-03-02', due_to: '2031-03-02' })).toEqual([2, 3]);
});

test('backlinks come from notes and canvases, also for a note that does not exist yet', async () => {
  const vault = makeVault({
    'Oak.md': '[[#Self]] ![[Gone#Part]]',
    'Elm.md': 'one\nSee [[oak]]',
    'Map.canvas': { nodes: [{ type: 'file', file: 'Oak.md' }] },
  });
  const { backlinks, outgoing } = await vault.call('get_backlinks', { path: 'Oak' });
  expect(backlinks.items).toMatchObject([{ path: 'Elm.md', line: 2, context: 'See [[oak]]' }, { path: 'Map.canvas' }]);
  expect(outgoing.items[1]).toEqual({ line: 1, target: 'Gone', path: null, subpath: 'Part', embed: true });
  expect((await vault.call('get_backlinks', { path: 'Gone' })).backlinks.items).toMatchObject([{ path: 'Oak.md' }]);
});

test('detects an image attachment by content and paginates a text attachment', async () => {
  const vault = makeVault({
    'a.jpg': buildPng(2, 2),
    'b.png': '',
    'c.csv': 'x\ny\n',
    'd.pdf': '%PDF',
  });
  expect(await vault.call('read_attachment', { path: 'a.jpg' })).toMatchObject({
    mimeType: 'image/png',
    data: buildPng(2, 2).toString('base64'),
  });
  expect(await vault.call('read_attachment', { path: 'c.csv', offset: 1 })).toMatchObject({ content: 'y\n' });
  for (const path of ['b.png', 'd.pdf'])
    expect(await vault.error('read_attachment', { path })).toMatch(/INVALID_ARGUMENT/);
});

test('the reader tools return the same results as flat rows', async () => {
  const vault = makeVault({ 'a/Oak.md': 'plum #fruit/old\nPlum [[Elm]]', 'Elm.md': '' });
  const getItems = async (tool, input) => (await vault.call(tool, input)).items;
  const { backlinks } = await vault.call('get_backlinks', { path: 'Elm' });
  expect(await getItems('backlinks', { path: 'Elm' })).toEqual(backlinks.items);
  expect(await getItems('outgoing_links', { path: 'Oak' })).toEqual([
    { line: 2, target: 'Elm', path: 'Elm.md', embed: false },
  ]);
  expect(await getItems('notes_with_tag', { tag: '#Fruit' })).toEqual([{ path: 'a/Oak.md' }]);
  expect(await getItems('list_files', { folder: 'a' })).toEqual([{ path: 'a/Oak.md' }]);
});
