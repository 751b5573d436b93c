import type { TextStyle } from '../../../obsidian-config/dataview.ts';
import type { AllocationBudget } from '../../values/limits.ts';
import type { Expression } from '../expression.ts';
import type { DateTime, Fields, DataviewLink, TypeName, Value, ValueOfType } from '../values.ts';

/** The state shared by all expressions of one query. */
export interface DataviewContext {
  now: DateTime;
  style: TextStyle;
  budget: AllocationBudget;
  /** Resolves a name or a `[[link]]` relative to the note that contains the query. */
  resolveLink: (linkText: string) => DataviewLink;
  findPage: (link: DataviewLink) => Fields | undefined;
  /** Returns the page of the note that contains the query. Throws if `this_note` was not passed. */
  getThisPage: () => Fields;
  constantValues: Map<Expression, Value>;
  warnings: string[];
}

type Parameter = TypeName | 'any';
type Arguments<Types extends readonly Parameter[]> = {
  [Index in keyof Types]: Types[Index] extends TypeName ? ValueOfType[Types[Index]] : Value;
};

/** One signature of a function. If `types` is undefined, it accepts any arguments. */
export interface Overload {
  types?: readonly Parameter[];
  /** The minimum number of arguments. */
  requiredCount: number;
  run: (values: Value[], context: DataviewContext) => Value;
}

export interface DataviewFunction {
  /** The first overload that matches the arguments is used. */
  overloads: Overload[];
  /** The indexes of the vectorized arguments: if one is a list, the function is called once per item. */
  vectorizedIndexes?: readonly number[];
  /** The result if no overload matches and an argument is null. If undefined, such a call is an error. */
  nullResult?: Value;
}

export function defineOverload<const Types extends readonly Parameter[]>(
  types: Types,
  run: (values: Arguments<Types>, context: DataviewContext) => Value,
): Overload {
  return { types, requiredCount: types.length, run: run as Overload['run'] };
}

/** Defines an overload with the required `types`, followed by one optional argument of `optionalType`. */
export function defineOptionalOverload<const Types extends readonly Parameter[], Last extends TypeName>(
  types: Types,
  optionalType: Last,
  run: (values: [...Arguments<Types>, ValueOfType[Last]?], context: DataviewContext) => Value,
): Overload {
  return { types: [...types, optionalType], requiredCount: types.length, run: run as Overload['run'] };
}

export function defineVariadicOverload(run: Overload['run']): Overload {
  return { requiredCount: 0, run };
}

/** Returns a factory for functions that are vectorized over the arguments at `vectorizedIndexes` and propagate null. */
export function vectorizeArguments(...vectorizedIndexes: number[]): (...overloads: Overload[]) => DataviewFunction {
  return (...overloads) => ({ overloads, vectorizedIndexes, nullResult: null });
}

export const vectorizeFirstArgument = vectorizeArguments(0);

/** Defines a function that returns null if no overload matches and an argument is null. */
export function defineNullableFunction(...overloads: Overload[]): DataviewFunction {
  return { overloads, nullResult: null };
}

export function defineFunction(...overloads: Overload[]): DataviewFunction {
  return { overloads };
}
