// The paths of the OAuth endpoints, and the scope and resource of their tokens.
import { parseUrl } from '../../core/urls.ts';

export const OWNER_ACCOUNT_ID = 'owner';
/** The owner chooses the access level on the consent page, so scopes do not affect authorization. */
export const SCOPE = 'notes';
export const GRANTED_SCOPE = `${SCOPE} offline_access`;

/** All paths share one prefix, so that a proxy needs only one rule. */
export const OAUTH_PATHS = {
  authorization: '/sign-in/authorize',
  consent: '/sign-in/consent',
  jwks: '/sign-in/keys',
  registration: '/sign-in/register',
  revocation: '/sign-in/revoke',
  token: '/sign-in/token',
} as const;

export const DISCOVERY_PATHS = ['/.well-known/oauth-authorization-server', '/.well-known/openid-configuration'];

/**
 * True if each of the space-separated `requestedUrls` is `resource` or its origin. Ignores the host's case and a
 * trailing slash.
 */
export function matchesResource(requestedUrls: string, resource: string): boolean {
  const acceptedUrls = [resource, new URL(resource).origin];
  return requestedUrls.split(' ').every((url) => acceptedUrls.includes(parseUrl(url)?.href.replace(/\/$/, '') ?? ''));
}
