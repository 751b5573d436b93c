// Recognizes block syntax at the start of a line, after the container prefixes.

const RAW_TEXT_TAGS = 'script|pre|style|textarea';
const BLOCK_TAGS =
  'address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|div|dl|dt|' +
  'fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|legend|li|link|main|menu|' +
  'menuitem|nav|noframes|ol|optgroup|option|p|param|search|section|summary|table|tbody|td|tfoot|th|thead|title|tr|track|ul';
const ATTRIBUTE = `\\s+[A-Za-z_:][\\w.:-]*(?:\\s*=\\s*(?:[^\\s"'=<>\`]+|'[^']*'|"[^"]*"))?`;
const HTML_TAG = new RegExp(`^(?:<[A-Za-z][A-Za-z0-9-]*(?:${ATTRIBUTE}){0,100}\\s*/?>|</[A-Za-z][A-Za-z0-9-]*\\s*>)$`);

/** Matches the blank line that ends most HTML blocks. */
export const BLANK_LINE = /^\s*$/;

const HTML_BLOCKS: readonly [opener: RegExp, closer: RegExp][] = [
  [/^<!--/, /-->/],
  [new RegExp(`^<(?:${RAW_TEXT_TAGS})(?:[\\s>]|$)`, 'i'), new RegExp(`</(?:${RAW_TEXT_TAGS})>`, 'i')],
  [/^<\?/, /\?>/],
  [/^<!\[CDATA\[/, /\]\]>/],
  [/^<![A-Za-z]/, />/],
  [new RegExp(`^</?(?:${BLOCK_TAGS})(?:[\\s>]|/>|$)`, 'i'), BLANK_LINE],
];

/** Returns the end offset of the match of the sticky or global `pattern` from `offset`, or -1. */
export function findMatchEnd(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

export function isHtmlTag(text: string): boolean {
  return HTML_TAG.test(text);
}

/** Returns the pattern of the closing line if `line` opens an HTML block. */
export function getHtmlBlockCloser(line: string, inParagraph: boolean): RegExp | undefined {
  const htmlBlock = HTML_BLOCKS.find(([opener]) => opener.test(line));
  return htmlBlock?.[1] ?? (!inParagraph && isHtmlTag(line.trimEnd()) ? BLANK_LINE : undefined);
}

const NUMBERED_MARKER = /\d{1,9}[.)](?=[ \t\n]|$)/y;

export function matchListMarker(text: string, offset: number): string | undefined {
  const first = text.charAt(offset);
  if (first === '-' || first === '*' || first === '+')
    return ' \t\n'.includes(text.charAt(offset + 1)) ? first : undefined;
  if (first < '0' || first > '9') return undefined;
  NUMBERED_MARKER.lastIndex = offset;
  return NUMBERED_MARKER.exec(text)?.[0];
}

const FOOTNOTE_LABEL = /\[\^([^\s[\]]{1,999})\]/y;

/** Returns the label of the `[^label]` at `offset`. */
export function matchFootnoteLabel(text: string, offset: number): string | undefined {
  if (text[offset + 1] !== '^') return undefined;
  FOOTNOTE_LABEL.lastIndex = offset;
  return FOOTNOTE_LABEL.exec(text)?.[1];
}

/** Returns the run of backticks or tildes if `line` opens a code fence. */
export function matchOpeningFence(line: string): string | undefined {
  const fence = /^(?:`{3,}|~{3,})/.exec(line)?.[0];
  return fence?.[0] === '`' && line.includes('`', fence.length) ? undefined : fence;
}

export function isClosingFence(line: string, fence: string): boolean {
  return line.startsWith(fence) && line.trimEnd().replaceAll(fence.charAt(0), '') === '';
}

export function isThematicBreak(line: string): boolean {
  const marker = line.charAt(0);
  let count = 0;
  for (const character of line) {
    if (character === marker) count++;
    else if (character !== ' ' && character !== '\t') return false;
  }
  return count >= 3;
}

export function isTableDelimiter(line: string): boolean {
  if (!/^[|:\- \t]+$/.test(line) || !line.includes('|')) return false;
  const inner = line.trim().replace(/^\||\|$/g, '');
  return inner.split('|').every((cell) => /^:?-+:?$/.test(cell.trim()));
}

/** Parses a `#` heading. The returned `offset` is where its text starts in `line`. */
export function parseAtxHeading(line: string): { level: number; text: string; offset: number } | undefined {
  const level = /^#{1,6}(?=[ \t]|$)/.exec(line)?.[0].length;
  if (level === undefined) return undefined;
  const content = line.slice(level).trimEnd();
  let end = content.length;
  while (content[end - 1] === '#') end--;
  const hasClosingSequence = content[end - 1] === ' ' || content[end - 1] === '\t';
  const text = (hasClosingSequence ? content.slice(0, end) : content).trim();
  return { level, text, offset: level + content.length - content.trimStart().length };
}

const TITLE = String.raw`(?:"[^"]*"|'[^']*'|\([^()]*\))`;
const DEFINITION = new RegExp(
  String.raw`^(\[(?!\^)([^[\]]{1,999})\]:[ \t]*)(?:<([^<>]*)>|([^\s<[]\S*))([ \t]+${TITLE})?[ \t]*$`,
);
const TITLE_LINE = new RegExp(String.raw`^${TITLE}[ \t]*$`);

export interface LinkDefinition {
  label: string;
  destination: string;
  /** The offset of `destination` in the line. */
  offset: number;
  angled: boolean;
  hasTitle: boolean;
}

/** Parses a link reference definition: `[label]: destination "title"`. */
export function parseDefinition(line: string): LinkDefinition | undefined {
  const [, prefix, label = '', angled, bare, title] = DEFINITION.exec(line) ?? [];
  if (prefix === undefined) return undefined;
  const offset = prefix.length + (angled === undefined ? 0 : 1);
  const destination = angled ?? bare ?? '';
  return { label, destination, offset, angled: angled !== undefined, hasTitle: title !== undefined };
}

export function isDefinitionTitle(line: string): boolean {
  return TITLE_LINE.test(line);
}

export function isCalloutTitle(line: string): boolean {
  return /^\[![^\]]*\]/.test(line);
}

/** True if `prose` has an odd number of `%%` outside code spans, so that the next `%%` closes a comment. */
export function hasUnclosedComment(prose: string): boolean {
  return prose.replace(/`[^`]*`/g, '').split('%%').length % 2 === 0;
}
