// Builds the smallest documents that the extractors accept, for tests of the code around them.
import { buildZip } from './zip.js';

const RELATIONSHIPS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

function buildRelationships(type, target) {
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Type="${RELATIONSHIPS}/${type}" Target="${target}"/></Relationships>`;
}

export function buildPlainDocx(paragraphs) {
  const body = paragraphs.map((text) => `<p><r><t>${text}</t></r></p>`).join('');
  return buildZip({
    '_rels/.rels': buildRelationships('officeDocument', 'word/document.xml'),
    'word/document.xml': `<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body>${body}</body></document>`,
  });
}

/** Builds a workbook with one sheet, whose only cell holds `text`. */
export function buildPlainXlsx(sheetName, text) {
  const namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  return buildZip({
    '_rels/.rels': buildRelationships('officeDocument', 'xl/workbook.xml'),
    'xl/_rels/workbook.xml.rels': buildRelationships('worksheet', 'sheet.xml'),
    'xl/workbook.xml': `<workbook ${namespace} xmlns:r="${RELATIONSHIPS}"><sheets><sheet name="${sheetName}" sheetId="1" r:id="r1"/></sheets></workbook>`,
    'xl/sheet.xml': `<worksheet ${namespace}><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>${text}</t></is></c></row></sheetData></worksheet>`,
  });
}
