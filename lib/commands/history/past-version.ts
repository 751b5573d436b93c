// Finds the text that a note had before a commit, or at a time.
import { mapToFormerPaths } from '../../changes/file-history.ts';
import type { ChangeHeader } from '../../changes/steps.ts';
import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { isInTrash, type VaultPath } from '../../core/paths.ts';
import { decodeText, type DecodedText } from '../../formats/encoding.ts';
import { Note } from '../../formats/note.ts';
import type { Commit } from '../../vault/git/commit-log.ts';
import { isPossiblyHidden } from '../history-visibility.ts';
import { findFilesFormerlyNamed, type NoteVersion } from '../versions.ts';
import { buildCommittedVersion } from './committed-version.ts';
import { describeShallowBoundary, type HistorySource } from './history-source.ts';
import { COMMIT_ID_PREFIX, findRevisionBefore, type NoteLog, type NoteTrace } from './note-log.ts';
import { createEditReader, listRecordedEdits, readCurrentBytes } from './recorded-edits.ts';

/** `diskPath` is the file that `name` now resolves to, if any. */
interface RequestedNote {
  name: string;
  diskPath: VaultPath | undefined;
}

function createNoVersionError({ log, gitError }: HistorySource, message: string): VaultError {
  const cause = gitError?.message ?? (log && describeShallowBoundary(log.repository));
  return new VaultError(
    'NO_MATCH',
    `${message} ${cause ?? 'List its changes with obsidian_history, and pass one of those.'}`,
  );
}

function findCommit(source: HistorySource, log: NoteLog, changeId: string): Commit {
  const prefix = changeId.slice(COMMIT_ID_PREFIX.length).toLowerCase();
  if (!/^[0-9a-f]{4,64}$/.test(prefix))
    throw createInvalidArgumentError(
      `before_change ${quote(changeId)} has no commit hash. Pass a changeId from obsidian_history.`,
    );
  const [commit, ...otherCommits] = log.repository.commits.filter(({ hash }) => hash.startsWith(prefix));
  if (commit === undefined) throw createNoVersionError(source, `The current branch has no commit ${quote(changeId)}.`);
  if (otherCommits.length > 0)
    throw new VaultError('AMBIGUOUS', `${quote(changeId)} matches several commits. Pass the entire changeId.`);
  return commit;
}

/** Prefers the requested note if `commit` changed it, and then a note that `commit` changed under that name. */
async function selectTrace(
  log: NoteLog,
  commit: Commit,
  { name, diskPath }: RequestedNote,
): Promise<NoteTrace | undefined> {
  const isChanged = (trace: NoteTrace | undefined): boolean =>
    trace?.revisions.some((revision) => revision.commit === commit) ?? false;
  const currentTrace = diskPath === undefined ? undefined : await log.traceDiskPath(diskPath);
  if (isChanged(currentTrace)) return currentTrace;
  const paths = new Set(log.findLifetimesByName(diskPath ?? name).map(({ path }) => path));
  const [entry, ...otherEntries] = log.index.listCommitEntries(commit).filter(({ change }) => paths.has(change.path));
  const formerTrace = entry && otherEntries.length === 0 ? await log.traceLifetime(entry.lifetime) : undefined;
  return isChanged(formerTrace) ? formerTrace : log.findTrace(name, diskPath);
}

export async function loadBeforeCommit(
  source: HistorySource,
  changeId: string,
  note: RequestedNote,
): Promise<NoteVersion> {
  const { log, gitError } = source;
  if (log === undefined)
    throw (
      gitError ??
      new VaultError('NO_MATCH', 'The vault is in no Git repository. Pass a changeId from obsidian_history.')
    );
  const commit = findCommit(source, log, changeId);
  const trace = await selectTrace(log, commit, note);
  const ownRevision = trace?.revisions.find((revision) => revision.commit === commit);
  const ancestors = log.index.findAncestors(commit.parents);
  const version = ownRevision
    ? ownRevision.before
    : trace?.revisions.find((revision) => ancestors.has(revision.commit.hash));
  if (trace === undefined || version?.blobId === undefined)
    throw createNoVersionError(source, `Git has no version of ${quote(note.name)} from before that commit.`);
  return buildCommittedVersion(source, log, trace, { path: version.path, blobId: version.blobId, time: commit.time });
}

/** Returns the path, possibly in the trash, that the change records give for the requested note. */
async function findRecordedPath(
  { context, changes }: HistorySource,
  note: RequestedNote,
): Promise<VaultPath | undefined> {
  if (note.diskPath !== undefined) return note.diskPath;
  const paths: VaultPath[] = [];
  for (const path of new Set(findFilesFormerlyNamed(context, changes, note.name)))
    if (!context.vault.isHidden(path) && !(await isPossiblyHidden(context, path))) paths.push(path);
  if (paths.length <= 1) return paths[0];
  throw new VaultError(
    'AMBIGUOUS',
    `${quote(note.name)} was the name of several notes: ${quoteAll(paths)}. Pass the full path.`,
  );
}

function decodeRecordedText(bytes: Buffer | undefined): DecodedText | undefined {
  const decoded = bytes && decodeText(bytes);
  return decoded && 'source' in decoded ? decoded : undefined;
}

/**
 * Takes the first of these that applies: the file itself, if it is unmodified since `time`; the last commit before
 * `time`, unless a change made here followed it before `time`; the text before the next change made here; the text
 * after the previous one.
 */
export async function loadAtTime(source: HistorySource, time: number, note: RequestedNote): Promise<NoteVersion> {
  const { log, vault } = source;
  const trace = await log?.findTrace(note.name, note.diskPath);
  const lastPath = trace?.diskPath ?? (await findRecordedPath(source, note));
  const edits = (await listRecordedEdits(source)).filter(({ lastKnownPath }) => lastKnownPath === lastPath);
  const previousEdit = edits.findLast((edit) => edit.time < time);
  const nextWrite = edits.find((edit) => edit.time >= time && edit.writeStepIndex !== undefined);
  const isKnown = lastPath !== undefined && (note.diskPath !== undefined || !isInTrash(lastPath) || edits.length > 0);
  const file = isKnown && (await vault.getPathType(lastPath)) === 'file' ? await vault.load(lastPath) : undefined;
  const isUnmodified = file !== undefined && file.modified < time && nextWrite === undefined;
  const absenceError = createNoVersionError(source, `${quote(note.name)} did not exist at that time.`);

  const revision = trace && findRevisionBefore(trace, time);
  if (log && trace && revision && !isUnmodified && revision.commit.time >= (previousEdit?.time ?? -Infinity)) {
    if (revision.blobId === undefined) throw absenceError;
    return buildCommittedVersion(source, log, trace, { path: revision.path, blobId: revision.blobId, time });
  }
  if (previousEdit?.kind === 'delete' || nextWrite?.kind === 'create') throw absenceError;
  const creation = revision ? undefined : trace?.revisions.at(-1)?.commit;
  const isCreatedLater = creation && creation.parents.length > 0 && creation.time < (nextWrite?.time ?? Infinity);
  if (isCreatedLater && !isUnmodified && !previousEdit) throw absenceError;

  const readEdit = createEditReader(source);
  const previousWrite = edits.findLast((edit) => edit.time < time && edit.writeStepIndex !== undefined);
  const previousBytes = previousWrite && readEdit(previousWrite)?.after;
  const nextBytes = nextWrite && readEdit(nextWrite)?.before;
  const currentBytes = await readCurrentBytes(source, file?.path ?? null);
  const text = decodeRecordedText(isUnmodified ? currentBytes : (nextBytes ?? previousBytes));
  if (lastPath === undefined || text === undefined)
    throw createNoVersionError(source, `No commit or change record has the text of ${quote(note.name)} at that time.`);
  const changesSince: ChangeHeader[] = source.changes.filter((change) => Date.parse(change.time) >= time).reverse();
  const path = mapToFormerPaths(changesSince).get(lastPath) ?? lastPath;
  const isUncertain = !isUnmodified && previousBytes?.equals(nextBytes ?? currentBytes ?? previousBytes) === false;
  const warnings = isUncertain
    ? [
        `Another program edited the note at an unknown time. This is its text at ${(nextWrite ?? previousWrite)?.change.time}.`,
      ]
    : [];
  return { note: new Note(path, text), lastPath, seenAt: lastPath, changesSince, warnings };
}
