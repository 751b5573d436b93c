// Reads a chart's titles and its cached data.
import { getOrCreate } from '../../../core/collections.ts';
import { createNumberFormatter, type NumberFormatter } from './cell-format.ts';
import { createParagraph, type Block } from './content.ts';
import { readPlainText } from './drawing-text.ts';
import { decodeEscapes, isFalse } from './ooxml-values.ts';
import { buildTableRows, type PositionedCell } from './sparse-table.ts';
import { findChild, findDescendants, getChildren, getIntegerAttribute, getText, type XmlElement } from './xml.ts';

/** The text of each point, by its index. */
type Points = Map<number, string>;

/** Series that have the same categories, and so share a table. */
interface SeriesGroup {
  categories: Points;
  columns: { name: string; values: Points }[];
}

/** Reads the points of `source`, such as `c:val`. The levels of a category are joined, outermost first. */
function readPoints(source: XmlElement | undefined, uses1904Dates: boolean): Points {
  const [numbers] = findDescendants(source, 'c:numCache', 'c:numLit');
  const seriesPattern = getText(findChild(numbers, 'c:formatCode'));
  const formatters = new Map<string, NumberFormatter>();
  const points: Points = new Map();
  for (const point of findDescendants(source, 'c:pt')) {
    const pattern = point.attributes.formatCode ?? seriesPattern;
    const rawValue = getText(findChild(point, 'c:v'));
    const text = numbers
      ? getOrCreate(formatters, pattern, () => createNumberFormatter(pattern, uses1904Dates))(rawValue)
      : decodeEscapes(rawValue);
    const index = getIntegerAttribute(point, 'idx') ?? points.size;
    points.set(index, points.has(index) ? `${text} / ${points.get(index)}` : text);
  }
  return points;
}

/** Returns the text of the `c:tx` of `parent`, which is a title or a series. */
function readName(parent: XmlElement | undefined): string {
  const source = findChild(parent, 'c:tx');
  return readPlainText(findChild(source, 'c:rich')) || findDescendants(source, 'c:v').map(getText).join(' ');
}

function groupSeries(plotArea: XmlElement | undefined, uses1904Dates: boolean): SeriesGroup[] {
  const groups = new Map<string, SeriesGroup>();
  for (const [index, series] of findDescendants(plotArea, 'c:ser').entries()) {
    const categories = readPoints(findChild(series, 'c:cat') ?? findChild(series, 'c:xVal'), uses1904Dates);
    const { columns } = getOrCreate(groups, JSON.stringify([...categories]), () => ({ categories, columns: [] }));
    const name = readName(series) || `Series ${index + 1}`;
    const values = readPoints(findChild(series, 'c:val') ?? findChild(series, 'c:yVal'), uses1904Dates);
    columns.push({ name, values });
    const sizes = findChild(series, 'c:bubbleSize');
    if (sizes) columns.push({ name: `${name} (size)`, values: readPoints(sizes, uses1904Dates) });
  }
  return [...groups.values()];
}

function buildTable({ categories, columns }: SeriesGroup): Block {
  const cells = [{ name: '', values: categories }, ...columns].flatMap(({ name, values }, columnIndex) =>
    [[-1, name] as const, ...values]
      .filter(([, content]) => content !== '')
      .map(([index, content]): PositionedCell => ({ rowIndex: index + 1, columnIndex, content })),
  );
  const rows = buildTableRows(cells, ({ rowIndex, columnIndex }) => `Series ${columnIndex}, point ${rowIndex}`);
  return { kind: 'table', rows };
}

/** Returns the titles of the `c:chartSpace` element `root`, and its data with a column for each series. */
export function readChart(root: XmlElement): Block[] {
  const chart = findChild(root, 'c:chart');
  const plotArea = findChild(chart, 'c:plotArea');
  const dateSystem = findChild(root, 'c:date1904');
  const title = readName(findChild(chart, 'c:title'));
  const axisTitles = getChildren(plotArea)
    .map((axis) => readName(findChild(axis, 'c:title')))
    .filter(Boolean);
  return [
    createParagraph(
      title ? `[Chart: ${title}]` : '[Chart]',
      axisTitles.length > 0 ? ` Axes: ${axisTitles.join('; ')}` : '',
    ),
    ...groupSeries(plotArea, dateSystem !== undefined && !isFalse(dateSystem.attributes.val)).map(buildTable),
  ];
}
