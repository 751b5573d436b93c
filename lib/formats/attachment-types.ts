// The supported attachment types, and their detection from file content.
import { getExtension } from '../core/paths.ts';
import { decodeText } from './encoding.ts';

export const TEXT_FILE_TYPES = ['csv', 'tsv', 'json', 'txt', 'svg', 'ics', 'bib'];
export const IMAGE_FILE_TYPES = ['png', 'jpg', 'gif', 'webp', 'bmp', 'tif', 'avif', 'heic'];
/** The image types that Obsidian cannot display. */
export const UNDISPLAYABLE_IMAGE_TYPES = ['tif', 'heic'];

/** Types in one family can have the same signature, since a container format does not identify its content. */
const TYPE_FAMILIES = [
  ...IMAGE_FILE_TYPES,
  'mp3; wav; flac; aac; aif; ogg oga ogv opus; mp4 m4a m4b m4v 3gp; mov; webm mkv; avi; mpg',
  'pdf; docx; xlsx; pptx; odt; ods; odp; odg; doc xls ppt',
].flatMap((line) => line.split('; ').map((family) => family.split(' ')));
const EXTENSION_ALIASES = new Map(
  Object.entries({ apng: 'png', jpeg: 'jpg', jfif: 'jpg', tiff: 'tif', heif: 'heic', aiff: 'aif', mpeg: 'mpg' }),
);

/** Excludes white space, the DOS end-of-file marker, and the ESC of terminal logs. */
const CONTROL_CHARACTER = /[^\P{Cc}\s\cZ\u{1b}\u0080-\u009f]/u;

/** PDF readers skip this many bytes before the header. */
const MAX_PDF_HEADER_OFFSET = 1024;

export const ATTACHMENT_TYPES_DESCRIPTION =
  'images, PDF, audio, video, Office files, CSV, TSV, JSON, TXT, ICS and BibTeX';

/** Returns the canonical lowercase form of the extension of `path`, without the dot. */
export function getTypeFromExtension(path: string): string {
  const extension = getExtension(path).slice(1).toLowerCase();
  return EXTENSION_ALIASES.get(extension) ?? extension;
}

export function hasBinaryExtension(path: string): boolean {
  return TYPE_FAMILIES.some((family) => family.includes(getTypeFromExtension(path)));
}

/**
 * Returns `declaredType` if `bytes` are compatible with it, otherwise the detected type, or undefined if unsupported.
 */
export async function detectAttachmentType(bytes: Buffer, declaredType: string): Promise<string | undefined> {
  const decoded = decodeText(bytes);
  const pdfType = bytes.subarray(0, MAX_PDF_HEADER_OFFSET + '%PDF-'.length).includes('%PDF-') ? 'pdf' : undefined;
  const text = 'source' in decoded && !decoded.source.includes('\0') ? decoded.source : undefined;
  // Check for text first, since a CSV that starts with "BMI" has the signature of a bitmap.
  if (text !== undefined && !text.startsWith('%PDF-')) {
    if (CONTROL_CHARACTER.test(text)) return pdfType;
    const isSvg = text.trimStart().startsWith('<') && /<(?:\w+:)?(html|svg)[\s>/]/i.exec(text)?.[1] === 'svg';
    const matchesContent = (type: string): boolean => TEXT_FILE_TYPES.includes(type) && (type !== 'svg' || isSvg);
    return [declaredType, 'svg'].find(matchesContent) ?? pdfType;
  }
  const { fileTypeFromBuffer } = await import('file-type');
  // The library throws on some corrupt files.
  const { ext = '' } = (await fileTypeFromBuffer(bytes).catch(() => undefined)) ?? {};
  // Legacy Office formats share the CFB container with installers, so only the extension can identify them.
  if (ext === 'cfb') return ['doc', 'xls', 'ppt'].find((type) => type === declaredType);
  const detectedType = EXTENSION_ALIASES.get(ext) ?? ext;
  const family = TYPE_FAMILIES.find((types) => types.includes(detectedType));
  if (family) return family.includes(declaredType) ? declaredType : detectedType;
  // An archive can have a PDF near its start, so another signature prevails unless the name says PDF.
  return ext === '' || declaredType === 'pdf' ? pdfType : undefined;
}
