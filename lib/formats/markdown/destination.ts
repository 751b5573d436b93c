import type { Range } from '../splice.ts';
import { findMatchEnd } from './block-syntax.ts';

export interface Destination extends Range {
  angled: boolean;
  /** The offset after the closing parenthesis. */
  after: number;
}

/** Bounds the work that a run of unclosed `[a](` can cause. */
const MAX_PARENTHESIS_DEPTH = 32;
const SPACE = /[ \t]*(?:\n[ \t]*)?/y;
const ANGLED = /<[^<>\n]*>/y;
const BARE_STOP = /[\0- ()\\]/g;
const TITLE_AND_CLOSER =
  /(?:[ \t\n]+(?:"[^"]*(?:(?<=\\)"[^"]*){0,20}"|'[^']*(?:(?<=\\)'[^']*){0,20}'|\([^()]*\)))?[ \t\n]*\)/y;

function findBareDestinationEnd(text: string, start: number): number {
  let depth = 0;
  for (let offset = start; ; offset++) {
    offset = findMatchEnd(BARE_STOP, text, offset) - 1;
    if (offset < 0) return -1;
    const character = text[offset];
    if (character === '\\') offset += /[()\\]/.test(text.charAt(offset + 1)) ? 1 : 0;
    else if (character === '(') depth++;
    else if (depth === 0) return offset;
    else if (character === ')') depth--;
    else return -1;
    if (depth > MAX_PARENTHESIS_DEPTH) return -1;
  }
}

/** Parses `(destination "title")`, whose opening parenthesis is at `offset`. */
export function scanDestination(text: string, offset: number): Destination | undefined {
  const start = findMatchEnd(SPACE, text, offset + 1);
  const angled = text[start] === '<';
  const end = angled ? findMatchEnd(ANGLED, text, start) : findBareDestinationEnd(text, start);
  const after = end < 0 ? -1 : findMatchEnd(TITLE_AND_CLOSER, text, end);
  if (after < 0) return undefined;
  return angled ? { start: start + 1, end: end - 1, angled, after } : { start, end, angled, after };
}
