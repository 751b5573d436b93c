// Parses a checkbox into the Tasks plugin's model of a task.
import { getFileName, getParentPath, getFileTitle, withoutExtension } from '../../core/paths.ts';
import {
  PLUGIN_TAG,
  PRIORITIES,
  parsePluginTask,
  type FieldName,
  type Priority,
} from '../../formats/plugins/task-fields.ts';
import { OUTLINE } from '../../index/records/outline.ts';
import { TASKS } from '../../index/records/tasks.ts';
import type { NoteFile } from '../../index/vault-file.ts';
import { findDayInFileName } from '../file-name-date.ts';
import type { RecordedTask } from '../tasks.ts';
import { countDaysBetween, isValidDay } from './days.ts';
import { getPluginStatus, type Status, type TaskRules } from '../../formats/plugins/task-rules.ts';

export const DATE_FIELDS = ['due', 'scheduled', 'start', 'created', 'done', 'cancelled'] as const;
export type FieldValues = Partial<Record<FieldName, string>>;

/** Extracts the components of a note's path, keyed by their names in filters and placeholders. */
export const PATH_COMPONENT_GETTERS = {
  path: (path: string): string => path,
  pathWithoutExtension: withoutExtension,
  root: (path: string): string => path.slice(0, path.indexOf('/') + 1) || '/',
  folder: (path: string): string => `${getParentPath(path)}/`,
  filename: getFileName,
  filenameWithoutExtension: getFileTitle,
};

export interface PluginTask extends RecordedTask {
  status: Status;
  /** The description without the fields and the global filter. */
  description: string;
  /** The description without the fields, but with the global filter. */
  fullDescription: string;
  /** Tags include their `#`. */
  tags: string[];
  /** The field values in the source. `scheduled` can instead be inferred from the note's name. */
  fields: FieldValues;
  priority: Priority;
  dependsOn: string[];
  heading: string | undefined;
  isSubItem: boolean;
}

const PRIORITY_SCORES: Record<Priority, number> = {
  highest: 9,
  high: 6,
  medium: 3.9,
  none: 1.95,
  low: 0,
  lowest: -1.8,
};

/** Converts `fields` to a record by name. If a name is repeated, the first value is used. */
export function toFieldValues(fields: readonly { name: string; value: string }[]): FieldValues {
  return Object.fromEntries(fields.toReversed().map(({ name, value }) => [name, value]));
}

export function parsePluginTasks({ path, record }: NoteFile, rules: TaskRules): PluginTask[] {
  const tasks = record.get(TASKS);
  if (tasks.length === 0) return [];
  const impliedDay = findDayInFileName(path, rules);
  const { headings } = record.get(OUTLINE);
  return tasks.flatMap((task): PluginTask | [] => {
    const { indent } = task;
    if (indent === undefined || !task.text.includes(rules.globalFilter)) return [];
    const parsedTask = parsePluginTask(task.text, rules.format);
    const fields = toFieldValues(parsedTask.fields);
    if (fields.due === undefined && fields.start === undefined) fields.scheduled ??= impliedDay;
    const tags = (parsedTask.description.match(PLUGIN_TAG) ?? []).map((tag) => tag.trim());
    return {
      path,
      task,
      status: getPluginStatus(task.mark, rules),
      description: parsedTask.description.replace(rules.globalFilter, '').trim(),
      fullDescription: parsedTask.description,
      tags: tags.filter((tag) => tag !== rules.globalFilter),
      fields,
      priority: PRIORITIES.find((level) => level === fields.priority) ?? 'none',
      dependsOn: fields.dependsOn?.split(/ *, */) ?? [],
      heading: task.headingIndex === undefined ? undefined : headings[task.headingIndex]?.[1],
      // One space after `>` belongs to the blockquote marker, and is not indentation.
      isSubItem: indent !== '' && !/> ?$/.test(indent),
    };
  });
}

export function getHappensDays({ fields }: PluginTask): (string | undefined)[] {
  return [fields.start, fields.scheduled, fields.due];
}

/**
 * Computes the urgency score defined in the plugin's manual. The due date term rises linearly from 14 days before the
 * due date to 7 days after it.
 */
export function computeUrgency({ fields: { due, scheduled, start }, priority }: PluginTask, today: string): number {
  let score = PRIORITY_SCORES[priority];
  if (isValidDay(due)) score += 8.8 + (Math.min(Math.max(countDaysBetween(due, today), -14), 7) * 9.6) / 21;
  if (isValidDay(scheduled) && scheduled <= today) score += 5;
  if (isValidDay(start) && start > today) score -= 3;
  return score;
}
