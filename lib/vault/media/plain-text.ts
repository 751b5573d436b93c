// Provides a text file as a document of one page. It needs no parser, and so no worker, and its text is not stored.
import { getTypeFromExtension } from '../../formats/attachment-types.ts';
import { containsPrivateKey, CREDENTIALS_REASON } from '../../formats/credentials.ts';
import { createDocumentText, type DocumentText } from '../../formats/document-text.ts';
import { decodeText } from '../../formats/encoding.ts';
import { parseSidecar } from '../../formats/sidecar.ts';

/** Returns the searchable text of the file at `path`. A sidecar has none, since it repeats its note. */
export function extractPlainText(path: string, bytes: Uint8Array): DocumentText {
  const decoded = decodeText(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  if ('reason' in decoded) return createDocumentText([], decoded);
  const { source } = decoded;
  if (containsPrivateKey(source)) return createDocumentText([], { code: 'NOT_ALLOWED', reason: CREDENTIALS_REASON });
  const isSidecar = getTypeFromExtension(path) === 'json' && source.includes('"created"') && parseSidecar(source);
  return createDocumentText(isSidecar ? [] : [source]);
}
