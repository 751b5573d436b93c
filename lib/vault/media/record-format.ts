// The stored format of a document's text. Increment `FORMAT_VERSION` whenever extraction output changes, so that old records
// are rebuilt.
import * as z from 'zod';
import type { DocumentText } from '../../formats/document-text.ts';
import type { VaultFile } from '../../index/vault-file.ts';

/** Identifies one version of a file. */
export type FileVersion = Pick<VaultFile, 'path' | 'size' | 'modified'>;

const FORMAT_VERSION = 3;

const RECORD_SCHEMA = z.object({
  version: z.literal(FORMAT_VERSION),
  path: z.string(),
  size: z.number(),
  modified: z.number(),
  pageCount: z.number(),
  pages: z.array(z.string()),
  labels: z.array(z.object({ page: z.number(), label: z.string() })),
  gaps: z.array(z.object({ page: z.number(), gap: z.enum(['scan', 'font', 'xfa', 'damage']) })),
  annotations: z.array(z.object({ page: z.number(), text: z.string().optional(), comment: z.string().optional() })),
  problem: z
    .object({ code: z.enum(['INVALID_ARGUMENT', 'NOT_ALLOWED', 'TIMEOUT', 'TOO_LARGE']), reason: z.string() })
    .optional(),
});

export function encodeTextRecord({ path, size, modified }: FileVersion, document: DocumentText): string {
  return JSON.stringify({ version: FORMAT_VERSION, path, size, modified, ...document });
}

/** Returns undefined if the record is for another version of `file`. Throws if `json` is not in this format. */
export function decodeTextRecord(json: string, file: FileVersion): DocumentText | undefined {
  const { path, size, modified, pageCount, pages, labels, gaps, annotations, problem } = RECORD_SCHEMA.parse(
    JSON.parse(json),
  );
  const isCurrent = path === file.path && size === file.size && modified === file.modified;
  return isCurrent ? { pageCount, pages, labels, gaps, annotations, problem } : undefined;
}
