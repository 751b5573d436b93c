// References that Obsidian does not index and that no repair can rewrite. A write that makes one stale returns a warning.
import type { FileKind } from '../core/paths.ts';
import { parseDestination } from './link.ts';
import { findHeuristicNames, findLinkNames, toReferencedNames, type ReferencedName } from './plugins/query-names.ts';

export interface UnindexedReference {
  name: ReferencedName;
  /** Describes what contains the reference, as the subject of a sentence: "A query". */
  container: string;
}

export const DEFAULT_DATAVIEW_MARKERS = { inline: '=', inlineScript: '$=', scriptLanguage: 'dataviewjs' };

export function toUnindexedReferences(container: string, names: readonly ReferencedName[]): UnindexedReference[] {
  return names.map((name) => ({ name, container }));
}

/** Returns the link of each card in `text`, a canvas that does not parse, that shows a heading or block. */
function findUnparsedCardLinks(text: string): ReferencedName[] {
  return text.split('{').flatMap((card) => {
    const file = /"file"\s*:\s*"([^"\n]+)/.exec(card)?.[1];
    const subpath = /"subpath"\s*:\s*"(#[^"\n]+)/.exec(card)?.[1];
    return file && subpath ? toReferencedNames('link', file + subpath) : [];
  });
}

/** Returns the probable links in `text`, the unparsable part of a file: a note's frontmatter, or a canvas or base. */
export function findUnparsedLinks(kind: FileKind, text: string): ReferencedName[] {
  const destinations = [...text.matchAll(/\]\(<?([^()<>\n]+)/g)].flatMap(
    ([, rawDestination = '']): ReferencedName[] => {
      const link = parseDestination(rawDestination, 0, false);
      return link ? [{ kind: 'link', link }] : [];
    },
  );
  const paths = text.split(/["'\n]|: |- /).filter((value) => /\.\w+\s*$/.test(value.slice(-12)));
  const calls = kind === 'base' ? findHeuristicNames({ language: 'script', source: text }) : [];
  return [
    ...findLinkNames(text),
    ...destinations,
    ...paths.flatMap((path) => toReferencedNames('link', path)),
    ...calls,
    ...(kind === 'canvas' ? findUnparsedCardLinks(text) : []),
  ];
}
