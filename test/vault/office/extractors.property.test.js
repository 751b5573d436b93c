import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractPages as extractDocx } from '../../../lib/vault/media/extractors/docx.ts';
import { extractPages as extractEpub } from '../../../lib/vault/media/extractors/epub.ts';
import { extractPages as extractOdt } from '../../../lib/vault/media/extractors/odt.ts';
import { buildDocxParts, buildEpubParts, buildOdtParts, extractParts } from '../../support/text-documents.js';
import { seeded } from '../../support/property.js';

const ATTRIBUTE_VALUES = ['', '0', '1', '2', '-1', '99', 'x', 'begin', 'end', 'separate', 'true', '__proto__'];

/** Generates XML in which the space-separated `elementNames` and `attributeNames` occur in any combination. */
function buildXmlArbitrary(elementNames, attributeNames) {
  const pickName = (names) => fc.constantFrom(...names.split(/\s+/));
  const attributesArbitrary = fc
    .array(fc.tuple(pickName(attributeNames), fc.constantFrom(...ATTRIBUTE_VALUES)), { maxLength: 2 })
    .map((attributes) => attributes.map(([name, value]) => ` ${name}="${value}"`).join(''));
  const buildNodes = (depth) => {
    if (depth === 0) return fc.constantFrom('', 'pear');
    const element = fc
      .tuple(pickName(elementNames), attributesArbitrary, buildNodes(depth - 1))
      .map(([name, attributes, content]) => `<${name}${attributes}>${String(content)}</${name}>`);
    return fc.array(element, { minLength: 1, maxLength: 2 }).map((elements) => elements.join(''));
  };
  return buildNodes(4);
}

test.each([
  [
    'docx',
    extractDocx,
    (xml) =>
      buildDocxParts(`${xml}<w:p>${xml}<w:r>${xml}</w:r></w:p><w:p><w:r><w:t>last</w:t></w:r></w:p>`, {
        styles: xml,
        numbering: xml,
        footnotes: xml,
      }),
    `w:p w:r w:t w:pPr w:numPr w:numId w:ilvl w:num w:lvl w:abstractNum w:tbl w:tr w:tc w:tcPr w:gridSpan w:fldChar w:sym
     w:footnote w:footnoteReference w:drawing w:txbxContent w:style m:oMath m:f m:nary mc:AlternateContent mc:Choice`,
    'w:val w:id w:numId w:ilvl w:fldCharType w:char Requires',
  ],
  [
    'odt',
    extractOdt,
    (xml) => buildOdtParts(`${xml}<text:p>last</text:p>`, { styles: xml, masterPage: xml }),
    `text:p text:h text:s text:list text:list-item text:list-style text:note text:note-body table:table table:table-row
     table:table-cell draw:frame draw:object draw:text-box office:annotation`,
    'text:c text:outline-level text:start-value text:style-name table:number-columns-repeated text:continue-numbering',
  ],
  [
    'epub',
    extractEpub,
    (xml) => buildEpubParts({ 'a.xhtml': `${xml}<p>last</p>` }),
    'p h1 ol ul li table tr td pre blockquote sup del a img math mfrac mtable',
    'start value type reversed colspan rowspan href alt',
  ],
])(
  'any nesting of %s elements is read to its end',
  async (_, extractPages, buildParts, elementNames, attributeNames) => {
    const property = fc.asyncProperty(buildXmlArbitrary(elementNames, attributeNames), async (xml) => {
      const [page] = await extractParts(extractPages, buildParts(xml));
      expect(page.text).toMatch(/^last$/m);
    });
    await fc.assert(property, seeded(100));
  },
);
