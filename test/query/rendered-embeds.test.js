import { expect, test } from 'vitest';
import { createTasksPluginFiles } from '../support/tasks-plugin.js';
import { makeVault } from '../support/vault.js';

const buildCodeBlock = (language, text, fence = '```') => `${fence}${language}\n${text}\n${fence}\n`;
const readRendered = (files, input) => makeVault(files).call('read_note', { path: 'N', rendered: true, ...input });

test.each([
  ['a nested item with its sub-items', { 'A.md': '- a\n\t- b ^i\n\t\t- c\n\t- d\n' }, '![[A#^i]]\n', '- b\n\t- c\n'],
  ['a list by the id below it', { 'A.md': 'x\n\n- a\n- b\n\n^i\n' }, '![[A#^i]]\n', '- a\n- b\n'],
  [
    'footnotes from outside the embedded section, with unique labels',
    { 'A.md': '# S\na[^1]\n# T\n[^1]: theirs [[#T]]\n' },
    'n[^1]\n\n![[A#S]]\n\n[^1]: own\n',
    'n[^1]\n\n# S\na[^1-2]\n\n[^1]: own\n\n[^1-2]: theirs [[A#T]]\n',
  ],
  [
    'reference links',
    { 'A.md': '[r] [r][] [a][r]\n\n[r]: https://a.example\n' },
    '![[A]]\n\n[r]: https://n.example\n',
    '[r][r-2] [r][r-2] [a][r-2]\n\n[r]: https://n.example\n\n[r-2]: https://a.example\n',
  ],
  [
    'a reference link beside a footnote',
    { 'b/P.md': '[^1]: f\n\n[r]: ./S.md\n\n## K\nk[^1] [r]\n', 'b/S.md': '', 'S.md': '' },
    '![[P#K]]',
    '## K\nk[^1] [r]\n\n[^1]: f\n\n[r]: b/S.md\n',
  ],
  [
    'the attachments that a search names by file or path',
    { 'b/A.md': 'tea', 'b/i.png': '', 'j.png': '' },
    ['file:i.png', 'path:b/ -mint -file:A.md', 'path:b/ tea', 'path:b/ -tag:x']
      .map((query) => buildCodeBlock('query', query))
      .join('\n'),
    '- [[b/i.png]]\n\n- [[b/i.png]]\n\n- [[b/A.md]]\n\n- [[b/A.md]]\n- [[b/i.png]]\n',
  ],
  [
    'links with their original targets',
    {
      'd/A.md': '![](./p%20q.png) [[W]] [[Only]] [x](./gone.md)',
      'd/p q.png': '',
      'd/W.md': '',
      'e/W.md': '',
      'Only.md': '',
      'gone.md': '',
    },
    '![[A]]',
    '![](d/p%20q.png) [[W]] [[Only]] [x](/d/gone.md)',
  ],
  ['text with an unclosed comment', { 'A.md': 'a\n\n%%\ndraft' }, '![[A]]\n\nn\n', 'a\n\n%%\ndraft\n%%\n\nn\n'],
  [
    'text that starts with a thematic break',
    { 'A.md': '\n---\n![[B]]\n\n---\n', 'B.md': 'b' },
    '![[A]]',
    '---\nb\n\n---',
  ],
  [
    'comments verbatim',
    { 'A.md': 'a' },
    `%% ![[A]] %% ![[A]] \`%%\`\n\nx %%\n![[A]]\n%%\n\n![[A]]\n\n%%\n${buildCodeBlock('dataview', 'LIST')}`,
    `%% ![[A]] %% a \`%%\`\n\nx %%\n![[A]]\n%%\n\na\n\n%%\n${buildCodeBlock('dataview', 'LIST')}`,
  ],
  [
    'admonitions as callouts',
    { 'A.md': 'a\n\nb' },
    `${buildCodeBlock('ad-tip', `title: T\ncollapse: open\n![[A]]\n\n${buildCodeBlock('ad-note', 'x').trim()}`, '````')}after\n`,
    '> [!tip] T\n> a\n> \n> b\n>\n> > [!note]\n> > x\n\nafter\n',
  ],
  [
    'the notes that contain every word of a search',
    { 'A.md': '#herb mint tea', 'B.md': '#herb mint', 'C.md': 'mint tea' },
    buildCodeBlock('query', 'tag:#herb mint tea'),
    '- [[A.md]]\n',
  ],
  [
    'the status character of a task',
    { ...createTasksPluginFiles(), 'A.md': '- [>] a\n' },
    buildCodeBlock('tasks', 'not done'),
    '- [>] a ([[A.md]])\n',
  ],
  [
    'the groups of a base',
    { 'A.md': '---\nbed: s\n---\n', 'B.md': '---\nbed: n\n---\n' },
    buildCodeBlock('base', 'filters: bed\nviews: [{groupBy: {property: bed}}]'),
    '**n**\n\n| file.name |\n| --- |\n| [[B.md]] |\n\n**s**\n\n| file.name |\n| --- |\n| [[A.md]] |\n',
  ],
])('a rendered note shows %s', async (_description, files, text, expected) => {
  const { content, warnings } = await readRendered({ ...files, 'N.md': text });
  expect([content, warnings]).toEqual([expected, undefined]);
});

test('warns with the source line of an unrenderable block, also inside an admonition', async () => {
  const text = `${buildCodeBlock('ad-note', 'title: T\nicon: x\n![[Gone]]')}\n${buildCodeBlock('query', 'line:(a b)')}`;
  expect((await readRendered({ 'N.md': text })).warnings).toEqual([
    expect.stringMatching(/^Line 4: this embed/),
    expect.stringMatching(/^Line 7: this query block.*"line:"/),
  ]);
});

test('reading a list item by block ID includes its children', async () => {
  const files = { 'N.md': '- a\n\t- b ^i\n\t\t- ![[A]]\n- c\n', 'A.md': 'x' };
  expect((await readRendered(files, { section: '^i' })).content).toBe('- b ^i\n\t- x\n');
  expect((await readRendered(files, { section: '^i', rendered: false })).content).toBe('\t- b ^i\n\t\t- ![[A]]\n');
});
