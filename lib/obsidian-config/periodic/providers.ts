// Combines the settings of all plugins that keep daily or periodic notes.
import type { Settings } from '../../config.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { readCalendarSeries } from './calendar.ts';
import { readCoreSeries } from './daily-notes.ts';
import { readJournalsSeries } from './journals.ts';
import { readLogseqSeries } from './logseq.ts';
import { readNotebookNavigatorSeries } from './notebook-navigator.ts';
import { readPeriodicNotesSeries } from './periodic-notes.ts';
import { PERIOD_DEFAULTS, type Period, type Series, type SeriesProvider } from './series.ts';

/** The providers of community plugins. */
export const PLUGIN_PROVIDERS: SeriesProvider[] = [
  readPeriodicNotesSeries,
  readCalendarSeries,
  readJournalsSeries,
  readNotebookNavigatorSeries,
];

function hasDefaultPath({ directory, format }: Pick<Series, 'directory' | 'format'>): boolean {
  return directory === '' && format === PERIOD_DEFAULTS.daily.format;
}

/** Returns the series of the core plugin, else of `DAILY_NOTE_*`. Logseq's path replaces a default one. */
async function readBaseDailySeries(vault: VaultView, { daily }: Settings): Promise<Series> {
  const path = { directory: daily.folder, format: daily.format.replace(/^\/+/, '') };
  const origin = hasDefaultPath(path) ? 'unset' : 'core';
  const [series = { ...path, period: 'daily', source: 'DAILY_NOTE_FOLDER', origin, templates: [] } satisfies Series] =
    await readCoreSeries(vault, 'daily');
  const [logseq] = hasDefaultPath(series) ? await readLogseqSeries(vault, 'daily') : [];
  if (logseq === undefined) return series;
  // Obsidian's template takes precedence, and its `<% … %>` tags are Templater's.
  const { templates } = series;
  return templates.length > 0 ? { ...logseq, templates, findUnsupportedVariable: undefined } : logseq;
}

/** Returns every series of `period` that the settings describe. For days there is at least one. */
export async function readSeries(vault: VaultView, settings: Settings, period: Period): Promise<Series[]> {
  // Periodic Notes takes over from the core plugin and from Calendar.
  const [periodicNotes] = await readPeriodicNotesSeries(vault, period);
  const [journals, navigator] = await Promise.all([
    readJournalsSeries(vault, period),
    readNotebookNavigatorSeries(vault, period),
  ]);
  if (periodicNotes) return [periodicNotes, ...journals, ...navigator];
  const base =
    period === 'daily' ? [await readBaseDailySeries(vault, settings)] : await readCalendarSeries(vault, period);
  return [...journals, ...navigator, ...base];
}
