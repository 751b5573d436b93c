import type { Provider } from 'oidc-provider';
import { log } from '../../core/log.ts';
import type { Issuer, AuthResult } from '../http/auth.ts';
import { SCOPE } from './endpoints.ts';
import { findConnection } from './connections.ts';
import { getUnixSeconds, BoundedMap } from './limits.ts';
import type { Connection } from './store-format.ts';
import { StoreError, type SignInStore } from './store.ts';

const LAST_USED_INTERVAL_SECONDS = 60;
const MAX_TRACKED_CONNECTION_COUNT = 1000;
const UNKNOWN_TOKEN_MESSAGE = 'The token is unknown, has expired or was signed out. Refresh it, or sign in again.';

/**
 * Verifies the tokens that this server issued against the current store, so that a sign-out takes effect immediately.
 */
export function createLocalIssuer(provider: Provider, store: SignInStore): Issuer {
  const lastRecordedTimes = new BoundedMap<number>(MAX_TRACKED_CONNECTION_COUNT);

  /** Updates `lastUsed` in the background. The request does not wait for the write, or fail with it. */
  function recordLastUsed({ id, lastUsed }: Connection): void {
    const now = getUnixSeconds();
    if (now < Math.max(lastUsed, lastRecordedTimes.get(id) ?? 0) + LAST_USED_INTERVAL_SECONDS) return;
    lastRecordedTimes.set(id, now);
    store
      .update((data) => {
        const connection = findConnection(data, id);
        if (connection) connection.lastUsed = now;
      })
      .catch((error: Error) => log(error.message));
  }

  async function verifyToken(value: string): Promise<AuthResult> {
    try {
      const token = await provider.AccessToken.find(value);
      const connection = token?.isValid ? findConnection(store.read(), token.grantId) : undefined;
      if (connection === undefined) return { status: 401, message: UNKNOWN_TOKEN_MESSAGE };
      recordLastUsed(connection);
      const { id, client, access } = connection;
      const isConnected = (): boolean => findConnection(store.read(), id) !== undefined;
      return { caller: { via: 'http', client, readOnly: access !== 'write', isConnected } };
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      return {
        status: 503,
        message: "Tokens cannot be verified now. The server's log says why.",
        cause: error.message,
      };
    }
  }

  return { url: provider.issuer, scope: SCOPE, verifyToken };
}
