import fs from 'node:fs';
import { expect } from 'vitest';
import { locateInVault, readTexts } from '../../lib/vault/disk/disk.ts';
import { makeVaultDirectories } from '../support/vault.js';
import { slowTest } from '../support/size.js';

slowTest('a path lookup completes during a bulk load', async () => {
  const { root: folder } = makeVaultDirectories({ 'Oak.md': 'oak' });
  const root = { folder, device: fs.statSync(folder).dev, hide: [] };
  let loadedCount = 0;
  const pendingLoad = readTexts(root, Array(30_000).fill('Oak.md'), () => loadedCount++);
  expect((await locateInVault(root, 'Oak.md', 'read')).type).toBe('file');
  expect(loadedCount).toBeLessThan(30_000);
  await pendingLoad;
  expect(loadedCount).toBe(30_000);
});
