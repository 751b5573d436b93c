import { expect, test } from 'vitest';
import { makeVault, withoutTrash } from '../support/vault.js';

const FENCE = '```';

async function runTool(files, tool, input) {
  const vault = makeVault(files);
  const result = await vault.call(tool, input);
  return { result, files: withoutTrash(vault.files()) };
}

const buildHeadingRename = (heading, content, extraInput) => ({
  path: 'T',
  mode: 'rename_heading',
  heading,
  content,
  ...extraInput,
});

test('a heading rename updates links in every syntax, and links to headings that contain those links', async () => {
  const buildLinkingFiles = (wiki, encoded) => ({
    'L.md': `---\nup: '[[T#${wiki.replace("'", "''")}]]'\n---\n## See [[T#${wiki}]]\n|a|\n|-|\n|[[T#Top#${wiki}#Sub\\|x]]|\n\n[y](T.md#${encoded})\n`,
    'M.md': `[[L#See T ${wiki}]]\n`,
    'C.canvas': `{"nodes":[{"type":"file","file":"T.md","subpath":"#${wiki}"}]}`,
  });
  const { files } = await runTool(
    { 'T.md': '# Top\nOld\n---\n### Sub\n', ...buildLinkingFiles('Old', 'Old') },
    'update_note',
    buildHeadingRename('Old', "Bob's [new]: 5%"),
  );
  expect(files).toEqual({
    'T.md': "# Top\nBob's [new]: 5%\n---\n### Sub\n",
    ...buildLinkingFiles("Bob's new 5%", "Bob's%20new%205%25"),
  });
});

test('a heading can be renamed to a duplicate name only if its links stay unambiguous', async () => {
  const files = { 'T.md': '# A\n## X\n# B\n## Y\n## Z\n', 'L.md': '[[T#Y]] [[T#Z]]' };
  expect((await runTool(files, 'update_note', buildHeadingRename('Y', 'X'))).files['L.md']).toBe('[[T#B#X]] [[T#Z]]');
  const vault = makeVault(files);
  expect(await vault.error('update_note', buildHeadingRename('Y', 'Z'))).toMatch(/AMBIGUOUS/);
  for (const name of ['', 'two\nlines', '### Y2'])
    expect(await vault.error('update_note', buildHeadingRename('Y', name))).toMatch(/INVALID_ARGUMENT/);
  expect(vault.files()).toEqual(files);
});

test.each([
  [
    'takes the definitions that it uses, leaves those that others need, and renames a conflicting label',
    {
      'T.md':
        'k[^s]\n## Go\na[^1] b[^s] [c][r]\n\n[^k]: kept\n## End\ne[^k]\n\n[^1]: one [[#End]]\n[^s]: shared\n\n[r]: https://example.org\n',
      'D.md': 'd[^1]\n\n[^1]: own\n',
    },
    { section: 'Go', leave: 'nothing' },
    {
      'T.md': 'k[^s]\n[^k]: kept\n## End\ne[^k]\n\n[^s]: shared\n\n',
      'D.md':
        'd[^1]\n\n[^1]: own\n\n## Go\na[^1-2] b[^s] [c][r]\n\n[^1-2]: one [[T#End]]\n[^s]: shared\n\n[r]: https://example.org\n',
    },
  ],
  [
    'of a list takes the items below it, and leaves an embed in the list',
    { 'T.md': '- a\n\t- b ^id\n\t\t- c\n\t- d\n', 'D.md': '- x\n' },
    { section: '^id', leave: 'embed' },
    { 'T.md': '- a\n\t- ![[D#^id]]\n\t- d\n', 'D.md': '- x\n- b ^id\n\t- c\n' },
  ],
  [
    "stays a separate paragraph, in the destination's line endings",
    { 'T.md': 'a\n\nb ^id\n\nc\n', 'D.md': 'x\r\ny' },
    { section: '^id', leave: 'nothing' },
    { 'T.md': 'a\n\nc\n', 'D.md': 'x\r\ny\r\n\r\nb ^id\r\n' },
  ],
  [
    "leaves a link in the vault's link style",
    { '.obsidian/app.json': '{"useMarkdownLinks":true}', 'T.md': '## Go on\na\n\n## End\n', 'D.md': 'x\n' },
    { section: 'Go on' },
    {
      '.obsidian/app.json': '{"useMarkdownLinks":true}',
      'T.md': '[D](D.md#Go%20on)\n\n## End\n',
      'D.md': 'x\n\n## Go on\na\n',
    },
  ],
])('a moved section or block %s', async (_name, before, input, expected) => {
  const { files, result } = await runTool(before, 'move_section', { path: 'T', destination: 'D', ...input });
  expect([files, result.warnings]).toEqual([expected, undefined]);
});

test.each([
  [`${FENCE}\nopen\n`, /INVALID_ARGUMENT.*code fence/],
  ['## Go\n', /AMBIGUOUS.*"Go"/],
  ['[r]: https://example.org/other\n', /AMBIGUOUS.*link label/],
])('a section is not moved to the end of %j', async (text, error) => {
  const files = { 'T.md': '## Go\n[x][r]\n\n[r]: https://example.org\n', 'D.md': text, 'L.md': '[[T#Go]]' };
  const vault = makeVault(files);
  expect(await vault.error('move_section', { path: 'T', section: 'Go', destination: 'D' })).toMatch(error);
  expect(vault.files()).toEqual(files);
});

test('a merge combines lists, fills empty properties, and preserves the targets of moved links', async () => {
  const { files, result } = await runTool(
    {
      'a/Oak.md':
        '---\nTags: tree\nup: "[[Wood]]"\nleaf: lobed\nage: 1\nby: ["[[Ann|A]]"]\n---\n\n[[#Bark]] [[Wood]]\n## Bark\n',
      'b/Elm.md': '---\ntags: [Tree, old]\nleaf:\nage: 2\nby: "[[Ann]]"\n---\n[[Oak]] [[Wood]]\n',
      'a/Wood.md': 'a',
      'b/Wood.md': 'b',
    },
    'merge_notes',
    { path: 'a/Oak', into: 'Elm' },
  );
  expect(files['b/Elm.md']).toBe(
    '---\ntags: [Tree, old]\nleaf: lobed\nage: 2\nby: "[[Ann]]"\nup: "[[a/Wood]]"\n---\n[[Elm]] [[Wood]]\n\n[[#Bark]] [[a/Wood]]\n## Bark\n',
  );
  expect(result).toMatchObject({ trashPath: '.trash/Oak.md', warnings: [expect.stringContaining('"age"')] });
});

test.each([
  [{ from: 'Oak', to: 'Elm' }, '[[Elm|o]] [[Elm#Bark]] [x](Elm.md#bark) [[Gone#A]]'],
  [{ from: 'Oak#Bark', to: 'Elm' }, '[[Oak|o]] [[Elm]] [x](Elm.md) [[Gone#A]]'],
  [{ from: '[[gone#a]]', to: 'Elm#^id' }, '[[Oak|o]] [[Oak#Bark]] [x](Oak.md#bark) [[Elm#^id]]'],
])('relinking %j', async (input, expected) => {
  const before = {
    'Oak.md': '# Bark\n',
    'Elm.md': '# Bark\nx ^id\n',
    'L.md': '[[Oak|o]] [[Oak#Bark]] [x](Oak.md#bark) [[Gone#A]]',
  };
  expect((await runTool(before, 'relink', input)).files).toEqual({ ...before, 'L.md': expected });
  expect(await makeVault(before).error('relink', { ...input, to: 'Elm#Nothing' })).toMatch(/NO_MATCH/);
});

test('replace_text replaces a term in prose, but not in syntax or code', async () => {
  const buildText = (word) =>
    `> [!note] A ${word}\n\n- [ ] ${word} ^note\n\n[${word}](https://x.org/note "note") [${word}][note] ![[note|note]] <a title="note">${word}</a>\n` +
    `$note$ www.note.org note@note.org #a/note x[^note] <% note %> {{note}}\nnote:: ${word}\n\n[^note]: ${word}\n\n[note]: note.md\n\n    note\n`;
  const buildBoard = (word) => `---\nkanban-plugin: board\n---\n## A\n- ${word}\n\n%% kanban:settings\nnote\n%%`;
  const { files, result } = await runTool({ 'A.md': buildText('note'), 'B.md': buildBoard('note') }, 'replace_text', {
    old_text: 'note',
    content: 'memo',
  });
  expect(files).toEqual({ 'A.md': buildText('memo'), 'B.md': buildBoard('memo') });
  expect(result).toMatchObject({ replacements: 8, notesUpdated: 2, skipped: 22 });
});

test.each([
  [{ whole_word: true }, 'X Café cafés [[a|X]]'],
  [{ case_sensitive: false }, 'X X Xs [[a|X]]'],
  [{ content: '[[B]]', whole_word: true }, '[[B]] Café cafés [[a|café]]'],
])('replacing with %j', async (input, expected) => {
  const before = { 'In/A.md': 'cafe\u0301 Café cafés [[a|café]]', 'Out.md': 'café' };
  const { files } = await runTool(before, 'replace_text', { old_text: 'café', content: 'X', folder: 'In', ...input });
  expect(files).toEqual({ 'In/A.md': expected, 'Out.md': 'café' });
});

test("a property rename changes only the key's bytes, and reports what it skips", async () => {
  const buildNotes = (plain, quoted) => ({
    'A.md': `---\r\nmeta:\r\n  state: 1\r\n${plain}: x # why\r\n---\r\nstate: body`,
    'B.md': `---\n{"a": 1, ${quoted}: 2}\n---\n`,
    'Both.md': '---\nstate: 1\nMy status: 2\n---\n',
  });
  const { files, result } = await runTool(buildNotes('State', '"state"'), 'rename_property', {
    property: 'state',
    new_name: 'my status',
  });
  expect(files).toEqual(buildNotes('my status', '"my status"'));
  expect(result).toMatchObject({
    notesUpdated: 2,
    warnings: [expect.stringContaining('Both.md'), expect.stringContaining('merged')],
  });
});

test("values are added once and removed, and set follows the vault's types", async () => {
  const types = { rating: 'number', done: 'checkbox', zip: 'text', Genre: 'multitext', pages: 'number' };
  const vault = makeVault({
    '.obsidian/types.json': { types },
    'A.md': '---\nby: "[[Ann]]"\nAliases: [x, y]\n---\n',
    'B.md': '---\nby: "[[Bo]]"\nday: 2031-03-02\n---\n',
  });
  for (const set of [{ pages: 'many' }, { done: 'maybe' }, { rating: [1] }])
    expect(await vault.error('update_properties', { path: 'A', set })).toMatch(/INVALID_ARGUMENT.*has the type/);
  await vault.call('update_properties', {
    path: 'A',
    set: { rating: '5', done: 'true', zip: 1234, genre: 'jazz', pages: '' },
    add_values: { by: ['[[ann|A]]', '[[Bo]]'] },
    remove_values: { aliases: 'x' },
  });
  expect(vault.read('A.md')).toBe(
    '---\nby:\n  - "[[Ann]]"\n  - "[[Bo]]"\nAliases: [y]\nrating: 5\ndone: true\nzip: "1234"\ngenre:\n  - jazz\npages:\n---\n',
  );
  const { items } = await vault.call('list_properties');
  expect(items).toEqual(
    expect.arrayContaining([
      { property: 'day', type: 'date', notes: 1 },
      { property: 'pages', type: 'number', notes: 1 },
    ]),
  );
  expect((await vault.call('list_properties', { property: 'BY' })).items).toEqual([
    { value: '[[Bo]]', notes: 2 },
    { value: '[[Ann]]', notes: 1 },
  ]);
});

test('an attachment is unused only if no note references it, including hidden notes', async () => {
  const names = ['html.png', 'cover.png', 'card.png', 'secret.png', 'spare.png', 'A.json'];
  const vault = makeVault(
    {
      ...Object.fromEntries(names.map((name) => [name, 'x'])),
      'A.md': '---\ncover: cover.png\n---\n<img src="html.png">\n\n[[#Gone]] [[A#^no]] [[Diary#Gone]]',
      'Diary.md': '![[secret.png]]',
      'C.canvas': '{"nodes":[{"file":"card.png"}]}',
    },
    { VAULT_HIDE: 'Diary' },
  );
  expect((await vault.call('graph', { report: 'unused_attachments' })).items).toEqual([{ path: 'spare.png', size: 1 }]);
  expect((await vault.call('graph', { report: 'broken_anchors' })).items.map(({ target }) => target)).toEqual([
    '#Gone',
    'A#^no',
  ]);
});

test('an empty directory can be deleted, and an undo restores it', async () => {
  const files = { 'Empty/': '', 'Full/.keep': 'x' };
  const vault = makeVault(files);
  expect(await vault.error('delete_note', { path: 'Full' })).toMatch(/NOT_A_NOTE/);
  const { changeId } = await vault.call('delete_note', { path: 'Empty' });
  expect(vault.files()).toEqual({ 'Full/.keep': 'x' });
  await vault.call('undo', { change_id: changeId });
  expect(vault.files()).toEqual(files);
});

test('a note is split and merged again within one batch', async () => {
  const steps = [
    { tool: 'move_section', arguments: { path: 'T', section: 'B', destination: 'Part', leave: 'nothing' } },
    { tool: 'update_note', arguments: buildHeadingRename('B', 'C', { path: 'Part' }) },
    { tool: 'merge_notes', arguments: { path: 'Inbox/Part', into: 'T' } },
  ];
  const { files, result } = await runTool({ 'T.md': '# A\na\n\n# B\nb\n', 'L.md': '[[T#B]]' }, 'batch', {
    steps,
  });
  expect([files, result.warnings]).toEqual([{ 'T.md': '# A\na\n\n# C\nb\n', 'L.md': '[[T#C]]' }, undefined]);
});
