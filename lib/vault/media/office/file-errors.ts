// The reasons why an Office file, OpenDocument file or EPUB cannot be read.
import { ExtractionError } from '../extractor.ts';

const COMPOUND_FILE_SIGNATURE = Buffer.from('d0cf11e0a1b11ae1', 'hex');
const COMPOUND_ENTRY_BYTES = 128;
const COMPOUND_NAME_LENGTH_OFFSET = 64;
const LEGACY_FORMATS = [
  { streamName: 'WordDocument', program: 'Word', extension: 'doc' },
  { streamName: 'PowerPoint Document', program: 'PowerPoint', extension: 'ppt' },
  { streamName: 'Workbook', program: 'Excel', extension: 'xls' },
  { streamName: 'Book', program: 'Excel', extension: 'xls' },
];
const RESTORE_HINT = 'download or sync it again, or restore it from a backup';

/** `detail` names the fault, such as `its part "content.xml" is missing`. */
export function createDamagedError(detail: string): ExtractionError {
  return new ExtractionError('INVALID_ARGUMENT', `is damaged: ${detail}; ${RESTORE_HINT}`);
}

export function createEncryptedError(): ExtractionError {
  return new ExtractionError('NOT_ALLOWED', 'is encrypted with a password; save a copy without the password');
}

export function createDrmError(): ExtractionError {
  return new ExtractionError(
    'NOT_ALLOWED',
    'is encrypted with DRM; open it in its own program, or get a copy without DRM',
  );
}

/** `expectedKind` is a noun phrase, such as `a Word document`. */
export function createWrongKindError(expectedKind: string): ExtractionError {
  return new ExtractionError(
    'INVALID_ARGUMENT',
    `is not ${expectedKind}, despite its extension; give it the right extension, or save it again in that format`,
  );
}

function createTruncatedError(): ExtractionError {
  return new ExtractionError('INVALID_ARGUMENT', `is truncated; ${RESTORE_HINT}`);
}

function startsWith(bytes: Buffer, prefix: Buffer | string): boolean {
  return bytes.subarray(0, prefix.length).equals(Buffer.from(prefix));
}

/** True if the compound file `bytes` has a directory entry for `streamName`. Entries are aligned to their size. */
function hasStream(bytes: Buffer, streamName: string): boolean {
  const name = Buffer.from(`${streamName}\0`, 'utf16le');
  for (let offset = bytes.indexOf(name); offset >= 0; offset = bytes.indexOf(name, offset + name.length))
    if (offset % COMPOUND_ENTRY_BYTES === 0 && bytes[offset + COMPOUND_NAME_LENGTH_OFFSET] === name.length) return true;
  return false;
}

/** Office uses a compound file both for its legacy formats and to wrap an encrypted archive. */
function createCompoundFileError(bytes: Buffer): ExtractionError {
  if (hasStream(bytes, 'DRMEncryptedDataSpace')) return createDrmError();
  if (hasStream(bytes, 'EncryptedPackage')) return createEncryptedError();
  const format = LEGACY_FORMATS.find(({ streamName }) => hasStream(bytes, streamName));
  return new ExtractionError(
    'INVALID_ARGUMENT',
    format
      ? `is a legacy ${format.program} file (.${format.extension}); save it as .${format.extension}x or PDF`
      : 'is a legacy Office file (.doc, .ppt or .xls); save it as .docx, .pptx, .xlsx or PDF',
  );
}

/** Returns the error for `bytes` that have no ZIP directory. */
export function createNonArchiveError(bytes: Buffer): ExtractionError {
  if (bytes.length === 0) return new ExtractionError('INVALID_ARGUMENT', `is empty (0 bytes); ${RESTORE_HINT}`);
  if (startsWith(bytes, COMPOUND_FILE_SIGNATURE)) return createCompoundFileError(bytes);
  if (startsWith(bytes, 'PK')) return createTruncatedError();
  if (startsWith(bytes, '{\\rtf'))
    return new ExtractionError('INVALID_ARGUMENT', 'is a legacy RTF file; save it as .docx or PDF');
  return createWrongKindError('a ZIP-based document');
}

/** True for a compound file, which may embed an archive that is not the document. */
export function isCompoundFile(bytes: Buffer): boolean {
  return startsWith(bytes, COMPOUND_FILE_SIGNATURE);
}
