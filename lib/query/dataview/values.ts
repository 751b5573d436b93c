// The values of the Dataview language. Objects are `Fields`, so no expression can access a JavaScript prototype.
import type * as Luxon from 'luxon';
import { loadLuxon } from '../../core/lazy-imports.ts';
import { compareText } from '../../core/paths.ts';

export const { DateTime, Duration } = loadLuxon();
export type DateTime = Luxon.DateTime;
export type Duration = Luxon.Duration;

export interface LinkParts {
  /** The path that `meta()` reports. For a link literal in a query, it is the name as typed. */
  path: string;
  /** The resolved file path, or the link's name if it is unresolved. */
  target: string;
  /** A heading, or a block id with its `^`. */
  subpath?: string;
  display?: string;
  embed?: boolean;
}

export class DataviewLink {
  readonly parts: LinkParts;

  constructor(parts: LinkParts) {
    this.parts = parts;
  }

  static fromPath(path: string, subpath?: string): DataviewLink {
    return new DataviewLink({ path, target: path, subpath });
  }

  with(changes: Partial<LinkParts>): DataviewLink {
    return new DataviewLink({ ...this.parts, ...changes });
  }

  get kind(): 'file' | 'header' | 'block' {
    const { subpath } = this.parts;
    if (subpath === undefined) return 'file';
    return subpath.startsWith('^') ? 'block' : 'header';
  }
}

export abstract class Fields {
  /** Returns undefined if the field `name` does not exist. */
  abstract get(name: string): Value | undefined;
  abstract getNames(): string[];

  getEntries(): [string, Value][] {
    return this.getNames().map((name) => [name, this.get(name) ?? null]);
  }
}

export class MapFields extends Fields {
  readonly #values: ReadonlyMap<string, Value>;

  constructor(entries: Iterable<readonly [string, Value]> = []) {
    super();
    this.#values = new Map(entries);
  }

  get(name: string): Value | undefined {
    return this.#values.get(name);
  }

  getNames(): string[] {
    return [...this.#values.keys()];
  }
}

/** Adds one field to `base` without copying it, which keeps `FLATTEN` and lambda calls cheap. */
export class ExtendedFields extends Fields {
  readonly base: Fields;
  readonly #name: string;
  readonly #value: Value;

  constructor(base: Fields, name: string, value: Value) {
    super();
    this.base = base;
    this.#name = name;
    this.#value = value;
  }

  get(name: string): Value | undefined {
    return name === this.#name ? this.#value : this.base.get(name);
  }

  getNames(): string[] {
    return [...new Set([...this.base.getNames(), this.#name])];
  }
}

export type FieldTable<Subject> = ReadonlyMap<string, (subject: Subject) => Value | undefined>;

/** Fields computed on access from `table`. `createFallback` supplies the fields that `table` does not define. */
export class ComputedFields<Subject> extends Fields {
  readonly #subject: Subject;
  readonly #table: FieldTable<Subject>;
  readonly #createFallback: ((subject: Subject) => Fields) | undefined;
  #valueCache: Map<string, Value> | undefined;
  #cachedFallback: Fields | undefined;

  constructor(subject: Subject, table: FieldTable<Subject>, createFallback?: (subject: Subject) => Fields) {
    super();
    this.#subject = subject;
    this.#table = table;
    this.#createFallback = createFallback;
  }

  get #fallback(): Fields | undefined {
    return (this.#cachedFallback ??= this.#createFallback?.(this.#subject));
  }

  get(name: string): Value | undefined {
    const value = this.#valueCache?.get(name) ?? this.#table.get(name)?.(this.#subject);
    // Cache only objects. Strings and numbers are cheaper to recompute.
    if (typeof value === 'object') (this.#valueCache ??= new Map()).set(name, value);
    return value === undefined ? this.#fallback?.get(name) : value;
  }

  getNames(): string[] {
    const computedNames = [...this.#table.keys()].filter((name) => this.get(name) !== undefined);
    return [...new Set([...computedNames, ...(this.#fallback?.getNames() ?? [])])];
  }
}

export type Lambda = (...values: Value[]) => Value;
export type Value = null | boolean | number | string | DateTime | Duration | DataviewLink | Fields | Lambda | Value[];

export interface ValueOfType {
  null: null;
  boolean: boolean;
  number: number;
  string: string;
  date: DateTime;
  duration: Duration;
  link: DataviewLink;
  object: Fields;
  function: Lambda;
  array: Value[];
}
export type TypeName = keyof ValueOfType;

export function getTypeName(value: Value): TypeName {
  if (value === null) return 'null';
  if (typeof value !== 'object') return typeof value as TypeName;
  if (Array.isArray(value)) return 'array';
  if (value instanceof Fields) return 'object';
  if (value instanceof DataviewLink) return 'link';
  return value instanceof DateTime ? 'date' : 'duration';
}

export function isType<Type extends TypeName>(value: Value | undefined, type: Type): value is ValueOfType[Type] {
  return value !== undefined && getTypeName(value) === type;
}

export function isTruthy(value: Value): boolean {
  if (isType(value, 'array')) return value.length > 0;
  if (isType(value, 'object')) return value.getNames().length > 0;
  if (isType(value, 'date') || isType(value, 'duration')) return value.toMillis() !== 0;
  return value !== null && value !== false && value !== 0 && value !== '';
}

const collator = new Intl.Collator('en');

function compareCollated(left: string, right: string): number {
  return left === right ? 0 : collator.compare(left, right);
}

function compareLists(left: readonly Value[], right: readonly Value[]): number {
  for (let index = 0; index < Math.min(left.length, right.length); index++) {
    const order = compareDataviewValues(left[index] ?? null, right[index] ?? null);
    if (order !== 0) return order;
  }
  return left.length - right.length;
}

function compareObjects(left: Fields, right: Fields): number {
  const names = left.getNames().sort(compareText);
  let order = compareLists(names, right.getNames().sort(compareText));
  for (const name of names) order ||= compareDataviewValues(left.get(name) ?? null, right.get(name) ?? null);
  return order;
}

/** A total order that also defines equality. Null sorts first, and values of different types sort by type name. */
export function compareDataviewValues(left: Value, right: Value): number {
  if (left === right) return 0;
  if (left === null || right === null) return left === null ? -1 : 1;
  if (typeof left === 'number' && typeof right === 'number') return left < right ? -1 : 1;
  if (isType(left, 'string') && isType(right, 'string')) return compareCollated(left, right);
  if (isType(left, 'array') && isType(right, 'array')) return compareLists(left, right);
  if (isType(left, 'object') && isType(right, 'object')) return compareObjects(left, right);
  if (isType(left, 'link') && isType(right, 'link'))
    return (
      compareCollated(left.parts.target, right.parts.target) ||
      compareText(left.kind, right.kind) ||
      compareCollated(left.parts.subpath ?? '', right.parts.subpath ?? '')
    );
  if (getTypeName(left) !== getTypeName(right) || isType(left, 'function'))
    return compareText(getTypeName(left), getTypeName(right));
  // Only booleans, dates and durations remain.
  if (Number(left) === Number(right)) return 0;
  return Number(left) < Number(right) ? -1 : 1;
}

/** Groups `items` by equal `getKey` values. The groups are sorted by key. */
export function groupByValue<Item>(
  items: readonly Item[],
  getKey: (item: Item) => Value,
): { key: Value; items: Item[] }[] {
  const groups: { key: Value; items: Item[] }[] = [];
  for (const item of items.toSorted((first, second) => compareDataviewValues(getKey(first), getKey(second)))) {
    const lastGroup = groups.at(-1);
    if (lastGroup && compareDataviewValues(lastGroup.key, getKey(item)) === 0) lastGroup.items.push(item);
    else groups.push({ key: getKey(item), items: [item] });
  }
  return groups;
}
