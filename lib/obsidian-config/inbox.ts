import { quote, VaultError } from '../core/errors.ts';
import { foldName, getParentPath, isWithin, joinPath, type VaultPath } from '../core/paths.ts';
import type { VaultView } from '../view/vault-view.ts';

/** Returns the on-disk path of the Inbox directory, which need not exist. */
export async function resolveInboxDirectory(vault: VaultView, inbox: string): Promise<VaultPath> {
  return getParentPath((await vault.resolveDestination(joinPath(inbox, 'any note.md'))).path);
}

/**
 * Prefixes `rawPath` with `inbox`, unless it starts with it. Throws if `rawPath` or its real path is outside the Inbox.
 */
export async function resolveInboxPath(
  vault: VaultView,
  inbox: string,
  rawPath: string,
): Promise<{ path: string; existing: VaultPath | undefined }> {
  if (/^[/\\]|^[a-z]:[/\\]|(?:^|[/\\])\.\.(?:$|[/\\])/i.test(rawPath)) await vault.checkPath(rawPath);
  const normalizedPath = rawPath.replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
  const path = foldName(normalizedPath).startsWith(`${foldName(inbox)}/`)
    ? normalizedPath
    : joinPath(inbox, normalizedPath);
  const { path: realPath, exists } = await vault.resolveDestination(path);
  if (!isWithin(realPath, await resolveInboxDirectory(vault, inbox))) {
    throw new VaultError(
      'NOT_ALLOWED',
      `${quote(rawPath)} is outside the Inbox, the only directory for new notes. Create it there, then move it.`,
    );
  }
  return { path, existing: exists ? realPath : undefined };
}
