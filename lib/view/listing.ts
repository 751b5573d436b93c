import { compareText, getParentPath, isWithin, type VaultPath } from '../core/paths.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { VaultFile } from '../index/vault-file.ts';
import { isLogseqBackup } from '../index/logseq-paths.ts';

export interface ListedEntry {
  path: VaultPath;
  type: 'note' | 'folder' | 'file';
}

export function listDirectory(snapshot: Snapshot, directory: VaultPath, recursive: boolean): ListedEntry[] {
  const isListed = ({ path }: { path: VaultPath }): boolean =>
    path !== directory && (recursive ? isWithin(path, directory) : getParentPath(path) === directory);
  const directories = snapshot.directories.filter(isListed).map(({ path }): ListedEntry => ({ path, type: 'folder' }));
  const files = snapshot.files
    .filter(isListed)
    .map(({ path, kind }): ListedEntry => ({ path, type: kind === 'note' ? 'note' : 'file' }));
  return [...directories, ...files].sort((first, second) => compareText(first.path, second.path));
}

/** Returns the notes under `directory`, including unreadable ones. */
export function listNotes(snapshot: Snapshot, directory: VaultPath): VaultFile[] {
  return snapshot.files.filter(
    (file) => file.kind === 'note' && (directory === '' ? !isLogseqBackup(file) : isWithin(file.path, directory)),
  );
}

export function listRecentNotes(snapshot: Snapshot, directory: VaultPath, since: number): VaultFile[] {
  return listNotes(snapshot, directory)
    .filter(({ modified }) => modified >= since)
    .sort((first, second) => second.modified - first.modified);
}

/** Returns the directories up to `depth` levels below `root`, each with its recursive note count. */
export function buildDirectoryTree(
  snapshot: Snapshot,
  root: VaultPath,
  depth: number,
): { path: VaultPath; notes: number }[] {
  const directNoteCounts = new Map<VaultPath, number>();
  for (const { path } of listNotes(snapshot, root)) {
    const parent = getParentPath(path);
    directNoteCounts.set(parent, (directNoteCounts.get(parent) ?? 0) + 1);
  }
  const noteCounts = new Map<VaultPath, number>();
  for (const [parent, count] of directNoteCounts) {
    for (let directory = parent; directory !== ''; directory = getParentPath(directory))
      noteCounts.set(directory, (noteCounts.get(directory) ?? 0) + count);
  }
  const maxDepth = depth + (root === '' ? 0 : root.split('/').length);
  return snapshot.directories
    .filter(({ path }) => path !== root && isWithin(path, root) && path.split('/').length <= maxDepth)
    .map(({ path }) => ({ path, notes: noteCounts.get(path) ?? 0 }));
}

export function formatModifiedTime(file: VaultFile): string {
  return new Date(file.modified).toISOString();
}
