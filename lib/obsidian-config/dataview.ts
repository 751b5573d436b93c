// The Dataview settings that affect query results.
import type { DataviewMarkers } from '../formats/plugins/queries.ts';
import { DEFAULT_DATAVIEW_MARKERS } from '../formats/unindexed-references.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { listBookmarkedPaths, readSettingsObject, type SettingsSource } from './obsidian.ts';

/** The settings for converting a value to text in a query. */
export interface TextStyle {
  nullText: string;
  dateFormat: string;
  dateTimeFormat: string;
  locale: string;
}

export interface DataviewSettings {
  style: TextStyle;
  /** The header of a table's first column. */
  idHeader: string;
  bookmarks: ReadonlySet<string>;
}

function getStringOrDefault(setting: unknown, defaultValue: string): string {
  return typeof setting === 'string' && setting !== '' ? setting : defaultValue;
}

/** Converts a Moment locale name to a BCP 47 language tag. Returns "en" for a name that is not a valid tag. */
function toLanguageTag(locale: string): string {
  try {
    return new Intl.Locale(locale.replaceAll('_', '-')).baseName;
  } catch {
    return 'en';
  }
}

/** `plugin` is Dataview's `data.json`, and `bookmarks` is Obsidian's `bookmarks.json`. */
export function parseDataviewSettings(plugin: Properties, bookmarks: Properties, locale: string): DataviewSettings {
  return {
    style: {
      nullText: typeof plugin.renderNullAs === 'string' ? plugin.renderNullAs : '\\-',
      dateFormat: getStringOrDefault(plugin.defaultDateFormat, 'MMMM dd, yyyy'),
      dateTimeFormat: getStringOrDefault(plugin.defaultDateTimeFormat, 'h:mm a - MMMM dd, yyyy'),
      locale: toLanguageTag(locale),
    },
    idHeader: getStringOrDefault(plugin.tableIdColumnName, 'File'),
    bookmarks: new Set(listBookmarkedPaths(bookmarks)),
  };
}

/**
 * Returns the defaults if the plugin's settings cannot be read. Callers that need the other settings report that error.
 */
export async function readDataviewMarkers(vault: SettingsSource): Promise<DataviewMarkers> {
  return parseDataviewMarkers(
    (await readSettingsObject(vault, 'plugins/dataview/data.json').catch(() => undefined)) ?? {},
  );
}

export function parseDataviewMarkers(plugin: Properties): DataviewMarkers {
  const { inline, inlineScript, scriptLanguage } = DEFAULT_DATAVIEW_MARKERS;
  return {
    inline: plugin.enableInlineDataview === false ? undefined : getStringOrDefault(plugin.inlineQueryPrefix, inline),
    inlineScript: getStringOrDefault(plugin.inlineJsQueryPrefix, inlineScript),
    scriptLanguage: getStringOrDefault(plugin.dataviewJsKeyword, scriptLanguage),
  };
}
