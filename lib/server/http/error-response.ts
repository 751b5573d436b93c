// Error responses and their log lines. Only the log shows the owner why a client was rejected.
import { STATUS_CODES, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Request, RequestHandler, Response } from 'express';
import { getSystemErrorCode } from '../../core/errors.ts';
import { log } from '../../core/log.ts';
import { markup, buildNoticePage, sendPage, prefersHtml, type HtmlPage } from './page.ts';
import { createRateLimiter } from './rate-limit.ts';

const MAX_PATH_LENGTH = 100;
const MAX_CAUSE_LENGTH = 700;
const SUMMARY_DELAY_MS = 10_000;
const STATUS_BY_CLIENT_ERROR: Record<string, number> = { HPE_HEADER_OVERFLOW: 431, ERR_HTTP_REQUEST_TIMEOUT: 408 };
const tryAcquireLogSlot = createRateLimiter(30, 2000);
const loggedResponses = new WeakSet<ServerResponse>();
let suppressedCount = 0;

/** Returns the request's path for the log, without the query or long segments, which could be secrets. */
function redactPath({ originalUrl }: Request): string {
  const [path = ''] = originalUrl.split('?', 1);
  const isSafeToLog = (segment: string): boolean => segment.length < 16 || /^(?:oauth|openid)-[a-z-]+$/.test(segment);
  const segments = path.slice(0, MAX_PATH_LENGTH).split('/');
  return segments.map((segment) => (isSafeToLog(segment) ? segment : '…')).join('/');
}

function logSummary(): void {
  log(`Rejected ${suppressedCount} more requests, too many to list.`);
  suppressedCount = 0;
}

function logWithinLimit(requestDescription: string, status: number, cause: string): void {
  if (tryAcquireLogSlot())
    return log(`Rejected ${requestDescription} with ${status}: ${cause.slice(0, MAX_CAUSE_LENGTH)}`);
  if (suppressedCount === 0) setTimeout(logSummary, SUMMARY_DELAY_MS).unref();
  suppressedCount++;
}

/** Logs why the request of `response` was rejected. Only the first `cause` for each request is logged. */
export function logRejection(response: ServerResponse, status: number, cause: string): void {
  if (loggedResponses.has(response)) return;
  loggedResponses.add(response);
  const request = response.req as Request;
  logWithinLimit(`${request.method} ${redactPath(request)}`, status, cause);
}

/** Suppresses the log line for `response`, whose error an earlier request has already logged. */
export function skipLog(response: ServerResponse): void {
  loggedResponses.add(response);
}

/** Handles a request that Node cannot parse. Sends the same response as Node's default handler, and also logs it. */
export function rejectMalformedRequest(error: Error, socket: Duplex): void {
  const code = getSystemErrorCode(error) ?? '';
  const status = STATUS_BY_CLIENT_ERROR[code] ?? 400;
  if (socket.writable && code !== 'ECONNRESET') {
    logWithinLimit('a request', status, `It could not be parsed as plain HTTP (${code}).`);
    socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
  }
  socket.destroy();
}

/** Logs the error responses that a library sends without `logRejection`. */
export const logRemainingRejections: RequestHandler = (_request, response, next) => {
  response.once('finish', () => {
    const { statusCode } = response;
    if (statusCode >= 400)
      logRejection(response, statusCode, `${STATUS_CODES[statusCode]}. The response has the details.`);
  });
  next();
};

function buildRejectionPage(message: string): HtmlPage {
  const text = markup`<p>This is a Vaultwright server, which lets an AI assistant use its owner’s notes. If a link led you here, ask the assistant for a new one.</p>
<p class="quiet detail">${message}</p>`;
  return buildNoticePage('stopped', 'This request was rejected', text);
}

/** Logs the error, and sends it as a JSON-RPC error, which MCP clients can display, or as a page to a browser. */
export function sendError(response: Response, status: number, message: string, code: number = -32000): void {
  logRejection(response, status, message);
  if (prefersHtml(response.req)) sendPage(response, status, buildRejectionPage(message));
  else response.status(status).json({ jsonrpc: '2.0', id: null, error: { code, message } });
}
