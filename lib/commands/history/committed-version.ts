// Turns a blob into a version that a read can show and a restore can write.
import { mapToFormerPaths, type ChangeSteps } from '../../changes/file-history.ts';
import type { RenameStep } from '../../changes/steps.ts';
import { foldName, getFileTitle, withNoteExtension, type VaultPath } from '../../core/paths.ts';
import type { DecodedText } from '../../formats/encoding.ts';
import { Note } from '../../formats/note.ts';
import type { NoteVersion } from '../versions.ts';
import { loadBlobText } from './blobs.ts';
import type { HistorySource } from './history-source.ts';
import type { NoteLog, NoteTrace, Revision } from './note-log.ts';

interface CommittedText {
  path: VaultPath;
  blobId: string;
  /** A time at which the note had this text. */
  time: number;
}

/** True if Git stores the note's CRLF line endings as LF. */
async function hasConvertedLineEndings(source: HistorySource, log: NoteLog, trace: NoteTrace): Promise<boolean> {
  const diskSource = trace.diskPath && (await source.vault.load(trace.diskPath)).content?.source;
  if (!diskSource?.includes('\n')) return log.repository.checksOutCrlf(trace.lastPath);
  const blobId = trace.revisions.find((revision) => revision.blobId !== undefined)?.blobId;
  if (blobId === undefined || !diskSource.includes('\r\n')) return false;
  const lastContent = await log.repository.readBlob(blobId);
  return Buffer.isBuffer(lastContent) && !lastContent.includes('\r');
}

async function restoreLineEndings(
  source: HistorySource,
  log: NoteLog,
  trace: NoteTrace,
  text: DecodedText,
): Promise<DecodedText> {
  const isConvertible = text.encoding.startsWith('utf-8') && !text.source.includes('\r');
  if (!isConvertible || !(await hasConvertedLineEndings(source, log, trace))) return text;
  return { ...text, source: text.source.replaceAll('\n', '\r\n') };
}

/** Returns a step for each note that `note` may link to, and that was renamed since `time` other than by `changes`. */
async function listTargetRenames(
  log: NoteLog,
  note: Note,
  time: number,
  changes: readonly ChangeSteps[],
): Promise<RenameStep[]> {
  const recordedPaths = mapToFormerPaths(changes);
  const titles = new Set(note.references.map(({ target }) => foldName(getFileTitle(withNoteExtension(target)))));
  const steps: RenameStep[] = [];
  for (const [path, lifetime] of log.index.lifetimes) {
    const isRenamed = log.workTree.diskPaths.get(lifetime)?.normalize() !== path;
    if (!isRenamed || (lifetime.deletion?.commit.time ?? time) < time || !titles.has(foldName(getFileTitle(path))))
      continue;
    const trace = await log.traceLifetime(lifetime);
    const to = trace?.revisions.some((revision) => revision.path === path) ? trace.diskPath : undefined;
    if (to !== undefined && !recordedPaths.has(to))
      steps.push({ kind: 'rename', path, to, folder: false, holds: [{ path, fingerprint: '' }] });
  }
  return steps;
}

export async function buildCommittedVersion(
  source: HistorySource,
  log: NoteLog,
  trace: NoteTrace,
  { path, blobId, time }: CommittedText,
): Promise<NoteVersion> {
  const text = await loadBlobText(log.repository, blobId, path);
  const note = new Note(path, await restoreLineEndings(source, log, trace, text));
  const recordedChanges = source.changes.filter((change) => Date.parse(change.time) >= time).reverse();
  const renames = await listTargetRenames(log, note, time, recordedChanges);
  return {
    note,
    lastPath: trace.diskPath ?? trace.lastPath,
    seenAt: trace.diskPath ?? null,
    changesSince: [...recordedChanges, { steps: renames }],
    isDeleted: trace.diskPath === undefined,
  };
}

/** Returns the last committed version of the note of `trace`. */
export function loadLastCommittedVersion(source: HistorySource, log: NoteLog, trace: NoteTrace): Promise<NoteVersion> {
  const deletion = trace.revisions.find(({ blobId }) => blobId === undefined);
  const { commit, blobId } = trace.revisions.find((revision) => revision.blobId !== undefined) as Revision;
  const time = Math.max(commit.time + 1, deletion?.commit.time ?? 0);
  return buildCommittedVersion(source, log, trace, { path: trace.lastPath, blobId: blobId as string, time });
}
