// Combines the properties of a new note's sources: its template, its content and the call's arguments.
import { getOwnProperty, type Properties } from '../formats/yaml/document.ts';
import { getListProperty } from '../formats/yaml/frontmatter.ts';
import { isListProperty, toValueList, unionValues } from './property-values.ts';

function getItems(key: string, value: unknown): unknown[] {
  // A template's list often has a blank item as a placeholder.
  const items = isListProperty(key) ? getListProperty({ [key]: value ?? null }, key.toLowerCase()) : toValueList(value);
  return items.filter((item) => item !== null && item !== '');
}

function uniteValues(key: string, existing: unknown, added: unknown): unknown {
  const existingItems = getItems(key, existing);
  if (existingItems.length === 0) return added;
  if (!Array.isArray(existing) && !Array.isArray(added) && !isListProperty(key)) return added;
  const items = unionValues(key, existingItems, getItems(key, added));
  return items.length > existingItems.length ? items : existing;
}

/**
 * Returns the values to set on a note with the properties `existing`, in order to add `added`. Lists are united, and
 * any other value of `added` replaces the existing one. A key takes the letter case that it has in `existing`.
 */
export function uniteProperties(existing: Properties, added: Properties): Properties {
  const keysByLowerCase = new Map(Object.keys(existing).map((key) => [key.toLowerCase(), key]));
  const entries = Object.entries(added).map(([name, value]): [string, unknown] => {
    const existingKey = Object.hasOwn(existing, name) ? name : keysByLowerCase.get(name.toLowerCase());
    const key = existingKey === undefined || Object.hasOwn(added, existingKey) ? name : existingKey;
    return [key, uniteValues(key, getOwnProperty(existing, key), value)];
  });
  return Object.fromEntries(entries);
}
