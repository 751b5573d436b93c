import { isDeepStrictEqual } from 'node:util';
import { quote } from '../core/errors.ts';
import { formatSuggestion, findSimilar } from '../core/suggestions.ts';
import { foldName } from '../core/paths.ts';
import { parseEntireLink } from '../formats/markdown/inline.ts';
import { parseFieldValue } from '../formats/plugins/field-values.ts';
import { getOwnProperty, type Properties } from '../formats/yaml/document.ts';
import { findPropertyKey } from '../formats/yaml/frontmatter.ts';
import type { FileRecord } from '../index/records/file-record.ts';
import { INLINE_FIELDS, PROPERTIES } from '../index/records/metadata.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { NoteFile, VaultFile } from '../index/vault-file.ts';
import { hasTag } from './tags.ts';

export interface NoteFilter {
  folder: string;
  tags?: readonly string[];
  frontmatter?: Properties;
  modifiedAfter?: number;
  modifiedBefore?: number;
}

const MAX_UNKNOWN_NAME_COUNT = 5;

/** Returns the property `name`, ignoring case as Obsidian does, or undefined if it is missing. */
export function getPropertyValue(properties: Properties, name: string): unknown {
  if (Object.hasOwn(properties, name)) return properties[name];
  const key = findPropertyKey(properties, name.toLowerCase());
  return key === undefined ? undefined : getOwnProperty(properties, key);
}

/** Returns the property `name` of `file`, or undefined if `file` is not a note. */
export function getFileProperty(file: VaultFile | undefined, name: string): unknown {
  return file?.record && getPropertyValue(file.record.get(PROPERTIES), name);
}

/** Returns the property `name`, or otherwise the inline field. A repeated inline field yields a list. */
export function getPropertyOrField(record: FileRecord, name: string): unknown {
  const property = getPropertyValue(record.get(PROPERTIES), name);
  if (property !== undefined) return property;
  const fields = record.get(INLINE_FIELDS);
  if (fields.length === 0) return undefined;
  const lowerCaseName = name.toLowerCase();
  const values = fields
    .filter(
      (field) => !field.inCode && (field.canonicalKey === lowerCaseName || field.key.toLowerCase() === lowerCaseName),
    )
    .map(({ value }) => parseFieldValue(value, (text) => text));
  return values.length > 1 ? values.flat() : values[0];
}

/** Maps the lower-case name of every property and inline field to its original form. */
function collectFieldNames(snapshot: Snapshot): Map<string, string> {
  const names = new Map<string, string>();
  for (const { record } of snapshot.notes()) {
    for (const name of Object.keys(record.get(PROPERTIES))) names.set(name.toLowerCase(), name);
    for (const { key, canonicalKey, inCode } of record.get(INLINE_FIELDS))
      if (!inCode) names.set(canonicalKey, canonicalKey).set(key.toLowerCase(), key);
  }
  return names;
}

export function isKnownField(snapshot: Snapshot, name: string): boolean {
  if (snapshot.notes().some(({ record }) => Object.hasOwn(record.get(PROPERTIES), name))) return true;
  return name !== '' && snapshot.derive(collectFieldNames).has(name.toLowerCase());
}

/** Warns about `names` that no note has, since a misspelled name would otherwise look like an empty result. */
export function buildUnknownFieldWarnings(snapshot: Snapshot, names: readonly string[]): string[] {
  const unknownNames: string[] = [];
  for (const name of new Set(names))
    if (unknownNames.length < MAX_UNKNOWN_NAME_COUNT && !isKnownField(snapshot, name)) unknownNames.push(name);
  return unknownNames.map((name) => {
    const similar = findSimilar(name, snapshot.derive(collectFieldNames).values(), (text) => text);
    return `No note has a property or inline field ${quote(name)}. ${formatSuggestion(similar)}`.trimEnd();
  });
}

function isSameValue(actual: unknown, expected: unknown): boolean {
  if (typeof actual === 'object' || typeof expected === 'object') return isDeepStrictEqual(actual, expected);
  // Clients send 5 and "5" interchangeably.
  if (typeof actual !== 'string' || typeof expected !== 'string')
    return JSON.stringify(actual) === expected || JSON.stringify(expected) === actual || actual === expected;
  if (actual.normalize() === expected.normalize()) return true;
  const link = parseEntireLink(actual);
  const expectedLink = parseEntireLink(expected);
  return link !== undefined && expectedLink !== undefined && foldName(link.target) === foldName(expectedLink.target);
}

function matchesExpected(actual: unknown, expected: unknown): boolean {
  if (Array.isArray(expected) && expected.length > 0) return expected.every((item) => matchesExpected(actual, item));
  if (isSameValue(actual ?? null, expected)) return true;
  return Array.isArray(actual) && actual.some((item) => isSameValue(item, expected));
}

export function filterNotes(snapshot: Snapshot, filter: NoteFilter): NoteFile[] {
  const {
    folder: directory,
    tags = [],
    frontmatter = {},
    modifiedAfter = -Infinity,
    modifiedBefore = Infinity,
  } = filter;
  const conditions = Object.entries(frontmatter);
  const matchesFilter = (file: NoteFile): boolean =>
    file.modified >= modifiedAfter &&
    file.modified < modifiedBefore &&
    tags.every((tag) => hasTag(file, tag)) &&
    conditions.every(([name, expected]) =>
      matchesExpected(getPropertyValue(file.record.get(PROPERTIES), name), expected),
    );
  return snapshot.notes(directory).filter(matchesFilter);
}
