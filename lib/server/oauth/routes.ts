// The routes of password sign-in. Only these routes reach oidc-provider.
import express, { type ErrorRequestHandler, type RequestHandler, type Router } from 'express';
import type { Runtime } from '../../commands/command.ts';
import type { Issuer } from '../http/auth.ts';
import { createRequestGuard } from '../http/guards.ts';
import { sendPage } from '../http/page.ts';
import { createBrowserHandler } from '../http/public-pages.ts';
import { logRejection } from '../http/error-response.ts';
import { DISCOVERY_PATHS, GRANTED_SCOPE, OAUTH_PATHS } from './endpoints.ts';
import { ClientRegistry } from './clients.ts';
import { createConsentHandlers } from './consent.ts';
import { SIGN_IN_LIMITS } from './limits.ts';
import { createLocalIssuer } from './token-verifier.ts';
import { formatProviderError, buildErrorPage, buildRejectedRequestPage } from './pages.ts';
import { createProvider } from './provider.ts';
import { SignInStore } from './store.ts';

const ID_TOKEN_OPTIONS = ['acr_values', 'claims', 'claims_locales', 'max_age', 'nonce'];

/**
 * The library derives its URLs from the request, so this rewrites the request's host and protocol to those of the
 * public URL.
 */
function createOriginRewriter({ host, origin, protocol }: URL): RequestHandler {
  return (request, response, next) => {
    Object.assign(request.headers, { host, 'x-forwarded-host': host, 'x-forwarded-proto': protocol.slice(0, -1) });
    const { pathname, search } = new URL(request.url, origin);
    request.url = pathname + search;
    request.originalUrl = request.url;
    response.set({ 'Content-Security-Policy': "frame-ancestors 'none'", 'Referrer-Policy': 'same-origin' });
    next();
  };
}

/**
 * Replaces the requested scope, which may be missing or unknown, with `GRANTED_SCOPE`; clients may then name it in a
 * refresh. Drops the parameters about a previous sign-in, since the password is required every time.
 */
const normalizeAuthorizationQuery: RequestHandler = (request, response, next) => {
  if (request.url.length > SIGN_IN_LIMITS.authorizationCharacters) {
    const reason = `the URL is longer than ${SIGN_IN_LIMITS.authorizationCharacters} characters`;
    logRejection(response, 414, reason);
    return sendPage(response, 414, buildRejectedRequestPage(reason));
  }
  const query = new URLSearchParams(request.url.slice(request.path.length));
  const requestsIdToken = query.get('scope')?.split(' ').includes('openid');
  query.set('scope', requestsIdToken ? `openid ${GRANTED_SCOPE}` : GRANTED_SCOPE);
  // An ID token from before a restart would fail verification, and the library rejects `ID_TOKEN_OPTIONS` without
  // `openid`.
  query.delete('id_token_hint');
  if (!requestsIdToken) for (const name of ID_TOKEN_OPTIONS) query.delete(name);
  query.set('resource', query.getAll('resource').join(' '));
  // Without this prompt, the library drops offline_access.
  if (query.get('prompt') !== 'none') query.set('prompt', 'consent');
  request.url = `${OAUTH_PATHS.authorization}?${query.toString()}`;
  next();
};

const parseForm = express.urlencoded({ limit: SIGN_IN_LIMITS.formBytes, extended: false, inflate: false });
/** Ignores parse errors, so an invalid form counts as a wrong password. Only a long paste makes the form too large. */
const parseConsentForm: RequestHandler = (request, response, next) => parseForm(request, response, () => next());

const sendErrorPage: ErrorRequestHandler = (error: Error & { status?: number }, _request, response, _next) => {
  const status = error.status ?? 503;
  logRejection(response, status, formatProviderError(error));
  sendPage(response, status, buildErrorPage(error));
};

/** Creates the sign-in routes and their issuer. Throws unless the store is valid and contains a password. */
export async function startSignIn(runtime: Runtime): Promise<{ routes: Router; issuer: Issuer }> {
  const { http, signInDirectory } = runtime.settings;
  const store = new SignInStore(signInDirectory);
  store.requirePassword();
  const clients = new ClientRegistry(store);
  const provider = await createProvider(http, store, clients);
  const consent = createConsentHandlers(provider, runtime, store, clients);
  const providerCallback = provider.callback();
  const forwardToProvider: RequestHandler = (request, response) => providerCallback(request, response);
  const originRewriter = createOriginRewriter(new URL(provider.issuer));
  const guards = [createRequestGuard(http), originRewriter];

  const routes = express.Router({ caseSensitive: true, strict: true });
  routes.get([...DISCOVERY_PATHS, OAUTH_PATHS.jwks], createBrowserHandler(http), originRewriter, forwardToProvider);
  routes.post([OAUTH_PATHS.registration, OAUTH_PATHS.token, OAUTH_PATHS.revocation], ...guards, forwardToProvider);
  routes.get(OAUTH_PATHS.authorization, ...guards, normalizeAuthorizationQuery, forwardToProvider);
  routes.get(`${OAUTH_PATHS.authorization}/:uid`, ...guards, consent.resume, forwardToProvider);
  routes.get(`${OAUTH_PATHS.consent}/:uid`, ...guards, consent.show);
  routes.post(`${OAUTH_PATHS.consent}/:uid`, ...guards, parseConsentForm, consent.submit);
  routes.use(sendErrorPage);
  return { routes, issuer: createLocalIssuer(provider, store) };
}
