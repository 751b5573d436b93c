import { expect, test } from 'vitest';
import { parseSettings } from '../../../lib/config.ts';
import { canFetchDocument } from '../../../lib/server/oauth/client-rules.ts';
import { startHttpServer } from '../../support/processes.js';
import { slowTest } from '../../support/size.js';
import { OAuthClient, CALLBACK, PUBLIC_URL, startWithPassword } from './support.js';

const getStatusAndHeading = ({ status, text }) => `${status} ${/<h1>(.*)<\/h1>/.exec(text)[1]}`;

slowTest('the consent page escapes the client name, shows the host and vault, and cannot be framed', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  await oauthClient.register({ client_name: `<b>"Pruner"</b>\u202e\n\u001b${'x'.repeat(500)}` });
  const { text, headers } = await oauthClient.requestAuthorization();
  expect(text).toMatch(/<bdi>&#60;b&#62;&#34;Pruner&#34;&#60;\/b&#62; x+…<\/bdi>.*Unverified/);
  expect(text).toMatch(/<dd>claude\.ai<\/dd>[^]*<bdi>Notes<\/bdi>/);
  expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
});

test('every authorization code requires the password, which ignores case and spacing', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  expect(oauthServer.password).toMatch(/^(?:[a-z]{4}-){5}[a-z]{4}$/);
  const typedPassword = ` ${oauthServer.password.toUpperCase().replaceAll('-', ' ')}\n`;
  expect(
    (
      await oauthClient.visit((await oauthClient.requestAuthorization()).path, {
        password: typedPassword,
        access: 'read',
      })
    ).redirectUrl.search,
  ).toContain('code=');
  expect((await oauthClient.requestAuthorization({ prompt: 'none' })).redirectUrl.search).toContain(
    'error=login_required',
  );
  expect(
    (await oauthClient.requestAuthorization({ code_challenge: '', code_challenge_method: '' })).redirectUrl.search,
  ).toContain('error=invalid_request');
  const consentPage = await oauthClient.visit(
    (await oauthClient.requestAuthorization()).path.replace('consent', 'authorize'),
  );
  expect(getStatusAndHeading(consentPage)).toBe('200 Let this app use your notes?');
  const forms = [
    { access: 'write' },
    { password: oauthServer.password },
    { password: oauthServer.password, access: 'all' },
    { password: 'x'.repeat(5000) },
  ];
  const statuses = [];
  for (const form of forms) statuses.push((await oauthClient.visit(consentPage.path, form)).status);
  expect(statuses).toEqual([403, 400, 400, 403]);
  expect((await oauthServer.post(consentPage.path, {}, { origin: 'https://other.example' })).status).toBe(403);
  expect(oauthServer.readStore().connections).toHaveLength(1);
});

slowTest(
  'a wrong password, a denial, a second submission and an expired page each show their own message',
  async () => {
    const oauthServer = await startWithPassword();
    const oauthClient = new OAuthClient(oauthServer);
    const validForm = { password: oauthServer.password, access: 'write' };
    const { path } = await oauthClient.requestAuthorization();
    const wrongPasswordPage = await oauthClient.visit(path, { password: 'hunter-two', access: 'read' });
    expect(wrongPasswordPage.text).toMatch(/value="read" checked[^]*role="alert">That password is wrong/);
    expect(wrongPasswordPage.text + oauthServer.server.output.stderr).not.toContain('hunter');
    expect(getStatusAndHeading(await new OAuthClient(oauthServer).visit(path, validForm))).toBe(
      '400 This page has expired',
    );
    const { searchParams } = (await oauthClient.visit(path, validForm)).redirectUrl;
    expect(searchParams.get('iss')).toBe(PUBLIC_URL);
    expect((await oauthClient.visit(path)).text).toContain('has not finished connecting');
    await oauthClient.redeem(searchParams.get('code'));
    expect((await oauthClient.visit(path.replace('consent', 'authorize'))).text).toContain('The app is connected');
    expect(getStatusAndHeading(await oauthClient.visit(path, validForm))).toBe('200 You allowed access');

    const second = await oauthClient.requestAuthorization();
    expect((await oauthClient.visit(second.path, { ...validForm, refuse: 'yes' })).redirectUrl.search).toContain(
      'error=access_denied',
    );
    expect(getStatusAndHeading(await oauthClient.visit(second.path, validForm))).toBe('200 You refused access');

    const third = await oauthClient.requestAuthorization();
    oauthServer.advanceClock(15 * 60 + 1);
    expect(getStatusAndHeading(await oauthClient.visit(third.path, validForm))).toBe('400 This page has expired');
    expect(getStatusAndHeading(await oauthClient.visit(second.path.replace('consent', 'authorize')))).toBe(
      '400 This page has expired',
    );
    expect(getStatusAndHeading(await oauthClient.visit('/sign-in/consent/%zz'))).toBe('400 This page has expired');
    expect(getStatusAndHeading(await oauthClient.requestAuthorization({ redirect_uri: `${CALLBACK}/other` }))).toBe(
      '400 This app cannot sign in',
    );
    expect(getStatusAndHeading(await oauthClient.requestAuthorization({ state: 's'.repeat(7000) }))).toBe(
      '414 This app cannot sign in',
    );
    expect(oauthServer.readStore().connections).toHaveLength(1);
  },
);

slowTest('a double click creates one connection, and the second response completes it', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  const { path } = await oauthClient.requestAuthorization();
  const submitForm = () =>
    oauthServer.post(
      path,
      { password: oauthServer.password, access: 'read' },
      { cookie: oauthClient.getCookieHeader() },
    );
  const [, second] = await Promise.all([submitForm(), submitForm()]);
  const { redirectUrl } = await oauthClient.visit(second.headers.location);
  expect(await oauthServer.getStatus(await oauthClient.redeem(redirectUrl.searchParams.get('code')))).toBe(200);
  expect(oauthServer.readStore().connections).toHaveLength(1);
});

slowTest('only the same browser can repeat an authorization response, and not after a sign-out', async () => {
  const oauthServer = await startWithPassword();
  const oauthClient = new OAuthClient(oauthServer);
  const { path } = await oauthClient.requestAuthorization();
  const resumePath = path.replace('consent', 'authorize');
  await oauthClient.visit(path, { password: oauthServer.password, access: 'read' });
  expect((await oauthClient.visit(resumePath)).redirectUrl.search).toContain('code=');
  expect(getStatusAndHeading(await new OAuthClient(oauthServer).visit(resumePath))).toBe('400 This page has expired');
  await oauthServer.runCommand('password');
  expect(getStatusAndHeading(await oauthClient.visit(resumePath))).toBe('200 This access has ended');
});

slowTest('a read-only server offers and grants only read access', async () => {
  const oauthServer = await startWithPassword({ VAULT_READ_ONLY: 'true' });
  const oauthClient = new OAuthClient(oauthServer);
  expect((await oauthClient.requestAuthorization()).text).not.toContain('value="write"');
  await oauthClient.signIn('write');
  expect((await oauthServer.runCommand('connections')).items).toMatchObject([{ access: 'read' }]);
});

slowTest(
  'metadata URLs come from the settings, unused routes are disabled, and only allowed origins get CORS headers',
  async () => {
    const oauthServer = await startWithPassword({ MCP_ALLOWED_ORIGINS: 'https://app.example' });
    const fetchMetadata = (headers) =>
      oauthServer.send('/.well-known/oauth-authorization-server', { method: 'GET', headers });
    const forged = await fetchMetadata({
      host: 'other.example',
      'x-forwarded-host': 'other.example',
      'x-forwarded-proto': 'http',
      origin: 'https://other.example',
    });
    expect(JSON.parse(forged.text)).toMatchObject({
      issuer: PUBLIC_URL,
      token_endpoint: `${PUBLIC_URL}/sign-in/token`,
      client_id_metadata_document_supported: true,
      grant_types_supported: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_methods_supported: ['none', 'client_secret_basic', 'client_secret_post'],
    });
    const responses = [forged, await fetchMetadata({ origin: 'https://app.example' })];
    for (const origin of ['https://claude.ai', 'https://app.example'])
      responses.push(await oauthServer.post('/sign-in/token', {}, { origin }));
    expect(responses.map(({ headers }) => headers['access-control-allow-origin'])).toEqual([
      undefined,
      'https://app.example',
      undefined,
      'https://app.example',
    ]);
    expect((await oauthServer.post('/session/end/confirm', {})).status).toBe(404);
    expect(oauthServer.server.output.stdout).toBe('');
  },
);

slowTest(
  'registration stores only allowed redirect URIs, and drops metadata that is unused or would be fetched',
  async () => {
    const oauthServer = await startWithPassword({ MCP_ALLOWED_REDIRECTS: 'App.example' });
    const getRegistrationStatus = async (...redirect_uris) =>
      (await new OAuthClient(oauthServer).register({ redirect_uris })).status;
    for (const url of ['https://app.example/back', 'https://claude.com/back', 'http://[::1]:8000/back'])
      expect(await getRegistrationStatus(url)).toBe(201);
    const disallowedUrls = [
      'https://claude.ai.other.example/',
      'https://claude.ai@other.example/',
      'https://me@claude.ai/',
      'https://sub.app.example/',
      'http://claude.ai/',
      'app://back',
      7,
      `${CALLBACK}#part`,
      `${CALLBACK}?${'x'.repeat(500)}`,
    ];
    for (const url of disallowedUrls) expect(await getRegistrationStatus(url)).toBe(400);
    expect(await getRegistrationStatus()).toBe(400);
    const mixed = new OAuthClient(oauthServer);
    expect((await mixed.register({ redirect_uris: [...disallowedUrls, CALLBACK] })).redirect_uris).toEqual([CALLBACK]);
    expect((await mixed.requestAuthorization({ redirect_uri: 'https://sub.app.example/' })).text).toContain(
      'MCP_ALLOWED_REDIRECTS',
    );
    expect(
      (await mixed.register({ redirect_uris: Array.from({ length: 11 }, (_, index) => CALLBACK + index) }))
        .redirect_uris,
    ).toHaveLength(10);
    await oauthServer.server.printed('stderr', /with 400: .*"sub\.app\.example".*MCP_ALLOWED_REDIRECTS/);

    const documentServer = await startHttpServer();
    let connectionCount = 0;
    documentServer.server.on('connection', () => connectionCount++);
    const url = `https://127.0.0.1:${documentServer.port}/client.json`;
    const oauthClient = new OAuthClient(oauthServer, undefined, 'http://127.0.0.1:5000/back');
    const registration = await oauthClient.register({
      scope: 'odd',
      jwks_uri: url,
      sector_identifier_uri: url,
      logo_uri: url,
      client_id: 'mine',
    });
    expect(JSON.stringify(registration)).not.toMatch(/odd|client\.json|"mine"/);
    await oauthServer.restart();
    oauthClient.callback = 'http://127.0.0.1:6000/back';
    expect(await oauthServer.getStatus(await oauthClient.signIn())).toBe(200);
    expect(getStatusAndHeading(await new OAuthClient(oauthServer, url).requestAuthorization())).toBe(
      '400 This app cannot sign in',
    );
    expect(connectionCount).toBe(0);
  },
);

test('client metadata is fetched only from allowed redirect hosts, and from loopback only if configured', () => {
  const isFetchAllowed = (url, variables) =>
    canFetchDocument(url, parseSettings([], [{ MCP_PUBLIC_URL: PUBLIC_URL, ...variables }]).http);
  const urls = [
    'https://chatgpt.com/a',
    'https://chatgpt.com:8443/a',
    'https://app.example/a',
    'https://localhost:8443/a',
  ];
  expect(urls.map((url) => isFetchAllowed(url))).toEqual([true, false, false, false]);
  expect(urls.map((url) => isFetchAllowed(url, { MCP_ALLOWED_REDIRECTS: 'app.example,localhost' }))).toEqual([
    true,
    false,
    true,
    true,
  ]);
});
