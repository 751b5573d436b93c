import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const FILES = { 'Route.md': '[[Ford#Depth|f]] [m](maps/a.png) [[Route]]\n', 'Ford.md': '## Depth\n', 'maps/a.png': '' };
const EXPECTED = '[[Bridge#Height|f]] [m](art/maps/a.png) [[Route]]\n';
const DELETION = ['delete_note', { path: 'Route.md' }];
const RENAMES = [
  ['move_note', { path: 'Ford', destination: 'Bridge' }],
  ['move_note', { path: 'maps', destination: 'art/' }],
  ['update_note', { path: 'Bridge', mode: 'rename_heading', heading: 'Depth', content: 'Height' }],
];
const RESTORE = ['restore', { path: '.trash/Route.md' }];
const toBatch = (calls) => ['batch', { steps: calls.map(([tool, input]) => ({ tool, arguments: input })) }];

test.each([
  ['separate calls', [DELETION, ...RENAMES, RESTORE]],
  ['one batch', [toBatch([DELETION, ...RENAMES, RESTORE])]],
  ['the batch of its deletion', [toBatch([RENAMES[0], DELETION, ...RENAMES.slice(1)]), RESTORE]],
])('a note from the trash follows the renames in %s', async (_title, calls) => {
  const vault = makeVault(FILES);
  for (const [tool, input] of calls) await vault.call(tool, input);
  expect(vault.read('Route.md')).toBe(EXPECTED);
});

test('a restored link follows its renamed target, not a new note with the old name', async () => {
  const vault = makeVault({ 'Route.md': '[[Ford]]', 'Ford.md': '', 'Weir.md': '' });
  for (const [tool, input] of [DELETION, RENAMES[0], ['move_note', { path: 'Weir', destination: 'Ford' }], RESTORE])
    await vault.call(tool, input);
  expect(vault.read('Route.md')).toBe('[[Bridge]]');
});

test('a note that another program trashed follows the renames since', async () => {
  const vault = makeVault({ '.trash/Route.md': '[[Ford]]', 'Ford.md': '' });
  await vault.call(...RENAMES[0]);
  expect(vault.read((await vault.call(...RESTORE)).path)).toBe('[[Bridge]]');
});

test('a relative URL to a restored note works again, although another note has that name', async () => {
  const vault = makeVault({ 'a/Route.md': '', 'b/Route.md': '', 'a/L.md': '[r](Route.md)' });
  await vault.call('delete_note', { path: 'a/Route.md' });
  await vault.call(...RESTORE);
  expect(vault.read('a/L.md')).toBe('[r](Route.md)');
});
