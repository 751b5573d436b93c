import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PAGES, buildPdf } from '../support/pdf.js';
import { makeVault } from '../support/vault.js';

const PLAN = {
  nodes: [
    { id: 'a1', type: 'text', text: 'Dig a pond\nby the "old" willow', color: 'red' },
    { id: 'a2', type: 'group', label: 'Spring jobs' },
    { id: 'a3', type: 'file', file: 'Garden/Compost.md' },
    null,
  ],
  edges: [{ id: 'e1', fromNode: 'a1', toNode: 'a2', label: 'afterwards' }],
};

function createFileSearch(vault) {
  return {
    searchFiles: (query, options) => vault.paths('search', { query, scope: 'files', ...options }),
    searchWithNotes: async (query, options) =>
      ((await vault.call('search', { query, ...options })).files ?? []).map(({ path }) => path),
  };
}

test('searches the displayed text of a canvas, not its JSON', async () => {
  const vault = makeVault({ 'Plan.canvas': PLAN, 'Torn.canvas': '{"nodes": [', 'Bare.canvas': 'null' });
  const { searchFiles } = createFileSearch(vault);
  for (const query of ['ponds', 'spring', 'afterwards', 'compost', '"pond by the"'])
    expect(await searchFiles(query)).toEqual(['Plan.canvas']);
  for (const query of ['nodes', 'red', 'a1', 'nby']) expect(await searchFiles(query)).toEqual([]);
  expect(await searchFiles('"old" willow', { mode: 'text' })).toEqual(['Plan.canvas']);
  expect(await vault.call('search', { query: 'torn', scope: 'files' })).toMatchObject({
    items: [{ path: 'Torn.canvas' }],
    warnings: [expect.stringMatching(/"Torn.canvas" is not valid JSON/)],
  });
});

test('a note search includes only files with a high relevance', async () => {
  const names = ['The Lease.docx', 'Pasted image 1.png', 'What it is.png', 'Café menu.jpg', '緑茶の写真.png', '🌳.png'];
  const { searchFiles, searchWithNotes } = createFileSearch(
    makeVault(Object.fromEntries(names.map((name) => [name, 'x']))),
  );
  expect(await searchWithNotes('what is it')).toEqual([]);
  expect(await searchFiles('what is it')).toEqual([]);
  expect(await searchWithNotes('"what it is"')).toEqual(['What it is.png']);
  expect(await searchWithNotes('how do I resize an image inside a table cell')).toEqual([]);
  expect(await searchFiles('how do I resize an image inside a table cell')).toEqual(['Pasted image 1.png']);
  expect(await searchWithNotes('when does my lease for the small flat end')).toEqual(['The Lease.docx']);
  expect(await searchWithNotes('jpg')).toEqual([]);
  expect(await searchFiles('jpg')).toEqual(['Café menu.jpg']);
  expect(await searchWithNotes('restaurant', { also: ['CAFE'] })).toEqual(['Café menu.jpg']);
  expect(await searchWithNotes('緑茶')).toEqual(['緑茶の写真.png']);
  expect(await searchWithNotes('🌳')).toEqual(['🌳.png']);
  expect(await searchWithNotes('-menu')).toEqual([]);
});

test('returns the best matching page of a PDF and applies query filters', async () => {
  const filler = 'Nothing of note stands in this line.\n'.repeat(20);
  const vault = makeVault({
    'Home/Lease.pdf': buildPdf(['A deposit, a deposit.', `${filler}The deposit is 900\neuros.\n${filler}`, 'No pets.']),
    'Bank/Terms.pdf': buildPdf(['Euros on deposit earn interest.']),
    'Bank/Scan.pdf': buildPdf([PAGES.scan]),
  });
  const { searchFiles } = createFileSearch(vault);
  const { items, warnings } = await vault.call('search', { query: 'deposit of 900 euros', scope: 'files' });
  expect(items).toEqual([
    { path: 'Home/Lease.pdf', page: 2, text: expect.stringMatching(/^….*The deposit is 900 euros\..*…$/) },
    { path: 'Bank/Terms.pdf', page: 1, text: 'Euros on deposit earn interest.' },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^Scanned pages .* "Bank\/Scan.pdf"/)]);
  expect((await vault.call('search', { query: '"deposit is"' })).files).toMatchObject([{ page: 2 }]);
  expect(await searchFiles('"900 euros"')).toEqual(['Home/Lease.pdf']);
  expect(await searchFiles('deposit -pets')).toEqual(['Bank/Terms.pdf']);
  expect(await searchFiles('deposit -"earn interest"')).toEqual(['Home/Lease.pdf']);
  expect(await searchFiles('deposit path:bank')).toEqual(['Bank/Terms.pdf']);
  expect(await searchFiles('deposit', { folder: 'Home' })).toEqual(['Home/Lease.pdf']);
  expect(await searchFiles('file:.pdf -file:scan', { limit: 1, offset: 1 })).toEqual(['Home/Lease.pdf']);
  expect(await searchFiles('Euros', { case_sensitive: true })).toEqual(['Bank/Terms.pdf']);
  expect(await searchFiles('deposit tag:home')).toEqual([]);
  expect(await searchFiles('deposit [rent]')).toEqual([]);
  expect(await searchFiles('deposit -tag:home')).toHaveLength(2);
  expect(await searchFiles('posit', { mode: 'text' })).toEqual(['Bank/Terms.pdf', 'Home/Lease.pdf']);
  expect(await searchFiles('\\d{3}$|^Scan', { mode: 'regex' })).toEqual(['Bank/Scan.pdf', 'Home/Lease.pdf']);
});

test('omits hidden and excluded files from results, totals and warnings', async () => {
  const vault = makeVault(
    {
      '.obsidian/app.json': { userIgnoreFilters: ['Old/'] },
      'Private/Pond.pdf': buildPdf(['pond']),
      'Private/Torn.pdf': 'torn',
      'Old/Pond.canvas': PLAN,
      'Old/Pond.pdf': buildPdf(['pond']),
    },
    { VAULT_HIDE: 'Private' },
  );
  for (const options of [{}, { scope: 'files' }, { scope: 'files', mode: 'text' }])
    expect(await vault.call('search', { query: 'pond', ...options })).toEqual({
      items: [],
      total: 0,
      truncated: false,
    });
  expect(await vault.error('read_attachment', { path: 'Private/Pond.pdf' })).toMatch(/FILE_NOT_FOUND/);
});

test('file search reflects modified, deleted and moved files', async () => {
  const vault = makeVault({ 'Lease.pdf': buildPdf(['deposit']), 'heron.png': 'x', 'Plan.canvas': PLAN });
  const { searchFiles } = createFileSearch(vault);
  expect(await searchFiles('deposit heron pond')).toHaveLength(3);
  vault.write({ 'Lease.pdf': buildPdf(['only rent']) });
  fs.rmSync(vault.path('Plan.canvas'));
  await vault.call('move_note', { path: 'heron.png', destination: 'egret.png' });
  await expect.poll(() => searchFiles('deposit heron pond'), { timeout: 10_000 }).toEqual([]);
  expect((await searchFiles('rent egret')).sort()).toEqual(['Lease.pdf', 'egret.png']);
});

test.each(['where is my running photo', '"what it is"', 'cafe -the', 'jpg'])(
  'the first search returns the same results as later searches: %s',
  async (query) => {
    const names = ['Runs.png', 'What it is.png', 'The Café.png', 'Café menu.jpg', 'Other.png'];
    const { searchFiles } = createFileSearch(makeVault(Object.fromEntries(names.map((name) => [name, 'x']))));
    const first = await searchFiles(query);
    expect(first).toHaveLength(1);
    expect(await searchFiles(query)).toEqual(first);
  },
);

test('corrects a word that occurs in no note or file to the closest word in the files', async () => {
  const vault = makeVault({ 'Plan.canvas': PLAN, 'Invoice.docx': 'x', 'Budgie.png': 'x', 'Note.md': 'A budge.' });
  expect(await vault.call('search', { query: 'ivnoice' })).toMatchObject({
    files: [{ path: 'Invoice.docx' }],
    corrected: { ivnoice: 'invoice' },
  });
  expect(await vault.call('search', { query: 'wilow', scope: 'files' })).toMatchObject({
    items: [{ path: 'Plan.canvas', text: expect.stringContaining('willow') }],
    corrected: { wilow: 'willow' },
  });
  expect((await vault.call('search', { query: 'budgle' })).corrected).toEqual({ budgle: 'budge, budgie' });
  for (const query of ['budge', '"ivnoice"'])
    expect(await vault.call('search', { query, scope: 'files' })).toEqual({
      items: [],
      total: 0,
      truncated: false,
      warnings: expect.any(Array),
    });
  await vault.call('delete_note', { path: 'Plan.canvas' });
  expect((await vault.call('search', { query: 'wilow', scope: 'files' })).corrected).toBeUndefined();
});

test('orders the tied top results of query variants by path', async () => {
  const names = ['a heron.png', 'b old willow.png', 'c pond.png', 'd pond in spring.png'];
  const { searchFiles } = createFileSearch(makeVault(Object.fromEntries(names.map((name) => [name, 'x']))));
  expect(await searchFiles('pond', { also: ['old willow', 'heron'] })).toEqual(names);
});

test('an excerpt includes a word that the canvas JSON stores with Unicode escapes', async () => {
  const text = `${'Nothing here. '.repeat(60)}Une \\u00e9cluse`;
  const vault = makeVault({ 'Canal.canvas': `{"nodes":[{"type":"text","text":"${text}"}]}` });
  const { items } = await vault.call('search', { query: 'ecluse', scope: 'files' });
  expect(items[0].text).toContain('écluse');
});
