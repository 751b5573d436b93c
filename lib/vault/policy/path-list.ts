// A list of hidden or writable entries, resolved against one vault.
import { isDeepStrictEqual } from 'node:util';
import { VaultError } from '../../core/errors.ts';
import { getParentPath, foldName, withNoteExtension, type VaultPath } from '../../core/paths.ts';
import { locateInVault, locateAll } from '../disk/disk.ts';
import type { VaultRoot } from '../safe-path.ts';

export interface PathList {
  /** As the owner wrote them. */
  entries: readonly string[];
  /** Case-folded: each entry, and its target if it is or passes through a symlink. */
  paths: string[];
  unmatchedEntries: string[];
  /** The paths on which the resolution depends. */
  probePaths: VaultPath[];
  /** The results of `probeRealPaths` for `probePaths` when the list was resolved. */
  probeResults: ProbeResult[];
}

/** The real path, `null` if nothing is there, or `undefined` if the path is inaccessible. */
type ProbeResult = VaultPath | null | undefined;

/** An entry may omit a note's extension. */
function getCandidateNames(entry: string): VaultPath[] {
  return [...new Set([entry, withNoteExtension(entry), `${entry}.markdown`])] as VaultPath[];
}

async function probeRealPaths(root: VaultRoot, paths: readonly VaultPath[]): Promise<ProbeResult[]> {
  return (await locateAll(root, paths)).map((located) => (located?.type === 'missing' ? null : located?.path));
}

/**
 * Returns the real paths that `entry` names. Returns undefined if it leads where no tool can go either, such as
 * through a symlink out of the vault.
 */
async function findRealPaths(root: VaultRoot, entry: string): Promise<VaultPath[] | undefined> {
  const realPaths: VaultPath[] = [];
  let isInaccessible = false;
  for (const name of getCandidateNames(entry)) {
    try {
      // Only the parent directory of a new file is looked up case-insensitively.
      const { path, missingSegments } = await locateInVault(root, `${name}/vaultwright probe`, 'create');
      const parentPath = getParentPath(path);
      if (missingSegments.length === 1 || (await locateInVault(root, parentPath, 'stored')).type === 'placeholder')
        realPaths.push(parentPath);
    } catch (error) {
      if (!(error instanceof VaultError) || error.code === 'VAULT_NOT_FOUND') throw error;
      const [realPath] = await probeRealPaths(root, [name]);
      if (realPath) realPaths.push(realPath);
      isInaccessible = true;
    }
  }
  return realPaths.length === 0 && isInaccessible ? undefined : realPaths;
}

/** `root.hide` must be empty, so that hidden paths can be looked up. */
export async function resolvePathList(root: VaultRoot, entries: readonly string[]): Promise<PathList> {
  const namedEntries = entries.filter((entry) => entry !== '');
  const probePaths = namedEntries.flatMap(getCandidateNames);
  // Probed first, so that a rename during the resolution makes the list stale.
  const probeResults = await probeRealPaths(root, probePaths);
  const paths = new Set(entries.map(foldName));
  const unmatchedEntries: string[] = [];
  for (const entry of namedEntries) {
    const realPaths = await findRealPaths(root, entry);
    if (realPaths?.length === 0) unmatchedEntries.push(entry);
    for (const realPath of realPaths ?? []) {
      paths.add(foldName(realPath));
      if (probePaths.includes(realPath)) continue;
      probePaths.push(realPath);
      probeResults.push(realPath);
    }
  }
  return { entries, paths: [...paths], unmatchedEntries, probePaths, probeResults };
}

/** Returns true if a path on which `list` depends has appeared, vanished or been retargeted. Lists no directory. */
export async function isStale(root: VaultRoot, list: PathList): Promise<boolean> {
  return !isDeepStrictEqual(await probeRealPaths(root, list.probePaths), list.probeResults);
}
