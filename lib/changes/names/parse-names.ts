// Parses the names in a query, which may be in a template and contain tags that are not part of its language.
import type { NameReference, QueryNames } from '../../formats/name-reference.ts';
import type { QueryText } from '../../formats/plugins/queries.ts';
import { findHeuristicNames, toReferencedNames, type ReferencedName } from '../../formats/plugins/query-names.ts';
import { findTemplaterRanges } from '../../formats/plugins/templater.ts';
import { sortRanges, splice, type Range } from '../../formats/splice.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import { parseQueryNames } from '../../query/name-providers.ts';

export interface ParsedQuery extends QueryNames {
  source: string;
  /** The text that was parsed: the source, with each template tag masked by text of equal length. */
  maskedSource: string;
}

/** A letter that no real name contains, so a masked tag parses as part of a name or string. */
export const MASK_CHARACTER = '\u{a66e}';
const TEMPLATE_VARIABLE_PATTERN = /\{\{(?:date|time|title|VALUE|DATE)\b[^{}\n]*\}\}/g;

function findTemplateTags(source: string): Range[] {
  const variables = [...source.matchAll(TEMPLATE_VARIABLE_PATTERN)].map(({ 0: text, index }) => ({
    start: index,
    end: index + text.length,
  }));
  const tags = sortRanges([...findTemplaterRanges(source), ...variables]);
  let end = 0;
  return tags.filter((tag) => {
    const isOutermost = tag.start >= end;
    end = Math.max(end, tag.end);
    return isOutermost;
  });
}

export function parseNames(query: QueryText, properties?: Properties): ParsedQuery {
  const { source, language } = query;
  const tags = language === 'script' || language === 'plugin' ? [] : findTemplateTags(source);
  if (tags.length === 0) return { ...parseQueryNames(query, properties), source, maskedSource: source };
  const masks = tags.map(({ start, end }) => {
    const isStatement = /^<%[-_]?\*/.test(source.slice(start, end));
    return { start, end, text: (isStatement ? ' ' : MASK_CHARACTER).repeat(end - start) };
  });
  const maskedSource = splice(source, masks);
  // What the query selects depends on the tags' values, so `maySelect` does not apply.
  const { references, unparsedTexts = [] } = parseQueryNames({ ...query, source: maskedSource }, properties);
  const tagTexts = tags.map(({ start, end }) => source.slice(start, end));
  return { references, unparsedTexts: [...unparsedTexts, ...tagTexts], source, maskedSource };
}

/** Returns every name in `query`: those that its parser reports, and the probable ones in its unparsed parts. */
export function listQueryNames(query: QueryText, properties?: Properties): ReferencedName[] {
  const { references, unparsedTexts = [] } = parseNames(query, properties);
  // A link that is compared with a property has two references. That of the kind `linkText` stands for both.
  const linkTexts = references.filter(({ kind }) => kind === 'linkText');
  const isComparedLink = ({ kind, start, enclosing }: NameReference): boolean =>
    kind === 'link' && linkTexts.some((linkText) => linkText.start === start && linkText.enclosing === enclosing);
  return [
    ...references
      .filter((reference) => !isComparedLink(reference))
      .flatMap((reference) => {
        const kind = reference.kind === 'linkText' ? 'link' : reference.kind;
        return toReferencedNames(kind, reference.name).map((name) => ({ ...name, reference }));
      }),
    ...unparsedTexts.flatMap((source) => findHeuristicNames({ language: query.language, source })),
  ];
}
