// Operations shared by the query languages: number arithmetic, relational operators and multi-key sorting.

export const NUMBER_OPERATORS = new Map<string, (left: number, right: number) => number>([
  ['+', (left, right) => left + right],
  ['-', (left, right) => left - right],
  ['*', (left, right) => left * right],
  ['/', (left, right) => left / right],
  ['%', (left, right) => left % right],
]);

/** Each operator takes a comparator result (negative, zero or positive). All return false for NaN. */
export const ORDER_OPERATORS = new Map<string, (order: number) => boolean>([
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
]);

export type SortDirection = 1 | -1;

/** An item with its precomputed sort keys, one per sort criterion. */
export interface KeyedItem<Item, Key> {
  item: Item;
  keys: (Key | null)[];
}

/** Sorts `rows` in place by their keys and returns their items. The sort is stable. */
export function sortByKeys<Item, Key>(
  rows: KeyedItem<Item, Key>[],
  sorts: readonly { direction: SortDirection }[],
  compare: (left: Key | null, right: Key | null, direction: SortDirection) => number,
): Item[] {
  rows.sort((first, second) => {
    for (let index = 0; index < sorts.length; index++) {
      const order = compare(first.keys[index] ?? null, second.keys[index] ?? null, sorts[index]?.direction ?? 1);
      if (order) return order;
    }
    return 0;
  });
  return rows.map(({ item }) => item);
}
