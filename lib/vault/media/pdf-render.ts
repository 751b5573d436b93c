// Renders a PDF page, with its annotations and form fields.
import type { ReadError } from '../../core/errors.ts';
import { MAX_OUTPUT_SIDE_PIXELS } from './limits.ts';
import { encodePixels } from './magick.ts';
import type { EncodedImage, MediaJob } from './messages.ts';
import { withWidgets } from './pdf-form.ts';
import { CORRUPT_PDF_PROBLEM, api, getHeap, withDocument, withPage } from './pdfium-api.ts';
import { computeTileLayout, getTileRegion, scaleSize, type TileLayout } from './tiles.ts';

/** From PDFium's headers. */
const RENDER_FLAG = { ANNOT: 1, REVERSE_BYTE_ORDER: 16 };
/** The resolution of a tile, which is about that of a Letter page in one output image. */
const TILE_PIXELS_PER_POINT = 2;

/** A page that needs no tiles is scaled up or down to the maximum output size. */
function computePageLayout(page: number): TileLayout {
  const size = { width: api.FPDF_GetPageWidthF(page), height: api.FPDF_GetPageHeightF(page) };
  const layout = computeTileLayout(scaleSize(size, TILE_PIXELS_PER_POINT));
  if (layout.tileCount > 1) return layout;
  return { scaledSize: scaleSize(size, MAX_OUTPUT_SIDE_PIXELS / Math.max(size.width, size.height)), tileCount: 1 };
}

function renderTile(form: number, page: number, tileIndex: number): EncodedImage | ReadError {
  const layout = computePageLayout(page);
  const { scaledSize, tileCount } = layout;
  if (tileIndex >= tileCount)
    return { code: 'INVALID_ARGUMENT', reason: `has no tile at offset ${tileIndex}; the last is ${tileCount - 1}` };
  const { x, y, width, height } = getTileRegion(layout, tileIndex);
  const bitmap = api.FPDFBitmap_Create(width, height, 1);
  const flags = RENDER_FLAG.ANNOT | RENDER_FLAG.REVERSE_BYTE_ORDER;
  const renderArguments = [bitmap, page, -x, -y, scaledSize.width, scaledSize.height, 0, flags] as const;
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xffffffff);
  api.FPDF_RenderPageBitmap(...renderArguments);
  withWidgets(form, page, () => api.FPDF_FFLDraw(form, ...renderArguments));
  const rgba = new Uint8Array(getHeap(), api.FPDFBitmap_GetBuffer(bitmap), width * height * 4);
  const image = encodePixels(rgba, { width, height });
  api.FPDFBitmap_Destroy(bitmap);
  return { ...image, tileCount: tileCount > 1 ? tileCount : undefined };
}

export function renderPage({ bytes, page: pageNumber, tileIndex = 0 }: MediaJob): EncodedImage | ReadError {
  return withDocument(bytes, (document) =>
    withPage(document, pageNumber - 1, (page) =>
      page ? renderTile(document.form, page, tileIndex) : CORRUPT_PDF_PROBLEM,
    ),
  );
}
