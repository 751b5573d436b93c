import { expect, test } from 'vitest';
import { shortenQueryTimeout } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const NOTES = {
  'Books/Flora.md':
    '---\nrating: 5\nread: 2031-03-02\nauthor: "[[Botanist]]"\ntags: [book/old]\nshelf mark: B2\n---\n![[leaf.png]]',
  'Books/Fauna.md': '---\nrating: 10\nauthor: ["[[People/Botanist|her]]"]\ntags: [book]\n---\n',
  'Books/Fungi.md': '---\ntags: [book]\n---\n[[Flora]]',
  'People/Botanist.md': '',
  'leaf.png': '',
};

function createFormulaVault(expression) {
  const views = [{ filters: 'file.name == "Flora"', order: ['formula.it'] }];
  return makeVault({ ...NOTES, 'One.base': { formulas: { it: expression, twice: 'rating * 2' }, views } });
}

test.each([
  ['1 + 2 * 3 - -1 % 2', 8],
  ['formula.twice + note["shelf mark"].length', 12],
  ['if(missing, "yes")', null],
  ['missing == null && !missing.contains("a") && !(missing > 1)', true],
  ['read + "1M"', '2031-04-02'],
  ['(date("2031-03-12") - read).days', 10],
  ['read.format("dddd") + " " + duration("2w")', 'Sunday 14 days'],
  ['author == link("People/Botanist#Life", "x")', true],
  ['author.asFile().folder', 'People'],
  [
    '[file.hasTag("book"), tags.contains("book"), file.inFolder("Book"), file.hasLink("leaf.png")]',
    [true, true, false, true],
  ],
  ['file.backlinks.map(value.asFile().name)', ['Fungi']],
  ['[3, 1, 3, 2].unique().sort().filter(index > 0).reduce(acc + value, 0)', 5],
  ['"a:b:c".replace(/:/, "-").split(":", 1).join("").title()', 'A-b'],
  ['(2.345).round(1).toFixed(2)', '2.30'],
  ['[[9, 1, 2].median(), [4, 1, "x", 2, 9].median(), [2, 4, 4, 4, 5, 5, 7, 9].stddev(), [].median()]', [2, 3, 2, null]],
  [
    '[date("20310302"), date("203103020930"), date(20310302093015)]',
    ['2031-03-02', '2031-03-02T09:30:00', '2031-03-02T09:30:15'],
  ],
  ['[read == date("2031-03-02 09:30"), date("2031-03-02 09:31") == date("2031-03-02 09:30")]', [true, false]],
  ['this.file.name', 'One.base'],
  ['[constructor, note["__proto__"], file.properties.toString == null]', [null, null, true]],
])('evaluates %s to %j', async (expression, expected) => {
  expect(
    (await createFormulaVault(expression).call('query_base', { path: 'One' })).items[0].values['formula.it'],
  ).toEqual(expected);
});

test.each([
  ['rating +', /INVALID_ARGUMENT.*"rating \+"/],
  ['nope(1)', /INVALID_ARGUMENT.*nope\(1\)/],
  ['"".constructor.constructor("return process")()', /INVALID_ARGUMENT/],
  ['formula.it', /refers to itself/],
  [`${'('.repeat(300)}1${')'.repeat(300)}`, /INVALID_ARGUMENT.*200 levels/],
  ['"x".repeat(1000).repeat(1000).repeat(1000)', /TOO_LARGE/],
  [`/^(a+)+$/.matches("${'a'.repeat(60)}!")`, /TIMEOUT/],
])('rejects an expression that cannot be evaluated, and reports the cause (%#)', async (expression, expectedError) => {
  if (expectedError.test('TIMEOUT')) shortenQueryTimeout();
  expect(await createFormulaVault(expression).error('query_base', { path: 'One.base' })).toMatch(expectedError);
});

test('returns null and one warning for failing cells, and rejects a failing filter', async () => {
  const files = { 'A.md': '---\nn: "1"\n---\n', 'B.md': '---\nn: x\n---\n', 'C.md': '---\nn: y\n---\n' };
  const baseRequest = { language: 'base' };
  const view = 'views: [{order: [formula.it], sort: [{property: formula.it, direction: DESC}]}]';
  const vault = makeVault(files);
  const { items, warnings } = await vault.call('run_query', {
    ...baseRequest,
    query: `formulas: {it: number(n)}\n${view}`,
  });
  expect(items.map(({ values }) => values['formula.it']).sort()).toEqual([1, null, null]);
  expect(warnings).toEqual([expect.stringMatching(/formula\.it.*"B\.md"/)]);
  const filteredRequest = { ...baseRequest, query: 'formulas: {it: number(n)}\nfilters: formula.it > 0' };
  expect(await vault.error('run_query', filteredRequest)).toMatch(/INVALID_ARGUMENT.*"B\.md"/);
});

test('sets group only on the rows of a view with groupBy', async () => {
  const vault = makeVault({ 'A.md': '---\nbed: south\n---\n', 'B.md': '---\nbed: north\n---\n', 'C.md': '' });
  const queryGroups = async (view) =>
    (await vault.call('run_query', { language: 'base', query: `views: [${view}]` })).items.map((row) => row.group);
  expect(await queryGroups('{groupBy: {property: bed}, sort: [{property: file.name}]}')).toEqual([
    'north',
    'south',
    null,
  ]);
  expect(await queryGroups('{sort: [{property: bed}]}')).toEqual([undefined, undefined, undefined]);
});

test("applies each view's filters, columns, sort and limit, even if another view is invalid", async () => {
  const vault = makeVault({
    ...NOTES,
    'Books.base': {
      filters: { and: ['file.hasTag("book")', { not: ['file.name == "Never"'] }] },
      views: [
        { name: 'Best', order: ['file.name', 'rating'], sort: [{ property: 'rating', direction: 'DESC' }], limit: 2 },
        { name: 'By author', filters: 'list(author).contains(this)' },
        { name: 'Old', filters: 'not(empty(rating))' },
      ],
    },
  });
  expect(await vault.call('query_base', { path: 'Books.base' })).toMatchObject({
    items: [{ values: { 'file.name': 'Fauna', rating: 10 } }, { values: { 'file.name': 'Flora', rating: 5 } }],
    total: 2,
    views: ['Best', 'By author', 'Old'],
  });
  const byAuthorRequest = { path: 'Books.base', view: 'By author' };
  expect(await vault.paths('query_base', byAuthorRequest)).toEqual([]);
  expect(await vault.paths('query_base', { ...byAuthorRequest, this_note: 'Botanist' })).toEqual([
    'Books/Fauna.md',
    'Books/Flora.md',
  ]);
  expect(await vault.error('query_base', { path: 'Books.base', view: 'Old' })).toMatch(/not\(empty\(rating\)\)/);
  expect(await vault.error('query_base', { path: 'Books.base', view: 'New' })).toMatch(/NO_MATCH.*"Best"/);
});

test('evaluates where and sort as Bases expressions, and sorts empty values last', async () => {
  const query = { where: 'file.inFolder("Books")', sort: ['rating desc', 'file.name'] };
  expect(await makeVault(NOTES).paths('query_notes', query)).toEqual([
    'Books/Fauna.md',
    'Books/Flora.md',
    'Books/Fungi.md',
  ]);
});

test.each([
  [{ groupOrder: ['Planned', null, 'Done'] }, ['C', 'B', 'E', 'A']],
  [{ groupOrder: ['Done', 'Planned', 'Done'], limit: 2 }, ['A', 'C']],
  [{ groupOrder: ['[[Notes/A|first]]'] }, ['D']],
  [{ groupOrder: [] }, []],
  [{ groupOrder: [], groupBy: undefined }, ['E', 'D', 'C', 'B', 'A']],
])('a view with %j lists %j', async (options, expected) => {
  const statuses = { A: 'Done', B: 'Planned', C: 'Planned', D: '"[[A]]"', E: '' };
  const notes = Object.entries(statuses).map(([name, status]) => [`Notes/${name}.md`, `---\nstatus: ${status}\n---\n`]);
  const view = { groupBy: { property: 'status' }, sort: [{ property: 'file.name', direction: 'DESC' }], ...options };
  const base = { filters: 'file.ext == "md"', views: [view] };
  const { items } = await makeVault({ ...Object.fromEntries(notes), 'Board.base': base }).call('query_base', {
    path: 'Board',
  });
  expect(items.map(({ values }) => values['file.name'])).toEqual(expected);
});
