import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createUnsavedNote } from '../../lib/changes/create.ts';
import { splice } from '../../lib/formats/splice.ts';
import { parseYaml } from '../../lib/formats/yaml/document.ts';
import { removeProperties, setProperties } from '../../lib/formats/yaml/edit-properties.ts';
import { parseFlatYaml } from '../../lib/formats/yaml/flat.ts';
import { parseDelimitedBlock } from '../../lib/formats/yaml/frontmatter.ts';
import { setKeys } from '../../lib/formats/yaml/splice-keys.ts';
import { scaleMinimum, seeded, buildTextArbitrary } from '../support/property.js';
import { slowTest } from '../support/size.js';

const parseNote = (text) => createUnsavedNote('Note.md', text);

test.each([
  [
    '---\ntime: 12:30\nday: 2031-03-02\nok: yes\ncode: 007\n---',
    { time: '12:30', day: '2031-03-02', ok: 'yes', code: 7 },
  ],
  ['---\r\na: 1\r\n---  \r\n', { a: 1 }],
  ['---\n{"a": 1}\n---', { a: 1 }],
  ['\n---\na: 1\n---', {}],
  ['--- \na: 1\n---', {}],
  ['---\na: 1\n', {}],
])('parses the properties of %j', (text, properties) => {
  expect(parseNote(text).properties).toEqual(properties);
  expect(parseNote(text).parseError).toBeUndefined();
});

test.each(['a: [', 'a: 1\na: 2', '- a', 'a: &x [*x]', `a: ${'x'.repeat(300_000)}`])(
  'invalid frontmatter has a parse error, and the body is still parsed (%#)',
  (block) => {
    expect(parseNote(`---\n${block}\n---\n#tag`)).toMatchObject({
      properties: {},
      tags: ['tag'],
      parseError: expect.any(String),
    });
  },
);

test.each(['js', 'javascript', 'JS'])(
  'a ---%s block is not frontmatter, and gray-matter does not execute it',
  (language) => {
    const block = `---${language}\n{a: globalThis.wasRun = true}\n---\n`;
    expect(parseNote(block).frontmatterBlock).toBeUndefined();
    expect(() => parseDelimitedBlock(block)).toThrow('is code');
    expect(globalThis.wasRun).toBeUndefined();
  },
);

slowTest('parses comment-only YAML, preserved trailing line breaks and long runs of blank lines', () => {
  expect(parseNote('---\n# a\n---')).toMatchObject({ properties: {}, parseError: undefined });
  expect(parseNote('---\na: |+\n  x\n\n---').properties).toEqual({ a: 'x\n\n' });
  expect(parseNote(`---\n${'\n'.repeat(200_000)}a: {b: 1}\n---`).properties).toEqual({ a: { b: 1 } });
});

test('an edit throws if the frontmatter would exceed the size limit', () => {
  expect(() => setProperties(parseNote(''), { a: 'x'.repeat(300_000) })).toThrow(/larger than 256 KiB/);
});

test('keys set in flat YAML parse back to the same values', () => {
  const lines = fc.shuffledSubarray([
    'a: one  ',
    'ab:   "two"',
    "c d: 'x'",
    'e: 1',
    'f: true',
    'g:\n- a: ',
    'h:\n  - x',
    'i: [x]',
    'j:',
    '',
  ]);
  const value = fc.constantFrom('word', 'two words', 'end ', 'Null', '2031-03-02', "it's", 'a: b', '', 7, false, null, [
    'x',
  ]);
  const values = fc.dictionary(fc.constantFrom('a', 'ab', 'c d', 'e', 'f', 'h', 'j', 'new', 'a: b'), value, {
    maxKeys: 3,
  });
  fc.assert(
    fc.property(lines, values, (entries, newValues) => {
      const yaml = entries.map((entry) => `${entry}\n`).join('');
      const editedYaml = splice(yaml, setKeys(yaml, Object.entries(newValues)));
      expect(parseYaml(editedYaml).properties).toMatchObject(newValues);
    }),
    seeded(1000),
  );
});

test('the flat YAML parser agrees with the library on every input that it accepts', () => {
  // prettier-ignore
  const value = buildTextArbitrary(['a', 'b c', '1', '0', '007', '.', 'e', '-', '+', 'x', ' ', ':', '#', '"', "'", '[', ']', ', ', '[[a]]', 'true',
    'Null', '~', 'é', '\\', '{', '&', '*', '!', '?', '%', '_', '.inf', '"a"', "'a'"], 4);
  const start = fc.constantFrom(
    'a: ',
    'b: ',
    'c d: ',
    'e:',
    'tags:\n- ',
    'f:\n  - ',
    '  - ',
    '- ',
    'true: ',
    'constructor: ',
    '',
    '  ',
  );
  let fastPathCount = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(start, value), { maxLength: 3 }), (lines) => {
      const source = lines.map((parts) => `${parts.join('')}\n`).join('');
      const flat = parseFlatYaml(source);
      if (flat === undefined) return;
      fastPathCount++;
      expect(flat).toEqual(parseYaml(source));
    }),
    seeded(8000),
  );
  expect(fastPathCount).toBeGreaterThan(scaleMinimum(1000));
});

const ENTRIES = [
  'zip: 01234',
  'created: {{date}}',
  '# a comment',
  "title: 'It''s'   # kept",
  'tags: [a,   "b"]',
  'list:\n- one\n# between\n- "two"',
  'nested:\n    deep:\n      - x: 1',
  'text: |\n  first\n\n  second',
  'folded: >-\n  one\n  two',
  'empty:',
  '',
];
const source = fc
  .tuple(
    fc.option(fc.shuffledSubarray(ENTRIES, { minLength: 1 })),
    fc.constantFrom('', 'Body', '\n# Title\n'),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([entries, body, lineEnding]) =>
    ((entries ? `---\n${entries.join('\n')}\n---\n` : '') + body).replaceAll('\n', lineEnding),
  );
const edgeCaseText = buildTextArbitrary(
  ['a', ' ', ': ', ' #', '\n', '---', '"', "'", '[[x]]', 'true', '1', '- ', '\\', '\u0085', '😀', ',', '{'],
  4,
);
const scalar = fc.oneof(edgeCaseText, fc.integer(), fc.boolean(), fc.constant(null), fc.constant(1.5));
const anyValue = fc.oneof(
  scalar,
  fc.array(scalar, { maxLength: 3 }),
  fc.dictionary(edgeCaseText, scalar, { maxKeys: 2, noNullPrototype: true }),
);

test('setting a new property and removing it restores every byte', () => {
  fc.assert(
    fc.property(
      source,
      fc.constantFrom('new', 'two words', 'a: b', '#x', '1', 'ключ'),
      anyValue,
      (text, key, value) => {
        const updatedNote = setProperties(parseNote(text), { [key]: value });
        expect(updatedNote.properties).toEqual({ ...parseNote(text).properties, [key]: value });
        expect(removeProperties(updatedNote, [key]).source).toBe(text);
      },
    ),
    seeded(600),
  );
});

test('changing a property leaves the lines of all others unchanged', () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(ENTRIES, { minLength: 3 }), anyValue, (entries, value) => {
      const changed = entries.find((entry) => /^\w/.test(entry));
      const [key] = changed.split(':');
      const after = setProperties(parseNote(`---\n${entries.join('\n')}\n---\n`), { [key]: value });
      expect(after.properties[key]).toEqual(value);
      for (const entry of entries) if (entry !== changed) expect(after.source).toContain(`\n${entry}`);
    }),
    seeded(600),
  );
});

test('any keys can be set or removed at once, in block and in JSON style', () => {
  const keys = fc.subarray(['a', 'b', 'c', 'new', 'newer']);
  const block = fc.constantFrom(
    'a: 1\nb:\n  - x\nc:',
    'a: [1]\nb: |\n  x\nc:\n- y',
    '{"a": 1, "b": ["x"], "c": null}',
    '{}',
  );
  fc.assert(
    fc.property(block, keys, anyValue, keys, (yaml, assignedKeys, value, removedKeys) => {
      const before = parseNote(`---\n${yaml}\n---\nBody`);
      const values = Object.fromEntries(assignedKeys.map((key) => [key, value]));
      const expected = Object.entries({ ...before.properties, ...values }).filter(
        ([key]) => !removedKeys.includes(key),
      );
      expect(removeProperties(setProperties(before, values), removedKeys).properties).toEqual(
        Object.fromEntries(expected),
      );
    }),
    seeded(500),
  );
});
