// The Calendar plugin, which has weekly notes of its own and sets the week numbering.
import { defineWeekLocale, getWeekRules, isKnownLocale, WEEKDAYS } from '../../core/dates.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { getTextSetting, readPluginSettings, readSettingsObject } from '../obsidian.ts';
import { parseNoteSettings, type Period, type Series } from './series.ts';

export async function readCalendarSeries(vault: VaultView, period: Period): Promise<Series[]> {
  const data = (period === 'weekly' ? await readPluginSettings(vault, 'calendar') : undefined) ?? {};
  const settings = { folder: data.weeklyNoteFolder, format: data.weeklyNoteFormat, template: data.weeklyNoteTemplate };
  if (data.showWeeklyNote !== true && !Object.values(settings).some(Boolean)) return [];
  const noteSettings = parseNoteSettings(settings, period);
  const getTemplateValues = (): object => ({ dateFormat: noteSettings.format, timeFormat: 'HH:mm' });
  return [{ ...noteSettings, source: 'the settings of Calendar', origin: 'plugin', getTemplateValues }];
}

function applyWeekSettings(settings: Properties | undefined, locale: string): string | undefined {
  const weekday = WEEKDAYS.indexOf(getTextSetting(settings, 'weekStart').toLowerCase());
  const override = getTextSetting(settings, 'localeOverride');
  const isOverridden = override !== '' && override !== 'system-default' && isKnownLocale(override);
  if (weekday < 0 && !isOverridden) return undefined;
  const { dow, doy } = getWeekRules(isOverridden ? override : locale);
  return defineWeekLocale(locale, { dow: weekday < 0 ? dow : weekday, doy });
}

/** Returns `locale` with the week settings of Calendar, or else with those that Periodic Notes stores in `app.json`. */
export async function readWeekLocale(vault: VaultView, locale: string): Promise<string> {
  const calendar = await readPluginSettings(vault, 'calendar');
  if ((calendar ?? (await readPluginSettings(vault, 'periodic-notes'))) === undefined) return locale;
  return (
    applyWeekSettings(calendar, locale) ??
    applyWeekSettings(await readSettingsObject(vault, 'app.json'), locale) ??
    locale
  );
}
