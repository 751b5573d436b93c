import type { VaultPath } from './paths.ts';

export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'PATH_OUTSIDE_VAULT'
  | 'FILE_NOT_FOUND'
  | 'NOT_A_NOTE'
  | 'ALREADY_EXISTS'
  | 'NOT_ALLOWED'
  | 'NO_MATCH'
  | 'AMBIGUOUS'
  | 'CONFLICT'
  | 'INVALID_FRONTMATTER'
  | 'UNSUPPORTED_ENCODING'
  | 'TOO_LARGE'
  | 'TIMEOUT'
  | 'IO'
  | 'VAULT_NOT_FOUND'
  | 'VAULT_AMBIGUOUS';

/** The cause of an error as data, so that no code depends on the wording of a message. */
export type ErrorDetails =
  /** The preview named by `if_diff` was already applied, as `changeId`. */
  | { kind: 'previewApplied'; changeId: string }
  /** The vault has changed since the preview named by `if_diff`. */
  | { kind: 'previewOutdated' }
  /** An undo conflicts with later edits, and can be retried with `keep_later`. */
  | { kind: 'undoConflict' }
  /** Any other refusal. `reasons` are sentences for the vault's owner, without the next step for the caller. */
  | { kind: 'refusal'; reasons: string[] };

/**
 * An error that may be returned to the caller. Its message names the cause and the next step, and contains no host
 * path.
 */
export class VaultError extends Error {
  readonly code: ErrorCode;
  /** The path of the step that the file system rejected. It may be hidden, so it is never included in a result. */
  readonly stepPath: VaultPath | undefined;
  /** Set by `withDetails` on the errors that the change card distinguishes. */
  details: ErrorDetails | undefined;
  override readonly name = 'VaultError';

  /** Matches by name, since an extension imports a separate copy of this class. A subclass matches by prototype. */
  static override [Symbol.hasInstance](value: unknown): value is VaultError {
    if (this !== VaultError) return Function.prototype[Symbol.hasInstance].call(this, value);
    return value instanceof Error && value.name === 'VaultError';
  }

  constructor(code: ErrorCode, message: string, stepPath?: VaultPath) {
    super(message);
    this.code = code;
    this.stepPath = stepPath;
  }

  withDetails(details: ErrorDetails | undefined): this {
    this.details = details;
    return this;
  }

  /** Sets the sentences that the change card shows in place of `message`. */
  withReasons(reasons: string[]): this {
    return this.withDetails({ kind: 'refusal', reasons });
  }
}

export function createInvalidArgumentError(message: string): VaultError {
  return new VaultError('INVALID_ARGUMENT', message);
}

/** Returns a `catch` callback that passes a `VaultError` to `handler`, and rethrows any other error, which is a bug. */
export function onVaultError<Result>(handler: (error: VaultError) => Result): (error: unknown) => Result {
  return (error) => {
    if (error instanceof VaultError) return handler(error);
    throw error;
  };
}

/** The reason that one file cannot be read, as plain data that can be cached and sent between threads. */
export interface ReadError {
  code: ErrorCode;
  /** Completes a sentence that starts with the file's name. */
  reason: string;
}

/** Formats caller-supplied `text` for a message: quoted, escaped and truncated. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 300 ? `${text.slice(0, 300).toWellFormed()}…` : text);
}

export function quoteAll(texts: readonly string[], maxCount: number = 10): string {
  const quotedTexts = texts.slice(0, maxCount).map(quote).join(', ');
  return texts.length > maxCount ? `${quotedTexts} and ${texts.length - maxCount} more` : quotedTexts;
}

/** The `code` of a Node error, such as `ENOENT`. */
export function getSystemErrorCode(error: unknown): string | undefined {
  const code = typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}

export function createCancelledError(): VaultError {
  return new VaultError('TIMEOUT', 'The call was cancelled, and nothing was changed.');
}

/** Throws if the caller has cancelled the call. Call it only before anything is written. */
export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw createCancelledError();
}
