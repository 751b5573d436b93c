import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExtractionError } from '../../lib/vault/media/extractor.ts';
import { extractPages } from '../../lib/vault/media/extractors/pptx.ts';
import { seeded } from '../support/property.js';
import {
  buildDeckParts,
  buildPart,
  buildSlidePart,
  buildWorkbookParts,
  collectPages,
  mutateParts,
} from '../support/slides-and-sheets.js';

const readSlides = (slides) => collectPages(extractPages, buildDeckParts(slides));
const readSlide = async (shapes, related) => (await readSlides([{ shapes, related }]))[0].text;
const buildRun = (text, properties = '') => `<a:r>${properties}<a:t>${text}</a:t></a:r>`;
const buildParagraph = (text, properties = '') => `<a:p>${properties}${buildRun(text)}</a:p>`;
const buildShape = (body, placeholder, attributes = '') =>
  `<p:sp><p:nvSpPr><p:cNvPr ${attributes}/><p:nvPr>${placeholder ? `<p:ph ${placeholder}/>` : ''}</p:nvPr></p:nvSpPr><p:txBody>${body}</p:txBody></p:sp>`;
const buildTextShape = (text, type) => buildShape(buildParagraph(text), type && `type="${type}"`);
const buildFrame = (content) =>
  `<p:graphicFrame><a:graphic><a:graphicData>${content}</a:graphicData></a:graphic></p:graphicFrame>`;
const buildPoints = (values) =>
  Object.entries(values)
    .map(([index, value]) => `<c:pt idx="${index}"><c:v>${value}</c:v></c:pt>`)
    .join('');
const buildNumbers = (pattern, values) =>
  `<c:numRef><c:f>Sheet1!A1</c:f><c:numCache><c:formatCode>${pattern}</c:formatCode>${buildPoints(values)}</c:numCache></c:numRef>`;
const buildTitle = (text) => `<c:title><c:tx><c:rich>${buildParagraph(text)}</c:rich></c:tx></c:title>`;
const buildSeries = (name, values) =>
  `<c:ser><c:tx><c:v>${name}</c:v></c:tx><c:cat>${buildNumbers('m/d/yy', [47912, 47913])}</c:cat><c:val>${buildNumbers('0%', values)}</c:val></c:ser>`;
const buildNode = (id, text) => `<dgm:pt modelId="${id}"><dgm:t>${buildParagraph(text)}</dgm:t></dgm:pt>`;
const buildConnection = (source, target, order) => `<dgm:cxn srcId="${source}" destId="${target}" srcOrd="${order}"/>`;

const CHART_SLIDE = {
  shapes: buildFrame('<c:chart r:id="chart"/>'),
  related: {
    chart: buildPart(
      'c:chartSpace',
      `<c:chart>${buildTitle('Germination')}<c:plotArea><c:barChart>${buildSeries('Leek', [0.5, 0.07])}${buildSeries('Kale', { 1: 1 })}</c:barChart><c:dateAx>${buildTitle('Day')}</c:dateAx></c:plotArea></c:chart>`,
    ),
  },
};
const DIAGRAM_SLIDE = {
  shapes: buildFrame('<dgm:relIds r:dm="diagramData"/>'),
  related: {
    diagramData: buildPart(
      'dgm:dataModel',
      `<dgm:ptLst>${buildNode(3, 'Reap')}${buildNode(2, 'Water')}${buildNode(1, 'Sow')}<dgm:pt modelId="0" type="doc"/></dgm:ptLst>` +
        `<dgm:cxnLst>${buildConnection(0, 3, 1)}${buildConnection(0, 1, 0)}${buildConnection(1, 2, 0)}${buildConnection(2, 1, 0)}</dgm:cxnLst>`,
    ),
  },
};
const buildNumbering = (type, attributes = '') => `<a:pPr ${attributes}><a:buAutoNum type="${type}"/></a:pPr>`;
const LIST_SLIDE = {
  shapes:
    buildShape(buildParagraph('Subtitle'), 'idx="2"') +
    buildShape(
      buildParagraph('Soil') +
        buildParagraph('Loam', '<a:pPr lvl="1"/>') +
        buildParagraph('Steps', '<a:pPr><a:buNone/></a:pPr>') +
        buildParagraph('Dig', buildNumbering('arabicPeriod')) +
        buildParagraph('Deep', buildNumbering('alphaLcParenR', 'lvl="1"')) +
        buildParagraph('Rake', buildNumbering('arabicPeriod')),
      'idx="1"',
    ),
  related: {
    slideLayout: buildSlidePart(
      'p:sldLayout',
      buildShape(buildParagraph('Click to edit'), 'idx="1"') +
        buildShape('<a:lstStyle><a:lvl1pPr><a:buNone/></a:lvl1pPr></a:lstStyle>', 'type="subTitle" idx="2"'),
    ),
  },
};

test('slides are pages in presentation order, including blank and hidden ones', async () => {
  const slides = [
    { shapes: buildTextShape('שלום עולם') },
    { shapes: '' },
    { shapes: buildTextShape('Spare'), attributes: 'show="0"' },
  ];
  expect(await readSlides(slides)).toEqual([{ text: 'שלום עולם' }, { text: '' }, { text: 'Spare', label: 'hidden' }]);
});

test('the title comes first, groups are read, and hidden shapes are not', async () => {
  const shapes =
    `<p:grpSp><p:grpSp>${buildTextShape('# Inner')}</p:grpSp>${buildTextShape('Outer')}</p:grpSp>` +
    buildShape(buildParagraph('Draft'), undefined, 'hidden="1"') +
    buildShape(`<a:p>${buildRun('Sowing')}<a:br/>${buildRun('ear')}${buildRun('ly')}</a:p>`, 'type="title"');
  expect(await readSlide(shapes)).toBe('# Sowing early\n\n\\# Inner\n\nOuter');
});

test('bullets are inherited from the layout and master, and numbering continues past a nested item', async () => {
  expect((await readSlides([LIST_SLIDE]))[0].text).toBe(
    'Subtitle\n\n- Soil\n  - Loam\n\nSteps\n\n1. Dig\n   - a) Deep\n2. Rake',
  );
});

test('speaker notes follow the slide, a footer is given once, and slide numbers and automatic dates never', async () => {
  const buildField = (type, text) => `<a:p><a:fld type="${type}"><a:t>${text}</a:t></a:fld></a:p>`;
  const footers =
    buildTextShape('Garden club', 'ftr') +
    buildTextShape('7', 'sldNum') +
    buildShape(buildField('slidenum', '7')) +
    buildShape(buildField('datetime1', '3/5/2031'), 'type="dt"');
  const buildNotes = (text) => ({ notesSlide: buildSlidePart('p:notes', footers + buildTextShape(text, 'body')) });
  const pages = await readSlides([
    { shapes: footers + buildTextShape('One'), related: buildNotes('') },
    { shapes: footers + buildTextShape('Two'), related: buildNotes('Mention frost') },
  ]);
  expect(pages.map(({ text }) => text)).toEqual(['One\n\nGarden club', 'Two\n\n## Speaker notes\n\nMention frost']);
});

test('runs keep links, subscripts and equations, and pictures give their descriptions', async () => {
  const buildPicture = (description) => `<p:pic><p:nvPicPr><p:cNvPr descr="${description}"/></p:nvPicPr></p:pic>`;
  const runs =
    buildRun('CO') +
    buildRun('2', '<a:rPr baseline="-25000"/>') +
    '<m:oMath><m:r><m:t>=x</m:t></m:r></m:oMath><a:br/>' +
    buildRun('Source', '<a:rPr><a:hlinkClick r:id="hyperlink"/></a:rPr>');
  const shapes = buildShape(`<a:p>${runs}</a:p>`) + buildPicture('A leek') + buildPicture('IMG_1.JPG');
  expect(await readSlide(shapes, { hyperlink: 'https://example.org/a' })).toBe(
    'CO₂`=x`\n[Source](https://example.org/a)\n\n[Image: A leek]',
  );
});

test('a merged table cell is given once', async () => {
  const buildCell = (text, attributes = '') =>
    `<a:tc ${attributes}><a:txBody>${buildParagraph(text)}</a:txBody></a:tc>`;
  const rows = `<a:tr>${buildCell('Beds', 'gridSpan="2"')}${buildCell('Old', 'hMerge="1"')}</a:tr><a:tr>${buildCell('a|b')}${buildCell('4')}</a:tr>`;
  expect(await readSlide(buildFrame(`<a:tbl>${rows}</a:tbl>`))).toBe('| Beds |  |\n| --- | --- |\n| a\\|b | 4 |');
});

test('a chart gives its titles and data, aligned by point index', async () => {
  expect((await readSlides([CHART_SLIDE]))[0].text).toBe(
    '[Chart: Germination] Axes: Day\n\n|  | Leek | Kale |\n| --- | --- | --- |\n| 2031-03-05 | 50% |  |\n| 2031-03-06 | 7% | 100% |',
  );
});

test('SmartArt is a nested list in the order of its connections, even with a cycle', async () => {
  expect((await readSlides([DIAGRAM_SLIDE]))[0].text).toBe('- Sow\n  - Water\n- Reap');
});

test('a missing slide and a file of another kind are named as the cause', async () => {
  const { 'pages/slide1.xml': _slide, ...parts } = buildDeckParts([{ shapes: '' }]);
  await expect(collectPages(extractPages, parts)).rejects.toThrow(/damaged.*slide1\.xml/);
  await expect(collectPages(extractPages, buildWorkbookParts([]))).rejects.toThrow(/not a PowerPoint file/);
});

test('a deck with arbitrary values gives bounded text or an ExtractionError', async () => {
  const parts = buildDeckParts([LIST_SLIDE, CHART_SLIDE, DIAGRAM_SLIDE]);
  const value = fc.constantFrom(
    '',
    '-1',
    '0',
    '1',
    '4294967296',
    '1e999',
    'NaN',
    '__proto__',
    '/main.xml',
    '[h]',
    '春',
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
