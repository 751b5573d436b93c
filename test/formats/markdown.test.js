import { expect, test } from 'vitest';
import { createUnsavedNote } from '../../lib/changes/create.ts';
import { getTaskFieldValues } from '../../lib/formats/plugins/task-fields.ts';
import { selectBySize } from '../support/size.js';

const parseNote = (text) => createUnsavedNote('Note.md', text);

test.each([
  ['[[Oak#Bark#Cracks|label]] [[Oak#^id]] [[#Here]]', ['Oak', 'Oak', '']],
  ['![[leaf.png|300]] ![](leaf.png)', ['leaf.png', 'leaf.png']],
  ['[[]] [[a\nb]] [x]() [x](Big elm.md) [x](mailto:a)', []],
  ['[x](Big%20elm.md) [x](<Big elm.md>) [x](A%26B.md)', ['Big elm.md', 'Big elm.md', 'A%26B.md']],
  ['%% [[Oak]] %% <!-- [[Elm]] --> `[[Ash]]` $[[Yew]]$', ['Oak']],
  ['[x][r]\n\n[r]: Oak.md', []],
  ['---\na: "[[Oak]]"\nb: see [[Elm]]\nc: [[Ash]]\nd:\n  e: ["[x](Yew.md)"]\n---', ['Oak', 'Yew.md']],
  ['a|b|c\n-|-|-\n$$|[[Oak]]|$$\n`|[[Elm\\|x]]|`\n$a|[[Ash|x]]|b$\n`[[Yew]] \\| x`|b|c', ['Oak', 'Elm', 'Ash']],
])('finds the links in %j', (text, targets) => {
  expect(parseNote(text).links.map(({ target }) => target)).toEqual(targets);
});

test.each([
  ['#café #✅done #3d #12-34 #1984 #a/b, #a#b', ['café', '✅done', '3d', '12-34', 'a/b', 'a', 'b']],
  ['(#a) "#a" x#a \\#a ##a https://example.com/#a', []],
  ['**#a** [[x]]#b [see #c](u) ![#d](u) [[x|#e]] _#f_', ['a', 'b', 'c', 'f']],
  ['cost $5 and #a for $10\n\n$x #b y$', ['a']],
  ['```\n#a\n```\n\n    #b\n\n%%\n#c\n%%', ['c']],
  ['---\nTags: [a, "#b", null]\ntag: c\n---', ['a', 'b']],
  ['---\ntags: a, b\n---', []],
])('finds the tags in %j', (text, tags) => {
  expect(parseNote(text).tags).toEqual(tags);
});

test.each([
  ['maths closed at a smaller indent', '1. a\n    $$\n    [[No]]\n  $$'],
  ['maths closed at the end of a line', '- a\n  $$\n[[No]] $$'],
  ['maths without `>`', '> $$\n[[No]]\n$$'],
  ['code closed at the margin', '- a\n  ```js\n  [[No]]\n```'],
  ['code pasted at the margin', '1. a\n   ```\n# No\n\n- [ ] [[No]]\n   ```'],
  ['code without `>`', '> [!tip]\n> ~~~\n[[No]]\n> ~~~'],
  ['code that lacks one of two `>`', '> > ```\n> [[No]]\n> ```'],
  ['code that its quote ends', '> ```\n> [[No]]'],
  ['code that the next item ends', '- ```\n  [[No]]\n- b\n  ```\n  [[No]]\n  ```'],
  ['maths that starts within a line', '- a $$\n  x\n  $$'],
])('parses the text after %s', (_name, block) => {
  for (const suffix of ['', '$$\n[[No]]\n$$\n```\n[[No]]\n```\n~~~\n[[No]]\n~~~\n']) {
    const { headings, links, tasks } = parseNote(`${block}\n\n## Next\n- [ ] [[Oak]]\n\n${suffix}`);
    expect([headings.map(({ text }) => text), links.map(({ target }) => target), tasks.length]).toEqual([
      ['Next'],
      ['Oak'],
      1,
    ]);
  }
});

test.each([
  ['three spaces', '   ', ['Oak']],
  ['four spaces', '    ', ['Elm']],
  ['a tab', '\t', ['Elm']],
])('a delimiter closes a fence only if it is indented by fewer than four columns: %s', (_name, indent, targets) => {
  expect(parseNote(`~~~\n${indent}~~~\n[[Oak]]\n~~~\n[[Elm]]\n`).links.map(({ target }) => target)).toEqual(targets);
});

test('an empty list item is not a setext underline', () => {
  expect(parseNote('- Fonts\n    - \n\naliases:\n- \n').headings).toEqual([]);
});

test('tasks are found in any list or quote, but not in code or comments', () => {
  const text = '- [ ] a\n1) [x] b\n> [!tip]\n> * [/] c\n\n- [ ]d\n- [] e\n\n```\n- [ ] f\n```\n%%\n- [ ] g\n%%\n';
  expect(parseNote(text).tasks.map(({ line, mark }) => [line, mark])).toEqual([
    [1, ' '],
    [2, 'x'],
    [4, '/'],
  ]);
});

test.each([
  [
    'Prune ⏫ 🔁 every week 📅 2031-03-02 #garden ^id',
    { priority: 'high', recurrence: 'every week', due: '2031-03-02' },
  ],
  ['Prune ⏫ 📅 2031-03-02 unless it rains', { due: '2031-03-02' }],
  ['Bins out by 🗓️2031-03-29.', { due: '2031-03-29' }],
  ['Prune [due:: 2031-03-02] soon (completion:: 2031-03-01)', { due: '2031-03-02', done: '2031-03-01' }],
])('parses the task fields of %j', (text, fields) => {
  expect(getTaskFieldValues(text)).toEqual(fields);
});

// At full size, a quadratic scan would exceed the test timeout.
test.each([
  '[[',
  '[a](',
  '`a ``',
  '$a ',
  '<!--',
  '> ',
  '- ',
  '*#a',
  '[a](<',
  '%%\n',
  '$$\n',
  '# a\n',
  '\\',
  '\n> ```\nx\n```',
  '\n[^a]: b',
])('a long run of %j is scanned to its end', (token) => {
  expect(parseNote(`a ${token.repeat(selectBySize(20_000, 200_000))}\n\n$$ %%\n\n[[End]]`).links.at(-1).target).toBe(
    'End',
  );
});
