// Parses Bases expressions into a syntax tree for the interpreter. No input is ever executed as JavaScript.
import { quote } from '../../core/errors.ts';
import type { Range } from '../../formats/splice.ts';
import { ExpressionError } from '../values/limits.ts';
import { Lexer } from '../values/lexer.ts';

/** The range is in the expression's source, without enclosing parentheses. */
export type Expression = ExpressionNode & Range;

type ExpressionNode =
  | { kind: 'literal'; value: null | boolean | number | string | RegExp }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'name'; name: string }
  /** `dotOffset` is set for `a.b`, and not for `a["b"]`. */
  | { kind: 'member'; object: Expression; key: Expression; dotOffset?: number }
  | { kind: 'call'; name: string; receiver?: Expression; parameters: Expression[] }
  | { kind: 'unary'; operator: string; operand: Expression }
  | { kind: 'chain'; first: Expression; rest: { operator: string; operand: Expression }[] };

/** Binary operators, from lowest to highest precedence. */
const OPERATOR_LEVELS = [['||'], ['&&'], ['==', '!='], ['<=', '>=', '<', '>'], ['+', '-'], ['*', '/', '%']];
const KEYWORDS = new Map([
  ['null', null],
  ['true', true],
  ['false', false],
]);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const ESCAPE_PATTERN = /\\(u[0-9a-f]{4}|[^])/gi;
const NAME_PATTERN = /[\p{L}_$][\p{L}\p{N}\p{M}_$]*/uy;
const NUMBER_PATTERN = /\d+(?:\.\d+)?(?:e[-+]?\d+)?/iy;
const STRING_PATTERN = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'/y;
const REGEX_LITERAL_PATTERN = /\/(?:\[(?:[^\]\\\n]|\\.)*\]|[^/\\[\n]|\\.)+\/[a-z]*/y;

function decodeEscape(_escape: string, code: string): string {
  return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);
}

class Parser extends Lexer {
  /** Parses the operators of precedence `level` into one flat node, so that a long `a || b || …` adds no depth. */
  parseChain(level: number): Expression {
    const operators = OPERATOR_LEVELS[level];
    if (operators === undefined) return this.#parseUnary();
    const start = this.nextOffset;
    const first = this.parseChain(level + 1);
    const rest: { operator: string; operand: Expression }[] = [];
    for (let operator; (operator = operators.find((candidate) => this.accept(candidate)));)
      rest.push({ operator, operand: this.parseChain(level + 1) });
    return rest.length === 0 ? first : this.#addRange(start, { kind: 'chain', first, rest });
  }

  /** `node` ends at the last consumed token. */
  #addRange(start: number, node: ExpressionNode): Expression {
    return { ...node, start, end: this.offset };
  }

  #parseUnary(): Expression {
    const start = this.nextOffset;
    const operator = ['!', '-'].find((candidate) => this.accept(candidate));
    if (operator === undefined) return this.#parsePostfix();
    return this.#addRange(start, { kind: 'unary', operator, operand: this.parseNested(() => this.#parseUnary()) });
  }

  #parseItems(closingToken: string): Expression[] {
    return this.parseList(closingToken, () => this.parseChain(0));
  }

  #parsePostfix(): Expression {
    const { depth, nextOffset: start } = this;
    let object = this.#parsePrimary();
    for (; ; this.incrementDepth()) {
      const accessorStart = this.nextOffset;
      if (this.accept('[')) {
        const key = this.parseEnclosed(']', () => this.parseChain(0));
        object = this.#addRange(start, { kind: 'member', object, key });
      } else if (this.accept('.')) {
        const name = this.expectMatch(NAME_PATTERN, 'a name');
        const key = this.#addRange(this.offset - name.length, { kind: 'literal', value: name });
        object = this.#addRange(
          start,
          this.accept('(')
            ? { kind: 'call', name, receiver: object, parameters: this.#parseItems(')') }
            : { kind: 'member', object, key, dotOffset: accessorStart },
        );
      } else break;
    }
    this.depth = depth;
    return object;
  }

  #parsePrimary(): Expression {
    if (this.accept('(')) return this.parseEnclosed(')', () => this.parseChain(0));
    return this.#addRange(this.nextOffset, this.#parseAtom());
  }

  #parseAtom(): ExpressionNode {
    if (this.accept('[')) return { kind: 'list', items: this.#parseItems(']') };
    const name = this.match(NAME_PATTERN);
    if (name === undefined) return { kind: 'literal', value: this.#parseLiteral() };
    if (KEYWORDS.has(name)) return { kind: 'literal', value: KEYWORDS.get(name) ?? null };
    return this.accept('(') ? { kind: 'call', name, parameters: this.#parseItems(')') } : { kind: 'name', name };
  }

  #parseLiteral(): number | string | RegExp {
    const token =
      this.match(NUMBER_PATTERN) ?? this.match(STRING_PATTERN) ?? this.expectMatch(REGEX_LITERAL_PATTERN, 'a value');
    if (/^\d/.test(token)) return Number(token);
    if (!token.startsWith('/')) return token.slice(1, -1).replace(ESCAPE_PATTERN, decodeEscape);
    const end = token.lastIndexOf('/');
    try {
      return new RegExp(token.slice(1, end), token.slice(end + 1));
    } catch {
      throw new ExpressionError(`${quote(token)} is not a valid regular expression`);
    }
  }
}

export function parseBasesExpression(source: string): Expression {
  const parser = new Parser(source);
  const expression = parser.parseChain(0);
  if (!parser.isAtEnd) throw parser.createSyntaxError('an operator');
  return expression;
}

/** True if `name` can be written without quotes, after a dot or as a variable. */
export function isIdentifier(name: string): boolean {
  return new Lexer(name).match(NAME_PATTERN) === name && !KEYWORDS.has(name);
}

/** Parses a column `id` such as `file.name`, `formula.Age` or `due date` as a member access. */
export function parseColumnId(id: string): Extract<Expression, { kind: 'member' }> {
  const [, namespace = 'note', name = id] = /^(file|note|formula)\.(.+)$/s.exec(id) ?? [];
  const nameStart = id.length - name.length;
  const object: Expression = { kind: 'name', name: namespace, start: 0, end: Math.max(nameStart - 1, 0) };
  const key: Expression = { kind: 'literal', value: name, start: nameStart, end: id.length };
  return { kind: 'member', object, key, start: 0, end: id.length };
}

/** Returns undefined if `source` is invalid. */
export function tryParseBasesExpression(source: string): Expression | undefined {
  try {
    return parseBasesExpression(source);
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}
