// Some models pass an empty value for every optional argument.
import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const FILES = { 'Trees/Oak.md': '# Oak\nbark\n# Oak\nroot\n', 'Elm.md': 'bark\n' };

test.each([
  ['read_note', { path: 'Elm' }, { section: '', occurrence: 0, limit: 0, offset: 0, column: 0 }],
  ['read_note', { path: 'Elm' }, { occurrence: 1, limit: '0' }],
  ['read_notes', { paths: ['Elm'] }, { max_characters: 0 }],
  ['search', { query: 'bark' }, { also: {}, limit: 0, max_matches: 0 }],
  ['create_inbox_note', { path: 'B.base', content: 'views: []', dry_run: true }, { frontmatter: {}, answers: [] }],
  ['vault_tree', {}, { depth: 0 }],
  ['query_notes', {}, { frontmatter: [], tags: [] }],
  ['update_note', { path: 'Elm', mode: 'append', content: 'x', dry_run: true }, { heading: '', occurrence: 1 }],
  ['move_section', { path: 'Oak', section: 'Oak', occurrence: 2, destination: 'Elm', dry_run: true }, { line: 0 }],
  ['replace_text', { old_text: 'bark', content: 'x', folder: 'Trees', dry_run: true }, { paths: [] }],
])('%s with %j ignores the empty arguments %j', async (tool, input, emptyArguments) => {
  const vault = makeVault(FILES);
  expect(await vault.call(tool, { ...input, ...emptyArguments })).toEqual(await vault.call(tool, input));
});

test.each([
  ['replace_text', { old_text: 'bark', content: 'x', paths: [] }],
  ['replace_text', { old_text: 'bark', content: 'x', paths: {}, folder: '' }],
  ['replace_text', { old_text: 'bark', content: 'x', folder: [] }],
  ['update_note', { path: 'Elm', mode: 'append', content: 'x', occurrence: 2 }],
  ['update_task', { path: 'Elm', line: 0, text: 'bark' }],
  ['read_notes', { paths: [] }],
])('%s rejects %j with INVALID_ARGUMENT', async (tool, input) => {
  expect(await makeVault(FILES).error(tool, input)).toMatch(/INVALID_ARGUMENT/);
});

test('occurrence 1 selects a heading that is part of path', async () => {
  expect((await makeVault(FILES).call('read_note', { path: 'Oak#Oak', occurrence: 1 })).content).toBe('# Oak\nbark\n');
});

test('a batch step accepts empty paths and dry_run false', async () => {
  const vault = makeVault(FILES);
  await vault.call('batch', {
    steps: [
      { tool: 'update_note', arguments: { path: 'Elm', mode: 'append', content: 'x', dry_run: false }, paths: [] },
    ],
  });
  expect(vault.read('Elm.md')).toBe('bark\nx\n');
});
