// Measures results as they are sent: in UTF-8 bytes of their JSON.

/** Codex removes the middle of a larger result, so that paging would skip text that the model never saw. */
export const MAX_RESULT_BYTES = 40_000;

/** Returns the size of `value` as JSON, in UTF-8 bytes. Every limit on a result is checked with this function. */
export function measureJsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? '');
}

/** A UTF-16 code unit takes at most this many bytes in JSON, as `\u0000` does. */
const MAX_CODE_UNIT_BYTES = 6;
const QUOTE_BYTES = 2;

/**
 * Returns the length of the longest prefix of `text` that takes at most `byteBudget` bytes inside a JSON string. The
 * prefix never ends within a surrogate pair.
 */
export function computeFittingLength(text: string, byteBudget: number): number {
  if (text.length <= byteBudget && measureJsonBytes(text) - QUOTE_BYTES <= byteBudget) return text.length;
  let length = 0;
  let remainingBytes = byteBudget;
  while (length < text.length) {
    // Each chunk but the last few is certain to fit, so every character is measured once.
    let end = Math.min(length + Math.max(Math.floor(remainingBytes / MAX_CODE_UNIT_BYTES), 1), text.length);
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    remainingBytes -= measureJsonBytes(text.slice(length, end)) - QUOTE_BYTES;
    if (remainingBytes < 0) break;
    length = end;
  }
  return length;
}

/** Returns `text`, or its start and an ellipsis if it takes more than `byteBudget` bytes inside a JSON string. */
export function truncateToBytes(text: string, byteBudget: number): string {
  if (computeFittingLength(text, byteBudget) === text.length) return text;
  return `${text.slice(0, computeFittingLength(text, byteBudget - Buffer.byteLength('…')))}…`;
}
