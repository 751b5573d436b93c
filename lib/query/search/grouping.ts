// Finds the parentheses that group conditions in a query of Obsidian's search.
import { splice, type Edit, type Range } from '../../formats/splice.ts';

/** The range includes the parentheses, and the minus sign and `operator` before them, as in `-path:(A B)`. */
export interface Group extends Range {
  operator: string;
  negated: boolean;
}

export interface Grouping {
  /** The query with spaces in place of its patterns and its groups' delimiters, so that the rest can be tokenized. */
  maskedSource: string;
  /** In the order of their starts. */
  groups: Group[];
  /** The regular expressions. */
  patterns: string[];
  /** The pairs of parentheses that open within a word, as in `f(x)`, and so are plain text. */
  textPairs: Range[];
  /** True if a parenthesis has no counterpart, as in `:)`. It is plain text. */
  isUnbalanced: boolean;
}

export const NAME_OPERATORS = ['path', 'file', 'tag'];
/** The other operators of Obsidian's search. */
export const UNSUPPORTED_OPERATORS = [
  'line',
  'block',
  'section',
  'content',
  'task',
  'task-todo',
  'task-done',
  'match-case',
  'ignore-case',
];

/** Matches a parenthesis, and the phrases, properties and patterns in which one is plain text. */
const GROUPING_PATTERN =
  /"(?:[^"\\]|\\.){0,1000}"|\[(?:[^[\]]|\[\[[^[\]]*\]\]){0,1000}\]|(?<=(?:^|[\s(])-?(?:[a-z-]{1,12}:)?)\/(?:[^/\\\n]|\\.){1,1000}\/(?![^\s)])|[()]/gi;
/** Matches words between slashes, which mark emphasis within a sentence, as in "papers on /slip flow/". */
const SLASHED_WORDS_PATTERN = /^\/[\p{L}\p{N} ,'-]+\/$/u;
/** Matches the part of a word after which a parenthesis opens a group. */
const GROUP_PREFIX_PATTERN = new RegExp(
  `^(-?)(?:(${[...NAME_OPERATORS, ...UNSUPPORTED_OPERATORS].join('|')}):)?$`,
  'i',
);

/** Returns the group that the parenthesis at `index` opens, if any. `minStart` is the end of the previous delimiter. */
function openGroup(source: string, index: number, minStart: number): Group | undefined {
  const precedingText = source.slice(minStart, index).split(/\s/).at(-1) ?? '';
  const prefix = precedingText === 'OR' ? '' : precedingText;
  const match = GROUP_PREFIX_PATTERN.exec(prefix);
  if (match === null) return undefined;
  const [, minus, operator = ''] = match;
  return { operator: operator.toLowerCase(), negated: minus === '-', start: index - prefix.length, end: source.length };
}

function createMask(start: number, end: number): Edit {
  return { start, end, text: ' '.repeat(end - start) };
}

export function maskGrouping(rawSource: string): Grouping {
  const source = rawSource.replace(/[“”]/g, '"');
  const groups: Group[] = [];
  const patterns: string[] = [];
  const textPairs: Range[] = [];
  const masks: Edit[] = [];
  const openParentheses: { index: number; group: Group | undefined }[] = [];
  let hasUnopenedParenthesis = false;
  let delimiterEnd = 0;
  for (const { 0: token, index } of source.matchAll(GROUPING_PATTERN)) {
    const end = index + token.length;
    if (token.startsWith('/')) {
      const isProse = openParentheses.length === 0 && source[index - 1] === ' ' && SLASHED_WORDS_PATTERN.test(token);
      if (isProse) continue;
      patterns.push(token);
      masks.push(createMask(index, end));
    } else if (token === '(') {
      const group = openGroup(source, index, delimiterEnd);
      openParentheses.push({ index, group });
      if (group) delimiterEnd = end;
    } else if (token === ')') {
      const opening = openParentheses.pop();
      if (opening === undefined) hasUnopenedParenthesis = true;
      else if (opening.group === undefined) textPairs.push({ start: opening.index, end });
      else {
        groups.push({ ...opening.group, end });
        masks.push(createMask(opening.group.start, opening.index + 1), createMask(index, end));
        delimiterEnd = end;
      }
    }
  }
  return {
    maskedSource: splice(source, masks),
    groups: groups.sort((first, second) => first.start - second.start),
    patterns,
    textPairs,
    isUnbalanced: hasUnopenedParenthesis || openParentheses.length > 0,
  };
}
