import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createUnsavedNote } from '../../lib/changes/create.ts';
import { Base } from '../../lib/formats/base.ts';
import { Canvas } from '../../lib/formats/canvas.ts';
import { scanInline } from '../../lib/formats/markdown/inline.ts';
import { OrgFile } from '../../lib/formats/org/org-file.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';

const COMMON_TOKENS = [
  '\n',
  '\n',
  '\r\n',
  '\r',
  ' ',
  '\t',
  '    ',
  'a',
  'é',
  '😀',
  '\ud83d',
  '\0',
  '[[',
  ']]',
  '[',
  ']',
  '\\',
  '"',
  "'",
];
// prettier-ignore
const MARKDOWN_TOKENS = [...COMMON_TOKENS, '---\n', 'k: ', '"[[a]]"', '- ', '1. ', '[ ] ', '> ', '# ', '#', '`', '```', '~~~', '$', '$$', '%%', '<',
  '>', '<!--', '-->', '<div>', '](', ')', '(', '!', '|', '-|-', '===', '*', '_', '^', '%2', ']: ', '&a ', '*a', '{', '}'];
// prettier-ignore
const ORG_TOKENS = [...COMMON_TOKENS, '* ', '** ', ':PROPERTIES:\n', ':ID: x\n', ':END:\n', ':ROAM_ALIASES: ', '#+title: ', '#+begin_src\n',
  '#+end_src\n', 'id:ab', '][', '=', '~', '$', '\\(', '<', '>', ':t:', '{{{a', '@@a:', 'src_c{'];

function findInvalidRanges(ranges, text) {
  return ranges.filter(({ start, end }) => !(start >= 0 && start <= end && end <= text.length));
}

test('any Markdown is scanned without throwing, with every offset in bounds', () => {
  fc.assert(
    fc.property(fc.constantFrom('', '---\n'), buildTextArbitrary(MARKDOWN_TOKENS, 60), (opener, source) => {
      const note = createUnsavedNote('Note.md', opener + source);
      const { spans } = note.scanBlocks();
      const { tags } = scanInline(note.text, spans);
      expect(
        findInvalidRanges([...note.references, ...note.headings, ...note.tasks, ...spans, ...tags], note.text),
      ).toEqual([]);
      for (const { start, end, name } of tags) expect(note.text.slice(start, end)).toBe(name);
      for (const { start, line } of note.references) expect(note.text.slice(0, start).split('\n').length).toBe(line);
    }),
    seeded(3000),
  );
});

test('any Org text is scanned without throwing, with every offset in bounds', () => {
  fc.assert(
    fc.property(buildTextArbitrary(ORG_TOKENS, 60), (source) => {
      const { sections, text } = new OrgFile('a.org', { source, encoding: 'utf-8' });
      expect(findInvalidRanges([...sections, ...sections.map(({ tagsRange }) => tagsRange)], text)).toEqual([]);
    }),
    seeded(2000),
  );
});

test('any canvas or base is scanned without throwing, with every offset in bounds', () => {
  fc.assert(
    fc.property(buildTextArbitrary([...MARKDOWN_TOKENS, 'link("a")', "link('"], 30), (inner) => {
      const files = [
        new Canvas('a.canvas', { source: JSON.stringify({ nodes: [{ text: inner }] }), encoding: 'utf-8' }),
        new Canvas('a.canvas', { source: inner, encoding: 'utf-8' }),
        new Base('a.base', { source: `filters: ${inner}`, encoding: 'utf-8' }),
      ];
      for (const { references, text } of files) expect(findInvalidRanges(references, text)).toEqual([]);
    }),
    seeded(1000),
  );
});
