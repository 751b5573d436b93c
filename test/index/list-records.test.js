import fc from 'fast-check';
import { expect, test } from 'vitest';
import { getListItems, getListItemText } from '../../lib/formats/markdown/list-items.ts';
import { Note } from '../../lib/formats/note.ts';
import { LIST_ITEMS, readListItems } from '../../lib/index/records/list-items.ts';
import { TASKS } from '../../lib/index/records/tasks.ts';
import { decodeRow, encodeRow } from '../../lib/index/segment/row-codec.ts';
import { seeded } from '../support/property.js';

const createNote = (source) => new Note('A.md', { source, encoding: 'utf-8' });

/** Returns the record of `note` as a segment would return it. */
const createDecodedRecord = (note) => ({ get: (section) => decodeRow(encodeRow(section.extract(note))) });

test('stores the text of a task and of its heading only in one section each', () => {
  const record = createDecodedRecord(createNote('# Garden\n- [ ] dig\n  deeply\n\t- [x] sow\n'));
  expect(record.get(TASKS)).toEqual([
    { line: 2, mark: ' ', text: 'dig', indent: '', headingIndex: 0 },
    { line: 4, mark: 'x', text: 'sow', indent: '\t', headingIndex: 0 },
  ]);
  expect(JSON.stringify(record.get(LIST_ITEMS))).not.toMatch(/dig|sow|Garden/);
  expect(readListItems(record)).toMatchObject([
    { text: 'dig\ndeeply', heading: 'Garden', start: [2, 0, 9], end: [3, 8, 27], children: [{ text: 'sow' }] },
    { text: 'sow', heading: 'Garden', listLine: 2, parentLine: 2 },
  ]);
});

test('restores every list item of a note from its stored record', () => {
  const prefix = fc.constantFrom('', '  ', '\t', '> ', '- ', '-', '* ', '12) ', '1.\t', '- [ ] ', '+ [x]  \u00a0');
  const content = fc.constantFrom('', 'dig ', '# Beds', '---', '%%', '```', 'a | b', '-|-', '[^1]: ', 'sow ^id');
  const line = fc.tuple(prefix, prefix, content).map((parts) => parts.join(''));
  const describeItem = (item, text, heading, parentLine) => ({
    text,
    heading,
    parentLine,
    marker: item.marker,
    lines: [item.line, item.lastLine],
    task: item.task && [item.task.line, item.task.mark],
    childLines: item.children.map((child) => child.line),
  });
  fc.assert(
    fc.property(fc.array(line, { maxLength: 8 }), (lines) => {
      const note = createNote(lines.join('\n'));
      const expected = getListItems(note).map((item) => {
        const heading = note.headings.findLast((candidate) => candidate.line <= item.line);
        return describeItem(item, getListItemText(note, item), heading?.text, item.parent?.line);
      });
      const items = readListItems(createDecodedRecord(note));
      expect(items.map((item) => describeItem(item, item.text, item.heading, item.parentLine))).toEqual(expected);
    }),
    seeded(500),
  );
});
