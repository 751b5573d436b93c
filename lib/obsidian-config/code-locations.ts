// The paths at which Obsidian and its plugins treat a note as a template or as a script.
import { isMapping } from '../core/json.ts';
import { onVaultError } from '../core/errors.ts';
import { foldName, getFileKind, isPathListed, withNoteExtension, type VaultPath } from '../core/paths.ts';
import { parseWikilink } from '../formats/link.ts';
import { CODE_KINDS } from '../formats/plugins/code.ts';
import { findIncludeLinks } from '../formats/plugins/templater.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { QUERY_NAMES } from '../index/records/query-names.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isNoteFile, type NoteFile } from '../index/vault-file.ts';
import type { VaultView } from '../view/vault-view.ts';
import { getPathSetting, readPluginSettings, readSettingsObject, readTemplateDirectories } from './obsidian.ts';
import { PLUGIN_PROVIDERS } from './periodic/providers.ts';
import { PERIODS, type SeriesProvider } from './periodic/series.ts';

export interface TemplateLocations {
  /** The template directories and configured template files, case-folded for `isListed`. */
  entries: string[];
  /** The configured template files, as written in the settings. Each may be a note name instead of a path. */
  names: string[];
}

/** The settings files of the core plugins that have a `template` key. */
const CORE_SETTINGS_FILES = ['daily-notes.json', 'zk-prefixer.json', 'note-composer.json'];
/** The keys whose value is a list of paths, or of objects with a `template` key. */
const TEMPLATER_LIST_KEYS = ['folder_templates', 'file_templates', 'startup_templates', 'enabled_templates_hotkeys'];

/** Obsidian cannot use a corrupt settings file either, so such a file configures no path. */
const ignoreCorruptSettings = onVaultError((): string[] => []);

async function readCoreTemplateName(vault: VaultView, settingsFile: string): Promise<string[]> {
  return [getPathSetting(await readSettingsObject(vault, settingsFile), 'template')];
}

async function readSeriesTemplateNames(vault: VaultView, readSeries: SeriesProvider): Promise<string[]> {
  const seriesLists = await Promise.all(PERIODS.map((period) => readSeries(vault, period)));
  return seriesLists.flat().flatMap(({ templates }) => templates);
}

async function readTemplaterTemplateNames(vault: VaultView): Promise<string[]> {
  const settings = (await readPluginSettings(vault, CODE_KINDS.templater.plugin)) ?? {};
  const rules = TEMPLATER_LIST_KEYS.flatMap((key) => settings[key]);
  return rules.map((rule) => getPathSetting(isMapping(rule) ? rule : { template: rule }, 'template'));
}

/** Returns `paths` and their symlink targets, case-folded for `isListed`. */
async function resolveEntries(vault: VaultView, paths: readonly string[]): Promise<string[]> {
  const realPaths = await Promise.all(paths.map((path) => vault.checkPath(path).catch(onVaultError(() => path))));
  return [...new Set([...paths, ...realPaths].map(foldName))];
}

export async function readTemplateLocations(vault: VaultView): Promise<TemplateLocations> {
  const readers = [
    readTemplateDirectories(vault),
    ...PLUGIN_PROVIDERS.map((provider) => readSeriesTemplateNames(vault, provider)),
    readTemplaterTemplateNames(vault),
    ...CORE_SETTINGS_FILES.map((settingsFile) => readCoreTemplateName(vault, settingsFile)),
  ];
  const [directories = [], ...nameLists] = await Promise.all(
    readers.map((reader) => reader.catch(ignoreCorruptSettings)),
  );
  const names = [...new Set(nameLists.flat().filter(Boolean))];
  return {
    entries: await resolveEntries(vault, [
      ...directories,
      ...names.map((name) => (getFileKind(name) === 'attachment' ? `${name}.md` : name)),
    ]),
    names,
  };
}

/** Returns the link texts that `notes` include. A hidden note is read, since its record does not have them. */
async function readIncludeLinks(vault: VaultView, notes: readonly NoteFile[]): Promise<string[]> {
  const hiddenNotes = await vault.readContents(notes.filter(({ hidden }) => hidden));
  return [
    ...notes.filter(({ hidden }) => !hidden).flatMap(({ record }) => record.get(QUERY_NAMES).includeLinks ?? []),
    ...hiddenNotes.flatMap(({ text }) => findIncludeLinks(text)),
  ];
}

/** Returns the paths of the templates in `snapshot`, and of the notes that they include by a literal name. */
export async function findTemplatePaths(
  vault: VaultView,
  snapshot: Snapshot,
  { entries, names }: TemplateLocations,
): Promise<Set<VaultPath>> {
  const paths = new Set(snapshot.files.map(({ path }) => path).filter((path) => isPathListed(entries, path)));
  for (const name of names.filter((candidate) => !snapshot.getFile(withNoteExtension(candidate)))) {
    const [match, ...otherMatches] = snapshot.findFilesByName(name);
    if (match !== undefined && otherMatches.length === 0) paths.add(match);
  }
  // Each round follows one level of nested includes.
  const pendingPaths = [...paths];
  while (pendingPaths.length > 0) {
    const files = pendingPaths.splice(0).map((path) => snapshot.getFile(path));
    for (const linkText of await readIncludeLinks(vault, files.filter(isNoteFile))) {
      const link = parseWikilink(linkText, 0);
      const includedPath = link?.target ? snapshot.resolve(link, '' as VaultPath) : undefined;
      if (includedPath === undefined || paths.has(includedPath)) continue;
      paths.add(includedPath);
      pendingPaths.push(includedPath);
    }
  }
  return paths;
}

function getExcalidrawScriptPaths(settings: Properties): string[] {
  const directory = getPathSetting({ scriptFolderPath: 'Excalidraw/Scripts', ...settings }, 'scriptFolderPath');
  return [directory, getPathSetting(settings, 'startupScriptPath')].filter(Boolean);
}

/** Returns, for `isListed`, the paths at which Excalidraw runs a note's entire text as JavaScript. */
export function readScriptLocations(vault: VaultView): Promise<string[]> {
  return readPluginSettings(vault, CODE_KINDS.excalidraw.plugin)
    .then((settings) => (settings ? resolveEntries(vault, getExcalidrawScriptPaths(settings)) : []))
    .catch(ignoreCorruptSettings);
}

/** True if Templater's settings enable running the tags of each new note. The switch itself may be per device. */
export async function isCreationTriggerEnabled(vault: VaultView): Promise<boolean> {
  const settings = await readPluginSettings(vault, CODE_KINDS.templater.plugin).catch(onVaultError(() => undefined));
  const mode = settings?.trigger_on_file_creation_mode;
  return settings?.trigger_on_file_creation === true || mode === 'folder' || mode === 'regex';
}
