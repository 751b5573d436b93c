// Runs a template in a worker thread, with a timeout. The worker stops when idle.
import { on } from 'node:events';
import { createRequire } from 'node:module';
import { MessageChannel, Worker, type MessagePort } from 'node:worker_threads';
import { quote } from '../../core/errors.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import { SerialQueue } from '../serial-queue.ts';

export interface TemplateJob {
  source: string;
  templatePath: string;
  notePath: string;
  /** The note's state before the run. */
  note: { content: string; frontmatter: Properties; tags: string[] };
  /** Templater's run mode: 0 to create a note from a template, 2 to run the tags in the note itself. */
  runMode: number;
  now: number;
  seed: string;
  locale: string;
  week: { dow: number; doy: number };
}

export type SandboxRequest = [kind: string, ...texts: string[]];

/** The worker blocks on `signal` until its response is in `responses`. */
export type ResponseChannel = { responses: MessagePort; signal: Int32Array };

/** A template produced no text. The message completes a sentence that starts with "it". */
export class TemplateFailure extends Error {}

/** The template threw an error that Obsidian would also throw, so the sandbox is not the cause. */
export class TemplateScriptError extends TemplateFailure {}

/** QuickJS errors that may mean that the sandbox lacks an API or a resource. The engine gives them no codes. */
const SANDBOX_ERROR = /^ReferenceError|not a function|stack overflow|memory/;
const IDLE_TIMEOUT_MS = 5000;

/** Runs one template at a time, which bounds their total memory. */
const queue = new SerialQueue();
let thread: (ResponseChannel & { worker: Worker }) | undefined;
let idleTimer: NodeJS.Timeout | undefined;

function startThread(): NonNullable<typeof thread> {
  const { port1, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(createRequire(import.meta.url).resolve('#templater-worker'), {
    workerData: { responses: port2, signal } satisfies ResponseChannel,
    transferList: [port2],
  });
  // An error between runs must not crash the process.
  return { worker: worker.on('error', () => thread?.worker === worker && stopThread()), responses: port1, signal };
}

function stopThread(): void {
  void thread?.worker.terminate();
  thread = undefined;
}

export function createSizeLimitFailure(): TemplateFailure {
  return new TemplateFailure(`passed ${formatByteLimit(LIMITS.templateBytes)} of text`);
}

/** The kind `failed` reports an error that the template threw; `aborted`, one that the sandbox may have caused. */
function throwIfFailure([kind, text = '']: SandboxRequest): void {
  if (kind === 'large') throw createSizeLimitFailure();
  if (kind === 'missing') throw new TemplateFailure(`needs ${quote(text).slice(1, -1)}, which only Obsidian has`);
  // When it is out of memory, QuickJS may throw null because it cannot allocate an error.
  if (kind === 'outOfMemory' || (kind === 'failed' && /^(?:null|(?:InternalError: )?out of memory)$/.test(text)))
    throw new TemplateFailure(`passed ${formatByteLimit(LIMITS.templateMemoryBytes)} of memory`);
  if (kind !== 'failed' && kind !== 'aborted') return;
  const cause = `failed with ${quote(text)}`;
  throw kind === 'aborted' || SANDBOX_ERROR.test(text) ? new TemplateFailure(cause) : new TemplateScriptError(cause);
}

async function runJob(job: TemplateJob, handleRequest: (request: SandboxRequest) => unknown): Promise<string> {
  clearTimeout(idleTimer);
  const { worker, responses, signal } = (thread ??= startThread());
  const timeout = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  try {
    worker.ref();
    worker.postMessage(job);
    for await (const [request] of on(worker, 'message', { signal: timeout.signal }) as AsyncIterable<
      [SandboxRequest]
    >) {
      if (request[0] === 'done') {
        worker.unref();
        idleTimer = setTimeout(stopThread, IDLE_TIMEOUT_MS).unref();
        return request[1] ?? '';
      }
      throwIfFailure(request);
      // The timeout excludes the worker's startup.
      timer ??= setTimeout(() => timeout.abort(), LIMITS.templateMilliseconds);
      responses.postMessage(await handleRequest(request));
      Atomics.store(signal, 0, 1);
      Atomics.notify(signal, 0);
    }
    throw new Error('The message stream of the template worker ended.');
  } catch (error) {
    stopThread();
    throw timeout.signal.aborted ? new TemplateFailure(`ran for over ${LIMITS.templateMilliseconds / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Runs `job`, and returns its text. `handleRequest` serves the template's requests; an error that it throws ends the
 * run.
 */
export function runInSandbox(job: TemplateJob, handleRequest: (request: SandboxRequest) => unknown): Promise<string> {
  return queue.run(() => runJob(job, handleRequest));
}
