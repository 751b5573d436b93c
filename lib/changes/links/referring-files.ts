// Selects files by the links in their records, so that a write reads only those that it may have to edit.
import type { VaultPath } from '../../core/paths.ts';
import type { Link } from '../../formats/link.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';
import { REFERENCES, type LinkSummary } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isLinkingFile, type RecordedFile, type VaultFile } from '../../index/vault-file.ts';
import type { Draft } from '../draft/draft.ts';
import type { FileLinkUpdates, LinkUpdate } from './format-link.ts';

/** Returns the links and mentions in the record of `file`, in text order. */
export function getRecordedReferences(file: VaultFile | undefined): readonly LinkSummary[] {
  if (file?.record === undefined) return [];
  const { links, mentions } = file.record.get(REFERENCES);
  return mentions.length === 0 ? links : [...links, ...mentions].sort((first, second) => first.start - second.start);
}

/** Returns the files that may link to `paths`: the files at `paths` themselves, and those that mention their names. */
export function findReferringFiles(snapshot: Snapshot, paths: readonly VaultPath[]): Set<RecordedFile> {
  const targetFiles = paths.flatMap((path) => snapshot.getFile(path) ?? []).filter(isLinkingFile);
  return new Set([...targetFiles, ...snapshot.findReferencingFiles(paths)]);
}

/**
 * Reads those of `files` whose record has a reference for which `isRelevant` is true. A text can be newer than its
 * record, so the caller must select the references of each text again.
 */
export async function readFilesWithReference(
  draft: Draft,
  files: Iterable<RecordedFile>,
  isRelevant: (link: LinkSummary, source: VaultPath) => boolean,
): Promise<LinkedFile[]> {
  const relevantFiles: RecordedFile[] = [];
  for (const file of files) {
    if (getRecordedReferences(file).some((link) => isRelevant(link, file.path))) relevantFiles.push(file);
    await draft.scheduler.yieldIfDue();
  }
  return (await draft.readContents(relevantFiles)) as LinkedFile[];
}

/** Returns one entry for each of `contents`. `getUpdate` returns undefined for a reference that needs no update. */
export async function collectLinkUpdates(
  draft: Draft,
  contents: readonly LinkedFile[],
  getUpdate: (link: Link, source: VaultPath) => LinkUpdate | undefined,
): Promise<FileLinkUpdates[]> {
  const fileUpdates: FileLinkUpdates[] = [];
  for (const content of contents) {
    fileUpdates.push({ content, updates: content.references.flatMap((link) => getUpdate(link, content.path) ?? []) });
    await draft.scheduler.yieldIfDue();
  }
  return fileUpdates;
}
