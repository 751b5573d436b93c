// Parses the FROM clause into a syntax tree.
import { TAG_SYNTAX, unquoteString } from '../../formats/plugins/field-values.ts';
import type { Range } from '../../formats/splice.ts';
import type { Lexer } from '../values/lexer.ts';
import { ExpressionError } from '../values/limits.ts';
import {
  BOOLEAN_OPERATOR_PATTERN,
  LINK_TOKEN_PATTERN,
  normalizeOperator,
  STRING_TOKEN_PATTERN,
} from './parse-expression.ts';

/** The range covers the token. `text` is an unquoted path, a tag with its `#`, or a link with its brackets. */
export interface SourceTerm extends Range {
  kind: 'path' | 'tag' | 'incoming' | 'outgoing';
  text: string;
}

export type QuerySource =
  | SourceTerm
  | { kind: 'not'; operand: QuerySource }
  /** `isAnd` is true for the first term. */
  | { kind: 'chain'; terms: { isAnd: boolean; operand: QuerySource }[] };

const TAG_PATTERN = new RegExp(TAG_SYNTAX, 'y');

/** `token` is the last one that `lexer` consumed. */
function createTerm(kind: SourceTerm['kind'], token: string, { offset }: Lexer): SourceTerm {
  return { kind, text: kind === 'path' ? unquoteString(token) : token, start: offset - token.length, end: offset };
}

function parseTerm(lexer: Lexer): QuerySource {
  if (lexer.accept('-') || lexer.accept('!'))
    return { kind: 'not', operand: lexer.parseNested(() => parseTerm(lexer)) };
  if (lexer.accept('(')) return lexer.parseEnclosed(')', () => parseQuerySource(lexer));
  if (lexer.accept('csv(')) throw new ExpressionError('csv() is not supported as a source');
  if (lexer.accept('outgoing(')) {
    const term = createTerm('outgoing', lexer.expectMatch(LINK_TOKEN_PATTERN, 'a [[link]]'), lexer);
    lexer.expect(')');
    return term;
  }
  const linkText = lexer.match(LINK_TOKEN_PATTERN);
  if (linkText !== undefined) return createTerm('incoming', linkText, lexer);
  const tag = lexer.match(TAG_PATTERN);
  if (tag !== undefined) return createTerm('tag', tag, lexer);
  return createTerm('path', lexer.expectMatch(STRING_TOKEN_PATTERN, 'a #tag, a "folder" or a [[link]]'), lexer);
}

/** Parses terms joined by `and` and `or`, which have equal precedence and apply from left to right. */
export function parseQuerySource(lexer: Lexer): QuerySource {
  const terms = [{ isAnd: true, operand: parseTerm(lexer) }];
  for (
    let token = lexer.match(BOOLEAN_OPERATOR_PATTERN);
    token !== undefined;
    token = lexer.match(BOOLEAN_OPERATOR_PATTERN)
  )
    terms.push({ isAnd: normalizeOperator(token) === '&', operand: parseTerm(lexer) });
  return { kind: 'chain', terms };
}
