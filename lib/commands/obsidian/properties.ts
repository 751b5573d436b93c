import { onVaultError } from '../../core/errors.ts';
import { toSameRow, pageOf } from '../../view/pagination.ts';
import { countProperties, countValues } from '../../query/property-counts.ts';
import { readPropertyTypes } from '../../obsidian-config/obsidian.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { buildScopeWarnings } from '../../query/warnings.ts';
import { directoryArgument, mapping, name, names, notePath, pageArguments, shortText } from '../arguments.ts';
import { defineCommand } from '../command.ts';

/**
 * Returns the vault's property types. A corrupt types file yields only a warning, since properties are usable without
 * types.
 */
export async function loadPropertyTypes(vault: VaultView): Promise<{ types: Map<string, string>; warnings: string[] }> {
  const warnings: string[] = [];
  const addWarning = onVaultError(({ message }) => void warnings.push(`${message} Until then its types are not used.`));
  return { types: (await readPropertyTypes(vault).catch(addWarning)) ?? new Map<string, string>(), warnings };
}

export const listProperties = defineCommand({
  name: 'obsidian_list_properties',
  title: 'List properties',
  description:
    'Lists the properties in use, with their types, or the values of one. Check it before you invent either.',
  input: { property: shortText.optional(), folder: directoryArgument, ...pageArguments() },
  async run(input, { vault }) {
    const directory = await vault.resolveDirectory(input.folder);
    const snapshot = (await vault.snapshot()).includeDirectory(directory);
    const { types, warnings } = await loadPropertyTypes(vault);
    const rows: object[] =
      input.property === undefined
        ? countProperties(snapshot, directory, types)
        : countValues(snapshot, directory, input.property);
    warnings.push(...buildScopeWarnings(snapshot, { folder: directory, parsed: true }));
    return pageOf(rows, input, toSameRow, { warnings });
  },
});

export const updateProperties = defineCommand({
  name: 'obsidian_update_properties',
  title: 'Edit properties',
  description:
    'Sets or removes properties, inline fields, list items and tags, leaving every other byte as it is. Write a link as "[[Name]]".',
  destructive: true,
  revisable: true,
  input: {
    path: notePath,
    set: mapping.optional(),
    remove: names.optional(),
    add_tags: names.optional(),
    remove_tags: names.optional(),
    add_values: mapping.optional().describe('Such as {"aliases": ["Elm"]}'),
    remove_values: mapping.optional(),
  },
  async edit(input, { vault }) {
    const note = await vault.note(input.path);
    const { planProperties } = await import('../../changes/properties.ts');
    return planProperties(vault, note, input, input.set === undefined ? undefined : await loadPropertyTypes(vault));
  },
});

export const renameProperty = defineCommand({
  name: 'obsidian_rename_property',
  title: 'Rename a property',
  description:
    'Renames a property in every note, or in a directory, with its inline fields, and repairs queries and bases.',
  destructive: true,
  input: { property: name, new_name: name, folder: directoryArgument },
  async edit({ property, new_name, folder: rawDirectory }, { vault }) {
    const directory = await vault.resolveDirectory(rawDirectory);
    const { types } = await loadPropertyTypes(vault);
    const { rejectTomlProperty } = await import('../../changes/toml-properties.ts');
    rejectTomlProperty(await vault.snapshot(), property, directory);
    const { planPropertyRename } = await import('../../changes/rename-property.ts');
    return planPropertyRename(vault, { property, newName: new_name.trim(), directory, types });
  },
});
