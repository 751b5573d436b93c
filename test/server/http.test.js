import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { buildPng } from '../support/images.js';
import { startHttpServer, buildRpcMessage, sendRequest, serveHttp, runCli } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, writeFiles } from '../support/vault.js';

const FILES = { 'Oak & elm.md': 'acorn', 'leaf.png': buildPng(2, 2) };

test('serves protocol 2026-07-28 and the 2025 versions, without a session', async () => {
  const server = await serveHttp(makeVaultDirectories(FILES));
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url)));
  const { content } = await client.callTool({ name: 'obsidian_read_attachment', arguments: { path: 'leaf.png' } });
  expect(content[1]).toEqual({ type: 'image', mimeType: 'image/png', data: buildPng(2, 2).toString('base64') });
  await client.close();
  for (const protocolVersion of ['2025-03-26', '2025-06-18', '2025-11-25']) {
    const { result } = await server.rpc('initialize', {
      protocolVersion,
      capabilities: {},
      clientInfo: { name: 'test', version: '1' },
    });
    expect(result).toMatchObject({ protocolVersion, instructions: expect.stringContaining('obsidian_search') });
  }
  expect(await server.status({ accept: '*/*', 'mcp-session-id': 'stale' })).toBe(200);
  expect((await sendRequest(new URL('/health', server.url), { method: 'GET' })).text).toBe('{"ok":true}');
});

slowTest('invalid requests get JSON-RPC errors', async () => {
  const server = await serveHttp(makeVaultDirectories(FILES));
  const getStatusAndCode = ({ status, text }) => [status, JSON.parse(text).error.code];
  expect(getStatusAndCode(await sendRequest(server.url, { body: '{"broken' }))).toEqual([400, -32700]);
  expect(
    getStatusAndCode(await sendRequest(server.url, { body: buildRpcMessage('ping', { a: 'x'.repeat(11 * 2 ** 20) }) })),
  ).toEqual([413, -32600]);
  expect(getStatusAndCode(await sendRequest(server.url, { method: 'GET' }))).toEqual([405, -32000]);
  expect((await server.rpc('tools/call', { name: 'nothing' })).error.code).toBe(-32602);
});

slowTest('accepts a note of several megabytes', async () => {
  const directories = makeVaultDirectories({});
  const content = 'line\n'.repeat(1_000_000);
  await (await serveHttp(directories)).call('obsidian_create_inbox_note', { path: 'Long', content });
  expect(directories.read('Inbox/Long.md') === content).toBe(true);
});

test('rejects unlisted hosts, unlisted origins and unconfigured proxies with 403', async () => {
  const directories = makeVaultDirectories(FILES);
  const headers = [
    { origin: 'https://claude.ai' },
    { host: 'notes.example' },
    { origin: 'https://app.example' },
    { 'x-forwarded-for': '::1' },
    { origin: 'null' },
    { origin: 'http://claude.ai' },
    { origin: 'https://app.example:8443' },
    { host: 'user@localhost' },
  ];
  const directServer = await serveHttp(directories);
  expect(await Promise.all(headers.map(directServer.status))).toEqual([200, 403, 403, 403, 403, 403, 403, 403]);
  const proxyHeaderNames = ['Via', 'X-Real-IP', 'True-Client-IP', 'Tailscale-Funnel-Request', 'Tailscale-User-Login'];
  for (const name of proxyHeaderNames) expect(await directServer.status({ [name]: '1' }), name).toBe(403);
  const proxiedServer = await serveHttp(directories, {
    MCP_ALLOWED_HOSTS: 'notes.example',
    MCP_AUTH: 'proxy',
    MCP_ALLOWED_ORIGINS: 'https://app.example',
  });
  expect(await Promise.all(headers.map(proxiedServer.status))).toEqual([200, 200, 200, 200, 403, 403, 403, 403]);
});

slowTest('a read-only server neither lists nor runs write tools', async () => {
  const server = await serveHttp(makeVaultDirectories(FILES), { MCP_TOOLS: 'obsidian,org-roam' }, ['--read-only']);
  const { tools } = (await server.rpc('tools/list')).result;
  expect(new Set(tools.map(({ annotations }) => annotations.readOnlyHint))).toEqual(new Set([true]));
  expect(tools.map(({ name }) => name)).toContain('obsidian_read_note');
  expect((await server.rpc('tools/call', { name: 'obsidian_undo', arguments: { change_id: 'x' } })).error.code).toBe(
    -32602,
  );
});

slowTest("ChatGPT's search covers every vault, and its citation URL redirects to Obsidian", async () => {
  const directories = makeVaultDirectories(FILES, {
    MCP_TOOLS: 'chatgpt',
    MCP_PUBLIC_URL: 'https://notes.example',
    MCP_AUTH: 'proxy',
  });
  writeFiles(directories.scratch, { 'Work/Plan.md': 'acorn sales' });
  const server = await serveHttp(directories, {}, ['--vault', directories.root, '--vault', 'job=./Work']);
  const { structuredContent } = (await server.rpc('tools/call', { name: 'search', arguments: { query: 'acorn' } }))
    .result;
  expect(structuredContent.results.map(({ id }) => id)).toEqual(['Notes/Oak & elm.md', 'job/Plan.md']);
  expect(JSON.parse(await server.call('fetch', { id: 'job/Plan.md' }))).toMatchObject({
    title: 'Plan',
    text: 'acorn sales',
  });
  const { pathname, search } = new URL(structuredContent.results[0].url);
  const { headers } = await sendRequest(new URL(`${pathname}${search}&content=x`, server.url), { method: 'GET' });
  expect(headers.location).toBe('obsidian://open?vault=Notes&file=Oak%20%26%20elm.md');
});

slowTest('a startup failure prints one line with the cause', async () => {
  const directories = makeVaultDirectories(FILES);
  const { port } = await startHttpServer();
  for (const [settings, code, cause] of [
    [{ VAULT_ROOT: '' }, 2, /VAULT_ROOT.*--demo/],
    [{ VAULT_ROOT: '~/Gone' }, 1, /VAULT_ROOT.*not a directory/],
    [{ MCP_PORT: String(port) }, 1, /already in use/],
    [{ MCP_TOOLS: 'reader,chatgpt' }, 1, /MCP_TOOLS/],
  ]) {
    const result = await runCli(directories, [], settings);
    expect([result.code, result.stderr.trim().split('\n')]).toEqual([code, [expect.stringMatching(cause)]]);
  }
});
