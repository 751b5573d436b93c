// The Periodic Notes plugin, in version 0.0.17 and in the beta of 1.0.
import { isMapping } from '../../core/json.ts';
import { isWithin } from '../../core/paths.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { readPluginSettings } from '../obsidian.ts';
import { parseNoteSettings, PERIOD_DEFAULTS, type Period, type Series } from './series.ts';

export async function readPeriodicNotesSeries(vault: VaultView, period: Period): Promise<Series[]> {
  const data = (await readPluginSettings(vault, 'periodic-notes')) ?? {};
  // Version 1.0 stores several calendar sets, and also identifies a note by a property such as `day`.
  const calendarSets = Array.isArray(data.calendarSets) ? data.calendarSets.filter(isMapping) : [];
  const calendarSet = calendarSets.find(({ id }) => id === data.activeCalendarSet) ?? calendarSets[0];
  const { unit, format: defaultFormat } = PERIOD_DEFAULTS[period];
  const settings = calendarSet ? calendarSet[unit] : data[period];
  if (!isMapping(settings) || settings.enabled !== true) return [];
  const noteSettings = parseNoteSettings({ template: settings.templatePath, ...settings }, period);
  const { directory, format } = noteSettings;
  const getFormat = (other: Period): string => (other === period ? format : PERIOD_DEFAULTS[other].format);
  const periodFormats = { month: getFormat('monthly'), quarter: getFormat('quarterly'), year: getFormat('yearly') };
  return [
    {
      ...noteSettings,
      source: 'the settings of Periodic Notes',
      origin: 'plugin',
      dateProperty: calendarSet && {
        name: unit,
        format: defaultFormat,
        includesNote: (path) => isWithin(path, directory),
      },
      getTemplateValues: () => ({ dateFormat: format, timeFormat: 'HH:mm', periodFormats }),
    },
  ];
}
