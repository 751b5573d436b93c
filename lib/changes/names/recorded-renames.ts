// Selects the renames that the history stores, for a later undo or restore.
import type { RecordedRename } from '../../formats/renames.ts';
import { matchesTag } from '../../formats/tags.ts';
import { findNotesWithKey } from './note-keys.ts';
import type { RenameContext } from './rename-context.ts';

/** Omits a rename to a name that was in use: after its undo, queries still need that name. */
export function listRecordedRenames(context: RenameContext): RecordedRename[] {
  const { renames, before } = context;
  const isTagInUse = (name: string): boolean =>
    before.files.some(({ record }) => context.getTags(record).some((tag) => matchesTag(tag, name)));
  return renames.flatMap((rename): RecordedRename | [] => {
    if (rename.kind === 'path') return rename.isMerge ? rename : [];
    if (rename.kind === 'tag') return isTagInUse(rename.to) ? [] : rename;
    return rename.kind === 'property' && findNotesWithKey(before, rename.to).length === 0 ? rename : [];
  });
}
