// `vaultwright doctor URL`: runs the steps that a connector takes, and stops at the first failure.
import type { Settings } from '../../config.ts';
import { createInvalidArgumentError, quote, getSystemErrorCode } from '../../core/errors.ts';
import { isMapping, parseJson } from '../../core/json.ts';
import { isLoopback, isSecureUrl, parseUrl } from '../../core/urls.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import { discoverIssuer, fetchJsonObject, FETCH_TIMEOUT_MS, IssuerError } from '../../server/http/issuer.ts';
import { METADATA_PATH, getNodeVersionWarning, getPortWarning } from '../../server/http/security-status.ts';
import { VERSION } from '../../server/package.ts';
import type { Report } from './report.ts';

class StepFailure extends Error {}

interface RpcResponse {
  status: number;
  headers: Headers;
  body: Properties;
}

const PROTOCOL_VERSION = '2025-11-25';
const CLIENT_INFO = { name: 'vaultwright-doctor', version: VERSION };

async function postRequest(url: URL, method: string, params: object, token?: string): Promise<RpcResponse> {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': PROTOCOL_VERSION,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
      redirect: 'manual',
      signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
    });
    const text = await response.text();
    const body = parseJson(/^data: (\{.*)$/m.exec(text)?.[1] ?? text);
    return { status: response.status, headers: response.headers, body: isMapping(body) ? body : {} };
  } catch (error) {
    throw new StepFailure(
      `Connect: ${url.origin} cannot be reached (${getSystemErrorCode((error as Error).cause) ?? 'no response'}). Check its name, its certificate, and that the server and the proxy run.`,
    );
  }
}

function createHandshakeFailure({ origin }: URL, { status, body }: RpcResponse): StepFailure {
  const messageText =
    isMapping(body.error) && typeof body.error.message === 'string' ? ` It says: ${quote(body.error.message)}.` : '';
  let hint = 'Check that the URL ends with MCP_PATH, and that the proxy passes it on.';
  if (status >= 300 && status < 400)
    hint = 'Connectors cannot follow a redirect to a login page: they need a 401 that names OAuth metadata.';
  else if (status >= 500) hint = 'Check that the server runs on the port to which the proxy sends.';
  else if (status === 403)
    hint = `To serve this URL behind a password, run vaultwright connect ${origin} and restart the server. If that is done, check the rules of the proxy.`;
  return new StepFailure(`Handshake: the response was HTTP ${status}, not MCP.${messageText} ${hint}`);
}

async function countTools(url: URL, token?: string): Promise<number | undefined> {
  const { result } = (await postRequest(url, 'tools/list', {}, token)).body;
  return isMapping(result) && Array.isArray(result.tools) ? result.tools.length : undefined;
}

async function checkIssuer(report: Report, issuer: string, isSameOrigin: boolean): Promise<void> {
  const routeHint = isSameOrigin ? ' Let /.well-known/* and /sign-in/* through the proxy.' : '';
  const metadata = await discoverIssuer(issuer).catch((error: unknown) => {
    if (!(error instanceof IssuerError)) throw error;
    throw new StepFailure(`Issuer metadata: ${quote(issuer)} ${error.message}.${routeHint}`);
  });
  const challenges = metadata.code_challenge_methods_supported;
  if (!isSecureUrl(metadata.authorization_endpoint) || !isSecureUrl(metadata.token_endpoint))
    throw new StepFailure('Issuer metadata: it names no https authorization and token endpoints.');
  if (!Array.isArray(challenges) || !challenges.includes('S256'))
    throw new StepFailure(
      'PKCE: the issuer does not list S256 under code_challenge_methods_supported. Turn PKCE on there.',
    );
  report.ok('Issuer metadata: found, with PKCE.');
  const keys = (await fetchJsonObject(metadata.jwks_uri))?.keys;
  if (!Array.isArray(keys) || keys.length === 0)
    throw new StepFailure(
      `Issuer keys: its jwks_uri gives no keys.${routeHint || ' Set it to sign access tokens as JWTs.'}`,
    );
  report.ok('Issuer keys: found.');
  if (metadata.registration_endpoint !== undefined || metadata.client_id_metadata_document_supported === true)
    report.ok('Registration: clients can register themselves. Signing in is the one step left, and needs a person.');
  else
    report.note(
      'Registration: the issuer lets no client register itself. Create one there, and give its id and secret to the connector.',
    );
}

async function checkOauth(report: Report, url: URL, metadataUrl: string | undefined): Promise<void> {
  const candidateUrls =
    metadataUrl === undefined ? [url.origin + METADATA_PATH + url.pathname, url.origin + METADATA_PATH] : [metadataUrl];
  let metadata: Properties | undefined;
  // Fetches only from the endpoint's origin, so that the endpoint cannot direct the request to another host.
  for (const candidateUrl of candidateUrls)
    if (parseUrl(candidateUrl)?.origin === url.origin) metadata ??= await fetchJsonObject(candidateUrl);
  if (metadata === undefined)
    throw new StepFailure(
      `Resource metadata: none is published at this origin, so Claude web and ChatGPT cannot sign in. Run vaultwright connect ${url.origin}, or set MCP_OAUTH_ISSUER, and let ${METADATA_PATH} through the proxy.`,
    );
  const { resource, authorization_servers: issuers } = metadata;
  const stripTrailingSlash = (rawUrl: string): string => rawUrl.replace(/\/$/, '');
  if (
    typeof resource !== 'string' ||
    ![url.href, url.origin].map(stripTrailingSlash).includes(stripTrailingSlash(resource))
  )
    throw new StepFailure(
      'Resource metadata: it describes a different URL. Make MCP_PUBLIC_URL and MCP_PATH match the URL.',
    );
  const issuer: unknown = Array.isArray(issuers) ? issuers[0] : undefined;
  if (!isSecureUrl(issuer))
    throw new StepFailure('Resource metadata: it names no https authorization server. Check MCP_OAUTH_ISSUER.');
  report.ok(`Resource metadata: the issuer is ${quote(issuer)}.`);
  await checkIssuer(report, issuer, issuer === url.origin);
}

async function runConnectorSteps(
  report: Report,
  url: URL,
  { token, publicUrl, port }: Settings['http'],
): Promise<void> {
  const isPublic = !isLoopback(url.hostname) || url.origin === publicUrl;
  const handshake = await postRequest(url, 'initialize', {
    protocolVersion: PROTOCOL_VERSION,
    capabilities: {},
    clientInfo: CLIENT_INFO,
  });
  report.ok(`Connect: ${url.origin} responds.`);
  const unauthenticatedToolCount = await countTools(url);
  // A proxy on this machine can expose the vault, although its URL is a loopback one.
  if (unauthenticatedToolCount !== undefined && (isPublic || handshake.headers.has('via')))
    throw new StepFailure(
      `ANYONE CAN USE THIS VAULT: ${url.href} lists its ${unauthenticatedToolCount} tools without authentication. Stop the server now, then run vaultwright connect ${url.origin}, set MCP_OAUTH_ISSUER or MCP_TOKEN, or make the proxy authenticate.`,
    );
  if (unauthenticatedToolCount !== undefined)
    return report.ok(
      `Tools: ${unauthenticatedToolCount} are listed, without authentication. That is safe on loopback only.`,
    );
  if (handshake.status !== 401) throw createHandshakeFailure(url, handshake);
  if (!isSecureUrl(url.href))
    throw new StepFailure('HTTPS: this URL is plain HTTP, which would expose tokens. Serve it over https.');
  report.ok('Authentication: a request without a token is rejected.');
  const metadataUrl = /resource_metadata="([^"]+)"/.exec(handshake.headers.get('www-authenticate') ?? '')?.[1];
  // MCP_TOKEN is sent only to a loopback host or to MCP_PUBLIC_URL.
  if (token !== undefined && (url.origin === publicUrl || isLoopback(url.hostname))) {
    const toolCount = await countTools(url, token);
    if (toolCount === undefined)
      throw new StepFailure(
        `Token: MCP_TOKEN is rejected. Check that the server on port ${port} has the same one, and that the proxy passes Authorization on.`,
      );
    report.ok(`Token: MCP_TOKEN is accepted, and ${toolCount} tools are listed.`);
    if (metadataUrl === undefined)
      return report.note(
        'No OAuth metadata is named, so only clients that can send a fixed token can connect. ChatGPT cannot.',
      );
  }
  await checkOauth(report, url, metadataUrl);
}

export async function checkRemote(report: Report, rawUrl: string, settings: Settings): Promise<void> {
  const url = parseUrl(rawUrl);
  if (url === undefined || !/^https?:$/.test(url.protocol) || url.username !== '')
    throw createInvalidArgumentError('doctor takes the URL of an endpoint, such as https://notes.example/mcp.');
  if (url.pathname === '/') url.pathname = settings.http.path;
  // Any other URL may be served by a different Node version on another machine.
  const isPublicUrl = url.origin === settings.http.publicUrl;
  for (const warning of [getPortWarning(url), isPublicUrl && getNodeVersionWarning(settings.http)])
    if (warning) report.note(warning);
  try {
    await runConnectorSteps(report, url, settings.http);
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    report.fail(error.message);
  }
}
