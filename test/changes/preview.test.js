import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { previewSteps } from '../../lib/changes/preview.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';

const text = buildTextArbitrary(['a\n', 'a\n', 'b\n', 'c', '\n'], 14);

test('a preview is a patch that applies the change, with correct line numbers', async () => {
  await fc.assert(
    fc.asyncProperty(text, text, text, text, async (head, oldText, newText, tail) => {
      const [before, after] = [head + oldText + tail, head + newText + tail];
      const step = { kind: 'replace', path: 'Oak.md', before: Buffer.from(before), bytes: Buffer.from(after) };
      const { diff } = await previewSteps([step]);
      expect(applyPatch(before, diff)).toBe(after);
      for (const [, line, first] of diff.matchAll(/^@@ -(\d+).*\n[ -](.*)/gm))
        expect(before.split('\n')[line - 1]).toBe(first);
    }),
    seeded(500),
  );
});

function previewPairs(...pairs) {
  const buildStep = ([before, after], index) => ({
    kind: 'replace',
    path: `Bed ${index}.md`,
    before: Buffer.from(before),
    bytes: Buffer.from(after),
  });
  return previewSteps(pairs.map(buildStep));
}

test('the diff of long lines shows every change with its context', async () => {
  const filler = fc.nat(300).map((count) => '篱 🌳 hedge '.repeat(count));
  const anySegments = fc.array(fc.tuple(filler, fc.constantFrom(' ', ' ', '\n')), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(anySegments, filler, fc.boolean(), async (segments, end, addsLine) => {
      const withWord = (word) =>
        segments.map(([prefix, separator], index) => `${prefix}${word}${index}${separator}`).join('') + end;
      const sides = [withWord('quince'), withWord('damson') + (addsLine ? '\nMulch' : '')];
      const { diff, truncated } = await previewPairs(sides);
      for (const side of sides)
        for (const { index, 0: word } of side.matchAll(/(?:quince|damson)\d/g)) {
          const contextLines = side.slice(Math.max(index - 38, 0), index + 45).split('\n');
          expect(diff).toContain(contextLines.find((contextLine) => contextLine.includes(word)));
        }
      expect([truncated, diff.isWellFormed(), diff.length < 1000 * (segments.length + 1)]).toEqual([false, true, true]);
    }),
    seeded(300),
  );
});

test('a truncated diff is flagged, shows both old and new text, and lists 200 files', async () => {
  const { diff, truncated } = await previewPairs(
    ['An old row.\n'.repeat(3000), `${'fresh '.repeat(5000)}\n`],
    ...Array.from({ length: 204 }, () => ['a\n', 'b\n']),
  );
  expect([truncated, diff.length <= 16_000]).toEqual([true, true]);
  expect(diff).toMatch(/-An old row[^]*\+fresh fresh.*…\n… 1 added line and \d+ removed lines not shown in full/);
  expect([new Set(diff.match(/Bed \d+/g)).size, diff.endsWith('and 5 more\n')]).toEqual([200, true]);
});

test('a list of long non-ASCII paths is bounded in bytes, and leaves space for the first diffs', async () => {
  const steps = Array.from({ length: 200 }, (_, index) => ({
    kind: 'create',
    path: `${'花园'.repeat(40)}${index}.md`,
    bytes: Buffer.from('李子\n'),
  }));
  const { diff } = await previewSteps(steps);
  const namedCount = new Set(diff.match(/\d+\.md/g)).size;
  expect(Buffer.byteLength(JSON.stringify(diff))).toBeLessThan(28_000);
  expect([diff.includes('+李子'), diff.endsWith(`and ${200 - namedCount} more\n`)]).toEqual([true, true]);
});
