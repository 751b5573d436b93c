// Configures oidc-provider as an issuer for a single account, with only the authorization code flow.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import type * as Oidc from 'oidc-provider';
import type { HttpSettings } from '../../config.ts';
import { isLoopback, parseUrl } from '../../core/urls.ts';
import { renderPage, type HtmlPage } from '../http/page.ts';
import { getResourceUrl } from '../http/security-status.ts';
import { createRateLimiter } from '../http/rate-limit.ts';
import { logRejection } from '../http/error-response.ts';
import { matchesHash } from '../http/secrets.ts';
import { createAdapterFactory } from './adapters.ts';
import { matchesResource, OWNER_ACCOUNT_ID, OAUTH_PATHS, SCOPE } from './endpoints.ts';
import {
  BUILT_IN_CLIENTS,
  hasMetadataDocument,
  canFetchDocument,
  getRedirectError,
  sanitizeMetadata,
} from './client-rules.ts';
import type { ClientRegistry } from './clients.ts';
import { LIFETIME_SECONDS, SIGN_IN_LIMITS } from './limits.ts';
import { formatProviderError, buildErrorPage, buildRejectedRequestPage, buildRedirectPage } from './pages.ts';
import type { SignInStore } from './store.ts';

type Library = typeof Oidc;
type DocumentOptions = NonNullable<Oidc.Configuration['features']>['clientIdMetadataDocument'];

const DISABLED = { enabled: false };

function buildLoginPolicy({ interactionPolicy }: Library): Oidc.interactionPolicy.Prompt[] {
  const policy = interactionPolicy.base();
  const check = new interactionPolicy.Check(
    'password',
    'the password is asked every time',
    'login_required',
    ({ oidc }) => oidc.result?.login === undefined,
  );
  policy.get('login')?.checks.add(check);
  return policy;
}

function setPageResponse(context: Pick<Oidc.KoaContextWithOIDC, 'set' | 'body'>, page: HtmlPage): void {
  const { headers, html } = renderPage(page);
  context.set(headers);
  context.body = html;
}

function buildDocumentOptions({ errors }: Library, settings: HttpSettings, clients: ClientRegistry): DocumentOptions {
  const tryAcquireFetch = createRateLimiter(20, 3000);
  return {
    enabled: true,
    ack: 'draft-03',
    allowFetch(_context, documentUrl) {
      if (!canFetchDocument(documentUrl, settings))
        throw new errors.InvalidClient(
          'the host of this client_id is not an allowed redirect host. If the owner trusts it with the notes, it can be added to MCP_ALLOWED_REDIRECTS',
        );
      if (!tryAcquireFetch())
        throw new errors.InvalidClient('too many client documents were requested. Try again in a minute');
      return true;
    },
    async allowClient(_context, client) {
      await clients.cacheDocument(client.metadata());
      return true;
    },
  };
}

/**
 * The library's dispatcher blocks private IP addresses. It is omitted only for a loopback host, which `allowFetch` has
 * accepted.
 */
function fetchDocument(input: string | URL | Request, options?: RequestInit): Promise<Response> {
  const { hostname } = new URL(input instanceof Request ? input.url : input);
  return fetch(input, isLoopback(hostname) ? { ...options, dispatcher: undefined } : options);
}

function buildConfiguration(
  library: Library,
  settings: HttpSettings,
  store: SignInStore,
  clients: ClientRegistry,
): Oidc.Configuration {
  const { errors } = library;
  const resource = getResourceUrl(settings);
  // The library's resource check compares URLs without normalizing them.
  function checkResource(requestedResource: unknown): void {
    if (requestedResource && !matchesResource([requestedResource].flat().map(String).join(' '), resource))
      throw new errors.InvalidTarget(`the only resource here is ${resource}`);
  }
  const { consent, ...routes } = OAUTH_PATHS;
  // Both keys are generated at each start, and never stored. They sign only ID tokens, which grant no access, and the
  // consent page's cookies.
  const signingKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' });
  return {
    jwks: { keys: [signingKey] },
    cookies: { keys: [randomBytes(32).toString('hex')] },
    adapter: createAdapterFactory(store, clients, resource, () => new errors.InvalidGrant('the connection has ended')),
    routes,
    scopes: [SCOPE, 'offline_access'],
    extraParams: { resource: (_context, requestedResource) => checkResource(requestedResource) },
    responseTypes: ['code'],
    pkce: { required: () => true },
    clockTolerance: 0,
    clients: BUILT_IN_CLIENTS,
    // If `private_key_jwt` were listed, ChatGPT would be required to use it.
    clientAuthMethods: ['none', 'client_secret_basic', 'client_secret_post'],
    clientDefaults: { grant_types: ['authorization_code', 'refresh_token'], id_token_signed_response_alg: 'ES256' },
    // Origins are checked before the library sees a request.
    clientBasedCORS: () => true,
    // The validator runs for every client, whether it is new, stored or fetched.
    extraClientMetadata: {
      properties: ['redirect_uris'],
      validator(_context, _field, rawUris, metadata) {
        const redirectUris: unknown[] = Array.isArray(rawUris) ? rawUris : [];
        const allowedUris = redirectUris.filter((redirectUri) => getRedirectError(redirectUri, settings) === undefined);
        if (allowedUris.length === 0)
          throw new errors.InvalidClientMetadata(`redirect_uris: ${getRedirectError(redirectUris[0], settings)}`);
        metadata.redirect_uris = allowedUris.slice(0, SIGN_IN_LIMITS.redirects).map(String);
        sanitizeMetadata(metadata);
      },
    },
    fetch: fetchDocument,
    fetchResponseBodyLimits: { 'client_id metadata document': SIGN_IN_LIMITS.documentBytes },
    findAccount({ oidc }, accountId) {
      // Every token request calls `findAccount`, so its `resource` is checked here.
      checkResource(oidc.body?.resource);
      return accountId === OWNER_ACCOUNT_ID ? { accountId, claims: () => ({ sub: OWNER_ACCOUNT_ID }) } : undefined;
    },
    interactions: { policy: buildLoginPolicy(library), url: (_context, { uid }) => `${consent}/${uid}` },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ttl: {
      AccessToken: LIFETIME_SECONDS.accessToken,
      AuthorizationCode: LIFETIME_SECONDS.code,
      Grant: LIFETIME_SECONDS.refreshToken,
      IdToken: LIFETIME_SECONDS.consentPage,
      Interaction: LIFETIME_SECONDS.consentPage,
      RefreshToken: LIFETIME_SECONDS.refreshToken,
      Session: LIFETIME_SECONDS.code,
    },
    renderError(context, _output, error) {
      const redirectError =
        error.message === 'invalid_redirect_uri' && getRedirectError(context.oidc.params?.redirect_uri, settings);
      setPageResponse(context, redirectError ? buildRejectedRequestPage(redirectError) : buildErrorPage(error));
    },
    features: {
      devInteractions: DISABLED,
      dPoP: DISABLED,
      pushedAuthorizationRequests: DISABLED,
      rpInitiatedLogout: DISABLED,
      userinfo: DISABLED,
      registration: { enabled: true, issueRegistrationAccessToken: false },
      revocation: { enabled: true, allowedPolicy: (_context, client, token) => token.clientId === client.clientId },
      resourceIndicators: DISABLED,
      clientIdMetadataDocument: buildDocumentOptions(library, settings, clients),
    },
  };
}

/**
 * Makes `provider.Client` compare hashed secrets, and fall back to a cached metadata document. The library has no
 * option for either.
 */
function patchClientModel(provider: Oidc.Provider, settings: HttpSettings, clients: ClientRegistry): void {
  const Client = provider.Client as unknown as Pick<typeof provider.Client, 'find'> & {
    new (metadata: Oidc.ClientMetadata): Oidc.Client;
    prototype: Oidc.Client;
  };
  Client.prototype.compareClientSecret = function (this: Oidc.Client, secret) {
    return this.clientSecret !== undefined && matchesHash(secret, this.clientSecret);
  };
  const findUncached = Client.find.bind(Client);
  Client.find = async (id) => {
    try {
      return await findUncached(id);
    } catch (error) {
      const cachedMetadata =
        hasMetadataDocument(id) && canFetchDocument(id, settings) ? clients.getMetadata(id) : undefined;
      if (cachedMetadata === undefined) throw error;
      return new Client(cachedMetadata);
    }
  };
}

/**
 * The last step of a sign-in. During a redirect the form stays on screen, and a second tap would abort the redirect. So
 * a browser first gets a page without buttons, and may repeat this step until it has loaded that page.
 */
const redirectToClient: Parameters<Oidc.Provider['use']>[0] = async (context, next) => {
  await next();
  if ((context as Partial<Oidc.KoaContextWithOIDC>).oidc?.route !== 'resume') return;
  // The library would clear the cookie that authorizes this browser to repeat the step.
  context.remove('Set-Cookie');
  const callback = parseUrl(context.response.get('Location'));
  if (callback === undefined || context.get('Sec-Fetch-Dest') !== 'document') return;
  context.status = 200;
  context.remove('Location');
  setPageResponse(context, buildRedirectPage(callback));
};

function registerErrorLogging(provider: Oidc.Provider): void {
  const logError = ({ res }: Oidc.KoaContextWithOIDC, error: Error & { statusCode?: number }): void =>
    logRejection(res, error.statusCode ?? 500, formatProviderError(error));
  provider.on('authorization.error', logError);
  provider.on('grant.error', logError);
  provider.on('registration_create.error', logError);
  provider.on('revocation.error', logError);
  provider.on('server_error', logError);
  // Koa would print a stack trace for each request that a client aborts.
  provider.silent = true;
}

export async function createProvider(
  settings: HttpSettings,
  store: SignInStore,
  clients: ClientRegistry,
): Promise<Oidc.Provider> {
  const library = await import('oidc-provider');
  const { origin } = new URL(getResourceUrl(settings));
  const provider = new library.Provider(origin, buildConfiguration(library, settings, store, clients));
  // The routes overwrite the forwarding headers with values from the settings, so they can be trusted.
  provider.proxy = true;
  provider.use(async (context, next) => {
    const hasCorsHeaders = context.res.hasHeader('Access-Control-Allow-Origin');
    await next();
    if (hasCorsHeaders) return;
    // The library would send CORS headers to every origin.
    context.remove('Access-Control-Allow-Origin');
    context.remove('Access-Control-Expose-Headers');
  });
  provider.use(redirectToClient);
  patchClientModel(provider, settings, clients);
  registerErrorLogging(provider);
  return provider;
}
