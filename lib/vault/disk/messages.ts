// The messages between the main thread and the disk and commit workers.
import { getSystemErrorCode, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { JobName, JobOptions } from './jobs.ts';

export interface DiskJob<Name extends JobName = JobName> {
  name: Name;
  options: JobOptions<Name>;
  /** True for part of a full scan or load, which any other job may preempt. */
  isBulk?: boolean;
}

export interface Batch {
  /** A multiple of `BATCH_SIZE`. While the thread works on a subject, its state is this plus the subject's index. */
  id: number;
  job: DiskJob;
  subjects: readonly string[];
}

export interface BatchResponse {
  id: number;
  /** One per subject. A retired thread sends only the response for the subject that it was blocked on. */
  responses: unknown[];
}

export const BATCH_SIZE = 64;
export const IDLE = 0;
/** Another thread has taken over, so this one only finishes its current subject. */
export const RETIRED = -1;

/** An error as plain data, since structured cloning drops an error's class and `code`. */
export class SerializedError {
  readonly failure: { name: string; message: string; stack?: string; code?: string; errno?: number };
  readonly stepPath: VaultPath | undefined;

  constructor(thrown: unknown) {
    const error: NodeJS.ErrnoException = thrown instanceof Error ? thrown : new Error(String(thrown));
    const { name, message, stack, errno } = error;
    this.failure = { name, message, stack, code: getSystemErrorCode(error), errno };
    this.stepPath = thrown instanceof VaultError ? thrown.stepPath : undefined;
  }
}

export function isSerializedError(response: unknown): response is SerializedError {
  return typeof response === 'object' && response !== null && 'failure' in response;
}

/** Returns `response`, or throws the error that it represents. */
export function unwrapResponse<Value>(response: Value | SerializedError): Value {
  if (!isSerializedError(response)) return response;
  const { name, code, message } = response.failure;
  if (name === 'VaultError') throw new VaultError(code as VaultError['code'], message, response.stepPath);
  throw Object.assign(new Error(message), response.failure);
}
