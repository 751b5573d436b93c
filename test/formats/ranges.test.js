import { expect, test } from 'vitest';
import { Base } from '../../lib/formats/base.ts';
import { Canvas } from '../../lib/formats/canvas.ts';
import { hasSubpath } from '../../lib/formats/markdown/anchors.ts';
import { findFootnotes } from '../../lib/formats/markdown/definitions.ts';
import { Note } from '../../lib/formats/note.ts';

const parseFile = (FileClass, source) => new FileClass('File', { source, encoding: 'utf-8' });
const getRangeText = ({ text }, range) => range && text.slice(range.start, range.end);

test.each([
  [Note, '[[Oak|a#b]]', 'Oak', undefined],
  [Note, '[[ Oak # Bark#Cracks |label]]', 'Oak # Bark#Cracks', 'Bark#Cracks'],
  [Note, '[[#^id\\|label]]', '#^id', '^id'],
  [Note, '[x](Oak.md#Old%20bark "title")', 'Oak.md#Old%20bark', 'Old%20bark'],
  [Note, "---\nup: '[[Ann''s#Bob''s]]'\n---", "Ann''s#Bob''s", "Bob''s"],
  [Canvas, JSON.stringify({ nodes: [{ text: 'a\n[[Oak#"Bark"]]' }] }), 'Oak#\\"Bark\\"', '\\"Bark\\"'],
  [Canvas, JSON.stringify({ nodes: [{ subpath: '#"Bark"', file: 'Oak.md' }] }), 'Oak.md', '\\"Bark\\"'],
  [Base, `filters: 'link(''Oak#Bark'')'`, 'Oak#Bark', 'Bark'],
])('locates the target and subpath of link %#', (FileClass, source, linkTarget, subpath) => {
  const content = parseFile(FileClass, source);
  const [link] = content.references;
  expect(content.text.slice(link.start, link.linkTargetEnd)).toBe(linkTarget);
  expect(getRangeText(content, link.subpathRange)).toBe(subpath);
});

test('a canvas is strict JSON, nested to any depth', () => {
  const card = '{"file": "Oak.md", "style": {"file": "No.md"}}';
  const deep = parseFile(Canvas, `{"deep": ${'['.repeat(100_000)}${']'.repeat(100_000)}, "nodes": [${card}]}\n`);
  expect(deep.links.map(({ target }) => target)).toEqual(['Oak.md']);
  for (const source of [`{"nodes": [${card},]}`, `{"nodes": [${card}]} // note`])
    expect(parseFile(Canvas, source)).toMatchObject({
      links: [],
      parseError: expect.stringContaining('not valid JSON'),
    });
});

test('a heading has the offsets of its text', () => {
  const note = parseFile(Note, '##   Beds ##\n- # Paths\n\n> # Quoted\n\n  Pond  \n===\n#\n');
  expect(note.headings.map(({ textStart, textEnd }) => note.text.slice(textStart, textEnd))).toEqual([
    'Beds',
    'Paths',
    'Pond',
    '',
  ]);
});

test('a block ID is recognized only at the end of a block, outside code', () => {
  const note = parseFile(Note, 'a ^one \n\nb ^no\nc\n\n- d ^Two\n\n^three\n```\ne ^no\n```\n');
  expect(note.blockIds.map((blockId) => [blockId.id, getRangeText(note, blockId)])).toEqual([
    ['one', '^one'],
    ['Two', '^Two'],
    ['three', '^three'],
  ]);
});

test('fences are found in lists and callouts too', () => {
  const note = parseFile(
    Note,
    '```js x\na\n```\n- ~~~\n  b\n  ~~~\n\n> [!tip]\n> ``` tasks\n> c\n> ```\n\n```empty\n```\n```open\nd',
  );
  const tree = note.scanTree();
  expect(tree.blocks.flatMap((block) => (block.fence ? [[block.fence.language, tree.getCode(block)]] : []))).toEqual([
    ['js', 'a\n'],
    ['', 'b\n'],
    ['tasks', 'c\n'],
    ['empty', ''],
    ['open', 'd\n'],
  ]);
});

test('a footnote definition includes its continuation paragraphs', () => {
  const note = parseFile(
    Note,
    'a[^1] `[^2]` [^n]\n\n[^1]: One[^n].\n[^n]: Two.\n\n    More.\n\nAfter.\n```\n[^3]: x\n```\n',
  );
  const { definitions, references } = findFootnotes(note);
  expect(definitions.map((definition) => [definition.label, getRangeText(note, definition)])).toEqual([
    ['1', '[^1]: One[^n].'],
    ['n', '[^n]: Two.\n\n    More.'],
  ]);
  expect(references.map((reference) => getRangeText(note, reference))).toEqual(['[^1]', '[^n]', '[^n]']);
});

test.each([
  [true, ['', 'beds', 'Beds#Peas', 'Garden#Peas', 'Sow when', '^ID', '[^Note]']],
  [false, ['Pond', 'Peas#Beds', 'Sow when#Peas', 'Beds#Beds', '^other', '[^other]', 'id']],
])('hasSubpath is %s for %j', (expected, subpaths) => {
  const note = parseFile(Note, '# Garden\n## Beds\n### Peas\n## Sow: when?\ntext ^id\n\n[^note]: a\n');
  expect(subpaths.filter((subpath) => hasSubpath(note, subpath) !== expected)).toEqual([]);
});
