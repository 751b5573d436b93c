// Reads a note's links, tags, aliases, properties and inline fields as Dataview does.
import { isMapping } from '../../core/json.ts';
import { appendToGroup, getOrCreate } from '../../core/collections.ts';
import { foldName, type VaultPath } from '../../core/paths.ts';
import { formatDefaultLabel, parseWikilink } from '../../formats/link.ts';
import { LINK_SYNTAX, parseFieldValue } from '../../formats/plugins/field-values.ts';
import { NAME_CHARACTERS, toCanonicalKey, type InlineField } from '../../formats/plugins/inline-fields.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import { getPropertyTags } from '../../formats/yaml/frontmatter.ts';
import type { FileRecord } from '../../index/records/file-record.ts';
import { PROPERTIES, TAGS } from '../../index/records/metadata.ts';
import type { LinkSummary } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { normalizeDuration, parseDataviewDate, parseDataviewDuration } from './time.ts';
import { Fields, isType, DataviewLink, MapFields, type Value } from './values.ts';

/** The note that contains a link, and the snapshot against which the link is resolved. */
export interface LinkOrigin {
  snapshot: Snapshot;
  path: VaultPath;
}

type RawField = { property: unknown } | InlineField;
/** Maps each field name to all the properties and inline fields that declare it. */
type KeyTable = ReadonlyMap<string, readonly RawField[]>;

const FULL_LINK_PATTERN = new RegExp(`^${LINK_SYNTAX}$`);
const HEADING_PUNCTUATION_PATTERN = new RegExp(`[^${NAME_CHARACTERS}]+`, 'gu');

/** Converts `heading` to a link subpath: each run of punctuation and whitespace becomes one space. */
export function toHeadingSubpath(heading: string): string {
  return heading.replace(HEADING_PUNCTUATION_PATTERN, ' ').trim();
}

function toDataviewLink(link: LinkSummary, { snapshot, path }: LinkOrigin): DataviewLink {
  const { target, subpath, label, embed } = link;
  return new DataviewLink({
    path: target,
    target: snapshot.resolve(link, path) ?? target,
    subpath: subpath === undefined || subpath.startsWith('^') ? subpath : toHeadingSubpath(subpath),
    display: label,
    embed,
  });
}

/** Parses `linkText`, which is `[[…]]` or a bare name. `[[]]` links to the `origin` note. */
export function parseDataviewLink(linkText: string, origin: LinkOrigin): DataviewLink {
  const isBracketed = FULL_LINK_PATTERN.test(linkText);
  const innerText = isBracketed ? linkText.slice(linkText.indexOf('[') + 2, -2) : linkText;
  const link = innerText === '#' ? undefined : parseWikilink(innerText, 0);
  return link
    ? toDataviewLink({ ...link, embed: isBracketed && linkText.startsWith('!') }, origin)
    : DataviewLink.fromPath(origin.path);
}

export function withFullPath(link: DataviewLink): DataviewLink {
  return link.with({ path: link.parts.target });
}

/** Converts `links` to `outlinks` values in Obsidian's order, with embeds last. Each keeps its display text. */
export function toOutlinks(links: readonly LinkSummary[], origin: LinkOrigin): DataviewLink[] {
  return [...links.filter(({ embed }) => !embed), ...links.filter(({ embed }) => embed)].map((link) => {
    const label = link.label ?? formatDefaultLabel(link);
    return withFullPath(toDataviewLink({ ...link, label }, origin));
  });
}

function parseTypedValue(text: string, origin: LinkOrigin): Value {
  if (FULL_LINK_PATTERN.test(text)) return withFullPath(parseDataviewLink(text, origin));
  return /^-?\d/.test(text) ? (parseDataviewDate(text) ?? parseDataviewDuration(text) ?? text) : text;
}

/** Converts parsed YAML to a Dataview value, applying `convertString` to each string. */
export function fromYamlValue(rawValue: unknown, convertString: (text: string) => Value): Value {
  if (Array.isArray(rawValue)) return rawValue.map((item) => fromYamlValue(item, convertString));
  if (isMapping(rawValue))
    return new MapFields(Object.entries(rawValue).map(([key, item]) => [key, fromYamlValue(item, convertString)]));
  if (typeof rawValue === 'string') return convertString(rawValue);
  return typeof rawValue === 'number' || typeof rawValue === 'boolean' ? rawValue : null;
}

export function parseRawField(entry: RawField, origin: LinkOrigin): Value {
  if ('property' in entry) return fromYamlValue(entry.property, (text) => parseTypedValue(text, origin));
  return parseFieldValue(entry.value, (text) => {
    const value = parseTypedValue(text, origin);
    return isType(value, 'duration') ? normalizeDuration(value) : value;
  });
}

/** Indexes fields by key. `Due Date` is also indexed as `due-date`, unless that key is declared too. */
export function buildKeyTable(properties: Properties, inlineFields: readonly InlineField[]): KeyTable {
  const table = new Map<string, RawField[]>();
  for (const [key, property] of Object.entries(properties)) appendToGroup(table, key, { property });
  for (const field of inlineFields) appendToGroup(table, field.key, field);
  const literalKeyTable = new Map(table);
  for (const [key, entries] of literalKeyTable) {
    const canonicalKey = toCanonicalKey(key);
    if (canonicalKey !== '' && !literalKeyTable.has(canonicalKey))
      for (const entry of entries) appendToGroup(table, canonicalKey, entry);
  }
  return table;
}

/** Properties and inline fields, parsed on first access. A key that is declared more than once has a list value. */
export class DeclaredFields extends Fields {
  readonly #table: KeyTable;
  readonly #origin: LinkOrigin;
  #valueCache: Map<string, Value> | undefined;

  constructor(table: KeyTable, origin: LinkOrigin) {
    super();
    this.#table = table;
    this.#origin = origin;
  }

  get(name: string): Value | undefined {
    const entries = this.#table.get(name);
    if (entries === undefined) return undefined;
    return getOrCreate((this.#valueCache ??= new Map<string, Value>()), name, () => {
      const values = entries.map((entry) => parseRawField(entry, this.#origin));
      return values.length === 1 ? (values[0] ?? null) : values;
    });
  }

  getNames(): string[] {
    return [...this.#table.keys()];
  }
}

type Splitter = (text: string, isInList: boolean) => string[];

/** Returns the tokens of the properties whose key matches `keyPattern`. Unlike Obsidian, Dataview splits strings. */
function collectPropertyTokens(properties: Properties, keyPattern: RegExp, split: Splitter): string[] {
  const tokens = Object.entries(properties).flatMap(([key, value]) => {
    if (!keyPattern.test(key)) return [];
    const texts = [value].flat(2).filter((item) => typeof item === 'string' || typeof item === 'number');
    return texts.flatMap((text) => split(String(text), Array.isArray(value)));
  });
  return tokens.map((token) => token.trim()).filter((token) => token !== '');
}

export function getDataviewAliases(record: FileRecord): string[] {
  return [
    ...new Set(
      collectPropertyTokens(record.get(PROPERTIES), /^alias(?:es)?$/i, (text, isInList) =>
        isInList ? [text] : text.split(','),
      ),
    ),
  ];
}

/** Returns the distinct tags in `record`, with `#`: body tags first, then frontmatter tags. */
export function getDataviewTags(record: FileRecord): string[] {
  const properties = record.get(PROPERTIES);
  const bodyTags = record.get(TAGS).slice(getPropertyTags(properties).length);
  const frontmatterTags = collectPropertyTokens(properties, /^tags?$/i, (text) => text.split(/[\s,]+/));
  return [...new Set([...bodyTags, ...frontmatterTags].map((tag) => (tag.startsWith('#') ? tag : `#${tag}`)))];
}

/** Returns `tags` plus their ancestors: `#a/b` adds `#a`. */
export function withParentTags(tags: readonly string[]): string[] {
  const allTags = new Set<string>();
  for (const tag of tags)
    for (let end = tag.length; end > 0; end = tag.lastIndexOf('/', end - 1)) allTags.add(tag.slice(0, end));
  return [...allTags];
}

/** Returns the case-folded tags in `record`, each with a trailing `/`, so that a prefix test also matches nested tags. */
export function getFoldedTagPrefixes(record: FileRecord): readonly string[] {
  return getDataviewTags(record).map((tag) => `${foldName(tag)}/`);
}
