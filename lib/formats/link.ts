import type { Range } from './splice.ts';
import { decodeReservedEscapes } from './url-path.ts';

/** The escaping style of a string that contains a link. `backslash` is a single-quoted Bases literal. */
export type Quoting = 'double' | 'single' | 'backslash' | 'plain' | 'block';

/** The range covers only the target, so that a link update preserves the subpath, label and title. */
export interface Link extends Range {
  /** Decoded, without subpath or label. Empty for a link to the same note. */
  target: string;
  /** The text after the first `#`. */
  subpath: string | undefined;
  /** The source range of the subpath, without its `#`. */
  subpathRange: Range | undefined;
  /**
   * The offset after the subpath. Equals `end` if there is no subpath, or if it is a separate field, as in a canvas
   * card.
   */
  linkTargetEnd: number;
  label: string | undefined;
  embed: boolean;
  /**
   * `angle` is a Markdown link in `<…>`, `path` is the full path in a canvas card, `html` is an attribute, `module` is
   * an import in MDX, and `bare` is a property whose entire value is an attachment path.
   */
  syntax: 'wiki' | 'markdown' | 'angle' | 'path' | 'html' | 'module' | 'bare';
  line: number;
  /** The quoting of each enclosing string, innermost first: a YAML value, a JSON string or a Bases literal. */
  quoting: readonly Quoting[];
}

const UNQUOTED: readonly Quoting[] = [];
/** A Templater tag, a `{{variable}}`, or a script's interpolation or concatenation, as in `"[[" + name + "]]"`. */
const TEMPLATE_CODE = /<%|%>|\{\{|\$\{|(?:^|[#/])["'`]\s*\+|\+\s*["'`]$/;
const SCHEME = /^[a-z][a-z0-9+.-]*:/i;

/** A target or subpath. The range is in the source, and `text` is decoded. */
interface LinkComponent extends Range {
  text: string;
}

/** Creates every link with the same object shape, which saves memory and keeps property access fast. */
export function createLink(
  syntax: Link['syntax'],
  target: LinkComponent,
  subpath?: LinkComponent,
  label?: string,
): Link {
  return {
    start: target.start,
    end: target.end,
    target: target.text,
    subpath: subpath?.text,
    subpathRange: subpath && { start: subpath.start, end: subpath.end },
    linkTargetEnd: (subpath ?? target).end,
    label,
    embed: false,
    syntax,
    line: 0,
    quoting: UNQUOTED,
  };
}

function trimComponent(padded: string, offset: number): LinkComponent {
  const text = padded.trim();
  const start = offset + padded.length - padded.trimStart().length;
  return { start, end: start + text.length, text };
}

/** Parses `inner`, the text between `[[` and `]]`, which starts at `offset`. */
export function parseWikilink(inner: string, offset: number): Link | undefined {
  const pipeIndex = inner.indexOf('|');
  // In a table, the pipe is escaped as `\|`.
  const linkTarget = pipeIndex < 0 ? inner : inner.slice(0, inner[pipeIndex - 1] === '\\' ? pipeIndex - 1 : pipeIndex);
  const hashIndex = linkTarget.indexOf('#');
  const target = trimComponent(hashIndex < 0 ? linkTarget : linkTarget.slice(0, hashIndex), offset);
  if (target.text === '' && hashIndex < 0) return undefined;
  const subpath = hashIndex < 0 ? undefined : trimComponent(linkTarget.slice(hashIndex + 1), offset + hashIndex + 1);
  return createLink('wiki', target, subpath, pipeIndex < 0 ? undefined : inner.slice(pipeIndex + 1));
}

function decodeDestination(rawText: string): string {
  if (!/[\\%]/.test(rawText)) return rawText;
  const unescaped = rawText.replace(/\\([!-/:-@[-`{-~])/g, '$1');
  try {
    return decodeURI(unescaped);
  } catch {
    return unescaped;
  }
}

function decodeComponent(rawText: string, start: number): LinkComponent {
  return { start, end: start + rawText.length, text: decodeDestination(rawText) };
}

/** Parses a Markdown link destination, without its angle brackets. Returns undefined for an external URL. */
export function parseDestination(rawText: string, offset: number, angled: boolean, label?: string): Link | undefined {
  if (rawText === '' || rawText.startsWith('//') || SCHEME.test(rawText)) return undefined;
  const hashIndex = rawText.indexOf('#');
  const target = decodeComponent(hashIndex < 0 ? rawText : rawText.slice(0, hashIndex), offset);
  const subpath = hashIndex < 0 ? undefined : decodeComponent(rawText.slice(hashIndex + 1), offset + hashIndex + 1);
  return createLink(angled ? 'angle' : 'markdown', target, subpath, label);
}

function decodeAttributePath(rawText: string): string {
  // `%25` is decoded last, so that `%252C` gives `%2C`.
  const parts = rawText.replaceAll('&amp;', '&').split('%25');
  return parts.map((part) => decodeReservedEscapes(decodeDestination(part))).join('%');
}

/** Parses the value of an HTML attribute such as `src` or `href`. */
export function parseAttribute(rawText: string, offset: number): Link | undefined {
  const link = parseDestination(rawText.replace(/\?.*/s, ''), offset, false);
  return link && { ...link, syntax: 'html', target: decodeAttributePath(rawText.slice(0, link.end - offset)) };
}

/** Returns a copy of `link` with its ranges converted by `mapRange`. */
export function mapLinkRanges(link: Link, mapRange: (range: Range) => Range): Link {
  const { start, end } = mapRange(link);
  const subpathRange = link.subpathRange && mapRange(link.subpathRange);
  return { ...link, start, end, subpathRange, linkTargetEnd: subpathRange?.end ?? end };
}

function hasBalancedParentheses(text: string): boolean {
  let depth = 0;
  for (const character of text) {
    if (character === '(') depth++;
    else if (character === ')' && --depth < 0) return false;
  }
  return depth === 0;
}

function encodeParentheses(text: string): string {
  return text.replaceAll('(', '%28').replaceAll(')', '%29');
}

/** Encodes what a URL cannot contain, and the kinds of character that `oldRawTarget` encodes. */
function percentEncode(text: string, oldRawTarget: string, encodesSpaces: boolean): string {
  const encoded = /%[89a-f][0-9a-f]/i.test(oldRawTarget)
    ? encodeURI(text)
    : text.replace(encodesSpaces ? /[\s%<>\\|]/g : /[%<>\\|]/g, encodeURIComponent);
  return /%2[89]/.test(oldRawTarget) ? encodeParentheses(encoded) : encoded;
}

/** Each segment that `oldRawTarget` also has keeps its spelling. */
function encodeAttributePath(oldRawTarget: string, target: string): string {
  const rawSegments = new Map(oldRawTarget.split('/').map((raw) => [decodeAttributePath(raw).normalize(), raw]));
  const encodeSegment = (segment: string): string =>
    percentEncode(segment, oldRawTarget, !oldRawTarget.includes(' '))
      .replace(/["#?=`\n\r]/g, encodeURIComponent)
      .replaceAll("'", '%27')
      .replaceAll('&', '&amp;');
  return target
    .split('/')
    .map((segment) => rawSegments.get(segment.normalize()) ?? encodeSegment(segment))
    .join('/');
}

/**
 * Encodes `target` for the syntax of `link`, in the style of `oldRawTarget`. Returns undefined if it cannot be
 * expressed.
 */
export function encodeLinkTarget(link: Link, oldRawTarget: string, target: string): string | undefined {
  if (link.syntax === 'path' || link.syntax === 'bare') return target;
  if (link.syntax === 'module') return /['"\\\n\r]/.test(target) ? undefined : target;
  if (link.syntax === 'html') return SCHEME.test(target) ? undefined : encodeAttributePath(oldRawTarget, target);
  if (/[#\n\r]/.test(target) || target !== target.trim()) return undefined;
  if (link.syntax === 'wiki') return /\||\[\[|\]\]|[\]\\]$/.test(target) ? undefined : target;
  if (SCHEME.test(target)) return undefined;
  const encoded = percentEncode(target, oldRawTarget, link.syntax === 'markdown' || oldRawTarget.includes('%20'));
  return link.syntax === 'markdown' && !hasBalancedParentheses(encoded) ? encodeParentheses(encoded) : encoded;
}

/** Returns `target#subpath`, or only the target if the subpath is empty. */
export function formatTargetWithSubpath({ target, subpath }: Pick<Link, 'target' | 'subpath'>): string {
  return subpath ? `${target}#${subpath}` : target;
}

/** True if a template computes the target or subpath of `link`, which therefore names nothing yet. */
export function isTemplateLink(link: Pick<Link, 'target' | 'subpath'>): boolean {
  return TEMPLATE_CODE.test(formatTargetWithSubpath(link));
}

/** Returns the text that Obsidian displays for `link` if it has no label, such as `Note > Heading`. */
export function formatDefaultLabel(link: Pick<Link, 'target' | 'subpath'>): string {
  return formatTargetWithSubpath(link).split('#').filter(Boolean).join(' > ');
}
