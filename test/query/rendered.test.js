import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createUnsavedNote } from '../../lib/changes/create.ts';
import { findDynamicBlocks } from '../../lib/query/render/dynamic-blocks.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { makeVault } from '../support/vault.js';
import { slowTest } from '../support/size.js';

const buildCodeBlock = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;
const NOTES = {
  'Oak.md':
    '---\nheight: 30\n---\n#tree\nuse:: beams | casks\n## Bark\nrough ^rough\n\nand grey\n## Jobs\n- [ ] prune\n\t- [x] get a saw\n',
  'Elm.md': '#tree\nIt is `= this.file.name`.\n',
  'Trees.base':
    'filters: file.hasTag("tree")\nproperties:\n  note.height: {displayName: Metres}\nviews:\n  - name: All\n  - name: Tall\n    filters: height > this.least\n    order: [file.name, height]\n',
  'Private/Diary.md': '#tree secret\n- [ ] secret\n',
  'leaf.png': '',
};

function renderNote(text, files = {}, input = {}) {
  const vault = makeVault({ ...NOTES, ...files, 'Home.md': text }, { VAULT_HIDE: 'Private' });
  return vault.call('read_note', { path: 'Home', rendered: true, ...input });
}

test.each([
  [
    `${buildCodeBlock('dataview', 'TABLE use FROM #tree')}\nend`,
    '| File | use |\n| --- | --- |\n| [[Elm.md]] | - |\n| [[Oak.md]] | beams \\| casks |\n\nend',
  ],
  [buildCodeBlock('dataview', 'LIST rows.file.name FROM #tree GROUP BY "all"'), '- all:\n  - Elm\n  - Oak'],
  [buildCodeBlock('dataview', 'LIST FROM #none'), '_No results._'],
  [buildCodeBlock('dataview', 'TASK GROUP BY file.link'), '**[[Oak.md]]**\n- [ ] prune\n  - [x] get a saw'],
  [buildCodeBlock('tasks', 'not done'), '- [ ] prune ([[Oak.md]])'],
  [buildCodeBlock('query', '(([height] OR path:leaf) OR tag:none) -file:Elm'), '- [[Oak.md]]\n- [[leaf.png]]'],
  [
    buildCodeBlock('base', 'views: [{groupBy: height, groupOrder: [30]}]'),
    '**30**\n\n| file.name |\n| --- |\n| [[Oak.md]] |',
  ],
  [
    '> [!note]\n> ```base\n> filters:\n>   and:\n>     - height\n> ```',
    '> [!note]\n> | file.name |\n> | --- |\n> | [[Oak.md]] |',
  ],
  ['- ```dataview\n  LIST FROM #tree\n  ```\n', '- - [[Elm.md]]\n  - [[Oak.md]]\n'],
  ['least:: 1\r\n~~~dataview\r\nLIST this.least\r\nFROM "Oak"', 'least:: 1\n- [[Oak.md]]: 1'],
  [
    '---\nleast: 9\n---\n![[Trees.base#Tall]]',
    '---\nleast: 9\n---\n| file.name | Metres |\n| --- | --- |\n| [[Oak.md]] | 30 |',
  ],
  ['It is `= [[Oak]].height + 1` m, `==`, `=x` and `` `= 1 + 1` ``.', 'It is 31 m, `==`, `=x` and `` `= 1 + 1` ``.'],
  [
    '| a |\n|---|\n| `= [[Oak]].use` ![[Oak#Jobs\\|x]] |',
    '| a |\n|---|\n| beams \\| casks ## Jobs<br>- [ ] prune<br>\t- [x] get a saw |',
  ],
  ['> ![[Oak#Bark]]\n', '> ## Bark\n> rough ^rough\n> \n> and grey\n'],
  ['Bark is ![it](Oak.md#^rough), see ![[leaf.png]] and [[Oak]].', 'Bark is rough, see ![[leaf.png]] and [[Oak]].'],
  ['See ![[Elm]] there', 'See \n#tree\nIt is Elm.\n\n there'],
  ['![[#B]]\n\n# B\nb', '# B\nb\n\n# B\nb'],
  ['````\n```dataview\nLIST\n```\n![[Oak]]\n````', '````\n```dataview\nLIST\n```\n![[Oak]]\n````'],
])('renders %j as %j', async (text, content) => {
  expect(await renderNote(text)).toEqual({
    path: 'Home.md',
    content,
    totalLines: expect.any(Number),
    truncated: false,
  });
});

test.each([
  [buildCodeBlock('dataviewjs', 'dv.list([1])'), /^Line 1: this dataviewjs block .*JavaScript/],
  ['a\n`$= dv.current()`\n`$= 1`', /^Line 2, 3: this inline query .*JavaScript/],
  [buildCodeBlock('dataview', 'TABLE FROM csv("a")'), /csv/],
  [buildCodeBlock('base', 'filters: ['), /base block/],
  ['![[Home]]', /embeds itself/],
  ['![[Oak#Root]]', /no heading "Root"/],
  ['![[Diary]]', /no file "Diary"/],
])('leaves %j unrendered, with a warning', async (text, warning) => {
  expect(await renderNote(text)).toMatchObject({ content: text, warnings: [expect.stringMatching(warning)] });
});

test('expands embeds to a depth of three', async () => {
  const chain = { 'A.md': 'a ![[B]]', 'B.md': 'b ![[C]]', 'C.md': 'c ![[D]]', 'D.md': 'd' };
  expect(await renderNote('![[A]]', chain)).toMatchObject({
    content: 'a b c ![[D]]',
    warnings: [expect.stringMatching(/in "C.md".*3 levels/)],
  });
});

slowTest('stops exponential embed expansion', async () => {
  const { warnings } = await renderNote('![[A]]'.repeat(200), {
    'A.md': '![[B]]'.repeat(200),
    'B.md': '![[C]]'.repeat(200),
    'C.md': '',
  });
  expect(warnings).toEqual([expect.stringContaining('render limit was reached')]);
});

test('marks a long query result as truncated and paginates the text', async () => {
  const text = buildCodeBlock('dataview', 'LIST FROM "Oak" FLATTEN split("a" * 150, "")');
  expect(await renderNote(text, {}, { offset: 99 })).toMatchObject({
    content: expect.stringMatching(/^- \[\[Oak.md\]\]\n\n_Cut: 100 of 150 rows/),
    totalLines: 102,
  });
});

test('each replaced range is exactly one embed, code span or code block', () => {
  const patternsByKind = { embed: /^!\[[^]*(?:\]\]|\))$/, code: /^`[^]*`$/, block: /^```/ };
  const fragments = [
    '![[a]]',
    '![[',
    ']]',
    '![b](a)',
    '![',
    '](<a b> "t")',
    '|',
    '\\',
    '`',
    '```',
    '\n',
    '> ',
    '- ',
    ' ',
    'a',
    '#',
    '\n|-|\n',
  ];
  fc.assert(
    fc.property(buildTextArbitrary(fragments, 14), (text) => {
      for (const { kind, start, end } of findDynamicBlocks(createUnsavedNote('A.md', text).scanTree()))
        expect(text.slice(start, end)).toMatch(patternsByKind[kind]);
    }),
    seeded(2000),
  );
});

test('renders the text of a drawing without its data', async () => {
  const drawing = `---\nexcalidraw-plugin: parsed\n---\n==⚠  Switch to EXCALIDRAW VIEW ⚠==\n\nA plan.\n\n%%\n# Excalidraw Data\n## Text Elements\nShed ^a1b2c3d4\n\nPond ^e5f6g7h8\n\n## Drawing\n${buildCodeBlock('json', '{}')}\n%%`;
  expect((await renderNote('![[Plan]]', { 'Plan.md': drawing })).content).toBe('A plan.\n\nShed\n\nPond');
  expect((await renderNote(drawing)).content).toMatch(/^---\n.*\n---\n\nA plan.\n\nShed\n\nPond\n$/);
});

test('renders sections, multiple notes and daily notes', async () => {
  expect((await renderNote('# A\n`= 1 + 1`\n# B\n`= 2 + 2`\n', {}, { section: 'B' })).content).toBe('# B\n4\n');
  const vault = makeVault({ ...NOTES, '2031-03-02.md': '`= this.file.day.weekday`' });
  const { items } = await vault.call('read_notes', { paths: ['Elm', 'Gone'], rendered: true });
  expect(items).toMatchObject([{ content: '#tree\nIt is Elm.\n' }, { error: { code: 'FILE_NOT_FOUND' } }]);
  expect((await vault.call('read_daily_note', { date: '2031-03-02', rendered: true })).content).toBe('7');
});
