import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import {
  findFreePort,
  startHttpServer,
  buildRpcMessage,
  sendRequest,
  serveHttp,
  runCli,
} from '../support/processes.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVaultDirectories } from '../support/vault.js';

const buildBearerHeader = (token) => ({ authorization: `Bearer ${token}` });

/** Starts a mock issuer that publishes only its metadata and a key, and a server that trusts it. */
async function startWithIssuer(metadata = {}) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keys = [await exportJWK(publicKey)];
  const issuer = await startHttpServer(({ url }, response) => {
    const endpoints = {
      jwks_uri: `${issuer.origin}/keys`,
      authorization_endpoint: issuer.origin,
      token_endpoint: issuer.origin,
    };
    const issuerMetadata = {
      issuer: issuer.origin,
      ...endpoints,
      code_challenge_methods_supported: ['S256'],
      ...metadata,
    };
    response.end(JSON.stringify(url === '/keys' ? { keys } : issuerMetadata));
  });
  const port = String(await findFreePort());
  const directories = makeVaultDirectories({});
  const server = await serveHttp(directories, {
    MCP_PORT: port,
    MCP_PUBLIC_URL: `http://127.0.0.1:${port}`,
    MCP_OAUTH_ISSUER: issuer.origin,
    MCP_OAUTH_SUBJECTS: 'owner, partner',
  });
  const claims = { iss: issuer.origin, aud: server.url, sub: 'owner', exp: Math.floor(Date.now() / 1000) + 600 };
  const signToken = (overrides, key = privateKey, header = {}) =>
    new SignJWT({ ...claims, ...overrides }).setProtectedHeader({ alg: 'ES256', ...header }).sign(key);
  return { issuer, server, directories, claims, sign: signToken };
}

test('MCP_TOKEN protects the endpoint but not /health, and is never logged', async () => {
  const server = await serveHttp(makeVaultDirectories({}), { MCP_TOKEN: 'open-sesame' });
  expect(
    await Promise.all([{}, buildBearerHeader('open'), buildBearerHeader('open-sesame')].map(server.status)),
  ).toEqual([401, 401, 200]);
  expect((await sendRequest(new URL('/health', server.url), { method: 'GET' })).status).toBe(200);
  expect(server.output.stderr).not.toContain('sesame');
});

slowTest('a 401 links to the resource metadata, which lists the issuer', async () => {
  const { server, issuer } = await startWithIssuer();
  const { status, headers } = await sendRequest(server.url, { body: buildRpcMessage('tools/list') });
  const [, metadataUrl] = /^Bearer resource_metadata="(.+)"$/.exec(headers['www-authenticate']);
  expect(status).toBe(401);
  expect(await (await fetch(metadataUrl)).json()).toMatchObject({
    resource: server.url,
    authorization_servers: [issuer.origin],
  });
});

slowTest('accepts only an unexpired token with the configured issuer, audience and subject', async () => {
  const { server, claims, sign: signToken } = await startWithIssuer();
  const invalidTokens = [
    await signToken({ exp: 1000 }),
    await signToken({ exp: undefined }),
    await signToken({ aud: 'https://other.example/mcp' }),
    await signToken({ iss: 'https://other.example' }),
    await signToken({}, (await generateKeyPair('ES256')).privateKey),
    await signToken({}, new Uint8Array(32), { alg: 'HS256' }),
    await signToken({}, undefined, { typ: 'logout+jwt' }),
    await signToken({ cnf: { jkt: 'key' } }),
    new UnsecuredJWT(claims).encode(),
    'nonsense',
  ];
  for (const token of invalidTokens) expect(await server.status(buildBearerHeader(token))).toBe(401);
  const unlisted = await sendRequest(server.url, { headers: buildBearerHeader(await signToken({ sub: 'stranger' })) });
  expect(unlisted).toMatchObject({ status: 403, text: expect.stringContaining('stranger') });
  for (const typ of ['at+jwt', 'application/at+jwt', 'JWT'])
    expect(await server.status(buildBearerHeader(await signToken({}, undefined, { typ })))).toBe(200);
  expect(await server.status(buildBearerHeader(await signToken({ sub: 'partner' })))).toBe(200);
});

slowTest('responds with 503 while the issuer is unreachable', async () => {
  const { server, issuer, sign: signToken } = await startWithIssuer();
  await issuer.close();
  expect(await server.status(buildBearerHeader(await signToken({})))).toBe(503);
});

test.each(
  limitCases([
    [{}, 0, /note +Port: .*443[^]*ok +Issuer keys/],
    [{ code_challenge_methods_supported: [] }, 1, /FAIL +PKCE[^\n]*\n$/],
    [{ issuer: 'https://other.example' }, 1, /FAIL +Issuer metadata[^\n]*\n$/],
  ]),
)('doctor URL runs the connection checks and stops at the first failure (%j)', async (metadata, code, output) => {
  const { server, directories } = await startWithIssuer(metadata);
  expect(await runCli(directories, ['doctor', server.url])).toMatchObject({
    code,
    stdout: expect.stringMatching(output),
  });
});

slowTest('doctor URL fails if the public URL lists tools without authentication', async () => {
  const directories = makeVaultDirectories({});
  const { url } = await serveHttp(directories);
  expect((await runCli(directories, ['doctor', url])).code).toBe(0);
  expect(await runCli(directories, ['doctor', url], { MCP_PUBLIC_URL: new URL(url).origin })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('ANYONE CAN USE THIS VAULT'),
  });
});
