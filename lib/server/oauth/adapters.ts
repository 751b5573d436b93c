// Storage adapters for oidc-provider. Grants and tokens map to the store's connections, and short-lived models stay in
// memory. Browser sessions are not stored, so a session can never substitute for the password.
import type { Adapter, AdapterFactory, AdapterPayload, ClientMetadata } from 'oidc-provider';
import { isLoopback } from '../../core/urls.ts';
import { hashSecret } from '../http/secrets.ts';
import { OWNER_ACCOUNT_ID } from './endpoints.ts';
import { hasMetadataDocument } from './client-rules.ts';
import type { ClientRegistry } from './clients.ts';
import { addToken, findConnection, findToken, removeConnection } from './connections.ts';
import { LIFETIME_SECONDS, getUnixSeconds, BoundedMap, SIGN_IN_LIMITS } from './limits.ts';
import type { Token } from './store-format.ts';
import type { SignInStore } from './store.ts';

const returnUndefined = async (): Promise<undefined> => undefined;
const NULL_ADAPTER: Adapter = {
  upsert: returnUndefined,
  find: returnUndefined,
  findByUid: returnUndefined,
  findByUserCode: returnUndefined,
  consume: returnUndefined,
  destroy: returnUndefined,
  revokeByGrantId: returnUndefined,
};

/**
 * The library checks each entry's expiry itself. `destroy` is a no-op, so that a consent page can still show its
 * decision.
 */
function createMemoryAdapter(): Adapter {
  const entries = new BoundedMap<AdapterPayload>(SIGN_IN_LIMITS.openPages);
  return {
    ...NULL_ADAPTER,
    upsert: async (id, payload) => void entries.set(id, structuredClone(payload)),
    find: async (id) => structuredClone(entries.get(id)),
    async consume(id) {
      const entry = entries.get(id);
      if (entry) entry.consumed = getUnixSeconds();
    },
  };
}

function createClientAdapter(clients: ClientRegistry): Adapter {
  return {
    ...NULL_ADAPTER,
    upsert: (_id, metadata) => clients.register(metadata as ClientMetadata),
    // If `find` returns undefined, the library fetches the client's metadata document.
    find: async (id) => (hasMetadataDocument(id) ? undefined : clients.getMetadata(id)),
  };
}

/** A grant has no fixed expiry: it lasts as long as its tokens are refreshed. */
function createGrantAdapter(store: SignInStore, resource: string): Adapter {
  return {
    ...NULL_ADAPTER,
    async find(id) {
      const connection = findConnection(store.read(), id);
      if (connection?.resource !== resource) return undefined;
      return {
        jti: id,
        accountId: OWNER_ACCOUNT_ID,
        clientId: connection.clientId,
        exp: getUnixSeconds() + LIFETIME_SECONDS.refreshToken,
        openid: { scope: connection.scope },
      };
    },
    async destroy(id) {
      await store.update((data) => removeConnection(data, id));
    },
  };
}

function createTokenAdapter(
  kind: Token['kind'],
  store: SignInStore,
  resource: string,
  createSignedOutError: () => Error,
): Adapter {
  return {
    // `revokeByGrantId` is a no-op: revoking a grant also destroys it, which removes its tokens.
    ...NULL_ADAPTER,
    upsert: (value, { grantId, exp = 0 }) =>
      store.update((data) => {
        const connection = findConnection(data, grantId);
        if (connection === undefined) throw createSignedOutError();
        addToken(connection, { kind, hash: hashSecret(value), expires: exp });
      }),
    async find(value) {
      const match = findToken(store.read(), kind, hashSecret(value));
      if (match?.connection.resource !== resource) return undefined;
      const { connection, token } = match;
      // Allows a grace period: parallel calls refresh with the same token, which the library would treat as token
      // theft.
      const isConsumed = token.used !== undefined && getUnixSeconds() > token.used + LIFETIME_SECONDS.reuse;
      // The sessions of a loopback client share a token, and an idle one may send a stale copy. Reject it without
      // revoking the grant.
      if (isConsumed && isLoopback(connection.host)) return undefined;
      return {
        jti: value,
        exp: token.expires,
        accountId: OWNER_ACCOUNT_ID,
        clientId: connection.clientId,
        grantId: connection.id,
        scope: connection.scope,
        consumed: isConsumed ? token.used : undefined,
      };
    },
    consume: (value) =>
      store.update((data) => {
        const match = findToken(data, kind, hashSecret(value));
        if (match === undefined) throw createSignedOutError();
        match.token.used ??= getUnixSeconds();
      }),
    destroy: (value) =>
      store.update((data) => {
        const match = findToken(data, kind, hashSecret(value));
        if (match === undefined) return;
        // Removes the connection in the same write, so that a reused refresh token is never just unknown while its
        // grant is valid.
        if (kind === 'refresh') removeConnection(data, match.connection.id);
        else match.connection.tokens = match.connection.tokens.filter((token) => token !== match.token);
      }),
  };
}

/** `createSignedOutError` creates the error for a connection that is removed while a token is being issued. */
export function createAdapterFactory(
  store: SignInStore,
  clients: ClientRegistry,
  resource: string,
  createSignedOutError: () => Error,
): AdapterFactory {
  const adapters: Record<string, Adapter> = {
    Client: createClientAdapter(clients),
    Grant: createGrantAdapter(store, resource),
    AccessToken: createTokenAdapter('access', store, resource, createSignedOutError),
    RefreshToken: createTokenAdapter('refresh', store, resource, createSignedOutError),
    Interaction: createMemoryAdapter(),
    AuthorizationCode: createMemoryAdapter(),
  };
  return (model) => adapters[model] ?? NULL_ADAPTER;
}
