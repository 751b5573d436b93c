// Exposes a vault's files, properties and links as Bases values.
import { isMapping } from '../../core/json.ts';
import { getOrCreate } from '../../core/collections.ts';
import { quote } from '../../core/errors.ts';
import { getExtension, getFileName, getParentPath, getFileTitle, type VaultPath } from '../../core/paths.ts';
import { formatDefaultLabel, parseWikilink } from '../../formats/link.ts';
import { parseEntireLink } from '../../formats/markdown/inline.ts';
import { deduplicateTags } from '../../formats/tags.ts';
import { PROPERTIES, TAGS } from '../../index/records/metadata.ts';
import { REFERENCES, type LinkSummary } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { createBacklinkLookup } from '../links.ts';
import { getPropertyOrField, getFileProperty } from '../properties.ts';
import { ExpressionError } from '../values/limits.ts';
import { coerceToDate, createDate, isType, createList, type FileValue, type LinkValue, type Value } from './values.ts';

export interface VaultEnvironment {
  snapshot: Snapshot;
  /** The lowercase names of properties whose type is text. Their values are never parsed as dates. */
  textProperties: ReadonlySet<string>;
  /** True if inline fields count as properties. In Obsidian's bases they do not. */
  includesInlineFields?: boolean;
}

type FileFieldGetter = (file: VaultFile, vault: VaultValues) => Value;

const FILE_FIELDS: Record<string, FileFieldGetter> = {
  name: ({ path, kind }) => (kind === 'note' ? getFileTitle(path) : getFileName(path)),
  basename: ({ path }) => getFileTitle(path),
  fullname: ({ path }) => getFileName(path),
  path: ({ path }) => path,
  folder: ({ path }) => getParentPath(path) || '/',
  ext: ({ path }) => getExtension(path).slice(1).toLowerCase(),
  size: ({ size }) => size,
  ctime: ({ created }) => createDate(created, true),
  mtime: ({ modified }) => createDate(modified, true),
  file: (file) => ({ type: 'file', file }),
  properties: (file, vault) => vault.getProperties(file),
  tags: ({ record }) => createTagList(deduplicateTags(record?.get(TAGS) ?? [])),
  links: (file, vault) => createList(vault.getAllLinks(file)),
  embeds: (file, vault) => createList(vault.getLinkValues(file, true)),
  backlinks: ({ path }, vault) => createList(vault.getLinkingFiles(path).map(createBacklink)),
};

export function getFileFieldGetter(name: string): FileFieldGetter {
  if (Object.hasOwn(FILE_FIELDS, name)) return FILE_FIELDS[name] as FileFieldGetter;
  throw new ExpressionError(`a file has no field ${quote(name)}; it has ${Object.keys(FILE_FIELDS).join(', ')}`);
}

function createObject(entries: [string, Value][]): Value {
  return { type: 'object', entries: new Map(entries) };
}

function createTagList(items: Value[]): Value {
  return { type: 'list', items, isTagList: true };
}

function createBacklink(path: VaultPath): LinkValue {
  return { type: 'link', text: path, display: getFileTitle(path), path };
}

function formatLinkTarget({ target, subpath }: LinkSummary): string {
  return subpath === undefined ? target : `${target}#${subpath}`;
}

export class VaultValues {
  readonly getLinkingFiles: (path: VaultPath) => VaultPath[];
  readonly #environment: VaultEnvironment;
  /** Cached because `this.file.links` is evaluated once per row. */
  readonly #linkCache = new Map<VaultFile, LinkValue[]>();

  constructor(environment: VaultEnvironment) {
    this.#environment = environment;
    this.getLinkingFiles = createBacklinkLookup(environment.snapshot);
  }

  getFile(path: VaultPath | undefined): FileValue | null {
    const file = path === undefined ? undefined : this.#environment.snapshot.getFile(path);
    return file ? { type: 'file', file } : null;
  }

  /** Parses `linkText` (a name, a path or `[[…]]`) and resolves it relative to `source`. */
  parseLink(linkText: string, source: VaultPath, display?: string): LinkValue {
    const link = linkText.startsWith('[[') ? parseEntireLink(linkText) : parseWikilink(linkText, 0);
    return link
      ? this.#toLinkValue(link, source, display ?? link.label)
      : { type: 'link', text: linkText, display, path: undefined };
  }

  /** Returns the links of `file` in Obsidian's order: links in properties, links in the body, then embeds. */
  getAllLinks(file: VaultFile): LinkValue[] {
    return getOrCreate(this.#linkCache, file, () => [
      ...this.getLinkValues(file, false),
      ...this.getLinkValues(file, true),
    ]);
  }

  getProperty(file: VaultFile, name: string): Value {
    const { path, record } = file;
    const { includesInlineFields, textProperties } = this.#environment;
    const rawValue = includesInlineFields && record ? getPropertyOrField(record, name) : getFileProperty(file, name);
    const value = this.fromYaml(rawValue, path, !textProperties.has(name.toLowerCase()));
    if (name.toLowerCase() !== 'tags' || value === null) return value;
    return createTagList(isType(value, 'list') ? value.items.filter((item) => item !== null) : [value]);
  }

  getProperties(file: VaultFile): Value {
    const names = Object.keys(file.record?.get(PROPERTIES) ?? {});
    return createObject(names.map((name) => [name, this.getProperty(file, name)]));
  }

  getLinkValues({ path, record }: VaultFile, isEmbed: boolean): LinkValue[] {
    const links = record?.get(REFERENCES).links.filter(({ embed }) => embed === isEmbed) ?? [];
    return links.map((link) => this.#toLinkValue(link, path, link.label || formatDefaultLabel(link)));
  }

  #toLinkValue(link: LinkSummary, source: VaultPath, display: string | undefined): LinkValue {
    return {
      type: 'link',
      text: formatLinkTarget(link),
      display,
      path: this.#environment.snapshot.resolve(link, source),
    };
  }

  fromYaml(rawValue: unknown, source: VaultPath, shouldParseDates: boolean): Value {
    if (Array.isArray(rawValue))
      return createList(rawValue.map((item) => this.fromYaml(item, source, shouldParseDates)));
    if (isMapping(rawValue))
      return createObject(
        Object.entries(rawValue).map(([key, item]) => [key, this.fromYaml(item, source, shouldParseDates)]),
      );
    if (typeof rawValue === 'number' || typeof rawValue === 'boolean') return rawValue;
    if (typeof rawValue !== 'string') return null;
    if (rawValue.startsWith('[[') && parseEntireLink(rawValue)) return this.parseLink(rawValue, source);
    return (shouldParseDates ? coerceToDate(rawValue) : undefined) ?? rawValue;
  }
}
