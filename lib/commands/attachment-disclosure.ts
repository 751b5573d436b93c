// Rejects writes that would expose a hidden attachment, which is hidden only while no visible note refers to it.
import type { Draft } from '../changes/draft/draft.ts';
import { decodeTextFile } from '../changes/replay.ts';
import { loadSidecar } from '../changes/sidecar.ts';
import { onVaultError, VaultError } from '../core/errors.ts';
import { getFileName, foldName, isInTrash, type VaultPath } from '../core/paths.ts';
import { LinkedFile } from '../formats/linked-file.ts';
import type { TextFile } from '../formats/text-file.ts';
import { computeVisibility, type CaptureReader } from '../index/hidden-attachments.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isNoteFile } from '../index/vault-file.ts';
import type { Context } from './command.ts';

type HistoryContext = Pick<Context, 'visibleHistory' | 'trash' | 'now'>;

interface HiddenAttachment {
  /** In the vault or in the trash. */
  path: VaultPath;
  /** The case-folded file name by which notes refer to it. */
  name: string;
}

/** A text, and the path from which its references resolve. */
interface LocatedText {
  content: TextFile | undefined;
  sourcePath: VaultPath;
}

function hasReferenceTo(
  snapshot: Snapshot,
  { content, sourcePath }: LocatedText,
  attachment: HiddenAttachment,
): boolean {
  const expectedPath = isInTrash(attachment.path) ? undefined : attachment.path;
  const references = content instanceof LinkedFile ? content.references : [];
  return references.some(
    (link) =>
      foldName(getFileName(link.target)) === attachment.name && snapshot.resolve(link, sourcePath) === expectedPath,
  );
}

/** Returns the texts that `draft` moves into the trash and out of it, each with its path outside the trash. */
async function loadTrashMoves(
  draft: Draft,
  trashOrigins: ReadonlyMap<VaultPath, VaultPath>,
): Promise<{ trashed: LocatedText[]; restored: LocatedText[] }> {
  const trashed: LocatedText[] = [];
  const restored: LocatedText[] = [];
  for (const { origin, path, before } of draft.getChanges()) {
    const deletedFrom = draft.getPathBeforeTrash(path);
    const restoredOrigin = origin && trashOrigins.get(origin);
    if (deletedFrom === undefined && restoredOrigin === undefined) continue;
    const { content } = await draft.load(path);
    if (deletedFrom !== undefined) trashed.push({ content, sourcePath: deletedFrom });
    if (restoredOrigin !== undefined) restored.push({ content: before ?? content, sourcePath: restoredOrigin });
  }
  return { trashed, restored };
}

/**
 * Returns true if `attachment` was visible until a change made here removed a reference to it, or deleted one of the
 * `restored` notes. Callers could read it then, so an undo or a restore may bring the reference back.
 */
function isHiddenByRecordedChange(
  snapshot: Snapshot,
  attachment: HiddenAttachment,
  restored: readonly LocatedText[],
  { visibleHistory, now }: HistoryContext,
): boolean {
  // The old reference may have resolved to another file of that name, which a caller has moved away since.
  if (visibleHistory.hasMovedSameNameFile(attachment.name, attachment.path, now)) return false;
  if (restored.some((text) => hasReferenceTo(snapshot, text, attachment))) return true;
  for (const { path, before, bytes } of visibleHistory.readVisibleReplacements(now)) {
    const hasReference = (version: Buffer): boolean =>
      hasReferenceTo(snapshot, { content: decodeTextFile(path, version), sourcePath: path }, attachment);
    if (hasReference(before) && !hasReference(bytes)) return true;
  }
  return false;
}

function createCaptureReader(draft: Draft): CaptureReader {
  return {
    // As in the index, a JSON file that cannot be read counts as a sidecar.
    readSidecar: ({ path }) => loadSidecar(draft, path).catch(onVaultError(() => ({ title: '' }))),
    async readTitles(files) {
      const titles = new Set<unknown>();
      for await (const notes of draft.scanContents(files.filter(isNoteFile)))
        for (const { properties } of notes) titles.add(properties.title);
      return titles;
    },
  };
}

/** Throws NOT_ALLOWED if committing `draft` would make a hidden attachment visible, now or by a later restore. */
export async function checkAttachmentsStayHidden(draft: Draft, context: HistoryContext): Promise<void> {
  if (!draft.visibility.isActive) return;
  const { visibility } = await draft.getBaseSnapshot();
  const { paths, unresolvedNames } = visibility.attachments;
  if (paths.length === 0 && unresolvedNames.size === 0) return;

  const trashOrigins = context.trash.getOrigins(context.now);
  const attachments = paths.map((path): HiddenAttachment => ({ path, name: foldName(getFileName(path)) }));
  for (const [path, origin] of trashOrigins) {
    const name = foldName(getFileName(origin));
    if (unresolvedNames.has(name) && (await draft.getPathType(path)) === 'file') attachments.push({ path, name });
  }
  if (attachments.length === 0) return;

  const snapshot = (await draft.snapshot()).withHidden;
  const nextVisibility = await computeVisibility(snapshot, visibility.entries, createCaptureReader(draft));
  const { trashed, restored } = await loadTrashMoves(draft, trashOrigins);
  const trashedNames = new Set(
    trashed.flatMap(({ content }) =>
      content instanceof LinkedFile ? content.references.map(({ target }) => foldName(getFileName(target))) : [],
    ),
  );
  for (const attachment of attachments) {
    const { path, name } = attachment;
    const staysHidden = isInTrash(path)
      ? nextVisibility.attachments.unresolvedNames.has(name)
      : nextVisibility.isHidden(path);
    const isLinkedFromTrash =
      trashedNames.has(name) && trashed.some((text) => hasReferenceTo(snapshot, text, attachment));
    if ((staysHidden && !isLinkedFromTrash) || isHiddenByRecordedChange(snapshot, attachment, restored, context))
      continue;
    throw new VaultError(
      'NOT_ALLOWED',
      "This change would expose a file that the server's settings hide, by linking to it or by changing which file a link resolves to. Omit the link or choose another file name, or ask the owner.",
    );
  }
}
