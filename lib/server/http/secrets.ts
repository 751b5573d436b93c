import { createHash, timingSafeEqual } from 'node:crypto';

/**
 * Returns the SHA-256 of `secret`, which must be long and random. A slow hash would add no security, and would let
 * unauthenticated clients exhaust the CPU.
 */
export function hashSecret(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** Compares the hash of `secret` with `hash` in constant time. */
export function matchesHash(secret: string, hash: string): boolean {
  const actual = Buffer.from(hashSecret(secret));
  const expected = Buffer.from(hash);
  return actual.length === expected.length && timingSafeEqual(actual, expected);
}
