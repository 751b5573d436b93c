// The thread that reports which paths may have changed. It never decides what did.
import { isDeepStrictEqual } from 'node:util';
import type { Worker } from 'node:worker_threads';
import { log } from '../../core/log.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { SnapshotData } from '../../index/snapshot.ts';
import { startWorker } from '../disk/threads.ts';
import type { WatchMessage } from './watch-worker.ts';

export class VaultWatcher {
  hasFailed = false;
  /** The `performance.now()` since which every directory has been watched. */
  readyAt = Infinity;
  readonly #worker: Worker;
  #watchedPaths: readonly VaultPath[] | undefined;
  #pendingRequestCount = 0;

  /** `onChange` gets the empty path if anything may have changed. */
  constructor(rootDirectory: string, onChange: (path: VaultPath) => void) {
    this.#worker = startWorker('#watch-worker', rootDirectory);
    this.#worker.on('error', () => this.#handleFailure('its thread stopped'));
    this.#worker.on('message', (message: WatchMessage) => {
      if (message.kind === 'changed') onChange(message.path as VaultPath);
      else if (message.kind === 'failed') this.#handleFailure(message.code);
      else if (--this.#pendingRequestCount === 0) this.readyAt = performance.now();
    });
    this.#worker.unref();
  }

  /** Watches the vault's root and the directories of `scan`, in place of those of the previous call. */
  setDirectories(scan: SnapshotData | undefined): void {
    const paths = (scan?.directories ?? []).filter(({ problem }) => problem === undefined).map(({ path }) => path);
    if (scan?.settings.configDirectory) paths.push(scan.settings.configDirectory);
    if (isDeepStrictEqual(paths, this.#watchedPaths)) return;
    this.#watchedPaths = paths;
    this.readyAt = Infinity;
    this.#pendingRequestCount++;
    this.#worker.postMessage(paths);
  }

  close(): void {
    void this.#worker.terminate();
  }

  #handleFailure(cause: string): void {
    if (!this.hasFailed) log(`Watching the vault failed (${cause}), so edits by other programs can take 3 s to show.`);
    this.hasFailed = true;
  }
}
