// Extraction of text and annotations from PDF pages, for different glyph layouts.
import { expect, test } from 'vitest';
import { PAGES, buildPdf } from '../support/pdf.js';
import { makeVault } from '../support/vault.js';
import { slowTest } from '../support/size.js';

const buildTypesetPdf = (operators) => buildPdf([PAGES.typeset(operators)]);
const buildMappedPdf = (operators, letters) => buildPdf([PAGES.mapped(operators)], { letters });
const searchFiles = async (vault, query, input) =>
  (await vault.call('search', { query, scope: 'files', ...input })).items;

slowTest('extracted text matches the rendered text', async () => {
  const cases = {
    'an accent before its letter': [buildTypesetPdf('[(Gem) -111 (\\310) 444 (use)] TJ'), 'Gemüse'],
    'an accent on a dotless i': [buildTypesetPdf('[(na) 27 (\\310) 305 (\\365ve)] TJ'), 'naïve'],
    'an accent after its line': [buildTypesetPdf('[(fur) -300 (uns) 2740 (\\310)] TJ'), 'für uns'],
    'an accent by itself': [buildTypesetPdf('(run \\301ls\\301 now) Tj'), 'run `ls` now'],
    'spaced capitals': [buildTypesetPdf('[(S)-300(E)-300(E)-300(D)-800(B)-260(O)-330(X)] TJ'), 'SEED BOX'],
    'single letters among words': [buildTypesetPdf('[(columns)-300(A)-300(B)-300(C)-300(D)] TJ'), 'columns A B C D'],
    'the heads of columns': [buildTypesetPdf('[(A)-3000(B)-3000(C)-3000(D)] TJ'), 'A B C D'],
    radicals: [buildMappedPdf('(ABCD) Tj', Array.from('\u2f24根\u2ec4瓜')), '大根西瓜'],
    'a ligature with its letters': [buildMappedPdf('(ABC) Tj', ['م', 'لا', 'س']), 'سلام'],
    'a ligature with its presentation form': [buildMappedPdf('(ABC) Tj', ['\ufee1', '\ufefc', '\ufeb3']), 'سلام'],
    'a gap after a vowel sign': [buildMappedPdf('[(AB) -300 (CD E)] TJ', Array.from('किताब')), 'किता ब'],
    'soft hyphens': [buildMappedPdf('(ABCDEF) Tj T* (AB) Tj', Array.from('ab\u00adcd\u2010')), 'abcdab'],
  };
  const vault = makeVault(Object.fromEntries(Object.entries(cases).map(([name, [bytes]]) => [`${name}.pdf`, bytes])));
  for (const [name, [, text]] of Object.entries(cases))
    expect.soft((await vault.call('read_attachment', { path: `${name}.pdf`, page: 1 })).content, name).toBe(text);
});

test('a word hyphenated at a line end is found with and without the hyphen', async () => {
  const vault = makeVault({ 'A.pdf': buildPdf(['Plant a frost-\nhardy kale by the Anglo-\nSaxon WATER-\nMELON bed']) });
  expect((await vault.call('read_attachment', { path: 'A.pdf', page: 1 })).content).toBe(
    'Plant a frosthardy\nkale by the Anglo-Saxon\nWATER-MELON\nbed',
  );
  for (const query of ['"a frost-hardy kale"', 'hardy', 'frosthardy', '"anglo-saxon"', '"watermelon bed"'])
    expect.soft(await searchFiles(vault, query), query).toHaveLength(1);
  expect((await searchFiles(vault, 'hardy'))[0].text).toMatch(/^Plant a frost-hardy kale/);
  expect((await searchFiles(vault, 'plant'))[0].text).toBe(
    'Plant a frosthardy kale by the Anglo-Saxon WATER-MELON bed',
  );
});

test('a Chinese or Korean word is found across lines', async () => {
  const lines = '(ABC) Tj T* (DEF) Tj';
  const vault = makeVault({
    'A.pdf': buildMappedPdf(lines, Array.from('今年番茄很好')),
    'B.pdf': buildMappedPdf(lines, Array.from('올해토마토가')),
  });
  for (const mode of ['ranked', 'text']) {
    expect(await searchFiles(vault, '番茄', { mode })).toEqual([{ path: 'A.pdf', page: 1, text: '今年番茄很好' }]);
    expect(await searchFiles(vault, '토마', { mode })).toMatchObject([{ path: 'B.pdf' }]);
  }
});

const withAnnotations = (page, ...annotations) => ({
  ...page,
  entries: `/Annots [${annotations.map((entries) => `<< /Type /Annot /Rect [0 0 9 9] ${entries} >>`).join(' ')}]`,
});
const formatQuadPoints = (left, bottom, right, top) =>
  `${left} ${top} ${right} ${top} ${left} ${bottom} ${right} ${bottom}`;

slowTest('highlights and comments are returned with their page, and comments are searchable', async () => {
  const lines = PAGES.typeset('(Sow in May, in a green-) Tj T* (house. Reap in July.) Tj T* (Then rest.) Tj');
  const highlight = `/Subtype /Highlight /QuadPoints [${formatQuadPoints(74, 716, 200, 730)} ${formatQuadPoints(19, 704, 50, 718)}]`;
  const link = `/Subtype /Link /Contents (a link) /QuadPoints [${formatQuadPoints(0, 0, 600, 790)}]`;
  const vault = makeVault({
    'A.pdf': buildPdf([
      withAnnotations(lines, highlight, link),
      withAnnotations(PAGES.scan, '/Subtype /Text /Contents <feff00c4006800720065000d0021>'),
    ]),
  });
  const readAnnotations = async (input) =>
    (await vault.call('read_attachment', { path: 'A.pdf', ...input })).annotations;
  const expectedAnnotations = [
    { page: 1, text: 'in a greenhouse.' },
    { page: 2, comment: 'Ähre\n!' },
  ];
  expect(await readAnnotations()).toEqual(expectedAnnotations);
  expect(await readAnnotations({ page: 1 })).toEqual([expectedAnnotations[0]]);
  expect(await readAnnotations({ page: 2 })).toEqual([expectedAnnotations[1]]);
  expect(await readAnnotations({ offset: 1 })).toBeUndefined();
  expect(await searchFiles(vault, 'Ähre')).toEqual([{ path: 'A.pdf', page: 2, text: 'Ähre !' }]);
});

test('struck-out text is labelled, and a highlight without QuadPoints uses its Rect', async () => {
  const page = withAnnotations(
    PAGES.typeset('(Sow in May.) Tj T* (Reap in July.) Tj'),
    `/Subtype /StrikeOut /QuadPoints [${formatQuadPoints(19, 718, 200, 730)}]`,
    '/Subtype /Highlight /Rect [19 704 200 718]',
    '/Subtype /Square /Rect [0 0 600 790]',
  );
  expect(
    (await makeVault({ 'A.pdf': buildPdf([page]) }).call('read_attachment', { path: 'A.pdf' })).annotations,
  ).toEqual([
    { page: 1, text: 'Sow in May.', comment: '[struck out]' },
    { page: 1, text: 'Reap in July.' },
  ]);
});

test('extracted text is independent of page rotation and text direction', async () => {
  const lines =
    '[(Gem) -111 (\\310) 444 (use) -300 (im)] TJ 70 0 Td (Beet) Tj -70 -12 Td (Reap in July.) Tj T* (Rest.) Tj';
  const pages = ['1 0 0 1', '0 1 -1 0', '-1 0 0 -1', '0 -1 1 0'].flatMap((matrix) =>
    [0, 90, 180, 270].map((angle) => ({
      ...PAGES.typeset(`${matrix} 300 400 Tm ${lines}`),
      entries: `/Rotate ${angle}`,
    })),
  );
  const vault = makeVault({ 'A.pdf': buildPdf(pages) });
  for (let page = 1; page <= pages.length; page++) {
    const { content } = await vault.call('read_attachment', { path: 'A.pdf', page });
    expect.soft(content, `page ${page}`).toBe('Gemüse im Beet\nReap in July.\nRest.');
  }
});

test('a highlight matches rotated text', async () => {
  const lines = PAGES.typeset('0 1 -1 0 300 400 Tm (Sow in May.) Tj T* (Reap in July.) Tj');
  const vault = makeVault({
    'A.pdf': buildPdf([
      withAnnotations(lines, `/Subtype /Highlight /QuadPoints [${formatQuadPoints(303, 399, 315, 500)}]`),
    ]),
  });
  expect((await vault.call('read_attachment', { path: 'A.pdf' })).annotations).toEqual([
    { page: 1, text: 'Reap in July.' },
  ]);
});

test('excess annotations are truncated with a warning, and the text is complete', async () => {
  const page = withAnnotations(
    PAGES.typeset('(oak) Tj'),
    ...Array(10).fill(`/Subtype /Text /Contents (${'word '.repeat(100)})`),
  );
  const result = await makeVault({ 'A.pdf': buildPdf(Array(10).fill(page)) }).call('read_attachment', {
    path: 'A.pdf',
  });
  expect(JSON.stringify(result).length).toBeLessThanOrEqual(40_000);
  expect(result).toMatchObject({ truncated: false, warnings: [expect.stringContaining('more annotations than fit')] });
  expect(result.annotations.length).toBeGreaterThan(10);
});
