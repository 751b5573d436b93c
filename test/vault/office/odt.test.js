import { expect, test } from 'vitest';
import { extractPages } from '../../../lib/vault/media/extractors/odt.ts';
import { buildOdtParts, extractParts } from '../../support/text-documents.js';

const buildParagraph = (content) => `<text:p>${content}</text:p>`;
const buildItem = (text, nestedList = '') => `<text:list-item>${buildParagraph(text)}${nestedList}</text:list-item>`;
const buildCell = (text, attributes = '') =>
  `<table:table-cell ${attributes}>${buildParagraph(text)}</table:table-cell>`;

async function readOdt(body, options, extraParts) {
  const [page] = await extractParts(extractPages, { ...buildOdtParts(body, options), ...extraParts });
  return page.text;
}

test('headings get their outline numbers, and styles their roles', async () => {
  const styles = `<text:outline-style><text:outline-level-style text:level="1" style:num-format="1"/>
    <text:outline-level-style text:level="2" style:num-format="1" text:display-levels="2"/></text:outline-style>
    <style:style style:family="paragraph" style:name="Preformatted_20_Text"/>
    <style:style style:family="paragraph" style:name="P1" style:parent-style-name="Preformatted_20_Text"/>`;
  const body = `<text:h text:outline-level="1">Soil</text:h><text:h text:outline-level="2">Clay</text:h>
    <text:p text:style-name="P1">if a:</text:p><text:p text:style-name="P1"><text:s text:c="2"/>b</text:p>`;
  expect(await readOdt(body, { styles })).toBe('# 1 Soil\n\n## 1.1 Clay\n\n```\nif a:\n  b\n```');
});

test('list numbers nest, continue and restart', async () => {
  const styles = `<text:list-style style:name="L">
    <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
    <text:list-level-style-number text:level="2" style:num-format="i" style:num-suffix=")"/></text:list-style>`;
  const buildList = (items, attributes = '') => `<text:list text:style-name="L" ${attributes}>${items}</text:list>`;
  const body = [
    buildList(buildItem('Dig', `<text:list>${buildItem('deep')}</text:list>`), 'xml:id="first"'),
    buildList(
      `<text:list-item><text:list>${buildItem('wide')}</text:list></text:list-item>`,
      'text:continue-numbering="true"',
    ),
    buildParagraph('Rest'),
    buildList(buildItem('Other')),
    buildList(buildItem('Plant'), 'text:continue-list="first"'),
  ];
  expect(await readOdt(body.join(''), { styles })).toBe(
    '1. Dig\n   - i) deep\n   - ii) wide\n\nRest\n\n1. Other\n2. Plant',
  );
});

test('merged and repeated cells keep their columns', async () => {
  const body = `<table:table><table:table-header-rows><table:table-row>
    ${buildCell('Tree', 'table:number-columns-spanned="2"')}<table:covered-table-cell/>${buildCell('Age')}
    </table:table-row></table:table-header-rows>
    <table:table-row>${buildCell('Pear')}${buildCell('4', 'table:number-columns-repeated="2"')}</table:table-row></table:table>`;
  expect(await readOdt(body)).toBe('| Tree |  | Age |\n| --- | --- | --- |\n| Pear | 4 | 4 |');
  await expect(readOdt(body.replace('repeated="2"', 'repeated="999999999"'))).rejects.toMatchObject({
    problem: { code: 'TOO_LARGE' },
  });
});

test('notes, text boxes, links and equations are read, and deleted text is not', async () => {
  const body = `<text:tracked-changes><text:deletion>${buildParagraph('Old')}</text:deletion></text:tracked-changes>
    <text:p><text:a xlink:href="https://example.org/">Wires</text:a><text:note><text:note-citation>1</text:note-citation>
    <text:note-body>${buildParagraph('Steel')}</text:note-body></text:note><office:annotation><dc:creator>Ann</dc:creator>
    ${buildParagraph('Why?')}</office:annotation><draw:frame><draw:text-box>${buildParagraph('Tip')}</draw:text-box></draw:frame>
    <draw:frame><draw:object xlink:href="./Object 1"/></draw:frame></text:p>`;
  const masterPage = `<style:footer>${buildParagraph('Draft')}</style:footer>`;
  const formula = '<math xmlns="http://www.w3.org/1998/Math/MathML"><msup><mi>x</mi><mn>2</mn></msup></math>';
  expect(await readOdt(body, { masterPage }, { 'Object 1/content.xml': formula })).toBe(
    '[Wires](https://example.org/)[^1][^comment-1] `x^2`\n\nTip\n\nPage footer: Draft\n\n[^1]: Steel\n\n[^comment-1]: Ann: Why?',
  );
});

test('an encrypted file is rejected', async () => {
  const manifest = '<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>';
  await expect(readOdt('', { manifest })).rejects.toThrow('is encrypted with a password');
});
