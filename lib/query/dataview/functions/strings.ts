import { escapeRegExp } from '../../../core/regexp.ts';
import { quote } from '../../../core/errors.ts';
import { replaceWithSizeLimit, checkValueSize, ExpressionError } from '../../values/limits.ts';
import {
  defineOverload,
  defineNullableFunction,
  vectorizeArguments,
  vectorizeFirstArgument,
  defineOptionalOverload,
  type DataviewFunction,
} from './builtin.ts';

const MAX_PATTERN_LENGTH = 10_000;
/** No function in this file takes more than three arguments. */
const vectorizeAllArguments = vectorizeArguments(0, 1, 2);

function compilePattern(source: string, flags: string = ''): RegExp {
  if (source.length > MAX_PATTERN_LENGTH)
    throw new ExpressionError(`a regular expression exceeds ${MAX_PATTERN_LENGTH} characters`, 'TOO_LARGE');
  try {
    return new RegExp(source, flags);
  } catch {
    throw new ExpressionError(`${quote(source)} is not a valid regular expression`);
  }
}

/** Wraps `source` in `^…$` unless it has either anchor. As in Dataview, a top-level alternation is not grouped. */
function anchorPattern(source: string): string {
  return source.startsWith('^') || source.endsWith('$') ? source : `^${source}$`;
}

function splitText(text: string, separator: string, maxPartCount: number | undefined): string[] {
  const pattern = compilePattern(separator);
  // Each capture group in `separator` adds one part per match.
  const groupCount = separator.split('(').length - 1;
  if (groupCount > 0) checkValueSize(groupCount * (text.match(compilePattern(separator, 'g'))?.length ?? 0));
  return text.split(pattern, maxPartCount).map((part: string | undefined) => part ?? '');
}

function truncateText(text: string, length: number, suffix: string): string {
  const retainedLength = length - suffix.length;
  return text.length > retainedLength ? text.slice(0, Math.max(retainedLength, 0)) + suffix : text;
}

function defineStringPredicate(
  run: (first: string, second: string) => boolean,
  nullResult: false | null = null,
): DataviewFunction {
  return {
    overloads: [defineOverload(['string', 'string'], ([first, second]) => run(first, second))],
    vectorizedIndexes: [0, 1],
    nullResult,
  };
}

function definePadFunction(method: 'padStart' | 'padEnd'): DataviewFunction {
  return vectorizeAllArguments(
    defineOptionalOverload(['string', 'number'], 'string', ([text, length, padString]) => {
      checkValueSize(length);
      return text[method](length, padString);
    }),
  );
}

export const STRING_FUNCTIONS: Record<string, DataviewFunction> = {
  lower: vectorizeFirstArgument(defineOverload(['string'], ([text]) => text.toLowerCase())),
  upper: vectorizeFirstArgument(defineOverload(['string'], ([text]) => text.toUpperCase())),
  startswith: defineStringPredicate((text, start) => text.startsWith(start)),
  endswith: defineStringPredicate((text, end) => text.endsWith(end)),
  containsword: defineStringPredicate((text, word) =>
    compilePattern(String.raw`\b${escapeRegExp(word)}\b`, 'i').test(text),
  ),
  regextest: defineStringPredicate((pattern, text) => compilePattern(pattern).test(text), false),
  regexmatch: defineStringPredicate((pattern, text) => compilePattern(anchorPattern(pattern)).test(text), false),
  regexreplace: vectorizeAllArguments(
    defineOverload(['string', 'string', 'string'], ([text, pattern, replacement]) =>
      replaceWithSizeLimit(text, compilePattern(pattern, 'g'), replacement),
    ),
  ),
  replace: vectorizeAllArguments(
    defineOverload(['string', 'string', 'string'], ([text, searchText, replacement]) => {
      const parts = text.split(searchText);
      checkValueSize(text.length + parts.length * (replacement.length - searchText.length));
      return parts.join(replacement);
    }),
  ),
  split: defineNullableFunction(
    defineOptionalOverload(['string', 'string'], 'number', ([text, separator, maxPartCount]) =>
      splitText(text, separator, maxPartCount),
    ),
  ),
  padleft: definePadFunction('padStart'),
  padright: definePadFunction('padEnd'),
  substring: vectorizeAllArguments(
    defineOptionalOverload(['string', 'number'], 'number', ([text, start, end]) => text.substring(start, end)),
  ),
  truncate: vectorizeAllArguments(
    defineOptionalOverload(['string', 'number'], 'string', ([text, length, suffix = '...']) =>
      truncateText(text, length, suffix),
    ),
  ),
};
