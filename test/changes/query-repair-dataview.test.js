// Checks the text that a rename gives to Dataview's queries and inline fields.
import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const buildBlock = (text, language = 'dataview') => `\`\`\`${language}\n${text}\n\`\`\`\n`;
const NOTES = {
  'Books/Dune.md':
    '---\nrating: 5\nauthor: "[[Herbert]]"\nmeta: {rating: 1}\nmood: "#home"\n---\n## Chores\n- [ ] a #home [rating:: 2]\n',
  'Books/Old/Emma.md': '**Rating**:: 4\nstate:: #home\n#home/roof\n',
  'People/Herbert.md': '---\nrating: 3\n---\n#homework\n',
};
const renameProperty = (newName, directory) => [
  'rename_property',
  { property: 'rating', new_name: newName, folder: directory },
];
const RENAME_TAG = ['rename_tag', { tag: 'home', new_tag: 'house' }];

/** `cases` has pairs of a query and its expected text, which defaults to the query. They share one rename. */
async function expectQueries([tool, input], cases) {
  const vault = makeVault({ ...NOTES, 'Q.md': cases.map(([query]) => buildBlock(query)).join('') });
  const { warnings = [] } = await vault.call(tool, input);
  expect(vault.read('Q.md')).toBe(cases.map(([query, expected = query]) => buildBlock(expected)).join(''));
  expect(warnings).toEqual([]);
}

test('a property rename changes the names that read the property, and no others', () =>
  expectQueries(renameProperty('score'), [
    ['TABLE rating AS rating WHERE Rating SORT row["rating"]', 'TABLE score AS rating WHERE score SORT row["score"]'],
    ['LIST author.rating + [[Dune]].rating + meta.rating', 'LIST author.score + [[Dune]].score + meta.rating'],
    ['LIST file.frontmatter.rating', 'LIST file.frontmatter.score'],
    ['LIST rows.rating GROUP BY rating', 'LIST rows.score GROUP BY score'],
    ['LIST rating FLATTEN rating SORT row["rating"]', 'LIST score FLATTEN score SORT row["score"]'],
    ['LIST rating FLATTEN rating + 1 AS rating', 'LIST rating FLATTEN score + 1 AS rating'],
    ['LIST rating FLATTEN 1 AS score', 'LIST file.link.score FLATTEN 1 AS score'],
    ['LIST map(file.tasks, (rating) => rating.rating)', 'LIST map(file.tasks, (rating) => rating.score)'],
    ['TASK WHERE rating', 'TASK WHERE score'],
    ['LIST WHERE kind = "rating" AND file.rating // rating'],
    ['LIST RATING'],
  ]));

test('a new property name is written in a form that Dataview parses', async () => {
  await expectQueries(renameProperty('My Score'), [
    ['LIST rating + file.frontmatter.rating', 'LIST my-score + file.frontmatter["My Score"]'],
  ]);
  await expectQueries(renameProperty('from'), [
    ['LIST rating', 'LIST row["from"]'],
    ['LIST rating FLATTEN rating', 'LIST rating FLATTEN row["from"] AS rating'],
  ]);
});

test('a property rename in one directory widens only the queries that read both sides', () =>
  expectQueries(renameProperty('score', 'Books'), [
    ['LIST rating FROM "Books"', 'LIST score FROM "Books"'],
    ['LIST rating FROM "People"'],
    ['LIST rating', 'LIST ldefault(rating, score)'],
    ['LIST rows.rating GROUP BY 1', 'LIST default(rows.rating, rows.score) GROUP BY 1'],
  ]));

test('a directory rename changes sources and compared paths', () =>
  expectQueries(
    ['move_note', { path: 'Books', destination: 'My Shelf' }],
    [
      ['LIST FROM "Books" AND -"Books/Old/Emma"', 'LIST FROM "My Shelf" AND -"My Shelf/Old/Emma"'],
      ['LIST WHERE file.folder = "Books/Old"', 'LIST WHERE file.folder = "My Shelf/Old"'],
      ['LIST WHERE regexmatch("Books/.*", file.path)', 'LIST WHERE regexmatch("My Shelf/.*", file.path)'],
      ['LIST WHERE contains(lower(file.path), "books")', 'LIST WHERE contains(lower(file.path), "my shelf")'],
      ['LIST FROM "Books/<% tp.file.title %>" LIMIT <% n %>', 'LIST FROM "My Shelf/<% tp.file.title %>" LIMIT <% n %>'],
      ['LIST "Books" FROM "Bookshop" WHERE kind = "Books" OR file.name = "Books"'],
    ],
  ));

test('a note rename changes links and compared names', () =>
  expectQueries(
    ['move_note', { path: 'Herbert', destination: 'People/Frank' }],
    [
      ['LIST FROM [[Herbert|him]] OR outgoing([[Herbert]])', 'LIST FROM [[Frank|him]] OR outgoing([[Frank]])'],
      ['LIST WHERE author = link("Herbert")', 'LIST WHERE author = link("Frank")'],
      ['LIST WHERE author.file.name != "Herbert"', 'LIST WHERE author.file.name != "Frank"'],
      ['LIST WHERE kind = "Herbert"'],
    ],
  ));

test('a tag rename changes sources and compared tags', () =>
  expectQueries(RENAME_TAG, [
    ['LIST FROM #home/roof OR #Home OR #homework', 'LIST FROM #house/roof OR #house OR #homework'],
    ['LIST FLATTEN file.etags AS t WHERE t = "#home"', 'LIST FLATTEN file.etags AS t WHERE t = "#house"'],
    [
      'LIST WHERE !contains(file.tags, "#home")',
      'LIST WHERE !(contains(file.tags, "#home") OR contains(file.tags, "#house"))',
    ],
    ['TASK FROM "Books" WHERE contains(text, "#home")', 'TASK FROM "Books" WHERE contains(text, "#house")'],
    ['LIST WHERE state = "#home" OR mood = "#home"', 'LIST WHERE state = "#house" OR mood = "#home"'],
  ]));

test('a heading rename changes links and compared sections', () =>
  expectQueries(
    ['update_note', { path: 'Dune', mode: 'rename_heading', heading: 'Chores', content: 'Odd: jobs' }],
    [
      ['TASK WHERE meta(section).subpath = "Chores"', 'TASK WHERE meta(section).subpath = "Odd jobs"'],
      ['TASK WHERE section = [[Dune#Chores]]', 'TASK WHERE section = [[Dune#Odd jobs]]'],
    ],
  ));

test('queries and inline fields are repaired in every container, and undo restores them', async () => {
  const buildFiles = (name) => ({
    'A.md': [
      `---\n${name}: 1\ntotal: "\`= this.${name} + 1\`"\n---`,
      `> [!note]\n> \`\`\`dataview\n> LIST\n>   ${name}\n> \`\`\`\n`,
      `- item (${name}:: 2)\n\t\`\`\`dataview\n\tLIST ${name}\n\t\`\`\`\n- [ ] task [${name}:: 3]\n`,
      `\`\`\`\`ad-note\n**${name}**:: 4\n${buildBlock(`LIST ${name}`)}\`\`\`\`\n`,
      `\`\` = this.${name} \`\` \`[rating:: 5]\`\n${buildBlock('rating::new()', 'rust')}`,
    ]
      .join('\n')
      .replaceAll('\n', '\r\n'),
    'B.canvas': JSON.stringify({ nodes: [{ type: 'text', text: buildBlock(`LIST "a" + row["${name}"]`) }] }),
    'Template.md': `\`= this.${name}\``,
  });
  const vault = makeVault(buildFiles('rating'));
  const { changeId, queriesUpdated } = await vault.call(...renameProperty('score'));
  expect([vault.files(), queriesUpdated]).toEqual([buildFiles('score'), 7]);
  await vault.call('undo', { change_id: changeId });
  expect(vault.files()).toEqual(buildFiles('rating'));
});

test("a task's built-in field keeps its name, and a TASK query still falls back to the page's", async () => {
  const vault = makeVault({
    'A.md': '---\ndue: 2031-03-01\nstatus: open\n---\n- [ ] a [due:: 2031-03-02]\n',
    'Q.md': buildBlock('TASK WHERE due AND status = " "'),
  });
  const steps = ['due', 'status'].map((property) => ({
    tool: 'rename_property',
    arguments: { property, new_name: `${property}2` },
  }));
  await vault.call('batch', { steps });
  expect(vault.files()).toEqual({
    'A.md': '---\ndue2: 2031-03-01\nstatus2: open\n---\n- [ ] a [due:: 2031-03-02]\n',
    'Q.md': buildBlock('TASK WHERE ldefault(due, due2) AND status = " "'),
  });
});

test.each([
  ['TASK WHERE rating', renameProperty('text'), /"Q.md" has a query in which "rating" cannot become "text"/],
  ['LIST', renameProperty('a.b'), /"a.b" cannot be the key of the inline field in "Books\/Old\/Emma.md"/],
  ['LIST WHERE file.name = "Dune"', ['move_note', { path: 'Dune', destination: 'Emma' }], /would also match "Emma"/],
  [
    'LIST FROM #poem',
    ['rename_property', { property: 'tags', new_name: 'topics' }],
    /reads the property "tags" as tags/,
  ],
  ['LIST file.day', ['rename_property', { property: 'date', new_name: 'read' }], /"date" as file.day/],
])('a rename that would change the rows of %j is refused', async (query, call, error) => {
  const files = { ...NOTES, 'Ode.md': '---\ntags: [poem]\ndate: 2031-03-01\n---\n', 'Q.md': buildBlock(query) };
  const vault = makeVault(files);
  expect(await vault.error(...call)).toMatch(error);
  expect(vault.files()).toEqual(files);
});

test('a hidden query is repaired for the hidden notes that it reads, and is not disclosed', async () => {
  const buildHiddenNote = (name) => `---\nrating: 1\n---\n\`= this.rating\`\n${buildBlock(`LIST ${name}`)}`;
  const vault = makeVault(
    {
      'A.md': '---\nrating: 2\n---\n',
      'Private/P.md': buildHiddenNote('rating'),
      'Private/T.md': buildBlock('TASK WHERE rating'),
    },
    { VAULT_HIDE: 'Private' },
  );
  expect(await vault.error(...renameProperty('text'))).toMatch(/^error.*A hidden file has a query(?!.*Private)/);
  const [tool, input] = renameProperty('score');
  expect(JSON.stringify(await vault.call(tool, { ...input, dry_run: true }))).not.toMatch(
    /Private|LIST|queriesUpdated/,
  );
  await vault.call(tool, input);
  expect(vault.read('Private/P.md')).toBe(buildHiddenNote('ldefault(rating, score)'));
});

test('keep_later makes a later query follow the reverted move', async () => {
  const vault = makeVault({ ...NOTES, 'Q.md': buildBlock('LIST FROM "Books"') });
  const { changeId } = await vault.call('move_note', { path: 'Books', destination: 'Shelf' });
  await vault.call('update_note', { path: 'Q', mode: 'append', content: buildBlock('TASK FROM "Shelf/Old"') });
  await vault.call('undo', { change_id: changeId, keep_later: true });
  expect(vault.read('Q.md').match(/FROM .*/g)).toEqual(['FROM "Books"', 'FROM "Books/Old"']);
});

test('a repaired link is not reported, although its new text named another file before', async () => {
  const vault = makeVault({ 'art/seed.png': 'x', 'art/leaf.png': 'x', 'Q.md': '`= [[seed.png]].file`' });
  const { warnings } = await vault.call('move_note', { path: 'art/seed.png', destination: 'leaf' });
  expect([vault.read('Q.md'), warnings]).toEqual(['`= [[leaf.png]].file`', []]);
});
