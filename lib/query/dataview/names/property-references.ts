// Builds the references for the names and members that read a property, and spells the new name in each position.
import type { PropertyReference } from '../../../formats/name-reference.ts';
import { getKeywordValue } from '../../../formats/plugins/field-values.ts';
import { toCanonicalKey } from '../../../formats/plugins/inline-fields.ts';
import { buildWrappingEdits, copyWithEdit, type Edit, type Range } from '../../../formats/splice.ts';
import { DATE_KEYS } from '../list-fields.ts';
import { isNameToken } from '../parse-expression.ts';
import { NAMED_DATES } from '../time.ts';
import { formatString } from './literal-references.ts';
import { resolveMember, type Binding, type PropertyAccess, type StaticType } from './static-types.ts';

/** A position at which a query reads a property. */
export interface PropertyRead {
  name: string;
  /** `name`, `object.name`, or a string as in `object["name"]`. */
  syntax: 'name' | 'member' | 'string';
  /** The name token, or the string with its quotes. */
  keyRange: Range;
  /** The whole expression. Undefined if the string is a function's argument. */
  range: Range | undefined;
  object: StaticType;
  access: PropertyAccess;
}

const KEYWORD_PATTERN = /^(?:from|where|limit|group|flatten|sort|as|and|or|asc|desc|ascending|descending|without)$/i;

/** True if `name` reads a field wherever an expression can start. `date(today)` is a date, even if a field has that name. */
function isPlainName(name: string): boolean {
  const isReserved = KEYWORD_PATTERN.test(name) || name === 'this' || name === 'row' || NAMED_DATES.has(name);
  return isNameToken(name) && !isReserved && getKeywordValue(name) === undefined;
}

function formatMember(name: string): string {
  return isNameToken(name) ? `.${name}` : `[${formatString(name)}]`;
}

/** Returns the edit that makes `read` read `newName`, or undefined if an alias or a built-in field hides that name. */
function buildKeyEdit({ syntax, keyRange, object }: PropertyRead, newName: string): Edit | undefined {
  const { access } = resolveMember(object, newName);
  if (access === undefined || (access.isBuiltIn && !Object.hasOwn(DATE_KEYS, newName))) return undefined;
  if (object.kind === 'scope' && object.scope.bindings.has(newName)) {
    const { base, bindings } = object.scope;
    if (base.kind !== 'page' || bindings.has('file')) return undefined;
    // The page's own link reaches its fields without the aliases.
    const text = `file.link${formatMember(newName)}`;
    return syntax === 'string' ? undefined : { ...keyRange, text };
  }
  if (syntax === 'string') return { ...keyRange, text: formatString(newName) };
  if (syntax === 'member') return { start: keyRange.start - 1, end: keyRange.end, text: formatMember(newName) };
  return { ...keyRange, text: isPlainName(newName) ? newName : `row[${formatString(newName)}]` };
}

/** Prefers the canonical form of a key such as `Due Date` where a string would otherwise be needed. */
function chooseSpelling({ syntax, access }: PropertyRead, newName: string): string {
  if (syntax === 'string' || access.lookup !== 'dataview' || isNameToken(newName)) return newName;
  const canonicalKey = toCanonicalKey(newName);
  return isPlainName(canonicalKey) && canonicalKey === newName.replaceAll(' ', '-').toLowerCase()
    ? canonicalKey
    : newName;
}

export function createPropertyReference(source: string, read: PropertyRead): PropertyReference {
  const { name, keyRange, range, object, access } = read;
  const buildEdit = (newName: string): Edit | undefined => buildKeyEdit(read, chooseSpelling(read, newName));
  return {
    kind: 'property',
    ...keyRange,
    ...access,
    name,
    rename(newName) {
      const edit = buildEdit(newName);
      return edit && [edit];
    },
    widen(newName) {
      const edit = buildEdit(newName);
      // `default` applies to each item of a list, and `ldefault` to the list as a whole.
      const callee = object.isList || object.kind === 'value' ? 'default' : 'ldefault';
      return edit && range && buildWrappingEdits(range, `${callee}(`, `, ${copyWithEdit(source, range, edit)})`);
    },
  };
}

/**
 * Adapts the reference in `FLATTEN name` or `GROUP BY name`, which also defines `binding` under that name. The uses of
 * the binding follow a new name that is plain and unused. Otherwise the clause keeps the old name as an alias.
 */
export function withImplicitAlias(source: string, reference: PropertyReference, binding: Binding): PropertyReference {
  const { name, start, end, rename, widen } = reference;
  const addAlias = (edits: Edit[] | undefined): Edit[] | undefined =>
    edits && [...edits, { start: end, end, text: ` AS ${name}` }];
  return {
    ...reference,
    rename(newName) {
      const edits = rename(newName);
      const text = edits?.find((edit) => edit.start === start)?.text ?? '';
      const isUsed = [...source.split(/[^\p{L}\p{N}_-]+/u), 'key', 'rows'].includes(text);
      if (edits === undefined || !isPlainName(text) || isUsed) return addAlias(edits);
      const useEdits = binding.uses.map((use) => ({ ...use, text: source[use.start] === '"' ? `"${text}"` : text }));
      return [...edits, ...useEdits];
    },
    widen: (newName) => addAlias(widen?.(newName)),
  };
}
