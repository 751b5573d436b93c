// A fast parser for flat frontmatter (scalars and lists of scalars), which is about thirty times faster than the YAML
// library. Other input falls back to the library. A property test checks that both return the same result.
import type { Quoting } from '../link.ts';
import type { ParsedYaml, Properties, YamlString } from './document.ts';

const UNSUPPORTED = Symbol('unsupported');
const KEY_LINE = /^([A-Za-z][\w-]{0,99}(?: [\w-]{1,99}){0,5}):(?: +|$)/;
const ITEM_LINE = /^( *)-(?: +|$)/;
const QUOTED = /^(?:"[^"\\]*"|'[^']*')$/;
const NOT_PLAIN = /^[-?:,[\]{}#&*!|>'"%@`]|: | #|:$/;
const KEYWORD = /^(?:~|null|true|false)$/i;
const NUMBER_LIKE = /^[+.]|^0[xo]|^\d+(?:\.\d*)?(?:e[-+]?\d+)?$/i;
const UNUSUAL_CHARACTER = /[\0-\t\v-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/;

function parseScalar(rawValue: string, start: number, key: string, strings: YamlString[]): unknown {
  if (rawValue === '') return null;
  if (rawValue === 'true' || rawValue === 'false') return rawValue === 'true';
  if (/^\d{1,15}$/.test(rawValue)) return Number(rawValue);
  let value: string = rawValue;
  let quoting: Quoting = 'plain';
  if (QUOTED.test(rawValue)) {
    value = rawValue.slice(1, -1);
    quoting = rawValue[0] === '"' ? 'double' : 'single';
  } else if (NOT_PLAIN.test(rawValue) || KEYWORD.test(rawValue) || NUMBER_LIKE.test(rawValue)) return UNSUPPORTED;
  const valueStart = quoting === 'plain' ? start : start + 1;
  strings.push({ value, quoting, start: valueStart, end: valueStart + value.length, key });
  return value;
}

function parseFlowList(rawValue: string, start: number, key: string, strings: YamlString[]): unknown {
  const inner = rawValue.slice(1, -1);
  if (inner.trim() === '') return [];
  const items: unknown[] = [];
  let offset = start + 1;
  for (const paddedItem of inner.split(',')) {
    const item = paddedItem.trim();
    if (item === '' || (!QUOTED.test(item) && /[[\]{}:]/.test(item))) return UNSUPPORTED;
    items.push(parseScalar(item, offset + paddedItem.indexOf(item), key, strings));
    offset += paddedItem.length + 1;
  }
  return items.includes(UNSUPPORTED) ? UNSUPPORTED : items;
}

/** Returns the same result as `parseYaml`, or undefined if `source` is outside the supported subset. */
export function parseFlatYaml(source: string): ParsedYaml | undefined {
  if (UNUSUAL_CHARACTER.test(source)) return undefined;
  const properties: Properties = {};
  const strings: YamlString[] = [];
  let key = '';
  let list: { items: unknown[]; indent: string | undefined } | undefined;
  let nextLineOffset = 0;
  for (const rawLine of source.split('\n')) {
    const start = nextLineOffset;
    const line = rawLine.trimEnd();
    nextLineOffset += rawLine.length + 1;
    if (line === '') continue;
    const item = ITEM_LINE.exec(line);
    if (item) {
      if (list === undefined || (list.indent ??= item[1]) !== item[1]) return undefined;
      const value = parseScalar(line.slice(item[0].length), start + item[0].length, key, strings);
      if (value === UNSUPPORTED) return undefined;
      list.items.push(value);
      properties[key] = list.items;
      continue;
    }
    const [prefix, name] = KEY_LINE.exec(line) ?? [];
    if (prefix === undefined || name === undefined || name in properties || KEYWORD.test(name)) return undefined;
    key = name;
    const rawValue = line.slice(prefix.length);
    const parseValue = rawValue.startsWith('[') && rawValue.endsWith(']') ? parseFlowList : parseScalar;
    properties[key] = parseValue(rawValue, start + prefix.length, key, strings);
    if (properties[key] === UNSUPPORTED) return undefined;
    list = rawValue === '' ? { items: [], indent: undefined } : undefined;
  }
  return { properties, strings };
}
