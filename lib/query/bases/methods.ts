// The methods and fields of each Bases value type.
import { formatLocalDateTime, createMoment } from '../../core/dates.ts';
import { getParentPath, foldName, isWithin } from '../../core/paths.ts';
import { matchesTag, withoutHash } from '../../formats/tags.ts';
import { TAGS } from '../../index/records/metadata.ts';
import { getFileProperty } from '../properties.ts';
import {
  joinWithSizeLimit,
  repeatWithSizeLimit,
  replaceWithSizeLimit,
  checkValueSize,
  ExpressionError,
} from '../values/limits.ts';
import {
  expectType,
  expectOptionalType,
  defineBuiltin,
  toLink,
  type Builtin,
  type EvaluationContext,
} from './functions.ts';
import { compareForSort, areValuesEqual } from './operators.ts';
import {
  createDate,
  isType,
  isEmpty,
  isTruthy,
  createList,
  coerceToString,
  formatBasesValue,
  getTypeName,
  type FileValue,
  type ListValue,
  type TypeName,
  type Value,
  type ValueOfType,
} from './values.ts';

type Methods<Receiver> = Record<string, Builtin<Receiver>>;

const DATE_FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'millisecond'] as const;
const DURATION_FIELDS = ['years', 'months', 'weeks', 'days', 'hours', 'minutes', 'seconds', 'milliseconds'] as const;

/** Defines `contains`, `containsAll` and `containsAny`. The last two expand a list argument into its items. */
function defineContainsMethods<Receiver>(contains: (receiver: Receiver, value: Value) => boolean): Methods<Receiver> {
  const spreadLists = (values: Value[]): Value[] =>
    values.flatMap((value) => (isType(value, 'list') ? value.items : [value]));
  return {
    contains: defineBuiltin(1, 1, (receiver, [value = null]) => contains(receiver, value)),
    containsAll: defineBuiltin(1, Infinity, (receiver, values) =>
      spreadLists(values).every((value) => contains(receiver, value)),
    ),
    containsAny: defineBuiltin(1, Infinity, (receiver, values) =>
      spreadLists(values).some((value) => contains(receiver, value)),
    ),
  };
}

function containsSubstring(text: string, value: Value): boolean {
  return value !== null && text.includes(formatBasesValue(value));
}

function containsItem({ items, isTagList }: ListValue, value: Value): boolean {
  return items.some((item) =>
    isTagList && isType(item, 'string') && isType(value, 'string')
      ? matchesTag(withoutHash(item), value)
      : areValuesEqual(item, value),
  );
}

function toSearchPattern(value: Value): string | RegExp {
  return isType(value, 'regexp') ? value.pattern : coerceToString(value);
}

function toBoundedInteger(value: Value | undefined, maxValue: number): number {
  const number = Math.trunc(expectOptionalType(value, 'number') ?? 0);
  if (number >= 0 && number <= maxValue) return number;
  throw new ExpressionError(`expected a number from 0 to ${maxValue}`);
}

function flattenList({ items }: ListValue, output: Value[]): Value[] {
  for (const item of items) {
    if (isType(item, 'list')) flattenList(item, output);
    else checkValueSize(output.push(item));
  }
  return output;
}

function computeMean(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number) / numbers.length;
}

function computeMedian(numbers: readonly number[]): number {
  const middle = (numbers.length - 1) / 2;
  return computeMean(
    numbers.toSorted((first, second) => first - second).slice(Math.floor(middle), Math.ceil(middle) + 1),
  );
}

/** Returns the population (not sample) standard deviation of `numbers`. */
function computeStandardDeviation(numbers: readonly number[]): number {
  const mean = computeMean(numbers);
  return Math.sqrt(computeMean(numbers.map((number) => (number - mean) ** 2)));
}

/** Defines a list method that applies `computeStatistic` to the numeric items. It returns null if there are none. */
function defineStatistic(computeStatistic: (numbers: readonly number[]) => number): Builtin<ListValue> {
  return defineBuiltin(0, 0, ({ items }) => {
    const numbers = items.filter((item) => isType(item, 'number'));
    return numbers.length === 0 ? null : computeStatistic(numbers);
  });
}

function hasLink({ file }: FileValue, target: Value, context: EvaluationContext): boolean {
  if (target === null) return false;
  const targetLink = toLink(target, { ...context, source: file.path });
  return context.vault.getAllLinks(file).some((link) => areValuesEqual(link, targetLink));
}

export function isInDirectory(path: string, directory: string): boolean {
  return isWithin(foldName(getParentPath(path)), foldName(directory.replace(/^\/|\/$/g, '')));
}

const COMMON_METHODS: Methods<Value> = {
  isEmpty: defineBuiltin(0, 0, isEmpty),
  isTruthy: defineBuiltin(0, 0, isTruthy),
  isType: defineBuiltin(1, 1, (value, [name]) => getTypeName(value) === expectType(name, 'string').toLowerCase()),
  toString: defineBuiltin<Value>(0, 0, formatBasesValue),
};

const STRING_METHODS: Methods<string> = {
  ...defineContainsMethods(containsSubstring),
  endsWith: defineBuiltin(1, 1, (text, [end = null]) => end !== null && text.endsWith(coerceToString(end))),
  lower: defineBuiltin(0, 0, (text) => text.toLowerCase()),
  repeat: defineBuiltin(1, 1, (text, [count]) =>
    repeatWithSizeLimit(text, toBoundedInteger(count, Number.MAX_SAFE_INTEGER)),
  ),
  replace: defineBuiltin(2, 2, (text, [pattern = null, replacement]) =>
    replaceWithSizeLimit(text, toSearchPattern(pattern), coerceToString(replacement ?? '')),
  ),
  reverse: defineBuiltin(0, 0, (text) => Array.from(text).reverse().join('')),
  slice: defineBuiltin(1, 2, (text, [start, end]) =>
    text.slice(expectType(start, 'number'), expectOptionalType(end, 'number')),
  ),
  split: defineBuiltin(1, 2, (text, [separator = null, maxPartCount]) =>
    createList(
      text.split(toSearchPattern(separator), expectOptionalType(maxPartCount, 'number')).map((part) => part ?? null),
    ),
  ),
  startsWith: defineBuiltin(1, 1, (text, [start = null]) => start !== null && text.startsWith(coerceToString(start))),
  title: defineBuiltin(0, 0, (text) => text.replace(/(?<!\S)\p{Ll}/gu, (letter) => letter.toUpperCase())),
  trim: defineBuiltin(0, 0, (text) => text.trim()),
};

const METHODS_BY_TYPE: { [Type in TypeName]?: Methods<ValueOfType[Type]> } = {
  string: STRING_METHODS,
  number: {
    abs: defineBuiltin(0, 0, (number) => Math.abs(number)),
    ceil: defineBuiltin(0, 0, (number) => Math.ceil(number)),
    floor: defineBuiltin(0, 0, (number) => Math.floor(number)),
    round: defineBuiltin(0, 1, (number, [digits]) => {
      const scale = 10 ** toBoundedInteger(digits, 20);
      return Math.round(number * scale) / scale;
    }),
    toFixed: defineBuiltin(0, 1, (number, [digits]) => number.toFixed(toBoundedInteger(digits, 100))),
  },
  date: {
    date: defineBuiltin(0, 0, ({ date }) => createDate(new Date(date).setHours(0, 0, 0, 0), false)),
    format: defineBuiltin(1, 1, ({ date }, [format], { locale }) =>
      createMoment(date, locale).format(expectType(format, 'string')),
    ),
    relative: defineBuiltin(0, 0, ({ date }, _values, { now, locale }) => createMoment(date, locale).from(now)),
    time: defineBuiltin(0, 0, ({ date }) => formatLocalDateTime(date).slice(-8)),
  },
  list: {
    ...defineContainsMethods(containsItem),
    flat: defineBuiltin(0, 0, (list) => createList(flattenList(list, []))),
    join: defineBuiltin(0, 1, ({ items }, [separator]) =>
      joinWithSizeLimit(items, expectOptionalType(separator, 'string') ?? ',', formatBasesValue),
    ),
    mean: defineStatistic(computeMean),
    median: defineStatistic(computeMedian),
    stddev: defineStatistic(computeStandardDeviation),
    reverse: defineBuiltin(0, 0, ({ items }) => createList(items.toReversed())),
    slice: defineBuiltin(1, 2, ({ items }, [start, end]) =>
      createList(items.slice(expectType(start, 'number'), expectOptionalType(end, 'number'))),
    ),
    sort: defineBuiltin(0, 0, ({ items }) =>
      createList(items.toSorted((first, second) => compareForSort(first, second))),
    ),
    unique: defineBuiltin(0, 0, ({ items }) =>
      createList([...new Map(items.map((item) => [`${getTypeName(item)} ${formatBasesValue(item)}`, item])).values()]),
    ),
  },
  link: {
    // A property can be one link or a list of links, and queries call `contains` on both.
    ...defineContainsMethods((link, value) =>
      isType(value, 'string') ? containsSubstring(link.text, value) : areValuesEqual(link, value),
    ),
    asFile: defineBuiltin(0, 0, ({ path }, _values, { vault }) => vault.getFile(path)),
    linksTo: defineBuiltin(1, 1, ({ path }, [target = null], context) => {
      const file = context.vault.getFile(path);
      return file !== null && hasLink(file, target, context);
    }),
  },
  file: {
    asFile: defineBuiltin(0, 0, ({ file }) => ({ type: 'file', file })),
    asLink: defineBuiltin(0, 1, (file, [display], context) => toLink(file, context, display)),
    hasLink: defineBuiltin(1, 1, (file, [target = null], context) => hasLink(file, target, context)),
    hasProperty: defineBuiltin(
      1,
      1,
      ({ file }, [name]) => getFileProperty(file, expectType(name, 'string')) !== undefined,
    ),
    hasTag: defineBuiltin(1, Infinity, ({ file: { record } }, requestedTags) => {
      const tags = record?.get(TAGS) ?? [];
      const hasTag = (requestedTag: Value): boolean =>
        requestedTag !== null && tags.some((tag) => matchesTag(tag, coerceToString(requestedTag)));
      return flattenList(createList(requestedTags), []).some(hasTag);
    }),
    inFolder: defineBuiltin(1, 1, ({ file }, [directory]) => isInDirectory(file.path, expectType(directory, 'string'))),
  },
  object: {
    keys: defineBuiltin(0, 0, ({ entries }) => createList([...entries.keys()])),
    values: defineBuiltin(0, 0, ({ entries }) => createList([...entries.values()])),
  },
  regexp: {
    matches: defineBuiltin(
      1,
      1,
      ({ pattern }, [text = null]) => text !== null && coerceToString(text).search(pattern) >= 0,
    ),
  },
};

function findMethod(methods: object | undefined, name: string): Builtin<Value> | undefined {
  return methods && Object.hasOwn(methods, name) ? (methods as Methods<Value>)[name] : undefined;
}

/** Returns the methods called `name` of all value types. */
export function findMethodsByName(name: string): Builtin<Value>[] {
  return [COMMON_METHODS, ...Object.values(METHODS_BY_TYPE)].flatMap((methods) => findMethod(methods, name) ?? []);
}

export function callMethod(receiver: Value, name: string, values: Value[], context: EvaluationContext): Value {
  const method = findMethod(METHODS_BY_TYPE[getTypeName(receiver)], name) ?? findMethod(COMMON_METHODS, name);
  if (method) return method.run(receiver, values, context);
  // A missing property is null. A method call on it returns null instead of failing.
  if (receiver === null) return null;
  // Links and dates are strings in the frontmatter, so they also support the string methods.
  const stringMethod =
    isType(receiver, 'link') || isType(receiver, 'date') ? findMethod(STRING_METHODS, name) : undefined;
  if (stringMethod) return stringMethod.run(coerceToString(receiver), values, context);
  throw new ExpressionError(`a ${getTypeName(receiver)} has no function "${name}"`);
}

/** Returns the field or element `key` of `value`. File fields are handled by `getFileFieldGetter` instead. */
export function getValueField(value: Value, key: Value): Value {
  if (value === null || key === null) return null;
  if (isType(value, 'object')) return value.entries.get(coerceToString(key)) ?? null;
  const text = isType(value, 'string') || isType(value, 'link') ? coerceToString(value) : undefined;
  const sequence = isType(value, 'list') ? value.items : text;
  if (sequence !== undefined && key === 'length') return sequence.length;
  if (sequence !== undefined && isType(key, 'number'))
    return isType(value, 'link') ? (key === 0 ? value : null) : (sequence.at(key) ?? null);
  const dateField = DATE_FIELDS.find((field) => field === key);
  if (isType(value, 'date') && dateField)
    return createMoment(value.date, 'en').get(dateField === 'day' ? 'date' : dateField) + Number(dateField === 'month');
  const durationField = DURATION_FIELDS.find((field) => field === key);
  if (isType(value, 'duration') && durationField) return value.duration.as(durationField);
  throw new ExpressionError(`a ${getTypeName(value)} has no field ${JSON.stringify(coerceToString(key).slice(0, 60))}`);
}
