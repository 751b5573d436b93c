// Provides the text of one document, and adds the pages of all documents to the search index.
import { setTimeout as sleep } from 'node:timers/promises';
import { getOrCreate } from '../../core/collections.ts';
import { throwIfAborted } from '../../core/errors.ts';
import { CooperativeScheduler } from '../../core/cooperative-scheduler.ts';
import { isWithin } from '../../core/paths.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import {
  addFileText,
  FileCollection,
  type FileDocument,
  type FileEntry,
  type ExtractionWarning,
} from '../../index/full-text/file-index.ts';
import { MemoryPartBuilder } from '../../index/full-text/memory-part.ts';
import { listPassages } from '../../index/full-text/passages.ts';
import { getBlankPageWarnings, getExtractionWarnings, type DocumentText } from '../../formats/document-text.ts';
import { getDocumentType, isPdf } from '../../formats/document-types.ts';
import { log } from '../../core/log.ts';
import { MAX_INDEXED_CHARACTER_COUNT } from './limits.ts';
import type { DocumentTextResult, DocumentTexts } from './document-texts.ts';

/** Lets the search that triggered background work send its response first. */
const START_DELAY_MS = 20;
/** The most that a search of notes reads and indexes of pending text files before it responds. */
const MAX_INLINE_BYTES = 256 * 1024;
const MAX_INLINE_FILE_COUNT = 100;
/** Encoding an index part blocks other calls, so a part ends after this many characters. */
const MAX_PART_LENGTH = 250_000;
/** Clients time out after a minute. */
const MAX_WAIT_MS = 50_000;
const INDEX_FULL_WARNING = `is searched by name only, since other documents fill the limit of ${MAX_INDEXED_CHARACTER_COUNT / 1e6} million characters; exclude some in Obsidian`;

/** Waits for `work`, for at most `timeoutMs`. Throws if `signal` aborts. `work` continues in either case. */
async function waitForWork(work: Promise<unknown>, signal: AbortSignal, timeoutMs?: number): Promise<void> {
  throwIfAborted(signal);
  await new Promise<unknown>((resolve, reject) => {
    const timer = timeoutMs === undefined ? undefined : setTimeout(resolve, timeoutMs);
    signal.addEventListener('abort', resolve);
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', resolve);
    });
  });
  throwIfAborted(signal);
}

function isStored({ file }: FileEntry): boolean {
  return getDocumentType(file.path) !== undefined;
}

function buildExtractionWarning(path: string, document: DocumentText): ExtractionWarning | undefined {
  const { pages, gaps, problem } = document;
  const isBlankPdf = isPdf(path) && pages.every((text) => text === '');
  const [reason] = [...getExtractionWarnings(document), ...(isBlankPdf ? getBlankPageWarnings(document) : [])];
  const isScan = !problem && gaps.length > 0 && gaps.every(({ gap }) => gap === 'scan');
  return reason === undefined ? undefined : { reason, isScan };
}

export class DocumentIndexer {
  readonly #texts: DocumentTexts;
  /** False for a shell command, which does no work in the background. */
  readonly isLongLived: boolean;
  /** Returns a snapshot without rescanning the disk. */
  readonly #getCachedSnapshot: () => Promise<Snapshot>;
  /** The files whose read failed transiently. */
  readonly #retryableFiles = new WeakSet<FileEntry>();
  /** The files that have no stored text. */
  readonly #uncachedFiles = new WeakSet<FileEntry>();
  readonly #pendingAdditions = new WeakMap<FileEntry, Promise<void>>();
  /** The latest index, and its `documentChangeCount` when the cached texts were last pruned. */
  #index: FileCollection | undefined;
  #prunedChangeCount: number | undefined;
  /** The index of the excluded directory that was searched last. */
  #directoryIndex: { snapshot: Snapshot; index: FileCollection } | undefined;
  /** Text files are not indexed until the first search, since each start would have to read them again. */
  #hasSearched = false;
  #isWorking = false;
  #isClosed = false;

  constructor(texts: DocumentTexts, isLongLived: boolean, getCachedSnapshot: () => Promise<Snapshot>) {
    this.#texts = texts;
    this.isLongLived = isLongLived;
    this.#getCachedSnapshot = getCachedSnapshot;
  }

  /** Returns the text of `file`. Extracts it again if a cached extraction hit a limit before `page`. */
  async getText(file: VaultFile, page: number, signal: AbortSignal): Promise<DocumentText> {
    const stored = await this.#texts.getCached(file);
    // An earlier run may have hit a limit only because the computer was busy.
    const shouldRetry =
      stored?.source === 'cache' &&
      stored.document.pages.length < page &&
      ['TIMEOUT', 'TOO_LARGE'].includes(stored.document.problem?.code ?? '');
    if (stored && !shouldRetry) return stored.document;
    const result = this.#texts.extract(file, 'named');
    await waitForWork(result, signal);
    return (await result).document;
  }

  /** Starts to index the documents that have an extractor, in the background. */
  async start(): Promise<void> {
    this.#updateIndex(await this.#getCachedSnapshot());
  }

  /**
   * Returns the file index of the cached snapshot. The newest text files are added at once, and other missing texts
   * in the background. If `directory` is excluded, it returns a separate index of that directory,
   * which only `complete` fills.
   */
  async getIndex(directory: string = ''): Promise<FileCollection> {
    const snapshot = await this.#getCachedSnapshot();
    const includingSnapshot = snapshot.includeDirectory(directory);
    this.#hasSearched = true;
    const index =
      includingSnapshot === snapshot
        ? this.#updateIndex(snapshot)
        : this.#getDirectoryIndex(includingSnapshot, directory);
    await this.#addNewestTextFiles(index, directory);
    return index;
  }

  /** Waits until `index` has the pages of the documents in `directory`. A server waits at most `MAX_WAIT_MS`. */
  async complete(index: FileCollection, directory: string, signal: AbortSignal): Promise<void> {
    for (const indexed of index.extractionWarnings.keys())
      if (this.#retryableFiles.delete(indexed)) index.pendingEntries.add(indexed);
    this.#startWork(index);
    if (!this.#hasWork(index)) return;
    const work = this.#pruneTexts(index).then(() => this.#fill(index, directory, signal));
    await waitForWork(work, signal, this.isLongLived ? MAX_WAIT_MS : undefined);
  }

  close(): void {
    this.#isClosed = true;
    this.#texts.close();
  }

  #updateIndex(snapshot: Snapshot): FileCollection {
    const index = (this.#index ??= new FileCollection());
    index.update(snapshot.files);
    this.#startWork(index);
    return index;
  }

  /** Makes a text file that was just saved or edited searchable without waiting for the background work. */
  async #addNewestTextFiles(index: FileCollection, directory: string): Promise<void> {
    for (const entry of index.unsettledEntries) index.pendingEntries.add(entry);
    const entries = [...index.pendingEntries]
      .filter((entry) => isWithin(entry.file.path, directory) && !isStored(entry))
      .sort((first, second) => second.file.modified - first.file.modified)
      .slice(0, MAX_INLINE_FILE_COUNT);
    let remainingBytes = MAX_INLINE_BYTES;
    for (const entry of entries) {
      if (entry.file.size > remainingBytes) continue;
      remainingBytes -= entry.file.size;
      await this.#add(index, entry, await this.#texts.extract(entry.file, 'bulk'));
    }
  }

  #getDirectoryIndex(snapshot: Snapshot, directory: string): FileCollection {
    if (this.#directoryIndex?.snapshot === snapshot) return this.#directoryIndex.index;
    const index = new FileCollection();
    index.update(snapshot.files.filter(({ path }) => isWithin(path, directory)));
    this.#directoryIndex = { snapshot, index };
    return index;
  }

  #startWork(index: FileCollection): void {
    if (this.#isWorking || !this.isLongLived || !this.#hasWork(index)) return;
    this.#isWorking = true;
    void this.#runBackgroundWork()
      .catch(() => log('Reading documents in the background failed unexpectedly.'))
      .finally(() => (this.#isWorking = false));
  }

  #hasWork(index: FileCollection): boolean {
    if (this.#isClosed) return false;
    return index.documentChangeCount !== this.#prunedChangeCount || this.#listPendingEntries(index).length > 0;
  }

  #listPendingEntries(index: FileCollection): FileEntry[] {
    return [...index.pendingEntries].filter((entry) => this.#hasSearched || isStored(entry));
  }

  async #runBackgroundWork(): Promise<void> {
    await sleep(START_DELAY_MS, undefined, { ref: false });
    for (let index = this.#index; index && this.#hasWork(index); index = this.#index) {
      await this.#pruneTexts(index);
      await this.#fill(index, '');
    }
  }

  /** Drops the texts of files that are gone, hidden or excluded. */
  async #pruneTexts(index: FileCollection): Promise<void> {
    if (index !== this.#index || index.documentChangeCount === this.#prunedChangeCount) return;
    this.#prunedChangeCount = index.documentChangeCount;
    await this.#texts.prune([...index.entries.keys()].filter(getDocumentType));
  }

  /** Indexes cached texts first and then the smallest files, so that most files become searchable early. */
  async #fill(index: FileCollection, directory: string, signal?: AbortSignal): Promise<void> {
    const files = this.#listPendingEntries(index).filter(({ file }) => isWithin(file.path, directory));
    files.sort((first, second) => first.file.size - second.file.size);
    const isCurrent = (): boolean => index === this.#index || index === this.#directoryIndex?.index;
    const isNeeded = (indexed: FileEntry): boolean =>
      index.pendingEntries.has(indexed) && isCurrent() && !this.#isClosed && !signal?.aborted;
    for (const indexed of files) {
      if (!isNeeded(indexed) || this.#uncachedFiles.has(indexed)) continue;
      const stored = isStored(indexed) ? await this.#texts.getCached(indexed.file) : undefined;
      if (stored) await this.#add(index, indexed, stored);
      else this.#uncachedFiles.add(indexed);
    }
    for (const indexed of files) {
      // A direct read may have extracted it meanwhile.
      const stored = isNeeded(indexed) && isStored(indexed) ? await this.#texts.getCached(indexed.file) : undefined;
      if (isNeeded(indexed))
        await this.#add(index, indexed, stored ?? (await this.#texts.extract(indexed.file, 'bulk')));
    }
  }

  /** Deduplicates concurrent additions of one file, by the background task and a waiting search. */
  #add(index: FileCollection, indexed: FileEntry, result: DocumentTextResult): Promise<void> {
    const addPages = (): Promise<void> => this.#addPages(index, indexed, result);
    return getOrCreate(this.#pendingAdditions, indexed, () =>
      addPages().finally(() => this.#pendingAdditions.delete(indexed)),
    );
  }

  async #addPages(index: FileCollection, indexed: FileEntry, { document, source }: DocumentTextResult): Promise<void> {
    if (!index.pendingEntries.has(indexed)) return;
    const isWithinLimit =
      document.pages.reduce((sum, text) => sum + text.length, index.textLength) <= MAX_INDEXED_CHARACTER_COUNT;
    if (!isWithinLimit) this.#texts.evict(indexed.file.path);
    const scheduler = new CooperativeScheduler();
    const builder = new MemoryPartBuilder<FileDocument>();
    let partLength = 0;
    for (const passage of isWithinLimit ? listPassages(indexed.file.path, document) : []) {
      addFileText(builder, indexed, passage);
      partLength += passage.text.length;
      if (partLength > MAX_PART_LENGTH) {
        builder.finish();
        partLength = 0;
      }
      await scheduler.yieldIfDue();
      if (!index.pendingEntries.has(indexed)) return;
    }
    index.setTexts(indexed, builder.finish());
    const warning = isWithinLimit
      ? buildExtractionWarning(indexed.file.path, document)
      : { reason: INDEX_FULL_WARNING, isScan: false };
    if (warning === undefined) index.extractionWarnings.delete(indexed);
    else index.extractionWarnings.set(indexed, warning);
    if (source === 'none') this.#retryableFiles.add(indexed);
    if (source === 'unsettled') index.unsettledEntries.add(indexed);
    else index.unsettledEntries.delete(indexed);
    index.pendingEntries.delete(indexed);
  }
}
