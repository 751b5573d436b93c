// Replays the requests of real clients, as their vendors and users report them, through examples/Caddyfile. None of the
// clients runs here, and none of their hosts is contacted.
import { expect, test } from 'vitest';
import { OAuthClient, DAY, startWithPassword } from '../server/oauth/support.js';
import { findFreePort, buildRpcMessage } from '../support/processes.js';
import { startCaddy } from './connector.js';

const CURSOR_CALLBACKS = [
  'cursor://anysphere.cursor-mcp/oauth/callback',
  'https://www.cursor.com/agents/mcp/oauth/callback',
  'http://localhost:8787/callback',
];

/** Starts a server behind Caddy, and discovers its issuer from the first 401, as every client does. */
async function startAndDiscover() {
  const [proxyPort, port] = [await findFreePort(), await findFreePort()];
  const origin = `http://localhost:${proxyPort}`;
  const oauthServer = await startWithPassword({ MCP_PUBLIC_URL: origin, MCP_PORT: String(port) });
  await startCaddy(oauthServer.directories, origin, port);
  oauthServer.proxy = `http://127.0.0.1:${proxyPort}`;
  const getJson = async (url) => JSON.parse((await oauthServer.send(new URL(url).pathname, { method: 'GET' })).text);
  const { headers } = await oauthServer.send('/mcp', { body: buildRpcMessage('initialize') });
  const { resource, authorization_servers } = await getJson(
    /resource_metadata="(.*?)"/.exec(headers['www-authenticate'])[1],
  );
  const issuer = await getJson(`${authorization_servers[0]}/.well-known/oauth-authorization-server`);
  return { oauthServer, resource, scope: issuer.scopes_supported.join(' ') };
}

async function expectToRead(oauthServer, tokens) {
  const { text } = await oauthServer.sendRpc(tokens, 'tools/call', {
    name: 'obsidian_read_note',
    arguments: { path: 'Oak' },
  });
  expect(text).toContain('acorn');
}

test('Claude: parallel calls refresh with one token, after a restart', async () => {
  const { oauthServer, resource } = await startAndDiscover();
  const oauthClient = new OAuthClient(oauthServer, 'https://claude.ai/oauth/mcp-oauth-client-metadata');
  const tokens = await oauthClient.redeem(
    await oauthClient.approve('write', { resource, scope: 'notes', state: 's' }),
    { resource },
  );
  oauthServer.advanceClock(DAY + 1);
  await oauthServer.restart();
  expect(await oauthServer.getStatus(tokens)).toBe(401);
  for (const refreshedTokens of await Promise.all([1, 2, 3, 4].map(() => oauthClient.refresh(tokens, { resource }))))
    await expectToRead(oauthServer, refreshedTokens);
});

test('ChatGPT: gets every advertised scope, and reconnects after a restart with its old ID token', async () => {
  const { oauthServer, resource, scope } = await startAndDiscover();
  const oauthClient = new OAuthClient(
    oauthServer,
    'https://chatgpt.com/oauth/client.json',
    'https://chatgpt.com/connector_platform_oauth_redirect',
  );
  const first = await oauthClient.redeem(await oauthClient.approve('write', { resource, scope }), { resource });
  const refreshed = await oauthClient.refresh(first, { resource, scope });
  for (const tokens of [first, refreshed]) expect(new Set(tokens.scope.split(' '))).toEqual(new Set(scope.split(' ')));
  expect(first.id_token).toBeDefined();
  await oauthServer.restart();
  await expectToRead(
    oauthServer,
    await oauthClient.signIn('write', { resource, scope, id_token_hint: first.id_token }),
  );
});

test.each([
  ['Claude Code', 'https://claude.ai/oauth/claude-code-client-metadata', 'http://localhost:53117/callback'],
  ['Codex', 'https://chatgpt.com/oauth/codex/client.json', 'http://127.0.0.1:42577/callback'],
])('%s: an idle session that reuses an old refresh token does not revoke the others', async (client, id, callback) => {
  const { oauthServer, resource } = await startAndDiscover();
  const oauthClient = new OAuthClient(oauthServer, id, callback);
  const idle = await oauthClient.signIn('write', { resource });
  const busy = await oauthClient.refresh(idle, { resource });
  oauthServer.advanceClock(8 * 60);
  expect(await oauthClient.refresh(idle, { resource })).toMatchObject({ error: 'invalid_grant' });
  await expectToRead(oauthServer, busy);
  await expectToRead(oauthServer, await oauthClient.refresh(busy, { resource }));
  expect((await oauthServer.runCommand('connections')).items).toMatchObject([{ client }]);
});

test('VS Code: signs in on any port, with two equivalent resource URLs', async () => {
  const { oauthServer, resource } = await startAndDiscover();
  const oauthClient = new OAuthClient(
    oauthServer,
    'https://vscode.dev/oauth/client-metadata.json',
    'http://127.0.0.1:50123/',
  );
  const code = await oauthClient.approve('write', { resource: `${oauthServer.origin}/` });
  await expectToRead(
    oauthServer,
    await oauthClient.redeem(code, { resource: resource.replace('localhost', 'LOCALHOST') }),
  );
});

test('an older VS Code: registers, and keeps its loopback redirect URIs', async () => {
  const { oauthServer, resource } = await startAndDiscover();
  const oauthClient = new OAuthClient(oauthServer, undefined, 'http://127.0.0.1:33418/');
  const loopback = ['http://localhost/', 'http://127.0.0.1/', 'http://localhost:33418/', oauthClient.callback];
  const registration = await oauthClient.register({
    client_name: 'Visual Studio Code',
    application_type: 'native',
    grant_types: ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'],
    redirect_uris: ['https://insiders.vscode.dev/redirect', 'https://vscode.dev/redirect', ...loopback],
  });
  expect(registration).toMatchObject({ status: 201, redirect_uris: loopback });
  await expectToRead(oauthServer, await oauthClient.signIn('write', { resource }));
});

test('Cursor: registers and signs in on loopback; a redirect to its website requires MCP_ALLOWED_REDIRECTS', async () => {
  const { oauthServer, resource } = await startAndDiscover();
  const [, website, loopback] = CURSOR_CALLBACKS;
  const metadata = { client_name: 'Cursor', redirect_uris: CURSOR_CALLBACKS };
  const oauthClient = new OAuthClient(oauthServer, undefined, loopback);
  expect(await oauthClient.register(metadata)).toMatchObject({ status: 201, redirect_uris: [loopback] });
  await expectToRead(oauthServer, await oauthClient.signIn('write', { resource }));

  oauthClient.callback = website;
  expect((await oauthClient.requestAuthorization()).text).toMatch(/www\.cursor\.com.*MCP_ALLOWED_REDIRECTS/);
  await oauthServer.restart({ MCP_ALLOWED_REDIRECTS: 'www.cursor.com' });
  await oauthClient.register(metadata);
  await expectToRead(oauthServer, await oauthClient.signIn('write', { resource }));
});
