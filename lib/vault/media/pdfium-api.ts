// Loads PDFium's C API and opens documents. Handles and pointers are numbers, and 0 means failure.
import fs from 'node:fs';
import { init } from '@embedpdf/pdfium';
import type { Box } from './page-box.ts';

type LoadProblem = { code: 'INVALID_ARGUMENT' | 'NOT_ALLOWED'; reason: string };
/** `form` is the handle of the document's form-fill environment. */
export type PdfDocument = { handle: number; form: number; pageCount: number };

/** From PDFium's headers. */
export const SUBTYPE = { LINK: 2, HIGHLIGHT: 9, STRIKEOUT: 12, POPUP: 16, WIDGET: 20 };
export const FORM_TYPE = { XFA_FULL: 2, XFA_FOREGROUND: 3 };
const LOAD_ERROR = { PASSWORD: 4, SECURITY: 5 };

export const CORRUPT_PDF_PROBLEM: LoadProblem = {
  code: 'INVALID_ARGUMENT',
  reason: 'is damaged, or is not a PDF; get another copy',
};
const PROBLEMS_BY_LOAD_ERROR: Record<number, LoadProblem> = {
  [LOAD_ERROR.PASSWORD]: { code: 'NOT_ALLOWED', reason: 'needs a password; save a copy without one' },
  [LOAD_ERROR.SECURITY]: {
    code: 'NOT_ALLOWED',
    reason: 'is encrypted with a certificate or DRM; save an unencrypted copy from a program that can open it',
  },
};
const DYNAMIC_XFA_PROBLEM: LoadProblem = {
  code: 'INVALID_ARGUMENT',
  reason: 'is a dynamic XFA form, whose pages are only placeholders; open it in Adobe Acrobat and print it to a PDF',
};

export const api = await init({
  wasmBinary: fs.readFileSync(new URL(import.meta.resolve('@embedpdf/pdfium/pdfium.wasm'))),
});
api.PDFiumExt_Init();
const { malloc, free } = api.pdfium.wasmExports;
/** A buffer for the output parameters of PDFium calls. */
export const outputPointer = malloc(32);
/** Views must not be cached, since growing the memory detaches them. */
export const getHeap = (): ArrayBuffer => (api.pdfium as unknown as { HEAPU8: Uint8Array<ArrayBuffer> }).HEAPU8.buffer;
export const listIndexes = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** Calls `getString`, a PDFium function that writes UTF-16 to a buffer and returns the size that it needs. */
export function readString(getString: (pointer: number, byteCount: number) => number): string {
  const byteCount = getString(0, 0);
  const pointer = malloc(byteCount);
  getString(pointer, byteCount);
  const text = Buffer.from(getHeap(), pointer, byteCount).toString('utf16le').slice(0, -1);
  free(pointer);
  return text.replace(/\r\n?/g, '\n').trim();
}

/** Returns the bounding box of the points at `outputPointer`, after rotating them by `angle`. */
export function getBoundingBox(pointCount: number, angle: number): Box {
  const points = listIndexes(pointCount).map(
    (pointIndex) => new Float32Array(getHeap(), outputPointer + 8 * pointIndex, 2),
  );
  const xs = points.map(([x = 0, y = 0]) => x * Math.cos(angle) - y * Math.sin(angle));
  const ys = points.map(([x = 0, y = 0]) => x * Math.sin(angle) + y * Math.cos(angle));
  return { left: Math.min(...xs), right: Math.max(...xs), bottom: Math.min(...ys), top: Math.max(...ys) };
}

export function getAnnotationBox(annotation: number, angle: number): Box {
  api.FPDFAnnot_GetRect(annotation, outputPointer);
  return getBoundingBox(2, angle);
}

/** Calls `transform` with each annotation of `page`. The handle is valid only during the call. */
export function mapAnnotations<Result>(page: number, transform: (annotation: number) => Result): Result[] {
  return listIndexes(api.FPDFPage_GetAnnotCount(page)).map((index) => {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    const result = transform(annotation);
    api.FPDFPage_CloseAnnot(annotation);
    return result;
  });
}

/** Calls `use` with the page's handle, which is 0 if the page cannot be loaded. */
export function withPage<Result>(document: PdfDocument, pageIndex: number, use: (page: number) => Result): Result {
  const page = api.FPDF_LoadPage(document.handle, pageIndex);
  const result = use(page);
  api.FPDF_ClosePage(page);
  return result;
}

function withForm<Result>(handle: number, use: (document: PdfDocument) => Result): Result | LoadProblem {
  const pageCount = api.FPDF_GetPageCount(handle);
  if (api.FPDF_GetFormType(handle) === FORM_TYPE.XFA_FULL) return DYNAMIC_XFA_PROBLEM;
  if (pageCount <= 0) return CORRUPT_PDF_PROBLEM;
  const formInfo = api.PDFiumExt_OpenFormFillInfo();
  const form = api.PDFiumExt_InitFormFillEnvironment(handle, formInfo);
  const result = use({ handle, form, pageCount });
  api.PDFiumExt_ExitFormFillEnvironment(form);
  api.PDFiumExt_CloseFormFillInfo(formInfo);
  return result;
}

export function withDocument<Result>(bytes: Uint8Array, use: (document: PdfDocument) => Result): Result | LoadProblem {
  const dataPointer = malloc(bytes.length);
  new Uint8Array(getHeap()).set(bytes, dataPointer);
  const handle = api.FPDF_LoadMemDocument(dataPointer, bytes.length, '');
  const result = handle
    ? withForm(handle, use)
    : (PROBLEMS_BY_LOAD_ERROR[api.FPDF_GetLastError()] ?? CORRUPT_PDF_PROBLEM);
  api.FPDF_CloseDocument(handle);
  free(dataPointer);
  return result;
}
