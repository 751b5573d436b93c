import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

function configureExclusion(directory, excludedPath) {
  return { [`${directory}/app.json`]: { userIgnoreFilters: [excludedPath] } };
}

test.each([
  [
    'the only .obsidian* with an app.json',
    { ...configureExclusion('.obsidian-pc', 'A/'), '.obsidian-old/': '' },
    ['B'],
  ],
  [
    '.obsidian before another',
    { ...configureExclusion('.obsidian', 'B/'), ...configureExclusion('.obsidian2', 'A/') },
    ['A'],
  ],
  [
    'neither of two',
    { ...configureExclusion('.obsidian1', 'A/'), ...configureExclusion('.obsidian2', 'B/') },
    ['A', 'B'],
  ],
])('the configuration directory is %s', async (_title, settingsFiles, expectedDirectories) => {
  const vault = makeVault({ ...settingsFiles, 'A/Oak.md': 'bark', 'B/Oak.md': 'bark' });
  expect((await vault.paths('search', { query: 'bark' })).toSorted()).toEqual(
    expectedDirectories.map((directory) => `${directory}/Oak.md`),
  );
});
