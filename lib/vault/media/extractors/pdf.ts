// Extracts the text, annotations and form values of a PDF.
import { ExtractionError, type ExtractedPage, type Extractor } from '../extractor.ts';
import type { Box } from '../page-box.ts';
import { INFERRED_SPACE, buildPageText, type Markup } from '../page-text.ts';
import { hasOnlyXfaFields, readFormFields } from '../pdf-form.ts';
import {
  SUBTYPE,
  api,
  getAnnotationBox,
  getBoundingBox,
  getHeap,
  listIndexes,
  mapAnnotations,
  outputPointer,
  readString,
  withDocument,
  withPage,
  type PdfDocument,
} from '../pdfium-api.ts';

/** From PDFium's headers. */
const OBJECT_TYPE = { TEXT: 1, IMAGE: 3 };
/** The maximum length of the text that a scanner's stamp, a page number or a fax header adds to a scanned page. */
const MAX_SCAN_OVERLAY_LENGTH = 100;
const QUARTER_TURN = Math.PI / 2;

const sampleIndexes = (count: number): number[] =>
  listIndexes(count).filter((index) => index % Math.ceil(count / 100) === 0);

function readMarkup(annotation: number, angle: number): Markup[] {
  const subtype = api.FPDFAnnot_GetSubtype(annotation);
  if ([SUBTYPE.LINK, SUBTYPE.POPUP, SUBTYPE.WIDGET].includes(subtype)) return [];
  let comment = readString((...buffer) => api.FPDFAnnot_GetStringValue(annotation, 'Contents', ...buffer));
  if (subtype === SUBTYPE.STRIKEOUT) comment = `[struck out] ${comment}`.trim();
  const box = getAnnotationBox(annotation, angle);
  const boxes = listIndexes(api.FPDFAnnot_CountAttachmentPoints(annotation)).map((quad) => {
    api.FPDFAnnot_GetAttachmentPoints(annotation, quad, outputPointer);
    return getBoundingBox(4, angle);
  });
  const marksText = subtype >= SUBTYPE.HIGHLIGHT && subtype <= SUBTYPE.STRIKEOUT;
  if (marksText && boxes.length === 0) boxes.push(box);
  return [{ comment, box, boxes }];
}

/** Loads the text of `page`, rotated by the median glyph's `angle`, since PDFium orders lines only in upright text. */
function loadUpright(page: number, objects: number[]): { text: number; angle: number } {
  api.FPDFPage_SetRotation(page, 0);
  const text = api.FPDFText_LoadPage(page);
  const glyphIndexes = sampleIndexes(api.FPDFText_CountChars(text)).filter(
    (index) => !api.FPDFText_IsGenerated(text, index),
  );
  const turns = glyphIndexes.map((index) => Math.round(api.FPDFText_GetCharAngle(text, index) / QUARTER_TURN) % 4);
  const angle = QUARTER_TURN * (turns.sort((first, second) => first - second)[Math.floor(turns.length / 2)] ?? 0);
  if (angle === 0) return { text, angle };
  api.FPDFText_ClosePage(text);
  const cos = Math.round(Math.cos(angle));
  const sin = Math.round(Math.sin(angle));
  for (const object of objects) api.FPDFPageObj_Transform(object, cos, sin, -sin, cos, 0, 0);
  return { text: api.FPDFText_LoadPage(page), angle };
}

/**
 * True if `object` covers over a third of the page. Types from IMAGE on include forms, in which a stamping tool may
 * wrap a scan.
 */
function isLargeImage(page: number, object: number): boolean {
  if (api.FPDFPageObj_GetType(object) < OBJECT_TYPE.IMAGE) return false;
  api.FPDFPageObj_GetBounds(object, outputPointer, outputPointer + 4, outputPointer + 8, outputPointer + 12);
  const { left, top, right, bottom } = getBoundingBox(2, 0);
  return (right - left) * (top - bottom) > (api.FPDF_GetPageWidthF(page) * api.FPDF_GetPageHeightF(page)) / 3;
}

function readPage(form: number, page: number): ExtractedPage {
  const objects = listIndexes(api.FPDFPage_CountObjects(page)).map((index) => api.FPDFPage_GetObject(page, index));
  const { text, angle } = loadUpright(page, objects);
  const letters = listIndexes(api.FPDFText_CountChars(text)).map((index) => {
    const code = api.FPDFText_GetUnicode(text, index);
    if (code === 0x20 && api.FPDFText_IsGenerated(text, index)) return INFERRED_SPACE;
    return code === 2 && api.FPDFText_IsHyphen(text, index) ? '-\n' : String.fromCharCode(Math.min(code, 0xfffd));
  });
  const getGlyphBox = (index: number): Box => {
    api.FPDFText_GetLooseCharBox(text, index, outputPointer);
    const [left = 0, top = 0, right = 0, bottom = 0] = new Float32Array(getHeap(), outputPointer, 4);
    return { left, top, right, bottom };
  };
  const getGlyphOrigin = (index: number): string =>
    api.FPDFText_GetCharOrigin(text, index, outputPointer, outputPointer + 8)
      ? new Float64Array(getHeap(), outputPointer, 2).join()
      : '';
  const markups = mapAnnotations(page, (annotation) => readMarkup(annotation, angle)).flat();
  const fields = readFormFields(form, page, angle);
  const sample = sampleIndexes(letters.length);
  const unmappedRatio = sample.filter((index) => api.FPDFText_HasUnicodeMapError(text, index)).length / sample.length;
  const result = buildPageText(
    { letters, boxAt: getGlyphBox, originAt: getGlyphOrigin },
    unmappedRatio,
    markups,
    fields,
  );
  api.FPDFText_ClosePage(text);
  // Outlined text and handwriting count as a scan.
  const isDrawing = (object: number): boolean => api.FPDFPageObj_GetType(object) > OBJECT_TYPE.TEXT;
  if (!result.text && (markups.length > 0 || objects.some(isDrawing))) result.gap ??= 'scan';
  // Form values do not count, since a scan may have fields over it.
  const textLength = Math.min(result.text.length, letters.length);
  if (textLength <= MAX_SCAN_OVERLAY_LENGTH && objects.some((object) => isLargeImage(page, object)))
    result.gap ??= 'scan';
  return result;
}

/** Returns the label that viewers show for the page, unless it is the page number. */
function readPageLabel({ handle }: PdfDocument, pageIndex: number): string | undefined {
  const label = readString((...buffer) => api.FPDF_GetPageLabel(handle, pageIndex, ...buffer)).replace(
    /[\s\p{Cc}]+/gu,
    ' ',
  );
  return label === '' || label === String(pageIndex + 1) ? undefined : label;
}

export const extractPages: Extractor = (bytes, sink) => {
  const problem = withDocument(bytes, (document): undefined => {
    const { handle, form, pageCount } = document;
    sink.setPageCount(pageCount);
    const documentGap = hasOnlyXfaFields(document) ? 'xfa' : undefined;
    for (let pageIndex = 0; pageIndex < pageCount; pageIndex++) {
      const pageText = withPage(document, pageIndex, (page): ExtractedPage => {
        // In a file that PDFium had to repair, an empty page is assumed to have lost its content.
        const isLost = api.FPDFPage_CountObjects(page) <= 0 && !api.FPDF_DocumentHasValidCrossReferenceTable(handle);
        return page && !isLost ? readPage(form, page) : { text: '', gap: 'damage' };
      });
      sink.addPage({ ...pageText, gap: documentGap ?? pageText.gap, label: readPageLabel(document, pageIndex) });
    }
  });
  if (problem) throw new ExtractionError(problem.code, problem.reason);
};
