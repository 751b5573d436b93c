// Retargets links to the headings and blocks that an edit has renamed or moved.
import { appendToGroup, getOrCreate } from '../../core/collections.ts';
import { quote, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { Link } from '../../formats/link.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';
import {
  getHeadingAnchor,
  buildShadowedSubpathTest,
  findAnchorOrSlug,
  getAnchorName,
  buildSubpath,
} from '../../formats/markdown/anchors.ts';
import type { Heading } from '../../formats/markdown/block-types.ts';
import { Note } from '../../formats/note.ts';
import type { AnchorRename } from '../../formats/renames.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { getLinkKey, type LinkSummary } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { Draft } from '../draft/draft.ts';
import { collectLinkUpdates, findReferringFiles, readFilesWithReference } from './referring-files.ts';
import { findLinkOrigin } from './relative-urls.ts';
import { createHiddenRepairError } from './repair.ts';
import type { LinkDestination, LinkUpdate, FileLinkUpdates } from './format-link.ts';

type FileEdit<File> = { before: File; after: File };

/** The position of a character in a note of the draft. */
export interface NotePosition {
  note: Note;
  offset: number;
}

/** Describes how an edit moved text between notes. */
export interface Relocation {
  /** The notes that the edit read or wrote, in their state before it. */
  notes: readonly Note[];
  /** Returns the new positions of the character at `offset` in `note`. Copied text has two, the original first. */
  mapPosition: (note: Note, offset: number) => NotePosition[];
  /** By old path, the new target of links without a subpath, if it differs. */
  successors?: ReadonlyMap<VaultPath, VaultPath>;
  /** New files, whose names could capture links. */
  createdPaths?: readonly VaultPath[];
}

/** Returns the link target for the anchor at the given position. Throws AMBIGUOUS if no subpath can identify it. */
function getTargetAt(
  draft: Draft,
  { note, offset }: NotePosition,
  previous: { note: Note; subpath: string },
): LinkDestination {
  const subpath = buildSubpath(note, offset, previous);
  if (subpath !== undefined) return { path: note.path, subpath };
  if (draft.isHidden(note.path) || draft.isHidden(previous.note.path)) throw createHiddenRepairError('AMBIGUOUS');
  // The link may be in a hidden note, so the message quotes the anchor's name instead of the link's text.
  const name = getAnchorName(previous.note, findAnchorOrSlug(previous.note, previous.subpath) ?? -1);
  throw new VaultError(
    'AMBIGUOUS',
    `Links to ${quote(name)} would no longer resolve in ${quote(note.path)}, where it would have no name, or that of an earlier heading or block. Rename one of them first.`,
  );
}

/** Returns the new address of `subpath` in `note`, or undefined if it names nothing. Throws like `getTargetAt`. */
function relocateSubpath(
  draft: Draft,
  { mapPosition }: Relocation,
  note: Note,
  subpath: string,
): LinkDestination | undefined {
  const [position] = mapPosition(note, findAnchorOrSlug(note, subpath) ?? -1);
  return position && getTargetAt(draft, position, { note, subpath });
}

/** Describes `relocation`, which moved text to the note `to`, for the repair of queries and bookmarks. */
export function listAnchorRenames(draft: Draft, relocation: Relocation, to: VaultPath): AnchorRename[] {
  return relocation.notes.map((note) => ({
    kind: 'anchor',
    from: note.path,
    to,
    mapSubpath: (subpath) => relocateSubpath(draft, relocation, note, subpath),
  }));
}

/** True if a heading's text changed while its markers remained. An entirely rewritten heading counts as a new one. */
function renamesHeading(before: Note, after: Note): boolean {
  const isUnchanged = ({ text }: Heading, index: number): boolean => after.headings[index]?.text === text;
  if (after.hasSameBody(before) || before.headings.every(isUnchanged)) return false;
  const offsetMap = after.getOffsetMap(before);
  const textsByOffset = new Map(after.headings.map((heading) => [getHeadingAnchor(after, heading), heading.text]));
  return before.headings.some((heading) => {
    const text = textsByOffset.get(offsetMap.mapForward(getHeadingAnchor(before, heading)) ?? -1);
    return text !== undefined && text !== heading.text;
  });
}

export async function filterHeadingRenames(
  draft: Draft,
  edits: readonly FileEdit<TextFile>[],
): Promise<FileEdit<Note>[]> {
  const headingRenames: FileEdit<Note>[] = [];
  for (const { before, after } of edits) {
    if (before instanceof Note && after instanceof Note && renamesHeading(before, after))
      headingRenames.push({ before, after });
    await draft.scheduler.yieldIfDue();
  }
  return headingRenames;
}

/** Returns the `edits` after which a subpath resolves to another heading of the same name. */
export function filterShadowingEdits(edits: readonly FileEdit<TextFile>[]): FileEdit<Note>[] {
  return edits.flatMap(({ before, after }) =>
    before instanceof Note && after instanceof Note && buildShadowedSubpathTest(before, after) ? { before, after } : [],
  );
}

/**
 * Returns the link updates for notes edited in place. A link that cannot be retargeted throws if `isStrict`, and is
 * otherwise left for validation to report.
 */
export async function retargetHeadingLinks(
  draft: Draft,
  edits: FileEdit<Note>[],
  isStrict: boolean,
): Promise<FileLinkUpdates[]> {
  const snapshot = (await draft.snapshot()).withHidden;
  const editsByPath = new Map(
    edits.map((edit) => [edit.after.path, { ...edit, offsetMap: edit.after.getOffsetMap(edit.before) }]),
  );
  function mayNeedRetarget(link: LinkSummary, source: VaultPath): boolean {
    const { subpath } = link;
    const target = subpath ? snapshot.resolve(link, source) : undefined;
    const edit = target && editsByPath.get(target);
    if (!edit || !subpath) return false;
    const offset = edit.offsetMap.mapForward(findAnchorOrSlug(edit.before, subpath) ?? -1);
    return offset !== undefined && buildSubpath(edit.after, offset, { note: edit.before, subpath }) !== subpath;
  }
  const candidates = findReferringFiles(snapshot, [...editsByPath.keys()]);
  const contents = await readFilesWithReference(draft, candidates, mayNeedRetarget);
  return collectLinkUpdates(draft, contents, (link, source) => {
    const { subpath } = link;
    const target = subpath ? snapshot.resolve(link, source) : undefined;
    const edit = target && editsByPath.get(target);
    if (!edit || !subpath) return undefined;
    // A link that the edit itself added refers to the heading that it resolves to now.
    const isNewLink =
      editsByPath.get(source)?.offsetMap.mapBackward(link.start) === undefined && editsByPath.has(source);
    if (isNewLink && findAnchorOrSlug(edit.after, subpath) !== undefined) return undefined;
    const offset = edit.offsetMap.mapForward(findAnchorOrSlug(edit.before, subpath) ?? -1);
    if (offset === undefined) return undefined;
    const previous = { note: edit.before, subpath };
    if (!isStrict && buildSubpath(edit.after, offset, previous) === undefined) return undefined;
    const destination = getTargetAt(draft, { note: edit.after, offset }, previous);
    return { link, destination, previous: { source, target } };
  });
}

/**
 * Returns the link updates for `relocation`. Call it after the draft contains the moved text; `before` is the draft's
 * snapshot from just before that.
 */
export async function retargetRelocatedLinks(
  draft: Draft,
  before: Snapshot,
  relocation: Relocation,
): Promise<FileLinkUpdates[]> {
  const { notes, mapPosition, successors, createdPaths = [] } = relocation;
  const snapshot = before.withHidden;
  const notesByPath = new Map(notes.map((note) => [note.path, note]));
  const paths = [...notesByPath.keys(), ...createdPaths];
  const keys = new Set(paths.map(getLinkKey));

  function getDestination({ subpath }: Link, target: VaultPath): LinkDestination {
    const note = notesByPath.get(target);
    const destination = note && subpath ? relocateSubpath(draft, relocation, note, subpath) : undefined;
    return destination ?? { path: successors?.get(target) ?? target, subpath };
  }

  const updatesByFile = new Map<LinkedFile, LinkUpdate[]>();
  const linksByStart = new Map<Note, Map<number, Link>>();
  const candidates = [...findReferringFiles(snapshot, paths)];
  const otherContents = await readFilesWithReference(
    draft,
    candidates.filter(({ path }) => !notesByPath.has(path)),
    (link, source) => keys.has(getLinkKey(link.target)) && findLinkOrigin(snapshot, link, source) !== undefined,
  );
  for (const content of [...candidates.flatMap(({ path }) => notesByPath.get(path) ?? []), ...otherContents]) {
    const source = content.path;
    const sourceNote = notesByPath.get(source);
    for (const link of content.references) {
      const previous =
        sourceNote || keys.has(getLinkKey(link.target)) ? findLinkOrigin(snapshot, link, source) : undefined;
      if (previous === undefined) continue;
      const createUpdate = (currentLink: Link): LinkUpdate => ({
        link: currentLink,
        destination: getDestination(link, previous.target),
        previous,
      });
      if (sourceNote === undefined) appendToGroup(updatesByFile, content, createUpdate(link));
      for (const { note, offset } of sourceNote ? mapPosition(sourceNote, link.start - 1) : []) {
        const noteLinks = getOrCreate(
          linksByStart,
          note,
          () => new Map(note.references.map((reference) => [reference.start, reference])),
        );
        const currentLink = noteLinks.get(offset + 1);
        if (currentLink) appendToGroup(updatesByFile, note, createUpdate(currentLink));
      }
    }
    await draft.scheduler.yieldIfDue();
  }
  return [...updatesByFile].map(([content, updates]) => ({ content, updates }));
}
