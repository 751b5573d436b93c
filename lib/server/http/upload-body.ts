// Receives one file from a request. The file is spooled to disk, so that slow clients cannot exhaust the memory.
import { randomUUID } from 'node:crypto';
import fs, { type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { finished, type Readable } from 'node:stream';
import type { Request } from 'express';
import { createInvalidArgumentError, VaultError } from '../../core/errors.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';

const UPLOAD_TIMEOUT_MINUTES = 5;
export const UPLOAD_TIMEOUT_MS = UPLOAD_TIMEOUT_MINUTES * 60_000;
const MAX_CONCURRENT_UPLOAD_COUNT = 50;
const TOO_LARGE_ERROR = new VaultError(
  'TOO_LARGE',
  `The file is larger than ${formatByteLimit(LIMITS.attachmentBytes)}. Choose a smaller one.`,
);
const INCOMPLETE_ERROR = createInvalidArgumentError('The upload is incomplete. Retry it.');
// Its status is not 408, on which Chromium sends the entire file again if the connection was a reused one.
const TIMEOUT_ERROR = createInvalidArgumentError(
  `The upload took longer than ${UPLOAD_TIMEOUT_MINUTES} minutes. Retry it on a faster connection, or choose a smaller file.`,
);
let activeUploadCount = 0;

async function copyStream(source: Readable, spool: FileHandle): Promise<void> {
  let size = 0;
  // Destroying the request would make it impossible to send an error response.
  for await (const chunk of source.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LIMITS.attachmentBytes) throw TOO_LARGE_ERROR;
    await spool.writeFile(chunk);
  }
}

/** Copies the file in a multipart form to `spool`, and returns its file name. */
async function copyFormFile(request: Request, spool: FileHandle): Promise<string> {
  const form = (await import('busboy')).default({ headers: request.headers, limits: { files: 1 } });
  return new Promise((resolve, reject) => {
    let copyResult = Promise.resolve('');
    form.on('file', (_field, file, { filename = '' }) => {
      copyResult = copyStream(file.on('error', reject), spool).then(() => filename);
      copyResult.catch(reject);
    });
    form.on('filesLimit', () => reject(createInvalidArgumentError('This link accepts one file. Choose only one.')));
    form.on('error', reject).on('close', () => resolve(copyResult));
    finished(request, (error) => error && reject(error));
    request.pipe(form);
  });
}

async function readSpool(spool: FileHandle, size: number): Promise<Buffer> {
  const { buffer, bytesRead } = await spool.read(Buffer.alloc(size), 0, size, 0);
  if (bytesRead < size) throw INCOMPLETE_ERROR;
  return buffer;
}

/**
 * Spools the uploaded file, then calls `consumeFile`. `name` is empty unless the file was sent in a form. Throws if
 * `timeout` resolves before the file is complete.
 */
export async function withUpload<Result>(
  request: Request,
  stateDirectory: string,
  timeout: Promise<void>,
  consumeFile: (readBytes: () => Promise<Buffer>, name: string) => Promise<Result>,
): Promise<Result> {
  const isForm = request.is('multipart/form-data');
  if (!isForm && request.method !== 'PUT')
    throw createInvalidArgumentError('Send the file with the form, or its bytes by PUT.');
  if (!isForm && Number(request.headers['content-length']) > LIMITS.attachmentBytes) throw TOO_LARGE_ERROR;
  if (activeUploadCount >= MAX_CONCURRENT_UPLOAD_COUNT)
    throw new VaultError('TIMEOUT', 'Too many uploads are in progress.');
  activeUploadCount++;
  let spool: FileHandle | undefined;
  try {
    const file = path.join(stateDirectory, `upload-${randomUUID()}`);
    await fs.mkdir(stateDirectory, { recursive: true, mode: 0o700 });
    const handle = await fs.open(file, 'wx+', 0o600);
    spool = handle;
    // Unlinked while open, so that a crash leaves no temporary file.
    await fs.unlink(file);
    const copying = (isForm ? copyFormFile : copyStream)(request, spool);
    const name = await Promise.race([copying, timeout.then(() => Promise.reject(TIMEOUT_ERROR))]).catch(
      (error: Error) => {
        // A filesystem error has `syscall`. Any other error means that the request body was truncated or malformed.
        throw error instanceof VaultError || 'syscall' in error ? error : INCOMPLETE_ERROR;
      },
    );
    const { size } = await spool.stat();
    if (size === 0) throw createInvalidArgumentError('No file was chosen, or it is empty. Choose one.');
    return await consumeFile(() => readSpool(handle, size), name ?? '');
  } finally {
    activeUploadCount--;
    await spool?.close();
  }
}
