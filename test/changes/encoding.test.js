// Files with invalid bytes are read with U+FFFD and never rewritten.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { decodeText, decodeValidText, encodeText } from '../../lib/formats/encoding.ts';
import { makeVault, withoutTrash } from '../support/vault.js';

const toBytes = (text) => Buffer.from(text, 'latin1');
const LEGACY_NOTE = toBytes('---\nkind: menu\n---\n# Soup\ncaf\xe9 #food [[Oak]]\n- [ ] stir\n');

test.each([
  ['Windows-1252', toBytes('caf\xe9'), 'caf\uFFFD'],
  ['a truncated sequence after a byte order mark', toBytes('\xef\xbb\xbfa\xe6\xa2'), 'a\uFFFD'],
  ['UTF-16 of odd length', toBytes('\xff\xfea\x00b'), 'a\uFFFD'],
  ['UTF-16 with an unpaired surrogate', toBytes('\xfe\xff\x00a\xd8\x00'), 'a\uFFFD'],
])('%s decodes with U+FFFD and encodes to the original bytes', (_title, bytes, source) => {
  expect(decodeText(bytes)).toMatchObject({ source, encoding: 'invalid' });
  expect(encodeText(decodeText(bytes))).toEqual(bytes);
  expect(decodeValidText(bytes).code).toBe('UNSUPPORTED_ENCODING');
});

test('every read of a note with invalid bytes warns, and a search finds the note', async () => {
  const vault = makeVault({ 'Menu.md': LEGACY_NOTE, 'rows.csv': toBytes('caf\xe9') });
  const results = [
    await vault.call('read_note', { path: 'Menu', include_metadata: true }),
    await vault.call('read_note', { path: 'Menu#Soup', rendered: true }),
    ...(await vault.call('read_notes', { paths: ['Menu'] })).items,
    await vault.call('read_attachment', { path: 'rows.csv' }),
  ];
  for (const { content, warnings } of results) {
    expect(content).toContain('caf\uFFFD');
    expect(warnings).toEqual([expect.stringContaining('not valid UTF-8')]);
  }
  expect(await vault.paths('search', { query: 'soup' })).toEqual(['Menu.md']);
});

test.each([
  ['update_note', { path: 'Menu', mode: 'append', content: 'x' }],
  ['update_note', { path: 'Menu.md', mode: 'replace', content: 'x', dry_run: true }],
  ['update_properties', { path: 'Menu', set: { kind: 'list' } }],
  ['rename_tag', { tag: 'food', new_tag: 'meal' }],
  ['move_note', { path: 'Oak', destination: 'Elm' }],
  ['merge_notes', { path: 'Menu.md', into: 'Oak' }],
  ['merge_notes', { path: 'Oak.md', into: 'Menu' }],
  ['move_section', { path: 'Menu', section: 'Soup', destination: 'Oak' }],
])('%s %j names the file with invalid bytes and writes nothing', async (tool, input) => {
  const vault = makeVault({ 'Menu.md': LEGACY_NOTE, 'Oak.md': 'acorn\n' });
  const expectedFiles = vault.files('latin1');
  expect(await vault.error(tool, input)).toMatch(/UNSUPPORTED_ENCODING.*Menu\.md/);
  expect(vault.files('latin1')).toEqual(expectedFiles);
});

test('a rejected link repair does not name a hidden file', async () => {
  const vault = makeVault({ 'Private/Menu.md': LEGACY_NOTE, 'Oak.md': 'acorn\n' }, { VAULT_HIDE: 'Private' });
  const error = await vault.error('move_note', { path: 'Oak', destination: 'Elm' });
  expect(error).toMatch(/UNSUPPORTED_ENCODING.*hidden file.*UTF-8/);
  expect(error).not.toMatch(/Menu/);
});

test('a rename of a non-ASCII name reports the files that could not be checked', async () => {
  const vault = makeVault({ 'Menu.md': toBytes('[[Caf\xe9]]'), 'Café.md': 'open\n' });
  const { warnings } = await vault.call('move_note', { path: 'Café', destination: 'Bar' });
  expect(warnings).toEqual([expect.stringMatching(/Menu\.md.*not checked for links.*UTF-8/)]);
});

test('a file with invalid bytes can be moved and deleted, and both can be undone', async () => {
  const vault = makeVault({ 'Menu.md': LEGACY_NOTE });
  const moved = await vault.call('move_note', { path: 'Menu', destination: 'Card' });
  const deleted = await vault.call('delete_note', { path: 'Card.md' });
  for (const { changeId } of [deleted, moved]) await vault.call('undo', { change_id: changeId });
  expect(withoutTrash(vault.files('latin1'))).toEqual({ 'Menu.md': LEGACY_NOTE.toString('latin1') });
});

test('different invalid bytes have different revisions', async () => {
  const vault = makeVault({ 'First.md': toBytes('caf\xe9'), 'Second.md': toBytes('caf\xe8') });
  const [first, second] = (await vault.call('read_notes', { paths: ['First', 'Second'] })).items;
  expect(first.content).toBe(second.content);
  expect(first.revision).not.toBe(second.revision);
});

test.each(['a real \uFFFD character\n', 'one stray \0 character\n'])(
  'valid UTF-8 with %j is editable',
  async (text) => {
    const vault = makeVault({ 'Note.md': text });
    expect((await vault.call('read_note', { path: 'Note' })).warnings).toBeUndefined();
    await vault.call('update_note', { path: 'Note', mode: 'append', content: 'more' });
    expect(vault.read('Note.md')).toBe(`${text}more\n`);
  },
);

test.each(['no mark', 'Привет, мир\n'])('UTF-16 of %j without a byte order mark is not edited', async (text) => {
  const bytes = Buffer.from(text, 'utf16le');
  const vault = makeVault({ 'Wide.md': bytes });
  expect(await vault.error('update_note', { path: 'Wide', mode: 'append', content: 'x' })).toMatch(/UNSUPPORTED_ENC/);
  expect(fs.readFileSync(vault.path('Wide.md'))).toEqual(bytes);
});
