// The scanner's second pass: finds the links and tags in one span. Each search for a closing delimiter is cached, so
// that a run of unclosed openers still takes linear time.
import { appendToGroup } from '../../core/collections.ts';
import { parseDestination, parseWikilink, type Link } from '../link.ts';
import type { Range } from '../splice.ts';
import { isTag, TAG_CHARACTERS } from '../tags.ts';
import { matchFootnoteLabel, isHtmlTag } from './block-syntax.ts';
import type { Footnote, Span } from './block-types.ts';
import { scanDestination } from './destination.ts';

/** The range covers the name, without `#`. */
export interface Tag extends Range {
  name: string;
}

/** The range covers the entire element, including delimiters. `brackets` is any `[text]` without a destination. */
export interface InlineElement extends Range {
  kind: 'code' | 'math' | 'html' | 'link' | 'brackets';
  /** The display text of a link, or the content between the delimiters of brackets or code. */
  label?: Range;
  /** Undefined for an external link. */
  link?: Link;
}

export interface Inline {
  links: Link[];
  tags: Tag[];
  /** References to footnotes. */
  footnotes: Footnote[];
  /** Collected only on request, in the order in which they close. */
  elements?: InlineElement[];
}

const SPECIAL_CHARACTER = /[\\`$<[\]#]/g;
const PUNCTUATION = /[!-/:-@[-`{-~]/;
const TAG_NAME = new RegExp(TAG_CHARACTERS, 'y');
const WIKILINK_STOP = /\]\]|\[\[|\n/g;
const OPEN_FOOTNOTE_SUBPATH = /^[^#|]*#\[\^[^\]|]+$/;
const ANGLE_BRACKETS = /<[^<>]*>/y;
const AUTOLINK = /^<[a-z][a-z0-9+.-]{1,31}:\S*>$/i;
const CLOSERS = {
  comment: /-->/g,
  displayMath: /\$\$/g,
  math: /(?<![\s\\])\$(?!\d)/g,
  '*': /\*/g,
  _: /_/g,
  '~': /~~/g,
  '=': /==/g,
};
const CELL_TOKEN = /\\.|\[\[[^[\]|\n]*\|[^[\]|\n]*\]\]|\|/g;
const EMPHASIS_BEFORE = /(?:[*_]|~~|==){1,6}$/;

type Closer = keyof typeof CLOSERS;

class InlineScanner {
  readonly #text: string;
  readonly #span: Span;
  readonly #result: Inline;
  readonly #openBrackets: number[] = [];
  /** The end of the last link, code span or other element. A tag may start there without preceding white space. */
  #boundary = 0;
  #lastLinkStart = -1;
  #closers: Partial<Record<Closer, number>> | undefined;
  #backtickRuns: Map<number, number[]> | undefined;

  constructor(text: string, span: Span, result: Inline) {
    this.#text = text;
    this.#span = span;
    this.#result = result;
  }

  scan(): void {
    for (let offset = 0; ;) {
      SPECIAL_CHARACTER.lastIndex = offset;
      if (!SPECIAL_CHARACTER.test(this.#text)) return;
      offset = this.#scanAt(SPECIAL_CHARACTER.lastIndex - 1);
    }
  }

  /** Scans the special character at `offset`, and returns the offset at which to resume. */
  #scanAt(offset: number): number {
    switch (this.#text.charAt(offset)) {
      case '\\':
        return PUNCTUATION.test(this.#text.charAt(offset + 1)) ? this.#endElement(offset + 2) : offset + 1;
      case '`':
        return this.#skipCode(offset);
      case '$':
        return this.#skipMath(offset);
      case '<':
        return this.#skipHtml(offset);
      case '[':
        return this.#scanWikilink(offset) ?? this.#openBracket(offset);
      case ']':
        return this.#closeBracket(offset);
      default:
        return this.#scanTag(offset);
    }
  }

  #endElement(end: number): number {
    this.#boundary = end;
    return end;
  }

  #addElement(kind: InlineElement['kind'], start: number, end: number, label?: Range, link?: Link): number {
    const offset = this.#span.start;
    this.#result.elements?.push({
      kind,
      start: offset + start,
      end: offset + end,
      label: label && { start: offset + label.start, end: offset + label.end },
      link,
    });
    return this.#endElement(end);
  }

  /** Returns the offset of the first closing delimiter of `kind` at or after `from`, or Infinity. */
  #findCloser(kind: Closer, from: number): number {
    const closers = (this.#closers ??= {});
    const cachedOffset = closers[kind] ?? -1;
    if (cachedOffset >= from) return cachedOffset;
    CLOSERS[kind].lastIndex = from;
    return (closers[kind] = CLOSERS[kind].exec(this.#text)?.index ?? Infinity);
  }

  #skipCode(offset: number): number {
    let end = offset;
    while (this.#text[end] === '`') end++;
    if (this.#backtickRuns === undefined) {
      this.#backtickRuns = new Map();
      for (const { 0: run, index } of [...this.#text.matchAll(/`+/g)].reverse())
        appendToGroup(this.#backtickRuns, run.length, index);
    }
    const candidates = this.#backtickRuns.get(end - offset) ?? [];
    while ((candidates.at(-1) ?? Infinity) < end) candidates.pop();
    const closer = candidates.at(-1);
    return closer === undefined
      ? end
      : this.#addElement('code', offset, closer + end - offset, { start: end, end: closer });
  }

  #skipMath(offset: number): number {
    const width = this.#text[offset + 1] === '$' ? 2 : 1;
    if (width === 1 && !/\S/.test(this.#text.charAt(offset + 1))) return offset + 1;
    const closer = this.#findCloser(width === 2 ? 'displayMath' : 'math', offset + 2);
    return closer === Infinity ? offset + width : this.#addElement('math', offset, closer + width);
  }

  #skipHtml(offset: number): number {
    if (this.#text.startsWith('<!--', offset)) {
      const closer = this.#findCloser('comment', offset + 2);
      return closer === Infinity ? offset + 1 : this.#addElement('html', offset, closer + 3);
    }
    ANGLE_BRACKETS.lastIndex = offset;
    const element = ANGLE_BRACKETS.exec(this.#text)?.[0] ?? '';
    return isHtmlTag(element) || AUTOLINK.test(element)
      ? this.#addElement('html', offset, offset + element.length)
      : offset + 1;
  }

  #isEmbed(bracketOffset: number): boolean {
    return this.#text[bracketOffset - 1] === '!' && this.#text[bracketOffset - 2] !== '\\';
  }

  #addLink(link: Link | undefined, bracketOffset: number, end: number, label: Range | undefined): number {
    const embed = this.#isEmbed(bracketOffset);
    if (link) {
      link.embed = embed;
      this.#result.links.push(link);
    }
    return this.#addElement('link', embed ? bracketOffset - 1 : bracketOffset, end, label, link);
  }

  #scanWikilink(offset: number): number | undefined {
    if (this.#text[offset + 1] !== '[' || this.#text[offset + 2] === '[') return undefined;
    WIKILINK_STOP.lastIndex = offset + 2;
    const stop = WIKILINK_STOP.exec(this.#text);
    if (stop?.[0] !== ']]') return undefined;
    // In `[[Note#[^1]]]`, the first closing bracket belongs to the footnote label.
    const endsWithFootnote =
      this.#text[stop.index + 2] === ']' && OPEN_FOOTNOTE_SUBPATH.test(this.#text.slice(offset + 2, stop.index));
    const end = endsWithFootnote ? stop.index + 1 : stop.index;
    const link = parseWikilink(this.#text.slice(offset + 2, end), this.#span.start + offset + 2);
    // In an embed, the text after `|` is a size and not a label.
    const labelText = this.#isEmbed(offset) ? undefined : link?.label;
    const label = labelText === undefined ? undefined : { start: end - labelText.length, end };
    return this.#addLink(link, offset, end + 2, label);
  }

  #openBracket(offset: number): number {
    this.#openBrackets.push(offset);
    return this.#endElement(offset + 1);
  }

  #closeBracket(offset: number): number {
    const opener = this.#openBrackets.pop();
    if (opener === undefined) return offset + 1;
    const embed = this.#isEmbed(opener);
    const containsLink = !embed && opener < this.#lastLinkStart;
    const destination =
      this.#text[offset + 1] === '(' && !containsLink ? scanDestination(this.#text, offset + 1) : undefined;
    const label = { start: opener + 1, end: offset };
    if (destination === undefined) {
      this.#addFootnote(opener, offset + 1);
      return this.#addElement('brackets', opener, offset + 1, label);
    }
    const { start, end, angled, after } = destination;
    const { tags } = this.#result;
    if (!embed) this.#lastLinkStart = opener;
    // Tags in an image's alt text are ignored.
    else while ((tags.at(-1)?.start ?? -1) > this.#span.start + opener) tags.pop();
    const labelText = this.#text.slice(label.start, label.end);
    const link = parseDestination(this.#text.slice(start, end), this.#span.start + start, angled, labelText);
    return this.#addLink(link, opener, after, label);
  }

  #addFootnote(start: number, end: number): void {
    const label = matchFootnoteLabel(this.#text, start);
    if (label === undefined) return;
    this.#result.footnotes.push({ start: this.#span.start + start, end: this.#span.start + end, label });
  }

  #startsWord(offset: number): boolean {
    if (offset === this.#boundary) return true;
    const previous = this.#text.charAt(offset - 1);
    if (previous === '>') return /\n[ \t>]*$/.test(this.#text.slice(Math.max(offset - 80, 0), offset));
    return /\s/.test(previous);
  }

  /** True if the delimiters before `offset` open emphasis that closes later, or close emphasis that opened earlier. */
  #isAfterEmphasisDelimiter(offset: number): boolean {
    const before = this.#text.slice(Math.max(offset - 200, 0), offset);
    const delimiters = EMPHASIS_BEFORE.exec(before)?.[0];
    if (delimiters === undefined) return false;
    const word = before.slice(before.lastIndexOf(' ') + 1);
    if (word.includes('://')) return false;
    const canOpen =
      !delimiters.includes('_') || !/[\p{L}\p{N}]/u.test(before.charAt(before.length - delimiters.length - 1));
    if (canOpen && this.#findCloser(delimiters.at(-1) as Closer, offset) !== Infinity) return true;
    const opener = before.lastIndexOf(delimiters, before.length - delimiters.length - 1);
    return opener >= 0 && opener < before.length - delimiters.length && !/\w/.test(before.charAt(opener - 1));
  }

  #scanTag(offset: number): number {
    TAG_NAME.lastIndex = offset + 1;
    let name = TAG_NAME.exec(this.#text)?.[0];
    if (name === undefined || !(this.#startsWord(offset) || this.#isAfterEmphasisDelimiter(offset))) return offset + 1;
    if (name.endsWith('_')) {
      // In `_see #this_`, the last underscore closes the emphasis.
      const opener = /(?:^|[\s(*])(_{1,2})(?:[^\s_][^_]*)?$/.exec(
        this.#text.slice(Math.max(offset - 200, 0), offset),
      )?.[1];
      if (opener !== undefined && name.endsWith(opener)) name = name.slice(0, -opener.length);
    }
    if (!isTag(name)) return offset + 1;
    const start = this.#span.start + offset + 1;
    this.#result.tags.push({ start, end: start + name.length, name });
    return this.#endElement(offset + 1 + name.length);
  }
}

/**
 * Splits a table `row` into cells, so that no code or math span crosses two. An unescaped `|` in a wikilink does not
 * split: Obsidian may not parse a table there, and a move must still update that link.
 */
export function splitTableRow(row: string, span: Span): Span[] {
  const cells: Span[] = [];
  let start = span.start;
  for (const { 0: token, index } of row.matchAll(CELL_TOKEN)) {
    if (token !== '|') continue;
    cells.push({ ...span, start, end: span.start + index });
    start = span.start + index + 1;
  }
  return [...cells, { ...span, start }];
}

/** Returns the links and tags of `spans` in text order, without line numbers. Appends to `elements` if it is passed. */
export function scanInline(text: string, spans: readonly Span[], elements?: InlineElement[]): Inline {
  const result: Inline = { links: [], tags: [], footnotes: [], elements };
  for (const span of spans) {
    const prose = text.slice(span.start, span.end);
    if (!elements && !prose.includes('[') && !prose.includes('#')) continue;
    if (!span.tableRow) new InlineScanner(prose, span, result).scan();
    else
      for (const cell of splitTableRow(prose, span))
        new InlineScanner(text.slice(cell.start, cell.end), cell, result).scan();
  }
  return result;
}

/** Returns the link if all of `value`, a property value, is a single link. */
export function parseEntireLink(value: string): Link | undefined {
  if (!value.startsWith('[')) return undefined;
  if (value.startsWith('[[') && value.endsWith(']]')) {
    const inner = value.slice(2, -2);
    return /\[\[|\]\]|\n/.test(inner) ? undefined : parseWikilink(inner, 2);
  }
  const labelEnd = value.indexOf('](');
  const destination = labelEnd < 0 ? undefined : scanDestination(value, labelEnd + 1);
  if (destination?.after !== value.length) return undefined;
  const { start, end, angled } = destination;
  return parseDestination(value.slice(start, end), start, angled, value.slice(1, labelEnd));
}
