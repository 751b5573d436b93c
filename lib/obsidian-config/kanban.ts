import {
  DEFAULT_CARD_DATE_SETTINGS,
  parseCardDateSettings,
  type CardDateSettings,
} from '../formats/plugins/kanban-dates.ts';
import { isMapping } from '../core/json.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { getTextSetting, readPluginSettings, readSettingsObject, type SettingsSource } from './obsidian.ts';

/** Returns the settings of the core plugin `id`, unless it is disabled. Older versions list only the enabled ids. */
async function readCorePluginSettings(source: SettingsSource, id: string): Promise<Properties | undefined> {
  const states = await source.readSettings('core-plugins.json');
  const isDisabled = Array.isArray(states) ? !states.includes(id) : isMapping(states) && states[id] === false;
  return isDisabled ? undefined : readSettingsObject(source, `${id}.json`);
}

/** Returns the date settings of a board that has none of its own. The formats default to those of other plugins. */
export async function readCardDateDefaults(source: SettingsSource): Promise<CardDateSettings> {
  const [kanban, dailyNotes, naturalLanguageDates, templates] = await Promise.all([
    readPluginSettings(source, 'obsidian-kanban'),
    readCorePluginSettings(source, 'daily-notes'),
    readPluginSettings(source, 'nldates-obsidian'),
    readCorePluginSettings(source, 'templates'),
  ]);
  const formats = {
    'date-format':
      getTextSetting(dailyNotes, 'format') ||
      getTextSetting(naturalLanguageDates, 'format') ||
      getTextSetting(templates, 'dateFormat'),
    'time-format': getTextSetting(naturalLanguageDates, 'timeFormat') || getTextSetting(templates, 'timeFormat'),
  };
  return { ...DEFAULT_CARD_DATE_SETTINGS, ...parseCardDateSettings(formats), ...parseCardDateSettings(kanban) };
}
