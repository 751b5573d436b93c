// Finds the notes that declare a key, as a property or as an inline field, from their records.
import { compareText } from '../../core/paths.ts';
import type { KeyLocation } from '../../formats/name-reference.ts';
import { parseListItemFields, toCanonicalKey } from '../../formats/plugins/inline-fields.ts';
import type { FileRecord } from '../../index/records/file-record.ts';
import { INLINE_FIELDS, PROPERTIES } from '../../index/records/metadata.ts';
import { getFieldIndexKey, QUERY_NAMES } from '../../index/records/query-names.ts';
import { parsePropertyKey } from '../../index/records/record-keys.ts';
import { TASKS } from '../../index/records/tasks.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isNoteFile, type NoteFile } from '../../index/vault-file.ts';

export interface DeclaredKey {
  key: string;
  location: KeyLocation;
}

/** True if Dataview can read both keys under one name. */
export function isSameCanonicalKey(first: string, second: string): boolean {
  const canonicalKey = toCanonicalKey(first.normalize());
  return canonicalKey === '' ? first === second : canonicalKey === toCanonicalKey(second.normalize());
}

export function listDeclaredKeys(record: FileRecord): DeclaredKey[] {
  return [
    ...Object.keys(record.get(PROPERTIES)).map((key): DeclaredKey => ({ key, location: 'frontmatter' })),
    ...(record.get(QUERY_NAMES).fieldKeys ?? []).map(([key, location]) => ({ key, location })),
  ];
}

/** Returns the notes that declare any spelling of `name`, in path order. */
export function findNotesWithKey(snapshot: Snapshot, name: string): NoteFile[] {
  const isMatchByKey = new Map<string, boolean>();
  const files = new Set(snapshot.findByKeys('names', [getFieldIndexKey(name)]));
  snapshot.forEachKey('properties', (key, file) => {
    if (!isMatchByKey.has(key)) isMatchByKey.set(key, isSameCanonicalKey(parsePropertyKey(key).name, name));
    if (isMatchByKey.get(key)) files.add(file);
  });
  return [...files].filter(isNoteFile).sort((first, second) => compareText(first.path, second.path));
}

/** Returns the values that `record` has for `name`, with lists flattened. Those of inline fields are source text. */
export function getKeyValues(record: FileRecord, name: string): { properties: unknown[]; fields: string[] } {
  const taskFields = record.get(TASKS).flatMap(({ text }) => parseListItemFields(text, true));
  return {
    properties: Object.entries(record.get(PROPERTIES))
      .flatMap(([key, value]) => (isSameCanonicalKey(key, name) ? [value] : []))
      .flat(),
    fields: [...record.get(INLINE_FIELDS), ...taskFields]
      .filter(({ key }) => isSameCanonicalKey(key, name))
      .map(({ value }) => value),
  };
}
