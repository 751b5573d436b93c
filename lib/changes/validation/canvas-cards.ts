// Rejects a new canvas card whose file does not exist. Unlike a link, a card cannot stand for an unwritten note.
import { quote, quoteAll, VaultError } from '../../core/errors.ts';
import { Canvas } from '../../formats/canvas.ts';
import type { Link } from '../../formats/link.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { Draft, FileChange } from '../draft/draft.ts';

function getFileCards(file: TextFile | undefined): Link[] {
  return file instanceof Canvas ? file.links.filter(({ syntax }) => syntax === 'path') : [];
}

/** Returns the file cards of `after` whose target no card of `before` has. */
function getAddedCards({ before, after }: Pick<FileChange, 'before' | 'after'>): Link[] {
  const oldTargets = new Set(getFileCards(before).map(({ target }) => target));
  return getFileCards(after).filter(({ target }) => !oldTargets.has(target));
}

/** Throws `FILE_NOT_FOUND` if `change` adds a card for a path at which the draft has no file. */
export async function checkCanvasCards(draft: Draft, change: FileChange): Promise<void> {
  const addedCards = getAddedCards(change);
  if (addedCards.length === 0) return;
  const snapshot = await draft.snapshot();
  const missingTargets = new Set(
    addedCards.filter((card) => !snapshot.resolve(card, change.path)).map(({ target }) => target),
  );
  if (missingTargets.size === 0) return;
  // A card that followed a rename is not the caller's. If a later step deleted its file, it is a broken link.
  for (const { target } of draft.repairs.flatMap(getAddedCards)) missingTargets.delete(target);
  if (missingTargets.size === 0) return;
  throw new VaultError(
    'FILE_NOT_FOUND',
    `${quote(change.path)} would have a card for ${quoteAll([...missingTargets])}, but there is no such file. Pass the full path with its extension, or create the file first.`,
  );
}
