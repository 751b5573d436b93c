// Inserts the values of form fields into the text of a PDF page, next to their labels.
import {
  compareByPosition,
  findNearest,
  getCenterX,
  getCenterY,
  getDistance,
  getHeight,
  type Box,
} from './page-box.ts';

/** `isChecked` is set only for a check box or radio button, whose `value` is its export value. */
export type FormField = { name: string; value: string; isChecked?: boolean; box: Box };
/** A visible glyph. `index` is the index of `letter` in the page's letters. */
export type Glyph = { index: number; letter: string; box: Box };

/** The maximum distance, in line heights, from a field to a label that is not to its left. */
const MAX_LABEL_DISTANCE = 2;
/** The maximum gap, in line heights, between two glyphs of one label. */
const MAX_GLYPH_GAP = 0.6;
/** The characters of a line or leader that a field is drawn over. */
const LEADER_PATTERN = /[_.…]/;

const toComparable = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const isAdjacent = (glyph: Glyph, field: Box): boolean =>
  getDistance(glyph.box, field) <= MAX_LABEL_DISTANCE * getHeight(glyph.box);
const isInColumn = (field: Box, box: Box): boolean => getCenterX(box) > field.left && getCenterX(box) < field.right;

/** True if `box` is level with the first line of `field`. */
function isOnFirstLine(field: Box, box: Box): boolean {
  const y = getCenterY(box);
  return y < field.top && y > Math.max(field.bottom, field.top - 3 * getHeight(box));
}

/** Returns the longest run of `glyphs` that contains `glyph`, and in which all neighbours pass `isJoined`. */
function findRun(glyphs: readonly Glyph[], glyph: Glyph, isJoined: (first: Glyph, second: Glyph) => boolean): Glyph[] {
  let start = glyphs.indexOf(glyph);
  let end = start + 1;
  const isJoinedAt = (index: number): boolean =>
    index > 0 && index < glyphs.length && isJoined(glyphs[index - 1] as Glyph, glyphs[index] as Glyph);
  while (isJoinedAt(start)) start--;
  while (isJoinedAt(end)) end++;
  return glyphs.slice(start, end);
}

function isSamePhrase(first: Glyph, second: Glyph): boolean {
  return (
    isOnFirstLine(first.box, second.box) && getDistance(first.box, second.box) < MAX_GLYPH_GAP * getHeight(first.box)
  );
}

function isSameWord(first: Glyph, second: Glyph): boolean {
  return second.index === first.index + 1 && isSamePhrase(first, second) && !LEADER_PATTERN.test(second.letter);
}

/** Returns the nearest glyph above `field` and the nearest below it. Either may be within its box. */
function findCaptions(glyphs: readonly Glyph[], field: Box): Glyph[] {
  const column = glyphs.filter((glyph) => isInColumn(field, glyph.box) && isAdjacent(glyph, field));
  const above = column.filter(({ box }) => getCenterY(box) > getCenterY(field));
  const below = column.filter(({ box }) => getCenterY(box) <= getCenterY(field));
  return [above, below].flatMap((candidates) => findNearest(candidates, field) ?? []);
}

/**
 * Returns the last glyph of the label of `field`. In order of preference, that is a caption that matches the field's
 * name, text to its left with no other field between, a caption that is nearest to this field, or any text to its left.
 */
function findLabelEnd(
  glyphs: readonly Glyph[],
  field: FormField,
  fields: readonly FormField[],
  left: Glyph | undefined,
): Glyph | undefined {
  const matchesName = (phrase: Glyph[]): boolean =>
    toComparable(phrase.map(({ letter }) => letter).join('')) === toComparable(field.name);
  const isNearestField = ({ box: caption }: Glyph): boolean =>
    findNearest(
      fields.filter(({ box }) => isInColumn(box, caption)),
      caption,
    ) === field;
  const captions = findCaptions(glyphs, field.box);
  const namedCaption = captions.map((glyph) => findRun(glyphs, glyph, isSamePhrase)).find(matchesName);
  if (namedCaption) return namedCaption.at(-1);
  const hasLeftLabel =
    left &&
    !fields.some(
      ({ box }) => isOnFirstLine(box, left.box) && left.box.left < box.right && getCenterX(box) < field.box.left,
    );
  const caption = hasLeftLabel ? undefined : captions.find(isNearestField);
  if (caption) return findRun(glyphs, caption, isSamePhrase).at(-1);
  return left && findRun(glyphs, left, isSameWord).at(-1);
}

/** Returns the index in the page's letters at which the text of `field` belongs, or undefined if it has no label. */
function findInsertionIndex(
  glyphs: readonly Glyph[],
  field: FormField,
  fields: readonly FormField[],
): number | undefined {
  const { box, isChecked } = field;
  const line = glyphs.filter((glyph) => isOnFirstLine(box, glyph.box));
  const left = findNearest(
    line.filter((glyph) => getCenterX(glyph.box) < box.left),
    box,
  );
  const right = findNearest(
    line.filter((glyph) => getCenterX(glyph.box) > box.right && isAdjacent(glyph, box)),
    box,
  );
  const precedesLabel = isChecked !== undefined && right && (!left || findNearest([left, right], box) === right);
  const labelEnd = precedesLabel ? undefined : findLabelEnd(glyphs, field, fields, left);
  return labelEnd ? labelEnd.index + 1 : right && findRun(glyphs, right, isSameWord)[0]?.index;
}

/** The field's name is included even next to a label, since the label is inferred from positions. */
function formatField({ name, value, isChecked }: FormField): string {
  const description = [name.replace(/\s+/g, ' ').replace(/ ?:$/, ''), value].filter(Boolean).join(': ');
  if (isChecked === undefined) return `[${description}]`;
  if (!isChecked) return '[ ]';
  return description ? `[x] (${description})` : '[x]';
}

/**
 * Returns `letters` with the text of each filled field next to its label. Filled fields without a label follow the
 * page's text, one on each line.
 */
export function insertFormFields(
  letters: readonly string[],
  glyphs: readonly Glyph[],
  fields: readonly FormField[],
): string[] {
  const insertions = new Map<number, string>();
  // A field may have several widgets.
  const unlabelledLines = new Set<string>();
  for (const field of fields.toSorted((first, second) => compareByPosition(first.box, second.box))) {
    if (field.isChecked === undefined && field.value === '') continue;
    const index = findInsertionIndex(glyphs, field, fields);
    if (index !== undefined) insertions.set(index, `${insertions.get(index) ?? ' '}${formatField(field)} `);
    else if (field.isChecked !== false) unlabelledLines.add(`\n${formatField(field)}`);
  }
  return [...[...letters, ''].map((letter, index) => (insertions.get(index) ?? '') + letter), ...unlabelledLines];
}
