import { formatLocalDate, createMoment } from '../../core/dates.ts';
import type { NoteFile } from '../../index/vault-file.ts';
import { parsePluginTasks, type PluginTask } from './plugin-task.ts';
import { parseRecurrence } from './recurrence.ts';
import { isClosedStatus, type TaskRules } from '../../formats/plugins/task-rules.ts';

/** The state shared by the Tasks queries of one call: tasks, settings and current time. Derived data is lazy. */
export class TaskScope {
  readonly rules: TaskRules;
  readonly now: Date;
  readonly today: string;
  readonly #locale: string;
  readonly #notes: readonly NoteFile[];
  readonly #recurrenceTextCache = new Map<string, string | undefined>();
  #weekdays: string[] | undefined;
  #tasks: PluginTask[] | undefined;
  #openTaskIds: { ids: Set<string | undefined>; dependencyIds: Set<string> } | undefined;

  constructor(notes: readonly NoteFile[], rules: TaskRules, now: Date, locale: string) {
    this.#notes = notes;
    this.rules = rules;
    this.now = now;
    this.today = formatLocalDate(now);
    this.#locale = locale;
  }

  get tasks(): readonly PluginTask[] {
    return (this.#tasks ??= this.#notes.flatMap((note) => parsePluginTasks(note, this.rules)));
  }

  getWeekdayName(day: string): string | undefined {
    this.#weekdays ??= createMoment(this.now, this.#locale).localeData().weekdays();
    return this.#weekdays[new Date(day).getUTCDay()];
  }

  /** Returns the task's normalized recurrence rule, or undefined if it has none or the rule cannot be parsed. */
  getRecurrenceText({ fields: { recurrence } }: PluginTask): string | undefined {
    if (recurrence === undefined) return undefined;
    if (!this.#recurrenceTextCache.has(recurrence))
      this.#recurrenceTextCache.set(recurrence, parseRecurrence(recurrence)?.text);
    return this.#recurrenceTextCache.get(recurrence);
  }

  isBlocked({ status, dependsOn }: PluginTask): boolean {
    return !isClosedStatus(status) && dependsOn.some((id) => this.#getOpenTaskIds().ids.has(id));
  }

  isBlocking({ status, fields: { id } }: PluginTask): boolean {
    return !isClosedStatus(status) && id !== undefined && this.#getOpenTaskIds().dependencyIds.has(id);
  }

  #getOpenTaskIds(): { ids: Set<string | undefined>; dependencyIds: Set<string> } {
    if (this.#openTaskIds) return this.#openTaskIds;
    const openTasks = this.tasks.filter(({ status }) => !isClosedStatus(status));
    const ids = new Set(openTasks.map(({ fields }) => fields.id));
    return (this.#openTaskIds = { ids, dependencyIds: new Set(openTasks.flatMap(({ dependsOn }) => dependsOn)) });
  }
}
