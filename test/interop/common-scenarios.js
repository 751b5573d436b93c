// CLI scenarios that must pass on every operating system and filesystem.
import { expect, test } from 'vitest';

export const GARDEN_FILES = {
  'Garden/Pear.md': '# Pear\nRipens in autumn.\n',
  'Home.md': 'See [[Pear]] and [the tree](Garden/Pear.md).\n',
};

/** Extends `vault`, which has `run`, with `call`, which runs a command and returns its parsed JSON result. */
export function withCall(vault) {
  async function call(...args) {
    const { code, stdout, stderr } = await vault.run([...args, '--json']);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  return { ...vault, call };
}

/** Registers the scenarios. `makeVault(files)` returns the directories of a vault, and `call`. */
export function testCommonScenarios(makeVault) {
  test('search', async () => {
    const { items } = await makeVault(GARDEN_FILES).call('find', 'ripens');
    expect(items.map(({ path }) => path)).toEqual(['Garden/Pear.md']);
  });

  test.for([
    {
      scenario: 'an edit',
      args: ['update-note', 'Pear', 'append', 'Süß.'],
      after: { ...GARDEN_FILES, 'Garden/Pear.md': '# Pear\nRipens in autumn.\nSüß.\n' },
    },
    {
      scenario: 'a move',
      args: ['move-note', 'Pear', 'Gärten/Nashi'],
      after: {
        'Garden/': '',
        'Gärten/Nashi.md': GARDEN_FILES['Garden/Pear.md'],
        'Home.md': expect.stringMatching(/^See \[\[Nashi\]\] and \[the tree\]\(\S*Nashi\.md\)\.\n$/),
      },
    },
    {
      scenario: 'a case-only rename',
      args: ['move-note', 'Pear', 'Garden/PEAR'],
      after: {
        'Garden/PEAR.md': GARDEN_FILES['Garden/Pear.md'],
        'Home.md': expect.stringMatching(/\[\[pear\]\].*pear\.md/i),
      },
    },
  ])('$scenario, and its undo', async ({ args, after }) => {
    const vault = makeVault(GARDEN_FILES);
    const { changeId } = await vault.call(...args);
    expect(vault.files()).toEqual(after);
    await vault.call('undo', '--change-id', changeId);
    expect(vault.files()).toEqual(GARDEN_FILES);
  });
}

/** Registers the tests for a case-insensitive filesystem. */
export function testCaseVariants(makeVault) {
  test('an edit through a case variant of the path preserves the on-disk name', async () => {
    const vault = makeVault(GARDEN_FILES);
    const { path } = await vault.call('update-note', 'GARDEN/PEAR.md', 'replace', 'New\n');
    expect([path, vault.files()]).toEqual(['Garden/Pear.md', { ...GARDEN_FILES, 'Garden/Pear.md': 'New\n' }]);
  });

  test('a case variant of the path has the same backlinks', async () => {
    const vault = makeVault(GARDEN_FILES);
    const { backlinks } = await vault.call('get-backlinks', 'GARDEN/PEAR.md');
    expect(backlinks.items[0]).toMatchObject({ path: 'Home.md' });
    expect(backlinks).toEqual((await vault.call('get-backlinks', 'Garden/Pear.md')).backlinks);
  });
}
