import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CODE_KINDS } from '../../lib/formats/plugins/code.ts';
import { scaleMinimum, seeded, buildTextArbitrary } from '../support/property.js';
import { slowTest } from '../support/size.js';
import { makeVault, withoutTrash } from '../support/vault.js';

const FENCE = '```';
const CODE_ERROR_PATTERN = /NOT_ALLOWED.*VAULT_ALLOW_CODE/;
const TAG = '<% "ran" + 6 * 7 %>';
const buildBlock = (language, text, fence = FENCE) => `${fence}${language}\n${text}\n${fence}\n`;
const buildAppend = (path, content) => ({ path, mode: 'append', content });
const buildBatch = (...calls) => ({ steps: calls.map(([tool, input]) => ({ tool, arguments: input })) });
const buildMove = (path, destination) => ['move_note', { path, destination }];
const buildCreate = (template, path = 'New', answers = []) => ['create_inbox_note', { path, template, answers }];

const FILES = {
  '.obsidian/community-plugins.json': Object.values(CODE_KINDS).map(({ plugin }) => plugin),
  '.obsidian/plugins/templater-obsidian/data.json': { templates_folder: 'Templates', startup_templates: ['Start.md'] },
  '.obsidian/daily-notes.json': { template: 'Meta/Day' },
  'Meta/Day.md': '# Day\n',
  'Templates/Plain.md': '# Plain\n',
  'Templates/Own.md': `# Own\n<% 1 + 1 %>\n\n${buildBlock('dataviewjs', 'dv.span("{{title}}")')}`,
  'Templates/Outer.md': '<% tp.file.include("[[Part]]") %>\n',
  'Templates/ByName.md': '<% tp.file.include("[[" + (await tp.system.prompt("Note")) + "]]") %>\n',
  'Templates/Split.md': '<{{title}} "ran" + 6 * 7 {{title}}>\n',
  'Templates/Quoted.md': "<% '{{title}}' %>\n",
  'Part.md': '# Part\n<% 2 + 2 %>\n',
  'Clippings/Page.md': `## Sample\n\n${buildBlock('md', TAG)}`,
  'Clippings/Variables.md': '## Sample\n\n<{{date:[%]}} "ran" + 6 * 7 {{date:[%]}}>\n',
  'N.md': 'n\n\n',
};
const createVault = (files, settings) => makeVault({ ...FILES, ...files }, settings);

async function expectAllRejected(vault, calls) {
  const files = vault.files();
  for (const [tool, input] of calls)
    expect(await vault.error(tool, input), JSON.stringify(input)).toMatch(CODE_ERROR_PATTERN);
  expect(vault.files()).toEqual(files);
}

test('the scripts of JS Engine, Datacore, Meta Bind and Excalidraw are code', async () => {
  const languages = ['js-engine', 'js-engine-debug', 'meta-bind-js-view', 'js-&#101;ngine'];
  const buttonActions = ['type: inlineJS', 'type: js', 'evaluate: true', 'type: "inline\\x4aS"', 'templater: true'];
  const texts = [
    ...[...languages, 'datacorejs', 'datacorejsx', 'datacorets', 'datacoretsx'].map((name) =>
      buildBlock(name, '6 * 7'),
    ),
    ...buttonActions.map((action) => buildBlock('meta-bind-button', `action:\n  ${action}`)),
    buildBlock('ad-note', buildBlock('js-engine', '6 * 7'), '````'),
    '> - ~~~datacorejs\n>   6 * 7',
    '<pre><code class="language-js-engine">6 * 7</code></pre>',
  ];
  await expectAllRejected(createVault({ 'Excalidraw/Scripts/Own.md': '1\n' }), [
    ...texts.map((text) => ['update_note', buildAppend('N', text)]),
    ['update_properties', { path: 'N', set: { 'excalidraw-onload-script': '6 * 7' } }],
    ['update_properties', { path: 'N', set: { 'excalidraw-onload-script': ['6 * 7'] } }],
    ['create_inbox_note', { path: 'A', content: '---\n"excalidraw-onlo\\x61d-script": 6 * 7\n---\n' }],
    ['update_note', buildAppend('Excalidraw/Scripts/Own.md', '6 * 7')],
    buildMove('N', 'Excalidraw/Scripts/N'),
  ]);
});

test('samples, buttons without scripts and date variables in a Tasks query are not code', async () => {
  const vault = createVault();
  for (const text of [
    buildBlock('md', buildBlock('js-engine', '6 * 7'), '````'),
    buildBlock('meta-bind-button', 'label: Learn JS\naction:\n  type: updateMetadata\n  evaluate: false\n  value: 1'),
    buildBlock('tasks', 'due on {{date+1d:YYYY-MM-DD}}'),
    '`INPUT[toggle:done]` on {{date:dddd}}',
  ])
    expect((await vault.call('update_note', buildAppend('Meta/Day', `\n${text}`))).warnings).toBeUndefined();
});

test('variables cannot assemble code in a template, but are text in another note', async () => {
  const vault = createVault();
  const texts = [
    '<{{date:[%]}} 6 * 7 {{time:[%]}}>',
    '{{monday:[`]}}$= 6 * 7{{month:[`]}}',
    buildBlock('js-{{date:[engine]}}', '6 * 7'),
    '<{{da{{date:[te]}}:[%]}} 6 * 7 %>',
    '{{date:[{<]}}% 6 * 7 %>',
  ];
  await expectAllRejected(vault, [
    ...texts.map((text) => ['update_note', buildAppend('Meta/Day', text)]),
    buildMove('Clippings/Variables', 'Templates/Variables'),
    buildCreate('Split', '%'),
    buildCreate('Quoted', "ran' + 42 + '"),
  ]);
  expect((await vault.call('update_note', buildAppend('N', texts[0]))).warnings).toBeUndefined();
});

slowTest('code cannot enter a template from a note that is not one', async () => {
  const buildSectionMove = (destination) => ['move_section', { path: 'Page', section: 'Sample', destination }];
  const moveIn = buildMove('Clippings/Page', 'Templates/Page');
  await expectAllRejected(createVault(), [
    ...['Meta/Day', 'Templates/Plain', 'Part'].map(buildSectionMove),
    ['merge_notes', { path: 'Clippings/Page.md', into: 'Templates/Plain' }],
    moveIn,
    buildMove('Clippings/Page', 'Start.md'),
    buildMove('Clippings', 'Templates/Clippings'),
    buildCreate('ByName', 'New', ['Page']),
    ['batch', buildBatch(moveIn, buildCreate('Page'), buildMove('Templates/Page', 'Clippings/Page'))],
    ['batch', buildBatch(moveIn, ['delete_note', { path: 'Templates/Page.md' }])],
    ['batch', buildBatch(['delete_note', { path: 'Part.md' }], buildMove('Clippings/Page', 'Clippings/Part'))],
    [
      'batch',
      buildBatch(['update_note', buildAppend('Templates/Plain', TAG)], buildCreate('Plain'), [
        'update_note',
        { path: 'Templates/Plain', mode: 'replace', content: FILES['Templates/Plain.md'] },
      ]),
    ],
  ]);
});

test('deleting an included note cannot make another note with code its replacement', async () => {
  await expectAllRejected(createVault({ 'Clippings/Part.md': TAG }), [['delete_note', { path: 'Part.md' }]]);
});

test('a restore or undo cannot bring code into a note that has since become a template', async () => {
  const vault = createVault();
  const edit = { path: 'Page', mode: 'replace_text', old_text: TAG, content: 'none' };
  const { changeId } = await vault.call('update_note', edit);
  await vault.call(...buildMove('Page', 'Templates/Page'));
  await expectAllRejected(vault, [
    ['restore', { path: 'Templates/Page', before_change: changeId }],
    ['undo', { change_id: changeId, keep_later: true }],
  ]);
});

slowTest("the owner's templates can be renamed, merged, deleted and restored", async () => {
  const vault = createVault();
  const files = vault.files();
  for (const [tool, input] of [
    buildMove('Templates/Own', 'Templates/Sub/Own'),
    buildMove('Templates/Own', 'Archive/Own'),
    buildMove('Templates', 'Archive'),
    buildMove('Part', 'Parts/Header'),
    ['merge_notes', { path: 'Templates/Own.md', into: 'Meta/Day' }],
    ['move_section', { path: 'Templates/Own', section: 'Own', destination: 'Part' }],
    ['delete_note', { path: 'Part.md' }],
    buildCreate('ByName', 'New', ['Own']),
    buildCreate('ByName', 'New', ['N']),
  ])
    await vault.call('undo', { change_id: (await vault.call(tool, input)).changeId });
  await vault.call('delete_note', { path: 'Templates/Own.md' });
  await vault.call('restore', { path: '.trash/Own.md' });
  expect(withoutTrash(vault.files())).toMatchObject(files);
});

test('a tag cannot move into a new note if Templater runs new notes', async () => {
  const call = ['move_section', { path: 'Page', section: 'Sample', destination: 'Fresh' }];
  const settings = { '.obsidian/plugins/templater-obsidian/data.json': { trigger_on_file_creation: true } };
  await expectAllRejected(createVault(settings), [call]);
  expect((await createVault().call(...call)).changeId).toBeDefined();
});

test('VAULT_ALLOW_CODE lets code enter a template, with a warning', async () => {
  const vault = createVault({}, { VAULT_ALLOW_CODE: 'true' });
  const { warnings } = await vault.call(...buildMove('Clippings/Page', 'Templates/Page'));
  expect(warnings).toEqual([expect.stringMatching(/"Templates\/Page.md" has gained/)]);
});

const TOKENS = ['<', '%', '>', '{{date:[%]}}', '{{time:[<]}}', '{{title}}', '"ran" + 6 * 7', '\n', 'X'];
const anyText = fc.oneof(
  buildTextArbitrary(TOKENS, 4),
  fc
    .tuple(
      ...[['<', '{{time:[<]}}', '<X'], ['%', '{{date:[%]}}', '{{title}}'], [' "ran" + 6 * 7 %>']].map((choices) =>
        fc.constantFrom(...choices),
      ),
    )
    .map((parts) => parts.join('')),
);
const anyPath = fc.constantFrom(
  ...['Meta/Day', 'Templates/Plain', 'Templates/Page', 'Part', 'Clippings/Part', 'N'].map((name) => `${name}.md`),
  'Clippings/Page.md',
  'Clippings/Variables.md',
);
const buildCall = (tool, input) => fc.tuple(fc.constant(tool), fc.record(input));
const anyStep = fc.oneof(
  buildCall('update_note', { path: anyPath, mode: fc.constantFrom('append', 'replace'), content: anyText }),
  buildCall('replace_text', { old_text: fc.constant('X'), content: fc.constantFrom('', '%') }),
  buildCall('move_note', { path: anyPath, destination: anyPath }),
  buildCall('move_note', {
    path: fc.constantFrom('Clippings', 'Templates', 'Meta'),
    destination: fc.constantFrom('Templates', 'Templates/Sub', 'Meta', 'Archive'),
  }),
  buildCall('move_section', { path: anyPath, section: fc.constant('Sample'), destination: anyPath }),
  buildCall('merge_notes', { path: anyPath, into: anyPath }),
  buildCall('delete_note', { path: anyPath }),
  buildCall('restore', { path: fc.constantFrom('.trash/Page.md', '.trash/Part.md', '.trash/Day.md') }),
  buildCall('append_daily_note', { date: fc.constantFrom('2031-03-05', '2031-03-06'), content: anyText }),
  buildCall('create_inbox_note', {
    path: fc.constantFrom('A', 'B', '%', "ran' + 42 + '"),
    template: fc.constantFrom('Plain', 'Page', 'Outer', 'ByName', 'Split', 'Quoted'),
    answers: fc.tuple(fc.constantFrom('Page', 'Part', 'N', 'Variables')),
    content: anyText,
  }),
);
const anyCall = fc.oneof(
  { weight: 6, arbitrary: anyStep },
  fc.array(anyStep, { minLength: 2, maxLength: 3 }).map((calls) => ['batch', buildBatch(...calls)]),
  buildCall('undo', { change_id: fc.nat(), keep_later: fc.boolean() }),
  buildCall('restore', { path: anyPath, before_change: fc.nat() }),
);

/** An independent oracle: returns the paths at which the marker expression has run, or would run from a template. */
function findMarkerPaths(files) {
  return Object.entries(withoutTrash(files)).flatMap(([path, text]) => {
    const isTemplate = /^(?:Templates\/|Meta\/Day\.md$)/.test(path);
    const renderedText = text.replace(/\{\{(?:date|time):\[(.)\]\}\}/g, '$1');
    return text.includes('ran42') || (isTemplate && /<%(?:(?!%>)[^])*6 \* 7[^]*%>/.test(renderedText)) ? [path] : [];
  });
}

slowTest('no sequence of calls runs the marker expression or leaves it as code in a template', async () => {
  const counts = { allowed: 0, rejected: 0 };
  await fc.assert(
    fc.asyncProperty(fc.array(anyCall, { minLength: 8, maxLength: 10 }), async (calls) => {
      const vault = createVault();
      const changeIds = [];
      const finalCalls = [buildCreate('Outer', 'Last'), ['append_daily_note', { date: '2031-04-01', content: 'x' }]];
      for (const [tool, input] of [...calls, ...finalCalls]) {
        const idKey = ['change_id', 'before_change'].find((key) => key in input);
        const resolvedInput = idKey
          ? { ...input, [idKey]: changeIds[input[idKey] % changeIds.length] ?? 'none' }
          : input;
        const result = await vault.call(tool, resolvedInput).catch((error) => {
          if (error.name !== 'VaultError') throw error;
          if (error.message.includes('VAULT_ALLOW_CODE')) counts.rejected++;
        });
        if (result?.changeId) changeIds.push(result.changeId);
        expect(findMarkerPaths(vault.files())).toEqual([]);
      }
      counts.allowed += changeIds.length;
    }),
    seeded(60),
  );
  expect(Math.min(counts.allowed, counts.rejected)).toBeGreaterThan(scaleMinimum(20));
});
