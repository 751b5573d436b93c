import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { shortenQueryTimeout, slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const NOTES = {
  'Pruning.md': '# Plums\nIntro\n## When\nPrune in midsummer, on a dry day.\n',
  'Chat.md': 'What is it? How do I do it? When is it, and how do I know what it is?\n',
  'Recipes/Jam.md': '---\naliases: [Confiture]\nrating: 5\nstatus: done\n---\nPlum jam with crème. #food/sweet\n',
  'Recipes/Tart.md': '---\nrating: 2\nstatus: abandoned\n---\nJam the plum halves in. #food\n',
  'Ume.md': '梅干しの作り方\n',
};

test.each([
  ['how do I know when to prune it in midsummer', 'Pruning.md'],
  ['PRUNED', 'Pruning.md'],
  ['jam', 'Recipes/Jam.md'],
  ['confiture', 'Recipes/Jam.md'],
  ['creme', 'Recipes/Jam.md'],
  ['作り方', 'Ume.md'],
  ['梅', 'Ume.md'],
])('%j ranks %s first', async (query, path) => {
  expect((await makeVault(NOTES).paths('search', { query }))[0]).toBe(path);
});

test.each([
  ['"plum jam"', ['Recipes/Jam.md']],
  ['plum -halves -midsummer', ['Recipes/Jam.md']],
  ['tag:food', ['Recipes/Jam.md', 'Recipes/Tart.md']],
  ['plum -path:recipes', ['Pruning.md']],
  ['file:tart', ['Recipes/Tart.md']],
  ['[status:done]', ['Recipes/Jam.md']],
  ['[rating:<5]', ['Recipes/Tart.md']],
  ['"midsummer [ tag:', ['Pruning.md']],
])('the filters in %j match %j', async (query, paths) => {
  expect(await makeVault(NOTES).paths('search', { query })).toEqual(paths);
});

test('ranks a note that matches most query words above a title that matches one', async () => {
  const vault = makeVault({
    'Winter.md': 'Cold.',
    'Log.md': 'In winter, stake each young tree.',
    'a.md': 'A young tree.',
    'b.md': '',
  });
  expect((await vault.paths('search', { query: 'stake a tree in winter' }))[0]).toBe('Log.md');
  expect((await vault.paths('search', { query: 'winter' }))[0]).toBe('Winter.md');
});

test('weights a rare word above a repeated common word', async () => {
  const vault = makeVault({
    '1.md': 'plum plum pear',
    '2.md': 'plum pear pear',
    '3.md': 'plum pear pear',
    '4.md': 'quince pear pear',
  });
  expect(await vault.paths('search', { query: 'plum quince' })).toEqual(['4.md', '1.md', '2.md', '3.md']);
});

test('weights one occurrence in a short note above two in a long note', async () => {
  const vault = makeVault({ '1.md': `plum pear plum ${'pear '.repeat(200)}`, '2.md': 'plum pear' });
  expect(await vault.paths('search', { query: 'plum' })).toEqual(['2.md', '1.md']);
});

test('a result lists its best matching line first, with its heading', async () => {
  const { items } = await makeVault(NOTES).call('search', { query: 'plums midsummer dry' });
  expect(items[0].matches[0]).toEqual({ line: 4, text: 'Prune in midsummer, on a dry day.', heading: 'When' });
});

test('text and regex match line by line, with context', async () => {
  const vault = makeVault({ 'a.md': 'one\r\nA.b a.b\r\naxb\r\n' });
  expect((await vault.call('search', { query: 'a.b', mode: 'text', context_lines: 1 })).items).toEqual([
    { path: 'a.md', matchCount: 1, matches: [{ line: 2, text: 'A.b a.b', before: ['one'], after: ['axb'] }] },
  ]);
  expect((await vault.call('search', { query: '^a.b$', mode: 'regex' })).items[0].matches).toEqual([
    { line: 3, text: 'axb' },
  ]);
  expect(await vault.error('search', { query: '(', mode: 'regex' })).toMatch(/INVALID_ARGUMENT/);
});

test('a backtracking regex times out, and the next call succeeds', async () => {
  const vault = makeVault({ 'a.md': `${'a'.repeat(60)}!` });
  const restoreLimit = shortenQueryTimeout();
  expect(await vault.error('search', { query: '^(a+)+$', mode: 'regex' })).toMatch(/TIMEOUT/);
  restoreLimit();
  expect(await vault.paths('search', { query: 'a!', mode: 'regex' })).toEqual(['a.md']);
});

test('a default page of ten notes is at most 8,000 characters', async () => {
  const text = `${'filler '.repeat(100)}plum ${'filler '.repeat(100)}\n`.repeat(5);
  const vault = makeVault(Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`${index}.md`, text])));
  const page = await vault.call('search', { query: 'plum' });
  expect([page.items.length, page.total, page.nextOffset]).toEqual([10, 12, 10]);
  expect(JSON.stringify(page).length).toBeLessThanOrEqual(8000);
});

slowTest('the first search, before the index exists, returns the same result as later searches', async () => {
  // prettier-ignore
  const words = ['happy', 'happiness', 'Hoping', 'hope', 'ability', 'abilities', 'possible', 'possibly', 'sky', 'skies', 'dying', 'agreed',
    'relational', 'crème', 'CREME', 'ﬁle', 'files', 'Straße', 'strasse', '梅干し', '梅', 'a', 'x2', '7', '😀', '"', '-', '\n# ', '_', "'s", 'tag:', '[', ']',
    'C++', 'c#', 'c', 'hapy', 'слива', 'сливы', '2031-03-05', 'March', '?\n'];
  const note = fc.tuple(fc.constantFrom('', ...words), buildTextArbitrary(words, 12, ' '));
  await fc.assert(
    fc.asyncProperty(
      fc.array(note, { minLength: 4, maxLength: 6 }),
      buildTextArbitrary(words, 4, ' '),
      async (notes, query) => {
        fc.pre(query.trim() !== '');
        const files = notes.map(([alias, text], index) => [
          `${words[index * 3]}.md`,
          `---\naliases: [${JSON.stringify(alias)}]\n---\n${text}`,
        ]);
        const vault = makeVault(Object.fromEntries(files));
        const first = await vault.call('search', { query });
        // Spelling correction builds the full index.
        await vault.call('search', { query: 'unheard' });
        expect(await vault.call('search', { query })).toEqual(first);
      },
    ),
    seeded(300),
  );
});
