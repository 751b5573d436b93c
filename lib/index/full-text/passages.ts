// Splits a document into the texts that the file index stores.
import { appendToGroup } from '../../core/collections.ts';
import type { DocumentText } from '../../formats/document-text.ts';
import { getDocumentType, isPdf } from '../../formats/document-types.ts';
import { alignToCodePoint, countLines, normalizeLineEndings } from '../../formats/lines.ts';
import { getPdfSearchText } from '../../formats/pdf-text.ts';

export interface Passage {
  /** Text that is not part of the page follows a form feed. */
  text: string;
  /** Absent for a file without pages. */
  page?: number;
  /** The number of lines of the page that precede `text`. Absent where lines are not those that a read returns. */
  lineOffset?: number;
}

/** Short enough that indexing one does not delay other calls, and that a hit points to the relevant part. */
const MAX_PASSAGE_LENGTH = 8000;
/** A phrase up to this long is found even where it crosses the end of a passage. */
const OVERLAP_LENGTH = 200;

/** Returns the last start of a line, or else of a word, in the quarter of a passage that precedes `offset`. */
function findBoundary(text: string, offset: number): number {
  const windowStart = offset - MAX_PASSAGE_LENGTH / 4;
  const window = text.slice(windowStart, offset);
  const index = ['\n', ' ', ','].map((separator) => window.lastIndexOf(separator)).find((found) => found >= 0);
  return index === undefined ? alignToCodePoint(text, offset) : windowStart + index + 1;
}

function* splitPage(text: string, page: number | undefined): Generator<Passage> {
  let start = 0;
  let lineOffset = 0;
  while (text.length - start > MAX_PASSAGE_LENGTH) {
    const end = findBoundary(text, start + MAX_PASSAGE_LENGTH);
    yield { text: text.slice(start, end), page, lineOffset };
    const nextStart = findBoundary(text, end - OVERLAP_LENGTH);
    lineOffset += countLineBreaks(text.slice(start, nextStart));
    start = nextStart;
  }
  if (text !== '') yield { text: text.slice(start), page, lineOffset };
}

export function countLineBreaks(text: string): number {
  return countLines(`${text}.`) - 1;
}

/** Yields the passages of the `document` at `path`, in order. A page of a PDF is one passage. */
export function* listPassages(path: string, document: DocumentText): Generator<Passage> {
  const hasPages = getDocumentType(path)?.pageName !== undefined;
  const comments = new Map<number, string[]>();
  for (const { page, comment } of document.annotations) if (comment) appendToGroup(comments, page, comment);
  const labels = new Map(document.labels.map(({ page, label }) => [page, label]));
  for (const [index, pageText] of document.pages.entries()) {
    const pageComments = comments.get(index + 1) ?? [];
    const page = hasPages ? index + 1 : undefined;
    if (isPdf(path)) {
      const text = [getPdfSearchText(pageText), ...pageComments].join('\n\f');
      if (text !== '') yield { text, page };
    } else {
      const extraTexts = [labels.get(index + 1) ?? [], pageComments].flat();
      yield* splitPage(normalizeLineEndings(pageText), page);
      if (extraTexts.length > 0) yield { text: extraTexts.join('\n\f'), page };
    }
  }
}
