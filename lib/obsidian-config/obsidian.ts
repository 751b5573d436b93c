// Reads the vault's settings in Obsidian's configuration directory. They are never cached.
import { DEFAULT_CONFIG_DIRECTORY } from '../core/config-paths.ts';
import { isMapping } from '../core/json.ts';
import { onVaultError, quote, VaultError } from '../core/errors.ts';
import { joinPath, type VaultPath } from '../core/paths.ts';
import type { Properties } from '../formats/yaml/document.ts';
import type { AppSettings } from '../index/snapshot.ts';
import type { Storage } from '../view/storage.ts';
import { parseIgnoreFilter } from './exclusions.ts';

export type SettingsSource = Pick<Storage, 'findConfigDirectory' | 'readSettings'>;

/** Returns the vault path of the settings file `name`, which need not exist. */
export async function getSettingsPath(source: SettingsSource, name: string): Promise<VaultPath> {
  return joinPath((await source.findConfigDirectory()) ?? DEFAULT_CONFIG_DIRECTORY, name);
}

export async function readSettingsObject(source: SettingsSource, name: string): Promise<Properties | undefined> {
  const settings = await source.readSettings(name);
  if (settings === undefined || isMapping(settings)) return settings;
  throw new VaultError(
    'IO',
    `${quote(await getSettingsPath(source, name))} is not a JSON object. Fix it, or save that setting again in Obsidian.`,
  );
}

export function getTextSetting(settings: Properties | undefined, key: string): string {
  const value = settings?.[key] ?? '';
  if (typeof value === 'string') return value.trim();
  throw new VaultError('IO', `Obsidian's setting ${quote(key)} is not a string. Save it again in Obsidian.`);
}

/** Returns the setting `key` as a vault path. Like Obsidian, it accepts backslashes and leading or trailing slashes. */
export function getPathSetting(settings: Properties | undefined, key: string): string {
  return getTextSetting(settings, key)
    .replaceAll('\\', '/')
    .replace(/^\/+|\/+$/g, '');
}

export async function isPluginEnabled(source: SettingsSource, id: string): Promise<boolean> {
  const enabledIds = await source.readSettings('community-plugins.json');
  return Array.isArray(enabledIds) && enabledIds.includes(id);
}

/**
 * Returns the settings of the community plugin `id`: undefined if it is not enabled, and empty if it has saved none.
 */
export async function readPluginSettings(source: SettingsSource, id: string): Promise<Properties | undefined> {
  if (!(await isPluginEnabled(source, id))) return undefined;
  return (await readSettingsObject(source, `plugins/${id}/data.json`)) ?? {};
}

/** Returns the bookmarked file paths in `group`, which is `bookmarks.json` or one of its groups. */
export function listBookmarkedPaths(group: Properties): string[] {
  const items = Array.isArray(group.items) ? group.items.filter(isMapping) : [];
  return items.flatMap((item) =>
    item.type === 'file' && typeof item.path === 'string' ? item.path : listBookmarkedPaths(item),
  );
}

/** Returns the template directory of the core Templates plugin, then that of Templater. */
export async function readTemplateDirectories(source: SettingsSource): Promise<string[]> {
  const [core, templater] = await Promise.all([
    readSettingsObject(source, 'templates.json'),
    readPluginSettings(source, 'templater-obsidian'),
  ]);
  return [...new Set([getPathSetting(core, 'folder'), getPathSetting(templater, 'templates_folder')])].filter(Boolean);
}

export async function readAppSettings(source: SettingsSource): Promise<AppSettings> {
  const warnings: string[] = [];
  const recordWarning = onVaultError(({ message }) => void warnings.push(`${message} Until then no file is excluded.`));
  const [{ newLinkFormat, userIgnoreFilters } = {}, templateFolders] = await Promise.all([
    readSettingsObject(source, 'app.json').catch(recordWarning),
    // Errors in these settings are reported by the calls that need a template.
    readTemplateDirectories(source).catch(onVaultError(() => [])),
  ]);
  const ignoreFilters = (Array.isArray(userIgnoreFilters) ? userIgnoreFilters : [])
    .filter((filter) => typeof filter === 'string')
    .map((filter) => filter.trim())
    .filter(Boolean);
  // Obsidian skips an invalid expression too, so the excluded files match Obsidian's.
  if (ignoreFilters.some((filter) => parseIgnoreFilter(filter) === undefined))
    warnings.push(
      'Obsidian\'s "Excluded files" setting (userIgnoreFilters in app.json) has an invalid regular expression, which excludes nothing. Correct or remove it.',
    );
  const linkFormat = newLinkFormat === 'relative' || newLinkFormat === 'absolute' ? newLinkFormat : 'shortest';
  const configDirectory = await source.findConfigDirectory();
  return { configDirectory, linkFormat, ignoreFilters, templateDirectories: templateFolders, warnings };
}

/** Returns the property types from `types.json`, keyed by lower-case property name. */
export async function readPropertyTypes(source: SettingsSource): Promise<Map<string, string>> {
  const types = (await readSettingsObject(source, 'types.json'))?.types;
  const entries = Object.entries(isMapping(types) ? types : {});
  return new Map(entries.flatMap(([name, type]) => (typeof type === 'string' ? [[name.toLowerCase(), type]] : [])));
}

/** Returns the lower-case names of the properties whose type is `text`. */
export async function readTextProperties(source: SettingsSource): Promise<Set<string>> {
  return new Set([...(await readPropertyTypes(source))].flatMap(([name, type]) => (type === 'text' ? [name] : [])));
}
