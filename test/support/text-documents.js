// Builds Word, OpenDocument and EPUB files from fragments of their XML.
import { buildZip } from './zip.js';

const RELATIONSHIP_URI = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const WORD_NAMESPACES = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
  xmlns:r="${RELATIONSHIP_URI}" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"
  xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"
  xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"
  xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"`;
const ODF_NAMESPACES = ['office', 'text', 'table', 'style', 'manifest']
  .map((prefix) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${prefix}:1.0"`)
  .join(' ')
  .concat(' xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"')
  .concat(' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"');

function buildRelationship(type, target, attributes = '') {
  return `<Relationship Id="${type}" Type="${RELATIONSHIP_URI}/${type}" Target="${target}" ${attributes}/>`;
}

function buildRelationships(content) {
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${content}</Relationships>`;
}

/** `relatedParts` maps a relationship type, which is also its id, to the part's content. The id `hyperlink` is a URL. */
export function buildDocxParts(body, relatedParts = {}) {
  const parts = {
    '_rels/.rels': buildRelationships(buildRelationship('officeDocument', 'word/document.xml')),
    'word/document.xml': `<w:document ${WORD_NAMESPACES}><w:body>${body}</w:body></w:document>`,
  };
  let relationships = buildRelationship('hyperlink', 'https://example.org/pear', 'TargetMode="External"');
  for (const [type, content] of Object.entries(relatedParts)) {
    parts[`word/${type}.xml`] = `<w:${type} ${WORD_NAMESPACES}>${content}</w:${type}>`;
    relationships += buildRelationship(type, `${type}.xml`);
  }
  return { ...parts, 'word/_rels/document.xml.rels': buildRelationships(relationships) };
}

export function buildOdtParts(body, { styles = '', masterPage = '', manifest = '' } = {}) {
  return {
    'META-INF/manifest.xml': `<manifest:manifest ${ODF_NAMESPACES}>${manifest}</manifest:manifest>`,
    'content.xml': `<office:document-content ${ODF_NAMESPACES}><office:body><office:text>${body}</office:text></office:body></office:document-content>`,
    'styles.xml': `<office:document-styles ${ODF_NAMESPACES}><office:styles>${styles}</office:styles>
      <office:master-styles><style:master-page>${masterPage}</style:master-page></office:master-styles></office:document-styles>`,
  };
}

/** `chapters` maps a file name to its body, in spine order. The manifest and the archive have the reverse order. */
export function buildEpubParts(chapters, extraItems = '') {
  const names = Object.keys(chapters);
  const items = names.map(
    (name) => `<item id="${name}" href="${encodeURIComponent(name)}" media-type="application/xhtml+xml"/>`,
  );
  const spine = names.map((name) => `<itemref idref="${name}"/>`).join('');
  const parts = {
    'META-INF/container.xml': `<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
      <rootfile full-path="book.pdf" media-type="application/pdf"/>
      <rootfile full-path="OPS/book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>`,
    'OPS/book.opf': `<package xmlns="http://www.idpf.org/2007/opf">
      <manifest>${items.toReversed().join('')}${extraItems}</manifest><spine>${spine}</spine></package>`,
  };
  for (const name of names.toReversed())
    parts[`OPS/${name}`] = `<html><head><title/><script src="a.js"/></head><body>${chapters[name]}</body></html>`;
  return parts;
}

/** Returns the pages that `extractPages` finds in an archive of `parts`. */
export async function extractParts(extractPages, parts) {
  const pages = [];
  await extractPages(buildZip(parts), { setPageCount() {}, addPage: (page) => pages.push(page) });
  return pages;
}
