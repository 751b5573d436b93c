// Matches the heading name that a caller passes with the headings of a note.
import { foldName } from '../../core/paths.ts';
import type { Heading } from './block-types.ts';

type HeadingName = Pick<Heading, 'level' | 'text'>;

/** Maps a heading's text to the key by which it is compared. An empty key matches nothing. */
type KeyFunction = (text: string) => string;

const EMOJI = /[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]|[#*\d]\uFE0F?\u20E3/gu;
/** Variation selectors, the zero-width joiner, and the tag characters of a flag. */
const EMOJI_FORMAT_CHARACTER = /\p{Variation_Selector}|\u200D|[\u{E0020}-\u{E007F}]/gu;
const HTML_SPACE = /<br\s*\/?>|&(?:nbsp|ensp|emsp);/gi;
const HTML_TAG = /<\/?[a-z][a-z0-9-]*(?:\s[^<>]*)?\/?>|<!--[^<>]*-->/gi;
const CARD_LIMIT = /\(\d+\)\s*$/;

/** Returns a case-folded key with punctuation as spaces, which is how a link may refer to a heading. */
function getLooseKey(text: string): string {
  return foldName(text)
    .replace(/[\s!-/:-@[-^`{-~]+/g, ' ')
    .trim();
}

function listEmoji(text: string): string {
  return (text.match(EMOJI) ?? []).join('').replace(EMOJI_FORMAT_CHARACTER, '');
}

/** Returns `text` without emoji and HTML, and if `isLane` is true, without a card limit such as `(5)`. */
function stripDecoration(text: string, isLane: boolean): string {
  const plainText = text.replace(HTML_SPACE, ' ').replace(HTML_TAG, '').replaceAll('&amp;', '&');
  const title = isLane ? plainText.replace(CARD_LIMIT, '') : plainText;
  return title.replace(EMOJI, ' ').replace(EMOJI_FORMAT_CHARACTER, '').replace(/\s+/g, ' ').trim();
}

/** Parses a heading argument. A name such as `## Pack` also specifies a level. */
export function parseHeadingName(name: string): { level: number | undefined; text: string } {
  const [prefix = '', hashes] = /^(#{1,6})[ \t]+/.exec(name.trim()) ?? [];
  return { level: hashes?.length, text: name.trim().slice(prefix.length) };
}

/** Splits `Parent#Child` at its last `#`. Returns undefined for a name such as `C#` or `Log #tag`. */
export function splitHeadingPath(name: string): { parent: string; child: string } | undefined {
  const [, parent, child] = /^(.*[^\s#])#([^\s#][^#]*)$/.exec(name) ?? [];
  return parent === undefined || child === undefined ? undefined : { parent, child };
}

/** Returns the `headings` that match `name` by the first of `keyFunctions` that matches any. */
function findByKeys<Item extends HeadingName>(
  headings: readonly Item[],
  name: string,
  keyFunctions: readonly KeyFunction[],
): Item[] {
  const { level, text } = parseHeadingName(name);
  const candidates = headings.filter((heading) => level === undefined || heading.level === level);
  for (const toKey of keyFunctions) {
    const requestedKey = toKey(text);
    const matches = requestedKey === '' ? [] : candidates.filter((heading) => toKey(heading.text) === requestedKey);
    if (matches.length > 0) return matches;
  }
  return [];
}

function findDescendantHeadings<Item extends HeadingName>(headings: readonly Item[], parents: readonly Item[]): Item[] {
  const parentSet = new Set(parents);
  let level = Infinity;
  return headings.filter((heading) => {
    const isDescendant = heading.level > level;
    if (!isDescendant) level = parentSet.has(heading) ? heading.level : Infinity;
    return isDescendant;
  });
}

export interface HeadingMatchOptions {
  /** True if the headings are Kanban lanes, whose card limit is not part of their title. */
  areLanes: boolean;
  /** True if a heading with one emoji matches a name with another. They may be distinct, like `🔴 Bugs` and `🟢 Bugs`. */
  ignoresOtherEmoji?: boolean;
}

/** Returns the `headings` that match `name`, which may be a path such as `Parent#Child`. */
export function findMatchingHeadings<Item extends HeadingName>(
  headings: readonly Item[],
  name: string,
  { areLanes, ignoresOtherEmoji = false }: HeadingMatchOptions,
): Item[] {
  // The strictest comparison that matches wins, so that "C++" and "C#" remain distinct.
  const exactKeys: KeyFunction[] = [(text) => text, foldName];
  const getPlainKey: KeyFunction = (text) => foldName(stripDecoration(text, areLanes));
  const getKeyWithEmoji: KeyFunction = (text) => getPlainKey(text) + listEmoji(text);
  const allKeys: KeyFunction[] = [
    ...exactKeys,
    (text) => (listEmoji(text) === '' ? '' : getKeyWithEmoji(text)),
    getPlainKey,
    getLooseKey,
    (text) => getLooseKey(getPlainKey(text)),
  ];
  function findByName(candidates: readonly Item[], segment: string): Item[] {
    const emoji = ignoresOtherEmoji ? '' : listEmoji(segment);
    const compatible = candidates.filter(({ text }) => emoji === '' || ['', emoji].includes(listEmoji(text)));
    return findByKeys(compatible, segment, allKeys);
  }
  const exact = findByKeys(headings, name, exactKeys);
  if (exact.length > 0) return exact;
  const [first = '', ...rest] = name.split('#').filter((segment) => segment.trim() !== '');
  let nested = rest.length === 0 ? [] : findByName(headings, first);
  for (const segment of rest) nested = findByName(findDescendantHeadings(headings, nested), segment);
  return nested.length > 0 ? nested : findByName(headings, name);
}
