import { quote } from '../../../core/errors.ts';
import { formatInlineSuggestion } from '../../../core/suggestions.ts';
import { ExpressionError } from '../../values/limits.ts';
import { isType, getTypeName, type Value } from '../values.ts';
import type { DataviewFunction, DataviewContext, Overload } from './builtin.ts';
import { LIST_FUNCTIONS } from './lists.ts';
import { SCALAR_FUNCTIONS } from './scalars.ts';
import { STRING_FUNCTIONS } from './strings.ts';

export const DATAVIEW_FUNCTIONS = new Map<string, DataviewFunction>(
  Object.entries({ ...SCALAR_FUNCTIONS, ...LIST_FUNCTIONS, ...STRING_FUNCTIONS }),
);

function supportsArgumentCount({ types, requiredCount }: Overload, argumentCount: number): boolean {
  return argumentCount >= requiredCount && argumentCount <= (types?.length ?? Infinity);
}

function matchesOverload(overload: Overload, values: readonly Value[]): boolean {
  const { types } = overload;
  if (!supportsArgumentCount(overload, values.length)) return false;
  return !types || values.every((value, index) => types[index] === 'any' || types[index] === getTypeName(value));
}

function getFunction(name: string): DataviewFunction {
  const builtin = DATAVIEW_FUNCTIONS.get(name);
  if (builtin) return builtin;
  throw new ExpressionError(
    `unknown function ${quote(name)}${formatInlineSuggestion(name, DATAVIEW_FUNCTIONS.keys())}`,
  );
}

/** Throws at parse time if `name` is unknown or does not accept `argumentCount`, even if no row would call it. */
export function validateFunctionCall(name: string, argumentCount: number): void {
  if (!getFunction(name).overloads.some((overload) => supportsArgumentCount(overload, argumentCount)))
    throw new ExpressionError(`${quote(name)} does not take ${argumentCount} argument(s)`);
}

/** Charges the size of the newly created `value` to the query's allocation budget, and returns `value`. */
export function trackAllocation(value: Value, { budget }: DataviewContext): Value {
  if (isType(value, 'string')) budget.allocateString(value.length);
  else if (isType(value, 'array')) budget.allocateList(value.length);
  return value;
}

export function callFunction(name: string, values: Value[], context: DataviewContext): Value {
  const { overloads, vectorizedIndexes = [], nullResult } = getFunction(name);
  const lists = vectorizedIndexes.map((index) => values[index]).filter((value) => isType(value, 'array'));
  if (lists.length > 0) {
    const getArgumentsAt = (itemIndex: number): Value[] =>
      values.map((value, index) =>
        vectorizedIndexes.includes(index) && isType(value, 'array') ? (value[itemIndex] ?? null) : value,
      );
    const length = Math.min(...lists.map((list) => list.length));
    context.budget.allocateList(length);
    return Array.from({ length }, (_element, itemIndex) => callFunction(name, getArgumentsAt(itemIndex), context));
  }
  const overload = overloads.find((candidate) => matchesOverload(candidate, values));
  if (overload) return trackAllocation(overload.run(values, context), context);
  if (nullResult !== undefined && values.includes(null)) return nullResult;
  throw new ExpressionError(`${name}(${values.map(getTypeName).join(', ')}) has unsupported argument types`);
}
