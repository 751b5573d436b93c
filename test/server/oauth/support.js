// A server with password authentication, and an OAuth client with its user's browser, connected as if through a tunnel.
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { buildRpcMessage, PROJECT, sendRequest, serveHttp, runCli } from '../../support/processes.js';
import { makeVaultDirectories } from '../../support/vault.js';

export const PUBLIC_URL = 'https://notes.example';
/** Used only in comparisons: no test follows a redirect away from its own server. */
export const CALLBACK = 'https://claude.ai/api/mcp/auth_callback';
export const DAY = 86_400;

let cachedCredentials;

/**
 * Runs `vaultwright password` for the first server. Later servers get a copy of its store, which saves a process each.
 */
async function installPassword(oauthServer) {
  if (cachedCredentials === undefined) {
    const { password } = await oauthServer.runCommand('password');
    cachedCredentials = { password, store: fs.readFileSync(oauthServer.storeFile) };
  } else {
    fs.mkdirSync(dirname(oauthServer.storeFile), { recursive: true, mode: 0o700 });
    fs.writeFileSync(oauthServer.storeFile, cachedCredentials.store, { mode: 0o600 });
  }
  return cachedCredentials.password;
}

export async function startWithPassword(settings = {}) {
  const directories = makeVaultDirectories(
    { 'Oak.md': 'acorn\n' },
    { MCP_AUTH: 'password', MCP_PUBLIC_URL: PUBLIC_URL, ...settings },
  );
  const clockFile = `${directories.scratch}/clock`;
  let clockOffsetSeconds = 0;
  const { MCP_PUBLIC_URL: origin = PUBLIC_URL, MCP_PORT = '0' } = settings;
  const oauthServer = {
    directories,
    origin,
    /** The URL of a proxy to send requests through. */
    proxy: undefined,
    storeFile: `${directories.state}/sign-in/store.json`,
    readStore: () => JSON.parse(fs.readFileSync(oauthServer.storeFile, 'utf8')),
    runCommand: async (...args) => JSON.parse((await runCli(directories, [...args, '--json'])).stdout),
    /** Advances the server's clock by `seconds`. */
    advanceClock(seconds) {
      clockOffsetSeconds += seconds;
      fs.writeFileSync(`${clockFile}.new`, String(clockOffsetSeconds));
      fs.renameSync(`${clockFile}.new`, clockFile);
    },
    async restart(extraSettings) {
      oauthServer.server?.child.kill('SIGKILL');
      await oauthServer.server?.ended;
      const clock = { NODE_OPTIONS: `--require "${PROJECT}test/server/clock.cjs"`, CLOCK_FILE: clockFile };
      oauthServer.server = await serveHttp(directories, { ...clock, MCP_PORT, ...extraSettings });
    },
    send: (path, { headers, ...options } = {}) =>
      sendRequest(new URL(path, oauthServer.proxy ?? oauthServer.server.url), {
        ...options,
        headers: { host: new URL(origin).host, ...headers },
      }),
    post: (path, fields, headers) =>
      oauthServer.send(path, {
        body: new URLSearchParams(fields).toString(),
        headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
      }),
    sendRpc: (tokens, method, params) =>
      oauthServer.send('/mcp', {
        headers: { authorization: `Bearer ${tokens.access_token}` },
        body: buildRpcMessage(method, params),
      }),
    getStatus: async (tokens) => (await oauthServer.sendRpc(tokens, 'tools/list')).status,
  };
  oauthServer.advanceClock(0);
  oauthServer.password = await installPassword(oauthServer);
  await oauthServer.restart();
  return oauthServer;
}

export class OAuthClient {
  cookies = new Map();
  verifier = randomBytes(32).toString('base64url');

  constructor(oauthServer, id, callback = CALLBACK) {
    Object.assign(this, { oauthServer, id, callback });
  }

  async register(metadata) {
    const body = {
      client_name: 'Pruner',
      redirect_uris: [this.callback],
      token_endpoint_auth_method: 'none',
      ...metadata,
    };
    const { status, text } = await this.oauthServer.send('/sign-in/register', { body });
    const registration = JSON.parse(text);
    this.id = registration.client_id;
    return { status, ...registration };
  }

  getCookieHeader() {
    return [...this.cookies].map((pair) => pair.join('=')).join('; ');
  }

  /**
   * Follows redirects. Returns the final page with its `path`, or `redirectUrl` if a redirect leaves the server's
   * origin.
   */
  async visit(path, form) {
    const headers = { accept: 'text/html', cookie: this.getCookieHeader() };
    const page = await (form
      ? this.oauthServer.post(path, form, headers)
      : this.oauthServer.send(path, { method: 'GET', headers }));
    for (const line of page.headers['set-cookie'] ?? []) this.cookies.set(.../^(.*?)=([^;]*)/.exec(line).slice(1));
    if (page.headers.location === undefined) return { ...page, path };
    const nextUrl = new URL(page.headers.location, this.oauthServer.origin);
    return nextUrl.origin === this.oauthServer.origin
      ? this.visit(nextUrl.pathname + nextUrl.search)
      : { redirectUrl: nextUrl };
  }

  async requestAuthorization(parameters) {
    return this.visit(await this.buildAuthorizationPath(parameters));
  }

  /** Returns the path of the authorization request. Registers the client first if it has no id. */
  async buildAuthorizationPath(parameters) {
    if (this.id === undefined) await this.register();
    const query = new URLSearchParams({
      response_type: 'code',
      client_id: this.id,
      redirect_uri: this.callback,
      code_challenge_method: 'S256',
      code_challenge: createHash('sha256').update(this.verifier).digest('base64url'),
      ...parameters,
    });
    return `/sign-in/authorize?${query.toString()}`;
  }

  async approve(access = 'write', parameters = {}) {
    const { redirectUrl } = await this.visit((await this.requestAuthorization(parameters)).path, {
      password: this.oauthServer.password,
      access,
    });
    return redirectUrl.searchParams.get('code');
  }

  async #requestToken(fields) {
    return JSON.parse((await this.oauthServer.post('/sign-in/token', { client_id: this.id, ...fields })).text);
  }

  redeem(code, fields) {
    return this.#requestToken({
      grant_type: 'authorization_code',
      code,
      code_verifier: this.verifier,
      redirect_uri: this.callback,
      ...fields,
    });
  }

  refresh(tokens, fields) {
    return this.#requestToken({ grant_type: 'refresh_token', refresh_token: tokens.refresh_token, ...fields });
  }

  async signIn(access, parameters) {
    return this.redeem(await this.approve(access, parameters));
  }
}
