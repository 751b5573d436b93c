import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExtractionError } from '../../../lib/vault/media/extractor.ts';
import { openArchive } from '../../../lib/vault/media/office/archive.ts';
import { getText, parseXml } from '../../../lib/vault/media/office/xml.ts';
import { seeded } from '../../support/property.js';
import { buildZip } from '../../support/zip.js';

const parts = { 'a.xml': `<a>${'pear '.repeat(200)}</a>` };
const readPart = async (bytes, maxUnpackedBytes) => (await openArchive(bytes, maxUnpackedBytes)).readText('a.xml');

function buildCompoundFile(streamName) {
  const bytes = Buffer.alloc(1024);
  bytes.write('d0cf11e0a1b11ae1', 'hex');
  bytes.write(streamName, 640, 'utf16le');
  bytes[640 + 64] = (streamName.length + 1) * 2;
  return bytes;
}

test.each([
  ['is encrypted with a password', buildCompoundFile('EncryptedPackage')],
  ['is encrypted with a password', buildZip(parts, { 'a.xml': { flags: 1 } })],
  ['is encrypted with DRM', buildCompoundFile('DRMEncryptedDataSpace')],
  [
    'is a legacy Word file (.doc); save it as .docx',
    Buffer.concat([buildCompoundFile('WordDocument'), buildZip(parts)]),
  ],
  ['is a legacy PowerPoint file (.ppt)', buildCompoundFile('PowerPoint Document')],
  ['is a legacy Excel file (.xls)', buildCompoundFile('Workbook')],
  ['is a legacy RTF file', Buffer.from('{\\rtf1 pear}')],
  ['is truncated', buildZip(parts).subarray(0, -30)],
  ['is empty', Buffer.alloc(0)],
  ['cannot be unpacked', buildZip(parts, { 'a.xml': { checksum: 1 } })],
  ['is over 256 MiB unpacked', buildZip(parts, { 'a.xml': { size: 2 ** 28 + 1 } })],
])('a file that %s is rejected', async (reason, bytes) => {
  await expect(readPart(bytes)).rejects.toThrow(reason);
});

test('the size limit counts unpacked bytes, whatever the headers declare', async () => {
  const bytes = buildZip(parts, { 'a.xml': { size: 1 } });
  await expect(readPart(bytes, 1000)).rejects.toMatchObject({ problem: { code: 'TOO_LARGE' } });
  const archive = await openArchive(bytes, 1500);
  expect(archive.readText('A.XML')).toBe(parts['a.xml']);
  expect(() => archive.readText('a.xml')).toThrow('unpacked');
});

test('a corrupted archive gives the original text or a named cause', async () => {
  const original = buildZip(parts);
  const editArbitrary = fc.tuple(fc.nat(original.length - 1), fc.nat(255));
  const property = fc.asyncProperty(fc.array(editArbitrary, { maxLength: 3 }), async (edits) => {
    const bytes = Buffer.from(original);
    for (const [offset, value] of edits) bytes[offset] = value;
    const result = await readPart(bytes).catch((error) => error);
    if (!(result instanceof ExtractionError)) expect(result).toBe(parts['a.xml']);
  });
  await fc.assert(property, seeded(500));
});

test('declared entities are not expanded', () => {
  const source = '<!DOCTYPE a [<!ENTITY b "pear"><!ENTITY c SYSTEM "c.txt">]><a>&b;&c;&amp;&#233;<![CDATA[<]]></a>';
  expect(getText(parseXml(source))).toBe('&b;&c;&é<');
});

test('incomplete or deeply nested XML is rejected', () => {
  expect(() => parseXml('<a><b>pear</b>')).toThrow('incomplete');
  expect(() => parseXml('<a>'.repeat(300))).toThrow('nested over 256');
});
