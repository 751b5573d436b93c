import type { TextStyle } from '../../obsidian-config/dataview.ts';
import { repeatWithSizeLimit, checkValueSize, ExpressionError } from '../values/limits.ts';
import { NUMBER_OPERATORS, ORDER_OPERATORS } from '../values/operators.ts';
import { formatDataviewValue } from './text.ts';
import { requireValidDate, normalizeDuration } from './time.ts';
import {
  compareDataviewValues,
  isType,
  isTruthy,
  MapFields,
  getTypeName,
  type DateTime,
  type Duration,
  type Value,
} from './values.ts';

function applyDateArithmetic(operator: string, date: DateTime, right: Value): Value | undefined {
  if (operator !== '+' && operator !== '-') return undefined;
  if (right === null) return null;
  if (isType(right, 'duration')) return requireValidDate(operator === '+' ? date.plus(right) : date.minus(right));
  if (operator !== '-' || !isType(right, 'date')) return undefined;
  return normalizeDuration(
    date.diff(right, ['years', 'months', 'days', 'hours', 'minutes', 'seconds', 'milliseconds']),
  );
}

function applyDurationArithmetic(operator: string, duration: Duration, right: Value): Value | undefined {
  if (isType(right, 'date') && operator === '+') return applyDateArithmetic(operator, right, duration);
  if (isType(right, 'duration') && operator === '+') return normalizeDuration(duration.plus(right));
  if (isType(right, 'duration') && operator === '-') return normalizeDuration(duration.minus(right));
  if (!isType(right, 'number') || (operator !== '*' && operator !== '/')) return undefined;
  const scaledDuration = duration.mapUnits((amount) => {
    const result = operator === '*' ? amount * right : amount / right;
    if (Math.abs(result) <= Number.MAX_SAFE_INTEGER) return result;
    throw new ExpressionError('the resulting duration is out of range');
  });
  return normalizeDuration(scaledDuration);
}

function concatValues(left: Value, right: Value, style: TextStyle): Value | undefined {
  if (isType(left, 'string') || isType(right, 'string'))
    return formatDataviewValue(left, style) + formatDataviewValue(right, style);
  if (isType(left, 'array') && isType(right, 'array')) return left.concat(right);
  if (isType(left, 'object') && isType(right, 'object'))
    return new MapFields([...left.getEntries(), ...right.getEntries()]);
  return undefined;
}

function applyArithmetic(operator: string, left: Value, right: Value, style: TextStyle): Value | undefined {
  if (isType(left, 'number') && isType(right, 'number')) return NUMBER_OPERATORS.get(operator)?.(left, right);
  const concatenation = operator === '+' ? concatValues(left, right, style) : undefined;
  if (isType(concatenation, 'string') || isType(concatenation, 'array')) checkValueSize(concatenation.length);
  if (concatenation !== undefined) return concatenation;
  if (isType(left, 'date')) return applyDateArithmetic(operator, left, right);
  if (isType(left, 'duration')) return applyDurationArithmetic(operator, left, right);
  if (operator === '*' && isType(left, 'number') && (isType(right, 'string') || isType(right, 'duration')))
    return applyArithmetic(operator, right, left, style);
  if (operator === '*' && isType(left, 'string') && isType(right, 'number'))
    return repeatWithSizeLimit(left, Math.max(right, 0));
  if (left === null && isType(right, 'date')) return applyDateArithmetic(operator, right, left);
  return left === null && right === null ? null : undefined;
}

export function applyDataviewOperator(operator: string, left: Value, right: Value, style: TextStyle): Value {
  if (operator === '&') return isTruthy(left) && isTruthy(right);
  if (operator === '|') return isTruthy(left) || isTruthy(right);
  if (operator === '=') return compareDataviewValues(left, right) === 0;
  if (operator === '!=') return compareDataviewValues(left, right) !== 0;
  const result =
    ORDER_OPERATORS.get(operator)?.(compareDataviewValues(left, right)) ??
    applyArithmetic(operator, left, right, style);
  if (result === undefined)
    throw new ExpressionError(`${getTypeName(left)} ${operator} ${getTypeName(right)} is not a supported operation`);
  return result;
}
