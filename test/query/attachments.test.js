import { expect, test } from 'vitest';
import { PAGES, buildPdf } from '../support/pdf.js';
import { makeVault } from '../support/vault.js';
import { slowTest } from '../support/size.js';

test('reads a PDF in full, by page and by line range', async () => {
  const vault = makeVault({
    'Papers/Lease.PDF': buildPdf(['The parties agree.', '', 'The de-\nposit is\n900 euros.']),
  });
  const readAttachment = (input) => vault.call('read_attachment', { path: 'Lease.PDF', ...input });
  const fullResult = await readAttachment();
  expect(fullResult).toMatchObject({
    path: 'Papers/Lease.PDF',
    pages: 3,
    content: '[Page 1]\nThe parties agree.\n\n[Page 3]\nThe deposit\nis\n900 euros.\n',
    truncated: false,
  });
  expect(fullResult.warnings).toEqual(['"Papers/Lease.PDF" is blank or damaged on page 2.']);
  expect(await readAttachment({ page: 1 })).toMatchObject({ pages: 3, page: 1, content: 'The parties agree.' });
  expect(await readAttachment({ page: 3, offset: 1, limit: 1 })).toMatchObject({ content: 'is\n', nextOffset: 2 });
  await expect(readAttachment({ page: 2 })).rejects.toThrow('has no text on page 2, which is blank');
  await expect(readAttachment({ page: 4 })).rejects.toThrow('has no page 4. Pass a page from 1 to 3');
});

slowTest('paginates a long PDF within the response limit without losing text', async () => {
  const pages = Array.from({ length: 30 }, (_, page) => `line of "page" ${page} and some more words\n`.repeat(50));
  const vault = makeVault({ 'Long.pdf': buildPdf(pages) });
  const first = await vault.call('read_attachment', { path: 'Long.pdf' });
  const second = await vault.call('read_attachment', { path: 'Long.pdf', offset: first.nextOffset });
  expect(JSON.stringify(first).length).toBeLessThanOrEqual(40_000);
  expect((first.content + second.content).match(/line of/g)).toHaveLength(1500);
});

test('extracts text in a Japanese font that is not embedded', async () => {
  const vault = makeVault({ 'Tea.pdf': buildPdf([PAGES.japanese('緑茶の入れ方')]) });
  expect((await vault.call('read_attachment', { path: 'Tea.pdf', page: 1 })).content).toBe('緑茶の入れ方');
});

test('rejects a PDF without text and names the cause', async () => {
  const cases = {
    'Blank.pdf': [buildPdf(['', ' ']), /no text: its pages are blank/],
    'Locked.pdf': [buildPdf(['secret'], { password: true }), /NOT_ALLOWED.*needs a password/],
    'Torn.pdf': ['%PDF-1.4\n1 0', /is damaged/],
    'Empty.pdf': ['', /is damaged, or is not a PDF/],
    'Page.pdf': ['<html>Not found</html>', /is damaged, or is not a PDF/],
    'Stream.pdf': [buildPdf([PAGES.damaged]), /blank or damaged/],
    'Shapes.pdf': [buildPdf([PAGES.shapesOnly]), /uses a font/],
  };
  const vault = makeVault(Object.fromEntries(Object.entries(cases).map(([path, [bytes]]) => [path, bytes])));
  for (const [path, [, message]] of Object.entries(cases))
    expect.soft(await vault.error('read_attachment', { path })).toMatch(message);
});

test('warns about a corrupt page stream in a full read, but not in a search', async () => {
  const vault = makeVault({ 'A.pdf': buildPdf(['oak', PAGES.damaged, 'elm']) });
  const readAttachment = (input) => vault.call('read_attachment', { path: 'A.pdf', ...input });
  expect((await readAttachment()).warnings).toEqual([expect.stringContaining('blank or damaged on page 2')]);
  expect((await readAttachment({ page: 1 })).warnings).toBeUndefined();
  expect((await vault.call('search', { query: 'oak', scope: 'files' })).warnings).toBeUndefined();
});

test('reports a stamped scan as a scan, but not a page with a logo or OCR text', async () => {
  const buildOverlayPage = (imageStream, text) => ({
    stream: `q ${imageStream} Q ${PAGES.typeset(`(${text}) Tj`).stream}`,
  });
  const pages = [
    buildOverlayPage(PAGES.scan.stream, 'Scanned with an app'),
    buildOverlayPage('60 0 0 70 0 0 cm /Picture Do', 'Title'),
    buildOverlayPage(PAGES.scan.stream, 'word '.repeat(25)),
  ];
  expect(await makeVault({ 'A.pdf': buildPdf(pages) }).call('read_attachment', { path: 'A.pdf' })).toMatchObject({
    content: expect.stringContaining('Scanned with an app'),
    warnings: [expect.stringMatching(/on page 1 is a scan.*image: true/)],
  });
});

test('warns about each PDF page without extractable text', async () => {
  const validPdf = buildPdf(['Cover', PAGES.scan, 'Lost', PAGES.scan, PAGES.unknownFont]).toString('latin1');
  const corruptPdf = Buffer.from(validPdf.replace(/11 0 obj[^]*?endobj/, ''), 'latin1');
  const vault = makeVault({ 'Mixed.pdf': corruptPdf, 'A.txt': 'a' });
  expect((await vault.call('read_attachment', { path: 'Mixed.pdf' })).warnings).toEqual([
    expect.stringContaining('on pages 2, 4 is a scan'),
    expect.stringContaining('on page 5 uses a font'),
    expect.stringContaining('on page 3 is damaged'),
  ]);
  expect((await vault.call('read_attachment', { path: 'Mixed.pdf', page: 1 })).warnings).toBeUndefined();
  expect(await vault.error('read_attachment', { path: 'Mixed.pdf', page: 3 })).toMatch(/on page 3 is damaged/);
  expect(await vault.error('read_attachment', { path: 'A.txt', page: 2 })).toMatch(/has no pages/);
});
