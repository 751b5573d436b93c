// Reads the content of a graphic frame: a table, a chart or SmartArt.
import type { Archive } from './archive.ts';
import { readChart } from './chart.ts';
import type { Block, TableCell } from './content.ts';
import { readDiagram } from './diagram.ts';
import { readTextBody } from './drawing-text.ts';
import { isTrue } from './ooxml-values.ts';
import type { Relationships } from './relationships.ts';
import { findChild, getChildren, type XmlElement } from './xml.ts';

function readTable(table: XmlElement, relationships: Relationships): Block {
  const readCell = (cell: XmlElement): TableCell =>
    isTrue(cell.attributes.hMerge) || isTrue(cell.attributes.vMerge)
      ? ''
      : readTextBody(findChild(cell, 'a:txBody'), relationships);
  return { kind: 'table', rows: getChildren(table, 'a:tr').map((row) => getChildren(row, 'a:tc').map(readCell)) };
}

/** Reads the `a:graphicData` element `graphicData`. `relationships` are those of the part that contains it. */
export function readGraphic(
  graphicData: XmlElement | undefined,
  archive: Archive,
  relationships: Relationships,
): Block[] {
  const readRelatedPart = (id: string | undefined, read: (root: XmlElement) => Block[]): Block[] => {
    const root = archive.readOptionalXml(relationships.get(id ?? '')?.target);
    return root ? read(root) : [];
  };
  return getChildren(graphicData).flatMap((element) => {
    if (element.name === 'a:tbl') return readTable(element, relationships);
    if (element.name === 'c:chart') return readRelatedPart(element.attributes['r:id'], readChart);
    return element.name === 'dgm:relIds' ? readRelatedPart(element.attributes['r:dm'], readDiagram) : [];
  });
}
