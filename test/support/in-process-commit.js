import { vi } from 'vitest';
import { performJob } from '../../lib/vault/commit/commit-jobs.ts';
import * as commitThread from '../../lib/vault/commit/commit-thread.ts';
import { unwrapResponse } from '../../lib/vault/disk/messages.ts';
import { WorkerHeartbeat } from '../../lib/vault/disk/worker-heartbeat.ts';

/** Runs commit jobs in this thread until the test ends, so that the test can interceptCalls their `fs` calls. */
export function commitInThisThread() {
  vi.spyOn(commitThread, 'prepareCommitThread').mockReturnValue();
  vi.spyOn(commitThread, 'runCommitJob').mockImplementation(async (job) =>
    unwrapResponse(await performJob(job, new WorkerHeartbeat())),
  );
}
