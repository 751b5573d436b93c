// Builds the references for the links and strings of a Dataview query.
import { escapeRegExp } from '../../../core/regexp.ts';
import { formatTargetWithSubpath, parseWikilink } from '../../../formats/link.ts';
import type { LinkReference, NameReference } from '../../../formats/name-reference.ts';
import { buildWrappingEdits, copyWithEdit, type Edit, type Range } from '../../../formats/splice.ts';
import { isTag } from '../../../formats/tags.ts';
import { toHeadingSubpath } from '../note-fields.ts';
import type { StaticType } from './static-types.ts';

/** The range includes the quotes. */
export interface StringLiteral extends Range {
  value: string;
  /** For a regular expression, whose literal part is `value`: returns the pattern for another value. */
  toPattern?: (value: string) => string;
}

/** A condition that compares a string literal with another operand. The range covers the whole condition. */
export interface Condition extends Range {
  match: 'equals' | 'prefix' | 'suffix' | 'substring';
  ignoresCase?: boolean;
  isNegated?: boolean;
}

const WIKILINK_PATTERN = /^(!?\[\[)([^[\]]*)\]\]$/;

const LITERAL_PATTERN_SYNTAX = /^(\^|\.\*|)([^\\^$.*+?()[\]{}|]+)(\$|\.\*|)$/;

/** Converts a regular expression that is only a literal text, with anchors or `.*`, to the equivalent comparison. */
export function parseLiteralPattern(
  literal: StringLiteral,
  isAnchored: boolean,
): { literal: StringLiteral; match: Condition['match'] } | undefined {
  const [, head = '', value, tail = ''] = LITERAL_PATTERN_SYNTAX.exec(literal.value) ?? [];
  if (value === undefined) return undefined;
  const isAtStart = head === '^' || (isAnchored && head === '');
  const isAtEnd = tail === '$' || (isAnchored && tail === '');
  const match = isAtStart ? (isAtEnd ? 'equals' : 'prefix') : isAtEnd ? 'suffix' : 'substring';
  return {
    literal: { ...literal, value, toPattern: (text) => head + text.split('/').map(escapeRegExp).join('/') + tail },
    match,
  };
}

export function formatString(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&')}"`;
}

/** `text` is a wikilink or a bare target. `format` converts the new text to the token that replaces `range`. */
export function createLinkReference(
  { start, end }: Range,
  text: string,
  format: (text: string) => string = String,
): LinkReference[] {
  const [, opening = '', inner = text] = WIKILINK_PATTERN.exec(text) ?? [];
  const link = parseWikilink(inner, opening.length);
  if (link === undefined) return [];
  const rename = (newName: string): Edit[] | undefined =>
    opening !== '' && /[[\]]/.test(newName)
      ? undefined
      : [{ start, end, text: format(text.slice(0, link.start) + newName + text.slice(link.linkTargetEnd)) }];
  return [{ kind: 'link', start, end, name: formatTargetWithSubpath(link), link, rename }];
}

/** Returns the reference in `literal`, if `condition` compares it with a value of a `type` that contains names. */
export function createComparisonReference(
  source: string,
  literal: StringLiteral,
  type: StaticType,
  condition: Condition,
): NameReference[] {
  if (type.kind !== 'string' && type.kind !== 'value') return [];
  const { start, end, value, toPattern = String } = literal;
  const isText = type.kind === 'string' ? type.part === 'text' : type.isRaw;
  if (isText && WIKILINK_PATTERN.test(value)) return createLinkReference(literal, value, formatString);
  const isLowerCase = type.kind === 'string' && type.isLowerCase === true;
  if (isLowerCase && value !== value.toLowerCase() && !condition.ignoresCase) return [];
  const buildReference = (name: string, toValue: (newName: string) => string): Omit<LinkReference, 'kind' | 'link'> => {
    const buildEdit = (newName: string): Edit => ({
      start,
      end,
      text: formatString(toPattern(toValue(isLowerCase ? newName.toLowerCase() : newName))),
    });
    const operator = condition.isNegated ? 'AND' : 'OR';
    return {
      start,
      end,
      name,
      owner: type.owner,
      rename: (newName) => [buildEdit(newName)],
      widen: (newName) =>
        buildWrappingEdits(condition, '(', ` ${operator} ${copyWithEdit(source, condition, buildEdit(newName))})`),
    };
  };
  const comparison = { match: condition.match, ignoresCase: condition.ignoresCase === true || isLowerCase };
  if (type.kind === 'string' && type.part === 'heading')
    return [{ kind: 'heading', normalizeHeading: toHeadingSubpath, ...comparison, ...buildReference(value, String) }];
  if (type.kind === 'string' && type.part !== 'tag' && type.part !== 'text' && type.part !== 'heading')
    return [{ kind: 'path', part: type.part, ...comparison, ...buildReference(value, String) }];
  const [, hash = '', tag = '', slash = ''] = /^(#?)(.*?)(\/?)$/s.exec(value) ?? [];
  const property = type.kind === 'value' ? type.keys.at(-1) : undefined;
  const isTagList = type.kind === 'string' ? type.part === 'tag' : /^tags?$/i.test(property ?? '');
  if (!isTag(tag) || (hash === '' && !isTagList)) return [];
  // The strings of `file.tags` start with `#`, so a name without it can only be their substring or suffix.
  if (type.kind === 'string' && hash === '' && (condition.match === 'equals' || condition.match === 'prefix'))
    return [];
  const anchoredMatch = condition.match === 'suffix' ? 'equals' : 'prefix';
  const match = hash === '' || condition.match === 'equals' ? condition.match : anchoredMatch;
  return [
    {
      kind: 'tag',
      ...comparison,
      // `#a/` matches only the tags nested under `a`, and never `#ab`.
      match: slash === '' ? match : 'equals',
      property: isTagList ? undefined : property,
      ...buildReference(tag, (newName) => hash + newName + slash),
    },
  ];
}
