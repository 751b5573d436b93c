import { setImmediate as nextTurn } from 'node:timers/promises';
import { throwIfAborted } from './errors.ts';

const TIME_SLICE_MS = 20;

/** Splits long work into time slices, so that other requests are served in between and cancellation takes effect. */
export class CooperativeScheduler {
  /** The `performance.now()` value at which the current time slice ends. */
  deadline = performance.now() + TIME_SLICE_MS;
  readonly #signal: AbortSignal | undefined;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  /**
   * Throws if the signal is aborted, and yields to the event loop if the time slice has expired. Cheap to call often.
   */
  async yieldIfDue(): Promise<void> {
    throwIfAborted(this.#signal);
    if (performance.now() < this.deadline) return;
    await nextTurn();
    this.deadline = performance.now() + TIME_SLICE_MS;
  }
}
