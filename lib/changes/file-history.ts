// Follows files through the renames in the change records.
import { getOrCreate } from '../core/collections.ts';
import { isInTrash, isWithin, rebasePath, type VaultPath } from '../core/paths.ts';
import type { ChangeHeader, RenameStep } from './steps.ts';

export type ChangeSteps = Pick<ChangeHeader, 'steps'>;

/** The effect of one change on one file. */
export interface HistoryEntry {
  change: ChangeHeader;
  /** The file's path before the change. Undefined if the change created the file. */
  pathBefore: VaultPath | undefined;
  /** The index of the first step that replaced the file's text, if any did. */
  replaceStepIndex: number | undefined;
  /** The file's fingerprint when the change moved it, if it did. */
  fingerprint: string | undefined;
}

/** A path that a file had during a change, and the file's path after the newest change. */
export interface FileTrace {
  path: VaultPath;
  /** Null if another file has been created at, or moved to, that path since. */
  lastKnownPath: VaultPath | null;
  /** The index of the step that wrote the file. Undefined for a move. */
  writeStepIndex?: number;
}

/** Returns the old and new path of each file that `step` moved. */
function listFileMoves(step: RenameStep): { from: VaultPath; to: VaultPath }[] {
  return step.holds.map(({ path }) => ({ from: path, to: rebasePath(path, step.path, step.to) }));
}

/** Returns `path`, followed by each path to which the changes in `oldestFirst` moved its file. */
function listSuccessivePaths(oldestFirst: readonly ChangeSteps[], path: VaultPath): VaultPath[] {
  const paths = [path];
  let currentPath = path;
  for (const { steps } of oldestFirst) {
    for (const step of steps) {
      if (step.kind !== 'rename' || !isWithin(currentPath, step.path)) continue;
      currentPath = rebasePath(currentPath, step.path, step.to);
      paths.push(currentPath);
    }
  }
  return paths;
}

/** Returns the final path, possibly in the trash, of the file that was at `path` before the changes in `oldestFirst`. */
export function getPathAfter(oldestFirst: readonly ChangeSteps[], path: VaultPath): VaultPath {
  return listSuccessivePaths(oldestFirst, path).at(-1) ?? path;
}

/** Like `getPathAfter`, but for a file that ends in the trash, returns the path from which it was deleted. */
export function getLastPathOutsideTrash(oldestFirst: readonly ChangeSteps[], path: VaultPath): VaultPath {
  return listSuccessivePaths(oldestFirst, path).findLast((laterPath) => !isInTrash(laterPath)) ?? path;
}

/** Returns the effect of `change` on the file that it left at `finalPath`, or undefined if it had none. */
export function findHistoryEntry(change: ChangeHeader, finalPath: VaultPath): HistoryEntry | undefined {
  const entry: HistoryEntry = { change, pathBefore: finalPath, replaceStepIndex: undefined, fingerprint: undefined };
  let path = finalPath;
  for (const [index, step] of [...change.steps.entries()].reverse()) {
    if (step.kind === 'create' && step.path === path) return { ...entry, pathBefore: undefined };
    if (step.kind === 'replace' && step.path === path) entry.replaceStepIndex = index;
    if (step.kind !== 'rename' || !isWithin(path, step.to)) continue;
    const earlierPath = rebasePath(path, step.to, step.path);
    entry.fingerprint = step.holds.find((file) => file.path === earlierPath)?.fingerprint ?? entry.fingerprint;
    path = earlierPath;
  }
  const isAffected = entry.replaceStepIndex !== undefined || entry.fingerprint !== undefined;
  return isAffected ? { ...entry, pathBefore: path } : undefined;
}

/** Returns an entry for each change that affected the file now at `path`, newest first, back to its creation. */
export function getFileHistory(newestFirst: readonly ChangeHeader[], path: VaultPath): HistoryEntry[] {
  const entries: HistoryEntry[] = [];
  let currentPath: VaultPath | undefined = path;
  for (const change of newestFirst) {
    if (currentPath === undefined) break;
    const entry = findHistoryEntry(change, currentPath);
    if (entry === undefined) continue;
    entries.push(entry);
    currentPath = entry.pathBefore;
  }
  return entries;
}

/** Returns the paths at which a change replaced a file, or from which it moved one. */
export function listSourcePaths({ steps }: ChangeSteps): VaultPath[] {
  return steps.flatMap((step) => {
    if (step.kind === 'rename') return step.holds.map(({ path }) => path);
    return step.kind === 'replace' ? [step.path] : [];
  });
}

/** Returns a change's subjects, and the old and new paths of everything that it wrote or moved. */
export function listAffectedPaths({ subjects, steps }: ChangeHeader): VaultPath[] {
  const paths = [...subjects];
  for (const step of steps) {
    if (step.kind === 'makeFolder' || step.kind === 'removeFolder') continue;
    paths.push(step.path);
    if (step.kind === 'rename') for (const { from, to } of listFileMoves(step)) paths.push(from, to);
  }
  return paths;
}

/** Returns the final path of each file that a change in `oldestFirst` moved from a path that satisfies `isMatch`. */
export function findFilesMovedFrom(
  oldestFirst: readonly ChangeSteps[],
  isMatch: (path: VaultPath) => boolean,
): VaultPath[] {
  const steps = oldestFirst.flatMap((change) => change.steps);
  return steps.flatMap((step, index) => {
    const matches = step.kind === 'rename' ? step.holds.filter(({ path }) => isMatch(path)) : [];
    return matches.map(({ path }) => getPathAfter([{ steps: steps.slice(index) }], path));
  });
}

/** Maps the path of each file that `oldestFirst` renamed to its path before them, or to null if they created it. */
export function mapToFormerPaths(oldestFirst: readonly ChangeSteps[]): Map<VaultPath, VaultPath | null> {
  const formerPaths = new Map<VaultPath, VaultPath | null>();
  for (const step of oldestFirst.flatMap(({ steps }) => steps)) {
    if (step.kind === 'create') formerPaths.set(step.path, null);
    if (step.kind !== 'rename') continue;
    for (const { from, to } of listFileMoves(step)) {
      const formerPath = formerPaths.get(from);
      formerPaths.delete(from);
      formerPaths.set(to, formerPath === undefined ? from : formerPath);
    }
  }
  return formerPaths;
}

/** Returns, for each change in `newestFirst`, a trace of every file that it wrote or moved, in step order. */
export function traceFiles(newestFirst: readonly ChangeSteps[]): FileTrace[][] {
  const lastKnownPaths = new Map<VaultPath, VaultPath | null>();
  const tracePath = (path: VaultPath): FileTrace => ({
    path,
    lastKnownPath: getOrCreate(lastKnownPaths, path, () => path),
  });
  return newestFirst.map(({ steps }) => {
    const traces: FileTrace[] = [];
    for (const [index, step] of [...steps.entries()].reverse()) {
      if (step.kind === 'replace' || step.kind === 'create')
        traces.push({ ...tracePath(step.path), writeStepIndex: index });
      if (step.kind === 'create') lastKnownPaths.set(step.path, null);
      if (step.kind !== 'rename') continue;
      for (const { from, to } of listFileMoves(step)) {
        const destination = tracePath(to);
        lastKnownPaths.set(to, null).set(from, destination.lastKnownPath);
        traces.push(destination, tracePath(from));
      }
    }
    return traces.reverse();
  });
}

/** Returns the newest change in `oldestFirst` that moved a file to `path`. */
export function findLastMoveTo(oldestFirst: readonly ChangeHeader[], path: VaultPath): ChangeHeader | undefined {
  return oldestFirst.findLast(({ steps }) => steps.some((step) => step.kind === 'rename' && isWithin(path, step.to)));
}
