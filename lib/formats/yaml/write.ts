import { isMapping } from '../../core/json.ts';
import { loadYaml } from '../../core/lazy-imports.ts';
import type { Quoting } from '../link.ts';
import { escapeForQuoting } from '../quoted-string.ts';

const WORDS_OR_DATE = /^(?:[A-Za-z][\w /-]*(?<! )|\d{4}-\d\d-\d\d)$/;

/** A JSON string is valid YAML once the characters that YAML forbids are escaped. */
function formatDoubleQuoted(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function canBePlain(text: string, inFlow: boolean): boolean {
  // YAML 1.1 parsers read these words as booleans, and `---` and `...` are document markers.
  if (/^(?:yes|no|on|off|---.*|\.\.\..*)$/i.test(text) || /[\p{Cc}\p{Cs}\u2028\u2029\ufeff]/u.test(text)) return false;
  if (inFlow && /[,[\]{}]/.test(text)) return false;
  // Fast path: plain words and dates do not need the library.
  if (WORDS_OR_DATE.test(text)) return !/^(?:null|true|false)$/i.test(text);
  return loadYaml().stringify(text, { lineWidth: 0 }) === `${text}\n`;
}

/**
 * Serializes a JSON `value` on one line. Strings use `quoting` where possible. `inFlow` is true inside `[]` or `{}`.
 */
export function formatInlineYaml(value: unknown, inFlow: boolean, quoting: Quoting = 'plain'): string {
  if (Array.isArray(value)) return `[${value.map((item) => formatInlineYaml(item, true, quoting)).join(', ')}]`;
  if (isMapping(value)) {
    const pairs = Object.entries(value).map(
      ([key, item]) => `${formatInlineYaml(key, true)}: ${formatInlineYaml(item, true)}`,
    );
    return `{${pairs.join(', ')}}`;
  }
  if (typeof value === 'number' && !Number.isFinite(value))
    return Number.isNaN(value) ? '.nan' : `${value < 0 ? '-' : ''}.inf`;
  if (typeof value !== 'string') return JSON.stringify(value ?? null);
  if (quoting === 'single' && formatDoubleQuoted(value) === `"${value.replace(/["\\]/g, '\\$&')}"`)
    return `'${escapeForQuoting(['single'], value)}'`;
  return quoting !== 'double' && canBePlain(value, inFlow) ? value : formatDoubleQuoted(value);
}

/** Serializes the text after a key's colon in Obsidian's block style, without a final line break. */
export function formatBlockYaml(value: unknown, indent: string): string {
  if (value === null) return '';
  const childIndent = `${indent}  `;
  if (Array.isArray(value) && value.length > 0)
    return value.map((item) => `\n${childIndent}- ${formatInlineYaml(item, false)}`).join('');
  if (!isMapping(value) || Object.keys(value).length === 0) return ` ${formatInlineYaml(value, false)}`;
  return Object.entries(value)
    .map(([key, item]) => `\n${formatYamlEntry(key, item, childIndent)}`)
    .join('');
}

export function formatYamlEntry(key: string, value: unknown, indent: string): string {
  return `${indent}${formatInlineYaml(key, false)}:${formatBlockYaml(value, indent)}`;
}
