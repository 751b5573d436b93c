// Test files in one worker share modules and globals, so fake timers and spies are reset after each test.
import { afterEach, vi } from 'vitest';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});
