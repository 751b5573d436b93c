// Queries that more than one toolset uses.
import { createInvalidArgumentError, onVaultError, quote, VaultError } from '../core/errors.ts';
import { isWithin, withNoteExtension, type VaultPath } from '../core/paths.ts';
import { CooperativeScheduler } from '../core/cooperative-scheduler.ts';
import { LinkedFile } from '../formats/linked-file.ts';
import type { Note } from '../formats/note.ts';
import { DEFAULT_CARD_DATE_SETTINGS } from '../formats/plugins/kanban-dates.ts';
import { ParsedRecord } from '../index/records/file-record.ts';
import type { RecordedFile } from '../index/vault-file.ts';
import { toOutgoingRow, type OutgoingRow } from '../query/links.ts';
import { pageOf, type Page, type PageRequest } from '../view/pagination.ts';
import type { NoteRequest } from '../query/read.ts';
import { readCardDateDefaults } from '../obsidian-config/kanban.ts';
import { readTaskRules } from '../obsidian-config/tasks.ts';
import {
  buildTaskRow,
  findTasks,
  hasCards,
  type RecordedTask,
  type TaskFilter,
  type TaskRow,
  type TaskSettings,
} from '../query/tasks.ts';
import type { VaultView } from '../view/vault-view.ts';
import { describeWarnings, buildScopeWarnings } from '../query/warnings.ts';

export type NoteSection = { note: Note; section: string | undefined };

export interface LinkSubject {
  path: VaultPath;
  exists: boolean;
}

/** Loads the note at `request.path`. The section comes from `request.section` or from the path's `#` suffix. */
export async function loadRequestedNote(
  vault: VaultView,
  request: NoteRequest & { path: string },
): Promise<NoteSection> {
  const { path, subpath: section } = await vault.findFile(request.path);
  const note = await vault.loadNote(path);
  if (section !== undefined && request.section !== undefined)
    throw createInvalidArgumentError('Both path and section name a section. Pass only one.');
  return { note, section: request.section ?? section };
}

/** Resolves `rawPath` to the file whose links are queried, which may be a note that does not exist yet. */
export async function resolveLinkSubject(vault: VaultView, rawPath: string): Promise<LinkSubject> {
  const match = await vault.tryFind(rawPath);
  if (match) return { path: (match.isDirectory ? await vault.findFile(rawPath) : match).path, exists: true };
  const path = await vault.checkPath(vault.parseLinkArgument(rawPath)?.target ?? rawPath);
  // A hidden path throws FILE_NOT_FOUND, although a missing note is accepted.
  if (vault.isHidden(path) || vault.isHidden(withNoteExtension(path))) await vault.find(rawPath);
  if (path === '') throw new VaultError('NOT_A_NOTE', `${quote(rawPath)} is a directory. Pass the path of a note.`);
  const hasExtension = /\.(?:png|jpe?g|gif|webp|svg|pdf|canvas|base|mp[34])$/i.test(path);
  return { path: hasExtension ? path : (withNoteExtension(path) as VaultPath), exists: false };
}

export async function getOutgoingLinkPage(
  vault: VaultView,
  { path, exists }: LinkSubject,
  request: PageRequest,
  budget?: number,
): Promise<Page<OutgoingRow>> {
  const { content, problem } = exists ? await vault.load(path) : { content: undefined, problem: undefined };
  const snapshot = await vault.snapshot();
  const linkedFile = content instanceof LinkedFile ? content : undefined;
  const reason = problem?.reason ?? linkedFile?.parseError;
  const warnings = describeWarnings(reason === undefined ? [] : [{ path, reason }]);
  return pageOf(linkedFile?.links ?? [], request, (link) => toOutgoingRow(snapshot, path, link), { warnings, budget });
}

type TaskRequest = PageRequest & TaskFilter & { path?: string; folder?: string };

export async function getTaskPage(vault: VaultView, request: TaskRequest): Promise<Page<TaskRow>> {
  const directory = await vault.resolveDirectory(request.folder);
  const warnings: string[] = [];
  const warnOnError = (consequence: string): ((error: unknown) => undefined) =>
    onVaultError(({ message }) => void warnings.push(`${message} Until then, ${consequence}.`));
  const settings: TaskSettings = {
    rules: await readTaskRules(vault).catch(warnOnError('custom task statuses are ignored')),
  };
  let files: readonly Pick<RecordedFile, 'path' | 'record'>[];
  if (request.path === undefined) {
    const snapshot = (await vault.snapshot()).includeDirectory(directory);
    files = snapshot.notes(directory);
    warnings.push(...buildScopeWarnings(snapshot, { folder: directory }));
  } else {
    const note = await vault.note(request.path);
    files = isWithin(note.path, directory) ? [{ path: note.path, record: new ParsedRecord(note) }] : [];
  }
  const scheduler = new CooperativeScheduler();
  const tasksByNote: RecordedTask[][] = [];
  for (const file of files) {
    if (settings.cardDateDefaults === undefined && hasCards(file))
      settings.cardDateDefaults =
        (await readCardDateDefaults(vault).catch(warnOnError("Kanban's default date syntax applies"))) ??
        DEFAULT_CARD_DATE_SETTINGS;
    tasksByNote.push(findTasks(file, request, settings));
    await scheduler.yieldIfDue();
  }
  return pageOf(tasksByNote.flat(), request, (task) => buildTaskRow(task, settings), { warnings });
}
