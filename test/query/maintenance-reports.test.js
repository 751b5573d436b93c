import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const getReportItems = async (files, name, settings) =>
  (await makeVault(files, settings).call('graph', { report: name })).items;

test('groups duplicates by body, sorted by descending size', async () => {
  const files = {
    'A.md': 'ab\n',
    'B.md': '---\nx: 1\n---\nab',
    'C.md': 'a\r\nbc',
    'D.md': 'a\nbc\n',
    'E.md': '',
    'F.md': '\n',
  };
  expect(await getReportItems(files, 'duplicates')).toEqual([
    { paths: ['C.md', 'D.md'], size: 4 },
    { paths: ['A.md', 'B.md'], size: 2 },
  ]);
});

test('reports empty notes, invalid frontmatter and missing canvas files', async () => {
  const files = {
    'E.md': ' \n',
    'P.md': '---\na: 1\n---\n',
    'F.md': '---\na: b: c\n---\n',
    'C.canvas': { nodes: [{ file: 'Gone.md' }] },
  };
  expect(await getReportItems(files, 'empty')).toEqual([{ path: 'E.md' }]);
  expect(await getReportItems(files, 'invalid_frontmatter')).toEqual([
    { path: 'F.md', problem: expect.stringMatching(/not valid YAML/) },
  ]);
  expect(await getReportItems(files, 'unresolved')).toEqual([{ target: 'Gone.md', count: 1, sources: ['C.canvas'] }]);
});

test('does not report an attachment as unused if any file contains its name', async () => {
  const names = [
    'code.png',
    'a b.PNG',
    'é.jpg',
    'card.tif',
    'marked.pdf',
    'secret.png',
    'LICENSE',
    '1.png',
    'spare.png',
  ];
  const files = {
    ...Object.fromEntries(names.map((name) => [`img/${name}`, ''])),
    'N.md': '```js\nshow("code.png", "11.png")\n```\nurl(a%20b.png) see LICENSE, %C3%A9.jpg',
    'C.canvas': '{"nodes":[{"text":"x\\ncard.tif"}]',
    'Private/P.md': '---\na: b: secret.png\n---\n',
    '.obsidian/bookmarks.json': { items: [{ path: 'img/marked.pdf' }] },
  };
  const unused = await getReportItems(files, 'unused_attachments', { VAULT_HIDE: 'Private' });
  expect(unused.map(({ path }) => path)).toEqual(['img/1.png', 'img/spare.png']);
});
