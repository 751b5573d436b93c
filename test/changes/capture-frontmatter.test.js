import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

test("a capture unites its properties with the content's frontmatter", async () => {
  const vault = makeVault({});
  const content = '---\r\nTags: [fruit]\r\ntype: recipe\r\ncreated: 2030-01-02\r\nkilos: 1.50\r\n---\r\nBoil.\r\n';
  const { path } = await vault.call('capture_inbox', { title: 'Jam', tags: ['jam', 'Fruit'], content });
  expect(vault.read(path)).toBe(
    '---\nTags: [fruit, jam]\ntype: recipe\ncreated: 2030-01-02\nkilos: 1.50\ntitle: Jam\n---\nBoil.\n',
  );
});

test('a capture keeps text between two horizontal rules', async () => {
  const vault = makeVault({});
  const { path } = await vault.call('capture_inbox', { title: 'Jam', content: '---\nBoil.\n\n---\nCool.' });
  expect(vault.read(path)).toMatch(/^---\ntitle: Jam\n[^]*\n---\n+---\nBoil\.\n\n---\nCool\.\n$/);
});

test.each([
  ['capture_inbox', { title: 'Jam', content: '---\na: [\n---\n' }],
  ['capture_inbox', { title: 'Jam', content: '+++\na = 1\n+++\n' }],
  ['create_inbox_note', { path: 'Jam', content: '+++\na = 1\n+++\n', frontmatter: { b: 2 } }],
])('%s rejects a second frontmatter block in %j', async (tool, input) => {
  expect(await makeVault({}).error(tool, input)).toMatch(/INVALID_FRONTMATTER/);
});
