// Tests the unmodified examples/Caddyfile with a real OAuth issuer and the official client, all on loopback.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { decodeJwt, exportJWK, generateKeyPair } from 'jose';
import Provider from 'oidc-provider';
import { expect, onTestFinished, test } from 'vitest';
import {
  findFreePort,
  startHttpServer,
  buildRpcMessage,
  sendRequest,
  serveHttp,
  runCli,
} from '../support/processes.js';
import { makeVaultDirectories } from '../support/vault.js';
import { makeAuthProvider, startCaddy } from './connector.js';

/** Never requested: the sign-in below stops at the redirect. */
const CALLBACK_URL = 'http://127.0.0.1/callback';

/** Starts an OAuth issuer. The returned `next` configures the tokens that it issues afterwards. */
async function startIssuer() {
  const { origin, server } = await startHttpServer();
  const next = { account: 'owner', audience: undefined, seconds: 600 };
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const provider = new Provider(origin, {
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: ['for this test only'] },
    scopes: ['openid', 'offline_access', 'notes'],
    pkce: { required: () => true },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    issueRefreshToken: () => true,
    ttl: { AccessToken: () => next.seconds, RefreshToken: 600, Grant: 600, Session: 600, Interaction: 600 },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, resource) => ({
          scope: 'notes',
          audience: next.audience ?? resource,
          accessTokenFormat: 'jwt',
        }),
      },
    },
  });
  const grants = [];
  provider.on('grant.success', ({ oidc }) => grants.push(oidc.params.grant_type));

  /** Simulates the user's sign-in and consent. */
  async function grantConsent(incoming, response) {
    const { params } = await provider.interactionDetails(incoming, response);
    const grant = new provider.Grant({ accountId: next.account, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, 'notes');
    await provider.interactionFinished(incoming, response, {
      login: { accountId: next.account },
      consent: { grantId: await grant.save() },
    });
  }
  const handleRequest = provider.callback();
  server.on('request', (incoming, response) =>
    (incoming.url.startsWith('/interaction/') ? grantConsent : handleRequest)(incoming, response),
  );
  return { origin, next, grants };
}

async function startServices({ withOauth = true } = {}) {
  const issuer = await startIssuer();
  const directories = makeVaultDirectories({ 'Oak.md': 'acorn' });
  const publicUrl = `http://127.0.0.1:${await findFreePort()}`;
  const authSettings = withOauth
    ? { MCP_OAUTH_ISSUER: issuer.origin, MCP_OAUTH_SUBJECTS: 'owner' }
    : { MCP_AUTH: 'proxy' };
  const server = await serveHttp(directories, { MCP_PUBLIC_URL: publicUrl, ...authSettings });
  await startCaddy(directories, publicUrl, new URL(server.url).port);
  return { issuer, directories, url: new URL('/mcp', publicUrl) };
}

/** Follows redirects from `startUrl` with cookies, as a browser does, and returns the callback's query parameters. */
async function followRedirects(startUrl) {
  const cookies = new Map();
  let url = startUrl;
  while (!url.href.startsWith(CALLBACK_URL)) {
    const response = await fetch(url, { redirect: 'manual', headers: { cookie: [...cookies.values()].join('; ') } });
    expect(response.status, await response.text()).toBe(303);
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    url = new URL(response.headers.get('location'), url);
  }
  return url.searchParams;
}

/** Runs discovery, registration and PKCE with the official client, configured only with `url`. */
async function signIn(url) {
  const { kept, authProvider } = makeAuthProvider(CALLBACK_URL, { scope: 'notes offline_access' });
  const createClient = () => new Client({ name: 'interop', version: '1' });
  const transport = new StreamableHTTPClientTransport(url, { authProvider });
  await expect(createClient().connect(transport)).rejects.toThrow(UnauthorizedError);
  await transport.finishAuth(await followRedirects(kept.authorization));

  async function connect() {
    const client = createClient();
    await client.connect(new StreamableHTTPClientTransport(url, { authProvider }));
    onTestFinished(() => client.close());
    return client;
  }
  const status = async (token = kept.tokens.access_token) =>
    (await sendRequest(url, { headers: { authorization: `Bearer ${token}` }, body: buildRpcMessage('tools/list') }))
      .status;
  return { kept, connect, status };
}

test('the client signs in, calls a tool, and refreshes an expired token', async () => {
  const { issuer, url } = await startServices();
  issuer.next.seconds = 2;
  const { kept, connect, status } = await signIn(url);
  expect(kept.authorization.searchParams.get('code_challenge_method')).toBe('S256');
  const client = await connect();
  const readNote = async () =>
    (await client.callTool({ name: 'obsidian_read_note', arguments: { path: 'Oak' } })).content[0].text;
  expect(await readNote()).toContain('acorn');

  const firstToken = kept.tokens.access_token;
  issuer.next.seconds = 600;
  // The server tolerates five seconds of clock skew.
  await sleep((decodeJwt(firstToken).exp + 6) * 1000 - Date.now());
  expect(await status(firstToken)).toBe(401);
  expect(await readNote()).toContain('acorn');
  expect(issuer.grants).toEqual(['authorization_code', 'refresh_token']);
});

test.each([
  ['another audience', { audience: 'https://other.example/mcp' }, 401],
  ['another subject', { account: 'stranger' }, 403],
])('rejects a token for %s', async (_name, next, expectedStatus) => {
  const { issuer, url } = await startServices();
  Object.assign(issuer.next, next);
  expect(await (await signIn(url)).status()).toBe(expectedStatus);
});

test('doctor accepts this setup, and the proxy forwards only the routes of the server', async () => {
  const { directories, url } = await startServices();
  expect(await runCli(directories, ['doctor', url.href])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('clients can register'),
  });
  const statuses = ['/health', '/open?vault=Notes&file=Oak', '/other'].map(
    async (path) => (await sendRequest(new URL(path, url), { method: 'GET' })).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 302, 404]);
});

test('doctor fails if MCP_AUTH=proxy trusts a proxy without authentication', async () => {
  const { directories, url } = await startServices({ withOauth: false });
  const doctor = await runCli(directories, ['doctor', url.href], { MCP_PUBLIC_URL: url.origin });
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringContaining('ANYONE CAN USE THIS VAULT') });
});
