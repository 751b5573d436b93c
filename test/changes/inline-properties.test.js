import { expect, test } from 'vitest';
import { limitCases } from '../support/size.js';
import { makeVault } from '../support/vault.js';

test.each(
  limitCases(
    [
      ['stage:: seed\n', { set: { stage: 'leaf' } }, 'stage:: leaf\n'],
      ['\uFEFFx\r\n**Stage**::seed ^s', { set: { stage: 'leaf' } }, '\uFEFFx\r\n**Stage**::leaf ^s'],
      [
        'Sown [Growth Stage:: seed] (n:: 1).\n',
        { set: { 'growth-stage': null, n: 2 } },
        'Sown [Growth Stage:: ] (n:: 2).\n',
      ],
      [
        '> - stage::\n',
        { set: { stage: '[[Leaf|a leaf]]', bed: 2 } },
        '---\nbed: 2\n---\n> - stage:: [[Leaf|a leaf]]\n',
      ],
      ['a:: x\nb:: x\nc:: x\n', { set: { a: '5', b: 'true', c: 'x ^id' } }, 'a:: "5"\nb:: "true"\nc:: "x ^id"\n'],
      ['a:: x\n', { set: { a: ['say "hi"', 2, '[[B]]', '2031-03-02'] } }, 'a:: "say \\"hi\\"", 2, [[B]], 2031-03-02\n'],
      ['a:: 1\n- [a:: 2] late\n', { set: { a: [3, 4] } }, 'a:: 3\n- [a:: 4] late\n'],
      ['| h |\n|-|\n| [a:: x] |\n', { set: { a: '[[B|b]]' } }, '| h |\n|-|\n| [a:: [[B\\|b]]] |\n'],
      ['a:: 007, [[B]]\n', { add_values: { a: ['[[b|B]]', 'x'] } }, 'a:: 007, [[B]], "x"\n'],
      ['a:: kale\n', { add_values: { a: 'leek' } }, 'a:: "kale", "leek"\n'],
      ['- a:: x\n- a:: y', { add_values: { a: ['x', 'z'] } }, '- a:: x\n- a:: y\n- a:: z'],
      ['a:: [[A]], [[B]]\na:: x\n', { remove_values: { a: ['[[A]]', 'x'] } }, 'a:: [[B]]\n'],
      ['- [a:: 1], [b:: 2], [c:: 3]\n', { remove: ['a', 'c'] }, '- [b:: 2]\n'],
      ['a:: x\n', { remove_values: { a: 'x' } }, 'a::\n'],
      ['t\na:: x\n- **a**:: y\n- [a:: z] b (a:: w) [a:: v].\n', { remove: ['a'] }, 't\n- b.\n'],
      [
        '- [ ] t [a:: x]\n\n`a:: x`\n\n    a:: x\n',
        { set: { a: 1 } },
        '---\na: 1\n---\n- [ ] t [a:: x]\n\n`a:: x`\n\n    a:: x\n',
      ],
    ],
    2,
  ),
)('updates the inline fields of %j with %j', async (text, update, expected) => {
  const vault = makeVault({ 'A.md': text });
  const { warnings } = await vault.call('update_properties', { path: 'A', ...update });
  expect([vault.read('A.md'), warnings]).toEqual([expected, undefined]);
});

test.each(
  limitCases(
    [
      ['a:: x\n', { set: { a: 'two\nlines' } }, /line break/],
      ['a:: x\n', { set: { a: { b: 1 } } }, /no objects/],
      ['a:: x\n', { set: { a: '[b:: 1]' } }, /misread/],
      ['See [a:: x] here\n', { set: { a: 'x] y' } }, /misread/],
      ['%% a:: x %%\n', { set: { a: 'y' } }, /end of a comment/],
      ['**a:: x**\n', { set: { a: 'y' } }, /emphasis/],
      ['| h |\n|-|\n| [a:: x] |\n', { set: { a: 'x|y' } }, /table cell/],
      ['a:: x\na:: y\n', { set: { a: 'z' } }, /AMBIGUOUS.*lines 1, 2/],
      ['a:: x, y\n', { add_values: { a: 'z' } }, /one text/],
      ['a:: x, y\n', { remove_values: { a: 'y' } }, /one text/],
      ['Early [a:: x]\nLate [a:: y]\n', { add_values: { a: 'z' } }, /one of several/],
      ['- a:: x\n  - child\n', { remove: ['a'] }, /nested text/],
      ['+++\ndraft = true\n+++\n', { remove: ['draft'] }, /INVALID_FRONTMATTER.*TOML/],
      ['\uFEFF+++\r\ndraft = true\r\n+++', { add_tags: ['a'] }, /INVALID_FRONTMATTER.*TOML/],
    ],
    2,
  ),
)('rejects an update of %j with %j', async (text, update, message) => {
  expect(await makeVault({ 'A.md': text }).error('update_properties', { path: 'A', ...update })).toMatch(message);
});

test.each([
  ['---\nStage: seed\n---\nstage:: seed\n', { stage: 'leaf' }, '---\nStage: leaf\n---\nstage:: seed\n'],
  ['aliases:: Elm\n', { aliases: 'Oak' }, '---\naliases: Oak\n---\naliases:: Elm\n'],
])('sets the frontmatter of %j, and warns of the inline field', async (text, set, expected) => {
  const vault = makeVault({ 'A.md': text });
  const { warnings } = await vault.call('update_properties', { path: 'A', set });
  expect([vault.read('A.md'), warnings]).toEqual([expected, [expect.stringMatching(/inline field/)]]);
});

test('a property rename is rejected if TOML frontmatter in its directory has the key', async () => {
  const vault = makeVault({ 'Site/A.md': '+++\nDraft = true\n+++\n', 'Notes/B.md': '---\ndraft: true\n---\n' });
  const input = { property: 'draft', new_name: 'wip' };
  expect(await vault.error('rename_property', input)).toMatch(/INVALID_FRONTMATTER.*Site\/A\.md/);
  expect((await vault.call('rename_property', { ...input, folder: 'Notes' })).notesUpdated).toBe(1);
});
