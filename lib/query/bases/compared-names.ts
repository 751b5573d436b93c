// Decides which name a string in a base is, from the type of the value that it is compared with.
import { isAttachmentPath } from '../../formats/embedded-references.ts';
import { parseWikilink } from '../../formats/link.ts';
import { parseEntireLink } from '../../formats/markdown/inline.ts';
import type { LinkReference, NameReference, PathReference } from '../../formats/name-reference.ts';
import {
  createLinkReference,
  createPropertyReference,
  createTagReference,
  locateName,
  type NameLocation,
  type Operand,
} from '../name-operand.ts';
import { getItemType, type StaticType } from './static-types.ts';

export type Match = NonNullable<PathReference['match']>;

/** Applies `convert` to each new name. If it returns undefined, the name cannot be expressed. */
function mapNewName<Location extends NameLocation>(
  location: Location,
  convert: (newName: string) => string | undefined,
): Location {
  const wrap =
    (buildEdits: NameLocation['rename']): NameLocation['rename'] =>
    (newName) => {
      const convertedName = convert(newName);
      return convertedName === undefined ? undefined : buildEdits(convertedName);
    };
  return { ...location, rename: wrap(location.rename), widen: location.widen && wrap(location.widen) };
}

/** Returns the link in `operand`, which is a name, a path or `[[…]]`. An external URL is not one. */
export function findLinkName(operand: Operand): LinkReference | undefined {
  const { value } = operand;
  if (/^[a-z][a-z0-9+.-]*:\/\//i.test(value)) return undefined;
  const link = value.startsWith('[[') ? parseEntireLink(value) : parseWikilink(value, 0);
  return link && createLinkReference(operand, link);
}

function createPathReference(operand: Operand, type: StaticType & { kind: 'path' }, match: Match): PathReference {
  const { part, owner, isLowerCase } = type;
  const reference = { kind: 'path', match, owner, ignoresCase: isLowerCase, ...locateName(operand) } as const;
  if (part === 'name') return { ...reference, part: isAttachmentPath(operand.value) ? 'fileName' : 'title' };
  if (part !== 'segment') return { ...reference, part, ignoresCase: isLowerCase || part === 'ancestor' };
  const segment = { ...reference, part: 'path', match: 'substring' } as const;
  return mapNewName(segment, (newName) => (newName.includes('/') ? undefined : newName));
}

/** Returns the name that `operand` is if it is compared with a value of `comparedType`, or with that value's items. */
export function findComparedName(
  operand: Operand,
  comparedType: StaticType | undefined,
  match: Match,
): NameReference | undefined {
  const type = getItemType(comparedType);
  if (/^\/?$/.test(operand.value)) return undefined;
  switch (type?.kind) {
    case 'path':
    case 'tag': {
      const reference: NameReference =
        type.kind === 'path'
          ? createPathReference(operand, type, match)
          : createTagReference(operand, { match, owner: type.owner, ignoresCase: true });
      return type.isLowerCase ? mapNewName(reference, (newName) => newName.toLowerCase()) : reference;
    }
    case 'propertyName':
      return match === 'equals' ? createPropertyReference(locateName(operand), 'exact', type) : undefined;
    case 'file':
    case 'this':
    case 'link':
      return findLinkName(operand);
    default: {
      if (operand.value.startsWith('[[')) return findLinkName(operand);
      // A link equals the name of its target, so plain text refers to a note if the property has links to it.
      const reference = type?.kind === 'value' ? findLinkName(operand) : undefined;
      return reference && type?.kind === 'value' ? { ...reference, property: type.name } : undefined;
    }
  }
}
