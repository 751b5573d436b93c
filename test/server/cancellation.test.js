import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished } from 'vitest';
import { buildRpcMessage, PROJECT, sendRequest, serveHttp, startProgram, signalTest } from '../support/processes.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVaultDirectories } from '../support/vault.js';

const SETTINGS = { MCP_EXTENSIONS: `${PROJECT}test/server/waiting-extension.js` };

describe.each(limitCases(['2026-07-28', '2025-06-18']))('over HTTP, in protocol %s', (version) => {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };

  async function startServer() {
    const server = await serveHttp(makeVaultDirectories({}), SETTINGS);
    function postMessage({ params, ...body }, { headers, signal } = {}) {
      const routing = { 'mcp-method': body.method, ...(params.name && { 'mcp-name': params.name }) };
      return sendRequest(server.url, {
        headers: { 'mcp-protocol-version': version, ...routing, ...headers },
        body: { ...body, params: version < '2026' ? params : { ...params, _meta } },
        signal,
      });
    }
    return {
      ...server,
      /** Resolves once the tool is running. `aborted` is a promise of whether the tool's signal was aborted. */
      async startCall(label, id, options) {
        const response = postMessage(
          buildRpcMessage('tools/call', { name: 'wait', arguments: { label } }, id),
          options,
        );
        const aborted = response.then(({ text }) => JSON.parse(JSON.parse(text).result.content[0].text).aborted);
        await server.printed('stderr', new RegExp(`waiting ${label}`));
        return { aborted };
      },
      cancel: (requestId, options) =>
        postMessage({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } }, options),
    };
  }

  slowTest('a dropped connection aborts its call', async () => {
    const server = await startServer();
    const controller = new AbortController();
    const { aborted } = await server.startCall('first', 7, { signal: controller.signal });
    controller.abort();
    await expect(aborted).rejects.toThrow('aborted');
    await server.printed('stderr', /aborted first/);
  });

  slowTest('a cancellation notification aborts only the call with its request id', async () => {
    const server = await startServer();
    const calls = [
      await server.startCall('own', 7),
      await server.startCall('text id', '7'),
      await server.startCall('other agent', 7, { headers: { 'user-agent': 'other' } }),
      await server.startCall('other token', 7, { headers: { authorization: 'Bearer other' } }),
    ];
    expect((await server.cancel(7)).status).toBe(202);
    await server.call('release');
    expect(await Promise.all(calls.map(({ aborted }) => aborted))).toEqual([true, false, false, false]);
  });

  slowTest(
    'neither an ambiguous notification nor normal completion aborts a call, and its id is reusable',
    async () => {
      const server = await startServer();
      const calls = [await server.startCall('first', 7), await server.startCall('second', 7)];
      await server.cancel(7);
      await server.call('release');
      await Promise.all(calls.map(({ aborted }) => aborted));
      const third = await server.startCall('third', 7);
      await server.cancel(7);
      expect(await third.aborted).toBe(true);
      await server.printed('stderr', /aborted third/);
      expect(server.output.stderr.match(/aborted \w+/g)).toEqual(['aborted third']);
    },
  );

  slowTest("aborting a call in the official client aborts the tool's signal", async () => {
    const server = await startServer();
    const options = version < '2026' ? {} : { versionNegotiation: { mode: { pin: version } } };
    const client = new Client({ name: 'test', version: '1' }, options);
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url)));
    onTestFinished(() => client.close());
    const controller = new AbortController();
    const call = client.callTool({ name: 'wait', arguments: { label: 'first' } }, { signal: controller.signal });
    await server.printed('stderr', /waiting first/);
    controller.abort();
    await expect(call).rejects.toThrow('abort');
    await server.printed('stderr', /aborted first/);
  });
});

signalTest('SIGINT aborts a command-line call', async () => {
  const { child, printed, ended } = startProgram(makeVaultDirectories({}), ['wait', 'first'], SETTINGS);
  await printed('stderr', /waiting first/);
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 130, stderr: expect.stringContaining('aborted first') });
});
