// Follows a note through the merges in the change records.
import { isInTrash, type VaultPath } from '../core/paths.ts';
import type { RecordedRename } from '../formats/renames.ts';
import { getPathAfter, type ChangeSteps } from './file-history.ts';

export interface ChangeRenames extends ChangeSteps {
  renames?: readonly RecordedRename[];
}

/** If a merge in `oldestFirst` put the file at `path` in the trash, returns the final path of the note with its text. */
export function followMerges(oldestFirst: readonly ChangeRenames[], path: VaultPath): VaultPath {
  const findStepIndex = ({ steps }: ChangeSteps): number =>
    steps.findLastIndex((step) => step.kind === 'rename' && step.to === path);
  const changeIndex = isInTrash(path) ? oldestFirst.findLastIndex((change) => findStepIndex(change) >= 0) : -1;
  const change = oldestFirst[changeIndex];
  if (change?.renames === undefined) return path;
  const stepIndex = findStepIndex(change);
  const merge = change.renames
    .filter((rename) => rename.kind === 'path')
    .findLast(({ from }) => from === change.steps[stepIndex]?.path);
  if (merge === undefined) return path;
  const laterChanges = [{ ...change, steps: change.steps.slice(stepIndex + 1) }, ...oldestFirst.slice(changeIndex + 1)];
  return followMerges(laterChanges, getPathAfter(laterChanges, merge.to));
}
