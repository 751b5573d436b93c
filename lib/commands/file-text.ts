// Reads the text of a file that is no note, for every toolset.
import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import type { VaultPath } from '../core/paths.ts';
import { containsPrivateKey, CREDENTIALS_REASON } from '../formats/credentials.ts';
import type { PageRange } from '../formats/document-text.ts';
import { getReadMethod, getUnreadableTypeReason, isPlainText } from '../formats/document-types.ts';
import type { TextFile } from '../formats/text-file.ts';
import { readDocument, type DocumentResult } from '../query/files/read-document.ts';
import { readText, type ReadResult, type ReadWindow } from '../query/read.ts';
import { createUnreadableError } from '../view/vault-view.ts';
import type { Context } from './command.ts';

type ReadContext = Pick<Context, 'vault' | 'documents' | 'returnedRevisions' | 'signal'>;

export interface FileRequest extends ReadWindow {
  path: VaultPath;
  range: PageRange;
  image?: boolean;
}

/** Loads a file whose read method is `text`. Throws NOT_ALLOWED if it holds a private key. */
export async function loadTextFile(context: ReadContext, { path, range }: FileRequest): Promise<TextFile> {
  if (range.first > 1) throw createInvalidArgumentError(`${quote(path)} has no pages. Omit page, and pass offset.`);
  const file = await context.vault.load(path, true);
  if (file.content === undefined) throw createUnreadableError(file);
  if (isPlainText(path) && containsPrivateKey(file.content.text))
    throw new VaultError('NOT_ALLOWED', `${quote(path)} ${CREDENTIALS_REASON}.`);
  context.returnedRevisions.recordRead(file.content);
  return file.content;
}

/** Reads a file whose read method is `document`. */
export async function readDocumentPages(
  { vault, documents, signal }: ReadContext,
  request: FileRequest,
  budget?: number,
): Promise<DocumentResult> {
  const { path, range } = request;
  const requiredPage = range.last === Infinity ? range.first : range.last;
  const document = await documents.getText(await vault.load(path), requiredPage, signal);
  return readDocument(path, document, range, request, budget);
}

/** Reads a document or a text file for a tool that cannot return an image. Throws NOT_A_NOTE for any other file. */
export async function readFileText(context: ReadContext, request: FileRequest, budget?: number): Promise<ReadResult> {
  const { path } = request;
  const method = getReadMethod(path);
  if (method === 'text') return readText(await loadTextFile(context, request), request, undefined, budget);
  const result = method === 'document' ? await readDocumentPages(context, request, budget) : undefined;
  if (result?.content !== undefined) return result;
  const reason = method ? 'is an image or a scan, and this tool returns only text' : getUnreadableTypeReason(path);
  throw new VaultError('NOT_A_NOTE', `${quote(path)} ${reason}.`);
}
