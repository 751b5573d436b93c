// Runs the official MCP conformance suite. The omitted scenarios require the tools of its sample server.
import http from 'node:http';
import { expect, test } from 'vitest';
import { startHttpServer, PROJECT, serveHttp, startProcess } from '../support/processes.js';
import { makeVaultDirectories, createTempDirectory } from '../support/vault.js';
import { installCondaNode } from './runtimes.js';

const SUITE_PATH = `${PROJECT}node_modules/@modelcontextprotocol/conformance/dist/index.js`;
/** Requires at least one passed check, because a scenario that skips its checks also reports no failure. */
const ALL_PASSED_PATTERN = /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/;

/** The suite needs Node 22. The server under test stays on the Node that runs the tests. */
function getSuiteNodePath() {
  return Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : installCondaNode('24');
}

function runScenario(scenario, url) {
  const { ended } = startProcess(getSuiteNodePath(), [SUITE_PATH, 'server', '--url', url, '--scenario', scenario], {
    cwd: createTempDirectory(),
  });
  return ended;
}

test.each(['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection'])('%s', async (scenario) => {
  const { url } = await serveHttp(makeVaultDirectories({}));
  expect(await runScenario(scenario, url)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(ALL_PASSED_PATTERN),
  });
});

// Without a session id this scenario runs no check. The server ignores the header, so a relay may add one.
test('server-sse-multiple-streams', async () => {
  const { url } = await serveHttp(makeVaultDirectories({}));
  const relay = await startHttpServer((incoming, outgoing) => {
    const forwarded = http.request(url, { method: incoming.method, headers: incoming.headers }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode, { ...response.headers, 'mcp-session-id': 'any' })),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  expect(await runScenario('server-sse-multiple-streams', `${relay.origin}/mcp`)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(ALL_PASSED_PATTERN),
  });
});
