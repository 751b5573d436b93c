// Finds what has become of an uploaded file and its embed since they were saved.
import { getPathAfter } from '../../changes/file-history.ts';
import { getWrittenRevision } from '../../changes/steps.ts';
import { defineCommand, type Call, type Context, type Runtime } from '../../commands/command.ts';
import { runCommand } from '../../commands/runner.ts';
import { getExtension, isInTrash, type VaultPath } from '../../core/paths.ts';
import { findRangeAt } from '../../formats/splice.ts';
import { computeRevision } from '../../formats/text-file.ts';
import type { VaultView } from '../../view/vault-view.ts';

/** The result of the call that saved an upload. */
export interface SavedUpload {
  path: VaultPath;
  size: number;
  changeId: string;
  embeddedIn?: VaultPath;
  convertedFrom?: string;
}

/** Its paths are either those of the `SavedUpload`, or visible ones. */
export interface UploadState {
  status: 'saved' | 'moved' | 'changed' | 'undone' | 'trashed' | 'missing';
  path: VaultPath;
  embed?: { status: 'shown' | 'removed' | 'noteMissing'; notePath: VaultPath };
}

/** Returns the visible file with the `revision` of `saved`. It is at `expectedPath` unless another program moved it. */
async function findSavedFile(
  vault: VaultView,
  saved: SavedUpload,
  revision: string | undefined,
  expectedPath: VaultPath,
): Promise<VaultPath | undefined> {
  const snapshot = await vault.snapshot();
  const expectedFile = snapshot.getFile(expectedPath);
  for (const { path, size } of expectedFile ? [expectedFile] : snapshot.files) {
    if (size !== saved.size || getExtension(path) !== getExtension(expectedPath)) continue;
    if (
      revision === undefined ? path === expectedPath : computeRevision(await vault.readBytes(path, size)) === revision
    )
      return path;
  }
  return undefined;
}

/** True if the note at `notePath` embeds the file at `path` outside code and comments. */
async function isShownIn(vault: VaultView, notePath: VaultPath, path: VaultPath): Promise<boolean> {
  const snapshot = await vault.snapshot();
  const note = await vault.loadNote(notePath);
  const { comments } = note.scanTree();
  return note.links.some(
    (link) => link.embed && snapshot.resolve(link, notePath) === path && !findRangeAt(comments, link.start),
  );
}

async function findUploadState({ vault, visibleHistory, now }: Context, saved: SavedUpload): Promise<UploadState> {
  await vault.rescan();
  const snapshot = await vault.snapshot();
  const { changes } = visibleHistory.listChanges(now);
  const laterChanges = changes.filter(({ id }) => id > saved.changeId).toReversed();
  const expectedPath = getPathAfter(laterChanges, saved.path);
  if (isInTrash(expectedPath)) {
    const lastChange = laterChanges.findLast(({ steps }) =>
      steps.some((step) => step.kind === 'rename' && step.to === expectedPath),
    );
    if (lastChange?.undoes === saved.changeId) return { status: 'undone', path: saved.path };
    return { status: (await vault.getPathType(expectedPath)) === 'missing' ? 'missing' : 'trashed', path: saved.path };
  }

  // The change is not listed if its note has been hidden since.
  const steps = changes.some(({ id }) => id === saved.changeId)
    ? visibleHistory.getChange(saved.changeId, now).steps
    : [];
  const createStep = steps.filter((step) => step.kind === 'create').find((step) => step.path === saved.path);
  const unchangedPath = await findSavedFile(vault, saved, createStep && getWrittenRevision(createStep), expectedPath);
  const path = unchangedPath ?? snapshot.getFile(expectedPath)?.path;
  if (path === undefined) return { status: 'missing', path: saved.path };
  let status: UploadState['status'] = path === saved.path ? 'saved' : 'moved';
  if (unchangedPath === undefined) status = 'changed';

  if (saved.embeddedIn === undefined) return { status, path };
  const notePath = snapshot.getFile(getPathAfter(laterChanges, saved.embeddedIn))?.path;
  if (notePath === undefined) return { status, path, embed: { status: 'noteMissing', notePath: saved.embeddedIn } };
  return { status, path, embed: { status: (await isShownIn(vault, notePath, path)) ? 'shown' : 'removed', notePath } };
}

/** Reads the state of `saved` in the directory `vault`. It runs as a command, so that the access policy applies. */
export function readUploadState(runtime: Runtime, call: Call, vault: string, saved: SavedUpload): Promise<UploadState> {
  const command = defineCommand({
    name: 'upload_state',
    title: 'Read the state of an upload',
    description: 'Not served as a tool.',
    input: {},
    run: (_input, context) => findUploadState(context, saved),
  });
  return runCommand(command, { vault }, runtime, call) as Promise<UploadState>;
}
