// Checks that bases, Tasks queries and searches list the same rows after a rename.
import { expect, test } from 'vitest';
import { selectBySize } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const NOTES = {
  'Books/Dune.md':
    '---\nrating: 5\nauthor: "[[Herbert]]"\ntags: [book/novel]\n---\n## Chores\n- [ ] task1 #home\n## Other\n- [ ] task2\n',
  'Books/Old/Emma.md': '---\nrating: 4\ntags: [book]\n---\n- [ ] task3 #home/roof\n',
  'Cook Books/Pie.md': '---\nrating: 4\nauthor: Herbert\n---\n## Chores\n- [ ] task4 #homework\n',
  'People/Herbert.md': '- [ ] task5\n',
};
const RENAME_DIRECTORY = ['move_note', { path: 'Books', destination: 'Shelf (new)' }];
const RENAME_NOTE = ['move_note', { path: 'People/Herbert', destination: 'People/Frank' }];
const RENAME_PROPERTY = ['rename_property', { property: 'rating', new_name: 'my score' }];
const RENAME_TAG = ['rename_tag', { tag: 'home', new_tag: 'house' }];

async function listRows(vault) {
  const { content, warnings } = await vault.call('read_note', { path: 'Home', rendered: true });
  expect(warnings ?? []).toEqual([]);
  return content.match(/task\d|(?:Dune|Emma|Pie)(?=\.md)/g)?.toSorted();
}

const CASES = [
  ['base', 'filters: rating > 4', RENAME_PROPERTY],
  ['base', 'views: [{groupBy: {property: note.rating}, groupOrder: [4]}]', RENAME_PROPERTY],
  ['base', 'filters: rating == 4', ['rename_property', { property: 'rating', new_name: 'score', folder: 'Books' }]],
  ['base', 'filters: file.inFolder("books/old")', RENAME_DIRECTORY],
  ['base', 'filters: file.path.contains("Books/")', RENAME_DIRECTORY],
  ['base', 'views: [{groupBy: file.folder, groupOrder: [Books, Cook Books]}]', RENAME_DIRECTORY],
  ['base', 'filters: file.hasLink("Herbert")', RENAME_NOTE],
  ['base', 'filters: author == "Herbert"', RENAME_NOTE],
  ['base', 'views: [{groupBy: author, groupOrder: ["[[Herbert]]"]}]', RENAME_NOTE],
  ['base', 'filters: file.hasTag("home")', RENAME_TAG],
  ['base', 'filters: file.tags.contains("book")', ['rename_tag', { tag: 'book/novel', new_tag: 'novel' }]],
  ['tasks', '(folder includes Books/Old) OR \\\n  (root includes People)', RENAME_DIRECTORY],
  ['tasks', 'path includes Books', RENAME_DIRECTORY],
  ['tasks', 'path does not include Book', RENAME_DIRECTORY],
  ['tasks', 'filename includes Herbert', RENAME_NOTE],
  ['tasks', 'tags include #home', RENAME_TAG],
  ['tasks', 'description includes #home', RENAME_TAG],
  [
    'tasks',
    'heading includes Chores',
    ['update_note', { path: 'Dune', mode: 'rename_heading', heading: 'Chores', content: 'Jobs' }],
  ],
  ['tasks', `path includes {{query.file.property('area')}}`, RENAME_DIRECTORY],
  ['tasks', `{{query.file.property('instruction')}}`, RENAME_DIRECTORY],
  ['query', 'path:Books', RENAME_DIRECTORY],
  ['query', 'tag:#home', RENAME_TAG],
  ['query', '[rating:5]', RENAME_PROPERTY],
];

function buildBlock(language, source) {
  return `\`\`\`${language}\n${source}\n\`\`\`\n`;
}

test.each(CASES.filter((_entry, index) => index % selectBySize(5, 1) === 0))(
  'the %s block %j keeps its rows after %j',
  async (language, source, [tool, input]) => {
    const frontmatter = '---\narea: Books/Old\ninstruction: folder includes Books/Old\n---\n';
    const vault = makeVault({ ...NOTES, 'Home.md': frontmatter + buildBlock(language, source) });
    const expected = await listRows(vault);
    expect(expected).toBeDefined();
    await vault.call(tool, input);
    expect(await listRows(vault)).toEqual(expected);
  },
);

test('a Tasks query keeps the rows that its preset and the global query select', async () => {
  const vault = makeVault({
    ...NOTES,
    '.obsidian/community-plugins.json': '["obsidian-tasks-plugin"]',
    '.obsidian/plugins/obsidian-tasks-plugin/data.json': JSON.stringify({
      globalQuery: 'path does not include Books/Old',
      presets: { shelf: 'root includes Books/' },
    }),
    'Home.md': '```tasks\n({{preset.shelf}}) AND (has tags)\n```\n',
  });
  await vault.call(...RENAME_DIRECTORY);
  expect(await listRows(vault)).toEqual(['Dune', 'Pie', 'task1', 'task4']);
});
