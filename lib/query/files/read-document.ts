// Builds the result for a read of a document's pages.
import { createInvalidArgumentError, quote, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import { MAX_RESULT_BYTES, measureJsonBytes } from '../../core/result-size.ts';
import {
  getBlankPageWarnings,
  getExtractionWarnings,
  isInRange,
  type Annotation,
  type DocumentText,
  type PageRange,
} from '../../formats/document-text.ts';
import { getDocumentType, isPdf } from '../../formats/document-types.ts';
import { resolveLineHyphens } from '../../formats/pdf-text.ts';
import { TextFile } from '../../formats/text-file.ts';
import { truncateToBudget, omitIfEmpty } from '../../view/pagination.ts';
import { readText, type ReadResult, type ReadWindow } from '../read.ts';

interface DocumentSummary {
  path: VaultPath;
  pages?: number;
  page?: number;
  label?: string;
  annotations?: Annotation[];
  warnings?: string[];
}

/** Without `content`, the caller returns `page` as an image. */
export type DocumentResult = DocumentSummary & (ReadResult | { content?: undefined });

interface PageArguments {
  page?: number;
  last_page?: number;
}

/** Returns the pages that `request` and a link's `subpath`, such as `page=3&selection=…`, select. */
export function resolvePageRange({ page, last_page: lastPage }: PageArguments, subpath: string = ''): PageRange {
  const digits = /(?:^|[&#])page=(\d+)/.exec(subpath)?.[1];
  const linkedPage = digits === undefined ? undefined : Math.max(Number(digits), 1);
  if (page !== undefined && linkedPage !== undefined && page !== linkedPage)
    throw createInvalidArgumentError(`path names page ${linkedPage}, but page is ${page}. Pass only one.`);
  const first = page ?? linkedPage;
  if (lastPage !== undefined && lastPage < (first ?? 1))
    throw createInvalidArgumentError(`last_page is ${lastPage}, which is before page ${first}. Raise or omit it.`);
  return { first: first ?? 1, last: lastPage ?? first ?? Infinity };
}

function buildSummary(path: VaultPath, document: DocumentText, range: PageRange, reasons: string[]): DocumentSummary {
  const allAnnotations = document.annotations
    .filter(({ page }) => isInRange(page, range))
    .map((annotation) => ({ ...annotation, text: annotation.text && resolveLineHyphens(annotation.text) }));
  const { annotations } = truncateToBudget({ annotations: allAnnotations }, MAX_RESULT_BYTES / 2);
  const truncationReasons =
    annotations === allAnnotations ? [] : ['has more annotations than fit in one result; read it page by page'];
  const page = range.first === range.last ? range.first : undefined;
  return {
    path,
    pages: document.pageCount,
    page,
    label: document.labels.find((entry) => entry.page === page)?.label,
    annotations: allAnnotations.length > 0 ? annotations : undefined,
    warnings: omitIfEmpty([...reasons, ...truncationReasons].map((reason) => `${quote(path)} ${reason}.`)),
  };
}

/** Returns the text of `range`. In a range of several pages, each that has text follows a marker such as `[Page 2]`. */
function joinPages(path: VaultPath, { pages, labels }: DocumentText, { first, last }: PageRange): string {
  const pageName = getDocumentType(path)?.pageName;
  const texts = pages.slice(first - 1, last).map((text) => (isPdf(path) ? resolveLineHyphens(text) : text));
  if (pageName === undefined || first === last) return texts.join('\n');
  const labelSuffixes = new Map(labels.map(({ page, label }) => [page, `: ${label}`]));
  const formatMarker = (page: number): string => `[${pageName} ${page}${labelSuffixes.get(page) ?? ''}]`;
  return texts.flatMap((text, index) => (text === '' ? [] : `${formatMarker(first + index)}\n${text}\n`)).join('\n');
}

export function readDocument(
  path: VaultPath,
  document: DocumentText,
  range: PageRange,
  request: ReadWindow & { image?: boolean },
  budget: number = MAX_RESULT_BYTES,
): DocumentResult {
  const { pageCount, pages, gaps, problem } = document;
  const isCountKnown = problem === undefined || pageCount > pages.length;
  if (range.first > Math.max(pageCount, 1) && isCountKnown)
    throw createInvalidArgumentError(`${quote(path)} has no page ${range.first}. Pass a page from 1 to ${pageCount}.`);
  const buildImageSummary = (page: number, reasons: string[]): DocumentSummary =>
    buildSummary(path, document, { first: page, last: page }, reasons);
  if (request.image && pageCount > 0) return buildImageSummary(range.first, []);

  const source = joinPages(path, document, range);
  const reasons = [
    ...getExtractionWarnings(document, range),
    ...(isPdf(path) ? getBlankPageWarnings(document, range) : []),
  ];
  if (source === '') {
    const scan = isPdf(path) ? gaps.find(({ gap, page }) => gap === 'scan' && isInRange(page, range)) : undefined;
    if (scan)
      return buildImageSummary(scan.page, [
        `has no text on page ${scan.page}, which is a scan, so its image is returned`,
      ]);
    if (reasons.length > 0) {
      const code = problem && range.last > pages.length ? problem.code : 'INVALID_ARGUMENT';
      throw new VaultError(code, reasons.map((reason) => `${quote(path)} ${reason}.`).join(' '));
    }
    reasons.push(`has no text${range.last === Infinity ? '' : ' there'}; images in it are not read`);
  }
  // Annotations are returned only with the first window of the text.
  const isFirstWindow = !request.offset && !request.column;
  const fields = buildSummary(path, isFirstWindow ? document : { ...document, annotations: [] }, range, reasons);
  const file = new TextFile(path, { source, encoding: 'utf-8' });
  return { ...readText(file, request, undefined, budget - measureJsonBytes(fields)), ...fields };
}
