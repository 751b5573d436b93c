// Validates the code that a draft adds to the vault, which Obsidian would run with the owner's privileges.
import { Note } from '../../formats/note.ts';
import { CODE_KINDS } from '../../formats/plugins/code.ts';
import { findTemplaterRanges } from '../../formats/plugins/templater.ts';
import { isPluginEnabled } from '../../obsidian-config/obsidian.ts';
import type { FileWarning } from '../../query/warnings.ts';
import { findNewCode } from '../code-guard/find-new-code.ts';
import { rejectNewCode } from '../code-guard/reject-new-code.ts';
import type { Draft, FileChange } from '../draft/draft.ts';

/** Throws for new code of an enabled plugin unless `isAllowed`. Returns warnings for all other new code. */
export async function checkNewCode(
  draft: Draft,
  changes: readonly FileChange[],
  isAllowed: boolean,
): Promise<FileWarning[]> {
  const newCode = await findNewCode(draft, changes);
  if (!isAllowed) await rejectNewCode(draft, newCode);
  const warnings = new Map<string, FileWarning>();
  for (const { path, kind } of newCode) {
    const reason = `has gained or changed ${CODE_KINDS[kind].description}: code that is not run here, but that Obsidian may run with the owner's rights`;
    warnings.set(kind + path, { path, reason });
  }
  // If Templater is enabled, the template runner has already reported why tags remain.
  for (const { origin, path, after } of changes) {
    const hasTemplaterTags =
      origin === undefined && after instanceof Note && findTemplaterRanges(after.text).length > 0;
    if (
      !hasTemplaterTags ||
      warnings.has(`templater${path}`) ||
      (await isPluginEnabled(draft, CODE_KINDS.templater.plugin))
    )
      continue;
    warnings.set(path, {
      path,
      reason: 'contains Templater tags, which were not run, since that plugin is not enabled',
    });
  }
  return [...warnings.values()];
}
