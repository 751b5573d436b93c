// Retargets the links of a file that returns from the trash, so that they follow the renames since its deletion.
import { isInTrash, type VaultPath } from '../core/paths.ts';
import type { Link } from '../formats/link.ts';
import type { LinkedFile } from '../formats/linked-file.ts';
import { buildSubpath, findAnchorOrSlug, getHeadingAnchor } from '../formats/markdown/anchors.ts';
import { countLines } from '../formats/lines.ts';
import type { Note } from '../formats/note.ts';
import { isNoteFile } from '../index/vault-file.ts';
import { hasAnchor } from '../query/links.ts';
import { createUnsavedNote } from './create.ts';
import type { Draft } from './draft/draft.ts';
import { createHistoricalResolver } from './historical-links.ts';
import type { LinkUpdate } from './links/format-link.ts';
import { findLinkOrigin } from './links/relative-urls.ts';
import { LaterHistory } from './revert/later-history.ts';
import type { ChangeHeader, ChangeRecord } from './steps.ts';

/** What has happened to a file in the trash. */
export interface Deletion {
  /** The path from which it was deleted. Null if that is unknown. */
  origin: VaultPath | null;
  /** Oldest first. If the deletion is recorded, the first step is its move to the trash. */
  changesSince: readonly ChangeHeader[];
  readChange: (id: string) => ChangeRecord;
}

/** Returns the changes in `oldestFirst` from the move to `trashPath` on, or undefined if none made that move. */
export function sliceFromDeletion(
  oldestFirst: readonly ChangeHeader[],
  trashPath: VaultPath,
): ChangeHeader[] | undefined {
  const findStepIndex = ({ steps }: ChangeHeader): number =>
    steps.findLastIndex((step) => step.kind === 'rename' && step.to === trashPath);
  const index = oldestFirst.findLastIndex((change) => findStepIndex(change) >= 0);
  const change = oldestFirst[index];
  return change && [{ ...change, steps: change.steps.slice(findStepIndex(change)) }, ...oldestFirst.slice(index + 1)];
}

/** Returns `subpath` as it is in `after`. A heading counts as renamed if it is on the same line of as many lines. */
function followHeadingRename(subpath: string, before: Note, after: Note): string {
  const anchor = findAnchorOrSlug(before, subpath);
  if (findAnchorOrSlug(after, subpath) !== undefined || countLines(before.text) !== countLines(after.text))
    return subpath;
  const oldHeading = before.headings.find((heading) => getHeadingAnchor(before, heading) === anchor);
  const heading = after.headings.find(({ line, level }) => line === oldHeading?.line && level === oldHeading.level);
  return (heading && buildSubpath(after, getHeadingAnchor(after, heading), { note: before, subpath })) ?? subpath;
}

/** Gives each of `updates` whose heading no longer exists the name that the changes since have given that heading. */
async function followHeadingRenames(draft: Draft, updates: readonly LinkUpdate[], deletion: Deletion): Promise<void> {
  const snapshot = await draft.snapshot();
  const destinations = updates
    .map(({ destination }) => destination)
    .filter(({ path, subpath }) => !hasAnchor(snapshot, path, subpath, findAnchorOrSlug));
  const files = [...new Set(destinations.map(({ path }) => snapshot.getFile(path)))].filter(isNoteFile);
  const getDiskPath = ({ path }: { path: VaultPath }): VaultPath => draft.getOrigin(path) ?? path;
  if (files.length === 0) return;
  // `readVersions` needs the step indexes of the record, and the first header may lack its earlier steps.
  const changes = deletion.changesSince.map((change, index) => (index === 0 ? deletion.readChange(change.id) : change));
  const history = new LaterHistory(changes, new Set(), deletion.readChange);
  const versionsByPath = await history.readVersions(new Set(files.map(getDiskPath)), draft.scheduler);
  for (const current of await draft.readContents(files)) {
    const versions = [
      ...(versionsByPath.get(getDiskPath(current)) ?? []),
      draft.getInitialText(current.path) ?? current,
      current,
    ];
    const noteDestinations = destinations.filter(({ path }) => path === current.path);
    let before: Note | undefined;
    for (const { text } of versions) {
      const after = createUnsavedNote(current.path, text);
      for (const destination of noteDestinations)
        if (before && destination.subpath)
          destination.subpath = followHeadingRename(destination.subpath, before, after);
      before = after;
      await draft.scheduler.yieldIfDue();
    }
  }
}

/**
 * Returns the updates that give the links of `file` the targets that they had before its deletion, and the links that
 * have no target. `file` has its new path. Call it before the draft contains the file.
 */
export async function retargetRestoredLinks(
  draft: Draft,
  file: LinkedFile,
  deletion: Deletion,
): Promise<{ updates: LinkUpdate[]; unresolvedLinks: Link[] }> {
  const source = deletion.origin ?? file.path;
  const snapshot = (await draft.snapshot()).withHidden;
  const resolveHistorically = await createHistoricalResolver(draft, deletion.changesSince);
  function findUpdate(link: Link): LinkUpdate | undefined {
    const current = findLinkOrigin(snapshot, link, source);
    if (current && draft.isHidden(current.target)) return undefined;
    const historical = resolveHistorically(link, source);
    const previous = historical ? { source, target: historical.pathThen } : current;
    if (previous === undefined) return undefined;
    // A self-link refers to the restored file, not to the file that now occupies its old path.
    const path = previous.target === source ? file.path : (historical?.pathNow ?? previous.target);
    return isInTrash(path) ? undefined : { link, destination: { path, subpath: link.subpath }, previous };
  }
  const updates = file.references.filter(({ target }) => target !== '').flatMap((link) => findUpdate(link) ?? []);
  await followHeadingRenames(draft, updates, deletion);
  const resolvedLinks = new Set(updates.map(({ link }) => link));
  return { updates, unresolvedLinks: file.links.filter((link) => link.target !== '' && !resolvedLinks.has(link)) };
}
