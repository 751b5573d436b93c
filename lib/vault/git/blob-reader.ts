// Reads blobs through one `git cat-file --batch` process, which applies no filter.
import { LIMITS } from '../../core/limits.ts';
import { createMissingObjectError, type GitProcess, type GitRunner } from './git-process.ts';

interface BlobRequest {
  resolve: (bytes: Buffer | undefined) => void;
  reject: (error: unknown) => void;
}

/** The blob that is being received. Git appends a line feed to its content. */
interface PartialBlob {
  size: number;
  remainingBytes: number;
  chunks: Buffer[];
}

export class BlobReader {
  readonly #process: GitProcess;
  /** In the order of the responses. */
  readonly #requests: BlobRequest[] = [];
  #header = '';
  #blob: PartialBlob | undefined;
  #failure: unknown;

  constructor(runner: GitRunner) {
    this.#process = runner.start(['cat-file', '--batch']);
    this.#process.child.stdout.on('data', (chunk: Buffer) => this.#parseChunk(chunk));
    this.#process.completion.catch((error: unknown) => {
      this.#failure = error;
      for (const { reject } of this.#requests.splice(0)) reject(error);
    });
  }

  /** Returns the content of `blobId`, or undefined if it is larger than a note may be. Calls may overlap. */
  async read(blobId: string): Promise<Buffer | undefined> {
    if (this.#failure !== undefined) throw this.#failure;
    const { stdin } = this.#process.child;
    // The requests of one turn share a system call.
    stdin.cork();
    stdin.write(`${blobId}\n`);
    process.nextTick(() => stdin.uncork());
    return new Promise((resolve, reject) => this.#requests.push({ resolve, reject }));
  }

  #parseChunk(chunk: Buffer): void {
    for (let offset = 0; offset < chunk.length;)
      offset = this.#blob ? this.#parseContent(this.#blob, chunk, offset) : this.#parseHeader(chunk, offset);
  }

  /** Parses `ID blob SIZE` or `ID missing`, and returns the offset after the consumed bytes. */
  #parseHeader(chunk: Buffer, offset: number): number {
    const lineEnd = chunk.indexOf('\n', offset);
    this.#header += chunk.toString('latin1', offset, lineEnd < 0 ? chunk.length : lineEnd);
    if (lineEnd < 0) return chunk.length;
    const size = Number(this.#header.split(' ')[2]);
    this.#header = '';
    if (Number.isNaN(size)) this.#requests.shift()?.reject(createMissingObjectError());
    else this.#blob = { size, remainingBytes: size + 1, chunks: [] };
    return lineEnd + 1;
  }

  #parseContent(blob: PartialBlob, chunk: Buffer, offset: number): number {
    const end = Math.min(offset + blob.remainingBytes, chunk.length);
    const isRetained = blob.size <= LIMITS.noteBytes;
    if (isRetained) blob.chunks.push(chunk.subarray(offset, end));
    blob.remainingBytes -= end - offset;
    if (blob.remainingBytes > 0) return end;
    this.#blob = undefined;
    this.#requests.shift()?.resolve(isRetained ? Buffer.concat(blob.chunks, blob.size) : undefined);
    return end;
  }
}
