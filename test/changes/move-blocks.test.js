import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const FENCE = '```';
const buildMoveStep = (input) => ({ tool: 'move_section', arguments: input });

async function runMove(files, input) {
  const vault = makeVault(files);
  const { warnings } = await vault.call('move_section', { path: 'A', destination: 'B', ...input });
  return warnings ? { ...vault.files(), warnings } : vault.files();
}

test.each([
  ['adopts the bullet of the list', '- a\n\t- b\n', '* x\n\n', {}, '* x\n* a\n\t- b\n\n'],
  ['continues the numbering', '- a\n  - b\n', '9. x\n', {}, '9. x\n10. a\n    - b\n'],
  ['keeps a loose list loose', '- a\n', '- x\n\n- y\n', {}, '- x\n\n- y\n\n- a\n'],
  ['stays above footnotes', '- a\n', '- x[^1]\n\n[^1]: y\n', {}, '- x[^1]\n- a\n\n[^1]: y\n'],
  ['is separated from a paragraph', '- a', 'x', {}, 'x\n\n- a\n'],
  ['does not absorb an indented list', '- a\n', '  - x\n', { position: 'start' }, '  - a\n  - x\n'],
  ['does not absorb a paragraph', '- a\n', '# H\nx\n', { to_heading: 'H', position: 'start' }, '# H\n- a\n\nx\n'],
  ['stays above subsections', '- a\n', '# H\n## I\n', { to_heading: 'H' }, '# H\n- a\n## I\n'],
  ['creates a missing heading', '- a\n', 'x\n', { to_heading: '### Later' }, 'x\n\n### Later\n- a\n'],
  ['leaves its callout', '> - a\n> \t- b\n>   c\n', '', {}, '- a\n\t- b\n  c\n'],
  [
    'keeps the tabs of its code',
    `- a\n  ${FENCE}\n  \tx\n  ${FENCE}\n`,
    '1. x\n',
    {},
    `1. x\n2. a\n   ${FENCE}\n   \tx\n   ${FENCE}\n`,
  ],
])('a moved list item %s', async (_name, source, destination, input, expected) => {
  const files = await runMove({ 'A.md': source, 'B.md': destination }, { line: 1, section: 'a', ...input });
  expect(files).toEqual({ 'A.md': '', 'B.md': expected });
});

test('an item is matched by its text, with or without its checkbox, and an ambiguous match is rejected', async () => {
  const files = { 'A.md': '- [ ] a\n- [x] a\n- b\n  more\n', 'B.md': '' };
  for (const [line, section, expected] of [
    [2, 'a', '- [x] a\n'],
    [2, '[ ] a', '- [ ] a\n'],
    [9, 'b', '- b\n  more\n'],
    [3, 'b\nmore', '- b\n  more\n'],
  ])
    expect((await runMove(files, { line, section }))['B.md']).toBe(expected);
  const getMoveError = (input) => makeVault(files).error('move_section', { path: 'A', destination: 'B', ...input });
  expect(await getMoveError({ line: 3, section: 'a' })).toMatch(/AMBIGUOUS.*lines 1, 2/);
  expect(await getMoveError({ line: 1, section: 'c' })).toMatch(/NO_MATCH/);
  expect(await getMoveError({ line: 1, section: 'a', position: 'after', to_heading: 'H' })).toMatch(
    /INVALID.*start or end/,
  );
  expect(await getMoveError({ line: 1, section: 'a', leave: 'embed' })).toMatch(/INVALID.*no block id/);
});

test('a batch uses the original line numbers, and skips a subtask that moved with its parent', async () => {
  const vault = makeVault({ 'A.md': '- [ ] a\n\t- [ ] call\n- [ ] call\n- [x] b\n- [x] call\n', 'B.md': '' });
  const { items } = await vault.call('list_tasks', { path: 'A' });
  const steps = items.map(({ line, text }) => buildMoveStep({ path: 'A', line, section: text, destination: 'B' }));
  expect((await vault.call('batch', { steps })).warnings).toEqual([expect.stringMatching(/^Step 2.*already moved/)]);
  expect(vault.files()).toEqual({ 'A.md': '- [x] b\n- [x] call\n', 'B.md': '- [ ] a\n\t- [ ] call\n- [ ] call\n' });
});

test('a moved item leaves a link to its block ID, or else to its new heading', async () => {
  const input = { section: 'a', line: 1, to_heading: 'H', leave: 'link' };
  expect((await runMove({ 'A.md': '- a\n- b\n', 'B.md': '# H\n' }, input))['A.md']).toBe('- [[B#H]]\n- b\n');
  expect(await runMove({ 'A.md': '- a ^i\n# H\n' }, { ...input, section: 'a ^i', destination: 'A' })).toEqual({
    'A.md': '- [[A#^i]]\n# H\n- a ^i\n',
  });
});

test('a link definition does not become part of a footnote that moves with it', async () => {
  const files = { 'A.md': '## S\nk[^1] [r]\n# F\n[^1]: f\n\n[r]: https://example.org\n', 'B.md': '' };
  expect((await runMove(files, { section: 'S' }))['B.md']).toBe(
    '## S\nk[^1] [r]\n\n[^1]: f\n\n[r]: https://example.org\n',
  );
});

test('a copy has no block IDs, and the original retains its links and footnotes', async () => {
  const files = { 'A.md': '## S\n- a[^1] ^i\n\n^list\n# F\n[^1]: f\n', 'B.md': '', 'L.md': '[[A#S]] [[A#^i]]' };
  expect(await runMove(files, { section: 'S', leave: 'copy' })).toEqual({
    ...files,
    'B.md': '## S\n- a[^1]\n\n[^1]: f\n',
  });
});

test.each([
  [{ section: 'C', to_heading: 'A', position: 'before' }, '## C\nc\n\n## A\na\n\n#### B\nb\n'],
  [{ section: 'A', to_heading: 'C', position: 'after' }, '## C\nc\n\n## A\na\n\n#### B\nb\n'],
  [{ section: 'C', to_heading: 'A' }, '## A\na\n\n#### B\nb\n\n### C\nc\n'],
  [{ section: 'C', to_heading: 'A', position: 'start' }, '## A\na\n\n#### C\nc\n\n#### B\nb\n'],
  [{ section: 'B', to_heading: 'C', position: 'after' }, '## A\na\n\n## C\nc\n\n## B\nb\n'],
])('sections are reordered: %j', async (input, expected) => {
  const files = { 'A.md': '## A\na\n\n#### B\nb\n\n## C\nc\n' };
  expect(await runMove(files, { destination: 'A', ...input })).toEqual({ 'A.md': expected });
});

test('links follow a setext heading that becomes ATX, and a heading reordered with a duplicate', async () => {
  expect(
    await runMove({ 'A.md': 'S\n===\ns\n', 'B.md': '## H\n', 'L.md': '[[A#S]]' }, { section: 'S', to_heading: 'H' }),
  ).toEqual({
    'A.md': '[[B#S]]\n',
    'B.md': '## H\n\n### S\ns\n',
    'L.md': '[[B#S]]',
  });
  const duplicateHeadingFiles = { 'A.md': '# X\n## N\n# Y\n## N\n', 'L.md': '[[A#N]]' };
  const reordered = await runMove(duplicateHeadingFiles, {
    section: 'Y',
    destination: 'A',
    to_heading: 'X',
    position: 'before',
  });
  expect(reordered['L.md']).toBe('[[A#X#N]]');
});

test.each([
  ['intro\n\n## X\n', 'intro\n\n## S\ns\n\n## X\n'],
  ['### X\nx\n', '### S\ns\n\n### X\nx\n'],
  ['# X\n', '## S\ns\n\n# X\n'],
  ['intro\n', 'intro\n\n## S\ns\n'],
])('a section moved to the start of %j contains none of that text', async (destination, expected) => {
  const files = await runMove({ 'A.md': '## S\ns\n', 'B.md': destination }, { section: 'S', position: 'start' });
  expect([files['B.md'], files.warnings]).toEqual([expected, undefined]);
});

test.each([
  ['# S\n## T\n', { section: 'S', destination: 'A', to_heading: 'T' }, /into itself/],
  ['# S\n## T\n', { section: 'S', to_heading: 'Deep' }, /level 7/],
  ['- a\n - b\n  - c\n', { line: 2, section: 'b' }, /parse differently from line 3/],
  ['# S\ns\n', { section: 'S', destination: 'Open' }, /comment that is open/],
])('rejects a move that would change how the text parses: %j', async (text, input, reason) => {
  const files = { 'A.md': text, 'B.md': '##### Deep\n', 'Open.md': '%%\ndraft\n' };
  const vault = makeVault(files);
  expect(await vault.error('move_section', { path: 'A', destination: 'B', ...input })).toMatch(reason);
  expect(vault.files()).toEqual(files);
});

const buildBoard = (todo, done, extraText = '') =>
  `---\nkanban-plugin: board\n---\n\n## To do (3)\n\n${todo}\n\n## Done\n\n**Complete**\n${done}\n\n${extraText}%% kanban:settings\n${FENCE}\n{}\n${FENCE}\n%%`;
const buildArchive = (cards) => `***\n\n## Archive\n\n${cards}\n`;

test.each([
  [buildBoard('- [ ] a\n\tmore\n', ''), 7, 'Done', buildBoard('', '- [x] a\n\tmore\n')],
  [buildBoard('- a\n', '* [x] b\n'), 7, 'Done', buildBoard('', '* [x] b\n* [x] a\n')],
  [buildBoard('', '- [x] a\n'), 12, 'To do', buildBoard('- [ ] a\n', '')],
  [buildBoard('- [/] a\n', ''), 7, 'Later', buildBoard('', '').replace('\n%% ', '## Later\n\n- [/] a\n\n%% ')],
  [
    buildBoard('', '- [x] a\n', buildArchive('- [x] b\n')),
    12,
    'Archive',
    buildBoard('', '', buildArchive('- [x] b\n- [x] a\n')),
  ],
])("a card's checkbox follows its destination lane (%#)", async (text, line, to_heading, expected) => {
  expect(await runMove({ 'A.md': text }, { line, section: 'a', destination: 'A', to_heading })).toEqual({
    'A.md': expected,
  });
});

test('a board is detected by its property, not by a tag', async () => {
  const vault = makeVault({ 'N.md': '---\ntags: [kanban-plugin]\n---\n- a\n', 'M.md': '' });
  await vault.call('merge_notes', { path: 'N.md', into: 'M' });
  expect(vault.read('M.md')).toMatch(/\n- a\n$/);
});

test('moved and merged text preserves its nesting and link definitions', async () => {
  const vault = makeVault({
    'A.md': '  - a\n    - b\n',
    'B.md': '- x\n',
    'C.md': '# S\n[g]\n# T\n[g]:\n  u.md\n  "t"\n',
  });
  await vault.call('merge_notes', { path: 'A.md', into: 'B' });
  await vault.call('move_section', { path: 'C', section: 'S', destination: 'B', leave: 'nothing' });
  expect([vault.read('B.md'), vault.read('C.md')]).toEqual([
    '- x\n- a\n  - b\n\n# S\n[g]\n\n[g]:\n  u.md\n  "t"\n',
    '# T\n',
  ]);
});

test('a heading in a callout starts no section, and a section in a list item ends with that item', async () => {
  const vault = makeVault({ 'A.md': '> [!tip]\n> # Q\n\nafter\n\n- # L\n  old\n- next\n' });
  const buildSectionEdit = (heading) => ({ path: 'A', mode: 'replace_section', heading, content: '  new' });
  expect(await vault.error('update_note', buildSectionEdit('Q'))).toMatch(/NO_MATCH/);
  await vault.call('update_note', buildSectionEdit('L'));
  expect(vault.read('A.md')).toBe('> [!tip]\n> # Q\n\nafter\n\n- # L\n  new\n- next\n');
});

test.each([
  ['## Log\n\n- old\n', '- new', '## Log\n\n- new\n- old\n'],
  ['## Log\n\nold\n', 'new', '## Log\n\nnew\n\nold\n'],
  ['## Log\n\n## Next\n', 'new', '## Log\nnew\n\n## Next\n'],
])('text is added at the start of %j', async (text, content, expected) => {
  const vault = makeVault({ 'A.md': text, '2031-03-05.md': text });
  const input = { heading: 'Log', content, position: 'start' };
  await vault.call('update_note', { path: 'A', mode: 'insert_under_heading', ...input });
  await vault.call('append_daily_note', { date: '2031-03-05', ...input });
  expect(Object.values(vault.files())).toEqual([expected, expected]);
});

test('an item inserted at the start does not become the parent of indented text', async () => {
  const vault = makeVault({ 'A.md': '## I\n - z\n## J\n  - a\n  - b\n## K\n    code\n## L\n\t- x\n' });
  const buildInput = (heading) => ({
    path: 'A',
    mode: 'insert_under_heading',
    heading,
    content: '- n',
    position: 'start',
  });
  for (const heading of 'IJ') await vault.call('update_note', buildInput(heading));
  for (const heading of 'KL')
    expect(await vault.error('update_note', buildInput(heading))).toMatch(/INVALID.*indented code/);
  expect(vault.read('A.md')).toBe('## I\n - n\n - z\n## J\n  - n\n  - a\n  - b\n## K\n    code\n## L\n\t- x\n');
});

test.each([
  ['<%* if (a) { %>\n- [ ] u\n<%* } %>\n', { line: 2, section: 'u' }, true],
  ['<%* if (a) { %>\n- [ ] u\n<%* } else { %>\n\n<%* } %>\n', { line: 2, section: 'u' }, true],
  ['<details>\n\n## D\nd\n\n</details>\n', { section: 'D' }, true],
  ['## D\n<div class="x">\n\n## E\n</div>\n', { section: 'D' }, true],
  ['## D\n<div><br>x</div>\n\n`</div>` } <%* if (a) { %>y<%* } %>\n', { section: 'D' }, false],
  ['## D\nsee <span>a\n\n## E\nb</span>\n', { section: 'D' }, true],
  ['## D\n<%*\nlet a;\n## E\n%>\n', { section: 'D' }, true],
  ['<div>\n\n## D\n</div>\n<div>\n\n## E\n</div>\n', { section: 'D' }, true],
  ['## D\n<div>\n\nx</div>\n\n<p>open\n\n## E\n<p>closed</p>\n', { section: 'D' }, false],
  ['## D\n<!-- <div> -->\n<% "{" %>\n\n## E\n</div>\n<% "}" %>\n', { section: 'D' }, false],
  ['<details>\n\n## D\nd\n\n## E\n</details>\n', { section: 'D' }, false],
])('a move is rejected if it splits a pair of tags: %j', async (text, input, isRejected) => {
  const vault = makeVault({ 'A.md': text, 'B.md': '' });
  const error = await vault.error('move_section', { path: 'A', destination: 'B', ...input });
  expect(error).toMatch(isRejected ? /INVALID_ARGUMENT.*only one end of .* on lines \d+ to \d+/ : /^no error/);
  expect(vault.read('B.md') === '').toBe(isRejected);
});

test.each([
  ['dataview', 'LIST FROM [[]]', true],
  ['dataview', 'LIST WHERE contains(file.outlinks, this.file.link)', true],
  ['dataview', 'LIST WHERE 1-this.depth', true],
  ['dataview', 'LIST this-week FROM #this OR [[About this]] // not this', false],
  ['dataviewjs', 'dv.span(dv.current().depth)', true],
  ['dataviewjs', 'this.container.empty()', false],
  ['base', `filters: 'file.hasLink(this)'`, true],
  ['base', 'filters: "author == this.file.name"', true],
  ['base', 'filters: this == author', true],
  ['base', 'views:\n  - name: Due this week', false],
])('a move is rejected if the %s query %j refers to its own note', async (language, query, isRejected) => {
  const files = { 'A.md': `# S\n${FENCE}${language}\n${query}\n${FENCE}\n`, 'B.md': '' };
  const error = await makeVault(files).error('move_section', { path: 'A', section: 'S', destination: 'B' });
  expect(error).toMatch(isRejected ? /INVALID_ARGUMENT.*refers to its own note/ : /^no error/);
});

test('a completed card is unchecked when moved off its board, but not when copied', async () => {
  const files = { 'A.md': buildBoard('', '- [x] a\n'), 'B.md': '' };
  expect((await runMove(files, { line: 12, section: 'a' }))['B.md']).toBe('- [ ] a\n');
  expect((await runMove(files, { line: 12, section: 'a', leave: 'copy' }))['B.md']).toBe('- [x] a\n');
});

test.each([
  ['J#New', '## J\nj\n\n### New\n- a\n\n## K\n'],
  ['J#New#Deep', '## J\nj\n\n### New\n\n#### Deep\n- a\n\n## K\n'],
  ['J #1', '## J\nj\n\n## K\n\n## J #1\n- a\n'],
  ['C#9', '## J\nj\n\n## K\n\n## C#9\n- a\n'],
])('the missing heading %s is added under its parent, if it has one', async (to_heading, expected) => {
  const files = { 'A.md': '- a\n', 'B.md': '## J\nj\n\n## K\n' };
  expect((await runMove(files, { line: 1, section: 'a', to_heading }))['B.md']).toBe(expected);
});

test('an item is matched without its block ID, and the error for a mismatch quotes the line', async () => {
  const files = { 'A.md': '- sow ^s\n', 'B.md': '' };
  expect((await runMove(files, { line: 1, section: 'sow' }))['B.md']).toBe('- sow ^s\n');
  const input = { path: 'A', destination: 'B', line: 1, section: 'dig' };
  expect(await makeVault(files).error('move_section', input)).toContain('Line 1 is "- sow ^s"');
});
