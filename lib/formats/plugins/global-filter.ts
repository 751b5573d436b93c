// The Tasks plugin's global filter: the text that a checkbox must contain for the plugin to treat it as a task.
import { findTaskFieldRanges } from './task-fields.ts';
import { getCheckboxStatus, type TaskRules } from './task-rules.ts';

/**
 * Returns the text to prepend to `text` so that the plugin reads it as a task, as its task dialog does. Returns an
 * empty string if `text` has the filter already, or if the plugin would give `mark` another status type.
 */
export function getGlobalFilterPrefix(mark: string, text: string, rules: TaskRules | undefined): string {
  if (rules === undefined || text.includes(rules.globalFilter)) return '';
  const prefix = `${rules.globalFilter} `;
  const keepsStatus = getCheckboxStatus(mark, text, rules).type === getCheckboxStatus(mark, prefix + text, rules).type;
  return keepsStatus ? prefix : '';
}

/** True if `text` has one of the plugin's fields, such as a date, a priority or a recurrence rule, in either format. */
export function hasTaskField(text: string): boolean {
  return findTaskFieldRanges(text).length > 0;
}
