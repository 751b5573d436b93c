// Size limits and the error type shared by all query languages.
import type { ErrorCode } from '../../core/errors.ts';

/** A parse or evaluation error. `message` is a clause: the code that catches it adds the expression or query. */
export class ExpressionError extends Error {
  readonly code: ErrorCode;

  constructor(message: string, code: ErrorCode = 'INVALID_ARGUMENT') {
    super(message);
    this.code = code;
  }
}

const MAX_VALUE_LENGTH = 1_000_000;
const MAX_TOTAL_ALLOCATION = 100_000_000;

/** Throws TOO_LARGE if `size` exceeds `MAX_VALUE_LENGTH`. Call it before allocating a string or list of that size. */
export function checkValueSize(size: number): void {
  if (size > MAX_VALUE_LENGTH)
    throw new ExpressionError(`a value would have more than ${MAX_VALUE_LENGTH} characters or items`, 'TOO_LARGE');
}

/** Tracks the total size of the values that one query allocates. With the timeout, this bounds its memory use. */
export class AllocationBudget {
  #allocatedSize = 0;

  allocateString(length: number): void {
    this.#allocatedSize += length;
    if (this.#allocatedSize > MAX_TOTAL_ALLOCATION)
      throw new ExpressionError('the query allocates too much data', 'TOO_LARGE');
  }

  allocateList(length: number): void {
    this.allocateString(4 * length + 8);
  }
}

export function joinWithSizeLimit<Item>(
  items: readonly Item[],
  separator: string,
  formatItem: (item: Item) => string,
): string {
  let size = 0;
  const texts = items.map((item) => {
    const text = formatItem(item);
    size += text.length + separator.length;
    checkValueSize(size);
    return text;
  });
  return texts.join(separator);
}

/**
 * Replaces `pattern` in `text`, after checking the size of the result. `$1` and similar sequences in `replacement` are
 * references if `pattern` is a RegExp, and literal text if it is a string.
 */
export function replaceWithSizeLimit(text: string, pattern: string | RegExp, replacement: string): string {
  const matchCount = typeof pattern === 'string' ? text.split(pattern).length : (text.match(pattern)?.length ?? 0);
  // Each `$` reference can copy up to the entire text.
  checkValueSize(
    text.length +
      matchCount * replacement.length +
      (replacement.match(/\$[`']/g)?.length ?? 0) * matchCount * text.length,
  );
  checkValueSize((replacement.match(/\$[&\d<]/g)?.length ?? 0) * text.length);
  return typeof pattern === 'string' ? text.replaceAll(pattern, () => replacement) : text.replace(pattern, replacement);
}

export function repeatWithSizeLimit(text: string, repeatCount: number): string {
  checkValueSize(text.length * repeatCount);
  return text === '' ? '' : text.repeat(repeatCount);
}
