// Computes which attachments are hidden because only hidden notes refer to them.
import { CooperativeScheduler } from '../core/cooperative-scheduler.ts';
import {
  getExtension,
  getFileName,
  foldName,
  getFileKind,
  getFileTitle,
  NOTE_EXTENSIONS,
  withoutExtension,
  type VaultPath,
} from '../core/paths.ts';
import type { Sidecar } from '../formats/sidecar.ts';
import { ATTACHMENT_REFERENCES } from './records/attachment-references.ts';
import { getLinkKey, REFERENCES } from './records/references.ts';
import type { Snapshot } from './snapshot.ts';
import type { VaultFile } from './vault-file.ts';
import { VisibilityPolicy } from './visibility.ts';

/** Reads what the index does not store: a JSON file's content, and a hidden note's properties. */
export interface CaptureReader {
  /** Resolves to undefined if `file` is not a capture's sidecar. */
  readSidecar(file: VaultFile): Promise<Sidecar | undefined>;
  /** Resolves to the `title` property of each of `notes`. */
  readTitles(notes: readonly VaultFile[]): Promise<Set<unknown>>;
}

const CAPTURE_NAME_PATTERN = /^\d{4}-\d\d-\d\d /;

/** Returns the sidecars of `hiddenFiles`, including those left behind when another program moved their note. */
async function findHiddenSidecars(
  hiddenFiles: readonly VaultFile[],
  unpairedJsonFiles: readonly VaultFile[],
  reader: CaptureReader,
): Promise<VaultPath[]> {
  if (unpairedJsonFiles.length === 0) return [];
  const hiddenNotes = hiddenFiles.filter(({ kind }) => kind === 'note');
  const fileTitles = new Set(hiddenNotes.map(({ path }) => getFileTitle(path)));
  let captureTitles: Set<unknown> | undefined;
  const paths: VaultPath[] = [];
  for (const file of unpairedJsonFiles) {
    const hasHiddenName = fileTitles.has(getFileTitle(file.path));
    const sidecar =
      hasHiddenName || CAPTURE_NAME_PATTERN.test(getFileTitle(file.path)) ? await reader.readSidecar(file) : undefined;
    if (sidecar === undefined) continue;
    if (hasHiddenName || (captureTitles ??= await reader.readTitles(hiddenNotes)).has(sidecar.title))
      paths.push(file.path);
  }
  return paths;
}

/** Computes the policy for the files of `vaultSnapshot`. It ignores the files' current `hidden` flags. */
export async function computeVisibility(
  vaultSnapshot: Snapshot,
  entries: readonly string[],
  reader: CaptureReader,
): Promise<VisibilityPolicy> {
  const entryPolicy = new VisibilityPolicy(entries);
  if (!entryPolicy.isActive) return entryPolicy;
  const snapshot = vaultSnapshot.withHidden;
  const scheduler = new CooperativeScheduler();
  const hiddenFiles = snapshot.files.filter(({ path }) => entryPolicy.isHidden(path));
  const paths = new Set<VaultPath>();
  const unresolvedNames = new Set<string>();
  for (const { path: sourcePath, record } of hiddenFiles) {
    for (const link of record?.get(ATTACHMENT_REFERENCES) ?? []) {
      const path = snapshot.resolve(link, sourcePath);
      if (path === undefined) {
        if (getExtension(link.target) !== '') unresolvedNames.add(foldName(getFileName(link.target)));
      } else if (getFileKind(path) === 'attachment' && !entryPolicy.isHidden(path)) paths.add(path);
    }
    await scheduler.yieldIfDue();
  }

  const candidates = [...paths, ...unresolvedNames];
  const candidateKeys = new Set(candidates.map(getLinkKey));
  for (const { path: sourcePath, record } of snapshot.findReferencingFiles(candidateKeys)) {
    if (entryPolicy.isHidden(sourcePath)) continue;
    const { links, mentions } = record.get(REFERENCES);
    for (const link of [...links, ...mentions]) {
      if (!candidateKeys.has(getLinkKey(link.target))) continue;
      const path = snapshot.resolve(link, sourcePath);
      if (path === undefined) unresolvedNames.delete(foldName(getFileName(link.target)));
      else paths.delete(path);
    }
    await scheduler.yieldIfDue();
  }

  const unpairedJsonFiles: VaultFile[] = [];
  for (const file of snapshot.files) {
    if (!file.path.endsWith('.json') || entryPolicy.isHidden(file.path)) continue;
    const notePaths = NOTE_EXTENSIONS.map((extension) => withoutExtension(file.path) + extension);
    const hasVisibleNote = notePaths.some((path) => snapshot.getFile(path) && !entryPolicy.isHidden(path));
    if (!hasVisibleNote) unpairedJsonFiles.push(file);
    else if (paths.has(file.path) && (await reader.readSidecar(file))) paths.delete(file.path);
  }
  for (const path of await findHiddenSidecars(hiddenFiles, unpairedJsonFiles, reader)) paths.add(path);
  return new VisibilityPolicy(entries, { paths: [...paths], unresolvedNames });
}
