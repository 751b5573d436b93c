// OAuth sign-in with each built-in client, under load and concurrency, and with a corrupt store.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PasswordThrottle } from '../../../lib/server/oauth/password.ts';
import { BoundedMap } from '../../../lib/server/oauth/limits.ts';
import { runCli } from '../../support/processes.js';
import { limitCases, slowTest } from '../../support/size.js';
import { OAuthClient, CALLBACK, startWithPassword } from './support.js';

test.each(
  limitCases([
    ['https://claude.ai/oauth/mcp-oauth-client-metadata', CALLBACK, 'Claude'],
    ['https://claude.ai/oauth/claude-code-client-metadata', 'http://localhost:49152/callback', 'Claude Code'],
    ['https://chatgpt.com/oauth/client.json', 'https://chatgpt.com/connector_platform_oauth_redirect', 'ChatGPT'],
    ['https://chatgpt.com/oauth/codex/client.json', 'http://127.0.0.1:42577/callback', 'Codex'],
    ['https://vscode.dev/oauth/client-metadata.json', 'http://127.0.0.1:33418/', 'VS Code'],
  ]),
)('%s is built in', async (id, callback, client) => {
  const oauthServer = await startWithPassword();
  expect(await oauthServer.getStatus(await new OAuthClient(oauthServer, id, callback).signIn())).toBe(200);
  expect((await oauthServer.runCommand('connections')).items).toMatchObject([{ client }]);
});

slowTest(
  'password attempts share one bounded queue regardless of IP address, and do not block a token refresh',
  async () => {
    const attempts = new PasswordThrottle();
    const results = [];
    const pendingChecks = [false, ...Array(10).fill(true)].map(async (isCorrect) =>
      results.push(await attempts.checkAttempt(() => isCorrect)),
    );
    await Promise.all(pendingChecks);
    expect(results).toEqual(['busy', 'wrong', ...Array(9).fill('right')]);

    const oauthServer = await startWithPassword();
    const [oauthClient, otherClient] = [new OAuthClient(oauthServer), new OAuthClient(oauthServer)];
    const tokens = await oauthClient.signIn();
    const { path } = await otherClient.requestAuthorization();
    const cookie = otherClient.getCookieHeader();
    for (let count = 0; count < 20; count++)
      oauthServer
        .post(path, { password: 'no', access: 'read' }, { cookie, 'x-forwarded-for': `192.0.2.${count}` })
        .catch(() => undefined);
    await oauthServer.server.printed('stderr', /with 429: Too many passwords/);
    expect(await oauthServer.getStatus(await oauthClient.refresh(tokens))).toBe(200);
  },
);

slowTest('mass registration is bounded in the store and in memory, and evicts no approved client', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  await oauthClient.signIn();
  await oauthServer.runCommand('disconnect', oauthServer.readStore().connections[0].id);
  for (let round = 0; round < 3; round++) {
    await oauthServer.restart();
    await Promise.all(Array.from({ length: 40 }, () => new OAuthClient(oauthServer).register()));
  }
  expect(oauthServer.readStore().clients).toHaveLength(51);
  expect(await oauthServer.getStatus(await new OAuthClient(oauthServer).signIn())).toBe(200);
  expect(await oauthServer.getStatus(await oauthClient.signIn())).toBe(200);
  const recent = new BoundedMap(2);
  for (const key of ['a', 'b', 'a', 'c']) recent.set(key, key);
  expect(['a', 'b', 'c'].map((key) => recent.get(key))).toEqual(['a', undefined, 'c']);
});

slowTest('a concurrent write by the server does not revert a disconnect from the command line', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  const [revokedTokens, retainedTokens] = [await oauthClient.signIn(), await oauthClient.signIn()];
  let isDone = false;
  const disconnectPromise = oauthServer
    .runCommand('disconnect', oauthServer.readStore().connections[0].id)
    .finally(() => (isDone = true));
  let currentTokens = retainedTokens;
  while (!isDone)
    [, currentTokens] = await Promise.all([oauthClient.refresh(revokedTokens), oauthClient.refresh(currentTokens)]);
  await disconnectPromise;
  expect([
    await oauthServer.getStatus(revokedTokens),
    await oauthServer.getStatus(currentTokens),
    oauthServer.readStore().connections.length,
  ]).toEqual([401, 200, 1]);
});

slowTest.each([
  ['truncated', (text) => text.slice(0, -20)],
  ['empty', () => ''],
  ['invalid against its schema', (text) => text.replace('"access":"read"', '"access":"all"')],
])('a store that is %s denies all access, and a new password resets it', async (_name, corruptStore) => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  const tokens = await oauthClient.signIn('read');
  const page = await oauthClient.requestAuthorization();
  fs.writeFileSync(oauthServer.storeFile, corruptStore(fs.readFileSync(oauthServer.storeFile, 'utf8')));
  const responses = [
    await oauthServer.sendRpc(tokens, 'tools/list'),
    await oauthClient.visit(page.path, { password: oauthServer.password, access: 'read' }),
    await oauthClient.requestAuthorization(),
  ];
  expect(responses.map(({ status }) => status)).toEqual([503, 503, 500]);
  expect(JSON.stringify([responses, await oauthClient.refresh(tokens)])).not.toMatch(/store\.json|access_token/);
  await oauthServer.server.printed('stderr', /corrupt.*vaultwright password/);
  for (const args of [['--port', '0'], ['connections'], ['doctor']]) {
    const { code, stdout, stderr } = await runCli(oauthServer.directories, args);
    expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/corrupt.*vaultwright password/)]);
  }
  oauthServer.password = (await oauthServer.runCommand('password')).password;
  expect([
    await oauthServer.getStatus(tokens),
    await oauthServer.getStatus(await new OAuthClient(oauthServer).signIn()),
  ]).toEqual([401, 200]);
});
