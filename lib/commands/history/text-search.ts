// Finds the commits and the recorded changes that added a text to a note, or removed it from one.
import type { ChangeHeader } from '../../changes/steps.ts';
import { quoteAll } from '../../core/errors.ts';
import { isWithin, type VaultPath } from '../../core/paths.ts';
import type { Commit } from '../../vault/git/commit-log.ts';
import { scanBlobs } from './blobs.ts';
import { isCreation, type LogEntry } from './commit-index.ts';
import type { HistorySource } from './history-source.ts';
import type { NoteLog, NoteTrace } from './note-log.ts';
import { createEditReader, listRecordedEdits, readCurrentBytes, type RecordedEdit } from './recorded-edits.ts';
import { createTextCounter } from './text-counter.ts';

export interface TextChange {
  path: VaultPath;
  change: 'added' | 'removed';
}

/** One note, or a directory in NFC. */
type SearchScope = NoteTrace | VaultPath;

/** By blob id. A blob that is not text has no count. */
type MatchCounts = Map<string, number>;

function classifyCounts(countBefore: number, countAfter: number): TextChange['change'] | undefined {
  return countAfter === countBefore ? undefined : countAfter > countBefore ? 'added' : 'removed';
}

/** A merge counts only if it differs from all of its parents in whether the note has the text. */
function classifyCommit(parentCounts: readonly number[], count: number): TextChange['change'] | undefined {
  if (parentCounts.length <= 1) return classifyCounts(parentCounts[0] ?? 0, count);
  if (parentCounts.some((parentCount) => parentCount > 0 === count > 0)) return undefined;
  return count > 0 ? 'added' : 'removed';
}

async function countInBlobs(
  source: HistorySource,
  log: NoteLog,
  entries: readonly LogEntry[],
  text: string,
): Promise<MatchCounts> {
  // The versions of one note are deltas of each other, so Git reads them fastest together.
  const blobIds = new Set<string>();
  for (const lifetime of new Set(entries.map((entry) => entry.lifetime)))
    for (const { change } of lifetime.entries.toReversed())
      for (const blobId of [change.blobId, ...change.parentBlobIds]) if (blobId) blobIds.add(blobId);
  const countMatches = createTextCounter(text);
  const counts: MatchCounts = new Map();
  for await (const [blobId, content] of scanBlobs(log.repository, [...blobIds], (blobId) => blobId)) {
    if (Buffer.isBuffer(content)) counts.set(blobId, countMatches(content));
    await source.scheduler.yieldIfDue();
  }
  return counts;
}

/** Returns the entries in `scope`, without those at hidden paths. It includes the deletions of renames into `scope`. */
function selectEntries(source: HistorySource, log: NoteLog, scope: SearchScope): LogEntry[] {
  const entries = log.index.listEntries().filter(({ change }) => !source.vault.isHidden(change.path));
  if (typeof scope === 'string') {
    const commits = new Set(
      entries.filter(({ change }) => isCreation(change) && isWithin(change.path, scope)).map(({ commit }) => commit),
    );
    return entries.filter(
      ({ commit, change }) => isWithin(change.path, scope) || (!change.blobId && commits.has(commit)),
    );
  }
  const pathsByCommit = new Map(scope.revisions.map(({ commit, path, before }) => [commit, [path, before?.path]]));
  return entries.filter(({ commit, change }) => pathsByCommit.get(commit)?.includes(change.path));
}

/** Returns the blob of the note of `trace` in each parent of `merge` that has the note, under any path. */
function findMergedBlobs(log: NoteLog, { revisions }: NoteTrace, merge: Commit): string[] {
  return merge.parents.flatMap((parent) => {
    const ancestors = log.index.findAncestors([parent]);
    return revisions.find(({ commit }) => ancestors.has(commit.hash))?.blobId ?? [];
  });
}

/** Returns the blobs that the note of `entry` had before it, or undefined if the entry is not to be listed. */
async function findBlobsBefore(source: HistorySource, log: NoteLog, entry: LogEntry): Promise<string[] | undefined> {
  const { change, commit } = entry;
  if (change.blobId !== undefined && !isCreation(change) && change.parentBlobIds.length < commit.parents.length) {
    const trace = await log.traceLifetime(entry.lifetime);
    return trace?.revisions.some((revision) => revision.commit === commit)
      ? findMergedBlobs(log, trace, commit)
      : undefined;
  }
  if (source.vault.visibility.isActive) {
    const trace = await log.traceLifetime(entry.lifetime);
    const revision = trace?.revisions.find(
      (candidate) => candidate.commit === commit && candidate.path === change.path,
    );
    if (revision?.before === undefined) return revision && [];
    return isCreation(change) ? [revision.before.blobId] : change.parentBlobIds;
  }
  const counterpart = await log.index.findRenameCounterpart(entry);
  if (counterpart === undefined) return change.parentBlobIds;
  // A rename is listed once, under its new path.
  return isCreation(change) ? counterpart.change.parentBlobIds : undefined;
}

/** Returns the commits that changed how often a note in `scope` contains `text`. Newest first. */
export async function searchCommits(
  source: HistorySource,
  log: NoteLog,
  text: string,
  scope: SearchScope,
): Promise<{ matches: (TextChange & { commit: Commit })[]; warnings: string[] }> {
  const entries = selectEntries(source, log, scope);
  const counts = await countInBlobs(source, log, entries, text);
  const mayMatch = (blobId: string | undefined): boolean => blobId !== undefined && counts.get(blobId) !== 0;
  const commitsWithDeletedMatch = new Set(
    entries.filter(({ change }) => !change.blobId && change.parentBlobIds.some(mayMatch)).map(({ commit }) => commit),
  );
  const matches: (TextChange & { commit: Commit })[] = [];
  const [unreadablePaths, boundaryPaths] = [new Set<VaultPath>(), new Set<VaultPath>()];
  for (const entry of entries) {
    const { commit, change: pathChange } = entry;
    const { path, blobId, parentBlobIds } = pathChange;
    if (typeof scope === 'string' && !isWithin(path, scope)) continue;
    const mayBeRenamedMatch = isCreation(pathChange) && commitsWithDeletedMatch.has(commit);
    if (!mayMatch(blobId) && !parentBlobIds.some(mayMatch) && !mayBeRenamedMatch) continue;
    await source.scheduler.yieldIfDue();
    const parentCounts = (await findBlobsBefore(source, log, entry))?.map((parentBlobId) => counts.get(parentBlobId));
    if (parentCounts === undefined) continue;
    const count = blobId === undefined ? 0 : counts.get(blobId);
    if (count === undefined || !parentCounts.every((parentCount) => parentCount !== undefined))
      unreadablePaths.add(path);
    else {
      const change = classifyCommit(parentCounts, count);
      if (change && log.repository.isShallow && commit.parents.length === 0) boundaryPaths.add(path);
      else if (change) matches.push({ commit, path, change });
    }
  }
  const warnings: string[] = [];
  if (unreadablePaths.size > 0)
    warnings.push(
      `Versions of ${quoteAll([...unreadablePaths], 3)} are in Git LFS, encrypted or too large, and were not searched.`,
    );
  if (boundaryPaths.size > 0)
    warnings.push(`The text was already in ${quoteAll([...boundaryPaths], 3)} at the oldest commit.`);
  return { matches, warnings };
}

/** Like `searchCommits`, for the change records. `isRequested` selects the edits to list. */
export async function searchRecords(
  source: HistorySource,
  text: string,
  isRequested: (edit: RecordedEdit) => boolean,
): Promise<(TextChange & { record: ChangeHeader })[]> {
  const countMatches = createTextCounter(text);
  const countIn = (bytes: Buffer | undefined): number => (bytes ? countMatches(bytes) : 0);
  const readEdit = createEditReader(source);
  /** By last known path, the count just after the edit that is being examined. A move stores no text. */
  const laterCounts = new Map<VaultPath | null, number>();
  const matches: (TextChange & { record: ChangeHeader })[] = [];
  for (const edit of (await listRecordedEdits(source)).filter(isRequested).reverse()) {
    await source.scheduler.yieldIfDue();
    const { kind, path, lastKnownPath } = edit;
    let change: TextChange['change'] | undefined;
    if (kind === 'delete' || kind === 'restore') {
      const count = laterCounts.get(lastKnownPath) ?? countIn(await readCurrentBytes(source, lastKnownPath));
      change = kind === 'delete' ? classifyCounts(count, 0) : classifyCounts(0, count);
    } else {
      const { before, after } = readEdit(edit) ?? {};
      const countBefore = countIn(before);
      if (lastKnownPath !== null) laterCounts.set(lastKnownPath, countBefore);
      change = classifyCounts(countBefore, countIn(after));
    }
    if (change) matches.push({ record: edit.change, path, change });
  }
  return matches;
}
