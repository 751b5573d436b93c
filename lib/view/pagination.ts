import { MAX_RESULT_BYTES, measureJsonBytes, truncateToBytes } from '../core/result-size.ts';
import { truncateToLength } from '../formats/lines.ts';

export interface PageRequest {
  limit: number;
  offset: number;
}

export interface Page<Row> {
  items: Row[];
  total: number;
  truncated: boolean;
  nextOffset?: number;
  warnings?: string[];
}

export interface PageOptions {
  warnings?: string[];
  /** The maximum size of the page as JSON, in bytes. */
  budget?: number;
  /** The total count, if `entries` contains only the first entries. */
  total?: number;
}

/** The bytes reserved for the page's own fields and the few that a tool adds. */
const ENVELOPE_BYTES = 600;
export const MAX_WARNINGS_BYTES = 8000;
/** The bytes reserved for the count of omitted warnings. */
const OMISSION_NOTICE_BYTES = 40;

function truncateValue(value: unknown, maxLength: number): unknown {
  if (typeof value === 'string') return truncateToLength(value, maxLength);
  if (typeof value !== 'object' || value === null) return value;
  const maxItemCount = Math.ceil(maxLength / 10);
  if (Array.isArray(value)) return value.slice(0, maxItemCount).map((item) => truncateValue(item, maxLength));
  const entries = Object.entries(value).slice(0, Math.max(maxItemCount, 12));
  return Object.fromEntries(
    entries.map(([key, item]) => [truncateValue(key, maxLength), truncateValue(item, maxLength)]),
  );
}

/**
 * Returns `value` if its JSON fits in `budget` bytes, otherwise a copy with long strings and lists truncated and
 * `clipped` set.
 */
export function truncateToBudget<Value extends object>(value: Value, budget: number): Value {
  let result = value;
  for (
    let maxLength = budget;
    maxLength > 1 && measureJsonBytes(result) > budget;
    maxLength = Math.floor(maxLength / 2)
  ) {
    result = { ...(truncateValue(value, maxLength) as Value), clipped: true };
  }
  return result;
}

/** Returns the longest prefix of `entries` whose JSON fits in `budget` bytes. */
export function takeWithinBudget<Entry>(entries: readonly Entry[], budget: number): Entry[] {
  let remainingBytes = budget;
  const overflowIndex = entries.findIndex((entry) => (remainingBytes -= measureJsonBytes(entry) + 1) < 0);
  return overflowIndex < 0 ? [...entries] : entries.slice(0, overflowIndex);
}

/** Returns the leading `warnings` that fit in `budget` bytes, followed by the count of any others. */
export function truncateWarnings(warnings: string[], budget: number = MAX_WARNINGS_BYTES): string[] {
  if (measureJsonBytes(warnings) <= budget) return warnings;
  const shortenedWarnings = warnings.map((warning) => truncateToBytes(warning, budget / 2));
  const retainedWarnings = takeWithinBudget(shortenedWarnings, budget - OMISSION_NOTICE_BYTES);
  const omittedCount = warnings.length - retainedWarnings.length;
  if (omittedCount === 0) return retainedWarnings;
  return [...retainedWarnings, `And ${omittedCount} more ${omittedCount === 1 ? 'warning' : 'warnings'}.`];
}

/** `pageEntries` are the entries from `offset` on, out of `total`. */
function buildPage<Entry, Row extends object>(
  pageEntries: readonly Entry[],
  offset: number,
  toRow: (entry: Entry) => Row,
  { warnings: allWarnings = [], budget = MAX_RESULT_BYTES, total }: PageOptions & { total: number },
): Page<Row> {
  const warnings = truncateWarnings(allWarnings);
  let remainingBytes = Math.max(budget - ENVELOPE_BYTES - measureJsonBytes(warnings), 1000);
  const items: Row[] = [];
  for (const entry of pageEntries) {
    const row = items.length === 0 ? truncateToBudget(toRow(entry), remainingBytes) : toRow(entry);
    remainingBytes -= measureJsonBytes(row) + 1;
    if (remainingBytes < 0 && items.length > 0) break;
    items.push(row);
  }
  const nextOffset = offset + items.length;
  const truncated = nextOffset < total;
  return { items, total, truncated, nextOffset: truncated ? nextOffset : undefined, warnings: omitIfEmpty(warnings) };
}

/**
 * Returns one page of `entries`, calling `toRow` only for that page. The page ends early if it would exceed the budget.
 */
export function pageOf<Entry, Row extends object>(
  entries: readonly Entry[],
  { limit, offset }: PageRequest,
  toRow: (entry: Entry) => Row,
  options: PageOptions = {},
): Page<Row> {
  const { total = entries.length } = options;
  return buildPage(entries.slice(offset, offset + limit), offset, toRow, { ...options, total });
}

/** Like `pageOf`, for entries that a scan produces. It counts every entry, and retains only those of the page. */
export class PageCollector<Entry> {
  readonly #request: PageRequest;
  readonly #pageEntries: Entry[] = [];
  #total = 0;

  constructor(request: PageRequest) {
    this.#request = request;
  }

  add(entry: Entry): void {
    const { offset, limit } = this.#request;
    if (this.#total >= offset && this.#pageEntries.length < limit) this.#pageEntries.push(entry);
    this.#total++;
  }

  toPage<Row extends object>(toRow: (entry: Entry) => Row, options?: Omit<PageOptions, 'total'>): Page<Row> {
    return buildPage(this.#pageEntries, this.#request.offset, toRow, { ...options, total: this.#total });
  }
}

/** Returns undefined if `warnings` is empty, so that the field is omitted from a result. */
export function omitIfEmpty(warnings: string[]): string[] | undefined {
  return warnings.length > 0 ? warnings : undefined;
}

/** The identity function, as the `toRow` of `pageOf` for entries that are rows already. */
export function toSameRow<Row>(row: Row): Row {
  return row;
}
