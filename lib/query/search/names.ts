// Finds the names in a query of Obsidian's search, as in a `query` block or a bookmark.
import { foldName } from '../../core/paths.ts';
import type { NameReference, QueryNames } from '../../formats/name-reference.ts';
import { splice, type Edit, type Range } from '../../formats/splice.ts';
import {
  createPropertyReference,
  createTagReference,
  findMarkdownNames,
  locateName,
  type Operand,
} from '../name-operand.ts';
import { maskGrouping, NAME_OPERATORS } from './grouping.ts';
import { tokenizeSearchQuery, type SearchToken } from './tokens.ts';

/** `value` is at `valueOffset` in the source of `token`. */
function createOperand({ source, offset }: SearchToken, value: string, valueOffset: number): Operand {
  const valueEnd = valueOffset + value.length;
  const isQuoted = /"\s*$/.test(source.slice(0, valueOffset));
  const isInBrackets = /^-?\[/.test(source);
  const toSourceRange = ({ start, end }: Range): Range => ({
    start: offset + valueOffset + start,
    end: offset + valueOffset + end,
  });
  function formatValue(newValue: string): string | undefined {
    if (/["“”\\]/.test(newValue) || (isInBrackets && !value.includes('[[') && /[[\]:]/.test(newValue)))
      return undefined;
    return !isQuoted && /[\s()]|^[-/]|^OR$/.test(newValue) ? `"${newValue}"` : newValue;
  }
  function encodeEdit(edit: Edit): Edit[] | undefined {
    const newValue = splice(value, [edit]);
    const text = formatValue(newValue);
    if (text === newValue) return [{ ...toSourceRange(edit), text: edit.text }];
    return text === undefined ? undefined : [{ ...toSourceRange({ start: 0, end: value.length }), text }];
  }
  function addAlternative(alternative: string): Edit[] | undefined {
    const text = formatValue(alternative);
    if (text === undefined) return undefined;
    const copy = source.slice(0, valueOffset) + text + source.slice(valueEnd);
    const end = offset + source.length;
    if (source.startsWith('-')) return [{ start: end, end, text: ` ${copy}` }];
    return [
      { start: offset, end: offset, text: '(' },
      { start: end, end, text: ` OR ${copy})` },
    ];
  }
  return { value, toSourceRange, encodeEdit, addAlternative };
}

function findOperandNames(operator: string, operand: Operand): NameReference[] {
  if (operator === 'tag') return [createTagReference(operand, { ignoresCase: true })];
  if (operator !== 'path' && operator !== 'file') return findMarkdownNames(operand);
  const part = operator === 'path' ? 'path' : 'fileName';
  return [{ kind: 'path', part, match: 'substring', ignoresCase: true, ...locateName(operand) }];
}

/** `groupOperator` is the operator before the parentheses that contain `token`. */
function findTokenNames(token: SearchToken, groupOperator: string): NameReference[] {
  const { source, condition } = token;
  const isProperty = condition?.kind === 'property';
  const value = condition ? condition.value : source.replace(/^-?(?:[a-z-]+:(?=#|\[\[))?/i, '');
  const valueOffset = value ? source.lastIndexOf(value) : -1;
  let operator = condition && NAME_OPERATORS.includes(condition.kind) ? condition.kind : groupOperator;
  if (isProperty) operator = foldName(condition.name) === 'tags' ? 'tag' : '';
  const references =
    value && valueOffset >= 0 && source !== 'OR'
      ? findOperandNames(operator, createOperand(token, value, valueOffset))
      : [];
  if (!isProperty) return references;
  const nameOperand = createOperand(token, condition.name, source.indexOf(condition.name, source.indexOf('[')));
  return [createPropertyReference(locateName(nameOperand), 'ignoreCase'), ...references];
}

export function parseSearchNames(source: string): QueryNames {
  const { maskedSource, groups, patterns } = maskGrouping(source);
  const operandGroups = groups.filter(({ operator }) => NAME_OPERATORS.includes(operator));
  const references = tokenizeSearchQuery(maskedSource).flatMap((token) => {
    const group = operandGroups.findLast(({ start, end }) => start <= token.offset && token.offset < end);
    return findTokenNames(token, group?.operator ?? '');
  });
  return { references, unparsedTexts: patterns };
}
