// Dataview functions that construct, convert and format single values.
import { quote } from '../../../core/errors.ts';
import { NUMBER_SYNTAX } from '../../../formats/plugins/field-values.ts';
import { checkValueSize, ExpressionError } from '../../values/limits.ts';
import { withFullPath } from '../note-fields.ts';
import { formatDisplayText, formatDataviewValue } from '../text.ts';
import { requireValidDate, NAMED_DATES, parseDataviewDate, parseDataviewDuration } from '../time.ts';
import {
  DateTime,
  isType,
  isTruthy,
  MapFields,
  getTypeName,
  type DataviewLink,
  type LinkParts,
  type Value,
} from '../values.ts';
import {
  defineVariadicOverload,
  defineOverload,
  defineFunction,
  vectorizeArguments,
  vectorizeFirstArgument,
  defineOptionalOverload,
  type DataviewFunction,
  type DataviewContext,
} from './builtin.ts';

const NUMBER_PATTERN = new RegExp(NUMBER_SYNTAX);
const EPOCH_UNITS = new Map([
  ['x', 1],
  ['X', 1000],
]);
const MAX_FORMAT_LENGTH = 1000;

function parseFirstNumber(text: string): number | null {
  const digits = NUMBER_PATTERN.exec(text)?.[0];
  return digits === undefined ? null : Number(digits);
}

function validateFormat(format: string): string {
  if (format.length <= MAX_FORMAT_LENGTH) return format;
  throw new ExpressionError(`the format string exceeds ${MAX_FORMAT_LENGTH} characters`, 'TOO_LARGE');
}

function getLinkDate(link: DataviewLink, context: DataviewContext): Value {
  const { display = '', path } = link.parts;
  const file = context.findPage(link)?.get('file');
  return (
    parseDataviewDate(display) ?? parseDataviewDate(path) ?? (isType(file, 'object') ? file.get('day') : null) ?? null
  );
}

function parseDateWithFormat(text: string, format: string, { style }: DataviewContext): Value {
  const unit = EPOCH_UNITS.get(format);
  if (unit !== undefined) return requireValidDate(DateTime.fromMillis((parseFirstNumber(text) ?? NaN) * unit));
  validateFormat(format);
  try {
    return requireValidDate(DateTime.fromFormat(text, format, { locale: style.locale }));
  } catch {
    // Luxon throws for conflicting format tokens, and `requireValidDate` throws for any other parse failure.
    throw new ExpressionError(`${quote(text)} is not a date in the format ${quote(format)}`);
  }
}

function createObject(values: Value[]): Value {
  if (values.length % 2 === 1) throw new ExpressionError('object() requires a value after each key');
  const keys = values.filter((_value, index) => index % 2 === 0);
  if (!keys.every((key) => isType(key, 'string'))) throw new ExpressionError('object() requires string keys');
  return new MapFields(keys.map((key, index) => [key, values[2 * index + 1] ?? null]));
}

function createLink(target: Value, context: DataviewContext, changes: Partial<LinkParts> = {}): DataviewLink | null {
  if (target === null || isType(target, 'link')) return target && target.with(changes);
  if (!isType(target, 'string'))
    throw new ExpressionError(`link(${getTypeName(target)}) has unsupported argument types`);
  return withFullPath(context.resolveLink(target)).with(changes);
}

function formatExternalLink(url: string, label: string = url): string {
  checkValueSize(url.length + label.length);
  return `[${label}](${url})`;
}

function getLinkMetadata(link: DataviewLink): Value {
  const { display = null, embed = false, path } = link.parts;
  const subpath = link.parts.subpath?.replace(/^\^/, '') ?? null;
  return new MapFields(Object.entries({ display, embed, path, subpath, type: link.kind }));
}

function formatCurrency(amount: number, currency: string, locale: string): string {
  if (!/^[a-z]{3}$/i.test(currency))
    throw new ExpressionError(`${quote(currency)} is not a three-letter currency code`);
  return amount.toLocaleString(locale, { style: 'currency', currency });
}

/** Computes the 53-bit cyrb53 hash, as Dataview does, so that a shuffled list has the same order as in Obsidian. */
function computeHash(text: string, seed: number): number {
  let low = 0xdeadbeef ^ seed;
  let high = 0x41c6ce57 ^ seed;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 2654435761);
    high = Math.imul(high ^ text.charCodeAt(index), 1597334677);
  }
  const mixBits = (primary: number, secondary: number): number =>
    Math.imul(primary ^ (primary >>> 16), 2246822507) ^ Math.imul(secondary ^ (secondary >>> 13), 3266489909);
  low = mixBits(low, high);
  high = mixBits(high, low);
  return 2 ** 32 * (high & 0x1fffff) + (low >>> 0);
}

function defineRoundingFunction(round: (number: number) => number): DataviewFunction {
  return vectorizeFirstArgument(defineOverload(['number'], ([number]) => round(number)));
}

const defaultOverload = defineOverload(['any', 'any'], ([value, fallback]) => value ?? fallback);

export const SCALAR_FUNCTIONS: Record<string, DataviewFunction> = {
  object: defineFunction(defineVariadicOverload(createObject)),
  date: vectorizeFirstArgument(
    defineOverload(['date'], ([date]) => date),
    defineOverload(['string'], ([text], { now }) => NAMED_DATES.get(text)?.(now) ?? parseDataviewDate(text)),
    defineOverload(['link'], ([link], context) => getLinkDate(link, context)),
    defineOverload(['string', 'string'], ([text, format], context) => parseDateWithFormat(text, format, context)),
  ),
  dur: vectorizeFirstArgument(
    defineOverload(['duration'], ([duration]) => duration),
    defineOverload(['string'], ([text]) => parseDataviewDuration(text.trim())),
  ),
  number: vectorizeFirstArgument(
    defineOverload(['number'], ([number]) => number),
    defineOverload(['string'], ([text]) => parseFirstNumber(text)),
  ),
  string: defineFunction(defineOverload(['any'], ([value], { style }) => formatDataviewValue(value, style))),
  link: vectorizeArguments(0, 1)(
    defineOptionalOverload(['any'], 'null', ([target], context) => createLink(target, context)),
    defineOptionalOverload(['any', 'string'], 'boolean', ([target, display, embed], context) =>
      createLink(target, context, { display, embed }),
    ),
  ),
  embed: vectorizeArguments(
    0,
    1,
  )(defineOptionalOverload(['link'], 'boolean', ([link, embed = true]) => link.with({ embed }))),
  elink: vectorizeFirstArgument(
    defineOptionalOverload(['string'], 'string', ([url, label]) => formatExternalLink(url, label)),
    defineOverload(['string', 'null'], ([url]) => formatExternalLink(url)),
  ),
  typeof: defineFunction(defineOverload(['any'], ([value]) => getTypeName(value))),
  meta: defineFunction(defineOverload(['link'], ([link]) => getLinkMetadata(link))),

  round: vectorizeFirstArgument(
    defineOptionalOverload(['number'], 'null', ([number]) => Math.round(number)),
    defineOverload(['number', 'number'], ([number, digits]) =>
      digits > 0 ? Number(number.toFixed(Math.min(digits, 100))) : Math.round(number),
    ),
  ),
  trunc: defineRoundingFunction(Math.trunc),
  floor: defineRoundingFunction(Math.floor),
  ceil: defineRoundingFunction(Math.ceil),

  default: vectorizeArguments(0, 1)(defaultOverload),
  ldefault: defineFunction(defaultOverload),
  choice: vectorizeFirstArgument(
    defineOverload(['any', 'any', 'any'], ([condition, trueValue, falseValue]) =>
      isTruthy(condition) ? trueValue : falseValue,
    ),
  ),
  display: defineFunction(defineOverload(['any'], ([value], { style }) => formatDisplayText(value, style))),
  hash: defineFunction(
    defineOptionalOverload(['string'], 'number', ([seed, variant = 0]) => computeHash(seed, variant)),
    defineOptionalOverload(['string', 'string'], 'number', ([seed, text, variant = 0]) =>
      computeHash(seed + text, variant),
    ),
  ),

  striptime: vectorizeFirstArgument(
    defineOverload(['date'], ([{ year, month, day }]) => DateTime.fromObject({ year, month, day })),
  ),
  localtime: vectorizeFirstArgument(defineOverload(['date'], ([date]) => date.toLocal())),
  dateformat: vectorizeFirstArgument(
    defineOverload(['date', 'string'], ([date, format], { style }) =>
      date.toFormat(validateFormat(format), { locale: style.locale }),
    ),
  ),
  durationformat: vectorizeFirstArgument(
    defineOverload(['duration', 'string'], ([duration, format]) => duration.toFormat(validateFormat(format))),
  ),
  currencyformat: vectorizeFirstArgument(
    defineOptionalOverload(['number'], 'string', ([amount, code = 'USD'], { style }) =>
      formatCurrency(amount, code, style.locale),
    ),
  ),
};
