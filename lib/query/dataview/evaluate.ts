import type { DurationUnit } from 'luxon';
import { getOrCreate } from '../../core/collections.ts';
import { ExpressionError } from '../values/limits.ts';
import type { DataviewContext } from './functions/builtin.ts';
import { callFunction, trackAllocation } from './functions/index.ts';
import { applyDataviewOperator } from './operators.ts';
import type { Expression } from './expression.ts';
import {
  isType,
  isTruthy,
  MapFields,
  getTypeName,
  ExtendedFields,
  type DateTime,
  type Fields,
  type Value,
} from './values.ts';

const DATE_FIELDS = new Map<string, (date: DateTime) => number>([
  ...(['year', 'month', 'day', 'weekday', 'hour', 'minute', 'second', 'millisecond'] as const).map(
    (unit) => [unit, (date: DateTime) => date[unit]] as const,
  ),
  // Dataview's `weekyear` is the week of the year, and its `week` is approximately the week of the month.
  ['weekyear', (date) => date.weekNumber],
  ['week', (date) => Math.floor(date.day / 7) + 1],
]);
const DURATION_FIELD_PATTERN = /^(?:year|month|week|day|hour|minute|second|millisecond)s?$/;

/** Returns the member `key` of `object`: null if it is missing, undefined if `key` is invalid for that type. */
function findMember(object: Value, key: string | number, context: DataviewContext): Value | undefined {
  if (object === null || isType(object, 'number') || isType(object, 'boolean')) return null;
  if (typeof key === 'number')
    return isType(object, 'array') || isType(object, 'string') ? (object[key] ?? null) : undefined;
  if (isType(object, 'object')) return object.get(key) ?? null;
  if (isType(object, 'link')) return context.findPage(object)?.get(key) ?? null;
  if (isType(object, 'date')) return DATE_FIELDS.get(key)?.(object) ?? null;
  if (isType(object, 'duration')) return DURATION_FIELD_PATTERN.test(key) ? object.as(key as DurationUnit) : null;
  if (!isType(object, 'array')) return undefined;
  // Member access on a list is applied to each item.
  const fields = object.map((item) => findMember(item, key, context)).filter((item) => item !== undefined);
  return trackAllocation(fields, context);
}

function getMember(object: Value, key: Value, context: DataviewContext): Value {
  if (key === null) return null;
  const value = isType(key, 'string') || isType(key, 'number') ? findMember(object, key, context) : undefined;
  if (value !== undefined) return value;
  const keyDescription = isType(key, 'string')
    ? `field ${JSON.stringify(key.slice(0, 60))}`
    : `${getTypeName(key)} index`;
  throw new ExpressionError(`a value of type ${getTypeName(object)} has no ${keyDescription}`);
}

export function evaluateExpression(expression: Expression, row: Fields, context: DataviewContext): Value {
  const evaluateChild = (child: Expression): Value => evaluateExpression(child, row, context);
  switch (expression.kind) {
    case 'literal':
      return expression.value;
    case 'constant':
      return getOrCreate(context.constantValues, expression, () => evaluateChild(expression.expression));
    case 'link':
      return context.resolveLink(expression.linkText);
    case 'name':
      return expression.name === 'this' ? context.getThisPage() : (row.get(expression.name) ?? null);
    case 'list':
      return trackAllocation(expression.items.map(evaluateChild), context);
    case 'object':
      context.budget.allocateList(8 * expression.entries.length);
      return new MapFields(expression.entries.map(([name, child]) => [name, evaluateChild(child)]));
    case 'member': {
      const { object, key } = expression;
      // `row["due date"]` accesses a field whose name is not an identifier.
      return getMember(
        object.kind === 'name' && object.name === 'row' ? row : evaluateChild(object),
        evaluateChild(key),
        context,
      );
    }
    case 'call':
      return callFunction(expression.name, expression.parameters.map(evaluateChild), context);
    case 'apply': {
      const callee = evaluateChild(expression.callee);
      if (!isType(callee, 'function'))
        throw new ExpressionError(`a value of type ${getTypeName(callee)} cannot be called`);
      return callee(...expression.parameters.map(evaluateChild));
    }
    case 'lambda':
      return (...values) => {
        const bindParameter = (scope: Fields, name: string, index: number): Fields =>
          new ExtendedFields(scope, name, values[index] ?? null);
        return evaluateExpression(expression.body, expression.names.reduce(bindParameter, row), context);
      };
    case 'not':
      return !isTruthy(evaluateChild(expression.operand));
    case 'chain':
      return expression.rest.reduce(
        (left, { operator, operand }) =>
          trackAllocation(applyDataviewOperator(operator, left, evaluateChild(operand), context.style), context),
        evaluateChild(expression.first),
      );
  }
}
