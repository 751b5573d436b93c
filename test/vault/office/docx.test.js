import { expect, test } from 'vitest';
import { extractPages } from '../../../lib/vault/media/extractors/docx.ts';
import { buildDocxParts, buildOdtParts, extractParts } from '../../support/text-documents.js';

const buildRun = (text, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const buildParagraph = (content, properties = '') =>
  `<w:p><w:pPr>${properties}</w:pPr>${content.startsWith('<') ? content : buildRun(content)}</w:p>`;
const buildItem = (text, listId, level = 0) =>
  buildParagraph(text, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${listId}"/></w:numPr>`);
const buildLevel = (level, format, template) =>
  `<w:lvl w:ilvl="${level}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${template}"/></w:lvl>`;
const buildStyle = (styleId, name, content = '') =>
  `<w:style w:styleId="${styleId}"><w:name w:val="${name}"/>${content}</w:style>`;
const buildStyled = (text, styleId) => buildParagraph(text, `<w:pStyle w:val="${styleId}"/>`);
const buildCell = (text, properties = '') => `<w:tc><w:tcPr>${properties}</w:tcPr>${buildParagraph(text)}</w:tc>`;
const buildMarker = (type, content = '') => `<w:r><w:fldChar w:fldCharType="${type}">${content}</w:fldChar></w:r>`;
const buildField = (instruction, result, nestedField = '') =>
  `${buildMarker('begin')}<w:r><w:instrText>${instruction}</w:instrText></w:r>${nestedField}` +
  `${buildMarker('separate')}${buildRun(result)}${buildMarker('end')}`;

async function readDocx(elements, relatedParts) {
  const [page] = await extractParts(extractPages, buildDocxParts(elements.join(''), relatedParts));
  return page.text;
}

const numbering = `
  <w:abstractNum w:abstractNumId="0">
    ${buildLevel(0, 'decimal', '%1.')}${buildLevel(1, 'lowerLetter', '(%2)')}${buildLevel(2, 'upperRoman', '%1.%3')}
  </w:abstractNum>
  <w:abstractNum w:abstractNumId="1">${buildLevel(0, 'bullet', '•')}${buildLevel(1, 'bullet', '☒')}</w:abstractNum>
  <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
  <w:num w:numId="2"><w:abstractNumId w:val="0"/>
    <w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>
  <w:num w:numId="3"><w:abstractNumId w:val="1"/></w:num>`;

test('headings come from style names, base styles and outline levels', async () => {
  const styles = [
    buildStyle('berschrift1', 'heading 1'),
    buildStyle('a', 'Titre 2'),
    buildStyle('b', 'Chapter', '<w:basedOn w:val="berschrift1"/>'),
    buildStyle('c', 'Contents', '<w:basedOn w:val="berschrift1"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr>'),
    buildStyle('d', 'Cycle', '<w:basedOn w:val="d"/>'),
  ].join('');
  const body = ['berschrift1', 'a', 'b', 'c', 'd'].map((styleId) => buildStyled('Pear', styleId));
  body.push(buildParagraph('Plum', '<w:outlineLvl w:val="2"/>'));
  expect(await readDocx(body, { styles })).toBe('# Pear\n\n## Pear\n\n# Pear\n\nPear\n\nPear\n\n### Plum');
});

test('list numbers continue, restart and nest as Word displays them', async () => {
  const body = [
    [buildItem('Dig', 1), buildItem('deep', 1, 1), buildItem('wide', 1, 1), buildItem('very', 1, 2)],
    [buildParagraph('Rest'), buildItem('Plant', 1), buildItem('firm', 1, 1), buildItem('Water', 2)],
    [buildItem('Mulch', 2), buildItem('Tools', 3), buildItem('spade', 3, 1), buildItem('Done', 0)],
  ].flat();
  expect(await readDocx(body, { numbering })).toBe(
    '1. Dig\n   - (a) deep\n   - (b) wide\n     - 1.I very\n\nRest\n\n' +
      '2. Plant\n   - (a) firm\n7. Water\n8. Mulch\n- Tools\n  - ☒ spade\n\nDone',
  );
});

test('a heading gets the number of its style', async () => {
  const styles = buildStyle('h', 'heading 1', '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>');
  const body = [buildStyled('Soil', 'h'), buildStyled('Seed', 'h')];
  expect(await readDocx(body, { styles, numbering })).toBe('# 1. Soil\n\n# 2. Seed');
});

test('merged cells keep the other cells in their columns', async () => {
  const rows = [
    buildCell('Tree', '<w:gridSpan w:val="2"/>') + buildCell('Age'),
    buildCell('Pear', '<w:vMerge w:val="restart"/>') + buildCell('a|b') + buildCell('4'),
    `${buildCell('', '<w:vMerge/>')}<w:sdt><w:sdtContent>${buildCell('c')}</w:sdtContent></w:sdt>${buildCell('5')}`,
    `<w:trPr><w:del/></w:trPr>${buildCell('deleted')}`,
    `<w:trPr><w:gridBefore w:val="2"/></w:trPr>${buildCell('6')}`,
  ];
  expect(await readDocx(['<w:tbl>', ...rows.map((row) => `<w:tr>${row}</w:tr>`), '</w:tbl>'])).toBe(
    '| Tree |  | Age |\n| --- | --- | --- |\n| Pear | a\\|b | 4 |\n|  | c | 5 |\n|  |  | 6 |',
  );
});

test('tracked changes read as accepted, and a drop cap joins its word', async () => {
  const body = [
    buildParagraph('P', '<w:framePr w:dropCap="drop"/>'),
    buildParagraph(
      `${buildRun('rune ')}<w:del><w:r><w:delText>oaks</w:delText></w:r></w:del>`,
      '<w:rPr><w:del/></w:rPr>',
    ),
    buildParagraph(
      `<w:moveFrom>${buildRun('now')}</w:moveFrom><w:ins>${buildRun('pears ')}</w:ins><w:moveTo>${buildRun('now')}</w:moveTo>`,
    ),
  ];
  expect(await readDocx(body)).toBe('Prune pears now');
});

test('notes follow the body, and only if they are referenced', async () => {
  const buildReference = (kind, noteId) => `<w:r><w:${kind}Reference w:id="${noteId}"/></w:r>`;
  const buildNote = (kind, noteId, content, attributes = '') =>
    `<w:${kind} w:id="${noteId}" ${attributes}>${buildParagraph(content)}</w:${kind}>`;
  const references = ['footnote', 'endnote', 'comment'].map((kind) => buildReference(kind, 5)).join('');
  const body = [buildParagraph(`${buildRun('Wires')}<w:del>${buildReference('footnote', 4)}</w:del>${references}`)];
  const relatedParts = {
    footnotes:
      buildNote('footnote', 4, 'Old') + buildNote('footnote', 5, buildRun('Steel') + buildReference('footnote', 5)),
    endnotes: buildNote('endnote', 5, 'Taut'),
    comments: buildNote('comment', 5, 'Why?', 'w:author="Ann"'),
    header: buildParagraph('Draft'),
    footer: buildParagraph('3'),
  };
  expect(await readDocx(body, relatedParts)).toBe(
    'Wires[^1][^endnote-1][^comment-1]\n\nPage header: Draft\n\n[^1]: Steel[^1]\n\n[^endnote-1]: Taut\n\n[^comment-1]: Ann: Why?',
  );
});

test('a text box is read once, after its paragraph', async () => {
  const box = `<w:txbxContent>${buildParagraph('Tip')}</w:txbxContent>`;
  const shape = `<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing>${box}</w:drawing></mc:Choice>
    <mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>`;
  expect(await readDocx([buildParagraph(buildRun('Espa') + shape + buildRun('lier'))])).toBe('Espalier\n\nTip');
});

const buildMathRun = (text) => `<m:r><m:t>${text}</m:t></m:r>`;

test.each([
  [
    'a link',
    `<w:hyperlink r:id="hyperlink" w:anchor="a">${buildRun('Pear')}</w:hyperlink>`,
    '[Pear](https://example.org/pear#a)',
  ],
  ['a link field', buildField('HYPERLINK "https://example.org/"', 'Home'), '[Home](https://example.org/)'],
  ['a nested field', buildField('IF', 'yes', buildField('PAGE', '3')), 'yes'],
  [
    'a check box',
    buildMarker('begin', '<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>') + buildMarker('end'),
    '☒',
  ],
  ['a content control', `<w:sdt><w:sdtPr/><w:sdtContent>${buildRun('Ann')}</w:sdtContent></w:sdt>`, 'Ann'],
  ['right-to-left text', buildRun('של', '<w:rtl/>') + buildRun('ום', '<w:rtl/>'), 'שלום'],
  ['hidden text', buildRun('a', '<w:vanish/>') + buildRun('b', '<w:vanish w:val="0"/>'), 'b'],
  ['an exponent', buildRun('10') + buildRun('3', '<w:vertAlign w:val="superscript"/>'), '10³'],
  ['struck text', buildRun('n', '<w:strike/>') + buildRun('o', '<w:strike/>'), '<del>no</del>'],
  [
    'symbols',
    '<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:sym w:font="Symbol" w:char="F0E5"/><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>',
    'μ∑✓',
  ],
  ['an image', '<w:r><w:drawing><wp:docPr descr="A pear"/></w:drawing></w:r>', '[Image: A pear]'],
  [
    'an equation',
    `<m:oMath><m:f><m:num>${buildMathRun('a+b')}</m:num><m:den>${buildMathRun('2')}</m:den></m:f>
      <m:sSup><m:e>${buildMathRun('x')}</m:e><m:sup>${buildMathRun('3')}</m:sup></m:sSup></m:oMath>`,
    '`(a+b)/2 x^3`',
  ],
])('a paragraph with %s', async (_, content, expected) => {
  expect(await readDocx([buildParagraph(content)])).toBe(expected);
});

test('the data of a chart follows its paragraph', async () => {
  const namespace = 'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"';
  const buildPoint = (value) => `<c:pt idx="0"><c:v>${value}</c:v></c:pt>`;
  const parts = buildDocxParts(`<w:p><w:r><w:drawing><c:chart ${namespace} r:id="chart"/></w:drawing></w:r></w:p>`, {
    chart: '',
  });
  parts['word/chart.xml'] = `<c:chartSpace ${namespace}><c:chart><c:plotArea><c:barChart><c:ser>
    <c:cat><c:strLit>${buildPoint('Pear')}</c:strLit></c:cat><c:val><c:numLit>${buildPoint(4)}</c:numLit></c:val>
    </c:ser></c:barChart></c:plotArea></c:chart></c:chartSpace>`;
  const [page] = await extractParts(extractPages, parts);
  expect(page.text).toContain('| Pear | 4 |');
});

test('a Strict file with other prefixes is read', async () => {
  const parts = buildDocxParts('');
  parts['word/document.xml'] =
    '<document xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main"><body><p><r><t>Pear</t></r></p></body></document>';
  expect(await extractParts(extractPages, parts)).toEqual([{ text: 'Pear' }]);
});

test('another kind of archive is rejected', async () => {
  await expect(extractParts(extractPages, buildOdtParts(''))).rejects.toThrow('is not a Word document');
});
