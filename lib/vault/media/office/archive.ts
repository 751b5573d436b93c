// Reads the parts of a ZIP archive in memory.
import path from 'node:path';
import { crc32, inflateRawSync } from 'node:zlib';
import yauzl from 'yauzl';
import { getSystemErrorCode, quote } from '../../../core/errors.ts';
import { decodeLossy } from '../../../formats/encoding.ts';
import { ExtractionError } from '../extractor.ts';
import { createDamagedError, createEncryptedError, createNonArchiveError, isCompoundFile } from './file-errors.ts';
import { parseXml, type ElementHandlers, type XmlElement } from './xml.ts';

const MAX_UNPACKED_BYTES = 256 * 2 ** 20;
const STORED_METHOD = 0;

interface Part {
  entry: yauzl.Entry;
  packedBytes: Buffer;
}

function createTooLargeError(): ExtractionError {
  return new ExtractionError(
    'TOO_LARGE',
    `is over ${MAX_UNPACKED_BYTES / 2 ** 20} MiB unpacked; split it, or open it in another program`,
  );
}

/** Office compares part names without case, and some writers store them with backslashes or percent escapes. */
function getPartKey(partName: string): string {
  return decodePercentEscapes(partName).replaceAll('\\', '/').replace(/^\//, '').normalize().toLowerCase();
}

function decodePercentEscapes(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
}

/** Returns the name of the part that the URL `reference` in the part `sourceName` refers to, without any fragment. */
export function resolvePartName(sourceName: string, reference: string): string {
  const target = decodePercentEscapes(reference.split('#', 1)[0] ?? '').replaceAll('\\', '/');
  if (target === '') return sourceName;
  return path.posix.resolve('/', path.posix.dirname(sourceName), target).slice(1);
}

export class Archive {
  readonly #parts: Map<string, Part>;
  readonly #partsByKey: Map<string, Part>;
  #remainingBytes: number;

  constructor(parts: Map<string, Part>, maxUnpackedBytes: number) {
    this.#parts = parts;
    this.#partsByKey = new Map([...parts].map(([partName, part]) => [getPartKey(partName), part]));
    this.#remainingBytes = maxUnpackedBytes;
  }

  hasPart(partName: string): boolean {
    return this.#findPart(partName) !== undefined;
  }

  /** Throws if the part is missing or damaged. Every call counts towards the limit of unpacked bytes. */
  readText(partName: string): string {
    const part = this.#findPart(partName);
    if (!part) throw createDamagedError(`its part ${quote(partName)} is missing`);
    if (part.entry.isEncrypted()) throw createEncryptedError();
    const bytes = this.#unpackPart(part);
    if (!bytes || crc32(bytes) !== part.entry.crc32)
      throw createDamagedError(`its part ${quote(partName)} cannot be unpacked`);
    this.#remainingBytes -= bytes.length;
    if (this.#remainingBytes < 0) throw createTooLargeError();
    return decodeLossy(bytes);
  }

  /** Returns the root element of the part. See `parseXml` for `handlers`. */
  readXml(partName: string, handlers?: ElementHandlers): XmlElement {
    return parseXml(this.readText(partName), handlers);
  }

  /** Like `readXml`, but returns undefined if the part is missing or empty. */
  readOptionalXml(partName: string | undefined, handlers?: ElementHandlers): XmlElement | undefined {
    const source = partName !== undefined && this.hasPart(partName) ? this.readText(partName) : '';
    return source ? parseXml(source, handlers) : undefined;
  }

  #findPart(partName: string): Part | undefined {
    return this.#parts.get(partName) ?? this.#partsByKey.get(getPartKey(partName));
  }

  /** Returns undefined for invalid data. The size in the header is not trusted. */
  #unpackPart({ entry, packedBytes }: Part): Buffer | undefined {
    if (entry.compressionMethod === STORED_METHOD) return packedBytes;
    try {
      return inflateRawSync(packedBytes, { maxOutputLength: Math.max(this.#remainingBytes, 1) });
    } catch (error) {
      if (getSystemErrorCode(error) === 'ERR_BUFFER_TOO_LARGE') throw createTooLargeError();
      return undefined;
    }
  }
}

async function listParts(zipFile: yauzl.ZipFile, bytes: Buffer): Promise<Map<string, Part>> {
  const parts = new Map<string, Part>();
  for await (const entry of zipFile.eachEntry()) {
    const { fileDataStart } = await zipFile.readLocalFileHeaderPromise(entry, { minimal: true });
    // EPUB and OpenDocument names are UTF-8, whether or not the header's flag says so.
    parts.set(entry.fileNameRaw.toString(), {
      entry,
      packedBytes: bytes.subarray(fileDataStart, fileDataStart + entry.compressedSize),
    });
  }
  return parts;
}

/** Throws an `ExtractionError` that names the cause if `fileBytes` is legacy, encrypted, truncated or too large. */
export async function openArchive(fileBytes: Uint8Array, maxUnpackedBytes = MAX_UNPACKED_BYTES): Promise<Archive> {
  const bytes = Buffer.from(fileBytes.buffer, fileBytes.byteOffset, fileBytes.byteLength);
  if (isCompoundFile(bytes)) throw createNonArchiveError(bytes);
  const zipFile = await yauzl
    .fromBufferPromise(bytes, { decodeStrings: false, validateEntrySizes: false })
    .catch(() => {
      throw createNonArchiveError(bytes);
    });
  const parts = await listParts(zipFile, bytes).catch(() => {
    throw createDamagedError('its ZIP directory is invalid');
  });
  const declaredBytes = [...parts.values()].reduce((sum, { entry }) => sum + entry.uncompressedSize, 0);
  if (declaredBytes > maxUnpackedBytes) throw createTooLargeError();
  return new Archive(parts, maxUnpackedBytes);
}
