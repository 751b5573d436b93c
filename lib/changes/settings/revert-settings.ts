// Reverts the settings repairs of a change. Obsidian rewrites these files often, so a later write is not a conflict.
import { quote, VaultError } from '../../core/errors.ts';
import { parseJsonTree } from '../../formats/json-tree.ts';
import type { Rename } from '../../formats/renames.ts';
import type { Edit } from '../../formats/splice.ts';
import { computeRevision, type TextFile } from '../../formats/text-file.ts';
import { REPAIRABLE_FILES } from '../../obsidian-config/repairable-settings.ts';
import type { Draft } from '../draft/draft.ts';
import { decodeTextFile } from '../replay.ts';
import type { ReplaceStep } from '../steps.ts';
import { buildRevertEdits } from './json-changes.ts';
import { findSettingsEdits, loadRepairableFile, reportUnwritableFile } from './repair-settings.ts';

/** Returns the edits that revert `step` in `content`. Throws if `content` is not valid JSON. */
function findRevertEdits(step: ReplaceStep, content: TextFile): Edit[] {
  const [before, after] = [step.before, step.bytes].map((bytes) => decodeTextFile(step.path, bytes));
  const [beforeTree, afterTree, currentTree] = [before, after, content].map((file) => file?.derive(parseJsonTree));
  if (beforeTree && afterTree && currentTree) return buildRevertEdits(beforeTree, afterTree, currentTree, content.text);
  throw new VaultError(
    'CONFLICT',
    `That change repaired ${quote(step.path)}, which is no longer valid JSON. Ask the owner to repair or delete it, then retry.`,
  );
}

/**
 * Reverts `steps`, and repairs the other settings for `renames`, the moves that the undo has made. Returns warnings.
 */
export async function revertSettings(
  draft: Draft,
  steps: readonly ReplaceStep[],
  renames: readonly Rename[] = [],
): Promise<string[]> {
  const warnings: string[] = [];
  for (const file of REPAIRABLE_FILES) {
    // A plugin that was disabled after the change still gets its setting back.
    const isRecorded = steps.some(({ path }) => path.endsWith(`/${file.name}`));
    const loadedFile = await (isRecorded
      ? draft.settingsFiles.loadSettingsFile(file.name)
      : loadRepairableFile(draft, file));
    if (loadedFile === undefined) continue;
    const { content, unwritableReason } = loadedFile;
    const step = steps.find(({ path }) => path === content.path);
    const isUnchanged = step !== undefined && content.revision === computeRevision(step.bytes);
    const original = isUnchanged && unwritableReason === undefined ? decodeTextFile(step.path, step.before) : undefined;
    if (original) {
      draft.settingsFiles.write(file.name, content, original, step?.undisclosed);
      continue;
    }
    const revertEdits = step ? findRevertEdits(step, content) : [];
    const repairEdits = (await findSettingsEdits(draft, file, content, { renames })).filter(
      ({ start }) => !revertEdits.some((edit) => edit.start <= start && start <= edit.end),
    );
    const edits = [...revertEdits, ...repairEdits];
    if (edits.length === 0) continue;
    if (unwritableReason !== undefined) warnings.push(reportUnwritableFile(file, loadedFile));
    else draft.settingsFiles.write(file.name, content, content.edited(edits), step?.undisclosed);
  }
  return warnings;
}
