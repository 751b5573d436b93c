// Extracts an Excel workbook. A sheet is a page, labelled with its name.
import { quote } from '../../../core/errors.ts';
import type { Extractor } from '../extractor.ts';
import { openArchive } from '../office/archive.ts';
import { createDamagedError } from '../office/file-errors.ts';
import { formatMarkdown } from '../office/markdown.ts';
import { decodeEscapes } from '../office/ooxml-values.ts';
import { readMainPart } from '../office/relationships.ts';
import { readSheet } from '../office/sheets/sheet.ts';
import { readWorkbook } from '../office/sheets/workbook.ts';
import { findChild, getChildren } from '../office/xml.ts';

export const extractPages: Extractor = async (bytes, sink) => {
  const archive = await openArchive(bytes);
  const { root, relationships } = readMainPart(archive, 'x:workbook', 'an Excel workbook');
  const workbook = readWorkbook(archive, root, relationships);
  // A module of Excel 5 macros is listed as a sheet with an empty id, and has no part.
  const sheets = getChildren(findChild(root, 'x:sheets'), 'x:sheet').filter(
    ({ attributes }) => attributes['r:id'] !== '',
  );
  sink.setPageCount(sheets.length);
  for (const { attributes } of sheets) {
    const name = decodeEscapes(attributes.name ?? '');
    const partName = relationships.get(attributes['r:id'] ?? '')?.target;
    if (partName === undefined) throw createDamagedError(`its sheet ${quote(name)} is missing`);
    sink.addPage({
      text: formatMarkdown(readSheet(archive, partName, workbook)),
      label: (attributes.state ?? 'visible') === 'visible' ? name : `${name} (hidden)`,
    });
  }
};
