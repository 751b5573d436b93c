import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const buildDailySettings = (settings) => ({ '.obsidian/daily-notes.json': settings });

test('a date range returns existing daily notes in date order, including those in subdirectories', async () => {
  const vault = makeVault(
    {
      ...buildDailySettings({ folder: 'Days', format: 'D MMM YYYY' }),
      'Days/28 Feb 2031.md': 'before',
      'Days/old/2 Mar 2031.md': 'filed',
      'Days/10 Mar 2031.md': 'usual',
      'Days/copy/10 Mar 2031.md': 'copy',
      'Days/a/11 Mar 2031.md': 'one',
      'Days/b/11 Mar 2031.md': 'other',
      'Days/12 Mar 2031.md': 'hidden',
      'Elsewhere/13 Mar 2031.md': 'no day',
      'Days/31 Mar 2031.md': 'last',
    },
    { VAULT_HIDE: 'Days/12 Mar 2031.md' },
  );
  const { items, total, warnings } = await vault.call('read_notes', { paths: ['2031-03-01..2031-03-31'] });
  expect([items.map(({ content }) => content), total]).toEqual([['filed', 'usual', 'last'], 3]);
  expect(warnings).toEqual([expect.stringMatching(/Days\/a\/11 Mar.*Days\/b\/11 Mar/)]);
  expect(await vault.error('read_daily_note', { date: '2031-03-11' })).toMatch(/AMBIGUOUS.*Days\/a\/.*Days\/b\//);
  expect(await vault.error('append_daily_note', { date: '2031-03-11', content: 'x' })).toMatch(/AMBIGUOUS/);
});

test.each(['2031-03-31..2031-03-01', '0001-01-01..9999-12-31', '2031-02-30..2031-03-01'])(
  'the invalid range %s does not fail the other paths',
  async (range) => {
    const { items } = await makeVault({ 'Oak.md': 'oak' }).call('read_notes', { paths: [range, 'Oak'] });
    expect(items).toMatchObject([{ error: { code: 'INVALID_ARGUMENT' } }, { content: 'oak' }]);
  },
);

test('appends to a daily note in a subdirectory instead of creating a duplicate', async () => {
  const vault = makeVault({ ...buildDailySettings({ folder: 'Days' }), 'Days/2031/2031-03-01.md': 'filed\n' });
  await vault.call('append_daily_note', { date: '2031-03-01', content: 'more' });
  expect(await vault.call('read_notes', { paths: ['Days'] })).toMatchObject({
    total: 1,
    items: [{ content: 'filed\nmore\n' }],
  });
});

test("does not resolve a date to another month's note with the same day number", async () => {
  const vault = makeVault({
    ...buildDailySettings({ format: 'YYYY/MM/DD' }),
    '2031/02/05.md': 'February',
    'Old/2031/01/05.md': 'filed',
  });
  expect(await vault.error('read_daily_note', { date: '2031-03-05' })).toMatch(/FILE_NOT_FOUND/);
  expect((await vault.call('read_daily_note', { date: '2031-01-05' })).content).toBe('filed');
});

test('paginates a directory and truncates only a note longer than a page', async () => {
  const sizes = [15_000, 15_000, 15_000, 90_000, 10];
  const vault = makeVault(Object.fromEntries(sizes.map((size, index) => [`J/${index}.md`, 'word\n'.repeat(size / 5)])));
  const pages = [];
  for (let offset = 0; offset !== undefined;) {
    const page = await vault.call('read_notes', { paths: ['J/'], offset });
    expect(JSON.stringify(page).length).toBeLessThanOrEqual(40_000);
    pages.push(page.items);
    offset = page.nextOffset;
  }
  expect(pages[0]).toHaveLength(2);
  expect(pages.flat().map(({ path, truncated }) => [path, truncated])).toEqual(
    sizes.map((_, index) => [`J/${index}.md`, index === 3]),
  );
});

test('max_characters truncates at a character boundary and returns the position to resume from', async () => {
  const vault = makeVault({ 'J/A.md': '# A\nab😀cd\n', 'J/B.md': 'short' });
  const [truncatedNote, completeNote] = (await vault.call('read_notes', { paths: ['J/'], max_characters: 7 })).items;
  expect([truncatedNote.content, truncatedNote.truncated, completeNote.truncated]).toEqual(['# A\nab', true, false]);
  const rest = await vault.call('read_note', {
    path: 'A',
    offset: truncatedNote.nextOffset,
    column: truncatedNote.nextColumn,
  });
  expect(rest.content).toBe('😀cd\n');
});
