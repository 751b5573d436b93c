import type { VaultPath } from '../../core/paths.ts';
import { getLineExcerpt } from '../../formats/lines.ts';
import type { FileDocument } from '../../index/full-text/file-index.ts';
import { countLineBreaks } from '../../index/full-text/passages.ts';

export interface FileHit {
  path: VaultPath;
  page?: number;
  /** The `offset` at which a read of the page starts shortly before the match. Absent near the start of a page. */
  offset?: number;
  text?: string;
}

export interface FileHits {
  hits: FileHit[];
  total: number;
}

export const EXCERPT_WIDTH = 240;
const LEADING_LINE_COUNT = 5;

/**
 * Builds the hit for the match at `offset`. The excerpt spans line breaks, which in a PDF are only layout, but stops at
 * a form feed.
 */
export function buildFileHit({ path, text, page, lineOffset }: FileDocument, offset: number): FileHit {
  const start = Math.max(offset - 2 * EXCERPT_WIDTH, text.lastIndexOf('\f', offset) + 1);
  const context = text
    .slice(start, offset + 2 * EXCERPT_WIDTH)
    .replace(/\f[^]*/, '')
    .replace(/\s/g, ' ');
  const excerptText = getLineExcerpt(context, offset - start, EXCERPT_WIDTH);
  const matchLine = lineOffset ? lineOffset + countLineBreaks(text.slice(0, offset)) : 0;
  const readOffset = matchLine > LEADING_LINE_COUNT ? matchLine - LEADING_LINE_COUNT : undefined;
  return { path, page, offset: readOffset, text: excerptText.replace(/ +/g, ' ').trim() };
}
