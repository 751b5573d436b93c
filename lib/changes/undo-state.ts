// Derives from the change records how much of each change is undone.
import { getOrCreate } from '../core/collections.ts';
import type { ChangeHeader } from './steps.ts';
import { formatSummary, type UndoSummary } from './summary.ts';

export interface UndoState {
  /** The undos of the change that are in effect, newest first. */
  undoIds: [string, ...string[]];
  /** The indexes of the steps that partial undos have reverted. */
  revertedSteps: Set<number>;
  isComplete: boolean;
  /** The change that has partly reverted one of `undoIds`. It, and not the original, holds the steps that remain. */
  partialRedoId?: string;
}

/** Maps the id of each entirely or partly undone change to its state. An undo that was itself undone does not count. */
export function findUndoStates(newestFirst: readonly ChangeHeader[]): Map<string, UndoState> {
  const states = new Map<string, UndoState>();
  for (const { id, undoes, undoPart } of newestFirst) {
    const redoState = states.get(id);
    if (undoes === undefined || redoState?.isComplete || states.get(undoes)?.isComplete) continue;
    states.get(undoes)?.undoIds.push(id);
    const state = getOrCreate(states, undoes, (): UndoState => ({
      undoIds: [id],
      revertedSteps: new Set(),
      isComplete: false,
    }));
    for (const index of undoPart?.steps ?? []) state.revertedSteps.add(index);
    state.partialRedoId ??= redoState?.undoIds[0];
    state.isComplete =
      state.partialRedoId === undefined && (undoPart === undefined || state.revertedSteps.size === undoPart.stepCount);
  }
  return states;
}

/** Returns the ids of the entirely undone changes in `newestFirst`, and those of their undos. They cancel out. */
export function findCancelledIds(newestFirst: readonly ChangeHeader[]): Set<string> {
  const states = findUndoStates(newestFirst);
  return new Set(
    newestFirst.flatMap(({ id }) => {
      const state = states.get(id);
      return state?.isComplete ? [id, ...state.undoIds] : [];
    }),
  );
}

/** Returns the summary of an undo of `change`. `changes` is the history, in which earlier undos are looked up. */
export function buildUndoSummary(change: ChangeHeader, changes: readonly ChangeHeader[]): UndoSummary {
  // A record stores its summary as text only. Undoing an undo strips the earlier prefix, so that prefixes do not
  // accumulate.
  const undoPrefix = change.undoes && formatSummary({ kind: 'undo', changeId: change.undoes, originalText: '' });
  const originalText = undoPrefix ? change.summary.replace(undoPrefix, '') : change.summary;
  const targetIds = new Map(changes.map(({ id, undoes }) => [id, undoes]));
  let isRedo = false;
  for (let id = change.undoes; id !== undefined; id = targetIds.get(id)) isRedo = !isRedo;
  return { kind: 'undo', changeId: change.id, originalText, isRedo };
}
