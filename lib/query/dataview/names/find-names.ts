// The name provider for Dataview's queries and inline expressions.
import { foldName, isWithin, withoutExtension } from '../../../core/paths.ts';
import type { NameReference, NoteFacts, QueryNames } from '../../../formats/name-reference.ts';
import { buildWrappingEdits } from '../../../formats/splice.ts';
import { matchesTag } from '../../../formats/tags.ts';
import { ExpressionError } from '../../values/limits.ts';
import { parseDataviewExpression } from '../parse-expression.ts';
import { parseDataviewQuery, type Clause, type DataviewQuery } from '../parse-query.ts';
import type { QuerySource } from '../parse-source.ts';
import { ExpressionWalker } from './expression-walker.ts';
import { createLinkReference, formatString } from './literal-references.ts';
import { withImplicitAlias } from './property-references.ts';
import { OTHER_TYPE, withList, type Binding, type Scope, type StaticType } from './static-types.ts';

const EMPTY_SCOPE: Scope = { bindings: new Map(), base: OTHER_TYPE };

function findSourceReferences(source: QuerySource): NameReference[] {
  if (source.kind === 'not') return findSourceReferences(source.operand);
  if (source.kind === 'chain') return source.terms.flatMap(({ operand }) => findSourceReferences(operand));
  const { kind, text, start, end } = source;
  if (kind === 'incoming' || kind === 'outgoing') return createLinkReference(source, text);
  const format = kind === 'tag' ? (name: string): string => `#${name}` : formatString;
  const reference = {
    start,
    end,
    owner: 'any' as const,
    rename: (newName: string) => [{ start, end, text: format(newName) }],
    widen: (newName: string) => buildWrappingEdits(source, '(', ` OR ${format(newName)})`),
  };
  return kind === 'tag'
    ? [{ ...reference, kind, name: text.slice(1), ignoresCase: true }]
    : [{ ...reference, kind, name: text, part: 'source' }];
}

/** Evaluates `source` for `note`. Returns undefined if the result depends on links. */
function testSource(source: QuerySource, note: NoteFacts): boolean | undefined {
  switch (source.kind) {
    case 'path': {
      const [path, name] = [note.path.normalize(), source.text.normalize()];
      if (name === '/' || (isWithin(path, name) && path !== name)) return true;
      // A directory of that name takes precedence over the note.
      return foldName(withoutExtension(path)) === foldName(name) || path === name ? undefined : false;
    }
    case 'tag':
      return note.tags.some((tag) => matchesTag(tag, source.text));
    case 'not': {
      const result = testSource(source.operand, note);
      return result === undefined ? undefined : !result;
    }
    case 'chain':
      return source.terms.reduce<boolean | undefined>((left, { isAnd, operand }) => {
        const right = testSource(operand, note);
        // False decides a conjunction, and true a disjunction.
        if (left === !isAnd || right === !isAnd) return !isAnd;
        return left === undefined ? undefined : right;
      }, true);
    default:
      return undefined;
  }
}

/** Collects the references in `clause`, and returns the scope of the rows after it. */
function walkClause(walker: ExpressionWalker, source: string, clause: Clause, scope: Scope): Scope {
  if (clause.kind === 'SORT') for (const { expression } of clause.keys) walker.walk(expression, scope);
  else if (!('name' in clause)) walker.walk(clause.expression, clause.kind === 'LIMIT' ? EMPTY_SCOPE : scope);
  if (!('name' in clause)) return scope;
  const { references } = walker;
  const { kind, name, expression, hasAlias } = clause;
  const referenceIndex = references.length;
  const type = walker.walk(expression, scope);
  const isImplicitAlias = !hasAlias && expression.kind === 'name' && expression.name === name;
  // A second clause for the same name shares the uses of the first, so that all are renamed together.
  const uses = (isImplicitAlias ? scope.bindings.get(name)?.uses : undefined) ?? [];
  const binding: Binding = { type: kind === 'FLATTEN' ? withList(type, false) : type, uses };
  const reference = references[referenceIndex];
  if (isImplicitAlias && reference?.kind === 'property')
    references[referenceIndex] = withImplicitAlias(source, reference, binding);
  if (kind === 'FLATTEN') return { base: scope.base, bindings: new Map(scope.bindings).set(name, binding) };
  const bindings = new Map<string, Binding>([
    ['key', { type, uses: [] }],
    ['rows', { type: { kind: 'scope', scope, isList: true }, uses: [] }],
    [name, binding],
  ]);
  return { base: OTHER_TYPE, bindings };
}

function findNamesInQuery(text: string, { kind, source, clauses, columns }: DataviewQuery): QueryNames {
  const walker = new ExpressionWalker(text);
  const base: StaticType =
    kind === 'task'
      ? { kind: 'item', owner: 'row', isTask: true, hasPageFields: true }
      : { kind: 'page', owner: 'row' };
  let scope: Scope = { bindings: new Map(), base };
  for (const clause of clauses) {
    const nextScope = walkClause(walker, text, clause, scope);
    if (kind !== 'calendar' || clause.kind !== 'GROUP BY') scope = nextScope;
  }
  for (const { expression } of columns) walker.walk(expression, scope);
  const { references, unparsedTexts } = walker;
  if (source === undefined) return { references, unparsedTexts };
  return {
    references: [...findSourceReferences(source), ...references],
    unparsedTexts,
    maySelect: (note) => testSource(source, note) !== false,
    hasSeparateSource: true,
  };
}

function catchSyntaxError(text: string, findNames: () => QueryNames): QueryNames {
  try {
    return findNames();
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return { references: [], unparsedTexts: [text] };
  }
}

export function findDataviewNames(text: string): QueryNames {
  return catchSyntaxError(text, () => findNamesInQuery(text, parseDataviewQuery(text)));
}

export function findInlineDataviewNames(text: string): QueryNames {
  return catchSyntaxError(text, () => {
    const walker = new ExpressionWalker(text);
    walker.walk(parseDataviewExpression(text), EMPTY_SCOPE);
    return { references: walker.references, unparsedTexts: walker.unparsedTexts };
  });
}
