// Checks the preconditions of a change against the disk, for both previews and commits.
import fs from 'node:fs';
import nodePath from 'node:path';
import { PathMapping } from '../../changes/path-mapping.ts';
import {
  createExternalChangeError,
  getFingerprintKind,
  formatStatFingerprint,
  type FilePrecondition,
  type RenameStep,
  type ReplaceStep,
  type Step,
} from '../../changes/steps.ts';
import { groupBy, getOrCreate } from '../../core/collections.ts';
import { VaultError } from '../../core/errors.ts';
import { getFileName, getParentPath, foldName, joinPath, getFileKind, type VaultPath } from '../../core/paths.ts';
import { computeRevision } from '../../formats/text-file.ts';
import { listEntryNames, toPlaceholderName, tryLstat, trySystemCall } from '../host-paths.ts';
import { toIoError } from '../io-errors.ts';
import { formatPathForMessage, resolveAsSpelled, type ResolvedPath, type VaultRoot } from '../safe-path.ts';

export function createConflictError(root: VaultRoot, path: string): VaultError {
  return createExternalChangeError(formatPathForMessage(root, path));
}

/** Resolves a step's `path`, which was a real path when planned. Throws if it now passes through a symlink. */
export function resolveStepPath(root: VaultRoot, path: VaultPath): ResolvedPath {
  const resolved = resolveAsSpelled(root, path);
  if (resolved.path === path) return resolved;
  throw new VaultError(
    'NOT_ALLOWED',
    `${formatPathForMessage(root, path)} leads through a symlink. Use the real path.`,
  );
}

export function hasFileContent(absolutePath: string, bytes: Buffer): boolean {
  const stats = tryLstat(absolutePath);
  return stats?.isFile() === true && stats.size === bytes.length && fs.readFileSync(absolutePath).equals(bytes);
}

/** Returns the content of `absolute`, or undefined if it is not a regular file. */
export function readIfFile(absolutePath: string): Buffer | undefined {
  return tryLstat(absolutePath)?.isFile() ? fs.readFileSync(absolutePath) : undefined;
}

/** Identifies the inode at `absolute`. Returns undefined if there is none, or the filesystem has no inode numbers. */
export function getInodeKey(absolutePath: string): string | undefined {
  // Inode numbers can exceed Number.MAX_SAFE_INTEGER.
  const stats = tryLstat(absolutePath) && fs.lstatSync(absolutePath, { bigint: true });
  return stats && stats.ino !== 0n ? `${stats.dev}:${stats.ino}` : undefined;
}

/** True if `absolutePath` is a regular file that matches the precondition's `fingerprint`. */
export function matchesFileFingerprint(absolutePath: string, { fingerprint }: FilePrecondition): boolean {
  const stats = tryLstat(absolutePath);
  if (!stats?.isFile()) return false;
  if (getFingerprintKind(fingerprint) === 'stamp')
    return fingerprint === formatStatFingerprint(stats.size, stats.mtimeMs);
  return fingerprint === computeRevision(fs.readFileSync(absolutePath));
}

function checkWritable(root: VaultRoot, { path, absolute: absolutePath, stats }: ResolvedPath): void {
  if (stats === undefined) throw createConflictError(root, path);
  if (
    getFileKind(path) === 'org' &&
    tryLstat(nodePath.join(nodePath.dirname(absolutePath), `.#${getFileName(path)}`))
  ) {
    throw new VaultError(
      'CONFLICT',
      `${formatPathForMessage(root, path)} has unsaved changes in Emacs. Save or close it there, then try again.`,
    );
  }
  // The mode is checked too, because root may write to anything.
  if (stats.mode & 0o222 && trySystemCall(() => fs.accessSync(absolutePath, fs.constants.W_OK))) return;
  throw new VaultError('NOT_ALLOWED', `${formatPathForMessage(root, path)} is read-only. Make it writable first.`);
}

/** Simulates steps without writing, and throws at the first one that would fail on disk. */
class StepSimulator {
  /** The file that each `replace` step replaces. */
  readonly originals = new Map<Step, fs.Stats>();
  readonly #root: VaultRoot;
  readonly #tick: () => void;
  readonly #pathMapping = new PathMapping();
  readonly #replacedPaths = new Set<VaultPath>();
  /** The first `replace` step of each inode that has several hard links. */
  readonly #stepsByInode = new Map<string, ReplaceStep>();
  /** Directory entry names, by directory and then by case-folded name. */
  readonly #namesByDirectory = new Map<VaultPath, Map<string, string[]>>();

  constructor(root: VaultRoot, tick: () => void) {
    this.#root = root;
    this.#tick = tick;
  }

  applyStep(step: Step): void {
    if (step.kind === 'replace') this.#replace(step);
    else if (step.kind === 'rename') this.#rename(step);
    else if (step.kind === 'removeFolder') this.#pathMapping.removeDirectory(step.path);
    else if (step.kind === 'create') {
      this.#requireFreePath(step.path);
      this.#pathMapping.create(step.path, false);
    } else if (!this.#resolveOnDisk(step.path)?.stats?.isDirectory()) this.#pathMapping.create(step.path, true);
  }

  #resolveOnDisk(path: VaultPath): ResolvedPath | undefined {
    this.#tick();
    const origin = this.#pathMapping.getOrigin(path);
    return origin === undefined ? undefined : resolveStepPath(this.#root, origin);
  }

  #replace(step: ReplaceStep): void {
    const { path, before } = step;
    const source = this.#resolveOnDisk(path);
    if (source?.stats === undefined) throw createConflictError(this.#root, source?.path ?? path);
    this.originals.set(step, source.stats);
    checkWritable(this.#root, source);
    if (!hasFileContent(source.absolute, before)) throw createConflictError(this.#root, source.path);
    this.#replacedPaths.add(source.path);
    if (source.stats.nlink > 1) this.#requireSameContentForLinks(step, source.absolute);
  }

  /** Hard links share one content, so a change that gives them two could only succeed by separating them. */
  #requireSameContentForLinks(step: ReplaceStep, absolutePath: string): void {
    const firstStep = getOrCreate(this.#stepsByInode, getInodeKey(absolutePath) ?? absolutePath, () => step);
    if (firstStep.bytes.equals(step.bytes)) return;
    const names = [firstStep, step].map(({ path }) => formatPathForMessage(this.#root, path)).join(' and ');
    throw new VaultError(
      'NOT_ALLOWED',
      `${names} are hard links to one file, and this change gives them different content. Edit only one of them, or replace one with a copy.`,
    );
  }

  #rename({ path, to, folder: isDirectory, holds }: RenameStep): void {
    const source = this.#resolveOnDisk(path);
    if (source) checkWritable(this.#root, source);
    for (const precondition of holds) {
      const file = this.#resolveOnDisk(precondition.path);
      // A cloud placeholder has no size or mtime to compare.
      if (
        file === undefined ||
        this.#replacedPaths.has(file.path) ||
        precondition.fingerprint === formatStatFingerprint(0, 0)
      )
        continue;
      if (!matchesFileFingerprint(file.absolute, precondition)) throw createConflictError(this.#root, file.path);
    }
    this.#requireFreePath(to, path);
    this.#pathMapping.move(path, to, isDirectory);
  }

  /**
   * Throws if `path` collides with an entry other than `vacatedPath`, including a case or Unicode variant and a cloud
   * placeholder.
   */
  #requireFreePath(path: VaultPath, vacatedPath?: VaultPath): void {
    const directory = this.#pathMapping.getOrigin(getParentPath(path));
    const collisions = this.#pathMapping.findCaseVariants(path).map((entry) => entry.path);
    for (const name of directory === undefined ? [] : this.#findCollidingNames(directory, getFileName(path))) {
      if (!this.#pathMapping.isMovedOrRemoved(joinPath(directory ?? '', name)))
        collisions.push(name.startsWith('.') ? path : joinPath(getParentPath(path), name));
    }
    const collidingPath = collisions.find((collision) => collision !== vacatedPath);
    if (collidingPath !== undefined) throw createConflictError(this.#root, collidingPath);
  }

  #findCollidingNames(directory: VaultPath, targetName: string): string[] {
    this.#tick();
    const listNames = (): string[] => listEntryNames(resolveStepPath(this.#root, directory).absolute);
    const namesByFoldedName = getOrCreate(this.#namesByDirectory, directory, () => groupBy(listNames(), foldName));
    return [targetName, toPlaceholderName(targetName)].flatMap((name) => namesByFoldedName.get(foldName(name)) ?? []);
  }
}

/** Throws if `steps` no longer apply. Returns the stats of the file that each `replace` step replaces. */
export function checkSteps(root: VaultRoot, steps: readonly Step[], tick: () => void): Map<Step, fs.Stats> {
  const simulator = new StepSimulator(root, tick);
  for (const step of steps) {
    try {
      simulator.applyStep(step);
    } catch (error) {
      const cause = toIoError(error, 'A file cannot be checked');
      if (!(cause instanceof VaultError)) throw cause;
      throw new VaultError(cause.code, `${cause.message} Nothing was written.`, step.path);
    }
  }
  return simulator.originals;
}
