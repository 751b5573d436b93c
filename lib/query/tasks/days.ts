// Arithmetic on days. A day is a `YYYY-MM-DD` string, which sorts chronologically and has no time zone.

const MS_PER_DAY = 86_400_000;

/** True if `day` exists in the calendar. The plugin accepts `2031-02-30` as a date field, but an invalid one. */
export function isValidDay(day: string | undefined): day is string {
  // `Date` rolls a day past the end of its month into the next month, so compare the day of the month.
  return day?.length === 'YYYY-MM-DD'.length && new Date(day).getUTCDate() === Number(day.slice(-2));
}

export function countDaysBetween(startDay: string, endDay: string): number {
  return (Date.parse(endDay) - Date.parse(startDay)) / MS_PER_DAY;
}

export function addDays(day: string, dayCount: number): string {
  return formatUtcDay(new Date(Date.parse(day) + dayCount * MS_PER_DAY));
}

export function formatUtcDay(date: Date): string {
  return date.toISOString().replace(/T.*/, '');
}
