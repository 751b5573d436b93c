// The registered OAuth clients. Anyone can register, so only the clients that the owner approved are stored
// permanently.
import type { ClientMetadata } from 'oidc-provider';
import { createRateLimiter } from '../http/rate-limit.ts';
import { hashSecret } from '../http/secrets.ts';
import { BoundedMap, SIGN_IN_LIMITS } from './limits.ts';
import type { StoreData, StoredClient } from './store-format.ts';
import type { SignInStore } from './store.ts';

function toStoredClient(metadata: ClientMetadata): StoredClient {
  return {
    id: metadata.client_id,
    name: metadata.client_name,
    redirects: [...(metadata.redirect_uris ?? [])],
    authMethod: metadata.token_endpoint_auth_method as StoredClient['authMethod'],
    secretHash: metadata.client_secret === undefined ? undefined : hashSecret(metadata.client_secret),
    approved: false,
  };
}

function upsertClient(data: StoreData, client: StoredClient): void {
  const clients = [...data.clients.filter(({ id }) => id !== client.id), client];
  const evictedClients = new Set(
    clients.filter(({ approved }) => !approved).slice(0, -SIGN_IN_LIMITS.unapprovedInStore),
  );
  data.clients = clients.filter((storedClient) => !evictedClients.has(storedClient));
}

export class ClientRegistry {
  readonly #store: SignInStore;
  readonly #recentClients = new BoundedMap<StoredClient>(SIGN_IN_LIMITS.unapprovedInMemory);
  /**
   * Over this rate limit, registrations stay in memory only, so that a flood causes no disk writes and delays no token
   * refresh.
   */
  readonly #tryAcquireWrite = createRateLimiter(20, 10_000);

  constructor(store: SignInStore) {
    this.#store = store;
  }

  /** Returns the metadata of the client `id`. Its `client_secret` is the hash of the secret. */
  getMetadata(id: string): ClientMetadata | undefined {
    const client = this.#find(this.#store.read(), id);
    return (
      client && {
        client_id: client.id,
        client_name: client.name,
        redirect_uris: [...client.redirects],
        token_endpoint_auth_method: client.authMethod,
        ...(client.secretHash !== undefined && { client_secret: client.secretHash, client_secret_expires_at: 0 }),
      }
    );
  }

  async register(metadata: ClientMetadata): Promise<void> {
    const client = toStoredClient(metadata);
    this.#store.requirePassword();
    if (this.#tryAcquireWrite()) await this.#store.update((data) => upsertClient(data, client));
    this.#recentClients.set(client.id, client);
  }

  /** Caches a valid metadata document, as a fallback for when its host is unavailable. */
  async cacheDocument(metadata: ClientMetadata): Promise<void> {
    const client = toStoredClient(metadata);
    this.#recentClients.set(client.id, client);
    const storedClient = this.#store.read().clients.find(({ id }) => id === client.id);
    const approvedClient = { ...client, approved: true };
    if (storedClient && JSON.stringify(storedClient) !== JSON.stringify(approvedClient) && this.#tryAcquireWrite())
      await this.#store.update((data) => upsertClient(data, approvedClient));
  }

  /** Marks the client `id` as approved in `data`, within a store update. A built-in client needs no entry. */
  approve(data: StoreData, id: string): void {
    const client = this.#find(data, id);
    if (client) upsertClient(data, { ...client, approved: true });
  }

  #find({ clients }: StoreData, id: string): StoredClient | undefined {
    return this.#recentClients.get(id) ?? clients.find((client) => client.id === id);
  }
}
