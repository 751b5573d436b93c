// The names in a query, as its parser reports them. A provider says what each name refers to and how to spell another
// one; `changes/names/` decides which of them a rename changes.
import type { Link } from './link.ts';
import type { Edit, Range } from './splice.ts';
import type { Properties } from './yaml/document.ts';

/** A string nested in the query's source, such as a YAML scalar that contains an expression. */
export interface EnclosingString {
  /**
   * Converts all edits of the string's value to edits of the query's source, with any escapes or quotes that they need.
   * Returns undefined if the string cannot contain the result.
   */
  encodeEdits: (edits: readonly Edit[]) => Edit[] | undefined;
}

/** Ranges and edits are in the value of `enclosing` if it is set, and otherwise in the query's source. */
interface BaseReference extends Range {
  /** The decoded name, without quotes or escapes. A tag has no `#`. */
  name: string;
  /** The references in one string share this object. */
  enclosing?: EnclosingString;
  /** Returns the edits that replace the name with `newName`, or undefined if the language cannot express that. */
  rename: (newName: string) => Edit[] | undefined;
  /**
   * Returns the edits that make the query accept both the name and `newName`, for a rename that affects only some of
   * the notes that it reads. Without such edits, that rename is refused.
   */
  widen?: (newName: string) => Edit[] | undefined;
  /** `this` is the note that contains the query, `row` is a note that it selects, and `any` is any note. Default: `row`. */
  owner?: 'this' | 'row' | 'any';
}

/** How the query compares the name with a note's value. */
interface Comparison {
  /** Default: `equals`. A name is repaired only if it consists of whole path segments, or is a whole tag or heading. */
  match?: 'equals' | 'prefix' | 'suffix' | 'substring';
  ignoresCase?: boolean;
}

export interface PathReference extends BaseReference, Comparison {
  kind: 'path';
  /**
   * What the name is compared with, for the file `A/B/c.md`: `path` is `A/B/c.md`, `directory` is `A/B`, `fileName` is
   * `c.md` and `title` is `c`. `ancestor` is `A` or `A/B`, and `source` is an ancestor, the path, or `A/B/c`.
   * `folder` is `A/B/` and `root` is `A/`. Leading and trailing slashes in the name are preserved in `newName`.
   */
  part: 'path' | 'directory' | 'fileName' | 'title' | 'folder' | 'root' | 'ancestor' | 'source';
}

export interface TagReference extends BaseReference, Comparison {
  kind: 'tag';
  /** Set if the name is compared with the value of this property, and not with a note's tags. */
  property?: string;
}

export interface HeadingReference extends BaseReference, Comparison {
  kind: 'heading';
  /** Converts a heading's text to the form that the query compares. */
  normalizeHeading?: (heading: string) => string;
}

/** Where a note declares a key: in frontmatter, or as an inline field of a line, of a plain list item or of a task. */
export type KeyLocation = 'frontmatter' | 'line' | 'item' | 'task';

export interface PropertyReference extends BaseReference {
  kind: 'property';
  /** `dataview` also reads inline fields, and accepts the canonical form of a key. The others read only frontmatter. */
  lookup: 'exact' | 'ignoreCase' | 'dataview';
  /** Where a `dataview` lookup finds the key. Default: everywhere. */
  locations?: readonly KeyLocation[];
  /** True if the name also denotes a built-in value that takes precedence, so it can be widened but never replaced. */
  isBuiltIn?: boolean;
  /** For `a.b.name`, the keys `a` and `b`. The name is a property only if the last one's value is a link. */
  parentKeys?: readonly string[];
}

/** `name` and `newName` are a link's target and subpath, as in `Oak#Pruning`, without display text. */
export interface LinkReference extends BaseReference {
  kind: 'link';
  link: Pick<Link, 'target' | 'subpath' | 'syntax'>;
  /** True if it is also one of `Base.mentions`, which link repair updates in a base file. */
  isIndexed?: boolean;
  /** Set if the name is plain text that is compared with this property, and matches a link in it. */
  property?: string;
}

/** A link that is compared with `property`, and so also equals its target's name as plain text. It is only widened. */
export interface LinkTextReference extends BaseReference, Pick<LinkReference, 'link' | 'isIndexed'> {
  kind: 'linkText';
  property: string;
}

export type NameReference =
  PathReference | TagReference | HeadingReference | PropertyReference | LinkReference | LinkTextReference;

/** The data of a note, before the rename, from which a provider can tell that a query never selects it. */
export interface NoteFacts {
  path: string;
  /** Without `#`. */
  tags: readonly string[];
  /** True if the note contains the query. */
  isThis: boolean;
}

export interface QueryNames {
  references: NameReference[];
  /** False only if the query certainly does not select `note`. If absent, it may select any note. */
  maySelect?: (note: NoteFacts) => boolean;
  /** True if `maySelect` does not depend on the conditions whose owner is `row`, and so also limits their paths and tags. */
  hasSeparateSource?: boolean;
  /** The parts of the source that are JavaScript or do not parse. An old name in them causes a warning. */
  unparsedTexts?: string[];
}

/**
 * `source` has LF line endings and no container prefixes. `properties` is the frontmatter of the note that contains the
 * query. A provider never throws for invalid syntax.
 */
export type NameProvider = (source: string, properties?: Properties) => QueryNames;
