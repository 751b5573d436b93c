// Computes the numbers that an OpenDocument program displays for list items and headings.
import { formatOrdinal, getFormatFromSample } from '../number-format.ts';
import { getChildren, getIntegerAttribute, type XmlElement } from '../xml.ts';

const LEVEL_COUNT = 10;
const MAX_AFFIX_LENGTH = 255;

/** The state of one list, which several `text:list` elements may continue. */
export class ListCounter {
  readonly #values: (number | undefined)[] = [];

  /**
   * Counts an item at `level`, from 0, and returns its marker in the list style `style`: undefined for a bullet, and
   * empty if the level displays nothing. `startValue` restarts the level.
   */
  countItem(style: XmlElement | undefined, level: number, startValue: number | undefined): string | undefined {
    const levelIndex = Math.min(level, LEVEL_COUNT - 1);
    const levelStyles = getChildren(style).slice(0, LEVEL_COUNT);
    const findLevelStyle = (index: number): XmlElement | undefined =>
      levelStyles.find((levelStyle) => getIntegerAttribute(levelStyle, 'text:level') === index + 1);
    const getStart = (index: number): number => getIntegerAttribute(findLevelStyle(index), 'text:start-value') ?? 1;

    for (let index = 0; index < levelIndex; index++) this.#values[index] ??= getStart(index);
    const previous = this.#values[levelIndex];
    this.#values[levelIndex] = startValue ?? (previous === undefined ? getStart(levelIndex) : previous + 1);
    this.#values.length = levelIndex + 1;

    const levelStyle = findLevelStyle(levelIndex);
    if (levelStyle?.name !== 'text:list-level-style-number' && levelStyle?.name !== 'text:outline-level-style')
      return undefined;
    const numbers = this.#values.map((value = 1, index) => {
      const { 'style:num-format': sample, 'style:num-letter-sync': isSynchronized } =
        findLevelStyle(index)?.attributes ?? {};
      const format = getFormatFromSample(sample);
      return sample
        ? formatOrdinal(value, isSynchronized === 'true' ? format.replace('Alphabetic', 'Letter') : format)
        : '';
    });
    const displayedCount = Math.max(getIntegerAttribute(levelStyle, 'text:display-levels') ?? 1, 1);
    const getAffix = (name: string): string => levelStyle.attributes[name]?.slice(0, MAX_AFFIX_LENGTH) ?? '';
    const number = numbers.at(-1) ? numbers.slice(-displayedCount).filter(Boolean).join('.') : '';
    return (getAffix('style:num-prefix') + number + getAffix('style:num-suffix')).trim();
  }

  /** Makes the next item at `level` the first. */
  restartLevel(level: number): void {
    this.#values.length = Math.min(this.#values.length, level);
  }
}

/** Finds the list that a top-level `text:list` continues. */
export class ListRegistry {
  readonly #countersById = new Map<string, ListCounter>();
  readonly #lastCountersByStyle = new Map<string | undefined, ListCounter>();

  getCounter({ attributes }: XmlElement): ListCounter {
    const { 'xml:id': listId, 'text:continue-list': continuedId, 'text:style-name': styleName } = attributes;
    let counter = this.#countersById.get(continuedId ?? '');
    if (attributes['text:continue-numbering'] === 'true') counter ??= this.#lastCountersByStyle.get(styleName);
    counter ??= new ListCounter();
    if (listId) this.#countersById.set(listId, counter);
    this.#lastCountersByStyle.set(styleName, counter);
    return counter;
  }
}
