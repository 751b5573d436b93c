// The Tasks plugin's setting `useFilenameAsScheduledDate`.
import { formatLocalDate } from '../core/dates.ts';
import { loadMoment } from '../core/lazy-imports.ts';
import { getFileTitle } from '../core/paths.ts';
import { ISO_DATE_PATTERN } from '../formats/plugins/task-fields.ts';
import type { TaskRules } from '../formats/plugins/task-rules.ts';
import { isValidDay } from './tasks/days.ts';

/** Returns the day for which a task without dates in the note `path` is scheduled. */
export function findDayInFileName(path: string, { fileNameDates }: TaskRules): string | undefined {
  if (fileNameDates === undefined) return undefined;
  const { format, directories } = fileNameDates;
  if (directories.length > 0 && !directories.some((directory) => path.startsWith(`${directory}/`))) return undefined;
  const title = getFileTitle(path);
  const parsedDate = format === '' ? undefined : loadMoment()(title, format, true);
  if (parsedDate?.isValid()) return formatLocalDate(parsedDate.toDate());
  const day = ISO_DATE_PATTERN.exec(title)?.[0] ?? /(\d{4})(\d\d)(\d\d)/.exec(title)?.slice(1).join('-');
  return isValidDay(day) ? day : undefined;
}
