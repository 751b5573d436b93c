/** Appends `value` to the array under `key`, creating the array if necessary. */
export function appendToGroup<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Key, Item>(items: Iterable<Item>, getKey: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) appendToGroup(groups, getKey(item), item);
  return groups;
}

/** Returns the value under `key`, or caches and returns the result of `createValue`, which must not be undefined. */
export function getOrCreate<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  createValue: () => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) {
    value = createValue();
    cache.set(key, value);
  }
  return value;
}

/** Returns the multiset difference of `items` and `subtracted`. */
export function subtractItems(items: readonly string[], subtracted: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const item of subtracted) counts.set(item, (counts.get(item) ?? 0) + 1);
  return items.filter((item) => {
    const count = counts.get(item) ?? 0;
    counts.set(item, count - 1);
    return count <= 0;
  });
}

/** Returns the first `count` of `items` in the order of `compare`, without sorting all of them. */
export function selectTopItems<Item>(
  items: Iterable<Item>,
  count: number,
  compare: (first: Item, second: Item) => number,
): Item[] {
  let topItems: Item[] = [];
  let threshold: Item | undefined;
  for (const item of items) {
    if (threshold !== undefined && compare(item, threshold) > 0) continue;
    if (topItems.push(item) < count * 4) continue;
    topItems = topItems.sort(compare).slice(0, count);
    threshold = topItems.at(-1);
  }
  return topItems.sort(compare).slice(0, count);
}

/** Splits `files` into consecutive chunks of at most `maxCount` files and `maxBytes`. A larger file is alone in its chunk. */
export function splitIntoChunks<File extends { size: number }>(
  files: readonly File[],
  maxCount: number,
  maxBytes: number,
): File[][] {
  const chunks: File[][] = [];
  let chunkBytes = 0;
  for (const file of files) {
    const chunk = chunks.at(-1);
    chunkBytes += file.size;
    if (chunk && chunk.length < maxCount && chunkBytes <= maxBytes) chunk.push(file);
    else {
      chunks.push([file]);
      chunkBytes = file.size;
    }
  }
  return chunks;
}
