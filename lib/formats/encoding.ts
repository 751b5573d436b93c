// Converts between a file's bytes and its text. Text is UTF-8, or UTF-16 with a byte order mark.
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { ReadError } from '../core/errors.ts';

/** `invalid` means that decoding replaced at least one byte sequence with U+FFFD, so it cannot be reversed. */
export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'invalid';

export interface DecodedText {
  /** Without the byte order mark, and with its line endings as saved. */
  source: string;
  encoding: Encoding;
  /** The bytes that `source` was decoded from. Set only if `encoding` is `invalid` and `source` is unedited. */
  originalBytes?: Uint8Array;
}

/** Completes a sentence that starts with a file's name. */
export const INVALID_BYTES_REASON = 'has bytes that are not valid UTF-8';

const BINARY_SAMPLE_LENGTH = 256;

/**
 * True if `source` starts with a sample that contains NUL and is at least one quarter control characters. UTF-16
 * without a byte order mark can be valid UTF-8, and an edit would mix the two encodings. A stray NUL is still text.
 */
function isBinary(source: string): boolean {
  const sample = source.slice(0, BINARY_SAMPLE_LENGTH);
  if (!sample.includes('\0')) return false;
  const controlCount = sample.match(/[^\P{Cc}\t\n\r]/gu)?.length ?? 0;
  return controlCount >= 2 && controlCount * 4 >= sample.length;
}

/** Decodes any `bytes`, including binary data, replacing invalid sequences with U+FFFD. Never save the result. */
export function decodeLossy(bytes: Buffer): string {
  return legacyHookDecode(bytes, 'utf-8');
}

/** Decodes `bytes` so that `encodeText` returns them again. Returns a `Problem` for binary data. */
export function decodeText(bytes: Buffer): DecodedText | ReadError {
  const source = decodeLossy(bytes);
  if (isBinary(source))
    return {
      code: 'UNSUPPORTED_ENCODING',
      reason: 'is binary, UTF-32, or UTF-16 without a byte order mark; save it as UTF-8',
    };
  const bomEncoding = getBOMEncoding(bytes);
  const decoded: DecodedText = { source, encoding: bomEncoding === 'utf-8' ? 'utf-8-bom' : (bomEncoding ?? 'utf-8') };
  if (!source.includes('\uFFFD') || encodeText(decoded).equals(bytes)) return decoded;
  // The bytes are copied, since the caller may reuse its buffer.
  return { source, encoding: 'invalid', originalBytes: new Uint8Array(bytes) };
}

/** Like `decodeText`, but also returns a `Problem` for invalid bytes. For input that must not contain substitutions. */
export function decodeValidText(bytes: Buffer): DecodedText | ReadError {
  const decoded = decodeText(bytes);
  if (!('source' in decoded) || decoded.encoding !== 'invalid') return decoded;
  return { code: 'UNSUPPORTED_ENCODING', reason: `${INVALID_BYTES_REASON}; convert it to UTF-8` };
}

/** The inverse of `decodeText`. To save an edited text, use `TextFile.encode`, which rejects a lossy result. */
export function encodeText({ source, encoding, originalBytes }: DecodedText): Buffer {
  if (originalBytes) return Buffer.from(originalBytes);
  if (encoding === 'utf-8-bom') return Buffer.from(`\uFEFF${source}`);
  if (encoding === 'utf-16le') return Buffer.from(`\uFEFF${source}`, 'utf16le');
  if (encoding === 'utf-16be') return Buffer.from(`\uFEFF${source}`, 'utf16le').swap16();
  return Buffer.from(source);
}

/** True if `decodeText` returns the source of `text` for the bytes that `encodeText` returns for it. */
export function isEncodable({ source, encoding }: DecodedText): boolean {
  const gainsByteOrderMark = encoding === 'utf-8' && source.startsWith('\uFEFF');
  return source.isWellFormed() && !gainsByteOrderMark && !isBinary(source);
}

/** True if `first` and `second` encode to the same bytes. Different invalid bytes can decode to the same `source`. */
export function hasSameBytes(first: DecodedText, second: DecodedText): boolean {
  if (first.source !== second.source || first.encoding !== second.encoding) return false;
  return first.encoding !== 'invalid' || encodeText(first).equals(encodeText(second));
}
