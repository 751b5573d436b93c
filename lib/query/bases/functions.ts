// The global functions of the Bases language, and the helpers for defining built-in functions and methods.
import type { VaultPath } from '../../core/paths.ts';
import { ExpressionError } from '../values/limits.ts';
import {
  coerceToDate,
  coerceToDuration,
  createDate,
  isType,
  createList,
  formatBasesValue,
  getTypeName,
  type LinkValue,
  type TypeName,
  type Value,
  type ValueOfType,
} from './values.ts';
import type { VaultValues } from './vault-values.ts';

export interface EvaluationContext {
  vault: VaultValues;
  /** The path of the current row's file. Links are resolved relative to it. */
  source: VaultPath;
  now: Date;
  locale: string;
  random: () => number;
}

export interface Arity {
  minArgumentCount: number;
  maxArgumentCount: number;
}

export interface Builtin<Receiver = undefined> extends Arity {
  run: (receiver: Receiver, values: Value[], context: EvaluationContext) => Value;
}

export function defineBuiltin<Receiver>(
  minArgumentCount: number,
  maxArgumentCount: number,
  run: Builtin<Receiver>['run'],
): Builtin<Receiver> {
  return { minArgumentCount, maxArgumentCount, run };
}

const COMPACT_DATE_PATTERN = /^(\d{4})(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)?)?$/;
const HTML_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

export function expectType<Type extends TypeName>(value: Value | undefined, type: Type): ValueOfType[Type] {
  if (isType(value, type)) return value;
  return throwExpected(`type ${type}, got ${value === undefined ? 'no argument' : getTypeName(value)}`);
}

export function expectOptionalType<Type extends TypeName>(
  value: Value | undefined,
  type: Type,
): ValueOfType[Type] | undefined {
  return value === undefined || value === null ? undefined : expectType(value, type);
}

export function toLink(value: Value, { vault, source }: EvaluationContext, display?: Value): LinkValue {
  const label = display === undefined || display === null ? undefined : formatBasesValue(display);
  if (isType(value, 'link')) return { ...value, display: label ?? value.display };
  if (isType(value, 'file')) return { type: 'link', text: value.file.path, display: label, path: value.file.path };
  return vault.parseLink(formatBasesValue(value), source, label);
}

function toNumber(value: Value): number {
  if (isType(value, 'date')) return value.date.getTime();
  if (isType(value, 'duration')) return value.duration.asMilliseconds();
  const number = typeof value === 'object' ? NaN : Number(value);
  if (Number.isNaN(number)) throw new ExpressionError(`cannot parse this ${getTypeName(value)} as a number`);
  return number;
}

/**
 * Parses the argument of `date()`. Unlike `coerceToDate`, it also accepts a link, and the timestamps that name unique
 * notes: `20310302`, optionally followed by `0930` or `093000`.
 */
function parseDateArgument(argument: Value): Value | undefined {
  const value = isType(argument, 'link') ? argument.text : argument;
  const [, year, month, day, hour, minute, second = '00'] =
    COMPACT_DATE_PATTERN.exec(formatBasesValue(value).trim()) ?? [];
  if (year === undefined) return coerceToDate(value);
  return coerceToDate(`${year}-${month}-${day}${hour === undefined ? '' : `T${hour}:${minute}:${second}`}`);
}

function throwExpected(expectedDescription: string): never {
  throw new ExpressionError(`expected ${expectedDescription}`);
}

/** Defines a function that converts its first argument. It returns null if that is null, as a missing property is. */
function defineConversion(
  run: (value: Value, context: EvaluationContext, secondArgument?: Value) => Value,
  maxArgumentCount: number = 1,
): Builtin {
  return defineBuiltin(1, maxArgumentCount, (_receiver, [value = null, secondArgument], context) =>
    value === null ? null : run(value, context, secondArgument),
  );
}

function defineExtremum(selectExtremum: (first: number, second: number) => number): Builtin {
  return defineBuiltin(1, Infinity, (_receiver, values) => {
    const numbers = values
      .flatMap((value) => (isType(value, 'list') ? value.items : [value]))
      .filter((value) => value !== null)
      .map((value) => expectType(value, 'number'));
    return numbers.length === 0 ? null : numbers.reduce((extremum, number) => selectExtremum(extremum, number));
  });
}

export const BASES_FUNCTIONS = new Map(
  Object.entries<Builtin>({
    date: defineConversion((value) =>
      value === ''
        ? null
        : (parseDateArgument(value) ?? throwExpected('a date such as "2031-03-02" or "2031-03-02 09:30:00"')),
    ),
    duration: defineConversion(
      (value) => coerceToDuration(value) ?? throwExpected('a duration such as "1d" or "2 weeks"'),
    ),
    escapeHTML: defineConversion((value) =>
      formatBasesValue(value).replace(/[&<>"']/g, (character) => HTML_ESCAPES[character] ?? character),
    ),
    file: defineConversion((value, context) => context.vault.getFile(toLink(value, context).path)),
    html: defineConversion((value) => ({ type: 'html', text: formatBasesValue(value) })),
    icon: defineConversion((value) => ({ type: 'icon', text: formatBasesValue(value) })),
    image: defineConversion((value, context) => {
      const { text } = toLink(value, context);
      return { type: 'image', text: /^https?:/.test(text) ? `![](${text})` : `![[${text}]]` };
    }),
    link: defineConversion(toLink, 2),
    list: defineBuiltin(1, 1, (_receiver, [value = null]) =>
      isType(value, 'list') ? value : createList(value === null ? [] : [value]),
    ),
    max: defineExtremum(Math.max),
    min: defineExtremum(Math.min),
    now: defineBuiltin(0, 0, (_receiver, _values, { now }) => createDate(now.getTime(), true)),
    number: defineConversion(toNumber),
    random: defineBuiltin(0, 0, (_receiver, _values, { random }) => random()),
    today: defineBuiltin(0, 0, (_receiver, _values, { now }) => createDate(new Date(now).setHours(0, 0, 0, 0), false)),
  }),
);
