// A write that would break frontmatter, a heading, a heading link or a canvas card is repaired or rejected.
import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const FENCE = '```';
const NOTE_TEXT = '---\ntitle: Roof\ntags: [house]\n---\nbody\n';
const buildTextEdit = (old_text, content) => ({ mode: 'replace_text', old_text, content });
const buildRewrite = (content) => ({ mode: 'replace', content });
const buildBatch = (path, ...edits) => ({
  steps: edits.map((edit) => ({ tool: 'update_note', arguments: { path, ...edit } })),
});

test.each([
  buildTextEdit('Roof', 'Roof: phase two'),
  buildTextEdit('tags:', 'title:'),
  buildTextEdit(']\n---', ']'),
  buildTextEdit('---\ntitle', '# Top\n---\ntitle'),
  buildTextEdit('---\ntitle', '---\nnew: 1\n---\ntitle'),
  buildTextEdit('Roof', '{{a}}: {{b}}: c'),
  buildRewrite('---\ntitle: [\n---\n'),
  buildRewrite('---\ntitle: Wall\nbody\n'),
  buildRewrite('\n---\ntitle: Wall\n---\nbody\n'),
  buildRewrite(`# Top\n${NOTE_TEXT}`),
])('%j is INVALID_FRONTMATTER', async (edit) => {
  const vault = makeVault({ 'Plan.md': NOTE_TEXT });
  expect(await vault.error('update_note', { path: 'Plan.md', ...edit })).toMatch(/INVALID_FRONTMATTER.*Plan\.md/);
  expect(vault.read('Plan.md')).toBe(NOTE_TEXT);
});

test.each([
  ['Plan.md', NOTE_TEXT, buildRewrite('body\n')],
  ['Plan.md', NOTE_TEXT, buildTextEdit('---\ntitle: Roof\ntags: [house]\n---\n', '')],
  ['Plan.md', '---\ntitle: a: b\n---\nbody\n', buildTextEdit('a: b', 'a: c')],
  ['Templates/Plan.md', NOTE_TEXT, buildTextEdit('Roof', '{{date}} {{time}}')],
  ['Plan.md', `${FENCE}sh\nls\n\n## Later\n`, buildTextEdit('ls\n', `ls\n${FENCE}\n`)],
  ['Plan.md', 'Sow\n\n## Reap\n', buildTextEdit('Sow\n\n## Reap', 'Sow ## Reap')],
])('in %s with %j, %j is written', async (path, text, edit) => {
  const vault = makeVault({ [path]: text });
  await vault.call('update_note', { path, ...edit });
  expect(vault.read(path)).not.toBe(text);
});

test('the frontmatter of a batch is checked after its last step', async () => {
  const vault = makeVault({ 'Plan.md': NOTE_TEXT });
  const openQuote = buildTextEdit('Roof', '"Roof');
  expect(await vault.error('batch', buildBatch('Plan', openQuote))).toMatch(/INVALID_FRONTMATTER/);
  await vault.call('batch', buildBatch('Plan', openQuote, buildTextEdit('Roof', 'Roof: two"')));
  expect(vault.read('Plan.md')).toContain('title: "Roof: two"');
});

test.each([
  ['undo', (changeId) => ({ change_id: changeId })],
  ['restore', (changeId) => ({ path: 'Plan.md', before_change: changeId })],
])('%s may write invalid frontmatter from the history', async (tool, buildInput) => {
  const invalidText = '---\ntitle: a: b\n---\n[[Oak]]\n';
  const vault = makeVault({ 'Plan.md': invalidText });
  const { changeId } = await vault.call('update_note', { path: 'Plan', ...buildTextEdit('a: b', 'a') });
  await vault.call(tool, buildInput(changeId));
  expect(vault.read('Plan.md')).toBe(invalidText);
});

test.each([
  ['Sow\n\n---\n', buildTextEdit('Sow\n\n', 'Sow\n'), /would gain the heading "Sow"/],
  [`${FENCE}sh\n# comment\n${FENCE}\n`, buildTextEdit(`${FENCE}sh\n`, ''), /would gain the heading "comment"/],
  ['Sow\n\n## Reap\n', buildTextEdit('Sow\n\n', 'Sow '), /would lose the heading "Reap"/],
  ['Sow\n## Reap\n', buildTextEdit('Sow', FENCE), /would lose the heading "Reap"/],
])('in %j, %j is rejected', async (text, edit, expectedError) => {
  const vault = makeVault({ 'Plan.md': text });
  expect(await vault.error('update_note', { path: 'Plan', ...edit })).toMatch(expectedError);
  expect(vault.read('Plan.md')).toBe(text);
});

test('a link follows its heading when another of the same name is inserted above', async () => {
  const vault = makeVault({ 'Log.md': '# May\n## Jobs\nSow\n', 'Home.md': '[[Log#Jobs]]\n' });
  await vault.call('update_note', { path: 'Log', mode: 'prepend', content: '# June\n## Jobs\nReap' });
  expect(vault.read('Home.md')).toBe('[[Log#May#Jobs]]\n');
});

test('a link that is inserted with the new heading is not retargeted', async () => {
  const vault = makeVault({ 'Log.md': '# May\n## Jobs\nSow\n' });
  await vault.call('update_note', { path: 'Log', mode: 'prepend', content: '# June\n## Jobs\n[[#Jobs]]' });
  expect(vault.read('Log.md')).toContain('[[#Jobs]]');
});

test('rejects a heading that would shadow a linked heading if no subpath distinguishes them', async () => {
  const vault = makeVault({ 'Log.md': '## Jobs\nSow\n', 'Home.md': '[[Log#Jobs]]\n' });
  const error = await vault.error('update_note', { path: 'Log', mode: 'prepend', content: '## Jobs\nReap' });
  expect(error).toMatch(/AMBIGUOUS.*Home\.md.*Log#Jobs/);
});

test('a new canvas card needs its file, which the same batch may create', async () => {
  const vault = makeVault({ 'Map.canvas': '{"nodes":[{"file":"Gone.md"}]}' });
  const batch = buildBatch('Map.canvas', buildRewrite('{"nodes":[{"file":"Gone.md"},{"file":"Inbox/New.md"}]}'));
  expect(await vault.error('batch', batch)).toMatch(/FILE_NOT_FOUND.*card for "Inbox\/New.md", but/);
  batch.steps.push({ tool: 'create_inbox_note', arguments: { path: 'New', content: 'x' } });
  await vault.call('batch', batch);
  expect(vault.read('Map.canvas')).toContain('Inbox/New.md');
});
