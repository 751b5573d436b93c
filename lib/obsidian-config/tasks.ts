import * as z from 'zod';
import { quote, VaultError } from '../core/errors.ts';
import {
  CORE_STATUSES,
  DEFAULT_CUSTOM_STATUSES,
  DEFAULT_RULES,
  STATUS_TYPES,
  type Status,
  type TaskRules,
} from '../formats/plugins/task-rules.ts';
import { readPluginSettings, type SettingsSource } from './obsidian.ts';

const statusSchema = z
  .object({
    symbol: z.string(),
    name: z.string().default(''),
    nextStatusSymbol: z.string().default('x'),
    // The plugin treats an unknown type as TODO.
    type: z.enum(STATUS_TYPES).catch('TODO'),
  })
  .transform(({ symbol: mark, name, type, nextStatusSymbol: nextMark }): Status => ({ mark, name, type, nextMark }));
const statusListSchema = z.array(statusSchema).optional();
const settingsSchema = z.object({
  taskFormat: z.enum(['tasksPluginEmoji', 'dataview']).optional(),
  globalFilter: z.string().default(DEFAULT_RULES.globalFilter),
  globalQuery: z.string().default(DEFAULT_RULES.globalQuery),
  setDoneDate: z.boolean().default(DEFAULT_RULES.setDoneDate),
  setCancelledDate: z.boolean().default(DEFAULT_RULES.setCancelledDate),
  setCreatedDate: z.boolean().default(DEFAULT_RULES.setCreatedDate),
  recurrenceOnNextLine: z.boolean().default(DEFAULT_RULES.recurrenceOnNextLine),
  removeScheduledDateOnRecurrence: z.boolean().default(DEFAULT_RULES.removeScheduledDateOnRecurrence),
  useFilenameAsScheduledDate: z.boolean().default(false),
  filenameAsScheduledDateFormat: z.string().default(''),
  filenameAsDateFolders: z.array(z.string()).default([]),
  statusSettings: z.object({ coreStatuses: statusListSchema, customStatuses: statusListSchema }).optional(),
  presets: z.record(z.string(), z.string()).optional(),
});

/** Returns undefined if the Tasks plugin is not enabled. */
export async function readTaskRules(source: SettingsSource): Promise<TaskRules | undefined> {
  const rawSettings = await readPluginSettings(source, 'obsidian-tasks-plugin');
  if (rawSettings === undefined) return undefined;
  const { data, error } = settingsSchema.safeParse(rawSettings);
  if (error) {
    const name = quote(error.issues[0]?.path.join('.') ?? '');
    throw new VaultError('IO', `The Tasks plugin's setting ${name} is invalid. Save it again in Obsidian.`);
  }
  const {
    taskFormat,
    statusSettings,
    presets,
    useFilenameAsScheduledDate,
    filenameAsScheduledDateFormat: format,
    filenameAsDateFolders: folders,
    ...otherSettings
  } = data;
  const { coreStatuses = [], customStatuses = DEFAULT_CUSTOM_STATUSES } = statusSettings ?? {};
  const statuses = new Map<string, Status>();
  // The first status with a given marker takes precedence, and the core statuses cannot be removed.
  for (const status of [...coreStatuses, ...customStatuses, ...CORE_STATUSES])
    if (status.mark !== '' && !statuses.has(status.mark)) statuses.set(status.mark, status);
  return {
    ...otherSettings,
    format: taskFormat === 'dataview' ? 'dataview' : 'emoji',
    statuses,
    presets: presets ? new Map(Object.entries(presets)) : DEFAULT_RULES.presets,
    fileNameDates: useFilenameAsScheduledDate ? { format, directories: folders } : undefined,
  };
}
