import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const NOTES = {
  'Books/Flora.md':
    '---\ngenres: [plants, maps]\n---\n#Book/old\npages:: 400\n[[Botanist]] [[Nowhere]]\n- [ ] lend [due:: 2031-03-09]\n\t- [x] wrap\n',
  'Books/Fauna.md': '---\ngenres: maps\ntags: [book]\n---\npages:: 90\n- [ ] read\n',
  'Books/Fungi.md': '#bookish\npages:: many\n',
  'Books.md': '',
  'Botanist.md': '[[Fauna]] [[Diary]]\n',
  'Private/Diary.md': '#book [[Botanist]]\npages:: 1\n- [ ] hide\n',
};
const [FLORA, FAUNA, FUNGI] = ['Flora', 'Fauna', 'Fungi'].map((name) => `[[Books/${name}.md]]`);

function runQuery(query, extraArguments = {}, files = {}) {
  return makeVault({ ...NOTES, ...files }, { VAULT_HIDE: 'Private' }).call('run_query', {
    language: 'dataview',
    query,
    ...extraArguments,
  });
}

test.each([
  ['#book', [FAUNA, FLORA]],
  ['"Books" and -#book/old', [FAUNA, FUNGI]],
  ['"Books.md" or ("Books/Fungi" AND !#book)', ['[[Books.md]]', FUNGI]],
  ['[[Botanist]]', [FLORA]],
  ['[[]]', [FLORA]],
  ['[[nowhere]]', [FLORA]],
  ['outgoing([[Botanist]])', [FAUNA]],
  ['"Private"', []],
])('selects the notes of FROM %s', async (source, expectedLinks) => {
  expect((await runQuery(`LIST FROM ${source}`, { this_note: 'Botanist' })).items.flat()).toEqual(expectedLinks);
});

test('applies clauses in source order', async () => {
  const query = `table sum(rows.pages) AS "All pages", rows.file.name // of each genre
    from #book flatten genres as genre group by genre sort length(rows) desc, key limit 5`;
  expect(await runQuery(query)).toMatchObject({
    headers: ['genre', 'All pages', 'rows.file.name'],
    items: [
      ['maps', 490, ['Fauna', 'Flora']],
      ['plants', 400, ['Flora']],
    ],
  });
  expect((await runQuery('LIST pages FROM #book LIMIT 1 SORT pages DESC')).items).toEqual([[FAUNA, 90]]);
  expect(await runQuery('LIST SORT file.name DESC', { limit: 1, offset: 1 })).toMatchObject({
    items: [[FLORA]],
    total: 5,
    nextOffset: 2,
  });
});

test('omits pages without a date from a CALENDAR result', async () => {
  expect((await runQuery('CALENDAR file.tasks[0].due')).items).toEqual([[FLORA, '2031-03-09']]);
});

test("returns task rows for TASK, and lets tasks inherit their page's fields", async () => {
  expect((await runQuery('TASK WHERE pages > 100 GROUP BY completed GROUP BY "all"')).items).toEqual([
    {
      path: 'Books/Flora.md',
      line: 7,
      state: 'todo',
      text: 'lend [due:: 2031-03-09]',
      due: '2031-03-09',
      group: 'all > false',
    },
    { path: 'Books/Flora.md', line: 8, state: 'done', text: 'wrap', group: 'all > true' },
  ]);
});

test('warns about failing rows and about a FROM path that does not exist', async () => {
  expect(await runQuery('LIST FROM "Books" WHERE pages - 100 > 0')).toMatchObject({
    items: [[FLORA]],
    warnings: [expect.stringMatching(/WHERE failed for 1 row.*Fungi.*string - number/)],
  });
  expect((await runQuery('LIST FROM "books/"')).warnings).toEqual([expect.stringContaining('matches no directory')]);
});

test('treats a hidden note as nonexistent', async () => {
  const { items } = await runQuery(
    'TABLE WITHOUT ID file.inlinks, file.outlinks, [[Diary]].pages, link("Private/Diary.md").file FROM "Botanist"',
  );
  expect(items).toEqual([[[FLORA], ['[[Books/Fauna.md|Fauna]]', '[[Diary|Diary]]'], null, null]]);
  await expect(runQuery('LIST', { this_note: 'Private/Diary' })).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });
});

test("applies the plugin's settings", async () => {
  const settings = {
    '.obsidian/plugins/dataview/data.json': { renderNullAs: '?', defaultDateFormat: 'd.M.', tableIdColumnName: 'Note' },
  };
  expect(await runQuery('TABLE "" + date(2031-03-02) + null AS it FROM "Botanist"', {}, settings)).toMatchObject({
    headers: ['Note', 'it'],
    items: [['[[Botanist.md]]', '2.3.?']],
  });
});

test.each([
  ['TABLE a FROM csv("rows.csv")', /csv\(\) is not supported/],
  ['dv.list([1])', /JavaScript/],
  ['LIST WHERE this.pages', /this_note/],
  ['LIST FROM [[]]', /this_note/],
  ['LIST pages, genres', /expected WHERE.* at ", genres"/],
  ['LIST LIMIT "3"', /LIMIT requires a number/],
  ['LIST FLATTEN split("a" * 600, "") FLATTEN split("a" * 600, "")', /more than 1000000/],
])('rejects %s', async (query, expectedMessage) => {
  await expect(runQuery(query)).rejects.toThrow(expectedMessage);
});

test('truncates an oversized row and still returns it as an array', async () => {
  expect(await runQuery('TABLE "a" * 99999 FROM "Botanist"')).toMatchObject({
    items: [['[[Botanist.md]]', expect.stringMatching(/a…$/)]],
    clipped: true,
  });
});

test('ignores list items inside a comment, but reads its inline fields', async () => {
  const note = { 'C.md': '- shown\n\n%%\n- [ ] hidden\nkey:: 1\n%%\n' };
  expect((await runQuery('TABLE WITHOUT ID file.lists.text, key FROM "C"', {}, note)).items).toEqual([[['shown'], 1]]);
});

test('resolves a link in a field again after its target moves', async () => {
  const vault = makeVault({ 'A.md': 'by:: [[Oak]]\n', 'Oak.md': 'tall' });
  const queryLinkField = () => vault.call('run_query', { language: 'dataview', query: 'LIST WITHOUT ID by FROM "A"' });
  expect((await queryLinkField()).items).toEqual([['[[Oak.md]]']]);
  await vault.call('move_note', { path: 'Oak.md', destination: 'Trees/Oak.md' });
  expect((await queryLinkField()).items).toEqual([['[[Trees/Oak.md]]']]);
});

test('runs a base passed as query text', async () => {
  const query = 'filters: file.hasLink(this)\nviews:\n  - name: All\n    order: [genres, pages]';
  expect(await runQuery(query, { language: 'base', this_note: 'Botanist' })).toMatchObject({
    view: 'All',
    items: [{ path: 'Books/Flora.md', values: { genres: ['plants', 'maps'], pages: null } }],
  });
});
