// An external OAuth issuer: discovers its metadata, and verifies its JWTs.
import type { JWTVerifyGetKey } from 'jose';
import { isMapping } from '../../core/json.ts';
import type { HttpSettings } from '../../config.ts';
import { quote } from '../../core/errors.ts';
import { isSecureUrl } from '../../core/urls.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import type { Issuer, AuthResult } from './auth.ts';

/** Asymmetric algorithms only: with HMAC, anyone could sign a token by using the public key as the secret. */
const ALGORITHMS = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
  'Ed25519',
];
const CLOCK_TOLERANCE_SECONDS = 5;
/** Any other `typ` marks a JWT with another purpose, such as a logout token. */
const ACCESS_TOKEN_TYPE = /^(?:application\/)?(?:at\+)?jwt$/i;
const KEY_FETCH_ERROR_CODES = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];
export const FETCH_TIMEOUT_MS = 8000;

/** `message` is a predicate: it completes a sentence whose subject is the issuer. */
export class IssuerError extends Error {}

/** Fetches `url`. Returns undefined unless the response is successful and is a JSON object. */
export async function fetchJsonObject(url: string): Promise<Properties | undefined> {
  try {
    const response = await fetch(url, {
      headers: { accept: 'application/json' },
      redirect: 'error',
      signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
    });
    const body: unknown = await response.json();
    return response.ok && isMapping(body) ? body : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Fetches the metadata of `issuer` from the paths that MCP clients try, in the same order. Throws `IssuerError` if none
 * is valid.
 */
export async function discoverIssuer(issuer: string): Promise<Properties & { jwks_uri: string }> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const metadataPaths = [
    `/.well-known/oauth-authorization-server${path}`,
    `/.well-known/openid-configuration${path}`,
    `${path}/.well-known/openid-configuration`,
  ];
  let cause = 'publishes no metadata that can be fetched from here';
  for (const metadataPath of new Set(metadataPaths)) {
    const metadata = await fetchJsonObject(origin + metadataPath);
    if (metadata === undefined) continue;
    if (metadata.issuer !== issuer)
      cause = 'differs from the issuer in its metadata; they must match exactly, including a trailing slash';
    else if (isSecureUrl(metadata.jwks_uri)) return { ...metadata, jwks_uri: metadata.jwks_uri };
    else cause = 'names no https jwks_uri in its metadata';
  }
  throw new IssuerError(cause);
}

function rejectToken(cause: string): AuthResult {
  return { status: 401, message: `The token ${cause}. Sign in again.` };
}

export function createExternalIssuer(
  { issuer, subjects }: NonNullable<HttpSettings['oauth']>,
  resource: string,
): Issuer {
  // A client's URL parser appends a slash to an origin without a path.
  const audience = new URL(resource).pathname === '/' ? [resource, `${resource}/`] : resource;
  let keySet: Promise<JWTVerifyGetKey> | undefined;

  async function fetchKeySet(): Promise<JWTVerifyGetKey> {
    try {
      const { jwks_uri } = await discoverIssuer(issuer);
      return (await import('jose')).createRemoteJWKSet(new URL(jwks_uri), { cooldownDuration: 5000 });
    } catch (error) {
      keySet = undefined;
      throw error;
    }
  }
  const getKey: JWTVerifyGetKey = async (header, jwt) => (await (keySet ??= fetchKeySet()))(header, jwt);

  async function verifyToken(token: string): Promise<AuthResult> {
    const { errors, jwtVerify } = await import('jose');
    try {
      const { payload, protectedHeader } = await jwtVerify(token, getKey, {
        issuer,
        audience,
        algorithms: ALGORITHMS,
        requiredClaims: ['exp', 'sub'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
      const { typ = 'JWT' } = protectedHeader;
      if (typeof typ !== 'string' || !ACCESS_TOKEN_TYPE.test(typ))
        return rejectToken('is not an access token: its typ is neither at+jwt nor JWT');
      if (payload.cnf !== undefined)
        return rejectToken('is bound to a key (cnf), and only bearer tokens can be verified');
      if (subjects.includes(payload.sub ?? '')) return { caller: { via: 'http' } };
      const message = `This account is not allowed. Its subject, ${quote(String(payload.sub))}, is not listed in MCP_OAUTH_SUBJECTS.`;
      return { status: 403, message };
    } catch (error) {
      if (error instanceof errors.JWTExpired) return rejectToken('has expired');
      if (error instanceof errors.JWTClaimValidationFailed)
        return rejectToken(`has an invalid or missing ${error.claim} claim`);
      if (error instanceof errors.JOSEError && !KEY_FETCH_ERROR_CODES.includes(error.code))
        return rejectToken('is not a JWT that the issuer signed');
      return {
        status: 503,
        message: "The token cannot be verified, because the issuer's keys cannot be fetched. Try again later.",
        cause: `A token could not be verified: MCP_OAUTH_ISSUER ${error instanceof IssuerError ? error.message : 'did not return usable keys'}.`,
      };
    }
  }
  return { url: issuer, verifyToken };
}
