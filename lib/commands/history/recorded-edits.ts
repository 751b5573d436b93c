// Lists what the change records say of the text of each visible note.
import type { FileTrace } from '../../changes/file-history.ts';
import { getStepContents, type ChangeHeader, type ChangeRecord } from '../../changes/steps.ts';
import { getOrCreate } from '../../core/collections.ts';
import { getFileKind, isInTrash, type VaultPath } from '../../core/paths.ts';
import { tryRead } from '../../vault/commit/history.ts';
import { filterVisibleChanges, isPossiblyHidden, traceVisibleFiles } from '../history-visibility.ts';
import type { HistorySource } from './history-source.ts';

export interface RecordedEdit {
  change: ChangeHeader;
  time: number;
  /** `delete` is a move to the trash, and `restore` a move from it. */
  kind: 'create' | 'replace' | 'delete' | 'restore';
  /** The note's path outside the trash at that time. */
  path: VaultPath;
  /** Its path now, which may be in the trash. Null if another file has taken that path. */
  lastKnownPath: VaultPath | null;
  /** Undefined for a move. */
  writeStepIndex: number | undefined;
}

/** A side is undefined if the note did not exist. */
export interface EditContents {
  before: Buffer | undefined;
  after: Buffer | undefined;
}

function listEdits(change: ChangeHeader, traces: readonly FileTrace[]): RecordedEdit[] {
  const edits: RecordedEdit[] = [];
  const time = Date.parse(change.time);
  for (let index = 0; index < traces.length; index++) {
    const { path, lastKnownPath, writeStepIndex } = traces[index] as FileTrace;
    const edit = { change, time, path, lastKnownPath, writeStepIndex };
    if (writeStepIndex !== undefined) {
      edits.push({ ...edit, kind: change.steps[writeStepIndex]?.kind === 'create' ? 'create' : 'replace' });
      continue;
    }
    // A move has two traces: the old path, then the new one.
    const { path: newPath } = traces[++index] as FileTrace;
    if (isInTrash(newPath)) edits.push({ ...edit, kind: 'delete' });
    else if (isInTrash(path)) edits.push({ ...edit, kind: 'restore', path: newPath });
  }
  return edits.filter(({ path }) => getFileKind(path) === 'note' && !isInTrash(path));
}

/** Returns the edits that a caller may see, oldest first. */
export async function listRecordedEdits({ context, changes, scheduler }: HistorySource): Promise<RecordedEdit[]> {
  const { vault, visibleHistory, now } = context;
  const tracesByChange = await traceVisibleFiles(context, changes);
  const edits = changes
    .map((change, index) => listEdits(change, tracesByChange[index] ?? []))
    .reverse()
    .flat();
  if (!vault.visibility.isActive) return edits;
  const visibleChanges = new Set(await filterVisibleChanges(context, changes));
  const hiddenChecks = new Map<VaultPath | null, Promise<boolean>>();
  const visibleEdits: RecordedEdit[] = [];
  for (const edit of edits) {
    const { change, path, lastKnownPath } = edit;
    await scheduler.yieldIfDue();
    const isHidden =
      !visibleChanges.has(change) ||
      vault.isHidden(path) ||
      (await getOrCreate(hiddenChecks, lastKnownPath, () => isPossiblyHidden(context, lastKnownPath))) ||
      vault.isHidden(lastKnownPath ?? '') ||
      (isInTrash(lastKnownPath ?? '') && visibleHistory.isMovedToHiddenPath(change.id, path, now));
    if (!isHidden) visibleEdits.push(edit);
  }
  return visibleEdits;
}

/** Returns a function that reads the contents of a write, or undefined if its record is unreadable. */
export function createEditReader({ context }: HistorySource): (edit: RecordedEdit) => EditContents | undefined {
  // Consecutive edits are often of one change, whose record is then read once.
  let record: ChangeRecord | undefined;
  return ({ change, writeStepIndex = -1 }) => {
    if (record?.id !== change.id) record = tryRead(() => context.visibleHistory.getChange(change.id, context.now));
    const step = record?.steps[writeStepIndex];
    const [after, before] = step ? getStepContents(step).reverse() : [];
    return step && { before, after };
  };
}

/** Returns the bytes of the note at `path`, which may be in the trash, or undefined if there is no readable one. */
export async function readCurrentBytes({ vault }: HistorySource, path: VaultPath | null): Promise<Buffer | undefined> {
  if (path === null || (await vault.getPathType(path)) !== 'file') return undefined;
  return (await vault.load(path)).content?.encode();
}
