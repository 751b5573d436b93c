// Infers what a Bases expression evaluates to, as far as that identifies the names that it is compared with.
import type { NameReference, PathReference } from '../../formats/name-reference.ts';
import { foldName } from '../../core/paths.ts';
import type { Expression } from './parse.ts';

type Owner = NameReference['owner'];

export type StaticType =
  /** `this` is a file whose fields are its properties. */
  | { kind: 'file' | 'this' | 'properties' | 'propertyName'; owner: Owner }
  /** `name` is the title of a note, and the file name of any other file. A `segment` is a part between slashes. */
  | { kind: 'path'; part: PathReference['part'] | 'name' | 'segment'; owner: Owner; isLowerCase?: boolean }
  | { kind: 'tag'; owner: Owner; isLowerCase?: boolean }
  | { kind: 'link' }
  /** The value of the property `name`, which may be a list. */
  | { kind: 'value'; name: string }
  | { kind: 'list'; item: StaticType | undefined };

const LINK: StaticType = { kind: 'link' };
const PATH_PARTS = {
  path: 'path',
  folder: 'directory',
  name: 'name',
  basename: 'title',
  fullname: 'fileName',
} as const;
const LINK_FIELDS = ['links', 'embeds', 'backlinks'];
/** The methods whose result has the type of their receiver. */
const TYPE_PRESERVING_METHODS = ['filter', 'flat', 'sort', 'unique'];

export function getPropertyType(name: string, owner: Owner): StaticType {
  return foldName(name) === 'tags' ? { kind: 'list', item: { kind: 'tag', owner } } : { kind: 'value', name };
}

export function getItemType(type: StaticType | undefined): StaticType | undefined {
  return type?.kind === 'list' ? type.item : type;
}

function getFileFieldType(name: string, owner: Owner): StaticType | undefined {
  if (name === 'file' || name === 'properties') return { kind: name, owner };
  if (name === 'tags') return getPropertyType(name, owner);
  if (LINK_FIELDS.includes(name)) return { kind: 'list', item: LINK };
  const part = Object.entries(PATH_PARTS).find(([field]) => field === name)?.[1];
  return part && { kind: 'path', part, owner };
}

/** True if the field `name` of a value of type `object` is a note's property. */
export function isPropertyAccess(object: StaticType | undefined, name: string): boolean {
  return object?.kind === 'properties' || (object?.kind === 'this' && name !== 'file' && name !== 'note');
}

export function getFieldType(object: StaticType | undefined, name: string): StaticType | undefined {
  if (object === undefined || !('owner' in object)) return undefined;
  const { kind, owner } = object;
  if (isPropertyAccess(object, name)) return getPropertyType(name, owner);
  if (kind === 'this') return { kind: name === 'file' ? 'file' : 'properties', owner };
  return kind === 'file' ? getFileFieldType(name, owner) : undefined;
}

export function getFunctionType(
  name: string,
  [first, second, third]: (StaticType | undefined)[],
): StaticType | undefined {
  if (name === 'file') return { kind: 'file', owner: 'any' };
  if (name === 'link') return LINK;
  if (name === 'list') return { kind: 'list', item: getItemType(first) };
  return name === 'if' && second?.kind === (third ?? second)?.kind ? second : undefined;
}

/** `argumentType` is the type of `argument`, the first one of the call. */
export function getMethodType(
  receiver: StaticType | undefined,
  name: string,
  argument: Expression | undefined,
  argumentType: StaticType | undefined,
): StaticType | undefined {
  if (name === 'asFile') return { kind: 'file', owner: 'any' };
  if (name === 'asLink') return LINK;
  if (name === 'map') return { kind: 'list', item: argumentType };
  if (TYPE_PRESERVING_METHODS.includes(name)) return { kind: 'list', item: getItemType(receiver) };
  if (receiver?.kind === 'list') return name === 'slice' || name === 'reverse' ? receiver : undefined;
  if (receiver?.kind === 'properties' && name === 'keys')
    return { kind: 'list', item: { kind: 'propertyName', owner: receiver.owner } };
  if (receiver?.kind !== 'path' && receiver?.kind !== 'tag') return undefined;
  if (name === 'toString' || name === 'trim') return receiver;
  if (name === 'lower') return { ...receiver, isLowerCase: true };
  const splitsAtSlash = name === 'split' && argument?.kind === 'literal' && argument.value === '/';
  return splitsAtSlash && receiver.kind === 'path'
    ? { kind: 'list', item: { ...receiver, part: 'segment' } }
    : undefined;
}
