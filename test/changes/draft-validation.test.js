import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded } from '../support/property.js';
import { slowTest } from '../support/size.js';
import { makeVault, openVault } from '../support/vault.js';

const FENCE = '```';
const PATHS = ['Oak.md', 'Elm.md', 'a/Oak.md', 'a/Ash.md'];
const anyPath = fc.constantFrom(...PATHS);
const target = fc.constantFrom('Oak', 'Elm', 'Ash', 'a/Oak', 'Yew', '');
const subpath = fc.constantFrom('', '#Bark', '#Leaf', '#Bark#Leaf', '#^rule');
const line = fc.oneof(
  fc.constantFrom('# Bark', '## Leaf', '## Bark', 'Water it. ^rule', 'Plain.'),
  fc.tuple(target, subpath).map(([name, anchor]) => `[[${name + anchor || 'Elm'}|LABEL]]`),
);
const buildEditArbitrary = (input) =>
  fc.record({ path: anyPath, ...input }).map((input) => ({ tool: 'update_note', arguments: input }));
const anyEdit = fc.oneof(
  {
    weight: 4,
    arbitrary: buildEditArbitrary({
      mode: fc.constant('replace_text'),
      old_text: fc.constantFrom('Bark', 'Leaf', 'Oak', 'Elm', 'Plain.'),
      content: fc.constantFrom('Leaf', 'Elm', 'Moss'),
      replace_all: fc.constant(true),
    }),
  },
  buildEditArbitrary({
    mode: fc.constant('replace_text'),
    old_text: fc.constant(' ^rule'),
    content: fc.constant(''),
    replace_all: fc.constant(true),
  }),
  buildEditArbitrary({
    mode: fc.constant('replace_section'),
    heading: fc.constantFrom('Bark', 'Leaf'),
    occurrence: fc.constant(1),
    content: fc.constant('[[Unwritten]]'),
  }),
  buildEditArbitrary({
    mode: fc.constantFrom('append', 'prepend'),
    content: fc.constantFrom('# Top', '[[Unwritten]]'),
  }),
  anyPath.map((path) => ({ tool: 'delete_note', arguments: { path } })),
  fc.constantFrom('Ash', 'Yew').map((path) => ({ tool: 'create_inbox_note', arguments: { path, content: 'new' } })),
);

/** Returns the resolution of each link by its label, read from disk by a new vault instance. */
async function readLinks(directories) {
  const vault = openVault(directories);
  const links = new Map();
  for (const source of await vault.paths('query_notes')) {
    const lines = directories.read(source).split('\n');
    for (const { line, target, subpath, path } of (await vault.call('get_backlinks', { path: source })).outgoing
      .items) {
      const section = path && subpath ? await vault.error('read_note', { path, section: subpath }) : '';
      const row = { path: source, line, target: subpath ? `${target}#${subpath}` : target };
      links.set(/L\d+/.exec(lines[line - 1])?.[0], {
        row,
        resolvedPath: path,
        hasAnchor: !section.includes('[NO_MATCH]'),
      });
    }
  }
  links.delete(undefined);
  return links;
}

slowTest('after random edits, brokenLinks is the difference between two fresh indexes', async () => {
  let brokenCount = 0;
  const texts = fc.array(fc.array(line, { minLength: 4, maxLength: 8 }), { minLength: 4, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(texts, fc.array(anyEdit, { minLength: 1, maxLength: 2 }), async (lines, steps) => {
      let labelCount = 0;
      const buildNoteText = (index) => `${lines[index].join('\n\n').replaceAll('LABEL', () => `L${++labelCount}`)}\n`;
      const vault = makeVault(Object.fromEntries(PATHS.map((path, index) => [path, buildNoteText(index)])));
      const before = await readLinks(vault);
      const pendingCall =
        steps.length === 1 ? vault.call(steps[0].tool, steps[0].arguments) : vault.call('batch', { steps });
      const result = await pendingCall.catch(() => fc.pre(false));
      const expected = [...(await readLinks(vault))].flatMap(([name, current]) => {
        const previous = before.get(name);
        const isRedirected =
          current.resolvedPath !== previous.resolvedPath && current.row.target === previous.row.target;
        return previous.resolvedPath &&
          (!current.resolvedPath || isRedirected || (previous.hasAnchor && !current.hasAnchor))
          ? [current.row]
          : [];
      });
      expect(result.brokenLinks).toEqual(expected.length > 0 ? { total: expected.length, items: expected } : undefined);
      brokenCount += expected.length;
    }),
    seeded(120),
  );
  expect(brokenCount).toBeGreaterThan(scaleMinimum(50));
});

const buildTextEdit = (old_text, content) => ({ mode: 'replace_text', old_text, content });

test.each([
  ['partially edited', '[[Old oak]]\n', buildTextEdit('Old', 'New'), ['New oak']],
  ['left unclosed', 'see [[Old oak]] now\n', buildTextEdit(']] now', ''), ['Old oak']],
  ['enclosed by a new fence', 'a\n[[Old oak]]\n', buildTextEdit('a\n', `${FENCE}\n`), ['Old oak']],
  [
    'retained by a rewrite that drops its heading',
    '# Top\n[[#Top]]\n',
    { mode: 'replace', content: '[[#Top]]\n' },
    ['#Top'],
  ],
  ['entirely replaced by a link to a missing note', '[[Old oak]]\n', buildTextEdit('[[Old oak]]', '[[New oak]]'), []],
  ['removed', 'see [[Old oak]]\n', buildTextEdit('[[Old oak]]', 'it'), []],
])('brokenLinks for a link that is %s', async (_title, text, update, targets) => {
  const vault = makeVault({ 'Home.md': text, 'Old oak.md': 'x' });
  const { brokenLinks } = await vault.call('update_note', { path: 'Home', ...update });
  expect(brokenLinks?.items.map((item) => item.target) ?? []).toEqual(targets);
});

test('an undo reports the later links that it breaks, except in hidden notes', async () => {
  const vault = makeVault({ 'Oak.md': 'x', 'Diary.md': 'x' }, { VAULT_HIDE: 'Diary' });
  const { changeId } = await vault.call('move_note', { path: 'Oak', destination: 'Elm' });
  vault.write({ 'Late.md': '\n[[Elm]]', 'Diary.md': '[[Elm]]' });
  expect((await vault.call('undo', { change_id: changeId })).brokenLinks).toEqual({
    total: 1,
    items: [{ path: 'Late.md', line: 2, target: 'Elm' }],
  });
});

test.each([
  [`${FENCE}\n# no heading\n${FENCE}\n`, buildTextEdit(`${FENCE}\n# no`, '# no'), /^$/],
  ['## Sow\n', buildTextEdit('Sow', 'Reap'), /^$/],
  ['Sow it\n', buildTextEdit('Sow', '## Sow'), /^$/],
  ['a[^1]\n\n[^1]: why\n', buildTextEdit('[^1]: why\n', ''), /footnote "\[\^1\]"/],
  ['a[^1]\n\n[^1]: why\n', { mode: 'replace', content: 'a\n' }, /^$/],
])('in %j, the edit %j has warnings that match %s', async (text, update, warning) => {
  const { warnings = [] } = await makeVault({ 'Note.md': text }).call('update_note', { path: 'Note', ...update });
  expect(warnings.join()).toMatch(warning);
});

test('warns when the weekly note template is deleted, or a note is moved beside a directory of the same name', async () => {
  const vault = makeVault({
    '.obsidian/community-plugins.json': ['periodic-notes'],
    '.obsidian/plugins/periodic-notes/data.json': { weekly: { enabled: true, template: 'Meta/Week' } },
    'Meta/Week.md': 'x',
    'Ann.md': 'x',
  });
  expect((await vault.call('delete_note', { path: 'Meta/Week.md' })).warnings.join()).toMatch(/deleted.*weekly notes/);
  expect((await vault.call('move_note', { path: 'Ann', destination: 'meta' })).warnings.join()).toMatch(
    /meta.md.*meta\//,
  );
});

test('notes whose frontmatter does not parse share one warning', async () => {
  const files = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`T${index}.md`, '---\nk: a: b\n---\n']));
  const { warnings } = await makeVault(files).call('list_tags');
  expect(warnings).toEqual([expect.stringMatching(/^12 notes.*"T0.md".*9 more/)]);
});

const DUPLICATE_HEADINGS = '# May\n## Jobs\nSow\n# June\n## Jobs\nReap\n';

test.each([
  ['Jobs', buildTextEdit('## Jobs\nSow\n', ''), true],
  ['June#Jobs', buildTextEdit('## Jobs\nSow\n', ''), false],
  ['Jobs', { mode: 'append', content: '## Jobs\nRest' }, false],
  ['Jobs', buildTextEdit('## Jobs\nSow', '### Jobs\nPlant'), false],
  ['Jobs', { mode: 'replace', content: `${DUPLICATE_HEADINGS}Rest\n` }, false],
])(
  'a link to %s, after %j, is reported as resolving to another heading of that name: %s',
  async (subpath, update, isShadowed) => {
    const vault = makeVault({ 'Log.md': DUPLICATE_HEADINGS, 'Home.md': `[[Log#${subpath}]]\n` });
    const { warnings } = await vault.call('update_note', { path: 'Log', ...update });
    const warning = expect.stringContaining(`"Home.md" links to "Log#${subpath}", which is now another heading`);
    expect(warnings).toEqual(isShadowed ? [warning] : undefined);
  },
);
