// Converts Dataview values to text inside a query, and to JSON cells for its result.
import { getFileName } from '../../core/paths.ts';
import type { TextStyle } from '../../obsidian-config/dataview.ts';
import { joinWithSizeLimit, checkValueSize } from '../values/limits.ts';
import { formatDataviewDuration, hasTime } from './time.ts';
import { isType, type DataviewLink, type Value } from './values.ts';

function formatWikilink({ parts: { subpath, embed } }: DataviewLink, path: string, label: string | undefined): string {
  return `${embed ? '!' : ''}[[${path}${subpath === undefined ? '' : `#${subpath}`}${label ? `|${label}` : ''}]]`;
}

function getDefaultLabel({ parts: { path, subpath } }: DataviewLink): string {
  const title = getFileName(path).replace(/\.md$/, '');
  return subpath === undefined ? title : `${title} > ${subpath.replace(/^\^/, '')}`;
}

/** Formats `value` as `string()` and string concatenation do. */
export function formatDataviewValue(value: Value, style: TextStyle, isNested: boolean = false): string {
  if (value === null) return style.nullText;
  if (isType(value, 'link'))
    return formatWikilink(value, value.parts.path, value.parts.display || getDefaultLabel(value));
  if (isType(value, 'duration')) return formatDataviewDuration(value, style.locale);
  if (isType(value, 'date'))
    return value.toFormat(hasTime(value) ? style.dateTimeFormat : style.dateFormat, { locale: style.locale });
  if (isType(value, 'array')) {
    const items = joinWithSizeLimit(value, ', ', (item) => formatDataviewValue(item, style, true));
    return isNested ? `[${items}]` : items;
  }
  if (isType(value, 'object'))
    return `{ ${joinWithSizeLimit(value.getEntries(), ', ', ([name, item]) => `${name}: ${formatDataviewValue(item, style, true)}`)} }`;
  return isType(value, 'function') ? '<function>' : String(value);
}

/** Formats `value` as `display()` does: without link and emphasis markup. */
export function formatDisplayText(value: Value, style: TextStyle): string {
  if (value === null) return '';
  if (isType(value, 'array')) return joinWithSizeLimit(value, ', ', (item) => formatDisplayText(item, style));
  if (isType(value, 'link')) return value.parts.display || getDefaultLabel(value.with({ subpath: undefined }));
  if (!isType(value, 'string')) return formatDataviewValue(value, style);
  return value
    .replace(/!?\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, '$1')
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/^(?:#{1,6}|>) +/gm, '')
    .replace(/(\*{1,3}|~~|==|`|\b_{1,3})(?=\S)(.*?\S)\1/g, '$2');
}

/**
 * Converts `value` to JSON data. Lists can share items, so the output can be far larger than the value in memory;
 * `sizeCounter` enforces the size limit.
 */
export function toJsonCell(value: Value, sizeCounter: { size: number } = { size: 0 }): unknown {
  sizeCounter.size += isType(value, 'string') ? value.length + 1 : 1;
  checkValueSize(sizeCounter.size);
  if (isType(value, 'array')) return value.map((item) => toJsonCell(item, sizeCounter));
  if (isType(value, 'object'))
    return Object.fromEntries(value.getEntries().map(([name, item]) => [name, toJsonCell(item, sizeCounter)]));
  if (isType(value, 'link'))
    return toJsonCell(formatWikilink(value, value.parts.target, value.parts.display), sizeCounter);
  if (isType(value, 'duration')) return formatDataviewDuration(value, 'en') || '0 seconds';
  if (isType(value, 'date')) {
    const localDate = value.toLocal();
    return localDate.toFormat(hasTime(localDate) ? "yyyy-MM-dd'T'HH:mm:ss" : 'yyyy-MM-dd', { locale: 'en' });
  }
  // JSON would serialize Infinity and NaN, the results of a division by zero, as null.
  if (isType(value, 'number') && !Number.isFinite(value)) return String(value);
  return isType(value, 'function') ? '<function>' : value;
}
