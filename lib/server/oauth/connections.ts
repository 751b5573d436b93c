// Queries and updates of the connections in `StoreData`.
import { randomBytes } from 'node:crypto';
import type { HttpSettings } from '../../config.ts';
import { getResourceUrl } from '../http/security-status.ts';
import { LIFETIME_SECONDS, getUnixSeconds, SIGN_IN_LIMITS } from './limits.ts';
import type { Connection, StoreData, Token } from './store-format.ts';

export type Approval = Omit<Connection, 'id' | 'created' | 'lastUsed' | 'tokens'>;
type TokenMatch = { connection: Connection; token: Token };

function hasUnexpiredToken({ tokens }: Connection): boolean {
  return tokens.some(({ expires }) => expires > getUnixSeconds());
}

/** Returns the connections with an unexpired token, which excludes an approval whose code was never exchanged. */
export function listConnections({ connections }: StoreData): Connection[] {
  return connections.filter(hasUnexpiredToken);
}

/** True if the connection's tokens were issued for a different URL than that of `http`, so this server rejects them. */
export function isStaleConnection({ resource }: Connection, http: HttpSettings): boolean {
  return http.publicUrl !== undefined && resource !== getResourceUrl(http);
}

export function findConnection({ connections }: StoreData, id: string | undefined): Connection | undefined {
  return connections.find((connection) => connection.id === id);
}

/** Adds a connection for `approval`, and returns its id. Also prunes the connections that can no longer be used. */
export function addConnection(data: StoreData, approval: Approval): string {
  const now = getUnixSeconds();
  const isAwaitingToken = ({ created }: Connection): boolean =>
    now < created + LIFETIME_SECONDS.consentPage + LIFETIME_SECONDS.code;
  data.connections = data.connections.filter(
    (connection) => hasUnexpiredToken(connection) || isAwaitingToken(connection),
  );
  let id: string;
  do id = randomBytes(4).toString('hex');
  while (findConnection(data, id));
  data.connections.push({ id, ...approval, created: now, lastUsed: now, tokens: [] });
  return id;
}

export function removeConnection(data: StoreData, id: string): Connection | undefined {
  const removedConnection = findConnection(data, id);
  data.connections = data.connections.filter((connection) => connection !== removedConnection);
  return removedConnection;
}

export function addToken(connection: Connection, token: Token): void {
  const now = getUnixSeconds();
  const unexpiredTokens = [...connection.tokens, token].filter(({ expires }) => expires > now);
  const evictedTokens = new Set(
    unexpiredTokens.filter(({ kind }) => kind === token.kind).slice(0, -SIGN_IN_LIMITS.tokens[token.kind]),
  );
  connection.tokens = unexpiredTokens.filter((candidate) => !evictedTokens.has(candidate));
  connection.lastUsed = now;
}

export function findToken({ connections }: StoreData, kind: Token['kind'], hash: string): TokenMatch | undefined {
  for (const connection of connections) {
    const token = connection.tokens.find((candidate) => candidate.hash === hash && candidate.kind === kind);
    if (token) return { connection, token };
  }
  return undefined;
}
