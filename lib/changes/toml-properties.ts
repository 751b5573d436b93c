// Rejects the rename of a property that a note has in TOML frontmatter, which no tool edits.
import { quote, quoteAll, VaultError } from '../core/errors.ts';
import { isWithin, type VaultPath } from '../core/paths.ts';
import { hasTomlKey } from '../formats/yaml/toml-frontmatter.ts';
import { DIAGNOSTICS } from '../index/records/metadata.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isNoteFile } from '../index/vault-file.ts';

export function rejectTomlProperty(snapshot: Snapshot, property: string, directory: VaultPath): void {
  const paths = snapshot
    .findByKeys('diagnostics', ['tomlText'])
    .filter(isNoteFile)
    .filter(({ path, record }) => isWithin(path, directory) && hasTomlKey(record.get(DIAGNOSTICS).tomlText, property))
    .map(({ path }) => path);
  if (paths.length === 0) return;
  throw new VaultError(
    'INVALID_FRONTMATTER',
    `${quote(property)} is a key in the TOML frontmatter of ${quoteAll(paths)}, and only YAML properties can be renamed. Rename it there first with obsidian_update_note, or pass a folder without those notes.`,
  );
}
