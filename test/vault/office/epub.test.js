import { expect, test } from 'vitest';
import { extractPages } from '../../../lib/vault/media/extractors/epub.ts';
import { buildEpubParts, extractParts } from '../../support/text-documents.js';

test.each([
  ['properties="nav"', '<nav epub:type="toc"><ol><li><a href="z%20%C3%A9.xhtml#top">Start</a></li></ol></nav>'],
  [
    'media-type="application/x-dtbncx+xml"',
    '<ncx><navMap><navPoint><navLabel><text>Start</text></navLabel><content src="z%20%C3%A9.xhtml"/></navPoint></navMap></ncx>',
  ],
])('chapters are pages in spine order, titled by the item with %s', async (attributes, contents) => {
  const chapters = { 'z é.xhtml': '<p>One</p>', 'b.xhtml': '<h2>Two</h2>', 'a.xhtml': '' };
  const parts = { ...buildEpubParts(chapters, `<item id="toc" href="toc" ${attributes}/>`), 'OPS/toc': contents };
  delete parts['OPS/a.xhtml'];
  expect(await extractParts(extractPages, parts)).toEqual([
    { text: 'One', label: 'Start' },
    { text: '## Two', label: 'Two' },
    { text: '[This chapter is missing from the file.]' },
  ]);
});

test.each([
  ['<ol start="3"><li>a<ul><li>b</li></ul></li><li value="9"><p>c</p><p>d</p></li></ol>', '3. a\n   - b\n9. c\n\n   d'],
  [
    '<table><caption>Beds</caption><tr><td rowspan="2">a</td><td colspan="2">b</td></tr><tr><td>c</td><td>d<br/>e</td></tr></table>',
    'Beds\n\n| a | b |  |\n| --- | --- | --- |\n|  | c | d<br>e |',
  ],
  ['<blockquote><p>a</p><p>b</p></blockquote><pre>x\n  *y*</pre>', '> a\n>\n> b\n\n```\nx\n  *y*\n```'],
  [
    '<p>caf&eacute;\n <a href="b.xhtml">in</a> <a href="https://example.org/">o<i>ut</i></a></p>',
    'café in [out](https://example.org/)',
  ],
  ['<p>pleach<span epub:type="pagebreak">12</span>i&shy;ng <ruby>梨<rt>なし</rt></ruby></p>', 'pleaching 梨'],
  ['<math><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow></mfrac></math>', '`1/(a+b)`'],
])('a chapter with %s', async (body, expected) => {
  expect(await extractParts(extractPages, buildEpubParts({ 'a.xhtml': body }))).toEqual([{ text: expected }]);
});

test('a note has one label through the book', async () => {
  const pages = await extractParts(
    extractPages,
    buildEpubParts({
      'a.xhtml': '<p>Pear<a epub:type="noteref" href="#n">1</a></p><aside id="n" hidden="">Ripe</aside>',
      'b.xhtml': '<p>Plum<a role="doc-noteref" href="c.xhtml#n">[1]</a></p>',
      'c.xhtml': '<ol><li id="n">Sour <a role="doc-backlink" href="b.xhtml">back</a></li></ol>',
    }),
  );
  expect(pages.map(({ text }) => text)).toEqual(['Pear[^1]\n\n[^1]: Ripe', 'Plum[^1-2]', '[^1-2]: Sour']);
});

test('an encrypted chapter is DRM, and an obfuscated font is not', async () => {
  const extractWithEncrypted = (partName) =>
    extractParts(extractPages, {
      ...buildEpubParts({ 'a.xhtml': 'Pear' }),
      'META-INF/encryption.xml': `<encryption><CipherReference xmlns="http://www.w3.org/2001/04/xmlenc#" URI="${partName}"/></encryption>`,
    });
  expect(await extractWithEncrypted('OPS/font.otf')).toEqual([{ text: 'Pear' }]);
  await expect(extractWithEncrypted('OPS/a.xhtml')).rejects.toThrow('DRM');
});
