import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExtractionError } from '../../lib/vault/media/extractor.ts';
import { extractPages } from '../../lib/vault/media/extractors/xlsx.ts';
import { createNumberFormatter } from '../../lib/vault/media/office/cell-format.ts';
import { formatReference, parseReference, shiftFormula } from '../../lib/vault/media/office/sheets/references.ts';
import { buildTextArbitrary, seeded } from '../support/property.js';
import { buildPart, buildWorkbookParts, collectPages, mutateParts } from '../support/slides-and-sheets.js';

const readSheets = (sheets, options) => collectPages(extractPages, buildWorkbookParts(sheets, options));
const readSheet = async (sheet, options) => (await readSheets([sheet], options))[0].text;
const buildCell = (reference, text) => `<c r="${reference}" t="inlineStr"><is><t>${text}</t></is></c>`;
const buildRows = (...rows) => rows.map((cells) => `<row>${cells}</row>`).join('');

/** Returns the cells of a Markdown table. */
function parseTable(text) {
  return text
    .split('\n')
    .toSpliced(1, 1)
    .map((line) => line.slice(2, -2).split(' | '));
}

test('sheets are pages that are labelled with their names, including empty and hidden ones', async () => {
  const pages = await readSheets([
    { name: 'حديقة', rows: buildRows(buildCell('A1', 'ورد')) },
    { name: 'Empty', rows: '' },
    { name: 'Old', state: 'veryHidden', rows: buildRows('<c><v>1</v></c>') },
  ]);
  expect(pages).toEqual([
    { label: 'حديقة', text: '| ورد |\n| --- |' },
    { label: 'Empty', text: '' },
    { label: 'Old (hidden)', text: '| 1 |\n| --- |' },
  ]);
});

test('cells give rich strings without phonetic runs, escapes, booleans, errors and ISO dates', async () => {
  const strings =
    '<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t>a|b_x000D_\nc_x005F_x0041_</t></si>';
  const rows = buildRows(
    '<c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="b"><v>0</v></c><c t="e"><v>#N/A</v></c><c t="d"><v>2031-03-05T00:00:00</v></c>',
  );
  expect(parseTable(await readSheet({ rows }, { strings }))).toEqual([
    ['東京', 'a\\|b<br>c_x0041_', 'FALSE', '#N/A', '2031-03-05'],
  ]);
});

test('a formula gives its cached value, even an empty one, or else itself', async () => {
  const rows = buildRows(
    '<c><f t="shared" si="0">C1+$D$1</f><v>3</v></c><c t="str"><f>""</f><v></v></c>',
    '<c><f t="shared" si="0"/><v/></c><c><f>_xlfn.CONCAT(A1)</f></c>',
  );
  expect(parseTable(await readSheet({ rows }))).toEqual([
    ['3', ''],
    ['=C2+$D$1', '=CONCAT(A1)'],
  ]);
});

test.each([
  ['SUM(A1:$B2,C$3,A:$B,1:2)', 'SUM(B3:$B4,D$3,B:$B,3:4)'],
  [`LOG10(Z9)&"A1"&'Q1 A1'!A1&FY21!A1&Beds[Q1]&1E5`, `LOG10(AA11)&"A1"&'Q1 A1'!B3&FY21!B3&Beds[Q1]&1E5`],
])('the shared formula %s is shifted to %s', (formula, expected) => {
  expect(shiftFormula(formula, parseReference('A1'), parseReference('B3'))).toBe(expected);
});

test.each([
  [14, '47912', '2031-03-05'],
  [31, '47912', '2031-03-05'],
  [22, '47912.604166666664', '2031-03-05T14:30:00'],
  [22, '0.5', '12:00:00'],
  [18, '0.75', '18:00:00'],
  [46, '1.5', '36:00:00'],
  [47, '0.001', '00:01:26.400'],
  ['[$-804]yyyy"年"m"月";@', '59', '1900-02-28'],
  [14, '0', '0'],
  [14, '-1', '-1'],
  [14, '1E+20', '100000000000000000000'],
  [9, '0.256', '25.6%'],
  [10, '7.0000000000000007E-2', '7%'],
  ['0"%"', '5', '5'],
  ['0.0 "days"', '2.25', '2.25'],
  ['[Red]#,##0.00', '0.30000000000000004', '0.3'],
  ['00000', '501', '00501'],
])('format %s shows %s as %s', async (format, value, expected) => {
  const rows = buildRows(`<c s="1"><v>${value}</v></c>`);
  expect(parseTable(await readSheet({ rows }, { formats: [format] }))).toEqual([[expected]]);
});

test('the 1904 system shifts dates, but not times or durations', async () => {
  const rows = buildRows('<c s="1"><v>46450</v></c><c s="2"><v>0.5</v></c><c s="3"><v>-1.5</v></c>');
  expect(parseTable(await readSheet({ rows }, { formats: [14, 20, 46], properties: 'date1904="true"' }))).toEqual([
    ['2031-03-05', '12:00:00', '-36:00:00'],
  ]);
});

const ANNOTATED_SHEET = {
  rows: buildRows(
    buildCell('A1', 'Beds') + buildCell('B1', 'Covered') + buildCell('C1', 'Shop'),
    buildCell('B2', 'Covered'),
    buildCell('A3', 'Leek') + buildCell('B3', 'Kale'),
  ),
  trailer:
    '<mergeCells><mergeCell ref="A1:B2"/></mergeCells><hyperlinks><hyperlink ref="C1" r:id="hyperlink"/></hyperlinks>',
  related: {
    hyperlink: 'https://example.org/a',
    comments: buildPart(
      'comments',
      '<commentList><comment ref="A3"><text><t>Sow early</t></text></comment></commentList>',
    ),
    drawing: buildPart('xdr:wsDr', '<xdr:sp><xdr:txBody><a:p><a:r><a:t>Draft</a:t></a:r></a:p></xdr:txBody></xdr:sp>'),
  },
};

test('a merged cell is given once, and links, comments and text boxes are kept', async () => {
  expect(await readSheet(ANNOTATED_SHEET)).toBe(
    '| Beds |  | [Shop](https://example.org/a) |\n| --- | --- | --- |\n| Leek | Kale |  |\n\nComment on A3: Sow early\n\nDraft',
  );
});

test('empty rows and columns are omitted, and scattered cells are listed by reference', async () => {
  const corners = buildRows(buildCell('A1', 'first'), buildCell('XFD1048576', 'last'));
  expect(await readSheet({ rows: corners })).toBe('| first |  |\n| --- | --- |\n|  | last |');
  const references = Array.from({ length: 500 }, (_, index) =>
    formatReference({ rowIndex: index, columnIndex: index }),
  );
  const diagonal = buildRows(...references.map((reference) => buildCell(reference, 'x')));
  expect(parseTable(await readSheet({ rows: diagonal }))).toEqual([
    ['Cell', 'Value'],
    ...references.map((reference) => [reference, 'x']),
  ]);
});

test('a missing shared string is named as damage', async () => {
  await expect(readSheet({ rows: buildRows('<c r="B2" t="s"><v>3</v></c>') })).rejects.toThrow(/damaged.*cell B2/);
});

test('a formula that is shifted and shifted back is unchanged', () => {
  const position = fc.record({ rowIndex: fc.nat(1_048_575), columnIndex: fc.nat(16_383) });
  const operand = fc.oneof(
    position.map(formatReference),
    fc.constantFrom('$A1', 'B$2', 'C:D', '3:4', '"E5"', 'LOG10('),
  );
  fc.assert(
    fc.property(fc.array(operand), position, position, (operands, source, target) => {
      const formula = operands.join('+');
      expect(parseReference(formatReference(source))).toEqual(source);
      expect(shiftFormula(shiftFormula(formula, source, target), target, source)).toBe(formula);
    }),
    seeded(1000),
  );
});

test('any number format gives a number, a percentage, a date or a time', () => {
  const pattern = buildTextArbitrary(
    [...'0#,.%;"\\[]ymdhs@_*-/E? '.split(''), '[h]', 'AM/PM', '[$-411]', '[>5]', 'B2', 'e'],
    8,
  );
  const value = fc.oneof(fc.double({ min: -1e300, max: 1e300, noNaN: true }), fc.integer({ min: -9, max: 3e6 }));
  fc.assert(
    fc.property(pattern, value, fc.boolean(), (format, number, uses1904Dates) => {
      expect(createNumberFormatter(format, uses1904Dates)(String(number))).toMatch(/^-?\d[-+\d.:eT ]*%?$/);
    }),
    seeded(3000),
  );
});

test('a workbook with arbitrary values gives bounded text or an ExtractionError', async () => {
  const rows =
    '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" s="1"><v>9</v></c><c r="C1"><f si="0">A1</f></c><c r="D1"><f si="0"/></c></row>';
  const parts = buildWorkbookParts([ANNOTATED_SHEET, { rows }], { strings: '<si><t>a</t></si>', formats: [14] });
  const value = fc.constantFrom(
    '',
    '-1',
    '0',
    '4294967296',
    '1e999',
    'length',
    'A0',
    'ZZZ9999999',
    'A1:XFD1048576',
    'C3:A1',
    's',
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(), fc.nat(), value), { maxLength: 8 }), async (mutations) => {
      const result = await collectPages(extractPages, mutateParts(parts, mutations)).catch((error) => error);
      if (Array.isArray(result)) expect(JSON.stringify(result).length).toBeLessThan(2000);
      else expect(result).toBeInstanceOf(ExtractionError);
    }),
    seeded(200),
  );
});
