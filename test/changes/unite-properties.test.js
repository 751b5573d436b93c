import { expect, test } from 'vitest';
import { uniteProperties } from '../../lib/changes/unite-properties.ts';
import { makeVault } from '../support/vault.js';

test.each([
  [{ tags: ['Plant'] }, { tags: ['#plant', 'herb'] }, { tags: ['Plant', 'herb'] }],
  [{ Tags: 'plant' }, { tags: 'herb' }, { Tags: ['plant', 'herb'] }],
  [{ beds: ['[[North]]', null] }, { beds: '[[South]]' }, { beds: ['[[North]]', '[[South]]'] }],
  [{ beds: ['north'] }, { beds: [] }, { beds: ['north'] }],
  [
    { status: 'new', beds: null },
    { status: 'sown', beds: ['a'] },
    { status: 'sown', beds: ['a'] },
  ],
])('%j and %j are united to %j', (existing, added, expected) => {
  expect(uniteProperties(existing, added)).toEqual(expected);
});

test("a new note has the tags of its template, its content and the call's frontmatter", async () => {
  const vault = makeVault({ '.obsidian/templates.json': { folder: 'Forms' }, 'Forms/T.md': '---\ntags: [a]\n---\n' });
  const input = { content: '---\ntags: [b]\n---\n', frontmatter: { tags: ['c'] } };
  await vault.call('create_inbox_note', { ...input, path: 'One', template: 'T' });
  await vault.call('create_inbox_note', { ...input, path: 'Two' });
  expect(vault.read('Inbox/One.md')).toContain('[a, b, c]');
  expect(vault.read('Inbox/Two.md')).toContain('[b, c]');
});
