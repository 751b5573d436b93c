// Form values, page labels and the order of annotations in a PDF.
import { expect, test } from 'vitest';
import { extractPages } from '../../lib/vault/media/extractors/pdf.ts';
import { inspectImage } from '../support/images.js';
import { PAGES, buildPdf, getFirstExtraObjectNumber } from '../support/pdf.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, openVault } from '../support/vault.js';

const FIRST_OBJECT = getFirstExtraObjectNumber(1);
const RED_APPEARANCE = '<< /Subtype /Form /BBox [0 0 1 1] /Length 21 >>\nstream\n1 0 0 rg 0 0 1 1 re f\nendstream';

const drawLines = (lines) => lines.map(([x, y, text]) => `BT /Latin 10 Tf ${x} ${y} Td (${text}) Tj ET`).join('\n');
const formatRect = (x, y, width) => `/Rect [${x} ${y - 3} ${x + width} ${y + 10}]`;
const buildTextField = (x, y, entries) => `/FT /Tx ${formatRect(x, y, 100)} ${entries}`;
const buildButton = (x, y, exportValue, state, entries) =>
  `/FT /Btn ${formatRect(x, y, 10)} /AP << /N << /${exportValue} ${FIRST_OBJECT} 0 R >> >> /AS /${state} ${entries}`;

function buildForm(stream, widgets, { hasFieldList = true, formEntries = '' } = {}) {
  const references = widgets.map((_, index) => `${FIRST_OBJECT + 1 + index} 0 R`).join(' ');
  return buildPdf([{ stream, entries: `/Annots [${references}]` }], {
    catalog: hasFieldList ? `/AcroForm << /Fields [${references}] ${formEntries} >>` : '',
    extraObjects: [RED_APPEARANCE, ...widgets.map((entries) => `<< /Type /Annot /Subtype /Widget ${entries} >>`)],
  });
}

function readPages(bytes) {
  const pages = [];
  void extractPages(bytes, { setPageCount() {}, addPage: (page) => pages.push(page) });
  return pages;
}

const readFormLines = (lines, ...form) => readPages(buildForm(drawLines(lines), ...form))[0].text.split('\n');

test.each([true, false])('a value follows the label to its left (hasFieldList: %s)', (hasFieldList) => {
  const lines = [
    [72, 700, 'Holder:'],
    [300, 700, 'Plot:'],
    [72, 685, 'Phone:'],
  ];
  const widgets = [
    buildTextField(330, 700, '/T (form[0].plot[0]) /V (14)'),
    buildTextField(120, 700, '/T (f1) /TU (Full name) /V <feff005a006f00eb>'),
    buildTextField(120, 685, '/T (phone)'),
    buildTextField(120, 300, '/T (remarks) /V (first\\rsecond)'),
  ];
  expect(readFormLines(lines, widgets, { hasFieldList })).toEqual([
    'Holder: [Full name: Zoë] Plot: [plot: 14]',
    'Phone:',
    '[remarks: first',
    'second]',
  ]);
});

test.each([
  ['above', 13, ['a', 'b']],
  ['below', -11, ['a', 'b']],
  ['below', -14, ['LAST NAME', 'first_name']],
])('a value follows a caption %s its field (offset %d)', (_position, offset, [firstName, secondName]) => {
  const lines = [
    [72, 700 + offset, 'Last name'],
    [72, 673 + offset, 'First name'],
  ];
  const widgets = [
    buildTextField(72, 700, `/T (${firstName}) /V (Reed)`),
    buildTextField(72, 673, `/T (${secondName}) /V (Ada)`),
  ];
  expect(readFormLines(lines, widgets)).toEqual([`Last name [${firstName}: Reed]`, `First name [${secondName}: Ada]`]);
});

test('check boxes and radio buttons show their state next to their labels', () => {
  const lines = [
    [85, 700, 'Water'],
    [185, 700, 'Shed'],
    [72, 650, 'Half'],
    [172, 650, 'Full'],
  ];
  const widgets = [
    buildButton(72, 700, 'Yes', 'Yes', '/T (water) /V /Yes'),
    buildButton(172, 700, 'Yes', 'Off', '/T (shed)'),
    buildButton(95, 650, 'Small', 'Off', '/T (size) /Ff 32768 /V /Large'),
    buildButton(195, 650, 'Large', 'Large', '/T (size) /Ff 32768 /V /Large'),
    buildButton(72, 300, 'Yes', 'Off', '/T (unlabelled)'),
  ];
  expect(readFormLines(lines, widgets)).toEqual(['[x] (water) Water [ ] Shed', 'Half [ ] Full [x] (size: Large)']);
});

test('a choice gives the displayed text of its selected options, or the text typed into it', () => {
  const options = '/FT /Ch /Opt [[(1) (Kale)] [(2) (Leek)] [(3) (Pea)]]';
  const widgets = [
    `${options} ${formatRect(72, 700, 50)} /T (one) /Ff 131072 /V (2)`,
    `${options} ${formatRect(72, 650, 50)} /T (several) /Ff 2097152 /V [(1) (3)]`,
    `${options} ${formatRect(72, 600, 50)} /T (typed) /Ff 393216 /V (Okra)`,
  ];
  expect(readFormLines([], widgets)).toEqual(['[one: Leek]', '[several: Kale, Pea]', '[typed: Okra]']);
});

test('password fields, hidden fields and push buttons are omitted', () => {
  const widgets = [
    buildTextField(120, 700, '/T (pin) /Ff 8192 /V (secret)'),
    buildTextField(120, 650, '/T (total) /F 2 /V (secret)'),
    buildButton(120, 600, 'Yes', 'Yes', '/T (submit) /Ff 65536'),
  ];
  expect(readFormLines([[72, 700, 'PIN:']], widgets)).toEqual(['PIN:']);
});

test('a scan with filled fields is still reported as a scan', () => {
  const form = buildForm(PAGES.scan.stream, [buildTextField(72, 300, `/T (a) /V (${'x'.repeat(200)})`)]);
  expect(readPages(form)).toMatchObject([{ gap: 'scan', text: expect.stringContaining('xxx') }]);
});

test('names XFA or a certificate as the cause, and reads the fields of a static XFA form', () => {
  const formEntries = `/XFA ${FIRST_OBJECT} 0 R`;
  const dynamicForm = buildPdf(['Please wait...'], { catalog: '/NeedsRendering true /AcroForm << /XFA 5 0 R >>' });
  expect(() => readPages(dynamicForm)).toThrow('is a dynamic XFA form');
  expect(readPages(buildForm(drawLines([[72, 700, 'Wait']]), [], { formEntries }))).toMatchObject([{ gap: 'xfa' }]);
  const staticForm = buildForm('', [buildTextField(72, 700, '/T (a) /V (b)')], { formEntries });
  expect(readPages(staticForm)).toMatchObject([{ text: '[a: b]', gap: undefined }]);
  const trailerEntries = '/Encrypt << /Filter /Adobe.PubSec /SubFilter /adbe.pkcs7.s5 /V 4 >>';
  expect(() => readPages(buildPdf(['x'], { trailerEntries }))).toThrow('is encrypted with a certificate');
});

test('a page has a label only if it differs from the page number', () => {
  const catalog = '/PageLabels << /Nums [0 << /S /r >> 1 << /S /D /St 2 >> 2 << /S /D /P (A-) /St 7 >>] >>';
  expect(readPages(buildPdf(['a', 'b', 'c'], { catalog })).map(({ label }) => label)).toEqual(['i', undefined, 'A-7']);
});

test('highlights and comments are in reading order, across columns', () => {
  const lines = [
    [72, 700, 'soil'],
    [72, 300, 'seed'],
    [320, 700, 'leaf'],
    [320, 300, 'fruit'],
  ];
  const highlights = [2, 0, 3, 1].map(
    (index) => `<< /Subtype /Highlight ${formatRect(lines[index][0], lines[index][1], 90)} >>`,
  );
  const comment = `<< /Subtype /Text /Contents (margin) ${formatRect(400, 700, 10)} >>`;
  const [page] = readPages(
    buildPdf([{ stream: drawLines(lines), entries: `/Annots [${comment} ${highlights.join(' ')}]` }]),
  );
  expect(page.annotations.map(({ text, comment: content }) => text ?? content)).toEqual([
    'soil',
    'seed',
    'leaf',
    'margin',
    'fruit',
  ]);
});

slowTest('form values are searched and rendered, except those of password fields', async () => {
  const appearance = `/AP << /N ${FIRST_OBJECT} 0 R >>`;
  const form = buildForm('', [
    `/FT /Tx /Rect [0 400 612 792] /T (holder) /V (Marigold) ${appearance}`,
    `/FT /Tx /Rect [0 0 612 390] /T (pin) /Ff 8192 /V (secret) ${appearance}`,
  ]);
  const vault = openVault(makeVaultDirectories({ 'Lease.pdf': form }), {}, 'stdio');
  const searchFiles = async (query) => (await vault.call('search', { query, scope: 'files' })).items;
  expect([await searchFiles('marigold'), await searchFiles('secret')]).toMatchObject([[{ path: 'Lease.pdf' }], []]);
  const { colourAt } = await inspectImage(await vault.call('read_attachment', { path: 'Lease.pdf', image: true }));
  expect([colourAt(0.5, 0.25), colourAt(0.5, 0.75)]).toEqual(['red', 'white']);
});
