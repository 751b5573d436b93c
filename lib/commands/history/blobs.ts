// Reads the versions of notes that Git stores.
import { quote, VaultError, type ReadError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import { decodeText, type DecodedText } from '../../formats/encoding.ts';
import { normalizeLineEndings } from '../../formats/lines.ts';
import type { GitRepository } from '../../vault/git/repository.ts';

/** The number of blobs that are requested before the first of them is processed. */
const READ_AHEAD_COUNT = 64;
/** Requests stop running ahead while blobs are larger than this, to bound the memory. */
const LARGE_BLOB_BYTES = 1024 * 1024;

/** Yields each of `items` with the content of its blob, in order. */
export async function* scanBlobs<Item>(
  repository: GitRepository,
  items: readonly Item[],
  getBlobId: (item: Item) => string,
): AsyncGenerator<[Item, Buffer | ReadError]> {
  const pendingReads: Promise<Buffer | ReadError>[] = [];
  let requestedCount = 0;
  let readAheadCount = READ_AHEAD_COUNT;
  for (const item of items) {
    while (requestedCount < items.length && pendingReads.length < readAheadCount) {
      const reading = repository.readBlob(getBlobId(items[requestedCount++] as Item));
      // The consumer may stop before it awaits this read.
      reading.catch(() => undefined);
      pendingReads.push(reading);
    }
    const content = await (pendingReads.shift() as Promise<Buffer | ReadError>);
    readAheadCount = Buffer.isBuffer(content) && content.length > LARGE_BLOB_BYTES ? 1 : READ_AHEAD_COUNT;
    yield [item, content];
  }
}

function decodeBlob(content: Buffer | ReadError): DecodedText | ReadError {
  return Buffer.isBuffer(content) ? decodeText(content) : content;
}

/** Returns the text of `content` with `\n` line endings, or undefined if it is not text. */
export function toText(content: Buffer | ReadError): string | undefined {
  const decoded = decodeBlob(content);
  return 'source' in decoded ? normalizeLineEndings(decoded.source) : undefined;
}

/** Like `scanBlobs`, but yields texts, and skips the blobs that have none. */
export async function* scanBlobTexts<Item>(
  repository: GitRepository,
  items: readonly Item[],
  getBlobId: (item: Item) => string,
): AsyncGenerator<[Item, string]> {
  for await (const [item, content] of scanBlobs(repository, items, getBlobId)) {
    const text = toText(content);
    if (text !== undefined) yield [item, text];
  }
}

/** Returns the text of `blobId`, a version of `path`. Throws if it has none. */
export async function loadBlobText(repository: GitRepository, blobId: string, path: VaultPath): Promise<DecodedText> {
  const decoded = decodeBlob(await repository.readBlob(blobId));
  if ('source' in decoded) return decoded;
  throw new VaultError(
    decoded.code,
    `That version of ${quote(path)} ${decoded.reason}. The server cannot read it; ask the owner to check it out with git.`,
  );
}
