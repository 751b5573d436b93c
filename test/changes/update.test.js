import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';
import { slowTest } from '../support/size.js';

const NOTE_TEXT = '---\nzip: 01234\n---\n# Trip\n## Pack\n- tent\n\n### Food\n- rice\n## Route\nNorth';

test.each([
  [{ mode: 'append', content: 'South' }, ['North', 'North\nSouth\n']],
  [{ mode: 'prepend', content: 'Soon' }, ['# Trip', 'Soon\n# Trip']],
  [{ mode: 'replace_text', old_text: 'tent\n\n### Food', content: '$& hut' }, ['tent\n\n### Food', '$$& hut']],
  [{ mode: 'replace_text', old_text: '- ', content: '* ', replace_all: true }, [/^- /gm, '* ']],
  [{ mode: 'insert_under_heading', heading: 'Pack', content: '- map' }, ['- tent', '- tent\n- map']],
  [{ mode: 'replace_section', heading: '## Pack', content: 'Nothing' }, ['- tent\n\n### Food\n- rice', 'Nothing']],
  [{ mode: 'replace', content: 'New\n' }, [NOTE_TEXT, 'New\n']],
])('%j changes only its range, with LF or CRLF line endings', async (update, replacement) => {
  for (const lineEnding of ['\n', '\r\n']) {
    const vault = makeVault({ 'Trip.md': NOTE_TEXT.replaceAll('\n', lineEnding) });
    const { revision, warnings } = await vault.call('update_note', { path: 'Trip', ...update });
    expect(warnings).toBeUndefined();
    expect(vault.read('Trip.md')).toBe(NOTE_TEXT.replace(...replacement).replaceAll('\n', lineEnding));
    expect((await vault.call('read_note', { path: 'Trip' })).revision).toBe(revision);
  }
});

test.each([
  [{ mode: 'replace_text', old_text: 'boat' }, /NO_MATCH/],
  [{ mode: 'replace_text', old_text: '- ' }, /AMBIGUOUS.*line 6, 9/],
  [{ mode: 'replace_text', old_text: '' }, /INVALID_ARGUMENT/],
  [{ mode: 'replace', heading: 'Pack' }, /INVALID_ARGUMENT/],
  [{ mode: 'append', old_text: 'tent' }, /INVALID_ARGUMENT/],
  [{ mode: 'replace', path: 'Trip#Pack' }, /INVALID_ARGUMENT/],
  [{ mode: 'replace_section', heading: 'Pak' }, /NO_MATCH.*"Pack"/],
  [{ mode: 'append', if_revision: 'stale' }, /CONFLICT/],
  [{ mode: 'append', colour: 'red' }, /INVALID_ARGUMENT.*mode \(required\)/],
  [{}, /INVALID_ARGUMENT.*mode must be given/],
])('rejects %j', async (update, error) => {
  const vault = makeVault({ 'Trip.md': NOTE_TEXT });
  expect(await vault.error('update_note', { path: 'Trip', content: 'x', ...update })).toMatch(error);
  expect(vault.files()).toEqual({ 'Trip.md': NOTE_TEXT });
});

test.each([['## Pack\n## Route\n', '```']])(
  'content with an unclosed fence above the next heading of %j is rejected',
  async (text, content) => {
    const update = { path: 'Trip', mode: 'replace_section', heading: 'Pack', content };
    expect(await makeVault({ 'Trip.md': text }).error('update_note', update)).toMatch(/would contain the rest/);
  },
);

test('writing back a partial read needs allow_shrink', async () => {
  const vault = makeVault({ 'Long.md': 'a line of text\n'.repeat(5000) });
  const { content } = await vault.call('read_note', { path: 'Long' });
  expect(await vault.error('update_note', { path: 'Long', mode: 'replace', content })).toMatch(/allow_shrink/);
  await vault.call('update_note', { path: 'Long', mode: 'replace', content, allow_shrink: 'true' });
  expect(vault.read('Long.md')).toBe(content);
});

test('an edit preserves the file mode and mixed line endings', async () => {
  const vault = makeVault({ 'Oak.md': 'a\r\nb\nc\r\n' });
  fs.chmodSync(vault.path('Oak.md'), 0o640);
  // Windows stores only the write permission.
  const { mode } = fs.statSync(vault.path('Oak.md'));
  await vault.call('update_note', { path: 'Oak', mode: 'append', content: 'd' });
  expect(vault.read('Oak.md')).toBe('a\r\nb\nc\r\nd\r\n');
  expect(fs.statSync(vault.path('Oak.md')).mode).toBe(mode);
});

test.each([
  ['UTF-8 with a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16 LE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16 BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('%s is read, searched, and written back in the same encoding', async (_name, encode) => {
  const vault = makeVault({ 'Café.md': encode('---\ntags: [thé]\n---\nCrème 3 €\n') });
  expect(await vault.paths('search', { query: 'creme tag:thé' })).toEqual(['Café.md']);
  await vault.call('update_note', { path: 'Café', mode: 'append', content: 'Pâté 4 €' });
  expect(fs.readFileSync(vault.path('Café.md'))).toEqual(encode('---\ntags: [thé]\n---\nCrème 3 €\nPâté 4 €\n'));
});

slowTest('a preview is a size-limited unified diff, and writes nothing', async () => {
  const vault = makeVault({ 'Oak.md': 'a\nb\n', 'Elm.md': '[[Oak]]\n' });
  const edit = await vault.call('update_note', { path: 'Oak', mode: 'append', content: 'c', dry_run: true });
  expect(edit).toMatchObject({ dryRun: true, diff: '--- a/Oak.md\n+++ b/Oak.md\n@@ -1,2 +1,3 @@\n a\n b\n+c\n' });
  const move = await vault.call('move_note', { path: 'Oak', destination: 'New/Ash', dry_run: true });
  expect(move.diff).toMatch(/rename to New\/Ash.md[^]*\+\[\[Ash\]\]/);
  const content = 'line\n'.repeat(100_000);
  const largePreview = await vault.call('update_note', { path: 'Oak', mode: 'append', content, dry_run: true });
  expect(JSON.stringify(largePreview).length).toBeLessThan(20_000);
  expect(vault.files()).toEqual({ 'Oak.md': 'a\nb\n', 'Elm.md': '[[Oak]]\n' });
  expect(fs.existsSync(vault.state)).toBe(false);
});
