// `OR`, brackets and negation in a ranked search and in a `query` block.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../support/property.js';
import { makeVault } from '../support/vault.js';

const FILES = {
  'Fruit/Plum.md': '---\nstatus: ripe\n---\n#fruit #sweet\nVictoria jam, made with f(x) sugar\n',
  'Fruit/Lemon.md': '---\nstatus: in progress\n---\n#fruit\nsour curd ✓\n',
  'Greens (old)/Kale.md': '---\nsown: true\n---\n#greens\nsour soup\n',
  'Beet.md': '#sweet\nsugar soup, and the odds ratio (OR)\n',
  'Fruit/prices.txt': 'quince paste',
  'list.txt': 'medlar jelly',
};

const toNames = (paths) => paths.map((path) => /(\w+)\.\w+$/.exec(path)[1]).sort();

async function findNames(vault, query, options = {}) {
  return toNames(await vault.paths('search', { query, ...options })).join(' ');
}

test('evaluates OR, brackets and negation with the precedence of Obsidian', async () => {
  const vault = makeVault(FILES);
  for (const [query, expected, options] of [
    ['tag:fruit OR tag:greens', 'Kale Lemon Plum'],
    ['tag:fruit tag:sweet OR tag:greens', 'Kale Plum'],
    ['tag:fruit (tag:sweet OR tag:greens)', 'Plum'],
    ['(tag:greens)OR(tag:sweet -tag:fruit)', 'Beet Kale'],
    ['(tag:fruit AND tag:sweet) OR tag:greens', 'Kale Plum'],
    ['-(tag:fruit tag:sweet)', 'Beet Kale Lemon'],
    ['-(tag:fruit OR tag:sweet)', 'Kale'],
    ['-tag:fruit OR tag:sweet', 'Beet Kale Plum'],
    ['sour soup OR jam', 'Kale Plum'],
    ['"sugar soup" OR tag:greens', 'Beet Kale'],
    ['sour (soup OR jam)', 'Kale'],
    ['which is sour (tag:sweet OR tag:greens)', 'Kale'],
    ['soup -(sour soup)', 'Beet'],
    ['✓ OR jam', 'Lemon Plum'],
    ['path:(Fruit OR "Greens (old)") -file:(plum)', 'Kale Lemon'],
    ['tag:(#fruit -#sweet)', 'Lemon'],
    ['[status:ripe OR in progress]', 'Lemon Plum'],
    ['-[status:(ripe OR "in progress")]', 'Beet Kale'],
    ['[sown OR status]', 'Kale Lemon Plum'],
    ['[status:"ripe OR in progress"]', ''],
    ['curd OR jam', 'Lemon Plum', { also: ['soup OR (sugar'] }],
    ['victoria OR curd', 'Lemon', { case_sensitive: true }],
    ['Victoria OR tag:greens', 'Kale Plum', { case_sensitive: true }],
    ['quince OR medlar', 'list prices', { scope: 'files' }],
    ['medlar OR tag:fruit', 'list', { scope: 'files' }],
    ['medlar OR path:Fruit', 'list prices', { scope: 'files' }],
    ['-(quince paste)', 'list', { scope: 'files' }],
  ])
    expect(await findNames(vault, query, options), query).toBe(expected);
});

test('brackets in ordinary words, and the modes text and regex, have no syntax', async () => {
  const vault = makeVault(FILES);
  for (const [query, expected, options] of [
    ['f(x)', 'Plum'],
    ['f(x) OR curd', 'Lemon Plum'],
    ['jam (maybe curd)', 'Lemon Plum'],
    ['1) curd :)', 'Lemon'],
    ['(curd', 'Lemon'],
    ['about /lemon curd/ recipes', 'Lemon'],
    ['[curd](my page)', 'Lemon'],
    ['odds (OR)', 'Beet'],
    ['path:"Greens (old)"', 'Kale'],
    ['(curd|jam)(,| ✓)', 'Lemon Plum', { mode: 'regex' }],
    ['(OR', 'Beet', { mode: 'text' }],
  ])
    expect(await findNames(vault, query, options), query).toBe(expected);
});

test('refuses what cannot be evaluated', async () => {
  const vault = makeVault(FILES);
  for (const [query, expected] of [
    ['tag:fruit OR', /lacks a condition/],
    ['jam OR OR curd', /lacks a condition/],
    ['(OR jam) curd', /lacks a condition/],
    ['(tag:fruit OR tag:greens', /unmatched bracket/],
    ['tag:fruit OR tag:greens) jam', /unmatched bracket/],
    ['-(jam curd', /unmatched bracket/],
    ['tag:fruit(jam OR curd)', /opens within a word/],
    ['"jam"OR"curd"', /no space after OR/],
    ['path:(tag:fruit OR Greens)', /inside path:/],
    ['tag:(fruit OR 12)', /is not a tag/],
    [`${'('.repeat(2000)}jam${')'.repeat(2000)}`, /nested more than 50/],
    ['[a OR b:c OR d]', /both its name and its value/],
    ['path:()', /is empty/],
    ['[status:ripe OR -raw]', /not a list of values/],
    ['tag:fruit NOT tag:sweet', /Put - directly before/],
    ['tag:fruit or tag:greens', /Write OR/],
    ['line:(sour soup)', /does not support "line:"/],
    ['jam OR task-todo:curd', /does not support "task-todo:"/],
    ['jam OR path:/Fr(ui)t/', /Use mode regex/],
  ])
    expect(await vault.error('search', { query }), query).toMatch(
      new RegExp(`^error\\[INVALID_ARGUMENT\\].*${expected.source}`),
    );
});

test('the words of alternatives rank the notes and select their lines', async () => {
  const { items } = await makeVault(FILES).call('search', { query: 'tag:greens OR curd' });
  expect(items).toMatchObject([{ path: 'Fruit/Lemon.md', matches: [{ line: 5 }] }, { path: 'Greens (old)/Kale.md' }]);
});

test('a query block has the same syntax, and requires every word', async () => {
  const blocks = ['sour soup', 'jam OR tag:greens OR file:list'].map((query) => `\`\`\`query\n${query}\n\`\`\`\n`);
  const vault = makeVault({ ...FILES, 'Report.md': blocks.join('\nNext\n\n') });
  const { content } = await vault.call('read_note', { path: 'Report', rendered: true });
  const results = content.split('Next').map((text) => toNames(text.match(/\w+\.(?:md|txt)/g)));
  expect(results.map((names) => names.filter((name) => name !== 'Report'))).toEqual([
    ['Kale'],
    ['Kale', 'Plum', 'list'],
  ]);
});

test('a generated expression finds the notes for which it is true', async () => {
  const tags = ['a', 'b', 'c'];
  const notes = Array.from({ length: 8 }, (_, bits) => ({
    path: `n${bits}.md`,
    tags: tags.filter((_tag, bit) => bits & (1 << bit)),
  }));
  const vault = makeVault(Object.fromEntries(notes.map((note) => [note.path, `x #${note.tags.join(' #')}`])));
  const combine = (operand, separator, method) =>
    fc.array(operand, { minLength: 1, maxLength: 3 }).map((operands) => ({
      text: operands.map(({ text }) => text).join(separator),
      holds: (note) => operands[method](({ holds }) => holds(note)),
    }));
  function createDisjunction(depth) {
    const tag = fc
      .constantFrom(...tags)
      .map((name) => ({ text: `tag:${name}`, holds: (note) => note.tags.includes(name) }));
    const atom =
      depth === 0
        ? tag
        : fc.oneof(
            tag,
            createDisjunction(depth - 1).map((inner) => ({ ...inner, text: `(${inner.text})` })),
          );
    const negation = atom.map(({ text, holds }) => ({ text: `-${text}`, holds: (note) => !holds(note) }));
    return combine(combine(fc.oneof(atom, negation), ' ', 'every'), ' OR ', 'some');
  }
  await fc.assert(
    fc.asyncProperty(createDisjunction(2), async ({ text, holds }) => {
      const expected = notes.filter(holds).map(({ path }) => path);
      expect((await vault.paths('search', { query: text })).sort(), text).toEqual(expected);
    }),
    seeded(200),
  );
});
