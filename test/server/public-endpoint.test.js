import { expect, test } from 'vitest';
import { buildRpcMessage, sendRequest, serveHttp, runCli, withFaults } from '../support/processes.js';
import { limitCases, selectBySize, slowTest } from '../support/size.js';
import { makeVaultDirectories } from '../support/vault.js';
import { startWithPassword } from './oauth/support.js';

const TUNNEL_URL = 'https://desk.tail1234.ts.net';

test.each(
  limitCases(
    [
      [{}, /no public endpoint/],
      [{ MCP_PUBLIC_URL: TUNNEL_URL, MCP_AUTH: 'proxy' }, /ts\.net\/mcp, is protected only by your proxy/],
      [{ MCP_PUBLIC_URL: TUNNEL_URL, MCP_TOKEN: 'open-sesame' }, /ts\.net\/mcp, is protected by MCP_TOKEN/],
    ],
    2,
  ),
)('the startup log states how the endpoint is protected (%j)', async (settings, summary) => {
  const server = await serveHttp(makeVaultDirectories({}), settings);
  expect((await server.printed('stderr', /Serving .*\n(.*)\n/))[1]).toMatch(summary);
});

test.each(
  limitCases(
    [
      ['serve', 'MCP_PUBLIC_URL', TUNNEL_URL],
      ['serve', 'MCP_ALLOWED_HOSTS', 'notes.example'],
      ['service', 'MCP_PUBLIC_URL', TUNNEL_URL],
      ['doctor', 'MCP_PUBLIC_URL', TUNNEL_URL],
    ],
    1,
  ),
)('%s fails if %s is set without authentication', async (command, name, value) => {
  const { code, stdout, stderr } = await runCli(makeVaultDirectories({}), [command], { MCP_PORT: '0', [name]: value });
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(new RegExp(`${name} is set without authentication.*vaultwright connect.*MCP_AUTH`));
});

slowTest(
  'rejected requests are logged with their cause at a bounded rate, and the error explains how to set up authentication',
  async () => {
    const server = await serveHttp(makeVaultDirectories({}), withFaults({ hurry: selectBySize(10, 1) }));
    const { text } = await sendRequest(server.url, {
      headers: { host: 'notes.example' },
      body: buildRpcMessage('ping'),
    });
    expect(text).toMatch(/vaultwright connect.*MCP_AUTH=proxy/);
    await server.printed('stderr', /Rejected POST \/mcp with 403: The Host "notes\.example"/);
    await sendRequest(server.url, { body: { jsonrpc: '1.0' } });
    await server.printed('stderr', /Rejected POST \/mcp with 400/);
    expect(await server.status({ cookie: 'x'.repeat(20_000) })).toBe(431);
    await Promise.all(Array.from({ length: 200 }, () => sendRequest(new URL('/other', server.url))));
    const countLoggedRejections = () => server.output.stderr.match(/Rejected (?:POST|a request with 431)/g).length;
    const getSummaryCounts = () => server.output.stderr.match(/(?<=Rejected )\d+(?= more requests)/g) ?? [];
    await expect
      .poll(() => getSummaryCounts().reduce((sum, count) => sum + Number(count), countLoggedRejections()), {
        timeout: 30_000,
      })
      .toBe(203);
    expect(countLoggedRejections()).toBeLessThan(45);
  },
);

slowTest('the page at / describes the server without disclosing the vault name or MCP_PATH', async () => {
  const server = await serveHttp(makeVaultDirectories({}), { MCP_PATH: '/unguessable' });
  const { status, text } = await sendRequest(new URL('/', server.url), {
    method: 'GET',
    headers: { accept: 'text/html' },
  });
  expect([status, text]).toEqual([200, expect.stringContaining('Vaultwright is an MCP server')]);
  expect(text).not.toMatch(/Notes|unguessable/);
});

slowTest('every route returns HTML to a browser and JSON to other clients', async () => {
  const oauthServer = await startWithPassword();
  const statuses = {
    '/mcp': [200, 401],
    '/health': [200, 200],
    '/.well-known/oauth-protected-resource': [200, 200],
    '/.well-known/openid-configuration': [200, 200],
    '/open': [400, 400],
    '/sign-in/token': [404, 404],
    '/mpc': [404, 404],
  };
  for (const [path, [browserStatus, apiStatus]] of Object.entries(statuses)) {
    const getResponseSummary = async (accept) => {
      const { status, headers } = await oauthServer.send(path, { method: 'GET', headers: { accept } });
      return [path, status, headers['content-type'].split(';')[0]];
    };
    expect(await getResponseSummary('text/html,*/*;q=0.8')).toEqual([path, browserStatus, 'text/html']);
    expect(await getResponseSummary('*/*')).toEqual([path, apiStatus, 'application/json']);
  }
  const citation = await oauthServer.send('/open?vault=N%0D%0A&file=%3Cb%3E%22%E6%A8%AB', {
    method: 'GET',
    headers: { accept: 'text/html' },
  });
  expect(citation.headers.refresh).toBe('0; url=obsidian://open?vault=N%0D%0A&file=%3Cb%3E%22%E6%A8%AB');
  expect(citation.text).toContain('<bdi>&#60;b&#62;&#34;樫</bdi>');
});

slowTest('an allowed origin gets a preflight response without a token, and can read WWW-Authenticate', async () => {
  const server = await serveHttp(makeVaultDirectories({}), {
    MCP_TOKEN: 'open-sesame',
    MCP_ALLOWED_ORIGINS: 'https://app.example',
  });
  const origin = 'https://app.example';
  const preflightHeaders = {
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization',
  };
  expect(await sendRequest(server.url, { method: 'OPTIONS', headers: { origin, ...preflightHeaders } })).toMatchObject({
    status: 204,
    headers: { 'access-control-allow-headers': 'authorization' },
  });
  expect((await sendRequest(server.url, { headers: { origin } })).headers['access-control-expose-headers']).toContain(
    'WWW-Authenticate',
  );
});
