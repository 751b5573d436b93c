import { throwIfAborted, createInvalidArgumentError, quote } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { getFileKind, type VaultPath } from '../../core/paths.ts';
import { renderCanvasOutline } from '../../formats/canvas-text.ts';
import type { PageRange } from '../../formats/document-text.ts';
import { getReadMethod, getUnreadableTypeReason, isPdf } from '../../formats/document-types.ts';
import { resolvePageRange } from '../../query/files/read-document.ts';
import { omitIfEmpty } from '../../view/pagination.ts';
import { getEncodingWarnings, readGeneratedText, readText } from '../../query/read.ts';
import { createUnreadableError } from '../../view/vault-view.ts';
import { MediaDecoder } from '../../vault/media/decoder.ts';
import { MAX_DOCUMENT_BYTES, MAX_INPUT_IMAGE_BYTES } from '../../vault/media/limits.ts';
import type { MediaJob, EncodedImage } from '../../vault/media/messages.ts';
import { SerialQueue } from '../../vault/serial-queue.ts';
import { count, flag, name, readWindow } from '../arguments.ts';
import { defineCommand, ImageResult, type Context } from '../command.ts';
import { loadTextFile, readDocumentPages, type FileRequest } from '../file-text.ts';

type AttachmentRequest = FileRequest & { rendered?: boolean };

// Decodes one image at a time, across all vaults. A file is read only when its job starts, so queued calls use no
// memory.
const queue = new SerialQueue();
const decoder = new MediaDecoder();

function renderImage({ vault, signal }: Context, path: VaultPath, job: Omit<MediaJob, 'bytes'>): Promise<EncodedImage> {
  return queue.run(async () => {
    throwIfAborted(signal);
    const bytes = await vault.readBytes(path, job.kind === 'page' ? MAX_DOCUMENT_BYTES : MAX_INPUT_IMAGE_BYTES);
    const image = await decoder.render({ ...job, bytes });
    if ('reason' in image) throw createUnreadableError({ path, problem: image });
    return image;
  });
}

function requireSinglePage({ first, last }: PageRange): void {
  if (last !== first && last !== Infinity)
    throw createInvalidArgumentError('An image shows one page. Omit last_page, and pass page for each.');
}

async function readDocumentFile(context: Context, request: AttachmentRequest): Promise<object> {
  const { path, range } = request;
  if (request.image && !isPdf(path))
    throw createInvalidArgumentError(`${quote(path)} is not a PDF, so it cannot be shown. Omit image for its text.`);
  if (request.image) requireSinglePage(range);
  const result = await readDocumentPages(context, request);
  if (result.content !== undefined) return result;
  const tileIndex = request.offset ?? 0;
  const { tileCount, ...image } = await renderImage(context, path, { kind: 'page', page: result.page ?? 1, tileIndex });
  const continuation = tileIndex + 1 < (tileCount ?? 1) ? { truncated: true, nextOffset: tileIndex + 1 } : {};
  return new ImageResult({ ...result, tiles: tileCount, ...continuation }, image);
}

async function readTextFile(context: Context, request: AttachmentRequest): Promise<object> {
  const { path } = request;
  const file = await loadTextFile(context, request);
  if (!request.rendered || getFileKind(path) !== 'canvas') return readText(file, request);
  const outline = renderCanvasOutline(file.text);
  if (outline === undefined)
    throw createInvalidArgumentError(
      `${quote(path)} is not valid JSON, so it has no outline. Read it without rendered.`,
    );
  return { ...readGeneratedText(path, outline, request), warnings: omitIfEmpty(getEncodingWarnings(file)) };
}

async function readImageFile(context: Context, { path, range }: AttachmentRequest): Promise<object> {
  requireSinglePage(range);
  const page = range.first;
  const returnsOriginal =
    context.caller.via === 'shell' &&
    range.last === Infinity &&
    (await context.vault.load(path)).size <= LIMITS.imageBytes;
  const kind = returnsOriginal ? 'original' : 'fitted';
  const { pageCount, tileCount, ...image } = await renderImage(context, path, { kind, page });
  const warnings = tileCount && [
    `${quote(path)} is too long for one image, so it comes in ${tileCount} overlapping tiles. Pass page for the others.`,
  ];
  return new ImageResult({ path, pages: pageCount, page: pageCount && page, warnings }, image);
}

const READERS = { document: readDocumentFile, text: readTextFile, image: readImageFile };

export const readAttachment = defineCommand({
  name: 'obsidian_read_attachment',
  title: 'Read an attachment',
  description: 'Shows an image or scan; reads a PDF, Office file, EPUB, canvas, base or text file.',
  input: {
    path: name,
    page: count.min(1).optional().describe('Or slide, sheet, chapter'),
    last_page: count.min(1).optional(),
    image: flag.describe('Show the PDF page'),
    rendered: flag.describe('A canvas as an outline'),
    ...readWindow,
  },
  async run(input, context) {
    const { path, subpath } = await context.vault.findFile(input.path);
    const method = getReadMethod(path);
    if (method === 'note')
      throw createInvalidArgumentError(`${quote(path)} is a note. Read it with obsidian_read_note.`);
    if (method === undefined) throw createInvalidArgumentError(`${quote(path)} ${getUnreadableTypeReason(path)}.`);
    return READERS[method](context, { ...input, path, range: resolvePageRange(input, subpath) });
  },
});
