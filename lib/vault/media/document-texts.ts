// Provides the text of a vault's documents from memory, from the state directory, or by extraction, in that order.
import fs from 'node:fs/promises';
import nodePath from 'node:path';
import { getOrCreate } from '../../core/collections.ts';
import { VaultError, type ReadError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { createDocumentText, type DocumentText } from '../../formats/document-text.ts';
import { getDocumentType } from '../../formats/document-types.ts';
import { isTooFresh } from '../cache/cached-file.ts';
import { locateInVault, readInVault } from '../disk/disk.ts';
import { PLACEHOLDER_PROBLEM, createTooLargeProblem, createReadProblem } from '../io-errors.ts';
import type { VaultRoot } from '../safe-path.ts';
import { SerialQueue } from '../serial-queue.ts';
import { MediaDecoder } from './decoder.ts';
import { MAX_DOCUMENT_BYTES, MAX_SEARCHED_TEXT_FILE_BYTES } from './limits.ts';
import { extractPlainText } from './plain-text.ts';
import type { FileVersion } from './record-format.ts';
import type { DocumentTextCache } from './text-cache.ts';

/** Direct reads (`named`) have their own worker, so that they never wait for background indexing (`bulk`). */
export type ExtractionQueue = 'named' | 'bulk';

export interface DocumentTextResult {
  document: DocumentText;
  /** `none` if the read failed transiently, and `unsettled` if another write could leave the file's stat unchanged. */
  source: 'cache' | 'extraction' | 'unsettled' | 'none';
}

/** Some filesystems store a file this small inline, so that it occupies no blocks. */
const MAX_INLINE_FILE_BYTES = 1024;
const NOT_FOUND_PROBLEM: ReadError = {
  code: 'FILE_NOT_FOUND',
  reason: 'has just been moved or deleted; search the vault for it',
};
const CLOSED_PROBLEM: ReadError = { code: 'IO', reason: 'was not read, because the vault is being closed; try again' };

function createFailedResult(problem: ReadError): DocumentTextResult {
  return { document: createDocumentText([], problem), source: 'none' };
}

function getVersionKey({ path, size, modified }: FileVersion): string {
  return `${size}:${modified}:${path}`;
}

/** True if `path` is a cloud file that is not downloaded: it has a size but no blocks. Opening it would download it. */
async function isDataless(root: VaultRoot, path: string): Promise<boolean> {
  const { size, blocks } = await fs.lstat(nodePath.join(root.folder, path));
  return blocks === 0 && size > MAX_INLINE_FILE_BYTES;
}

/** Returns the bytes with the version that was read, which may be newer than `file`. */
async function readFileBytes(
  root: VaultRoot,
  file: FileVersion,
  maxBytes: number,
): Promise<(FileVersion & { changed: number; bytes: Uint8Array }) | ReadError> {
  if (file.size > maxBytes) return createTooLargeProblem(maxBytes);
  try {
    // The disk thread accesses the file first, since its watchdog detects a hung filesystem.
    const { path, type } = await locateInVault(root, file.path, 'stored');
    if (type === 'placeholder' || (type === 'file' && (await isDataless(root, path)))) return PLACEHOLDER_PROBLEM;
    const read = await readInVault(root, path, 'stored', maxBytes);
    if (read === null) return NOT_FOUND_PROBLEM;
    const { size, modified, changed } = read.fileStat;
    if (read.result instanceof Uint8Array) return { path, size, modified, changed, bytes: read.result };
    return read.result as ReadError;
  } catch (error) {
    if (!(error instanceof VaultError)) return createReadProblem(error);
    return { code: error.code, reason: 'cannot be reached; check the drive and try again' };
  }
}

export class DocumentTexts {
  readonly #root: VaultRoot;
  readonly #cache: DocumentTextCache;
  readonly #resultsByPath = new Map<VaultPath, { key: string; result: DocumentTextResult }>();
  readonly #extracting = new Map<string, Promise<DocumentTextResult>>();
  readonly #queues = {
    named: { queue: new SerialQueue(), decoder: new MediaDecoder() },
    bulk: { queue: new SerialQueue(), decoder: new MediaDecoder() },
  };
  #isClosed = false;

  constructor(root: VaultRoot, cache: DocumentTextCache) {
    this.#root = root;
    this.#cache = cache;
  }

  /** Returns the text from memory or the state directory, without opening `file`. */
  async getCached(file: VaultFile): Promise<DocumentTextResult | undefined> {
    const cached = this.#resultsByPath.get(file.path);
    if (cached?.key === getVersionKey(file)) return cached.result;
    const document = await this.#cache.read(file);
    return document && this.#cacheResult(file, { document, source: 'cache' });
  }

  extract(file: VaultFile, queueName: ExtractionQueue): Promise<DocumentTextResult> {
    if (file.problem) return Promise.resolve(createFailedResult(file.problem));
    const type = getDocumentType(file.path);
    if (type === undefined) return this.#readPlainText(file);
    const key = getVersionKey(file);
    const { queue, decoder } = this.#queues[queueName];
    const startExtraction = (): Promise<DocumentTextResult> =>
      queue.run(() => this.#extract(file, type.extractor, decoder));
    return getOrCreate(this.#extracting, key, () => startExtraction().finally(() => this.#extracting.delete(key)));
  }

  /** Frees the memory of one text. */
  evict(path: VaultPath): void {
    this.#resultsByPath.delete(path);
  }

  prune(retainedPaths: readonly VaultPath[]): Promise<void> {
    const retainedSet = new Set(retainedPaths);
    for (const path of this.#resultsByPath.keys()) if (!retainedSet.has(path)) this.#resultsByPath.delete(path);
    return this.#cache.prune(retainedPaths);
  }

  close(): void {
    this.#isClosed = true;
    for (const { decoder } of Object.values(this.#queues)) decoder.stop();
  }

  async #readPlainText(file: VaultFile): Promise<DocumentTextResult> {
    const readAt = Date.now();
    const read = await readFileBytes(this.#root, file, MAX_SEARCHED_TEXT_FILE_BYTES);
    if ('reason' in read) return createFailedResult(read);
    const source = isTooFresh({ ...read, created: 0 }, readAt) ? 'unsettled' : 'extraction';
    return { document: extractPlainText(file.path, read.bytes), source };
  }

  async #extract(file: VaultFile, extractor: string, decoder: MediaDecoder): Promise<DocumentTextResult> {
    const read = await readFileBytes(this.#root, file, MAX_DOCUMENT_BYTES);
    if (this.#isClosed) return createFailedResult(CLOSED_PROBLEM);
    if ('reason' in read) return createFailedResult(read);
    const document = await decoder.extract(extractor, read.bytes);
    if (document.problem?.code === 'IO') return createFailedResult(document.problem);
    await this.#cache.write(read, document);
    return this.#cacheResult(read, { document, source: 'extraction' });
  }

  #cacheResult(file: FileVersion, result: DocumentTextResult): DocumentTextResult {
    this.#resultsByPath.set(file.path, { key: getVersionKey(file), result });
    return result;
  }
}
