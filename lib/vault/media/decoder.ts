// Runs a media worker under time and memory limits. The worker stops when idle.
import fs from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { getSystemErrorCode, type ReadError } from '../../core/errors.ts';
import { createDocumentText, type DocumentText } from '../../formats/document-text.ts';
import { DECODING_LIMITS, createLimitProblem, type DecodingLimits } from './limits.ts';
import type { ExtractionJob, MediaJobResult, MediaJob, EncodedImage, MediaWorkerMessage } from './messages.ts';

declare const WebAssembly: { compile: (bytes: Uint8Array) => Promise<object> };

const moduleRequire = createRequire(import.meta.url);
const IDLE_TIMEOUT_MS = 1000;
const WATCHDOG_INTERVAL_MS = 100;
const MAX_HEAP_MIB = 512;
const MAGICK_WASM = '@imagemagick/magick-wasm/magick.wasm';
const INTERRUPTED_PROBLEM: ReadError = { code: 'IO', reason: 'was not read, because the decoder stopped; try again' };

/** Returns the RSS minus the main thread's heap. It covers WebAssembly memory, which a worker's heap limit does not. */
function getNonHeapBytes(): number {
  const { rss, heapTotal } = process.memoryUsage();
  return rss - heapTotal;
}

/** Extracts text or renders images, one file at a time. The input buffer is transferred to the worker. */
export class MediaDecoder {
  readonly #limits: DecodingLimits;
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  /** Compiled once, since each worker that read the file itself would leave two copies of it in the allocator. */
  #magickModule: object | undefined;

  constructor(limits: DecodingLimits = DECODING_LIMITS) {
    this.#limits = limits;
  }

  /** Runs the named `extractor`. If a limit is exceeded, the result has the pages completed so far. */
  async extract(extractor: string, bytes: Uint8Array): Promise<DocumentText> {
    const document = createDocumentText();
    let characterCount = 0;
    const problem = await this.#run({ kind: 'text', extractor, bytes }, (message): MediaJobResult => {
      if ('pageCount' in message) document.pageCount = message.pageCount;
      if (!('text' in message)) return;
      const { text, label = '', gap, annotations = [] } = message;
      characterCount +=
        text.length + label.length + annotations.map((annotation) => JSON.stringify(annotation)).join('').length;
      if (characterCount > this.#limits.characters) return createLimitProblem('characters', this.#limits);
      const page = document.pages.push(text);
      document.pageCount = Math.max(document.pageCount, page);
      if (label !== '') document.labels.push({ page, label });
      if (gap) document.gaps.push({ page, gap });
      for (const annotation of annotations) document.annotations.push({ page, ...annotation });
    });
    return { ...document, problem: problem as ReadError | undefined };
  }

  async render(job: MediaJob): Promise<EncodedImage | ReadError> {
    this.#magickModule ??= await WebAssembly.compile(await fs.readFile(moduleRequire.resolve(MAGICK_WASM)));
    return this.#run(job) as Promise<EncodedImage | ReadError>;
  }

  stop(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  /** Aborts `job` if `handleReport` returns a problem. */
  #run(
    job: MediaJob | ExtractionJob,
    handleReport?: (message: MediaWorkerMessage) => MediaJobResult,
  ): Promise<MediaJobResult> {
    clearTimeout(this.#idleTimer);
    const limits = this.#limits;
    const worker = (this.#worker ??= this.#start());
    const deadline = performance.now() + limits.milliseconds;
    const maxNonHeapBytes = getNonHeapBytes() + limits.memoryBytes;

    return new Promise((resolve) => {
      const finishJob = (result: MediaJobResult): void => {
        clearInterval(watchdog);
        worker.off('message', onReport).off('error', onError).off('exit', onError).unref();
        this.#idleTimer = setTimeout(() => this.stop(), IDLE_TIMEOUT_MS).unref();
        resolve(result);
      };
      const abortJob = (problem: MediaJobResult): void => {
        this.stop();
        finishJob(problem);
      };
      const onError = (error: unknown): void =>
        abortJob(
          getSystemErrorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY'
            ? createLimitProblem('memoryBytes', limits)
            : INTERRUPTED_PROBLEM,
        );
      const onReport = (message: MediaWorkerMessage): void => {
        const problem = handleReport?.(message);
        if (problem) abortJob(problem);
        else if ('result' in message) finishJob(message.result);
      };
      const watchdog = setInterval(() => {
        if (performance.now() > deadline) abortJob(createLimitProblem('milliseconds', limits));
        else if (getNonHeapBytes() > maxNonHeapBytes) abortJob(createLimitProblem('memoryBytes', limits));
      }, WATCHDOG_INTERVAL_MS);
      worker.on('message', onReport).on('error', onError).on('exit', onError);
      worker.postMessage(job, [job.bytes.buffer as ArrayBuffer]);
    });
  }

  #start(): Worker {
    const worker = new Worker(moduleRequire.resolve('#media-worker'), {
      workerData: this.#magickModule,
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MIB },
    });
    // An error between jobs must not crash the process.
    return worker.on('error', () => {
      if (this.#worker === worker) this.#worker = undefined;
    });
  }
}
