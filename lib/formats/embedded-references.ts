// Finds mentions: file references that Obsidian does not index as links. A move updates them too.
import { getFileKind } from '../core/paths.ts';
import { createLink, mapLinkRanges, parseAttribute, parseDestination, parseWikilink, type Link } from './link.ts';
import { scanDestination } from './markdown/destination.ts';
import { scanInline } from './markdown/inline.ts';
import { Tree } from './markdown/tree.ts';
import { mayContainAdmonition, expandAdmonitions } from './plugins/admonition.ts';
import { mapLinksToSource } from './quoted-string.ts';
import { findRangeAt } from './splice.ts';
import type { YamlString } from './yaml/document.ts';

const ATTRIBUTE = /\s(?:src|href|poster|data)\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'<>=`]+))/dgi;
const LOCAL_VALUE = /(?<=(?:src|href|poster|data) *)= *["']?(?![a-z][a-z0-9+.-]*:|\/\/|["' ])/iy;
/** A relative path in an `import` statement at the start of a line, or in a `require` call. */
const MODULE_PATH =
  /(?:^(?:import|(?:import|export|\}) ?[^'"`\n]{0,500} from) +|\brequire\()(['"])(\.\.?\/[^'"\\\n]+)\1/dgm;
/** Matches part of every module path and local citation link. */
const OTHER_MENTION_PREFILTER = /['"]\.\.?\/|\]\]\((?!https?:)/;
const FILE_NAME = /^[^\n:|[\]]{1,1000}\.(?=\d*[a-z])[a-z0-9]{1,10}$/i;
/** The values of these properties describe the note itself, and are never paths. */
const NAMING_PROPERTIES = /^(?:aliases|tags|cssclasses)$/i;

export function isAttachmentPath(value: string): boolean {
  return value.includes('.') && FILE_NAME.test(value) && getFileKind(value) !== 'note';
}

/** A prefilter: most HTML in notes has only external URLs, and does not justify building a tree. */
function mayContainLocalAttribute(text: string): boolean {
  for (let offset = text.indexOf('='); offset >= 0; offset = text.indexOf('=', offset + 1)) {
    LOCAL_VALUE.lastIndex = offset;
    if (LOCAL_VALUE.test(text)) return true;
  }
  return false;
}

function findAttributeLinks({ text, blocks, inline }: Tree): Link[] {
  const html = [...blocks, ...inline.elements].filter(({ kind }) => kind === 'html');
  return html.flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(ATTRIBUTE)].flatMap(({ indices }) => {
      const [from, to] = indices?.findLast((group) => group !== undefined) ?? [0, 0];
      return parseAttribute(text.slice(start + from, start + to), start + from) ?? [];
    }),
  );
}

/** Returns the relative imports of MDX. Docusaurus reads `.md` files as MDX too. */
function findModuleLinks({ text, blocks, inline }: Tree): Link[] {
  const mdxBlocks = blocks.filter(({ kind }) => kind === 'paragraph' || kind === 'html');
  const codeSpans = inline.elements.filter(({ kind }) => kind === 'code');
  return [...text.matchAll(MODULE_PATH)].flatMap(({ indices }) => {
    const [start, end] = indices?.[2] ?? [0, 0];
    if (!findRangeAt(mdxBlocks, start) || findRangeAt(codeSpans, start)) return [];
    return createLink('module', { start, end, text: text.slice(start, end) });
  });
}

/** Returns the destination of each `[[1]](a.md)`. Obsidian reads a wikilink there, and CommonMark a bracketed label. */
function findCitationLinks({ text, inline }: Tree): Link[] {
  return inline.elements.flatMap(({ link, end }) => {
    const destination = link?.syntax === 'wiki' && text[end] === '(' ? scanDestination(text, end) : undefined;
    if (destination === undefined) return [];
    return (
      parseDestination(text.slice(destination.start, destination.end), destination.start, destination.angled) ?? []
    );
  });
}

/** Returns the references in HTML attributes, MDX imports and citations, and the links in admonitions. */
export function findBodyMentions(text: string, bodyStart: number = 0): Link[] {
  if (!mayContainLocalAttribute(text) && !mayContainAdmonition(text) && !OTHER_MENTION_PREFILTER.test(text)) return [];
  return expandAdmonitions(new Tree(text, bodyStart)).flatMap(({ tree, toNote }, index) => {
    const links = index === 0 ? [] : [...tree.inline.links, ...tree.scanResult.definitions];
    return [...links, ...findAttributeLinks(tree), ...findModuleLinks(tree), ...findCitationLinks(tree)].map((link) =>
      mapLinkRanges(link, toNote),
    );
  });
}

/** Returns the references in `string`, a frontmatter value of `text` that is not itself a single link. */
export function findPropertyMentions(text: string, string: YamlString): Link[] {
  const { value, key, quoting, start, end } = string;
  const valueRange = { start: 0, end: value.length };
  let links: Link[] = [];
  // YAML parses an unquoted wikilink as a nested list.
  if (quoting === 'plain' && text.startsWith('[[', start - 2) && text.startsWith(']]', end))
    links = [parseWikilink(value, 0) ?? []].flat();
  else if (value.includes('[')) links = scanInline(value, [{ ...valueRange, tableRow: false }]).links;
  else if (isAttachmentPath(value) && !NAMING_PROPERTIES.test(key))
    links = [createLink('bare', { ...valueRange, text: value })];
  return mapLinksToSource(text, string, value.includes('<') ? [...links, ...findBodyMentions(value)] : links);
}
