import { quote } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { ExpressionError } from './limits.ts';

const MAX_SOURCE_LENGTH = 50_000;

/** Reads tokens from a query on demand, for recursive-descent parsers. Limits source length and nesting depth. */
export class Lexer {
  readonly source: string;
  readonly #whitespacePattern: RegExp;
  /** The offset just after the last consumed token. */
  offset = 0;
  depth = 0;

  /** `whitespacePattern` matches what is skipped between tokens. All patterns passed to a lexer must be sticky. */
  constructor(source: string, whitespacePattern: RegExp = /\s*/y) {
    if (source.length > MAX_SOURCE_LENGTH)
      throw new ExpressionError(`the source exceeds ${MAX_SOURCE_LENGTH} characters`);
    this.source = source;
    this.#whitespacePattern = whitespacePattern;
  }

  /** The start offset of the next token. */
  get nextOffset(): number {
    this.#whitespacePattern.lastIndex = this.offset;
    return this.#whitespacePattern.test(this.source) ? this.#whitespacePattern.lastIndex : this.offset;
  }

  get isAtEnd(): boolean {
    return this.nextOffset >= this.source.length;
  }

  /** Consumes `token` and returns true if it is next. */
  accept(token: string): boolean {
    const { nextOffset } = this;
    if (!this.source.startsWith(token, nextOffset)) return false;
    this.offset = nextOffset + token.length;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.createSyntaxError(quote(token));
  }

  /** True if `pattern` matches the next token. Consumes nothing. */
  isAt(pattern: RegExp): boolean {
    pattern.lastIndex = this.nextOffset;
    return pattern.test(this.source);
  }

  /** Consumes and returns the next token if `pattern` matches it. */
  match(pattern: RegExp): string | undefined {
    const { nextOffset } = this;
    pattern.lastIndex = nextOffset;
    const token = pattern.exec(this.source)?.[0];
    if (token !== undefined) this.offset = nextOffset + token.length;
    return token;
  }

  /** Like `match`, but throws a syntax error that names `expectedDescription` if `pattern` does not match. */
  expectMatch(pattern: RegExp, expectedDescription: string): string {
    const token = this.match(pattern);
    if (token === undefined) throw this.createSyntaxError(expectedDescription);
    return token;
  }

  createSyntaxError(expectedDescription: string): ExpressionError {
    const excerpt = this.source.slice(this.nextOffset, this.nextOffset + 20).toWellFormed();
    return new ExpressionError(`expected ${expectedDescription} at ${excerpt === '' ? 'the end' : quote(excerpt)}`);
  }

  incrementDepth(): void {
    this.depth++;
    if (this.depth > LIMITS.expressionDepth)
      throw new ExpressionError(`the nesting is deeper than ${LIMITS.expressionDepth} levels`);
  }

  parseNested<Result>(parse: () => Result): Result {
    this.incrementDepth();
    const result = parse();
    this.depth--;
    return result;
  }

  /** Runs `parse`, then consumes `closingToken`. The opening token must already be consumed. */
  parseEnclosed<Result>(closingToken: string, parse: () => Result): Result {
    const result = this.parseNested(parse);
    this.expect(closingToken);
    return result;
  }

  /** Parses comma-separated entries up to and including `closingToken`. */
  parseList<Entry>(closingToken: string, parse: () => Entry): Entry[] {
    const entries: Entry[] = [];
    while (!this.accept(closingToken)) {
      if (entries.length > 0 && !this.accept(',')) throw this.createSyntaxError(`"," or ${quote(closingToken)}`);
      entries.push(this.parseNested(parse));
    }
    return entries;
  }
}
