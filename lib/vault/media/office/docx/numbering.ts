// Computes the numbers that Word displays for list items and headings, which a file does not store.
import { formatOrdinal } from '../number-format.ts';
import { findChild, getChildren, getIntegerAttribute, type XmlElement } from '../xml.ts';
import { getIntegerValue, getValue, isEnabled, type Styles } from './styles.ts';

const LEVEL_COUNT = 9;
const MAX_TEMPLATE_LENGTH = 255;

export interface ListPosition {
  /** From 0. */
  level: number;
  /** Undefined for a bullet other than a check box, and empty if the level displays nothing. */
  marker: string | undefined;
  /** The level's left indent, in twentieths of a point. */
  indent: number | undefined;
}

/** A `w:num`. Lists that have the same abstract definition share `counters`. */
interface List {
  levels: (XmlElement | undefined)[];
  /** The `w:startOverride` of each level that this list has not yet used. */
  pendingStarts: Map<number, number>;
  counters: (number | undefined)[];
}

function indexChildren(parent: XmlElement | undefined, name: string, key: string): Map<number | undefined, XmlElement> {
  return new Map(getChildren(parent, name).map((child) => [getIntegerAttribute(child, key), child]));
}

function getStart(level: XmlElement | undefined): number {
  return getIntegerValue(level, 'w:start') ?? 1;
}

function getIndent(paragraphProperties: XmlElement | undefined): number | undefined {
  const indent = findChild(paragraphProperties, 'w:ind');
  return getIntegerAttribute(indent, 'w:left') ?? getIntegerAttribute(indent, 'w:start');
}

function incrementCounter({ levels, pendingStarts, counters }: List, levelIndex: number): void {
  for (let index = 0; index < levelIndex; index++) counters[index] ??= getStart(levels[index]);
  const previous = counters[levelIndex];
  counters[levelIndex] =
    pendingStarts.get(levelIndex) ?? (previous === undefined ? getStart(levels[levelIndex]) : previous + 1);
  pendingStarts.delete(levelIndex);
  for (let index = levelIndex + 1; index < LEVEL_COUNT; index++)
    if (levelIndex < (getIntegerValue(levels[index], 'w:lvlRestart') ?? index)) counters[index] = undefined;
}

function formatMarker({ levels, counters }: List, levelIndex: number): string | undefined {
  const level = levels[levelIndex];
  if (!level) return undefined;
  const template = getValue(level, 'w:lvlText')?.slice(0, MAX_TEMPLATE_LENGTH);
  if (getValue(level, 'w:numFmt') === 'bullet') return /^\s*[☐☑☒]?$/.exec(template ?? '•')?.[0].trim();
  const isLegal = isEnabled(findChild(level, 'w:isLgl'));
  return (template ?? `%${levelIndex + 1}.`)
    .replace(/%([1-9])/g, (_, digit: string) => {
      const index = Number(digit) - 1;
      const format = getValue(levels[index], 'w:numFmt') ?? 'decimal';
      if (format === 'none') return '';
      return formatOrdinal(
        counters[index] ?? getStart(levels[index]),
        isLegal && format !== 'decimalZero' ? 'decimal' : format,
      );
    })
    .trim();
}

export class Numbering {
  readonly #styles: Styles;
  readonly #lists = new Map<number | undefined, List>();

  /** `root` is the `w:numbering` element. */
  constructor(root: XmlElement | undefined, styles: Styles) {
    this.#styles = styles;
    const definitions = indexChildren(root, 'w:abstractNum', 'w:abstractNumId');
    const definitionsByStyle = new Map(
      [...definitions.values()].map((value) => [getValue(value, 'w:styleLink'), value]),
    );
    const countersByDefinition = new Map<XmlElement | undefined, List['counters']>();
    for (const [listId, instance] of indexChildren(root, 'w:num', 'w:numId')) {
      let definition = definitions.get(getIntegerValue(instance, 'w:abstractNumId'));
      const linkedStyleId = getValue(definition, 'w:numStyleLink');
      if (linkedStyleId) definition = definitionsByStyle.get(linkedStyleId) ?? definition;
      const list: List = { levels: [], pendingStarts: new Map(), counters: countersByDefinition.get(definition) ?? [] };
      countersByDefinition.set(definition, list.counters);
      const levels = indexChildren(definition, 'w:lvl', 'w:ilvl');
      const overrides = indexChildren(instance, 'w:lvlOverride', 'w:ilvl');
      for (let index = 0; index < LEVEL_COUNT; index++) {
        list.levels.push(findChild(overrides.get(index), 'w:lvl') ?? levels.get(index));
        const start = getIntegerValue(overrides.get(index), 'w:startOverride');
        if (start !== undefined) list.pendingStarts.set(index, start);
      }
      this.#lists.set(listId, list);
    }
  }

  /** Counts the paragraph that has `properties`, and returns its position if it is in a list. */
  countParagraph(properties: XmlElement | undefined): ListPosition | undefined {
    const styles = this.#styles.getChain(getValue(properties, 'w:pStyle'));
    const sources = [properties, ...styles.map((style) => findChild(style, 'w:pPr'))];
    const findInherited = (name: string): number | undefined =>
      sources.map((source) => getIntegerValue(source, 'w:numPr', name)).find((value) => value !== undefined);
    const listId = findInherited('w:numId');
    if (!listId) return undefined;
    const list = this.#lists.get(listId);
    const styleId = styles[0]?.attributes['w:styleId'];
    const levelIndex =
      findInherited('w:ilvl') ?? list?.levels.findIndex((level) => styleId && getValue(level, 'w:pStyle') === styleId);
    const level = Math.min(Math.max(levelIndex ?? 0, 0), LEVEL_COUNT - 1);
    if (!list) return { level, marker: undefined, indent: undefined };
    incrementCounter(list, level);
    const indent = getIndent(findChild(list.levels[level], 'w:pPr'));
    return { level, marker: formatMarker(list, level), indent };
  }
}
