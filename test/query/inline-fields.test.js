import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

const NOTES = {
  'A.md': '---\ncreated-date: 2030-01-01\ndue on: 2\n---\nSteps:: 12000\nmet:: [[B]], [[C]]\n',
  'B.md': '---\ncreated-date: 2031-01-01\ndue on: 1\n---\n- walked [steps:: 900] (Woke At:: 2031-03-02T07:00)\n',
  'C.md': '---\nsteps: 5\n---\nsteps:: 99999\n- [ ] run [laps:: 3]\n```cpp\nstd::vector\n```\n',
  'Private/D.md': 'stepping:: 1\n',
};
const createVault = () => makeVault(NOTES, { VAULT_HIDE: 'Private' });

test('uses an inline field if the frontmatter has no such property', async () => {
  const { items, warnings } = await createVault().call('query_notes', {
    where: 'steps > 100',
    sort: ['steps'],
    fields: ['steps', 'met'],
  });
  expect(items.map(({ fields }) => fields)).toEqual([{ steps: 900 }, { steps: 12000, met: ['[[B]]', '[[C]]'] }]);
  expect(warnings).toBeUndefined();
  expect(
    await createVault().paths('query_notes', { where: 'met.contains(link("C")) || note["woke-at"].hour == 7' }),
  ).toEqual(['A.md', 'B.md']);
});

test.each([
  ['[steps:>10000]', ['A.md']],
  ['[woke at]', ['B.md']],
  ['[laps]', []],
  ['[std]', []],
])('the search %s returns %j', async (query, paths) => {
  expect(await createVault().paths('search', { query })).toEqual(paths);
});

test.each([
  ['created-date desc', ['B.md', 'A.md', 'C.md']],
  ['due on', ['B.md', 'A.md', 'C.md']],
  ['0-steps', ['A.md', 'B.md', 'C.md']],
  ['steps-1', ['C.md', 'B.md', 'A.md']],
])('sorts by %s', async (key, paths) => {
  const { items, warnings } = await createVault().call('query_notes', { sort: [key] });
  expect([items.map(({ path }) => path), warnings]).toEqual([paths, undefined]);
});

test.each([
  [{ sort: ['stepz desc'] }, /"stepz"\. Did you mean "steps"\?$/i],
  [{ sort: ['created-dat'] }, /"created-dat"\. Did you mean "created-date"/],
  [{ fields: ['due one'] }, /"due one"\. Did you mean "due on"/],
  [{ where: 'met.filter(value == note["mett"])' }, /"mett"\. Did you mean "met"/],
  [{ where: 'created-date > "2030-06-01" && "a-b"' }, /subtraction.*note\["created-date"\]/],
])('warns about %j', async (input, warning) => {
  expect((await createVault().call('query_notes', input)).warnings).toEqual([expect.stringMatching(warning)]);
});
