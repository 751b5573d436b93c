/**
 * Returns a token-bucket check that allows `burstCount` calls at once, then one per `intervalMs`. The limit is global,
 * since a client's IP address can be spoofed.
 */
export function createRateLimiter(burstCount: number, intervalMs: number): () => boolean {
  let availableCount = burstCount;
  let lastRefillTime = performance.now();
  return () => {
    const now = performance.now();
    availableCount = Math.min(burstCount, availableCount + (now - lastRefillTime) / intervalMs);
    lastRefillTime = now;
    if (availableCount < 1) return false;
    availableCount--;
    return true;
  };
}
