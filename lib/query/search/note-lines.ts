// The search modes `text` and `regex` for notes, which read every note from disk.
import type { Note } from '../../formats/note.ts';
import type { NoteFile } from '../../index/vault-file.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { createLineSearch, type LineMatches, type LineRequest } from './line-search.ts';

/** Returns the matching notes from `offset` on, at most `limit` of them, and the number of all matching notes. */
export async function searchNoteLines(
  vault: VaultView,
  files: readonly NoteFile[],
  request: LineRequest & { offset: number; limit: number },
): Promise<{ matches: LineMatches<Note>[]; total: number }> {
  const searchLines = createLineSearch(request);
  const matches: LineMatches<Note>[] = [];
  let total = 0;
  for await (const notes of vault.scanContents(files)) {
    for (const match of searchLines(notes)) {
      if (total++ >= request.offset && matches.length < request.limit) matches.push(match);
    }
  }
  return { matches, total };
}
