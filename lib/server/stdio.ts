import {
  parseJSONRPCMessage,
  ProtocolErrorCode,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { isMapping } from '../core/json.ts';
import type { Runtime } from '../commands/command.ts';
import { formatByteLimit, LIMITS } from '../core/limits.ts';
import { flushAndExit, registerStopSignals } from './exit.ts';
import { createServerFactory } from './mcp.ts';

const NEWLINE = 10;
const SHUTDOWN_TIMEOUT_MS = 30_000;

function writeError(id: unknown, code: ProtocolErrorCode, message: string): void {
  const responseId = typeof id === 'string' || typeof id === 'number' ? id : null;
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id: responseId, error: { code, message } })}\n`);
}

/** False for a notification or a response, even an invalid one: otherwise two peers could exchange errors forever. */
function expectsResponse(value: unknown): boolean {
  if (!isMapping(value)) return true;
  if ('method' in value) return 'id' in value || typeof value.method !== 'string';
  return !('result' in value || 'error' in value);
}

function rejectInvalidMessage(value: unknown): void {
  const isBatch = Array.isArray(value) && value.length > 0;
  const errorMessage = isBatch
    ? 'JSON-RPC batches are not supported over stdio. Send one message per line.'
    : 'This is not a valid request. Send jsonrpc "2.0", a string or integer id, a method, and any params as an object.';
  const ids = (isBatch ? (value as unknown[]) : [value])
    .filter(expectsResponse)
    .map((request) => (isMapping(request) ? request.id : undefined));
  for (const id of new Set(ids)) writeError(id, ProtocolErrorCode.InvalidRequest, errorMessage);
}

/** Parses `line`. If it is not a valid message, writes the error response and returns undefined. */
function parseMessage(line: string): JSONRPCMessage | undefined {
  let value: unknown;
  try {
    value = JSON.parse(line);
    return parseJSONRPCMessage(value);
  } catch {
    if (value !== undefined) rejectInvalidMessage(value);
    else writeError(null, ProtocolErrorCode.ParseError, 'The line is not valid JSON. Send one message per line.');
    return undefined;
  }
}

/**
 * Replaces the SDK's stdio transport, which drops pending calls when stdin ends, and shuts down on an oversized line.
 */
class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  readonly #pendingIds = new Set<unknown>();
  #onIdle: (() => void) | undefined;
  #chunks: Buffer[] = [];
  #length = 0;

  async start(): Promise<void> {
    process.stdin.on('data', (chunk: Buffer) => {
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        this.#appendChunk(chunk.subarray(start, end));
        this.endLine();
      }
      this.#appendChunk(chunk.subarray(start));
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    process.stdout.write(serializeMessage(message));
    if (!('method' in message)) this.#resolveRequest(message.id);
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  /** Resolves when every pending request has its response, or after `SHUTDOWN_TIMEOUT_MS`. */
  waitUntilIdle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      setTimeout(resolve, SHUTDOWN_TIMEOUT_MS);
      this.#resolveRequest(undefined);
    });
  }

  endLine(): void {
    const line = Buffer.concat(this.#chunks).toString().trim();
    const length = this.#length;
    this.#chunks = [];
    this.#length = 0;
    if (length > LIMITS.requestBytes) return this.#rejectOversizedLine(line);
    const message = line === '' ? undefined : parseMessage(line);
    if (message === undefined) return;
    if ('method' in message && 'id' in message && message.method !== 'subscriptions/listen')
      this.#pendingIds.add(message.id);
    if ('method' in message && message.method === 'notifications/cancelled')
      this.#resolveRequest(message.params?.requestId);
    this.onmessage?.(message);
  }

  /**
   * Beyond `LIMITS.requestBytes`, retains only the first and last chunks, since a request's id is at its start or end.
   */
  #appendChunk(chunk: Buffer): void {
    this.#length += chunk.length;
    this.#chunks.push(chunk);
    if (this.#length > LIMITS.requestBytes) this.#chunks.splice(2, this.#chunks.length - 4);
  }

  #rejectOversizedLine(truncatedLine: string): void {
    const rawId =
      /^[^{]*\{[^{]*?"id"\s*:\s*(\d+|"[\w.:-]*")/.exec(truncatedLine.slice(0, 300))?.[1] ??
      /"id"\s*:\s*(\d+|"[\w.:-]*")[^{}]*\}\s*$/.exec(truncatedLine.slice(-300))?.[1];
    const errorMessage = `The request is larger than ${formatByteLimit(LIMITS.requestBytes)}. Send the text in several appends.`;
    writeError(rawId === undefined ? null : JSON.parse(rawId), ProtocolErrorCode.InvalidRequest, errorMessage);
  }

  #resolveRequest(id: unknown): void {
    this.#pendingIds.delete(id);
    if (this.#pendingIds.size === 0) this.#onIdle?.();
  }
}

export async function serveOverStdio(runtime: Runtime): Promise<void> {
  const transport = new LineTransport();
  const createServer = await createServerFactory(runtime, 'stdio');
  serveStdio(() => createServer({ via: 'stdio' }), { transport });
  async function shutDown(): Promise<void> {
    process.stdin.pause();
    await transport.waitUntilIdle();
    await runtime.vaults.close();
  }
  registerStopSignals(() => {
    runtime.vaults.abortIndexBuilds();
    return shutDown();
  });
  process.stdin.once('end', () => {
    transport.endLine();
    void shutDown().then(() => flushAndExit(0));
  });
}
