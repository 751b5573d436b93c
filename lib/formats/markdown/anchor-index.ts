// Resolves a link subpath among the headings, block ids and footnotes of one note.
import { appendToGroup } from '../../core/collections.ts';
import { foldName } from '../../core/paths.ts';
import { withoutBlockId } from './block-ids.ts';

export interface AnchoredHeading {
  readonly level: number;
  readonly text: string;
  /** Unique within the note. */
  readonly anchor: number;
}

export interface AnchoredMarker {
  /** `^id` or `[^label]`. */
  readonly text: string;
  readonly anchor: number;
}

/** A heading preceded by its ancestor headings, outermost first. */
export type HeadingPath = readonly { key: string; heading: AnchoredHeading }[];

/**
 * Returns the key by which Obsidian matches a link to a heading: case-folded, with punctuation other than `-_'` as
 * spaces.
 */
export function getHeadingKey(text: string): string {
  return foldName(text)
    .replace(/[\s!"#$%&()*+,./:;<=>?@[\\\]^`{|}~]+/g, ' ')
    .trim();
}

export function splitSubpath(subpath: string): string[] {
  return subpath.split('#').flatMap((segment) => segment.trim() || []);
}

/** A heading's explicit id: `{#id}`, `{: #id }` in MkDocs, or a comment in MDX or Docusaurus. */
const EXPLICIT_ID = /(?:\{(?::|\/\*)? ?|<!-- ?)#([^\s{}*]+) ?(?:\*\/\}|\}|-->)$/;

function slugifyHeading(text: string): string {
  return foldName(withoutBlockId(text))
    .replace(/\]\([^()]*\)|[^\p{L}\p{N}\p{M} _-]/gu, '')
    .replaceAll(' ', '-');
}

/** True if `keys` is a subsequence of `headingPath`, since a link may skip heading levels. */
function matchesHeadingPath(headingPath: HeadingPath, keys: readonly string[]): boolean {
  let matchedCount = 0;
  for (const { key } of headingPath) if (key === keys[matchedCount]) matchedCount++;
  return matchedCount === keys.length;
}

function buildHeadingPaths(headings: readonly AnchoredHeading[]): Map<number, HeadingPath> {
  const headingPaths = new Map<number, HeadingPath>();
  let headingPath: HeadingPath = [];
  for (const heading of headings) {
    headingPath = [
      ...headingPath.filter((ancestor) => ancestor.heading.level < heading.level),
      { key: getHeadingKey(heading.text), heading },
    ];
    headingPaths.set(heading.anchor, headingPath);
  }
  return headingPaths;
}

/** Indexes heading anchors by `key`, and by `ancestorKey#key` for each ancestor. */
function indexAnchorsByKey(headingPaths: ReadonlyMap<number, HeadingPath>): Map<string, number[]> {
  const byKey = new Map<string, number[]>();
  for (const [anchor, headingPath] of headingPaths) {
    const headingKey = headingPath.at(-1)?.key ?? '';
    appendToGroup(byKey, headingKey, anchor);
    for (const ancestor of headingPath.slice(0, -1)) appendToGroup(byKey, `${ancestor.key}#${headingKey}`, anchor);
  }
  return byKey;
}

function indexAnchorsBySlug(headings: readonly AnchoredHeading[]): Map<string, number> {
  const explicitIds = headings.map(({ text }) => EXPLICIT_ID.exec(foldName(text))?.[1]);
  // An explicit id gets no suffix, so a generated slug that equals one does.
  const counts = new Map<string, number>(explicitIds.flatMap((id) => (id === undefined ? [] : [[id, 1] as const])));
  const bySlug = new Map<string, number>();
  const mkdocsSlugs: [string, number][] = [];
  for (const [index, { text, anchor }] of headings.entries()) {
    const explicitId = explicitIds[index];
    if (explicitId !== undefined) {
      if (!bySlug.has(explicitId)) bySlug.set(explicitId, anchor);
      continue;
    }
    const slug = slugifyHeading(text);
    const count = counts.get(slug) ?? 0;
    counts.set(slug, count + 1);
    bySlug.set(count === 0 ? slug : `${slug}-${count}`, anchor);
    mkdocsSlugs.push([slug.replace(/-+/g, '-').replace(/^-|-$/g, '') + (count === 0 ? '' : `_${count}`), anchor]);
  }
  for (const [slug, anchor] of mkdocsSlugs) if (!bySlug.has(slug)) bySlug.set(slug, anchor);
  return bySlug;
}

/** The entries are reversed so that the first duplicate wins. */
function indexAnchorsByMarker(markers: readonly AnchoredMarker[]): Map<string, number> {
  return new Map(markers.map(({ text, anchor }) => [text.toLowerCase(), anchor] as const).reverse());
}

/** Each lookup table is built on first use. */
export class AnchorIndex {
  readonly #listHeadings: () => readonly AnchoredHeading[];
  readonly #listMarkers: () => readonly AnchoredMarker[];
  #headingPaths: Map<number, HeadingPath> | undefined;
  #anchorsByKey: Map<string, number[]> | undefined;
  #anchorsBySlug: Map<string, number> | undefined;
  #anchorsByMarker: Map<string, number> | undefined;

  constructor(listHeadings: () => readonly AnchoredHeading[], listMarkers: () => readonly AnchoredMarker[]) {
    this.#listHeadings = listHeadings;
    this.#listMarkers = listMarkers;
  }

  /** The path of each heading, by anchor. */
  get headingPaths(): ReadonlyMap<number, HeadingPath> {
    return (this.#headingPaths ??= buildHeadingPaths(this.#listHeadings()));
  }

  /** The heading anchors by explicit id or GitHub's slug, and then by MkDocs' slug. A duplicate gets a numeric suffix. */
  get anchorsBySlug(): ReadonlyMap<string, number> {
    return (this.#anchorsBySlug ??= indexAnchorsBySlug(this.#listHeadings()));
  }

  findAnchor(subpath: string): number | undefined {
    const segments = splitSubpath(subpath);
    const [first] = segments;
    if (first === undefined) return undefined;
    if (segments.length === 1 && /^\^|^\[\^.*\]$/.test(first))
      return (this.#anchorsByMarker ??= indexAnchorsByMarker(this.#listMarkers())).get(first.toLowerCase());
    const byKey = (this.#anchorsByKey ??= indexAnchorsByKey(this.headingPaths));
    const keys = segments.map(getHeadingKey);
    const lastKey = keys.at(-1) ?? '';
    // A journal repeats a heading under every date, so search only under the ancestor with the fewest candidates.
    let candidates = byKey.get(lastKey) ?? [];
    for (const parent of keys.slice(0, -1)) {
      const childAnchors = byKey.get(`${parent}#${lastKey}`) ?? [];
      if (childAnchors.length < candidates.length) candidates = childAnchors;
    }
    return candidates.find((anchor) => matchesHeadingPath(this.headingPaths.get(anchor) ?? [], keys));
  }
}
