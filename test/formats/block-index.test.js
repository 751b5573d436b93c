import fc from 'fast-check';
import { expect, test } from 'vitest';
import { updateBlockIndex } from '../../lib/formats/markdown/block-index.ts';
import { scanRegion } from '../../lib/formats/markdown/scan-region.ts';
import { Note } from '../../lib/formats/note.ts';
import { seeded } from '../support/property.js';

const parseNote = (source) => new Note('Note.md', { source, encoding: 'utf-8' });

// prettier-ignore
const line = fc.constantFrom('', '', 'text', '- a', '- a', '- [ ] a', '2. a', '  - a', '\t- a', '-', '# H', '- ## H', '---', '===', '> q',
  '    code', '| a |', '|-|', '<div>', '<!--', '-->', '[^a]: f', '[r]: u', '"t"', '```', '  ```', '- ```', '$$', '%%');
const joinLines = (lines) => lines.map((text) => `${text}\n`).join('');
const edit = fc.record({
  position: fc.nat(),
  length: fc.nat(8),
  text: fc.array(line, { maxLength: 2 }).map(joinLines),
});
const describeBlocks = (blocks) =>
  blocks.map(({ kind, start, end, line: number }) => [kind, start, end, number].join());

test('an updated index and a region equal those of a complete scan', () => {
  const text = fc.array(line, { minLength: 10, maxLength: 40 }).map(joinLines);
  fc.assert(
    fc.property(text, fc.array(fc.array(edit, { maxLength: 2 }), { maxLength: 4 }), (source, rounds) => {
      let note = parseNote(source);
      for (const edits of [[], ...rounds]) {
        for (const { position, length, text: newText } of edits) {
          const start = position % (note.text.length + 1);
          note = note.edited([{ start, end: Math.min(start + length, note.text.length), text: newText }]);
        }
        const reparsed = parseNote(note.text);
        expect(JSON.stringify(note.blockIndex)).toBe(JSON.stringify(reparsed.blockIndex));
        const offset = note.text.length >> 1;
        const region = scanRegion(note, { start: offset, end: offset });
        const blocks = reparsed
          .scanTree()
          .blocks.filter(({ start }) => start >= region.start && start < region.text.length);
        expect(describeBlocks(region.blocks)).toEqual(describeBlocks(blocks));
      }
    }),
    seeded(400),
  );
});

test('a code block next to an edit does not require a complete scan', () => {
  const note = parseNote(`${'- a\n'.repeat(50)}\n~~~tasks\ndone\n~~~\n`);
  expect(scanRegion(note, { start: 200, end: 200 }).topLevel.length).toBeLessThan(10);
});

test("a board's settings next to an edit do not require a complete scan", () => {
  const note = parseNote(`${'- a\n'.repeat(50)}\n%% kanban:settings\n~~~\n{}\n~~~\n%%`);
  expect(scanRegion(note, { start: 200, end: 200 }).topLevel.length).toBeLessThan(10);
});

test('an edit of a long list scans only the items around it', () => {
  const { text, blockIndex: index } = parseNote(`${'- a\n'.repeat(500)}# End\n`);
  const editedText = text.slice(0, 1000) + text.slice(1004);
  const previous = { text, index, prefixLength: 1000, suffixLength: text.length - 1004 };
  expect(updateBlockIndex(previous, editedText, 0)).toEqual(parseNote(editedText).blockIndex);
  expect(scanRegion(parseNote(text), { start: 1000, end: 1004 }).topLevel.length).toBeLessThan(10);
});
