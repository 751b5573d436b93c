import { expect, test } from 'vitest';
import { makeVault, openVault } from '../support/vault.js';

const FENCE = '```';
const MERGE = { path: 'A.md', into: 'B' };
const buildStep = (tool, input) => ({ tool, arguments: input });
const buildSectionMove = (name, destination = 'B') => ({ path: 'A', section: name, destination });
const buildHeadingRename = (heading, content) => ({ path: 'A', mode: 'rename_heading', heading, content });

test('merged properties preserve their source formatting', async () => {
  const sourceYaml = 'zip: 01234 # home\nid: 12345678901234567890\npoem: |\n  a\n  b\nsizes: [1.10, 2]\n';
  const vault = makeVault({
    'A.md': `---\n${sourceYaml}versions: [1.20, 3.0]\nEmpty: 007\nfirst: &one 0.50\nsecond: *one\n---\n`,
    'B.md': '---\r\nversions:\r\n  - 3\r\nempty:\r\n---\r\n',
  });
  await vault.call('merge_notes', MERGE);
  expect(vault.read('B.md')).toBe(
    `---\nversions:\n  - 3\n  - 1.20\nempty: 007\n${sourceYaml}first: 0.50\nsecond: 0.5\n---\n`.replaceAll(
      '\n',
      '\r\n',
    ),
  );
});

test('infinity and NaN properties are merged', async () => {
  const properties = '---\nmost: .inf\nleast: -.inf\nmean: .nan\n---\n';
  const vault = makeVault({ 'A.md': properties, 'B.md': '' });
  await vault.call('merge_notes', MERGE);
  expect(vault.read('B.md')).toBe(properties);
});

test('a number preserves its formatting when it becomes the first item of a list', async () => {
  const vault = makeVault({ 'A.md': '---\nzip: [2]\n---\n', 'B.md': '---\nzip: 007\nv: 1.10\n---\n' });
  await vault.call('update_properties', { path: 'B', add_values: { v: ['x'] } });
  await vault.call('merge_notes', MERGE);
  expect(vault.read('B.md')).toBe('---\nzip:\n  - 007\n  - 2\nv:\n  - 1.10\n  - x\n---\n');
});

test('a referenced footnote cannot be moved by its block ID', async () => {
  const vault = makeVault({ 'A.md': 'a[^1]\n\n[^1]: f ^q\n', 'B.md': 'b' });
  expect(await vault.error('move_section', buildSectionMove('^q'))).toMatch(/INVALID_ARGUMENT.*footnote/);
});

test('whole_word skips compound identifiers and task fields, and reports excluded paths', async () => {
  const buildTaskNote = (word) =>
    `- [ ] ${word} 🔁 every week 🆔 week 📅 2026-01-01\n\n_${word}_ week_end mid_week ⛔ ${word} off\n`;
  const vault = makeVault({ 'd/A.md': buildTaskNote('week'), 'B.md': 'week' });
  const input = { old_text: 'week', content: 'Woche', whole_word: true, folder: 'd', paths: ['A', 'B'] };
  expect(await vault.call('replace_text', input)).toMatchObject({
    skipped: 2,
    warnings: [expect.stringMatching(/"B.md" is outside folder/)],
  });
  expect(vault.files()).toEqual({ 'd/A.md': buildTaskNote('Woche'), 'B.md': 'week' });
  expect(await vault.error('replace_text', { old_text: '01', content: '02' })).toMatch(/NO_MATCH/);
});

test('the same relative URL in two directories counts as two definitions of a link label', async () => {
  const text = '[a][x]\n\n[x]: ./N.md\n';
  const vault = makeVault({ 'd/A.md': `## S\n${text}`, 'd/N.md': 'one', 'B.md': text, 'N.md': 'two' });
  expect(await vault.error('move_section', buildSectionMove('S'))).toMatch(/AMBIGUOUS.*link label "x"/);
});

test('text is not moved into an unclosed code fence', async () => {
  for (const [source, destination] of [
    ['plain words\n', `${FENCE}\nopen\n`],
    [`${FENCE}js\ncode\n${FENCE}\n`, `${FENCE}\nopen\n`],
  ]) {
    const vault = makeVault({ 'A.md': source, 'B.md': destination });
    expect(await vault.error('merge_notes', MERGE)).toMatch(/INVALID_ARGUMENT.*code fence/);
  }
  const vault = makeVault({ 'A.md': `[^1]: note\n\n## S\ns[^1]\n${FENCE}\nopen`, 'B.md': 'b\n' });
  expect(await vault.error('move_section', buildSectionMove('S'))).toMatch(/INVALID_ARGUMENT.*code fence/);
});

test.each([
  ['> - a ^q\n\n>   other\n', '> - [[B#^q]]\n\n>   other\n', '> - a ^q\n'],
  ['> - a ^q\n>\n>   own\n> - b\n', '> - [[B#^q]]\n> - b\n', '> - a ^q\n>\n>   own\n'],
  ['> - a\n>     - b ^q\n>         - c\n', '> - a\n>     - [[B#^q]]\n', '> - b ^q\n>     - c\n'],
  ['- a\n  - b ^q\n\t- c\n  - d\n', '- a\n  - [[B#^q]]\n  - d\n', '- b ^q\n\t- c\n'],
  ['- a ^q\n> quote\n', '- [[B#^q]]\n> quote\n', '- a ^q\n'],
  ['- a ^q\n  > quote\n', '- [[B#^q]]\n', '- a ^q\n  > quote\n'],
])('a list item moves with only its nested content: %j', async (source, expectedSource, expectedMovedText) => {
  const vault = makeVault({ 'A.md': source, 'B.md': 'b\n' });
  await vault.call('move_section', buildSectionMove('^q'));
  expect(vault.files()).toEqual({ 'A.md': expectedSource, 'B.md': `b\n\n${expectedMovedText}` });
});

test('a heading retains its block ID in a rename, and cannot be moved by it', async () => {
  const vault = makeVault({ 'A.md': '# Old ^h\ntext\n', 'B.md': '[[A#^h]]' });
  expect(await vault.error('move_section', buildSectionMove('^h'))).toMatch(/INVALID_ARGUMENT.*"Old \^h"/);
  await vault.call('update_note', buildHeadingRename('Old ^h', 'New'));
  expect(vault.files()).toEqual({ 'A.md': '# New ^h\ntext\n', 'B.md': '[[A#^h]]' });
});

test('the name of a new destination is not truncated at "#"', async () => {
  const vault = makeVault({ 'A.md': '# S\n' });
  expect(await vault.error('move_section', buildSectionMove('S', 'C# notes'))).toMatch(/INVALID_/);
  expect((await vault.call('move_section', buildSectionMove('S', '[[New]]'))).path).toBe('Inbox/New.md');
});

test('a replacement preserves reference labels, entities, image sizes and table columns', async () => {
  const runReplace = async (text, old_text, content) => {
    const vault = makeVault({ 'A.md': text });
    await vault.call('replace_text', { old_text, content });
    return vault.read('A.md');
  };
  const definitions = '\n\n[amp]: Amp.md\n[x]: X.md\n';
  expect(await runReplace(`amp [Amp] [amp] [amp][] [amp][x] [amp](y) &amp;${definitions}`, 'amp', 'volt')).toBe(
    `volt [Amp] [amp] [amp][] [volt][x] [volt](y) &amp;${definitions}`,
  );
  expect(await runReplace('10 ![10 cats|100x10](p.png)', '10', '12')).toBe('12 ![12 cats|100x10](p.png)');
  expect(await runReplace('or\n\n|a|\n|-|\n|or|\n', 'or', 'x|y')).toBe('x|y\n\n|a|\n|-|\n|x\\|y|\n');
  expect(await runReplace('or\n\n|a|\n|-|\n|or|\n', 'or', 'x\ny')).toBe('x\ny\n\n|a|\n|-|\n|or|\n');
});

test('an error does not quote a link in a hidden note', async () => {
  const vault = makeVault({ 'A.md': '## S\n## Q\n', 'Private/P.md': '[[A#q!?]]' }, { VAULT_HIDE: 'Private' });
  expect(await vault.error('update_note', buildHeadingRename('S', 'Q'))).toMatch(/AMBIGUOUS.*Links to "Q"/);
});

test('a note that was later moved to a hidden directory has no earlier versions', async () => {
  const vault = makeVault({ 'A.md': 'secret\n' });
  const { changeId } = await vault.call('update_note', { path: 'A', mode: 'append', content: 'more' });
  await vault.call('move_note', { path: 'A.md', destination: 'Private/' });
  const restrictedVault = openVault(vault, { VAULT_HIDE: 'Private' });
  const versionInput = { path: 'A', before_change: changeId };
  for (const tool of ['read_note', 'restore'])
    expect(await restrictedVault.error(tool, versionInput)).toMatch(/NO_MATCH/);
  await vault.call('delete_note', { path: 'Private/A.md' });
  expect(await restrictedVault.error('read_note', versionInput)).toMatch(/NO_MATCH/);
  expect((await vault.call('read_note', versionInput)).content).toBe('secret\n');
});

test('a restored relative link resolves to the same file from the new directory', async () => {
  const vault = makeVault({ 'a/A.md': '[x](N.md)\n', 'a/N.md': 'one', 'b/N.md': 'two' });
  const { changeId } = await vault.call('move_note', { path: 'a/A.md', destination: 'b/' });
  const { warnings } = await vault.call('restore', { path: 'b/A', before_change: changeId });
  expect([vault.read('b/A.md'), warnings]).toEqual(['[x](../a/N.md)\n', undefined]);
});

test('a link with three heading segments is reported when only that heading path is removed', async () => {
  const vault = makeVault({ 'A.md': '# A\n## B\n### C\n# X\n## B\n### C\n# A\n### C\n', 'L.md': '[[A#A#B#C]]' });
  const edit = { path: 'A', mode: 'replace_text', old_text: '### C\n# X', content: '# X' };
  expect((await vault.call('update_note', edit)).brokenLinks.items).toEqual([
    { path: 'L.md', line: 1, target: 'A#A#B#C' },
  ]);
});

test.each([
  [buildStep('move_section', buildSectionMove('S', 'New')), 'Inbox/New.md', 2],
  [buildStep('merge_notes', MERGE), 'B.md', 4],
])('a link in moved text is reported when a later step breaks it', async (firstStep, path, line) => {
  const vault = makeVault({ 'A.md': '## S\n[[D]] [[Unwritten]]\n', 'B.md': 'b\n', 'D.md': 'd' });
  const { brokenLinks } = await vault.call('batch', { steps: [firstStep, buildStep('delete_note', { path: 'D.md' })] });
  expect(brokenLinks).toEqual({ total: 1, items: [{ path, line, target: 'D' }] });
});

test('a merge repairs the queries that use the old name', async () => {
  const vault = makeVault({ 'A.md': 'a', 'B.md': 'b', 'Q.md': `${FENCE}dataview\nLIST FROM [[A]]\n${FENCE}\n` });
  expect((await vault.call('merge_notes', MERGE)).warnings).toBeUndefined();
  expect(vault.read('Q.md')).toContain('FROM [[B]]');
});

test('the origin of a file that a batch moved and deleted is its last path', async () => {
  const vault = makeVault({ 'A.md': 'a' });
  const steps = [
    buildStep('move_note', { path: 'A.md', destination: 'Z' }),
    buildStep('delete_note', { path: 'Z.md' }),
  ];
  await vault.call('batch', { steps });
  expect((await vault.call('list_trash')).items).toEqual([{ path: '.trash/Z.md', origin: 'Z.md' }]);
});

test('a restore in a batch returns a file to its last path, and frees its name in the trash', async () => {
  const vault = makeVault({ 'A.md': 'a', 'x/Z.md': 'x', 'y/Z.md': 'y', 'L.md': '[[A]]' });
  const steps = [
    buildStep('move_note', { path: 'A.md', destination: 'e/Z.md' }),
    buildStep('delete_note', { path: 'e/Z.md' }),
    buildStep('delete_note', { path: 'x/Z.md' }),
    buildStep('restore', { path: '.trash/Z.md' }),
    buildStep('delete_note', { path: 'y/Z.md' }),
    buildStep('create_inbox_note', { path: 'N', content: 'n\n' }),
    buildStep('delete_note', { path: 'Inbox/N.md' }),
    buildStep('restore', { path: '.trash/N.md' }),
  ];
  expect((await vault.call('batch', { steps })).brokenLinks).toBeUndefined();
  expect(vault.files()).toMatchObject({ 'e/Z.md': 'a', '.trash/Z.md': 'y', '.trash/Z 1.md': 'x', 'Inbox/N.md': 'n\n' });
});
