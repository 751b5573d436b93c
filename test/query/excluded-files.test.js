import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../lib/core/limits.ts';
import { buildPdf } from '../support/pdf.js';
import { makeVault } from '../support/vault.js';

const FILES = {
  'Archive/2020/Old.md': '---\nrating: 3\n---\nfern #old [[Missing]]\n- [ ] water\n',
  'Archive/2020/fern.png': 'image',
  'New.md': 'moss\n',
};

test.each([
  ['Archive/', 'Archive'],
  ['/^archive/', 'Archive/2020'],
])('with the filter %s, folder %s covers the excluded notes in every tool', async (filter, folder) => {
  const vault = makeVault({ ...FILES, '.obsidian/app.json': { userIgnoreFilters: [filter] } });
  const calls = [
    ['search', { query: 'fern tag:old' }, 'Old.md'],
    ['search', { query: 'fern', mode: 'text' }, 'Old.md'],
    ['search', { query: 'fern', scope: 'files' }, 'fern.png'],
    ['query_notes', { where: 'rating > 2' }, 'Old.md'],
    ['list_tags', {}, '"old"'],
    ['list_tasks', {}, 'water'],
    ['list_properties', {}, 'rating'],
    ['graph', { report: 'unresolved' }, 'Missing'],
    ['graph', { report: 'orphans' }, 'Old.md'],
    ['graph', { report: 'unused_attachments' }, 'fern.png'],
    ['overview', {}, 'rating'],
  ];
  for (const [tool, input, expected] of calls) {
    expect(JSON.stringify(await vault.call(tool, { ...input, folder })), tool).toContain(expected);
    expect(JSON.stringify({ ...(await vault.call(tool, input)), warnings: [] }), tool).not.toContain(expected);
  }
});

test('a search in an excluded directory includes the text of its PDFs', async () => {
  const vault = makeVault({
    'Archive/a.pdf': buildPdf(['fern']),
    '.obsidian/app.json': { userIgnoreFilters: ['Archive/'] },
  });
  expect(await vault.paths('search', { query: 'fern', scope: 'files', folder: 'Archive' })).toEqual(['Archive/a.pdf']);
});

test('a backtracking exclusion pattern times out with the name of the setting, until it is removed', async () => {
  const { queryMilliseconds } = LIMITS;
  LIMITS.queryMilliseconds = 50;
  onTestFinished(() => void (LIMITS.queryMilliseconds = queryMilliseconds));
  const path = 'Minutes of the annual general meeting of the garden society (draft).md';
  const vault = makeVault({ [path]: 'beans', '.obsidian/app.json': { userIgnoreFilters: ['/^(\\w+\\s?)+\\.pdf$/'] } });
  expect(await vault.error('search', { query: 'beans', mode: 'text' })).toMatch(/TIMEOUT.*userIgnoreFilters.*remove/);
  vault.write({ '.obsidian/app.json': {} });
  expect(await vault.paths('search', { query: 'beans' })).toEqual([path]);
});
