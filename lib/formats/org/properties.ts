// Property drawers, and the values that Org-roam reads from them.
import { appendToGroup } from '../../core/collections.ts';

const PROPERTY = /^[ \t]*:(\S+?):(?:[ \t]+(.*))?$/;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t' };
/** The link types that Org knows with its default modules. */
const LINK_TYPES =
  /^(?:https?|ftp|doi|mailto|news|file|id|roam|info|help|elisp|shell|eww|w3m|irc|gnus|bbdb|bibtex|docview|mhe|rmail):\S/;

export interface Drawer {
  /** By upper-case name. */
  properties: Map<string, string>;
  /** The index of the line after `:END:`. */
  end: number;
}

/**
 * Parses the property drawer that starts at line index `start`. Returns undefined if there is none or it is malformed.
 */
export function parseDrawer(lines: readonly string[], start: number): Drawer | undefined {
  if (lines[start]?.trim().toUpperCase() !== ':PROPERTIES:') return undefined;
  const properties = new Map<string, string>();
  const additions = new Map<string, string[]>();
  for (let index = start + 1; ; index++) {
    const [, rawName, value = ''] = PROPERTY.exec(lines[index]?.trimEnd() ?? '') ?? [];
    if (rawName === undefined) return undefined;
    const name = rawName.toUpperCase();
    if (name === 'END' && value === '') {
      for (const [key, values] of additions)
        properties.set(key, [properties.get(key) ?? '', ...values].join(' ').trim());
      return { properties, end: index + 1 };
    }
    if (name.endsWith('+')) appendToGroup(additions, name.slice(0, -1), value);
    else if (!properties.has(name)) properties.set(name, value);
  }
}

/** Splits at spaces, except within Lisp strings. An unclosed string runs to the end. */
export function splitOrgValues(value: string | undefined): string[] {
  if (value === undefined || value === 'nil') return [];
  return [...value.matchAll(/"((?:[^"\\]|\\.){0,5000})"?|[^\s"]+/g)].map(
    ([word, quoted]) => quoted?.replace(/\\(.)/g, (_escape, letter: string) => ESCAPES[letter] ?? letter) ?? word,
  );
}

export function joinOrgValues(values: readonly string[]): string {
  return values
    .map((value) => (/[\s"\\]|^nil$/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value))
    .join(' ');
}

/** Parses `ROAM_REFS` into links (`type:path`) and citations (`@key`). Other entries are ignored. */
export function parseRoamRefs(value: string | undefined): string[] {
  const joined = value?.replace(/\[cite:[^\]]{0,2000}\]|\[\[[^\]]{1,2000}\]\[[^\]]{0,2000}\]\]/g, (ref) =>
    ref.replaceAll(' ', ''),
  );
  return splitOrgValues(joined).flatMap((ref) => {
    if (ref.startsWith('[cite:')) return ref.match(/@[^\s;\]]+/g) ?? [];
    const link = /^\[\[([^\]]+)\]/.exec(ref)?.[1] ?? ref;
    return /^@\S/.test(link) || LINK_TYPES.test(link) ? [link] : [];
  });
}
