// The commands `password`, `connections` and `disconnect`.
import type { Settings } from '../../config.ts';
import { formatLocalDateTime } from '../../core/dates.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { alignColumns } from '../render.ts';
import { isStaleConnection, listConnections, removeConnection } from '../../server/oauth/connections.ts';
import { renewPassword } from '../../server/oauth/password.ts';
import type { StoreData } from '../../server/oauth/store-format.ts';
import type { SignInStore } from '../../server/oauth/store.ts';
import type { Output } from './output.ts';

export const SAVE_PASSWORD_HINT = 'It is shown only this once, so put it in your password manager.';

export const SIGN_IN_AGAIN_HINT =
  'Clients that were signed in at another URL must sign in again: remove the connector there, and add the new URL.';

/**
 * Warns if the settings have no password: outside the server's directory, its `.env` is not read, so the store may be a
 * different one.
 */
function getStoreWarnings({ http }: Settings): string[] {
  if (http.auth === 'password') return [];
  return [
    'WARNING: the settings in this directory require no password. If your server has a .env, run this in that directory: it may name ' +
      'another store, whose password and connections still work. To set up a password, run: vaultwright connect URL --vault PATH',
  ];
}

const formatIsoTime = (seconds: number): string => new Date(seconds * 1000).toISOString();
const formatLocalTime = (iso: string): string => formatLocalDateTime(new Date(iso)).slice(0, 16).replace('T', ' ');

export async function resetPassword(store: SignInStore, settings: Settings): Promise<Output> {
  const renewInStore = (data: StoreData): [number, string] => [listConnections(data).length, renewPassword(data)];
  const [signedOut, password] = await store.update(renewInStore, { replacesCorrupt: true });
  const effect = `It is for a server that uses ${store.file}\nConnections signed out there: ${signedOut}.`;
  return {
    text: `The new password is:\n\n  ${password}\n\n${SAVE_PASSWORD_HINT}\n${effect}`,
    result: { password, signedOut, store: store.file },
    stderrMessages: getStoreWarnings(settings),
  };
}

export function formatConnections(store: SignInStore, settings: Settings): Output {
  const items = listConnections(store.read()).map((connection) => {
    const { id, client, host, access, created, lastUsed } = connection;
    const stale = isStaleConnection(connection, settings.http);
    return { id, client, host, access, created: formatIsoTime(created), lastUsed: formatIsoTime(lastUsed), stale };
  });
  // The client chooses its own name, so it is the last column, where it cannot imitate another one.
  const rows = items.map(({ id, client, host, access, created, lastUsed, stale }) => {
    return [
      id,
      stale ? `${access} (old address)` : access,
      formatLocalTime(created),
      formatLocalTime(lastUsed),
      host,
      client,
    ];
  });
  const table = alignColumns([['ID', 'ACCESS', 'CREATED', 'LAST USED', 'HOST', 'CLIENT'], ...rows]);
  return {
    text: rows.length > 0 ? table : `Nobody is signed in, according to ${store.file}`,
    result: { items },
    stderrMessages: [...getStoreWarnings(settings), ...(items.some(({ stale }) => stale) ? [SIGN_IN_AGAIN_HINT] : [])],
  };
}

export async function runDisconnect(store: SignInStore, rawId: string): Promise<Output> {
  const removedConnection = await store.update((data) => removeConnection(data, rawId.trim().toLowerCase()));
  const hint = 'For their ids, run: vaultwright connections';
  if (!removedConnection)
    throw new VaultError('NO_MATCH', `There is no connection ${quote(rawId)} in ${store.file}. ${hint}`);
  const { id, client } = removedConnection;
  return { text: `Signed out ${quote(client)} (${id}).`, result: { id, client } };
}
