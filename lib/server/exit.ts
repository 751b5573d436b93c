import { hungWorkers } from '../vault/disk/threads.ts';

/** Flushes stdout and stderr, then exits with `code`. */
export async function flushAndExit(code: number): Promise<never> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  );
  // `process.exit` joins the worker threads, so it would block forever on one that hangs in a system call.
  if (hungWorkers.size > 0) process.kill(process.pid, 'SIGKILL');
  return process.exit(code);
}

/**
 * On a stop signal, awaits `shutDown`, which completes any write in progress, then exits with `code`. Ignores repeated
 * signals.
 */
export function registerStopSignals(shutDown: () => Promise<void>, code: number = 0): void {
  let exitPromise: Promise<never> | undefined;
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(signal, () => void (exitPromise ??= shutDown().then(() => flushAndExit(code))));
}
