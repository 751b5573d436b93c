// Writes inline content as Markdown. A character is escaped only where it could otherwise be read as markup.
import { getPlainText, type Inline, type TextStyle } from './content.ts';

const SCRIPT_CHARACTERS = '0123456789+-−=()';
const SCRIPTS = {
  superscript: { tag: 'sup', characters: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾' },
  subscript: { tag: 'sub', characters: '₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎' },
};
/** Superscripts that mean the same on the baseline: ordinal suffixes and signs. */
const BASELINE_SUPERSCRIPT = /^(?:st|nd|rd|th|[®™©°*†‡,])$/;

/** The delimiters that are markup only if a run that can open is followed by one that can close. */
const PAIRED_DELIMITERS = [
  { opener: /(?<!\*)\*+(?![ *])/g, closer: /[^ *]\*/ },
  { opener: /(?<![\p{L}\p{N}_])_+(?![ _])/gu, closer: /[^ _]_+(?![\p{L}\p{N}_])/u },
  { opener: /(?<!~)~+(?![ ~])/g, closer: /[^ ~]~/ },
  { opener: /(?<!=)={2,}(?![ =])/g, closer: /[^ =]==/ },
  { opener: /%{2,}/g, closer: /%%/ },
  { opener: /`+/g, closer: /`/ },
];
/** A backslash escape, an HTML tag or autolink, an entity, a wikilink or footnote, and the end of a link's label. */
const UNPAIRED_MARKUP = /\\(?=[!-/:-@[-`{-~\n]|$)|<(?=[^\s<=]|$)|&(?=#?\w{1,32};)|\[(?=[[^])|(?<=\])\(/g;
const MARKUP_CHARACTER = /[*_~=`%\\<&[\]!(]/;

/** A piece of output. Only `text` is escaped. */
type Segment = { text: string; isLabel: boolean } | { markup: string };

function escapeCharacters(text: string): string {
  return text.replace(/./g, '\\$&');
}

/** Joins adjacent strings, and adjacent elements of the same style or URL, which editors split arbitrarily. */
function mergeAdjacent(content: readonly Inline[]): Inline[] {
  const merged: Inline[] = [];
  const getUrl = (inline: object): unknown => ('url' in inline ? inline.url : undefined);
  for (const inline of content) {
    const last = merged.at(-1);
    if (typeof inline === 'string') {
      if (typeof last === 'string') merged[merged.length - 1] = last + inline;
      else if (inline !== '') merged.push(inline);
    } else if (!('content' in inline)) merged.push(inline);
    else if (
      typeof last === 'object' &&
      'content' in last &&
      last.kind === inline.kind &&
      getUrl(last) === getUrl(inline)
    )
      for (const child of inline.content) last.content.push(child);
    else merged.push({ ...inline, content: [...inline.content] });
  }
  return merged;
}

function formatUrl(url: string): string {
  return url.replace(/[\s()<>\\|`]/g, (character) =>
    character === '(' || character === ')' ? `\\${character}` : encodeURIComponent(character),
  );
}

class InlineWriter {
  readonly segments: Segment[] = [];
  #isInLabel = false;

  addContent(content: readonly Inline[]): void {
    for (const inline of mergeAdjacent(content)) {
      if (typeof inline === 'string') this.#addText(inline);
      else if (inline.kind === 'footnoteReference') this.segments.push({ markup: `[^${inline.label}]` });
      else if (inline.kind === 'image') this.#addImage(inline.description.replace(/\s+/g, ' ').trim());
      else if (inline.kind === 'equation') this.#addEquation(inline.text);
      else if (inline.kind === 'link') this.#addLink(inline.url, inline.content);
      else this.#addStyled(inline.kind, inline.content);
    }
  }

  #addText(text: string): void {
    const last = this.segments.at(-1);
    if (last && 'text' in last) last.text += text;
    else this.segments.push({ text, isLabel: this.#isInLabel });
  }

  #addImage(description: string): void {
    if (description) this.#addText(`[Image: ${description}]`);
  }

  /** A code span needs no escapes for the equation's `_`, `*` and `<`. */
  #addEquation(equation: string): void {
    for (const [index, line] of equation.split('\n').entries()) {
      const code = line.replace(/\s+/g, ' ').trim();
      const last = this.segments.at(-1);
      if (!code) continue;
      if (index > 0) this.#addText('\n');
      else if (last && ('text' in last ? last.text : last.markup).endsWith('`')) this.#addText(' ');
      if (code.includes('`')) this.#addText(code);
      else this.segments.push({ markup: `\`${code}\`` });
    }
  }

  #addLink(url: string, content: Inline[]): void {
    const label = getPlainText(content).trim();
    const isRedundant = [label, `mailto:${label}`, `${label}/`].includes(url);
    if (this.#isInLabel || !url || !label || isRedundant) return this.addContent(content);
    this.segments.push({ markup: '[' });
    this.#isInLabel = true;
    this.addContent(content);
    this.#isInLabel = false;
    this.segments.push({ markup: `](${formatUrl(url)})` });
  }

  #addStyled(style: TextStyle, content: Inline[]): void {
    const text = getPlainText(content).trim();
    if (!text || (style === 'superscript' && BASELINE_SUPERSCRIPT.test(text))) return this.addContent(content);
    if (style === 'strikethrough') return this.#addTagged('del', content);
    const { tag, characters } = SCRIPTS[style];
    const isNumeric = content.every((inline) => typeof inline === 'string') && /^[\d+\-−=() ]+$/.test(text);
    if (!isNumeric) return this.#addTagged(tag, content);
    this.#addText(getPlainText(content).replace(/\S/g, (digit) => characters.charAt(SCRIPT_CHARACTERS.indexOf(digit))));
  }

  #addTagged(tag: string, content: Inline[]): void {
    this.segments.push({ markup: `<${tag}>` });
    this.addContent(content);
    this.segments.push({ markup: `</${tag}>` });
  }
}

/** Removes soft hyphens, which would split a word for search, and reduces each run of whitespace to one character. */
function normalizeWhitespace(text: string): string {
  return text
    .replace(/[\u00ad\ufeff]/g, '')
    .replace(/[\p{Cc} \u2028\u2029]{2,}|[\p{Cc}\u2028\u2029]/gu, (run) =>
      /[\n\r\v\u2028\u2029]/.test(run) ? '\n' : ' ',
    );
}

/** Returns the opener of each delimiter that has a pair in `text`. */
function findPairedOpeners(text: string): RegExp[] {
  return PAIRED_DELIMITERS.filter(({ opener, closer }) => {
    const index = text.search(opener);
    return index >= 0 && closer.test(text.slice(index + (text.slice(index).match(opener)?.[0].length ?? 0)));
  }).map(({ opener }) => opener);
}

function escapeSegments(segments: Segment[]): string {
  const texts = segments.map((segment) => ('text' in segment ? normalizeWhitespace(segment.text) : ''));
  // Markup is represented by a character that is neither a space nor a letter, or by a backtick if it has one.
  const allText = segments
    .map((segment, index) => ('text' in segment ? texts[index] : segment.markup.includes('`') ? '\0`\0' : '\0'))
    .join('');
  const delimiters = MARKUP_CHARACTER.test(allText) ? findPairedOpeners(allText) : [];
  return segments
    .map((segment, index) => {
      if ('markup' in segment) return segment.markup;
      let text = texts[index] ?? '';
      if (!MARKUP_CHARACTER.test(text)) return text;
      text = text.replace(UNPAIRED_MARKUP, '\\$&');
      for (const pattern of delimiters) text = text.replace(pattern, escapeCharacters);
      if (segment.isLabel) text = text.replace(/\\.|[[\]]/g, (match) => (match.length === 1 ? `\\${match}` : match));
      // Next to markup, these characters would start an image, a wikilink, a link's destination or a definition.
      if (index > 0) text = text.replace(segment.isLabel ? /^\^/ : /^\(/, '\\$&');
      if (index < segments.length - 1 && !segment.isLabel) text = text.replace(/[![]$/, '\\$&');
      return text;
    })
    .join('');
}

/** Returns `content` as trimmed Markdown, with a newline for each line break. Block markup is not escaped. */
export function formatInline(content: readonly Inline[]): string {
  const writer = new InlineWriter();
  writer.addContent(content);
  return escapeSegments(writer.segments).trim();
}
