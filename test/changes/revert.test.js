import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { revertText } from '../../lib/changes/revert/revert-text.ts';
import { CooperativeScheduler } from '../../lib/core/cooperative-scheduler.ts';
import { alignLines, traceLines } from '../../lib/formats/line-identity.ts';
import { createFileContent } from '../../lib/index/vault-file.ts';
import { mergeWords } from '../../lib/formats/three-way-merge.ts';
import { splice } from '../../lib/formats/splice.ts';
import { scaleMinimum, seeded, buildTextArbitrary } from '../support/property.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVault, withoutTrash } from '../support/vault.js';

async function revertInVault(before, after, current) {
  const merge = mergeWords(
    after,
    { text: before, lineMaps: alignLines(after, { text: before }) },
    { text: current, lineMaps: await traceLines(after, [{ text: current }], new CooperativeScheduler()) },
  );
  return merge && splice(current, merge.edits);
}

const revertChange = (vault, { changeId }) => vault.call('undo', { change_id: changeId, keep_later: true });
const getRevertError = (vault, { changeId }) => vault.error('undo', { change_id: changeId, keep_later: true });
const buildMove = (path, destination) => ['move_note', { path, destination }];
const buildAppend = (path, content) => ['update_note', { path, mode: 'append', content }];
const buildTextEdit = (path, old_text, content) => ['update_note', { path, mode: 'replace_text', old_text, content }];
const buildBatch = (...calls) => ['batch', { steps: calls.map(([tool, input]) => ({ tool, arguments: input })) }];

describe('word-level three-way merge', () => {
  test.each([
    ['two appends', 'a', 'a\nb\n', 'a\nb\nc\n', 'a\nc\n'],
    ['a last line without a break', 'a\nb', 'a\nb\nc\n', 'x\nb\nc\n', 'x\nb'],
    ['a removed line, and a new one there', 'a\nb\n', 'a\n', 'a\nc\n', 'a\nb\nc\n'],
    ['an edit that was already reverted', 'a a2 b\nc\n', 'a a2 x\nc\n', 'a a2 b\nd\n', 'a a2 b\nd\n'],
    ['Chinese', '冬天剪枝，五月浇水', '夏天剪枝，五月浇水', '夏天剪枝，六月浇水', '冬天剪枝，六月浇水'],
    ['one Chinese word', '一只猫', '一只狗', '一只狗熊', undefined],
    ['one date', '2031-03-01', '2031-03-02', '2031-04-02', undefined],
    ['words put before an added line', 'a\nc\n', 'a\nb\nc\n', 'a\nnot b\nc\n', undefined],
    ['a word of a removed line', 'a\nbig b\nc\n', 'a\nb\nc\n', 'a\nc\n', undefined],
  ])('%s', async (_name, before, after, current, expected) => {
    expect(await revertInVault(before, after, current)).toBe(expected);
  });

  slowTest('reverting the first of two non-overlapping changes preserves the second', async () => {
    const editKind = fc.constantFrom('keep', 'keep', 'replace', 'remove', 'add');
    const slot = fc.record({ editKind, isFirst: fc.boolean(), separator: fc.constantFrom(' ', '\n', '\n\n', ', ') });
    await fc.assert(
      fc.asyncProperty(fc.array(slot, { maxLength: 12, size: 'max' }), async (slots) => {
        const buildText = (first, second) =>
          slots
            .map(({ editKind, isFirst, separator }, index) => {
              const variants = {
                keep: `w${index}${separator}`,
                replace: `x${index}${separator}`,
                remove: '',
                add: `w${index}${separator}y${index}${separator}`,
              };
              return `s${index}${separator}${variants[(isFirst ? first : second) ? editKind : 'keep']}`;
            })
            .join('') + 'end';
        expect(await revertInVault(buildText(false, false), buildText(true, false), buildText(true, true))).toBe(
          buildText(false, true),
        );
      }),
      seeded(3000),
    );
  });

  slowTest('a revert never loses later text, and restores the original text if there is no later change', async () => {
    const text = buildTextArbitrary(['a', 'b', 'c', ' ', ' ', '\n', '\n', '- ', '猫'], 14);
    let mergeCount = 0;
    await fc.assert(
      fc.asyncProperty(text, text, fc.nat(), fc.nat(3), text, async (before, after, position, length, insertedText) => {
        expect(await revertInVault(before, after, after)).toBe(before);
        const start = position % (after.length + 1);
        const current = splice(after, [{ start, end: start + length, text: `LATER${insertedText}` }]);
        const merged = await revertInVault(before, after, current);
        if (merged !== undefined) mergeCount++;
        expect(merged ?? current).toContain('LATER');
      }),
      seeded(3000),
    );
    expect(mergeCount).toBeGreaterThan(scaleMinimum(200));
  });

  slowTest('reverts 10,000 edits in a note of 200,000 lines', async () => {
    const buildText = (word, end) =>
      Array.from({ length: 200_000 }, (_, index) => `${index} ${index % 20 ? 'x' : word}\n`).join('') + end;
    expect(
      (await revertInVault(buildText('kiln', ''), buildText('oven', ''), buildText('oven', 'more\n'))) ===
        buildText('kiln', 'more\n'),
    ).toBe(true);
  });
});

const FILES = {
  'Plot.md': '## Beds\nParsnips go by the wall.\n## Paths\ngravel [[Elm]]\n',
  'Beds.md': 'So far:\n',
  'Shed.md': '[[Plot#Beds]] [[Oak]] [[Oak#Bark]]\n',
  'Wood/Oak.md': '---\r\ntitle: Oak\r\n---\r\n## Bark\r\nrough and grey\r\n',
  'Elm.md': Buffer.from('\uFEFFcafé by the kiln\n', 'utf16le'),
};
const SECTION_MOVE = ['move_section', { path: 'Plot', section: 'Beds', destination: 'Beds' }];
const MERGE = ['merge_notes', { path: 'Elm.md', into: 'Beds' }];
const HEADING_RENAME = ['update_note', { path: 'Oak', mode: 'rename_heading', heading: 'Bark', content: 'Rind' }];

test.each(
  limitCases(
    [
      ['CRLF', buildTextEdit('Oak', 'rough', 'smooth\nall over'), buildTextEdit('Oak', 'grey', 'brown')],
      ['UTF-16', buildTextEdit('Elm', 'café', 'thé'), buildTextEdit('Elm', 'kiln', 'forêt')],
      [
        'a new note that was renamed',
        ['create_inbox_note', { path: 'Idea', content: 'x' }],
        buildMove('Inbox/Idea', 'Plan'),
        null,
      ],
      [
        'a later link to a new name',
        buildMove('Oak', 'Wood/Ash'),
        buildAppend('Beds', '[[Ash]]'),
        buildAppend('Beds', '[[Oak]]'),
      ],
      [
        'a later link to a new heading',
        HEADING_RENAME,
        buildAppend('Beds', '[[Oak#Rind]]'),
        buildAppend('Beds', '[[Oak#Bark]]'),
      ],
      ['a move, then a rename', buildMove('Oak', 'Park/'), buildMove('Oak', 'Park/Ash'), buildMove('Oak', 'Wood/Ash')],
      [
        'a directory that gained a note',
        buildMove('Wood', 'Park'),
        buildMove('Elm', 'Park/'),
        buildMove('Elm', 'Wood/'),
      ],
      [
        'a deletion from a directory that was later renamed',
        ['delete_note', { path: 'Wood/Oak.md' }],
        buildMove('Wood', 'Park'),
      ],
      ['a split whose source was renamed', SECTION_MOVE, buildMove('Plot', 'Patch')],
      ['a removed link whose note was renamed', buildTextEdit('Plot', ' [[Elm]]', ''), buildMove('Elm', 'Yew')],
      ['a merge', MERGE, buildAppend('Beds', 'later')],
      [
        'a swap',
        buildBatch(buildMove('Plot', 'X'), buildMove('Elm', 'Plot'), buildMove('X', 'Elm')),
        buildAppend('Shed', 'later'),
      ],
    ],
    5,
  ),
)(
  'reverting the first change equals applying only the second, and can be redone: %s',
  async (_name, first, second, equivalentCall = second) => {
    const [vault, expectedVault] = [makeVault(FILES), makeVault(FILES)];
    const change = await vault.call(...first);
    await vault.call(...second);
    const filesBeforeRevert = vault.files('latin1');
    if (equivalentCall) await expectedVault.call(...equivalentCall);
    const result = await revertChange(vault, change);
    expect(withoutTrash(vault.files('latin1'))).toEqual(expectedVault.files('latin1'));
    expect([result.skipped, result.brokenLinks]).toEqual([undefined, undefined]);
    expect(await getRevertError(vault, change)).toMatch(/^(?!.*keep_later).*undone already/);
    await vault.call('undo', { change_id: result.changeId });
    expect(withoutTrash(vault.files('latin1'))).toEqual(withoutTrash(filesBeforeRevert));
  },
);

test.each([
  ['is rewritten', SECTION_MOVE, (vault) => vault.write({ 'Plot.md': 'All new.\n' })],
  ['is deleted', SECTION_MOVE, (vault) => fs.rmSync(vault.path('Plot.md'))],
  ['was removed from the trash', MERGE, (vault) => fs.rmSync(vault.path('.trash/Elm.md'))],
  ['path is occupied', MERGE, (vault) => vault.write({ 'Elm.md': 'another\n' })],
])('moved text and the links to it are retained if its source %s', async (_name, call, editSource) => {
  const vault = makeVault(FILES);
  const change = await vault.call(...buildBatch(call, buildTextEdit('Oak', 'rough and ', '')));
  editSource(vault);
  const expected = { ...withoutTrash(vault.files()), 'Wood/Oak.md': FILES['Wood/Oak.md'] };
  const { skipped, warnings } = await revertChange(vault, change);
  expect(withoutTrash(vault.files())).toEqual(expected);
  expect(skipped).toContain('Beds.md');
  expect(String(warnings)).toMatch(/"Beds.md" keeps text that the change (may have )?moved out of "(Plot|Elm).md"/);
});

test.each([
  [
    'a later comment would be removed with its value',
    'N.md',
    '---\na: x\n---\n',
    '---\na: x\nb:\n  - c\n---\n',
    '---\na: x\nb:\n  - c # mine\n  - d\n---\n',
  ],
  ['a later sub-item would get another parent', 'N.md', '- a\n', '- a\n- milk\n', '- a\n- milk\n\t- oat\n'],
  ['a later row would lose a column', 'N.md', '|a|b|\n|-|-|\n', '|a|c|b|\n|-|-|-|\n', '|a|c|b|\n|-|-|-|\n|3|8|4|\n'],
  ['a key would be duplicated', 'N.md', '---\na: 1\nb: 2\n---\n', '---\nb: 2\n---\n', '---\nb: 2\na: 3\n---\n'],
  ['the file now has invalid bytes', 'N.md', '猫 and tea\n', 'cat and tea\n', Buffer.from('cat and thé\n', 'latin1')],
])('a note is not reverted if %s', async (_name, path, before, content, current) => {
  const vault = makeVault({ [path]: before });
  const change = await vault.call(...buildTextEdit(path, before, content));
  vault.write({ [path]: current });
  expect(await getRevertError(vault, change)).toMatch(/CONFLICT.*No part of that change.*N\.md/);
});

test('does not revert a new note that was edited, or a move whose old path is occupied', async () => {
  const vault = makeVault(FILES);
  const change = await vault.call(
    ...buildBatch(buildMove('Elm', 'Yew'), ['create_inbox_note', { path: 'Idea', content: 'x' }]),
  );
  vault.write({ 'Elm.md': 'another\n', 'Inbox/Idea.md': 'x\nmine\n' });
  expect(await vault.error('undo', { change_id: change.changeId })).toMatch(/CONFLICT.*keep_later/);
  expect(await getRevertError(vault, change)).toMatch(
    /CONFLICT.*Idea.md" has been edited.*Yew.md" cannot be moved back/,
  );
});

test('a moved section is retained if its deleted source cannot be restored', async () => {
  const vault = makeVault(FILES);
  const change = await vault.call(...buildBatch(SECTION_MOVE, ['delete_note', { path: 'Plot.md' }]));
  vault.write({ 'Plot.md': 'another\n' });
  expect(await getRevertError(vault, change)).toMatch(/CONFLICT.*"Beds.md" keeps text/);
});

test('a canvas is not reverted if the merge result is invalid JSON', async () => {
  const [before, after, current] = ['[\n1,\n2\n]', '[\n2\n]', '[\n]'].map((nodes) =>
    createFileContent('Map.canvas', { source: `{"nodes":${nodes}}`, encoding: 'utf-8' }),
  );
  expect(await revertText(before, after, current, { versions: [], scheduler: new CooperativeScheduler() })).toMatch(
    /no longer parse/,
  );
});

test('a deletion cannot be reverted after the trash is emptied', async () => {
  const vault = makeVault(FILES);
  const change = await vault.call('delete_note', { path: 'Elm.md' });
  fs.rmSync(vault.path('.trash/Elm.md'));
  expect(await getRevertError(vault, change)).toMatch(/CONFLICT.*"Elm.md" has been deleted/);
});

slowTest('reverting the first of two random changes loses no text and reports every broken link', async () => {
  const path = fc.constantFrom('Plot', 'Beds', 'Elm', 'Oak', 'Ash');
  const destination = fc.constantFrom('Ash', 'Elm', 'Park/', 'Wood/');
  const call = fc.oneof(
    fc.tuple(path, destination).map((names) => buildMove(...names)),
    path.map((name) => buildAppend(name, '[[Oak#Bark]] [[Ash]] [[Plot#Beds]]')),
    fc.tuple(path, path).map(([source, into]) => ['merge_notes', { path: `${source}.md`, into }]),
    fc.constantFrom(
      SECTION_MOVE,
      HEADING_RENAME,
      buildMove('Wood', 'Park'),
      buildTextEdit('Beds', 'wall', 'fence'),
      buildTextEdit('Plot', 'gravel', 'bark'),
    ),
  );
  let revertCount = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 2 }), call, path, async (first, second, last) => {
      const vault = makeVault(FILES);
      const change = await vault.call(...buildBatch(...first)).catch(() => undefined);
      if (change?.changeId === undefined) return;
      for (const later of [second, buildAppend(last, 'LATER [[Shed]]')]) await vault.error(...later);
      const listTrackedWords = () =>
        Object.values(withoutTrash(vault.files()))
          .join()
          .replaceAll('\0', '')
          .match(/Parsnips|fence|kiln|rough|LATER/g);
      const countUnresolved = async () => (await vault.call('graph', { report: 'unresolved' })).total;
      const [wordsBefore, unresolvedCount] = [listTrackedWords(), await countUnresolved()];
      const result = await revertChange(vault, change).catch(
        (error) => expect(error.code).toBe('CONFLICT') && undefined,
      );
      if (result === undefined) return;
      revertCount++;
      const isAddedByChange = (word) => first.some(([, { content }]) => content === word);
      expect(listTrackedWords()).toEqual(expect.arrayContaining(wordsBefore.filter((word) => !isAddedByChange(word))));
      if ((await countUnresolved()) > unresolvedCount) expect(String(result.warnings)).toMatch(/link/);
    }),
    seeded(150),
  );
  expect(revertCount).toBeGreaterThan(scaleMinimum(50));
});

test('a hidden note with a conflict is not disclosed, and one without is repaired', async () => {
  const hidden = { 'Private/Gift.md': '[[Oak]]\n', 'Private/Party.md': '[[Oak]]\n' };
  const vault = makeVault({ ...FILES, ...hidden }, { VAULT_HIDE: 'Private' });
  const change = await vault.call(...buildMove('Oak', 'Ash'));
  vault.write({ 'Private/Gift.md': '[[Elm]]\n', 'Private/Party.md': '[[Ash]] soon\n' });
  expect(JSON.stringify(await revertChange(vault, change))).not.toMatch(/Private|Gift|Party|skipped/);
  expect(vault.read('Private/Party.md')).toBe('[[Oak]] soon\n');
});

test('a revert reports the links that it breaks', async () => {
  const vault = makeVault(FILES);
  const change = await vault.call(...buildBatch(buildAppend('Beds', '## Peas'), buildTextEdit('Plot', ' [[Elm]]', '')));
  vault.write({ 'Later.md': '[[Beds#Peas]]\n' });
  fs.rmSync(vault.path('Elm.md'));
  const { brokenLinks, warnings } = await revertChange(vault, change);
  expect(brokenLinks.items).toEqual([{ path: 'Later.md', line: 1, target: 'Beds#Peas' }]);
  expect(String(warnings)).toMatch(/"Plot.md" has restored links that do not resolve: "Elm"/);
});

test('a plain undo of a swap of two names reports no broken links', async () => {
  const vault = makeVault({ 'Pea.md': 'p\n', 'Bean.md': 'b\n', 'Home.md': '[[Pea]] [[Bean]]\n' });
  const { changeId } = await vault.call(
    ...buildBatch(buildMove('Pea', 'X'), buildMove('Bean', 'Pea'), buildMove('X', 'Bean'), buildAppend('Home', 'x')),
  );
  expect((await vault.call('undo', { change_id: changeId })).brokenLinks).toBeUndefined();
});

test("recent_notes reports the ID of each note's last change, unless that change was external", async () => {
  const vault = makeVault(FILES);
  await vault.call(...buildAppend('Elm', 'x'));
  const moved = await vault.call(...buildMove('Elm', 'Yew'));
  const created = await vault.call(
    ...buildBatch(buildAppend('Beds', 'x'), ['create_inbox_note', { path: 'Idea', content: 'x' }]),
  );
  vault.write({ 'Beds.md': vault.read('Beds.md').replace('x', 'y') });
  const { items } = await vault.call('recent_notes');
  expect(Object.fromEntries(items.map(({ path, changeId }) => [path, changeId]))).toEqual({
    'Yew.md': moved.changeId,
    'Plot.md': moved.changeId,
    'Inbox/Idea.md': created.changeId,
  });
});

const buildPropertyUpdate = (input) => ['update_properties', { path: 'N', ...input }];
const buildItemMove = (path, destination) => ['move_section', { path, line: 2, section: 'sow peas', destination }];

test.each([
  ['the first property', 'body\n', buildPropertyUpdate({ set: { a: 1 } }), buildPropertyUpdate({ set: { b: 2 } })],
  [
    'the first tag',
    '---\nk: 1\n---\n',
    buildPropertyUpdate({ add_tags: ['a'] }),
    buildPropertyUpdate({ add_tags: ['b'] }),
  ],
  [
    'a tag without frontmatter',
    'x\r\n',
    buildPropertyUpdate({ add_tags: ['a'] }),
    buildPropertyUpdate({ add_tags: ['b'] }),
  ],
  ['an item, and a later sub-item of another', '- a\n', buildAppend('N', '- b'), buildAppend('N', '- c\n\t- d')],
  ['a row', '|a|\n|-|\n', buildAppend('N', '|1|'), buildAppend('N', '|2|')],
])('%s is reverted without affecting the later change', async (_name, text, first, second) => {
  const [vault, expectedVault] = [makeVault({ 'N.md': text }), makeVault({ 'N.md': text })];
  const change = await vault.call(...first);
  for (const targetVault of [vault, expectedVault]) await targetVault.call(...second);
  expect((await revertChange(vault, change)).warnings).toBeUndefined();
  expect(vault.files()).toEqual(expectedVault.files());
});

test.each([
  ['moved again', buildItemMove('T', 'W')],
  ['completed', buildTextEdit('T', '[ ] sow', '[x] sow')],
])('a move is not reverted if the task was later %s', async (_name, later) => {
  const vault = makeVault({ 'M.md': '- [ ] a\n- [ ] sow peas\n', 'T.md': '- [ ] w\n', 'W.md': '' });
  const change = await vault.call(...buildItemMove('M', 'T'));
  await vault.call(...later);
  expect(await getRevertError(vault, change)).toMatch(/CONFLICT.*"M.md" does not get back text .* "T.md"/);
});

test.each(['#', '##'])('reverting and redoing the move of a %s section produces no warning', async (headingMarker) => {
  const vault = makeVault({ 'D.md': `${headingMarker} S\nfern\n\n# T\nt\n`, 'E.md': 'e\n' });
  let change = await vault.call('move_section', { path: 'D', section: 'S', destination: 'E' });
  for (const line of ['more', 'still more']) {
    for (const path of ['D', 'E']) await vault.call(...buildAppend(path, line));
    change = await revertChange(vault, change);
    expect(change.warnings).toBeUndefined();
  }
});
