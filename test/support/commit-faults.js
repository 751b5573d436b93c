// Runs a tool call in this thread, with I/O errors and external edits injected between its file operations.
import { onTestFinished, vi } from 'vitest';
import { onEachStep } from './faults.cjs';

export function silenceLog() {
  const spy = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => spy.mockRestore());
}

/** Calls `onStep(index, name, ...arguments)` before each file operation of `change`. It may throw. */
export async function callWithFaults(vault, change, onStep) {
  let stepCount = 0;
  const stopIntercepting = onEachStep((...call) => onStep(stepCount++, ...call));
  try {
    const response = await vault.error(...change);
    return { response, stepCount, isSuccess: response.startsWith('no error') };
  } finally {
    stopIntercepting();
  }
}
