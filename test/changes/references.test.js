import { expect, test } from 'vitest';
import { makeVault, withoutTrash } from '../support/vault.js';

const FENCE = '```';
const buildBlock = (language, text, fence = FENCE) => `${fence}${language}\n${text}\n${fence}\n`;
const buildPluginFiles = (id, settings) => ({
  '.obsidian/community-plugins.json': [id],
  [`.obsidian/plugins/${id}/data.json`]: settings,
});

async function runTool(files, tool, input) {
  const vault = makeVault(files);
  const result = await vault.call(tool, input);
  return { result, files: withoutTrash(vault.files()) };
}

/** Runs `tool` and returns the paths in `files` that its warnings contain. */
async function getReportedPaths(files, tool, input) {
  const { warnings = [] } = (await runTool(files, tool, input)).result;
  return Object.keys(files).filter(
    (path) => path !== input.path && warnings.some((warning) => warning.includes(`"${path}"`)),
  );
}

test.each([
  [
    '---\ncover: img/a.png\nalso: ["a.png"]\naliases: [a.png]\n---\n',
    '---\ncover: img/b & c.png\nalso: ["b & c.png"]\naliases: [a.png]\n---\n',
  ],
  [
    '<img src="img/a.png?raw=1"> `<img src="img/a.png">`',
    '<img src="img/b%20&amp;%20c.png?raw=1"> `<img src="img/a.png">`',
  ],
  [
    buildBlock('ad-a', `- ${FENCE}ad-b\n\t![](a.png)\n  ${FENCE}\n\`[[a.png]]\``, '````'),
    buildBlock('ad-a', `- ${FENCE}ad-b\n\t![](b%20&%20c.png)\n  ${FENCE}\n\`[[a.png]]\``, '````'),
  ],
])('an embedded reference is repaired in its original syntax: %j', async (text, expected) => {
  const { files, result } = await runTool({ 'img/a.png': '', 'N.md': text }, 'move_note', {
    path: 'img/a.png',
    destination: 'img/b & c.png',
  });
  expect([files['N.md'], result.warnings]).toEqual([expected, []]);
});

test('a property that only resembles a file name is unchanged', async () => {
  const files = { 'Node.js.md': '', 'N.md': '---\nuses: Node.js\nup: [[Node.js]]\n---\n[[Node.js]]' };
  const moved = await runTool(files, 'move_note', { path: 'Node.js.md', destination: 'Deno' });
  expect(moved.files['N.md']).toBe('---\nuses: Node.js\nup: [[Deno]]\n---\n[[Deno]]');
});

test('get_backlinks and delete_note list mentions separately from links', async () => {
  const vault = makeVault({ 'a.png': '', 'N.md': 'above\n<img src="a.png">\n\n![[a.png]]\n' });
  const { backlinks, mentions } = await vault.call('get_backlinks', { path: 'a.png', context_lines: 1 });
  expect(backlinks.items).toEqual([{ path: 'N.md', line: 4, context: '![[a.png]]', before: [''], after: [] }]);
  expect(mentions.items).toMatchObject([{ path: 'N.md', line: 2, before: ['above'] }]);
  expect((await vault.call('delete_note', { path: 'a.png' })).mentions.total).toBe(1);
});

test('a slug link is updated when the counter of its duplicate heading changes', async () => {
  const files = { 'N.md': '[a](#seed-trays-1)\n# A\n## Seed trays\n# B\n## Seed trays\n' };
  const rename = { path: 'N', mode: 'rename_heading', heading: 'A#Seed trays', content: 'Pots' };
  expect((await runTool(files, 'update_note', rename)).files['N.md']).toMatch(/^\[a\]\(#seed-trays\)/);
});

test('heading links are updated when any tool changes the heading', async () => {
  const files = { 'A.md': '## Plan #todo\n', 'B.md': '[[A#Plan todo]]' };
  const tagged = await runTool(files, 'rename_tag', { tag: 'todo', new_tag: 'later' });
  expect([tagged.files['B.md'], tagged.result]).toMatchObject([
    '[[A#Plan later]]',
    { notesUpdated: 2, linksUpdated: 1 },
  ]);
  const edit = { path: 'A', mode: 'replace_text', old_text: 'Plan', content: 'Aim' };
  expect((await runTool(files, 'update_note', edit)).files['B.md']).toBe('[[A#Aim todo]]');
});

test('a deletion reports all stale references, and a move only those that it cannot repair', async () => {
  const staleFiles = {
    'From.md': buildBlock('dataview', 'LIST FROM "Trees/Oak"'),
    'Name.md': buildBlock('dataview', 'LIST WHERE file.path = "Trees/Oak.md"'),
    'Script.md': buildBlock('dataviewjs', 'dv.page("Oak")'),
    'Tasks.md': buildBlock('tasks', 'path includes Trees/Oak'),
    'Search.md': buildBlock('ad-note', buildBlock('query', 'path:Trees/Oak'), '````'),
    'Block.md': buildBlock('base', 'filters: file.hasLink("Oak")'),
    'Inline.md': 'Its `age` is `` = [[Oak]].age ``.',
    'Span.md': '`$= dv.page("Oak").age`',
    'Tildes.md': buildBlock('dataview', 'LIST FROM "Trees/Oak"', '~~~'),
    'Card.canvas': { nodes: [{ type: 'text', text: '`= [[Oak]].age`' }] },
    '.obsidian/bookmarks.json': { items: [{ type: 'group', items: [{ type: 'file', path: 'Trees/Oak.md' }] }] },
    '.obsidian/plugins/homepage/data.json': { homepages: { main: { value: 'Trees/Oak' } } },
  };
  const unaffectedFiles = {
    'Trees/Oak.md': '',
    'Code.md': `${buildBlock('js', 'a[["Oak"]] // [[Oak]]')}${buildBlock('', '[[Oak]]')}\`[[Oak]]\``,
    'Value.md': buildBlock('dataview', 'LIST WHERE kind = "Oak"'),
    'Others/Oak.md': '',
    'Others/Near.md': buildBlock('dataview', 'LIST FROM [[Oak]]'),
    'Faulty.md': '---\ntitle: Oak: a life\n---\n',
    '.obsidian/community-plugins.json': ['homepage'],
  };
  const files = { ...staleFiles, ...unaffectedFiles };
  expect(await getReportedPaths(files, 'move_note', { path: 'Trees/Oak.md', destination: 'Trees/Ash' })).toEqual([
    'Script.md',
    'Span.md',
    '.obsidian/plugins/homepage/data.json',
  ]);
  expect(await getReportedPaths(files, 'delete_note', { path: 'Trees/Oak.md' })).toEqual(Object.keys(staleFiles));
});

test('deleting an image reports an inline field that references it', async () => {
  const files = { 'a.png': '', 'N.md': 'cover:: a.png\n' };
  expect(await getReportedPaths(files, 'delete_note', { path: 'a.png' })).toEqual(['N.md']);
});

test('removing a heading reports stale references in queries, bookmarks and unparsable files', async () => {
  const staleFiles = {
    'Tasks.md': buildBlock('tasks', 'heading includes spring'),
    'Dv.md': buildBlock('dataview', 'TASK WHERE meta(section).subpath = "Spring jobs"'),
    'Walk.md': '---\nsee: "[[Jobs#Spring jobs]]"\na: b: c\n---\n',
    '.obsidian/bookmarks.json': { items: [{ type: 'file', path: 'Jobs.md', subpath: '#Spring jobs' }] },
  };
  const files = {
    ...staleFiles,
    'Jobs.md': '## Spring jobs\n- [ ] Sow\n',
    'Still.md': buildBlock('tasks', 'heading includes jobs'),
  };
  const edit = { path: 'Jobs', mode: 'replace_text', old_text: '## Spring jobs', content: 'Text\n# March jobs' };
  expect(await getReportedPaths(files, 'update_note', edit)).toEqual(Object.keys(staleFiles));
});

test.each([
  ['rename_tag', { tag: 'task', new_tag: 'job' }, ['Script.md', 'Invalid.md', 'Plugin.md']],
  ['rename_property', { property: 'name', new_name: 'title' }, ['Script.md', 'Invalid.md']],
])('%s reports scripts, invalid queries and unknown blocks, but not code', async (tool, input, expectedPaths) => {
  const files = {
    'Script.md': buildBlock('dataviewjs', 'dv.pages("#task").name'),
    'Invalid.md': buildBlock('dataview', 'TABLE name, FROM #task'),
    'Plugin.md': buildBlock('tracker', 'searchTarget: #task'),
    'Valid.md': buildBlock('dataview', 'TABLE name FROM #task'),
    'N.md': `---\nname: a\n---\n#task \`#task\`\n${buildBlock('css', '#task {}')}`,
  };
  expect(await getReportedPaths(files, tool, input)).toEqual(expectedPaths);
});

test('a tag rename covers admonitions, canvas cards and the tags that only Dataview reads', async () => {
  const buildFiles = (tag) => ({
    'Ad.md': buildBlock('ad-note', `#${tag}/a`),
    'Card.canvas': JSON.stringify({ nodes: [{ type: 'text', text: `"a"\n#${tag}` }] }),
    'Old.md': `---\ntag: ${tag}\ntags: a, ${tag}\n---\n`,
  });
  expect((await runTool(buildFiles('task'), 'rename_tag', { tag: 'task', new_tag: 'job' })).files).toEqual(
    buildFiles('job'),
  );
});

test('unparsable plugin settings are reported as unchecked', async () => {
  const files = { 'A.md': '', ...buildPluginFiles('x', '{') };
  expect(await getReportedPaths(files, 'move_note', { path: 'A', destination: 'B' })).toEqual([
    '.obsidian/plugins/x/data.json',
  ]);
});

test.each([
  ['Sow `= this.depth` deep.', 1],
  [buildBlock('tasks', 'path includes {{query.file.path}}'), 1],
  ['![[Own.base]]', 1],
  [buildBlock('dataview', 'LIST WHERE word = "this"'), 0],
])('copying %j produces %i warning(s) about "this"', async (text, count) => {
  const files = {
    'A.md': `# S\n${text}\n# T\n\`= this.other\``,
    'B.md': '',
    'Own.base': 'filters: file.hasLink(this)',
  };
  const input = { path: 'A', section: 'S', destination: 'B', leave: 'copy' };
  const { warnings = [] } = (await runTool(files, 'move_section', input)).result;
  expect(warnings.filter((warning) => warning.includes('"this"'))).toHaveLength(count);
});

test('relink with keep_text preserves the display text, also in a table and a property', async () => {
  const buildText = (link, cell) =>
    `---\nup: "${link}"\n---\n${link} [[Trees|own]] ![[Trees]]\n\n|a|\n|-|\n|${cell}|\n`;
  const before = buildText('[[oak]]', '[[oak]]').replaceAll('Trees', 'oak');
  const { files } = await runTool({ 'Trees.md': '', 'L.md': before }, 'relink', {
    from: 'oak',
    to: 'Trees',
    keep_text: true,
  });
  expect(files['L.md']).toBe(buildText('[[Trees|oak]]', '[[Trees\\|oak]]'));
});

test.each([
  ['does not repeat a body', '# H\nsame [[A]]', 'x\n\n# H\nsame [[A]]\n', 'x\n\n# H\nsame [[B]]\n'],
  ['appends a body that is only part of a line', '# H\nsame', '# I\nsame\n', '# I\nsame\n\n# H\nsame\n'],
  ['appends a body that is there only as code', '# H', buildBlock('', '# H'), `${buildBlock('', '# H')}\n# H\n`],
  ['puts the text where it was embedded', '# H\na\n', 'x ![[A]]\n\n![[A]]\n\ny\n', 'x [[B]]\n\n# H\na\n\ny\n'],
  [
    'makes a link of an embed of the other note',
    '![[B#I]] ![[B]]\n# H\n![[B#I]]',
    '# I\n',
    '# I\n\n[[B#I]] [[B]]\n# H\n![[B#I]]\n',
  ],
])('a merge %s', async (_name, source, into, expected) => {
  const { files } = await runTool({ 'A.md': source, 'B.md': into, 'L.md': '[[A#H]]' }, 'merge_notes', {
    path: 'A.md',
    into: 'B',
  });
  expect(files).toEqual({ 'B.md': expected, 'L.md': '[[B#H]]' });
});

test('a merge leaves no embed of the note itself in an admonition', async () => {
  const initialFiles = { 'P.md': buildBlock('ad-tip', 'p ![[Y]]'), 'Y.md': buildBlock('ad-note', '![[P]]') };
  const { files, result } = await runTool(initialFiles, 'merge_notes', { path: 'P.md', into: 'Y' });
  expect(files['Y.md']).toBe(`${buildBlock('ad-note', '[[Y]]')}\n${buildBlock('ad-tip', 'p [[Y]]')}`);
  expect(result.warnings).toEqual([expect.stringMatching(/within itself/)]);
});
