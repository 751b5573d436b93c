// A cross-process lock made of empty files that name their owner. A process holds it when its `hold` file is the only
// live one. Names are never reused, so removing a dead owner's file cannot release a live owner's lock. Lock libraries
// expire locks by age instead, which delays a restart and revokes the lock of a slow process.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { throwIfAborted, VaultError } from '../../core/errors.ts';
import { HEARTBEAT_INTERVAL_MS, LockOwners } from './lock-owner.ts';

export interface Lock {
  /** The lock is held while this file exists. */
  file: string;
  release: () => void;
}

const LOCK_TIMEOUT_MS = 30_000;

/**
 * Returns the file names of live owners: `hold` files, then `wait` files, oldest first. Deletes those of dead owners.
 */
async function listLiveEntries(directory: string, owners: LockOwners): Promise<string[]> {
  const liveNames: string[] = [];
  for (const name of fs.readdirSync(directory).sort()) {
    const [, kind, owner] = /^(hold|wait)-(.+)$/.exec(name) ?? [];
    if (owner === undefined) continue;
    const file = path.join(directory, name);
    if (!(await owners.isAlive(owner, file))) {
      owners.removeSocket(owner);
      fs.rmSync(file, { force: true });
    }
    // Expired waiters are skipped, so that a paused one cannot block the queue forever.
    else if (kind === 'hold' || Date.now() - Number.parseInt(owner) <= LOCK_TIMEOUT_MS) liveNames.push(name);
  }
  return liveNames;
}

/** Waits for the lock in `directory`. Waiting processes acquire it in FIFO order. */
export async function acquireLock(directory: string, signal?: AbortSignal): Promise<Lock> {
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  const owners = new LockOwners(directory);
  const waitName = `wait-${owners.localOwner}`;
  const holdName = `hold-${owners.localOwner}`;
  const createEntry = (name: string): void => fs.writeFileSync(path.join(directory, name), '', { mode: 0o600 });
  const removeEntry = (name: string): void => fs.rmSync(path.join(directory, name), { force: true });

  createEntry(waitName);
  const server = owners.listen();
  const heartbeat = setInterval(() => {
    for (const name of [waitName, holdName])
      fs.utimes(path.join(directory, name), new Date(), new Date(), () => undefined);
  }, HEARTBEAT_INTERVAL_MS).unref();
  function releaseLock(): void {
    clearInterval(heartbeat);
    server?.close();
    // A failure here must not turn a committed change into an error.
    for (const name of [holdName, waitName]) {
      try {
        removeEntry(name);
      } catch {
        fs.rm(path.join(directory, name), { force: true, maxRetries: 10, recursive: true }, () => undefined);
      }
    }
  }

  try {
    for (const deadline = performance.now() + LOCK_TIMEOUT_MS; performance.now() < deadline;) {
      throwIfAborted(signal);
      if (((await listLiveEntries(directory, owners))[0] ?? waitName) === waitName) {
        createEntry(holdName);
        const otherHoldNames = (await listLiveEntries(directory, owners)).filter(
          (name) => name !== holdName && name.startsWith('hold-'),
        );
        if (otherHoldNames.length === 0) return { file: path.join(directory, holdName), release: releaseLock };
        removeEntry(holdName);
      }
      await sleep(2 + Math.random() * 6);
    }
    throw new VaultError(
      'TIMEOUT',
      `Another Vaultwright process has held this vault's lock for ${LOCK_TIMEOUT_MS / 1000} s, and may be paused. Nothing was changed; try again.`,
    );
  } catch (error) {
    releaseLock();
    throw error;
  }
}
