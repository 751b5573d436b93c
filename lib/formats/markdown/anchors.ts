// Resolves a link subpath to a heading, block or footnote, and builds the subpath for one. An anchor is the offset of a
// syntax marker (`#`, `^` or `[^`), which survives an edit of the heading text.
import { foldName } from '../../core/paths.ts';
import type { Note } from '../note.ts';
import {
  AnchorIndex,
  getHeadingKey,
  splitSubpath,
  type AnchoredHeading,
  type AnchoredMarker,
  type HeadingPath,
} from './anchor-index.ts';
import type { Heading } from './block-types.ts';

export { getHeadingKey };

/** What the subpath of a link can name in a note, as plain data. Here an anchor is an index into one of the lists. */
export interface Outline {
  readonly headings: readonly (readonly [level: number, text: string])[];
  /** Each `^id` and `[^label]`. */
  readonly markers: readonly string[];
}

const outlineIndexes = new WeakMap<Outline, AnchorIndex>();

export function getHeadingAnchor(note: Note, { start, end, textStart }: Heading): number {
  return note.text.slice(start, textStart).includes('#') ? start : end - 1;
}

/** Returns the heading text without the characters that a subpath cannot contain. */
export function toSubpathSegment({ text }: Pick<AnchoredHeading, 'text'>): string {
  return text
    .replace(/[:#|^\\[\]]|%%/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
}

function listMarkers(note: Note): AnchoredMarker[] {
  const footnotes = note.text.includes('[^') ? note.scanBlocks().footnotes : [];
  return [
    ...note.blockIds.map(({ id, start }) => ({ text: `^${id}`, anchor: start })),
    ...footnotes.map(({ label, start }) => ({ text: `[^${label}]`, anchor: start })),
  ];
}

export function extractOutline(note: Note): Outline {
  return {
    headings: note.headings.map(({ level, text }) => [level, text]),
    markers: listMarkers(note).map(({ text }) => text),
  };
}

function indexNote(note: Note): AnchorIndex {
  return new AnchorIndex(
    () => note.headings.map((heading) => ({ ...heading, anchor: getHeadingAnchor(note, heading) })),
    () => listMarkers(note),
  );
}

function indexOutline({ headings, markers }: Outline): AnchorIndex {
  return new AnchorIndex(
    () => headings.map(([level, text], anchor) => ({ level, text, anchor })),
    () => markers.map((text, anchor) => ({ text, anchor })),
  );
}

function getAnchorIndex(source: Note | Outline): AnchorIndex {
  if (!('markers' in source)) return source.derive(indexNote);
  const index = outlineIndexes.get(source) ?? indexOutline(source);
  outlineIndexes.set(source, index);
  return index;
}

/**
 * Returns the first anchor that `subpath` (`H`, `A#B`, `^id`, `[^footnote]`) resolves to. An empty one resolves to
 * none.
 */
export function findAnchor(source: Note | Outline, subpath: string | undefined): number | undefined {
  return subpath ? getAnchorIndex(source).findAnchor(subpath) : undefined;
}

/** Like `findAnchor`, but falls back to heading slugs, which other Markdown renderers resolve and Obsidian does not. */
export function findAnchorOrSlug(source: Note | Outline, subpath: string | undefined): number | undefined {
  if (!subpath) return undefined;
  return findAnchor(source, subpath) ?? getAnchorIndex(source).anchorsBySlug.get(foldName(subpath));
}

/** Returns the slug of the heading at `anchor`, or undefined if `anchor` is not a heading. */
export function getSlug(source: Note | Outline, anchor: number | undefined): string | undefined {
  for (const [slug, slugAnchor] of getAnchorIndex(source).anchorsBySlug) if (slugAnchor === anchor) return slug;
  return undefined;
}

/** True if `subpath` resolves in `source`. An empty subpath refers to the note itself. */
export function hasSubpath(source: Note | Outline, subpath: string, find: typeof findAnchor = findAnchor): boolean {
  return splitSubpath(subpath).length === 0 || find(source, subpath) !== undefined;
}

/** Returns the heading text, `^id` or `[^label]` at `anchor`. */
export function getAnchorName(note: Note, anchor: number): string {
  const heading = getAnchorIndex(note).headingPaths.get(anchor)?.at(-1)?.heading;
  return heading?.text ?? /^(?:\^[A-Za-z0-9-]+|\[\^[^\]]+\])/.exec(note.text.slice(anchor, anchor + 200))?.[0] ?? '';
}

/** Returns the segments of `oldSubpath`, with each renamed heading replaced by its new name. */
function withNewNames(oldSubpath: string, oldHeadingPath: HeadingPath, headingPath: HeadingPath): string[] {
  return splitSubpath(oldSubpath).flatMap((segment) => {
    const key = getHeadingKey(segment);
    if (headingPath.some((entry) => entry.key === key)) return segment;
    const renamed =
      headingPath.length === oldHeadingPath.length
        ? headingPath[oldHeadingPath.findLastIndex((entry) => entry.key === key)]
        : undefined;
    return renamed ? toSubpathSegment(renamed.heading) : [];
  });
}

/**
 * Returns a subpath that resolves to `anchor`, as close to `previous` as possible. Returns undefined if an earlier
 * heading with the same name shadows every candidate.
 */
export function buildSubpath(
  note: Note,
  anchor: number,
  previous?: { note: Note; subpath: string },
): string | undefined {
  if (previous && findAnchorOrSlug(note, previous.subpath) === anchor) return previous.subpath;
  const wasSlug = previous && findAnchor(previous.note, previous.subpath) === undefined;
  const slug = wasSlug ? getSlug(note, anchor) : undefined;
  if (slug && findAnchorOrSlug(note, slug) === anchor) return slug;
  const headingPath = getAnchorIndex(note).headingPaths.get(anchor) ?? [];
  const names = headingPath.map(({ heading }) => toSubpathSegment(heading));
  const lastName = names.at(-1);
  const resolvesToAnchor = (subpath: string): boolean => findAnchor(note, subpath) === anchor;
  if (lastName === undefined) return [getAnchorName(note, anchor)].find(resolvesToAnchor);
  const oldHeadingPath =
    previous && getAnchorIndex(previous.note).headingPaths.get(findAnchor(previous.note, previous.subpath) ?? -1);
  const renamed =
    previous && oldHeadingPath ? [withNewNames(previous.subpath, oldHeadingPath, headingPath).join('#')] : [];
  const qualifiedNames = names.slice(0, -1).map((parent) => `${parent}#${lastName}`);
  return [...renamed, lastName, ...qualifiedNames.reverse(), names.join('#')].find(resolvesToAnchor);
}

/**
 * Returns a predicate for the subpaths that resolve to one heading in `before` and to another heading of the same name
 * in `after`. Returns undefined if there are no such subpaths.
 */
export function buildShadowedSubpathTest(
  before: Note,
  after: Note,
): ((subpath: string | undefined) => boolean) | undefined {
  const hasDuplicateHeadings = ({ headings }: Note): boolean =>
    new Set(headings.map(({ text }) => getHeadingKey(text))).size < headings.length;
  if (after.hasSameBody(before) || (!hasDuplicateHeadings(before) && !hasDuplicateHeadings(after))) return undefined;
  const offsetMap = after.getOffsetMap(before);
  const isShadowed = (subpath: string | undefined): boolean => {
    const oldAnchor = findAnchor(before, subpath);
    const newAnchor = findAnchor(after, subpath);
    if (oldAnchor === undefined || newAnchor === undefined) return false;
    // If both headings were replaced, as in a full rewrite, they cannot be distinguished.
    const oldAnchorAfter = offsetMap.mapForward(oldAnchor) ?? -1;
    const newAnchorBefore = offsetMap.mapBackward(newAnchor) ?? -1;
    return (
      oldAnchorAfter !== newAnchor &&
      (getAnchorIndex(after).headingPaths.has(oldAnchorAfter) ||
        getAnchorIndex(before).headingPaths.has(newAnchorBefore))
    );
  };
  for (const headingPath of getAnchorIndex(before).headingPaths.values()) {
    const names = headingPath.map(({ heading }) => toSubpathSegment(heading));
    if (isShadowed(names.at(-1)) || isShadowed(names.join('#'))) return isShadowed;
  }
  return undefined;
}
