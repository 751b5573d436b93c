// The state shared by a change's commit and rollback: its temporary files in the vault, and the directories that need
// an fsync.
import fs from 'node:fs';
import nodePath from 'node:path';
import { getStepDestination, type ChangeRecord, type Step } from '../../changes/steps.ts';
import { getOrCreate } from '../../core/collections.ts';
import { getParentPath, foldName, isWithin, type VaultPath } from '../../core/paths.ts';
import { joinEntryPath, listEntryNames } from '../host-paths.ts';
import type { VaultRoot } from '../safe-path.ts';
import { resolveStepPath } from './checks.ts';
import { forEachBounded, removeFileInThreadPool, fsyncDirectory } from './durable-fs.ts';

/**
 * - `new`: the step's staged content.
 * - `old`: a hard link to the replaced file.
 * - `interim`: a hard link to the staged file, made before the replaced inode returns to its path.
 * - `begun`: the marker that the commit has passed the barrier before this step.
 * - `parked`: the note itself, during a case-only rename.
 * - `copy`: a staged recovery copy.
 */
type TemporaryFileRole = 'new' | 'old' | 'interim' | 'begun' | 'parked' | 'copy';

/** Returns `path` and its ancestor directories, excluding the root. */
function listPathAndAncestors(path: VaultPath): VaultPath[] {
  const ancestors: VaultPath[] = [];
  for (let ancestor = path; ancestor !== ''; ancestor = getParentPath(ancestor)) ancestors.push(ancestor);
  return ancestors;
}

function isWithinAny(foldedPaths: ReadonlySet<string>, path: string): boolean {
  return listPathAndAncestors(foldName(path) as VaultPath).some((ancestor) => foldedPaths.has(ancestor));
}

/**
 * Returns the indexes of the steps that need a barrier before them. Recovery infers from the names on disk whether a
 * step was applied, which is ambiguous if a change reuses a name, as when it swaps two. Barriers divide the steps into
 * unambiguous groups, and a marker file records each barrier that was passed.
 */
function findBarrierIndexes(steps: readonly Step[]): Set<number> {
  const barrierIndexes = new Set<number>();
  const vacatedPaths = new Set<string>();
  const createdPaths = new Set<string>();
  for (const [index, step] of steps.entries()) {
    const destination = getStepDestination(step);
    const reusesName = destination !== undefined && isWithinAny(vacatedPaths, destination);
    if (reusesName || (step.kind === 'removeFolder' && isWithinAny(createdPaths, step.path))) {
      barrierIndexes.add(index);
      vacatedPaths.clear();
      createdPaths.clear();
    }
    if (destination !== undefined) createdPaths.add(foldName(destination));
    if (step.kind === 'rename' || step.kind === 'removeFolder') vacatedPaths.add(foldName(step.path));
  }
  return barrierIndexes;
}

/**
 * Returns each step's staging directory: near its file, to be on the same filesystem, but outside any directory that
 * the change moves, creates or removes.
 */
function chooseStagingDirectories(steps: readonly Step[]): VaultPath[] {
  const firstMoveIndexes = new Map<VaultPath, number>();
  const changingDirectories = new Set<VaultPath>();
  for (const [index, step] of steps.entries()) {
    if (step.kind === 'makeFolder' || step.kind === 'removeFolder') changingDirectories.add(step.path);
    if (step.kind !== 'rename' || !step.folder) continue;
    for (const movedPath of [step.path, step.to]) {
      changingDirectories.add(movedPath);
      if (!firstMoveIndexes.has(movedPath)) firstMoveIndexes.set(movedPath, index);
    }
  }
  return steps.map(({ path }) => {
    const firstAncestorMove =
      steps[Math.min(...listPathAndAncestors(path).map((ancestor) => firstMoveIndexes.get(ancestor) ?? Infinity))];
    const anchorPath = firstAncestorMove?.path ?? path;
    return getParentPath(
      listPathAndAncestors(getParentPath(anchorPath)).findLast((ancestor) => changingDirectories.has(ancestor)) ??
        anchorPath,
    );
  });
}

export class TransactionContext {
  readonly root: VaultRoot;
  readonly change: ChangeRecord;
  readonly barrierIndexes: Set<number>;
  /** Tells the watchdog that the filesystem is still responding. */
  readonly tick: () => void;
  readonly #stagingDirectories: VaultPath[];
  readonly #absolutePaths = new Map<VaultPath, string>();
  readonly #dirtyDirectories = new Set<VaultPath>();

  constructor(root: VaultRoot, change: ChangeRecord, tick: () => void) {
    this.root = root;
    this.change = change;
    this.tick = tick;
    this.barrierIndexes = findBarrierIndexes(change.steps);
    this.#stagingDirectories = chooseStagingDirectories(change.steps);
  }

  getTemporaryPath(
    index: number,
    role: TemporaryFileRole,
    directory: VaultPath | undefined = this.#stagingDirectories[index],
  ): string {
    return joinEntryPath(this.#getAbsolutePath(directory ?? ('' as VaultPath)), `${this.#prefix}${index}.${role}`);
  }

  /** Marks the staging directory of step `index` as needing an fsync. */
  markStagingDirty(index: number): void {
    this.#dirtyDirectories.add(this.#stagingDirectories[index] ?? ('' as VaultPath));
  }

  /**
   * Marks the directories of `step` as dirty; call it before applying or rolling back the step. Dirty directories are
   * fsynced before they move.
   */
  async prepareStep(step: Step, index: number): Promise<void> {
    this.tick();
    const paths = step.kind === 'rename' ? [step.path, step.to] : [step.path];
    const isInsideMovedPath = (directory: VaultPath): boolean => paths.some((path) => isWithin(directory, path));
    if (step.kind === 'rename' && step.folder && [...this.#dirtyDirectories].some(isInsideMovedPath)) await this.sync();
    this.markStagingDirty(index);
    for (const path of paths) this.#dirtyDirectories.add(getParentPath(path));
  }

  /** Fsyncs the dirty directories. */
  async sync(): Promise<void> {
    await forEachBounded(this.#dirtyDirectories, (directory) => {
      this.tick();
      return fsyncDirectory(nodePath.join(this.root.folder, directory));
    });
    this.#dirtyDirectories.clear();
  }

  /** Not recursive, so that a vault root that has vanished is not recreated. */
  makeDirectory(directory: VaultPath): void {
    const { absolute, stats } = resolveStepPath(this.root, directory);
    if (!stats?.isDirectory()) fs.mkdirSync(absolute);
  }

  removeDirectory(directory: VaultPath): void {
    const { absolute, stats } = resolveStepPath(this.root, directory);
    if (stats?.isDirectory() && listEntryNames(absolute).length === 0) fs.rmdirSync(absolute);
  }

  /** Removes `files`, or by default all of this change's temporary files except parked notes. */
  removeTemporaryFiles(files: readonly string[] = this.#findTemporaryFiles()): Promise<void> {
    return forEachBounded(files, (file) => {
      this.tick();
      return removeFileInThreadPool(file);
    });
  }

  get #prefix(): string {
    return `.vaultwright-${this.change.id}-`;
  }

  #findTemporaryFiles(): string[] {
    return [...new Set(this.#stagingDirectories)].flatMap((directory) => {
      const absolute = this.#getAbsolutePath(directory);
      const names = listEntryNames(absolute).filter(
        (name) => name.startsWith(this.#prefix) && !name.endsWith('.parked'),
      );
      return names.map((name) => nodePath.join(absolute, name));
    });
  }

  #getAbsolutePath(directory: VaultPath): string {
    this.tick();
    return getOrCreate(this.#absolutePaths, directory, () => resolveStepPath(this.root, directory).absolute);
  }
}
