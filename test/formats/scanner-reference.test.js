// Compares the Markdown scanner with a full CommonMark parser on generated documents.
import fc from 'fast-check';
import remarkParse from 'remark-parse';
import remarkWikiLink from 'remark-wiki-link';
import { unified } from 'unified';
import { expect, test } from 'vitest';
import { createUnsavedNote } from '../../lib/changes/create.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { slowTest } from '../support/size.js';

const parser = unified().use(remarkParse).use(remarkWikiLink, { aliasDivider: '|' });
const PROBE = /\[\[(probe\d+)\]\]/g;

function flattenNodes(node) {
  return [node, ...(node.children ?? []).flatMap(flattenNodes)];
}

/** Returns the headings and links of `text`. `code` lists the probe links inside code, which are not links. */
function parseWithRemark(text) {
  const nodes = flattenNodes(parser.parse(text));
  const filterByType = (...types) => nodes.filter(({ type }) => types.includes(type));
  const verbatim = filterByType('code', 'inlineCode', 'html').map(({ position }) => position);
  return {
    headings: filterByType('heading').map(({ depth, position }) => [position.start.line, depth]),
    links: filterByType('wikiLink', 'link', 'image')
      .map((node) => node.value ?? decodeURI(node.url))
      .filter((target) => !target.startsWith('https:'))
      .sort(),
    code: [...text.matchAll(PROBE)]
      .filter(({ index }) => verbatim.some(({ start, end }) => index >= start.offset && index < end.offset))
      .map(([, name]) => name),
  };
}

function parseWithScanner(text) {
  const note = createUnsavedNote('Note.md', text);
  const links = note.links.map(({ target }) => target).sort();
  return {
    headings: note.scanTree().blocks.flatMap(({ heading }) => (heading ? [[heading.line, heading.level]] : [])),
    links,
    code: [...text.matchAll(PROBE)].map(([, name]) => name).filter((name) => !links.includes(name)),
  };
}

const inline = buildTextArbitrary(
  // prettier-ignore
  ['word', 'more', '@', '@', '`@`', '``a ` @``', '`', '**@**', '_a_', '[[Oak|the oak]]', '[a](Elm.md)', '[a](<Big elm.md>)',
    '[a](Big%20elm.md "title")', '![a](leaf.png)', '[a](https://example.com)', '[a](Big elm.md)', '[a [b] c](Ash.md)',
    '\\`', '<b>', '<!-- @ -->', '[a](Ash(old).md)', '\\[a](Yew.md)'],
  4,
  ' ',
).map((text) => `text ${text}`);
const line = fc.oneof(
  { weight: 5, arbitrary: inline },
  {
    weight: 2,
    arbitrary: fc
      .tuple(fc.constantFrom('# ', '## ', '###### ', '####### ', '#'), inline)
      .map((parts) => parts.join('')),
  },
  {
    weight: 4,
    arbitrary: fc.constantFrom(
      '',
      '',
      '',
      '```',
      '```js',
      '````',
      '~~~',
      '===',
      '---',
      '***',
      '<div>',
      '<!--',
      '-->',
      '    text @',
    ),
  },
);
const prefix = fc.constantFrom('', '', '', '', '', '> ', '> > ', '- ', '1. ', '  ', '> - ', '- > ', '* ');
const document = fc.array(fc.tuple(prefix, line), { maxLength: 14, size: 'max' }).map((lines) => {
  let probeCount = 0;
  // The first line prevents `---` from opening frontmatter, which remark does not support.
  return `start\n\n${lines.map((parts) => parts.join('')).join('\n')}\n`.replaceAll(
    '@',
    () => `[[probe${probeCount++}]]`,
  );
});

/** True if `text` contains a construct that Obsidian and CommonMark parse differently. */
function hasKnownDivergence(text) {
  // Detects a fence that ends with its list or quote, and that a later line may close.
  const isUnclosedFence = ({ type, position: { start, end } }) => {
    const [opener, ...lines] = text.slice(start.offset, end.offset).split('\n');
    const delimiter = type === 'code' && start.column > 1 ? /^(?:`{3,}|~{3,})/.exec(opener)?.[0] : undefined;
    return delimiter !== undefined && !lines.at(-1)?.endsWith(delimiter) && text.includes(`${delimiter}\n`, end.offset);
  };
  const isMultilineHeading = ({ type, position }) => type === 'heading' && position.end.line > position.start.line + 1;
  return (
    /^[> ]*- $/m.test(text) ||
    flattenNodes(parser.parse(text)).some((node) => isMultilineHeading(node) || isUnclosedFence(node))
  );
}

slowTest('finds the same code regions, headings and links as remark', () => {
  fc.assert(
    fc.property(document, (text) => {
      fc.pre(!hasKnownDivergence(text));
      expect(parseWithScanner(text)).toEqual(parseWithRemark(text));
    }),
    seeded(600),
  );
});

// The generator excludes these cases. The scanner follows Obsidian, except in the last two, which are design choices.
test.each([
  ['an embed is a link', '![[Oak]]', { links: ['Oak'] }],
  ['a subpath is not part of the target', '[[Oak#Bark]]', { links: ['Oak'] }],
  ['a pipe may be escaped, as tables need', '[[Oak\\|label]]', { links: ['Oak'] }],
  ['a target may contain one closing bracket', '[[a]b]]', { links: ['a]b'] }],
  ['of nested wikilinks the inner one counts', '[[x [[y]] z]]', { links: ['y'] }],
  ['inline maths hides links', '$a [[Oak]] b$', { links: [] }],
  ['a maths block hides links and headings', '$$\n# x\n[[Oak]]\n$$', { links: [], headings: [] }],
  ['a nested item is never code, however far it is indented', '- a\n\n        - [[Oak]]', { links: ['Oak'] }],
  ['a code span ends with its table row', 'a|b\n-|-\n`|[[Oak]]\n`|c', { links: ['Oak'] }],
  ['only a single line makes a heading', 'a\nb\n---\nc\nd\n===', { headings: [] }],
  ['the title of a callout is not a heading', '> [!tip] a\n> ---', { headings: [] }],
  ['the later paragraphs of a footnote are not code', '[^n]: a\n\n    [[Oak]]', { links: ['Oak'] }],
  ['frontmatter is not a heading', '---\na: 1\n---', { headings: [] }],
  ['containers nest at most 64 deep, which keeps the scan linear', `${'>'.repeat(70)} # x`, { headings: [] }],
  ['a new quote may start with an empty item, which remark parses as text', 'a\n> - \n    [[Oak]]', { links: [] }],
])('deliberately differs: %s', (_name, text, expected) => {
  expect(parseWithScanner(text)).toMatchObject(expected);
  expect(parseWithRemark(text)).not.toMatchObject(expected);
});

test.each([
  ['a comment, whose links count', '%%\n# x\n[[Oak]]\n%%'],
  ['a quote', '> # x [[Oak]]'],
])("a heading in %s is not in the note's headings", (_name, text) => {
  const note = createUnsavedNote('Note.md', text);
  expect([note.headings, note.links.length, parseWithRemark(text).headings.length]).toEqual([[], 1, 1]);
});
