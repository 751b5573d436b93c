import { expect, test } from 'vitest';
import { NameMatcher, parseName } from '../../lib/query/suggestions/name-matcher.ts';
import { makeVault } from '../support/vault.js';

async function readSuggestions(vault, report = 'unresolved') {
  const { items } = await vault.call('graph', { report });
  return Object.fromEntries(items.map(({ target, suggestion = null }) => [target, suggestion]));
}

function matchName(typedName, name) {
  const matcher = new NameMatcher([{ name: parseName(name), value: name }]);
  const typed = parseName(typedName);
  return [...matcher.findEquivalents(typed), ...matcher.findCorrections(typed, () => 0)];
}

test.each([
  ['Cold frame', 'Cold frames'],
  ['Cold farmes', 'Cold frames'],
  ['Cold franes', 'Cold frames'],
  ['Coldd frames', 'Cold frames'],
  ['Coldxframes', 'Cold frames'],
  ['cold-frames', 'Cold frames'],
  ['ompost', 'Compost'],
  ['Oaks', 'Oak'],
  ['Cafe', 'Café'.normalize('NFD')],
  ['Chaptr 2', 'Chapter 2'],
  ['Помидры', 'Помидоры'],
])('%s means %s', (typedName, name) => {
  expect(matchName(typedName, name)).toEqual([name]);
});

test.each([
  ['2031-03-02', '2031-03-01'],
  ['2031-1-11', '2031-11-1'],
  ['20310301b', '20310301a'],
  ['Chapter 3', 'Chapter 2'],
  ['Chapter', 'Chapter 2'],
  ['Chapter XVIII', 'Chapter XVII'],
  ['Appendix A', 'Appendix'],
  ['Appendix', 'Appendix A'],
  ['Appendix B', 'Appendix A'],
  ['ProjectB', 'ProjectA'],
  ['Cat', 'Car'],
  ['Plant', 'Plan'],
  ['Form', 'From'],
  ['Meeting with Mario', 'Meeting with Maria'],
  ['C', 'C++'],
  ['🔴 Bugs', '🟢 Bugs'],
  ['东京大学图书馆', '北京大学图书馆'],
  ['?', '!'],
])('%s does not mean %s', (typedName, name) => {
  expect(matchName(typedName, name)).toEqual([]);
});

test('an unresolved target gets a suggestion only if one visible file is clearly meant', async () => {
  const expected = {
    Cloches: 'Cold frames.md',
    Shared: null,
    'Cold frame': 'Cold frames.md',
    'Old/Iceland': 'Iceland.md',
    Ireland: null,
    Icelnd: 'Iceland.md',
    Budgets: null,
    '2031/Budgets': '2031/Budget.md',
    '2029/Budget': null,
    Board: 'Board.canvas',
    'diagarm.png': 'diagram.png',
    'diagram.svg': null,
    Salaries: null,
    Salarie: null,
    Payroll: null,
  };
  const links = Object.keys(expected).map((target) => `[[${target}]]`);
  const vault = makeVault(
    {
      'Cold frames.md': '---\naliases: [Cloches, Shared]\n---\n',
      'Iceland.md': '---\naliases: [Shared]\n---\nNorth of Ireland.\n',
      '2030/Budget.md': '',
      '2031/Budget.md': '',
      'Board.canvas': '{}',
      'diagram.png': 'x',
      'Private/Salaries.md': '---\naliases: [Payroll]\n---\nIcelnd\n',
      'Links.md': `${links.join(' ')} [[<% tp.file.title %>]] [[{{date}}]] <%* tR += "[[" + name + "]]" %>\n`,
    },
    { VAULT_HIDE: 'Private' },
  );
  expect(await readSuggestions(vault)).toEqual(expected);
});

test('a short word in a phrase is corrected to a common word, and an ambiguous name to a sibling', async () => {
  const vault = makeVault({
    ...Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`${number}.md`, 'Tom reads the web, not the wed.\n'])),
    'Clip web pages.md': '',
    'Meeting with Tom.md': '',
    'Sync/Security.md': '',
    'Publish/Security.md': '',
    'Sync/Links.md': '[[Clip whb pages]] [[Clip wed pages]] [[Meeting with Tim]] [[Securty]]\n',
  });
  expect(await readSuggestions(vault)).toEqual({
    'Clip whb pages': 'Clip web pages.md',
    'Clip wed pages': null,
    'Meeting with Tim': null,
    Securty: 'Sync/Security.md',
  });
});

test('a former name leads to the renamed or merged note, and that of a deleted note to none', async () => {
  const vault = makeVault({ 'Oak.md': 'a\n', 'Elm.md': 'b\n', 'Trees.md': 'c\n', 'Tree.md': 'd\n' });
  await vault.call('move_note', { path: 'Oak.md', destination: 'Quercus.md' });
  await vault.call('move_note', { path: 'Quercus.md', destination: 'Species/Robur.md' });
  await vault.call('merge_notes', { path: 'Elm.md', into: 'Trees.md' });
  await vault.call('delete_note', { path: 'Tree.md' });
  await vault.call('create_inbox_note', { path: 'Links', content: '[[Oak]] [[Elm]] [[Tree]]' });
  expect(await readSuggestions(vault)).toEqual({ Oak: 'Species/Robur.md', Elm: 'Trees.md', Tree: null });
});

test('a broken anchor gets the heading that a typo or slug means', async () => {
  const expected = {
    'Beds#Spring sowin': 'Beds.md#Spring sowing',
    'Beds#spring-sowing': 'Beds.md#Spring sowing',
    'Beds#Spring sowing#Tomatos': 'Beds.md#Spring sowing#Tomatoes',
    'Beds#Week 2': null,
    'Beds#^abcdeg': null,
  };
  const links = Object.keys(expected).map((target) => `[[${target}]]`);
  const vault = makeVault({
    'Beds.md': '## Spring sowing\n### Tomatoes\n## Week 1\ntext ^abcdef\n',
    'Links.md': `${links.join(' ')} [[Beds#{{title}}]]\n`,
  });
  expect(await readSuggestions(vault, 'broken_anchors')).toEqual(expected);
});

test('a batch of the suggestions repairs each form of link', async () => {
  const original = [
    '[[Cold frames#Spring sowing|label]] ![[Cold frames#Spring sowing]] [[Garden/Cold frames]]',
    '[text](../Garden/Cold%20frames.md) [[Cold frames|Cloches]]\n',
  ].join('\n');
  const mistyped = original.replace('Cold frames|Cloches', 'Cloches').replaceAll('frames', 'farmes');
  const vault = makeVault({
    'Garden/Cold frames.md': '---\naliases: [Cloches]\n---\n## Spring sowing\n',
    'Days/Links.md': mistyped,
  });
  const suggestions = Object.entries(await readSuggestions(vault));
  await vault.call('batch', { steps: suggestions.map(([from, to]) => ({ tool: 'relink', arguments: { from, to } })) });
  expect(vault.read('Days/Links.md')).toBe(original);
  expect(await vault.error('relink', { from: 'Cold farmes', to: 'Cold frames' })).toMatch(/NO_MATCH/);
  expect(await vault.error('relink', { from: '../Other', to: 'Cold frames' })).toMatch(/PATH_OUTSIDE_VAULT/);
});
