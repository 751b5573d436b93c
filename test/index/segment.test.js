import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMemorySource, DamagedSegmentError } from '../../lib/index/segment/checksummed-bytes.ts';
import { decodeRow, encodeRow } from '../../lib/index/segment/row-codec.ts';
import { SegmentBuilder } from '../../lib/index/segment/segment-builder.ts';
import { Segment } from '../../lib/index/segment/segment.ts';
import { runSegmentJob } from '../../lib/index/segment-jobs.ts';
import { buildTextArbitrary, seeded } from '../support/property.js';

const PAGE_BYTES = 4096;

// U+FF5E sorts after an emoji in UTF-16, and before it in UTF-8.
const keyArbitrary = buildTextArbitrary(['a', 'b', 'é', '\n', '"', '～', '🌳'], 3);
const documentArbitrary = fc.record({
  path: fc.string({ unit: 'binary' }),
  modified: fc.double(),
  row: fc.oneof(keyArbitrary, fc.constant('é'.repeat(9000)), fc.constant('x'.repeat(5000))),
  keys: fc.array(keyArbitrary).map((keys) => keys.sort()),
});

function buildSegmentBytes(documents) {
  const builder = new SegmentBuilder();
  const field = builder.getField('words');
  for (const { path, modified, row, keys } of documents) {
    const ordinal = builder.addDocument(path, { modified });
    if (row !== '') builder.setRow('text', ordinal, row);
    for (const key of keys) field.add(field.getKeyId(key), ordinal, 1);
  }
  return builder.encode();
}

function openSegment(bytes) {
  return new Segment(createMemorySource(bytes));
}

function readDocuments(bytes) {
  const segment = openSegment(bytes);
  const documents = segment.paths.map((path, ordinal) => ({
    path,
    modified: segment.getAttribute(ordinal, 'modified'),
    row: segment.readRow('text', ordinal),
    keys: [],
  }));
  segment.getField('words').forEachKey((key) => (ordinal, count) => {
    documents[ordinal].keys.push(...Array(count).fill(key));
  });
  return documents;
}

function findPostings(segment, firstKey, lastKey = firstKey) {
  const postings = [];
  segment.getField('words').forEachPosting(firstKey, lastKey, (ordinal, count) => postings.push([ordinal, count]));
  return postings;
}

function buildKeySegment(...keyLists) {
  return openSegment(buildSegmentBytes(keyLists.map((keys) => ({ path: 'A.md', modified: 0, row: '', keys }))));
}

const SAMPLE_DOCUMENTS = Array.from({ length: 40 }, (_value, index) => ({
  path: `${index}.md`,
  modified: index,
  row: `row ${index} `.repeat(80),
  keys: ['all', `only${index}`],
}));

test('a segment returns the documents that it was built from, and finds each by its keys', () => {
  fc.assert(
    fc.property(fc.array(documentArbitrary), keyArbitrary, (documents, key) => {
      const bytes = buildSegmentBytes(documents);
      expect(readDocuments(bytes)).toEqual(documents);
      const expectedPostings = documents
        .map(({ keys }, ordinal) => [ordinal, keys.filter((other) => other === key).length])
        .filter(([, count]) => count > 0);
      expect(findPostings(openSegment(bytes), key)).toEqual(expectedPostings);
    }),
    seeded(300),
  );
});

test('a merge has exactly the selected documents, in order', () => {
  const selectionArbitrary = fc.array(fc.tuple(documentArbitrary, fc.boolean()), { maxLength: 5 });
  fc.assert(
    fc.property(fc.array(selectionArbitrary, { maxLength: 4 }), (selections) => {
      const segments = selections.map((selection) => ({
        bytes: buildSegmentBytes(selection.map(([document]) => document)),
        ordinals: selection.flatMap(([, isSelected], ordinal) => (isSelected ? ordinal : [])),
      }));
      const expected = selections.flat().flatMap(([document, isSelected]) => (isSelected ? document : []));
      expect(readDocuments(runSegmentJob({ kind: 'merge', segments }))).toEqual(expected);
    }),
    seeded(300),
  );
});

test('a merge keeps no path, row or key of a document that it drops', () => {
  const secret = { path: 'secret.md', modified: 0, row: 'secret row', keys: ['all', 'secret'] };
  const bytes = buildSegmentBytes([secret, SAMPLE_DOCUMENTS[0]]);
  expect(Buffer.from(bytes).includes('secret')).toBe(true);
  expect(Buffer.from(runSegmentJob({ kind: 'merge', segments: [{ bytes, ordinals: [1] }] })).includes('secret')).toBe(
    false,
  );
});

test('keys are found by range and by substring', () => {
  const segment = buildKeySegment(['pear', 'plum'], ['peach', 'spear', 'pearl']);
  expect(findPostings(segment, 'pea', 'pear')).toEqual([
    [1, 1],
    [0, 1],
  ]);
  const findKeys = (text) => segment.getField('words').findKeysContaining(text);
  expect(['ear', '\npear', 'ear\n', 'rp'].map(findKeys)).toEqual([
    ['pear', 'pearl', 'spear'],
    ['pear', 'pearl'],
    ['pear', 'spear'],
    [],
  ]);
});

test('a key with a lone surrogate is found, and a count saturates at 16 bits', () => {
  const segment = buildKeySegment(['a\ud800'], Array(70_000).fill('b'));
  expect([findPostings(segment, 'a\ud800'), findPostings(segment, 'b')]).toEqual([[[0, 1]], [[1, 65_535]]]);
});

test.each([
  [[Infinity, -Infinity, NaN, -0, 0, 1.5]],
  [{ number: NaN, lookalikes: ['n1', 's', '!', ''], nested: [{ flag: true, nothing: null }] }],
  ['!starts like a tagged row'],
  [{ 'key \udc00': 'lone \ud800 surrogate' }],
])('the row %j is stored unchanged', (value) => {
  const bytes = buildSegmentBytes([{ path: 'A.md', modified: 0, row: encodeRow(value), keys: [] }]);
  expect(decodeRow(openSegment(bytes).readRow('text', 0))).toStrictEqual(value);
});

test('a segment that is truncated in any page is rejected when it is opened', () => {
  const bytes = buildSegmentBytes(SAMPLE_DOCUMENTS);
  const lengths = [0, 1, 7, 8, bytes.length - 8, bytes.length - 1];
  for (let length = PAGE_BYTES / 2; length < bytes.length; length += PAGE_BYTES / 2) lengths.push(length);
  for (const length of lengths) expect(() => openSegment(bytes.subarray(0, length))).toThrow(DamagedSegmentError);
});

test('a flipped bit in any page, checksum or trailer byte is detected by reads and by a copy', () => {
  const bytes = buildSegmentBytes(SAMPLE_DOCUMENTS);
  expect(bytes.length).toBeGreaterThan(5 * PAGE_BYTES);
  const offsets = [...bytes.keys()].filter((offset) => offset % 1024 === 0 || offset >= bytes.length - 48);
  for (const offset of offsets) {
    const damagedBytes = Uint8Array.from(bytes);
    damagedBytes[offset] ^= 1;
    expect(() => readDocuments(damagedBytes), `offset ${offset}`).toThrow(DamagedSegmentError);
    expect(() => openSegment(damagedBytes).readVerifiedBytes(), `offset ${offset}`).toThrow(DamagedSegmentError);
  }
});
