// Finds delimiter pairs that can span several Markdown blocks: HTML elements and Templater code.
import { appendToGroup } from '../../core/collections.ts';
import type { Note } from '../note.ts';
import { findTemplaterRanges } from '../plugins/templater.ts';
import { sortRanges, findRangeAt, type Range } from '../splice.ts';
import type { Tree } from './tree.ts';

/** `start` and `end` are the offsets of the opening and the closing delimiter. */
export interface TagPair extends Range {
  description: string;
}

const HTML_TOKEN = /<!--[^]*?(?:-->|$)|<(\/?)([a-z][a-z0-9-]*)(?:\s[^<>]*)?>/gi;
const SCRIPT_TOKEN = /"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'|[{}]/g;

function findHtmlPairs({ text, blocks, inline }: Tree): TagPair[] {
  const pairs: TagPair[] = [];
  const openingOffsets = new Map<string, number[]>();
  for (const { start, end } of sortRanges([...blocks, ...inline.elements].filter(({ kind }) => kind === 'html'))) {
    for (const { 0: tag, 1: slash, 2: rawName, index } of text.slice(start, end).matchAll(HTML_TOKEN)) {
      if (rawName === undefined || tag.endsWith('/>')) continue;
      const name = rawName.toLowerCase();
      if (slash === '') appendToGroup(openingOffsets, name, start + index);
      const opening = slash === '' ? undefined : openingOffsets.get(name)?.pop();
      if (opening !== undefined) pairs.push({ start: opening, end: start + index, description: `<${name}> element` });
    }
  }
  return pairs;
}

/** Returns each Templater tag, and each pair of braces in the tags' code, as in `<%* if (x) { %> … <%* } %>`. */
function findTemplaterPairs(text: string): TagPair[] {
  const pairs: TagPair[] = [];
  const openingOffsets: number[] = [];
  for (const { start, end } of findTemplaterRanges(text)) {
    pairs.push({ start, end: end - 1, description: 'Templater tag' });
    for (const { 0: token, index } of text.slice(start, end).matchAll(SCRIPT_TOKEN)) {
      if (token === '{') openingOffsets.push(start + index);
      const opening = token === '}' ? openingOffsets.pop() : undefined;
      if (opening !== undefined) pairs.push({ start: opening, end: start + index, description: 'Templater block' });
    }
  }
  return pairs;
}

/** Returns a pair of which exactly one delimiter is in `range`. */
export function findSplitPair(note: Note, range: Range): TagPair | undefined {
  if (!/[<{}]|%>/.test(note.text.slice(range.start, range.end))) return undefined;
  const isInRange = (offset: number): boolean => findRangeAt([range], offset) !== undefined;
  const pairs = [...(note.text.includes('</') ? findHtmlPairs(note.scanTree()) : []), ...findTemplaterPairs(note.text)];
  return pairs.find(({ start, end }) => isInRange(start) !== isInRange(end));
}
