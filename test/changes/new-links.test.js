import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const FILES = { 'a/Set.md': '## Proxy server\n', 'b/Use.md': '' };
const SECTION_MOVE = { path: 'Set', section: 'Proxy server', destination: 'Use' };
const WIKILINK = '[[Use#Proxy server]]';

test.each([
  ['only Markdown links', { 'L.md': '[s](a/Set.md) [[1]](https://example.org)' }, '[Use](../b/Use.md#proxy-server)'],
  ['both kinds of link', { 'L.md': '[s](a/Set.md) [[Set]]' }, WIKILINK],
  ['no links', {}, WIKILINK],
  ['default settings', { 'L.md': '[s](a/Set.md)', '.obsidian/app.json': {} }, WIKILINK],
  ['useMarkdownLinks', { '.obsidian/app.json': { useMarkdownLinks: true } }, '[Use](Use.md#Proxy%20server)'],
  ['dendron.yml', { 'dendron.yml': '' }, '[[Use#proxy-server]]'],
])('a section move leaves a link in the style of a vault with %s', async (_title, files, expected) => {
  const vault = makeVault({ ...FILES, ...files });
  await vault.call('move_section', SECTION_MOVE);
  expect(vault.read('a/Set.md').trim()).toBe(expected);
});

test('a section move warns of a canvas that does not parse and shows the section', async () => {
  const vault = makeVault({ ...FILES, 'M.canvas': '{"nodes":[{"file":"a/Set.md","subpath":"#Proxy server"' });
  const { warnings } = await vault.call('move_section', SECTION_MOVE);
  expect(warnings).toEqual([expect.stringMatching(/"M\.canvas" was not checked for links/)]);
});

test.each([
  ['---\nup: [[Oak]]\n---\n', 'Elm, ash', /line 2 of "N\.md" would break: its property value has no quotes/],
  ["import Oak from './Oak.md';", "Elm's", /line 1 of "N\.md" would break: its syntax cannot express/],
])('a move is refused if %j cannot contain the new name', async (text, destination, expected) => {
  const files = { 'Oak.md': '', 'N.md': text };
  const vault = makeVault(files);
  expect(await vault.error('move_note', { path: 'Oak', destination })).toMatch(expected);
  expect(vault.files()).toEqual(files);
});
