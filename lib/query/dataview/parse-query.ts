// Parses a complete Dataview query: its kind, columns, source and clauses.
import { ExpressionError } from '../values/limits.ts';
import type { SortDirection } from '../values/operators.ts';
import type { Lexer } from '../values/lexer.ts';
import type { Expression } from './expression.ts';
import { buildKeywordPattern, createDataviewLexer, parseNextExpression, parseLabel } from './parse-expression.ts';
import { parseQuerySource, type QuerySource } from './parse-source.ts';

export interface Column {
  name: string;
  expression: Expression;
  /** False if `name` is the text of the expression. */
  hasAlias: boolean;
}

type SortKey = { expression: Expression; direction: SortDirection };
export type Clause =
  | { kind: 'WHERE' | 'LIMIT'; expression: Expression }
  | ({ kind: 'FLATTEN' | 'GROUP BY' } & Column)
  | { kind: 'SORT'; keys: SortKey[] };

export interface DataviewQuery {
  kind: 'table' | 'list' | 'task' | 'calendar';
  showsId: boolean;
  columns: Column[];
  source: QuerySource | undefined;
  clauses: Clause[];
}

const KIND_PATTERN = buildKeywordPattern('table|list|task|calendar');
const WITHOUT_ID_PATTERN = buildKeywordPattern('without id');
const AS_PATTERN = buildKeywordPattern('as');
const FROM_PATTERN = buildKeywordPattern('from');
const CLAUSE_KEYWORD_PATTERN = buildKeywordPattern('where|sort|group by|flatten|limit');
const DIRECTION_PATTERN = buildKeywordPattern('ascending|descending|asc|desc');
/** `sort` is not reserved and can be a field name, so it starts a clause only if a sort key follows. */
const CLAUSE_START_PATTERN = buildKeywordPattern(
  String.raw`from|where|group|flatten|limit|sort(?=\s+(?!(?:as|from|where)\s)[^\s,])`,
);
const JAVASCRIPT_PATTERN = /\bdv\.\w|^\s*\$=/;

function parseColumn(lexer: Lexer): Column {
  const start = lexer.nextOffset;
  const expression = parseNextExpression(lexer);
  const lines = lexer.source.slice(start, lexer.offset).split('\n');
  const hasAlias = lexer.match(AS_PATTERN) !== undefined;
  return { expression, hasAlias, name: hasAlias ? parseLabel(lexer) : lines.map((line) => line.trim()).join('') };
}

function parseCommaSeparated<Entry>(lexer: Lexer, parseEntry: () => Entry): Entry[] {
  const entries = [parseEntry()];
  while (lexer.accept(',')) entries.push(parseEntry());
  return entries;
}

function parseColumns(lexer: Lexer, kind: DataviewQuery['kind']): Column[] {
  if (kind === 'calendar') return [parseColumn(lexer)];
  if (kind === 'task' || lexer.isAtEnd || lexer.isAt(CLAUSE_START_PATTERN)) return [];
  return kind === 'list' ? [parseColumn(lexer)] : parseCommaSeparated(lexer, () => parseColumn(lexer));
}

function parseClause(lexer: Lexer): Clause {
  const kind = lexer.expectMatch(CLAUSE_KEYWORD_PATTERN, 'WHERE, SORT, GROUP BY, FLATTEN or LIMIT').toUpperCase();
  if (kind === 'WHERE' || kind === 'LIMIT') return { kind, expression: parseNextExpression(lexer) };
  if (kind !== 'SORT') return { kind: kind === 'FLATTEN' ? kind : 'GROUP BY', ...parseColumn(lexer) };
  const keys = parseCommaSeparated(lexer, (): SortKey => ({
    expression: parseNextExpression(lexer),
    direction: /^d/i.test(lexer.match(DIRECTION_PATTERN) ?? '') ? -1 : 1,
  }));
  return { kind, keys };
}

export function parseDataviewQuery(text: string): DataviewQuery {
  const lexer = createDataviewLexer(text);
  const kind = lexer.match(KIND_PATTERN)?.toLowerCase() as DataviewQuery['kind'] | undefined;
  if (kind === undefined && JAVASCRIPT_PATTERN.test(text))
    throw new ExpressionError('it is JavaScript, which is never executed');
  if (kind === undefined) throw lexer.createSyntaxError('TABLE, LIST, TASK or CALENDAR');
  const hidesId = (kind === 'table' || kind === 'list') && lexer.match(WITHOUT_ID_PATTERN) !== undefined;
  const columns = parseColumns(lexer, kind);
  const showsId = !hidesId || (kind === 'list' && columns.length === 0);
  const source = lexer.match(FROM_PATTERN) ? parseQuerySource(lexer) : undefined;
  const clauses: Clause[] = [];
  while (!lexer.isAtEnd) {
    // Count clauses against the depth limit, because each FLATTEN wraps a row in one more `ExtendedFields`.
    lexer.incrementDepth();
    clauses.push(parseClause(lexer));
  }
  return { kind, showsId, columns, source, clauses };
}
