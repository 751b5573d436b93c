// Selects the notes that have a section, from the index where it can decide.
import { CooperativeScheduler } from '../core/cooperative-scheduler.ts';
import { onVaultError } from '../core/errors.ts';
import type { VaultPath } from '../core/paths.ts';
import { parseBlockReference } from '../formats/markdown/block-selection.ts';
import { findMatchingHeadings } from '../formats/markdown/heading-names.ts';
import { isKanbanBoard } from '../formats/plugins/kanban.ts';
import { OUTLINE } from '../index/records/outline.ts';
import { isNoteFile, type NoteFile } from '../index/vault-file.ts';
import type { VaultView } from '../view/vault-view.ts';

async function hasSection(vault: VaultView, file: NoteFile, section: string): Promise<boolean> {
  const outline = file.record.get(OUTLINE);
  const blockId = parseBlockReference(section)?.toLowerCase();
  if (blockId !== undefined) return outline.markers.some((marker) => marker.toLowerCase() === blockId);
  const headings = outline.headings.map(([level, text]) => ({ level, text }));
  const hasHeading = (areLanes: boolean): boolean => findMatchingHeadings(headings, section, { areLanes }).length > 0;
  const matchesAsHeading = hasHeading(false);
  if (matchesAsHeading === hasHeading(true)) return matchesAsHeading;
  // The match depends on a lane's card limit, and so on whether the note is a board.
  const note = await vault.loadNote(file.path).catch(onVaultError(() => undefined));
  return note === undefined || hasHeading(isKanbanBoard(note));
}

/** Returns the `paths` whose note has `section`. An unreadable note is retained, so that its read reports the error. */
export async function filterBySection(
  vault: VaultView,
  paths: readonly VaultPath[],
  section: string,
): Promise<VaultPath[]> {
  const snapshot = await vault.snapshot();
  const scheduler = new CooperativeScheduler();
  const matchingPaths: VaultPath[] = [];
  for (const path of paths) {
    const file = snapshot.getFile(path);
    if (!isNoteFile(file) || (await hasSection(vault, file, section))) matchingPaths.push(path);
    await scheduler.yieldIfDue();
  }
  return matchingPaths;
}
