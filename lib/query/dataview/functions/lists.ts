import { quote } from '../../../core/errors.ts';
import { joinWithSizeLimit, checkValueSize, ExpressionError } from '../../values/limits.ts';
import { NUMBER_OPERATORS, type SortDirection } from '../../values/operators.ts';
import { applyDataviewOperator } from '../operators.ts';
import { formatDataviewValue } from '../text.ts';
import {
  compareDataviewValues,
  groupByValue,
  isType,
  isTruthy,
  MapFields,
  type Lambda,
  type Value,
} from '../values.ts';
import {
  defineVariadicOverload,
  defineOverload,
  defineNullableFunction,
  defineFunction,
  vectorizeArguments,
  defineOptionalOverload,
  type DataviewFunction,
  type DataviewContext,
  type Overload,
} from './builtin.ts';

const identityOverload = defineOverload(['any'], ([value]) => value);

/** Defines the overloads of a function that accepts either one list, or the items as separate arguments. */
function defineListOrVariadicOverloads(run: (items: Value[]) => Value): Overload[] {
  return [defineOverload(['array'], ([items]) => run(items)), defineVariadicOverload(run)];
}

/** Returns the item with the maximum (`direction` 1) or minimum (-1) key. Null keys count only if all are null. */
function findExtremum(
  items: readonly Value[],
  direction: SortDirection,
  getKey: Lambda = (item) => item ?? null,
): Value {
  const entries = items.map((item) => ({ item, key: getKey(item) }));
  let best = entries[0];
  for (const entry of entries)
    if (best && entry.key !== null && (best.key === null || compareDataviewValues(entry.key, best.key) * direction > 0))
      best = entry;
  return best?.item ?? null;
}

function sortByKey(items: readonly Value[], getKey: Lambda = (item) => item ?? null): Value[] {
  const entries = items.map((item) => ({ item, key: getKey(item) }));
  return entries.sort((first, second) => compareDataviewValues(first.key, second.key)).map(({ item }) => item);
}

/** Defines a function that reduces a list with `run`, and returns any other argument unchanged. */
function defineAggregate(run: (items: Value[], context: DataviewContext) => Value): DataviewFunction {
  return { overloads: [defineOverload(['array'], ([items], context) => run(items, context)), identityOverload] };
}

function reduceWithOperator(items: readonly Value[], operator: string, { style }: DataviewContext): Value {
  if (!NUMBER_OPERATORS.has(operator) && operator !== '&' && operator !== '|')
    throw new ExpressionError(`reduce() has no operator ${quote(operator)}`);
  return items.length === 0
    ? null
    : items.reduce((result, item) => applyDataviewOperator(operator, result, item, style));
}

function computeAverage(items: readonly Value[], context: DataviewContext): Value {
  const sum = reduceWithOperator(items, '+', context);
  return sum === null ? null : applyDataviewOperator('/', sum, items.length, context.style);
}

function defineQuantifier(
  quantify: (items: Value[], predicate: (item: Value) => boolean) => boolean,
): DataviewFunction {
  return defineFunction(
    defineOverload(['array', 'function'], ([items, test]) => quantify(items, (item) => isTruthy(test(item)))),
    ...defineListOrVariadicOverloads((items) => quantify(items, isTruthy)),
  );
}

/**
 * `contains` searches inside list items (`isRecursive`), contrary to Dataview's manual. `econtains` compares entire
 * items.
 */
function defineContainsFunction(foldCase: (text: string) => string, isRecursive: boolean): DataviewFunction {
  function containsValue(container: Value, target: Value): boolean {
    if (isType(container, 'array'))
      return container.some((item) =>
        isRecursive ? containsValue(item, target) : compareDataviewValues(item, target) === 0,
      );
    if (isType(container, 'string') && isType(target, 'string')) return foldCase(container).includes(foldCase(target));
    if (isType(container, 'object') && isType(target, 'string')) return container.get(target) !== undefined;
    return compareDataviewValues(container, target) === 0;
  }
  return vectorizeArguments(1)(
    defineOverload(['any', 'any'], ([container, target]) => containsValue(container, target)),
  );
}

function extractFields([object = null, ...names]: Value[]): Value {
  if (isType(object, 'array')) return object.map((item) => extractFields([item, ...names]));
  if (!isType(object, 'object') || !names.every((name) => isType(name, 'string')))
    throw new ExpressionError('extract() requires an object and the names of its fields');
  return new MapFields(names.map((name) => [name, object.get(name) ?? null]));
}

function flattenList(items: readonly Value[], depth: number, output: Value[] = []): Value[] {
  for (const item of items) {
    if (depth >= 1 && isType(item, 'array')) flattenList(item, depth - 1, output);
    else checkValueSize(output.push(item));
  }
  return output;
}

function joinValues(value: Value, separator: string, { style }: DataviewContext): string {
  return joinWithSizeLimit(isType(value, 'array') ? value : [value], separator, (item) =>
    formatDataviewValue(item, style),
  );
}

export const LIST_FUNCTIONS: Record<string, DataviewFunction> = {
  list: defineFunction(defineVariadicOverload((items) => items)),
  array: defineFunction(defineVariadicOverload((items) => items)),
  length: {
    overloads: [
      defineOverload(['array'], ([items]) => items.length),
      defineOverload(['string'], ([text]) => text.length),
      defineOverload(['object'], ([object]) => object.getNames().length),
    ],
    nullResult: 0,
  },
  contains: defineContainsFunction((text) => text, true),
  icontains: defineContainsFunction((text) => text.toLowerCase(), true),
  econtains: defineContainsFunction((text) => text, false),
  extract: defineFunction(defineVariadicOverload(extractFields)),

  min: defineFunction(...defineListOrVariadicOverloads((items) => findExtremum(items, -1))),
  max: defineFunction(...defineListOrVariadicOverloads((items) => findExtremum(items, 1))),
  minby: defineNullableFunction(
    defineOverload(['array', 'function'], ([items, getKey]) => findExtremum(items, -1, getKey)),
  ),
  maxby: defineNullableFunction(
    defineOverload(['array', 'function'], ([items, getKey]) => findExtremum(items, 1, getKey)),
  ),
  sum: defineAggregate((items, context) => reduceWithOperator(items, '+', context)),
  product: defineAggregate((items, context) => reduceWithOperator(items, '*', context)),
  average: defineAggregate(computeAverage),
  reduce: vectorizeArguments(1)(
    defineOverload(['array', 'string'], ([items, operator], context) => reduceWithOperator(items, operator, context)),
    defineOverload(['array', 'function'], ([items, reducer]) =>
      items.length === 0 ? null : items.reduce((result, item) => (item === null ? result : reducer(result, item))),
    ),
  ),
  all: defineQuantifier((items, predicate) => items.every(predicate)),
  any: defineQuantifier((items, predicate) => items.some(predicate)),
  none: defineQuantifier((items, predicate) => !items.some(predicate)),

  sort: defineFunction(
    defineOptionalOverload(['array'], 'function', ([items, getKey]) => sortByKey(items, getKey)),
    identityOverload,
  ),
  reverse: defineFunction(
    defineOverload(['array'], ([items]) => items.toReversed()),
    defineOverload(['string'], ([text]) => Array.from(text).reverse().join('')),
    identityOverload,
  ),
  unique: defineNullableFunction(
    defineOverload(['array'], ([items]) => groupByValue(items, (item) => item).map(({ key }) => key)),
  ),
  nonnull: defineFunction(...defineListOrVariadicOverloads((items) => items.filter((item) => item !== null))),
  firstvalue: defineNullableFunction(
    defineOverload(['array'], ([items]) => items.find((item) => item !== null) ?? null),
  ),
  filter: defineNullableFunction(
    defineOverload(['array', 'function'], ([items, test]) => items.filter((item) => isTruthy(test(item)))),
  ),
  map: defineNullableFunction(
    defineOverload(['array', 'function'], ([items, convert]) => items.map((item) => convert(item))),
  ),
  flat: defineNullableFunction(
    defineOptionalOverload(['array'], 'number', ([items, depth = 1]) => flattenList(items, depth)),
  ),
  slice: defineNullableFunction(
    defineOverload(['array'], ([items]) => items),
    defineOptionalOverload(['array', 'number'], 'number', ([items, start, end]) => items.slice(start, end)),
  ),
  join: vectorizeArguments(1)(
    defineOptionalOverload(['any'], 'null', ([value], context) => joinValues(value, ', ', context)),
    defineOverload(['any', 'string'], ([value, separator], context) => joinValues(value, separator, context)),
  ),
};
