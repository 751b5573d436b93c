import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

test.each([
  ['rating: 3 # of 5', { set: { rating: 4 } }, 'rating: 4 # of 5'],
  ["title: 'Old'", { set: { title: "It's" } }, "title: 'It''s'"],
  ['Rating: 3\nGone: 1', { set: { rating: 4 }, remove: ['gone'] }, 'Rating: 4'],
  ['up:', { set: { up: '[[Oak]]' } }, 'up: "[[Oak]]"'],
  ['tags: [a,  b]', { add_tags: ['#c', 'A'] }, 'tags: [a,  b,  c]'],
  ['Tags:\n- a\n# why\n- b', { remove_tags: ['A'], add_tags: 'c' }, 'Tags:\n# why\n- b\n- c'],
  ['gone:\n  - 1\nkept: 1', { remove: ['gone'] }, 'kept: 1'],
])('in %j, %j edits only that key', async (before, update, after) => {
  const buildNote = (yaml) => `---\ncreated: {{date}}\n${yaml}\nzip: 01234\n---\nBody`;
  const vault = makeVault({ 'Oak.md': buildNote(before) });
  await vault.call('update_properties', { path: 'Oak', ...update });
  expect(vault.read('Oak.md')).toBe(buildNote(after));
});

test.each(['a: [', 'a: &shared 1\nb: *shared'])('rejects an edit of the frontmatter %j', async (yaml) => {
  const vault = makeVault({ 'Oak.md': `---\n${yaml}\n---\n` });
  expect(await vault.error('update_properties', { path: 'Oak', set: { a: 2 } })).toMatch(/INVALID_FRONTMATTER/);
  expect(vault.read('Oak.md')).toBe(`---\n${yaml}\n---\n`);
});

test.each([
  ['- [ ] Dig 📅 2031-03-02 ^id', { due: '2031-04-01' }, '- [ ] Dig 📅 2031-04-01 ^id'],
  ['- [ ] Dig (due:: 2031-03-02)', { due: '2031-04-01' }, '- [ ] Dig (due:: 2031-04-01)'],
  ['- [ ] Dig [priority:: high] ^id', { due: '2031-04-01' }, '- [ ] Dig [priority:: high] [due:: 2031-04-01] ^id'],
  ['> 1. [/] Dig 📅 2031-03-02', { state: 'cancelled', due: 'none' }, '> 1. [-] Dig'],
])('the task %j keeps its style, and is found after lines have shifted', async (before, update, after) => {
  const vault = makeVault({ 'Jobs.md': before });
  const [{ path, line, text }] = (await vault.call('list_tasks')).items;
  vault.write({ 'Jobs.md': `- [ ] New\n\n${before}` });
  await vault.call('update_task', { path, line, text, ...update });
  expect(vault.read(path)).toBe(`- [ ] New\n\n${after}`);
});

test('a task update requires a unique match, and warns if a recurring task gets no next occurrence', async () => {
  const vault = makeVault({ 'Jobs.md': '- [ ] Dig\n- [ ] Dig\n- [ ] Water 🔁 every day\n' });
  const input = { path: 'Jobs', line: 3, state: 'done' };
  expect(await vault.error('update_task', { ...input, text: 'Dig' })).toMatch(/AMBIGUOUS.*1, 2/);
  expect(await vault.error('update_task', { ...input, text: 'Water' })).toMatch(/NO_MATCH/);
  const { warnings } = await vault.call('update_task', { ...input, text: 'Water 🔁 every day' });
  expect(warnings.join()).toContain('no next occurrence');
});

test('a tag rename covers nested tags, any case, properties, bases and queries', async () => {
  const vault = makeVault({
    'Body.md': '#Tree #tree/oak #trees #old/tree',
    'Flow.md': '---\ntags: ["#tree", TREE/elm]\nkind: tree\n---\n',
    'Scalar.md': '---\ntags: tree\n---\n',
    'Query.md': '```query\ntag:#tree\n```\n',
    'All.base': 'filters:\n  or:\n    - file.hasTag("tree")\n    - tags.contains(\'tree/oak\')\n',
  });
  const { notesUpdated, warnings } = await vault.call('rename_tag', { tag: '#tree', new_tag: 'wood' });
  expect(vault.files()).toEqual({
    'Body.md': '#wood #wood/oak #trees #old/tree',
    'Flow.md': '---\ntags: ["#wood", wood/elm]\nkind: tree\n---\n',
    'Scalar.md': '---\ntags: wood\n---\n',
    'Query.md': '```query\ntag:#wood\n```\n',
    'All.base': 'filters:\n  or:\n    - file.hasTag("wood")\n    - tags.contains(\'wood/oak\')\n',
  });
  expect([notesUpdated, warnings]).toEqual([5, []]);
  expect(await vault.error('rename_tag', { tag: 'wood', new_tag: 'two words' })).toMatch(/INVALID_ARGUMENT/);
  expect(await vault.error('rename_tag', { tag: 'woods', new_tag: 'x' })).toMatch(/NO_MATCH.*"wood"/);
});

test('a rename that merges two listed tags lists the result once', async () => {
  const vault = makeVault({ 'Oak.md': '---\ntags:\n  - Wood\n  - x\n  - tree\n  - x\n---\n' });
  await vault.call('rename_tag', { tag: 'tree', new_tag: 'wood' });
  expect(vault.read('Oak.md')).toBe('---\ntags:\n  - Wood\n  - x\n  - x\n---\n');
});
