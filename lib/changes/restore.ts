// Restores a file from the trash, or an earlier version of a note.
import { quote, quoteAll, VaultError } from '../core/errors.ts';
import { sanitizeTitle } from '../core/file-name-validation.ts';
import { getExtension, getFileName, isInTrash, joinPath, withoutExtension, type VaultPath } from '../core/paths.ts';
import type { Link } from '../formats/link.ts';
import { LinkedFile } from '../formats/linked-file.ts';
import type { Note } from '../formats/note.ts';
import { DendronNote } from '../formats/plugins/dendron.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import type { Draft } from './draft/draft.ts';
import type { ChangeSteps } from './file-history.ts';
import { createHistoricalResolver } from './historical-links.ts';
import { LinkRepairer } from './links/repair.ts';
import type { LinkUpdate, FileLinkUpdates } from './links/format-link.ts';
import { findUrlRule } from './links/relative-urls.ts';
import { planMove } from './move.ts';
import { buildWriteOutcome, type Outcome } from './outcome.ts';
import { retargetRestoredLinks, type Deletion } from './restored-links.ts';

/** Returns `path` validated for creation, or undefined if it already exists. */
async function tryNewPath(draft: Draft, path: VaultPath): Promise<VaultPath | undefined> {
  try {
    return await draft.newPath(path, { isRestoredName: true });
  } catch (error) {
    if (error instanceof VaultError && error.code === 'ALREADY_EXISTS') return undefined;
    throw error;
  }
}

/** Returns an unused path in `inbox` that is based on the file name of `path`. */
export async function findUnusedInboxPath(draft: Draft, inbox: VaultPath, path: VaultPath): Promise<VaultPath> {
  const title = sanitizeTitle(withoutExtension(getFileName(path))) || 'Restored';
  for (let counter = 0; ; counter++) {
    const candidatePath = joinPath(inbox, `${title}${counter === 0 ? '' : ` ${counter}`}${getExtension(path)}`);
    if ((await draft.findNameCollision(candidatePath)) === undefined) return draft.newPath(candidatePath);
  }
}

function quoteTargets(links: readonly Link[]): string {
  return quoteAll([...new Set(links.map(({ target }) => target))], 20);
}

/**
 * Drops the updates of the relative URLs that name `path`. While that file was in the trash they were dead, even if
 * Obsidian found another file by their name.
 */
function omitRevivedUrls(snapshot: Snapshot, files: readonly FileLinkUpdates[], path: VaultPath): FileLinkUpdates[] {
  const isRevived = ({ link, previous }: LinkUpdate): boolean =>
    findUrlRule(snapshot, link, previous) === undefined &&
    findUrlRule(snapshot, link, { source: previous.source, target: path }) !== undefined;
  return files.map((file) => ({ ...file, updates: file.updates.filter((update) => !isRevived(update)) }));
}

export async function planUntrash(
  draft: Draft,
  path: VaultPath,
  deletion: Deletion,
  inbox: VaultPath,
  trashedJsonPath: VaultPath | undefined,
): Promise<Outcome> {
  const { origin } = deletion;
  const originalPath = origin === null ? undefined : await tryNewPath(draft, origin);
  const to = originalPath ?? (await findUnusedInboxPath(draft, inbox, origin ?? path));
  const reason = origin === null ? 'Its original path is unknown' : `${quote(origin)} is taken`;
  const warnings = originalPath === undefined ? [`${reason}, so it is in the Inbox.`] : [];
  const content = (await draft.load(path)).content?.withPath(to);
  const restoredFileUpdates: FileLinkUpdates[] = [];
  if (content instanceof LinkedFile) {
    const { updates, unresolvedLinks } = await retargetRestoredLinks(draft, content, deletion);
    restoredFileUpdates.push({ content, updates });
    if (originalPath === undefined && unresolvedLinks.length > 0)
      warnings.push(`Its links to ${quoteTargets(unresolvedLinks)} do not resolve.`);
  }
  const outcome = await planMove(draft, path, to, warnings, trashedJsonPath);
  const updates = [...omitRevivedUrls(await draft.snapshot(), outcome.linkUpdates ?? [], to), ...restoredFileUpdates];
  return {
    ...outcome,
    linkUpdates: updates,
    summary: { kind: 'action', verb: 'restore', object: `${to} from the trash` },
    subjects: [to],
  };
}

/** A note's version from the history. */
export interface EarlierVersion {
  /** The note under the path that it had at that time. */
  note: Note;
  /** The note's last path in the history. Null if another file has been placed at that path since. */
  lastKnownPath: VaultPath | null;
  /** The change that replaced this text and all later changes, oldest first. */
  changesSince: readonly ChangeSteps[];
}

function requireSameNote(draft: Draft, path: VaultPath, lastKnownPath: VaultPath | null): void {
  const currentPath = lastKnownPath && (draft.getCurrentPath(lastKnownPath) ?? lastKnownPath);
  if (currentPath === path) return;
  const remedy =
    currentPath === null
      ? 'was moved or deleted by another program. Read its text with obsidian_read_note and before_change, and write that where it belongs'
      : `is now ${draft.describePath(currentPath)}. Pass that as path`;
  throw new VaultError('CONFLICT', `${quote(path)} is now another note. The note that the change edited ${remedy}.`);
}

/** Retargets the links of `restored` to the files that they resolved to in `version`. Returns warnings. */
async function retargetLinks(draft: Draft, restored: Note, version: EarlierVersion, current?: Note): Promise<string[]> {
  const resolveHistorically = await createHistoricalResolver(draft, version.changesSince);
  const snapshot = await draft.snapshot();
  const source = version.note.path;
  const [links, currentTargets] = [new Set(restored.links), new Set(current?.links.map(({ target }) => target))];
  const updates: LinkUpdate[] = [];
  const [unresolvedLinks, divertedLinks]: [Link[], Link[]] = [[], []];
  for (const link of restored.references.filter(({ target }) => target !== '')) {
    const target = resolveHistorically(link, source);
    const path = target?.pathThen === source ? restored.path : target?.pathNow;
    if (path !== undefined && !isInTrash(path))
      updates.push({
        link,
        destination: { path, subpath: link.subpath },
        previous: { source, target: target?.pathThen },
      });
    else if (!links.has(link) || currentTargets.has(link.target)) continue;
    else if (!snapshot.resolve(link, restored.path)) unresolvedLinks.push(link);
    else if (target) divertedLinks.push(link);
  }
  await new LinkRepairer().repair(draft, [{ content: restored, updates }]);
  const warnings: string[] = [];
  if (unresolvedLinks.length > 0)
    warnings.push(
      `The old text links to ${quoteTargets(unresolvedLinks)}, which may have been renamed or deleted since.`,
    );
  if (divertedLinks.length > 0)
    warnings.push(
      `The targets of its links to ${quoteTargets(divertedLinks)} are in the trash, so those resolve to other files.`,
    );
  return warnings;
}

/** `current` is undefined if the note no longer exists, and is created at `path`. */
export async function planRevert(
  draft: Draft,
  current: Note | undefined,
  version: EarlierVersion,
  path: VaultPath,
): Promise<Outcome> {
  if (current) requireSameNote(draft, path, version.lastKnownPath);
  draft.trusted.push(version.note);
  // The class of `current` determines how its links are parsed.
  if (current)
    draft.write(
      current,
      current instanceof DendronNote ? new DendronNote(path, version.note) : version.note.withPath(path),
    );
  else await draft.create(version.note.withPath(path));
  const warnings = await retargetLinks(draft, await draft.loadNote(path), version, current);
  const extraFields = { warnings: omitIfEmpty(warnings) };
  return buildWriteOutcome(
    { verb: 'restore', objectPrefix: 'an earlier text of' },
    current,
    await draft.loadNote(path),
    extraFields,
  );
}
