// The extracted text of a document, and warnings about missing text.
import type { ReadError } from '../core/errors.ts';

/** The reason that a page's text is missing or incomplete. A blank page has no gap. */
export type Gap = 'scan' | 'font' | 'xfa' | 'damage';

/** A highlight's `text`, a `comment`, or both. */
export type Annotation = { page: number; text?: string; comment?: string };

export interface DocumentText {
  pageCount: number;
  /** The text of each page, from page 1. There are fewer than `pageCount` if `problem` is set. */
  pages: string[];
  /** The printed page numbers, chapter titles or sheet names. */
  labels: { page: number; label: string }[];
  gaps: { page: number; gap: Gap }[];
  annotations: Annotation[];
  /** The error that ended the extraction early. */
  problem?: ReadError;
}

/** Pages count from 1, and `last` is included. */
export type PageRange = { first: number; last: number };

const ALL_PAGES: PageRange = { first: 1, last: Infinity };
const GAP_REASONS: Record<Gap, string> = {
  scan: 'is a scan or an image, with little or no text; read it with page and image: true',
  font: 'uses a font without a Unicode mapping, so text is missing or garbled; read it with page and image: true',
  xfa: 'is an XFA form, whose fields only Adobe Acrobat shows; print it to a PDF there',
  damage: 'is damaged, so text is missing; get another copy',
};
const MAX_LISTED_PAGE_COUNT = 8;

export function createDocumentText(pages: string[] = [], problem?: ReadError): DocumentText {
  return { pageCount: pages.length, pages, labels: [], gaps: [], annotations: [], problem };
}

export function isInRange(page: number, { first, last }: PageRange): boolean {
  return page >= first && page <= last;
}

function formatPageList(pages: readonly number[]): string {
  const suffix = pages.length > MAX_LISTED_PAGE_COUNT ? ` and ${pages.length - MAX_LISTED_PAGE_COUNT} more` : '';
  return `${pages.length === 1 ? 'page' : 'pages'} ${pages.slice(0, MAX_LISTED_PAGE_COUNT).join(', ')}${suffix}`;
}

/**
 * Returns a warning that lists the blank pages of a PDF in `range`. PDFium does not report content that it cannot
 * decode, so they may be corrupt.
 */
export function getBlankPageWarnings({ pageCount, pages, gaps }: DocumentText, range: PageRange = ALL_PAGES): string[] {
  const gapPages = new Set(gaps.map(({ page }) => page));
  const blankPages = pages
    .flatMap((text, index) => (text === '' ? index + 1 : []))
    .filter((page) => isInRange(page, range) && !gapPages.has(page));
  if (blankPages.length === 0) return [];
  if (range.first === range.last) return [`has no text on page ${range.first}, which is blank or damaged`];
  if (blankPages.length === pageCount) return ['has no text: its pages are blank or damaged'];
  return [`is blank or damaged on ${formatPageList(blankPages)}`];
}

/** Returns warnings about text missing from `range`. Each completes a sentence that starts with the file's name. */
export function getExtractionWarnings(document: DocumentText, range: PageRange = ALL_PAGES): string[] {
  const { pageCount, pages, gaps, problem } = document;
  const reasons = Object.entries(GAP_REASONS).flatMap(([kind, cause]) => {
    const affected = gaps.filter(({ gap, page }) => gap === kind && isInRange(page, range));
    if (affected.length === 0) return [];
    return affected.length === pageCount ? cause : `on ${formatPageList(affected.map(({ page }) => page))} ${cause}`;
  });
  if (problem && range.last > pages.length) {
    // An extractor that does not know the page count in advance reports only the pages that it has read.
    const total = pageCount > pages.length ? ` of ${pageCount}` : '';
    reasons.unshift((pages.length === 0 ? '' : `was read only to page ${pages.length}${total}: it `) + problem.reason);
  }
  return reasons;
}
