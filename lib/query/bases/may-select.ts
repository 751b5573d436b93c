// Evaluates a base's filters for a note of which only the path and the tags are known.
import { isMapping } from '../../core/json.ts';
import { getParentPath } from '../../core/paths.ts';
import type { NoteFacts } from '../../formats/name-reference.ts';
import { matchesTag } from '../../formats/tags.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import { isStringLiteral } from './expression-names.ts';
import { isInDirectory } from './methods.ts';
import { tryParseBasesExpression, type Expression } from './parse.ts';

/** Returns undefined if the result depends on other data. */
type PartialFilter = (note: NoteFacts) => boolean | undefined;

const UNKNOWN: PartialFilter = () => undefined;

function negate(filter: PartialFilter): PartialFilter {
  return (note) => {
    const result = filter(note);
    return result === undefined ? undefined : !result;
  };
}

/** `decisiveResult` is true for a disjunction, and false for a conjunction. */
function combine(filters: readonly PartialFilter[], decisiveResult: boolean): PartialFilter {
  return (note) => {
    const results = filters.map((filter) => filter(note));
    if (results.includes(decisiveResult)) return decisiveResult;
    return results.includes(undefined) ? undefined : !decisiveResult;
  };
}

function isRowFile(expression: Expression | undefined): boolean {
  return expression?.kind === 'name' && expression.name === 'file';
}

/** Returns a getter if `expression` is `file.path` or `file.folder`. */
function compilePathField(expression: Expression | undefined): ((note: NoteFacts) => string) | undefined {
  if (expression?.kind !== 'member' || !isRowFile(expression.object) || !isStringLiteral(expression.key))
    return undefined;
  if (expression.key.value === 'path') return ({ path }) => path;
  return expression.key.value === 'folder' ? ({ path }) => getParentPath(path) || '/' : undefined;
}

function compileCall({ name, receiver, parameters }: Expression & { kind: 'call' }): PartialFilter {
  if (!parameters.every(isStringLiteral)) return UNKNOWN;
  const values = parameters.map(({ value }) => value);
  const [first = ''] = values;
  if (isRowFile(receiver) && name === 'inFolder') return ({ path }) => isInDirectory(path, first);
  if (isRowFile(receiver) && name === 'hasTag')
    return ({ tags }) => tags.some((tag) => values.some((value) => matchesTag(tag, value)));
  const getField = compilePathField(receiver);
  if (getField && name === 'startsWith') return (note) => getField(note).startsWith(first);
  return getField && name === 'contains' ? (note) => getField(note).includes(first) : UNKNOWN;
}

function compileExpression(expression: Expression | undefined): PartialFilter {
  if (expression?.kind === 'call') return compileCall(expression);
  if (expression?.kind === 'unary' && expression.operator === '!') return negate(compileExpression(expression.operand));
  if (expression?.kind !== 'chain') return UNKNOWN;
  const { first, rest } = expression;
  const { operator, operand } = rest[0] ?? {};
  if (operator === '&&' || operator === '||')
    return combine([first, ...rest.map((entry) => entry.operand)].map(compileExpression), operator === '||');
  const getField = compilePathField(first);
  if (!getField || rest.length > 1 || !isStringLiteral(operand)) return UNKNOWN;
  const isEqual: PartialFilter = (note) => getField(note).normalize() === operand.value.normalize();
  return operator === '==' ? isEqual : operator === '!=' ? negate(isEqual) : UNKNOWN;
}

function compilePartialFilter(filter: unknown): PartialFilter {
  if (typeof filter === 'string') return compileExpression(tryParseBasesExpression(filter));
  if (!isMapping(filter)) return UNKNOWN;
  const groups = Object.entries(filter).map(([kind, members]) => {
    const filters = [members ?? []].flat().map(compilePartialFilter);
    if (filters.length === 0) return UNKNOWN;
    return kind === 'not' ? negate(combine(filters, true)) : combine(filters, kind === 'or');
  });
  return combine(groups, false);
}

/** Returns a predicate that is false only for a note that no view of the base `definition` can list. */
export function compileMaySelect({ filters, views }: Properties): (note: NoteFacts) => boolean {
  const viewFilters = [views ?? []].flat().map((view) => (isMapping(view) ? view.filters : undefined));
  const filter = compilePartialFilter({ and: [filters, { or: viewFilters }] });
  return (note) => filter(note) !== false;
}
