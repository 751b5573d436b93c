// Locates this package's files, whether or not the code is bundled.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';

const require = createRequire(import.meta.url);
const manifestPath = require.resolve('vaultwright/package.json');

export const { version: VERSION } = require(manifestPath) as { version: string };

export function getPackagePath(...segments: string[]): string {
  return path.join(path.dirname(manifestPath), ...segments);
}

/**
 * Copies the example vault into a new temporary directory. Returns the copy's path, and a state directory beside it.
 */
export function copyDemoVault(): { vault: string; state: string } {
  const exampleDirectory = getPackagePath('examples', 'vault');
  const temporaryDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-demo-'));
  const vault = path.join(temporaryDirectory, 'Demo');
  fs.cpSync(exampleDirectory, vault, { recursive: true });
  return { vault, state: path.join(temporaryDirectory, 'state') };
}
