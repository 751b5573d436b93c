// Matches the links of a file before an edit with those after it. A link that the edit wrote entirely is new; a link
// that it only partly changed is the same link.
import { appendToGroup } from '../../core/collections.ts';
import { createLineCounter } from '../../formats/lines.ts';
import { formatTargetWithSubpath, type Link } from '../../formats/link.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';

export interface LinkPair<LinkType = Link> {
  before: LinkType;
  /** Undefined if the link's text remains but no longer parses as a link. */
  after: LinkType | undefined;
  /** The line number in the edited text. */
  line: number;
  /** True if the links are paired only because their targets are equal. */
  isRetyped?: boolean;
}

/** Returns one pair per link of `before`, except the links that the edit removed entirely. */
export function pairLinks(before: LinkedFile, after: LinkedFile): LinkPair[] {
  const offsetMap = after.getOffsetMap(before);
  const getLineNumber = createLineCounter(after.text);
  // A link is identified by the brackets or quotes on either side of its target.
  const getDelimiterOffsets = (link: Link): number[] => [link.start - 1, link.linkTargetEnd];
  const linksByDelimiter = new Map<number, Link>();
  for (const link of after.references)
    for (const offset of getDelimiterOffsets(link)) linksByDelimiter.set(offset, link);
  const pairs: LinkPair[] = [];
  const unpairedLinks = new Set(after.references);
  const overwrittenLinks: Link[] = [];
  for (const link of before.references) {
    const mappedOffsets = getDelimiterOffsets(link).flatMap((offset) =>
      /\S/.test(before.text.charAt(offset)) ? (offsetMap.mapForward(offset) ?? []) : [],
    );
    const counterpart = mappedOffsets
      .map((offset) => linksByDelimiter.get(offset))
      .find((candidate) => candidate !== undefined);
    if (mappedOffsets[0] === undefined) overwrittenLinks.push(link);
    // An edit that spans from inside one link into another leaves one link, which is reported once.
    else if (counterpart === undefined || unpairedLinks.delete(counterpart))
      pairs.push({ before: link, after: counterpart, line: counterpart?.line ?? getLineNumber(mappedOffsets[0]) });
  }
  // A link that was rewritten with the same target, as when the entire note is replaced, is the same link.
  const linksByTarget = new Map<string, Link[]>();
  for (const link of [...unpairedLinks].reverse()) appendToGroup(linksByTarget, formatTargetWithSubpath(link), link);
  for (const link of overwrittenLinks) {
    const counterpart = linksByTarget.get(formatTargetWithSubpath(link))?.pop();
    if (counterpart) pairs.push({ before: link, after: counterpart, line: counterpart.line, isRetyped: true });
  }
  return pairs;
}
