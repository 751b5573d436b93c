// What is known about the value of a Dataview expression without running it. A list has the type of its items.
import type { KeyLocation, NameReference, PathReference } from '../../../formats/name-reference.ts';
import type { Range } from '../../../formats/splice.ts';
import { DATE_KEYS, ITEM_FIELDS } from '../list-fields.ts';

export type Owner = NonNullable<NameReference['owner']>;

/** A name that FLATTEN, GROUP BY or a lambda defines. */
export interface Binding {
  type: StaticType;
  /** The ranges of the name tokens and string literals that read the binding. */
  uses: Range[];
}

/** The names that an expression can read: `bindings`, and then the fields of `base`. */
export interface Scope {
  bindings: ReadonlyMap<string, Binding>;
  base: StaticType;
}

export type StaticType = { isList?: boolean } & (
  | { kind: 'scope'; scope: Scope }
  /** A page or a link to one. */
  | { kind: 'page' | 'file' | 'frontmatter' | 'section'; owner: Owner }
  /** The result of `meta()` for a link. */
  | { kind: 'metadata'; owner: Owner; isSection: boolean }
  /** `hasPageFields` is true for the row of a TASK query, which falls back to its page. */
  | { kind: 'item'; owner: Owner; isTask: boolean; hasPageFields?: boolean }
  /** A string that contains a name. `text` is that of a list item. */
  | { kind: 'string'; owner: Owner; part: PathReference['part'] | 'tag' | 'heading' | 'text'; isLowerCase?: boolean }
  /** The value of a property, or of a key nested in one. */
  | { kind: 'value'; owner: Owner; keys: string[]; isRaw?: boolean }
  | { kind: 'other' }
);

/** How a member name reads a property. */
export interface PropertyAccess {
  owner: Owner;
  lookup: 'exact' | 'dataview';
  locations?: readonly KeyLocation[];
  isBuiltIn?: boolean;
  parentKeys?: readonly string[];
}

export const OTHER_TYPE: StaticType = { kind: 'other' };
const PAGE_LOCATIONS: readonly KeyLocation[] = ['frontmatter', 'line', 'item'];
/** Built-in fields that only tasks have. On a plain list item, an inline field of that name shows instead. */
const TASK_ONLY_FIELDS = new Set(['status', 'checked', 'completed', 'fullyCompleted']);

export function withList(type: StaticType, isList: boolean | undefined): StaticType {
  return { ...type, isList };
}

function getFileMemberType(name: string, owner: Owner): StaticType {
  if (name === 'path') return { kind: 'string', part: 'path', owner };
  if (name === 'folder') return { kind: 'string', part: 'directory', owner };
  if (name === 'name') return { kind: 'string', part: 'title', owner };
  if (name === 'tags' || name === 'etags') return { kind: 'string', part: 'tag', owner, isList: true };
  if (name === 'link') return { kind: 'page', owner };
  if (name === 'inlinks' || name === 'outlinks') return { kind: 'page', owner: 'any', isList: true };
  if (name === 'lists' || name === 'tasks') return { kind: 'item', owner, isTask: name === 'tasks', isList: true };
  return name === 'frontmatter' ? { kind: 'frontmatter', owner } : OTHER_TYPE;
}

function getItemMemberType(name: string, owner: Owner): StaticType {
  if (name === 'path' || name === 'text') return { kind: 'string', part: name, owner };
  if (name === 'tags') return { kind: 'string', part: 'tag', owner, isList: true };
  if (name === 'section' || name === 'header' || name === 'link') return { kind: 'section', owner };
  if (name === 'outlinks') return { kind: 'page', owner: 'any', isList: true };
  if (name === 'children' || name === 'subtasks') return { kind: 'item', owner, isTask: false, isList: true };
  return OTHER_TYPE;
}

/** Returns the type of the member `name` of `object`, and how it reads a property, if it can. Ignores bindings. */
export function resolveMember(object: StaticType, name: string): { type: StaticType; access?: PropertyAccess } {
  if (object.kind === 'scope') return resolveMember(object.scope.base, name);
  if (object.kind === 'other' || object.kind === 'string') return { type: OTHER_TYPE };
  const { owner } = object;
  const valueType: StaticType = { kind: 'value', owner, keys: [name] };
  switch (object.kind) {
    case 'file':
      return { type: getFileMemberType(name, owner) };
    case 'frontmatter':
      return { type: { ...valueType, isRaw: true }, access: { owner, lookup: 'exact' } };
    case 'metadata':
      if (name === 'path') return { type: { kind: 'string', part: 'path', owner } };
      return { type: name === 'subpath' && object.isSection ? { kind: 'string', part: 'heading', owner } : OTHER_TYPE };
    case 'page':
    case 'section':
      if (name === 'file') return { type: { kind: 'file', owner } };
      return { type: valueType, access: { owner, lookup: 'dataview', locations: PAGE_LOCATIONS } };
    case 'value':
      if (object.isRaw) return { type: OTHER_TYPE };
      if (name === 'file') return { type: { kind: 'file', owner: 'any' } };
      return {
        type: { kind: 'value', owner: 'any', keys: [...object.keys, name] },
        access: { owner: 'any', lookup: 'dataview', locations: PAGE_LOCATIONS, parentKeys: object.keys },
      };
    case 'item': {
      if (name === 'file' && object.hasPageFields) return { type: { kind: 'file', owner } };
      const isBuiltIn = ITEM_FIELDS.has(name);
      const mayBeAbsent = Object.hasOwn(DATE_KEYS, name) || (TASK_ONLY_FIELDS.has(name) && !object.isTask);
      if (isBuiltIn && !mayBeAbsent) return { type: getItemMemberType(name, owner) };
      const itemLocations: KeyLocation[] = object.isTask ? ['task'] : ['item', 'task'];
      const locations = object.hasPageFields ? undefined : itemLocations;
      return { type: valueType, access: { owner, lookup: 'dataview', locations, isBuiltIn } };
    }
  }
}
