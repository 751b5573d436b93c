// Detects a save that races with a swap on a filesystem without hard links, by keeping the replaced file open.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoreSystemError } from '../host-paths.ts';
import { isTransientError, readDescriptor, withRetries } from './durable-fs.ts';

/** How long a program that has truncated the replaced file gets to finish writing it. */
const SAVE_COMPLETION_DELAY_MS = 100;

/** False also if the filesystem cannot read a file that has no name. */
function hasChanged(descriptor: number, expected: Buffer): boolean {
  const actual = ignoreSystemError(() => readDescriptor(descriptor)) ?? expected;
  return !actual.equals(expected);
}

/** Returns false if the rename fails in the way that Windows and SMB shares refuse to replace an open file. */
function trySwap(swapFile: () => void): boolean {
  try {
    swapFile();
    return true;
  } catch (error) {
    if (!isTransientError(error)) throw error;
    return false;
  }
}

/**
 * Calls `swapFile`, which replaces `target`. Returns the content of the replaced file if another program changed it
 * from `expected` during the swap, and otherwise undefined.
 */
export async function swapWhileOpen(
  target: string,
  expected: Buffer,
  swapFile: () => void,
): Promise<Buffer | undefined> {
  const descriptor = await withRetries(() => fs.openSync(target, 'r'));
  try {
    if (trySwap(swapFile)) {
      if (!hasChanged(descriptor, expected)) return undefined;
      await sleep(SAVE_COMPLETION_DELAY_MS);
      const saved = readDescriptor(descriptor);
      return saved.length > 0 ? saved : expected;
    }
  } finally {
    fs.closeSync(descriptor);
  }
  await withRetries(swapFile);
  return undefined;
}
