// Finds the references in the vault's bookmarks and settings, for a warning about those that no repair covers: to a
// deleted file, or in the settings of another plugin.
import { isMapping } from '../core/json.ts';
import { VaultError } from '../core/errors.ts';
import { createLink } from '../formats/link.ts';
import type { QueryText } from '../formats/plugins/queries.ts';
import { toUnindexedReferences, type UnindexedReference } from '../formats/unindexed-references.ts';
import {
  findLinkNames,
  toReferencedNames,
  findQueryTagNames,
  type ReferencedName,
} from '../formats/plugins/query-names.ts';
import { getSettingsPath, type SettingsSource } from './obsidian.ts';
import { REPAIRABLE_FILES } from './repairable-settings.ts';

export interface SettingsReferences {
  path: string;
  mentions: UnindexedReference[];
  /** Why the file could not be read. */
  error?: string;
}

/** Returns the names in a query. The parsers are in a higher layer. */
type QueryNameLister = (query: QueryText) => ReferencedName[];

/** A value without `/` or `.md` counts as a path only if its key matches this pattern. */
const PATH_KEY_PATTERN = /folder|path|dir|template|file|location|home|^value$/i;
const TASKS_QUERY_KEY_PATTERN = /^(?:globalQuery|presets)$/;
const MAX_SETTING_DEPTH = 20;
/** These files are only checked for errors. `readConfiguredPaths` reports their paths that are in effect. */
const CONFIGURED_PATH_FILES =
  /^(?:daily-notes|templates|types)\.json$|^plugins\/(?:calendar|journals|periodic-notes)\//;

function findBookmarkNames(item: unknown, listQueryNames: QueryNameLister, depth: number = 0): ReferencedName[] {
  if (!isMapping(item) || depth > MAX_SETTING_DEPTH) return [];
  const { type, path, subpath, query, items } = item;
  if (Array.isArray(items)) return items.flatMap((child) => findBookmarkNames(child, listQueryNames, depth + 1));
  if (typeof query === 'string') return listQueryNames({ language: 'query', source: query });
  if (typeof path !== 'string') return [];
  if (type === 'folder') return toReferencedNames('path', path);
  const toSpan = (text: string): { start: number; end: number; text: string } => ({ start: 0, end: 0, text });
  const anchor = typeof subpath === 'string' ? toSpan(subpath.replace(/^#/, '')) : undefined;
  return [{ kind: 'link', link: createLink('path', toSpan(path), anchor) }];
}

function findSettingNames(
  value: unknown,
  listQueryNames: QueryNameLister,
  keys: readonly string[] = [],
): ReferencedName[] {
  if (keys.length > MAX_SETTING_DEPTH) return [];
  if (Array.isArray(value))
    return value.flatMap((item) => findSettingNames(item, listQueryNames, [...keys, keys.at(-1) ?? '']));
  if (isMapping(value))
    return Object.entries(value).flatMap(([key, child]) => findSettingNames(child, listQueryNames, [...keys, key]));
  if (typeof value !== 'string') return [];
  if (TASKS_QUERY_KEY_PATTERN.test(keys[0] ?? '')) return listQueryNames({ language: 'tasks', source: value });
  const isPath = value.includes('/') || value.endsWith('.md') || PATH_KEY_PATTERN.test(keys.at(-1) ?? '');
  return [
    ...findLinkNames(value),
    ...(value.startsWith('#') ? findQueryTagNames(value) : []),
    ...(isPath ? toReferencedNames('path', value) : []),
  ];
}

async function readFileReferences(
  vault: SettingsSource,
  name: string,
  listQueryNames: QueryNameLister,
): Promise<SettingsReferences> {
  const path = await getSettingsPath(vault, name);
  try {
    const json = await vault.readSettings(name);
    if (CONFIGURED_PATH_FILES.test(name)) return { path, mentions: [] };
    if (name === 'bookmarks.json')
      return { path, mentions: toUnindexedReferences('A bookmark', findBookmarkNames(json, listQueryNames)) };
    return { path, mentions: toUnindexedReferences('A setting', findSettingNames(json, listQueryNames)) };
  } catch (error) {
    if (!(error instanceof VaultError)) throw error;
    return { path, mentions: [], error: error.message };
  }
}

/** Reads the references in Obsidian's own settings and in those of each enabled plugin. */
export async function readSettingsReferences(
  vault: SettingsSource,
  listQueryNames: QueryNameLister,
): Promise<SettingsReferences[]> {
  const enabledIds = await vault.readSettings('community-plugins.json').catch(() => []);
  const plugins = (Array.isArray(enabledIds) ? enabledIds : []).filter(
    (id): id is string => typeof id === 'string' && /^\w[\w.-]*$/.test(id),
  );
  const references: SettingsReferences[] = [];
  const coreNames = REPAIRABLE_FILES.filter(({ plugin }) => plugin === undefined).map(({ name }) => name);
  for (const name of [...coreNames, ...plugins.map((id) => `plugins/${id}/data.json`)])
    references.push(await readFileReferences(vault, name, listQueryNames));
  return references;
}
