import QuickLRU from 'quick-lru';
import type { Snapshot } from '../../index/snapshot.ts';

const entries = new QuickLRU<string, { paths: readonly string[]; value: unknown }>({ maxSize: 10 });

function listPaths(snapshot: Snapshot): string[] {
  return snapshot.files.map(({ path }) => path);
}

/**
 * Memoizes `compute`, which must depend only on `key` and on the paths of `snapshot`. Each edit makes a new snapshot, so
 * `Snapshot.derive` would repeat the work for every step of a batch.
 */
export function deriveFromPaths<Value>(snapshot: Snapshot, key: readonly unknown[], compute: () => Value): Value {
  const paths = snapshot.derive(listPaths);
  const serializedKey = JSON.stringify(key);
  const entry = entries.get(serializedKey);
  if (entry?.paths.length === paths.length && entry.paths.every((path, index) => path === paths[index]))
    return entry.value as Value;
  const value = compute();
  entries.set(serializedKey, { paths, value });
  return value;
}
