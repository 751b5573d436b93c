// Finds the names in a Tasks query: the search text of its text filters, and the properties in its placeholders.
import { foldName } from '../../core/paths.ts';
import { escapeRegExp } from '../../core/regexp.ts';
import type { NameReference, NoteFacts, QueryNames } from '../../formats/name-reference.ts';
import { splice, type Edit, type Range } from '../../formats/splice.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import {
  createPropertyReference,
  createTagReference,
  findMarkdownNames,
  locateName,
  type Operand,
} from '../name-operand.ts';
import { getPropertyValue } from '../properties.ts';
import { CLOSING_DELIMITERS, findOpeningDelimiter, listOperands } from './boolean.ts';
import { parseTextFilter, type TextFilter } from './filters.ts';
import { PATH_COMPONENT_GETTERS } from './plugin-task.ts';
import { PLACEHOLDER_PATTERN, parsePropertyPlaceholder, splitLogicalLines, type LogicalLine } from './source.ts';

/** A text filter at `offset` in its line. */
type LocatedFilter = TextFilter & { text: string; offset: number };

const PATH_PARTS = new Map([
  ['path', 'path'],
  ['root', 'root'],
  ['folder', 'folder'],
  ['filename', 'fileName'],
] as const);
const SUBSTRING = { match: 'substring', ignoresCase: true } as const;

function toSourceRange({ parts }: LogicalLine, { start, end }: Range): Range {
  const toSourceOffset = (offset: number): number => {
    const part = parts.findLast((candidate) => candidate.offset <= offset);
    return offset + (part ? part.sourceOffset - part.offset : 0);
  };
  const sourceEnd = end === 0 ? toSourceOffset(0) : toSourceOffset(end - 1) + 1;
  return { start: start === end ? sourceEnd : toSourceOffset(start), end: sourceEnd };
}

/** Replaces placeholders with text of the same length, because they are expanded before a line is parsed. */
function maskPlaceholders(text: string): string {
  return text.replace(PLACEHOLDER_PATTERN, (placeholder) => '_'.repeat(placeholder.length));
}

function hasPlaceholder(text: string): boolean {
  return maskPlaceholders(text) !== text;
}

/** Returns the property whose value `text` expands to, if `text` is a single placeholder. */
export function findPlaceholderProperty(text: string): string | undefined {
  const placeholder = parsePropertyPlaceholder(/^\{\{(.*)\}\}$/.exec(text)?.[1]?.trim() ?? '');
  return placeholder?.method === 'property' ? placeholder.property : undefined;
}

/** True if the filter `text` is parsed as one operand between `opening` and its closing delimiter. */
function canEnclose(text: string, opening: string): boolean {
  const maskedText = maskPlaceholders(text);
  const operand = opening + maskedText + CLOSING_DELIMITERS[opening];
  const operands = listOperands(`${operand} OR ${operand}`);
  return operands?.length === 2 && operands.every((candidate) => candidate.text === maskedText);
}

/** Formats `filter` with another `searchText`. Text that would be parsed as syntax becomes a regular expression. */
function formatFilter(filter: LocatedFilter, searchText: string, opening: string | undefined): string {
  const text = filter.text.slice(0, -filter.searchText.length) + searchText;
  const isLiteral = !hasPlaceholder(searchText) && !searchText.endsWith('\\') && searchText === searchText.trim();
  if (isLiteral && (opening === undefined || canEnclose(text, opening))) return text;
  const pattern = escapeRegExp(searchText).replaceAll('"', '\\x22');
  return `${filter.field} regex ${filter.isNegated ? 'does not match' : 'matches'} /${pattern}/i`;
}

/** Returns the edits, in `line`, that combine `filter` with a copy that searches for `alternative`. */
function buildAlternativeEdits(line: string, filter: LocatedFilter, alternative: string): Edit[] | undefined {
  const { text, offset, isNegated } = filter;
  const candidates = Object.keys(CLOSING_DELIMITERS).filter((delimiter) => canEnclose(text, delimiter));
  const keepsLiteral = (delimiter: string): boolean =>
    formatFilter(filter, alternative, delimiter).endsWith(alternative);
  const opening = findOpeningDelimiter(maskPlaceholders(line)) ?? candidates.find(keepsLiteral) ?? candidates[0];
  if (opening === undefined) return undefined;
  const closing = CLOSING_DELIMITERS[opening] ?? opening;
  const secondOperand = opening + formatFilter(filter, alternative, opening) + closing;
  const end = offset + text.length;
  return [
    { start: offset, end: offset, text: opening },
    { start: end, end, text: `${closing} ${isNegated ? 'AND' : 'OR'} ${secondOperand}` },
  ];
}

/** Returns undefined if the search text is computed from anything but one text property in `properties`. */
function createOperand(line: LogicalLine, filter: LocatedFilter, properties: Properties): Operand | undefined {
  const { searchText, text, offset } = filter;
  const end = offset + text.length;
  const start = end - searchText.length;
  const toSourceEdit = (edit: Edit): Edit => ({ ...toSourceRange(line, edit), text: edit.text });
  const addAlternative = (alternative: string): Edit[] | undefined =>
    buildAlternativeEdits(line.text, filter, alternative)?.map(toSourceEdit);
  if (hasPlaceholder(searchText)) {
    const property = findPlaceholderProperty(searchText);
    const value = property === undefined ? undefined : getPropertyValue(properties, property);
    // A link in a property is repaired there. Any other value is the note's data, so only the filter changes.
    if (typeof value !== 'string' || value.includes('[[')) return undefined;
    return {
      value,
      toSourceRange: () => toSourceRange(line, { start, end }),
      encodeEdit: (edit) => addAlternative(splice(value, [edit])),
      addAlternative,
    };
  }
  const shiftRange = (range: Range): Range => ({ start: start + range.start, end: start + range.end });
  function encodeEdit(edit: Edit): Edit[] {
    const newSearchText = splice(searchText, [edit]);
    const newText = formatFilter(filter, newSearchText, findOpeningDelimiter(maskPlaceholders(line.text)));
    const isLiteral = newText === text.slice(0, -searchText.length) + newSearchText;
    return [toSourceEdit(isLiteral ? { ...edit, ...shiftRange(edit) } : { start: offset, end, text: newText })];
  }
  return {
    value: searchText,
    toSourceRange: (range) => toSourceRange(line, shiftRange(range)),
    encodeEdit,
    addAlternative,
  };
}

function findOperandNames(field: string, operand: Operand): NameReference[] {
  const part = [...PATH_PARTS].find(([name]) => name === field)?.[1];
  if (part) return [{ kind: 'path', part, ...SUBSTRING, ...locateName(operand) }];
  if (field === 'heading') return [{ kind: 'heading', ...SUBSTRING, ...locateName(operand) }];
  if (field === 'tag' || field === 'tags') return [createTagReference(operand, SUBSTRING)];
  return field === 'description' ? findMarkdownNames(operand) : [];
}

function findPlaceholderNames(line: LogicalLine): NameReference[] {
  return [...line.text.matchAll(PLACEHOLDER_PATTERN)].flatMap(({ 0: text, 1: expression = '', index }) => {
    const placeholder = parsePropertyPlaceholder(expression.trim());
    if (placeholder === undefined) return [];
    const start = index + text.indexOf(expression.trim()) + placeholder.start;
    const end = start + placeholder.property.length;
    function rename(newName: string): Edit[] | undefined {
      const quote = [line.text.charAt(end), "'", '"'].find((candidate) => !newName.includes(candidate));
      if (quote === undefined || /\\|\}\}/.test(newName)) return undefined;
      return [{ ...toSourceRange(line, { start: start - 1, end: end + 1 }), text: quote + newName + quote }];
    }
    const location = { name: placeholder.property, ...toSourceRange(line, { start, end }), rename };
    return createPropertyReference(location, 'ignoreCase', { owner: 'this' });
  });
}

/** Returns a predicate that is false for a note whose tasks the instruction `text` excludes because of its path. */
function compileMaySelect(text: string): (note: NoteFacts) => boolean {
  const filter = parseTextFilter(text);
  const getComponent = Object.entries(PATH_COMPONENT_GETTERS).find(([name]) => name === filter?.field)?.[1];
  if (/^preset +this_file$|^path includes \{\{query\.file\.path\}\}$/i.test(text)) return ({ isThis }) => isThis;
  if (!filter || !getComponent || filter.isRegex || hasPlaceholder(text)) return () => true;
  return ({ path }) => foldName(getComponent(path)).includes(foldName(filter.searchText)) !== filter.isNegated;
}

/** `properties` are those of the note that contains the query. */
export function parseTasksNames(source: string, properties: Properties = {}): QueryNames {
  const references: NameReference[] = [];
  const unparsedTexts: string[] = [];
  const lines = splitLogicalLines(source);
  for (const line of lines) {
    references.push(...findPlaceholderNames(line));
    for (const [placeholder, expression = ''] of line.text.matchAll(PLACEHOLDER_PATTERN))
      if (/^[^!]*["'`]/.test(expression) && !parsePropertyPlaceholder(expression.trim()))
        unparsedTexts.push(placeholder);
    const operands = listOperands(maskPlaceholders(line.text));
    if (operands === undefined) unparsedTexts.push(line.text);
    for (const { text: maskedText, offset } of operands ?? []) {
      const text = line.text.slice(offset, offset + maskedText.length);
      const filter = parseTextFilter(text);
      const operand =
        filter && !filter.isRegex ? createOperand(line, { ...filter, text, offset }, properties) : undefined;
      if (filter && operand) references.push(...findOperandNames(filter.field, operand));
      else if (filter) unparsedTexts.push(filter.searchText.replace(PLACEHOLDER_PATTERN, ' '));
      else if (/\bby function\b/i.test(text)) unparsedTexts.push(text);
    }
  }
  const predicates = lines.map(({ text }) => compileMaySelect(text));
  return { references, unparsedTexts, maySelect: (note) => predicates.every((predicate) => predicate(note)) };
}
