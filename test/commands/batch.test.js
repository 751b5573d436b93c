import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded } from '../support/property.js';
import { slowTest } from '../support/size.js';
import { makeVault, openVault, withoutTrash } from '../support/vault.js';

const FILES = {
  'Oak.md': '\uFEFF---\r\ntags: [tree]\r\n---\r\n# Bark\r\n- [ ] Dig\r\n[[Elm]] [x](Wood/Ash.md)',
  'Elm.md': Buffer.from('\uFEFF# Bark\ncafé #tree [[Oak]] ![[leaf.png]]\n- [ ] Dig\n', 'utf16le'),
  'Wood/Ash.md': Buffer.from('\uFEFF[up](../Oak.md) #tree/ash [[Oak]]', 'utf16le'),
  'Wood/Deep/Oak.md': '[[Ash]]\n',
  'Wood/leaf.png': 'not really',
  'Wood/.keep': 'unseen',
  'Map.canvas': '{"nodes":[{"file":"Wood/Ash.md"}]}',
};

const buildStep = (tool, input, extraFields) => ({ tool, arguments: input, ...extraFields });
const buildAppend = (path, content, extraFields) =>
  buildStep('update_note', { path, mode: 'append', content, ...extraFields });
const buildMove = (path, destination) => buildStep('move_note', { path, destination });

// Uses few names, so that steps often hit paths that earlier steps created, moved or vacated.
const path = fc.constantFrom(
  'Oak',
  'oak',
  'Elm',
  'Ash',
  'Wood',
  'Wood/',
  'Wood/Ash',
  'Wood/Deep',
  'leaf.png',
  'Idea',
  'Inbox',
  'Inbox/Idea',
  'New',
  'new/Oak',
  'New/Deep',
  'New/Deep/Oak',
);
const content = fc.constantFrom('text', '[[Oak]] #tree', '[[Idea]] née');
const buildStepArbitrary = (tool, input) => fc.record(input).map((values) => buildStep(tool, values));
const anyStep = fc.oneof(
  {
    weight: 2,
    arbitrary: buildStepArbitrary('create_inbox_note', { path: fc.constantFrom('Idea', 'Sub/Oak'), content }),
  },
  buildStepArbitrary('append_inbox_note', { path: fc.constant('Idea'), content }),
  buildStepArbitrary('append_daily_note', { date: fc.constant('2031-03-02'), content }),
  {
    weight: 2,
    arbitrary: buildStepArbitrary('update_note', {
      path,
      mode: fc.constantFrom('append', 'prepend', 'replace'),
      content,
    }),
  },
  buildStepArbitrary('update_properties', { path, set: fc.record({ rating: fc.nat(3) }) }),
  buildStepArbitrary('update_task', {
    path,
    line: fc.constant(1),
    text: fc.constant('Dig'),
    state: fc.constant('done'),
  }),
  buildStepArbitrary('rename_tag', {
    tag: fc.constantFrom('tree', 'wood'),
    new_tag: fc.constantFrom('wood', 'tree/old'),
  }),
  buildStepArbitrary('delete_note', { path }),
  { weight: 8, arbitrary: buildStepArbitrary('move_note', { path, destination: path }) },
);

/** Returns the files of `vault` without empty directories, which a batch does not create. */
function readRegularFiles(vault) {
  return Object.fromEntries(Object.entries(vault.files('latin1')).filter(([name]) => !name.endsWith('/')));
}

slowTest('a batch writes the same bytes as its steps run sequentially, and one undo restores them', async () => {
  const counts = { steps: 0, rejections: 0 };
  await fc.assert(
    fc.asyncProperty(fc.array(anyStep, { minLength: 4, maxLength: 16, size: 'max' }), async (generatedSteps) => {
      const [sequential, batched] = [makeVault(FILES), makeVault(FILES)];
      const original = batched.files('latin1');
      const [steps, sequentialResults] = [[], []];
      let rejection;
      for (const step of generatedSteps) {
        try {
          sequentialResults.push(await sequential.call(step.tool, step.arguments));
          steps.push(step);
        } catch ({ code, message }) {
          // A batch is checked at its end, so it may move an Inbox that it has created.
          if (!message.includes('INBOX_FOLDER')) rejection = { steps: [...steps, step], code };
        }
      }
      if (rejection) {
        const error = await batched.error('batch', { steps: rejection.steps });
        expect(error).toContain(`error[${rejection.code}]: Step ${rejection.steps.length}:`);
        counts.rejections++;
      }
      expect(batched.files('latin1')).toEqual(original);
      fc.pre(steps.length > 0);

      const { changeId, results } = await batched.call('batch', { steps });
      const after = readRegularFiles(batched);
      expect(after).toEqual(readRegularFiles(sequential));
      const pickComparedFields = ({ path, revision, linksUpdated }) => ({ path, revision, linksUpdated });
      expect(results.map(pickComparedFields)).toEqual(sequentialResults.map(pickComparedFields));

      const undone = await openVault(batched).call('undo', { change_id: changeId });
      expect(withoutTrash(batched.files('latin1'))).toEqual(original);
      await batched.call('undo', { change_id: undone.changeId });
      expect(readRegularFiles(batched)).toEqual(after);
      counts.steps += steps.length;
    }),
    seeded(60),
  );
  expect(counts.steps).toBeGreaterThan(scaleMinimum(200));
  expect(counts.rejections).toBeGreaterThan(scaleMinimum(20));
});

test('a batch moves a directory and recreates it with a new note, and an undo reverts both', async () => {
  const vault = makeVault({ 'Inbox/Old.md': 'old\n', 'Inbox/.keep': 'k', 'Home.md': '[[Inbox/Old]]\n' });
  const before = vault.files();
  const steps = [buildMove('Inbox', 'Archive'), buildStep('create_inbox_note', { path: 'Old', content: 'new\n' })];
  const { changeId, filesChanged, warnings } = await vault.call('batch', { steps });
  expect(vault.files()).toEqual({
    'Archive/Old.md': 'old\n',
    'Archive/.keep': 'k',
    'Inbox/Old.md': 'new\n',
    'Home.md': '[[Archive/Old]]\n',
  });
  expect([filesChanged, warnings]).toEqual([3, undefined]);
  await vault.call('undo', { change_id: changeId });
  expect(vault.files()).toEqual({ ...before, '.trash/Old.md': 'new\n' });
});

test('if_revision refers to the revision before the batch, even after a move', async () => {
  const vault = makeVault({ 'Oak.md': 'a\n' });
  const { revision } = await vault.call('read_note', { path: 'Oak' });
  const createStep = buildStep('create_inbox_note', { path: 'New', content: 'a\n' });
  expect(
    await vault.error('batch', { steps: [createStep, buildAppend('New', 'x', { if_revision: revision })] }),
  ).toMatch(/CONFLICT\]: Step 2/);
  await vault.call('batch', {
    steps: [buildAppend('Oak', 'b'), buildMove('Oak', 'Elm'), buildAppend('Elm', 'c', { if_revision: revision })],
  });
  expect(vault.files()).toEqual({ 'Elm.md': 'a\nb\nc\n' });
});

test.each([
  [[], /INVALID_ARGUMENT.*steps is empty/],
  [[buildStep('undo', { change_id: 'x' })], /INVALID_ARGUMENT\]: Step 1.*cannot be a step/],
  [[buildStep('read_note', { path: 'Oak' })], /INVALID_ARGUMENT\]: Step 1.*"update_note"/],
  [[buildAppend('Oak', 'x'), buildAppend('Oak', 'x', { vault: 'Notes' })], /INVALID_ARGUMENT\]: Step 2.*vault belongs/],
  [[{ ...buildAppend('Oak', 'x'), paths: ['Oak'] }], /INVALID_ARGUMENT\]: Step 1.*either path/],
  [[{ tool: 'update_note', args: {} }], /INVALID_ARGUMENT.*args/],
  [[buildStep('delete_note', {}, { paths: ['Oak.md', 'Oak.md'] })], /FILE_NOT_FOUND\]: Step 1, for "Oak.md"/],
  [
    [buildAppend('Oak', 'x'), buildAppend('Fixed', 'x'), buildMove('Oak', 'Ash')],
    /NOT_ALLOWED\]: Step 2: "Fixed.md" is read-only/,
  ],
  [Array.from({ length: 1001 }, () => buildAppend('Oak', 'x')), /TOO_LARGE/],
])('rejects invalid steps and writes nothing (%#)', async (steps, error) => {
  const files = { 'Oak.md': 'a\n', 'Fixed.md': 'b\n' };
  const vault = makeVault(files);
  fs.chmodSync(vault.path('Fixed.md'), 0o444);
  expect(await vault.error('batch', { steps })).toMatch(error);
  expect(vault.files()).toEqual(files);
});

test('accepts steps as a JSON string, as some clients send them', async () => {
  const vault = makeVault({ 'Oak.md': 'a\n' });
  const argumentsJson = JSON.stringify({ mode: 'append', content: 'b' });
  await vault.call('batch', {
    steps: JSON.stringify([{ tool: 'update_note', arguments: argumentsJson, paths: 'Oak' }]),
  });
  expect(vault.read('Oak.md')).toBe('a\nb\n');
});

slowTest('the result of a long batch is truncated, omitting step results before warnings', async () => {
  const paths = Array.from({ length: 300 }, (_, index) => `A note with a rather long name, number ${index}.md`);
  const vault = makeVault(Object.fromEntries(paths.map((name) => [name, 'text\n'])));
  const steps = [
    buildStep('update_properties', { set: { seen: true } }, { paths }),
    buildStep('update_properties', { path: paths[0], remove: ['absent'] }),
  ];
  const result = await vault.call('batch', { steps });
  expect(JSON.stringify(result).length).toBeLessThanOrEqual(8000);
  expect(result).toMatchObject({ filesChanged: 300, warnings: [expect.stringMatching(/^Step 2.*absent/)] });
  expect(result.results.length + result.resultsOmitted).toBe(301);
});

test('a batch edits Org nodes, and its dry run leaves the index unchanged', async () => {
  const buildOrgNode = (id) => `:PROPERTIES:\n:ID: ${id}\n:END:\n#+title: ${id}\n`;
  const vault = makeVault({
    'a.org': buildOrgNode('a'),
    'b.org': buildOrgNode('b'),
    'Oak.md': 'x',
    'Home.md': '[[Oak]]',
  });
  const steps = [
    buildMove('a.org', 'c.org'),
    buildStep('org_roam_append_node', { id: 'a', content: 'See' }),
    buildStep('org_roam_add_link', { source_id: 'a', target_id: 'b' }),
    buildMove('Oak', 'Elm'),
    buildMove('Elm', 'Ash'),
  ];
  await vault.call('batch', { steps, dry_run: true });
  expect((await vault.call('get_backlinks', { path: 'Oak' })).backlinks.total).toBe(1);
  await vault.call('batch', { steps });
  expect(vault.read('c.org')).toBe(`${buildOrgNode('a')}See\n[[id:b][b]]\n`);
});

test('a cancelled call writes nothing', async () => {
  const vault = makeVault({ 'Oak.md': 'a\n' });
  const controller = new AbortController();
  const pendingCall = vault.call('batch', { steps: [buildAppend('Oak', 'b')] }, controller.signal);
  controller.abort();
  await expect(pendingCall).rejects.toThrow(/cancelled/);
  expect(vault.files()).toEqual({ 'Oak.md': 'a\n' });
});

test('each step sees earlier writes despite prefetching, and an invalid path fails at its own step', async () => {
  const vault = makeVault({ 'A.md': 'a\n', 'B.md': 'b\n' });
  const buildAppend = (content, paths) => ({ tool: 'update_note', arguments: { mode: 'append', content }, paths });
  const swap = [
    ['A', 'C'],
    ['B', 'A'],
  ].map(([path, destination]) => ({ tool: 'move_note', arguments: { path, destination } }));
  expect(await vault.error('batch', { steps: [buildAppend('x', ['A.md']), buildAppend('x', ['../B.md'])] })).toMatch(
    /Step 2/,
  );
  await vault.call('batch', {
    steps: [buildAppend('- 1', ['A.md', 'A']), ...swap, buildAppend('- 2', ['A.md', 'C.md'])],
  });
  expect([vault.read('A.md'), vault.read('C.md')].map((text) => text.replace(/\s/g, ''))).toEqual(['b-2', 'a-1-1-2']);
});
