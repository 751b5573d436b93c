// Property: after a rename, a generated Dataview query gives the rows that it gave before, or the rename is refused.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded } from '../support/property.js';
import { makeVault } from '../support/vault.js';

const PATHS = ['Books/Dune', 'Books/Old/Emma', 'Cook Books/Pie', 'People/Ann'];
const QUERY_COUNT = 12;
const pickOne = (...values) => fc.constantFrom(...values);

/** Each note has a unique `id`, by which rows are compared, since a rename changes paths. */
const noteArbitrary = fc.record({
  property: pickOne('', 'rating: 1\n', 'rating: [2, 3]\n', 'tags: [home]\n', 'meta: {rating: 4}\n'),
  line: pickOne('', 'rating:: 5', '#home/roof', '#homework', '- item [rating:: 6]', '[[Dune]]'),
  task: pickOne('', '#home', '[rating:: 7]', '#homework'),
  author: pickOne('Dune', 'Ann'),
});

const valueArbitrary = pickOne(
  'rating',
  'row["rating"]',
  'author.rating',
  'meta.rating',
  '[[Dune]].rating',
  'file.frontmatter.rating',
  'file.tasks.rating',
  'map(list(1), (score) => list(score, rating))',
  'map(list(1), (rating) => rating)',
  'contains(file.tags, "#home")',
  'econtains(file.etags, "#home/roof")',
  'contains(file.tasks.text, "#home")',
  'file.folder != "Books"',
  'contains(file.path, "Books/")',
  'startswith(file.folder, "Book")',
  'contains(list("Dune", "Pie"), file.name)',
  'regextest("^Books", file.folder)',
  'author = [[Dune]]',
  'contains(meta(file.tasks[0].section).subpath, "Jobs")',
  '"rating #home Books Dune"',
);
const sourceArbitrary = pickOne('""', '"Books"', '-"Books/Old"', '"Books/Dune" OR #home', '-#home/roof', '[[Dune]]');
const queryArbitrary = fc
  .tuple(
    valueArbitrary,
    sourceArbitrary,
    pickOne('', 'FLATTEN rating', 'FLATTEN 9 AS score', 'FLATTEN 9 AS rating', 'WHERE rating'),
    pickOne('', 'rating', 'author.id'),
  )
  .map(([value, source, clause, groupKey]) => {
    const columns = groupKey ? 'rows.id, rows.rating' : `id, ${value}`;
    const clauses = `WHERE id SORT id ${clause} ${groupKey && `GROUP BY ${groupKey}`}`;
    return `TABLE WITHOUT ID ${columns} FROM ${source} ${clauses}`;
  });

const renameArbitrary = fc.oneof(
  fc
    .record({ new_name: pickOne('score', 'My score', 'limit', '2nd'), folder: pickOne('', 'Books') })
    .map((input) => ['rename_property', { property: 'rating', ...input }]),
  fc
    .record({ tag: pickOne('home', 'home/roof'), new_tag: pickOne('house', 'house/top') })
    .map((input) => ['rename_tag', input]),
  pickOne(
    ['move_note', { path: 'Books', destination: 'Shelf (new)' }],
    ['move_note', { path: 'Books/Old', destination: 'Books/Past' }],
    ['move_note', { path: 'Dune', destination: 'Books/Sand' }],
    ['update_note', { path: 'Dune', mode: 'rename_heading', heading: 'Jobs', content: 'Chores' }],
  ),
);

function buildNote({ property, line, task, author }, index) {
  return `---\nid: ${index + 1}\nauthor: "[[${author}]]"\n${property}---\n${line}\n\n## Jobs\n- [ ] task ${task}\n`;
}

async function runQueries(vault) {
  const results = [];
  for (const [, query] of vault.read('Q.md').matchAll(/```dataview\n(.*)\n/g))
    results.push((await vault.call('run_query', { language: 'dataview', query })).items);
  return results;
}

test('a rename preserves the rows of each Dataview query', async () => {
  let repairCount = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(noteArbitrary, { minLength: PATHS.length, maxLength: PATHS.length }),
      fc.array(queryArbitrary, { minLength: QUERY_COUNT, maxLength: QUERY_COUNT }),
      renameArbitrary,
      async (notes, queries, [tool, input]) => {
        const vault = makeVault({
          ...Object.fromEntries(PATHS.map((path, index) => [`${path}.md`, buildNote(notes[index], index)])),
          'Q.md': queries.map((query) => `\`\`\`dataview\n${query}\n\`\`\`\n`).join(''),
        });
        const expectedRows = await runQueries(vault);
        const result = await vault.call(tool, input).catch((error) => {
          expect(error.message).toMatch(/has a query|^No note/);
          return {};
        });
        repairCount += result.queriesUpdated ?? 0;
        expect(await runQueries(vault), vault.read('Q.md')).toEqual(expectedRows);
        await vault.close();
      },
    ),
    seeded(60),
  );
  expect(repairCount).toBeGreaterThan(scaleMinimum(100));
});
