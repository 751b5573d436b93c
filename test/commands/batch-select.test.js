import { expect, test } from 'vitest';
import { slowTest } from '../support/size.js';
import { makeVault, withoutTrash } from '../support/vault.js';

const FILES = {
  'Books/Dune.md': '---\nrating: 5\n---\n#book sand\n',
  'Books/Emma.md': '---\nrating: 2\n---\n#book sand\n',
  'Ulysses.md': '#book [dune](Books/Dune.md)\n',
  'Home.md': '[u](./Ulysses.md) sand\n',
};
const addTag = (select) => ({ tool: 'update_properties', arguments: { add_tags: ['keep'] }, select });

test('select sees earlier steps, returns counts, and is undone as one change', async () => {
  const vault = makeVault(FILES);
  const steps = [
    addTag({ folder: 'Books', where: 'rating > 3' }),
    addTag({ folder: 'Books' }),
    { tool: 'replace_text', arguments: { old_text: 'sand', content: 'spice' }, select: { frontmatter: { rating: 5 } } },
    { tool: 'move_note', arguments: { destination: 'Books/' }, select: { tags: ['book'] } },
    { tool: 'delete_note', select: { tags: ['keep'], where: 'rating < 3' } },
  ];
  const { results, changeId } = await vault.call('batch', { steps });
  expect(results).toEqual([
    { selected: 1, changed: 1 },
    { selected: 2, changed: 1 },
    { selected: 1, changed: 1, replacements: 1 },
    { selected: 3, changed: 1, linksUpdated: 2 },
    { selected: 1, changed: 1 },
  ]);
  expect(withoutTrash(vault.files())).toEqual({
    'Books/Dune.md': '---\nrating: 5\ntags:\n  - keep\n---\n#book spice\n',
    'Books/Ulysses.md': '#book [dune](Dune.md)\n',
    'Home.md': '[u](./Books/Ulysses.md) sand\n',
  });
  await vault.call('undo', { change_id: changeId });
  expect(withoutTrash(vault.files())).toEqual(FILES);
});

test('an empty select is absent, and never selects the whole vault', async () => {
  const vault = makeVault(FILES);
  const replaceStep = { tool: 'replace_text', arguments: { old_text: 'sand', content: 'x' } };
  for (const select of [{}, { folder: ' ', tags: [''], frontmatter: {}, where: ' ' }, { frontmatter: '', tags: '' }]) {
    expect(await vault.error('batch', { steps: [{ tool: 'delete_note', select }] })).toMatch(/path must be given/);
    expect(await vault.error('batch', { steps: [{ ...replaceStep, select }] })).toMatch(/select is empty/);
  }
  const preview = await vault.call('batch', { steps: [{ ...addTag(''), paths: ['Home'] }], dry_run: true });
  expect(preview.filesChanged).toBe(1);
});

test('a select that cannot apply is refused', async () => {
  const vault = makeVault({ ...FILES, 'Due.md': '---\ndue-date: 3\n---\n' });
  for (const [step, expected] of [
    [addTag({ tags: ['missing'] }), /NO_MATCH.*Step 1: select matches no note/],
    [addTag({ where: 'ratng > 3' }), /NO_MATCH.*"rating"/],
    [addTag({ where: '!(due-date)' }), /INVALID_ARGUMENT.*subtraction/],
    [addTag({ tag: 'book' }), /INVALID_ARGUMENT/],
    [{ ...addTag({ folder: 'Books' }), paths: ['Home'] }, /either select or path/],
    [{ tool: 'rename_tag', arguments: { tag: 'a', new_tag: 'b' }, select: { folder: 'Books' } }, /takes no path/],
  ])
    expect(await vault.error('batch', { steps: [step] })).toMatch(expected);
});

test('select omits hidden notes silently, and names the notes that it cannot evaluate', async () => {
  const files = { 'A.md': 'a\n', 'Broken.md': '---\nstatus: [done\n---\n', 'Private/B.md': 'b\n', 'AGENTS.md': 'x\n' };
  const vault = makeVault(files, { VAULT_HIDE: 'Private' });
  const result = await vault.call('batch', { steps: [{ tool: 'delete_note', select: { where: '!status' } }] });
  expect(result.results).toEqual([{ selected: 1, changed: 1 }]);
  expect(result.warnings.join()).toMatch(/AGENTS\.md.*could not be evaluated for 1 .*Broken\.md/);
  expect(JSON.stringify(result)).not.toContain('Private');
  expect(Object.keys(withoutTrash(vault.files())).sort()).toEqual(['AGENTS.md', 'Broken.md', 'Private/B.md']);
});

test('a warning that many runs share is given once, with their count', async () => {
  const step = { tool: 'update_properties', arguments: { remove: ['x'] }, select: { tags: ['book'] } };
  const { warnings } = await makeVault(FILES).call('batch', { steps: [step] });
  expect(warnings).toEqual(['Step 1, for "Books/Dune.md" and 2 more: There was no property "x" to remove.']);
});

slowTest('select takes 10,000 notes, and no more', { timeout: 120_000 }, async () => {
  const notes = Array.from({ length: 10_001 }, (_element, index) => [`N/${index}.md`, `---\nn: ${index}\n---\n`]);
  const vault = makeVault(Object.fromEntries(notes));
  expect(await vault.error('batch', { steps: [addTag({ folder: 'N' })] })).toMatch(/TOO_LARGE.*10001 notes/);
  const preview = await vault.call('batch', { steps: [addTag({ where: 'n > 0' })], dry_run: true });
  expect(preview.results).toEqual([{ selected: 10_000, changed: 10_000 }]);
});
