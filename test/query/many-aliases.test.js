import { expect, test } from 'vitest';
import { makeVault } from '../support/vault.js';

test('matches each of 600 aliases as a complete word, once per line and in line order', async () => {
  const aliases = Array.from({ length: 600 }, (_, index) => `bed ${index}`);
  const vault = makeVault({
    'Beds.md': `---\naliases: [${aliases.join(', ')}]\n---\n`,
    'N.md': 'Bed 99 and bed 0\nbed 6000\nbed 10\n',
  });
  const { mentions } = await vault.call('related_notes', { path: 'Beds' });
  expect(mentions.items.map(({ line }) => line)).toEqual([1, 3]);
});
