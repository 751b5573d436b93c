// Parses Boolean combinations of filters, such as `(due today) OR NOT (has tags)`.
import { VaultError } from '../../core/errors.ts';
import { escapeRegExp } from '../../core/regexp.ts';
import { LIMITS } from '../../core/limits.ts';
import { negateFilter, parseTaskFilter, type TaskFilter } from './filters.ts';
import { createInstructionError, type ParseContext } from './source.ts';

export const CLOSING_DELIMITERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '"': '"' };

/** Binary operators, from lowest to highest precedence. */
const OPERATORS: { keyword: string; join: (operands: TaskFilter[]) => TaskFilter }[] = [
  { keyword: 'OR', join: (operands) => (task, scope) => operands.some((operand) => operand(task, scope)) },
  { keyword: 'AND', join: (operands) => (task, scope) => operands.every((operand) => operand(task, scope)) },
  {
    keyword: 'XOR',
    join: (operands) => (task, scope) => operands.filter((operand) => operand(task, scope)).length % 2 === 1,
  },
];

const MALFORMED_REASON =
  'is not a valid Boolean combination. Enclose every filter in the same delimiters, (), [], {} or "", that no filter ends with, and join them with AND, OR, XOR or NOT.';

/** Compiles one filter of a line. `offset` is the position of `text` in the line. */
type OperandCompiler = (text: string, offset: number) => TaskFilter;

function parseBoolean(line: string, openingDelimiter: string, compileOperand: OperandCompiler): TaskFilter {
  const closingDelimiter = CLOSING_DELIMITERS[openingDelimiter] ?? openingDelimiter;
  const operandStart = `(?:NOT\\s*)*${escapeRegExp(openingDelimiter)}`;
  const escapedDelimiter = escapeRegExp(closingDelimiter);
  const nestedOperandPattern = new RegExp(`^${operandStart}`);
  // As in the plugin, delimiters inside a filter are not balanced: it ends before an operator or the end of the line.
  const filterEndPattern = new RegExp(
    `${escapedDelimiter}[${escapedDelimiter}\\s]*(?:$|(?:AND|OR|XOR)\\s*${operandStart})`,
  );
  let remainingText = line;

  function acceptToken(token: string): boolean {
    if (!remainingText.startsWith(token)) return false;
    remainingText = remainingText.slice(token.length).trimStart();
    return true;
  }

  function parseOperation(level: number, depth: number): TaskFilter {
    const operator = OPERATORS[level];
    if (operator === undefined) return parseOperand(depth + 1);
    const first = parseOperation(level + 1, depth);
    const operands = [first];
    while (acceptToken(operator.keyword)) operands.push(parseOperation(level + 1, depth));
    return operands.length === 1 ? first : operator.join(operands);
  }

  function parseOperand(depth: number): TaskFilter {
    let isNegated = false;
    while (acceptToken('NOT')) isNegated = !isNegated;
    if (!acceptToken(openingDelimiter)) throw createInstructionError(line, MALFORMED_REASON);
    if (depth > LIMITS.expressionDepth)
      throw createInstructionError(
        line,
        `is nested more than ${LIMITS.expressionDepth} deep. Split it into several lines.`,
      );
    const filter = nestedOperandPattern.test(remainingText) ? parseOperation(0, depth) : parseInnerFilter();
    if (!acceptToken(closingDelimiter)) throw createInstructionError(line, MALFORMED_REASON);
    return isNegated ? negateFilter(filter) : filter;
  }

  function parseInnerFilter(): TaskFilter {
    const end = remainingText.search(filterEndPattern);
    if (end < 0) throw createInstructionError(line, MALFORMED_REASON);
    const text = remainingText.slice(0, end).trim();
    const offset = line.length - remainingText.length;
    remainingText = remainingText.slice(end);
    return compileOperand(text, offset);
  }

  const filter = parseOperation(0, 0);
  if (remainingText !== '') throw createInstructionError(line, MALFORMED_REASON);
  return filter;
}

/** Returns the delimiter that opens the operands of `line`, or undefined if it is not a Boolean combination. */
export function findOpeningDelimiter(line: string): string | undefined {
  return /^(?:NOT\s*)*([([{"])/.exec(line)?.[1];
}

function compileLine(line: string, compileOperand: OperandCompiler): TaskFilter {
  const openingDelimiter = findOpeningDelimiter(line);
  return openingDelimiter === undefined
    ? compileOperand(line, 0)
    : parseBoolean(line, openingDelimiter, compileOperand);
}

/** Parses `line` as a single filter or a Boolean combination of filters. */
export function parseFilterLine(line: string, context: ParseContext): TaskFilter {
  return compileLine(line, (text) => parseTaskFilter(text, context));
}

/** Returns the filters that `line` combines, without parsing them. Returns undefined if the combination is invalid. */
export function listOperands(line: string): { text: string; offset: number }[] | undefined {
  const operands: { text: string; offset: number }[] = [];
  try {
    compileLine(line, (text, offset) => {
      operands.push({ text, offset });
      return () => true;
    });
  } catch (error) {
    if (error instanceof VaultError) return undefined;
    throw error;
  }
  return operands;
}
