// Builds the rows of `obsidian_history` for the recorded changes.
import type { ChangeReport } from '../changes/report.ts';
import type { ChangeHeader } from '../changes/steps.ts';
import { findUndoStates } from '../changes/undo-state.ts';
import { readVisibleReport } from './change-report.ts';
import type { Context } from './command.ts';
import type { NewestFirst } from './history-visibility.ts';

/** Returns a function that builds the row of one of `changes`. Only a partial undo's row includes its report. */
export async function createRowBuilder(
  context: Context,
  changes: NewestFirst,
): Promise<(change: ChangeHeader) => object> {
  const undoStates = findUndoStates(changes);
  const partialReports = new Map<string, ChangeReport>();
  for (const { id, undoPart, report } of changes)
    if (undoPart?.partial) partialReports.set(id, await readVisibleReport(context, report));
  return ({ id, time, tool, client, summary }) => {
    const undoState = undoStates.get(id);
    const report = partialReports.get(id);
    return {
      changeId: id,
      time,
      tool,
      client,
      summary,
      ...(undoState && { [undoState.isComplete ? 'undoneBy' : 'partlyUndoneBy']: undoState.undoIds[0] }),
      ...(report && { partial: true, skipped: report.skipped, warnings: report.warnings }),
    };
  };
}
