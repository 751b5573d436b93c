// The read operations on a vault's files. All run in the disk thread, so a hung filesystem blocks only the calls that
// need it.
import type { VaultPath } from '../../core/paths.ts';
import type { PathPurpose } from '../../view/storage.ts';
import { createDiskTimeoutError, READ_TIMEOUT_PROBLEM } from '../io-errors.ts';
import { formatPathForMessage, type VaultRoot } from '../safe-path.ts';
import { runDiskJob, runDiskJobs, JOB_TIMED_OUT, type JobResponse } from './disk-thread.ts';
import type { JobResult, JobName, LocatedEntry } from './jobs.ts';
import { isSerializedError, unwrapResponse, type DiskJob } from './messages.ts';
import { EMPTY_FILE_STAT, unpackRead, type FileRead } from './file-stat.ts';

/** Throws what the job threw, or TIMEOUT if the disk hangs on `path`. */
async function runJobOrThrow<Name extends JobName>(
  job: DiskJob<Name>,
  root: VaultRoot,
  path: string,
): Promise<JobResult<Name>> {
  const response = await runDiskJob(job, path);
  if (response === JOB_TIMED_OUT)
    throw createDiskTimeoutError(path === '' ? "The vault's directory" : formatPathForMessage(root, path));
  return unwrapResponse(response);
}

function toFileRead(response: JobResponse<'read'>): FileRead {
  return response === JOB_TIMED_OUT
    ? { fileStat: EMPTY_FILE_STAT, result: READ_TIMEOUT_PROBLEM }
    : unpackRead(unwrapResponse(response));
}

/** Resolves `rawPath`. Throws if `purpose` does not permit access to it. */
export function locateInVault(root: VaultRoot, rawPath: string, purpose: PathPurpose): Promise<LocatedEntry> {
  return runJobOrThrow({ name: 'locate', options: { root, purpose } }, root, rawPath);
}

/** Resolves each of the stored `paths`. The result is undefined for one that is forbidden or unreachable. */
export async function locateAll(root: VaultRoot, paths: readonly VaultPath[]): Promise<(LocatedEntry | undefined)[]> {
  const located = new Map<string, LocatedEntry>();
  await runDiskJobs({ name: 'locate', options: { root, purpose: 'stored' } }, paths, (subjects, responses) => {
    for (const [index, response] of responses.entries())
      if (response !== JOB_TIMED_OUT && !isSerializedError(response)) located.set(subjects[index] as string, response);
  });
  return paths.map((path) => located.get(path));
}

/**
 * Lists `directory`, including dot files, with each cloud placeholder under its file's name. Empty if `directory` does
 * not exist.
 */
export function listNames(root: VaultRoot, directory: VaultPath): Promise<string[]> {
  return runJobOrThrow({ name: 'listNames', options: { root } }, root, directory);
}

/** Reads `path` as text, or as bytes if `limitBytes` is set. Returns null if it is not a regular file. */
export async function readInVault(
  root: VaultRoot,
  path: string,
  purpose: 'stored' | 'settings',
  limitBytes?: number,
): Promise<FileRead> {
  return toFileRead(await runDiskJob({ name: 'read', options: { root, purpose, limitBytes } }, path));
}

/**
 * Calls `onRead` with each text as it arrives. Only one file is open at a time, so a descriptor limit cannot make a
 * read fail.
 */
export function readTexts(
  root: VaultRoot,
  paths: readonly VaultPath[],
  onRead: (read: FileRead, path: VaultPath) => void,
): Promise<void> {
  return runDiskJobs({ name: 'read', options: { root }, isBulk: true }, paths, (subjects, responses) => {
    responses.forEach((response, index) => onRead(toFileRead(response), subjects[index] as VaultPath));
  });
}

/** Throws if the vault's root directory is gone. */
export function checkRoot(root: VaultRoot): Promise<void> {
  return runJobOrThrow({ name: 'checkRoot', options: { root } }, root, '');
}

export function findConfigDirectory(root: VaultRoot): Promise<VaultPath | undefined> {
  return runJobOrThrow({ name: 'findConfigDirectory', options: { root } }, root, '');
}
