import { VaultError } from '../core/errors.ts';
import { isInTrash, isWithin, rebasePath, type VaultPath } from '../core/paths.ts';
import { invertNameRenames, type PathRename } from '../formats/renames.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { trustRevertedIncludes, trustRevertedMoves } from './code-guard/trust.ts';
import { getFingerprint, type Draft } from './draft/draft.ts';
import { LaterHistory } from './revert/later-history.ts';
import type { Outcome, ToolResult } from './outcome.ts';
import { matchesFingerprint, replayStep, decodeTextFile } from './replay.ts';
import { getWrittenRevision, type ChangeHeader, type ChangeRecord, type Step } from './steps.ts';
import { buildUndoSummary, findCancelledIds, findUndoStates, type UndoState } from './undo-state.ts';

export interface UndoRequest {
  record: ChangeRecord;
  keepsLater: boolean;
  /** Returns the recorded changes, newest first: all of them, or those that modified `path`. */
  listChanges: (path?: VaultPath) => ChangeHeader[];
  readChange: (id: string) => ChangeRecord;
}

const MAX_SKIPPED_PATH_COUNT = 200;
const MAX_LISTED_CHANGE_COUNT = 6;

function invertStep(step: Exclude<Step, { kind: 'create' }>): Step {
  if (step.kind === 'makeFolder') return { kind: 'removeFolder', path: step.path };
  if (step.kind === 'removeFolder') return { kind: 'makeFolder', path: step.path };
  if (step.kind === 'replace') return { ...step, before: step.bytes, bytes: step.before };
  const holds = step.holds.map((precondition) => ({
    ...precondition,
    path: rebasePath(precondition.path, step.path, step.to),
  }));
  return { ...step, path: step.to, to: step.path, holds };
}

function listLaterChanges({ record, listChanges }: UndoRequest, path?: VaultPath): ChangeHeader[] {
  return listChanges(path).filter(({ id }) => id > record.id);
}

function getUndoState(request: UndoRequest): UndoState | undefined {
  return findUndoStates(listLaterChanges(request)).get(request.record.id);
}

function throwIfUndone(state: UndoState | undefined): void {
  if (state?.partialRedoId !== undefined)
    throw new VaultError(
      'CONFLICT',
      `That change was undone, and ${state.partialRedoId} has partly redone it. Undo that one first.`,
    ).withReasons(['This change was undone, and then partly redone.']);
  if (!state?.isComplete) return;
  const { undoIds } = state;
  throw new VaultError(
    'CONFLICT',
    `That change is undone already, by ${undoIds.join(' and ')}. To redo it, undo ${undoIds.length > 1 ? 'those' : 'that one'}.`,
  ).withReasons(['This change is undone already.']);
}

function throwUndoConflict(draft: Draft, request: UndoRequest, path: VaultPath): never {
  const state = getUndoState(request);
  throwIfUndone(state);
  const ignoredIds = new Set([...findCancelledIds(listLaterChanges(request)), ...(state?.undoIds ?? [])]);
  const effectiveChanges = listLaterChanges(request, path).filter(({ id }) => !ignoredIds.has(id));
  const [newestChange] = effectiveChanges;
  const otherIds = effectiveChanges.slice(1, MAX_LISTED_CHANGE_COUNT).map((change) => change.id);
  const overflowText = effectiveChanges.length > MAX_LISTED_CHANGE_COUNT ? ' and more' : '';
  const otherIdsText = otherIds.length > 0 ? `, then ${otherIds.join(', ')}${overflowText}` : '';
  const cause = newestChange
    ? `changed since, by ${newestChange.id} (${newestChange.summary}). Undo that first${otherIdsText}. Or pass`
    : 'changed, moved or created by another program since. Pass';
  throw new VaultError(
    'CONFLICT',
    `${draft.describePath(path)} has been ${cause} keep_later to revert what can be reverted and keep the later edits.`,
  ).withDetails({ kind: 'undoConflict' });
}

/** `subjects` contains the current paths of the subjects of `record`. */
async function buildUndoOutcome(
  draft: Draft,
  { record, listChanges }: UndoRequest,
  subjects: VaultPath[],
  extraFields: ToolResult = {},
): Promise<Outcome> {
  // The texts from before the change are trusted. A word-level merge can still form code that none of them contained.
  for (const step of record.steps) {
    const previousText = step.kind === 'replace' ? decodeTextFile(step.path, step.before) : undefined;
    if (previousText) draft.trusted.push(previousText);
  }
  await trustRevertedMoves(draft, record.steps);
  const changes = draft.getChanges();
  const [subject] = subjects;
  const restoredFile = changes.find(({ path }) => path === subject);
  const isDirectory = draft.moved.some(({ origin }) => draft.getCurrentPath(origin) === subject);
  return {
    summary: buildUndoSummary(record, listChanges()),
    undoes: record.id,
    subjects: [...new Set([...subjects, ...record.subjects])],
    result: {
      undone: record.id,
      path: restoredFile || isDirectory ? subject : undefined,
      revision: restoredFile && getFingerprint(await draft.load(restoredFile.path)),
      trashed: omitIfEmpty(changes.map(({ path }) => path).filter(isInTrash)),
      ...extraFields,
    },
  };
}

/** Plans the inverse of each step of `record`. Throws CONFLICT if a file is no longer as that change left it. */
async function planInverseSteps(draft: Draft, request: UndoRequest): Promise<Outcome> {
  const { record } = request;
  const directorySteps = (record.madeFolders ?? []).map((path): Step => ({ kind: 'makeFolder', path }));
  for (const step of [...directorySteps, ...record.steps].toReversed()) {
    let conflictingPath: VaultPath | undefined;
    if (step.kind !== 'create') conflictingPath = await replayStep(draft, invertStep(step));
    else if (isInTrash(step.path)) continue;
    else if (await matchesFingerprint(draft, { path: step.path, fingerprint: getWrittenRevision(step) }))
      await draft.trash(step.path);
    else conflictingPath = step.path;
    if (conflictingPath !== undefined) throwUndoConflict(draft, request, conflictingPath);
    await draft.scheduler.yieldIfDue();
  }
  const { settingsSteps = [] } = record;
  if (settingsSteps.length > 0)
    await (await import('./settings/revert-settings.ts')).revertSettings(draft, settingsSteps);
  if (listLaterChanges(request).length === 0) await trustRevertedIncludes(draft);
  return buildUndoOutcome(draft, request, record.subjects);
}

/** True if each file and directory that `record` moved is back at its old path. */
function areMovesReverted({ steps }: ChangeRecord, getCurrentPath: (path: VaultPath) => VaultPath): boolean {
  const moves = steps.filter((step) => step.kind === 'rename');
  return moves.every(({ path }, index) => {
    const isIntermediatePath = moves.slice(0, index).some(({ to }) => isWithin(path, to));
    return isIntermediatePath || isInTrash(path) || getCurrentPath(path) === path;
  });
}

/** Returns the moves in `draft`, except into and out of the trash. */
function listPathRenames(draft: Draft): PathRename[] {
  return draft.moved.flatMap(({ origin: from, isDirectory }) => {
    const to = draft.getCurrentPath(from) ?? from;
    return to === from || isInTrash(from) || isInTrash(to) ? [] : { kind: 'path', from, to, isDirectory };
  });
}

/** Reverts the steps of `record` other than `revertedSteps` by merging, and skips the files where later edits conflict. */
async function planMergedUndo(
  draft: Draft,
  request: UndoRequest,
  revertedSteps: ReadonlySet<number>,
): Promise<Outcome> {
  const { record, keepsLater, readChange } = request;
  const laterChanges = listLaterChanges(request);
  const history = new LaterHistory(laterChanges.toReversed(), findCancelledIds(laterChanges), readChange);
  // Loaded here, since a plain undo and the history listing do not need the diff library.
  const { ChangeReverter } = await import('./revert/revert-change.ts');
  const reverter = new ChangeReverter(draft, record, history, revertedSteps);
  const { skipped, warnings, undoPart } = await reverter.run();
  const conflictingPath = keepsLater ? undefined : reverter.findConflictingPath();
  if (conflictingPath !== undefined) throwUndoConflict(draft, request, conflictingPath);
  // The earlier partial undo has reverted the settings, unless it left a move.
  const hasPendingSettings =
    revertedSteps.size === 0 || record.steps.some(({ kind }, index) => kind === 'rename' && !revertedSteps.has(index));
  // An old value would name a missing path if its file has not moved back. The settings then only follow the moves.
  const settingsSteps = (hasPendingSettings && record.settingsSteps) || [];
  const restoresOldValues =
    settingsSteps.length > 0 && areMovesReverted(record, (path) => reverter.getCurrentPath(path));
  const { revertSettings } = await import('./settings/revert-settings.ts');
  warnings.push(...(await revertSettings(draft, restoresOldValues ? settingsSteps : [], listPathRenames(draft))));
  if (settingsSteps.length > 0 && !restoresOldValues)
    warnings.push("Not every file is back at its old path, so Obsidian's settings follow only the moves of this undo.");
  const subjects = record.subjects.map((path) => reverter.getCurrentPath(path)).filter((path) => !isInTrash(path));
  const listedPaths = skipped.slice(0, MAX_SKIPPED_PATH_COUNT);
  if (listedPaths.length < skipped.length)
    warnings.push(`${skipped.length} files were not reverted; the first ${MAX_SKIPPED_PATH_COUNT} are listed.`);
  if (undoPart?.partial) draft.hints.add('The undo is partial. Once the causes are resolved, repeat it for the rest.');
  const outcome = await buildUndoOutcome(draft, request, subjects, {
    partial: undoPart?.partial || undefined,
    skipped: omitIfEmpty(listedPaths),
    warnings: omitIfEmpty(warnings),
  });
  // An earlier partial undo has already repaired the queries that use the reverted names.
  const renames = revertedSteps.size === 0 ? invertNameRenames(record.renames ?? []) : [];
  return { ...outcome, undoPart, renamed: { renames, before: await draft.getBaseSnapshot() }, keepsLater: true };
}

/** Plans an undo of `request.record`, or of the part of it that earlier undos have left. */
export function planUndo(draft: Draft, request: UndoRequest): Promise<Outcome> {
  const state = getUndoState(request);
  const isContinuation = state !== undefined && !state.isComplete && state.partialRedoId === undefined;
  if (!request.keepsLater && !isContinuation) return planInverseSteps(draft, request);
  throwIfUndone(state);
  return planMergedUndo(draft, request, state?.revertedSteps ?? new Set());
}
