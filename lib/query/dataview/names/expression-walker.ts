// Infers the types in Dataview expressions, and collects the references that they prove.
import type { NameReference } from '../../../formats/name-reference.ts';
import type { Range } from '../../../formats/splice.ts';
import type { Expression } from '../expression.ts';
import {
  createComparisonReference,
  createLinkReference,
  formatString,
  parseLiteralPattern,
  type Condition,
  type StringLiteral,
} from './literal-references.ts';
import { createPropertyReference, type PropertyRead } from './property-references.ts';
import { OTHER_TYPE, resolveMember, withList, type Scope, type StaticType } from './static-types.ts';

type Node<Kind> = Extract<Expression, { kind: Kind }>;

const COMPARISON_FUNCTIONS = new Map<string, Pick<Condition, 'match' | 'ignoresCase'>>([
  ['contains', { match: 'substring' }],
  ['econtains', { match: 'substring' }],
  ['icontains', { match: 'substring', ignoresCase: true }],
  ['containsword', { match: 'substring', ignoresCase: true }],
  ['startswith', { match: 'prefix' }],
  ['endswith', { match: 'suffix' }],
]);
/** Functions that return a list of their arguments, or of the items of their first argument. */
const LIST_FUNCTIONS = new Set('list array filter sort reverse unique nonnull flat slice'.split(' '));
/** Functions that return an item of a list. */
const ITEM_FUNCTIONS = new Set('firstvalue min max minby maxby'.split(' '));

function unwrapConstant(expression: Expression): Expression {
  return expression.kind === 'constant' ? expression.expression : expression;
}

function toStringLiteral(expression: Expression | undefined): StringLiteral[] {
  const isString = expression?.kind === 'literal' && typeof expression.value === 'string';
  return isString && expression.range ? [{ ...expression.range, value: expression.value as string }] : [];
}

/** Returns the strings in `["a", "b"]` or `list("a", "b")`. */
function getListedStrings(expression: Expression): StringLiteral[] {
  const node = unwrapConstant(expression);
  if (node.kind === 'list') return node.items.flatMap(toStringLiteral);
  const isListCall = node.kind === 'call' && (node.name === 'list' || node.name === 'array');
  return isListCall ? node.parameters.flatMap(toStringLiteral) : [];
}

/** Returns the type of a value that is one of `types`: the first that is known. */
function mergeTypes(types: readonly StaticType[]): StaticType {
  return types.find(({ kind }) => kind !== 'other') ?? OTHER_TYPE;
}

export class ExpressionWalker {
  readonly references: NameReference[] = [];
  /** The member accesses on values of unknown type, as `.name`. Each may or may not read a property. */
  readonly unparsedTexts: string[] = [];
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  /** Collects the references in `expression`, and returns its type. */
  walk(expression: Expression, scope: Scope): StaticType {
    const node = unwrapConstant(expression);
    const walkAll = (children: readonly Expression[]): StaticType[] => children.map((child) => this.walk(child, scope));
    switch (node.kind) {
      case 'link':
        if (node.range) this.references.push(...createLinkReference(node.range, node.linkText));
        return { kind: 'page', owner: /^\[\[(?:#|\]\])/.test(node.linkText) ? 'this' : 'any' };
      case 'name': {
        const { name, range } = node;
        if (name === 'this') return { kind: 'page', owner: 'this' };
        const object: StaticType = { kind: 'scope', scope };
        if (range === undefined || (name === 'row' && !scope.bindings.has(name))) return object;
        return this.#readMember({ name, syntax: 'name', keyRange: range, range, object });
      }
      case 'member':
        return this.#walkMember(node, scope);
      case 'call':
        return this.#walkCall(node, scope);
      case 'chain':
        return this.#walkChain(node, scope);
      case 'list':
        return withList(mergeTypes(walkAll(node.items)), true);
      case 'lambda':
        this.#walkLambda(node, scope, OTHER_TYPE);
        break;
      case 'object':
        walkAll(node.entries.map(([, value]) => value));
        break;
      case 'apply':
        walkAll([node.callee, ...node.parameters]);
        break;
      case 'not':
        walkAll([node.operand]);
        break;
    }
    return OTHER_TYPE;
  }

  #readMember(read: Omit<PropertyRead, 'access'>): StaticType {
    const { object, name, keyRange } = read;
    const binding = object.kind === 'scope' ? object.scope.bindings.get(name) : undefined;
    binding?.uses.push(keyRange);
    const { type, access } = binding ? { type: binding.type, access: undefined } : resolveMember(object, name);
    if (object.kind === 'other') this.unparsedTexts.push(`.${name}`);
    if (access) this.references.push(createPropertyReference(this.#source, { ...read, access }));
    return object.isList ? withList(type, true) : type;
  }

  #walkMember({ object: objectNode, key, range }: Node<'member'>, scope: Scope): StaticType {
    const object = this.walk(objectNode, scope);
    const [literal] = toStringLiteral(key);
    if (literal === undefined) {
      this.walk(key, scope);
      // An index selects an item. A computed key could be any member.
      return object.isList || object.kind === 'value' ? withList(object, false) : OTHER_TYPE;
    }
    const { start, end, value: name } = literal;
    const syntax = this.#source[start] === '"' ? 'string' : 'member';
    return this.#readMember({ name, syntax, keyRange: { start, end }, range, object });
  }

  #walkLambda({ names, body }: Node<'lambda'>, scope: Scope, parameterType: StaticType): StaticType {
    const bindings = new Map(scope.bindings);
    for (const name of names) bindings.set(name, { type: parameterType, uses: [] });
    return this.walk(body, { base: scope.base, bindings });
  }

  #walkChain({ first, rest, range }: Node<'chain'>, scope: Scope): StaticType {
    const types = [first, ...rest.map(({ operand }) => operand)].map((operand) => this.walk(operand, scope));
    const [{ operator, operand: second } = { operator: '', operand: first }] = rest;
    if (range && rest.length === 1 && (operator === '=' || operator === '!=')) {
      const [firstType = OTHER_TYPE, secondType = OTHER_TYPE] = types;
      const condition: Condition = { ...range, match: 'equals', isNegated: operator === '!=' };
      this.#compare(toStringLiteral(second), firstType, condition);
      this.#compare(toStringLiteral(first), secondType, condition);
    }
    return operator === '+' ? mergeTypes(types.filter(({ isList }) => isList)) : OTHER_TYPE;
  }

  #walkCall(call: Node<'call'>, scope: Scope): StaticType {
    const { name, parameters } = call;
    const types: StaticType[] = [];
    for (const parameter of parameters) {
      const itemType = withList(types[0] ?? OTHER_TYPE, false);
      types.push(
        parameter.kind === 'lambda' ? this.#walkLambda(parameter, scope, itemType) : this.walk(parameter, scope),
      );
    }
    const [firstType = OTHER_TYPE, secondType = OTHER_TYPE] = types;
    this.#collectArgumentReferences(call, firstType, secondType);
    if (name === 'link') return { kind: 'page', owner: 'any', isList: firstType.isList };
    if (name === 'map') return withList(secondType, true);
    if (name === 'choice') return mergeTypes(types.slice(1));
    if (name === 'default' || name === 'ldefault') return mergeTypes(types);
    if (name === 'embed' || name === 'extract') return firstType;
    if (LIST_FUNCTIONS.has(name)) return withList(firstType, true);
    if (ITEM_FUNCTIONS.has(name)) return withList(firstType, false);
    if (name === 'lower' && firstType.kind === 'string') return { ...firstType, isLowerCase: true };
    if ((name === 'string' || name === 'join') && firstType.kind === 'string') return withList(firstType, false);
    if (name === 'meta' && (firstType.kind === 'section' || firstType.kind === 'page'))
      return { kind: 'metadata', owner: firstType.owner, isSection: firstType.kind === 'section' };
    return OTHER_TYPE;
  }

  /** Collects the strings that the function treats as a link or a key, or compares with a name. */
  #collectArgumentReferences(call: Node<'call'>, firstType: StaticType, secondType: StaticType): void {
    const { name, parameters, range } = call;
    const [first, second] = parameters;
    if (name === 'link')
      for (const literal of toStringLiteral(first))
        this.references.push(...createLinkReference(literal, literal.value, formatString));
    const comparison = COMPARISON_FUNCTIONS.get(name);
    const isObject = ['scope', 'page', 'frontmatter', 'item'].includes(firstType.kind);
    const isKeyTest = /^[ie]?contains$/.test(name) && isObject && (firstType.kind !== 'page' || first?.kind === 'name');
    if (name === 'extract' || (isKeyTest && !firstType.isList))
      for (const { start, end, value } of parameters.slice(1).flatMap(toStringLiteral)) {
        const keyRange: Range = { start, end };
        this.#readMember({ name: value, syntax: 'string', keyRange, range: undefined, object: firstType });
      }
    if (range && (name === 'regextest' || name === 'regexmatch')) {
      const [pattern] = toStringLiteral(first).map((literal) => parseLiteralPattern(literal, name === 'regexmatch'));
      if (pattern) this.#compare([pattern.literal], secondType, { ...range, match: pattern.match });
    }
    if (!comparison || !range || !first || !second) return;
    const isItemTest = name === 'econtains' && (firstType.isList === true || firstType.kind === 'value');
    const match = isItemTest ? 'equals' : comparison.match;
    this.#compare([...toStringLiteral(second), ...getListedStrings(second)], firstType, {
      ...range,
      ...comparison,
      match,
    });
    if (name.endsWith('contains'))
      this.#compare(getListedStrings(first), secondType, { ...range, ...comparison, match: 'equals' });
  }

  #compare(literals: readonly StringLiteral[], type: StaticType, condition: Condition): void {
    for (const literal of literals)
      this.references.push(...createComparisonReference(this.#source, literal, type, condition));
  }
}
