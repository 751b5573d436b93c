// Parses recurrence rules such as `every 2 weeks on Monday when done` with rrule, as the plugin does.
import type * as Rrule from 'rrule';
import { createLazyLoader } from '../../core/lazy-imports.ts';
import { formatUtcDay } from './days.ts';

const loadRrule = createLazyLoader<typeof Rrule>('rrule');
const WHEN_DONE_PATTERN = / when done$/i;
const MIN_MONTH_DAY_COUNT = 28;

export interface Recurrence {
  /** The normalized text of the rule, which queries filter and group by. */
  text: string;
  whenDone: boolean;
  options: Partial<Rrule.Options>;
}

/** Returns undefined if `rule` cannot be parsed. */
export function parseRecurrence(rule: string): Recurrence | undefined {
  const { RRule } = loadRrule();
  const whenDone = WHEN_DONE_PATTERN.test(rule);
  try {
    const options: Partial<Rrule.Options> | null = RRule.parseText(rule.replace(WHEN_DONE_PATTERN, '').trim());
    if (options?.freq === undefined) return undefined;
    return { text: new RRule(options).toText() + (whenDone ? ' when done' : ''), whenDone, options };
  } catch {
    // rrule throws a plain `Error` for an unexpected token.
    return undefined;
  }
}

/**
 * Returns options that make a monthly or yearly rule without an explicit day fall on the last day of a month that is
 * too short. By default rrule skips that month.
 */
function buildShortMonthOptions(options: Partial<Rrule.Options>, startDate: Date): Partial<Rrule.Options> {
  const { RRule } = loadRrule();
  const { freq, bymonth, bymonthday, byweekday, byyearday, byweekno } = options;
  const specifiesDay = [bymonth, bymonthday, byweekday, byyearday, byweekno].some((part) => part !== undefined);
  const day = startDate.getUTCDate();
  if (specifiesDay || day <= MIN_MONTH_DAY_COUNT || (freq !== RRule.MONTHLY && freq !== RRule.YEARLY)) return {};
  return {
    bymonthday: Array.from({ length: day - MIN_MONTH_DAY_COUNT + 1 }, (_, index) => MIN_MONTH_DAY_COUNT + index),
    bysetpos: -1,
    ...(freq === RRule.YEARLY && { bymonth: startDate.getUTCMonth() + 1 }),
  };
}

/** Returns the first occurrence after `day`, if any. The search can be slow, so call this under a timeout. */
export function findNextOccurrence({ options }: Recurrence, day: string): string | undefined {
  const { RRule } = loadRrule();
  const dtstart = new Date(`${day}T00:00:00Z`);
  const rule = new RRule({ ...options, ...buildShortMonthOptions(options, dtstart), dtstart }, true);
  const next = rule.after(new Date(`${day}T23:59:59Z`));
  return next ? formatUtcDay(next) : undefined;
}
