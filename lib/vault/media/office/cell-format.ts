// Formats the numbers of sheets and charts. Their display formats are locale-dependent and round, so only the meaning
// of a format is used: a date, a time, a duration, a percentage or a code with leading zeros.
import { format, getFormatDateInfo, getFormatInfo, isValidFormat } from 'numfmt';

/** Formats `rawValue`, a number as it is stored. Any other text is returned as it is. */
export type NumberFormatter = (rawValue: string) => string;

/** Excel's precision. Further digits are errors of binary arithmetic. */
const SIGNIFICANT_DIGIT_COUNT = 15;
const DAYS_FROM_1900_TO_1904 = 1462;
/** The serial number of 10000-01-01. */
const SERIAL_DATE_LIMIT = 2_958_466;
/** Excel's limit. */
const MAX_PATTERN_LENGTH = 255;
const ELAPSED_TIME_PATTERN = /\[(?:h+|m+|s+)\]/i;
const FRACTIONAL_SECONDS_PATTERN = /s\]?\.0/i;
/** Zeros and separators, as for a postal code. */
const DIGIT_MASK_PATTERN = /^0(?:(?:\\?[- ])?0)+$/;

function formatDecimal(value: number): string {
  return String(Number.isSafeInteger(value) ? value : Number(value.toPrecision(SIGNIFICANT_DIGIT_COUNT)));
}

function createDateFormatter(pattern: string, uses1904Dates: boolean): (value: number) => string {
  const { year, month, day, hours, minutes, seconds } = getFormatDateInfo(pattern);
  const fraction = FRACTIONAL_SECONDS_PATTERN.test(pattern) ? '.000' : '';
  if (ELAPSED_TIME_PATTERN.test(pattern))
    return (value) =>
      Math.abs(value) < SERIAL_DATE_LIMIT
        ? (value < 0 ? '-' : '') + format(`[h]:mm:ss${fraction}`, Math.abs(value))
        : formatDecimal(value);
  const hasTime = hours || minutes || seconds;
  const hasDate = year || month || day || !hasTime;
  const timePattern = `hh:mm:ss${fraction}`;
  const datePattern = hasTime ? `yyyy-mm-dd"T"${timePattern}` : 'yyyy-mm-dd';
  return (value) => {
    const serial = value + (uses1904Dates ? DAYS_FROM_1900_TO_1904 : 0);
    // Serial 1 is the first day. Excel shows a smaller value on "1900-01-00", which is not a date.
    if (hasDate && serial >= 1 && serial < SERIAL_DATE_LIMIT) return format(datePattern, serial);
    return hasTime && value >= 0 && serial < SERIAL_DATE_LIMIT ? format(timePattern, value) : formatDecimal(value);
  };
}

function createValueFormatter(pattern: string, uses1904Dates: boolean): (value: number) => string {
  if (pattern.length > MAX_PATTERN_LENGTH || !isValidFormat(pattern)) return formatDecimal;
  const { isDate, isPercent } = getFormatInfo(pattern);
  if (isDate) return createDateFormatter(pattern, uses1904Dates);
  if (isPercent) return (value) => `${formatDecimal(value * 100)}%`;
  if (DIGIT_MASK_PATTERN.test(pattern))
    return (value) => (Number.isSafeInteger(value) ? format(pattern, value) : formatDecimal(value));
  return formatDecimal;
}

/** Returns the formatter for the number format `pattern`. An invalid one gives plain numbers. */
export function createNumberFormatter(pattern: string, uses1904Dates: boolean): NumberFormatter {
  const formatValue = createValueFormatter(pattern, uses1904Dates);
  return (rawValue) => {
    const value = Number(rawValue);
    return rawValue.trim() !== '' && Number.isFinite(value) ? formatValue(value) : rawValue;
  };
}
