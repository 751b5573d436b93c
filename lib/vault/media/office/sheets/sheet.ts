// Reads one sheet: its table, and then its comments and drawings.
import type { Archive } from '../archive.ts';
import { createParagraph, type Block } from '../content.ts';
import { readTextBody } from '../drawing-text.ts';
import { readGraphic } from '../graphics.ts';
import { findRelatedPart, readRelationships, type Relationships } from '../relationships.ts';
import { buildTableRows, type PositionedCell } from '../sparse-table.ts';
import { findChild, findDescendants, getChildren, type XmlElement } from '../xml.ts';
import { CellReader, type SheetCell } from './cells.ts';
import { formatReference, parseReference, type CellPosition } from './references.ts';
import { readString, type Workbook } from './workbook.ts';

interface CellRange {
  first: CellPosition;
  last: CellPosition;
}

/** The number of columns that three letters can name. */
const COLUMN_NAME_COUNT = 18_278;
/** Excel starts the copy of a threaded comment, which it saves for older versions, with a notice that ends in a link. */
const THREAD_NOTICE = /^\[[^\]]{1,40}\][^]{1,600}?linkid=870924\s*/;

/** Returns the merged ranges of the sheet `root`, the lowest first. */
function readMergedRanges(root: XmlElement): CellRange[] {
  return getChildren(findChild(root, 'x:mergeCells'), 'x:mergeCell')
    .flatMap(({ attributes }) => {
      const [first, last] = (attributes.ref ?? '').split(':').map(parseReference);
      return first && last ? { first, last } : [];
    })
    .sort((left, right) => right.first.rowIndex - left.first.rowIndex);
}

/** Returns `cells` in row order, without those that a merged cell covers. LibreOffice keeps their old values. */
function omitCoveredCells(cells: readonly SheetCell[], root: XmlElement): SheetCell[] {
  const pendingRanges = readMergedRanges(root);
  const anchors = new Set(pendingRanges.map(({ first }) => formatReference(first)));
  /** For each column, the index of the row after the latest range. */
  const rangeEnds = new Uint32Array(pendingRanges.length > 0 ? COLUMN_NAME_COUNT : 0);
  return cells
    .toSorted((left, right) => left.rowIndex - right.rowIndex)
    .filter((cell) => {
      while ((pendingRanges.at(-1)?.first.rowIndex ?? Infinity) <= cell.rowIndex) {
        const { first, last } = pendingRanges.pop() as CellRange;
        rangeEnds.fill(last.rowIndex + 1, first.columnIndex, last.columnIndex + 1);
      }
      return cell.rowIndex >= (rangeEnds[cell.columnIndex] ?? 0) || anchors.has(formatReference(cell));
    });
}

function addLinks(cells: SheetCell[], root: XmlElement, relationships: Relationships): PositionedCell[] {
  const urls = new Map(
    getChildren(findChild(root, 'x:hyperlinks'), 'x:hyperlink').map(({ attributes }) => [
      attributes.ref?.split(':', 1)[0],
      relationships.get(attributes['r:id'] ?? '')?.target,
    ]),
  );
  if (urls.size === 0) return cells;
  return cells.map((cell) => {
    const url = urls.get(formatReference(cell));
    return url ? { ...cell, content: [createParagraph({ kind: 'link', url, content: [cell.content] })] } : cell;
  });
}

function readComments(archive: Archive, relationships: Relationships): Block[] {
  const root = archive.readOptionalXml(findRelatedPart(relationships, 'comments'));
  return findDescendants(root, 'x:comment').map((comment) => {
    const text = readString(findChild(comment, 'x:text')).replace(THREAD_NOTICE, '');
    return createParagraph(text.trim() && `Comment on ${comment.attributes.ref}: ${text}`);
  });
}

/** Reads text boxes and SmartArt. Charts are read only if `includesCharts`, since they repeat the cells. */
function readDrawing(archive: Archive, partName: string | undefined, includesCharts: boolean): Block[] {
  if (partName === undefined) return [];
  const relationships = readRelationships(archive, partName);
  return findDescendants(archive.readOptionalXml(partName), 'xdr:txBody', 'a:graphicData').flatMap((element) => {
    if (element.name === 'xdr:txBody') return readTextBody(element, relationships);
    return includesCharts || !findChild(element, 'c:chart') ? readGraphic(element, archive, relationships) : [];
  });
}

export function readSheet(archive: Archive, partName: string, workbook: Workbook): Block[] {
  const reader = new CellReader(workbook);
  const root = archive.readXml(partName, { 'x:row': (row) => reader.addRow(row) });
  const relationships = readRelationships(archive, partName);
  const cells = addLinks(omitCoveredCells(reader.cells, root), root, relationships);
  return [
    { kind: 'table', rows: buildTableRows(cells, formatReference) },
    ...readComments(archive, relationships),
    ...readDrawing(archive, findRelatedPart(relationships, 'drawing'), cells.length === 0),
  ];
}
