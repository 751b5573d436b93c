// Splits a query of Obsidian's search into conditions and plain words.
import { isTag, withoutHash } from '../../formats/tags.ts';

type ParsedCondition = { negated: boolean } & (
  | { kind: 'word' | 'phrase' | 'tag' | 'path' | 'file'; value: string }
  | { kind: 'property'; name: string; value: string | undefined }
);

/** `source` is the raw text of the condition in the query. `isCaseSensitive` applies to a word or a phrase. */
export type Condition = ParsedCondition & { source: string; isCaseSensitive?: boolean };

const TOKEN_PATTERN =
  /(-?)(?:"((?:[^"\\]|\\.){1,1000})"|(tag|path|file):(?:"([^"]+)"|([^\s"]+))|\[([^\s[\]:][^[\]:]*)(?::((?:[^[\]]|\[\[[^[\]]*\]\]){1,1000}))?\](?![(\]]))|\S+/gi;

function parseCondition(match: RegExpExecArray): ParsedCondition | undefined {
  const [token, minus, phrase, operator, quotedValue, bareValue, name, propertyValue] = match;
  const negated = minus === '-';
  if (phrase?.trim()) return { kind: 'phrase', value: phrase.replace(/\\(["\\])/g, '$1').trim(), negated };
  if (operator !== undefined) {
    const kind = operator.toLowerCase() as 'tag' | 'path' | 'file';
    const value = quotedValue ?? bareValue ?? '';
    return kind === 'tag' && !isTag(withoutHash(value)) ? undefined : { kind, value, negated };
  }
  if (name !== undefined) {
    const stripQuotes = (text: string): string => text.trim().replace(/^"(.*)"$/, '$1');
    return { kind: 'property', name: stripQuotes(name), value: propertyValue && stripQuotes(propertyValue), negated };
  }
  return /^-[\p{L}\p{N}]/u.test(token) ? { kind: 'word', value: token.slice(1), negated: true } : undefined;
}

/** `condition` is undefined for a plain word. */
export interface SearchToken {
  source: string;
  offset: number;
  condition: Condition | undefined;
}

/** A token that is not a well-formed condition is a plain word. */
export function tokenizeSearchQuery(query: string): SearchToken[] {
  return Array.from(query.replace(/[“”]/g, '"').matchAll(TOKEN_PATTERN), (match) => {
    const [source] = match;
    const condition = parseCondition(match);
    return { source, offset: match.index, condition: condition && { ...condition, source } };
  });
}
