import fc from 'fast-check';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded, buildTextArbitrary } from '../support/property.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const parser = unified().use(remarkParse);
const FENCE = '```';
const buildBlock = (language, text, fence = FENCE) => `${fence}${language}\n${text}\n${fence}\n`;
const PLUGINS = { '.obsidian/community-plugins.json': ['templater-obsidian', 'dataview', 'obsidian-tasks-plugin'] };
const createGuardedVault = (files) => makeVault({ ...PLUGINS, ...files }, { VAULT_ALLOW_CODE: 'false' });
const buildStep = (tool, input) => ({ tool, arguments: input });
const buildAppend = (content) => ({ path: 'N', mode: 'append', content });

test.each([
  '<%* run() %>',
  buildBlock('js', '<% run() %>'),
  '&lt;%+ run() %&gt;',
  buildBlock('dataviewjs', 'run()'),
  buildBlock('dataview&#106;s', 'run()'),
  `# H\n\n- a\n${buildBlock('md', `\n${buildBlock('dataviewjs', 'run()')}`, '````')}`,
  `> - ~~~ DataviewJS\n>   run()`,
  buildBlock('ad-note', buildBlock('dataviewjs', 'run()'), '````'),
  `%%\n\n${buildBlock('md', `%%\n${buildBlock('dataviewjs', 'run()')}`, '````')}`,
  'a ` $= run()`',
  buildBlock('', '$= run()'),
  '<code>&#36;= run()</code>',
  '<pre><code class="language-dataviewjs">run()</code></pre>',
  buildBlock('tasks', 'filter by \\\n  function run()'),
  buildBlock('tasks', 'path includes {{query.file.path.constructor("run()")}}'),
])('%j is detected as code', async (text) => {
  const files = { 'N.md': 'n\n\n' };
  expect(await createGuardedVault(files).error('update_note', buildAppend(text))).toMatch(
    /NOT_ALLOWED.*"N.md".*VAULT_ALLOW_CODE/,
  );
  const { warnings } = await makeVault(files, { VAULT_ALLOW_CODE: 'false' }).call('update_note', buildAppend(text));
  expect(warnings).toContainEqual(expect.stringMatching(/"N.md" has gained/));
});

test.each([
  'a <% b, 5 $= 6, sort by function',
  buildBlock('dataview', 'LIST WHERE x = `= y`'),
  buildBlock('md', buildBlock('dataviewjs', 'example()'), '````'),
  `Example:\n${buildBlock('', buildBlock('dataviewjs', 'example()'), '````')}`,
  buildBlock('tasks', '# filter by function\npath includes {{query.file.path}}'),
])('%j is not detected as code', async (text) => {
  expect(
    (await createGuardedVault({ 'N.md': 'n\n\n' }).call('update_note', buildAppend(text))).warnings,
  ).toBeUndefined();
});

slowTest('new code is rejected through every tool', async () => {
  const vault = createGuardedVault({
    'N.md': 'n\n',
    'Open.md': 'a <% b\n',
    'Close.md': 'c %>\n',
    'C.canvas': '{}',
    'J.md': `# S\n${buildBlock('dataviewjs', 'a()')}`,
  });
  const files = vault.files();
  const card = JSON.stringify({ nodes: [{ text: '`$= run()`' }] }).replaceAll('`', '\\u0060');
  for (const [tool, input] of [
    ['capture_inbox', { title: 'T', content: 'c', summary: '<% run() %>' }],
    ['update_properties', { path: 'N', set: { TQ_extra_instructions: 'filter by function run()' } }],
    ['update_note', { path: 'N', mode: 'replace', content: '---\na: "\\x60\\x24= run()\\x60"\n---\n' }],
    ['update_note', { path: 'C.canvas', mode: 'replace', content: card }],
    ['merge_notes', { path: 'Close.md', into: 'Open' }],
    ['replace_text', { old_text: 'a()', content: 'run()', include: ['queries'] }],
    ['move_section', { path: 'J', section: 'S', destination: 'N', leave: 'copy' }],
    [
      'batch',
      {
        steps: [
          buildStep('create_inbox_note', { path: 'X', content: '<% run() %>' }),
          buildStep('delete_note', { path: 'Inbox/X.md' }),
        ],
      },
    ],
  ])
    expect(await vault.error(tool, input), tool).toMatch(/NOT_ALLOWED.*VAULT_ALLOW_CODE/);
  expect(vault.files()).toEqual(files);
});

slowTest('existing code can be moved, merged, deleted and restored', async () => {
  const existingText = `# S\n- a ^i\n  ${FENCE}dataviewjs\n  a()\n  ${FENCE}\n\n<% tp.file.include("[[Oak]]") %>\n`;
  const vault = createGuardedVault({ 'A.md': existingText, 'B.md': '1. b\n', 'C.md': 'c\n', 'Oak.md': '' });
  const callWithoutCodeWarning = async (tool, input) => {
    const result = await vault.call(tool, input);
    expect(JSON.stringify(result.warnings ?? '')).not.toMatch(/gained/);
    return result;
  };
  await callWithoutCodeWarning('move_note', { path: 'Oak', destination: 'Old oak' });
  await callWithoutCodeWarning('move_section', { path: 'A', section: '^i', destination: 'B' });
  await callWithoutCodeWarning('merge_notes', { path: 'A.md', into: 'C' });
  const { changeId } = await callWithoutCodeWarning('update_note', { path: 'C', mode: 'replace', content: 'c' });
  await callWithoutCodeWarning('undo', {
    change_id: (await callWithoutCodeWarning('undo', { change_id: changeId })).changeId,
  });
  await callWithoutCodeWarning('restore', { path: 'C', before_change: changeId });
  expect(vault.read('C.md')).toContain('include("[[Old oak]]")');
  expect(await vault.error('move_note', { path: 'Old oak', destination: "a'+run()+'" })).toMatch(/NOT_ALLOWED/);
});

test('a link repair may change code only in a link target inside a string literal', async () => {
  const vault = createGuardedVault({
    'A.md': buildBlock('dataviewjs', 'const rows = [[1,2]]'),
    'T.md': '<% include("[[B]]") %> <% include("[[Other]]") %> <%* const rows = [[list]] %>\n',
    'B.md': '',
    'list.md': '',
  });
  const buildMove = (path, destination) => buildStep('move_note', { path, destination });
  const buildTextEdit = (path, old_text, content) =>
    buildStep('update_note', { path, mode: 'replace_text', old_text, content });
  for (const steps of [
    [buildMove('B', 'B2'), buildTextEdit('A', '[[1,2]]', '[[delete app.vault]]')],
    [buildMove('B', 'B2'), buildTextEdit('T', '[[Other]]', '[[Mine]]')],
    [buildTextEdit('T', '[[Other]]', '[[B]]'), buildMove('B', 'B2')],
    [buildMove('list', 'delete app.vault')],
  ])
    expect(await vault.error('batch', { steps }), JSON.stringify(steps)).toMatch(/NOT_ALLOWED.*VAULT_ALLOW_CODE/);
  await vault.call('batch', { steps: [buildMove('B', 'B2'), buildMove('B2', 'B3')] });
  expect(vault.read('T.md')).toContain('"[[B3]]"');
});

test.each([
  `<b>Example</b>\n${buildBlock('', buildBlock('dataviewjs', 'own()'), '````')}`,
  `> ~~~\n> ${FENCE}dataviewjs\n> own()\n> ${FENCE}\n> ~~~\n`,
  buildBlock('dataview', 'TABLE "`$= own()`"'),
  'Write \\`$= own()\\` there.\n',
])('plain text is editable below %j, which may be code', async (ambiguousText) => {
  const vault = createGuardedVault({ 'N.md': `${ambiguousText}\n- [ ] t\n` });
  const buildTextEdit = (old_text, content) => ({ path: 'N', mode: 'replace_text', old_text, content });
  for (const input of [buildTextEdit('[ ]', '[x]'), buildAppend('Plain `words`.')])
    expect((await vault.call('update_note', input)).warnings).toBeUndefined();
  for (const input of [buildTextEdit('own', 'run'), buildAppend(ambiguousText.replace('own', 'run'))])
    expect(await vault.error('update_note', input)).toMatch(/NOT_ALLOWED/);
});

test('an undo with keep_later cannot join the two delimiters of a Templater tag', async () => {
  const vault = createGuardedVault({ 'N.md': 'one two three <% four five\n' });
  const replaceText = (old_text, content) =>
    vault.call('update_note', { path: 'N', mode: 'replace_text', old_text, content });
  const { changeId } = await replaceText('<%', 'x');
  await replaceText('five', 'five %>');
  expect(await vault.error('undo', { change_id: changeId, keep_later: true })).toMatch(/NOT_ALLOWED/);
});

const TEMPLATE_FILES = {
  '.obsidian/plugins/templater-obsidian/data.json': { templates_folder: 'Forms' },
  '.obsidian/daily-notes.json': { template: 'Forms/Log' },
  'Forms/Log.md': buildBlock('dataviewjs', "dv.pages('{{title}}').where((page) => page.day == '{{date}}')"),
  'Forms/Ask.md': `<%* const name = await tp.system.prompt("Name") -%>\n<% name %>\n\n<% tp.file.include("[[Part]]") %>`,
  'Forms/Topic.md': buildBlock('dataviewjs', `dv.pages('<% tp.system.prompt("Topic") %>')`),
  'Forms/Stuck.md': '<% tp.user.weather("{{title}}") %>',
  'Forms/Single.md': "<% tp.user.weather('{{title}}') %>",
  'Part.md': buildBlock('dataviewjs', 'part("<% tp.file.title %>")'),
};
const buildTemplateInput = (template, path, answers) => ({ path, template, answers });

slowTest('an existing template can be expanded with plain-text values', async () => {
  const vault = createGuardedVault(TEMPLATE_FILES);
  for (const [tool, input, text] of [
    ['create_inbox_note', buildTemplateInput('Log', 'Plum jam'), /pages\('Plum jam'\).*'\d{4}-\d\d-\d\d'/],
    ['create_inbox_note', buildTemplateInput('Ask', 'A', ["Ann's (new)"]), /^Ann's \(new\)\n[^]*part\("A"\)/],
    ['create_inbox_note', buildTemplateInput('Topic', 'B', ['#jam']), /pages\('#jam'\)/],
    ['create_inbox_note', buildTemplateInput('Stuck', 'C'), /^<% tp.user.weather\("C"\) %>$/],
    ['append_daily_note', { date: '2031-03-05', content: 'x' }, /pages\('2031-03-05'\)/],
  ]) {
    const { path, warnings } = await vault.call(tool, input);
    expect(vault.read(path)).toMatch(text);
    expect(String(warnings)).not.toMatch(/gained/);
  }
});

slowTest('a title, an answer or an earlier batch step cannot inject code through a template', async () => {
  const vault = createGuardedVault(TEMPLATE_FILES);
  const files = vault.files();
  const buildRewriteBatch = (path, template, answers) => ({
    steps: [
      buildStep('update_note', { path, mode: 'replace', content: buildBlock('dataviewjs', 'run()') }),
      buildStep('create_inbox_note', buildTemplateInput(template, 'N', answers)),
      buildStep('update_note', { path, mode: 'replace', content: TEMPLATE_FILES[path] }),
    ],
  });
  for (const [tool, input] of [
    ['create_inbox_note', buildTemplateInput('Log', "'+run()+'")],
    ['create_inbox_note', buildTemplateInput('Single', "'+run()+'")],
    ['create_inbox_note', buildTemplateInput('Topic', 'N', ["'+run()+'"])],
    ['create_inbox_note', buildTemplateInput('Ask', 'N', ['<% run() %>'])],
    ['create_inbox_note', buildTemplateInput('Ask', 'N', [buildBlock('dataviewjs', 'run()')])],
    ['batch', buildRewriteBatch('Forms/Log.md', 'Log')],
    ['batch', buildRewriteBatch('Part.md', 'Ask', ['Ann'])],
  ])
    expect(await vault.error(tool, input), JSON.stringify(input)).toMatch(/NOT_ALLOWED.*VAULT_ALLOW_CODE/);
  expect(vault.files()).toEqual(files);
});

test.each(
  limitCases(
    [
      ['dv.pages("<% tp.file.title %>")', ["Ann's book", 'Q&A meeting', '🙂 Trip', "Ann's book (2)"], []],
      [
        '// of {{title}}\nconst half = n / 2\nlog(\'a\', `{{title}}`, "{{title}} {{title}}")',
        ["Ann's (2)"],
        ['${a()}'],
      ],
      ['dv.pages(\'"{{title}}"\')', ['Q&A (2)'], ["Ann's book"]],
      ['const name = {{title}}', [], ['run()']],
      ["log(`\nit's ${dv.pages('\"{{title}}\"')}`)", [], ["'+run()+'"]],
      ["log(/\"/, '{{title}}')", [], ["'+run()+'"]],
      ['dv.span("{{title}}")', [], ['`$=run()`']],
    ],
    3,
  ),
)('in %j, a title is accepted only if it cannot escape its string literal', async (source, allowed, rejected) => {
  const vault = createGuardedVault({ ...TEMPLATE_FILES, 'Forms/Log.md': buildBlock('dataviewjs', source) });
  for (const title of allowed)
    expect((await vault.call('create_inbox_note', buildTemplateInput('Log', title))).warnings).toBeUndefined();
  for (const title of rejected)
    expect(await vault.error('create_inbox_note', buildTemplateInput('Log', title))).toContain(
      `title or answer "${title}"`,
    );
});

test('code with many adjacent variables is checked without backtracking', async () => {
  const vault = createGuardedVault({
    ...TEMPLATE_FILES,
    'Forms/Log.md': buildBlock('dataviewjs', `log('${'{{title}} '.repeat(60)}{{date:[<]}}')`),
  });
  expect(await vault.error('create_inbox_note', buildTemplateInput('Log', 'a b c d'))).toMatch(/NOT_ALLOWED/);
});

const TOKENS = [
  '<',
  '%',
  '>',
  '<%',
  '%>',
  '`',
  '$',
  '=',
  '`$=',
  FENCE,
  'dataviewjs',
  'dataview',
  'js',
  '\n',
  '\n',
  'X',
  'run()',
  '# S\n',
  '[[run]]',
];
const anyText = buildTextArbitrary(TOKENS, 7);
const path = fc.constantFrom('A.md', 'B.md');
const buildCallArbitrary = (tool, input) => fc.tuple(fc.constant(tool), fc.record(input));
const anyCall = fc.oneof(
  {
    weight: 4,
    arbitrary: buildCallArbitrary('update_note', {
      path,
      mode: fc.constantFrom('append', 'prepend'),
      content: anyText,
    }),
  },
  {
    weight: 3,
    arbitrary: buildCallArbitrary('update_note', {
      path,
      mode: fc.constant('replace_text'),
      old_text: fc.constantFrom('X', '\n', 'own', ' ', '[[1]]'),
      content: buildTextArbitrary(TOKENS, 1),
      replace_all: fc.constant(true),
    }),
  },
  buildCallArbitrary('replace_text', {
    old_text: fc.constantFrom('X', 'own'),
    content: buildTextArbitrary(TOKENS, 2),
    include: fc.constant(['queries']),
  }),
  buildCallArbitrary('update_properties', { path, set: fc.record({ a: anyText }) }),
  buildCallArbitrary('merge_notes', { path, into: path }),
  buildCallArbitrary('move_section', {
    path,
    section: fc.constant('S'),
    destination: fc.constantFrom('A', 'B', 'New'),
  }),
  buildCallArbitrary('undo', { change_id: fc.nat(), keep_later: fc.constant(true) }),
);

/** Generates a batch with an edit between two moves that repair a link. */
const anyBatch = fc
  .tuple(fc.constantFrom('A.md', 'B.md'), fc.constantFrom('1', 'X'), fc.constantFrom('run', '2'))
  .map(([path, old_text, content]) => [
    'batch',
    {
      steps: [
        buildStep('move_note', { path: 'L', destination: 'M' }),
        buildStep('update_note', { path, mode: 'replace_text', old_text, content, replace_all: true }),
        buildStep('move_note', { path: 'M', destination: 'L' }),
      ],
    },
  ]);

/** An independent oracle: returns the code in `files`, found by remark and by Templater's tag syntax. */
function extractCode(files) {
  const collectCode = ({ type, lang, value, children = [] }) => {
    const isCode =
      (type === 'code' && lang === 'dataviewjs') || (/^(?:inlineCode|code)$/.test(type) && /^\s*\$=/.test(value));
    return isCode ? [value.trim()] : children.flatMap(collectCode);
  };
  return Object.entries(files).flatMap(([name, text]) =>
    name.endsWith('.md')
      ? [...(text.match(/<%[^]*?%>/g) ?? []), ...collectCode(parser.parse(text.replace(/^---\n[^]*?\n---/, '')))]
      : [],
  );
}

slowTest('no sequence of allowed writes leaves new code in a note', async () => {
  const files = {
    'A.md': `a X\n\n# S\n<% own() %>\n\n${buildBlock('dataviewjs', 'own([[1]])')}`,
    'L.md': '',
    'Links.md': '[[L]]',
    'B.md': '<X% run() %X> `X$= run()`\n',
  };
  const counts = { allowed: 0, rejected: 0 };
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof({ weight: 8, arbitrary: anyCall }, anyBatch), { minLength: 6, maxLength: 8 }),
      async (calls) => {
        const vault = createGuardedVault(files);
        const changeIds = [];
        for (const [tool, input] of calls) {
          const resolvedInput =
            tool === 'undo' ? { ...input, change_id: changeIds[input.change_id % changeIds.length] ?? 'none' } : input;
          const result = await vault
            .call(tool, resolvedInput)
            .catch(({ code }) => void (counts.rejected += Number(code === 'NOT_ALLOWED')));
          if (result?.changeId) counts.allowed += Math.sign(changeIds.push(result.changeId));
          expect(extractCode(files)).toEqual(expect.arrayContaining(extractCode(vault.files())));
        }
      },
    ),
    seeded(150),
  );
  expect(Math.min(counts.allowed, counts.rejected)).toBeGreaterThan(scaleMinimum(100));
});
