// Builds name references from the string operand of a filter, for the providers of Bases, Tasks and search.
import { formatTargetWithSubpath, type Link } from '../formats/link.ts';
import { scanInline } from '../formats/markdown/inline.ts';
import type {
  LinkReference,
  NameReference,
  PathReference,
  PropertyReference,
  TagReference,
} from '../formats/name-reference.ts';
import { splice, type Edit, type Range } from '../formats/splice.ts';

export interface Operand {
  /** The decoded text. */
  value: string;
  /** Maps a range in `value` to the query's source. */
  toSourceRange: (range: Range) => Range;
  /** Converts `edit`, which is in `value`, to edits of the source. Returns undefined if it cannot be expressed. */
  encodeEdit: (edit: Edit) => Edit[] | undefined;
  /** Returns the edits that make the filter also accept `alternative`. */
  addAlternative?: (alternative: string) => Edit[] | undefined;
}

export type NameLocation = Pick<NameReference, 'start' | 'end' | 'name' | 'rename' | 'widen'>;
type Owned = Pick<NameReference, 'owner'>;
export type TextComparison = Pick<PathReference, 'match' | 'ignoresCase' | 'owner'>;

/** Returns the location of the name that is at `range` in the value of `operand`. */
export function locateName(operand: Operand, range: Range = { start: 0, end: operand.value.length }): NameLocation {
  const { value, toSourceRange, encodeEdit, addAlternative } = operand;
  const { start, end } = range;
  return {
    ...toSourceRange({ start, end }),
    name: value.slice(start, end),
    rename: (text) => encodeEdit({ start, end, text }),
    widen: addAlternative && ((text) => addAlternative(splice(value, [{ start, end, text }]))),
  };
}

/** A leading `#` is not part of the name, and anchors a substring at the start of the tag. */
export function createTagReference(operand: Operand, comparison: TextComparison): TagReference {
  const hasHash = operand.value.startsWith('#');
  const match = hasHash && comparison.match === 'substring' ? 'prefix' : comparison.match;
  const location = locateName(operand, { start: Number(hasHash), end: operand.value.length });
  return { kind: 'tag', ...comparison, match, ...location };
}

export function createPropertyReference(
  location: NameLocation,
  lookup: PropertyReference['lookup'],
  { owner }: Owned = {},
): PropertyReference {
  return { kind: 'property', lookup, owner, ...location };
}

/** `link` is a wikilink in the value of `operand`. */
export function createLinkReference(operand: Operand, link: Link): LinkReference {
  const { target, subpath, syntax, start, linkTargetEnd: end } = link;
  const location = locateName(operand, { start, end });
  return { kind: 'link', link: { target, subpath, syntax }, ...location, name: formatTargetWithSubpath(link) };
}

/** Returns the wikilinks and tags in `operand`, which is searched for in Markdown text. */
export function findMarkdownNames(operand: Operand): NameReference[] {
  const { links, tags } = scanInline(operand.value, [{ start: 0, end: operand.value.length, tableRow: false }]);
  return [
    ...links.filter(({ syntax }) => syntax === 'wiki').map((link) => createLinkReference(operand, link)),
    ...tags.map((tag): TagReference => ({
      kind: 'tag',
      match: tag.end === operand.value.length ? 'prefix' : 'equals',
      ignoresCase: true,
      ...locateName(operand, tag),
    })),
  ];
}
