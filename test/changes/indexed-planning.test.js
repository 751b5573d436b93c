// Writes select their candidates from the index, and read only the files that they edit or must check.
import { expect, test, vi } from 'vitest';
import { ContentReader } from '../../lib/vault/content-reader.ts';
import { makeVault } from '../support/vault.js';

const FILES = {
  '.obsidian/templates.json': { folder: 'Templates' },
  'Templates/Daily.md': '<% tp.file.include("[[Footer]]") %>\n',
  'Footer.md': 'The end\n',
  'Trees/Oak.md': '---\nheight: 30\n---\n# Bark\n\n# Leaves\n\n#tree\n',
  'Bark.md': '[[Oak#Bark]]\n',
  'Leaves.md': '[[Oak#Leaves]]\n',
  'Path.md': '[[Trees/Oak]]\n',
  'Prose.md': 'Oak Trees height tree Bark #shrub\n\n```dataview\nTABLE width FROM #shrub\n```\n',
  'Query.md': '```dataview\nTABLE height FROM #tree\n```\n',
};

/** Calls `tool`, and returns the paths whose text it read outside of indexing. */
async function listReadPaths(vault, tool, input) {
  const createContent = vi.spyOn(ContentReader.prototype, 'createContent');
  await vault.call(tool, input);
  return [...new Set(createContent.mock.calls.map(([path]) => path))].sort();
}

test.each([
  ['note', 'move_note', { path: 'Oak', destination: 'Elm' }, ['Bark.md', 'Leaves.md', 'Path.md', 'Trees/Oak.md']],
  ['directory', 'move_note', { path: 'Trees/', destination: 'Forest' }, ['Path.md']],
  [
    'heading',
    'update_note',
    { path: 'Oak', mode: 'rename_heading', heading: 'Bark', content: 'Cortex' },
    ['Bark.md', 'Trees/Oak.md'],
  ],
  ['tag', 'rename_tag', { tag: 'tree', new_tag: 'plant' }, ['Query.md', 'Trees/Oak.md']],
  ['property', 'rename_property', { property: 'height', new_name: 'size' }, ['Query.md', 'Trees/Oak.md']],
])('renaming a %s reads only the files that it edits or reports', async (_kind, tool, input, expectedPaths) => {
  expect(await listReadPaths(makeVault(FILES), tool, input)).toEqual(expectedPaths);
});

test.each([
  ['inlineJsQueryPrefix', 'js:', '`` js: dv.current().height ``\n'],
  ['dataviewJsKeyword', 'js', '~~~js\ndv.current().height\n~~~\n'],
])('a stale name is reported in a query that uses a custom %s', async (setting, marker, query) => {
  const vault = makeVault({
    '.obsidian/plugins/dataview/data.json': { [setting]: marker },
    'Oak.md': `---\nheight: 30\n---\n${query}`,
  });
  const { warnings } = await vault.call('rename_property', { property: 'height', new_name: 'size' });
  expect(warnings).toEqual([expect.stringMatching(/^A query still has the old name "height".*"Oak.md"/)]);
});

test('an inline query with a custom prefix is repaired', async () => {
  const buildNote = (name) => `---\n${name}: 30\n---\n\`dv: this.${name}\` \`= this.height\``;
  const vault = makeVault({
    '.obsidian/plugins/dataview/data.json': { inlineQueryPrefix: 'dv:' },
    'Oak.md': buildNote('height'),
  });
  await vault.call('rename_property', { property: 'height', new_name: 'size' });
  expect(vault.read('Oak.md')).toBe(buildNote('size'));
});
