// The worker that runs templates, each in a new QuickJS instance.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { parentPort, receiveMessageOnPort, workerData, type MessagePort } from 'node:worker_threads';
import type * as QuickJs from 'quickjs-emscripten-core';
import { LIMITS } from '../../core/limits.ts';
import type { VaultPath } from '../../core/paths.ts';
import { selectBlockById } from '../../formats/markdown/block-selection.ts';
import { requireSection } from '../../formats/markdown/sections.ts';
import { Note } from '../../formats/note.ts';
import { compileTemplaterScript } from '../../formats/plugins/templater.ts';
import { runGuest } from './guest.ts';
import type { ResponseChannel, TemplateJob, SandboxRequest } from './sandbox.ts';
import { createUrlApi, serveSearchParams, serveUrl } from './url-api.ts';

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => object;
};

const MEMORY_PAGES = { initial: 256, maximum: LIMITS.templateMemoryBytes / 65_536 };
const STACK_BYTES = 256 * 1024;
const MAX_OPTION_COUNT = 10_000;
const VARIANT = '@jitl/quickjs-wasmfile-release-sync';

const require = createRequire(import.meta.url);
const { newQuickJSWASMModuleFromVariant, newVariant } = require('quickjs-emscripten-core') as typeof QuickJs;
const variant = (require(VARIANT) as { default: QuickJs.QuickJSSyncVariant }).default;
const wasmModule = new WebAssembly.Module(fs.readFileSync(require.resolve(`${VARIANT}/wasm`)));
const port = parentPort as MessagePort;
const { responses, signal } = workerData as ResponseChannel;

function readLibrarySource(name: string): string | undefined {
  if (/^(?:serialize|deserialize|types)\.js$/.test(name))
    return fs.readFileSync(require.resolve('@ungap/structured-clone').replace(/index\.js$/, name), 'utf8');
  const file = name === 'moment' ? 'min/moment.min' : /^locale\/[a-z-]+$/.exec(name)?.[0];
  const path = file && require.resolve('moment').replace(/moment\.js$/, `${file}.js`);
  return path && fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : undefined;
}

/** Returns the entire `source` if `section` does not exist. */
function extractSection(source: string, section: string): string {
  const note = new Note('note.md' as VaultPath, { source, encoding: 'utf-8' });
  try {
    const { start, end } = section.startsWith('^') ? selectBlockById(note, section) : requireSection(note, section, 1);
    return section.startsWith('^') ? note.text.slice(start, end).trimEnd() : note.text.slice(start, end);
  } catch {
    return source;
  }
}

/** The requests that need no vault. */
const SERVICES = new Map<string, (...texts: string[]) => unknown>([
  ['library', readLibrarySource],
  ['compile', compileTemplaterScript],
  ['section', (source, section) => (section ? extractSection(source, section) : source)],
  ['date', (text) => String(Date.parse(text))],
  ['url', serveUrl],
  ['searchParams', serveSearchParams],
  ['random', (seed) => createHash('sha256').update(seed).digest().readUIntBE(0, 6) / 2 ** 48],
]);

/** Blocks, since `tp.file.find_tfile` is synchronous. A request that ends the run gets no response. */
function callMainThread(request: SandboxRequest): unknown {
  Atomics.store(signal, 0, 0);
  port.postMessage(request);
  // The notification for the previous response may arrive late.
  while (Atomics.load(signal, 0) === 0) Atomics.wait(signal, 0, 0);
  return receiveMessageOnPort(responses)?.message;
}

async function runJob(job: TemplateJob): Promise<SandboxRequest> {
  // QuickJS's own memory limit is not enforced reliably. Handles are not freed, since the entire instance is discarded.
  const wasmMemory = new WebAssembly.Memory(MEMORY_PAGES);
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  runtime.setModuleLoader(() => callMainThread(['missing', 'import']) as never);
  const context = runtime.newContext();
  let finalRequest: SandboxRequest = ['aborted', 'It waits for something that never comes, or ran out of memory'];
  const host = context.newFunction('host', (json) => {
    const request = (JSON.parse(context.getString(json)) as unknown[]).map(String) as SandboxRequest;
    const [kind, ...texts] = request;
    if (texts.length > MAX_OPTION_COUNT) callMainThread(['failed', `It offers over ${MAX_OPTION_COUNT} options`]);
    if (Buffer.byteLength(request.join('')) > LIMITS.templateBytes) callMainThread(['large']);
    // Code that was not awaited may still be running.
    const service = ['done', 'failed', 'aborted'].includes(kind)
      ? () => void (finalRequest = request)
      : SERVICES.get(kind);
    const response = service ? service(...texts) : callMainThread(request);
    return context.newString(JSON.stringify(response ?? null));
  });
  const start = context
    .evalCode(`(host, job) => (${runGuest.toString()})(host, JSON.parse(job), ${createUrlApi.toString()})`)
    .unwrap();
  callMainThread(['started']);
  context.callFunction(start, context.undefined, host, context.newString(JSON.stringify(job))).unwrap();
  runtime.executePendingJobs().unwrap();
  return finalRequest;
}

port.on('message', (job: TemplateJob) => {
  void runJob(job)
    .catch((error: unknown): SandboxRequest =>
      error instanceof RangeError ? ['aborted', 'stack overflow'] : ['outOfMemory'],
    )
    .then((finalRequest) => port.postMessage(finalRequest));
});
