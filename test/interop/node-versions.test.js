// One build must run on the oldest supported Node and on a recent one.
import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { buildRpcMessage, sendRequest, SERVER, startProcess } from '../support/processes.js';
import { makeVaultDirectories } from '../support/vault.js';
import { GARDEN_FILES, testCommonScenarios, withCall } from './common-scenarios.js';
import { expectMediaSupport } from './media.js';
import { installCondaNode } from './runtimes.js';

describe.each(['20.19', '24', '26'])('Node %s', (version) => {
  let nodePath;
  beforeAll(() => {
    nodePath = installCondaNode(version);
  });

  function startServer({ scratch, env }, args) {
    return startProcess(nodePath, [SERVER, ...args], { cwd: scratch, env: { ...env, TMPDIR: scratch } });
  }

  testCommonScenarios((files) => {
    const directories = makeVaultDirectories(files);
    return withCall({ ...directories, run: (args) => startServer(directories, args).ended });
  });

  test('reads documents and images', () => expectMediaSupport(nodePath, SERVER));

  test('serves HTTP, and stops cleanly', async () => {
    expect(execFileSync(nodePath, ['--version'], { encoding: 'utf8' })).toContain(`v${version}.`);
    const { child, printed, ended } = startServer(makeVaultDirectories(GARDEN_FILES), ['--port', '0']);
    const [, url] = await printed('stderr', /Serving (http\S+)\n/);
    const body = buildRpcMessage('tools/call', { name: 'obsidian_search', arguments: { query: 'ripens' } });
    expect((await sendRequest(url, { body })).text).toContain('Garden/Pear.md');
    child.kill('SIGTERM');
    expect(await ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Warning') });
  });
});
