// The keys by which the index finds and counts files without decoding their records.
import { parseIsoDate } from '../../core/dates.ts';
import type { FileRecord } from './file-record.ts';
import { DIAGNOSTICS, PROPERTIES, TAGS } from './metadata.ts';
import { getNameKeys } from './query-names.ts';
import { getLinkKey, REFERENCES } from './references.ts';

/** Returns the type of a property's `value` in the words of Obsidian's `types.json`, or `null`. */
function getPropertyType(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'number') return 'number';
  if (typeof value === 'boolean') return 'checkbox';
  if (typeof value !== 'string') return Array.isArray(value) ? 'multitext' : 'object';
  const date = parseIsoDate(value);
  if (date === undefined) return 'text';
  return date.hasTime ? 'datetime' : 'date';
}

/** Splits a key of the field `properties`. */
export function parsePropertyKey(key: string): { type: string; name: string } {
  const separator = key.indexOf(' ');
  return { type: key.slice(0, separator), name: key.slice(separator + 1) };
}

/** By field, the keys of a record. A key that is repeated counts that many times. */
export const KEY_EXTRACTORS = {
  references(record: FileRecord): string[] {
    const { links, mentions } = record.get(REFERENCES);
    return [...links, ...mentions].map(({ target }) => getLinkKey(target));
  },
  /** As they are spelled. */
  tags: (record: FileRecord): readonly string[] => record.get(TAGS),
  properties: (record: FileRecord): string[] =>
    Object.entries(record.get(PROPERTIES)).map(([name, value]) => `${getPropertyType(value)} ${name}`),
  /** The words of queries, and the keys of inline fields. */
  names: getNameKeys,
  /** The names of the `Diagnostics` that are set. */
  diagnostics: (record: FileRecord): string[] =>
    Object.entries(record.get(DIAGNOSTICS)).flatMap(([name, value]) => (value ? name : [])),
};

export type KeyField = keyof typeof KEY_EXTRACTORS;
