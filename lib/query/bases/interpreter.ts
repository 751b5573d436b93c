import { createMoment } from '../../core/dates.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { VaultPath } from '../../core/paths.ts';
import { formatInlineSuggestion } from '../../core/suggestions.ts';
import { getOwnProperty, type Properties } from '../../formats/yaml/document.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { AllocationBudget, ExpressionError } from '../values/limits.ts';
import { expectType, BASES_FUNCTIONS, type Arity, type EvaluationContext } from './functions.ts';
import { callMethod, getValueField, findMethodsByName } from './methods.ts';
import { applyBasesOperator } from './operators.ts';
import { parseBasesExpression, parseColumnId, type Expression } from './parse.ts';
import { isType, isTruthy, createList, coerceToString, type Value } from './values.ts';
import { getFileFieldGetter, VaultValues, type VaultEnvironment } from './vault-values.ts';

type Call = Extract<Expression, { kind: 'call' }>;
type Variables = ReadonlyMap<string, Value>;

export type BasesEnvironment = VaultEnvironment & Omit<EvaluationContext, 'vault' | 'source'>;

/** Evaluates a compiled expression for one file. */
export type Evaluator = (file: VaultFile) => Value;

/** The arity of built-ins whose arguments are evaluated lazily, by the interpreter itself. */
const LAZY_FUNCTIONS = new Map<string, Arity>([['if', { minArgumentCount: 2, maxArgumentCount: 3 }]]);
export const LAZY_METHODS = new Map<string, Arity>([
  ['filter', { minArgumentCount: 1, maxArgumentCount: 1 }],
  ['map', { minArgumentCount: 1, maxArgumentCount: 1 }],
  ['reduce', { minArgumentCount: 1, maxArgumentCount: 2 }],
]);
export const RESERVED_NAMES = ['file', 'note', 'formula', 'this'];
export const LAMBDA_VARIABLE_NAMES = ['value', 'index', 'acc'];
const NO_VARIABLES: Variables = new Map();

function isName(expression: Expression, name: string): boolean {
  return expression.kind === 'name' && expression.name === name;
}

function checkCall({ name, receiver, parameters }: Call): void {
  const signature = receiver ? LAZY_METHODS.get(name) : (LAZY_FUNCTIONS.get(name) ?? BASES_FUNCTIONS.get(name));
  const signatures = signature ? [signature] : receiver ? findMethodsByName(name) : [];
  if (signatures.length === 0) {
    const suggestion = receiver ? '' : formatInlineSuggestion(name, BASES_FUNCTIONS.keys());
    throw new ExpressionError(`cannot find function ${quote(name)}${suggestion}`);
  }
  const argumentCount = parameters.length;
  if (
    !signatures.some(
      ({ minArgumentCount, maxArgumentCount }) =>
        argumentCount >= minArgumentCount && argumentCount <= maxArgumentCount,
    )
  )
    throw new ExpressionError(`${quote(name)} does not take ${argumentCount} argument(s)`);
}

/** Wraps an expression failure in a `VaultError` that names `source` and `file`. Returns other errors unchanged. */
function toEvaluationError(error: unknown, source: string, file?: VaultFile): unknown {
  const cause =
    error instanceof RangeError
      ? new ExpressionError('the expression nests too deeply, or a value is too large')
      : error;
  if (!(cause instanceof ExpressionError)) return cause;
  const [location, hint] = file ? [` for ${quote(file.path)}`, ', or guard it with isType()'] : ['', ''];
  const message = `Cannot evaluate ${quote(source)}${location}: ${cause.message}. Fix the expression${hint}.`;
  return new VaultError(cause.code, message);
}

/** Interprets the Bases language, both for base files and for the `where` and `sort` arguments. */
export class Interpreter {
  /** The names of the properties referenced by the expressions compiled so far. */
  readonly propertyNames = new Set<string>();
  readonly #context: Omit<EvaluationContext, 'source'>;
  readonly #formulaSources: Properties;
  readonly #thisFile: VaultFile | undefined;
  readonly #formulas = new Map<string, Evaluator>();
  readonly #formulaStack: string[] = [];
  readonly #budget = new AllocationBudget();

  /** `thisFile` is the value of `this`. */
  constructor({ now, locale, random, ...vault }: BasesEnvironment, formulas: Properties = {}, thisFile?: VaultFile) {
    // Load Moment and its locale now, because the query timeout could interrupt a module while it loads.
    createMoment(now, locale);
    this.#context = { now, locale, random, vault: new VaultValues(vault) };
    this.#formulaSources = formulas;
    this.#thisFile = thisFile;
  }

  /** Compiles `source`. Throws for syntax errors and invalid references, even if no row would evaluate them. */
  compile(source: string, parsedExpression?: Expression): Evaluator {
    let expression: Expression;
    try {
      expression = parsedExpression ?? parseBasesExpression(source);
      this.#validate(expression);
    } catch (error) {
      throw toEvaluationError(error, source);
    }
    return (file) => {
      try {
        return this.#evaluate(expression, file, NO_VARIABLES);
      } catch (error) {
        throw toEvaluationError(error, source, file);
      }
    };
  }

  /** Compiles a column `id` such as `file.name`, `formula.Age` or `due date`, which is a name, not an expression. */
  compileColumn(id: string): Evaluator {
    return this.compile(id, parseColumnId(id));
  }

  /** Converts `rawValue`, a YAML value in the file `source`, as a property's value is converted. */
  parseYamlValue(rawValue: unknown, source: VaultPath): Value {
    return this.#context.vault.fromYaml(rawValue, source, true);
  }

  hasFormula(name: string): boolean {
    return getOwnProperty(this.#formulaSources, name) !== undefined;
  }

  #compileFormula(name: string): Evaluator {
    const cachedEvaluator = this.#formulas.get(name);
    if (cachedEvaluator) return cachedEvaluator;
    const source = getOwnProperty(this.#formulaSources, name);
    if (source === undefined) throw new ExpressionError(`formula ${quote(name)} is not defined`);
    if (this.#formulaStack.includes(name)) throw new ExpressionError(`the formula ${quote(name)} refers to itself`);
    if (this.#formulaStack.push(name) > LIMITS.expressionDepth)
      throw new ExpressionError(`formulas nest deeper than ${LIMITS.expressionDepth} levels`);
    const evaluate = this.compile(typeof source === 'string' ? source.trim() || 'null' : JSON.stringify(source));
    this.#formulaStack.pop();
    // Memoize for the current row. Otherwise formulas that each reference the next twice take exponential time.
    let lastResult: { file: VaultFile; value: Value } | undefined;
    const evaluateMemoized: Evaluator = (file) =>
      (lastResult?.file === file ? lastResult : (lastResult = { file, value: evaluate(file) })).value;
    this.#formulas.set(name, evaluateMemoized);
    return evaluateMemoized;
  }

  #validate(expression: Expression, isInLambda: boolean = false): void {
    let children: (Expression | undefined)[] = [];
    if (expression.kind === 'list') children = expression.items;
    else if (expression.kind === 'unary') children = [expression.operand];
    else if (expression.kind === 'chain')
      children = [expression.first, ...expression.rest.map(({ operand }) => operand)];
    else if (expression.kind === 'call') children = [expression.receiver, ...expression.parameters];
    else if (expression.kind === 'member') children = [expression.object, expression.key];
    const isLambda = expression.kind === 'call' && LAZY_METHODS.has(expression.name);
    for (const child of children)
      if (child) this.#validate(child, isInLambda || (isLambda && child !== expression.receiver));
    if (
      expression.kind === 'name' &&
      ![...RESERVED_NAMES, ...(isInLambda ? LAMBDA_VARIABLE_NAMES : [])].includes(expression.name)
    )
      this.propertyNames.add(expression.name);
    if (expression.kind === 'call') checkCall(expression);
    if (isName(expression, 'this') && !this.#thisFile)
      throw new ExpressionError('"this" is undefined outside a base or a note; use link("Name")');
    if (expression.kind !== 'member' || expression.key.kind !== 'literal') return;
    if (isName(expression.object, 'note')) this.propertyNames.add(String(expression.key.value));
    if (isName(expression.object, 'file')) getFileFieldGetter(String(expression.key.value));
    if (isName(expression.object, 'formula')) this.#compileFormula(String(expression.key.value));
  }

  #evaluate(expression: Expression, file: VaultFile, variables: Variables): Value {
    const evaluateChild = (child: Expression): Value => this.#evaluate(child, file, variables);
    switch (expression.kind) {
      case 'literal':
        return expression.value instanceof RegExp ? { type: 'regexp', pattern: expression.value } : expression.value;
      case 'list':
        return this.#trackAllocation(createList(expression.items.map(evaluateChild)));
      case 'name':
        return variables.has(expression.name)
          ? (variables.get(expression.name) ?? null)
          : this.#resolveName(expression.name, file);
      case 'member':
        if (isName(expression.object, 'formula'))
          return this.#compileFormula(coerceToString(evaluateChild(expression.key)))(file);
        if (isName(expression.object, 'note'))
          return this.#context.vault.getProperty(file, coerceToString(evaluateChild(expression.key)));
        return this.#getMember(evaluateChild(expression.object), evaluateChild(expression.key));
      case 'call':
        return this.#trackAllocation(this.#evaluateCall(expression, file, variables));
      case 'unary': {
        const operand = evaluateChild(expression.operand);
        return expression.operator === '!' ? !isTruthy(operand) : applyBasesOperator('*', operand, -1);
      }
      case 'chain':
        return expression.rest.reduce((left: Value, { operator, operand }) => {
          if (operator === '&&') return isTruthy(left) && isTruthy(evaluateChild(operand));
          if (operator === '||') return isTruthy(left) || isTruthy(evaluateChild(operand));
          return this.#trackAllocation(applyBasesOperator(operator, left, evaluateChild(operand)));
        }, evaluateChild(expression.first));
    }
  }

  #trackAllocation(value: Value): Value {
    if (isType(value, 'string')) this.#budget.allocateString(value.length);
    else if (isType(value, 'list')) this.#budget.allocateList(value.items.length);
    return value;
  }

  #resolveName(name: string, file: VaultFile): Value {
    const { vault } = this.#context;
    if (name === 'file') return { type: 'file', file };
    if (name === 'this' && this.#thisFile) return { type: 'file', file: this.#thisFile, isThis: true };
    return name === 'note' ? vault.getProperties(file) : vault.getProperty(file, name);
  }

  #getMember(object: Value, key: Value): Value {
    if (!isType(object, 'file')) return getValueField(object, key);
    const name = coerceToString(key);
    const { vault } = this.#context;
    if (!object.isThis || name === 'file') return getFileFieldGetter(name)(object.file, vault);
    return name === 'note' ? vault.getProperties(object.file) : vault.getProperty(object.file, name);
  }

  #evaluateCall({ name, receiver, parameters }: Call, file: VaultFile, variables: Variables): Value {
    const evaluateChild = (child: Expression | undefined, scope: Variables = variables): Value =>
      child ? this.#evaluate(child, file, scope) : null;
    const [first, second, third] = parameters;
    const evaluateArguments = (): Value[] => parameters.map((parameter) => evaluateChild(parameter));
    const context = { ...this.#context, source: file.path };
    if (!receiver && name === 'if') return evaluateChild(isTruthy(evaluateChild(first)) ? second : third);
    if (!receiver) return BASES_FUNCTIONS.get(name)?.run(undefined, evaluateArguments(), context) ?? null;
    const receiverValue = evaluateChild(receiver);
    if (!LAZY_METHODS.has(name)) return callMethod(receiverValue, name, evaluateArguments(), context);
    if (receiverValue === null) return null;
    const { items } = expectType(receiverValue, 'list');
    const scope = new Map(variables);
    const applyLambda = (item: Value, index: number): Value =>
      evaluateChild(first, scope.set('value', item).set('index', index));
    if (name === 'map') return createList(items.map(applyLambda));
    if (name === 'filter') return createList(items.filter((item, index) => isTruthy(applyLambda(item, index))));
    return items.reduce((accumulator: Value, item, index) => {
      scope.set('acc', accumulator);
      return applyLambda(item, index);
    }, evaluateChild(second));
  }
}
