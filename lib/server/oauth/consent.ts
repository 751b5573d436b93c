// Handles the consent page's requests. This is the only module that creates connections. Every form submission gets a
// redirect, so that Back and Reload never resubmit it.
import type { Request, RequestHandler, Response } from 'express';
import type { Interaction, InteractionResults, Provider } from 'oidc-provider';
import type { Runtime } from '../../commands/command.ts';
import { quote } from '../../core/errors.ts';
import { log } from '../../core/log.ts';
import { SerialQueue } from '../../vault/serial-queue.ts';
import { sendPage } from '../http/page.ts';
import { getResourceUrl } from '../http/security-status.ts';
import { logRejection, skipLog } from '../http/error-response.ts';
import { OWNER_ACCOUNT_ID, OAUTH_PATHS } from './endpoints.ts';
import type { ClientRegistry } from './clients.ts';
import { addConnection, findConnection, type Approval } from './connections.ts';
import { LIFETIME_SECONDS, BoundedMap, SIGN_IN_LIMITS } from './limits.ts';
import {
  buildStatusPage,
  buildConsentPage,
  FORM_ERRORS,
  type ConsentStatus,
  type ConsentRequest,
  type Retry,
} from './pages.ts';
import { PasswordThrottle, matchesPassword } from './password.ts';
import type { SignInStore } from './store.ts';

const STATUS_BY_ERROR = { wrong: 403, busy: 429, access: 400 } as const;
const ACCESS_DENIED = { error: 'access_denied', error_description: 'the owner denied access' };

type Handlers = Record<'show' | 'submit' | 'resume', RequestHandler>;
type PendingRequest = ConsentRequest & { interaction: Interaction; clientId: string };
type PendingResult = Promise<InteractionResults | undefined>;

export function createConsentHandlers(
  provider: Provider,
  runtime: Runtime,
  store: SignInStore,
  clients: ClientRegistry,
): Handlers {
  const { settings, vaults } = runtime;
  const attempts = new PasswordThrottle();
  const decisionQueue = new SerialQueue();
  const retries = new BoundedMap<Retry>(SIGN_IN_LIMITS.openPages);

  /** Returns the authorization request that this browser has open at this URL. Throws if there is none. */
  async function getPendingRequest(request: Request, response: Response): Promise<PendingRequest> {
    const interaction = await provider.interactionDetails(request, response);
    const client = await provider.Client.find(String(interaction.params.client_id));
    if (interaction.uid !== request.params.uid || !client)
      throw new (await import('oidc-provider')).errors.SessionNotFound('the page has expired');
    return {
      interaction,
      // A relative URL, since the cookies belong to the host name under which the page was opened.
      action: `${OAUTH_PATHS.consent}/${interaction.uid}`,
      resume: `${OAUTH_PATHS.authorization}/${interaction.uid}`,
      clientId: client.clientId,
      client: client.clientName ?? 'Unnamed app',
      callback: new URL(String(interaction.params.redirect_uri)),
      vaults: vaults.list().map(({ alias, name }) => alias ?? name),
      canWrite: !settings.readOnly,
    };
  }

  function getConsentStatus({ result }: Interaction): ConsentStatus | undefined {
    if (result?.consent === undefined) return result && 'refused';
    const connection = findConnection(store.read(), result.consent.grantId);
    if (connection === undefined) return 'ended';
    return connection.tokens.length > 0 ? 'connected' : 'allowed';
  }

  function redirectToRetry(response: Response, { action }: PendingRequest, retry: Retry): undefined {
    logRejection(response, STATUS_BY_ERROR[retry.error], FORM_ERRORS[retry.error]);
    retries.set(action, retry);
    response.redirect(303, action);
  }

  /**
   * Records the first decision only. A double tap discards the first response, so a repeated `decision` also redirects
   * to `resume`.
   */
  async function recordDecision(
    response: Response,
    decision: ConsentStatus,
    decide: () => PendingResult,
  ): Promise<void> {
    const { interaction, action, resume } = await getPendingRequest(response.req, response);
    const previousStatus = getConsentStatus(interaction);
    if (previousStatus) return response.redirect(303, previousStatus === decision ? resume : action);
    const result = await decide();
    if (result === undefined) return;
    await provider.interactionResult(response.req, response, result);
    // On Back, Chromium would restore the form from its cache unless one of the page's cookies has changed.
    response.cookie('answered', '1', { path: action, httpOnly: true, maxAge: LIFETIME_SECONDS.consentPage * 1000 });
    response.redirect(303, resume);
  }

  async function approve(
    response: Response,
    pendingRequest: PendingRequest,
    passwordInput: string,
    requestedAccess: Approval['access'],
  ): PendingResult {
    const { clientId, client, callback, canWrite, interaction } = pendingRequest;
    const access = canWrite ? requestedAccess : 'read';
    const grantScope = { resource: getResourceUrl(settings.http), scope: String(interaction.params.scope) };
    const grantId = await store.update((data) => {
      // The password may have been replaced while this update was queued.
      if (!matchesPassword(passwordInput, data.passwordHash)) return undefined;
      clients.approve(data, clientId);
      return addConnection(data, { clientId, client, host: callback.hostname, access, ...grantScope });
    });
    if (grantId === undefined) return redirectToRetry(response, pendingRequest, { error: 'wrong', access });
    log(`Allowed ${quote(client)} at ${callback.hostname} to ${access}, as connection ${grantId}.`);
    return { login: { accountId: OWNER_ACCOUNT_ID, remember: false }, consent: { grantId } };
  }

  return {
    async show(request, response) {
      const pendingRequest = await getPendingRequest(request, response);
      const consentStatus = getConsentStatus(pendingRequest.interaction);
      if (consentStatus) return sendPage(response, 200, buildStatusPage(consentStatus, pendingRequest));
      // A retry is displayed once, since after a reload its `access` may no longer be the owner's latest choice.
      const retry = retries.get(pendingRequest.action);
      retries.delete(pendingRequest.action);
      skipLog(response);
      if (retry?.error === 'busy') response.set('Retry-After', '10');
      sendPage(response, retry ? STATUS_BY_ERROR[retry.error] : 200, buildConsentPage(pendingRequest, retry));
    },

    async submit(request, response) {
      const pendingRequest = await getPendingRequest(request, response);
      const { password, access: requestedAccess, refuse } = (request.body ?? {}) as Record<string, unknown>;
      if (refuse !== undefined)
        return decisionQueue.run(() => recordDecision(response, 'refused', async () => ACCESS_DENIED));
      const access = requestedAccess === 'read' || requestedAccess === 'write' ? requestedAccess : undefined;
      const passwordInput = typeof password === 'string' ? password : '';
      const checkResult = await attempts.checkAttempt(() => matchesPassword(passwordInput, store.requirePassword()));
      if (checkResult !== 'right') return redirectToRetry(response, pendingRequest, { error: checkResult, access });
      if (access === undefined) return redirectToRetry(response, pendingRequest, { error: 'access' });
      await decisionQueue.run(() =>
        recordDecision(response, 'allowed', () => approve(response, pendingRequest, passwordInput, access)),
      );
    },

    /** Lets the library redirect to the client with the decision, until the client has exchanged its code. */
    async resume(request, response, next) {
      const interaction = await provider.Interaction.find(String(request.params.uid));
      const consentStatus = interaction && getConsentStatus(interaction);
      if (!interaction || consentStatus === 'allowed' || consentStatus === 'refused') next();
      else response.redirect(303, `${OAUTH_PATHS.consent}/${interaction.uid}`);
    },
  };
}
