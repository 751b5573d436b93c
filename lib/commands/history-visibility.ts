// Under VAULT_HIDE, a note that is no longer at its last recorded path may have been moved to a hidden directory by its
// owner. This module detects such notes, so that neither their history nor their earlier versions are disclosed.
import { Draft } from '../changes/draft/draft.ts';
import { decodeTextFile } from '../changes/replay.ts';
import { getStepContents, type ChangeHeader } from '../changes/steps.ts';
import { traceFiles, type FileTrace } from '../changes/file-history.ts';
import { getOrCreate } from '../core/collections.ts';
import type { VaultPath } from '../core/paths.ts';
import type { RecordedFile, VaultFile } from '../index/vault-file.ts';
import { matchesLinkName } from '../view/lookup.ts';
import type { VaultView } from '../view/vault-view.ts';
import { tryRead } from '../vault/commit/history.ts';
import type { Context } from './command.ts';

export type NewestFirst = readonly ChangeHeader[];

/** A change that another program made to a file after the first `traceCount` of its `traces`. */
interface ExternalEdit {
  traces: readonly FileTrace[];
  traceCount: number;
  /** The distinct lines of the last recorded text. */
  lines: readonly string[];
  /** A hidden file that shares more than this many characters of `lines` counts as the recorded file. */
  threshold: number;
}

function getLineSet(text: string): Set<string> {
  return new Set(text.split('\n'));
}

function getSharedLength(lines: readonly string[], otherLines: ReadonlySet<string>): number {
  return lines.filter((line) => otherLines.has(line)).join('').length;
}

function hasRecord(file: VaultFile | undefined): file is RecordedFile {
  return file?.record !== undefined;
}

/** Returns those of `edits` whose recorded text is in one of `hiddenFiles`. */
async function findEditsOfHiddenFiles(
  vault: VaultView,
  hiddenFiles: readonly RecordedFile[],
  edits: readonly ExternalEdit[],
): Promise<Set<ExternalEdit>> {
  const matchingEdits = new Set<ExternalEdit>();
  if (edits.length === 0) return matchingEdits;
  for await (const contents of vault.scanContents(hiddenFiles)) {
    for (const { text } of contents) {
      const hiddenLines = getLineSet(text);
      for (const edit of edits) if (getSharedLength(edit.lines, hiddenLines) > edit.threshold) matchingEdits.add(edit);
    }
  }
  return matchingEdits;
}

/**
 * Like `traceFiles`, but also sets `lastKnownPath` to null if the file was edited externally and a hidden note now
 * contains over half of its recorded text, and more of it than the file itself does.
 */
export async function traceVisibleFiles(context: Context, changes: NewestFirst): Promise<FileTrace[][]> {
  const { vault, visibleHistory, now } = context;
  const tracesByChange = traceFiles(changes);
  if (!vault.visibility.isActive) return tracesByChange;
  // A stale index would miss that the owner has just hidden a note and put another file at its path.
  await vault.rescan();
  const { withHidden } = await (vault instanceof Draft ? vault.getBaseSnapshot() : vault.snapshot());
  const externalEdits: ExternalEdit[] = [];
  /** By last known path: the newest text recorded so far, and the traces up to it. */
  const recordedFiles = new Map<VaultPath | null, { text: string; traces: FileTrace[] }>();
  function recordExternalEdit(path: VaultPath | null, actualText: string | undefined): void {
    const recordedFile = recordedFiles.get(path);
    // The server's own edits are never compared, or a caller could test guesses at hidden content.
    if (!recordedFile || actualText === undefined || actualText === recordedFile.text) return;
    const { text, traces } = recordedFile;
    const lines = [...getLineSet(text)];
    const threshold = Math.max(getSharedLength(lines, getLineSet(actualText)), lines.join('').length / 2);
    externalEdits.push({ traces, traceCount: traces.length, lines, threshold });
  }
  for (const [index, { id }] of [...changes.entries()].reverse()) {
    const steps = tryRead(() => visibleHistory.getChange(id, now))?.steps ?? [];
    for (const trace of tracesByChange[index] ?? []) {
      const step = steps[trace.writeStepIndex ?? -1];
      const [after, before] = (step ? getStepContents(step) : [])
        .map((bytes) => decodeTextFile(trace.path, bytes)?.text)
        .reverse();
      recordExternalEdit(trace.lastKnownPath, before);
      const recordedFile = getOrCreate(recordedFiles, trace.lastKnownPath, () => ({ text: '', traces: [] }));
      recordedFile.text = after ?? recordedFile.text;
      recordedFile.traces.push(trace);
    }
  }
  const currentFiles = [...recordedFiles.keys()].map((path) => withHidden.getFile(path ?? '')).filter(hasRecord);
  for await (const contents of vault.scanContents(currentFiles))
    for (const { path, text } of contents) recordExternalEdit(path, text);
  const hiddenFiles = withHidden.files.filter(hasRecord).filter(({ path }) => vault.isHidden(path));
  for (const { traces, traceCount } of await findEditsOfHiddenFiles(vault, hiddenFiles, externalEdits))
    for (const trace of traces.slice(0, traceCount)) trace.lastKnownPath = null;
  return tracesByChange;
}

/** True if anything is hidden and the file is no longer at `lastKnownPath`. */
export async function isPossiblyHidden({ vault }: Context, lastKnownPath: VaultPath | null): Promise<boolean> {
  if (!vault.visibility.isActive) return false;
  if (lastKnownPath === null) return true;
  // An earlier step of a batch may have moved the file.
  const path = (vault instanceof Draft && vault.getCurrentPath(lastKnownPath)) || lastKnownPath;
  return (await vault.getPathType(path)) === 'missing';
}

/** Returns `changes` without those in which a subject, or a file that matches `requestedName`, is possibly hidden. */
export async function filterVisibleChanges(
  context: Context,
  changes: NewestFirst,
  requestedName?: string,
): Promise<NewestFirst> {
  if (!context.vault.visibility.isActive) return changes;
  const tracesByChange = await traceVisibleFiles(context, changes);
  const checkResults = new Map<VaultPath | null, Promise<boolean>>();
  const visibleChanges: ChangeHeader[] = [];
  for (const [index, change] of changes.entries()) {
    const subjects = new Set(change.subjects);
    let isVisible = true;
    for (const { path, lastKnownPath } of tracesByChange[index] ?? []) {
      if (
        subjects.has(path) ||
        (requestedName !== undefined && matchesLinkName(path, requestedName) && !context.vault.isHidden(path))
      )
        isVisible &&= !(await getOrCreate(checkResults, lastKnownPath, () => isPossiblyHidden(context, lastKnownPath)));
    }
    if (isVisible) visibleChanges.push(change);
  }
  return visibleChanges;
}
