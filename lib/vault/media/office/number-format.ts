// Formats the number of a list item.

const ROMAN_NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const MAX_SPELLED_VALUE = 3999;
const LATIN_LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const RUSSIAN_LETTERS = 'абвгдежзиклмнопрстуфхцчшщыэюя';
const CHINESE_DIGITS = '一二三四五六七八九';
const ORDINAL_SUFFIXES: Partial<Record<Intl.LDMLPluralRule, string>> = { one: 'st', two: 'nd', few: 'rd' };

function formatRoman(value: number): string {
  let numeral = '';
  let remainder = value;
  for (const [symbol, symbolValue] of ROMAN_NUMERALS) {
    numeral += symbol.repeat(Math.floor(remainder / symbolValue));
    remainder %= symbolValue;
  }
  return numeral;
}

/** After the last letter, Office repeats one letter: `z`, `aa`, `bb`. */
function formatRepeatedLetter(value: number, letters: string): string {
  return letters.charAt((value - 1) % letters.length).repeat(Math.ceil(value / letters.length));
}

/** After the last letter, HTML and OpenDocument count in letters: `z`, `aa`, `ab`. */
function formatAlphabetic(value: number): string {
  if (value === 0) return '';
  const base = LATIN_LETTERS.length;
  return formatAlphabetic(Math.floor((value - 1) / base)) + LATIN_LETTERS.charAt((value - 1) % base);
}

function formatChinese(value: number): string {
  if (value >= 100) return String(value);
  const tens = Math.floor(value / 10);
  return (
    (tens > 1 ? CHINESE_DIGITS.charAt(tens - 1) : '') + (tens > 0 ? '十' : '') + CHINESE_DIGITS.charAt((value % 10) - 1)
  );
}

/** `format` is a value of Word's `w:numFmt`, or `lowerAlphabetic` or `upperAlphabetic`. Any other gives digits. */
export function formatOrdinal(value: number, format: string): string {
  if (value < 1 || value > MAX_SPELLED_VALUE) return String(value);
  switch (format) {
    case 'lowerRoman':
      return formatRoman(value);
    case 'lowerLetter':
      return formatRepeatedLetter(value, LATIN_LETTERS);
    case 'lowerAlphabetic':
      return formatAlphabetic(value);
    case 'upperRoman':
    case 'upperLetter':
    case 'upperAlphabetic':
      return formatOrdinal(value, format.replace('upper', 'lower')).toUpperCase();
    case 'russianLower':
      return formatRepeatedLetter(value, RUSSIAN_LETTERS);
    case 'russianUpper':
      return formatRepeatedLetter(value, RUSSIAN_LETTERS).toUpperCase();
    case 'chineseCounting':
    case 'chineseCountingThousand':
    case 'japaneseCounting':
    case 'taiwaneseCountingThousand':
      return formatChinese(value);
    case 'decimalZero':
      return String(value).padStart(2, '0');
    case 'ordinal':
      return `${value}${ORDINAL_SUFFIXES[new Intl.PluralRules('en', { type: 'ordinal' }).select(value)] ?? 'th'}`;
    default:
      return String(value);
  }
}

const FORMATS_BY_SAMPLE = new Map([
  ['a', 'lowerAlphabetic'],
  ['A', 'upperAlphabetic'],
  ['i', 'lowerRoman'],
  ['I', 'upperRoman'],
]);

/** Returns the format that HTML and OpenDocument name by its first number, `sample`. */
export function getFormatFromSample(sample: string | undefined): string {
  return FORMATS_BY_SAMPLE.get(sample ?? '') ?? 'decimal';
}
