// What the card's buttons do. Each action calls the server, and returns the card's next state.
import type { ChangeStatus } from '../../../changes/report.ts';
import { formatSummary } from '../../../changes/summary.ts';
import { STATUS_TOOL, type CardError } from '../data.ts';
import { callTool, notifyModel, type ToolResponse } from './host.ts';
import { describeError } from './messages.ts';
import { applyStatus, applyUndo, getReport, type CardState, type WriteResult } from './state.ts';

export type ToolArguments = Record<string, unknown>;

function getVault({ data }: CardState, toolArguments: ToolArguments): unknown {
  return data ? data.vault : toolArguments.vault;
}

function describeChange({ summary }: CardState): string {
  return summary === undefined ? '' : ` (${formatSummary(summary)})`;
}

function withError(state: CardState, ...sentences: string[]): CardState {
  return { ...state, notice: { text: sentences.join(' '), isError: true } };
}

/** Reads the state from the history: the change may have been applied or undone since the card was created. */
export async function checkStatus(state: CardState, toolArguments: ToolArguments): Promise<CardState> {
  const { data, changeId } = state;
  if (changeId === undefined && data?.token === undefined) {
    const text = 'It cannot be applied from here, and may have been applied already. Ask your assistant.';
    return { ...state, notice: { text } };
  }
  if (data?.canUndo === false) return { ...state, action: changeId ? undefined : 'apply', notice: undefined };
  const query = changeId ? { change_id: changeId } : { tool: data?.tool, token: data?.token };
  const response = await callTool<{ status?: ChangeStatus }>(STATUS_TOOL, {
    ...query,
    vault: getVault(state, toolArguments),
  });
  if (!response.error) return applyStatus(state, response.result.status);
  const text = `The card could not check whether this change has been ${changeId ? 'undone' : 'applied'}.`;
  return withError({ ...state, action: 'check' }, text);
}

/** Applies the preview. If the tool returns an upload URL instead, the result is in `upload`. */
export async function applyPreview(state: CardState, toolArguments: ToolArguments): Promise<CardState> {
  const { tool = '', token, canUndo } = state.data ?? {};
  const response = await callTool<WriteResult>(tool, { ...toolArguments, dry_run: false, if_diff: token });
  const nextState: CardState = response.error
    ? await handleApplyError(state, response.error, toolArguments)
    : {
        ...state,
        upload: response.result.uploadUrl ? response.result : undefined,
        changeId: response.result.changeId,
        phase: 'applied',
        report: getReport(response.result, response.data),
        action: canUndo ? 'undo' : undefined,
        notice: { text: 'The change is saved.' },
      };
  if (nextState.phase === 'applied' && nextState.changeId)
    notifyModel(
      `The user pressed Apply on the preview of ${tool}${describeChange(state)}. It is saved as change ${nextState.changeId}; do not make it again.`,
    );
  return nextState;
}

async function handleApplyError(state: CardState, error: CardError, toolArguments: ToolArguments): Promise<CardState> {
  const { code, details, message } = error;
  if (details?.kind === 'previewOutdated') {
    const text = 'The notes have changed since this preview, so it was not applied. Ask for a new one.';
    return { ...state, phase: 'outdated', action: undefined, notice: { text } };
  }
  if (details?.kind === 'previewApplied')
    return checkStatus({ ...state, phase: 'applied', changeId: details.changeId }, toolArguments);
  if (code !== undefined) {
    notifyModel(`The user pressed Apply on the preview${describeChange(state)}, which failed: ${message}`);
    return withError(state, 'Apply failed.', ...describeError(error));
  }
  const checkedState = await checkStatus(state, toolArguments);
  if (checkedState.action !== 'apply') return checkedState;
  return withError(checkedState, 'No confirmation arrived. You can try again: a preview is never applied twice.');
}

export async function undoChange(state: CardState, toolArguments: ToolArguments): Promise<CardState> {
  const callUndo = (options: ToolArguments): Promise<ToolResponse<WriteResult>> =>
    callTool('obsidian_undo', { change_id: state.changeId, vault: getVault(state, toolArguments), ...options });
  const keepsLater = state.action !== 'undo';
  const response = await callUndo({ keep_later: keepsLater });
  if (response.error?.details?.kind === 'undoConflict') {
    // The dry run shows whether the offer can succeed, or else the reason why not.
    const { error } = await callUndo({ keep_later: true, dry_run: true });
    if (error) return handleUndoError(state, error, toolArguments);
    const text = 'The files have changed since. You can keep those changes, and undo the rest.';
    return { ...state, action: 'undoKeepingLater', notice: { text } };
  }
  if (response.error) return handleUndoError(state, response.error, toolArguments);
  const { changeId, skipped } = response.result;
  if (changeId === undefined) return { ...state, action: undefined, notice: { text: 'There is nothing to undo.' } };
  const skippedText = skipped ? `, except in ${skipped.join(', ')}` : '';
  notifyModel(
    `The user pressed Undo on change ${state.changeId}${describeChange(state)}. It is taken back by change ${changeId}${skippedText}.`,
  );
  const isComplete = response.result.partial !== true;
  const report = getReport(response.result, response.data);
  const nextState = applyUndo(state, { isComplete, canContinue: !isComplete, report });
  const text = `The change was taken back.${keepsLater ? ' Later edits were kept.' : ''}`;
  return isComplete ? { ...nextState, notice: { text } } : nextState;
}

async function handleUndoError(state: CardState, error: CardError, toolArguments: ToolArguments): Promise<CardState> {
  // The change may be undone all the same: by another caller, or by this call if only its response was lost.
  const checkedState = await checkStatus(state, toolArguments);
  if (checkedState.phase !== state.phase || checkedState.action === undefined) return checkedState;
  if (error.code === undefined)
    return checkedState.action === 'check'
      ? checkedState
      : withError(checkedState, 'No confirmation arrived. You can try again.');
  notifyModel(
    `The user pressed Undo on change ${state.changeId}${describeChange(state)}, which failed: ${error.message}`,
  );
  const isTransient = error.code === 'IO' || error.code === 'TIMEOUT';
  // The button of a partial undo stays, since its notice tells the owner what to resolve first.
  const action = isTransient || state.phase === 'partlyUndone' ? state.action : undefined;
  const heading =
    state.phase === 'partlyUndone' ? 'The rest cannot be undone yet.' : 'This change cannot be undone now.';
  return withError({ ...checkedState, action }, heading, ...describeError(error));
}
