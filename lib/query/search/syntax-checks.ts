// Refuses the search syntax that cannot be evaluated, which would otherwise be read as plain words.
import { createInvalidArgumentError, quote, quoteAll, type VaultError } from '../../core/errors.ts';
import { NAME_OPERATORS, UNSUPPORTED_OPERATORS, type Grouping } from './grouping.ts';
import type { SearchToken } from './tokens.ts';

const UNSUPPORTED_OPERATOR_PATTERN = new RegExp(`^[-(]*(${UNSUPPORTED_OPERATORS.join('|')}):\\S`, 'i');
/** Matches a token that starts with a parenthesis which was meant to open a group of conditions. */
const UNCLOSED_GROUP_PATTERN = new RegExp(
  `^(?:-\\(|\\(+-?(?:${NAME_OPERATORS.join('|')}):|-?(?:${NAME_OPERATORS.join('|')}):\\()`,
  'i',
);

export function createSyntaxError(cause: string, remedy: string): VaultError {
  return createInvalidArgumentError(`${cause}. ${remedy}, or put the text in double quotes to search for it.`);
}

function rejectUnsupportedOperators({ groups, patterns }: Grouping, tokens: readonly SearchToken[]): void {
  if (patterns.length > 0)
    throw createSyntaxError(`Search does not support the pattern ${quoteAll(patterns)} here`, 'Use mode regex');
  const operators = [
    ...groups.map(({ operator }) => operator),
    ...tokens.map(({ source }) => UNSUPPORTED_OPERATOR_PATTERN.exec(source)?.[1]?.toLowerCase() ?? ''),
  ].filter((operator) => UNSUPPORTED_OPERATORS.includes(operator));
  if (operators.length === 0) return;
  const names = [...new Set(operators)].map((operator) => `${operator}:`);
  throw createSyntaxError(`Search does not support ${quoteAll(names)}`, 'Use mode regex to match within a line');
}

function rejectAmbiguousParentheses({ textPairs, isUnbalanced }: Grouping, tokens: readonly SearchToken[]): void {
  const orOffsets = tokens.filter(({ source }) => source === 'OR').map(({ offset }) => offset);
  if ((isUnbalanced && orOffsets.length > 0) || tokens.some(({ source }) => UNCLOSED_GROUP_PATTERN.test(source)))
    throw createSyntaxError('The query has an unmatched bracket', 'Add its counterpart');
  if (textPairs.some(({ start, end }) => orOffsets.some((offset) => start < offset && offset < end)))
    throw createSyntaxError('OR is inside a bracket that opens within a word', 'Put a space before the bracket');
}

/** Refuses the Boolean operators of other query languages, where they stand before a condition on metadata. */
function rejectForeignOperators({ groups }: Grouping, tokens: readonly SearchToken[]): void {
  const isMetadata = (token: SearchToken | undefined): boolean =>
    token?.condition !== undefined && token.condition.kind !== 'word' && token.condition.kind !== 'phrase';
  for (const [index, { source, offset }] of tokens.entries()) {
    const [previous, next] = [tokens[index - 1], tokens[index + 1]];
    const precedesGroup = groups.some(({ start }) => offset < start && start < (next?.offset ?? 0));
    if (/^OR["[]/.test(source)) throw createSyntaxError(`${quote(source)} has no space after OR`, 'Add one');
    if (source === 'NOT' && (isMetadata(next) || precedesGroup))
      throw createSyntaxError('NOT is not an operator', 'Put - directly before the condition');
    if (/^(?:or|Or|XOR|\|\|?)$/.test(source) && isMetadata(previous) && isMetadata(next))
      throw createSyntaxError(`${quote(source)} is not an operator`, 'Write OR');
  }
}

/** `tokens` are those of `grouping.maskedSource`. */
export function checkSearchSyntax(grouping: Grouping, tokens: readonly SearchToken[]): void {
  rejectUnsupportedOperators(grouping, tokens);
  rejectAmbiguousParentheses(grouping, tokens);
  rejectForeignOperators(grouping, tokens);
}
