// The entry point of a media worker. Each library is loaded by the first job that needs it.
import { parentPort, type MessagePort } from 'node:worker_threads';
import type { ReadError } from '../../core/errors.ts';
import { ExtractionError, type Extractor } from './extractor.ts';
import type { ExtractionJob, MediaJobResult, MediaJob, MediaWorkerMessage } from './messages.ts';

declare const WebAssembly: { RuntimeError: ErrorConstructor };

const DAMAGED_PROBLEM: ReadError = { code: 'INVALID_ARGUMENT', reason: 'is damaged; get another copy' };

const port = parentPort as MessagePort;
const sendMessage = (message: MediaWorkerMessage): void => port.postMessage(message);
// Standard output is reserved for the MCP protocol.
console.log = console.warn = console.error = (): void => undefined;

async function runExtractor({ extractor, bytes }: ExtractionJob): Promise<ReadError | undefined> {
  // The bundler includes each module that matches this pattern.
  const { extractPages } = (await import(`./extractors/${extractor}.ts`)) as { extractPages: Extractor };
  try {
    await extractPages(bytes, { setPageCount: (pageCount) => sendMessage({ pageCount }), addPage: sendMessage });
    return undefined;
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return error instanceof ExtractionError ? error.problem : DAMAGED_PROBLEM;
  }
}

async function runJob(job: MediaJob | ExtractionJob): Promise<MediaJobResult> {
  if (job.kind === 'text') return runExtractor(job);
  if (job.kind === 'page') return (await import('./pdf-render.ts')).renderPage(job);
  return (await import('./magick.ts')).convertImage(job);
}

// A library crash is left uncaught to terminate the worker, since its memory may be corrupt.
port.on('message', (job: MediaJob | ExtractionJob) => void runJob(job).then((result) => sendMessage({ result })));
