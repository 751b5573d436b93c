import * as z from 'zod';
import { formatLocalDate, parseDay } from '../../core/dates.ts';
import { PRIORITIES } from '../../formats/plugins/task-fields.ts';
import { readTaskRules } from '../../obsidian-config/tasks.ts';
import { count, directoryArgument, notePath, pageArguments, shortText, taskStatus } from '../arguments.ts';
import { defineCommand } from '../command.ts';
import { getTaskPage } from '../shared-queries.ts';

const dueBound = z.string().optional().describe('YYYY-MM-DD or today, inclusive');

export const listTasks = defineCommand({
  name: 'obsidian_list_tasks',
  title: 'List tasks',
  description:
    'Lists checkbox tasks, with the dates, priority and recurrence that Tasks, Dataview or Kanban would read. For what is due, pass due_to.',
  input: {
    folder: directoryArgument,
    path: notePath.optional(),
    status: taskStatus,
    tag: shortText.optional(),
    due_from: dueBound,
    due_to: dueBound,
    ...pageArguments(),
  },
  run(input, { vault, now }) {
    const dueFrom = input.due_from && formatLocalDate(parseDay('due_from', input.due_from, now));
    const dueTo = input.due_to && formatLocalDate(parseDay('due_to', input.due_to, now));
    return getTaskPage(vault, { ...input, dueFrom, dueTo });
  },
});

export const updateTask = defineCommand({
  name: 'obsidian_update_task',
  title: 'Update a task',
  description:
    "Changes a task's state, dates or priority, in the vault's own style. With the Tasks plugin, done adds the done date and the next occurrence. Pass line and text as obsidian_list_tasks returned them.",
  destructive: true,
  revisable: true,
  input: {
    path: notePath,
    line: count.min(1),
    text: z.string(),
    state: z.enum(['todo', 'doing', 'done', 'cancelled']).optional(),
    due: z.string().optional().describe('YYYY-MM-DD, today, tomorrow, or none to remove it'),
    scheduled: z.string().optional().describe('As due'),
    start: z.string().optional().describe('As due'),
    priority: z.enum(PRIORITIES).optional(),
  },
  async edit(input, { vault, now }) {
    const parseDateArgument = (key: 'due' | 'scheduled' | 'start'): string | null | undefined =>
      input[key] === 'none' ? null : input[key] && formatLocalDate(parseDay(key, input[key], now));
    const priority = input.priority === 'none' ? null : input.priority;
    const update = {
      ...input,
      due: parseDateArgument('due'),
      scheduled: parseDateArgument('scheduled'),
      start: parseDateArgument('start'),
      priority,
    };
    const note = await vault.note(input.path);
    const { planTaskUpdate } = await import('../../changes/task.ts');
    return planTaskUpdate(vault, note, update, { rules: await readTaskRules(vault), today: formatLocalDate(now) });
  },
});
