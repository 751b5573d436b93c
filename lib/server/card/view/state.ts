// The state of the card, and how it follows from a tool's result and from the history.
import type { ChangeReport, ChangeStatus, UndoStatus } from '../../../changes/report.ts';
import type { ChangeSummary } from '../../../changes/summary.ts';
import type { CardData } from '../data.ts';

export type Phase = 'preview' | 'outdated' | 'applied' | 'undone' | 'partlyUndone' | 'unchanged';
export type ActionName = 'apply' | 'undo' | 'undoKeepingLater' | 'undoRest' | 'check';

/** The fields of a write's result that the card uses. */
export interface WriteResult extends ChangeReport {
  dryRun?: boolean;
  unchanged?: boolean;
  partial?: boolean;
  changeId?: string;
  /** `uploadUrl`, `expires` and `path` are set if the file has yet to be uploaded. */
  uploadUrl?: string;
  expires?: string;
  path?: string;
}

export interface CardState {
  /** Undefined if the host dropped the result's `_meta`. */
  data: CardData | undefined;
  summary: ChangeSummary | undefined;
  /** True if the card's tool call was a dry run. */
  isPreview: boolean;
  changeId: string | undefined;
  phase: Phase;
  report: ChangeReport;
  /** The result that has an upload URL, which the card shows in place of the change. */
  upload?: WriteResult;
  /** The action of the button. Undefined while the state is being checked, and if no action can succeed. */
  action?: ActionName;
  notice?: { text: string; isError?: boolean };
}

/** The result's own `warnings` include instructions for the model, so the card only says that there are some. */
export function getReport({ warnings, brokenLinks }: WriteResult, data: CardData | undefined): ChangeReport {
  return data?.report ?? { brokenLinks, warnings: warnings && ['Ask your assistant for the warnings of this change.'] };
}

export function createInitialState(writeResult: WriteResult, data: CardData | undefined): CardState {
  const { dryRun: isPreview = false, changeId, unchanged } = writeResult;
  const isUnchanged = data?.unchanged ?? (unchanged === true && changeId === undefined);
  const phase = isUnchanged ? 'unchanged' : isPreview ? 'preview' : 'applied';
  const upload = writeResult.uploadUrl ? writeResult : undefined;
  return { data, summary: data?.summary, isPreview, changeId, phase, report: getReport(writeResult, data), upload };
}

export function applyUndo(state: CardState, { isComplete, canContinue, report }: UndoStatus): CardState {
  const createState = (phase: Phase, text: string, action?: ActionName): CardState => ({
    ...state,
    phase,
    report,
    action,
    notice: { text },
  });
  if (isComplete) return createState('undone', 'This change is undone already.');
  if (!canContinue) return createState('partlyUndone', 'This change was undone, and then partly redone.');
  if (!report.skipped) return createState('partlyUndone', 'A part of this change is still in effect.', 'undoRest');
  return createState('partlyUndone', 'To finish, first resolve the cause above, such as a later edit.', 'undoRest');
}

/** Returns `state` updated with `status`, which is undefined if the history has no record of the change. */
export function applyStatus(state: CardState, status: ChangeStatus | undefined): CardState {
  if (status === undefined) {
    if (state.changeId === undefined) return { ...state, action: 'apply', notice: undefined };
    const text = 'This change is no longer in the history, so it cannot be undone here.';
    return { ...state, action: undefined, notice: { text } };
  }
  const { changeId, summary, undo } = status;
  const knownState = { ...state, changeId, summary: state.summary ?? summary };
  if (undo) return applyUndo(knownState, undo);
  const report = state.isPreview || state.data === undefined ? status.report : state.data.report;
  return { ...knownState, phase: 'applied', report, action: 'undo', notice: undefined };
}
