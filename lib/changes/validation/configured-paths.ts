// Checks the paths that the server's own behaviour depends on, after the settings that can be repaired have been.
import type { Settings } from '../../config.ts';
import { onVaultError, quote, VaultError } from '../../core/errors.ts';
import { foldName, isInTrash, isWithin } from '../../core/paths.ts';
import { readConfiguredPaths } from '../../obsidian-config/configured-paths.ts';
import type { Draft } from '../draft/draft.ts';
import type { Move } from './stale-name-matcher.ts';

/**
 * Throws if one of `moves` takes away a path that a setting still names, since the next write would create it again.
 * Returns warnings for a deletion, and for an undo, which must stay possible.
 */
export async function checkConfiguredPaths(
  draft: Draft,
  settings: Settings,
  moves: readonly Move[],
  isUndo: boolean,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const { path, setting } of moves.length > 0 ? await readConfiguredPaths(draft, settings) : []) {
    // The setting may name a symlink to the moved path.
    const realPath = await draft.base.checkPath(path).catch(onVaultError(() => undefined));
    const move = realPath && moves.find(({ from }) => isWithin(foldName(realPath), foldName(from)));
    if (!move) continue;
    const isOccupied =
      (await draft.getPathType(realPath)) !== 'missing' || (await draft.findExistingDirectory(realPath));
    if (isOccupied) continue;
    if (!isInTrash(move.to) && !isUndo)
      throw new VaultError(
        'NOT_ALLOWED',
        `${quote(move.from)} cannot be moved, since ${setting} would still name ${quote(path)}, and cannot be repaired. Ask the owner to put the new path in that setting first, or move the files in it instead.`,
      );
    const action = isInTrash(move.to) ? 'deleted' : 'moved';
    warnings.push(`${quote(path)} was ${action}, but ${setting} still names it. Change that setting.`);
  }
  return warnings;
}
