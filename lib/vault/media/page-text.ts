// Converts the glyphs of a PDF page to text.
import { LINE_HYPHEN } from '../../formats/pdf-text.ts';
import type { ExtractedPage } from './extractor.ts';
import { insertFormFields, type FormField, type Glyph } from './form-text.ts';
import { compareByPosition, containsCenter, findNearest, type Box } from './page-box.ts';

/** `box` encloses the annotation, and `boxes` enclose the text that it marks. */
export type Markup = { comment: string; box: Box; boxes: Box[] };
/** `letters` is edited in place, so that each letter retains its glyph index. */
type Glyphs = { letters: string[]; boxAt: (index: number) => Box; originAt: (index: number) => string };

/** Represents a space that PDFium inferred from a gap, and that the page does not contain. */
export const INFERRED_SPACE = '\u2009';
/** Matches what a font without a Unicode map yields: glyph ids interpreted as characters. */
const UNMAPPED_CHARACTER_PATTERN = /[^\P{Cc}\r\n\t]|[\p{Co}\ufffd]/gu;
const ACCENTS = '`´ˆ˜¯˘˙¨˚˝ˇ¸˛';
const COMBINING_ACCENTS = '\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328';
/** Some fonts map an ideograph to the radical that looks like it. NFKC converts all but these. */
const RADICALS = '⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲';
const IDEOGRAPHS = '民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀';
/** Fractions of the line height: the minimum width that a space adds to a gap, and the maximum letter spacing. */
const MIN_SPACE_WIDTH = 0.13;
const MAX_LETTER_SPACING = 0.5;

/**
 * Combines the accent at `accentIndex` with its base letter. TeX draws accents separately, and PDFium may emit one
 * anywhere in the line.
 */
function attachAccent({ letters, boxAt }: Glyphs, accentIndex: number): void {
  const box = boxAt(accentIndex);
  const combiningAccent = COMBINING_ACCENTS.charAt(ACCENTS.indexOf(letters[accentIndex] ?? ''));
  const nearbyIndexes = Array.from({ length: 240 }, (_, step) => accentIndex - 120 + step);
  const baseIndex = nearbyIndexes.find(
    (index) => /^\p{LC}/u.test(letters[index] ?? '') && containsCenter(boxAt(index), box),
  );
  if (baseIndex === undefined) return;
  letters[baseIndex] = `${letters[baseIndex]?.replace('ı', 'i')}${combiningAccent}`;
  letters[accentIndex] = INFERRED_SPACE;
}

/** Removes the inferred spaces in `line` that are no wider than the median gap between its letters. */
function removeLetterSpacing({ letters, boxAt }: Glyphs, start: number, line: string): void {
  const gaps = Array.from(line.matchAll(/\S\s*(?=(\S))/g), (match) => {
    const from = start + match.index;
    const to = from + match[0].length;
    const { right, top, bottom } = boxAt(from);
    return { from, to, width: (boxAt(to).left - right) / (top - bottom), isLetter: /\p{L}/u.test(match[1] ?? '') };
  });
  const widths = gaps.flatMap(({ width, isLetter }) => (isLetter ? width : [])).sort((first, second) => first - second);
  const medianWidth = widths[Math.floor((widths.length - 1) / 2)] ?? 0;
  if (medianWidth >= MAX_LETTER_SPACING) return;
  for (const { from, to, width } of gaps)
    if (Math.abs(width - medianWidth) < MIN_SPACE_WIDTH && !letters.slice(from, to).includes(' '))
      letters.fill('', from + 1, to);
}

/**
 * Restores the letter order within Arabic ligatures such as lam-alef, which PDFium reverses. One that starts with lam
 * is already in order.
 */
function orderLigatures({ letters, originAt }: Glyphs, start: number, end: number): void {
  for (let from = start, to = start + 1; from < end; from = to++) {
    while (to < end && originAt(to) === originAt(from)) to++;
    if (letters[from] !== 'ل')
      for (const [offset, letter] of letters.slice(from, to).entries()) letters[to - 1 - offset] = letter;
  }
}

function toPlainText(letters: readonly string[]): string {
  return letters
    .join('')
    .replace(UNMAPPED_CHARACTER_PATTERN, '')
    .replace(/\s+/g, (space) => (/[\r\n]/.test(space) ? '\n' : ' '))
    .replace(
      /[⺀-⿕\ufb00-\ufdff\ufe70-\ufefc]/g,
      (form) => IDEOGRAPHS[RADICALS.indexOf(form)] ?? form.normalize('NFKC'),
    )
    .replace(/\u00ad(?!\n)/g, '')
    .replace(/(?<=\p{L}\p{M}?)[-\u00ad\u2010]\n(?=[\p{L}\p{N}])/gu, LINE_HYPHEN)
    .replace(/(\u00ad\S{1,80}) /g, '$1\n')
    .trim()
    .toWellFormed()
    .normalize();
}

/** Returns the annotations in the order of the page's text. One that marks no text is ordered by the nearest glyph. */
function buildAnnotations(
  letters: readonly string[],
  glyphs: readonly Glyph[],
  markups: readonly Markup[],
): ExtractedPage['annotations'] {
  const entries = markups.map((markup) => {
    const marked = glyphs.filter((glyph) => markup.boxes.some((box) => containsCenter(box, glyph.box)));
    const markedIndexes = new Set(marked.map(({ index }) => index));
    const markedLetters = letters.map((letter, index) => letter && (markedIndexes.has(index) ? letter : ' '));
    const firstGlyph = marked[0] ?? findNearest(glyphs, markup.box);
    return { ...markup, text: toPlainText(markedLetters).replaceAll('\n', ' '), index: firstGlyph?.index ?? 0 };
  });
  return entries
    .filter(({ text, comment }) => text || comment)
    .sort((first, second) => first.index - second.index || compareByPosition(first.box, second.box))
    .map(({ text, comment }) => ({ text: text || undefined, comment: comment || undefined }));
}

/** `unmappedRatio` is the fraction of glyphs that have no Unicode mapping in their font. */
export function buildPageText(
  glyphs: Glyphs,
  unmappedRatio: number,
  markups: readonly Markup[],
  fields: readonly FormField[],
): ExtractedPage {
  const { letters, boxAt } = glyphs;
  const getAlignedText = (): string => letters.map((letter) => letter[0]).join('');
  const raw = getAlignedText();
  for (const { index } of raw.matchAll(new RegExp(`[${ACCENTS}]`, 'g'))) attachAccent(glyphs, index);
  for (const { index, 0: line } of getAlignedText().matchAll(/.+/g))
    if (!raw.startsWith(line, index) || /(?:\u2009\p{LC}){2}\u2009/u.test(line))
      removeLetterSpacing(glyphs, index, line);
  for (const { index, 0: run } of raw.matchAll(/[\u0621-\u06d3]+/g)) orderLigatures(glyphs, index, index + run.length);
  // PDFium mistakes Indic vowel signs for gaps. If the page has real spaces, the inferred ones there are dropped.
  if (raw.includes(' ')) for (const { index } of raw.matchAll(/[\u0900-\u0dff]\u2009/g)) letters[index + 1] = '';

  const visibleGlyphs =
    markups.length + fields.length > 0
      ? letters.flatMap((letter, index) => (letter.trim() ? { index, letter, box: boxAt(index) } : []))
      : [];
  const annotations = buildAnnotations(letters, visibleGlyphs, markups);
  const text = toPlainText(fields.length > 0 ? insertFormFields(letters, visibleGlyphs, fields) : letters);
  const isGarbled = Math.max(unmappedRatio, (raw.match(UNMAPPED_CHARACTER_PATTERN)?.length ?? 0) / raw.length) > 0.1;
  return { text, gap: isGarbled ? 'font' : undefined, annotations };
}
