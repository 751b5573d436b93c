// Keeps a capture's sidecar with its note through moves, deletions and restores.
import { quote, VaultError } from '../core/errors.ts';
import { isInTrash, getFileKind, type VaultPath } from '../core/paths.ts';
import { getSidecarPath, parseSidecar, type Sidecar } from '../formats/sidecar.ts';
import { createUnreadableError, type VaultView } from '../view/vault-view.ts';
import type { Draft } from './draft/draft.ts';

/** Returns undefined if the file at `path` is not a sidecar. Throws if a read error prevents determining that. */
export async function loadSidecar(vault: VaultView, path: VaultPath): Promise<Sidecar | undefined> {
  const file = await vault.load(path, true);
  if (file.problem?.code === 'IO' || file.problem?.code === 'TIMEOUT') throw createUnreadableError(file);
  return file.content && parseSidecar(file.content.text);
}

/**
 * Returns the path of the sidecar of the note at `notePath`, or undefined if it has none. Names in the trash do not
 * show which files belong together, so for a trashed note `trashedJsonPath` is the JSON file deleted with it.
 */
export async function findSidecar(
  draft: Draft,
  notePath: VaultPath,
  trashedJsonPath?: VaultPath,
): Promise<VaultPath | undefined> {
  if (getFileKind(notePath) !== 'note') return undefined;
  const path = isInTrash(notePath) ? trashedJsonPath : (await draft.snapshot()).getFile(getSidecarPath(notePath))?.path;
  return path && (await loadSidecar(draft, path)) ? path : undefined;
}

/** Moves the file at `path` to the trash, with its sidecar if it has one, and returns the file's path in the trash. */
export async function trashWithSidecar(draft: Draft, path: VaultPath): Promise<VaultPath> {
  const sidecarPath = await findSidecar(draft, path);
  const trashPath = await draft.trash(path);
  if (sidecarPath !== undefined) await draft.trash(sidecarPath);
  return trashPath;
}

/** Returns where the sidecar at `sidecarPath` belongs once its note is at `notePath`. Throws if that path is taken. */
export async function getSidecarDestination(
  draft: Draft,
  sidecarPath: VaultPath,
  notePath: VaultPath,
): Promise<VaultPath> {
  // `destination` rejects a hidden path, which the error below would name.
  await draft.resolveDestination(getSidecarPath(notePath));
  const destination = getSidecarPath(notePath);
  const occupant = await draft.findNameCollision(destination, sidecarPath);
  if (occupant === undefined) return destination;
  throw new VaultError(
    'ALREADY_EXISTS',
    `${quote(occupant)} already exists, so the capture's sidecar cannot move with its note. Choose another name, or move that file first.`,
  );
}

/** Returns the trash path of the JSON file that an earlier step of `draft` deleted with the note from `noteOrigin`. */
export function findJsonTrashedInDraft(draft: Draft, noteOrigin: VaultPath): VaultPath | undefined {
  return draft.getChanges().findLast(({ path }) => draft.getPathBeforeTrash(path) === getSidecarPath(noteOrigin))?.path;
}
