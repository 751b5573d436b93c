import { expect, test } from 'vitest';
import { renderResult } from '../../lib/cli/render.ts';
import { makeVault } from '../support/vault.js';

const CARS = { 'Car.md': 'The automobile needs new tyres.\n', 'Van.md': 'A vehicle, not an automobile. #work\n' };
const GERMAN =
  'Im Herbst schneiden wir hinter dem Haus alle alten Zweige zurück, damit im nächsten Sommer wieder genug Licht auf unsere Beete fällt.';

test('query variants add results, and a note that matches several ranks first', async () => {
  const vault = makeVault({ ...CARS, 'Auto.md': 'Das Fahrzeug.', 'Jam.md': 'Plums.' });
  const paths = await vault.paths('search', { query: 'vehicle', also: ['automobile', 'Fahrzeug'] });
  expect([paths[0], paths.length]).toEqual(['Van.md', 3]);
  expect(await vault.paths('search', { query: 'vehicle -tag:work', also: ['automobile'] })).toEqual(['Car.md']);
  expect((await vault.call('search', { query: 'x', also: ['y'], mode: 'text' })).warnings[0]).toMatch(/also/);
  expect(await vault.error('search', { query: 'x', also: Array(6).fill('y') })).toMatch(/INVALID_ARGUMENT/);
});

test.each(['automobiel', 'atuomobile', 'Autmobile', 'automobbile', 'outomobile', 'automo'])(
  'corrects %j to the closest indexed word',
  async (query) => {
    expect(await makeVault(CARS).call('search', { query })).toMatchObject({
      total: 2,
      corrected: { [query]: 'automobile' },
    });
  },
);

test('never corrects filters, numbers or literal searches', async () => {
  const vault = makeVault({ ...CARS, 'Bill.md': 'Invoice 20311.' });
  const literalOptions = [{ mode: 'text' }, { mode: 'regex' }, { case_sensitive: true }];
  for (const input of [{ query: '"automobiel"' }, { query: '20312' }, ...literalOptions]) {
    const { total, corrected } = await vault.call('search', { query: 'automobiel', ...input });
    expect([total, corrected]).toEqual([0, undefined]);
  }
  expect((await vault.call('search', { query: 'automobile -tyers' })).total).toBe(2);
});

test('spelling correction ignores hidden and deleted notes', async () => {
  const vault = makeVault({ 'Private/a.md': 'Zanzibar', 'b.md': 'Timbuktu' }, { VAULT_HIDE: 'Private' });
  expect((await vault.call('search', { query: 'Zanzibra Timbuktoo Timbukut' })).corrected).toEqual({
    Timbukut: 'timbuktu',
  });
  await vault.call('delete_note', { path: 'b.md' });
  expect((await vault.call('search', { query: 'Timbukut' })).corrected).toBeUndefined();
});

test('in a multilingual vault, matches by n-grams in languages other than English', async () => {
  const vault = makeVault({
    'de1.md': `${GERMAN} Der Pflaumenbaum trägt.`,
    'de2.md': `${GERMAN} Unter den Pflaumenbäumen liegt Laub.`,
    'ru1.md': 'Обрезка деревьев летом.',
    'ru2.md': 'Поговорили об обрезке.',
    'en1.md': 'The plum is ripe.',
    'en2.md': 'Call the plumber.',
  });
  expect(await vault.paths('search', { query: 'Pflaumenbaum' })).toEqual(['de1.md', 'de2.md']);
  expect(await vault.paths('search', { query: 'обрезка' })).toEqual(['ru1.md', 'ru2.md']);
  expect(await vault.paths('search', { query: 'plum' })).toEqual(['en1.md']);
});

test('treats symbols as part of a token in C++ and C#', async () => {
  const vault = makeVault({ 'Vitamin C.md': 'C, see [[C#Dose]].', 'a.md': 'Written in C++.', 'b.md': 'Or C#' });
  expect(await vault.paths('search', { query: 'C++' })).toEqual(['a.md']);
  expect(await vault.paths('search', { query: 'c#' })).toEqual(['b.md']);
  expect(await vault.paths('search', { query: 'c -c++' })).toEqual(['Vitamin C.md', 'b.md']);
});

test('matches a date in a file name by its month name', async () => {
  const vault = makeVault({ '2031-03-05.md': 'Pruned.', '2031-04-05.md': 'Pruned.' });
  expect((await vault.paths('search', { query: 'pruned on 5 April' }))[0]).toBe('2031-04-05.md');
});

test('ranks adjacent query words above distant ones', async () => {
  const filler = 'and so on '.repeat(40);
  const vault = makeVault({ 'a.md': `${filler}silver ${filler}leaf`, 'b.md': `${filler}${filler}silver leaf` });
  expect(await vault.paths('search', { query: 'silver leaf' })).toEqual(['b.md', 'a.md']);
});

test('gives top results the longest excerpts, in complete sentences', async () => {
  const filler = 'This sentence only takes up some room. '.repeat(40);
  const names = Array.from({ length: 10 }, (_, index) => `${index}.md`);
  const vault = makeVault(Object.fromEntries(names.map((name) => [name, `${filler}The plum is ripe. ${filler}`])));
  const texts = (await vault.call('search', { query: 'plum' })).items.map(({ matches }) => matches[0].text);
  for (const text of texts) expect(text).toMatch(/^…(This[^.]*\. )*The plum is ripe\. (This[^.]*\. )*…$/);
  expect(texts[0].length).toBeGreaterThan(texts[9].length * 5);
});

test('returns the line after a matching question as the first match', async () => {
  const text = 'Ann: Where did you plant the quince?\n\nBob: By the gate.\n\nBob: Hello.\n';
  const { items } = await makeVault({ 'a.md': text }).call('search', { query: 'where did Bob plant the quince' });
  expect(items[0].matches[0].line).toBe(3);
});

test.each(['ranked', 'text', 'regex'])('max_matches limits the matches per note in mode %s', async (mode) => {
  const vault = makeVault({ 'a.md': `A plum ${'and more '.repeat(20)}\n`.repeat(60) });
  const countMatches = async (max_matches) =>
    (await vault.call('search', { query: 'plum', mode, max_matches })).items[0].matches.length;
  expect([
    await countMatches(undefined),
    await countMatches(1),
    await countMatches(20),
    await countMatches(99),
  ]).toEqual([3, 1, 20, 50]);
});

test.each([
  ['automobile "old tyres"', /No note satisfies the condition "old tyres"/],
  ['"plum jam"', /No note satisfies the condition "plum jam"/],
  ['tyres tag:work', /none of them satisfies the condition tag:work/],
])('warns about the query %j', async (query, warning) => {
  expect((await makeVault(CARS).call('search', { query })).warnings).toEqual([expect.stringMatching(warning)]);
});

test('ranked search indexes the labels of a drawing, but not its shapes', async () => {
  const vault = makeVault({
    'a.md':
      '---\nexcalidraw-plugin: parsed\n---\n# Excalidraw Data\n## Text Elements\nPond ^a1\n%%\n## Drawing\n```json\n{"type":"ellipse"}\n```\n%%\n',
  });
  const getTotal = async (query, mode) => (await vault.call('search', { query, mode })).total;
  expect([await getTotal('ellipse'), await getTotal('pond'), await getTotal('ellipse', 'text')]).toEqual([0, 1, 1]);
});

test('returns matching files with the notes, and the CLI prints them and the corrections', async () => {
  const vault = makeVault({ 'a.md': 'A heron by the automobile.', 'heron.png': 'x' });
  expect(await vault.call('search', { query: 'automobile' })).not.toHaveProperty('files');
  expect(await vault.paths('search', { query: 'heron', scope: 'files' })).toEqual(['heron.png']);
  expect(renderResult(await vault.call('search', { query: 'heron' })).output).toMatch(/\n\nOther files:\nheron.png\n$/);
  expect(renderResult(await vault.call('search', { query: 'automobiel' })).stderrMessages).toEqual([
    'No note contains "automobiel", so it was corrected to: automobile',
  ]);
});

test('similar notes share words or links and exclude linked notes', async () => {
  const vault = makeVault(
    {
      'Plum.md': 'Prune stone fruit against silver leaf. [[Orchard]]',
      'Orchard.md': 'Stone fruit. [[Bees]]',
      'Pear.md': 'Prune stone fruit against silver leaf, like [[Plum]].',
      'Cherry.md': 'Stone fruit gets silver leaf.',
      'Bees.md': 'Honey.',
      'Tax.md': 'Forms.',
      'Private/Sloe.md': 'Prune stone fruit against silver leaf. Plum.',
    },
    { VAULT_HIDE: 'Private' },
  );
  const { similar, mentions } = await vault.call('related_notes', { path: 'Plum' });
  expect(similar.items).toEqual([{ path: 'Cherry.md' }, { path: 'Bees.md' }]);
  expect(mentions.total).toBe(0);
  expect(await vault.error('related_notes', { path: 'Sloe' })).toMatch(/FILE_NOT_FOUND/);
});

test('a mention matches only a complete name in prose', async () => {
  const lines = [
    'Plumbing, `Plum`, [[Plum]], [a plum](Tax.md), #plum, https://example.org/plum',
    'A PLUM and a plum.',
    '```\nPlum\n```',
    'Some pru\u0301ne.',
    '庭の梅が咲いた',
  ];
  const vault = makeVault({
    'Plum.md': '---\naliases: [Prúne, 梅]\n---\nA plum.',
    'Day.md': `---\nfruit: plum\n---\n${lines.join('\n')}`,
  });
  const { mentions } = await vault.call('related_notes', { path: 'Plum' });
  expect(mentions.items.map(({ line }) => line)).toEqual([5, 9, 10]);
  expect(mentions.items[0]).toEqual({ path: 'Day.md', line: 5, context: 'A PLUM and a plum.' });
});

test.each([
  ['حرب', 'انتهت الحرب في الربيع'],
  ['بالمدرسة', 'ذهب إلى مدرسه قريبة'],
  ['مستشفي', 'في المستشـفى'],
  ['ağaç', 'Bahçedeki ağaçları budadık.'],
  ['ISPARTA', 'Dün ısparta yolundaydık.'],
])('%j matches its inflected forms in %j', async (query, text) => {
  const vault = makeVault({ ...CARS, 'Found.md': text, 'Other.md': `${query} 1` });
  expect((await vault.paths('search', { query })).toSorted()).toEqual(['Found.md', 'Other.md']);
});

test('a phrase with three dots matches an ellipsis character', async () => {
  const vault = makeVault({ 'Wait.md': 'Wait… what?', 'Other.md': 'What? Wait.' });
  for (const query of ['"wait… what"', '"wait... what"'])
    expect(await vault.paths('search', { query })).toEqual(['Wait.md']);
});
