// Builds the result of `obsidian_recent_notes` with `diff`: what each note has gained and lost since a time.
import { groupBy } from '../../core/collections.ts';
import { quoteAll } from '../../core/errors.ts';
import { isInTrash, isWithin, type VaultPath } from '../../core/paths.ts';
import { MAX_RESULT_BYTES, measureJsonBytes } from '../../core/result-size.ts';
import { isNoteFile, type VaultFile } from '../../index/vault-file.ts';
import { formatModifiedTime, listNotes } from '../../view/listing.ts';
import { pageOf, type PageRequest } from '../../view/pagination.ts';
import type { Context } from '../command.ts';
import { toText } from './blobs.ts';
import { describeShallowBoundary, getGitWarnings, withHistory, type HistorySource } from './history-source.ts';
import { computeLineChanges } from './line-changes.ts';
import { findRevisionBefore, type NoteLog } from './note-log.ts';
import { createEditReader, listRecordedEdits, type RecordedEdit } from './recorded-edits.ts';

export interface RecentChangesRequest extends PageRequest {
  directory: VaultPath;
  since: number;
  warnings: string[];
}

/** Where the text that a note had at `since` is. */
type Baseline = { kind: 'blob'; blobId: string } | { kind: 'record'; edit: RecordedEdit } | { kind: 'new' | 'unknown' };

interface ChangedNote {
  path: VaultPath;
  time: number;
  /** Undefined if the note is deleted. */
  current?: { file: VaultFile; baseline: Baseline };
}

/** The recorded edits since `since`, oldest first, by the note's path now. */
type EditsByPath = Map<VaultPath | null, RecordedEdit[]>;

const MIN_ROW_BYTES = 1000;
const PAGE_BYTES = MAX_RESULT_BYTES * 0.75;

async function findBaselines(
  { log }: HistorySource,
  files: readonly VaultFile[],
  since: number,
  editsByPath: EditsByPath,
): Promise<Map<VaultPath, Baseline>> {
  const untrackedPaths = files.map(({ path }) => path).filter((path) => !log?.workTree.lifetimes.has(path));
  const excludedPaths = await log?.repository.filterExcludedPaths(untrackedPaths);
  const hasEarlierCommit = log?.repository.commits.some(({ time, changes }) => time < since && changes.length > 0);

  async function findBaseline({ path, created }: VaultFile): Promise<Baseline> {
    const trace = await log?.traceDiskPath(path, since);
    const revision = trace && findRevisionBefore(trace, since);
    if (revision) return revision.blobId === undefined ? { kind: 'new' } : { kind: 'blob', blobId: revision.blobId };
    const edits = editsByPath.get(path) ?? [];
    const write = edits.find(({ writeStepIndex }) => writeStepIndex !== undefined);
    const isAbsentFromCommit = hasEarlierCommit && !excludedPaths?.has(path);
    if (edits[0]?.kind === 'restore' || (isAbsentFromCommit && (!write || created >= since))) return { kind: 'new' };
    if (write) return { kind: 'record', edit: write };
    const oldest = trace?.revisions.at(-1);
    if (log?.repository.isShallow && oldest?.blobId && oldest.commit.parents.length === 0)
      return { kind: 'blob', blobId: oldest.blobId };
    return { kind: log && !excludedPaths?.has(path) ? 'new' : 'unknown' };
  }

  const baselines = new Map<VaultPath, Baseline>();
  for (const file of files) baselines.set(file.path, await findBaseline(file));
  return baselines;
}

/** Returns a function that reads a baseline's text, or undefined if that is unknown or not text. */
function createBaselineReader(source: HistorySource): (baseline: Baseline) => Promise<string | undefined> {
  const readEdit = createEditReader(source);
  return async (baseline) => {
    if (baseline.kind === 'blob') return toText(await (source.log as NoteLog).repository.readBlob(baseline.blobId));
    if (baseline.kind !== 'record') return baseline.kind === 'new' ? '' : undefined;
    const contents = readEdit(baseline.edit);
    return contents && (contents.before ? toText(contents.before) : '');
  };
}

/** Returns the time of the newest commit that changed the note at `path`, other than the repository's first. */
function getLastCommitTime(log: NoteLog | undefined, path: VaultPath): number {
  const entries = log?.workTree.lifetimes.get(path)?.entries ?? [];
  return entries.reduce(
    (time, { commit }) => (commit.parents.length > 0 ? Math.max(time, commit.time) : time),
    -Infinity,
  );
}

async function listEditedNotes(
  source: HistorySource,
  { directory, since }: RecentChangesRequest,
  editsByPath: EditsByPath,
): Promise<{ notes: ChangedNote[]; unknownPaths: VaultPath[] }> {
  const { vault, log, scheduler } = source;
  const files = listNotes(await vault.snapshot(), directory).filter(
    ({ path, modified }) => modified >= since || editsByPath.has(path) || getLastCommitTime(log, path) >= since,
  );
  const baselines = await findBaselines(source, files, since, editsByPath);
  const readBaseline = createBaselineReader(source);
  const unchangedPaths = new Set<VaultPath>();
  const unknownPaths = files.filter((file) => !isNoteFile(file)).map(({ path }) => path);
  for await (const notes of vault.scanContents(files.filter(isNoteFile))) {
    await scheduler.yieldIfDue();
    await Promise.all(
      notes.map(async ({ path, text }) => {
        const baseline = baselines.get(path) as Baseline;
        const baselineText = await readBaseline(baseline);
        const isCreated = baseline.kind === 'new' || (baseline.kind === 'record' && baseline.edit.kind === 'create');
        if (baselineText === undefined) unknownPaths.push(path);
        else if (baselineText === text && !isCreated) unchangedPaths.add(path);
      }),
    );
  }
  const notes = files
    .filter(({ path }) => !unchangedPaths.has(path))
    .map((file) => ({
      path: file.path,
      time: file.modified,
      current: { file, baseline: baselines.get(file.path) as Baseline },
    }));
  return { notes, unknownPaths: unknownPaths.sort() };
}

/** Maps each note that a commit before `since` has, and that is gone now, to the time of its deletion. */
async function findCommittedDeletions(
  { context }: HistorySource,
  log: NoteLog,
  since: number,
): Promise<Map<VaultPath, number>> {
  const deletionTimes = new Map<VaultPath, number>();
  const isSparse = await log.repository.isSparse();
  for (const [path, lifetime] of log.index.lifetimes) {
    const isUncommitted = log.index.getHeadBlobId(lifetime) !== undefined;
    const time = isUncommitted ? context.now.getTime() : (lifetime.deletion?.commit.time ?? -Infinity);
    if (time < since || log.workTree.diskPaths.has(lifetime) || (isUncommitted && isSparse)) continue;
    if ((await log.findLastLifetime(lifetime)) !== lifetime) continue;
    const trace = await log.traceLifetime(lifetime);
    if (trace && findRevisionBefore(trace, since)?.blobId !== undefined) deletionTimes.set(path, time);
  }
  return deletionTimes;
}

async function listDeletedNotes(
  source: HistorySource,
  { directory, since }: RecentChangesRequest,
  edits: readonly RecordedEdit[],
): Promise<ChangedNote[]> {
  const { log, vault } = source;
  const deletionTimes = log ? await findCommittedDeletions(source, log, since) : new Map<VaultPath, number>();
  for (const [lastKnownPath, noteEdits] of groupBy(edits, (edit) => edit.lastKnownPath)) {
    const deletion = noteEdits.at(-1);
    if (deletion?.kind !== 'delete' || !isInTrash(lastKnownPath ?? '')) continue;
    const gitPath = deletion.path.normalize() as VaultPath;
    const firstKind = noteEdits.find(({ time }) => time >= since)?.kind;
    // A record dates a deletion that is not committed yet.
    if (firstKind === undefined) deletionTimes.delete(gitPath);
    else if (firstKind === 'replace' || firstKind === 'delete') deletionTimes.set(gitPath, deletion.time);
  }
  const existingPaths = new Set(listNotes(await vault.snapshot(), directory).map(({ path }) => path.normalize()));
  return [...deletionTimes]
    .filter(([path]) => isWithin(path, directory.normalize()) && !existingPaths.has(path))
    .map(([path, time]) => ({ path, time }));
}

/** Builds the rows of `notes` until they exceed a result. */
async function buildRows(source: HistorySource, notes: readonly ChangedNote[]): Promise<Map<ChangedNote, object>> {
  const { vault, context, scheduler } = source;
  const readBaseline = createBaselineReader(source);
  const changeIds = context.visibleHistory.findLastChangeIds(
    notes.flatMap(({ current }) => current?.file ?? []),
    context.now,
  );
  const rows = new Map<ChangedNote, object>();
  let usedBytes = 0;
  for (const note of notes) {
    if (usedBytes > MAX_RESULT_BYTES) break;
    await scheduler.yieldIfDue();
    const { path, current } = note;
    let row: object = { path, deleted: true };
    if (current) {
      const { file, baseline } = current;
      const [before, after] = [await readBaseline(baseline), (await vault.load(path)).content?.text];
      // Each note gets an equal share, and what a short one does not use goes to the later ones.
      const share = Math.floor((PAGE_BYTES - usedBytes) / (notes.length - rows.size));
      const lines =
        before === undefined || after === undefined
          ? {}
          : computeLineChanges(before, after, Math.max(share, MIN_ROW_BYTES));
      row = { path, modified: formatModifiedTime(file), changeId: changeIds.get(file), ...lines };
    }
    rows.set(note, row);
    usedBytes += measureJsonBytes(row);
  }
  return rows;
}

/** Returns the warning for a `since` that precedes every commit. */
function describeMissingCommits(log: NoteLog | undefined, since: number): string[] {
  const commits = log?.repository.commits.filter(({ changes }) => changes.length > 0) ?? [];
  const oldestCommit = commits.at(-1);
  if (!log || !oldestCommit || commits.some(({ time }) => time < since)) return [];
  const shallowWarning = describeShallowBoundary(log.repository);
  return shallowWarning
    ? [`Changes before the oldest commit are not shown. ${shallowWarning}`]
    : [`The first commit is from ${new Date(oldestCommit.time).toISOString()}, so older text may count as added.`];
}

export function listRecentChanges(context: Context, request: RecentChangesRequest): Promise<object> {
  const { since, offset, limit } = request;
  return withHistory(context, async (source) => {
    const edits = await listRecordedEdits(source);
    const editsByPath = groupBy(
      edits.filter(({ time }) => time >= since),
      ({ lastKnownPath }) => lastKnownPath,
    );
    const { notes: editedNotes, unknownPaths } = await listEditedNotes(source, request, editsByPath);
    const notes = [...editedNotes, ...(await listDeletedNotes(source, request, edits))];
    notes.sort((first, second) => second.time - first.time);
    const warnings = [...request.warnings, ...getGitWarnings(source), ...describeMissingCommits(source.log, since)];
    if (unknownPaths.length > 0)
      warnings.push(
        `No commit or change record has a readable earlier text of ${quoteAll(unknownPaths, 3)}, so those rows have no lines. Read those notes instead.`,
      );
    const rows = await buildRows(source, notes.slice(offset, offset + limit));
    return pageOf(notes, { offset, limit: rows.size }, (note) => rows.get(note) as object, { warnings });
  });
}
