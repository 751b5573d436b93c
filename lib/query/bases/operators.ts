import { formatLocalDate } from '../../core/dates.ts';
import { loadMoment } from '../../core/lazy-imports.ts';
import { compareText, foldName, getFileTitle, withoutExtension } from '../../core/paths.ts';
import { parseEntireLink } from '../../formats/markdown/inline.ts';
import { checkValueSize, ExpressionError } from '../values/limits.ts';
import { NUMBER_OPERATORS, ORDER_OPERATORS, type SortDirection } from '../values/operators.ts';
import {
  coerceToDate,
  coerceToDuration,
  createDate,
  isType,
  isEmpty,
  createList,
  coerceToString,
  formatBasesValue,
  getTypeName,
  type DateValue,
  type DurationValue,
  type FileValue,
  type LinkValue,
  type Value,
} from './values.ts';

const RANKED_TYPES = ['date', 'duration', 'number', 'boolean'];
let collator: Intl.Collator | undefined;

function isFileLike(value: Value): value is LinkValue | FileValue {
  return isType(value, 'link') || isType(value, 'file');
}

/** True if `link` and `other` resolve to the same file, or if both are unresolved and have the same text. */
function hasSameTarget(link: LinkValue | FileValue, other: Value): boolean {
  const getTargetPath = (value: LinkValue | FileValue): string | undefined =>
    (isType(value, 'link') ? value : value.file).path;
  const path = getTargetPath(link);
  if (isFileLike(other))
    return path === getTargetPath(other) && (path !== undefined || coerceToString(link) === coerceToString(other));
  if (!isType(other, 'string')) return false;
  const names = path === undefined ? [] : [path, withoutExtension(path), getFileTitle(path)];
  if (isType(link, 'link')) names.push(link.text);
  return names.map(foldName).includes(foldName(parseEntireLink(other)?.target ?? other));
}

function coerceToNumber(value: Value): number | undefined {
  if (isType(value, 'duration')) return value.duration.asMilliseconds();
  if (isType(value, 'number') || isType(value, 'boolean')) return Number(value);
  return isType(value, 'string') && value.trim() !== '' && !Number.isNaN(Number(value)) ? Number(value) : undefined;
}

/** Returns a negative number, zero or a positive number. Returns NaN, which fails every comparison, if unordered. */
function compareOperands(left: Value, right: Value): number {
  if (isType(left, 'string') && isType(right, 'string')) return compareText(left, right);
  if (isType(left, 'date') || isType(right, 'date'))
    return (coerceToDate(left)?.date.getTime() ?? NaN) - (coerceToDate(right)?.date.getTime() ?? NaN);
  const hasDuration = isType(left, 'duration') || isType(right, 'duration');
  const [first = NaN, second = NaN] = [left, right].map((value) =>
    coerceToNumber((hasDuration ? coerceToDuration(value) : undefined) ?? value),
  );
  return first === second ? 0 : first - second;
}

/** True if both dates are equal. A date without a time equals any time on that day. */
function isSameDate(left: DateValue | undefined, right: DateValue | undefined): boolean {
  if (left === undefined || right === undefined) return false;
  if (left.hasTime && right.hasTime) return left.date.getTime() === right.date.getTime();
  return formatLocalDate(left.date) === formatLocalDate(right.date);
}

export function areValuesEqual(left: Value, right: Value): boolean {
  if (left === right || left === null || right === null) return left === right;
  if (isType(left, 'list') && isType(right, 'list')) {
    const { items } = right;
    return (
      left.items.length === items.length &&
      left.items.every((item, index) => areValuesEqual(item, items[index] ?? null))
    );
  }
  // A property can be a scalar or a one-item list, and the two are equal.
  if (isType(left, 'list')) return left.items.length === 1 && areValuesEqual(left.items[0] ?? null, right);
  if (isType(right, 'list')) return areValuesEqual(right, left);
  if (isFileLike(left)) return hasSameTarget(left, right);
  if (isFileLike(right)) return hasSameTarget(right, left);
  if (isType(left, 'date') || isType(right, 'date')) return isSameDate(coerceToDate(left), coerceToDate(right));
  if (compareOperands(left, right) === 0) return true;
  return (
    getTypeName(left) === getTypeName(right) &&
    !isType(left, 'duration') &&
    formatBasesValue(left) === formatBasesValue(right)
  );
}

function getSortText(value: Value): string {
  if (isType(value, 'list')) return value.items.map(getSortText).join(', ');
  return isType(value, 'link') ? (value.display ?? value.text) : formatBasesValue(value);
}

/**
 * A total order: booleans, numbers, durations, dates, then text in natural order. Empty values sort last in both
 * directions.
 */
export function compareForSort(left: Value, right: Value, direction: SortDirection = 1): number {
  if (isEmpty(left) || isEmpty(right)) return Number(isEmpty(left)) - Number(isEmpty(right));
  const leftRank = RANKED_TYPES.indexOf(getTypeName(left));
  const rightRank = RANKED_TYPES.indexOf(getTypeName(right));
  if (leftRank !== rightRank) return (rightRank - leftRank) * direction;
  collator ??= new Intl.Collator('en', { numeric: true, sensitivity: 'base' });
  return (
    (leftRank >= 0 ? compareOperands(left, right) || 0 : collator.compare(getSortText(left), getSortText(right))) *
    direction
  );
}

function createDuration(milliseconds: number): DurationValue {
  if (!Number.isFinite(milliseconds)) throw new ExpressionError('the resulting duration is not finite');
  return { type: 'duration', duration: loadMoment().duration(milliseconds) };
}

function applyDateArithmetic(operator: string, left: DateValue, right: Value): Value | undefined {
  const other = operator === '-' ? coerceToDate(right) : undefined;
  if (other) return createDuration(left.date.getTime() - other.date.getTime());
  const duration = coerceToDuration(right)?.duration;
  if (duration === undefined || (operator !== '+' && operator !== '-')) return undefined;
  const shiftedDate = loadMoment()(left.date)[operator === '+' ? 'add' : 'subtract'](duration);
  return createDate(shiftedDate.valueOf(), left.hasTime || !shiftedDate.isSame(shiftedDate.clone().startOf('day')));
}

function applyDurationArithmetic(operator: string, { duration }: DurationValue, right: Value): Value | undefined {
  if (isType(right, 'date') && operator === '+')
    return applyDateArithmetic(operator, right, { type: 'duration', duration });
  if (isType(right, 'number') && operator === '/') return createDuration(duration.asMilliseconds() / right);
  if (isType(right, 'number') && operator === '*') {
    // Preserve integer months and days as units, so that one month times 2 is two calendar months.
    const unit = (['months', 'days'] as const).find(
      (name) => Number.isInteger(duration.as(name) * right) && Number.isInteger(duration.as(name)),
    );
    return unit
      ? { type: 'duration', duration: loadMoment().duration(duration.as(unit) * right, unit) }
      : createDuration(duration.asMilliseconds() * right);
  }
  const other = coerceToDuration(right)?.duration;
  if (other && operator === '/') return duration.asMilliseconds() / other.asMilliseconds();
  if (other && (operator === '+' || operator === '-'))
    return { type: 'duration', duration: duration.clone()[operator === '+' ? 'add' : 'subtract'](other) };
  return undefined;
}

function applyArithmetic(operator: string, left: Value, right: Value): Value | undefined {
  if (isType(left, 'number') && isType(right, 'number')) return NUMBER_OPERATORS.get(operator)?.(left, right);
  let temporalResult: Value | undefined;
  if (isType(left, 'date')) temporalResult = applyDateArithmetic(operator, left, right);
  else if (isType(left, 'duration')) temporalResult = applyDurationArithmetic(operator, left, right);
  if (temporalResult !== undefined) return temporalResult;
  if (operator === '+' && isType(left, 'list') && isType(right, 'list'))
    return createList(left.items.concat(right.items));
  if (operator === '+' && (isType(left, 'string') || isType(right, 'string'))) {
    // Reject a date plus a mistyped duration. Concatenating them would silently make comparisons false.
    if (isType(left, 'date') && isType(right, 'string') && /^\s*[-+]?\d+\s*[a-z]*$/i.test(right)) return undefined;
    const first = left === null ? '' : formatBasesValue(left);
    const second = right === null ? '' : formatBasesValue(right);
    checkValueSize(first.length + second.length);
    return first + second;
  }
  return left === null || right === null || left === '' || right === '' ? null : undefined;
}

export function applyBasesOperator(operator: string, left: Value, right: Value): Value {
  if (operator === '==') return areValuesEqual(left, right);
  if (operator === '!=') return !areValuesEqual(left, right);
  const result =
    ORDER_OPERATORS.get(operator)?.(compareOperands(left, right)) ?? applyArithmetic(operator, left, right);
  if (result === undefined)
    throw new ExpressionError(
      `${operator} is an invalid operator between ${getTypeName(left)} and ${getTypeName(right)}`,
    );
  return result;
}
