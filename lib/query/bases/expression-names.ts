// Finds the names in one Bases expression, by walking its syntax tree.
import type { NameReference, PropertyReference } from '../../formats/name-reference.ts';
import { createRangeMapper, escapeForQuoting } from '../../formats/quoted-string.ts';
import { buildWrappingEdits, copyWithEdit, createInsertion, type Edit, type Range } from '../../formats/splice.ts';
import { createPropertyReference, locateName, type Operand } from '../name-operand.ts';
import { findComparedName, findLinkName, type Match } from './compared-names.ts';
import { LAMBDA_VARIABLE_NAMES, LAZY_METHODS, RESERVED_NAMES } from './interpreter.ts';
import { isIdentifier, type Expression } from './parse.ts';
import {
  getFieldType,
  getFunctionType,
  getItemType,
  getMethodType,
  getPropertyType,
  isPropertyAccess,
  type StaticType,
} from './static-types.ts';

type Node<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;
type StringLiteral = Node<'literal'> & { value: string };
/** The types of the variables in scope, which shadow properties. */
export type Scope = ReadonlyMap<string, StaticType | undefined>;

/** How a filter can accept a second string: as another list item or argument, or by repeating the whole `predicate`. */
type Widening = 'item' | { predicate: Range; operator: '||' | '&&' } | undefined;

const STRING_MATCHES = new Map<string, Match>([
  ['contains', 'substring'],
  ['containsAll', 'substring'],
  ['containsAny', 'substring'],
  ['startsWith', 'prefix'],
  ['endsWith', 'suffix'],
]);
const LINK_FUNCTIONS = ['link', 'file', 'image'];
const LINK_METHODS = ['hasLink', 'linksTo'];

export function isStringLiteral(expression: Expression | undefined): expression is StringLiteral {
  return expression?.kind === 'literal' && typeof expression.value === 'string';
}

function containsNames(type: StaticType | undefined): boolean {
  const kind = getItemType(type)?.kind;
  return kind === 'path' || kind === 'tag';
}

/** The ranges of the references are in `source`. */
export class ExpressionNameFinder {
  readonly references: NameReference[] = [];
  /** Regular expressions and computed strings that are compared with a path or a tag. */
  readonly unparsedTexts: string[] = [];
  readonly #source: string;
  readonly #getFormulaType: (name: string) => StaticType | undefined;

  constructor(source: string, getFormulaType: (name: string) => StaticType | undefined) {
    this.#source = source;
    this.#getFormulaType = getFormulaType;
  }

  /** Collects the names in `expression`, and returns its type. */
  visit(expression: Expression, scope: Scope): StaticType | undefined {
    switch (expression.kind) {
      case 'literal':
        return undefined;
      case 'list':
        for (const item of expression.items) this.visit(item, scope);
        return undefined;
      case 'unary':
        this.visit(expression.operand, scope);
        return undefined;
      case 'name':
        return this.#visitName(expression, scope);
      case 'member':
        return this.#visitMember(expression, scope);
      case 'chain':
        this.#visitChain(expression, scope);
        return undefined;
      case 'call':
        return expression.receiver
          ? this.#visitMethod(expression, expression.receiver, scope)
          : this.#visitFunction(expression, scope);
    }
  }

  #visitName({ name, start, end }: Node<'name'>, scope: Scope): StaticType | undefined {
    if (scope.has(name)) return scope.get(name);
    if (name === 'this') return { kind: 'this', owner: 'this' };
    if (name === 'file' || name === 'note') return { kind: name === 'file' ? 'file' : 'properties', owner: 'row' };
    if (name === 'formula') return undefined;
    const formatAccess = (property: string): string =>
      isIdentifier(property) && !RESERVED_NAMES.includes(property) && !scope.has(property)
        ? property
        : `note[${JSON.stringify(property)}]`;
    const rename = (newName: string): Edit[] => [{ start, end, text: formatAccess(newName) }];
    this.#addProperty({ name, start, end, rename }, { start, end }, 'ignoreCase', 'row');
    return getPropertyType(name, 'row');
  }

  #visitMember(member: Node<'member'>, scope: Scope): StaticType | undefined {
    const { object, key, dotOffset } = member;
    const objectType = this.visit(object, scope);
    if (!isStringLiteral(key)) {
      this.visit(key, scope);
      return objectType?.kind === 'list' || objectType?.kind === 'value' ? getItemType(objectType) : undefined;
    }
    const { value: name, start, end } = key;
    if (object.kind === 'name' && object.name === 'formula') return this.#getFormulaType(name);
    if (objectType && 'owner' in objectType && isPropertyAccess(objectType, name)) {
      const rename = (newName: string): Edit[] | undefined => {
        // `this.file` and `this.note` are not properties.
        if (!isPropertyAccess(objectType, newName))
          return [{ start: object.end, end: member.end, text: `.note.${newName}` }];
        if (dotOffset === undefined) return locateName(this.#createOperand(key)).rename(newName);
        if (isIdentifier(newName)) return [{ start, end, text: newName }];
        return [{ start: dotOffset, end, text: `[${JSON.stringify(newName)}]` }];
      };
      const location = dotOffset === undefined ? locateName(this.#createOperand(key)) : { name, start, end };
      const lookup = object.kind === 'name' ? 'ignoreCase' : 'exact';
      this.#addProperty({ ...location, rename }, member, lookup, objectType.owner);
    }
    return getFieldType(objectType, name);
  }

  /** `access` is the expression that reads the property. */
  #addProperty(
    location: Pick<PropertyReference, 'name' | 'start' | 'end' | 'rename'>,
    access: Range,
    lookup: PropertyReference['lookup'],
    owner: PropertyReference['owner'],
  ): void {
    const widen = (newName: string): Edit[] | undefined => {
      const [edit] = location.rename(newName) ?? [];
      if (edit === undefined) return undefined;
      const newAccess = this.#copyToOneLine(access, edit);
      return buildWrappingEdits(access, `if(${newAccess} != null, ${newAccess}, `, ')');
    };
    this.references.push(createPropertyReference({ ...location, widen }, lookup, { owner }));
  }

  #visitChain(chain: Node<'chain'>, scope: Scope): void {
    const { first, rest } = chain;
    const firstType = this.visit(first, scope);
    const [secondType] = rest.map(({ operand }) => this.visit(operand, scope));
    const [second] = rest;
    if (second?.operator !== '==' && second?.operator !== '!=') return;
    const widening: Widening =
      rest.length === 1 ? { predicate: chain, operator: second.operator === '==' ? '||' : '&&' } : undefined;
    this.#compare(second.operand, firstType, 'equals', widening);
    this.#compare(first, secondType, 'equals', widening);
  }

  #visitFunction({ name, parameters }: Node<'call'>, scope: Scope): StaticType | undefined {
    const types = parameters.map((parameter) => this.visit(parameter, scope));
    if (LINK_FUNCTIONS.includes(name)) this.#addLink(parameters[0]);
    return getFunctionType(name, types);
  }

  #visitMethod(call: Node<'call'>, receiver: Expression, scope: Scope): StaticType | undefined {
    const { name, parameters } = call;
    const receiverType = this.visit(receiver, scope);
    let lambdaScope = scope;
    if (LAZY_METHODS.has(name)) {
      const variables = LAMBDA_VARIABLE_NAMES.filter((variable) => variable !== 'acc' || name === 'reduce');
      const getType = (variable: string): StaticType | undefined =>
        variable === 'value' ? getItemType(receiverType) : undefined;
      lambdaScope = new Map([...scope, ...variables.map((variable) => [variable, getType(variable)] as const)]);
    }
    const types = parameters.map((parameter, index) => this.visit(parameter, index === 0 ? lambdaScope : scope));
    this.#compareArguments(call, receiverType);
    // In `["A", "B"].contains(file.folder)` and `/A/.matches(file.path)`, the names are in the receiver.
    if (name === 'matches' || (receiver.kind === 'list' && name.startsWith('contains')))
      this.#compare(receiver, types[0], 'equals', undefined, name === 'contains' || name === 'containsAny');
    return getMethodType(receiverType, name, parameters[0], types[0]);
  }

  #compareArguments(call: Node<'call'>, receiverType: StaticType | undefined): void {
    const { name, parameters } = call;
    const [first] = parameters;
    if (first === undefined) return;
    const owner = receiverType && 'owner' in receiverType ? receiverType.owner : 'any';
    const repetition: Widening = parameters.length === 1 ? { predicate: call, operator: '||' } : undefined;
    const match = STRING_MATCHES.get(name);
    if (LINK_METHODS.includes(name)) this.#addLink(first);
    else if (name === 'inFolder') this.#compare(first, { kind: 'path', part: 'ancestor', owner }, 'equals', repetition);
    else if (name === 'hasProperty' && isStringLiteral(first)) {
      const location = locateName(this.#createOperand(first, repetition));
      this.references.push(createPropertyReference(location, 'ignoreCase', { owner }));
    } else if (name === 'hasTag') {
      for (const parameter of parameters) this.#compare(parameter, { kind: 'tag', owner }, 'equals', 'item', true);
    } else if (match !== undefined) {
      const acceptsAny = name === 'containsAny';
      const itemMatch = receiverType?.kind === 'list' ? 'equals' : match;
      for (const parameter of parameters) {
        // The name in a call of `link` cannot be followed by another item.
        const anyWidening: Widening = parameter.kind === 'call' ? { predicate: call, operator: '||' } : 'item';
        this.#compare(parameter, receiverType, itemMatch, acceptsAny ? anyWidening : repetition, acceptsAny);
      }
    } else if ((name === 'replace' || name === 'split') && containsNames(receiverType)) {
      this.#compare(first, receiverType, 'substring', undefined);
    }
  }

  /** Collects the strings in `expression`, which is compared with a value of `type`. */
  #compare(
    expression: Expression,
    type: StaticType | undefined,
    match: Match,
    widening: Widening,
    acceptsAnyItem: boolean = false,
  ): void {
    if (isStringLiteral(expression)) {
      const reference = findComparedName(this.#createOperand(expression, widening), type, match);
      if (reference) this.references.push(reference);
    } else if (expression.kind === 'list') {
      for (const item of expression.items) this.#compare(item, type, match, acceptsAnyItem ? 'item' : undefined);
    } else if (expression.kind === 'call' && expression.name === 'if' && !expression.receiver) {
      for (const branch of expression.parameters.slice(1)) this.#compare(branch, type, match, undefined);
    } else if (containsNames(type)) this.#addComputedText(expression);
    else if (expression.kind === 'call' && !expression.receiver && LINK_FUNCTIONS.includes(expression.name))
      this.#addLinkText(expression.parameters[0], getItemType(type), widening === 'item' ? undefined : widening);
  }

  #addLinkText(target: Expression | undefined, comparedType: StaticType | undefined, widening: Widening): void {
    if (comparedType?.kind !== 'value' || !isStringLiteral(target)) return;
    const reference = findLinkName(this.#createOperand(target, widening));
    if (reference) this.references.push({ ...reference, kind: 'linkText', property: comparedType.name });
  }

  #addLink(expression: Expression | undefined): void {
    if (!isStringLiteral(expression)) return this.#addComputedText(expression);
    const reference = findLinkName(this.#createOperand(expression));
    if (reference) this.references.push(reference);
  }

  /** Records a regular expression, or the literal parts of a concatenation. */
  #addComputedText(expression: Expression | undefined): void {
    const parts =
      expression?.kind === 'chain'
        ? [expression.first, ...expression.rest.map(({ operand }) => operand)]
        : [expression];
    for (const part of parts)
      if (part?.kind === 'literal') this.unparsedTexts.push(this.#source.slice(part.start, part.end));
  }

  /** Returns the text of `range` on one line, with `edit` applied. */
  #copyToOneLine(range: Range, edit: Edit): string {
    return copyWithEdit(this.#source, range, edit).replace(/\n\s*/g, ' ');
  }

  #createOperand(literal: StringLiteral, widening?: Widening): Operand {
    const { value, start, end } = literal;
    const quote = this.#source.charAt(start);
    const quoting = quote === '"' ? 'double' : 'backslash';
    const toSourceRange = createRangeMapper(this.#source, { value, quoting, start: start + 1, end: end - 1 });
    const encodeEdit = (edit: Edit): Edit[] => [
      { ...toSourceRange(edit), text: escapeForQuoting([quoting], edit.text) },
    ];
    if (widening === undefined) return { value, toSourceRange, encodeEdit };
    const addAlternative = (alternative: string): Edit[] => {
      const text = quote + escapeForQuoting([quoting], alternative) + quote;
      if (widening === 'item') return [createInsertion(end, `, ${text}`)];
      const { predicate, operator } = widening;
      const suffix = ` ${operator} ${this.#copyToOneLine(predicate, { start, end, text })}`;
      if (this.#source.trim().length === predicate.end - predicate.start)
        return [createInsertion(predicate.end, suffix)];
      return buildWrappingEdits(predicate, '(', `${suffix})`);
    };
    return { value, toSourceRange, encodeEdit, addAlternative };
  }
}
