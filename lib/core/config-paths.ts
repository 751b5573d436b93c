// The paths of Obsidian's configuration directory, which the owner can rename in Obsidian's settings.
import type { VaultPath } from './paths.ts';

export const DEFAULT_CONFIG_DIRECTORY = '.obsidian' as VaultPath;

/** True if the vault path `path` is, or is under, an entry of the root that could be the configuration directory. */
export function isConfigPath(path: string): boolean {
  return path.startsWith(DEFAULT_CONFIG_DIRECTORY);
}

const WRITABLE_CONFIG_PATH = /^[^/]+(?:\/plugins\/[\w-]+)?(?:\/[^/]+\.json)?$/;

/** True for the only paths in the configuration directory that a commit may use: a JSON file and its directory. */
export function isWritableConfigPath(path: string): boolean {
  return isConfigPath(path) && WRITABLE_CONFIG_PATH.test(path);
}
