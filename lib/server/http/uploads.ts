// Upload URLs, the only way to write without a token. Each completes one call that an authenticated client has made.
import { randomBytes } from 'node:crypto';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Request, Response } from 'express';
import type { ToolResult } from '../../changes/outcome.ts';
import type { Call, Caller, Runtime } from '../../commands/command.ts';
import { saveAttachment } from '../../commands/obsidian/save-attachment.ts';
import { runCommand } from '../../commands/runner.ts';
import { getSystemErrorCode, onVaultError, VaultError } from '../../core/errors.ts';
import { isLoopback } from '../../core/urls.ts';
import { computeRevision } from '../../formats/text-file.ts';
import { SerialQueue } from '../../vault/serial-queue.ts';
import { BoundedMap } from '../oauth/limits.ts';
import { getAuthenticatedCaller } from './auth.ts';
import { sendPage, prefersHtml, type HtmlPage } from './page.ts';
import { logRejection, sendError } from './error-response.ts';
import { hashSecret } from './secrets.ts';
import { UPLOAD_TIMEOUT_MS, withUpload } from './upload-body.ts';
import {
  EXPIRED_UPLOAD_PAGE,
  UNKNOWN_STATE_PAGE,
  USED_UPLOAD_PAGE,
  buildSavedPage,
  buildStatePage,
  describeUploadState,
  UPLOAD_LIFETIME_MINUTES,
  buildUploadPage,
  type UploadSession,
} from './upload-pages.ts';
import { readUploadState, type SavedUpload, type UploadState } from './upload-state.ts';

/** A browser gets `page`. Other clients get `result`, which is a string for an error. */
type UploadResponse = [status: number, page: HtmlPage, result?: ToolResult | string];

const MAX_SESSION_COUNT = 1000;
const CLOSE_DELAY_MS = 500;
const EXPIRED_RESPONSE: UploadResponse = [
  404,
  EXPIRED_UPLOAD_PAGE,
  'This upload URL is unknown or has expired. Ask for a new one.',
];
const USED_RESPONSE: UploadResponse = [
  410,
  USED_UPLOAD_PAGE,
  'Not saved: this upload URL was used for an earlier upload. Ask for a new one.',
];
const NOTE_PROBLEM_MESSAGE =
  'A note cannot be edited as it is now, for example because a code block or comment in it is not closed. Ask your assistant to check the note, then try again.';
/**
 * The status and message for each error code. A tool's message may name other notes, so only errors about the uploaded
 * file have their own.
 */
const RESPONSE_BY_ERROR_CODE: Record<string, [status: number, message?: string]> = {
  INVALID_ARGUMENT: [400],
  TOO_LARGE: [413],
  TIMEOUT: [503, 'The server is busy. Try again in a minute.'],
  CONFLICT: [409, NOTE_PROBLEM_MESSAGE],
  UNSUPPORTED_ENCODING: [409, NOTE_PROBLEM_MESSAGE],
  ALREADY_EXISTS: [409, 'That path is taken by now. Ask your assistant for a link with another name.'],
  FILE_NOT_FOUND: [409, 'The note has been moved or deleted. Ask your assistant for a new link.'],
  NOT_ALLOWED: [403, 'That path is not writable. Ask your assistant for a new link.'],
};

function isExpired(session: UploadSession): boolean {
  return Date.now() >= session.expires || session.caller.isConnected?.() === false;
}

function createCall({ caller }: UploadSession): Call {
  return { caller, signal: new AbortController().signal };
}

/** Rethrows an error of the tool. One without `details` is about a note, and its message is meant for the model. */
function throwSaveError(error: VaultError): never {
  const isAboutNote = (error.code === 'INVALID_ARGUMENT' || error.code === 'TOO_LARGE') && error.details === undefined;
  throw isAboutNote ? new VaultError('CONFLICT', NOTE_PROBLEM_MESSAGE) : error;
}

/** Resolves after `UPLOAD_TIMEOUT_MS`, unless `response` closes first. */
function waitForTimeout(response: Response): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, UPLOAD_TIMEOUT_MS);
    response.once('close', () => clearTimeout(timer));
  });
}

export class Uploads {
  readonly #runtime: Runtime;
  /** Keyed by the hash of the URL's secret. */
  readonly #sessions = new BoundedMap<UploadSession>(MAX_SESSION_COUNT);
  /** Keeps only one file in memory at a time. Of two uploads to one URL, the first to complete is saved. */
  readonly #saveQueue = new SerialQueue();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Returns the caller of an authenticated `request`, with an `offerUpload` function that creates upload URLs. */
  readonly getCaller = (request: Request): Caller => {
    const caller = getAuthenticatedCaller(request);
    const scheme = isLoopback(request.hostname) ? 'http' : 'https';
    const origin = this.#runtime.settings.http.publicUrl ?? `${scheme}://${request.host}`;
    const offerUpload = (
      vault: string,
      { dryRun: _dryRun, diff: _diff, truncated: _truncated, ...result }: ToolResult,
    ): ToolResult => {
      const { path, embeddedIn } = result as Pick<UploadSession, 'path' | 'embeddedIn'>;
      const secret = randomBytes(24).toString('hex');
      const expires = Date.now() + UPLOAD_LIFETIME_MINUTES * 60_000;
      this.#sessions.set(hashSecret(secret), { vault, path, embeddedIn, caller, expires });
      return { uploadUrl: `${origin}/upload/${secret}`, expires: new Date(expires).toISOString(), ...result };
    };
    return { ...caller, offerUpload };
  };

  readonly handleRequest = async (request: Request, response: Response): Promise<void> => {
    const session = this.#sessions.get(hashSecret(String(request.params.secret)));
    const timeout = waitForTimeout(response);
    const [status, page, result] =
      session && !isExpired(session) ? await this.#handleSession(session, request, timeout) : EXPIRED_RESPONSE;
    const isBrowser = prefersHtml(request);
    // Drains the body, since a client that is interrupted sees only a connection reset. Waits for a browser to finish,
    // and briefly for other clients.
    const drained = finished(request.unpipe().resume()).catch(() => undefined);
    await Promise.race([drained, isBrowser ? timeout : sleep(1000)]);
    // A browser reads the response only once it can send no more. An immediate reset could make a proxy truncate it.
    if (isBrowser && !request.complete) setTimeout(() => request.complete || request.destroy(), CLOSE_DELAY_MS);
    if (typeof result === 'string') logRejection(response, status, result);
    if (isBrowser || result === undefined) sendPage(response, status, page);
    else if (typeof result === 'string') sendError(response, status, result);
    else response.status(status).json(result);
  };

  async #handleSession(session: UploadSession, request: Request, timeout: Promise<void>): Promise<UploadResponse> {
    if (request.method !== 'POST' && request.method !== 'PUT')
      return session.saved ? this.#reportState(session, session.saved) : [200, buildUploadPage(session)];
    return withUpload(request, this.#runtime.settings.stateDirectory, timeout, (readBytes, name) =>
      this.#saveQueue.run(async () => this.#receiveFile(session, await readBytes(), name)),
    ).catch((error: Error) => {
      if (session.saved) return USED_RESPONSE;
      const code = getSystemErrorCode(error) ?? error.name;
      const [status, message = error.message] = RESPONSE_BY_ERROR_CODE[code] ?? [
        500,
        `The server failed (${code}). Try again.`,
      ];
      return [status, buildUploadPage(session, message), message];
    });
  }

  async #receiveFile(session: UploadSession, bytes: Buffer, name: string): Promise<UploadResponse> {
    if (isExpired(session)) return EXPIRED_RESPONSE;
    const uploadRevision = computeRevision(bytes);
    // A reload, or a retry after a lost response, sends the same file again.
    if (session.saved)
      return session.saved.uploadRevision === uploadRevision
        ? this.#reportState(session, session.saved)
        : USED_RESPONSE;
    const input = { vault: session.vault, path: session.path, embed_in: session.embeddedIn };
    const call = { ...createCall(session), upload: { bytes, name } };
    const saved = (await runCommand(saveAttachment, input, this.#runtime, call).catch(
      onVaultError(throwSaveError),
    )) as SavedUpload;
    const { path, size, changeId, embeddedIn, convertedFrom } = saved;
    session.saved = { path, size, changeId, embeddedIn, convertedFrom, uploadRevision };
    const state: UploadState = {
      status: 'saved',
      path,
      embed: embeddedIn && { status: 'shown', notePath: embeddedIn },
    };
    return [201, buildSavedPage(session, state), { path, changeId, convertedFrom }];
  }

  async #reportState(session: UploadSession, saved: SavedUpload): Promise<UploadResponse> {
    const message = 'This upload URL has already been used.';
    const state = await readUploadState(this.#runtime, createCall(session), session.vault, saved).catch(
      onVaultError(() => undefined),
    );
    if (state === undefined) return [410, UNKNOWN_STATE_PAGE, `${message} It saved its file.`];
    return [410, buildStatePage(session, state), `${message} ${describeUploadState(state)} Path: ${state.path}`];
  }
}
