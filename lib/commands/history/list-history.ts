// Builds the result of `obsidian_history`: a page of recorded changes and, for a note or a text, a page of commits.
import { getFileHistory } from '../../changes/file-history.ts';
import { foldName, isWithin, withNoteExtension, type VaultPath } from '../../core/paths.ts';
import { MAX_RESULT_BYTES } from '../../core/result-size.ts';
import { pageOf, toSameRow, type PageRequest } from '../../view/pagination.ts';
import type { Context } from '../command.ts';
import { createRowBuilder } from '../history-rows.ts';
import { filterVisibleChanges, type NewestFirst } from '../history-visibility.ts';
import { findFilesFormerlyNamed } from '../versions.ts';
import { describeShallowBoundary, getGitWarnings, withHistory, type HistorySource } from './history-source.ts';
import type { NoteLog } from './note-log.ts';
import type { RecordedEdit } from './recorded-edits.ts';
import { searchCommits, searchRecords } from './text-search.ts';

interface HistoryRequest extends PageRequest {
  path?: string;
  containing?: string;
}

/** What the argument `path` refers to. */
interface Subject {
  /** Without link syntax. */
  name: string;
  diskPath: VaultPath | undefined;
  isDirectory: boolean;
  /** The paths that it names directly, whether or not they exist. */
  literalPaths: VaultPath[];
  /** The paths, possibly in the trash, that its files have now. */
  currentPaths: VaultPath[];
}

async function resolveSubject(context: Context, changes: NewestFirst, rawPath: string): Promise<Subject> {
  const { vault } = context;
  const match = await vault.tryFind(rawPath);
  const literalPath = await vault.checkPath(rawPath);
  const name = vault.parseLinkArgument(rawPath)?.target ?? literalPath;
  return {
    name,
    diskPath: match?.path,
    isDirectory: match?.isDirectory ?? false,
    literalPaths: [literalPath, withNoteExtension(literalPath) as VaultPath, ...(match ? [match.path] : [])],
    currentPaths: match ? [match.path] : findFilesFormerlyNamed(context, changes, name),
  };
}

/** Returns the `changes` that affected `subject`, or affected its file under another path. */
function filterChanges({ visibleHistory, now }: Context, changes: NewestFirst, subject: Subject): NewestFirst {
  const changesToPaths = visibleHistory.listChanges(now, subject.literalPaths).changes;
  const changesToFiles = subject.currentPaths.flatMap((path) =>
    getFileHistory(changes, path).map(({ change }) => change),
  );
  const changeIds = new Set([...changesToPaths, ...changesToFiles].map(({ id }) => id));
  return changes.filter(({ id }) => changeIds.has(id));
}

function isEditOf({ literalPaths, currentPaths }: Subject, { path, lastKnownPath }: RecordedEdit): boolean {
  return (
    currentPaths.some((currentPath) => currentPath === lastKnownPath) ||
    literalPaths.some((literalPath) => isWithin(foldName(path), foldName(literalPath)))
  );
}

/** Returns a row for each commit that changed a note in `directory`, newest first. */
async function listDirectoryCommits({ vault }: HistorySource, log: NoteLog, directory: VaultPath): Promise<object[]> {
  const rows: object[] = [];
  for (const entry of log.index.listEntries().filter(({ change }) => isWithin(change.path, directory))) {
    const { commit, change, lifetime } = entry;
    const isListed = vault.visibility.isActive
      ? (await log.traceLifetime(lifetime))?.revisions.some(
          (revision) => revision.commit === commit && revision.path === change.path,
        )
      : change.blobId !== undefined || !(await log.index.findRenameCounterpart(entry));
    if (isListed) rows.push(log.toRow(commit, change.path));
  }
  return rows;
}

async function listCommits(
  source: HistorySource,
  log: NoteLog,
  subject: Subject | undefined,
  text: string | undefined,
): Promise<{ rows: object[]; warnings: string[] }> {
  const directory = subject?.isDirectory ? (subject.diskPath?.normalize() as VaultPath) : undefined;
  const trace = subject && directory === undefined ? await log.findTrace(subject.name, subject.diskPath) : undefined;
  if (subject && directory === undefined && trace === undefined) return { rows: [], warnings: [] };
  if (text === undefined) {
    const rows = trace?.revisions.map(({ commit, path }) => log.toRow(commit, path));
    return { rows: rows ?? (await listDirectoryCommits(source, log, directory as VaultPath)), warnings: [] };
  }
  const { matches, warnings } = await searchCommits(source, log, text, trace ?? directory ?? ('' as VaultPath));
  return { rows: matches.map(({ commit, path, change }) => ({ ...log.toRow(commit, path), change })), warnings };
}

export async function listHistory(context: Context, request: HistoryRequest): Promise<object> {
  const { path: rawPath, containing } = request;
  const { changes, unreadable } = context.visibleHistory.listChanges(context.now);
  const warnings =
    unreadable > 0 ? [`${unreadable} stored change(s) are corrupt or from a newer version, and are not listed.`] : [];
  const subject = rawPath === undefined ? undefined : await resolveSubject(context, changes, rawPath);
  const visibleChanges = new Set(await filterVisibleChanges(context, changes, rawPath));
  const requestedChanges = subject ? filterChanges(context, changes, subject) : changes;
  const listedChanges = requestedChanges.filter((change) => visibleChanges.has(change));
  const toRow = await createRowBuilder(context, changes);
  if (subject === undefined && containing === undefined) return pageOf(listedChanges, request, toRow, { warnings });

  return withHistory(context, async (source) => {
    const { log } = source;
    const commits = log && (await listCommits(source, log, subject, containing));
    const shallowWarning = log && describeShallowBoundary(log.repository);
    warnings.push(...getGitWarnings(source), ...(commits?.warnings ?? []), ...(shallowWarning ? [shallowWarning] : []));
    const budget = MAX_RESULT_BYTES / (commits ? 2 : 1);
    const commitPage = commits && pageOf(commits.rows, request, toSameRow, { budget });
    if (containing === undefined)
      return { ...pageOf(listedChanges, request, toRow, { warnings, budget }), commits: commitPage };
    const listedIds = new Set(listedChanges.map(({ id }) => id));
    const isRequested = (edit: RecordedEdit): boolean =>
      listedIds.has(edit.change.id) && (!subject || isEditOf(subject, edit));
    const matches = await searchRecords(source, containing, isRequested);
    const page = pageOf(matches, request, ({ record, ...fields }) => ({ ...toRow(record), ...fields }), {
      warnings,
      budget,
    });
    return { ...page, commits: commitPage };
  });
}
