// Builds minimal PDFs without a library.
import { deflateSync } from 'node:zlib';

function buildCidFont(encoding, ordering) {
  const descriptor = '<< /Type /FontDescriptor /FontName /Absent /Flags 4 /FontBBox [0 0 1000 1000] >>';
  const system = `<< /Registry (Adobe) /Ordering (${ordering}) /Supplement 0 >>`;
  const descendant = `<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Absent /CIDSystemInfo ${system} /FontDescriptor ${descriptor} >>`;
  return `<< /Type /Font /Subtype /Type0 /BaseFont /Absent /Encoding /${encoding} /DescendantFonts [${descendant}] >>`;
}

const FONTS = `/Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> /Japanese ${buildCidFont('UniJIS-UCS2-H', 'Japan1')}
  /Unknown ${buildCidFont('Nobody-H', 'Nobody')} /Shapes ${buildCidFont('Identity-H', 'Identity')}
  /Mapped << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 5 0 R >>`;

const buildTextPage = (font, string) => ({ stream: `BT /${font} 10 Tf 20 720 Td ${string} Tj ET` });
const toHexString = (text) => `<${Buffer.from(text, 'utf16le').swap16().toString('hex')}>`;

/** Page contents that `buildPdf` accepts in addition to plain text. */
export const PAGES = {
  /** Text operators, in 10-point Helvetica at (20, 720), with lines 12 points apart. */
  typeset: (operators) => ({ stream: `BT /Latin 10 Tf 12 TL 20 720 Td ${operators} ET` }),
  /** Like `typeset`, but the glyphs A, B, C and so on map to the `letters` passed to `buildPdf`. */
  mapped: (operators) => ({ stream: `BT /Mapped 10 Tf 12 TL 20 720 Td ${operators} ET` }),
  scan: { stream: '600 0 0 700 0 0 cm /Picture Do' },
  japanese: (text) => buildTextPage('Japanese', toHexString(text)),
  unknownFont: buildTextPage('Unknown', toHexString('lost')),
  shapesOnly: buildTextPage('Shapes', '<0017000b000800030013000c000a>'),
  damaged: { stream: 'not deflated', filter: '/FlateDecode' },
  /** Inflates to `mebibytes` of spaces. */
  swelling: (mebibytes) => ({
    stream: deflateSync(Buffer.alloc(mebibytes * 2 ** 20, ' '), { level: 1 }).toString('latin1'),
    filter: '/FlateDecode',
  }),
};

function toPageStream(page) {
  if (typeof page !== 'string') return page;
  const lines = page.split('\n').map((line) => `(${line}) Tj T*`);
  return { stream: page && `BT /Latin 10 Tf 12 TL 20 720 Td ${lines.join(' ')} ET` };
}

/** The number of the first of the `extraObjects` passed to `buildPdf`. */
export const getFirstExtraObjectNumber = (pageCount) => 6 + 2 * pageCount;

/** `catalog` and `trailerEntries` are additional entries of those dictionaries. */
export function buildPdf(
  pages,
  { password = false, letters = ['A'], catalog = '', trailerEntries = '', extraObjects = [] } = {},
) {
  const pairs = letters.map((letter, index) => `<${(65 + index).toString(16)}> ${toHexString(letter)}`);
  const map = `begincmap 1 begincodespacerange <00> <ff> endcodespacerange ${pairs.length} beginbfchar ${pairs.join(' ')} endbfchar endcmap`;
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog}>>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${6 + 2 * index} 0 R`).join(' ')}] >>`,
    `<< /Font << ${FONTS} >> /XObject << /Picture 4 0 R >> >>`,
    '<< /Subtype /Image /Width 2 /Height 2 /ColorSpace /DeviceGray /BitsPerComponent 8 /Length 4 >>\nstream\nabcd\nendstream',
    `<< /Length ${map.length} >>\nstream\n${map}\nendstream`,
    ...pages
      .map(toPageStream)
      .flatMap(({ stream, filter, entries = '', size = '612 792' }, index) => [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${size}] /Resources 3 0 R /Contents ${7 + 2 * index} 0 R ${entries} >>`,
        `<< /Length ${stream.length} ${filter ? `/Filter ${filter}` : ''} >>\nstream\n${stream}\nendstream`,
      ]),
    ...extraObjects,
  ];
  let body = '%PDF-1.4\n';
  let xrefTable = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    xrefTable += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const key = `<${'ab'.repeat(32)}>`;
  const encryptionEntries = password
    ? `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >> /ID [<01> <01>]`
    : '';
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${encryptionEntries}${trailerEntries} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + xrefTable + trailer, 'latin1');
}
