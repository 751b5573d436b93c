// Answers a change card's query for the current state of its change. It is not a tool, so it costs the model nothing.
import * as z from 'zod';
import type { ChangeStatus } from '../changes/report.ts';
import { buildUndoSummary, findUndoStates } from '../changes/undo-state.ts';
import { readVisibleReport } from './change-report.ts';
import { defineCommand } from './command.ts';
import { filterVisibleChanges } from './history-visibility.ts';
import { findAppliedChange } from './preview-token.ts';

export const changeStatus = defineCommand({
  name: 'change_status',
  title: 'Get the state of a change',
  description: 'Finds a change by change_id, or by the tool and token of its preview.',
  input: { change_id: z.string().optional(), tool: z.string().optional(), token: z.string().optional() },
  async run({ change_id, tool = '', token }, context): Promise<{ status?: ChangeStatus }> {
    const { changes } = context.visibleHistory.listChanges(context.now);
    const changeId = change_id ?? findAppliedChange(token, tool, context)?.id;
    const change = changes.find(({ id }) => id === changeId);
    if (change === undefined) return {};
    // The summary names the change's files, so it needs the check that the history's rows get.
    const isListed = (await filterVisibleChanges(context, changes)).includes(change);
    const undoneChange = changes.find(({ id }) => id === change.undoes);
    const summary = undoneChange ? buildUndoSummary(undoneChange, changes) : change.summary;
    const status = {
      changeId: change.id,
      summary: isListed ? summary : undefined,
      report: isListed ? await readVisibleReport(context, change.report) : {},
    };
    const undoState = findUndoStates(changes).get(change.id);
    if (undoState === undefined) return { status };
    const { isComplete, undoIds, partialRedoId } = undoState;
    const lastUndo = changes.find(({ id }) => id === undoIds[0]);
    const report = isListed ? await readVisibleReport(context, lastUndo?.report) : {};
    return {
      status: { ...status, undo: { isComplete, canContinue: !isComplete && partialRedoId === undefined, report } },
    };
  },
});
