import { expect, test } from 'vitest';
import { makeVault, withoutTrash } from '../support/vault.js';

const RELATIVE_FORMAT = { '.obsidian/app.json': { newLinkFormat: 'relative' } };
const DEFAULT_FORMAT = { '.obsidian/app.json': {} };

async function runTool(files, tool, input) {
  const vault = makeVault(files);
  const result = await vault.call(tool, input);
  expect(result.brokenLinks).toBeUndefined();
  return withoutTrash(vault.files());
}

const moveFile = (files, path, destination) => runTool(files, 'move_note', { path, destination });

test.each([
  ['no settings', {}],
  ['the relative link format', RELATIVE_FORMAT],
])('with %s, a moved note keeps every relative URL', async (_title, settings) => {
  const buildText = (prefix) =>
    `[a](${prefix}guide/use.md#x) ![](<${prefix}img/a b.png>) [d](${prefix}guide/) [o](${prefix}../README.md) ` +
    `[q](${prefix}Q%26A.md) ![](${prefix}img/c.png?raw=true) [x](gone.md) [r](/guide/use.md) [[use]]\n\n[ref]: ${prefix}guide/use\n`;
  const targets = { 'guide/use.md': '', 'img/a b.png': '', 'img/c.png': '', 'Q&A.md': '' };
  const files = await moveFile(
    { ...settings, ...targets, 'set.md': buildText(''), 'i.md': '[s](set.md)' },
    'set.md',
    'start/',
  );
  expect([files['start/set.md'], files['i.md']]).toEqual([buildText('../').replace('%26', '&'), '[s](start/set.md)']);
});

test('with the default link format, a link that Obsidian still resolves is unchanged', async () => {
  const files = await moveFile({ ...DEFAULT_FORMAT, 'set.md': '', 'i.md': '[s](set.md)' }, 'set.md', 'start/');
  expect(files['i.md']).toBe('[s](set.md)');
});

test.each([
  [
    'a sibling over a root file',
    { 'index.md': '', 'g/index.md': '' },
    '[a](index.md)',
    'g/index.md',
    'g/start.md',
    '[a](start.md)',
  ],
  [
    'no root file for a sibling',
    { 'index.md': '', 'g/index.md': '' },
    '[a](index.md)',
    'index.md',
    'home.md',
    '[a](index.md)',
  ],
  [
    'no file for a path out of the vault',
    { 'README.md': '' },
    '[a](../../README.md)',
    'README.md',
    'b.md',
    '[a](../../README.md)',
  ],
  ['a change of case', { 'g/Set.md': '' }, '[a](Set.md)', 'g/Set.md', 'g/set.md', '[a](set.md)'],
  ['a directory', { 'lib/sub/a.md': '' }, '[a](../lib/sub/) [b](../lib)', 'lib', 'src', '[a](../src/sub/) [b](../src)'],
  ['a citation', { 'g/set.md': '' }, '[[1]](set.md)', 'g/set.md', 'use', '[[1]](../use.md)'],
  ['a page URL', { 'g/set.md': '' }, '<a href="../set/">', 'g/set.md', 'g/use.md', '<a href="../use/">'],
  [
    'an import',
    { 'g/_p.mdx': '' },
    "import P from './_p.mdx';\n\n`require('./_p.mdx')`",
    'g/_p.mdx',
    'a b',
    "import P from '../a b.mdx';\n\n`require('./_p.mdx')`",
  ],
])('without settings, a move follows %s', async (_title, others, text, path, destination, expected) => {
  expect((await moveFile({ ...others, 'g/n.md': text }, path, destination))['g/n.md']).toBe(expected);
});

test.each([
  ['../../img/a.png', 'img/a.png', 'img/b.png', '../../img/b.png'],
  ['../../img/a.png', 'img/a.png', 'art/x/a.png', '../../art/x/a.png'],
  ['../../../../img/a.png', 'img/a.png', 'img/b.png', '../../../../img/b.png'],
  ['/img/a.png', 'img/a.png', 'img/b.png', '/img/b.png'],
  ['img/a.png', 'img/a.png', 'art/img/a.png', 'art/img/a.png'],
  ['img/a.png', 'static/img/a.png', 'static/img/b.png', 'img/b.png'],
  ['../caf%c3%a9/a%2Cb%23.png', 'café/a,b#.png', 'x/café/', '../x/caf%c3%a9/a%2Cb%23.png'],
])(
  'the HTML path %s changes only in the renamed part when %s moves to %s',
  async (source, path, destination, expected) => {
    const files = await moveFile(
      { ...DEFAULT_FORMAT, [path]: '', 'g/n.md': `<img src="${source}">` },
      path,
      destination,
    );
    expect(files['g/n.md']).toBe(`<img src="${expected}">`);
  },
);

test('an HTML path that is relative to the page URL stays so when its note moves', async () => {
  const files = await moveFile({ 'img/a.png': '', 'g/n.md': '<img src="../../img/a.png">' }, 'g/n.md', 'g/h/');
  expect(files['g/h/n.md']).toBe('<img src="../../../img/a.png">');
});

test('without settings, a link to a renamed heading stays a slug', async () => {
  const input = { path: 'a', mode: 'rename_heading', heading: 'Proxy', content: 'Proxy Server' };
  const files = await runTool(
    { 'a.md': '## Proxy\n', 'b.md': '[p](a.md#proxy) [p](a.md#Proxy)' },
    'update_note',
    input,
  );
  expect(files['b.md']).toBe('[p](a.md#proxy-server) [p](a.md#Proxy%20Server)');
});

test('an .mdx file is a note that is found by name, and keeps its extension', async () => {
  const vault = makeVault({ 'client.mdx': 'Quince\n', 'a.md': '[c](client.mdx) [[client]]' });
  await vault.call('update_note', { path: 'client', mode: 'append', content: 'Medlar' });
  expect((await vault.call('move_note', { path: 'client', destination: 'api/sdk' })).path).toBe('api/sdk.mdx');
  expect(vault.read('a.md')).toBe('[c](api/sdk.mdx) [[sdk]]');
  expect(await vault.paths('search', { query: 'medlar' })).toEqual(['api/sdk.mdx']);
});

test.each([
  ['an explicit id', 'Proxy {#net}', 'net'],
  ['an MDX id that a title also has', 'Proxy {/* #use */}', 'use'],
  ["MkDocs' slug", 'Proxy & cache', 'proxy-cache'],
])('a section move keeps its relative URLs, and a link to %s follows', async (_title, heading, slug) => {
  const section = `## ${heading}\n\n[i](i.md) [d](g/)\n`;
  const initialFiles = { 'set.md': section, 'g/use.md': '# Use\n', 'i.md': `[p](set.md#${slug})` };
  const input = { path: 'set', section: heading, destination: 'use', leave: 'nothing' };
  const files = await runTool(initialFiles, 'move_section', input);
  expect(files['i.md']).toBe(`[p](g/use.md#${slug})`);
  expect(files['g/use.md']).toContain('[i](../i.md) [d](./)');
});
