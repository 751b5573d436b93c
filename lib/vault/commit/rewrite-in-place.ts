// Changes the content of an inode that another program may be appending to.
import fs from 'node:fs';
import type { ReplaceStep } from '../../changes/steps.ts';
import { writeDescriptor, readDescriptor } from './durable-fs.ts';

const MAX_TRUNCATE_ATTEMPT_COUNT = 8;

/** Returns the bytes of `content` after `prefix`, or undefined if `content` does not start with `prefix`. */
export function stripPrefix(content: Buffer, prefix: Buffer): Buffer | undefined {
  return content.subarray(0, prefix.length).equals(prefix) ? content.subarray(prefix.length) : undefined;
}

/**
 * Parses `content` as the result of a rewrite from `before` to `bytes` that stopped at any point. Returns the bytes
 * that another program appended to that result, or undefined if `content` does not start with one.
 */
export function stripPartialRewrite(content: Buffer, { before, bytes }: ReplaceStep): Buffer | undefined {
  const commonLength = Math.min(before.length, bytes.length);
  const head = content.subarray(0, commonLength);
  if (head.length < commonLength) return undefined;
  if (!head.every((byte, offset) => byte === before[offset] || byte === bytes[offset])) return undefined;
  const tail = content.subarray(commonLength);
  const padding = (before.length > bytes.length ? before : bytes).subarray(commonLength);
  if (stripPrefix(padding, tail) !== undefined) return Buffer.alloc(0);
  return stripPrefix(tail, padding) ?? tail;
}

/** Appends `bytes` to `file`. Unlike `fs.appendFileSync`, it never creates the file. */
export function appendBytes(file: string, bytes: Buffer): void {
  const descriptor = fs.openSync(file, fs.constants.O_WRONLY | fs.constants.O_APPEND);
  try {
    writeDescriptor(descriptor, bytes);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Extends `file`, which contained `current`, with `padding`. O_APPEND cannot overwrite a concurrent append.
 * Returns the bytes that another program appended before the padding, or undefined if they cannot be identified.
 */
function extendFile(file: string, descriptor: number, current: Buffer, padding: Buffer): Buffer | undefined {
  appendBytes(file, padding);
  const tail = stripPrefix(readDescriptor(descriptor), current);
  if (tail === undefined) return undefined;
  if (tail.equals(padding)) return Buffer.alloc(0);
  const startsWithPadding = stripPrefix(tail, padding) !== undefined;
  const endsWithPadding = tail.subarray(-padding.length).equals(padding);
  if (startsWithPadding === endsWithPadding) return undefined;
  return tail.subarray(0, startsWithPadding ? 0 : -padding.length);
}

export interface RewriteRequest {
  file: string;
  /** Open on `file` for reading and writing, at offset 0. */
  descriptor: number;
  /** The content of `file` when the caller last read it. */
  current: Buffer;
  replacement: Buffer;
  /** Receives bytes that another program appended to `file`, before they are overwritten. */
  onAppend: (appended: Buffer) => void;
}

/**
 * Rewrites `file` to `replacement`, followed by any bytes that another program appends meanwhile.
 * Returns false, having overwritten nothing, if another program changed `file` in any other way.
 */
export function rewriteInPlace({ file, descriptor, current, replacement, onAppend }: RewriteRequest): boolean {
  const chunks = [replacement];
  function preserveAppend(appended: Buffer): void {
    if (appended.length === 0) return;
    onAppend(appended);
    chunks.push(appended);
  }

  if (replacement.length > current.length) {
    const appended = extendFile(file, descriptor, current, replacement.subarray(current.length));
    if (appended === undefined) return false;
    preserveAppend(appended);
  } else if (replacement.length < current.length) {
    // No system call truncates conditionally, so the size check comes directly before the truncation.
    let expected = current;
    for (let attemptCount = 1; fs.fstatSync(descriptor).size !== expected.length; attemptCount++) {
      const actual = readDescriptor(descriptor);
      const appended = stripPrefix(actual, expected);
      if (appended === undefined || attemptCount === MAX_TRUNCATE_ATTEMPT_COUNT) return false;
      preserveAppend(appended);
      expected = actual;
    }
    fs.ftruncateSync(descriptor, replacement.length + expected.length - current.length);
  }
  writeDescriptor(descriptor, Buffer.concat(chunks));
  return true;
}
