// The messages between the main thread and a media worker.
import type { ReadError } from '../../core/errors.ts';
import type { ExtractedPage } from './extractor.ts';

/**
 * - `page`: renders `page` of a PDF.
 * - `fitted`: scales an image to the output limits.
 * - `original`: returns an image unchanged if clients support its format, and otherwise acts like `fitted`.
 * - `jpeg`: converts an image to an upright JPEG at full resolution, for saving. Fails if it has several pages.
 */
export type MediaJob = {
  kind: 'page' | 'fitted' | 'original' | 'jpeg';
  bytes: Uint8Array;
  page: number;
  tileIndex?: number;
};
/** `extractor` is the name of a module in extractors/. */
export type ExtractionJob = { kind: 'text'; extractor: string; bytes: Uint8Array };
/** `pageCount` counts the pages, frames or tiles of an image file. Each count is set only if it is over 1. */
export type EncodedImage = {
  mimeType: string;
  bytes: Uint8Array;
  pageCount?: number;
  tileCount?: number;
};
/** Undefined for a successful `text` job, whose pages are sent one by one. */
export type MediaJobResult = EncodedImage | ReadError | undefined;
export type MediaWorkerMessage = { pageCount: number } | ExtractedPage | { result: MediaJobResult };
