import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { addToken } from '../../../lib/server/oauth/connections.ts';
import { buildRpcMessage, PROJECT, runCli } from '../../support/processes.js';
import { slowTest } from '../../support/size.js';
import { readFiles } from '../../support/vault.js';
import { OAuthClient, DAY, PUBLIC_URL, startWithPassword } from './support.js';

const INVALID_GRANT = { error: 'invalid_grant' };

slowTest('an access token expires after a day, and refreshing extends a connection indefinitely', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  let tokens = await oauthClient.signIn();
  expect(tokens).toMatchObject({ expires_in: DAY, token_type: 'Bearer' });
  oauthServer.advanceClock(DAY - 60);
  expect(await oauthServer.getStatus(tokens)).toBe(200);
  oauthServer.advanceClock(61);
  expect(await oauthServer.getStatus(tokens)).toBe(401);
  for (let round = 0; round < 6; round++) {
    oauthServer.advanceClock(88 * DAY);
    tokens = await oauthClient.refresh(tokens, { scope: 'notes offline_access' });
    expect(await oauthServer.getStatus(tokens)).toBe(200);
  }
  expect(oauthServer.readStore().connections[0].tokens.length).toBeLessThan(5);
  oauthServer.advanceClock(90 * DAY + 1);
  expect(await oauthClient.refresh(tokens)).toMatchObject(INVALID_GRANT);
  expect(await oauthServer.getStatus(await oauthClient.signIn())).toBe(200);
  expect(oauthServer.readStore().connections).toHaveLength(1);
});

slowTest('a refresh token is reusable for two minutes, and later reuse revokes only its connection', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  const [first, otherDevice] = [await oauthClient.signIn(), await oauthClient.signIn()];
  const parallel = await Promise.all([1, 2, 3, 4].map(() => oauthClient.refresh(first)));
  expect(await Promise.all(parallel.map(oauthServer.getStatus))).toEqual([200, 200, 200, 200]);
  oauthServer.advanceClock(100);
  await oauthServer.restart();
  const late = await oauthClient.refresh(first);
  expect(await oauthServer.getStatus(late)).toBe(200);
  oauthServer.advanceClock(30);
  expect(await oauthClient.refresh(first)).toMatchObject(INVALID_GRANT);
  expect(await Promise.all([late, parallel[0], otherDevice].map(oauthServer.getStatus))).toEqual([401, 401, 200]);
  expect(await oauthClient.refresh(late)).toMatchObject(INVALID_GRANT);
  await oauthServer.server.printed('stderr', /POST \/sign-in\/token with 400: .*already used/);
});

slowTest('late reuse of a refresh token by a loopback client is rejected without revoking the connection', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer, undefined, 'http://localhost:5000/callback');
  const first = await oauthClient.signIn();
  const second = await oauthClient.refresh(first);
  oauthServer.advanceClock(121);
  expect(await oauthClient.refresh(first)).toMatchObject(INVALID_GRANT);
  expect([await oauthServer.getStatus(second), await oauthServer.getStatus(await oauthClient.refresh(second))]).toEqual(
    [200, 200],
  );
});

slowTest('id_token_hint and max_age from an earlier sign-in do not block a new one', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  for (const scope of ['notes', 'openid notes'])
    for (const max_age of ['0', '300']) {
      const tokens = await oauthClient.signIn('read', {
        scope,
        max_age,
        nonce: 'n',
        id_token_hint: 'from.another.start',
      });
      expect(tokens.scope).toBe(`${scope} offline_access`);
    }
});

slowTest(
  'an authorization code is single-use, short-lived and bound to its client and verifier; token kinds are not interchangeable',
  async () => {
    const oauthServer = await startWithPassword();
    const [oauthClient, otherClient] = [new OAuthClient(oauthServer), new OAuthClient(oauthServer)];
    await otherClient.register();
    const code = await oauthClient.approve();
    expect(await oauthClient.redeem(code, { code_verifier: otherClient.verifier })).toMatchObject(INVALID_GRANT);
    expect(await oauthClient.redeem(code, { client_id: otherClient.id })).toMatchObject(INVALID_GRANT);
    const tokens = await oauthClient.redeem(code);
    const hashes = oauthServer.readStore().connections[0].tokens.map(({ hash }) => hash);
    for (const access_token of [code, tokens.refresh_token, oauthServer.password, ...hashes])
      expect(await oauthServer.getStatus({ access_token })).toBe(401);
    expect(await oauthClient.refresh({ refresh_token: tokens.access_token })).toMatchObject(INVALID_GRANT);
    expect(await otherClient.refresh(tokens)).toMatchObject(INVALID_GRANT);
    expect(await oauthServer.getStatus(tokens)).toBe(200);
    expect(await oauthClient.redeem(code)).toMatchObject(INVALID_GRANT);
    expect(await oauthServer.getStatus(tokens)).toBe(401);
    const stale = await oauthClient.approve();
    oauthServer.advanceClock(61);
    expect(await oauthClient.redeem(stale)).toMatchObject(INVALID_GRANT);
    expect((await oauthServer.runCommand('connections')).items).toEqual([]);
  },
);

slowTest('accepts any scope and equivalent resource URLs, and binds tokens to the public URL', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  let tokens;
  for (const resource of [
    `${PUBLIC_URL}/mcp`,
    `${PUBLIC_URL}/mcp/`,
    `${PUBLIC_URL}/`,
    'https://NOTES.example:443/mcp',
  ]) {
    tokens = await oauthClient.redeem(await oauthClient.approve('write', { resource, scope: 'openid mcp:tools' }), {
      resource: PUBLIC_URL,
    });
    expect(tokens.id_token).toBeDefined();
    tokens = await oauthClient.refresh(tokens, { resource });
    expect(await oauthServer.getStatus(tokens)).toBe(200);
  }
  for (const resource of ['https://other.example/mcp', `${PUBLIC_URL}/MCP`, 'nonsense']) {
    expect((await oauthClient.requestAuthorization({ resource })).redirectUrl.search).toContain('invalid_target');
    expect(await oauthClient.redeem(await oauthClient.approve(), { resource })).toMatchObject({
      error: 'invalid_target',
    });
    expect(await oauthClient.refresh(tokens, { resource })).toMatchObject({ error: 'invalid_target' });
  }
  const visitWithSecondResource = async (resource) =>
    oauthClient.visit(`${await oauthClient.buildAuthorizationPath({ resource: PUBLIC_URL })}&resource=${resource}`);
  expect((await visitWithSecondResource(`${PUBLIC_URL}/mcp`)).status).toBe(200);
  expect((await visitWithSecondResource('https://other.example')).redirectUrl.search).toContain('invalid_target');
  await oauthServer.restart({ MCP_PUBLIC_URL: 'https://other.example', MCP_ALLOWED_HOSTS: 'notes.example' });
  expect(await oauthServer.getStatus(tokens)).toBe(401);
  expect(await oauthClient.refresh(tokens)).toMatchObject(INVALID_GRANT);
});

slowTest(
  'a read connection is read-only in every protocol version, and history records the writing client',
  async () => {
    const oauthServer = await startWithPassword({ MCP_TOKEN: 'beside-the-password' });
    const oauthClient = new OAuthClient(oauthServer);
    const [readTokens, writeTokens] = [
      await oauthClient.refresh(await oauthClient.signIn('read')),
      await oauthClient.signIn('write'),
    ];
    const append = { name: 'obsidian_update_note', arguments: { path: 'Oak', mode: 'append', content: 'leaf' } };
    expect(JSON.parse((await oauthServer.sendRpc(readTokens, 'tools/call', append)).text).error.code).toBe(-32602);
    const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    const requestInit = { headers: { authorization: `Bearer ${readTokens.access_token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(oauthServer.server.url), { requestInit }));
    await expect(client.callTool(append)).rejects.toThrow(/no tool/);
    await client.close();
    expect(oauthServer.directories.read('Oak.md')).toBe('acorn\n');
    await oauthServer.sendRpc(writeTokens, 'tools/call', append);
    expect((await oauthServer.runCommand('history')).items).toMatchObject([{ client: 'Pruner' }]);
    expect(await oauthServer.getStatus({ access_token: 'beside-the-password' })).toBe(200);
  },
);

slowTest(
  'connections lists the connected clients; disconnect, revocation and a new password remove access immediately',
  async () => {
    const oauthServer = await startWithPassword();
    const oauthClient = new OAuthClient(oauthServer);
    const tokenSets = [await oauthClient.signIn('read'), await oauthClient.signIn(), await oauthClient.signIn()];
    oauthServer.advanceClock(3600);
    await oauthServer.getStatus(tokenSets[0]);
    await expect
      .poll(() => oauthServer.readStore().connections[0].lastUsed - oauthServer.readStore().connections[0].created)
      .toBeGreaterThan(3599);
    const { items } = await oauthServer.runCommand('connections');
    expect(items.map(({ client, host, access }) => [client, host, access].join())).toEqual([
      'Pruner,claude.ai,read',
      'Pruner,claude.ai,write',
      'Pruner,claude.ai,write',
    ]);
    expect((await runCli(oauthServer.directories, ['connections'])).stdout).toMatch(
      new RegExp(`^${items[0].id} +read .*Pruner$`, 'm'),
    );
    expect(await runCli(oauthServer.directories, ['disconnect', 'nobody'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('vaultwright connections'),
    });
    await oauthServer.runCommand('disconnect', items[0].id);
    expect(await Promise.all(tokenSets.map(oauthServer.getStatus))).toEqual([401, 200, 200]);
    await oauthServer.post('/sign-in/revoke', { client_id: oauthClient.id, token: tokenSets[1].refresh_token });
    expect(await Promise.all(tokenSets.map(oauthServer.getStatus))).toEqual([401, 401, 200]);

    const [code, page] = [await oauthClient.approve(), await oauthClient.requestAuthorization()];
    const { password } = await oauthServer.runCommand('password');
    expect(await oauthServer.getStatus(tokenSets[2])).toBe(401);
    expect(await oauthClient.redeem(code)).toMatchObject(INVALID_GRANT);
    expect((await oauthClient.visit(page.path, { password: oauthServer.password, access: 'read' })).status).toBe(403);
    oauthServer.password = password;
    expect(await oauthServer.getStatus(await oauthClient.signIn())).toBe(200);
  },
);

slowTest('rejects a request whose body is still being received at sign-out', async () => {
  const oauthServer = await startWithPassword();
  const { access_token } = await new OAuthClient(oauthServer).signIn();
  const headers = {
    authorization: `Bearer ${access_token}`,
    'content-type': 'application/json',
    expect: '100-continue',
  };
  const pendingRequest = http.request(oauthServer.server.url, { method: 'POST', headers, agent: false });
  await once(pendingRequest, 'continue');
  await oauthServer.runCommand('password');
  const [response] = await once(pendingRequest.end(JSON.stringify(buildRpcMessage('tools/list'))), 'response');
  expect(response.resume().statusCode).toBe(401);
});

slowTest('the issuer is loaded only with MCP_AUTH=password', async () => {
  const oauthServer = await startWithPassword({ NODE_DEBUG: 'esm,module' });
  const isProviderLoaded = () => oauthServer.server.output.stderr.includes('node_modules/oidc-provider');
  expect(isProviderLoaded()).toBe(true);
  await oauthServer.restart({ MCP_AUTH: 'proxy' });
  expect([await oauthServer.server.status(), isProviderLoaded()]).toEqual([200, false]);
});

slowTest('the store has owner-only permissions, and neither it nor the log contains a secret', async () => {
  const oauthServer = await startWithPassword();
  // The command must create the store, so that the file modes are not those of the test's copy.
  fs.rmSync(`${oauthServer.directories.state}/sign-in`, { recursive: true });
  oauthServer.password = (await oauthServer.runCommand('password')).password;
  const oauthClient = new OAuthClient(oauthServer);
  const { client_secret } = await oauthClient.register({ token_endpoint_auth_method: 'client_secret_post' });
  const code = await oauthClient.approve();
  await oauthServer.restart();
  const nextCode = await oauthClient.approve();
  const storedHash = oauthServer.readStore().clients[0].secretHash;
  expect(await oauthClient.redeem(nextCode, { client_secret: storedHash })).toMatchObject({ error: 'invalid_client' });
  const tokens = await oauthClient.redeem(nextCode, { client_secret });
  expect(await oauthServer.getStatus(tokens)).toBe(200);
  await oauthServer.send(`/${oauthServer.password}/${tokens.access_token}?token=${tokens.refresh_token}`);
  await oauthServer.server.printed('stderr', /with 404/);
  const storedAndLoggedText =
    Object.values(readFiles(oauthServer.directories.state)).join() + Object.values(oauthServer.server.output).join();
  for (const secret of [
    oauthServer.password,
    oauthServer.password.replaceAll('-', ''),
    client_secret,
    code,
    nextCode,
    tokens.access_token,
    tokens.refresh_token,
  ])
    expect(storedAndLoggedText).not.toContain(secret.slice(0, 20));
  const modes = [oauthServer.storeFile, `${oauthServer.directories.state}/sign-in`].map(
    (file) => fs.statSync(file).mode & 0o777,
  );
  expect(modes).toEqual([0o600, 0o700]);
});

slowTest('a store of a newer version is not modified, and a missing store denies all access', async () => {
  const oauthServer = await startWithPassword();
  const tokens = await new OAuthClient(oauthServer).signIn();
  fs.writeFileSync(oauthServer.storeFile, '{"version":2}');
  expect(await runCli(oauthServer.directories, ['password'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('newer'),
  });
  expect(oauthServer.readStore()).toEqual({ version: 2 });
  fs.rmSync(oauthServer.storeFile);
  expect(await oauthServer.getStatus(tokens)).toBe(401);
  const claude = new OAuthClient(oauthServer, 'https://claude.ai/oauth/mcp-oauth-client-metadata');
  expect(
    (await claude.visit((await claude.requestAuthorization()).path, { password: '', access: 'write' })).status,
  ).toBe(503);
});

test('opens a version 1 store, whose password, client and tokens work', async () => {
  const oauthServer = await startWithPassword();
  fs.copyFileSync(`${PROJECT}test/fixtures/sign-in-1.json`, oauthServer.storeFile);
  oauthServer.advanceClock(oauthServer.readStore().connections[0].created + 60 - Math.floor(Date.now() / 1000));
  const oauthClient = new OAuthClient(oauthServer, 'fixture-client');
  const secret = { client_secret: 'fixture-secret' };
  expect(await oauthServer.getStatus({ access_token: 'fixture-access' })).toBe(200);
  expect(await oauthServer.getStatus(await oauthClient.refresh({ refresh_token: 'fixture-refresh' }, secret))).toBe(
    200,
  );
  oauthServer.password = 'aaaa-bbbb-cccc-dddd-eeee-ffff';
  expect(await oauthServer.getStatus(await oauthClient.redeem(await oauthClient.approve(), secret))).toBe(200);
  oauthServer.advanceClock(120);
  expect(await oauthClient.refresh({ refresh_token: 'fixture-used' }, secret)).toMatchObject(INVALID_GRANT);
  expect(await oauthServer.getStatus({ access_token: 'fixture-access' })).toBe(401);
});

test('a connection keeps only its newest tokens', () => {
  const connection = { tokens: [] };
  for (let count = 0; count < 600; count++)
    for (const kind of ['access', 'refresh']) addToken(connection, { kind, hash: count, expires: Infinity });
  const findOldestHash = (expectedKind) => connection.tokens.find(({ kind }) => kind === expectedKind).hash;
  expect([connection.tokens.length, findOldestHash('access'), findOldestHash('refresh')]).toEqual([600, 500, 100]);
});
