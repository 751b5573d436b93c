// Obsidian's core plugin Daily notes.
import { isMapping } from '../../core/json.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { getTextSetting, readSettingsObject } from '../obsidian.ts';
import { parseNoteSettings, type Period, type Series } from './series.ts';

/** `core-plugins.json` is a list of the enabled ids in old vaults, and an object of flags in new ones. */
async function isDisabled(vault: VaultView): Promise<boolean> {
  const plugins = await vault.readSettings('core-plugins.json');
  return Array.isArray(plugins)
    ? !plugins.includes('daily-notes')
    : isMapping(plugins) && plugins['daily-notes'] === false;
}

export async function readCoreSeries(vault: VaultView, period: Period): Promise<Series[]> {
  const settings = period === 'daily' ? await readSettingsObject(vault, 'daily-notes.json') : undefined;
  if (!settings || !['folder', 'format', 'template'].some((key) => getTextSetting(settings, key))) return [];
  // The settings outlive the plugin, and still say where its notes are.
  const origin = (await isDisabled(vault)) ? 'default' : 'core';
  return [{ ...parseNoteSettings(settings, period), source: "Obsidian's Daily notes settings", origin }];
}
