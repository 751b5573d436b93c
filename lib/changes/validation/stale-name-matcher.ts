// Matches names (paths, headings, tags, properties and links) that no longer refer to what they did before a draft.
import { getOrCreate } from '../../core/collections.ts';
import { getFileName, foldName, isInTrash, isWithin, withoutExtension, type VaultPath } from '../../core/paths.ts';
import { formatTargetWithSubpath } from '../../formats/link.ts';
import { findAnchorOrSlug } from '../../formats/markdown/anchors.ts';
import { getListItems } from '../../formats/markdown/list-items.ts';
import type { Note } from '../../formats/note.ts';
import { toCanonicalKey } from '../../formats/plugins/inline-fields.ts';
import type { ReferencedName } from '../../formats/plugins/query-names.ts';
import { matchesTag } from '../../formats/tags.ts';
import type { LinkAddress } from '../../index/records/query-names.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isNoteFile } from '../../index/vault-file.ts';
import { hasAnchor } from '../../query/links.ts';
import type { Draft, FileChange } from '../draft/draft.ts';
import { matchesAnyHeading } from '../names/decide-heading.ts';
import { collectPropertyTexts } from '../names/decide-link-text.ts';
import { matchesAnyPath } from '../names/decide-path.ts';
import { createBrokenLinkPredicate } from './broken-links.ts';

export interface Move {
  from: VaultPath;
  to: VaultPath;
  isDirectory: boolean;
}

/** `anchorRemovals` lists the changes that removed a heading or block from a note. */
type RemovedNames = { moves: readonly Move[]; anchorRemovals: readonly FileChange[] };

/** Returns the text of `name` if it is stale. `path` is the file that contains the name. */
export type StaleNameMatcher = (name: ReferencedName, path: VaultPath) => string | undefined;

/** Returns the case-folded headings directly above the list items of `note`. Queries select items by these headings. */
export function getListItemHeadings(note: Note): Set<string> {
  const { headings } = note;
  let precedingCount = 0;
  return new Set(
    getListItems(note).flatMap(({ line }) => {
      while ((headings[precedingCount]?.line ?? Infinity) <= line) precedingCount++;
      return precedingCount > 0 ? foldName(headings[precedingCount - 1]?.text ?? '') : [];
    }),
  );
}

/** Returns the forms of the path `from` that no longer resolve after the move. */
function listStalePathForms({ from, to, isDirectory }: Move): string[] {
  const isRenamed = isInTrash(to) || getFileName(from) !== getFileName(to);
  const paths = isDirectory ? [from] : [from, withoutExtension(from)];
  if (isRenamed) return [...paths, ...paths.map(getFileName)];
  // A bare file name still resolves if only the file's directory changed.
  return paths.filter((path) => isDirectory || path.includes('/'));
}

export async function createStaleNameMatcher(
  draft: Draft,
  before: Snapshot,
  after: Snapshot,
  removedNames: RemovedNames,
): Promise<StaleNameMatcher> {
  const isBroken = createBrokenLinkPredicate(draft, before, after);
  const stalePaths = new Set(removedNames.moves.flatMap(listStalePathForms).map(foldName));
  const movedDirectories = removedNames.moves
    .filter(({ isDirectory }) => isDirectory)
    .map(({ from }) => foldName(from));
  const getSuccessorPaths = ({ origin }: FileChange): VaultPath[] => draft.getSuccessors(origin as VaultPath);
  const successorFiles = removedNames.anchorRemovals.flatMap(getSuccessorPaths).map((path) => after.getFile(path));
  const successors = await draft.readContents(successorFiles.filter(isNoteFile));
  const successorsByPath = new Map(successors.map((note) => [note.path, note]));
  // Per note that lost a heading: its old headings, and the new ones of it and its merge targets. Computed lazily.
  let headingChanges: { oldHeadings: string[]; newHeadings: string[] }[] | undefined;
  const validityByName = new Map<string, boolean>();
  function getHeadingChange(change: FileChange): { oldHeadings: string[]; newHeadings: string[] } {
    const newHeadings = getSuccessorPaths(change)
      .flatMap((path) => successorsByPath.get(path)?.headings ?? [])
      .map(({ text }) => foldName(text));
    return { oldHeadings: [...getListItemHeadings(change.before as Note)], newHeadings };
  }

  function isStaleName(name: Exclude<ReferencedName, { kind: 'link' }>, path: VaultPath): boolean {
    const text = foldName(name.text);
    if (name.kind === 'path') {
      const trimmedPath = text.replace(/^\/|\/$/g, '');
      return stalePaths.has(trimmedPath) || movedDirectories.some((directory) => isWithin(trimmedPath, directory));
    }
    const containsName = (texts: readonly string[]): boolean => texts.some((heading) => heading.includes(text));
    if (name.kind === 'heading') {
      headingChanges ??= removedNames.anchorRemovals.map(getHeadingChange);
      return headingChanges.some(
        ({ oldHeadings, newHeadings }) => containsName(oldHeadings) && !containsName(newHeadings),
      );
    }
    return draft.renamed.some((renamed) => {
      if (renamed.kind === 'tag') return name.kind === 'tag' && matchesTag(text, renamed.name);
      if (name.kind !== 'property' || toCanonicalKey(text) !== toCanonicalKey(renamed.name)) return false;
      return !name.isOwn || renamed.notes.has(draft.getOrigin(path) ?? path);
    });
  }

  /** A rename repairs a parsed name, or leaves it because it has another meaning. So only a removal makes it stale. */
  function isStillValid({ reference }: ReferencedName): boolean {
    if (reference === undefined || 'link' in reference) return false;
    if (reference.kind === 'tag' || reference.kind === 'property') return true;
    return getOrCreate(
      validityByName,
      JSON.stringify([reference.kind, reference.name, reference.match, 'part' in reference && reference.part]),
      () =>
        reference.kind === 'path'
          ? matchesAnyPath(after, reference) || !matchesAnyPath(before, reference)
          : matchesAnyHeading(after, reference),
    );
  }

  /**
   * True if, after a merge of two notes with the same name, `link` resolves to the other note's heading of the same
   * name.
   */
  function isAnchorCaptured(link: LinkAddress, origin: VaultPath, path: VaultPath): boolean {
    const newTarget = after.resolve(link, path);
    const newTargetOrigin = link.subpath && newTarget && draft.getOrigin(newTarget);
    const oldTarget = before.resolve(link, origin);
    return (
      !!newTargetOrigin &&
      !!oldTarget &&
      newTargetOrigin !== oldTarget &&
      hasAnchor(before, newTargetOrigin, link.subpath, findAnchorOrSlug)
    );
  }

  /** True if a rename left the old name in `reference` for the notes that have it as plain text. */
  function isKeptAsText({ reference }: ReferencedName, path: VaultPath): boolean {
    if (reference?.kind !== 'linkText') return false;
    const target = before.resolve(reference.link, draft.getOrigin(path) ?? path);
    if (target === undefined) return false;
    const isMerged = draft.recordedRenames.some(({ kind, from }) => kind === 'path' && from === target);
    const isDeleted = isInTrash(draft.getCurrentPath(target) ?? target) && !isMerged;
    return !isDeleted && collectPropertyTexts(after, reference.property).has(foldName(reference.name));
  }

  return (name, path) => {
    if (name.kind !== 'link') return isStaleName(name, path) && !isStillValid(name) ? name.text : undefined;
    // A parsed link that leads to a moved file was repaired, and may have meant another file before.
    const target = name.reference && after.resolve(name.link, path);
    const isRepaired = target && draft.getOrigin(target) !== undefined && draft.getOrigin(target) !== target;
    if (isRepaired && hasAnchor(after, target, name.link.subpath, findAnchorOrSlug)) return undefined;
    const pair = { before: name.link, after: name.link, line: 0 };
    const origin = draft.getOrigin(path) ?? path;
    const isStale = isBroken({ pair, origin, path }) || isAnchorCaptured(name.link, origin, path);
    return isStale && !isKeptAsText(name, path) ? formatTargetWithSubpath(name.link) : undefined;
  };
}
