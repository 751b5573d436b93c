// Parses Dataview expressions into a syntax tree for the evaluator. No input is ever executed as JavaScript.
import { quote } from '../../core/errors.ts';
import {
  DATE_SYNTAX,
  DURATION_SYNTAX,
  LINK_SYNTAX,
  NUMBER_SYNTAX,
  STRING_SYNTAX,
  unquoteString,
  getKeywordValue,
} from '../../formats/plugins/field-values.ts';
import { NAME_CHARACTERS } from '../../formats/plugins/inline-fields.ts';
import { ExpressionError } from '../values/limits.ts';
import { Lexer } from '../values/lexer.ts';
import type { Expression } from './expression.ts';
import { validateFunctionCall } from './functions/index.ts';
import { NAMED_DATES, parseDataviewDate, parseDataviewDuration } from './time.ts';
import type { Value } from './values.ts';

/** Builds a sticky, case-insensitive pattern that matches `keywords`, a regex alternation, as entire words. */
export function buildKeywordPattern(keywords: string): RegExp {
  return new RegExp(`(?:${keywords.replaceAll(' ', String.raw`\s+`)})(?![${NAME_CHARACTERS}])`, 'iuy');
}

const NAME_SYNTAX = String.raw`(?![\d_-])[${NAME_CHARACTERS}]+`;
const NAME_PATTERN = new RegExp(NAME_SYNTAX, 'uy');
export const STRING_TOKEN_PATTERN = new RegExp(STRING_SYNTAX, 'y');
export const LINK_TOKEN_PATTERN = new RegExp(LINK_SYNTAX, 'y');
export const BOOLEAN_OPERATOR_PATTERN = new RegExp(`[&|]|${buildKeywordPattern('and|or').source}`, 'iuy');
const NUMBER_PATTERN = new RegExp(NUMBER_SYNTAX, 'y');
const RESERVED_WORD_PATTERN = buildKeywordPattern('from|where|limit|group|flatten');
const LAMBDA_HEAD_PATTERN = new RegExp(String.raw`\(\s*(?:${NAME_SYNTAX}\s*(?:,\s*${NAME_SYNTAX}\s*)*)?\)\s*=>`, 'uy');
const BARE_DATE_PATTERN = new RegExp(String.raw`(?:${DATE_SYNTAX}|${[...NAMED_DATES.keys()].join('|')})(?=\s*\))`, 'y');
const BARE_DURATION_PATTERN = new RegExp(String.raw`${DURATION_SYNTAX}(?=\s*\))`, 'y');
/** Binary operators, from lowest to highest precedence. `and` and `or` have equal precedence. */
const OPERATOR_LEVELS = [BOOLEAN_OPERATOR_PATTERN, /[<>!]=|[<>=]/y, /[+-]/y, /[*/%]/y];
const WHITESPACE_AND_COMMENTS_PATTERN = /(?:\s+|\/\/.*)*/y;

export function createDataviewLexer(source: string): Lexer {
  return new Lexer(source, WHITESPACE_AND_COMMENTS_PATTERN);
}

/** Returns `&` for `and`, `|` for `or`, and any other `token` unchanged. */
export function normalizeOperator(token: string): string {
  return token.replace(/^and$/i, '&').replace(/^or$/i, '|');
}

/** True if `name` is a single name token, which can follow a `.`. */
export function isNameToken(name: string): boolean {
  NAME_PATTERN.lastIndex = 0;
  return NAME_PATTERN.exec(name)?.[0] === name;
}

function createLiteral(value: Value): Expression {
  return { kind: 'literal', value };
}

/** Sets the range of `expression`, from `start` to the last consumed token, unless it has one. */
function withRange(expression: Expression, start: number, lexer: Lexer): Expression {
  const node = expression.kind === 'constant' ? expression.expression : expression;
  node.range ??= { start, end: lexer.offset };
  return expression;
}

/** Wraps `expression` in a `constant` node if all its `operands` are constant. */
function markIfConstant(operands: readonly Expression[], expression: Expression): Expression {
  const isConstant = operands.every(
    (operand) =>
      operand.kind === 'literal' || operand.kind === 'constant' || (operand.kind === 'name' && operand.name === 'this'),
  );
  return isConstant ? { kind: 'constant', expression } : expression;
}

function createMemberAccess(object: Expression, key: Expression): Expression {
  return markIfConstant([object, key], { kind: 'member', object, key });
}

/** Parses an identifier or a quoted string, and returns its text. */
export function parseLabel(lexer: Lexer): string {
  const string = lexer.match(STRING_TOKEN_PATTERN);
  return string === undefined ? lexer.expectMatch(NAME_PATTERN, 'a name') : unquoteString(string);
}

/** Parses the unquoted argument of `date(today)`, `date(2031-03-02)` or `dur(2 days)`, if one is next. */
function parseBareArgument(lexer: Lexer, name: string): Expression | undefined {
  if (name !== 'date' && name !== 'dur') return undefined;
  const token = lexer.match(name === 'date' ? BARE_DATE_PATTERN : BARE_DURATION_PATTERN);
  if (token === undefined) return undefined;
  lexer.expect(')');
  if (NAMED_DATES.has(token)) return markIfConstant([], { kind: 'call', name, parameters: [createLiteral(token)] });
  const value = parseDataviewDate(token) ?? parseDataviewDuration(token);
  if (value === null)
    throw new ExpressionError(`${quote(token)} is not a valid ${name === 'date' ? 'date' : 'duration'}`);
  return createLiteral(value);
}

function parseExpressionList(lexer: Lexer, closingToken: string): Expression[] {
  return lexer.parseList(closingToken, () => parseNextExpression(lexer));
}

function parseNameOrCall(lexer: Lexer): Expression {
  const name = lexer.isAt(RESERVED_WORD_PATTERN) ? undefined : lexer.match(NAME_PATTERN);
  if (name === undefined) throw lexer.createSyntaxError('a value');
  const keywordValue = getKeywordValue(name);
  if (keywordValue !== undefined) return createLiteral(keywordValue);
  if (!acceptAdjacent(lexer, '(')) return { kind: 'name', name };
  const bareArgument = parseBareArgument(lexer, name);
  if (bareArgument) return bareArgument;
  const parameters = parseExpressionList(lexer, ')');
  validateFunctionCall(name, parameters.length);
  return markIfConstant(parameters, { kind: 'call', name, parameters });
}

function parseObjectEntry(lexer: Lexer): [string, Expression] {
  const name = parseLabel(lexer);
  lexer.expect(':');
  return [name, parseNextExpression(lexer)];
}

function parsePrimary(lexer: Lexer): Expression {
  const linkText = lexer.match(LINK_TOKEN_PATTERN);
  if (linkText !== undefined) return markIfConstant([], { kind: 'link', linkText });
  if (lexer.accept('!')) return { kind: 'not', operand: lexer.parseNested(() => parsePostfix(lexer)) };
  if (lexer.accept('[')) return { kind: 'list', items: parseExpressionList(lexer, ']') };
  if (lexer.accept('{')) return { kind: 'object', entries: lexer.parseList('}', () => parseObjectEntry(lexer)) };
  const names = lexer.match(LAMBDA_HEAD_PATTERN)?.split(/[\s(),=>]+/);
  if (names)
    return { kind: 'lambda', names: names.filter(Boolean), body: lexer.parseNested(() => parseNextExpression(lexer)) };
  if (lexer.accept('(')) return lexer.parseEnclosed(')', () => parseNextExpression(lexer));
  const number = lexer.match(NUMBER_PATTERN);
  if (number !== undefined) return createLiteral(Number(number));
  const string = lexer.match(STRING_TOKEN_PATTERN);
  return string === undefined ? parseNameOrCall(lexer) : createLiteral(unquoteString(string));
}

/** Consumes `token` only if no whitespace precedes it. After whitespace, a bracket starts a new expression. */
function acceptAdjacent(lexer: Lexer, token: string): boolean {
  return lexer.source.startsWith(token, lexer.offset) && lexer.accept(token);
}

function parsePostfix(lexer: Lexer): Expression {
  const { depth, nextOffset: start } = lexer;
  const parseKey = (): Expression => parseNextExpression(lexer);
  let object = parsePrimary(lexer);
  for (; ; lexer.incrementDepth()) {
    withRange(object, start, lexer);
    if (acceptAdjacent(lexer, '[')) object = createMemberAccess(object, lexer.parseEnclosed(']', parseKey));
    else if (acceptAdjacent(lexer, '.')) {
      const name = lexer.expectMatch(NAME_PATTERN, 'a name');
      if (acceptAdjacent(lexer, '('))
        throw new ExpressionError(`${quote(`.${name}()`)} is a method, and Dataview has only functions`);
      object = createMemberAccess(object, withRange(createLiteral(name), lexer.offset - name.length, lexer));
    } else if (acceptAdjacent(lexer, '('))
      object = { kind: 'apply', callee: object, parameters: parseExpressionList(lexer, ')') };
    else break;
  }
  lexer.depth = depth;
  return object;
}

/** Parses the operators of precedence `level` into one flat node, so that a long `a or b or …` adds no depth. */
export function parseNextExpression(lexer: Lexer, level: number = 0): Expression {
  const pattern = OPERATOR_LEVELS[level];
  if (pattern === undefined) return parsePostfix(lexer);
  const start = lexer.nextOffset;
  const first = parseNextExpression(lexer, level + 1);
  const rest: { operator: string; operand: Expression }[] = [];
  for (let token = lexer.match(pattern); token !== undefined; token = lexer.match(pattern))
    rest.push({ operator: normalizeOperator(token), operand: parseNextExpression(lexer, level + 1) });
  if (rest.length === 0) return first;
  const operands = [first, ...rest.map(({ operand }) => operand)];
  return withRange(markIfConstant(operands, { kind: 'chain', first, rest }), start, lexer);
}

export function parseDataviewExpression(source: string): Expression {
  const lexer = createDataviewLexer(source);
  const expression = parseNextExpression(lexer);
  if (!lexer.isAtEnd) throw lexer.createSyntaxError('an operator');
  return expression;
}
