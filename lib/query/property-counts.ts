// Counts the properties that a vault uses, and their values.
import { appendToGroup } from '../core/collections.ts';
import { compareText, isWithin } from '../core/paths.ts';
import { PROPERTIES } from '../index/records/metadata.ts';
import { parsePropertyKey } from '../index/records/record-keys.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isSearchableNote, type NoteFile } from '../index/vault-file.ts';
import { isTemplate } from './warnings.ts';

export interface PropertyCount {
  property: string;
  type: string;
  notes: number;
}

/** One spelling of a property with one type of value. */
interface PropertyVariant {
  name: string;
  type: string;
  notes: NoteFile[];
  /** The first of `notes` in path order. */
  firstNote: NoteFile;
}

/** Counts the occurrences of each key. */
class FrequencyMap<Key> extends Map<Key, number> {
  add(key: Key, count: number = 1): void {
    this.set(key, (this.get(key) ?? 0) + count);
  }

  /** Of equally frequent keys, the one that was added first. */
  get mostFrequent(): Key | undefined {
    return [...this].sort((first, second) => second[1] - first[1])[0]?.[0];
  }
}

/** Returns the variants of each property under `directory`, by lower-case name, from the postings. */
function groupVariantsByName(snapshot: Snapshot, directory: string): Map<string, PropertyVariant[]> {
  const notesByKey = new Map<string, NoteFile[]>();
  snapshot.forEachKey('properties', (key, file) => {
    if (!isSearchableNote(file) || !isWithin(file.path, directory)) return;
    // YAML reads a template's `{{date}}` as a mapping, which says nothing about the property's type.
    const isPlaceholder = key.startsWith('object ') && isTemplate(snapshot, file.path);
    appendToGroup(notesByKey, isPlaceholder ? key.replace('object', 'null') : key, file);
  });
  const variantsByName = new Map<string, PropertyVariant[]>();
  for (const [key, notes] of notesByKey) {
    const { name, type } = parsePropertyKey(key);
    const firstNote = notes.reduce((first, note) => (compareText(note.path, first.path) < 0 ? note : first));
    appendToGroup(variantsByName, name.toLowerCase(), { name, type, notes, firstNote });
  }
  return variantsByName;
}

/** Decodes a record only if two spellings of a property first occur in the same note. */
function compareFirstOccurrences(first: PropertyVariant, second: PropertyVariant): number {
  const pathOrder = compareText(first.firstNote.path, second.firstNote.path);
  if (pathOrder !== 0) return pathOrder;
  const names = Object.keys(first.firstNote.record.get(PROPERTIES));
  return names.indexOf(first.name) - names.indexOf(second.name);
}

/** Picks the most frequent spelling and type. A tie goes to the one that occurs first in the vault. */
function toPropertyCount(lowerCaseName: string, variants: readonly PropertyVariant[]): PropertyCount {
  const spellings = new FrequencyMap<string>();
  const types = new FrequencyMap<string>();
  for (const { name, type, notes } of variants.toSorted(compareFirstOccurrences)) {
    spellings.add(name, notes.length);
    if (type !== 'null') types.add(type, notes.length);
  }
  const property = spellings.mostFrequent ?? lowerCaseName;
  const hasOwnType = lowerCaseName === 'tags' || lowerCaseName === 'aliases';
  // A note can be in several variants only under different spellings.
  const noteCount =
    spellings.size === 1 ? (spellings.get(property) ?? 0) : new Set(variants.flatMap(({ notes }) => notes)).size;
  return { property, type: hasOwnType ? lowerCaseName : (types.mostFrequent ?? 'text'), notes: noteCount };
}

function collectPropertyCounts(snapshot: Snapshot, directory: string = ''): PropertyCount[] {
  return Array.from(groupVariantsByName(snapshot, directory), ([name, variants]) =>
    toPropertyCount(name, variants),
  ).sort((first, second) => second.notes - first.notes || compareText(first.property, second.property));
}

/** Returns the properties, most used first, merging names that differ in case. `types` overrides the inferred types. */
export function countProperties(
  snapshot: Snapshot,
  directory: string,
  types: ReadonlyMap<string, string>,
): PropertyCount[] {
  const counts = directory === '' ? snapshot.derive(collectPropertyCounts) : collectPropertyCounts(snapshot, directory);
  return counts.map((row) => ({ ...row, type: types.get(row.property.toLowerCase()) ?? row.type }));
}

/** Returns the values of `property`, most used first. List items count separately, and an empty list counts as null. */
export function countValues(
  snapshot: Snapshot,
  directory: string,
  property: string,
): { value: unknown; notes: number }[] {
  const valueCounts = new FrequencyMap<string>();
  const variants = groupVariantsByName(snapshot, directory).get(property.toLowerCase()) ?? [];
  for (const { record } of new Set(variants.flatMap(({ notes }) => notes))) {
    const values = Object.entries(record.get(PROPERTIES))
      .filter(([name]) => name.toLowerCase() === property.toLowerCase())
      .flatMap(([, value]): unknown[] => (Array.isArray(value) ? (value.length > 0 ? value : [null]) : [value]));
    for (const value of new Set(values.map((item) => JSON.stringify(item)))) valueCounts.add(value);
  }
  return [...valueCounts]
    .sort((first, second) => second[1] - first[1] || compareText(first[0], second[0]))
    .map(([value, notes]) => ({ value: JSON.parse(value) as unknown, notes }));
}
