import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded } from '../support/property.js';
import { limitCases } from '../support/size.js';
import { makeVault, openVault, withoutTrash } from '../support/vault.js';

const FILES = {
  'Oak.md': '\uFEFF---\r\ntags: [tree]\r\n---\r\n# Bark\r\n- [ ] Dig\r\n[[Elm]] [x](Wood/Ash.md)',
  'Elm.md': '# Bark\ncafé #tree [[Oak]] ![[leaf.png]]\n- [ ] Dig\n',
  'Wood/Ash.md': Buffer.from('\uFEFF[up](../Oak.md) #tree/ash', 'utf16le'),
  'Wood/leaf.png': 'not really',
  'Map.canvas': '{"nodes":[{"file":"Wood/Ash.md"}]}',
};

const path = fc.constantFrom('Oak', 'Elm', 'Ash', 'Wood/Ash', 'Wood', 'leaf.png', 'Inbox/Idea', 'New/Deep/Oak', 'New');
const content = fc.constantFrom('text', '[[Oak]] #tree', '\n');
const buildCallArbitrary = (name, input) => fc.tuple(fc.constant(name), fc.record(input));
const anyWrite = fc.oneof(
  buildCallArbitrary('create_inbox_note', { path: fc.constantFrom('Idea', 'Sub/Oak'), content }),
  buildCallArbitrary('append_inbox_note', { path: fc.constant('Idea'), content }),
  buildCallArbitrary('append_daily_note', { date: fc.constant('2031-03-02'), content }),
  buildCallArbitrary('capture_inbox', { title: fc.constant('Jam'), content }),
  buildCallArbitrary('update_note', { path, mode: fc.constantFrom('append', 'prepend', 'replace'), content }),
  buildCallArbitrary('update_properties', { path, set: fc.record({ rating: fc.nat(3) }) }),
  buildCallArbitrary('update_task', {
    path,
    line: fc.constant(1),
    text: fc.constant('Dig'),
    state: fc.constant('done'),
  }),
  buildCallArbitrary('rename_tag', {
    tag: fc.constantFrom('tree', 'wood'),
    new_tag: fc.constantFrom('wood', 'tree/old'),
  }),
  buildCallArbitrary('delete_note', { path }),
  { weight: 4, arbitrary: buildCallArbitrary('move_note', { path, destination: path }) },
);

test.each(limitCases([false, true]))(
  'any writes, undone in reverse after a restart, restore every byte (keep_later: %s)',
  async (keep_later) => {
    let undoCount = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(anyWrite, { maxLength: 10, size: 'max' }), async (writes) => {
        const vault = makeVault(FILES, { CAPTURE_COLLISION_BEHAVIOR: 'overwrite' });
        const changes = [];
        for (const [name, input] of writes) {
          const before = vault.files('latin1');
          await vault.call(name, input).then(
            ({ changeId }) =>
              changes.unshift({ changeId, before, isEmpty: isDeepStrictEqual(before, vault.files('latin1')) }),
            (error) => expect([error.code === 'IO', vault.files('latin1')]).toEqual([false, before]),
          );
        }
        const restarted = openVault(vault);
        for (const { changeId, before, isEmpty } of changes) {
          await restarted.call('undo', { change_id: changeId, keep_later: keep_later && !isEmpty });
          expect(withoutTrash(vault.files('latin1'))).toEqual(withoutTrash(before));
          undoCount++;
        }
      }),
      seeded(50),
    );
    expect(undoCount).toBeGreaterThan(scaleMinimum(100));
  },
);

test('an undo does not overwrite a later edit', async () => {
  const vault = makeVault({ 'Oak.md': '', 'Elm.md': '[[Oak]]', 'Yew.md': '[[Oak]]' });
  const { changeId } = await vault.call('move_note', { path: 'Oak', destination: 'Ash' });
  vault.write({ 'Yew.md': '[[Ash]] and more' });
  expect(await vault.error('undo', { change_id: changeId })).toMatch(/CONFLICT.*Yew.md/);
  expect(vault.files()).toEqual({ 'Ash.md': '', 'Elm.md': '[[Ash]]', 'Yew.md': '[[Ash]] and more' });
});

test('an undo is itself a change: it trashes created files, appears in the history, and can be undone', async () => {
  const vault = makeVault({ 'Other.md': '' });
  const created = await vault.call('create_inbox_note', { path: 'Idea', content: 'keep' });
  await vault.call('update_note', { path: 'Other', mode: 'append', content: 'x' });
  const undone = await vault.call('undo', { change_id: created.changeId });
  expect(vault.files()).toEqual({ 'Other.md': 'x\n', '.trash/Idea.md': 'keep' });
  const { items } = await vault.call('history', { path: 'Inbox/Idea' });
  expect(items.map(({ changeId }) => changeId)).toEqual([undone.changeId, created.changeId]);
  await vault.call('undo', { change_id: undone.changeId });
  expect(vault.read('Inbox/Idea.md')).toBe('keep');
  expect(await vault.error('undo', { change_id: '../../lock' })).toMatch(/NO_MATCH/);
});

test('a rejected undo names the conflicting later change, or the undo that already reverted it', async () => {
  const vault = makeVault({ 'Oak.md': 'a\n' });
  const appendText = async (content) =>
    (await vault.call('update_note', { path: 'Oak', mode: 'append', content })).changeId;
  const [first, second, third] = [await appendText('b'), await appendText('c'), await appendText('d')];
  const { changeId: undoChangeId } = await vault.call('undo', { change_id: third });
  const errorMessage = await vault.error('undo', { change_id: first });
  expect([second, third, undoChangeId].map((id) => errorMessage.includes(id))).toEqual([true, false, false]);
  expect(await vault.error('undo', { change_id: third })).toContain(`already, by ${undoChangeId}`);
});
