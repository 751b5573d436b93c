// Tells a front end how far the index is built, while a call waits for it.
import type { IndexProgress } from '../vault/cache/file-indexer.ts';
import type { VaultSet } from '../vault/vault-set.ts';

/** A call that ends sooner reports nothing. */
const REPORT_DELAY_MS = 2000;
const POLL_INTERVAL_MS = 100;

/** Returns the result of `call`. Until then, passes each higher count of indexed files to `report`. */
export async function withIndexProgress<Result>(
  vaults: Pick<VaultSet, 'indexProgress'>,
  call: Promise<Result>,
  report: (progress: IndexProgress) => void,
): Promise<Result> {
  let reportedCount = -1;
  function pollProgress(): void {
    const progress = vaults.indexProgress;
    timer = setTimeout(pollProgress, POLL_INTERVAL_MS);
    // MCP requires that progress increases with each notification.
    if (progress === undefined || progress.indexedCount <= reportedCount) return;
    reportedCount = progress.indexedCount;
    report(progress);
  }
  let timer = setTimeout(pollProgress, REPORT_DELAY_MS);
  try {
    return await call;
  } finally {
    clearTimeout(timer);
  }
}

export function formatIndexProgress({ indexedCount, totalCount }: IndexProgress): string {
  return `Indexing the vault: ${indexedCount} of ${totalCount} files`;
}
