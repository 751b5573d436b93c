import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

test('section omits the notes of a directory that lack it, and total and offset count the others', async () => {
  const vault = makeVault({
    'Days/1.md': '## 🌱 LOG\npeas ^row\n## Mood\nfine\n',
    'Days/2.md': '## Mood\ntired\n',
    'Days/3.md': '---\nkanban-plugin: board\n---\n## Log (3)\n- [ ] beans\n',
    'Days/4.md': '## Log (3)\nno board\n',
  });
  const readSection = (paths, section, offset) => vault.call('read_notes', { paths, section, offset });
  expect(await readSection(['Days/'], 'Log')).toMatchObject({
    items: [{ content: '## 🌱 LOG\npeas ^row\n' }, { path: 'Days/3.md' }],
    total: 2,
  });
  expect(await readSection(['Days/'], 'Log', 1)).toMatchObject({ items: [{ path: 'Days/3.md' }], truncated: false });
  expect(await readSection(['Days/'], '^row')).toMatchObject({ items: [{ content: 'peas ^row\n' }] });
  expect(await readSection(['Days/'], 'Plan')).toMatchObject({
    total: 0,
    warnings: [expect.stringContaining('"Plan"')],
  });
  expect((await readSection(['Days/2', '[[Days/1#Mood]]'], 'Log')).items).toMatchObject([
    { error: { code: 'NO_MATCH' } },
    { content: '## Mood\nfine\n' },
  ]);
});

test('fields include the creation time, size in bytes and word count', async () => {
  const vault = makeVault({ 'A.md': '', 'B.md': '---\nrating: 4\n---\nthree small cafés\n' });
  const fields = ['file.ctime', 'file.size', 'file.words', 'rating'];
  const { items, warnings } = await vault.call('query_notes', { fields });
  const ctime = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(items.map((item) => item.fields)).toEqual([
    { 'file.ctime': ctime, 'file.size': 0, 'file.words': 0 },
    { 'file.ctime': ctime, 'file.size': 37, 'file.words': 3, rating: 4 },
  ]);
  expect(warnings).toBeUndefined();
  expect((await vault.call('query_notes', { fields, offset: 1 })).items[0].fields['file.words']).toBe(3);
});
