// Describes system errors for callers. Node's messages contain host paths, so they are never passed on.
import { getSystemErrorCode, VaultError, type ReadError } from '../core/errors.ts';
import { formatByteLimit, LIMITS } from '../core/limits.ts';

const READ_TIMEOUT_SECONDS = LIMITS.readMilliseconds / 1000;

const DESCRIPTIONS_BY_CODE: Record<string, string> = {
  EACCES: 'permission is denied; check its permissions',
  EPERM: 'it is not permitted; check its permissions, or close the program that holds it',
  EBUSY: 'another program holds it; close that program',
  EAGAIN: 'another program holds it; try again',
  ENOSPC: 'the disk is full; free some space',
  EDQUOT: 'the disk quota is used up; free some space',
  EFBIG: 'the file would exceed a size limit; free some space',
  EROFS: 'the drive is read-only; mount it for writing',
  EMFILE: 'too many files are open; try again',
  EXDEV: 'it would cross to another drive; move it by hand',
};

export const PLACEHOLDER_PROBLEM: ReadError = {
  code: 'IO',
  reason: 'is a cloud placeholder; download it to this computer',
};
export const READ_TIMEOUT_PROBLEM: ReadError = {
  code: 'TIMEOUT',
  reason: `took over ${READ_TIMEOUT_SECONDS} s to read; if it is on a cloud drive, download it`,
};

/**
 * The `errno` that macOS returns for a file that iCloud has evicted. Node has no code for it; on Linux it is EAGAIN.
 */
const ICLOUD_EVICTED_ERRNO = -11;

function describeSystemError(error: unknown): string {
  const code = getSystemErrorCode(error) ?? 'unknown error';
  if (code !== 'EAGAIN' && (error as NodeJS.ErrnoException | undefined)?.errno === ICLOUD_EVICTED_ERRNO)
    return 'it is only in the cloud; download it to this computer';
  return `${code}: ${DESCRIPTIONS_BY_CODE[code] ?? 'check the drive and try again'}`;
}

export function createReadProblem(error: unknown): ReadError {
  return { code: 'IO', reason: `cannot be read (${describeSystemError(error)})` };
}

/** `subject` is the start of the message. */
export function createDiskTimeoutError(subject: string): VaultError {
  return new VaultError(
    'TIMEOUT',
    `${subject} did not answer within ${READ_TIMEOUT_SECONDS} s. Reconnect its drive, or download it.`,
  );
}

export function createTooLargeProblem(limitBytes: number): ReadError {
  const reason = `is larger than ${formatByteLimit(limitBytes)}; split it, or open it in another program`;
  return { code: 'TOO_LARGE', reason };
}

/**
 * Converts a system error to a `VaultError` whose message starts with `summary`. Returns any other `error` unchanged.
 */
export function toIoError(error: unknown, summary: string): unknown {
  if (error instanceof VaultError || getSystemErrorCode(error) === undefined) return error;
  return new VaultError('IO', `${summary} (${describeSystemError(error)}).`);
}
