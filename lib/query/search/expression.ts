// Parses a search into a Boolean expression. As in Obsidian, `-` binds tightest, then the implicit AND, then `OR`.
import { quote } from '../../core/errors.ts';
import { isTag, withoutHash } from '../../formats/tags.ts';
import { maskGrouping, type Group } from './grouping.ts';
import { checkSearchSyntax, createSyntaxError } from './syntax-checks.ts';
import { tokenizeSearchQuery, type Condition, type SearchToken } from './tokens.ts';

/** Holds if all operands of one of `alternatives` hold. */
export interface Compound {
  kind: 'compound';
  alternatives: Expression[][];
  negated: boolean;
  source: string;
}

/** A plain word is a condition of the kind `word` that is not negated. */
export type Expression = Condition | Compound;

/** Matches `OR` in a property's name or value, and the quotes and links in which it is plain text. */
const PROPERTY_OR_PATTERN = /"[^"]*"|\[\[[^[\]]*\]\]|(?<=\s)OR(?=\s)/g;

const MAX_GROUP_DEPTH = 50;

function splitAlternatives(rawText: string): string[] {
  const text = rawText.trim().replace(/^\(([^()]*)\)$/, '$1');
  const offsets = [...text.matchAll(PROPERTY_OR_PATTERN)].filter(([match]) => match === 'OR').map(({ index }) => index);
  if (offsets.length === 0) return [rawText];
  const starts = [0, ...offsets.map((offset) => offset + 'OR'.length)];
  const alternatives = starts.map((start, index) => text.slice(start, offsets[index]).trim());
  if (alternatives.some((alternative) => /^(?:$|\(|-\D)/.test(alternative)))
    throw createSyntaxError(`${quote(rawText)} is not a list of values`, 'Write [name:a] OR [name:b]');
  return alternatives;
}

/** Expands `[status:a OR b]` and `[due OR start]` into one condition for each alternative. */
function expandProperty(condition: Condition): Expression {
  const { source, negated } = condition;
  const [, rawName = '', rawValue] = /^-?\[([^:]*)(?::([^]*))?\]$/.exec(source) ?? [];
  const suffixes = rawValue === undefined ? [''] : splitAlternatives(rawValue).map((value) => `:${value}`);
  const names = splitAlternatives(rawName);
  if (names.length > 1 && suffixes.length > 1)
    throw createSyntaxError(
      `${quote(source)} has OR in both its name and its value`,
      'Write one condition for each name',
    );
  const sources = names.flatMap((name) => suffixes.map((suffix) => `[${name}${suffix}]`));
  if (sources.length === 1) return condition;
  const alternatives = sources.map((text) => tokenizeSearchQuery(text).flatMap((token) => token.condition ?? []));
  return { kind: 'compound', alternatives, negated, source };
}

/** `operator` is that of the enclosing group, as in `path:(A OR B)`, or empty. */
function parseOperand({ source, condition }: SearchToken, operator: string): Expression {
  const operand: Condition = condition ?? { kind: 'word', value: source, negated: false, source };
  if (operator === '') return operand.kind === 'property' ? expandProperty(operand) : operand;
  if (operand.kind !== 'word' && operand.kind !== 'phrase')
    throw createSyntaxError(`${quote(source)} is inside ${operator}:( )`, 'Move it out of the brackets');
  // The tokenizer negates only a word that starts with a letter or digit, not `-#tag` or `-.png`.
  const hasMinus = condition === undefined && /^-./.test(source);
  const value = hasMinus ? source.slice(1) : operand.value;
  if (operator === 'tag' && !isTag(withoutHash(value)))
    throw createSyntaxError(`${quote(source)} in tag:( ) is not a tag`, 'Move it out of the brackets');
  return { kind: operator as 'tag' | 'path' | 'file', value, negated: operand.negated || hasMinus, source };
}

/** Throws `INVALID_ARGUMENT` for syntax that cannot be evaluated. */
export function parseExpression(query: string): Compound {
  const grouping = maskGrouping(query);
  const tokens = tokenizeSearchQuery(grouping.maskedSource);
  checkSearchSyntax(grouping, tokens);
  let tokenIndex = 0;
  let groupIndex = 0;
  let groupDepth = 0;

  /** Consumes the tokens and groups that start before `end`. */
  function parseItems(end: number, operator: string): Expression[] {
    const items: Expression[] = [];
    for (;;) {
      const [token, group] = [tokens[tokenIndex], grouping.groups[groupIndex]];
      if (group && group.start < Math.min(token?.offset ?? end, end)) {
        groupIndex++;
        items.push(parseGroup(group, operator));
      } else if (token && token.offset < end) {
        tokenIndex++;
        items.push(parseOperand(token, /^(?:OR|AND)$/.test(token.source) ? '' : operator));
      } else return items;
    }
  }

  function parseGroup({ start, end, negated, operator }: Group, outerOperator: string): Expression {
    const source = query.slice(start, end);
    if (++groupDepth > MAX_GROUP_DEPTH)
      throw createSyntaxError(`Brackets are nested more than ${MAX_GROUP_DEPTH} deep`, 'Remove some');
    const items = parseItems(end, operator || outerOperator);
    groupDepth--;
    if (items.length > 0) return buildCompound(items, negated, source);
    if (!source.startsWith('(')) throw createSyntaxError(`${quote(source)} is empty`, 'Remove it');
    return { kind: 'word', value: source, negated: false, source };
  }

  return buildCompound(parseItems(query.length, ''), false, query.trim());
}

/** Splits `items` at each `OR`. On its own, as in "odds ratio (OR)", that is a word. */
function buildCompound(items: readonly Expression[], negated: boolean, source: string): Compound {
  const alternatives: Expression[][] = [[]];
  for (const [index, item] of items.entries()) {
    const isConjunction = item.source === 'AND' && index > 0 && index < items.length - 1;
    if (item.source === 'OR' && items.length > 1) alternatives.push([]);
    else if (!isConjunction) alternatives.at(-1)?.push(item);
  }
  if (alternatives.length > 1 && alternatives.some((operands) => operands.length === 0))
    throw createSyntaxError(`OR in ${quote(source)} lacks a condition on one side`, 'Add one');
  return { kind: 'compound', alternatives, negated, source };
}

/** Returns the conditions in `expression`. Each one's `negated` includes the negation of the groups around it. */
export function listConditions(expression: Expression): Condition[] {
  if (expression.kind !== 'compound') return [expression];
  const conditions = expression.alternatives.flat().flatMap(listConditions);
  return conditions.map((condition) => ({ ...condition, negated: condition.negated !== expression.negated }));
}

/** `createTest` returns the test of one condition, without its negation. */
export function compileExpression<Subject>(
  expression: Expression,
  createTest: (condition: Condition) => (subject: Subject) => boolean,
): (subject: Subject) => boolean {
  if (expression.kind !== 'compound') {
    const test = createTest(expression);
    return (subject) => test(subject) !== expression.negated;
  }
  const alternatives = expression.alternatives.map((operands) =>
    operands.map((operand) => compileExpression(operand, createTest)),
  );
  return (subject) => alternatives.some((tests) => tests.every((test) => test(subject))) !== expression.negated;
}
