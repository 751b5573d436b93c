// Protects the rules note from callers, since every assistant that opens the vault takes its text as instructions.
import type { Settings } from '../../config.ts';
import { onVaultError, quote, VaultError } from '../../core/errors.ts';
import { foldName, type VaultPath } from '../../core/paths.ts';
import { findRulesNote } from '../../obsidian-config/rules-note.ts';
import type { VaultView } from '../../view/vault-view.ts';

/** The paths at which a write changes the rules. */
export interface RulesPaths {
  /** The real path of the rules note, if there is one. */
  notePath: VaultPath | undefined;
  /** The case-folded paths at which a new file would become the rules note. */
  candidatePaths: ReadonlySet<string>;
}

/** The warning of a vault-wide tool that skipped the rules note. Completes a sentence that starts with its path. */
export const RULES_NOTE_SKIPPED = "contains the owner's rules, and was left unchanged";

export async function findRulesPaths(vault: VaultView, settings: Settings): Promise<RulesPaths> {
  const { path: notePath, names } = await findRulesNote(vault, settings);
  // A name can be a dangling symlink, or lie under a symlinked directory.
  const realPaths = await Promise.all(names.map((name) => vault.checkPath(name).catch(onVaultError(() => name))));
  return { notePath, candidatePaths: new Set([...names, ...realPaths].map(foldName)) };
}

export function createRulesNoteError(path: VaultPath, { notePath }: RulesPaths): VaultError {
  const cause = path === notePath ? "contains the owner's rules" : "would become the owner's rules";
  const alternative =
    path === notePath ? 'Ask the owner to make the change' : 'Choose another path, or ask the owner to create it';
  return new VaultError(
    'NOT_ALLOWED',
    `${quote(path)} ${cause} for assistants. ${alternative}, or to name the note in the writable list, as in VAULT_WRITABLE=.,${path}`,
  );
}
