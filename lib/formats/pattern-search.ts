// Finds the matches of a regular expression in a text, and expands the group references of their replacement.
import { createInvalidArgumentError, quote, type VaultError } from '../core/errors.ts';
import { compilePattern } from '../core/regexp.ts';
import { isWholeWord } from './literal-search.ts';
import type { Edit } from './splice.ts';

/** Literal text, or the index or name of a group. */
type TemplatePart = string | { group: number } | { name: string };

const TEMPLATE_TOKEN = /(\$(?:[$&]|\d\d?|<[^<>]*>|\{\w+\}))/;
const COMBINING_ACCENT = /[\u0300-\u036f]/;

function createReferenceError(reference: string, groupCount: number): VaultError {
  return createInvalidArgumentError(
    `${quote(reference)} in content refers to no group of old_text, which has ${groupCount}. Write $1 or $<name> for a group, $& for the match, and $$ for a dollar sign.`,
  );
}

/** Splits `template` at its references, as `String.replace` does. Throws for one to a group that `pattern` lacks. */
function parseTemplate(template: string, pattern: RegExp): TemplatePart[] {
  // The empty alternative matches first, and the result lists every group.
  const emptyMatch = new RegExp(`|${pattern.source}`, pattern.flags).exec('') as RegExpExecArray;
  const groupCount = emptyMatch.length - 1;
  const tokens = template.split(TEMPLATE_TOKEN);
  const backslashReference = groupCount > 0 && tokens.length === 1 ? /\\[1-9]/.exec(template)?.[0] : undefined;
  if (backslashReference) throw createReferenceError(backslashReference, groupCount);
  return tokens.flatMap((token, index): TemplatePart[] => {
    if (index % 2 === 0) return [token];
    if (token === '$$') return ['$'];
    if (token === '$&') return [{ group: 0 }];
    const name = token.slice(2, -1);
    if (token[1] === '<' && Object.hasOwn(emptyMatch.groups ?? {}, name)) return [{ name }];
    // With fewer than 10 groups, `$10` is group 1 and a zero.
    for (const length of [3, 2]) {
      const group = Number(token.slice(1, length));
      if (group >= 1 && group <= groupCount) return [{ group }, token.slice(length)];
    }
    throw createReferenceError(token, groupCount);
  });
}

function expandTemplate(parts: readonly TemplatePart[], match: RegExpExecArray): string {
  let text = '';
  for (const part of parts) {
    if (typeof part === 'string') text += part;
    else text += ('name' in part ? match.groups?.[part.name] : match[part.group]) ?? '';
  }
  return text;
}

/**
 * Returns a function that finds the non-empty matches of `source`, each with its replacement. As in a search, a match
 * lies within one line, unless `source` contains a line break or `\n`. The function has no time limit.
 */
export function createPatternFinder(
  source: string,
  template: string,
  isCaseSensitive: boolean,
  wholeWords: boolean,
): (text: string) => Edit[] {
  const pattern = compilePattern(source, isCaseSensitive ? 'gm' : 'gim');
  const parts = parseTemplate(template, pattern);
  const spansLines = /\n|(?<!\\)(?:\\\\)*\\n/.test(source);
  return (text) => {
    const edits: Edit[] = [];
    let offset = 0;
    for (const segment of spansLines ? [text] : text.split('\n')) {
      pattern.lastIndex = 0;
      for (let match = pattern.exec(segment); match; match = pattern.exec(segment)) {
        const range = { start: offset + match.index, end: offset + pattern.lastIndex };
        const isValid =
          range.end > range.start &&
          !COMBINING_ACCENT.test(text.charAt(range.end)) &&
          (!wholeWords || isWholeWord(text, range));
        if (isValid) edits.push({ ...range, text: expandTemplate(parts, match) });
        else pattern.lastIndex = match.index + ((segment.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1);
      }
      offset += segment.length + 1;
    }
    return edits;
  };
}
