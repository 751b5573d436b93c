// Reads Obsidian's vault registry, and resolves vault directories to real paths.
import fs from 'node:fs';
import { isMapping } from '../core/json.ts';
import { getSystemErrorCode, VaultError } from '../core/errors.ts';
import { decodeText } from '../formats/encoding.ts';
import { runDiskJobs, JOB_TIMED_OUT } from './disk/disk-thread.ts';
import { resolveRealDirectory } from './host-paths.ts';

function readRegistryFile(file: string): string[] {
  try {
    const decoded = decodeText(fs.readFileSync(file));
    const registry: unknown = JSON.parse('source' in decoded ? decoded.source : '');
    const entries = isMapping(registry) && isMapping(registry.vaults) ? Object.values(registry.vaults) : [];
    return entries.flatMap((entry) => (isMapping(entry) && typeof entry.path === 'string' ? [entry.path] : []));
  } catch (error) {
    if (getSystemErrorCode(error) === 'ENOENT' || getSystemErrorCode(error) === 'ENOTDIR') return [];
    throw new VaultError(
      'IO',
      "Obsidian's vault registry (obsidian.json) cannot be read. Pass the vault's path with --vault.",
    );
  }
}

/** Returns the vault paths in the registry `files`, unresolved. Obsidian also lists vaults that no longer exist. */
export function listRegisteredDirectories(files: readonly string[]): string[] {
  return files.flatMap(readRegistryFile);
}

/**
 * Real paths that the disk thread resolves ahead of each call, so that the main thread never blocks on a filesystem.
 */
export class RealDirectoryCache {
  readonly #realPaths = new Map<string, string | undefined>();

  /** Returns undefined if `directory` does not exist. On a cache miss, as at startup, it resolves synchronously. */
  resolve(directory: string): string | undefined {
    return this.#realPaths.has(directory) ? this.#realPaths.get(directory) : resolveRealDirectory(directory);
  }

  /**
   * Refreshes `directories`. One that times out counts as missing, unless `isOpen` is true for its cached real path;
   * that vault's calls will time out instead.
   */
  lookUp(directories: readonly string[], isOpen: (realPath: string) => boolean): Promise<void> {
    return runDiskJobs({ name: 'resolveRealDirectory', options: {} }, directories, (subjects, results) => {
      for (const [index, directory] of subjects.entries()) {
        const result = results[index];
        if (result === JOB_TIMED_OUT && isOpen(this.#realPaths.get(directory) ?? '')) continue;
        this.#realPaths.set(directory, typeof result === 'string' ? result : undefined);
      }
    });
  }

  evict(directory: string): void {
    this.#realPaths.delete(directory);
  }
}
