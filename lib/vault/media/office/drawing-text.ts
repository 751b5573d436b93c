// Reads the text bodies of DrawingML: those of shapes, table cells, charts and SmartArt.
import { createEquation, getPlainText, type Block, type Inline } from './content.ts';
import { formatOrdinal } from './number-format.ts';
import { formatEquation } from './omml.ts';
import { decodeEscapes } from './ooxml-values.ts';
import type { Relationships } from './relationships.ts';
import { findChild, findDescendants, getChildren, getIntegerAttribute, getText, type XmlElement } from './xml.ts';

const MAX_LEVEL = 8;
const BULLET_NAMES = ['a:buNone', 'a:buChar', 'a:buBlip', 'a:buAutoNum'];
/** Keyed by the start of a numbering scheme's name. */
const ORDINAL_FORMATS = new Map([
  ['alphaLc', 'lowerLetter'],
  ['alphaUc', 'upperLetter'],
  ['romanLc', 'lowerRoman'],
  ['romanUc', 'upperRoman'],
]);

function readRun(run: XmlElement, relationships: Relationships | undefined): Inline {
  const properties = findChild(run, 'a:rPr');
  const { baseline = '0', strike = 'noStrike' } = properties?.attributes ?? {};
  let inline: Inline = decodeEscapes(getText(findChild(run, 'a:t')));
  const offset = Number.parseFloat(baseline);
  if (offset) inline = { kind: offset > 0 ? 'superscript' : 'subscript', content: [inline] };
  if (strike !== 'noStrike') inline = { kind: 'strikethrough', content: [inline] };
  const link = relationships?.get(findChild(properties, 'a:hlinkClick')?.attributes['r:id'] ?? '');
  return link?.isExternal ? { kind: 'link', url: link.target, content: [inline] } : inline;
}

/** Returns the content of the `a:p` element `paragraph`, without slide numbers. */
export function readParagraphContent(paragraph: XmlElement, relationships?: Relationships): Inline[] {
  return findDescendants(paragraph, 'a:r', 'a:fld', 'a:br', 'm:oMath').map((element) => {
    if (element.name === 'a:br') return '\n';
    if (element.name === 'm:oMath') return createEquation(formatEquation(element));
    return element.attributes.type === 'slidenum' ? '' : readRun(element, relationships);
  });
}

export function readPlainText(textBody: XmlElement | undefined): string {
  return getChildren(textBody, 'a:p')
    .map((paragraph) => getPlainText(readParagraphContent(paragraph)))
    .join('\n')
    .trim();
}

/** Returns the bullet that applies to a paragraph with `properties` at `level`. The first definition wins. */
function findBullet(
  properties: XmlElement | undefined,
  level: number,
  listStyles: readonly (XmlElement | undefined)[],
): XmlElement | undefined {
  return [properties, ...listStyles.map((style) => findChild(style, `a:lvl${level + 1}pPr`))]
    .flatMap((candidate) => getChildren(candidate))
    .find(({ name }) => BULLET_NAMES.includes(name));
}

/** Formats `number` in a numbering `scheme` such as `alphaLcParenR`. */
function formatMarker(number: number, scheme: string): string {
  const ordinal = formatOrdinal(number, ORDINAL_FORMATS.get(scheme.slice(0, 'alphaLc'.length)) ?? 'decimal');
  if (scheme.endsWith('ParenBoth')) return `(${ordinal})`;
  return scheme.endsWith('ParenR') ? `${ordinal})` : `${ordinal}.`;
}

/** Returns the paragraphs and list items of `textBody`. `inheritedStyles` are list styles, the most specific first. */
export function readTextBody(
  textBody: XmlElement | undefined,
  relationships: Relationships,
  inheritedStyles: readonly (XmlElement | undefined)[] = [],
): Block[] {
  const listStyles = [findChild(textBody, 'a:lstStyle'), ...inheritedStyles];
  /** The numbering in progress at each level. Any other paragraph at that level or above ends it. */
  const sequences: ({ key: string; number: number } | undefined)[] = [];
  return getChildren(textBody, 'a:p').flatMap((paragraph): Block[] => {
    const content = readParagraphContent(paragraph, relationships);
    if (getPlainText(content).trim() === '') return [];
    const properties = findChild(paragraph, 'a:pPr');
    const level = Math.min(Math.max(getIntegerAttribute(properties, 'lvl') ?? 0, 0), MAX_LEVEL);
    const bullet = findBullet(properties, level, listStyles);
    const previous = sequences[level];
    sequences.length = level;
    const blocks: Block[] = [{ kind: 'paragraph', content }];
    if (!bullet || bullet.name === 'a:buNone') return blocks;
    if (bullet.name !== 'a:buAutoNum') return [{ kind: 'listItem', level, blocks }];
    const { type: scheme = '' } = bullet.attributes;
    const firstNumber = getIntegerAttribute(bullet, 'startAt') ?? 1;
    const key = `${scheme} ${firstNumber}`;
    const number = previous?.key === key ? previous.number + 1 : firstNumber;
    sequences[level] = { key, number };
    return [{ kind: 'listItem', level, marker: formatMarker(number, scheme), blocks }];
  });
}
