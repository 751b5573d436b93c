import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const FENCE = '```';

/** Replaces text in the file `name` and returns its content. A second note always matches, which avoids NO_MATCH. */
async function runReplace(text, input, name = 'N.md') {
  const vault = makeVault({ [name]: text, 'Z.md': input.old_text ?? 'kiln' });
  const { warnings } = await vault.call('replace_text', { old_text: 'kiln', content: 'oven', ...input });
  return warnings ? [vault.read(name), 'warned'] : vault.read(name);
}

test.each([
  ['我用Compost种花。Compost, Composter, Compost2', 'Compost', '我用X种花。X, Composter, Compost2'],
  ['我用堆肥种花', '堆肥', '我用X种花'],
  ['сад сады садgarden', 'сад', 'X сады Xgarden'],
  ['사과 사과나무', '사과', 'X 사과나무'],
])('whole_word respects the word boundaries in %s', async (text, old_text, expected) => {
  expect(await runReplace(text, { old_text, content: 'X', whole_word: true })).toBe(expected);
});

test('citation keys and task fields are not replaced', async () => {
  const buildText = (word) =>
    `${word} [see @kiln2020, p. 3] @kiln\n- [ ] ${word} [repeat:: every kiln] [note:: ${word}]\n`;
  expect(await runReplace(buildText('kiln'), {})).toBe(buildText('oven'));
});

test.each([
  ['- [ ] kiln 📅 2031-03-02', 'a\nb'],
  ['# The kiln shed', 'a\nb'],
  ['> [!tip] The kiln', 'a\nb'],
  ['key:: kiln', 'a\nb'],
  ['kiln', '# heading'],
  ['text\nkiln', '==='],
  ['- [ ] fire 📅 2031-03-02 🔁 every day\n- [ ] kiln', '📅 2031-03-09'],
  ['kiln [[Oak]] `', '`'],
  ['a kiln\n#tag and `code`', '`'],
  ['from $x\n#tag to kiln', '5$'],
  ['a kiln\nthen 5$', '$a'],
  ['a kiln\nclass=c> d', '<b'],
])('%j is skipped if %j would change how it parses', async (text, content) => {
  const vault = makeVault({ 'N.md': text, 'Z.md': 'a kiln.' });
  const { warnings, skipped } = await vault.call('replace_text', { old_text: 'kiln', content });
  expect([vault.read('N.md'), skipped, warnings]).toEqual([text, 1, [expect.stringContaining('"N.md"')]]);
});

test('content may contain complete code spans and formulas, and prices', async () => {
  expect(await runReplace('`a` kiln\n$b$ kiln', { content: '`c` $d$' })).toBe('`a` `c` $d$\n$b$ `c` $d$');
  expect(await runReplace('kiln\nor $10', { content: '$5' })).toBe('$5\nor $10');
});

test('inserted lines stay in their list and quote, and a trailing backslash does not join table cells', async () => {
  expect(await runReplace('> - a kiln\n', { content: 'x\n\ny' })).toBe('> - a x\n>   \n>   y\n');
  expect(await runReplace('|a|b|\n|-|-|\n|kiln|2|\n', { content: 'D:\\' })).toBe('|a|b|\n|-|-|\n|D:\\ |2|\n');
});

test.each([
  ['a: kiln # kiln\nb: [kiln, x]\n', 'true', 'a: "true" # kiln\nb: ["true", x]\n'],
  ['a: a kiln\n', 'x: y', 'a: "a x: y"\n'],
  ["a: 'kiln'\nb: |\n  a kiln\n", "it's", "a: 'it''s'\nb: |\n  a it's\n"],
  [
    'kiln: "[[kiln|kiln]]"\ntags: [kiln]\nc: kiln.png\nd: https://kiln.example\n',
    'oven',
    'kiln: "[[kiln|oven]]"\ntags: [kiln]\nc: kiln.png\nd: https://kiln.example\n',
  ],
])('in the frontmatter %j, the replacement %j stays a string', async (yaml, content, expected) => {
  expect(await runReplace(`---\n${yaml}---\n`, { content, include: ['properties'] })).toBe(`---\n${expected}---\n`);
});

test('queries, bases and canvases are edited only if listed in include', async () => {
  const buildNote = (word) =>
    `\`= this.${word}\` \`kiln\`\n${FENCE}tasks\npath includes ${word}\n${FENCE}\n${FENCE}sh\nkiln\n${FENCE}\n`;
  const buildCanvas = (word) => JSON.stringify({ nodes: [{ id: 'kiln', text: `a\n${word} [[kiln]]` }] });
  expect(await runReplace(buildNote('kiln'), {})).toBe(buildNote('kiln'));
  expect(await runReplace(buildNote('kiln'), { include: ['queries'] })).toBe(buildNote('oven'));
  expect(await runReplace('filters: kiln > 1\n', { include: ['queries'] }, 'V.base')).toBe('filters: oven > 1\n');
  expect(await runReplace(buildCanvas('kiln'), {}, 'C.canvas')).toBe(buildCanvas('kiln'));
  expect(await runReplace(buildCanvas('kiln'), { content: '"x"', include: ['canvases'] }, 'C.canvas')).toBe(
    buildCanvas('"x"'),
  );
});

test('a replacement in a query breaks neither its YAML nor its table', async () => {
  const base = `${FENCE}base\nfilters: kiln\n${FENCE}\n`;
  expect(await runReplace(base, { content: 'a: b', include: ['queries'] })).toEqual([base, 'warned']);
  const buildTable = (query) => `|a|\n|-|\n|\`= ${query}\`|\n`;
  expect(await runReplace(buildTable('"kiln"'), { content: 'a | b', include: ['queries'] })).toBe(
    buildTable('"a \\| b"'),
  );
});

test('citation keys and email addresses in any script are not replaced', async () => {
  const buildText = (word) =>
    `${word} [-@kiln2020] [@müller-kiln] [@Ökiln] [@张三kiln] kilné@bücher.kiln.de 窑${word}是a@b.cn`;
  expect(await runReplace(buildText('kiln'), {})).toBe(buildText('oven'));
});

const buildBlock = (language, text) => `${FENCE}${language}\n${text}\n${FENCE}\n`;

test.each([
  ['dataview', 'LIST FROM "kiln"', '6" oven', undefined],
  ['dataview', 'LIST FROM [[kiln]]', 'Elm, ash', 'LIST FROM [[Elm, ash]]'],
  ['dataview', 'LIST FROM [[kiln]]', 'a|b', undefined],
  ['dataview', 'TABLE kiln', 'big oven', undefined],
  ['dataview', 'LIST FROM "kiln"', '100%%', undefined],
  ['base', `filters: 't == "kiln"'`, `Al's 6"`, undefined],
  ['base', 'views:\n  - name: kiln', 'a: b', undefined],
  ['base', 'filters: t == "kiln"', 'a #b', undefined],
  ['query', 'path:kiln', 'big oven', undefined],
  ['tasks', 'path includes kiln', 'big oven', 'path includes big oven'],
  ['tasks', '(path includes kiln) OR (done)', 'a) b', undefined],
  ['tasks', 'group by function task.kiln', 'oven', undefined],
  ['dataviewjs', 'const kiln=1', 'oven', undefined],
  ['dataviewjs', "dv.page('kiln')", "Al's", undefined],
  ['dataviewjs', "dv.page('kiln')", 'big oven', "dv.page('big oven')"],
  ['base', `filters: 't == "kiln"'`, 'big oven', `filters: 't == "big oven"'`],
  ['dataview', 'LIST FROM "kiln"', 'D:\\n', undefined],
])('in the %s query %j, %j is inserted as literal text or skipped', async (language, query, content, expected) => {
  const buildQuotedBlock = (text) => buildBlock(language, text).replace(/^(?=.)/gm, '> ');
  const vault = makeVault({ 'N.md': buildQuotedBlock(query), 'V.base': 'views:\n  - name: kiln\n' });
  const { warnings = [] } = await vault.call('replace_text', { old_text: 'kiln', content, include: ['queries'] });
  expect([vault.read('N.md'), /were skipped.*"N.md"/.test(warnings)]).toEqual([
    buildQuotedBlock(expected ?? query),
    expected === undefined,
  ]);
});

test('a double quote cannot terminate a string in a base file', async () => {
  const input = { content: '6" oven', include: ['queries'] };
  expect(await runReplace('filters: t == "kiln"\n', input, 'V.base')).toEqual(['filters: t == "kiln"\n', 'warned']);
});

test.each([
  ['[[kiln]]', 'kiln.md', ''],
  ['#kiln', 'T.md', '#kiln/gas'],
  ['"kiln"', 'kiln/A.md', ''],
])('a query retains the name %s while it exists, unless old_text includes its delimiters', async (name, path, text) => {
  const query = buildBlock('dataview', `LIST FROM ${name}`);
  const vault = makeVault({ 'N.md': query, 'Z.md': 'kiln', [path]: text });
  const include = ['queries'];
  const { warnings } = await vault.call('replace_text', { old_text: 'kiln', content: 'oven', include });
  expect([vault.read('N.md'), warnings]).toEqual([query, [expect.stringContaining('"N.md"')]]);
  await vault.call('replace_text', { old_text: name, content: name.replace('kiln', 'oven'), include });
  expect(vault.read('N.md')).toBe(query.replace('kiln', 'oven'));
  expect(await runReplace(query, { include })).toBe(query.replace('kiln', 'oven'));
});

test.each(['100%%', '%', 'a <!--', 'a $$', '<% a'])(
  'rejects %j, whose opening delimiter a later line could close',
  async (content) => {
    const text = 'a kiln% b\n\n## H\n- [ ] c kiln% and kiln%\n';
    const vault = makeVault({ 'N.md': text });
    expect(await vault.error('replace_text', { old_text: 'kiln', content })).toMatch(/NO_MATCH.*comment.*"N.md"/);
  },
);

test('content may contain a complete comment or code span, but no unclosed tag in a property', async () => {
  expect(await runReplace('a kiln, kiln', { content: '`b` %%c%%' })).toBe('a `b` %%c%%, `b` %%c%%');
  const vault = makeVault({ 'N.md': '---\na: a kiln\n---\n' });
  const input = { old_text: 'kiln', content: '<%', include: ['properties'] };
  expect(await vault.error('replace_text', input)).toMatch(/NO_MATCH.*"N.md"/);
});

test('the title and text of an admonition are prose', async () => {
  const buildText = (word) =>
    `- a\n  ~~~ad-übung\n  title: ${word}\n  icon: kiln\n  a ${word} [[kiln]] \`kiln\`\n  ${FENCE}ad-tip\n  ${word}\n  ${FENCE}\n  ~~~\n`;
  expect(await runReplace(buildText('kiln'), { content: 'big oven' })).toBe(buildText('big oven'));
  expect(await runReplace(buildText('kiln'), { content: 'a\nb' })).toEqual([buildText('kiln'), 'warned']);
  const admonition = buildBlock('ad-note', 'kiln');
  const vault = makeVault({ 'N.md': admonition, 'Z.md': 'a kiln' });
  await vault.call('replace_text', { old_text: 'kiln', content: '~~~' });
  expect(vault.read('N.md')).toBe(admonition);
});
