import { createInvalidArgumentError, quote } from './errors.ts';

/** Returns a pattern that matches `text` literally. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Tries the `u` flag first: it enables `\p{…}` and astral characters, but rejects needless escapes such as `\-`. */
export function compilePattern(source: string, flags: string): RegExp {
  let cause = '';
  for (const allFlags of [`${flags}u`, flags]) {
    try {
      return new RegExp(source, allFlags);
    } catch (error) {
      cause = error instanceof Error ? error.message.slice(error.message.lastIndexOf(': ') + 2) : '';
    }
  }
  throw createInvalidArgumentError(
    `${quote(source)} is not a valid JavaScript regular expression (${cause}). Fix it, or pass it as literal text.`,
  );
}
