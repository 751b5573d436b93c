// Finds `id:` links in Org text, skipping code, math and other links.
import type { Range } from '../splice.ts';

const OPENER =
  /\[\[|<id:|(?<![\p{L}\p{N}])(?:id:|(?:https?|ftp|file|mailto|doi|roam):|src_[^\s[{]{1,50}(?:\[[^\]\n]{0,200}\])?\{)|(?<=^|[-\s('"{*/_+])[=~](?=\S)|\$\$?|\\[([]|\{\{\{[a-z]|@@[\w-]{1,50}:/gu;
const BRACKET_PATH = /((?:[^[\]\\]|\\[^]){1,2000})\]([[\]])/y;
const PLAIN_PATH = /(?:[^[\]\s()<>]|\([^[\]\s()<>]*\)){1,2000}/y;
const CLOSERS: Record<string, RegExp> = {
  '=': /(?<=\S)=(?=[-\s.,:!?;'")}[*/_+]|$)/g,
  '~': /(?<=\S)~(?=[-\s.,:!?;'")}[*/_+]|$)/g,
  $: /\$/g,
  $$: /\$\$/g,
  '\\(': /\\\)/g,
  '\\[': /\\\]/g,
  '[[': /\]\]/g,
  '<': />/g,
  s: /\}/g,
  '{': /\}\}\}/g,
  '@': /@@/g,
  '\n': /\n/g,
  secondLineBreak: /\n/g,
};

class LinkScanner {
  readonly ids: string[] = [];
  readonly #text: string;
  /** Caches the next closing delimiter of each kind, so that unclosed openers take linear time. */
  readonly #closers = new Map<string, Range>();

  constructor(text: string) {
    this.#text = text;
    for (let offset = 0; ;) {
      OPENER.lastIndex = offset;
      const match = OPENER.exec(text);
      if (match === null) return;
      offset = this.#scanElement(match[0], match.index) ?? match.index + 1;
    }
  }

  #findCloser(kind: string, from: number): Range {
    let closer = this.#closers.get(kind);
    if (closer === undefined || closer.start < from) {
      const pattern = CLOSERS[kind] as RegExp;
      pattern.lastIndex = from;
      const match = pattern.exec(this.#text);
      this.#closers.set(
        kind,
        (closer = { start: match?.index ?? Infinity, end: match ? pattern.lastIndex : Infinity }),
      );
    }
    return closer;
  }

  /** Returns the end offset of the element, or undefined if `opener` does not start one. */
  #scanElement(opener: string, offset: number): number | undefined {
    const from = offset + opener.length;
    if (opener === '[[') return this.#scanBracketLink(from);
    if (/^[a-z]+:$/.test(opener)) return this.#scanPlainLink(opener, from);
    const isEmphasis = opener === '=' || opener === '~';
    const { start, end } = this.#findCloser(
      opener in CLOSERS ? opener : opener.charAt(0),
      isEmphasis ? from + 1 : from,
    );
    if (end === Infinity) return undefined;
    if (isEmphasis && start > this.#findCloser('secondLineBreak', this.#findCloser('\n', from).end).start)
      return undefined;
    if (opener === '$' && !this.#isMath(offset, start)) return undefined;
    if (opener === '<id:') this.ids.push(this.#text.slice(from, start));
    return end;
  }

  #isMath(opener: number, closer: number): boolean {
    const matchesAt = (pattern: RegExp, offset: number): boolean => pattern.test(this.#text.charAt(offset));
    return (
      !matchesAt(/[\s,.;]/, opener + 1) && !matchesAt(/[\s,.]/, closer - 1) && !matchesAt(/[\p{L}\p{N}]/u, closer + 1)
    );
  }

  #scanBracketLink(from: number): number | undefined {
    BRACKET_PATH.lastIndex = from;
    const [, path, next] = BRACKET_PATH.exec(this.#text) ?? [];
    if (path === undefined) return undefined;
    const end = next === ']' ? BRACKET_PATH.lastIndex : this.#findCloser('[[', BRACKET_PATH.lastIndex + 1).end;
    if (end === Infinity) return undefined;
    if (path.startsWith('id:')) this.ids.push(path.slice(3).replace(/\\([[\]\\])/g, '$1'));
    return end;
  }

  #scanPlainLink(type: string, from: number): number | undefined {
    PLAIN_PATH.lastIndex = from;
    let path = PLAIN_PATH.exec(this.#text)?.[0] ?? '';
    while (/[^\p{L}\p{N}\p{M}/)]/u.test(path.slice(-1))) path = path.slice(0, -1);
    if (path.length < 2) return undefined;
    if (type === 'id:') this.ids.push(path);
    return from + path.length;
  }
}

/** Returns the ids that `text` links to, without a search option such as the `::*Head` of `id:abc::*Head`. */
export function findOrgIdLinks(text: string): string[] {
  return text.includes('id:') ? new LinkScanner(text).ids.map((id) => id.split('::')[0] ?? id) : [];
}

/** Returns `title` as Org-roam displays it, with each link replaced by its description. */
export function toDisplayTitle(title: string): string {
  return title.replace(
    /\[\[((?:[^[\]\\]|\\.){1,500})\](?:\[(.{1,500}?)\])?\]/g,
    (_link, path: string, description: string | undefined) => description ?? path,
  );
}

/**
 * Formats `[[id:…][…]]`. Like Org, it adds a zero-width space after a `]` in `description` that would close the link.
 */
export function formatOrgIdLink(id: string, description: string): string {
  const text = description
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\](?=\]|$)/g, ']\u200b');
  return `[[id:${id.replace(/[[\]]/g, '\\$&')}]${text === '' ? '' : `[${text}]`}]`;
}
