// A series is the notes that one plugin keeps for one period. Each provider reads a plugin's settings into this form.
import type { Moment } from 'moment';
import type { WeekRules } from '../../core/dates.ts';
import type { Note } from '../../formats/note.ts';
import type { TemplateValues } from '../../formats/template.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { getPathSetting, getTextSetting } from '../obsidian.ts';

export const PERIODS = ['daily', 'weekly', 'monthly', 'quarterly', 'yearly'] as const;
export type Period = (typeof PERIODS)[number];

export const PERIOD_DEFAULTS = {
  daily: { format: 'YYYY-MM-DD', unit: 'day' },
  weekly: { format: 'gggg-[W]ww', unit: 'week' },
  monthly: { format: 'YYYY-MM', unit: 'month' },
  quarterly: { format: 'YYYY-[Q]Q', unit: 'quarter' },
  yearly: { format: 'YYYY', unit: 'year' },
} as const;

/** A note that is about to be created. `date` is the start of its period. */
export interface NewNoteValues {
  date: Moment;
  now: Moment;
  path: string;
}

/** A property that assigns a note to a period, whatever its path. */
export interface DateProperty {
  name: string;
  /** The Moment format of its value. */
  format: string;
  /** True if the note belongs to the series. */
  includesNote: (path: string, properties: Properties) => boolean;
}

export interface Series {
  period: Period;
  /** Names the settings in messages. */
  source: string;
  /**
   * Which series is in use if none has notes: one that the owner set up in a `plugin`, else that of the `core` plugin,
   * else one with a plugin's `default` settings. `unset` has no settings at all.
   */
  origin: 'plugin' | 'core' | 'default' | 'unset';
  /** The directory that all its paths share. */
  directory: string;
  /** The Moment format of a path below `directory`, without the extension. */
  format: string;
  /** The template's path or name. Of several, the first that exists applies. */
  templates: string[];
  /** Returns the template of a new note at `path` if `templates` is empty. */
  findFallbackTemplate?: (path: string) => string | undefined;
  /** Returns the text of a new note, and the note that it comes from, if the template is not a whole file. */
  renderOwnTemplate?: (note: NewNoteValues) => Promise<{ note: Note; text: string } | undefined>;
  /** Returns the first variable in the rendered `text` that only the plugin can substitute. */
  findUnsupportedVariable?: (text: string) => string | undefined;
  /** Set if the plugin has its own language or week numbering. */
  locale?: string;
  week?: WeekRules;
  dateProperty?: DateProperty;
  /** Replaces `format` where that is not exact. Returns undefined if only the plugin can compute the path. */
  formatName?: (date: Moment) => string | undefined;
  /** False if the plugin creates no note for the period that starts at `date`. */
  coversDate?: (date: Moment) => boolean;
  /** Returns the plugin's rules for `{{…}}` variables, where they differ from those of the core Templates plugin. */
  getTemplateValues?: (note: NewNoteValues) => Partial<TemplateValues>;
  /** Returns the properties that the plugin sets on a new note. */
  getProperties?: (date: Moment) => Properties;
}

/** Returns no series if the plugin is disabled or keeps no notes of `period`. */
export type SeriesProvider = (vault: VaultView, period: Period) => Promise<Series[]>;

/** Parses the keys `folder`, `format` and `template`, which several plugins share. */
export function parseNoteSettings(
  settings: Properties,
  period: Period,
): Pick<Series, 'period' | 'directory' | 'format' | 'templates'> {
  return {
    period,
    directory: getPathSetting(settings, 'folder'),
    format: getTextSetting(settings, 'format').replace(/^\/+/, '') || PERIOD_DEFAULTS[period].format,
    templates: [getPathSetting(settings, 'template')].filter(Boolean),
  };
}
