// Reads that take their result from records and postings.
import { expect, onTestFinished, test } from 'vitest';
import { parseSettings } from '../../lib/config.ts';
import { OutdatedSnapshotError } from '../../lib/index/outdated-snapshot-error.ts';
import { readBacklinkPage } from '../../lib/query/backlink-page.ts';
import { createBacklinkLookup, findIncomingReferences } from '../../lib/query/links.ts';
import { VaultSet } from '../../lib/vault/vault-set.ts';
import { makeVault, makeVaultDirectories } from '../support/vault.js';

async function createView(files) {
  const directories = makeVaultDirectories(files);
  const vaults = new VaultSet(parseSettings([], [directories.env]), 'shell');
  onTestFinished(() => vaults.close());
  await vaults.enforcePolicies();
  const view = await vaults.getVault(vaults.list()[0].directory).createView();
  return { directories, view, snapshot: await view.snapshot() };
}

test('a backlink page reads only its own sources, and rejects one that is newer than its record', async () => {
  const { directories, view, snapshot } = await createView({ 'Oak.md': '', 'A.md': 'a [[Oak]]', 'B.md': '[[Oak]]' });
  const { links } = findIncomingReferences(snapshot, 'Oak.md');
  directories.write({ 'B.md': 'inserted line\n[[Oak]]' });
  expect(await readBacklinkPage(view, links, { offset: 0, limit: 1 })).toMatchObject({
    items: [{ path: 'A.md', line: 1, context: 'a [[Oak]]' }],
    total: 2,
  });
  await expect(readBacklinkPage(view, links, { offset: 1, limit: 1 })).rejects.toThrow(OutdatedSnapshotError);
});

test('the backlink lookup gives the same sources before and after it switches to a full pass', async () => {
  const text = '[[C]] [[B]] [[A]] [[A#Heading]]';
  const { snapshot } = await createView({ 'A.md': text, 'B.md': text, 'C.md': '[[B]]' });
  const expected = [['B.md'], ['A.md', 'C.md'], ['A.md', 'B.md']];
  const paths = ['A.md', 'B.md', 'C.md'];
  expect(paths.map((path) => createBacklinkLookup(snapshot)(path))).toEqual(expected);
  expect(paths.map(createBacklinkLookup(snapshot))).toEqual(expected);
});

test('backlinks warn only about invalid frontmatter that contains the name', async () => {
  const vault = makeVault({
    'Oak.md': '',
    'A.md': '---\nup: "[[Oak]]\n---\n',
    'B.md': '---\nup: "[[Elm]]\n---\nOak',
  });
  expect((await vault.call('get_backlinks', { path: 'Oak' })).warnings).toEqual([expect.stringContaining('"A.md"')]);
});

test('a tie between spellings or types of a property goes to the first occurrence in path order', async () => {
  const vault = makeVault({
    'A.md': '---\nsize: big\nrank: 1\nRank: high\n---\n',
    'B.md': '---\nSize: 2\n---\n',
    'Templates/Day.md': '---\nday: {{date}}\n---\n',
  });
  expect((await vault.call('list_properties')).items).toEqual([
    { property: 'size', type: 'text', notes: 2 },
    { property: 'day', type: 'text', notes: 1 },
    { property: 'rank', type: 'number', notes: 1 },
  ]);
});

test('broken anchors are checked against the stored outline and listed in source order', async () => {
  const vault = makeVault({
    'A.md': '[[Oak#Bark#Moss]] [[Oak#^id]] [[Oak#[^note]]]\n[[Oak#Moss#Bark]]\n[[Elm#Bark]]\n[[Oak#^other]]',
    'Elm.md': '',
    'Oak.md': '# Bark\n## Moss\ntext ^id\n\n[^note]: footnote\n',
  });
  const { items } = await vault.call('graph', { report: 'broken_anchors' });
  expect(items.map(({ target }) => target)).toEqual(['Oak#Moss#Bark', 'Elm#Bark', 'Oak#^other']);
});

test('a page of unlinked mentions has the total of all notes', async () => {
  const vault = makeVault({ 'Oak.md': '', 'A.md': 'oak 1\noak 2', 'B.md': 'oak 3\noak 4' });
  const { mentions } = await vault.call('related_notes', { path: 'Oak', offset: 1, limit: 2 });
  expect(mentions).toMatchObject({ items: [{ context: 'oak 2' }, { context: 'oak 3' }], total: 4, nextOffset: 3 });
});
