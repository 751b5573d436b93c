// The Tasks plugin's settings, and the status that they assign to a checkbox.
import { getDefaultTaskState, type TaskFormat, type TaskState } from './task-fields.ts';

/** The status types, in the plugin's sort order. */
export const STATUS_TYPES = ['IN_PROGRESS', 'TODO', 'ON_HOLD', 'DONE', 'CANCELLED', 'NON_TASK'] as const;
export type StatusType = (typeof STATUS_TYPES)[number];

export interface Status {
  mark: string;
  name: string;
  type: StatusType;
  /** The checkbox character after the task is toggled. */
  nextMark: string;
}

export interface TaskRules {
  format: TaskFormat;
  globalFilter: string;
  globalQuery: string;
  /** Statuses by checkbox character. */
  statuses: ReadonlyMap<string, Status>;
  presets: ReadonlyMap<string, string>;
  setDoneDate: boolean;
  setCancelledDate: boolean;
  setCreatedDate: boolean;
  recurrenceOnNextLine: boolean;
  removeScheduledDateOnRecurrence: boolean;
  /** Set if a task without dates is scheduled for the date in its note's name. An empty directory list means all. */
  fileNameDates: { format: string; directories: string[] } | undefined;
}

export const STATUS_TYPE_BY_STATE = {
  todo: 'TODO',
  doing: 'IN_PROGRESS',
  done: 'DONE',
  cancelled: 'CANCELLED',
} as const;
const STATE_BY_STATUS_TYPE: Record<StatusType, TaskState> = {
  IN_PROGRESS: 'doing',
  TODO: 'todo',
  ON_HOLD: 'todo',
  DONE: 'done',
  CANCELLED: 'cancelled',
  // The plugin's `done` filter also matches NON_TASK.
  NON_TASK: 'done',
};

export const CORE_STATUSES: readonly Status[] = [
  { mark: ' ', name: 'Todo', type: 'TODO', nextMark: 'x' },
  { mark: 'x', name: 'Done', type: 'DONE', nextMark: ' ' },
];
export const DEFAULT_CUSTOM_STATUSES: readonly Status[] = [
  { mark: '/', name: 'In Progress', type: 'IN_PROGRESS', nextMark: 'x' },
  { mark: '-', name: 'Cancelled', type: 'CANCELLED', nextMark: ' ' },
];

export const DEFAULT_RULES: TaskRules = {
  format: 'emoji',
  globalFilter: '',
  globalQuery: '',
  statuses: new Map([...CORE_STATUSES, ...DEFAULT_CUSTOM_STATUSES].map((status) => [status.mark, status])),
  presets: new Map([
    ['this_file', 'path includes {{query.file.path}}'],
    ['this_folder', 'folder includes {{query.file.folder}}'],
    ['this_folder_only', 'filter by function task.file.folder === query.file.folder'],
    ['this_root', 'root includes {{query.file.root}}'],
    // These presets contain only layout instructions, which do not affect the rows.
    ['hide_date_fields', ''],
    ['hide_non_date_fields', ''],
    ['hide_query_elements', ''],
    ['hide_everything', ''],
  ]),
  setDoneDate: true,
  setCancelledDate: true,
  setCreatedDate: false,
  recurrenceOnNextLine: false,
  removeScheduledDateOnRecurrence: false,
  fileNameDates: undefined,
};

/** Returns the plugin's status for `mark`. An undeclared character, even `X`, has the type TODO. */
export function getPluginStatus(mark: string, rules: TaskRules): Status {
  return rules.statuses.get(mark) ?? { mark, name: 'Unknown', type: 'TODO', nextMark: 'x' };
}

/** Returns the status of any checkbox. If the plugin's `rules` do not apply to it, `mark` has its default meaning. */
export function getCheckboxStatus(mark: string, text: string, rules: TaskRules | undefined): Status {
  if (rules && (rules.statuses.has(mark) || text.includes(rules.globalFilter))) return getPluginStatus(mark, rules);
  return { mark, name: 'Unknown', type: STATUS_TYPE_BY_STATE[getDefaultTaskState(mark)], nextMark: 'x' };
}

export function toTaskState({ type }: Status): TaskState {
  return STATE_BY_STATUS_TYPE[type];
}

export function isClosedStatus({ type }: Status): boolean {
  return type === 'DONE' || type === 'CANCELLED' || type === 'NON_TASK';
}
