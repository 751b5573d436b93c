import type { ChangeHeader, ChangeRecord } from '../../changes/steps.ts';
import { VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import { flag, name } from '../arguments.ts';
import { defineCommand } from '../command.ts';
import { traceVisibleFiles } from '../history-visibility.ts';

export const undo = defineCommand({
  name: 'obsidian_undo',
  title: 'Undo a change',
  description: 'Reverts one entire change. Fails if one of its files has changed since, unless keep_later.',
  destructive: true,
  input: { change_id: name, keep_later: flag.describe('Keep later edits; files that overlap are skipped') },
  async edit({ change_id, keep_later }, context) {
    const { vault, visibleHistory, now } = context;
    const record = visibleHistory.getChange(change_id, now);
    const listChanges = (path?: VaultPath): ChangeHeader[] => visibleHistory.listChanges(now, path && [path]).changes;
    const laterChanges = listChanges().filter(({ id }) => id > change_id);
    // A merge follows files through later renames. It also reverts the rest of a partly undone change.
    const mayMerge = keep_later || laterChanges.some(({ undoes, undoPart }) => undoes === change_id && undoPart);
    const tracesByChange =
      mayMerge && vault.visibility.isActive ? await traceVisibleFiles(context, [...laterChanges, record]) : [];
    if (tracesByChange.at(-1)?.some(({ lastKnownPath }) => lastKnownPath === null)) {
      const reason = 'Another file has taken the path of a note in that change.';
      throw new VaultError('CONFLICT', `${reason} Edit the notes instead.`).withReasons([reason]);
    }
    const { planUndo } = await import('../../changes/undo.ts');
    const readChange = (id: string): ChangeRecord => visibleHistory.getChange(id, now);
    return planUndo(vault, { record, keepsLater: keep_later === true, listChanges, readChange });
  },
});
