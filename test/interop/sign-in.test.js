// End-to-end password sign-in: the official client and Chromium, through examples/Caddyfile, all on loopback.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findFreePort, startHttpServer, PROJECT, SERVER, startProcess } from '../support/processes.js';
import { makeVaultDirectories } from '../support/vault.js';
import { launchChromium } from './browser.js';
import { makeAuthProvider, startCaddy } from './connector.js';
import { installCondaNode } from './runtimes.js';

const DAY_SECONDS = 86_400;

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** Follows the steps of docs/remote.md. The server trusts the certificate that `serveDocument` uses. */
async function setUpDeployment(node) {
  const directories = makeVaultDirectories({ 'Oak.md': 'acorn\n' }, { VAULT_ROOT: '' });
  const [key, certificate, clock] = ['key.pem', 'certificate.pem', 'clock'].map(
    (name) => `${directories.scratch}/${name}`,
  );
  const opensslArgs = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...opensslArgs, '-keyout', key, '-out', certificate], { stdio: 'pipe' });
  const setClock = (seconds) => fs.writeFileSync(clock, String(seconds));
  setClock(0);
  const env = { ...directories.env, TMPDIR: directories.scratch, NODE_EXTRA_CA_CERTS: certificate, CLOCK_FILE: clock };
  const run = (...args) =>
    startProcess(node, ['--require', `${PROJECT}test/server/clock.cjs`, SERVER, ...args], {
      cwd: directories.scratch,
      env,
    });
  const command = async (...args) => JSON.parse((await run(...args, '--json').ended).stdout);

  const [origin, port] = [`http://127.0.0.1:${await findFreePort()}`, await findFreePort()];
  const { url, password } = await command('connect', origin, '--vault', directories.root, '--port', String(port));
  let server;
  async function restart() {
    server?.child.kill();
    await server?.ended;
    server = run('serve');
    await server.printed('stderr', /protected by sign-in/);
  }
  await restart();
  await startCaddy(directories, origin, port);
  const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(certificate) };
  return { directories, url: new URL(url), password, run, command, restart, setClock, tls };
}

/** Serves a client metadata document in the format that ChatGPT uses. */
async function serveDocument(tls, callbackUrl) {
  const host = { fetches: 0, isDown: false };
  const server = https.createServer(tls, (_request, response) => {
    host.fetches++;
    const methods = {
      token_endpoint_auth_method: 'private_key_jwt',
      token_endpoint_auth_methods_supported: ['none', 'private_key_jwt'],
    };
    const document = {
      client_id: host.address,
      client_name: 'Documented',
      redirect_uris: [callbackUrl],
      jwks_uri: host.address,
      ...methods,
    };
    response.end(host.isDown ? '<h1>Are you a robot?</h1>' : JSON.stringify(document));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  host.address = `https://127.0.0.1:${server.address().port}/client.json`;
  return host;
}

/** Starts the sign-in of a client configured only with `url`, and opens the consent page. */
async function beginSignIn({ url, tls }, { byDocument = false } = {}) {
  const callbackUrl = `${(await startHttpServer((_request, response) => response.end('Back in the app'))).origin}/callback`;
  const { kept, authProvider } = makeAuthProvider(callbackUrl, { client_name: 'Registered' });
  const document = byDocument ? await serveDocument(tls, callbackUrl) : undefined;
  authProvider.clientMetadataUrl = document?.address;
  const createTransport = () => new StreamableHTTPClientTransport(url, { authProvider });
  const transport = createTransport();
  await expect(new Client({ name: 'interop', version: '1' }).connect(transport)).rejects.toThrow(UnauthorizedError);

  const page = await browser.newPage({ javaScriptEnabled: false });
  onTestFinished(() => page.close());
  await page.goto(kept.authorization.href);
  async function answer() {
    await page.waitForURL(`${callbackUrl}?*`);
    return new URL(page.url()).searchParams;
  }
  async function finish() {
    await transport.finishAuth(await answer());
    const client = new Client({ name: 'interop', version: '1' });
    await client.connect(createTransport());
    onTestFinished(() => client.close());
    return client;
  }
  return { page, kept, document, answer, finish };
}

describe.each(['20.19', '24'])('Node %s', (version) => {
  let node;
  beforeAll(() => {
    node = installCondaNode(version);
  });

  test.each(['Registered', 'Documented'])(
    'a client that is %s signs in, stays connected after token expiry and a restart, and is signed out',
    async (name) => {
      const deployment = await setUpDeployment(node);
      const { page, kept, document, finish } = await beginSignIn(deployment, { byDocument: name === 'Documented' });
      expect(await page.locator('dl').innerText()).toMatch(new RegExp(`${name}[^]*127\\.0\\.0\\.1[^]*Notes`));
      await page.getByLabel('Read and edit').check();
      await page.getByLabel('password').fill('wrong');
      await page.keyboard.press('Enter');
      expect(await page.getByRole('alert').innerText()).toContain('wrong');
      await page.getByLabel('password').fill(deployment.password);
      await page.keyboard.press('Enter');
      const client = await finish();
      await client.callTool({
        name: 'obsidian_update_note',
        arguments: { path: 'Oak', mode: 'append', content: 'leaf' },
      });
      const readNote = async () =>
        (await client.callTool({ name: 'obsidian_read_note', arguments: { path: 'Oak' } })).content[0].text;
      const expectConcurrentReads = async () =>
        expect(await Promise.all([readNote(), readNote(), readNote(), readNote()])).toEqual(
          Array(4).fill(expect.stringContaining('leaf')),
        );

      const firstToken = kept.tokens.access_token;
      deployment.setClock(DAY_SECONDS + 1);
      await expectConcurrentReads();
      expect(kept.tokens.access_token).not.toBe(firstToken);

      if (document) document.isDown = true;
      await deployment.restart();
      expect(await readNote()).toContain('leaf');
      deployment.setClock(3 * DAY_SECONDS);
      await expectConcurrentReads();
      if (document) expect(document.fetches).toBeGreaterThan(1);

      const { items } = await deployment.command('connections');
      expect(items).toMatchObject([{ client: name, access: 'write' }]);
      await deployment.command('disconnect', items[0].id);
      await expect(readNote()).rejects.toThrow(UnauthorizedError);
    },
  );

  test('the consent page supports keyboard input and denial, and doctor accepts the setup', async () => {
    const deployment = await setUpDeployment(node);
    const readOnlySignIn = await beginSignIn(deployment);
    const consentUrl = readOnlySignIn.page.url();
    for (const key of ['Tab', 'ArrowDown', 'Tab']) await readOnlySignIn.page.keyboard.press(key);
    await readOnlySignIn.page.keyboard.type(`${deployment.password}\n`);
    const { tools } = await (await readOnlySignIn.finish()).listTools();
    expect(new Set(tools.map(({ annotations }) => annotations.readOnlyHint))).toEqual(new Set([true]));
    await readOnlySignIn.page.goto(consentUrl);
    expect(await readOnlySignIn.page.title()).toContain('You allowed access');

    const deniedSignIn = await beginSignIn(deployment);
    await deniedSignIn.page.getByRole('button', { name: 'Refuse' }).click();
    expect((await deniedSignIn.answer()).get('error')).toBe('access_denied');

    await deniedSignIn.page.goto(deployment.url.origin);
    expect(await deniedSignIn.page.locator('code').innerText()).toBe(deployment.url.href);
    expect(await deployment.run('doctor', deployment.url.href).ended).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('clients can register'),
    });
  });
});
