// The record section by which a rename finds the queries and inline fields that may use a name. The index does not
// parse queries: it stores their words, and the rename parses only the files that have all words of the name.
import { foldName } from '../../core/paths.ts';
import { Base } from '../../formats/base.ts';
import { Canvas } from '../../formats/canvas.ts';
import { isAttachmentPath } from '../../formats/embedded-references.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import { findNestedQueries } from '../../formats/located-queries.ts';
import { listNestedMarkdown } from '../../formats/nested-markdown.ts';
import { Note } from '../../formats/note.ts';
import { findLocatedFields, toCanonicalKey, type LocatedField } from '../../formats/plugins/inline-fields.ts';
import { mayContainQuery } from '../../formats/plugins/queries.ts';
import { findIncludeLinks } from '../../formats/plugins/templater.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { DEFAULT_DATAVIEW_MARKERS } from '../../formats/unindexed-references.ts';
import type { FileRecord } from './file-record.ts';
import type { RecordSection } from './record-section.ts';
import type { LinkSummary } from './references.ts';

/** The fields of a link that determine its destination. */
export type LinkAddress = Pick<LinkSummary, 'target' | 'subpath' | 'syntax'>;

/** An empty field is undefined, so that a file with none takes no space. */
export interface QueryNameRecord {
  /** The result of `getWordKeys` for its queries under `DEFAULT_DATAVIEW_MARKERS`, joined by spaces. */
  readonly wordKeys?: string;
  /** The distinct characters that follow a code delimiter. A prefilter for other Dataview markers. */
  readonly codeInitials?: string;
  /** The distinct keys of its inline fields. */
  readonly fieldKeys?: readonly (readonly [key: string, location: LocatedField['location']])[];
  /** The link texts of the notes that its Templater tags include. */
  readonly includeLinks?: readonly string[];
}

const CODE_INITIAL_PATTERN = /[`~]\s*([^\s`~])/gu;
const WORD_PATTERN = /[\p{L}\p{M}\p{N}]+|\p{So}/gu;
/** The key of every file that has any word. */
export const ANY_WORD_KEY = '*';

/** FNV-1a, truncated. A hash keeps the words of hidden queries out of the index, and a collision only costs a read. */
function hashWord(word: string): string {
  let hash = 0x81_1c_9d_c5;
  for (let index = 0; index < word.length; index++) hash = Math.imul(hash ^ word.charCodeAt(index), 0x01_00_01_93);
  return (hash >>> 7).toString(36);
}

/** Returns an index key for each distinct word of `text`, ignoring case. */
export function getWordKeys(text: string): string[] {
  return Array.from(new Set(foldName(text).match(WORD_PATTERN)), hashWord);
}

export function getCodeInitialKey(initial: string): string {
  return `\`${initial}`;
}

export function getFieldIndexKey(fieldKey: string): string {
  return `::${toCanonicalKey(fieldKey.normalize())}`;
}

/** Returns the texts that can contain a name which is not a link or a tag of `content`. */
function listNameTexts(content: LinkedFile, isHidden: boolean): string[] {
  if (content instanceof Base) return [content.text];
  if (content instanceof Note && !mayContainQuery(content.text, DEFAULT_DATAVIEW_MARKERS)) return [];
  const texts = listNestedMarkdown(content);
  const queries = findNestedQueries(texts, DEFAULT_DATAVIEW_MARKERS);
  // A Tasks query can take instructions from the note's properties.
  const hasTasksQuery = content instanceof Note && queries.some(({ language }) => language === 'tasks');
  const nestedTags = texts.flatMap(({ container, tree }) => (container === 'body' || isHidden ? [] : tree.inline.tags));
  return [
    ...queries.flatMap(({ language, source }) => (isHidden && language === 'plugin' ? [] : source)),
    ...(hasTasksQuery ? [content.text.slice(0, content.bodyStart)] : []),
    ...nestedTags.map(({ name }) => name),
  ];
}

/** Returns the tags that only Dataview reads: those of the property `tag`, and several in one string. */
function listNonstandardTagTexts({ properties }: Note): string[] {
  return Object.entries(properties).flatMap(([key, value]) =>
    /^tags?$/i.test(key)
      ? [value]
          .flat()
          .filter((item): item is string => typeof item === 'string' && (key !== 'tags' || /[\s,]/.test(item)))
      : [],
  );
}

function findCodeInitials(content: LinkedFile): string | undefined {
  const text = content instanceof Canvas ? content.cardTexts.map(({ value }) => value).join('\n') : content.text;
  if (!text.includes('`') && !text.includes('~~~')) return undefined;
  return [...new Set(Array.from(text.matchAll(CODE_INITIAL_PATTERN), ([, initial]) => initial))].join('') || undefined;
}

function joinWordKeys(texts: readonly string[]): string | undefined {
  return texts.length > 0 ? [ANY_WORD_KEY, ...getWordKeys(texts.join('\n'))].join(' ') : undefined;
}

function extractQueryNames(content: TextFile): QueryNameRecord {
  if (!(content instanceof LinkedFile)) return {};
  const isNote = content instanceof Note;
  const fields = isNote ? findLocatedFields(content) : [];
  const fieldKeys = new Map(fields.map(({ key, location }) => [`${location} ${key}`, [key, location] as const]));
  const includeLinks = isNote && content.text.includes('<%') ? findIncludeLinks(content.text) : [];
  return {
    wordKeys: joinWordKeys([
      ...listNameTexts(content, false),
      ...(isNote ? listNonstandardTagTexts(content) : []),
      ...fields.map(({ value }) => value).filter(isAttachmentPath),
    ]),
    codeInitials: findCodeInitials(content),
    fieldKeys: fieldKeys.size > 0 ? [...fieldKeys.values()] : undefined,
    includeLinks: includeLinks.length > 0 ? includeLinks : undefined,
  };
}

export const QUERY_NAMES: RecordSection<QueryNameRecord> = {
  name: 'queryNames',
  empty: {},
  extract: extractQueryNames,
  extractFromHidden: (content) =>
    content instanceof LinkedFile
      ? { wordKeys: joinWordKeys(listNameTexts(content, true)), codeInitials: findCodeInitials(content) }
      : {},
};

/** Returns the keys of `record` in the index field `names`. */
export function getNameKeys(record: FileRecord): string[] {
  const { wordKeys, codeInitials = '', fieldKeys = [] } = record.get(QUERY_NAMES);
  return [
    ...(wordKeys?.split(' ') ?? []),
    ...Array.from(codeInitials, getCodeInitialKey),
    ...fieldKeys.map(([key]) => getFieldIndexKey(key)),
  ];
}
