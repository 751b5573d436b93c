// The interface of the modules in extractors/, each of which exports `extractPages`. They run in a media worker.
import type { ReadError } from '../../core/errors.ts';
import type { Annotation, Gap } from '../../formats/document-text.ts';

export interface ExtractedPage {
  /** Markdown or plain text. Empty for a blank page. */
  text: string;
  /** The page's printed number, the chapter's title or the sheet's name. */
  label?: string;
  gap?: Gap;
  annotations?: Omit<Annotation, 'page'>[];
}

/** Receives pages as they are extracted, so that they are retained if a limit aborts the job. */
export interface PageSink {
  /** Optional: without it, the count is the number of added pages. */
  setPageCount: (pageCount: number) => void;
  addPage: (page: ExtractedPage) => void;
}

/**
 * Adds the pages of the file `bytes` to `sink`, in order. Throws `ExtractionError` for a known cause. Any other error
 * is reported as a damaged file.
 */
export type Extractor = (bytes: Uint8Array, sink: PageSink) => void | Promise<void>;

export class ExtractionError extends Error {
  readonly problem: ReadError;

  /** `reason` completes a sentence that starts with the file's name, and has no final period. */
  constructor(code: 'INVALID_ARGUMENT' | 'NOT_ALLOWED' | 'TOO_LARGE', reason: string) {
    super(reason);
    this.problem = { code, reason };
  }
}
