// Finds the probable names in JavaScript, in other plugins' blocks and in queries that do not parse. They can only be
// reported; the names in a valid query come from its parser.
import { parseWikilink, type Link } from '../link.ts';
import type { NameReference } from '../name-reference.ts';
import { TAG_CHARACTERS, withoutHash } from '../tags.ts';
import type { Query, QueryText } from './queries.ts';

/** `reference` is set if a parser reported the name, and so a rename has repaired it. */
export type ReferencedName = { reference?: NameReference } & (
  | { kind: 'link'; link: Link }
  /** A path may refer to a file or a directory, and may be only a suffix of the full path. */
  | { kind: 'path' | 'heading' | 'tag'; text: string }
  /** `isOwn` is true if it is read only from the containing note. */
  | { kind: 'property'; text: string; isOwn?: boolean }
);

const WIKILINK = /\[\[([^[\]\n]+)\]\]/g;
const TAG = new RegExp(`(?<![\\w/\\]#&])#(${TAG_CHARACTERS})`, 'g');
const STRING = /"((?:[^"\\\n]|\\.){0,2000})"|'((?:[^'\\\n]|\\.){0,2000})'/g;
const IDENTIFIER = /(?<![\p{L}\p{N}_#-])([\p{L}_][\p{L}\p{N}_-]*)(?![\p{L}\p{N}_(-])/gu;
const KEYWORD = /^(?:table|list|task|calendar|from|where|sort|group|by|flatten|limit|as|and|or|asc|desc|without)$/i;
/** The text before a string literal determines what kind of name it is. */
const STRING_CONTEXTS: [before: RegExp, kind: ReferencedName['kind']][] = [
  [/(?:\b(?:link|file|image|page|fileLink|hasLink))\(\s*$/, 'link'],
  [/(?:[\w\]]\[|[pP]roperty\()\s*$/, 'property'],
  [/tags?\b[^=\n&|]*$/i, 'tag'],
  [/\b(?:section|header|subpath)\b[^\n&|]*$/, 'heading'],
  [/(?:\bfrom\b[^=]*|(?:\bfile\.(?:name|basename|link)|folder|path|\bpages|\bview)\b[^\n&|]*)$/i, 'path'],
];

export function findLinkNames(text: string): ReferencedName[] {
  return [...text.matchAll(WIKILINK)].flatMap(([, inner = '']) => toReferencedNames('link', inner));
}

export function findQueryTagNames(text: string): ReferencedName[] {
  return [...text.replace(WIKILINK, '').matchAll(TAG)].flatMap(([, name = '']) => toReferencedNames('tag', name));
}

export function toReferencedNames(kind: ReferencedName['kind'], text: string): ReferencedName[] {
  if (kind !== 'link') return [{ kind, text: kind === 'tag' ? withoutHash(text) : text.trim() }];
  const link = parseWikilink(text, 0);
  return link ? [{ kind, link }] : [];
}

function findStringNames(source: string): ReferencedName[] {
  return [...source.matchAll(STRING)].flatMap(({ 1: double, 2: single, index }) => {
    // DataviewJS passes a directory as a quoted string inside a string.
    const text = (double ?? single ?? '').replace(/^\\?"|\\?"$/g, '');
    const before = source.slice(Math.max(index - 80, 0), index);
    const [, kind] = STRING_CONTEXTS.find(([pattern]) => pattern.test(before)) ?? [];
    if (text.includes('[[')) return [];
    return [
      ...(kind ? toReferencedNames(kind, text) : []),
      ...(kind !== 'link' && text.includes('/') ? toReferencedNames('path', text) : []),
    ];
  });
}

function findIdentifierNames(source: string, language: Query['language']): ReferencedName[] {
  const code = source
    .replace(STRING, '""')
    .replace(WIKILINK, '[[]]')
    .replace(/\bwithout id\b/i, '');
  return [...code.matchAll(IDENTIFIER)].flatMap(({ 1: text = '', index }): ReferencedName[] => {
    const before = code.slice(Math.max(index - 30, 0), index);
    const isMember = before.endsWith('.');
    if (/(?:\b(?:file|formula|dv)\.|\bas )$/i.test(before)) return [];
    if (!isMember && (language === 'script' || (language === 'dataview' && KEYWORD.test(text)))) return [];
    const isOwn = language !== 'base' && /(?:\bthis|current\(\))\.$/.test(before);
    return (language === 'base' ? text.split('-') : [text]).map((part) => ({ kind: 'property', text: part, isOwn }));
  });
}

/**
 * Returns `source` with its identifiers and string contents masked. JavaScript identifiers are code, and are preserved.
 */
export function getQuerySkeleton({ language, source }: QueryText): string {
  if (language === 'tasks' && !/\bby\s+function\b/i.test(source)) return source.replace(/[^"()]/g, '');
  const code = source.replace(STRING, '""').replace(/\[\[[^[\]|\n]+\]\]/g, '[[]]');
  return language === 'script' || language === 'tasks' ? code : code.replace(/[\p{L}\p{M}\p{N}_./-]+/gu, 'x');
}

export function findHeuristicNames({ language, source }: QueryText): ReferencedName[] {
  const linksAndTags = [...findLinkNames(source), ...findQueryTagNames(source)];
  if (language === 'plugin') return linksAndTags;
  const isExpression = language === 'dataview' || language === 'base';
  return [
    ...linksAndTags,
    ...findStringNames(source),
    ...findIdentifierNames(source, isExpression ? language : 'script'),
  ];
}
