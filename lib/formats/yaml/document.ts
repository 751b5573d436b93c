// Parses YAML 1.2 as Obsidian does, and records the range of each string.
import type { Document, Scalar } from 'yaml';
import { isMapping } from '../../core/json.ts';
import { loadYaml } from '../../core/lazy-imports.ts';
import { findLineEnd } from '../lines.ts';
import type { Quoting } from '../link.ts';
import type { QuotedString } from '../quoted-string.ts';

export type Properties = Record<string, unknown>;

/** A string value, and the top-level key that it is under. */
export interface YamlString extends QuotedString {
  key: string;
}

export interface ParsedYaml {
  properties: Properties;
  strings: YamlString[];
}

/** The reason that a text yields no properties. The message never quotes the text. */
export class YamlError extends Error {
  readonly kind: 'invalid' | 'no-mapping' | 'too-large';

  constructor(kind: YamlError['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

const MAX_VALUE_DEPTH = 450;
const QUOTINGS: Record<string, Quoting> = { QUOTE_DOUBLE: 'double', QUOTE_SINGLE: 'single', PLAIN: 'plain' };

/** Returns the value of `key`, ignoring the prototype chain. */
export function getOwnProperty(properties: Properties, key: string): unknown {
  return Object.hasOwn(properties, key) ? properties[key] : undefined;
}

export function parseYamlDocument(source: string): Document.Parsed {
  // The library's duplicate key check is quadratic; `collectStrings` has a linear one.
  const options = { uniqueKeys: false, logLevel: 'error', resolveKnownTags: false, prettyErrors: false } as const;
  const document = loadYaml().parseDocument(source, options);
  const [error] = document.errors;
  if (error) throw new YamlError('invalid', `is not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`);
  return document;
}

export function toQuotedString(source: string, scalar: Scalar, value: string): QuotedString {
  const [start = 0, end = 0] = scalar.range ?? [];
  const quoting = QUOTINGS[scalar.type ?? ''] ?? 'block';
  if (quoting === 'block') return { value, quoting, start: findLineEnd(source, start) + 1, end };
  return quoting === 'plain' ? { value, quoting, start, end } : { value, quoting, start: start + 1, end: end - 1 };
}

function collectStrings(source: string, node: unknown, topKey: string | undefined, strings: YamlString[]): void {
  const { isMap, isScalar, isSeq } = loadYaml();
  if (isScalar(node) && typeof node.value === 'string') {
    strings.push({ ...toQuotedString(source, node, node.value), key: topKey ?? '' });
  } else if (isSeq(node)) {
    for (const item of node.items) collectStrings(source, item, topKey, strings);
  } else if (isMap(node)) {
    const seenKeys = new Set<unknown>();
    for (const { key, value } of node.items) {
      const name = isScalar(key) ? String(key.value) : undefined;
      if (name !== undefined && seenKeys.has(name)) throw new YamlError('invalid', 'has a duplicate key');
      seenKeys.add(name);
      collectStrings(source, value, topKey ?? name ?? '', strings);
    }
  }
}

/** Throws if `value` is nested too deeply. Aliases can form a cycle, which cannot be serialized as JSON. */
function checkDepth(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_VALUE_DEPTH) throw new YamlError('invalid', 'refers to itself or nests too deeply');
  for (const child of Object.values(value)) checkDepth(child, depth + 1);
}

/** Parses YAML whose root is a mapping. Throws `YamlError` for any other input. */
export function parseYaml(source: string): ParsedYaml {
  try {
    const document = parseYamlDocument(source);
    const strings: YamlString[] = [];
    collectStrings(source, document.contents, undefined, strings);
    const properties: unknown = document.toJS() ?? {};
    if (!isMapping(properties)) throw new YamlError('no-mapping', 'is not a mapping of keys to values');
    checkDepth(properties, 0);
    return { properties, strings };
  } catch (error) {
    if (error instanceof YamlError) throw error;
    throw new YamlError('invalid', 'has aliases or nesting that cannot be resolved');
  }
}
