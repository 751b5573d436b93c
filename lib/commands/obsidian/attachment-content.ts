// Decodes, checks and converts the content of a file that is to be saved.
import { createInvalidArgumentError, quote, VaultError } from '../../core/errors.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';
import {
  hasBinaryExtension,
  getTypeFromExtension,
  detectAttachmentType,
  ATTACHMENT_TYPES_DESCRIPTION,
  UNDISPLAYABLE_IMAGE_TYPES,
} from '../../formats/attachment-types.ts';
import { isTruncatedFile } from '../../formats/file-trailers.ts';
import { MediaDecoder } from '../../vault/media/decoder.ts';
import { SerialQueue } from '../../vault/serial-queue.ts';
import type { Caller } from '../command.ts';

export interface AttachmentContent {
  bytes: Buffer;
  /** The canonical extension, without the dot. */
  type: string;
}

const MISSING_CONTENT_HINTS: Record<Caller['via'], string> = {
  http: 'A batch cannot wait for an upload: call this tool by itself for an upload link.',
  stdio: 'Upload links exist only over HTTP, so otherwise ask the user to put the file into the vault.',
  shell: 'To save a file, add: --base64 - < FILE',
};

// Converts one image at a time, across all vaults.
const queue = new SerialQueue();
const decoder = new MediaDecoder();

/** True if a file of `type` must become a JPEG, because it is embedded in the note `embedIn`. */
export function needsConversion(type: string | undefined, embedIn: string | undefined): boolean {
  return embedIn !== undefined && type !== undefined && UNDISPLAYABLE_IMAGE_TYPES.includes(type);
}

/** Validates before decoding, since `Buffer.from` skips invalid characters and a corrupt file would be saved. */
function decodeBase64(encodedText: string): Buffer {
  const digits = encodedText.replace(/\s+/g, '').replace(/^data:[^,]{0,200};base64,|==?$/gi, '');
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1)
    throw createInvalidArgumentError(
      'base64 is not valid base 64, or is truncated. Send the entire file, and nothing else.',
    );
  return Buffer.from(digits, 'base64');
}

/** Returns the file in `content` or `base64`, which must be of the type that `path` names, or be converted to it. */
export async function parseContentArguments(
  path: string,
  via: Caller['via'],
  { content, base64, embed_in }: { content?: string; base64?: string; embed_in?: string },
): Promise<AttachmentContent> {
  const fileType = getTypeFromExtension(path);
  if (content && base64) throw createInvalidArgumentError('Pass either content or base64, not both.');
  if (!content && !base64)
    throw createInvalidArgumentError(`content or base64 must be given. ${MISSING_CONTENT_HINTS[via]}`);
  if (content && hasBinaryExtension(path))
    throw createInvalidArgumentError(`${quote(path)} is a binary file. Pass its bytes as base64.`);
  if (base64 && !hasBinaryExtension(path) && fileType !== 'svg')
    throw createInvalidArgumentError(`${quote(path)} is text. Pass it as content.`);
  if (content?.isWellFormed() === false)
    throw createInvalidArgumentError('content contains an unpaired surrogate. Send it again.');
  const bytes = content ? Buffer.from(content) : decodeBase64(base64 ?? '');
  if (bytes.length > LIMITS.attachmentBytes)
    throw new VaultError(
      'TOO_LARGE',
      `The file is larger than ${formatByteLimit(LIMITS.attachmentBytes)}. Copy it into the vault with another program.`,
    );
  const detectedType = await detectAttachmentType(bytes, fileType);
  if (detectedType && isTruncatedFile(bytes, detectedType))
    throw createInvalidArgumentError('The file is truncated. Send the entire file.');
  const convertsToFileType = fileType === 'jpg' && needsConversion(detectedType, embed_in);
  if (detectedType && (detectedType === fileType || convertsToFileType)) return { bytes, type: detectedType };
  const hint = detectedType ? `It is .${detectedType}: name it so.` : 'Check that it is complete, and of that type.';
  throw createInvalidArgumentError(`The content for ${quote(path)} is not a .${fileType} file. ${hint}`);
}

/** Returns an error whose `message` the upload page shows. */
function createUploadError(message: string): VaultError {
  return createInvalidArgumentError(message).withReasons([message]);
}

/** Returns the uploaded file. Its type may differ from that of `path`, which was chosen before the file. */
export async function parseUpload(
  path: string,
  { bytes, name }: { bytes: Buffer; name: string },
): Promise<AttachmentContent> {
  // Only the uploaded file's name distinguishes one text format from another, or from a script.
  const type = await detectAttachmentType(bytes, getTypeFromExtension(name) || getTypeFromExtension(path));
  if (type === undefined)
    throw createUploadError(
      `That file is corrupt, or of an unsupported type. This link accepts ${ATTACHMENT_TYPES_DESCRIPTION}.`,
    );
  if (isTruncatedFile(bytes, type)) throw createUploadError('That file is truncated. Choose a complete copy.');
  return { bytes, type };
}

export async function convertToJpeg({ bytes, type }: AttachmentContent): Promise<AttachmentContent> {
  // The worker takes ownership of its buffer, and a repeated call needs `bytes` again, so it gets a copy.
  const image = await queue.run(() => decoder.render({ kind: 'jpeg', page: 1, bytes: new Uint8Array(bytes) }));
  if ('bytes' in image) return { bytes: Buffer.from(image.bytes), type: 'jpg' };
  throw createUploadError(
    `Obsidian cannot display a .${type} image, and this one could not be converted to JPEG: it ${image.reason}. It can be saved unchanged if it is not to be shown in a note.`,
  );
}
