const TICK_COUNT_INDEX = 0;
const STATE_INDEX = 1;

/** The stages of a commit job, stored as the heartbeat's `state`. Only the main thread sets `aborted`. */
export const COMMIT_STAGE = { checking: 0, writing: 1, committed: 2, aborted: 3 } as const;

/** Memory shared with a worker, which shows the worker's state even while it is blocked. */
export class WorkerHeartbeat {
  readonly memory: SharedArrayBuffer;
  readonly #sharedValues: Int32Array;

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(8)) {
    this.memory = memory;
    this.#sharedValues = new Int32Array(memory);
  }

  /** Identifies the worker's current job or stage. Initially 0. */
  get state(): number {
    return Atomics.load(this.#sharedValues, STATE_INDEX);
  }

  /** Atomically changes the state from `from` to `to`. Returns false if the other thread changed it first. */
  compareAndSetState(from: number, to: number): boolean {
    return Atomics.compareExchange(this.#sharedValues, STATE_INDEX, from, to) === from;
  }

  /** Signals that the worker is making progress. */
  tick(): void {
    Atomics.add(this.#sharedValues, TICK_COUNT_INDEX, 1);
  }

  /**
   * Calls `onStall` with the stall's duration at each check that finds no new tick. The duration is derived from the
   * check count, so system sleep does not look like a hang. The timer keeps the process alive.
   */
  watch(onStall: (stalledMs: number) => void): NodeJS.Timeout {
    const checkIntervalMs = 250;
    let lastTickCount: number | undefined;
    let stalledMs = 0;
    return setInterval(() => {
      const tickCount = Atomics.load(this.#sharedValues, TICK_COUNT_INDEX);
      stalledMs = tickCount === lastTickCount ? stalledMs + checkIntervalMs : 0;
      lastTickCount = tickCount;
      if (stalledMs > 0) onStall(stalledMs);
    }, checkIntervalMs);
  }
}
