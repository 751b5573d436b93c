import fc from 'fast-check';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { expect, test } from 'vitest';
import { createParagraph } from '../../../lib/vault/media/office/content.ts';
import { formatMarkdown } from '../../../lib/vault/media/office/markdown.ts';
import { formatOrdinal } from '../../../lib/vault/media/office/number-format.ts';
import { buildTextArbitrary, seeded } from '../../support/property.js';

test.each([
  'bubble_sort and a_b',
  '2 * 3 * 4',
  'See [12] (a)',
  'C:\\Users',
  'a < b & c',
  '#1',
  'Name:___ Date:___',
  '5*',
])('%s needs no escape', (text) => expect(formatMarkdown([createParagraph(text)])).toBe(text));

test.each([
  ['[[Pear]] [^1]', '\\[[Pear]] \\[^1]'],
  ['==a== %%b%% ~~c~~', '\\=\\=a== \\%\\%b\\%\\% \\~\\~c\\~\\~'],
  ['a | b\n--- | ---', 'a | b\n\\--- | ---'],
])('%j is escaped for Obsidian', (text, expected) => {
  expect(formatMarkdown([createParagraph(text)])).toBe(expected);
});

test('a CommonMark parser reads back the text and the structure', () => {
  const tokens = [
    ...'ab1 *_`~#-+=>[]()!\\<&:.|^\n'.split(''),
    ' ',
    '1. ',
    '&amp;',
    '<b>',
    '```',
    '---',
    '](',
    ']:',
    'a@b.c>',
  ];
  const textArbitrary = buildTextArbitrary(tokens, 7);
  const inlineArbitrary = fc.oneof(
    textArbitrary,
    textArbitrary.map((text) => ({ kind: 'link', url: 'https://example.org/(a)', content: [`a${text}`] })),
  );
  const containers = [
    [['paragraph'], (content) => createParagraph(...content)],
    [['heading'], (content) => ({ kind: 'heading', level: 2, content })],
    [
      ['list', 'listItem', 'paragraph'],
      (content) => ({ kind: 'listItem', level: 0, blocks: [createParagraph(...content)] }),
    ],
  ];
  const parser = unified().use(remarkParse);
  const removeWhitespace = (text) => text.replace(/\s/g, '');
  const getNodeText = (node) => {
    expect(['text', 'link']).toContain(node.type);
    return node.value ?? node.children.map(getNodeText).join('');
  };
  const contentArbitrary = fc.array(inlineArbitrary, { minLength: 1, maxLength: 3 });
  const property = fc.property(
    contentArbitrary,
    fc.constantFrom(...containers),
    (content, [nodeTypes, createBlock]) => {
      const expected = removeWhitespace(content.map((inline) => inline.content?.[0] ?? inline).join(''));
      fc.pre(expected !== '');
      let node = parser.parse(formatMarkdown([createBlock(content)]));
      for (const type of nodeTypes) {
        expect(node.children.map((child) => child.type)).toEqual([type]);
        [node] = node.children;
      }
      expect(removeWhitespace(node.children.map(getNodeText).join(''))).toBe(expected);
    },
  );
  fc.assert(property, seeded(600));
});

test.each([
  [1994, 'upperRoman', 'MCMXCIV'],
  [28, 'lowerLetter', 'bb'],
  [28, 'lowerAlphabetic', 'ab'],
  [20, 'chineseCounting', '二十'],
  [22, 'ordinal', '22nd'],
  [1e9, 'lowerLetter', '1000000000'],
])('%i as %s is %s', (value, format, expected) => expect(formatOrdinal(value, format)).toBe(expected));
