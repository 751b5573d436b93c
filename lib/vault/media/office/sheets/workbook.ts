// Reads what the sheets of a workbook share: its strings and number formats.
import { getFormatFromId } from 'numfmt';
import { getOrCreate } from '../../../../core/collections.ts';
import type { Archive } from '../archive.ts';
import { createNumberFormatter, type NumberFormatter } from '../cell-format.ts';
import { decodeEscapes, isTrue } from '../ooxml-values.ts';
import { findRelatedPart, type Relationships } from '../relationships.ts';
import { findChild, findDescendants, getChildren, getIntegerAttribute, getText, type XmlElement } from '../xml.ts';

export interface Workbook {
  sharedStrings: string[];
  getFormatter: (styleIndex: number) => NumberFormatter;
}

const FIRST_CUSTOM_FORMAT_ID = 164;

/** Returns the text of a plain or rich string, without its phonetic runs. */
export function readString(element: XmlElement | undefined): string {
  const textElements = findDescendants(element, 'x:t', 'x:rPh').filter(({ name }) => name === 'x:t');
  return decodeEscapes(textElements.map(getText).join(''));
}

/** Returns the number format of each cell style. */
function readPatterns(styles: XmlElement | undefined): string[] {
  const definedPatterns = new Map(
    getChildren(findChild(styles, 'x:numFmts'), 'x:numFmt').map(({ attributes }) => [
      Number(attributes.numFmtId),
      attributes.formatCode,
    ]),
  );
  return getChildren(findChild(styles, 'x:cellXfs'), 'x:xf').map((style) => {
    const id = getIntegerAttribute(style, 'numFmtId') ?? 0;
    return definedPatterns.get(id) ?? getFormatFromId(id < FIRST_CUSTOM_FORMAT_ID ? id : 0);
  });
}

/** `root` and `relationships` are those of the workbook's main part. */
export function readWorkbook(archive: Archive, root: XmlElement, relationships: Relationships): Workbook {
  const sharedStrings: string[] = [];
  archive.readOptionalXml(findRelatedPart(relationships, 'sharedStrings'), {
    'x:si': (element) => sharedStrings.push(readString(element)),
  });
  const patterns = readPatterns(archive.readOptionalXml(findRelatedPart(relationships, 'styles')));
  const uses1904Dates = isTrue(findChild(root, 'x:workbookPr')?.attributes.date1904);
  const formatters = new Map<string, NumberFormatter>();
  const getFormatter = (styleIndex: number): NumberFormatter => {
    const pattern = patterns[styleIndex] ?? 'General';
    return getOrCreate(formatters, pattern, () => createNumberFormatter(pattern, uses1904Dates));
  };
  return { sharedStrings, getFormatter };
}
