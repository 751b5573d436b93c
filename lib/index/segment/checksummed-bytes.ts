// A byte sequence with a CRC-32 for each page, so that any range can be read and verified without the rest.
// Layout: the payload, the checksum of each page, the payload's length, and the checksum of the checksums.
import { crc32 } from 'node:zlib';

/** Random access to the bytes of a file or a buffer. */
export interface ByteSource {
  readonly byteLength: number;
  /** Returns the bytes from `start` to `end`, or fewer if the source cannot supply them. */
  read(start: number, end: number): Buffer;
}

/** Thrown when the bytes of an index segment are damaged or no longer readable. The segment must be rebuilt. */
export class DamagedSegmentError extends Error {
  readonly source: ByteSource;

  constructor(source: ByteSource) {
    super('An index segment is damaged.');
    this.source = source;
  }
}

const PAGE_BYTES = 4096;
const CHECKSUM_BYTES = 4;
const TRAILER_BYTES = 8;

export function createMemorySource(bytes: Uint8Array): ByteSource {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return { byteLength: buffer.length, read: (start, end) => buffer.subarray(start, end) };
}

/** Concatenates `chunks` and appends their checksums. The result owns its `ArrayBuffer`, so it can be transferred. */
export function concatWithChecksums(chunks: readonly Uint8Array[]): Uint8Array {
  const payloadLength = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const pageCount = Math.ceil(payloadLength / PAGE_BYTES);
  const trailerStart = payloadLength + pageCount * CHECKSUM_BYTES;
  const output = Buffer.allocUnsafeSlow(trailerStart + TRAILER_BYTES);
  let offset = 0;
  for (const chunk of chunks) {
    output.set(chunk, offset);
    offset += chunk.length;
  }
  for (let pageStart = 0; pageStart < payloadLength; pageStart += PAGE_BYTES) {
    const page = output.subarray(pageStart, Math.min(pageStart + PAGE_BYTES, payloadLength));
    offset = output.writeUInt32LE(crc32(page), offset);
  }
  offset = output.writeUInt32LE(payloadLength, offset);
  output.writeUInt32LE(crc32(output.subarray(payloadLength, trailerStart)), offset);
  return output;
}

/** Reads what `concatWithChecksums` wrote. Each method throws `DamagedSegmentError` rather than return wrong bytes. */
export class ChecksummedReader {
  readonly #source: ByteSource;
  readonly #payloadLength: number;
  readonly #checksums: Buffer;

  constructor(source: ByteSource) {
    this.#source = source;
    const trailerStart = source.byteLength - TRAILER_BYTES;
    const trailer = this.#readUnverified(trailerStart, source.byteLength);
    this.#payloadLength = trailer.readUInt32LE(0);
    const checksumsLength = Math.ceil(this.#payloadLength / PAGE_BYTES) * CHECKSUM_BYTES;
    if (this.#payloadLength === 0 || this.#payloadLength + checksumsLength !== trailerStart)
      throw new DamagedSegmentError(source);
    this.#checksums = this.#readUnverified(this.#payloadLength, trailerStart);
    if (crc32(this.#checksums) !== trailer.readUInt32LE(CHECKSUM_BYTES)) throw new DamagedSegmentError(source);
  }

  /** Returns the payload from `start` to `end`. */
  read(start: number, end: number): Buffer {
    const firstPage = Math.floor(start / PAGE_BYTES);
    const alignedStart = firstPage * PAGE_BYTES;
    const alignedEnd = Math.min(Math.ceil(end / PAGE_BYTES) * PAGE_BYTES, this.#payloadLength);
    const pages = this.#readUnverified(alignedStart, alignedEnd);
    for (let offset = 0; offset < pages.length; offset += PAGE_BYTES) {
      const expected = this.#checksums.readUInt32LE((firstPage + offset / PAGE_BYTES) * CHECKSUM_BYTES);
      if (crc32(pages.subarray(offset, offset + PAGE_BYTES)) !== expected) throw new DamagedSegmentError(this.#source);
    }
    return pages.subarray(start - alignedStart, end - alignedStart);
  }

  #readUnverified(start: number, end: number): Buffer {
    const bytes = start < 0 ? undefined : this.#source.read(start, end);
    if (bytes?.length !== end - start) throw new DamagedSegmentError(this.#source);
    return bytes;
  }
}

/** Returns all bytes of `source`, checksums included, after verifying each page. */
export function readVerifiedBytes(source: ByteSource): Buffer {
  const bytes = source.read(0, source.byteLength);
  try {
    new ChecksummedReader(createMemorySource(bytes)).read(0, bytes.length);
  } catch {
    throw new DamagedSegmentError(source);
  }
  return bytes;
}
