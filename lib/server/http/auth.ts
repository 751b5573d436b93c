// Verifies bearer tokens: MCP_TOKEN, or an OAuth issuer's. A token that cannot be verified is rejected. The SDK's
// bearer middleware does not fit: it requires an expiry, which MCP_TOKEN lacks, and has no status for an unreachable
// issuer.
import type { Request, RequestHandler } from 'express';
import type { Caller } from '../../commands/command.ts';
import type { HttpSettings } from '../../config.ts';
import { requiresToken, getMetadataPath } from './security-status.ts';
import { logRejection, sendError } from './error-response.ts';
import { hashSecret, matchesHash } from './secrets.ts';

/**
 * `message` is sent to the client. `cause` replaces it in the log, and may contain details that only the owner may see.
 */
export type AuthResult = { caller: Caller } | { status: 401 | 403 | 503; message: string; cause?: string };

export interface Issuer {
  url: string;
  /** The scope that clients should request. */
  scope?: string;
  verifyToken: (token: string) => Promise<AuthResult>;
}

const ANONYMOUS_CALLER: AuthResult = { caller: { via: 'http' } };
const callers = new WeakMap<Request, Caller>();

/** Returns the caller of `request`. Throws unless the handler from `createAuthGuard` has accepted the request. */
export function getAuthenticatedCaller(request: Request): Caller {
  const caller = callers.get(request);
  if (caller === undefined) throw new Error('The request was not authenticated.');
  return caller;
}

export function createAuthGuard(settings: HttpSettings, issuer: Issuer | undefined): RequestHandler {
  const staticTokenHash = settings.token === undefined ? undefined : hashSecret(settings.token);
  const scope = issuer?.scope === undefined ? '' : `, scope="${issuer.scope}"`;
  const challenge = issuer
    ? `Bearer resource_metadata="${settings.publicUrl}${getMetadataPath(settings)}"${scope}`
    : 'Bearer realm="vaultwright"';

  async function authenticate(token: string | undefined): Promise<AuthResult> {
    if (!requiresToken(settings)) return ANONYMOUS_CALLER;
    if (token === undefined)
      return { status: 401, message: 'This endpoint requires a bearer token. Sign in, or send MCP_TOKEN.' };
    if (staticTokenHash !== undefined && matchesHash(token, staticTokenHash)) return ANONYMOUS_CALLER;
    return issuer
      ? issuer.verifyToken(token)
      : { status: 401, message: 'The token is invalid. Send the value of MCP_TOKEN.' };
  }

  return async (request, response, next) => {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const authResult = await authenticate(token);
    if ('caller' in authResult) {
      callers.set(request, authResult.caller);
      return next();
    }
    if (authResult.status === 401)
      response.set('WWW-Authenticate', token === undefined ? challenge : `${challenge}, error="invalid_token"`);
    logRejection(response, authResult.status, authResult.cause ?? authResult.message);
    sendError(response, authResult.status, authResult.message);
  };
}
