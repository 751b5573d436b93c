import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

test.each([
  ['Run checkSprinklers now', 'sprinkler'],
  ['Run checkSprinklers now', 'checksprinklers'],
  ['parseXMLFile', 'xml'],
  ['myBase64Map', 'map'],
  ['water\u00admelon', 'watermelon'],
  ['water&shy;melon', '"watermelon"'],
  ['p&eacute;pini&#232;re', 'pépinière'],
  ['&Eacute;cole d&#xE9;j&agrave;', '"école déjà"'],
  ['Stra&szlig;e', 'strasse'],
  ['salt&nbsp;pepper&mdash;oil', 'pepper'],
  ['a&nosuch;word', 'word'],
])('%j is found by %s', async (text, query) => {
  const vault = makeVault({ 'N.md': `# Title\n${text}\n`, 'Other.md': 'nothing' });
  const { items, corrected } = await vault.call('search', { query });
  expect([items, corrected]).toMatchObject([[{ path: 'N.md', matches: [{ line: 2 }] }], undefined]);
});

test('a camel-case name matches exactly, and also by its component words', async () => {
  const vault = makeVault({ 'QuickAdd.md': 'text', 'Tips.md': 'QuickAdd. '.repeat(20) });
  expect(await vault.paths('search', { query: 'quickadd' })).toEqual(['QuickAdd.md', 'Tips.md']);
  expect(await vault.paths('search', { query: 'quick add' })).toContain('QuickAdd.md');
});

test('a query that no single line matches returns ranked Org nodes, each with its best line', async () => {
  const buildDrawer = (id) => `:PROPERTIES:\n:ID: ${id}\n:END:\n`;
  const vault = makeVault({
    'a.org': `${buildDrawer('plums')}#+title: Plums\n* Wasps\n${buildDrawer('wasps')}They eat plums.\n* Care\nPrune in summer.\n`,
    'b.org': `${buildDrawer('other')}#+title: Other\nWhen should I?\n`,
  });
  expect(await vault.call('org_roam_search_content', { query: 'when should I prune plums?' })).toMatchObject({
    ranked: true,
    total: 2,
    items: [{ id: 'plums', line: 11, snippet: 'Prune in summer.' }, { id: 'wasps' }],
  });
});
