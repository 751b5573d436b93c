// The files that repeat the package's name and version.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { SETTING_NAMES } from '../../lib/config/variables.ts';
import { PROJECT } from '../support/processes.js';

const readJson = (name) => JSON.parse(fs.readFileSync(PROJECT + name, 'utf8'));
const { name, version, mcpName } = readJson('package.json');

test('server.json describes this package', () => {
  const server = readJson('server.json');
  expect(server).toMatchObject({ name: mcpName, version, packages: [{ identifier: name, version }] });
  for (const variable of server.packages[0].environmentVariables) expect(SETTING_NAMES).toContain(variable.name);
});

test('the lock file and the install commands have the version of package.json', () => {
  expect(readJson('package-lock.json').version).toBe(version);
  for (const page of ['docs/guide.md', 'docs/local.md']) {
    const versions = fs.readFileSync(PROJECT + page, 'utf8').match(/(?<=vaultwright-)\d+\.\d+\.\d+/g);
    expect([...new Set(versions)], page).toEqual([version]);
  }
});
