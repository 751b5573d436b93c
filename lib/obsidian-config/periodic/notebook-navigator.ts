// The calendar of the Notebook Navigator plugin.
import { isKnownLocale } from '../../core/dates.ts';
import { isMapping } from '../../core/json.ts';
import { getFileName, getParentPath } from '../../core/paths.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { getPathSetting, getTextSetting, readPluginSettings } from '../obsidian.ts';
import type { NewNoteValues, Period, Series } from './series.ts';

const PERIOD_SETTINGS = {
  daily: { keyPrefix: 'calendarCustomFile', defaultFormat: 'YYYY/YYYYMMDD' },
  weekly: { keyPrefix: 'calendarCustomWeek', defaultFormat: 'gggg/[W]ww' },
  monthly: { keyPrefix: 'calendarCustomMonth', defaultFormat: 'YYYY/YYYYMM' },
  quarterly: { keyPrefix: 'calendarCustomQuarter', defaultFormat: 'YYYY/[Q]Q' },
  yearly: { keyPrefix: 'calendarCustomYear', defaultFormat: 'YYYY' },
};

/** Early versions have one directory, and later ones have one for each profile. */
function getRootDirectory(data: Properties): string {
  const profiles = Array.isArray(data.vaultProfiles) ? data.vaultProfiles.filter(isMapping) : [];
  const profile = profiles.find(({ id }) => id === (data.vaultProfile ?? 'default')) ?? profiles[0];
  return getPathSetting(profile, 'periodicNotesFolder') || getPathSetting(data, 'calendarCustomRootFolder');
}

/** Returns the template of the closest directory of `path` that has one for it. The key of the root is `/`. */
function findDirectoryTemplate({ folderTemplates }: Properties, path: string): string | undefined {
  const ownDirectory = getParentPath(path);
  for (let directory = ownDirectory; isMapping(folderTemplates); directory = getParentPath(directory)) {
    const entry = folderTemplates[directory || '/'];
    const applies = isMapping(entry) && (directory === ownDirectory || entry.includeSubfolders === true);
    const template = applies ? getPathSetting(entry, 'template') : '';
    if (template !== '') return template;
    if (directory === '') break;
  }
  return undefined;
}

function evaluateVariable(expression: string, { now, path }: NewNoteValues): string | undefined {
  const [, name, format] = /^\s*(\w+)\s*(?::(.+))?$/.exec(expression) ?? [];
  if (name === 'today') return now.format(format ?? 'YYYY-MM-DD');
  if (name === 'now') return now.format(format);
  if (name === 'folder') return getFileName(getParentPath(path));
  if (name === 'path') return path;
  return name === 'cursor' ? '' : undefined;
}

export async function readNotebookNavigatorSeries(vault: VaultView, period: Period): Promise<Series[]> {
  const data = await readPluginSettings(vault, 'notebook-navigator');
  if (data === undefined || data.calendarEnabled === false || data.calendarIntegrationMode === 'daily-notes') return [];
  const { keyPrefix, defaultFormat } = PERIOD_SETTINGS[period];
  const pattern = getPathSetting({ [`${keyPrefix}Pattern`]: defaultFormat, ...data }, `${keyPrefix}Pattern`);
  // An empty pattern turns off every period but the day.
  if (pattern === '' && period !== 'daily') return [];
  const format = pattern.replace(/[ \t]*\{title\}|\.md$/gi, '') || defaultFormat;
  const directory = getRootDirectory(data);
  const templates = [getPathSetting(data, `${keyPrefix}Template`)].filter(Boolean);
  const locale = data.calendarPeriodicNotesLocaleSource === 'obsidian' ? '' : getTextSetting(data, 'calendarLocale');
  return [
    {
      period,
      source: 'the settings of Notebook Navigator',
      // The calendar is on by default, also for an owner who only uses the file list.
      origin: directory === '' && format === defaultFormat && templates.length === 0 ? 'default' : 'plugin',
      directory,
      format,
      templates,
      findFallbackTemplate: (path) => findDirectoryTemplate(data, path),
      locale: locale !== '' && locale !== 'system-default' && isKnownLocale(locale) ? locale.toLowerCase() : undefined,
      getTemplateValues: (note) => ({
        dateFormat: getFileName(format),
        dayFormat: period === 'daily' ? getFileName(format) : 'YYYY-MM-DD',
        evaluatePluginVariable: (expression) => evaluateVariable(expression, note),
      }),
    },
  ];
}
