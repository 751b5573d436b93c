// Walks a vault. Each directory is a separate job subject, so one that hangs does not block the others.
import type { ReadError } from '../../core/errors.ts';
import { compareText, getFileKind, type VaultPath } from '../../core/paths.ts';
import { READ_TIMEOUT_PROBLEM, createReadProblem } from '../io-errors.ts';
import type { VaultRoot } from '../safe-path.ts';
import { runDiskJobs, JOB_TIMED_OUT } from './disk-thread.ts';
import { getFileStatAt, type FileStat } from './file-stat.ts';
import type { DirectoryEntries } from './jobs.ts';
import { isSerializedError } from './messages.ts';

export interface Listing {
  /** Without the root. */
  directories: VaultPath[];
  /** The symlinks to directories and notes outside the vault, which the walk did not follow. */
  links: { path: VaultPath; isDirectory: boolean }[];
  /** The directories that could not be listed. */
  problems: Map<VaultPath, ReadError>;
}

export type FileVisitor = (path: VaultPath, stat: FileStat, problem: ReadError | undefined) => void;

const ROOT_PATH = '' as VaultPath;
const MAX_HEAD_START_MS = 100;
let onDirectoriesFound: (() => void) | undefined;

/**
 * Resolves when the disk thread has been asked to stat a vault's files, or after `MAX_HEAD_START_MS`. Loading a front
 * end blocks the main thread, and the disk thread would otherwise be idle meanwhile.
 */
export function waitForScanStart(): Promise<void> {
  return new Promise((resolve) => {
    onDirectoriesFound = () => setImmediate(resolve);
    setTimeout(resolve, MAX_HEAD_START_MS);
  });
}

async function findExternalLinks(root: VaultRoot, symlinks: readonly VaultPath[]): Promise<Listing['links']> {
  const links: Listing['links'] = [];
  await runDiskJobs({ name: 'getExternalTargetType', options: { root }, isBulk: true }, symlinks, (paths, targets) => {
    for (const [index, path] of (paths as VaultPath[]).entries()) {
      const target = targets[index];
      if (target === undefined) continue;
      // If the target is unreachable, its type is inferred from the symlink's name.
      const isDirectory = typeof target === 'string' ? target === 'directory' : getFileKind(path) === 'attachment';
      if (isDirectory || getFileKind(path) !== 'attachment') links.push({ path, isDirectory });
    }
  });
  return links.sort((first, second) => compareText(first.path, second.path));
}

/**
 * Calls `visitFile` for each file as its directory is listed, so that no list of all files is held. Follows no symlink.
 * `skippedDirectories` are those that hung an earlier walk. With `findsDirectoriesFirst`, a quick walk without stats
 * comes first, after which the disk thread can do all the rest without waiting for the main thread.
 */
export async function listFiles(
  root: VaultRoot,
  visitFile: FileVisitor,
  {
    skippedDirectories = [],
    findsDirectoriesFirst = false,
  }: { skippedDirectories?: VaultPath[]; findsDirectoriesFirst?: boolean } = {},
): Promise<Listing> {
  const directories = new Set([ROOT_PATH]);
  const symlinks: VaultPath[] = [];
  const problems = new Map(skippedDirectories.map((directory) => [directory, READ_TIMEOUT_PROBLEM]));

  /** Returns the subdirectories that are new to the walk. */
  function handleEntries(entries: DirectoryEntries): VaultPath[] {
    const fileProblems = new Map(entries.problems);
    entries.files.forEach((path, index) =>
      visitFile(path, getFileStatAt(entries.fileStats, index), fileProblems.get(path)),
    );
    for (const path of entries.symlinks) symlinks.push(path);
    const newDirectories = entries.directories.filter((directory) => !directories.has(directory));
    for (const directory of newDirectories) directories.add(directory);
    return newDirectories;
  }

  function walkDirectories(paths: readonly VaultPath[], includesFiles: boolean): Promise<void> {
    const job = { name: 'listDirectory', options: { root, includesFiles }, isBulk: true } as const;
    const pendingPaths = paths.filter((path) => !problems.has(path));
    return runDiskJobs(job, pendingPaths, (subjects, responses) => {
      const newDirectories = responses.flatMap((response, index) => {
        const directory = subjects[index] as VaultPath;
        if (response === JOB_TIMED_OUT) problems.set(directory, READ_TIMEOUT_PROBLEM);
        else if (isSerializedError(response)) problems.set(directory, createReadProblem(response.failure));
        else return handleEntries(response);
        return [];
      });
      return walkDirectories(newDirectories, includesFiles);
    });
  }

  if (findsDirectoriesFirst) await walkDirectories([ROOT_PATH], false);
  onDirectoriesFound?.();
  await walkDirectories([...directories], true);
  directories.delete(ROOT_PATH);
  return { directories: [...directories], links: await findExternalLinks(root, symlinks), problems };
}
