// Finds the rules note, in which the owner describes the vault's conventions for assistants.
import type { Settings } from '../config.ts';
import { onVaultError } from '../core/errors.ts';
import { withNoteExtension, type VaultPath } from '../core/paths.ts';
import type { VaultView } from '../view/vault-view.ts';

const DEFAULT_RULES_NAMES = ['AGENTS.md', 'CLAUDE.md'];

export interface RulesNote {
  /** The real path of the note, with symlinks resolved. */
  path: VaultPath | undefined;
  /** The names that were tried. Creating or removing a note at one of them changes the rules. */
  names: string[];
}

export async function findRulesNote(vault: VaultView, { rules }: Settings): Promise<RulesNote> {
  const names = rules === undefined ? DEFAULT_RULES_NAMES : [withNoteExtension(rules), ...DEFAULT_RULES_NAMES];
  const files = await Promise.all(names.map((name) => vault.findFileAtPath(name).catch(onVaultError(() => undefined))));
  // The case must match, since on a case-insensitive filesystem `CLAUDE.md` also finds an ordinary note `Claude.md`.
  const index = files.findIndex(
    (file, nameIndex) =>
      file && (file.isSymlink || file.path === names[nameIndex] || (nameIndex === 0 && rules !== undefined)),
  );
  return { path: files[index]?.path, names: names.slice(0, index < 0 ? undefined : index + 1) };
}
