// Equality of property values, and their coercion to a property type.
import { foldName } from '../core/paths.ts';
import { parseEntireLink } from '../formats/markdown/inline.ts';
import { withoutHash } from '../formats/tags.ts';

const LIST_TYPES = ['multitext', 'tags', 'aliases'];
const LIST_PROPERTY_NAMES = ['tags', 'aliases', 'cssclasses'];

/** Returns a key that is equal for values that Obsidian treats as equal: tags in any case, and links with any label. */
export function getValueKey(property: string, value: unknown): string {
  if (typeof value !== 'string') return JSON.stringify(value ?? null);
  if (property.toLowerCase() === 'tags') return foldName(withoutHash(value));
  const link = parseEntireLink(value);
  return link ? foldName(`[[${link.target.replace(/\.md$/i, '')}#${link.subpath ?? ''}`) : value.normalize();
}

export function isListProperty(property: string): boolean {
  return LIST_PROPERTY_NAMES.includes(property.toLowerCase());
}

export function toValueList(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null || value === '' ? [] : [value];
}

/** Returns `existing`, followed by the non-null values of `added` that it does not contain yet. */
export function unionValues(property: string, existing: readonly unknown[], added: readonly unknown[]): unknown[] {
  const values = [...existing];
  const keys = new Set(existing.map((value) => getValueKey(property, value)));
  for (const value of added) {
    const key = getValueKey(property, value);
    if (value !== null && !keys.has(key)) values.push(value);
    keys.add(key);
  }
  return values;
}

/**
 * Returns `value` as Obsidian would store it in a property of `type`. Returns it unchanged if it cannot be converted.
 */
export function coerceToType(value: unknown, type: string | undefined): unknown {
  if (value === null || typeof value === 'object') return value;
  if (type !== undefined && LIST_TYPES.includes(type)) return toValueList(value);
  const text = typeof value === 'string' ? value.trim() : JSON.stringify(value);
  if (type === 'text') return typeof value === 'string' ? value : text;
  if (text === '' && (type === 'number' || type === 'checkbox')) return null;
  // A number with more than 15 digits could lose precision in the conversion.
  if (type === 'number' && /^[-+]?\d+(?:\.\d+)?$/.test(text) && text.length <= 15) return Number(text);
  if (type === 'checkbox' && /^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return value;
}

export function matchesType(value: unknown, type: string | undefined): boolean {
  if (value === null || (type !== 'number' && type !== 'checkbox')) return true;
  return typeof value === (type === 'number' ? 'number' : 'boolean');
}
