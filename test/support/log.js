import { onTestFinished, vi } from 'vitest';

/** Captures stderr until the test ends. Returns a function that returns the lines logged so far. */
export function captureLog() {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([line]) => String(line));
}
